#include "context/routing.h"

#include "context/context.h"
#include "support/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* Starting CUDA and its primary context takes 0.33 s on an H100; then the kernels load. */
static const double GPU_START_SECONDS = 0.4;

/* Footprints, with their scratch space. The limit keeps within the backends' index widths. */
static const double SMALL_STATE_BYTES = 56 * 0x1p20;
static const double MOST_STATE_BYTES = 0x1p46;

/* One size of a job, which must reach the threshold in a setting. */
typedef struct measure {
    setting_id threshold;
    uint64_t size;
    const char *unit;
} measure;

/* All that routing needs to know of any backend's work. */
typedef struct job {
    const char *title;
    const measure *measures; /* the GPU is wanted if all reach their thresholds */
    size_t measure_count;
    double bytes, cpu_seconds;
} job;

__attribute__((format(printf, 3, 4))) static prism_status
decide(route *decision, prism_device device, const char *format, ...) {
    decision->device = device;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(decision->reason, sizeof decision->reason, format, arguments);
    va_end(arguments);
    return PRISM_OK;
}

static prism_status decide_by_measure(const prism_context *context, const measure *size,
                                      prism_device device, route *decision) {
    return decide(decision, device, "%" PRIu64 " %s is %s %s (%" PRIu64 ")", size->size, size->unit,
                  device == PRISM_DEVICE_GPU ? "at or above" : "below",
                  setting_name(size->threshold), context->settings[size->threshold].number);
}

/* A short job stays on the CPU until such jobs have together cost as much as starting CUDA. So one
 * job never pays for a start that it does not need, and a loop loses at most one start's time. */
static bool defer_start(prism_context *context, const job *work) {
    if (atomic_load(&context->state) != GPU_UNTRIED || !(work->cpu_seconds < GPU_START_SECONDS) ||
        work->bytes > (double)memory_available()) {
        return false;
    }
    const uint64_t cost = work->cpu_seconds > 0 ? (uint64_t)(work->cpu_seconds * 1e9) : 0;
    const uint64_t total = atomic_fetch_add(&context->deferred_nanoseconds, cost) + cost;
    return (double)total < GPU_START_SECONDS * 1e9;
}

static prism_status find_room_on_gpu(prism_context *context, const job *work) {
    uint64_t available = 0;
    /* Asking the driver costs more than a small job does. */
    if (prism_context_start_gpu(context) != PRISM_OK ||
        (work->bytes > 0 && gpu_available_memory(context, &available) != PRISM_OK)) {
        return FAIL(PRISM_ERROR_NO_GPU, "no GPU is usable: %s", prism_last_error());
    }
    if (work->bytes > (double)available) {
        return FAIL(
            PRISM_ERROR_MEMORY, "%s needs %s of GPU memory, and %s is available%s", work->title,
            bytes_as_text(work->bytes).text, bytes_as_text((double)available).text,
            context->settings[SETTING_MAX_MEMORY].is_default ? "" : " within PRISM_GPU_MAX_MEMORY");
    }
    return PRISM_OK;
}

static prism_status route_job(prism_context *context, const job *work, route *decision) {
    const uint64_t mode = context->settings[SETTING_MODE].number;
    if (mode == MODE_OFF) {
        return decide(decision, PRISM_DEVICE_CPU, "%s is off", setting_name(SETTING_MODE));
    }
    if (mode == MODE_FORCE) {
        TRY(find_room_on_gpu(context, work));
        return decide(decision, PRISM_DEVICE_GPU, "%s is force", setting_name(SETTING_MODE));
    }
    bool all_default = true;
    for (size_t i = 0; i < work->measure_count; i++) {
        const setting_value *threshold = &context->settings[work->measures[i].threshold];
        if (work->measures[i].size < threshold->number) {
            return decide_by_measure(context, &work->measures[i], PRISM_DEVICE_CPU, decision);
        }
        all_default = all_default && threshold->is_default;
    }
    if (all_default && defer_start(context, work)) {
        return decide(decision, PRISM_DEVICE_CPU,
                      "the CPU should finish in about %.2g s, and starting CUDA takes %.2g s",
                      work->cpu_seconds, GPU_START_SECONDS);
    }
    if (find_room_on_gpu(context, work) != PRISM_OK) {
        return decide(decision, PRISM_DEVICE_CPU, "%s", prism_last_error());
    }
    return decide_by_measure(context, &work->measures[0], PRISM_DEVICE_GPU, decision);
}

