/* Threads never change a bit of the result, whether they are the library's or the caller's. */
#include "layers.h"
#include "moves.h"
#include "support/error.h"

#include <pthread.h>
#include <stdlib.h>

static prism_complex *amplitudes_with_threads(const char *threads) {
    static const twin_move MIX[] = {move_any_gate,   move_any_gate,   move_any_gate,
                                    move_two_qubits, move_two_qubits, move_two_qubits,
                                    move_measure};
    prism_context *context = test_context(&(prism_setting){"PRISM_THREADS", threads}, 1);
    twin subject = twin_create(context, largest_test_size(), 1);
    twin_restart(&subject, START_PARTLY_TOUCHED);
    ASSERT_OK(apply_layers(subject.state, 3, 1));
    ASSERT_OK(prism_statevector_synchronize(subject.state));
    ASSERT_OK(undo_layers(subject.state, 3, 1));
    run_program(&subject, MIX, ARRAY_LENGTH(MIX), 30);
    twin_assert_equal(&subject);

    prism_complex *amplitudes = allocate_or_fail(subject.expected.size, sizeof *amplitudes);
    ASSERT_OK(prism_statevector_export(subject.state, 0, subject.expected.size, amplitudes));
    twin_destroy(&subject);
    prism_context_release(context);
    return amplitudes;
}

START_TEST(any_thread_count_gives_the_same_bits) {
    static const char *const THREADS[] = {"7", "2", "3"};
    const size_t tries = test_on_standin() || test_on_real_gpu() ? 1 : ARRAY_LENGTH(THREADS);
    prism_complex *serial = amplitudes_with_threads("1");
    for (size_t i = 0; i < tries; i++) {
        prism_complex *parallel = amplitudes_with_threads(THREADS[i]);
        ck_assert_uint_eq(count_differences(serial, parallel, largest_test_size()), 0);
        free(parallel);
    }
    free(serial);
}
END_TEST

typedef struct caller {
    prism_context *context;
    prism_complex *amplitudes;
    uint32_t num_qubits;
    prism_status status;
} caller;

static prism_status simulate(prism_statevector *state, const caller *self) {
    for (uint32_t round = 0; round < 3; round++) {
        TRY(apply_layers(state, 2, round));
        TRY(prism_statevector_reset(state, round, 0.4));
    }
    return prism_statevector_export(state, 0, bit(self->num_qubits), self->amplitudes);
}

static void *call(void *argument) {
    caller *self = argument;
    prism_statevector *state = NULL;
    self->amplitudes = allocate_or_fail(bit(self->num_qubits), sizeof *self->amplitudes);
    self->status = prism_statevector_create(self->context, self->num_qubits, &state);
    if (self->status == PRISM_OK) {
        self->status = simulate(state, self);
    }
    prism_statevector_destroy(state);
    return NULL;
}

START_TEST(callers_share_a_context) {
    enum { CALLERS = 4 };
    prism_context *context = test_context(NULL, 0);
    caller callers[CALLERS];
    pthread_t threads[CALLERS];
    for (uint32_t i = 0; i < CALLERS; i++) {
        callers[i] = (caller){.context = context, .num_qubits = largest_test_size() - 1 - i};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, call, &callers[i]), 0);
    }
    for (size_t i = 0; i < CALLERS; i++) {
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
    }

    for (size_t i = 0; i < CALLERS; i++) {
        caller alone = callers[i];
        call(&alone);
        ASSERT_OK(alone.status);
        ck_assert_int_eq(callers[i].status, PRISM_OK);
        ck_assert_uint_eq(
            count_differences(alone.amplitudes, callers[i].amplitudes, alone.num_qubits), 0);
        free(alone.amplitudes);
        free(callers[i].amplitudes);
    }
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("statevector threads", (const TTest *[]){any_thread_count_gives_the_same_bits,
                                                             callers_share_a_context, NULL});
}
