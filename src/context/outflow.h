/* A ring through which a stream's results flow to the host while it goes on working.
 *
 * Each slot is a piece of device memory with a pinned twin. Queue work that fills a slot, send it,
 * and receive it before filling it again. Slot numbers wrap around. */
#ifndef CONTEXT_OUTFLOW_H
#define CONTEXT_OUTFLOW_H

#include "context/gpu.h"

/* One is being filled, one copied and one read, and the fourth absorbs their jitter. */
enum { OUTFLOW_SLOTS = 4 };

typedef struct gpu_outflow gpu_outflow;

/* `source` outlives it. Destroying waits for its copies, and ignores NULL. */
prism_status outflow_create(gpu_stream *source, gpu_outflow **flow);
void outflow_destroy(gpu_outflow *flow);

/* Makes a slot that is not in flight at least `bytes` long, and gives its device address. */
prism_status outflow_reserve(gpu_outflow *flow, uint64_t slot, size_t bytes, void **device);

/* Copies the slot's first `bytes`, not 0, once the work now queued on the source is done. */
prism_status outflow_send(gpu_outflow *flow, uint64_t slot, size_t bytes);

/* Waits for that copy. The host memory is the caller's until the slot is next reserved or sent. */
prism_status outflow_receive(gpu_outflow *flow, uint64_t slot, void **host);

/* Waits for the source and for every slot in flight, so that all can be used again. */
prism_status outflow_drain(gpu_outflow *flow);

#endif
