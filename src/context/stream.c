/* Streams, and the memory, copies and launches that go through them. */
#include "context/stream.h"

#include "context/context.h"
#include "support/memory.h"

#include <string.h>

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* ---- Life cycle ---- */

static void destroy_stream(gpu_stream *stream) {
    const driver_library *driver = &stream->gpu->driver;
    if (device_enter_to_free(stream->gpu)) {
        if (stream->generator) {
            (void)stream->gpu->curand.destroy(stream->generator);
        }
        for (int i = 0; i < SLOT_COUNT && stream->slot_done[i]; i++) {
            (void)driver->event_destroy(stream->slot_done[i]);
        }
        if (stream->ring) {
            (void)driver->pinned_free(stream->ring);
        }
        if (stream->handle) {
            (void)driver->stream_destroy(stream->handle);
        }
        (void)device_leave(stream->gpu, PRISM_OK);
    }
    free(stream);
}

static prism_status create_parts(gpu_stream *stream) {
    gpu_device *gpu = stream->gpu;
    /* Non-blocking, so that we neither wait for the host program's default stream nor stall it. */
    cuda_stream handle = NULL;
    TRY(device_check(gpu, gpu->driver.stream_create(&handle, STREAM_NON_BLOCKING),
                     "creating a stream"));
    stream->handle = handle;
    void *ring = NULL;
    TRY(device_check(gpu, gpu->driver.pinned_allocate(&ring, (size_t)SLOT_COUNT * SLOT_BYTES, 0),
                     "pinning host memory"));
    stream->ring = ring;
    for (int i = 0; i < SLOT_COUNT; i++) {
        cuda_event event = NULL;
        TRY(device_check(gpu, gpu->driver.event_create(&event, EVENT_DISABLE_TIMING),
                         "creating an event"));
        stream->slot_done[i] = event;
    }
    return PRISM_OK;
}

static prism_status create_stream(gpu_device *gpu, gpu_stream **stream) {
    gpu_stream *made = NULL;
    TRY(ALLOCATE(&made, 1));
    made->gpu = gpu;
    prism_status status = device_enter(gpu);
    if (status == PRISM_OK) {
        status = device_leave(gpu, create_parts(made));
    }
    if (status != PRISM_OK) {
        destroy_stream(made);
        return status;
    }
    *stream = made;
    return PRISM_OK;
}

prism_status gpu_stream_acquire(prism_context *context, gpu_stream **stream) {
    gpu_device *gpu = &context->gpu;
    *stream = NULL;
    TRY(device_check_health(gpu));
    (void)pthread_mutex_lock(&gpu->pool_lock);
    *stream = gpu->idle_streams;
    if (*stream) {
        gpu->idle_streams = (*stream)->next_idle;
    }
    (void)pthread_mutex_unlock(&gpu->pool_lock);
    return *stream ? PRISM_OK : create_stream(gpu, stream);
}

/* Once the stream is idle the whole ring is free, and its start is the part still in cache. */
static cuda_result drain(gpu_stream *stream) {
    const cuda_result result = stream->gpu->driver.stream_wait(stream->handle);
    if (!result) {
        stream->slots_filled = 0;
        stream->slot_used = 0;
    }
    return result;
}

void gpu_stream_release(gpu_stream *stream) {
    if (!stream) {
        return;
    }
    gpu_device *gpu = stream->gpu;
    bool idle = false;
    if (device_enter_to_free(gpu)) {
        idle = !drain(stream);
        (void)device_leave(gpu, PRISM_OK);
    }
    if (!idle) {
        destroy_stream(stream);
        return;
    }
    (void)pthread_mutex_lock(&gpu->pool_lock);
    stream->next_idle = gpu->idle_streams;
    gpu->idle_streams = stream;
    (void)pthread_mutex_unlock(&gpu->pool_lock);
}

void streams_destroy_idle(gpu_device *gpu) {
    while (gpu->idle_streams) {
        gpu_stream *stream = gpu->idle_streams;
        gpu->idle_streams = stream->next_idle;
        destroy_stream(stream);
    }
}

