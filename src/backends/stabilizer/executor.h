/* What holds a tableau's bits and does the work on them: the CPU or the GPU. */
#ifndef BACKENDS_STABILIZER_EXECUTOR_H
#define BACKENDS_STABILIZER_EXECUTOR_H

#include "backends/stabilizer/row_form.h"
#include "kernels/tableau_panel.h"
#include "prismgpu/context.h"

/* Outcomes that can wait in the executor's memory to be read. */
enum { OUTCOME_SLOTS = 1 << 20 };

typedef struct tableau_executor tableau_executor;

/* Work may still be running when a call returns, but it runs in the order of the calls. */
typedef struct tableau_operations {
    void (*destroy)(tableau_executor *self);
    prism_status (*finish)(tableau_executor *self);
    prism_status (*clear)(tableau_executor *self);
    prism_status (*run_gates)(tableau_executor *self, const tableau_gate *gates, size_t count);

    /* Makes a batch the one that the next two work on. It stays unchanged until they are done. */
    prism_status (*load_batch)(tableau_executor *self, const measurement_batch *batch);
    /* Writes each determinate outcome to its slot, and OUTCOME_RANDOM to the others. */
    prism_status (*evaluate)(tableau_executor *self);
    /* Runs the measurements in panel.members. */
    prism_status (*run_panel)(tableau_executor *self);

    prism_status (*multiply_rows)(tableau_executor *self, row_name target, row_name source);

    /* Between the host and the memory that the view points to. Reading waits for earlier work. */
    prism_status (*read)(tableau_executor *self, void *host, const void *own, size_t bytes);
    prism_status (*write)(tableau_executor *self, void *own, const void *host, size_t bytes);
    /* The block's stride is tableau_block_stride(). */
    prism_status (*move_columns)(tableau_executor *self, column_block block, bool to_host);
    /* From a finished executor of the same kind, context and size. */
    prism_status (*copy_from)(tableau_executor *self, const tableau_executor *other);
} tableau_operations;

struct tableau_executor {
    const tableau_operations *operations;
    panel_arguments panel; /* with the view */
    size_t state_bytes;    /* from view.bits on: the bits and both kinds of phase */
    /* A batch up to this size goes straight to panels, since asking which outcomes are determinate
     * would make the host wait. */
    uint32_t unasked_batch;
};

static inline uint32_t tableau_block_stride(uint32_t qubits) {
    const uint32_t chunk_rows = 64 * GPU_CHUNK_WORDS;
    return (qubits ? (qubits - 1) / chunk_rows + 1 : 1) * GPU_CHUNK_WORDS;
}

/* Lays out one allocation at `memory`, and returns its size; NULL only measures. The CPU keeps each
 * chunk together, so that it stays in cache through many gates, and the GPU each column. */
size_t tableau_lay_out(tableau_executor *executor, uint32_t qubits, prism_device device,
                       void *memory);

/* Neither clears the tableau. The context and the team outlive the executor; the caller dismisses
 * the team. */
prism_status tableau_cpu_create(prism_context *context, thread_team *team, unsigned threads,
                                uint32_t qubits, tableau_executor **made);
prism_status tableau_gpu_create(prism_context *context, uint32_t qubits, tableau_executor **made);

#endif
