/* The inside of a stream, for this folder alone. */
#ifndef CONTEXT_STREAM_H
#define CONTEXT_STREAM_H

#include "context/device.h"

/* Pinning costs about 0.5 ms per MiB, so the ring is small. A slot is long enough to hide the cost
 * of a call, and the CPU fills or empties one while the others are in flight. */
enum { SLOT_COUNT = 4, SLOT_BYTES = 2 << 20, UPLOAD_ALIGNMENT = 256 };

struct gpu_stream {
    gpu_device *gpu;
    gpu_stream *next_idle;
    cuda_stream handle;
    char *ring;
    cuda_event slot_done[SLOT_COUNT];
    /* Since the stream was last idle, uploads have filled this many slots, and part of the next. */
    uint64_t slots_filled;
    size_t slot_used;
    curand_generator generator; /* or NULL */
    uint64_t seed, offset;      /* of the generator's next word */
};

static inline cuda_address address_of(const void *device) {
    return (uintptr_t)device;
}

#endif