prism_status gpu_stream_wait(gpu_stream *stream) {
    gpu_device *gpu = stream->gpu;
    TRY(device_enter(gpu));
    return device_leave(gpu, device_check(gpu, drain(stream), "running its queued work"));
}

/* ---- Memory ---- */

static prism_status available_memory(gpu_device *gpu, uint64_t *bytes) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    TRY(device_check(gpu, gpu->driver.memory_info(&free_bytes, &total_bytes),
                     "reporting its free memory"));
    *bytes = smaller(free_bytes, gpu->memory_cap - atomic_load(&gpu->allocated_bytes));
    return PRISM_OK;
}

prism_status gpu_available_memory(prism_context *context, uint64_t *bytes) {
    gpu_device *gpu = &context->gpu;
    TRY(device_enter(gpu));
    return device_leave(gpu, available_memory(gpu, bytes));
}

static bool claim_within_cap(gpu_device *gpu, size_t bytes) {
    uint64_t allocated = atomic_load(&gpu->allocated_bytes);
    while (bytes <= gpu->memory_cap - allocated) {
        if (atomic_compare_exchange_weak(&gpu->allocated_bytes, &allocated, allocated + bytes)) {
            return true;
        }
    }
    return false;
}

static prism_status allocate(gpu_device *gpu, size_t bytes, gpu_buffer *buffer) {
    const bool within_cap = claim_within_cap(gpu, bytes);
    if (within_cap) {
        cuda_address address = 0;
        const cuda_result result = gpu->driver.memory_allocate(&address, bytes);
        if (!result) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers
            *buffer = (gpu_buffer){(void *)(uintptr_t)address, bytes};
            return PRISM_OK;
        }
        atomic_fetch_sub(&gpu->allocated_bytes, bytes);
        if (result != RESULT_OUT_OF_MEMORY) {
            return device_check(gpu, result, "allocating memory");
        }
    }
    uint64_t available = 0;
    TRY(available_memory(gpu, &available));
    return FAIL(PRISM_ERROR_MEMORY, "out of GPU memory: %s is needed, and %s is available%s",
                bytes_as_text((double)bytes).text, bytes_as_text((double)available).text,
                within_cap ? "" : " within PRISM_GPU_MAX_MEMORY");
}

prism_status gpu_buffer_reserve(gpu_stream *stream, gpu_buffer *buffer, size_t bytes) {
    if (bytes <= buffer->bytes) {
        return PRISM_OK;
    }
    gpu_device *gpu = stream->gpu;
    gpu_buffer_free(stream, buffer);
    TRY(device_enter(gpu));
    return device_leave(gpu, allocate(gpu, bytes, buffer));
}

void gpu_buffer_free(gpu_stream *stream, gpu_buffer *buffer) {
    if (!buffer->memory) {
        return;
    }
    gpu_device *gpu = stream->gpu;
    if (device_enter_to_free(gpu)) {
        /* A kernel's fault is not lost here: the driver repeats it on every later call. */
        (void)drain(stream);
        (void)gpu->driver.memory_free(address_of(buffer->memory));
        (void)device_leave(gpu, PRISM_OK);
    }
    atomic_fetch_sub(&gpu->allocated_bytes, buffer->bytes);
    *buffer = (gpu_buffer){0};
}

/* ---- Copies ---- */

static char *slot_memory(const gpu_stream *stream, uint64_t slot) {
    return stream->ring + slot % SLOT_COUNT * SLOT_BYTES;
}

static cuda_result mark_slot(gpu_stream *stream, uint64_t slot) {
    return stream->gpu->driver.event_record(stream->slot_done[slot % SLOT_COUNT], stream->handle);
}

static cuda_result await_slot(gpu_stream *stream, uint64_t slot) {
    return stream->gpu->driver.event_wait(stream->slot_done[slot % SLOT_COUNT]);
}

/* Waits only when the ring has wrapped, and then only for the oldest slot. */
static cuda_result start_next_slot(gpu_stream *stream) {
    const uint64_t next = stream->slots_filled + 1;
    cuda_result result = mark_slot(stream, stream->slots_filled);
    if (!result && next >= SLOT_COUNT) {
        result = await_slot(stream, next);
    }
    if (!result) {
        stream->slots_filled = next;
        stream->slot_used = 0;
    }
    return result;
}

