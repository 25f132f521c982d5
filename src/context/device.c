#include "context/device.h"

#include "support/clock.h"
#include "support/error.h"

enum { OLDEST_ARCHITECTURE = 75, FIRST_FP64_TENSOR_ARCHITECTURE = 80 };

/* Consumer GPUs accept FP64 tensor instructions, but run FP64 32 or 64 times slower than FP32. */
enum { MOST_FP32_TO_FP64_RATIO = 4 };

/* CUDA belongs to the process, so these do too. */
static atomic_int initialisations;
static atomic_bool forked_after_start;

static void note_fork(void) {
    atomic_store(&forked_after_start, atomic_load(&initialisations) > 0);
}

static void watch_for_forks(void) {
    (void)pthread_atfork(NULL, NULL, note_fork);
}

prism_status device_check_process(void) {
    if (atomic_load(&forked_after_start)) {
        return FAIL(PRISM_ERROR_DEVICE,
                    "this process was forked after CUDA had started, so it cannot use the GPU");
    }
    return PRISM_OK;
}

static const char *result_text(const gpu_device *gpu, cuda_result result) {
    const char *text = NULL;
    return gpu->driver.error_text(result, &text) || !text ? "unknown error" : text;
}

prism_status device_check_health(gpu_device *gpu) {
    TRY(device_check_process());
    const cuda_result fatal = atomic_load(&gpu->fatal_result);
    if (fatal) {
        return FAIL(PRISM_ERROR_DEVICE,
                    "the GPU is unusable until the process restarts, after: %s (CUDA error %u)",
                    result_text(gpu, fatal), fatal);
    }
    return PRISM_OK;
}

static bool is_fatal(cuda_result result) {
    return result == RESULT_ECC_UNCORRECTABLE || result == RESULT_ILLEGAL_ADDRESS ||
           result == RESULT_LAUNCH_TIMEOUT || result == RESULT_ASSERT ||
           (result >= RESULT_HARDWARE_STACK_ERROR && result <= RESULT_LAUNCH_FAILED);
}

prism_status device_check(gpu_device *gpu, cuda_result result, const char *doing) {
    if (!result) {
        return PRISM_OK;
    }
    if (is_fatal(result)) {
        atomic_store(&gpu->fatal_result, result);
    }
    return FAIL(result == RESULT_OUT_OF_MEMORY ? PRISM_ERROR_MEMORY : PRISM_ERROR_DEVICE,
                "the GPU failed while %s: %s (CUDA error %u)", doing, result_text(gpu, result),
                result);
}

prism_status device_enter(gpu_device *gpu) {
    TRY(device_check_health(gpu));
    return device_check(gpu, gpu->driver.context_push(gpu->primary), "entering its context");
}

bool device_enter_to_free(gpu_device *gpu) {
    return !atomic_load(&forked_after_start) && !gpu->driver.context_push(gpu->primary);
}

prism_status device_leave(gpu_device *gpu, prism_status status) {
    cuda_context left = NULL;
    (void)gpu->driver.context_pop(&left);
    return status;
}

static prism_status get_attribute(gpu_device *gpu, cuda_device handle, unsigned attribute,
                                  int *value) {
    return device_check(gpu, gpu->driver.device_attribute(value, attribute, handle),
                        "reporting its attributes");
}

prism_status device_describe(gpu_device *gpu, int ordinal, prism_device_info *info) {
    const driver_library *driver = &gpu->driver;
    *info = (prism_device_info){0};
    cuda_device handle = 0;
    size_t memory = 0;
    int major = 0;
    int minor = 0;
    int multiprocessors = 0;
    TRY(device_check(gpu, driver->device_get(&handle, ordinal), "being opened"));
    TRY(device_check(gpu, driver->device_name(info->name, sizeof info->name - 1, handle),
                     "reporting its name"));
    TRY(device_check(gpu, driver->device_memory(&memory, handle), "reporting its memory"));
    TRY(get_attribute(gpu, handle, DEVICE_MAJOR, &major));
    TRY(get_attribute(gpu, handle, DEVICE_MINOR, &minor));
    TRY(get_attribute(gpu, handle, DEVICE_MULTIPROCESSORS, &multiprocessors));
    info->architecture = 10 * major + minor;
    info->multiprocessors = (uint32_t)multiprocessors;
    info->total_memory = memory;
    return PRISM_OK;
}

