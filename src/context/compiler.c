#include "context/compiler.h"

#include "support/error.h"
#include "support/memory.h"

#include <stdio.h>
#include <string.h>

/* Without fusion the GPU rounds as the CPU does; kernels call fma() where they want it. */
const char *const COMPILER_OPTIONS[COMPILER_OPTION_COUNT] = {"--fmad=false", "--std=c++20",
                                                             "-default-device"};

static prism_status check(const nvrtc_library *nvrtc, cuda_result result) {
    return result ? FAIL(PRISM_ERROR_NO_GPU, "NVRTC failed: %s", nvrtc->error_text(result))
                  : PRISM_OK;
}

static prism_status choose_target(const nvrtc_library *nvrtc, int architecture, int *target) {
    int count = 0;
    int *known = NULL;
    TRY(check(nvrtc, nvrtc->architecture_count(&count)));
    TRY(ALLOCATE(&known, (size_t)count));
    const prism_status status = check(nvrtc, nvrtc->architectures(known));
    *target = 0;
    for (int i = 0; i < count; i++) {
        if (known[i] <= architecture && known[i] > *target) {
            *target = known[i];
        }
    }
    free(known);
    if (status == PRISM_OK && *target == 0) {
        return FAIL(PRISM_ERROR_NO_GPU, "NVRTC %d.%d cannot compile for sm_%d",
                    nvrtc->version.major, nvrtc->version.minor, architecture);
    }
    return status;
}

/* The log, the CUBIN and the PTX are all read in the same two steps. */
static prism_status fetch(const nvrtc_library *nvrtc, nvrtc_program program,
                          cuda_result (*get_size)(nvrtc_program, size_t *),
                          cuda_result (*get_data)(nvrtc_program, char *), module_image *output) {
    module_image made = {0};
    TRY(check(nvrtc, get_size(program, &made.bytes)));
    TRY(ALLOCATE(&made.data, made.bytes));
    const prism_status status = check(nvrtc, get_data(program, made.data));
    if (status != PRISM_OK) {
        free(made.data);
        return status;
    }
    *output = made;
    return PRISM_OK;
}

static prism_status run_compiler(const nvrtc_library *nvrtc, nvrtc_program program, int target,
                                 bool native) {
    char target_option[32];
    (void)snprintf(target_option, sizeof target_option, "-arch=%s_%d", native ? "sm" : "compute",
                   target);
    const char *options[COMPILER_OPTION_COUNT + 2];
    memcpy(options, COMPILER_OPTIONS, sizeof COMPILER_OPTIONS);
    int count = COMPILER_OPTION_COUNT;
    options[count++] = target_option;
    /* From 12.9 NVRTC has a cache of its own, for which it starts CUDA. */
    if (nvrtc->version.major > 12 || nvrtc->version.minor >= 9) {
        options[count++] = "--no-cache";
    }
    const cuda_result result = nvrtc->compile(program, count, options);
    if (!result) {
        return PRISM_OK;
    }
    module_image log = {0};
    TRY(fetch(nvrtc, program, nvrtc->log_size, nvrtc->log, &log));
    error_set("the kernels did not compile (%s): %s", nvrtc->error_text(result), log.data);
    free(log.data);
    return PRISM_ERROR_NO_GPU;
}

prism_status compile_module(const nvrtc_library *nvrtc, const kernel_files *files, int architecture,
                            module_image *image) {
    int target = 0;
    TRY(choose_target(nvrtc, architecture, &target));
    const bool native = target == architecture;
    nvrtc_program program = NULL;
    TRY(check(nvrtc, nvrtc->create(&program, files->module, "module.cu", files->count, files->texts,
                                   files->names)));
    prism_status status = run_compiler(nvrtc, program, target, native);
    if (status == PRISM_OK) {
        status = native ? fetch(nvrtc, program, nvrtc->cubin_size, nvrtc->cubin, image)
                        : fetch(nvrtc, program, nvrtc->ptx_size, nvrtc->ptx, image);
    }
    (void)nvrtc->destroy(&program);
    return status;
}
