/* Whole circuits of the kinds that the planner is tuned for, against the reference. */
#include "layers.h"
#include "moves.h"

#include <math.h>
#include <stdlib.h>

static void one_qubit_layer(twin *self, matrix_shape shape) {
    for (uint32_t qubit = 0; qubit < self->num_qubits; qubit++) {
        twin_shaped(self, qubit, shape);
    }
}

static void fourier_transform(twin *self) {
    const uint32_t n = self->num_qubits;
    for (uint32_t target = n; target-- > 0;) {
        twin_shaped(self, target, SHAPE_HADAMARDS);
        for (uint32_t control = target; control-- > 0;) {
            twin_phase(self, (prism_controls){.ones = bit(control) | bit(target)},
                       cexp(I * M_PI / (double)bit(target - control)));
        }
    }
    for (uint32_t qubit = 0; qubit < n / 2; qubit++) {
        twin_swap(self, qubit, n - 1 - qubit);
    }
}

static void qaoa(twin *self) {
    prism_rzz_term edges[96];
    const size_t count = (size_t)3 * self->num_qubits / 2;
    for (size_t i = 0; i < count; i++) {
        uint32_t pair[2];
        pick_qubits(self, pair, 2);
        edges[i] = (prism_rzz_term){pair[0], pair[1], random_angle(&self->seed)};
    }
    one_qubit_layer(self, SHAPE_HADAMARDS);
    for (int round = 0; round < 2; round++) {
        twin_rzz(self, edges, count);
        one_qubit_layer(self, SHAPE_DENSE);
    }
}

static void all_to_all_phases(twin *self) {
    const uint32_t n = self->num_qubits;
    prism_phase_term *terms = allocate_or_fail((size_t)n * n, sizeof *terms);
    size_t count = 0;
    for (uint32_t a = 0; a < n; a++) {
        for (uint32_t b = 0; b <= a; b++) {
            terms[count++] = (prism_phase_term){{bit(a) | bit(b), 0}, random_angle(&self->seed)};
        }
    }
    one_qubit_layer(self, SHAPE_HADAMARDS);
    twin_phases(self, terms, count);
    one_qubit_layer(self, SHAPE_REAL);
    free(terms);
}

/* With phases spelled as CX, RZ, CX, which is how compilers leave them. */
static void ladder(twin *self) {
    for (int layer = 0; layer < 2; layer++) {
        one_qubit_layer(self, SHAPE_REAL);
        for (uint32_t qubit = 0; qubit + 1 < self->num_qubits; qubit++) {
            twin_cx(self, qubit, qubit + 1);
            twin_shaped(self, qubit + 1, SHAPE_DIAGONAL);
            if (layer == 1) {
                twin_cx(self, qubit, qubit + 1);
            }
        }
    }
}

static void grid(twin *self) {
    for (uint32_t cycle = 0; cycle < 4; cycle++) {
        const uint32_t stride = cycle % 2 ? 4 : 1;
        one_qubit_layer(self, SHAPE_DENSE);
        for (uint32_t qubit = 0; qubit + stride < self->num_qubits; qubit++) {
            if (qubit / stride % 2 == cycle / 2) {
                twin_cz(self, qubit, qubit + stride);
            }
        }
    }
}

static void quantum_volume(twin *self) {
    uint32_t order[64];
    for (int layer = 0; layer < 8; layer++) {
        pick_qubits(self, order, self->num_qubits);
        for (uint32_t i = 0; i + 1 < self->num_qubits; i += 2) {
            const gate_matrix matrix = random_matrix(&self->seed, 2, SHAPE_DENSE);
            twin_matrix(self, order + i, 2, &matrix, NO_CONTROLS);
        }
    }
}

static void check_families(twin *self, size_t first_start) {
    static const twin_move FAMILIES[] = {fourier_transform, qaoa, all_to_all_phases, ladder, grid,
                                         quantum_volume};
    for (size_t family = 0; family < ARRAY_LENGTH(FAMILIES); family++) {
        self->moves++;
        twin_restart(self, (twin_start)((first_start + 2 * family) % START_COUNT));
        FAMILIES[family](self);
        twin_assert_equal(self);
    }
}

