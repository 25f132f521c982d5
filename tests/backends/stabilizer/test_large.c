/* Tableaux of several slabs of rows, with one row in the last, give the textbook's bytes. */
#include "moves.h"
#include "patterns.h"

static const uint32_t SIZES[] = {2049, 4097};

/* The highest qubits first, whose pivots lie on both sides of the last slab's edge. */
static void run_sparse(twin *self) {
    twin_layers(self, 2);
    uint32_t qubits[70];
    for (uint32_t i = 0; i < ARRAY_LENGTH(qubits); i++) {
        qubits[i] = self->n - 1 - i;
    }
    twin_collapse(self, MEASURE_RESET, PRISM_PAULI_X, qubits, ARRAY_LENGTH(qubits), false);
    move_feedback(self);
    move_measure_commuting(self);
    move_multiply_rows(self);
    move_expectation(self);
    twin_assert_equal(self);
    if (self->n == SIZES[0]) {
        run_surface_code(self, 2);
        measure_ghz_groups(self, self->n);
    }
}

START_TEST(sparse) {
    for_each_size(SIZES, ARRAY_LENGTH(SIZES), UINT32_MAX, run_sparse);
}
END_TEST

/* The textbook would take seconds over so many layers, so it starts from their result. */
static void scramble_unchecked(twin *self, uint32_t layers) {
    placed_gate *gates = zeroed(self->n, sizeof *gates);
    for (uint32_t layer = 0; layer < layers; layer++) {
        MUST(apply_placed(self->tableau, gates, draw_layer(&self->random, self->n, gates)));
    }
    free(gates);
    MUST(prism_tableau_export(self->tableau, self->expected.words, self->expected.signs));
}

static void run_dense(twin *self) {
    const uint32_t layers = layers_to_scramble(self->n), checked = self->n == SIZES[0] ? layers : 3;
    scramble_unchecked(self, layers - checked);
    twin_layers(self, checked);
    twin_assert_equal(self);
    move_import(self);
    run_random_program(self, 30, 5);
    move_copy(self);
    move_stabilizer_text(self);
    measure_batches(self, 0);
}

START_TEST(dense) {
    for_each_size(SIZES, ARRAY_LENGTH(SIZES), 2049, run_dense);
}
END_TEST

/* Columns cross to and from a device in blocks, and this many qubits need two. */
static void transfer(twin *self) {
    twin_layers(self, 1);
    move_import(self);
    move_collapse(self);
    prism_context *cpu = cpu_context();
    twin_move_to(self, cpu);
    prism_context_release(cpu);
    twin_move_to(self, self->context);
    move_collapse_many(self);
    move_stabilizer_text(self);
    for (int i = 0; i < 20; i++) {
        move_expectation(self);
    }
}

START_TEST(transfers_in_blocks) {
    for_each_size((const uint32_t[]){5500}, 1, UINT32_MAX, transfer);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("stabilizer large",
                    (const TTest *[]){sparse, transfers_in_blocks, dense, NULL});
}
