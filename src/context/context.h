/* The inside of a context, for this folder alone. */
#ifndef CONTEXT_CONTEXT_H
#define CONTEXT_CONTEXT_H

#include "context/device.h"
#include "support/error.h"

typedef enum gpu_state { GPU_UNTRIED, GPU_STARTED, GPU_UNAVAILABLE } gpu_state;

struct prism_context {
    atomic_size_t references;
    setting_value settings[SETTING_COUNT];

    /* CPU time of the jobs that would have gone to the GPU, had it been started. */
    _Atomic uint64_t deferred_nanoseconds;

    pthread_mutex_t start_lock;
    _Atomic gpu_state state; /* leaving GPU_UNTRIED publishes the fields below */
    double setup_seconds;
    char unavailable_reason[ERROR_MESSAGE_BYTES];
    gpu_device gpu;
};

#endif
