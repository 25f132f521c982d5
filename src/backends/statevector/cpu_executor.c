/* The executor that keeps the amplitudes in host memory. */
#include "backends/statevector/cpu_program.h"
#include "backends/statevector/cpu_read.h"
#include "backends/statevector/executor.h"
#include "context/routing.h"
#include "support/error.h"

/* Room for the widest vectors beside the widest matrix. */
enum { MIN_TILE_BITS = CPU_MAX_LANE_BITS + PRISM_MAX_MATRIX_QUBITS };

static const double SECONDS_PER_AMPLITUDE_STEP = 0.4e-9;

typedef struct tile_variant {
    cpu_tile_kernel *kernel;
    uint32_t lane_bits;
} tile_variant;

static const tile_variant TILE_VARIANTS[] = {
    [CPU_ISA_BASELINE] = {cpu_tile_baseline, 1},
#ifdef __x86_64__
    [CPU_ISA_AVX2] = {cpu_tile_avx2, 2},
    [CPU_ISA_AVX512] = {cpu_tile_avx512, 3},
#endif
};

typedef struct cpu_executor {
    executor base;
    tile_variant variant;
    thread_team *team;
    prism_complex *amplitudes; /* followed by one tile's buffer for each thread */
    size_t mapped_bytes;
    ARRAY_OF(double) tree;
    cpu_program program;
    uint64_t outer;   /* of the running pass */
    uint64_t touched; /* places beyond this have cost no memory yet */
} cpu_executor;

static cpu_executor *as_cpu(executor *self) {
    return (cpu_executor *)self;
}

static void cpu_destroy(executor *self) {
    cpu_executor *cpu = as_cpu(self);
    team_destroy(cpu->team);
    memory_unmap(cpu->amplitudes, cpu->mapped_bytes);
    free(cpu->tree.items);
    cpu_program_free(&cpu->program);
    free(cpu);
}

static void note_touched(cpu_executor *cpu, uint64_t places) {
    cpu->touched = places > cpu->touched ? places : cpu->touched;
}

static void run_tile(void *shared, uint64_t tile, unsigned worker) {
    cpu_executor *cpu = shared;
    prism_complex *buffer = cpu->amplitudes + bit_mask(cpu->base.positions) +
                            ((uint64_t)worker << cpu->base.machine.max_tile_bits);
    cpu->variant.kernel(&cpu->program, cpu->amplitudes, deposit_bits(tile, cpu->outer), buffer);
}

static prism_status cpu_run_pass(executor *self, const plan_pass *pass) {
    cpu_executor *cpu = as_cpu(self);
    const uint64_t tiles = bit_mask(count_bits(pass->outer));
    cpu->outer = pass->outer;
    note_touched(cpu, bit_mask(count_bits(pass->live_after)));
    size_t next_step = 0;
    do {
        TRY(cpu_program_lower(&cpu->program, pass, cpu->variant.lane_bits, &next_step));
        const double seconds = SECONDS_PER_AMPLITUDE_STEP * (double)(cpu->program.steps.count + 2) *
                               (double)(tiles << count_bits(pass->tile));
        team_run(cpu->team, team_threads_for(cpu->team, tiles, seconds), tiles, run_tile, cpu);
    } while (next_step < pass->steps.count);
    return PRISM_OK;
}

static prism_status cpu_finish(executor *self) {
    team_dismiss(as_cpu(self)->team);
    return PRISM_OK;
}

static prism_status cpu_write(executor *self, const prism_complex *amplitudes, uint64_t count) {
    note_touched(as_cpu(self), count);
    memcpy(as_cpu(self)->amplitudes, amplitudes, count * sizeof *amplitudes);
    return PRISM_OK;
}

static prism_status cpu_read(executor *self, gather_arguments gather, void *host) {
    gather.amplitudes = (const double *)as_cpu(self)->amplitudes;
    gather.output = host;
    cpu_gather(as_cpu(self)->team, &gather);
    return PRISM_OK;
}

static prism_status cpu_save(executor *self, gather_arguments gather, saved_amplitudes *saved) {
    saved->bytes = gather.count * sizeof(prism_complex);
    TRY(memory_allocate(&saved->memory, gather.count, sizeof(prism_complex)));
    return cpu_read(self, gather, saved->memory);
}

