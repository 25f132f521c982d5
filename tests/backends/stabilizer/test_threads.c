/* Threads never change a bit of the result, whether they are the library's or the caller's. */
#include "support/error.h"
#include "twin.h"

#include <pthread.h>

typedef struct caller {
    prism_context *context;
    textbook rows;
    uint8_t *record; /* n entries */
    prism_status status;
} caller;

static caller caller_create(prism_context *context, uint32_t n) {
    return (caller){context, textbook_create(n), zeroed(n, 1), PRISM_OK};
}

static prism_status simulate(caller *self, prism_tableau *tableau, placed_gate *gates,
                             const uint32_t *qubits) {
    const uint32_t n = self->rows.n;
    uint64_t seed = n;
    for (uint32_t half = 0; half < 2; half++) {
        for (uint32_t layer = 0; layer < layers_to_scramble(n); layer++) {
            TRY(apply_placed(tableau, gates, draw_layer(&seed, n, gates)));
        }
        TRY(prism_tableau_measure_reset(tableau, PRISM_PAULI_Y, qubits, n / 2, NULL));
        TRY(prism_tableau_export(tableau, self->rows.words, self->rows.signs));
        TRY(prism_tableau_import(tableau, self->rows.words, self->rows.signs));
    }
    TRY(prism_tableau_read_record(tableau, 0, n - n % 2, self->record));
    return prism_tableau_export(tableau, self->rows.words, self->rows.signs);
}

static void *call(void *argument) {
    caller *self = argument;
    placed_gate *gates = zeroed(self->rows.n, sizeof *gates);
    uint32_t *qubits = all_qubits(self->rows.n, NULL);
    prism_tableau *tableau = NULL;
    self->status = prism_tableau_create(self->context, self->rows.n, &tableau);
    if (self->status == PRISM_OK) {
        self->status = simulate(self, tableau, gates, qubits);
    }
    prism_tableau_destroy(tableau);
    free(qubits);
    free(gates);
    return NULL;
}

/* Compares with one thread on the CPU, and frees the caller. */
static void assert_as_if_alone(caller *self) {
    const prism_setting settings[] = {{"PRISM_GPU_MODE", "off"}, {"PRISM_THREADS", "1"}};
    const size_t n = self->rows.n;
    caller alone = caller_create(test_context(settings, 2), self->rows.n);
    call(&alone);
    ASSERT_OK(alone.status);
    ck_assert_int_eq(self->status, PRISM_OK);
    ck_assert(memcmp(self->rows.words, alone.rows.words, 32 * n * alone.rows.half_row) == 0);
    ck_assert(memcmp(self->rows.signs, alone.rows.signs, 2 * n) == 0);
    ck_assert(memcmp(self->record, alone.record, n) == 0);
    prism_context_release(alone.context);
    textbook_free(&alone.rows);
    textbook_free(&self->rows);
    free(alone.record);
    free(self->record);
}

START_TEST(any_thread_count_gives_the_same_bytes) {
    static const char *const THREADS[] = {"2", "3", "7"};
    static const uint32_t SIZES[] = {4097, 1500, 3000};
    for (size_t i = 0; i < ARRAY_LENGTH(THREADS); i++) {
        prism_context *context = test_context(&(prism_setting){"PRISM_THREADS", THREADS[i]}, 1);
        caller threaded = caller_create(context, SIZES[i]);
        call(&threaded);
        assert_as_if_alone(&threaded);
        prism_context_release(context);
    }
}
END_TEST

START_TEST(callers_share_a_context) {
    enum { CALLERS = 4 };
    prism_context *context = test_context(NULL, 0);
    caller callers[CALLERS];
    pthread_t threads[CALLERS];
    for (uint32_t i = 0; i < CALLERS; i++) {
        callers[i] = caller_create(context, (i + 1) * (test_on_standin() ? 35 : 300));
        ck_assert_int_eq(pthread_create(&threads[i], NULL, call, &callers[i]), 0);
    }
    for (size_t i = 0; i < CALLERS; i++) {
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
        assert_as_if_alone(&callers[i]);
    }
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    const TTest *large = test_on_standin() ? NULL : any_thread_count_gives_the_same_bytes;
    return suite_of("stabilizer threads", (const TTest *[]){callers_share_a_context, large, NULL});
}
