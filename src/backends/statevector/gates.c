/* The public gates: each is checked, put on wires, and queued as a matrix or a table. */
#include "backends/statevector/statevector.h"
#include "support/complex_math.h"

static const prism_controls NO_CONTROLS = {0, 0};
static const prism_complex PAULI_X[4] = {{0, 0}, {1, 0}, {1, 0}, {0, 0}};

static prism_status check_angle(double angle) {
    return isfinite(angle) ? PRISM_OK : FAIL(PRISM_ERROR_ARGUMENT, "an angle is not finite");
}

static prism_status check_width(const char *what, size_t count, size_t most) {
    if (count < 1 || count > most) {
        return FAIL(PRISM_ERROR_ARGUMENT, "a %s acts on 1 to %zu qubits, not %zu", what, most,
                    count);
    }
    return PRISM_OK;
}

static prism_status check_mask(const prism_statevector *state, uint64_t mask) {
    const uint64_t beyond = mask & ~low_mask(state->num_qubits);
    const uint32_t qubit = beyond ? lowest_bit(beyond) : 0;
    return statevector_check_qubits(state, &qubit, beyond != 0, NULL);
}

static prism_status check_controls(const prism_statevector *state, prism_controls controls,
                                   uint64_t targets) {
    const uint64_t twice =
        (controls.ones & controls.zeros) | ((controls.ones | controls.zeros) & targets);
    if (twice) {
        return FAIL(PRISM_ERROR_ARGUMENT, "control qubit %u is named twice", lowest_bit(twice));
    }
    return check_mask(state, controls.ones | controls.zeros);
}

/* A gate that could not be queued may be part of a batch, so the state is lost. */
static prism_status after_queueing(prism_statevector *state, prism_status status) {
    TRY(statevector_survive(state, status));
    return queue_is_full(&state->queue) ? statevector_flush(state) : PRISM_OK;
}

static prism_status add_matrix(prism_statevector *state, const uint32_t *qubits, uint32_t count,
                               const prism_complex *matrix, prism_controls controls) {
    uint8_t wires[PRISM_MAX_MATRIX_QUBITS] = {0};
    for (uint32_t j = 0; j < count; j++) {
        wires[j] = state->wire_of[qubits[j]];
    }
    const prism_controls on_wires = {move_bits(controls.ones, state->wire_of),
                                     move_bits(controls.zeros, state->wire_of)};
    return after_queueing(state, queue_matrix(&state->queue, wires, count, matrix, on_wires));
}

/* Diagonals on one or two qubits go in as matrices, which merge with their neighbours. */
static prism_status add_diagonal(prism_statevector *state, const uint32_t *qubits, uint32_t count,
                                 const prism_complex *entries) {
    if (count <= 2) {
        const size_t size = bit_mask(count);
        prism_complex matrix[16] = {{0}};
        for (size_t i = 0; i < size; i++) {
            matrix[i * (size + 1)] = entries[i];
        }
        return add_matrix(state, qubits, count, matrix, NO_CONTROLS);
    }
    uint64_t masks[PRISM_MAX_DIAGONAL_QUBITS];
    for (uint32_t j = 0; j < count; j++) {
        masks[j] = bit_mask(state->wire_of[qubits[j]]);
    }
    return after_queueing(state, queue_table(&state->queue, masks, count, entries));
}

static prism_status add_parity_phase(prism_statevector *state, uint64_t mask, prism_complex even,
                                     prism_complex odd) {
    const prism_complex entries[4] = {even, odd, odd, even};
    if (count_bits(mask) <= 2) {
        uint32_t qubits[2] = {0};
        uint32_t count = 0;
        while (mask) {
            qubits[count++] = pop_bit(&mask);
        }
        return add_diagonal(state, qubits, count, entries);
    }
    const uint64_t wires = move_bits(mask, state->wire_of);
    return after_queueing(state, queue_table(&state->queue, &wires, 1, entries));
}

/* exp(-i angle Z...Z / 2) */
static prism_status add_z_rotation(prism_statevector *state, uint64_t mask, double angle) {
    const prism_complex odd = complex_phase(angle / 2);
    return add_parity_phase(state, mask, (prism_complex){odd.re, -odd.im}, odd);
}

prism_status prism_statevector_apply_matrix(prism_statevector *state, const uint32_t *qubits,
                                            size_t count, const prism_complex *matrix,
                                            prism_controls controls) {
    REQUIRE_STATE(state);
    uint64_t targets = 0;
    TRY(check_width("matrix", count, PRISM_MAX_MATRIX_QUBITS));
    TRY(statevector_check_qubits(state, qubits, count, &targets));
    TRY(check_controls(state, controls, targets));
    TRY(check_finite(matrix, (size_t)1 << 2 * count, "gate entry"));
    return add_matrix(state, qubits, (uint32_t)count, matrix, controls);
}

prism_status prism_statevector_apply_1q(prism_statevector *state, uint32_t qubit,
                                        const prism_complex matrix[4]) {
    return prism_statevector_apply_matrix(state, &qubit, 1, matrix, NO_CONTROLS);
}

prism_status prism_statevector_apply_2q(prism_statevector *state, uint32_t low, uint32_t high,
                                        const prism_complex matrix[16]) {
    return prism_statevector_apply_matrix(state, (uint32_t[]){low, high}, 2, matrix, NO_CONTROLS);
}

