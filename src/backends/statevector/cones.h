/* Which pending gates can run on a set of wires, and the search for sets on which many can.
 *
 * A gate's *cone* is the set of wires that are active in it or in any pending gate that it must
 * follow. It can run on just the sets that contain its cone. Tiles and the blocks within them are
 * both chosen this way. */
#ifndef BACKENDS_STATEVECTOR_CONES_H
#define BACKENDS_STATEVECTOR_CONES_H

#include "backends/statevector/gate_queue.h"
#include "kernels/bits.h"

enum { MAX_CONES = 256, MAX_SET_BITS = 16, MAX_SET_BEAM = 32 };

typedef struct pending_gate {
    uint64_t active, passive;
    uint32_t index; /* in the queue */
} pending_gate;

/* Diagonals count for nothing, because they can run anywhere. */
static inline uint32_t gate_weight(const pending_gate *gate) {
    return count_bits(gate->active);
}

/* During a sweep in program order, the wires of the gates that were passed over. */
typedef struct blockage {
    uint64_t active, any;
} blockage;

static inline bool is_blocked(const blockage *blocked, const pending_gate *gate) {
    return ((gate->active & blocked->any) | (gate->passive & blocked->active)) != 0;
}

static inline void pass_over(blockage *blocked, const pending_gate *gate) {
    blocked->active |= gate->active;
    blocked->any |= gate->active | gate->passive;
}

/* The sweep's step for running all that can run on `wires`. */
static inline bool runs_on(uint64_t wires, blockage *blocked, const pending_gate *gate) {
    if (is_blocked(blocked, gate) || !is_subset(gate->active, wires)) {
        pass_over(blocked, gate);
        return false;
    }
    return true;
}

/* During a sweep, a mask that each gate inherits from all the gates that it must follow. */
typedef struct inheritance {
    uint64_t from_active[MAX_WIRES], from_any[MAX_WIRES];
} inheritance;

static inline uint64_t inherited(const inheritance *masks, const pending_gate *gate) {
    uint64_t mask = 0;
    for (uint64_t wires = gate->active; wires;) {
        mask |= masks->from_any[pop_bit(&wires)];
    }
    for (uint64_t wires = gate->passive; wires;) {
        mask |= masks->from_active[pop_bit(&wires)];
    }
    return mask;
}

static inline void bequeath(inheritance *masks, const pending_gate *gate, uint64_t mask) {
    for (uint64_t wires = gate->active; wires;) {
        const uint32_t wire = pop_bit(&wires);
        masks->from_active[wire] = masks->from_any[wire] = mask;
    }
    for (uint64_t wires = gate->passive; wires;) {
        masks->from_any[pop_bit(&wires)] |= mask;
    }
}

typedef struct set_limits {
    uint32_t size;
    uint32_t newcomers; /* the most wires from outside `resident` */
    uint64_t resident;
} set_limits;

static inline bool set_fits(const set_limits *limits, uint64_t wires) {
    return count_bits(wires) <= limits->size &&
           count_bits(wires & ~limits->resident) <= limits->newcomers;
}

/* A cone and the gates that have it, or a set and the gates that can run on it. */
typedef struct weighted_set {
    uint64_t wires;
    uint32_t weight;
} weighted_set;

typedef struct cone_list {
    uint32_t count;
    weighted_set items[MAX_CONES];
} cone_list;

/* A full list ignores further cones, which only narrows the search. */
void cones_add(cone_list *cones, uint64_t wires, uint32_t weight);

/* A beam search. Writes up to `beam` unions of cones, the heaviest first, and returns how many. */
uint32_t cones_best_sets(const cone_list *cones, const set_limits *limits, uint32_t beam,
                         weighted_set *best);

#endif
