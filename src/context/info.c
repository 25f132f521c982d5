/* What a context tells its user about the GPU. */
#include "context/context.h"
#include "context/footprint.h"

#include <stdio.h>

static void keep_error(char text[PRISM_REASON_BYTES]) {
    (void)snprintf(text, PRISM_REASON_BYTES, "%s", prism_last_error());
}

static void describe_library(prism_status loading, const library_version *version,
                             prism_library_info *info) {
    if (loading == PRISM_OK) {
        info->major = version->major;
        info->minor = version->minor;
    } else {
        keep_error(info->problem);
    }
}

/* Each is tried by itself, since starting stops at the first thing that is missing. */
static void describe_libraries(const setting_value *settings, prism_gpu_info *info) {
    driver_library driver = {0};
    nvrtc_library nvrtc = {0};
    curand_library curand = {0};
    describe_library(driver_load(settings[SETTING_DRIVER_LIBRARY].text, &driver), &driver.version,
                     &info->driver);
    describe_library(nvrtc_load(settings[SETTING_NVRTC_LIBRARY].text, info->driver.major, &nvrtc),
                     &nvrtc.version, &info->nvrtc);
    describe_library(curand_load(settings[SETTING_CURAND_LIBRARY].text, &curand), &curand.version,
                     &info->curand);
}

static uint32_t count_devices(prism_context *context) {
    return atomic_load(&context->state) == GPU_UNTRIED ? 0 : (uint32_t)context->gpu.device_count;
}

prism_status prism_context_gpu_info(prism_context *context, prism_gpu_info *info) {
    REQUIRE_POINTER(context);
    REQUIRE_POINTER(info);
    const setting_value *settings = context->settings;
    *info = (prism_gpu_info){.device = (uint32_t)settings[SETTING_DEVICE].number,
                             .cache_dir = settings[SETTING_CACHE_DIR].text};
    info->usable = prism_context_start_gpu(context) == PRISM_OK &&
                   gpu_available_memory(context, &info->free_memory) == PRISM_OK;
    if (info->usable) {
        const gpu_device *gpu = &context->gpu;
        info->fp64_tensor_cores = gpu->properties.fp64_tensor_cores;
        info->module_from_cache = gpu->module_from_cache;
        info->driver_seconds = gpu->driver_seconds;
        info->module_seconds = gpu->module_seconds;
        info->total_memory = gpu->total_memory;
        info->max_statevector_qubits = footprint_largest_statevector(info->free_memory);
    } else {
        keep_error(info->reason);
    }
    if (atomic_load(&context->state) == GPU_UNTRIED) {
        /* Switched off, or a forked child: the reason is the same for each library. */
        keep_error(info->driver.problem);
        keep_error(info->nvrtc.problem);
        keep_error(info->curand.problem);
    } else {
        describe_libraries(settings, info);
    }
    info->device_count = count_devices(context);
    return PRISM_OK;
}

prism_status prism_context_device_info(prism_context *context, uint32_t ordinal,
                                       prism_device_info *info) {
    REQUIRE_POINTER(context);
    REQUIRE_POINTER(info);
    (void)prism_context_start_gpu(context);
    if (ordinal >= count_devices(context)) {
        return FAIL(PRISM_ERROR_ARGUMENT, "there is no GPU %u: %u were found", ordinal,
                    count_devices(context));
    }
    TRY(device_check_process());
    return device_describe(&context->gpu, (int)ordinal, info);
}

static prism_status check_fit(prism_context *context, double bytes, bool *fits) {
    *fits = false;
    uint64_t available = 0;
    TRY(prism_context_start_gpu(context));
    TRY(gpu_available_memory(context, &available));
    *fits = bytes <= (double)available;
    return PRISM_OK;
}

prism_status prism_context_statevector_fits(prism_context *context, uint32_t num_qubits,
                                            bool *fits) {
    REQUIRE_POINTER(context);
    REQUIRE_POINTER(fits);
    return check_fit(context, footprint_statevector(num_qubits), fits);
}

prism_status prism_context_tableau_fits(prism_context *context, uint32_t num_qubits, bool *fits) {
    REQUIRE_POINTER(context);
    REQUIRE_POINTER(fits);
    return check_fit(context, footprint_tableau(num_qubits), fits);
}
