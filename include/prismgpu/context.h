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
 * over it. Does not touch CUDA. The caller owns one reference.
 * Errors: ARGUMENT for an unknown name or a malformed value, naming the variable; MEMORY. */
PRISM_API prism_status prism_context_create(const prism_setting *settings, size_t count,
                                            prism_context **context);

/* Adds a reference and returns `context`. Backends hold their own. */
PRISM_API prism_context *prism_context_retain(prism_context *context);

/* Drops a reference; the last one frees the context. NULL is ignored. */
PRISM_API void prism_context_release(prism_context *context);

/* Starts CUDA and loads the kernels now, where a backend would otherwise do so on first need.
 * Only the first call does any work, and later ones repeat its answer.
 * Errors: NO_GPU, with the reason why no GPU is usable. */
PRISM_API prism_status prism_context_start_gpu(prism_context *context);

#endif
