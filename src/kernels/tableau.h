/* How a stabilizer tableau lies in memory, and the operations that are queued on it.
 *
 * Qubit q has column 2 q, its X bits, and column 2 q + 1, its Z bits. A column has two halves: a
 * bit for each destabilizer, and one for each stabilizer. Rows are independent under gates, so they
 * are cut into *chunks*, which threads or warps work on alone.
 *
 * A row is i^e X^x Z^z. Read downwards, the same bits are the inverse tableau: column 2 q spells
 * Z_q and column 2 q + 1 spells X_q as i^e D^u S^v, where u is the stabilizer half and v the other.
 * Keeping the columns' phases too makes a determinate outcome a matter of reading one column. In
 * this form a product's phase is the factors' plus 2 parity(v_left & u_right), and likewise for
 * rows, so no phase needs more than a parity. Each chunk keeps its own share of a column's phase.
 */
#ifndef KERNELS_TABLEAU_H
#define KERNELS_TABLEAU_H

#include "kernels/clifford.h"

enum {
    DESTABILIZERS = 0,
    STABILIZERS = 1,
    SLAB_WORDS = 8,       /* of one half of a column that lie together; the CPU's chunk */
    GPU_CHUNK_WORDS = 32, /* a word for each lane */
    PANEL_SIZE = 64,      /* measurements eliminated together, in as many spare qubits' columns */

    OUTCOME_ONE = 1,
    OUTCOME_RANDOM = 2
};

typedef struct tableau_view {
    uint64_t *bits;
    uint64_t half_stride, slab_stride; /* words */
    uint8_t *column_phases;
    uint64_t phase_qubit_stride, phase_chunk_stride;
    uint64_t *row_phases; /* `words` words each: the low bits of both halves, then the high bits */
    /* On the CPU, by slab and qubit: set only if all the qubit's bits there are zero. Local
     * circuits leave most so, and gates on them need not touch the bits. */
    bool *empty;
    uint8_t *outcomes; /* by slot */
    uint32_t qubits, words, chunks;
} tableau_view;

SHARED_INLINE uint64_t *column_word(const tableau_view *view, uint32_t column, uint32_t half,
                                    uint32_t word) {
    return view->bits + (2 * (uint64_t)column + half) * view->half_stride +
           word / SLAB_WORDS * view->slab_stride + word % SLAB_WORDS;
}

SHARED_INLINE uint8_t *column_phase_share(const tableau_view *view, uint32_t column,
                                          uint32_t chunk) {
    return view->column_phases + column / 2 * view->phase_qubit_stride +
           chunk * view->phase_chunk_stride + column % 2;
}

SHARED_INLINE uint32_t column_phase(const tableau_view *view, uint32_t column) {
    uint32_t phase = 0;
    for (uint32_t chunk = 0; chunk < view->chunks; chunk++) {
        phase += *column_phase_share(view, column, chunk);
    }
    return phase % 4;
}

SHARED_INLINE uint64_t *row_phase_word(const tableau_view *view, uint32_t plane, uint32_t half,
                                       uint32_t word) {
    return view->row_phases + (uint64_t)(2 * plane + half) * view->words + word;
}

SHARED_INLINE uint32_t row_phase(const tableau_view *view, uint32_t half, uint32_t row) {
    return bit_at(*row_phase_word(view, 0, half, row / 64), row % 64) +
           2 * bit_at(*row_phase_word(view, 1, half, row / 64), row % 64);
}

/* Turns zeroed columns into those of |0>. */
SHARED_INLINE void set_identity_columns(const tableau_view *view, uint32_t qubit) {
    *column_word(view, 2 * qubit, DESTABILIZERS, qubit / 64) = bit_mask(qubit % 64);
    *column_word(view, 2 * qubit + 1, STABILIZERS, qubit / 64) = bit_mask(qubit % 64);
}

/* ---- Gates ---- */

enum { TABLEAU_INDEX_BITS = 24 };

typedef enum tableau_gate_kind {
    KIND_SINGLE = 0,
    KIND_CX = 1,      /* after the Cliffords, from the first qubit to the second */
    KIND_SWAP = 2,    /* after the Cliffords, and after the CX if that bit is set too */
    KIND_FEEDBACK = 4 /* a single, if the outcome in the slot that is its second index is 1 */
} tableau_gate_kind;

/* Two indices of 24 bits, a Clifford code of 6 bits for each qubit, and the kind. */
typedef uint64_t tableau_gate;

SHARED_INLINE tableau_gate gate_pack(uint32_t kind, uint32_t first, uint32_t first_code,
                                     uint32_t second, uint32_t second_code) {
    return first | (uint64_t)second << 24 |
           (uint64_t)(first_code | second_code << 6 | kind << 12) << 48;
}

