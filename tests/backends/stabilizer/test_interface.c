/* Routing, seeds, statistics and progress. */
#include "backends/stabilizer/queueing.h"
#include "moves.h"

static bool on_gpu(void) {
    return test_on_standin() || test_on_real_gpu();
}

static void assert_routed(const char *mode, uint32_t n, bool to_gpu, const char *reason) {
    const prism_setting settings[] = {{"PRISM_GPU_MODE", mode},
                                      {"PRISM_STABILIZER_GPU_MIN_QUBITS", "100"}};
    prism_context *context = test_context(settings, 2);
    prism_tableau *tableau = NULL;
    ASSERT_OK(prism_tableau_create(context, n, &tableau));
    ck_assert(to_gpu || prism_context_setup_seconds(context) == 0);
    prism_context_release(context); /* the tableau has its own reference */
    ck_assert_int_eq(prism_tableau_device(tableau), to_gpu ? PRISM_DEVICE_GPU : PRISM_DEVICE_CPU);
    ck_assert_msg(strstr(prism_tableau_reason(tableau), reason), "%s",
                  prism_tableau_reason(tableau));
    ck_assert_uint_eq(prism_tableau_num_qubits(tableau), n);
    int expectation = 0;
    const prism_pauli_term last = {n - 1, PRISM_PAULI_Z};
    ASSERT_OK(prism_tableau_expectation(tableau, &last, 1, &expectation));
    ck_assert_int_eq(expectation, 1);
    prism_tableau_destroy(tableau);
}

static prism_device device_for_job(const char *mode, tableau_job job) {
    const prism_setting settings[] = {{"PRISM_GPU_MODE", mode}};
    prism_context *context = test_context(settings, 1);
    prism_tableau *tableau = NULL;
    ASSERT_OK(tableau_create_for_job(context, 100, job, &tableau));
    const prism_device device = prism_tableau_device(tableau);
    prism_tableau_destroy(tableau);
    prism_context_release(context);
    return device;
}

START_TEST(routing) {
    assert_routed("off", 100, false, "PRISM_GPU_MODE");
    assert_routed("auto", 99, false, "PRISM_STABILIZER_GPU_MIN_QUBITS");
    ck_assert_int_eq(device_for_job("auto", (tableau_job){10, 10, false}), PRISM_DEVICE_CPU);
    ck_assert_int_eq(device_for_job("force", (tableau_job){1e12, 1e12, true}), PRISM_DEVICE_CPU);
    if (on_gpu()) {
        assert_routed("auto", 100, true, "PRISM_STABILIZER_GPU_MIN_QUBITS");
        assert_routed("force", 1, true, "PRISM_GPU_MODE");
        ck_assert_int_eq(device_for_job("force", (tableau_job){10, 10, false}), PRISM_DEVICE_GPU);
    }
    prism_tableau *tableau = NULL;
    ASSERT_OK(prism_tableau_create(NULL, 3, &tableau));
    ck_assert_int_eq(prism_tableau_device(tableau), on_gpu() ? PRISM_DEVICE_GPU : PRISM_DEVICE_CPU);
    prism_tableau_destroy(tableau);
}
END_TEST

enum { QUBITS = 300 };

/* All at random, in five panels. */
static prism_status toss_coins(prism_tableau *tableau, uint8_t coins[QUBITS]) {
    uint32_t *qubits = all_qubits(QUBITS, NULL);
    MUST(prism_tableau_clear(tableau));
    const prism_status status = prism_tableau_measure(tableau, PRISM_PAULI_X, qubits, QUBITS, NULL);
    free(qubits);
    return status != PRISM_OK ? status : prism_tableau_read_record(tableau, 0, QUBITS, coins);
}

/* Within six standard deviations of a half. */
static void assert_unrelated(const uint8_t *a, const uint8_t *b) {
    int different = 0;
    for (size_t i = 0; i < QUBITS; i++) {
        different += (a[i] ^ b[i]) & PRISM_RECORD_ONE;
    }
    ck_assert_int_le(abs(different - QUBITS / 2), 52);
}

