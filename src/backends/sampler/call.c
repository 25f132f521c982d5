/* What every sampling call does: it is routed, cut into chunks, and reports its progress. */
#include "backends/sampler/sampler.h"
#include "kernels/bits.h"
#include "support/clock.h"

#include <math.h>

/* A report is due at the end of a chunk, so there is one about every 0.1 s. */
static const double CHUNK_SECONDS = 0.05, REPORT_SECONDS = 0.05;

/* Rough, and only to size chunks. */
static const double THREADS_IN_A_GPU = 1000, LEAST_SHOT_SECONDS = 1e-9;
/* And only to route: of the shots of a circuit that has one path when no fault negates an angle. */
static const double SHARE_OF_RARE_KEYS = 0.01;

enum {
    /* Chunks are whole words of an output's row. */
    CHUNK_MULTIPLE = 64,
    /* A chunk takes longer than it should rather than leave the device idle. */
    LEAST_SHOTS_PER_THREAD = 512,
    LEAST_SHOTS_ON_GPU = 16 * PLAN_TILE_SHOTS,
    LEAST_PACED_ON_GPU = 64,
    PACE_GROWTH = 16,
    /* And it takes more memory than it should, up to this. */
    MOST_CHUNK_BYTES = 64 << 20
};

/* ---- Chunks ---- */

static uint64_t least_busy_chunk(const sampler_call *call) {
    return call->on_gpu
               ? LEAST_SHOTS_ON_GPU
               : (uint64_t)LEAST_SHOTS_PER_THREAD * context_threads(call->sampler->context);
}

static double call_threads(const sampler_call *call) {
    return call->on_gpu ? THREADS_IN_A_GPU : context_threads(call->sampler->context);
}

/* What rows cost depends on the cache of paths, so their chunks follow the clock. */
static void set_pace(const sampler_call *call, double shots) {
    const double least = call->on_gpu ? LEAST_PACED_ON_GPU : 8 * call_threads(call);
    call->sampler->paced_shots = (uint64_t)fmin(fmax(shots, least + CHUNK_MULTIPLE), 0x1p53);
}

/* For one thread, if `dense_share` of the shots run the dense program. */
static double shot_seconds(const prism_sampler *sampler, double dense_share) {
    const row_stages *stages = &sampler->rows;
    return plan_get_totals(sampler->plan)->cpu_seconds +
           (stages->exact ? exact_faults_totals(stages->exact)->cpu_seconds : 0) +
           (stages->dense ? dense_share * dense_run_seconds(stages->dense) : 0);
}

uint64_t call_chunk_by_time(const sampler_call *call) {
    const double threads = call_threads(call);
    const double seconds = fmax(shot_seconds(call->sampler, 0), LEAST_SHOT_SECONDS);
    const uint64_t shots =
        most_of((uint64_t)(CHUNK_SECONDS * threads / seconds), least_busy_chunk(call));
    return call->shots.chunk_shots ? least_of(shots, call->shots.chunk_shots) : shots;
}

uint64_t call_chunk_by_size(const sampler_call *call, uint64_t bytes) {
    const uint64_t shot_bytes =
        sizeof(uint32_t) * most_of(1, words_of_bits(call->sampler->info.num_outputs));
    const uint64_t busy =
        call->on_gpu ? PLAN_TILE_SHOTS : most_of(PLAN_TILE_SHOTS, least_busy_chunk(call));
    const uint64_t shots =
        least_of(most_of(bytes / shot_bytes, busy), MOST_CHUNK_BYTES / shot_bytes);
    return least_of(most_of(shots, CHUNK_MULTIPLE), call_chunk_by_time(call));
}

/* Ends where a tile does, unless that would break the rule of whole words. */
static uint64_t chunk_length(uint64_t first_shot, uint64_t left, uint64_t most) {
    if (left <= most || most < CHUNK_MULTIPLE) {
        return least_of(left, most);
    }
    const uint64_t unit = least_of(PLAN_TILE_SHOTS, bit_mask(highest_bit(most)));
    return most / unit * unit - (first_shot % CHUNK_MULTIPLE ? 0 : first_shot % unit);
}

sample_request call_request(const sampler_call *call, uint64_t skipped, uint64_t most) {
    const uint64_t first_shot = call->shots.first_shot + skipped;
    most = sampler_needs_rows(call->sampler) ? least_of(most, call->sampler->paced_shots) : most;
    return (sample_request){
        .seed = call->shots.seed,
        .first_shot = first_shot,
        .shots = chunk_length(first_shot, call->shots.shots - skipped, most),
        .reference = call->on_gpu ? call->sampler->gpu.reference.memory : call->sampler->reference,
    };
}

static prism_status draw_by_rows(const sampler_call *call, const sample_request *request) {
    prism_sampler *sampler = call->sampler;
    const workplace place = {sampler->context, sampler->team, sampler->cpu, sampler->gpu.engine,
                             call->on_gpu ? sampler->gpu.stream : NULL};
    const double began = clock_seconds();
    TRY(pipeline_run(call->on_gpu ? &sampler->gpu.pipeline : &sampler->pipeline, &sampler->rows,
                     &place, request, &sampler->report));
    set_pace(call,
             (double)request->shots * fmin(CHUNK_SECONDS / (clock_seconds() - began), PACE_GROWTH));
    return PRISM_OK;
}

