/* The dense stage on the CPU. Threads share out the rows, and then the runs. */
#include "backends/sampler/dense/cpu_evolve.h"
#include "backends/sampler/dense/resolver.h"
#include "context/routing.h"
#include "support/error.h"

enum { ROWS_PER_TASK = 4096, MOST_LANES = 8 };
static const double SECONDS_PER_LOOKUP = 4e-9;
/* Past this for a thread, more lanes only take memory. */
static const uint64_t MOST_LANE_BYTES = 128 << 20;

static lookup_kernel *const LOOKUP_KERNELS[] = {
    [CPU_ISA_BASELINE] = dense_lookup_baseline,
#ifdef __x86_64__
    [CPU_ISA_AVX2] = dense_lookup_avx2,
    [CPU_ISA_AVX512] = dense_lookup_avx512,
#endif
};

/* By the logarithm of their lanes, which is one more than the cpu_isa that they need. */
static evolve_kernel *const EVOLVE_KERNELS[] = {
    dense_evolve_single,
    [CPU_ISA_BASELINE + 1] = dense_evolve_baseline,
#ifdef __x86_64__
    [CPU_ISA_AVX2 + 1] = dense_evolve_avx2,
    [CPU_ISA_AVX512 + 1] = dense_evolve_avx512,
#endif
};

typedef struct cpu_job {
    const dense_batch *batch;
    cpu_isa isa;
    uint32_t lane_bits;
    char *cells;
    uint64_t thread_bytes;
} cpu_job;

static void look_up_task(void *shared, uint64_t task, unsigned worker) {
    const cpu_job *job = shared;
    const uint32_t first = (uint32_t)task * ROWS_PER_TASK, left = job->batch->pending_count - first;
    (void)worker;
    LOOKUP_KERNELS[job->isa](job->batch, first,
                             first + (left < ROWS_PER_TASK ? left : ROWS_PER_TASK));
}

static prism_status look_up(const workplace *place, const dense_batch *batch) {
    const uint64_t tasks = (batch->pending_count + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    team_run(place->team,
             team_threads_for(place->team, tasks, batch->pending_count * SECONDS_PER_LOOKUP), tasks,
             look_up_task, &(cpu_job){.batch = batch, .isa = context_isa(place->context)});
    return PRISM_OK;
}

static uint32_t most_lane_bits(const dense_plan *plan, const workplace *place) {
    const uint32_t fitting = highest_bit(MOST_LANE_BYTES / dense_shot_bytes(plan) | 1);
    const uint32_t offered = context_isa(place->context) + 1;
    return fitting < offered ? fitting : offered;
}

static uint64_t runs_at_once(const dense_plan *plan, const workplace *place) {
    return (uint64_t)context_threads(place->context) << most_lane_bits(plan, place);
}

static void run_task(void *shared, uint64_t task, unsigned worker) {
    const cpu_job *job = shared;
    const dense_batch *batch = job->batch;
    const uint32_t first = (uint32_t)task << job->lane_bits, left = batch->run_count - first;
    const uint32_t count = left >> job->lane_bits ? 1U << job->lane_bits : left;
    path_interval paths[MOST_LANES];
    for (uint32_t i = 0; i < count; i++) {
        paths[i] = whole_interval(batch, batch->runs[first + i].row);
    }
    EVOLVE_KERNELS[job->lane_bits](batch, batch->runs + first, count, paths, NULL,
                                   job->cells + worker * job->thread_bytes);
}

static prism_status run(const dense_plan *plan, const workplace *place, const dense_batch *batch,
                        gpu_buffer *cells) {
    uint64_t threads =
        team_threads_for(place->team, batch->run_count, batch->run_count * dense_run_seconds(plan));
    cpu_job job = {.batch = batch, .lane_bits = most_lane_bits(plan, place)};
    /* Each kernel rounds in its own way, which expectations would show. */
    while (plan->program.value_count == 0 && job.lane_bits > 0 &&
           threads << (job.lane_bits - 1) >= batch->run_count) {
        job.lane_bits--;
    }
    job.thread_bytes = ((dense_shot_bytes(plan) << job.lane_bits) + 127) / 128 * 128;
    TRY(reserve_teams(place, cells, job.thread_bytes, &threads));
    job.cells = cells->memory;
    team_run(place->team, (unsigned)threads, ((batch->run_count - 1) >> job.lane_bits) + 1,
             run_task, &job);
    return PRISM_OK;
}

const dense_device DENSE_ON_CPU = {runs_at_once, look_up, run};
