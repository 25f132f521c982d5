/* The executor that keeps the tableau in host memory. Threads share out its slabs. */
#include "backends/stabilizer/cliffords.h"
#include "backends/stabilizer/cpu_panel.h"
#include "backends/stabilizer/executor.h"
#include "context/routing.h"
#include "support/error.h"
#include "support/memory.h"

enum { MEASUREMENTS_PER_TASK = 256 };

static const double SECONDS_PER_SLAB_OPERATION = 8e-9;

static const slab_kernels *const SLAB_KERNELS[] = {
    [CPU_ISA_BASELINE] = &tableau_slab_baseline,
#ifdef __x86_64__
    [CPU_ISA_AVX2] = &tableau_slab_avx2,
    [CPU_ISA_AVX512] = &tableau_slab_avx512,
#endif
};

typedef struct cpu_tableau {
    tableau_executor base;
    const slab_kernels *kernels;
    thread_team *team;
    void *memory;
    size_t mapped_bytes;
    bool fresh; /* the memory is still all zeros */
    crossing_sums *sums;
    ARRAY_OF(uint8_t) outcomes; /* grown as slots come into use */
    const tableau_gate *gates;  /* that are running */
    size_t gate_count;
} cpu_tableau;

static cpu_tableau *as_cpu(tableau_executor *self) {
    return (cpu_tableau *)self;
}

/* `operations` is how many there are for each slab. */
static void share_out(cpu_tableau *cpu, uint64_t items, size_t operations, team_task task) {
    const double seconds =
        SECONDS_PER_SLAB_OPERATION * (double)operations * cpu->base.panel.view.chunks;
    team_run(cpu->team, team_threads_for(cpu->team, items, seconds), items, task, cpu);
}

static void cpu_destroy(tableau_executor *self) {
    cpu_tableau *cpu = as_cpu(self);
    memory_unmap(cpu->memory, cpu->mapped_bytes);
    free(cpu->sums);
    free(cpu->outcomes.items);
    free(cpu);
}

static prism_status cpu_finish(tableau_executor *self) {
    (void)self;
    return PRISM_OK;
}

static void clear_slab(void *shared, uint64_t slab, unsigned worker) {
    (void)worker;
    const cpu_tableau *cpu = shared;
    const tableau_view *view = &cpu->base.panel.view;
    const uint32_t first = (uint32_t)slab * 64 * SLAB_WORDS;
    if (!cpu->fresh) {
        memset(column_word(view, 0, 0, first / 64), 0,
               4 * sizeof *view->bits * SLAB_WORDS * view->qubits);
        memset(column_phase_share(view, 0, (uint32_t)slab), 0, 2 * (size_t)view->qubits);
    }
    bool *empty = memset(empty_in_slab(view, (uint32_t)slab), true, view->qubits);
    for (uint32_t qubit = first; qubit < first + 64 * SLAB_WORDS && qubit < view->qubits; qubit++) {
        set_identity_columns(view, qubit);
        empty[qubit] = false;
    }
}

static prism_status cpu_clear(tableau_executor *self) {
    const tableau_view *view = &self->panel.view;
    share_out(as_cpu(self), view->chunks, view->qubits, clear_slab);
    memset(view->row_phases, 0, 4 * sizeof *view->row_phases * view->words);
    as_cpu(self)->fresh = false;
    return PRISM_OK;
}

static void run_gates_on_slab(void *shared, uint64_t slab, unsigned worker) {
    (void)worker;
    const cpu_tableau *cpu = shared;
    cpu->kernels->run_gates(&cpu->base.panel.view, (uint32_t)slab, &clifford_tables_get()->actions,
                            cpu->gates, cpu->gate_count);
}

static prism_status cpu_run_gates(tableau_executor *self, const tableau_gate *gates, size_t count) {
    cpu_tableau *cpu = as_cpu(self);
    cpu->gates = gates;
    cpu->gate_count = count;
    share_out(cpu, self->panel.view.chunks, count, run_gates_on_slab);
    return PRISM_OK;
}

static prism_status cpu_load_batch(tableau_executor *self, const measurement_batch *batch) {
    cpu_tableau *cpu = as_cpu(self);
    cpu->outcomes.count = batch->first_slot; /* earlier batches filled the slots before it */
    TRY(ARRAY_RESERVE(&cpu->outcomes, batch->count));
    self->panel.view.outcomes = cpu->outcomes.items;
    self->panel.batch = *batch;
    return PRISM_OK;
}

