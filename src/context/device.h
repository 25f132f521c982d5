/* One GPU: its driver, its primary context and the kernels loaded on it. */
#ifndef CONTEXT_DEVICE_H
#define CONTEXT_DEVICE_H

#include "context/cuda_libraries.h"
#include "context/gpu.h"
#include "context/settings.h"

#include <pthread.h>
#include <stdatomic.h>

/* Constant once started, but for the fields from `fatal_result` on. */
typedef struct gpu_device {
    driver_library driver;
    int device_count;
    cuda_device handle;
    cuda_context primary;
    cuda_module units[KERNEL_COUNT]; /* each has a kernel */
    int unit_count;
    cuda_function kernels[KERNEL_COUNT];
    gpu_properties properties;
    uint64_t total_memory, memory_cap;
    bool module_from_cache;
    double driver_seconds, module_seconds;
    const char *curand_path;

    atomic_uint fatal_result; /* the error that ended CUDA for this process, or 0 */
    _Atomic uint64_t allocated_bytes;
    pthread_mutex_t pool_lock;
    gpu_stream *idle_streams;
    pthread_mutex_t curand_lock;
    curand_library curand;
    atomic_bool curand_missing;
    _Atomic uint64_t curand_nanoseconds; /* spent on loading it and on making generators */
} gpu_device;

/* `gpu` starts zeroed. After a failure it holds nothing but the driver and the device count. */
prism_status device_start(gpu_device *gpu, const setting_value *settings);
/* Needs a started device, whose streams have all been released. */
void device_stop(gpu_device *gpu);

/* DEVICE if this process was forked from one in which we had started CUDA. */
prism_status device_check_process(void);
/* That, and DEVICE after an error from which CUDA does not recover. */
prism_status device_check_health(gpu_device *gpu);

/* Turns a driver's result into MEMORY or DEVICE. `doing` completes "the GPU failed while ...". */
prism_status device_check(gpu_device *gpu, cuda_result result, const char *doing);

/* Driver calls go between these two, which leave the thread's own CUDA context as it was.
 * device_leave() returns `status`. */
prism_status device_enter(gpu_device *gpu);
prism_status device_leave(gpu_device *gpu, prism_status status);
/* For freeing, which sets no message and goes ahead after a fatal error. False in a forked child.
 */
bool device_enter_to_free(gpu_device *gpu);

prism_status device_describe(gpu_device *gpu, int ordinal, prism_device_info *info);

/* In module.c: compiles the kernels, or reads them from the cache, and resolves them. */
prism_status module_load(gpu_device *gpu, const setting_value *settings);
void module_unload(gpu_device *gpu);

/* In stream.c. */
void streams_destroy_idle(gpu_device *gpu);

#endif
