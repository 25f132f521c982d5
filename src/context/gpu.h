/* What backends see of the GPU: memory, streams and launches. Every call is safe from any thread,
 * makes the CUDA context current only for its own duration, and needs a started GPU. */
#ifndef CONTEXT_GPU_H
#define CONTEXT_GPU_H

#include "kernels/kernel_table.h"
#include "prismgpu/context.h"

typedef enum gpu_kernel {
#define X(name, arguments) KERNEL_##name,
    KERNEL_TABLE(X)
#undef X
        KERNEL_COUNT
} gpu_kernel;

typedef struct gpu_properties {
    int architecture; /* 90 for compute capability 9.0 */
    unsigned multiprocessors;
    size_t shared_bytes_per_block; /* every kernel may ask for this much dynamic shared memory */
    bool fp64_tensor_cores;        /* present, faster than FMA, and not switched off */
} gpu_properties;

const gpu_properties *gpu_get_properties(const prism_context *context);

/* Free device memory, within PRISM_GPU_MAX_MEMORY. */
prism_status gpu_available_memory(prism_context *context, uint64_t *bytes);

/* Device memory; zeroed is empty. `memory` is a device address, never read on the host. */
typedef struct gpu_buffer {
    void *memory;
    size_t bytes;
} gpu_buffer;

/* An ordered queue of work, used by one thread at a time. */
typedef struct gpu_stream gpu_stream;

/* Streams are pooled, so taking one is cheap. Release waits for its work; NULL is ignored.
 * A stream holds no reference to the context, so its user must. */
prism_status gpu_stream_acquire(prism_context *context, gpu_stream **stream);
void gpu_stream_release(gpu_stream *stream);
prism_status gpu_stream_wait(gpu_stream *stream);

/* Makes the buffer at least `bytes` long. Growing first waits for the stream, and loses the
 * contents; on failure the buffer is empty. */
prism_status gpu_buffer_reserve(gpu_stream *stream, gpu_buffer *buffer, size_t bytes);
/* Waits for the stream and frees. An empty buffer is ignored. */
void gpu_buffer_free(gpu_stream *stream, gpu_buffer *buffer);

/* `host` may be reused on return. Goes through a pinned ring, so a small upload does not wait for
 * the stream's earlier work. */
prism_status gpu_upload(gpu_stream *stream, void *device, const void *host, size_t bytes);
/* Returns once `host` holds the data. */
prism_status gpu_download(gpu_stream *stream, void *host, const void *device, size_t bytes);
prism_status gpu_copy(gpu_stream *stream, void *to_device, const void *from_device, size_t bytes);

/* Queues cuRAND's Philox4x32-10 stream for `seed`, from word `offset` on, into `count` device
 * words. `offset` and `count` are multiples of 4. Loads cuRAND on first use. Errors: also
 * UNSUPPORTED, with nothing queued, if cuRAND is missing. */
prism_status gpu_random_words(gpu_stream *stream, uint32_t *device, uint64_t seed, uint64_t offset,
                              size_t count);

typedef struct gpu_grid {
    uint32_t blocks, threads, shared_bytes;
} gpu_grid;

/* `arguments` points to the kernel's one argument, and is copied. */
prism_status gpu_launch(gpu_stream *stream, gpu_kernel kernel, gpu_grid grid,
                        const void *arguments);

#endif
