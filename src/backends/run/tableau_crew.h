/* Shares the shots of a run among tableaux: one that is large or on the GPU, or one per thread. */
#ifndef BACKENDS_RUN_TABLEAU_CREW_H
#define BACKENDS_RUN_TABLEAU_CREW_H

#include "backends/run/tableau_program.h"
#include "backends/run/tally.h"
#include "prismgpu/run.h"
#include "prismgpu/tableau.h"

/* Makes a tableau on the device that suits the whole run. */
prism_status crew_route(prism_context *context, const tableau_program *program, uint64_t shots,
                        prism_tableau **routed);

/* Runs `summary->shots` shots from `summary->seed`. `routed` is as crew_route() made it. Adds to
 * `counts`, and to the plan and the compile time of `summary`. */
prism_status crew_run(prism_context *context, const tableau_program *program,
                      const prism_run_options *options, prism_tableau *routed, tally *counts,
                      prism_run_summary *summary);

#endif
