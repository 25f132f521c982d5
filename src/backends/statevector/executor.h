/* What holds the amplitudes and does the work on them: the CPU or the GPU.
 *
 * The executor fills in the pointers of the arguments that it is given. Only run_pass() may return
 * with work or threads still running; finish() must follow it. */
#ifndef BACKENDS_STATEVECTOR_EXECUTOR_H
#define BACKENDS_STATEVECTOR_EXECUTOR_H

#include "backends/statevector/plan.h"
#include "kernels/statevector_read.h"

typedef struct executor executor;

/* Amplitudes set aside, in the executor's kind of memory. */
typedef struct saved_amplitudes {
    void *memory;
    size_t bytes;
} saved_amplitudes;

typedef struct executor_operations {
    void (*destroy)(executor *self);
    prism_status (*run_pass)(executor *self, const plan_pass *pass);
    prism_status (*finish)(executor *self);

    /* Overwrites the first `count` places. */
    prism_status (*write)(executor *self, const prism_complex *amplitudes, uint64_t count);
    prism_status (*read)(executor *self, gather_arguments gather, void *host);

    prism_status (*save)(executor *self, gather_arguments gather, saved_amplitudes *saved);
    prism_status (*restore)(executor *self, saved_amplitudes saved); /* to the first places */
    void (*discard)(executor *self, saved_amplitudes saved);
    prism_status (*spare_memory)(executor *self, uint64_t *bytes);

    /* Sums the stored levels, and gives the weights of the root's two children, or the root's own
     * and 0 if it has none. The tree is valid until the next call of this or of run_pass(). */
    prism_status (*build_tree)(executor *self, outcome_tree *tree, double halves[2]);
    /* Fills draw.slots, which is host memory. Within a gap, only the first slot need be written. */
    prism_status (*draw)(executor *self, draw_arguments draw);
} executor_operations;

struct executor {
    const executor_operations *operations;
    machine_model machine;
    uint32_t positions;       /* the qubits, padded to a whole tile */
    uint32_t parallel_levels; /* a tree with this many stored levels keeps the device busy */
};

/* Neither initialises the amplitudes. The context outlives the executor. */
prism_status cpu_executor_create(prism_context *context, uint32_t qubits, executor **made);
prism_status gpu_executor_create(prism_context *context, uint32_t qubits, executor **made);

#endif