START_TEST(families) {
    prism_context *context = test_context(NULL, 0);
    const uint32_t sizes[] = {2, 5, 11, largest_test_size() - 2, largest_test_size()};
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        twin subject = twin_create(context, sizes[i], i);
        check_families(&subject, i + 3);
        twin_destroy(&subject);
    }
    prism_context_release(context);
}
END_TEST

START_TEST(plans_of_large_states) {
    static const twin_move MIX[] = {move_any_gate,   move_any_gate, move_one_qubit, move_two_qubits,
                                    move_two_qubits, move_cx,       move_rzz};
    prism_context *context = test_context(NULL, 0);
    const uint32_t n = test_on_real_gpu() ? 18 : 15;
    for (uint32_t effort = 1; effort <= 7; effort += 2) {
        twin subject = twin_create(context, n, effort);
        twin_plan_as_if_large(&subject, effort);
        check_families(&subject, effort / 2);
        twin_restart(&subject, START_ZERO);
        for (int part = 0; part < 2; part++) {
            run_program(&subject, MIX, ARRAY_LENGTH(MIX), 100);
            move_measure(&subject);
            move_reset(&subject);
        }
        twin_assert_equal(&subject);
        twin_destroy(&subject);
    }
    prism_context_release(context);
}
END_TEST

START_TEST(deep_circuits) {
    static const twin_move MIX[] = {
        move_one_qubit, move_two_qubits, move_cx,  move_cz,
        move_swap,      move_phase,      move_rzz, move_controlled_matrix};
    const bool slow = test_on_standin();
    const struct {
        uint32_t qubits;
        size_t length;
    } runs[] = {{2, 20000}, {7, slow ? 5000 : 20000}, {slow ? 13 : 16, slow ? 400 : 2000}};
    prism_context *context = test_context(NULL, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(runs); i++) {
        twin subject = twin_create(context, runs[i].qubits, i);
        run_program(&subject, MIX, ARRAY_LENGTH(MIX), runs[i].length);
        twin_assert_equal(&subject);
        twin_destroy(&subject);
    }
    prism_context_release(context);
}
END_TEST

START_TEST(inverses_and_statistics) {
    prism_context *context = test_context(NULL, 0);
    twin subject = twin_create(context, largest_test_size(), 1);
    ck_assert_uint_eq(prism_statevector_get_stats(subject.state).passes, 0);
    twin_restart(&subject, START_IMPORTED);

    ASSERT_OK(apply_layers(subject.state, 4, 1));
    ASSERT_OK(prism_statevector_synchronize(subject.state));
    const prism_statevector_stats forward = prism_statevector_get_stats(subject.state);
    ck_assert_uint_gt(forward.passes, 0);
    ck_assert_uint_lt(forward.passes, subject.num_qubits);
    ck_assert_uint_gt(forward.steps, forward.passes);
    ck_assert(forward.full_passes > 0 && forward.full_passes <= (double)forward.passes);
    ck_assert(forward.planning_seconds > 0);

    twin_swap(&subject, 0, subject.num_qubits - 1);
    ASSERT_OK(prism_statevector_synchronize(subject.state));
    ck_assert_uint_eq(prism_statevector_get_stats(subject.state).passes, forward.passes);
    twin_swap(&subject, 0, subject.num_qubits - 1);

    ASSERT_OK(undo_layers(subject.state, 4, 1));
    twin_assert_equal(&subject);
    ASSERT_OK(apply_layers(subject.state, 3, 2));
    ASSERT_OK(undo_layers(subject.state, 3, 2));
    twin_assert_equal(&subject);

    /* Clearing and importing drop what is queued, and keep the totals. */
    for (int start = 0; start < START_COUNT; start++) {
        ASSERT_OK(apply_layers(subject.state, 2, 3));
        twin_restart(&subject, (twin_start)start);
        twin_assert_equal(&subject);
    }
    ck_assert_uint_gt(prism_statevector_get_stats(subject.state).passes, forward.passes);
    twin_destroy(&subject);
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("statevector circuits",
                    (const TTest *[]){families, plans_of_large_states, deep_circuits,
                                      inverses_and_statistics, NULL});
}