prism_status call_draw(const sampler_call *call, const sample_request *request) {
    prism_sampler *sampler = call->sampler;
    if (sampler->info.num_outputs == 0 && !request->expectations) {
        return PRISM_OK;
    }
    if (sampler_needs_rows(sampler)) {
        return draw_by_rows(call, request);
    }
    return call->on_gpu ? gpu_engine_run(sampler->gpu.engine, request)
                        : cpu_engine_run(sampler->cpu, sampler->team, request);
}

prism_status call_draw_staged(const sampler_call *call, sample_request *request, size_t rows) {
    prism_sampler *sampler = call->sampler;
    const size_t bytes = most_of(1, rows * request->stride) * sizeof(uint32_t);
    if (bytes > sampler->staging_bytes) {
        memory_unmap(sampler->staging, sampler->staging_bytes);
        sampler->staging = NULL;
        sampler->staging_bytes = 0;
        void *memory = NULL;
        TRY(memory_map(bytes, &memory));
        sampler->staging = memory;
        sampler->staging_bytes = bytes;
    }
    request->rows = sampler->staging;
    return call_draw(call, request);
}

/* ---- Progress ---- */

prism_status call_advance(sampler_call *call, uint64_t shots) {
    call->done += shots;
    /* Work that starts afresh keeps quiet until it has caught up. */
    if (!call->shots.progress || call->done <= call->reported_shots) {
        return PRISM_OK;
    }
    const double now = clock_seconds();
    if (now < call->next_report && call->done < call->shots.shots) {
        return PRISM_OK;
    }
    call->next_report = now + REPORT_SECONDS;
    call->reported_shots = call->done;
    return call->shots.progress(call->shots.progress_user,
                                (double)call->done / (double)call->shots.shots)
               ? PRISM_OK
               : FAIL(PRISM_ERROR_CANCELLED, "the sampling was cancelled");
}

/* ---- The call ---- */

/* A guess at the share of the shots that the cache will not know. */
static double dense_share(const prism_sampler *sampler, uint64_t shots) {
    const dense_plan *dense = sampler->rows.dense;
    if (!dense || shots == 0) {
        return 0;
    }
    const double paths = exp2(fmin(2 * dense->key_entropy + dense->branches, 64));
    return fmin(paths / (double)shots, dense->keyless_flips ? SHARE_OF_RARE_KEYS : 1);
}

static prism_status route_call(prism_sampler *sampler, uint64_t shots, bool needs_gpu) {
    const plan_totals *totals = plan_get_totals(sampler->plan);
    const double share = dense_share(sampler, shots);
    const uint64_t row_bytes =
        sampler_needs_rows(sampler) ? pipeline_gpu_bytes(&sampler->rows, shots) : 0;
    const sampler_job job = {
        .shots = shots,
        .rank = totals->fair_bits + totals->mechanisms,
        .weight = totals->weight,
        .outputs = sampler->info.num_outputs,
        .dense_work =
            sampler->rows.dense ? (double)shots * (1 + share * sampler->rows.dense->visits) : 0,
        .gpu_bytes =
            sampler->gpu.engine ? 0 : (double)(gpu_engine_bytes(sampler->plan) + row_bytes),
        .cpu_seconds =
            (double)shots * shot_seconds(sampler, share) / context_threads(sampler->context),
        .stays_on_gpu = needs_gpu,
    };
    return route_sampler(sampler->context, &job, &sampler->route);
}

static prism_status run_as_routed(sampler_call *call, call_work work, void *job) {
    call->on_gpu = call->sampler->route.device == PRISM_DEVICE_GPU;
    set_pace(call, CHUNK_SECONDS * call_threads(call) / shot_seconds(call->sampler, 1));
    prism_status status = sampler_prepare_engine(call->sampler);
    if (status == PRISM_OK) {
        status = work(call, job);
    }
    if (call->on_gpu && status != PRISM_OK && status != PRISM_ERROR_CANCELLED) {
        sampler_drop_gpu(call->sampler);
    }
    return status;
}

prism_status call_run(prism_sampler *sampler, const prism_shots *shots, bool needs_gpu,
                      call_work work, void *job) {
    TRY(plan_check_range(sampler->plan, shots->first_shot, shots->shots));
    const double began = clock_seconds();
    const double earlier_setup = prism_context_setup_seconds(sampler->context);
    TRY(route_call(sampler, shots->shots, needs_gpu));

    sampler->report = (prism_sampling_report){.reason = sampler->route.reason};
    sampler_call call = {.sampler = sampler, .shots = *shots};
    prism_status status = run_as_routed(&call, work, job);
    if (status != PRISM_OK && call.on_gpu && !needs_gpu) {
        status = route_after_allocating(sampler->context, status, &sampler->route);
        if (status == PRISM_OK) {
            status = run_as_routed(&call, work, job);
        }
    }
    team_dismiss(sampler->team);

    prism_sampling_report *report = &sampler->report;
    const double seconds = clock_seconds() - began;
    report->device = sampler->route.device;
    report->setup_seconds =
        fmin(seconds, prism_context_setup_seconds(sampler->context) - earlier_setup);
    report->execute_seconds = seconds - report->setup_seconds;
    return status;
}
