/* The context: settings, and the GPU that backends share.
 *
 * A context is reference-counted, and any number of threads and backends may use it at once. */
#ifndef PRISMGPU_CONTEXT_H
#define PRISMGPU_CONTEXT_H

#include "prismgpu/base.h"

typedef struct prism_context prism_context;

/* A PRISM_* variable by name, with its value as it would be written in the environment. */
typedef struct prism_setting {
    const char *name;
    const char *value;
} prism_setting;

/* Reads the PRISM_* variables from the environment; `settings` (copied; NULL if `count` is 0) win
 * over it. An empty or NULL value means the default. Does not touch CUDA. The caller owns one
 * reference.
 * Errors: ARGUMENT for an unknown name or a malformed value, naming the variable; MEMORY. */
PRISM_API prism_status prism_context_create(const prism_setting *settings, size_t count,
                                            prism_context **context);

/* Adds a reference and returns `context`. Backends hold their own. */
PRISM_API prism_context *prism_context_retain(prism_context *context);

/* Drops a reference; the last one frees the context. NULL is ignored. */
PRISM_API void prism_context_release(prism_context *context);

/* ---- Settings ---- */

/* The texts live as long as the context. */
typedef struct prism_setting_info {
    const char *name, *description;
    const char *value; /* in effect; "" for a limit or a path that is absent */
    uint64_t number;   /* the value, if it is a number */
    bool is_threshold; /* a number, at or above which work goes to the GPU */
    bool is_default;
} prism_setting_info;

/* Describes setting number `index`, from 0. Returns false past the last one. Needs a valid context
 * and `info`. */
PRISM_API bool prism_context_setting(const prism_context *context, size_t index,
                                     prism_setting_info *info);

/* ---- The GPU ---- */

/* Starts CUDA and loads the kernels now, where a backend would otherwise do so on first need.
 * Only the first call does any work, and later ones repeat its answer.
 * Errors: NO_GPU, with the reason why no GPU is usable. */
PRISM_API prism_status prism_context_start_gpu(prism_context *context);

/* The time that starting the GPU took, even if it failed, or 0 if nothing has tried. Starts
 * nothing, and needs a valid context. */
PRISM_API double prism_context_setup_seconds(const prism_context *context);

#define PRISM_REASON_BYTES 512

/* One of NVIDIA's libraries. The driver's version is that of the newest CUDA that it runs. */
typedef struct prism_library_info {
    int major, minor;                 /* 0.0 if it is not loaded */
    char problem[PRISM_REASON_BYTES]; /* why it is not loaded, or "" */
} prism_library_info;

typedef struct prism_gpu_info {
    bool usable;
    char reason[PRISM_REASON_BYTES]; /* why not, or "" */
    prism_library_info driver, nvrtc, curand;
    uint32_t device_count;
    uint32_t device;       /* the ordinal that this context uses */
    const char *cache_dir; /* lives as long as the context; "" if there is none */

    /* The rest is zero unless the GPU is usable. */
    bool fp64_tensor_cores; /* whether statevectors use them */
    bool module_from_cache;
    double driver_seconds; /* to start CUDA */
    double module_seconds; /* to compile the kernels or read them from the cache, and load them */
    uint64_t total_memory, free_memory; /* bytes; the free figure is within PRISM_GPU_MAX_MEMORY */
    uint32_t max_statevector_qubits;    /* in the free memory; 0 if none fits */
} prism_gpu_info;

/* Starts the GPU if it can, and looks for every library, so as to name all that is missing. With
 * PRISM_GPU_MODE=off it loads nothing. Having no GPU is not an error. Errors: ARGUMENT. */
PRISM_API prism_status prism_context_gpu_info(prism_context *context, prism_gpu_info *info);

typedef struct prism_device_info {
    char name[256];
    int architecture; /* 90 for compute capability 9.0 */
    uint32_t multiprocessors;
    uint64_t total_memory;
} prism_device_info;

/* Describes any device below `device_count`, usable or not. Starts the GPU if it can.
 * Errors: ARGUMENT for another ordinal; DEVICE. */
PRISM_API prism_status prism_context_device_info(prism_context *context, uint32_t ordinal,
                                                 prism_device_info *info);

/* Whether a state and its scratch space fit in the GPU's memory that is free now. Any `num_qubits`
 * may be asked about. Both start the GPU. Errors, which set `*fits` to false: NO_GPU; DEVICE. */
PRISM_API prism_status prism_context_statevector_fits(prism_context *context, uint32_t num_qubits,
                                                      bool *fits);
PRISM_API prism_status prism_context_tableau_fits(prism_context *context, uint32_t num_qubits,
                                                  bool *fits);

#endif
