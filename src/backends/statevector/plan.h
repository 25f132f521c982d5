/* The plan that both executors run, one pass at a time.
 *
 * A *position* is a bit of an amplitude's place in memory. A pass takes each *tile*, the amplitudes
 * that differ only in the tile's positions, into fast memory, applies its steps there, and stores
 * it where it was, with the tile's positions permuted. */
#ifndef BACKENDS_STATEVECTOR_PLAN_H
#define BACKENDS_STATEVECTOR_PLAN_H

#include "backends/statevector/gate_queue.h"

enum { MAX_SELECTORS = 4 };

/* Where the wires are. The amplitudes that hold data are those at `origin` in every position that
 * is not live. So an untouched wire takes no memory traffic, and a collapse moves nothing. */
typedef struct state_layout {
    uint32_t positions; /* at least the qubits; any more are padding, which is never live */
    uint64_t live, origin;
    uint8_t position_of[MAX_WIRES], wire_at[MAX_WIRES];
} state_layout;

/* All that the planner knows of an executor. */
typedef struct machine_model {
    uint32_t min_tile_bits, max_tile_bits;
    uint32_t low_bits;    /* every tile has this many lowest positions, for long runs in memory */
    uint32_t free_width;  /* a step with fewer targets than this is no cheaper */
    uint32_t block_width; /* gates are fused up to this many targets */
    uint32_t tile_selectors;       /* the most selectors that a step may have inside the tile */
    uint32_t small_pass_bits;      /* a pass on fewer live positions is all overhead */
    double planning_per_amplitude; /* seconds that planning a pass may take, by its size */
} machine_model;

/* Multiplies by some diagonal terms, then by a matrix on the targets. The selectors, which may lie
 * outside the tile, choose that matrix. A step with controls, or with more targets than the block
 * width, has no terms. */
typedef struct plan_step {
    uint32_t width, selector_count;
    uint8_t targets[PRISM_MAX_MATRIX_QUBITS], selectors[MAX_SELECTORS];
    prism_controls controls;
    size_t first_term, term_count;
    size_t first_number; /* row after row, matrix after matrix; a row is reals, then imaginaries */
} plan_step;

/* Everything here is in positions, as they are before the pass. */
typedef struct plan_pass {
    uint64_t tile;
    uint64_t outer;       /* the live positions outside the tile, which number the tiles */
    uint64_t live_before; /* the tile starts as zeros wherever one of its other bits is 1 */
    uint64_t live_after;  /* and need not be stored wherever one of its other bits is 1 */
    uint64_t origin;      /* for loads; stores use only the bits outside the tile */
    uint8_t destination[MAX_WIRES];
    ARRAY_OF(plan_step) steps;
    ARRAY_OF(diagonal_term) terms;
    ARRAY_OF(double) numbers;
} plan_pass;

static inline prism_complex step_entry(const plan_pass *pass, const plan_step *step,
                                       uint32_t selection, uint32_t row, uint32_t column) {
    const size_t size = (size_t)1 << step->width;
    const double *reals =
        pass->numbers.items + step->first_number + 2 * size * (selection * size + row);
    return (prism_complex){reals[column], reals[size + column]};
}

#endif
