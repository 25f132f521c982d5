/* Runs that never read, and so pass the limits of the queue. */
#include "moves.h"

static void apply_many_gates(twin *self) {
    enum { GATES = 320000 };
    placed_gate *gates = zeroed(GATES, sizeof *gates);
    for (size_t i = 0; i < GATES; i++) {
        const uint32_t a = twin_draw(self, self->n);
        gates[i] = draw_pair(&self->random, a, (a + 1 + twin_draw(self, self->n - 1)) % self->n);
    }
    move_measure_commuting(self);
    twin_gates(self, gates, GATES);
    twin_apply_if(self, 0, PRISM_PAULI_Y, 0);
    move_collapse_many(self);
    free(gates);
}

/* Mostly repeats, which keeps the batches few. Feedback reaches back past every limit. */
static void measure_many_times(twin *self) {
    enum { MEASUREMENTS = 1150000, PER_CALL = 2500 };
    uint32_t *qubits = zeroed(PER_CALL, sizeof *qubits);
    while (self->record.count < MEASUREMENTS) {
        twin_layers(self, 1);
        for (size_t i = 0; i < PER_CALL; i++) {
            qubits[i] = twin_draw(self, self->n);
        }
        twin_collapse(self, MEASURE_RESET, draw_basis(&self->random), qubits, 2, false);
        twin_collapse(self, MEASURE, draw_basis(&self->random), qubits, PER_CALL, false);
        move_flip_record(self);
        move_feedback(self);
        twin_apply_if(self, twin_draw(self, self->record.count), PRISM_PAULI_Y, qubits[0]);
    }
    free(qubits);
}

static void run_long(twin *self) {
    apply_many_gates(self);
    twin_assert_equal(self);
    measure_many_times(self);
}

START_TEST(many_gates_and_measurements) {
    for_each_size((const uint32_t[]){11}, 1, 11, run_long);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("stabilizer long", (const TTest *[]){many_gates_and_measurements, NULL});
}
