/* Single gates, and random programs of gates, against the reference. */
#include "moves.h"

/* Alone in the queue, a gate meets no fusion that could hide its own path. */
static void check_each_gate_alone(prism_context *context, uint32_t n) {
    const uint64_t all = bit(n) - 1, low = all & 15, high = all ^ (all >> 4);
    const uint64_t places[] = {low, high, 1 | bit(n - 1)};
    twin subject = twin_create(context, n, n);
    for (size_t place = 0; place < ARRAY_LENGTH(places); place++) {
        subject.focus = places[place];
        twin_restart(&subject, START_IMPORTED);
        for (size_t kind = 0; kind < GATE_MOVE_COUNT; kind++) {
            subject.moves++;
            GATE_MOVES[kind](&subject);
            twin_assert_equal(&subject);
        }
    }
    twin_destroy(&subject);
}

static void check_each_shape(prism_context *context, uint32_t n) {
    twin subject = twin_create(context, n, n);
    for (size_t count = 1; count <= PRISM_MAX_MATRIX_QUBITS && count <= n; count++) {
        for (uint32_t kind = 0; kind < ALL_SHAPES * START_COUNT; kind++) {
            uint32_t qubits[PRISM_MAX_MATRIX_QUBITS];
            const gate_matrix matrix =
                random_matrix(&subject.seed, count, (matrix_shape)(kind / START_COUNT));
            subject.moves++;
            twin_restart(&subject, (twin_start)(kind % START_COUNT));
            pick_qubits(&subject, qubits, count);
            twin_matrix(&subject, qubits, count, &matrix, NO_CONTROLS);
            twin_assert_equal(&subject);
        }
    }
    twin_destroy(&subject);
}

/* Every other qubit as a control, and the widest diagonals and rotations. */
static void check_widest_gates(prism_context *context, uint32_t n) {
    twin subject = twin_create(context, n, n);
    twin_restart(&subject, START_IMPORTED);
    const uint64_t all = bit(n) - 1;
    uint32_t qubits[64];
    for (size_t count = 1; count <= PRISM_MAX_MATRIX_QUBITS; count++) {
        const uint64_t others = all ^ pick_qubits(&subject, qubits, count);
        const uint64_t ones = others & test_random(&subject.seed);
        const gate_matrix matrix = random_matrix(&subject.seed, count, SHAPE_DENSE);
        twin_matrix(&subject, qubits, count, &matrix, (prism_controls){ones, others ^ ones});
        twin_phase(&subject, (prism_controls){ones, all ^ ones}, I);
    }

    static amplitude entries[1 << PRISM_MAX_DIAGONAL_QUBITS];
    for (size_t i = 0; i < ARRAY_LENGTH(entries); i++) {
        entries[i] = random_phase(&subject.seed);
    }
    const size_t width = n < PRISM_MAX_DIAGONAL_QUBITS ? n : PRISM_MAX_DIAGONAL_QUBITS;
    for (int repeat = 0; repeat < 2; repeat++) {
        pick_qubits(&subject, qubits, n);
        ASSERT_OK(
            prism_statevector_apply_diagonal(subject.state, qubits, width, as_prism(entries)));
        reference_diagonal(&subject.expected, qubits, width, entries);

        const char *paulis = repeat ? "XYYXZXYXXYZYYXXYXZYXY" : "ZZZZZZZZZZZZZZZZZZZZZ";
        ASSERT_OK(prism_statevector_apply_pauli_rotation(subject.state, qubits, n,
                                                         paulis + strlen(paulis) - n, 0.7));
        reference_pauli_rotation(&subject.expected, qubits, n, paulis + strlen(paulis) - n, 0.7);
    }
    twin_assert_equal(&subject);
    twin_destroy(&subject);
}

START_TEST(gates_alone) {
    prism_context *context = test_context(NULL, 0);
    const uint32_t sizes[] = {1, 2, 3, 4, 5, 7, 9, test_on_standin() ? 13 : 17};
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        check_each_gate_alone(context, sizes[i]);
    }
    check_each_shape(context, 1);
    check_each_shape(context, 4);
    check_each_shape(context, 7);
    check_widest_gates(context, 6);
    check_widest_gates(context, largest_test_size());
    prism_context_release(context);
}
END_TEST

START_TEST(programs_of_every_gate) {
    check_programs(GATE_MOVES, GATE_MOVE_COUNT, 1);
}
END_TEST

START_TEST(programs_that_fuse) {
    static const twin_move MIX[] = {move_one_qubit, move_one_qubit, move_two_qubits,     move_cx,
                                    move_cz,        move_swap,      move_cancelling_pair};
    check_programs(MIX, ARRAY_LENGTH(MIX), 2);
}
END_TEST

START_TEST(programs_of_mostly_diagonals) {
    static const twin_move MIX[] = {move_one_qubit, move_diagonal,     move_phase, move_phases,
                                    move_rzz,       move_parity_phase, move_cz,    move_cx};
    check_programs(MIX, ARRAY_LENGTH(MIX), 3);
}
END_TEST

START_TEST(programs_that_keep_qubits_classical) {
    static const twin_move MIX[] = {move_x,
                                    move_x,
                                    move_cx,
                                    move_cx,
                                    move_controlled_x,
                                    move_controlled_x,
                                    move_swap,
                                    move_phase,
                                    move_parity_phase,
                                    move_diagonal,
                                    move_controlled_matrix};
    check_programs(MIX, ARRAY_LENGTH(MIX), 4);
}
END_TEST

/* Apart, the matrices and the factors would each leave the range of a double. */
START_TEST(factors_that_balance_matrices) {
    prism_context *context = test_context(NULL, 0);
    const double sizes[] = {0x1p20, 0x1p-20};
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        twin subject = twin_create(context, 2, i);
        for (uint32_t round = 0; round < 120; round++) {
            const double entry = sizes[i] * M_SQRT1_2;
            const gate_matrix hadamard = {2, {entry, entry, entry, -entry}};
            twin_matrix(&subject, (uint32_t[]){round % 2}, 1, &hadamard, NO_CONTROLS);
            twin_scale(&subject, 1 / sizes[i]);
        }
        twin_assert_equal(&subject);
        twin_destroy(&subject);
    }
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("statevector gates",
                    (const TTest *[]){gates_alone, programs_of_every_gate, programs_that_fuse,
                                      programs_of_mostly_diagonals,
                                      programs_that_keep_qubits_classical,
                                      factors_that_balance_matrices, NULL});
}
