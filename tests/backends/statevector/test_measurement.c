/* Reads, collapses and snapshots among gates, against the reference. */
#include "backends/statevector/branching.h"
#include "moves.h"

#include <math.h>

static const twin_move MEASURING_MIX[] = {
    move_any_gate, move_any_gate, move_any_gate, move_one_qubit, move_two_qubits, move_two_qubits,
    move_cx,       move_swap,     move_collapse, move_measure,   move_reset,      move_project};

START_TEST(reads_among_gates) {
    static const twin_move MIX[] = {
        move_any_gate,   move_any_gate, move_any_gate,    move_one_qubit,    move_two_qubits,
        move_two_qubits, move_swap,     move_synchronize, move_read_weights, move_read_range};
    check_programs(MIX, ARRAY_LENGTH(MIX), 5);
}
END_TEST

START_TEST(measurements_among_gates) {
    check_programs(MEASURING_MIX, ARRAY_LENGTH(MEASURING_MIX), 6);
}
END_TEST

typedef struct saved_branch {
    statevector_snapshot *snapshot;
    reference expected;
} saved_branch;

static saved_branch save_branch(twin *self) {
    const uint32_t qubit = pick_qubit(self);
    const bool outcome = pick_outcome(self, qubit);
    saved_branch saved = {.expected = reference_copy(&self->expected)};
    reference_collapse(&saved.expected, qubit, outcome);

    double weights[2];
    ASSERT_OK(statevector_weights(self->state, qubit, weights));
    ck_assert_uint_le(statevector_snapshot_bytes(self->state, qubit),
                      self->expected.size * sizeof(amplitude) + 65536);
    ASSERT_OK(
        statevector_snapshot_take(self->state, qubit, outcome, weights[outcome], &saved.snapshot));
    return saved;
}

static void check_snapshots(prism_context *context, uint32_t n, twin_start start) {
    twin subject = twin_create(context, n, 10 * n + start);
    twin_restart(&subject, start);
    saved_branch saved[3];
    for (size_t i = 0; i < ARRAY_LENGTH(saved); i++) {
        run_program(&subject, MEASURING_MIX, ARRAY_LENGTH(MEASURING_MIX), 6);
        saved[i] = save_branch(&subject);
    }
    twin_assert_equal(&subject);

    /* Each twice, out of order, and over queued gates or a cleared state. */
    for (size_t i = 0; i < 2 * ARRAY_LENGTH(saved); i++) {
        const saved_branch *branch = &saved[2 * i % ARRAY_LENGTH(saved)];
        if (i == 2) {
            twin_restart(&subject, START_ZERO);
        }
        run_program(&subject, GATE_MOVES, GATE_MOVE_COUNT, 2);
        ASSERT_OK(statevector_snapshot_restore(subject.state, branch->snapshot));
        reference_free(&subject.expected);
        subject.expected = reference_copy(&branch->expected);
        run_program(&subject, MEASURING_MIX, ARRAY_LENGTH(MEASURING_MIX), i);
        twin_assert_equal(&subject);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(saved); i++) {
        statevector_snapshot_free(subject.state, saved[i].snapshot);
        reference_free(&saved[i].expected);
    }
    twin_destroy(&subject);
}

START_TEST(snapshots) {
    prism_context *context = test_context(NULL, 0);
    for (uint32_t n = 1; n <= 9; n++) {
        for (int start = 0; start < START_COUNT; start++) {
            check_snapshots(context, n, (twin_start)start);
        }
    }
    check_snapshots(context, largest_test_size() - 1, START_IMPORTED);
    check_snapshots(context, largest_test_size(), START_PARTLY_TOUCHED);
    prism_context_release(context);
}
END_TEST

/* The product of the probabilities is far below the least double. */
static void check_many_measurements(prism_context *context) {
    twin subject = twin_create(context, 5, 1);
    twin_restart(&subject, START_IMPORTED);
    for (int i = 0; i < 3000; i++) {
        const uint32_t qubit = (uint32_t)i % 2;
        subject.moves++;
        twin_shaped(&subject, qubit, SHAPE_HADAMARDS);
        const bool outcome = pick_outcome(&subject, qubit);
        ASSERT_OK(prism_statevector_collapse(subject.state, qubit, outcome, NULL));
        reference_collapse(&subject.expected, qubit, outcome);
        if (i % 100 == 0) {
            twin_cx(&subject, qubit, 4);
        }
    }
    twin_assert_equal(&subject);
    twin_destroy(&subject);
}

static void check_rare_outcomes(prism_context *context) {
    static const gate_matrix TILT = {2, {1, -1e-30, 1e-30, 1}};
    twin subject = twin_create(context, 6, 2);
    twin_shaped(&subject, 5, SHAPE_DENSE);
    for (uint32_t i = 0; i < 40; i++) {
        const uint32_t qubit = i % 5;
        twin_matrix(&subject, &qubit, 1, &TILT, NO_CONTROLS);
        double probability = 0;
        const bool outcome = i / 5 % 2 == 0;
        ASSERT_OK(prism_statevector_collapse(subject.state, qubit, outcome, &probability));
        twin_assert_close(&subject, "a rare outcome's scaled probability", probability * 1e60, 1);
        reference_collapse(&subject.expected, qubit, outcome);
    }
    twin_assert_equal(&subject);
    twin_destroy(&subject);
}

static void check_certain_outcomes(prism_context *context) {
    twin subject = twin_create(context, 7, 3);
    twin_shaped(&subject, 2, SHAPE_DENSE);
    twin_cx(&subject, 2, 6);
    twin_cx(&subject, 2, 0);
    ASSERT_OK(prism_statevector_collapse(subject.state, 2, true, NULL));
    reference_collapse(&subject.expected, 2, true);
    twin_x(&subject, 0);

    bool value = false;
    ck_assert(statevector_known_value(subject.state, 2, &value) && value);
    ck_assert(statevector_known_value(subject.state, 3, &value) && !value);

    /* Qubits 2 and 6 are 1 and the others 0, whether they are stored or not. */
    const uint32_t qubits[] = {6, 0, 2, 3};
    for (size_t i = 0; i < ARRAY_LENGTH(qubits); i++) {
        const bool certain = i % 2 == 0;
        ck_assert_int_eq(prism_statevector_collapse(subject.state, qubits[i], !certain, NULL),
                         PRISM_ERROR_ARGUMENT);
        bool outcome = !certain;
        ASSERT_OK(prism_statevector_measure(subject.state, qubits[i], certain ? nextafter(1, 0) : 0,
                                            &outcome));
        ck_assert(outcome == certain);
    }
    twin_assert_equal(&subject);
    twin_destroy(&subject);
}

static void check_far_from_unit_norm(prism_context *context, double factor) {
    twin subject = twin_create(context, 6, 4);
    twin_restart(&subject, START_IMPORTED);
    twin_scale(&subject, factor);
    move_two_qubits(&subject);
    double norm = 0;
    ASSERT_OK(prism_statevector_norm_squared(subject.state, &norm));
    twin_assert_close(&subject, "the relative norm", norm / (factor * factor), 1);
    move_measure(&subject);
    twin_assert_equal(&subject);
    twin_destroy(&subject);
}

START_TEST(extreme_probabilities) {
    prism_context *context = test_context(NULL, 0);
    check_many_measurements(context);
    check_rare_outcomes(context);
    check_certain_outcomes(context);
    check_far_from_unit_norm(context, 1e-100);
    check_far_from_unit_norm(context, 1e100);
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("statevector measurement",
                    (const TTest *[]){reads_among_gates, measurements_among_gates, snapshots,
                                      extreme_probabilities, NULL});
}