static void check_seeds_and_totals(twin *self) {
    static const uint8_t ZEROS[QUBITS];
    uint8_t first[QUBITS], other[QUBITS];
    ASSERT_OK(toss_coins(self->tableau, first));
    const prism_tableau_stats stats = prism_tableau_get_stats(self->tableau);
    ck_assert_uint_eq(stats.measurements, QUBITS);
    ck_assert_uint_eq(stats.batches, 1);
    ck_assert_uint_eq(stats.panels, 5);
    ck_assert_double_gt(tableau_executor_seconds(self->tableau), 0);
    assert_unrelated(first, ZEROS);

    ASSERT_OK(toss_coins(self->tableau, other));
    assert_unrelated(first, other);
    prism_tableau_seed(self->tableau, 1);
    ASSERT_OK(toss_coins(self->tableau, other));
    assert_unrelated(first, other);
    prism_tableau_seed(self->tableau, 0);
    ASSERT_OK(toss_coins(self->tableau, other));
    ck_assert_mem_eq(first, other, QUBITS);

    twin_clear(self);
    const uint64_t gates = prism_tableau_get_stats(self->tableau).gates;
    twin_apply(self, PRISM_GATE_H, (const uint32_t[]){0, 1}, 2);
    twin_apply(self, PRISM_GATE_CY, (const uint32_t[]){0, 1}, 2);
    move_synchronize(self);
    ck_assert_uint_gt(prism_tableau_get_stats(self->tableau).gates, gates);
}

START_TEST(seeds_and_totals) {
    for_each_size((const uint32_t[]){QUBITS}, 1, QUBITS, check_seeds_and_totals);
}
END_TEST

typedef struct watcher {
    bool go_on;
    unsigned calls;
    double latest;
} watcher;

static bool watch(void *user, double fraction) {
    watcher *self = user;
    ck_assert(fraction >= self->latest && fraction <= 1);
    self->latest = fraction;
    self->calls++;
    return self->go_on;
}

static void cancel(twin *self) {
    uint8_t coins[QUBITS];
    watcher refusing = {.go_on = false};
    prism_tableau_set_progress(self->tableau, watch, &refusing);
    ck_assert_int_eq(toss_coins(self->tableau, coins), PRISM_ERROR_CANCELLED);
    ck_assert_uint_eq(refusing.calls, 1);
    prism_tableau_set_progress(self->tableau, NULL, NULL);
}

static void assert_broken(twin *self, prism_tableau *sound) {
    const uint32_t qubit = 0;
    const prism_pauli_term term = {0, PRISM_PAULI_X};
    prism_tableau *tableau = self->tableau;
    char text[QUBITS + 3];
    uint8_t entry = 0;
    int expectation = 0;
    const prism_status statuses[] = {
        tableau_record_constant(tableau, false),
        prism_tableau_apply(tableau, PRISM_GATE_H, &qubit, 1),
        prism_tableau_apply_product_phase(tableau, &term, 1, false),
        prism_tableau_apply_if(tableau, 0, PRISM_PAULI_X, 0),
        prism_tableau_synchronize(tableau),
        prism_tableau_measure(tableau, PRISM_PAULI_Z, &qubit, 1, NULL),
        prism_tableau_reset(tableau, PRISM_PAULI_Z, &qubit, 1, NULL),
        prism_tableau_measure_reset(tableau, PRISM_PAULI_Z, &qubit, 1, NULL),
        prism_tableau_measure_product(tableau, &term, 1, NULL),
        prism_tableau_read_record(tableau, 0, 1, &entry),
        prism_tableau_expectation(tableau, &term, 1, &expectation),
        prism_tableau_multiply_rows(tableau, 0, 1),
        prism_tableau_export(tableau, self->expected.words, self->expected.signs),
        prism_tableau_stabilizers(tableau, 0, 1, text),
        prism_tableau_copy(sound, tableau),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(statuses); i++) {
        ck_assert_msg(statuses[i] == PRISM_ERROR_BROKEN, "call %zu gave %d", i, statuses[i]);
    }
}

static void check_progress(twin *self) {
    uint8_t coins[QUBITS];
    watcher patient = {.go_on = true};
    prism_tableau_set_progress(self->tableau, watch, &patient);
    ASSERT_OK(toss_coins(self->tableau, coins));
    ck_assert_uint_gt(patient.calls, 0);

    prism_tableau *sound = NULL;
    ASSERT_OK(prism_tableau_create(self->context, QUBITS, &sound));
    for (int remedy = 0; remedy < 3; remedy++) {
        cancel(self);
        assert_broken(self, sound);
        textbook_clear(&self->expected);
        self->record.count = 0;
        if (remedy == 0) {
            twin_clear(self);
        } else if (remedy == 1) {
            ASSERT_OK(prism_tableau_copy(self->tableau, sound));
        } else {
            move_import(self);
            ASSERT_OK(prism_tableau_clear_record(self->tableau));
        }
        twin_seed(self, 5);
        run_random_program(self, 10, 100);
        twin_assert_equal(self);
    }
    prism_tableau_destroy(sound);
}

START_TEST(cancelling_breaks_the_state_until_it_is_replaced) {
    for_each_size((const uint32_t[]){QUBITS}, 1, QUBITS, check_progress);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("stabilizer interface",
                    (const TTest *[]){routing, seeds_and_totals,
                                      cancelling_breaks_the_state_until_it_is_replaced, NULL});
}
