/* The dense stage on the CPU. Threads share out the rows, and then the runs. */
#include "backends/sampler/dense/cpu_evolve.h"
#include "backends/sampler/dense/resolver.h"
#include "context/routing.h"
#include "support/error.h"

enum { ROWS_PER_TASK = 4096 };
static const double SECONDS_PER_LOOKUP = 4e-9;
/* From this size on, a shot takes all the lanes, as several would outgrow the cache. */
static const uint64_t SPLIT_SHOT_BYTES[] = {
    [CPU_ISA_BASELINE] = 256 << 10, [CPU_ISA_AVX2] = 128 << 10, [CPU_ISA_AVX512] = 32 << 10};

typedef struct isa_kernels {
    lookup_kernel *look_up;
    evolve_kernel *by_lanes, *split;
    uint32_t lanes;
} isa_kernels;

static const isa_kernels KERNELS[] = {
    [CPU_ISA_BASELINE] = {dense_lookup_baseline, dense_evolve_baseline, dense_split_baseline, 2},
#ifdef __x86_64__
    [CPU_ISA_AVX2] = {dense_lookup_avx2, dense_evolve_avx2, dense_split_avx2, 4},
    [CPU_ISA_AVX512] = {dense_lookup_avx512, dense_evolve_avx512, dense_split_avx512, 8},
#endif
};

evolve_kernel *dense_split_kernel(cpu_isa isa) {
    return KERNELS[isa].split;
}

typedef struct cpu_job {
    const dense_batch *batch;
    cpu_isa isa;
    uint32_t runs_per_task;
    char *cells;
    uint64_t thread_bytes;
} cpu_job;

static void look_up_task(void *shared, uint64_t task, unsigned worker) {
    const cpu_job *job = shared;
    const uint32_t first = (uint32_t)task * ROWS_PER_TASK, left = job->batch->pending_count - first;
    (void)worker;
    KERNELS[job->isa].look_up(job->batch, first,
                              first + (left < ROWS_PER_TASK ? left : ROWS_PER_TASK));
}

static prism_status look_up(const workplace *place, const dense_batch *batch) {
    const uint64_t tasks = (batch->pending_count + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    team_run(place->team,
             team_threads_for(place->team, tasks, batch->pending_count * SECONDS_PER_LOOKUP), tasks,
             look_up_task, &(cpu_job){.batch = batch, .isa = context_isa(place->context)});
    return PRISM_OK;
}

/* It follows the plan alone, as each kernel rounds in its own way, which expectations show. */
static uint32_t runs_per_task(const dense_plan *plan, cpu_isa isa) {
    return dense_shot_bytes(plan) < SPLIT_SHOT_BYTES[isa] ? KERNELS[isa].lanes : 1;
}

static uint64_t runs_at_once(const dense_plan *plan, const workplace *place) {
    return (uint64_t)context_threads(place->context) *
           runs_per_task(plan, context_isa(place->context));
}

static void run_task(void *shared, uint64_t task, unsigned worker) {
    const cpu_job *job = shared;
    const dense_batch *batch = job->batch;
    const uint32_t first = (uint32_t)task * job->runs_per_task, left = batch->run_count - first;
    const uint32_t count = left < job->runs_per_task ? left : job->runs_per_task;
    path_interval paths[MOST_LANES];
    for (uint32_t i = 0; i < count; i++) {
        paths[i] = whole_interval(batch, batch->runs[first + i].row);
    }
    evolve_kernel *evolve =
        job->runs_per_task > 1 ? KERNELS[job->isa].by_lanes : KERNELS[job->isa].split;
    evolve(batch, batch->runs + first, count, paths, NULL, job->cells + worker * job->thread_bytes);
}

static prism_status run(const dense_plan *plan, const workplace *place, const dense_batch *batch,
                        gpu_buffer *cells) {
    cpu_job job = {.batch = batch, .isa = context_isa(place->context)};
    job.runs_per_task = runs_per_task(plan, job.isa);
    job.thread_bytes = evolve_bytes(&plan->program, job.runs_per_task);
    const uint64_t tasks = (batch->run_count - 1) / job.runs_per_task + 1;
    uint64_t threads =
        team_threads_for(place->team, tasks, batch->run_count * dense_run_seconds(plan));
    TRY(reserve_teams(place, cells, job.thread_bytes, &threads));
    job.cells = cells->memory;
    team_run(place->team, (unsigned)threads, tasks, run_task, &job);
    return PRISM_OK;
}

const dense_device DENSE_ON_CPU = {runs_at_once, look_up, run};
