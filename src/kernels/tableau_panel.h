/* Eliminating a panel of up to 64 commuting measurements at once, as blocked Gaussian elimination
 * does. The bytes equal those of measuring one at a time. Both executors run these stages:
 *
 *   load     Measurement k's column, a product of the tableau's, goes to spare qubit n + k.
 *   words    Each row gets a word, with bit k set if it anticommutes with measurement k.
 *   pivots   Stabilizers are reduced in order against the pivots so far. One that is left with a
 *            lowest bit k is the pivot of measurement k.
 *   masks    Each row learns which pivots it is multiplied by, and each column which measurements.
 *   sweep    bits ^= masks x masks, a product of rank 64 and the only stage that is not O(n).
 *   factors  The phases of those pivots and measurements, at the time of their use.
 *   finish   Phases, the new stabilizers, and the outcomes.
 *
 * Rows and columns are treated alike. Multiplying by a set of factors adds their phases; twice the
 * parity of the old bits against the change, which the sweep takes in passing; and twice a
 * quadratic form in the set, whose matrix holds the factors' crossings with each other. */
#ifndef KERNELS_TABLEAU_PANEL_H
#define KERNELS_TABLEAU_PANEL_H

#include "kernels/tableau.h"

enum { PANEL_NIBBLES = PANEL_SIZE / 4, ROW_SIDE = 0, COLUMN_SIDE = 1 };

/* A linear map on 64 bits, as a table for each four. */
typedef struct linear_map {
    uint64_t by_nibble[PANEL_NIBBLES][16];
} linear_map;

SHARED_INLINE uint64_t linear_apply(const linear_map *map, uint64_t input) {
    uint64_t output = 0;
    for (uint32_t nibble = 0; input; nibble++, input >>= 4) {
        output ^= map->by_nibble[nibble][input % 16];
    }
    return output;
}

/* Fills one table from the images of its four bits. */
SHARED_INLINE void linear_fill(linear_map *map, uint32_t nibble, const uint64_t *images) {
    uint64_t *table = map->by_nibble[nibble];
    table[0] = 0;
    for (uint32_t i = 1; i < 16; i++) {
        table[i] = table[i & (i - 1)] ^ images[4 * nibble + lowest_bit(i)];
    }
}

/* For rows, the factors are the pivot rows; for columns, the measurements' columns. */
typedef struct panel_side {
    linear_map solve;               /* from a line's bits at the panel to the set of its factors */
    uint64_t crossings[PANEL_SIZE]; /* bit k of word j: factor j on the left against factor k */
    linear_map quadratic;           /* the crossings with j < k */
    uint64_t phases[2];             /* the factors' phases: low bits, high bits */
} panel_side;

/* The pivots in one word of rows. The first of them is number `rank` in the order of rows. */
typedef struct pivot_group {
    uint64_t mask;
    uint32_t word, rank;
} pivot_group;

/* What the pivots stage finds. Arrays are by measurement, and hold only for the random ones. */
typedef struct panel_pivots {
    uint64_t random;
    uint64_t reduced[PANEL_SIZE]; /* the pivot's word when it is used */
    uint32_t row[PANEL_SIZE];
    uint8_t by_rank[PANEL_SIZE]; /* the random measurements, in the order of their rows */
    uint32_t group_count;
    pivot_group groups[PANEL_SIZE];
} panel_pivots;

typedef struct panel_state {
    panel_pivots pivots;
    panel_side sides[2];
} panel_state;

typedef struct panel_arguments {
    tableau_view view;
    measurement_batch batch;
    uint32_t count, members[PANEL_SIZE]; /* numbers within the batch, ascending */
    panel_state *state;
    uint64_t *row_sets;    /* by half and row: its word, and from the masks stage on its factors */
    uint64_t *column_sets; /* by column: its factors */
    uint64_t *row_masks;   /* the rows' sets transposed: by word, then half, then measurement */
} panel_arguments;

SHARED_INLINE uint32_t spare_column(const panel_arguments *panel, uint32_t k) {
    return 2 * (panel->view.qubits + k);
}

SHARED_INLINE const tableau_measurement *panel_member(const panel_arguments *panel, uint32_t k) {
    return &panel->batch.measurements[panel->members[k]];
}

SHARED_INLINE uint64_t *row_set(const panel_arguments *panel, uint32_t half, uint32_t row) {
    return panel->row_sets + (uint64_t)half * 64 * panel->view.words + row;
}

SHARED_INLINE uint64_t *row_masks_at(const panel_arguments *panel, uint32_t half, uint32_t word) {
    return panel->row_masks + (2 * (uint64_t)word + half) * PANEL_SIZE;
}

