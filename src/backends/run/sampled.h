/* Runs a circuit on the compiled sampler. */
#ifndef BACKENDS_RUN_SAMPLED_H
#define BACKENDS_RUN_SAMPLED_H

#include "backends/run/result.h"
#include "backends/sampler/budget.h"

/* Errors: UNSUPPORTED for more shots than could ever be drawn. */
prism_status sampled_check_shots(uint64_t shots);

/* For OpenQASM, `*last_entries` is as in circuit/lowering.h, and the caller frees it. It is left
 * alone for Stim, and on failure. `budget` may be NULL. */
prism_status sampled_compile(prism_context *context, const prism_circuit *circuit,
                             dense_budget *budget, prism_sampler **sampler,
                             uint32_t **last_entries);

/* Draws the summary's shots from its seed. Fills the counts, the route, the plan and the time of
 * setup. */
prism_status sampled_run(prism_sampler *sampler, const uint32_t *last_entries,
                         const prism_run_options *options, prism_result *result);

#endif
