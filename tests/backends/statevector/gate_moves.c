#include "moves.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_QUBITS = 64, MAX_TERMS = 6 };

/* A gate that keeps less of the state than this would magnify rounding errors. */
static const double LEAST_KEPT_WEIGHT = 0.1;

static uint32_t below(twin *self, uint64_t limit) {
    return random_below(&self->seed, limit);
}

/* From 1 to `most` qubits; half of the time, few. */
static size_t pick_width(twin *self, uint32_t most) {
    if (most > 3 && below(self, 2)) {
        most = 3;
    }
    return 1 + below(self, most < self->num_qubits ? most : self->num_qubits);
}

static uint64_t pick_mask(twin *self) {
    uint32_t qubits[MAX_QUBITS];
    return pick_qubits(self, qubits, pick_width(self, MAX_QUBITS));
}

static prism_controls pick_controls(twin *self, uint64_t targets) {
    const uint64_t mask = pick_mask(self) & ~targets;
    const uint64_t negated = below(self, 3) ? test_random(&self->seed) : 0;
    return (prism_controls){mask & ~negated, mask & negated};
}

static gate_matrix pick_unitary(twin *self, size_t count) {
    const uint32_t shape = below(self, 2) ? SHAPE_DENSE : below(self, UNITARY_SHAPES);
    return random_matrix(&self->seed, count, (matrix_shape)shape);
}

static void apply_unitary(twin *self, size_t count, bool controlled) {
    if (count > self->num_qubits) {
        return;
    }
    uint32_t qubits[PRISM_MAX_MATRIX_QUBITS];
    const uint64_t targets = pick_qubits(self, qubits, count);
    const gate_matrix matrix = pick_unitary(self, count);
    const prism_controls controls = controlled ? pick_controls(self, targets) : NO_CONTROLS;
    twin_matrix(self, qubits, count, &matrix, controls);
}

void move_one_qubit(twin *self) {
    apply_unitary(self, 1, false);
}

void move_two_qubits(twin *self) {
    apply_unitary(self, 2, false);
}

void move_matrix(twin *self) {
    apply_unitary(self, 1 + below(self, PRISM_MAX_MATRIX_QUBITS), false);
}

void move_controlled_matrix(twin *self) {
    apply_unitary(self, pick_width(self, PRISM_MAX_MATRIX_QUBITS), true);
}

static void keep_norm_near_one(twin *self) {
    const double weight = reference_weight(&self->expected, NO_CONTROLS);
    if (weight < 0.5 || weight > 2) {
        twin_scale(self, 1 / sqrt(weight));
    }
}

void move_non_unitary(twin *self) {
    uint32_t qubits[PRISM_MAX_MATRIX_QUBITS];
    const size_t count = pick_width(self, PRISM_MAX_MATRIX_QUBITS);
    const uint64_t targets = pick_qubits(self, qubits, count);
    const uint32_t shape = UNITARY_SHAPES + below(self, ALL_SHAPES - UNITARY_SHAPES);
    const gate_matrix matrix = random_matrix(&self->seed, count, (matrix_shape)shape);
    const prism_controls controls = below(self, 2) ? pick_controls(self, targets) : NO_CONTROLS;

    reference trial = reference_copy(&self->expected);
    reference_matrix(&trial, qubits, count, matrix.entries, controls);
    if (reference_weight(&trial, NO_CONTROLS) >= LEAST_KEPT_WEIGHT) {
        twin_matrix(self, qubits, count, &matrix, controls);
    }
    reference_free(&trial);
    keep_norm_near_one(self);
}

void move_cancelling_pair(twin *self) {
    uint32_t qubits[PRISM_MAX_MATRIX_QUBITS];
    const size_t count = pick_width(self, PRISM_MAX_MATRIX_QUBITS);
    const uint64_t targets = pick_qubits(self, qubits, count);
    const gate_matrix matrix = pick_unitary(self, count), inverse = adjoint(&matrix);
    const prism_controls controls = below(self, 3) ? NO_CONTROLS : pick_controls(self, targets);
    twin_matrix(self, qubits, count, &matrix, controls);
    if (below(self, 2)) {
        move_phase(self);
    }
    twin_matrix(self, qubits, count, &inverse, controls);
}

void move_x(twin *self) {
    twin_x(self, pick_qubit(self));
}

void move_controlled_x(twin *self) {
    static const gate_matrix X = {2, {0, 1, 1, 0}};
    const uint32_t target = pick_qubit(self);
    twin_matrix(self, &target, 1, &X, pick_controls(self, bit(target)));
}

static void apply_to_pair(twin *self, void (*gate)(twin *, uint32_t, uint32_t)) {
    if (self->num_qubits < 2) {
        return;
    }
    uint32_t pair[2];
    pick_qubits(self, pair, 2);
    gate(self, pair[0], pair[1]);
}

void move_cx(twin *self) {
    apply_to_pair(self, twin_cx);
}

