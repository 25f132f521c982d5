/* Compiling the kernel module with NVRTC. It needs no GPU. */
#ifndef CONTEXT_COMPILER_H
#define CONTEXT_COMPILER_H

#include "context/cuda_libraries.h"
#include "kernels/embedded.h"

/* For each unit, a CUBIN or PTX with its final NUL. free(data) ends it. */
typedef struct module_image {
    char *data;
    size_t bytes;
} module_image;

/* The unit at `*offset`, which starts at 0 and moves on to the next. NULL if there is none. */
const char *image_next_unit(const module_image *image, size_t *offset);

/* The options that do not depend on the GPU or on NVRTC's version. */
enum { COMPILER_OPTION_COUNT = 3 };
extern const char *const COMPILER_OPTIONS[COMPILER_OPTION_COUNT];

/* Makes a CUBIN if NVRTC knows the architecture, and else PTX for the nearest one below it.
 * Errors: NO_GPU, with the compiler's log; MEMORY. */
prism_status compile_module(const nvrtc_library *nvrtc, const kernel_files *files, int architecture,
                            unsigned threads, module_image *image);

#endif