/* ---- Pivots ---- */

/* Reduces a stabilizer's word until it is zero or its lowest bit has no pivot yet. */
SHARED_INLINE uint64_t reduce_word(const panel_pivots *pivots, uint64_t word) {
    while (word && bit_at(pivots->random, lowest_bit(word))) {
        word ^= pivots->reduced[lowest_bit(word)];
    }
    return word;
}

/* Rows must come in ascending order. */
SHARED_INLINE void add_pivot(panel_pivots *pivots, uint32_t row, uint64_t reduced) {
    const uint32_t k = lowest_bit(reduced);
    const uint32_t rank = count_bits(pivots->random);
    if (rank == 0 || pivots->groups[pivots->group_count - 1].word != row / 64) {
        const pivot_group group = {0, row / 64, rank};
        pivots->groups[pivots->group_count++] = group;
    }
    pivots->groups[pivots->group_count - 1].mask |= bit_mask(row % 64);
    pivots->random |= bit_mask(k);
    pivots->reduced[k] = reduced;
    pivots->row[k] = row;
    pivots->by_rank[rank] = (uint8_t)k;
}

/* The set of basis words, each with its own number as lowest bit, that clears `word` in `among`. */
SHARED_INLINE uint64_t solve_triangle(const uint64_t *basis, uint64_t among, uint64_t word) {
    uint64_t set = 0;
    while (word & among) {
        const uint32_t k = lowest_bit(word & among);
        set |= bit_mask(k);
        word ^= basis[k];
    }
    return set;
}

/* The pivot rows that measurement j's column has when it is used. */
SHARED_INLINE uint64_t column_basis_word(const panel_pivots *pivots, const uint64_t *pivot_sets,
                                         uint32_t j) {
    uint64_t word = 0;
    for (uint64_t rest = pivots->random; rest;) {
        const uint32_t k = pop_bit(&rest);
        word |= bit_at(pivot_sets[k], j) * bit_mask(k);
    }
    return word;
}

/* ---- Masks ---- */

/* A pivot's own measurement is the last of its factors. */
SHARED_INLINE bool is_pivot_row(const panel_pivots *pivots, uint32_t row, uint64_t stabilizer_set,
                                uint32_t *k) {
    *k = stabilizer_set ? highest_bit(stabilizer_set) : 0;
    return stabilizer_set && pivots->row[*k] == row;
}

/* Solves a destabilizer and its stabilizer. Returns the destabilizer's set for the crossings, which
 * at a pivot differs from the one stored: that row starts again from nothing, times the pivot. */
SHARED_INLINE uint64_t solve_rows(const panel_arguments *panel, uint32_t row) {
    const panel_pivots *pivots = &panel->state->pivots;
    const linear_map *solve = &panel->state->sides[ROW_SIDE].solve;
    uint64_t *destabilizer = row_set(panel, DESTABILIZERS, row);
    uint64_t *stabilizer = row_set(panel, STABILIZERS, row);
    const uint64_t for_crossings = linear_apply(solve, *destabilizer);
    *stabilizer = linear_apply(solve, *stabilizer);
    uint32_t k = 0;
    *destabilizer = is_pivot_row(pivots, row, *stabilizer, &k)
                        ? bit_mask(k) | linear_apply(solve, pivots->reduced[k] ^ bit_mask(k))
                        : for_crossings;
    return for_crossings;
}

/* Also clears the pivots' destabilizers from the column, after taking their part of its phase. */
SHARED_INLINE uint64_t solve_column(const panel_arguments *panel, uint32_t column) {
    const panel_pivots *pivots = &panel->state->pivots;
    uint64_t by_rank = 0;
    uint64_t crossing = 0;
    for (uint32_t g = 0; g < pivots->group_count; g++) {
        const pivot_group group = pivots->groups[g];
        const uint64_t stabilizers =
            *column_word(&panel->view, column, STABILIZERS, group.word) & group.mask;
        uint64_t *destabilizers = column_word(&panel->view, column, DESTABILIZERS, group.word);
        crossing ^= stabilizers & *destabilizers;
        if (*destabilizers & group.mask) {
            *destabilizers &= ~group.mask;
        }
        by_rank |= stabilizers ? extract_bits(stabilizers, group.mask) << group.rank : 0;
    }
    if (parity(crossing)) {
        *column_phase_share(&panel->view, column, 0) ^= 2;
    }
    return panel->column_sets[column] =
               linear_apply(&panel->state->sides[COLUMN_SIDE].solve, by_rank);
}

/* ---- Factors ---- */

SHARED_INLINE uint64_t later_crossings(const panel_side *side, uint32_t j) {
    return side->crossings[j] & ~low_mask(j) & ~bit_mask(j);
}