static prism_status start_driver(gpu_device *gpu, const char *path) {
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    (void)pthread_once(&watching, watch_for_forks);
    TRY(driver_load(path, &gpu->driver));
    /* Counted first, since another thread may fork while this one is inside the driver. */
    atomic_fetch_add(&initialisations, 1);
    const cuda_result result = gpu->driver.init(0);
    if (result) {
        atomic_fetch_sub(&initialisations, 1);
        return FAIL(PRISM_ERROR_NO_GPU, "CUDA did not start: %s (CUDA error %u)",
                    result_text(gpu, result), result);
    }
    return device_check(gpu, gpu->driver.device_count(&gpu->device_count), "being counted");
}

static prism_status choose_device(gpu_device *gpu, const setting_value *settings) {
    const int ordinal = (int)settings[SETTING_DEVICE].number;
    if (ordinal >= gpu->device_count) {
        return FAIL(PRISM_ERROR_NO_GPU, "there is no GPU %d (%s): the driver reports %d", ordinal,
                    setting_name(SETTING_DEVICE), gpu->device_count);
    }
    prism_device_info info;
    TRY(device_describe(gpu, ordinal, &info));
    if (info.architecture < OLDEST_ARCHITECTURE) {
        return FAIL(PRISM_ERROR_NO_GPU, "%s is too old: it is sm_%d, and sm_%d or later is needed",
                    info.name, info.architecture, OLDEST_ARCHITECTURE);
    }
    int ratio = 0;
    int shared_bytes = 0;
    TRY(device_check(gpu, gpu->driver.device_get(&gpu->handle, ordinal), "being opened"));
    TRY(get_attribute(gpu, gpu->handle, DEVICE_FP32_TO_FP64_RATIO, &ratio));
    TRY(get_attribute(gpu, gpu->handle, DEVICE_SHARED_BYTES_OPT_IN, &shared_bytes));
    gpu->properties = (gpu_properties){
        .architecture = info.architecture,
        .multiprocessors = info.multiprocessors,
        .shared_bytes_per_block = (size_t)shared_bytes,
        .fp64_tensor_cores = info.architecture >= FIRST_FP64_TENSOR_ARCHITECTURE &&
                             ratio <= MOST_FP32_TO_FP64_RATIO &&
                             settings[SETTING_TENSOR_CORES].number != TENSOR_CORES_OFF,
    };
    gpu->total_memory = info.total_memory;
    gpu->memory_cap = settings[SETTING_MAX_MEMORY].number;
    return PRISM_OK;
}

prism_status device_start(gpu_device *gpu, const setting_value *settings) {
    const double began = clock_seconds();
    TRY(start_driver(gpu, settings[SETTING_DRIVER_LIBRARY].text));
    TRY(choose_device(gpu, settings));
    /* The primary context is the one that CUDA's runtime uses, so we share it with PyTorch. */
    TRY(device_check(gpu, gpu->driver.context_retain(&gpu->primary, gpu->handle),
                     "creating its context"));
    gpu->driver_seconds = clock_seconds() - began;

    prism_status status = device_enter(gpu);
    if (status == PRISM_OK) {
        status = device_leave(gpu, module_load(gpu, settings));
    }
    if (status != PRISM_OK) {
        (void)gpu->driver.context_release(gpu->handle);
        return status;
    }
    gpu->module_seconds = clock_seconds() - began - gpu->driver_seconds;
    gpu->curand_path = settings[SETTING_CURAND_LIBRARY].text;
    (void)pthread_mutex_init(&gpu->pool_lock, NULL);
    (void)pthread_mutex_init(&gpu->curand_lock, NULL);
    return PRISM_OK;
}

void device_stop(gpu_device *gpu) {
    streams_destroy_idle(gpu);
    if (device_enter_to_free(gpu)) {
        module_unload(gpu);
        (void)device_leave(gpu, PRISM_OK);
        (void)gpu->driver.context_release(gpu->handle);
    }
    (void)pthread_mutex_destroy(&gpu->pool_lock);
    (void)pthread_mutex_destroy(&gpu->curand_lock);
}
