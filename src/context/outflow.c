#include "context/outflow.h"

#include "context/stream.h"
#include "support/error.h"
#include "support/memory.h"

typedef struct outflow_slot {
    gpu_buffer device;
    void *host;
    size_t host_bytes;
    cuda_event filled, copied;
} outflow_slot;

struct gpu_outflow {
    gpu_stream *source;
    cuda_stream copier; /* apart from the source, so that copies run beside its kernels */
    outflow_slot slots[OUTFLOW_SLOTS];
};

static prism_status create_event(gpu_device *gpu, cuda_event *event) {
    cuda_event made = NULL;
    TRY(device_check(gpu, gpu->driver.event_create(&made, EVENT_DISABLE_TIMING),
                     "creating an event"));
    *event = made;
    return PRISM_OK;
}

static prism_status create_parts(gpu_outflow *flow) {
    gpu_device *gpu = flow->source->gpu;
    cuda_stream copier = NULL;
    TRY(device_check(gpu, gpu->driver.stream_create(&copier, STREAM_NON_BLOCKING),
                     "creating a stream"));
    flow->copier = copier;
    for (int i = 0; i < OUTFLOW_SLOTS; i++) {
        TRY(create_event(gpu, &flow->slots[i].filled));
        TRY(create_event(gpu, &flow->slots[i].copied));
    }
    return PRISM_OK;
}

prism_status outflow_create(gpu_stream *source, gpu_outflow **flow) {
    gpu_outflow *made = NULL;
    TRY(ALLOCATE(&made, 1));
    made->source = source;
    prism_status status = device_enter(source->gpu);
    if (status == PRISM_OK) {
        status = device_leave(source->gpu, create_parts(made));
    }
    if (status != PRISM_OK) {
        outflow_destroy(made);
        return status;
    }
    *flow = made;
    return PRISM_OK;
}

static void destroy_parts(gpu_outflow *flow) {
    const driver_library *driver = &flow->source->gpu->driver;
    if (flow->copier) {
        (void)driver->stream_wait(flow->copier);
        (void)driver->stream_destroy(flow->copier);
    }
    for (const outflow_slot *slot = flow->slots; slot < flow->slots + OUTFLOW_SLOTS; slot++) {
        if (slot->filled) {
            (void)driver->event_destroy(slot->filled);
        }
        if (slot->copied) {
            (void)driver->event_destroy(slot->copied);
        }
        if (slot->host) {
            (void)driver->pinned_free(slot->host);
        }
    }
}

void outflow_destroy(gpu_outflow *flow) {
    if (!flow) {
        return;
    }
    if (device_enter_to_free(flow->source->gpu)) {
        destroy_parts(flow);
        (void)device_leave(flow->source->gpu, PRISM_OK);
    }
    for (int i = 0; i < OUTFLOW_SLOTS; i++) {
        gpu_buffer_free(flow->source, &flow->slots[i].device);
    }
    free(flow);
}

static prism_status pin(gpu_device *gpu, outflow_slot *slot, size_t bytes) {
    if (slot->host) {
        (void)gpu->driver.pinned_free(slot->host);
        slot->host = NULL;
        slot->host_bytes = 0;
    }
    void *host = NULL;
    TRY(device_check(gpu, gpu->driver.pinned_allocate(&host, bytes, 0), "pinning host memory"));
    slot->host = host;
    slot->host_bytes = bytes;
    return PRISM_OK;
}

prism_status outflow_reserve(gpu_outflow *flow, uint64_t slot, size_t bytes, void **device) {
    gpu_device *gpu = flow->source->gpu;
    outflow_slot *chosen = &flow->slots[slot % OUTFLOW_SLOTS];
    TRY(gpu_buffer_reserve(flow->source, &chosen->device, bytes));
    *device = chosen->device.memory;
    if (bytes <= chosen->host_bytes) {
        return PRISM_OK;
    }
    TRY(device_enter(gpu));
    return device_leave(gpu, pin(gpu, chosen, bytes));
}

prism_status outflow_send(gpu_outflow *flow, uint64_t slot, size_t bytes) {
    gpu_device *gpu = flow->source->gpu;
    const outflow_slot *sent = &flow->slots[slot % OUTFLOW_SLOTS];
    TRY(device_enter(gpu));
    cuda_result result = gpu->driver.event_record(sent->filled, flow->source->handle);
    if (!result) {
        result = gpu->driver.stream_follow(flow->copier, sent->filled, 0);
    }
    if (!result) {
        result =
            gpu->driver.download(sent->host, address_of(sent->device.memory), bytes, flow->copier);
    }
    if (!result) {
        result = gpu->driver.event_record(sent->copied, flow->copier);
    }
    return device_leave(gpu, device_check(gpu, result, "sending data"));
}

prism_status outflow_receive(gpu_outflow *flow, uint64_t slot, void **host) {
    gpu_device *gpu = flow->source->gpu;
    const outflow_slot *sent = &flow->slots[slot % OUTFLOW_SLOTS];
    *host = sent->host;
    TRY(device_enter(gpu));
    return device_leave(gpu, device_check(gpu, gpu->driver.event_wait(sent->copied),
                                          "running its work and returning data"));
}

prism_status outflow_drain(gpu_outflow *flow) {
    gpu_device *gpu = flow->source->gpu;
    TRY(gpu_stream_wait(flow->source));
    TRY(device_enter(gpu));
    return device_leave(gpu,
                        device_check(gpu, gpu->driver.stream_wait(flow->copier), "returning data"));
}