prism_status prism_statevector_apply_diagonal(prism_statevector *state, const uint32_t *qubits,
                                              size_t count, const prism_complex *entries) {
    REQUIRE_STATE(state);
    TRY(check_width("diagonal", count, PRISM_MAX_DIAGONAL_QUBITS));
    TRY(statevector_check_qubits(state, qubits, count, NULL));
    TRY(check_finite(entries, (size_t)1 << count, "gate entry"));
    return add_diagonal(state, qubits, (uint32_t)count, entries);
}

prism_status prism_statevector_apply_cx(prism_statevector *state, uint32_t control,
                                        uint32_t target) {
    REQUIRE_STATE(state);
    TRY(statevector_check_qubits(state, (uint32_t[]){control, target}, 2, NULL));
    return add_matrix(state, &target, 1, PAULI_X, (prism_controls){bit_mask(control), 0});
}

prism_status prism_statevector_apply_cz(prism_statevector *state, uint32_t a, uint32_t b) {
    static const prism_complex entries[4] = {{1, 0}, {1, 0}, {1, 0}, {-1, 0}};
    return prism_statevector_apply_diagonal(state, (uint32_t[]){a, b}, 2, entries);
}

prism_status prism_statevector_apply_swap(prism_statevector *state, uint32_t a, uint32_t b) {
    REQUIRE_STATE(state);
    TRY(statevector_check_qubits(state, (uint32_t[]){a, b}, 2, NULL));
    const uint8_t wire = state->wire_of[a];
    state->wire_of[a] = state->wire_of[b];
    state->wire_of[b] = wire;
    return PRISM_OK;
}

prism_status prism_statevector_apply_phase(prism_statevector *state, prism_controls controls,
                                           prism_complex factor) {
    REQUIRE_STATE(state);
    TRY(check_controls(state, controls, 0));
    TRY(check_finite(&factor, 1, "gate entry"));
    return add_matrix(state, NULL, 0, &factor, controls);
}

prism_status prism_statevector_scale(prism_statevector *state, prism_complex factor) {
    return prism_statevector_apply_phase(state, NO_CONTROLS, factor);
}

prism_status prism_statevector_apply_parity_phase(prism_statevector *state, uint64_t mask,
                                                  prism_complex even, prism_complex odd) {
    REQUIRE_STATE(state);
    TRY(check_mask(state, mask));
    TRY(check_finite((prism_complex[]){even, odd}, 2, "gate entry"));
    return add_parity_phase(state, mask, even, odd);
}

prism_status prism_statevector_apply_phases(prism_statevector *state, const prism_phase_term *terms,
                                            size_t count) {
    REQUIRE_STATE(state);
    for (size_t i = 0; i < count; i++) {
        REQUIRE_POINTER(terms);
        TRY(check_controls(state, terms[i].controls, 0));
        TRY(check_angle(terms[i].angle));
    }
    for (size_t i = 0; i < count; i++) {
        const prism_complex factor = complex_phase(terms[i].angle);
        TRY(add_matrix(state, NULL, 0, &factor, terms[i].controls));
    }
    return PRISM_OK;
}

prism_status prism_statevector_apply_rzz(prism_statevector *state, const prism_rzz_term *terms,
                                         size_t count) {
    REQUIRE_STATE(state);
    for (size_t i = 0; i < count; i++) {
        REQUIRE_POINTER(terms);
        TRY(statevector_check_qubits(state, (uint32_t[]){terms[i].a, terms[i].b}, 2, NULL));
        TRY(check_angle(terms[i].angle));
    }
    for (size_t i = 0; i < count; i++) {
        TRY(add_z_rotation(state, bit_mask(terms[i].a) | bit_mask(terms[i].b), terms[i].angle));
    }
    return PRISM_OK;
}

/* Exchanges each X or Y with Z. Both matrices are their own inverses. */
static prism_status change_basis(prism_statevector *state, const uint32_t *qubits, size_t count,
                                 const char *paulis) {
    static const prism_complex x_with_z[4] = {
        {M_SQRT1_2, 0}, {M_SQRT1_2, 0}, {M_SQRT1_2, 0}, {-M_SQRT1_2, 0}};
    static const prism_complex y_with_z[4] = {
        {M_SQRT1_2, 0}, {0, -M_SQRT1_2}, {0, M_SQRT1_2}, {-M_SQRT1_2, 0}};
    for (size_t j = 0; j < count; j++) {
        if (strchr("XxYy", paulis[j])) {
            const prism_complex *matrix = strchr("Xx", paulis[j]) ? x_with_z : y_with_z;
            TRY(add_matrix(state, &qubits[j], 1, matrix, NO_CONTROLS));
        }
    }
    return PRISM_OK;
}

prism_status prism_statevector_apply_pauli_rotation(prism_statevector *state,
                                                    const uint32_t *qubits, size_t count,
                                                    const char *paulis, double angle) {
    REQUIRE_STATE(state);
    TRY(statevector_check_qubits(state, qubits, count, NULL));
    TRY(check_angle(angle));
    uint64_t support = 0;
    for (size_t j = 0; j < count; j++) {
        REQUIRE_POINTER(paulis);
        if (!paulis[j] || !strchr("IXYZixyz", paulis[j])) {
            return FAIL(PRISM_ERROR_ARGUMENT, "Pauli letter %zu is not I, X, Y or Z", j);
        }
        support |= strchr("Ii", paulis[j]) ? 0 : bit_mask(qubits[j]);
    }
    TRY(change_basis(state, qubits, count, paulis));
    TRY(add_z_rotation(state, support, angle));
    return change_basis(state, qubits, count, paulis);
}
