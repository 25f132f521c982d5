/* How a front end hands its plan over to become a public sampler. */
#ifndef BACKENDS_SAMPLER_SAMPLER_FRONT_H
#define BACKENDS_SAMPLER_SAMPLER_FRONT_H

#include "backends/sampler/plan.h"
#include "prismgpu/sampler.h"

typedef struct sampler_parts {
    sampling_plan *plan; /* the sampler's from now on, also if the call fails */
    uint64_t num_observables, num_errors;
    const uint8_t *reference; /* a bit for each output, copied; or NULL */
    double started;           /* clock_seconds() when compiling began */
} sampler_parts;

/* `context` may be NULL. */
prism_status sampler_from_parts(prism_context *context, sampler_parts parts,
                                prism_sampler **sampler);

#endif
