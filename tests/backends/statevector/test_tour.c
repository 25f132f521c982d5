/* Every kernel and kind of step in few launches, so that compute-sanitizer finishes in seconds. */
#include "moves.h"

static void assert_sample_adds_up(twin *self, uint64_t shots) {
    uint32_t qubits[64];
    pick_qubits(self, qubits, self->num_qubits);
    prism_count *counts = NULL;
    size_t length = 0;
    ASSERT_OK(prism_statevector_sample(self->state, qubits, self->num_qubits, shots, 1, &counts,
                                       &length));
    for (size_t i = 0; i < length; i++) {
        shots -= counts[i].count;
    }
    ck_assert_uint_eq(shots, 0);
    prism_counts_free(counts);
}

START_TEST(tour) {
    static const uint32_t sizes[] = {3, 14};
    static const twin_move reads[] = {move_read_weights, move_collapse, move_reset};
    prism_context *context = test_context(NULL, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        twin subject = twin_create(context, sizes[i], 77);
        for (size_t round = 0; round < ARRAY_LENGTH(reads); round++) {
            run_program(&subject, GATE_MOVES, GATE_MOVE_COUNT, 3 * GATE_MOVE_COUNT);
            reads[round](&subject);
        }
        twin_assert_equal(&subject);
        assert_sample_adds_up(&subject, 100);
        assert_sample_adds_up(&subject, 1000000000);
        twin_destroy(&subject);
    }
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("statevector tour", (const TTest *[]){tour, NULL});
}
