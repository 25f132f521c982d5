#include "gpu_watch.h"

#include "timing.h"

#include <err.h>
#include <stdlib.h>
#include <time.h>

void check(prism_status status) {
    if (status != PRISM_OK) {
        errx(EXIT_FAILURE, "%s", prism_last_error());
    }
}

static prism_gpu_info gpu_info(gpu_watch *watch) {
    prism_gpu_info info;
    check(prism_context_gpu_info(watch->context, &info));
    return info;
}

static void *watch_device_memory(void *argument) {
    gpu_watch *watch = argument;
    for (bool more = true; more;) {
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
        more = atomic_load(&watch->watching);
        const uint64_t free_now = gpu_info(watch).free_memory;
        if (free_now < watch->least_free) {
            watch->least_free = free_now;
        }
    }
    return NULL;
}

void gpu_watch_start(gpu_watch *watch, prism_context *context) {
    watch->context = context;
    watch->started = prism_context_start_gpu(context) == PRISM_OK;
    if (!watch->started) {
        return;
    }
    report("start_seconds", prism_context_setup_seconds(context));
    const prism_gpu_info info = gpu_info(watch);
    report("module_seconds", info.module_seconds);
    report("module_from_cache", info.module_from_cache);
    watch->free_at_start = watch->least_free = info.free_memory;
    atomic_init(&watch->watching, true);
    if (pthread_create(&watch->thread, NULL, watch_device_memory, watch) != 0) {
        errx(EXIT_FAILURE, "cannot start a thread");
    }
}

void gpu_watch_end(gpu_watch *watch) {
    if (!watch->started) {
        return;
    }
    atomic_store(&watch->watching, false);
    pthread_join(watch->thread, NULL);
    report("peak_device_bytes", (double)(watch->free_at_start - watch->least_free));
}
