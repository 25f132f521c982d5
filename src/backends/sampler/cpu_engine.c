/* The sampler's CPU engine. Threads share out the tiles. */
#include "backends/sampler/cpu_tile.h"
#include "backends/sampler/engine.h"
#include "backends/sampler/plan_parts.h"
#include "support/error.h"

static sampler_tile_kernel *const TILE_KERNELS[] = {
    [CPU_ISA_BASELINE] = sampler_tile_baseline,
#ifdef __x86_64__
    [CPU_ISA_AVX2] = sampler_tile_avx2,
    [CPU_ISA_AVX512] = sampler_tile_avx512,
#endif
};

struct cpu_engine {
    const sampling_plan *plan;
    sampler_tile_kernel *kernel;
    unsigned threads;
    void **slots; /* by thread; made when a run first needs that many */
    /* For the run at hand. */
    const sample_request *request;
    sampler_keys keys;
    uint64_t *tallies; /* of the threads after the first */
    size_t tally_stride;
};

static size_t slot_bytes(const cpu_engine *engine) {
    return (size_t)engine->plan->program.slot_count * CPU_SLOT_BYTES;
}

prism_status cpu_engine_create(const sampling_plan *plan, cpu_isa isa, unsigned threads,
                               cpu_engine **engine) {
    cpu_engine *made = NULL;
    TRY(ALLOCATE(&made, 1));
    *made = (cpu_engine){.plan = plan, .kernel = TILE_KERNELS[isa], .threads = threads};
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

static void run_tile(void *shared, uint64_t tile, unsigned worker) {
    const cpu_engine *engine = shared;
    sample_request request = *engine->request;
    if (worker > 0 && request.form == FORM_TALLY) {
        request.tallies = engine->tallies + (worker - 1) * engine->tally_stride;
    }
    engine->kernel(&engine->plan->program, &request, &engine->keys,
                   (request.first_shot / CPU_TILE_SHOTS + tile) * CPU_TILE_SHOTS,
                   engine->slots[worker]);
}

prism_status cpu_engine_run(cpu_engine *engine, thread_team *team, const sample_request *request) {
    const plan_totals *totals = &engine->plan->totals;
    const uint64_t tiles = tiles_spanned(request, CPU_TILE_SHOTS);
    const unsigned threads =
        team_threads_for(team, tiles, totals->cpu_seconds * (double)tiles * CPU_TILE_SHOTS);
    for (unsigned i = 0; i < threads; i++) {
        if (!engine->slots[i]) {
            TRY(memory_map(slot_bytes(engine), &engine->slots[i]));
        }
    }
    const size_t tally_words = request_tally_words(request, totals->outputs);
    engine->request = request;
    engine->keys = sampler_keys_for(request->seed);
    engine->tally_stride = tally_words + 8; /* threads share no cache line */
    TRY(ALLOCATE(&engine->tallies, (threads - 1) * engine->tally_stride));

    for (uint64_t row = 0; rows_are_shifted(request) && row < totals->outputs; row++) {
        memset(request->rows + row * request->stride, 0,
               (request->shots + 31) / 32 * sizeof *request->rows);
    }
    team_run(team, threads, tiles, run_tile, engine);
    for (unsigned other = 0; other + 1 < threads; other++) {
        for (size_t i = 0; i < tally_words; i++) {
            request->tallies[i] += engine->tallies[other * engine->tally_stride + i];
        }
    }
    free(engine->tallies);
    return PRISM_OK;
}
