/* Turns a closed queue into passes. It hands them out one at a time, so that a GPU runs each while
 * the next is planned. */
#ifndef BACKENDS_STATEVECTOR_PLANNER_H
#define BACKENDS_STATEVECTOR_PLANNER_H

#include "backends/statevector/block_search.h"
#include "backends/statevector/tile_search.h"

/* Zeroed is ready for planner_begin(). The arrays are kept from one queue to the next. */
typedef struct planner {
    const machine_model *machine;
    const gate_queue *queue;
    state_layout *layout;
    size_t admitted;               /* the queue's gates that have entered the window */
    ARRAY_OF(pending_gate) window; /* in program order */
    ARRAY_OF(pending_gate) runnable;
    uint64_t next_wires; /* what the next tile needs */
    tile_search tiles;
    block gates;
    plan_pass pass;
} planner;

void planner_free(planner *plan);

prism_status planner_begin(planner *plan, const machine_model *machine, const gate_queue *queue,
                           state_layout *layout);

/* Fills plan->pass, and changes the layout to what that pass will leave. */
prism_status planner_next(planner *plan);

static inline size_t planner_gates_left(const planner *plan) {
    return plan->window.count + plan->queue->gates.count - plan->admitted;
}

#endif
