#include "context/context.h"

#include "context/routing.h"
#include "support/clock.h"
#include "support/memory.h"

#include <stdio.h>

prism_status prism_context_create(const prism_setting *settings, size_t count,
                                  prism_context **context) {
    REQUIRE_POINTER(context);
    *context = NULL;
    if (count > 0) {
        REQUIRE_POINTER(settings);
    }
    prism_context *made = NULL;
    TRY(ALLOCATE(&made, 1));
    atomic_init(&made->references, 1);
    (void)pthread_mutex_init(&made->start_lock, NULL);
    const prism_status status = settings_read(settings, count, made->settings);
    if (status != PRISM_OK) {
        prism_context_release(made);
        return status;
    }
    *context = made;
    return PRISM_OK;
}

prism_context *prism_context_retain(prism_context *context) {
    if (context) {
        atomic_fetch_add(&context->references, 1);
    }
    return context;
}

void prism_context_release(prism_context *context) {
    if (!context || atomic_fetch_sub(&context->references, 1) > 1) {
        return;
    }
    if (atomic_load(&context->state) == GPU_STARTED) {
        device_stop(&context->gpu);
    }
    (void)pthread_mutex_destroy(&context->start_lock);
    settings_free(context->settings);
    free(context);
}

bool prism_context_setting(const prism_context *context, size_t index, prism_setting_info *info) {
    if (index >= SETTING_COUNT) {
        return false;
    }
    *info = setting_describe((setting_id)index, &context->settings[index]);
    return true;
}

static void try_starting(prism_context *context) {
    (void)pthread_mutex_lock(&context->start_lock);
    if (atomic_load(&context->state) == GPU_UNTRIED) {
        const double began = clock_seconds();
        const bool started = device_start(&context->gpu, context->settings) == PRISM_OK;
        if (!started) {
            (void)snprintf(context->unavailable_reason, sizeof context->unavailable_reason, "%s",
                           prism_last_error());
        }
        context->setup_seconds = clock_seconds() - began;
        atomic_store(&context->state, started ? GPU_STARTED : GPU_UNAVAILABLE);
    }
    (void)pthread_mutex_unlock(&context->start_lock);
}

prism_status prism_context_start_gpu(prism_context *context) {
    REQUIRE_POINTER(context);
    if (context->settings[SETTING_MODE].number == MODE_OFF) {
        return FAIL(PRISM_ERROR_NO_GPU, "%s is off", setting_name(SETTING_MODE));
    }
    /* Before the lock, which a thread that the fork left behind may hold. */
    if (device_check_process() != PRISM_OK) {
        return PRISM_ERROR_NO_GPU;
    }
    if (atomic_load(&context->state) == GPU_UNTRIED) {
        try_starting(context);
    }
    if (atomic_load(&context->state) == GPU_UNAVAILABLE) {
        return FAIL(PRISM_ERROR_NO_GPU, "%s", context->unavailable_reason);
    }
    return device_check_health(&context->gpu) == PRISM_OK ? PRISM_OK : PRISM_ERROR_NO_GPU;
}

double prism_context_setup_seconds(const prism_context *context) {
    if (context->state == GPU_UNTRIED) {
        return 0;
    }
    return context->setup_seconds + (double)context->gpu.curand_nanoseconds * 1e-9;
}

const gpu_properties *gpu_get_properties(const prism_context *context) {
    return &context->gpu.properties;
}

unsigned context_threads(const prism_context *context) {
    return (unsigned)context->settings[SETTING_THREADS].number;
}

cpu_isa context_isa(const prism_context *context) {
    /* The setting's words are "auto" and then the instruction sets, ascending. */
    const uint64_t word = context->settings[SETTING_CPU_ISA].number;
    const cpu_isa best = cpu_best_isa();
    return word == 0 || word - 1 > best ? best : (cpu_isa)(word - 1);
}
