/* Walks the tree of mid-circuit outcomes, depth first, on one statevector. */
#ifndef BACKENDS_RUN_BRANCHES_H
#define BACKENDS_RUN_BRANCHES_H

#include "backends/run/schedule.h"
#include "backends/run/tally.h"
#include "prismgpu/run.h"

/* Runs `summary->shots` shots from `summary->seed` on `state`, which is |0...0>. Adds to `counts`,
 * and to the branches and replays of `summary->plan`. */
prism_status branches_run(const schedule *plan, const prism_run_options *options,
                          prism_statevector *state, tally *counts, prism_run_summary *summary);

#endif
