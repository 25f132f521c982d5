/* Compiling a sampler only if that beats another way to run the circuit. */
#ifndef BACKENDS_SAMPLER_BUDGET_H
#define BACKENDS_SAMPLER_BUDGET_H

#include "prismgpu/sampler.h"

/* The most of a rival's time that goes into a plan which may turn out no better. */
#define BUDGET_SHARE_AT_RISK 0.5

/* Times are estimates for one core. They follow from counts of work, and never from a clock. */
typedef struct dense_budget {
    double shots;
    double rival_seconds; /* may be infinite */
    double seconds;       /* out: to plan the dense stage and run it for the shots */
    bool is_slower;       /* out: that, and no limit, is why it was refused */
} dense_budget;

/* As prism_sampler_compile() with the default options and a context. A budget, which may be NULL,
 * can stop the planning of rotations, and never changes the plan.
 * Errors: also UNSUPPORTED if the rival is quicker, or if the budget finds no plan narrow enough.
 */
prism_status sampler_compile_within(prism_context *context, const prism_circuit *circuit,
                                    dense_budget *budget, prism_sampler **sampler);

#endif
