/* How a front end hands its plan over to become a public sampler. */
#ifndef BACKENDS_SAMPLER_SAMPLER_FRONT_H
#define BACKENDS_SAMPLER_SAMPLER_FRONT_H

#include "backends/sampler/row_pipeline.h"
#include "prismgpu/sampler.h"

/* All but `reference` is the sampler's from now on, also if the call fails. */
typedef struct sampler_parts {
    sampling_plan *plan;
    uint64_t num_observables, num_errors, num_measurements;
    const uint8_t *reference; /* a bit for each of the plan's outputs, copied; or NULL */
    double started;           /* clock_seconds() when compiling began */
    uint32_t qubits;
    uint8_t *always_postselected;
    row_stages rows; /* zeroed unless the shots need rows; its plan is filled in */
} sampler_parts;

/* `context` may be NULL. */
prism_status sampler_from_parts(prism_context *context, sampler_parts parts,
                                prism_sampler **sampler);
void sampler_parts_free(sampler_parts *parts);

#endif
