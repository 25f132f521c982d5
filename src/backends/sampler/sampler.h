/* The inside of a public sampler, and what its calls share: routing, chunks and progress. */
#ifndef BACKENDS_SAMPLER_SAMPLER_H
#define BACKENDS_SAMPLER_SAMPLER_H

#include "backends/sampler/row_pipeline.h"
#include "context/outflow.h"
#include "context/routing.h"
#include "prismgpu/sampler.h"
#include "support/error.h"
#include "support/memory.h"

/* Each part is made when a call first needs it, and kept for the next. */
typedef struct sampler_on_gpu {
    gpu_stream *stream;
    gpu_buffer handed_out; /* the caller's, so it outlasts a failure of another kind of call */
    gpu_engine *engine;
    gpu_outflow *outflow;
    row_pipeline pipeline;
    gpu_buffer reference, postselect;
    gpu_buffer chunk, slots, records; /* a histogram's */
} sampler_on_gpu;

struct prism_sampler {
    prism_context *context;
    sampling_plan *plan;
    prism_sampler_info info;
    uint32_t *reference; /* as in a request */
    uint8_t *always_postselected;
    row_stages rows;
    row_pipeline pipeline; /* the CPU's */
    uint64_t paced_shots;  /* that the pipeline should take about a chunk's time for */
    route route;
    prism_sampling_report report;
    thread_team *team;
    cpu_engine *cpu;
    void *staging; /* a chunk that the CPU drew */
    size_t staging_bytes;
    sampler_on_gpu gpu;
};

static inline bool sampler_needs_rows(const prism_sampler *sampler) {
    return sampler->rows.dense || sampler->rows.exact;
}

static inline uint64_t least_of(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t most_of(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline size_t bytes_of_bits(uint64_t bits) {
    return (bits + 7) / 8;
}

static inline size_t words_of_bits(uint64_t bits) {
    return (bits + 31) / 32;
}

/* ---- sampler.c ---- */

/* A caller's bits in the form that a request takes: NULL if none is set, and else to be freed. */
prism_status mask_from_bytes(const uint8_t *bytes, uint64_t bits, uint32_t **mask);
prism_status mask_upload(gpu_stream *stream, const uint32_t *mask, uint64_t bits,
                         gpu_buffer *buffer);

/* Makes the engine of the device that the route names. */
prism_status sampler_prepare_engine(prism_sampler *sampler);
/* Frees all on the GPU but the stream and what was handed out. */
void sampler_drop_gpu(prism_sampler *sampler);

/* ---- call.c ---- */

typedef struct sampler_call {
    prism_sampler *sampler;
    prism_shots shots;
    uint64_t done; /* of the shots */
    bool on_gpu;
    uint64_t reported_shots;
    double next_report;
} sampler_call;

/* Does the shots from call->done on. If the GPU runs out of memory, it is called again for the
 * CPU, and may go on from there or start afresh. */
typedef prism_status (*call_work)(sampler_call *call, void *job);

/* Checks the shots, routes, runs the work and writes the report. */
prism_status call_run(prism_sampler *sampler, const prism_shots *shots, bool needs_gpu,
                      call_work work, void *job);

/* The most shots in a chunk that takes no memory of ours. */
uint64_t call_chunk_by_time(const sampler_call *call);
/* And in one that should take about `bytes`; it is more if the shots are wide. */
uint64_t call_chunk_by_size(const sampler_call *call, uint64_t bytes);

/* A request for the chunk that starts `skipped` shots into the call, with no form yet. */
sample_request call_request(const sampler_call *call, uint64_t skipped, uint64_t most);
prism_status call_draw(const sampler_call *call, const sample_request *request);

/* Draws the request's rows on the CPU, into memory that is valid until the next such draw. */
prism_status call_draw_staged(const sampler_call *call, sample_request *request, size_t rows);

/* Counts shots as done, and reports progress when that is due. Errors: CANCELLED. */
prism_status call_advance(sampler_call *call, uint64_t shots);

#endif