void move_cz(twin *self) {
    apply_to_pair(self, twin_cz);
}

void move_swap(twin *self) {
    apply_to_pair(self, twin_swap);
}

/* Now and then off the unit circle. */
static amplitude pick_factor(twin *self) {
    const double size = below(self, 8) ? 1 : 0.7 + 0.6 * test_uniform(&self->seed);
    return size * random_phase(&self->seed);
}

void move_diagonal(twin *self) {
    uint32_t qubits[PRISM_MAX_DIAGONAL_QUBITS];
    const size_t count = pick_width(self, PRISM_MAX_DIAGONAL_QUBITS), size = (size_t)1 << count;
    pick_qubits(self, qubits, count);
    amplitude *entries = allocate_or_fail(size, sizeof *entries);
    const size_t controls = below(self, 3) ? 0 : below(self, size);
    for (size_t i = 0; i < size; i++) {
        entries[i] = (i & controls) == controls ? pick_factor(self) : 1;
    }

    const size_t hole = below(self, size);
    prism_controls in_hole = NO_CONTROLS;
    for (size_t j = 0; j < count; j++) {
        *(hole >> j & 1 ? &in_hole.ones : &in_hole.zeros) |= bit(qubits[j]);
    }
    if (below(self, 4) == 0 && reference_weight(&self->expected, in_hole) < 0.3) {
        entries[hole] = 0;
    }

    ASSERT_OK(prism_statevector_apply_diagonal(self->state, qubits, count, as_prism(entries)));
    reference_diagonal(&self->expected, qubits, count, entries);
    free(entries);
    keep_norm_near_one(self);
}

void move_phase(twin *self) {
    const prism_controls controls = below(self, 16) ? pick_controls(self, 0) : NO_CONTROLS;
    twin_phase(self, controls, random_phase(&self->seed));
}

void move_parity_phase(twin *self) {
    const uint64_t mask = below(self, 16) ? pick_mask(self) : 0;
    const amplitude even = pick_factor(self), odd = pick_factor(self);
    ASSERT_OK(
        prism_statevector_apply_parity_phase(self->state, mask, to_prism(even), to_prism(odd)));
    reference_parity_phase(&self->expected, mask, even, odd);
    keep_norm_near_one(self);
}

void move_phases(twin *self) {
    prism_phase_term terms[MAX_TERMS] = {0};
    const size_t count = below(self, MAX_TERMS + 1);
    for (size_t i = 0; i < count; i++) {
        terms[i].controls = pick_controls(self, 0);
        terms[i].angle = random_angle(&self->seed);
    }
    twin_phases(self, terms, count);
}

void move_rzz(twin *self) {
    prism_rzz_term terms[MAX_TERMS] = {0};
    const size_t count = self->num_qubits < 2 ? 0 : below(self, MAX_TERMS + 1);
    for (size_t i = 0; i < count; i++) {
        uint32_t pair[2];
        pick_qubits(self, pair, 2);
        terms[i] = (prism_rzz_term){pair[0], pair[1], random_angle(&self->seed)};
    }
    twin_rzz(self, terms, count);
}

void move_pauli_rotation(twin *self) {
    static const char *const ALPHABETS[] = {"IXYZixyz", "XYZ", "IZ", "XY", "Y"};
    const char *alphabet = ALPHABETS[below(self, ARRAY_LENGTH(ALPHABETS))];
    uint32_t qubits[MAX_QUBITS];
    char paulis[MAX_QUBITS + 1] = {0};
    const size_t count = pick_width(self, MAX_QUBITS);
    pick_qubits(self, qubits, count);
    for (size_t j = 0; j < count; j++) {
        paulis[j] = alphabet[below(self, strlen(alphabet))];
    }
    const double angle = random_angle(&self->seed);
    ASSERT_OK(prism_statevector_apply_pauli_rotation(self->state, qubits, count, paulis, angle));
    reference_pauli_rotation(&self->expected, qubits, count, paulis, angle);
}

void move_scale(twin *self) {
    const double size = 0.7 + 0.6 * test_uniform(&self->seed);
    twin_scale(self, size * random_phase(&self->seed));
    keep_norm_near_one(self);
}

const twin_move GATE_MOVES[] = {move_one_qubit,
                                move_two_qubits,
                                move_matrix,
                                move_controlled_matrix,
                                move_non_unitary,
                                move_cancelling_pair,
                                move_x,
                                move_controlled_x,
                                move_cx,
                                move_cz,
                                move_swap,
                                move_diagonal,
                                move_phase,
                                move_parity_phase,
                                move_phases,
                                move_rzz,
                                move_pauli_rotation,
                                move_scale};
const size_t GATE_MOVE_COUNT = ARRAY_LENGTH(GATE_MOVES);

void move_any_gate(twin *self) {
    GATE_MOVES[below(self, GATE_MOVE_COUNT)](self);
}