static cuda_result upload_piece(gpu_stream *stream, cuda_address device, const char *host,
                                size_t bytes) {
    if (bytes > SLOT_BYTES - stream->slot_used) {
        const cuda_result result = start_next_slot(stream);
        if (result) {
            return result;
        }
    }
    char *staged = slot_memory(stream, stream->slots_filled) + stream->slot_used;
    stream->slot_used += (bytes + UPLOAD_ALIGNMENT - 1) / UPLOAD_ALIGNMENT * UPLOAD_ALIGNMENT;
    memcpy(staged, host, bytes);
    return stream->gpu->driver.upload(device, staged, bytes, stream->handle);
}

prism_status gpu_upload(gpu_stream *stream, void *device, const void *host, size_t bytes) {
    gpu_device *gpu = stream->gpu;
    TRY(device_enter(gpu));
    cuda_result result = 0;
    for (size_t done = 0; done < bytes && !result; done += SLOT_BYTES) {
        result = upload_piece(stream, address_of(device) + done, (const char *)host + done,
                              smaller(bytes - done, SLOT_BYTES));
    }
    return device_leave(gpu, device_check(gpu, result, "receiving data"));
}

/* Piece i goes through slot i. The stream runs in order, so it cannot overwrite an upload that is
 * still waiting there. */
static cuda_result download_pieces(gpu_stream *stream, char *host, cuda_address device,
                                   size_t bytes) {
    const size_t pieces = (bytes + SLOT_BYTES - 1) / SLOT_BYTES;
    size_t requested = 0;
    cuda_result result = 0;
    for (size_t piece = 0; piece < pieces && !result; piece++) {
        for (; requested < smaller(pieces, piece + SLOT_COUNT) && !result; requested++) {
            const size_t offset = requested * SLOT_BYTES;
            result =
                stream->gpu->driver.download(slot_memory(stream, requested), device + offset,
                                             smaller(bytes - offset, SLOT_BYTES), stream->handle);
            if (!result && requested + 1 < pieces) {
                result = mark_slot(stream, requested);
            }
        }
        if (!result) {
            result = piece + 1 < pieces ? await_slot(stream, piece) : drain(stream);
        }
        if (!result) {
            const size_t offset = piece * SLOT_BYTES;
            memcpy(host + offset, slot_memory(stream, piece), smaller(bytes - offset, SLOT_BYTES));
        }
    }
    return result;
}

prism_status gpu_download(gpu_stream *stream, void *host, const void *device, size_t bytes) {
    gpu_device *gpu = stream->gpu;
    TRY(device_enter(gpu));
    const cuda_result result = download_pieces(stream, host, address_of(device), bytes);
    if (result) {
        (void)drain(stream); /* pieces still in flight would land on later uploads */
    }
    return device_leave(gpu, device_check(gpu, result, "running its work and returning data"));
}

prism_status gpu_copy(gpu_stream *stream, void *to_device, const void *from_device, size_t bytes) {
    gpu_device *gpu = stream->gpu;
    TRY(device_enter(gpu));
    const cuda_result result =
        bytes ? gpu->driver.copy(address_of(to_device), address_of(from_device), bytes,
                                 stream->handle)
              : 0;
    return device_leave(gpu, device_check(gpu, result, "copying memory"));
}

/* ---- Launches ---- */

prism_status gpu_launch(gpu_stream *stream, gpu_kernel kernel, gpu_grid grid,
                        const void *arguments) {
    gpu_device *gpu = stream->gpu;
    TRY(device_enter(gpu));
    void *parameters[] = {(void *)arguments};
    const cuda_result result =
        gpu->driver.launch(gpu->kernels[kernel], grid.blocks, 1, 1, grid.threads, 1, 1,
                           grid.shared_bytes, stream->handle, parameters, NULL);
    return device_leave(gpu, device_check(gpu, result, "launching a kernel"));
}