SHARED_INLINE uint32_t gate_index(tableau_gate gate, uint32_t which) {
    return (uint32_t)(gate >> 24 * which) & 0xffffff;
}

SHARED_INLINE uint32_t gate_code(tableau_gate gate, uint32_t which) {
    return (uint32_t)(gate >> (48 + 6 * which)) % CLIFFORD_CODES;
}

SHARED_INLINE uint32_t gate_kind(tableau_gate gate) {
    return (uint32_t)(gate >> 60);
}

SHARED_INLINE bool gate_is_pair(tableau_gate gate) {
    return (gate_kind(gate) & (KIND_CX | KIND_SWAP)) != 0;
}

SHARED_INLINE bool gate_is_plain_cx(tableau_gate gate) {
    return gate >> 48 == KIND_CX << 12;
}

SHARED_INLINE bool gate_is_skipped(const tableau_view *view, tableau_gate gate) {
    return gate_kind(gate) == KIND_FEEDBACK && !(view->outcomes[gate_index(gate, 1)] & OUTCOME_ONE);
}

/* What a one-qubit Clifford does to bits and phases. The signed fields are masks, 0 or -1, as wide
 * as a CPU can broadcast straight from memory. */
typedef struct clifford_action {
    int32_t x_from_x, x_from_z, z_from_x, z_from_z;
    int32_t one_from_x, one_from_z;                /* a row's phase grows by 1 where set */
    int32_t two_from_x, two_from_z, two_from_both; /* and by 2 for each of these */
    uint8_t column_phases[2];                      /* added to the new X and Z columns' */
} clifford_action;

typedef struct clifford_actions {
    clifford_action by_code[CLIFFORD_CODES];
} clifford_actions;

/* ---- Measurements ---- */

/* The Pauli to measure is i^phase times the product of some columns, each X before its Z. */
typedef struct tableau_measurement {
    uint32_t first_column, column_count;
    uint8_t phase;
    uint8_t coin; /* the outcome, if it is random */
} tableau_measurement;

/* Measurements that commute. Number i has its outcome in slot first_slot + i. */
typedef struct measurement_batch {
    const tableau_measurement *measurements;
    const uint32_t *columns;
    uint32_t count, column_count, first_slot;
} measurement_batch;

/* ---- Multiplying one row by another ---- */

typedef struct row_name {
    uint32_t half, row;
} row_name;

SHARED_INLINE row_name row_partner(row_name name) {
    const row_name partner = {1 - name.half, name.row};
    return partner;
}

SHARED_INLINE uint32_t row_bit(const tableau_view *view, uint32_t column, row_name name) {
    return bit_at(*column_word(view, column, name.half, name.row / 64), name.row % 64);
}

/* One qubit's part of target *= source and of partner(source) *= partner(target). Returns its terms
 * of the two products' parities, in bits 0 and 1. */
SHARED_INLINE uint32_t multiply_rows_on_qubit(const tableau_view *view, uint32_t qubit,
                                              row_name target, row_name source) {
    const row_name lefts[2] = {target, row_partner(source)};
    const row_name rights[2] = {source, row_partner(target)};
    uint32_t parities = 0;
    for (uint32_t j = 0; j < 2; j++) {
        parities |= (row_bit(view, 2 * qubit + 1, lefts[j]) & row_bit(view, 2 * qubit, rights[j]))
                    << j;
    }
    for (uint32_t column = 2 * qubit; column < 2 * qubit + 2; column++) {
        uint32_t both = target.half ^ source.half;
        for (uint32_t j = 0; j < 2; j++) {
            const uint32_t bit = row_bit(view, column, rights[j]);
            *column_word(view, column, lefts[j].half, lefts[j].row / 64) ^=
                bit * bit_mask(lefts[j].row % 64);
            both &= bit;
        }
        *column_phase_share(view, column, 0) ^= (uint8_t)(2 * both);
    }
    return parities;
}

SHARED_INLINE void multiply_row_phases(const tableau_view *view, row_name target, row_name source,
                                       uint32_t parities) {
    for (uint32_t j = 0; j < 2; j++) {
        const row_name left = j ? row_partner(source) : target;
        const row_name right = j ? row_partner(target) : source;
        const uint32_t old = row_phase(view, left.half, left.row);
        const uint32_t changed =
            old ^ (old + row_phase(view, right.half, right.row) + 2 * bit_at(parities, j));
        for (uint32_t plane = 0; plane < 2; plane++) {
            *row_phase_word(view, plane, left.half, left.row / 64) ^=
                bit_at(changed, plane) * bit_mask(left.row % 64);
        }
    }
}

#endif
