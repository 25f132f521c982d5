/* Finding and loading NVIDIA's libraries. They stay loaded, since they keep threads and exit
 * handlers. An empty `path` means the usual places. Every failure is NO_GPU, with the cause. */
#ifndef CONTEXT_CUDA_LIBRARIES_H
#define CONTEXT_CUDA_LIBRARIES_H

#include "context/cuda_api.h"
#include "prismgpu/base.h"

typedef struct library_version {
    int major, minor;
} library_version;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration
#define DRIVER_FIELD(name, symbol, since, parameters) cuda_result(*name) parameters;
#define LIBRARY_FIELD(name, symbol, result, parameters) result(*name) parameters;
// NOLINTEND(bugprone-macro-parentheses)

typedef struct driver_library {
    library_version version; /* zero until loaded */
    DRIVER_FUNCTIONS(DRIVER_FIELD)
} driver_library;

typedef struct nvrtc_library {
    library_version version;
    const char *file; /* where the loader found it */
    NVRTC_FUNCTIONS(LIBRARY_FIELD)
} nvrtc_library;

typedef struct curand_library {
    library_version version;
    CURAND_FUNCTIONS(LIBRARY_FIELD)
} curand_library;

prism_status driver_load(const char *path, driver_library *driver);

/* A driver runs nothing from a later major version. `driver_major` is 0 if there is no driver. */
prism_status nvrtc_load(const char *path, int driver_major, nvrtc_library *nvrtc);

prism_status curand_load(const char *path, curand_library *curand);

#endif
