/* Turns a block of gates into a step of the pass, by multiplying out its matrices. */
#ifndef BACKENDS_STATEVECTOR_STEP_BUILDER_H
#define BACKENDS_STATEVECTOR_STEP_BUILDER_H

#include "backends/statevector/block_search.h"

prism_status pass_add_block(plan_pass *pass, const gate_queue *queue, const state_layout *layout,
                            const block *gates);

/* A step of nothing but the given diagonals. */
prism_status pass_add_diagonals(plan_pass *pass, const gate_queue *queue,
                                const state_layout *layout, const pending_gate *gates,
                                size_t count);

#endif
