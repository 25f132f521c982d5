/* Batches and panels of measurements give what one measurement after another would. */
#include "moves.h"
#include "patterns.h"

static const uint32_t SIZES[] = {1, 2, 63, 64, 65, 127, 500, 513};

static void measure_sparse_and_dense(twin *self) {
    measure_batches(self, 1);
    twin_layers(self, layers_to_scramble(self->n));
    measure_batches(self, 4);
}

/* Every measurement is random, so panels are full, and the last is cut at each size. */
static void measure_product_states(twin *self) {
    static const uint32_t COUNTS[] = {1, 63, 64, 65, 128, 129};
    uint32_t *qubits = all_qubits(self->n, &self->random);
    for (size_t i = 0; i < ARRAY_LENGTH(COUNTS) && COUNTS[i] <= self->n; i++) {
        twin_clear(self);
        twin_collapse(self, MEASURE, PRISM_PAULI_Y, qubits, COUNTS[i], false);
        twin_assert_equal(self);
    }
    free(qubits);
}

/* In one call, and at distances within and beyond a panel. */
static void measure_qubits_twice(twin *self) {
    enum { COUNT = 140 };
    uint32_t qubits[COUNT];
    for (collapse_kind kind = 0; kind < COLLAPSE_KINDS; kind++) {
        twin_layers(self, 3);
        for (uint32_t i = 0; i < COUNT; i++) {
            qubits[i] = i % 8 == 7 ? qubits[twin_draw(self, i)] : twin_draw(self, self->n);
        }
        const size_t count = self->n < 60 ? 8 : COUNT;
        twin_collapse(self, kind, draw_basis(&self->random), qubits, count, kind == RESET);
        twin_assert_equal(self);
    }
}

static void measure_every_way(twin *self) {
    measure_sparse_and_dense(self);
    measure_product_states(self);
    measure_qubits_twice(self);
}

START_TEST(of_each_size) {
    for_each_size(SIZES, ARRAY_LENGTH(SIZES), 500, measure_every_way);
}
END_TEST

/* Gates and feedback between the measurements, on qubits measured already and still to come. */
static void interleave(twin *self) {
    twin_layers(self, 3);
    uint32_t *qubits = all_qubits(self->n, &self->random);
    for (uint32_t i = 0; i < self->n && i < 150; i++) {
        const placed_gate single = draw_single(&self->random, qubits[i]);
        twin_gates(self, &single, 1);
        const collapse_kind kind = twin_draw(self, COLLAPSE_KINDS);
        twin_collapse(self, kind, draw_basis(&self->random), &qubits[i], 1, false);
        if (twin_draw(self, 3) == 0) {
            move_gate(self);
        }
        if (twin_draw(self, 8) == 0) {
            move_feedback(self);
            move_flip_record(self);
        }
    }
    free(qubits);
    twin_assert_equal(self);
}

/* Products around a ring, which overlap and commute. The others decide the last. */
static void measure_a_ring(twin *self) {
    twin_layers(self, 2);
    const uint32_t length = self->n < 130 ? self->n : 130;
    for (uint32_t i = 0; length > 1 && i < length; i++) {
        const prism_pauli_term terms[] = {{self->n - 1 - i, PRISM_PAULI_Y},
                                          {self->n - 1 - (i + 1) % length, PRISM_PAULI_Y}};
        twin_measure_product(self, (pauli_product){terms, 2}, i % 3 == 0);
    }
    twin_assert_equal(self);
}

static void measure_dependent(twin *self) {
    const uint32_t groups[] = {2, 3, 7, 64, 65, self->n, self->n};
    for (size_t i = 0; i < ARRAY_LENGTH(groups); i++) {
        measure_ghz_groups(self, groups[i]);
    }
    run_surface_code(self, 4);
    interleave(self);
    measure_a_ring(self);
}

START_TEST(whose_outcomes_depend_on_each_other) {
    for_each_size(SIZES, ARRAY_LENGTH(SIZES), 500, measure_dependent);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("stabilizer batches",
                    (const TTest *[]){of_each_size, whose_outcomes_depend_on_each_other, NULL});
}
