/* Serving a request for shots that need rows. Batch by batch, the plan draws the rows, exact faults
 * and the dense stage finish them, and they are emitted. */
#ifndef BACKENDS_SAMPLER_ROW_PIPELINE_H
#define BACKENDS_SAMPLER_ROW_PIPELINE_H

#include "backends/sampler/dense/resolver.h"
#include "backends/sampler/exact_faults.h"

/* A sampler's stages, which it owns. Either of the last two may be NULL. */
typedef struct row_stages {
    sampling_plan *plan;
    uint32_t outputs;
    uint64_t *reference; /* a row, on the host */
    uint64_t faults;     /* that `exact` adds */
    exact_faults *exact;
    dense_plan *dense;
} row_stages;

/* What one device keeps between requests. Zeroed is ready. */
typedef struct row_pipeline {
    gpu_buffer rows, offsets;
    dense_resolver resolver;
} row_pipeline;

/* The request is as for the place's engine, and its reference is a whole row. Adds to the report's
 * phases. */
prism_status pipeline_run(row_pipeline *pipeline, const row_stages *stages, const workplace *place,
                          const sample_request *request, prism_sampling_report *report);
void pipeline_free(row_pipeline *pipeline, const workplace *place);

/* Beside the engine's, the least device memory for that many shots. */
uint64_t pipeline_gpu_bytes(const row_stages *stages, uint64_t shots);

#endif
