/* Chooses the wires of the next tile, so that the pending gates take few and small passes. */
#ifndef BACKENDS_STATEVECTOR_TILE_SEARCH_H
#define BACKENDS_STATEVECTOR_TILE_SEARCH_H

#include "backends/statevector/cones.h"
#include "backends/statevector/plan.h"

/* The planner looks at this many pending gates, which bounds its work per pass. */
enum { WINDOW_GATES = 2048, MAX_DELAYED_WIRES = 8 };

typedef struct tile_search {
    const machine_model *machine;
    uint64_t final_wires; /* those that are live once every gate has run */
    /* The wires to wake last, the very last first. Each one halves the passes before it wakes. */
    uint8_t delayed[MAX_DELAYED_WIRES];
    uint32_t delayed_count;
    ARRAY_OF(pending_gate) scratch;
} tile_search;

/* `gates` is the start of the queue, and `live` the wires that are live before it. */
void tile_search_begin(tile_search *search, const machine_model *machine, const pending_gate *gates,
                       size_t count, uint64_t live);

/* `limits` has the wires that the low positions can be filled from. The result holds only wires
 * that some gate needs, and none if only diagonals are pending. */
prism_status tile_search_next(tile_search *search, const pending_gate *gates, size_t count,
                              uint64_t live, const set_limits *limits, uint64_t *wires);

/* 0 for the cheapest planning, and one more for each doubling of the time that a pass on this many
 * wires can spare for it. */
uint32_t planning_effort(const machine_model *machine, uint32_t live_count);

#endif
