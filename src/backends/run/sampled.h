/* Runs a Stim circuit on the compiled sampler. */
#ifndef BACKENDS_RUN_SAMPLED_H
#define BACKENDS_RUN_SAMPLED_H

#include "backends/run/result.h"
#include "prismgpu/sampler.h"

/* Draws the summary's shots from its seed. Fills the counts, the route, the plan and the time of
 * setup. */
prism_status sampled_run(prism_sampler *sampler, const prism_run_options *options,
                         prism_result *result);

#endif
