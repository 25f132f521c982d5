/* The device on which rows are finished, so that the stages' logic is the same for both. */
#ifndef BACKENDS_SAMPLER_WORKPLACE_H
#define BACKENDS_SAMPLER_WORKPLACE_H

#include "backends/sampler/engine.h"

/* It owns nothing. */
typedef struct workplace {
    prism_context *context;
    thread_team *team;
    cpu_engine *cpu;
    gpu_engine *gpu;
    gpu_stream *stream; /* NULL on the CPU */
} workplace;

/* As gpu_buffer_reserve() and gpu_buffer_free(), in the place's own memory. */
prism_status work_reserve(const workplace *place, gpu_buffer *buffer, size_t bytes);
void work_free(const workplace *place, gpu_buffer *buffer);

prism_status work_zero(const workplace *place, uint64_t *words, size_t count);
prism_status work_read(const workplace *place, void *host, const void *memory, size_t bytes);

/* What a part of the work that can make do with less may still take. */
prism_status work_spare_bytes(const workplace *place, uint64_t *bytes);

#endif
