/* Getting the kernels onto a device. */
#include "context/device.h"
#include "context/module_cache.h"
#include "support/error.h"

#include <stdlib.h>
#include <string.h>

#define KERNEL_NAME(name, arguments) #name,
static const char *const KERNEL_NAMES[KERNEL_COUNT] = {KERNEL_TABLE(KERNEL_NAME)};

static bool share_first_word(const char *a, const char *b) {
    return strncmp(a, b, strcspn(a, "_") + 1) == 0;
}

/* Also lets each kernel ask for all the shared memory that a block can have. */
static prism_status resolve_kernels(gpu_device *gpu) {
    const driver_library *driver = &gpu->driver;
    const int block_bytes = (int)gpu->properties.shared_bytes_per_block;
    int least_bytes = block_bytes;
    for (int i = 0, unit = 0; i < KERNEL_COUNT; i++) {
        cuda_function *kernel = &gpu->kernels[i];
        int static_bytes = 0;
        unit += i > 0 && !share_first_word(KERNEL_NAMES[i - 1], KERNEL_NAMES[i]);
        cuda_result result =
            unit < gpu->unit_count
                ? driver->module_function(kernel, gpu->units[unit], KERNEL_NAMES[i])
                : RESULT_NOT_FOUND;
        if (!result) {
            result = driver->function_get(&static_bytes, FUNCTION_STATIC_SHARED_BYTES, *kernel);
        }
        const int dynamic_bytes = block_bytes - static_bytes;
        if (!result) {
            result =
                driver->function_set(*kernel, FUNCTION_MAX_DYNAMIC_SHARED_BYTES, dynamic_bytes);
        }
        const prism_status status = device_check(gpu, result, "preparing a kernel");
        if (status != PRISM_OK) {
            return FAIL(status, "%s: %s", KERNEL_NAMES[i], prism_last_error());
        }
        least_bytes = dynamic_bytes < least_bytes ? dynamic_bytes : least_bytes;
    }
    gpu->properties.shared_bytes_per_block = (size_t)least_bytes;
    return PRISM_OK;
}

void module_unload(gpu_device *gpu) {
    while (gpu->unit_count > 0) {
        (void)gpu->driver.module_unload(gpu->units[--gpu->unit_count]);
    }
}

static prism_status load_units(gpu_device *gpu, const module_image *image) {
    size_t offset = 0;
    for (const char *unit = NULL;
         gpu->unit_count < KERNEL_COUNT && (unit = image_next_unit(image, &offset));
         gpu->unit_count++) {
        TRY(device_check(gpu, gpu->driver.module_load(&gpu->units[gpu->unit_count], unit),
                         "loading the kernels"));
    }
    return resolve_kernels(gpu);
}

static prism_status load_image(gpu_device *gpu, const module_image *image) {
    const prism_status status = load_units(gpu, image);
    if (status != PRISM_OK) {
        module_unload(gpu);
    }
    return status;
}

prism_status module_load(gpu_device *gpu, const setting_value *settings) {
    const char *folder = settings[SETTING_CACHE_DIR].text;
    const char *nvrtc_path = settings[SETTING_NVRTC_LIBRARY].text;
    const int architecture = gpu->properties.architecture;
    const cache_key key =
        cache_key_for(&EMBEDDED_KERNELS, architecture, gpu->driver.version, nvrtc_path);
    module_image image = {0};
    if (cache_read(folder, key, &image)) {
        gpu->module_from_cache = load_image(gpu, &image) == PRISM_OK;
        free(image.data);
        if (gpu->module_from_cache) {
            return PRISM_OK;
        }
    }
    nvrtc_library nvrtc = {0};
    TRY(nvrtc_load(nvrtc_path, gpu->driver.version.major, &nvrtc));
    TRY(compile_module(&nvrtc, &EMBEDDED_KERNELS, architecture,
                       (unsigned)settings[SETTING_THREADS].number, &image));
    const prism_status status = load_image(gpu, &image);
    if (status == PRISM_OK) {
        cache_write(folder, key, nvrtc.file, &image);
    }
    free(image.data);
    return status;
}