static void evaluate_some(void *shared, uint64_t item, unsigned worker) {
    (void)worker;
    const cpu_tableau *cpu = shared;
    const tableau_view *view = &cpu->base.panel.view;
    const measurement_batch *batch = &cpu->base.panel.batch;
    const uint32_t first = (uint32_t)item * MEASUREMENTS_PER_TASK;
    const uint32_t left = batch->count - first;
    const uint32_t count = left < MEASUREMENTS_PER_TASK ? left : MEASUREMENTS_PER_TASK;
    uint8_t *sums = memset(view->outcomes + batch->first_slot + first, 0, count);
    for (uint32_t slab = 0; slab < view->chunks; slab++) {
        cpu->kernels->evaluate(view, slab, batch, first, first + count, sums);
    }
    for (uint32_t i = 0; i < count; i++) {
        sums[i] = sums[i] & SUM_IS_RANDOM ? OUTCOME_RANDOM : sums[i] / 2;
    }
}

static prism_status cpu_evaluate(tableau_executor *self) {
    const measurement_batch *batch = &self->panel.batch;
    share_out(as_cpu(self), (batch->count + MEASUREMENTS_PER_TASK - 1) / MEASUREMENTS_PER_TASK,
              batch->column_count, evaluate_some);
    return PRISM_OK;
}

static prism_status cpu_panel(tableau_executor *self) {
    cpu_tableau *cpu = as_cpu(self);
    cpu_run_panel(cpu->team, cpu->kernels, &self->panel, cpu->sums);
    return PRISM_OK;
}

static void forget_empty(const tableau_view *view, uint32_t word, uint32_t first_qubit,
                         uint32_t count) {
    memset(empty_in_slab(view, word / SLAB_WORDS) + first_qubit, false, count);
}

static prism_status cpu_multiply_rows(tableau_executor *self, row_name target, row_name source) {
    const tableau_view *view = &self->panel.view;
    uint32_t parities = 0;
    for (uint32_t qubit = 0; qubit < view->qubits; qubit++) {
        parities ^= multiply_rows_on_qubit(view, qubit, target, source);
    }
    multiply_row_phases(view, target, source, parities);
    forget_empty(view, target.row / 64, 0, view->qubits);
    forget_empty(view, source.row / 64, 0, view->qubits);
    return PRISM_OK;
}

static prism_status cpu_move(tableau_executor *self, void *to, const void *from, size_t bytes) {
    (void)self;
    memcpy(to, from, bytes);
    return PRISM_OK;
}

static prism_status cpu_move_columns(tableau_executor *self, column_block block, bool to_host) {
    const tableau_view *view = &self->panel.view;
    for (uint32_t word = 0; word < view->words; word += SLAB_WORDS) {
        forget_empty(view, word, block.first_qubit, to_host ? 0 : block.count);
        uint64_t *own = column_word(view, 2 * block.first_qubit, 0, word);
        for (size_t part = 0; part < 4 * (size_t)block.count; part++, own += SLAB_WORDS) {
            uint64_t *host = block.words + part * block.stride + word;
            memcpy(to_host ? host : own, to_host ? own : host, SLAB_WORDS * sizeof *own);
        }
    }
    return PRISM_OK;
}

static prism_status cpu_copy_from(tableau_executor *self, const tableau_executor *other) {
    return cpu_move(self, self->panel.view.bits, other->panel.view.bits, self->state_bytes);
}

static const tableau_operations CPU_OPERATIONS = {
    .destroy = cpu_destroy,
    .finish = cpu_finish,
    .clear = cpu_clear,
    .run_gates = cpu_run_gates,
    .load_batch = cpu_load_batch,
    .evaluate = cpu_evaluate,
    .run_panel = cpu_panel,
    .multiply_rows = cpu_multiply_rows,
    .read = cpu_move,
    .write = cpu_move,
    .move_columns = cpu_move_columns,
    .copy_from = cpu_copy_from,
};

prism_status tableau_cpu_create(prism_context *context, thread_team *team, unsigned threads,
                                uint32_t qubits, tableau_executor **made) {
    cpu_tableau *cpu = NULL;
    TRY(ALLOCATE(&cpu, 1));
    cpu->base.operations = &CPU_OPERATIONS;
    cpu->kernels = SLAB_KERNELS[context_isa(context)];
    cpu->team = team;
    cpu->fresh = true;
    cpu->mapped_bytes = tableau_lay_out(&cpu->base, qubits, PRISM_DEVICE_CPU, NULL);
    prism_status status = ALLOCATE(&cpu->sums, threads);
    if (status == PRISM_OK) {
        status = memory_map(cpu->mapped_bytes, &cpu->memory);
    }
    if (status != PRISM_OK) {
        cpu_destroy(&cpu->base);
        return status;
    }
    (void)tableau_lay_out(&cpu->base, qubits, PRISM_DEVICE_CPU, cpu->memory);
    *made = &cpu->base;
    return PRISM_OK;
}