static prism_status cpu_restore(executor *self, saved_amplitudes saved) {
    return cpu_write(self, saved.memory, saved.bytes / sizeof(prism_complex));
}

static void cpu_discard(executor *self, saved_amplitudes saved) {
    (void)self;
    free(saved.memory);
}

static prism_status cpu_spare_memory(executor *self, uint64_t *bytes) {
    const uint64_t owed =
        (bit_mask(self->positions) - as_cpu(self)->touched) * sizeof(prism_complex);
    const uint64_t available = memory_available();
    *bytes = available > owed ? available - owed : 0;
    return PRISM_OK;
}

static prism_status cpu_build_tree(executor *self, outcome_tree *tree, double halves[2]) {
    cpu_executor *cpu = as_cpu(self);
    TRY(ARRAY_RESERVE(&cpu->tree, bit_mask(tree->stored_levels + 1)));
    tree->amplitudes = (const double *)cpu->amplitudes;
    tree->weights = cpu->tree.items;
    cpu_sum_tree(cpu->team, tree);
    halves[0] = tree->weights[tree->stored_levels ? 2 : 1];
    halves[1] = tree->stored_levels ? tree->weights[3] : 0;
    return PRISM_OK;
}

static prism_status cpu_draw(executor *self, draw_arguments draw) {
    cpu_draw_slots(as_cpu(self)->team, &draw);
    return PRISM_OK;
}

static const executor_operations CPU_OPERATIONS = {
    .destroy = cpu_destroy,
    .run_pass = cpu_run_pass,
    .finish = cpu_finish,
    .write = cpu_write,
    .read = cpu_read,
    .save = cpu_save,
    .restore = cpu_restore,
    .discard = cpu_discard,
    .spare_memory = cpu_spare_memory,
    .build_tree = cpu_build_tree,
    .draw = cpu_draw,
};

/* A tile takes a quarter of the second-level cache, and the state being streamed takes the rest.
 * Smaller states get smaller tiles, so that there are enough to share among threads. */
static uint32_t tile_bits_for(uint32_t positions) {
    uint32_t bits = 12;
    while (bits < CPU_MAX_TILE_BITS && bits + 5 < positions &&
           8 * sizeof(prism_complex) << bits <= cpu_cache_bytes()) {
        bits++;
    }
    return bits < positions ? bits : positions;
}

static prism_status allocate_on_host(cpu_executor *cpu, unsigned threads) {
    const uint64_t tiles = bit_mask(cpu->base.positions - cpu->base.machine.max_tile_bits);
    const uint64_t buffers = (threads < tiles ? threads : tiles) << cpu->base.machine.max_tile_bits;
    cpu->mapped_bytes = (bit_mask(cpu->base.positions) + buffers) * sizeof(prism_complex);
    void *memory = NULL;
    TRY(memory_map(cpu->mapped_bytes, &memory));
    cpu->amplitudes = memory;
    return team_create(threads, &cpu->team);
}

prism_status cpu_executor_create(prism_context *context, uint32_t qubits, executor **made) {
    cpu_executor *cpu = NULL;
    TRY(ALLOCATE(&cpu, 1));
    const uint32_t positions = qubits > MIN_TILE_BITS ? qubits : MIN_TILE_BITS;
    const uint32_t tile_bits = tile_bits_for(positions);
    cpu->variant = TILE_VARIANTS[context_isa(context)];
    cpu->base = (executor){
        .operations = &CPU_OPERATIONS,
        .machine = {.min_tile_bits = MIN_TILE_BITS,
                    .max_tile_bits = tile_bits,
                    .low_bits = 4,
                    /* Two qubits cost what two single ones do; three would cost twice that. */
                    .block_width = 2,
                    .tile_selectors = MAX_SELECTORS,
                    .small_pass_bits = tile_bits,
                    .planning_per_amplitude = 2e-11},
        .positions = positions,
        .parallel_levels = 9,
    };
    const prism_status status = allocate_on_host(cpu, context_threads(context));
    if (status != PRISM_OK) {
        cpu_destroy(&cpu->base);
        return status;
    }
    *made = &cpu->base;
    return PRISM_OK;
}
