/* NVRTC. The kernels are built into the stand-in, so compiling only keeps notes. */
#include "standin/internal.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

NVRTC_FUNCTIONS(DECLARE_EXPORTED)

enum { NVRTC_INVALID_OPTION = 5, NVRTC_COMPILATION_FAILED = 6 };

static const int ARCHITECTURES[] = {75, 80, 86, 89, 90};
static const char LOG[] = "kernels/fill_words.cu(1): error: asked to fail";

static _Thread_local bool made_cubin;
static pthread_mutex_t notes_lock = PTHREAD_MUTEX_INITIALIZER;

cuda_result nvrtcVersion(int *major, int *minor) {
    *major = standin.nvrtc_major;
    *minor = standin.nvrtc_minor;
    return 0;
}

const char *nvrtcGetErrorString(cuda_result result) {
    return result == NVRTC_INVALID_OPTION ? "NVRTC_ERROR_INVALID_OPTION"
                                          : "NVRTC_ERROR_COMPILATION";
}

cuda_result nvrtcGetNumSupportedArchs(int *count) {
    *count = sizeof ARCHITECTURES / sizeof ARCHITECTURES[0];
    return 0;
}

cuda_result nvrtcGetSupportedArchs(int *architectures) {
    memcpy(architectures, ARCHITECTURES, sizeof ARCHITECTURES);
    return 0;
}

cuda_result nvrtcCreateProgram(nvrtc_program *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names) {
    insist(source && name && header_count > 0 && headers && header_names, "a program is empty");
    char *image = NULL;
    insist(asprintf(&image, "%s%s", STANDIN_IMAGE, source) > 0, "the host is out of memory");
    *program = (nvrtc_program)image;
    return 0;
}

cuda_result nvrtcDestroyProgram(nvrtc_program *program) {
    free(*program);
    *program = NULL;
    return 0;
}

static cuda_result note_compilation(int count, const char *const *options) {
    standin.compilations++;
    char *line = standin.compiler_options;
    size_t length = 0;
    for (int i = 0; i < count; i++) {
        length += (size_t)snprintf(line + length, sizeof standin.compiler_options - length, "%s ",
                                   options[i]);
        insist(length < sizeof standin.compiler_options, "too many compiler options");
    }
    made_cubin = strstr(line, "-arch=sm_") != NULL;
    if (standin.nvrtc_major == 12 && standin.nvrtc_minor < 9 && strstr(line, "--no-cache")) {
        return NVRTC_INVALID_OPTION;
    }
    return countdown_ends(&standin.fail_compilation) ? NVRTC_COMPILATION_FAILED : 0;
}

cuda_result nvrtcCompileProgram(nvrtc_program program, int count, const char *const *options) {
    (void)program;
    (void)pthread_mutex_lock(&notes_lock);
    const cuda_result result = note_compilation(count, options);
    (void)pthread_mutex_unlock(&notes_lock);
    return result;
}

cuda_result nvrtcGetProgramLogSize(nvrtc_program program, size_t *bytes) {
    (void)program;
    *bytes = sizeof LOG;
    return 0;
}

cuda_result nvrtcGetProgramLog(nvrtc_program program, char *log) {
    (void)program;
    memcpy(log, LOG, sizeof LOG);
    return 0;
}

cuda_result nvrtcGetPTXSize(nvrtc_program program, size_t *bytes) {
    *bytes = strlen((const char *)program) + 1;
    return 0;
}

cuda_result nvrtcGetPTX(nvrtc_program program, char *image) {
    memcpy(image, program, strlen((const char *)program) + 1);
    return 0;
}

/* As in NVRTC, a virtual architecture gives an empty CUBIN and no error. */
cuda_result nvrtcGetCUBINSize(nvrtc_program program, size_t *bytes) {
    *bytes = 0;
    return made_cubin ? nvrtcGetPTXSize(program, bytes) : 0;
}

cuda_result nvrtcGetCUBIN(nvrtc_program program, char *image) {
    return made_cubin ? nvrtcGetPTX(program, image) : 0;
}