SHARED_INLINE uint32_t crossing_phase(const panel_side *side, uint64_t set) {
    return 2 * parity(set & linear_apply(&side->quadratic, set));
}

SHARED_INLINE uint32_t factor_phase(const uint64_t phases[2], uint64_t set) {
    return count_bits(set & phases[0]) + 2 * count_bits(set & phases[1]);
}

/* What multiplying by a set of factors adds to a phase, beyond the sweep's part. */
SHARED_INLINE uint32_t product_phase(const panel_side *side, uint64_t set) {
    return factor_phase(side->phases, set) + crossing_phase(side, set);
}

/* A factor's own line ends the panel with a known phase: the pivot times itself is the identity,
 * and the measurement becomes its outcome. So its phase is what that lacks, less earlier factors'.
 */
typedef struct factor_equation {
    uint64_t set;
    uint32_t lacking;
} factor_equation;

SHARED_INLINE factor_equation equation_for(const panel_arguments *panel, uint32_t side,
                                           uint32_t k) {
    const uint32_t row = panel->state->pivots.row[k];
    factor_equation equation;
    if (side == ROW_SIDE) {
        equation.set = *row_set(panel, STABILIZERS, row);
        equation.lacking = 0 - row_phase(&panel->view, STABILIZERS, row);
    } else {
        equation.set = panel->column_sets[spare_column(panel, k)];
        equation.lacking =
            2U * panel_member(panel, k)->coin - column_phase(&panel->view, spare_column(panel, k));
    }
    equation.lacking -= crossing_phase(&panel->state->sides[side], equation.set);
    return equation;
}

SHARED_INLINE void solve_factor_phases(panel_side *side, uint64_t random,
                                       const factor_equation *equations) {
    uint64_t phases[2] = {0, 0};
    while (random) {
        const uint32_t k = pop_bit(&random);
        const uint32_t phase = equations[k].lacking - factor_phase(phases, equations[k].set);
        phases[0] |= bit_at(phase, 0) * bit_mask(k);
        phases[1] |= bit_at(phase, 1) * bit_mask(k);
    }
    side->phases[0] = phases[0];
    side->phases[1] = phases[1];
}

/* ---- Finish ---- */

/* The pivots' destabilizers start again, so the sweep's parities must find their phases zero. */
SHARED_INLINE void clear_destabilizer_phases(const panel_arguments *panel, uint32_t plane) {
    const panel_pivots *pivots = &panel->state->pivots;
    for (uint32_t g = 0; g < pivots->group_count; g++) {
        *row_phase_word(&panel->view, plane, DESTABILIZERS, pivots->groups[g].word) &=
            ~pivots->groups[g].mask;
    }
}

/* What to add to a row's phase. A pivot has become the identity, and takes the measured Pauli's. */
SHARED_INLINE uint32_t row_phase_change(const panel_arguments *panel, uint32_t half, uint32_t row) {
    const uint64_t set = *row_set(panel, half, row);
    uint32_t change = product_phase(&panel->state->sides[ROW_SIDE], set);
    uint32_t k = 0;
    if (half == STABILIZERS && is_pivot_row(&panel->state->pivots, row, set, &k)) {
        change += panel_member(panel, k)->phase + 2U * panel_member(panel, k)->coin;
    }
    return change;
}

SHARED_INLINE void finish_column(const panel_arguments *panel, uint32_t column) {
    const uint64_t set = panel->column_sets[column];
    if (set) {
        *column_phase_share(&panel->view, column, 0) +=
            (uint8_t)product_phase(&panel->state->sides[COLUMN_SIDE], set);
    }
}

/* Every measurement of the panel is determinate now, with its outcome in its column's phase. */
SHARED_INLINE void record_outcome(const panel_arguments *panel, uint32_t k) {
    const uint64_t random = panel->state->pivots.random;
    if (random) {
        finish_column(panel, spare_column(panel, k));
    }
    panel->view.outcomes[panel->batch.first_slot + panel->members[k]] =
        (uint8_t)(column_phase(&panel->view, spare_column(panel, k)) / 2 |
                  bit_at(random, k) * OUTCOME_RANDOM);
}

/* The word in which the new stabilizer of random measurement k gets the bit of its i-th column. */
SHARED_INLINE uint64_t *new_stabilizer_word(const panel_arguments *panel, uint32_t k, uint32_t i) {
    const uint32_t column = panel->batch.columns[panel_member(panel, k)->first_column + i];
    return column_word(&panel->view, column ^ 1, STABILIZERS, panel->state->pivots.row[k] / 64);
}

#endif
