/* The sampler's CPU engine. Threads share out the tiles. */
#include "backends/sampler/cpu_tile.h"
#include "backends/sampler/emit_rows.h"
#include "backends/sampler/plan_parts.h"
#include "support/error.h"

/* One thread's time to emit 32 outputs of a row. */
static const double SECONDS_PER_EMITTED_WORD = 0.4e-9;

typedef struct cpu_kernels {
    sampler_tile_kernel *tile;
    sampler_rows_kernel *rows;
    sampler_emit_kernel *emit;
} cpu_kernels;

static const cpu_kernels KERNELS[] = {
    [CPU_ISA_BASELINE] = {sampler_tile_baseline, sampler_rows_baseline, sampler_emit_baseline},
#ifdef __x86_64__
    [CPU_ISA_AVX2] = {sampler_tile_avx2, sampler_rows_avx2, sampler_emit_avx2},
    [CPU_ISA_AVX512] = {sampler_tile_avx512, sampler_rows_avx512, sampler_emit_avx512},
#endif
};

/* ---- A request among threads ---- */

typedef struct shared_request {
    const sample_request *whole;
    uint64_t *tallies; /* of the threads after the first */
    size_t tally_stride;
} shared_request;

static sample_request request_of_worker(const shared_request *shared, unsigned worker) {
    sample_request request = *shared->whole;
    if (worker > 0) {
        request.tallies = shared->tallies + (worker - 1) * shared->tally_stride;
    }
    return request;
}

/* Runs the tasks of `job`, which holds `shared`, and adds up the threads' tallies. */
static prism_status run_request(thread_team *team, unsigned threads, uint64_t items, team_task task,
                                void *job, shared_request *shared, uint64_t outputs) {
    const size_t tally_words = request_tally_words(shared->whole, outputs);
    shared->tally_stride = tally_words + 8; /* threads share no cache line */
    TRY(ALLOCATE(&shared->tallies, (threads - 1) * shared->tally_stride));
    team_run(team, threads, items, task, job);
    for (unsigned other = 0; other + 1 < threads; other++) {
        for (size_t i = 0; i < tally_words; i++) {
            shared->whole->tallies[i] += shared->tallies[other * shared->tally_stride + i];
        }
    }
    free(shared->tallies);
    return PRISM_OK;
}

/* ---- Drawing ---- */

struct cpu_engine {
    const sampling_plan *plan;
    cpu_kernels kernels;
    unsigned threads;
    void **slots; /* by thread; made when a run first needs that many */
    /* For the run at hand. */
    shared_request request;
    sampler_keys keys;
    atomic_uint_fast64_t *kept_rows;
};

static size_t slot_bytes(const cpu_engine *engine) {
    return (size_t)engine->plan->program.slot_count * CPU_SLOT_BYTES;
}

prism_status cpu_engine_create(const sampling_plan *plan, cpu_isa isa, unsigned threads,
                               cpu_engine **engine) {
    cpu_engine *made = NULL;
    TRY(ALLOCATE(&made, 1));
    *made = (cpu_engine){.plan = plan, .kernels = KERNELS[isa], .threads = threads};
    if (ALLOCATE(&made->slots, threads) != PRISM_OK) {
        free(made);
        return PRISM_ERROR_MEMORY;
    }
    *engine = made;
    return PRISM_OK;
}

void cpu_engine_destroy(cpu_engine *engine) {
    if (engine) {
        for (unsigned i = 0; i < engine->threads; i++) {
            memory_unmap(engine->slots[i], slot_bytes(engine));
        }
        free(engine->slots);
        free(engine);
    }
}

static void draw_slot_tile(void *shared, uint64_t tile, unsigned worker) {
    const cpu_engine *engine = shared;
    const sample_request request = request_of_worker(&engine->request, worker);
    engine->kernels.tile(&engine->plan->program, &request, &engine->keys,
                         (request.first_shot / CPU_TILE_SHOTS + tile) * CPU_TILE_SHOTS,
                         engine->slots[worker]);
}

static void draw_row_tiles(void *shared, uint64_t item, unsigned worker) {
    const cpu_engine *engine = shared;
    const sample_request request = request_of_worker(&engine->request, worker);
    engine->kernels.rows(&engine->plan->program, &request, &engine->keys,
                         (request.first_shot / PLAN_TILE_SHOTS + item) * PLAN_TILE_SHOTS,
                         engine->kept_rows);
}

prism_status cpu_engine_run(cpu_engine *engine, thread_team *team, const sample_request *request) {
    const plan_totals *totals = &engine->plan->totals;
    const bool in_rows = plan_get_layout(engine->plan) == LAYOUT_ROWS;
    const uint32_t item_shots = in_rows ? PLAN_TILE_SHOTS : CPU_TILE_SHOTS;
    const uint64_t items = tiles_spanned(request, item_shots);
    const unsigned threads =
        team_threads_for(team, items, totals->cpu_seconds * (double)items * item_shots);
    for (unsigned i = 0; !in_rows && i < threads; i++) {
        if (!engine->slots[i]) {
            TRY(memory_map(slot_bytes(engine), &engine->slots[i]));
        }
    }
    for (uint64_t row = 0; rows_are_shifted(request) && row < totals->outputs; row++) {
        memset(request->rows + row * request->stride, 0,
               (request->shots + 31) / 32 * sizeof *request->rows);
    }
    atomic_uint_fast64_t kept_rows = 0; /* away from what the threads only read */
    engine->request.whole = request;
    engine->keys = sampler_keys_for(request->seed);
    engine->kept_rows = &kept_rows;
    const prism_status status =
        run_request(team, threads, items, in_rows ? draw_row_tiles : draw_slot_tile, engine,
                    &engine->request, totals->outputs);
    engine->kept_rows = NULL;
    return status;
}

/* ---- Emitting rows ---- */

typedef struct emit_job {
    sampler_emit_kernel *kernel;
    const shot_rows *rows;
    uint32_t outputs;
    shared_request request;
} emit_job;

static void emit_tile(void *shared, uint64_t tile, unsigned worker) {
    const emit_job *job = shared;
    const sample_request request = request_of_worker(&job->request, worker);
    job->kernel(job->rows, job->outputs, &request, tile * CPU_TILE_SHOTS);
}

prism_status cpu_emit_rows(thread_team *team, cpu_isa isa, const shot_rows *rows, uint32_t outputs,
                           const sample_request *request) {
    emit_job job = {KERNELS[isa].emit, rows, outputs, {.whole = request}};
    const uint64_t tiles = outputs ? (rows->count + CPU_TILE_SHOTS - 1) / CPU_TILE_SHOTS : 0;
    const double seconds = SECONDS_PER_EMITTED_WORD * (double)rows->count * ceil(outputs / 32.0);
    return run_request(team, team_threads_for(team, tiles, seconds), tiles, emit_tile, &job,
                       &job.request, outputs);
}