static prism_status route_by_qubits(prism_context *context, const char *kind, setting_id threshold,
                                    uint32_t qubits, double bytes, double cpu_seconds,
                                    route *decision) {
    char title[48];
    (void)snprintf(title, sizeof title, "a %s of %" PRIu32 " qubits", kind, qubits);
    const measure width = {threshold, qubits, qubits == 1 ? "qubit" : "qubits"};
    const job work = {title, &width, 1, bytes, cpu_seconds};
    return route_job(context, &work, decision);
}

prism_status route_statevector(prism_context *context, uint32_t qubits, double cpu_seconds,
                               route *decision) {
    return route_by_qubits(context, "statevector", SETTING_MIN_QUBITS, qubits,
                           footprint_statevector(qubits), cpu_seconds, decision);
}

prism_status route_tableau(prism_context *context, uint32_t qubits, double cpu_seconds,
                           route *decision) {
    return route_by_qubits(context, "tableau", SETTING_STABILIZER_MIN_QUBITS, qubits,
                           footprint_tableau(qubits), cpu_seconds, decision);
}

prism_status route_sampler(prism_context *context, const sampler_job *sampling, route *decision) {
    const measure sizes[] = {
        {SETTING_BTS_MIN_SHOTS, sampling->shots, sampling->shots == 1 ? "shot" : "shots"},
        {SETTING_BTS_MIN_RANK, sampling->rank, "in rank"},
        {SETTING_BTS_MIN_WEIGHT_FACTOR,
         sampling->outputs ? sampling->weight / sampling->outputs : 0, "in weight per output"},
    };
    const measure dense = {SETTING_DENSE_MIN_WORK, (uint64_t)fmin(sampling->dense_work, 0x1p63),
                           "amplitude visits"};
    const bool dense_is_enough =
        dense.size > 0 && dense.size >= context->settings[SETTING_DENSE_MIN_WORK].number;
    const job work = {"the sampler", dense_is_enough ? &dense : sizes,
                      dense_is_enough ? 1 : ARRAY_LENGTH(sizes), sampling->gpu_bytes,
                      sampling->cpu_seconds};
    if (sampling->stays_on_gpu) {
        TRY(find_room_on_gpu(context, &work));
        return decide(decision, PRISM_DEVICE_GPU, "the shots are to stay on the GPU");
    }
    return route_job(context, &work, decision);
}

prism_status route_check_host_memory(const route *decision, const char *kind, uint32_t qubits,
                                     double bytes) {
    /* Asking the system costs more than a small state does. */
    const double available =
        bytes < SMALL_STATE_BYTES ? bytes : fmin((double)memory_available(), MOST_STATE_BYTES);
    if (bytes <= available) {
        return PRISM_OK;
    }
    return FAIL(PRISM_ERROR_MEMORY,
                "a %s of %" PRIu32 " qubits needs %s of memory, and the host has %s free (%s)",
                kind, qubits, bytes_as_text(bytes).text, bytes_as_text(available).text,
                decision->reason);
}

prism_status route_after_allocating(const prism_context *context, prism_status status,
                                    route *decision) {
    if (status != PRISM_ERROR_MEMORY || context->settings[SETTING_MODE].number == MODE_FORCE) {
        return status;
    }
    return decide(decision, PRISM_DEVICE_CPU, "%s", prism_last_error());
}
