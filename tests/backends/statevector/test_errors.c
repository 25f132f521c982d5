/* Refusals and cancelling. */
#include "backends/statevector/branching.h"
#include "layers.h"
#include "moves.h"
#include "support/error.h"

#include <math.h>

enum { SMALL = 5 };

/* Every such failure must set a message of its own. */
#define ASSERT_STATUS(call, status)                                                                \
    do {                                                                                           \
        error_set("%s", "");                                                                       \
        ck_assert_int_eq((call), (status));                                                        \
        ck_assert_str_ne(prism_last_error(), "");                                                  \
    } while (0)
#define REFUSED(call) ASSERT_STATUS(prism_statevector_##call, PRISM_ERROR_ARGUMENT)

/* Zeros, which would wipe the state if a refused call applied them. */
static const prism_complex ZEROS[1024];
static const uint32_t DISTINCT[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
static const prism_complex MINUS = {-1, 0};

static void refuse_qubit(prism_statevector *state, uint32_t bad) {
    double number = 0;
    bool outcome = false;
    REFUSED(apply_1q(state, bad, ZEROS));
    REFUSED(probability_of_one(state, bad, &number));
    REFUSED(collapse(state, bad, false, &number));
    REFUSED(measure(state, bad, 0.5, &outcome));
    REFUSED(reset(state, bad, 0.5));
}

static void refuse_pair(prism_statevector *state, uint32_t a, uint32_t b) {
    const uint32_t pair[] = {a, b};
    prism_count *counts = NULL;
    size_t size = 0;
    REFUSED(apply_2q(state, a, b, ZEROS));
    REFUSED(apply_matrix(state, pair, 2, ZEROS, NO_CONTROLS));
    REFUSED(apply_diagonal(state, pair, 2, ZEROS));
    REFUSED(apply_cx(state, a, b));
    REFUSED(apply_cz(state, a, b));
    REFUSED(apply_swap(state, a, b));
    REFUSED(apply_rzz(state, (prism_rzz_term[]){{0, 1, 1}, {a, b, 1}}, 2));
    REFUSED(apply_pauli_rotation(state, pair, 2, "XY", 1));
    REFUSED(apply_pauli_rotation(state, pair, 2, "II", 1));
    REFUSED(sample(state, pair, 2, 10, 1, &counts, &size));
}

static void refuse_controls(prism_statevector *state, prism_controls bad) {
    REFUSED(apply_matrix(state, DISTINCT, 1, ZEROS, bad));
    REFUSED(apply_phase(state, bad, MINUS));
    REFUSED(apply_phases(state, (prism_phase_term[]){{{1, 0}, 1}, {bad, 1}}, 2));
}

static void refuse_number(prism_statevector *state, double bad) {
    prism_complex entries[1 << SMALL] = {0};
    const prism_complex *end = entries + ARRAY_LENGTH(entries), factor = {bad, 0};
    entries[ARRAY_LENGTH(entries) - 1].im = bad;
    REFUSED(apply_1q(state, 0, end - 4));
    REFUSED(apply_2q(state, 0, 1, end - 16));
    REFUSED(apply_matrix(state, DISTINCT, 2, end - 16, NO_CONTROLS));
    REFUSED(apply_diagonal(state, DISTINCT, SMALL, entries));
    REFUSED(apply_phase(state, (prism_controls){1, 0}, factor));
    REFUSED(apply_parity_phase(state, 3, MINUS, factor));
    REFUSED(apply_parity_phase(state, 3, factor, MINUS));
    REFUSED(apply_phases(state, (prism_phase_term[]){{{1, 0}, 1}, {{2, 0}, bad}}, 2));
    REFUSED(apply_rzz(state, (prism_rzz_term[]){{0, 1, 1}, {1, 2, bad}}, 2));
    REFUSED(apply_pauli_rotation(state, DISTINCT, 2, "XY", bad));
    REFUSED(scale(state, factor));
    REFUSED(import(state, entries, ARRAY_LENGTH(entries)));
}

static void refuse_uniform(prism_statevector *state, double bad) {
    bool outcome = false;
    REFUSED(measure(state, 0, bad, &outcome));
    REFUSED(reset(state, 0, bad));
}

static void refuse_null_arrays(prism_statevector *state) {
    prism_count *counts = NULL;
    size_t size = 0;
    REFUSED(apply_1q(state, 0, NULL));
    REFUSED(apply_2q(state, 0, 1, NULL));
    REFUSED(apply_matrix(state, NULL, 1, ZEROS, NO_CONTROLS));
    REFUSED(apply_matrix(state, DISTINCT, 1, NULL, NO_CONTROLS));
    REFUSED(apply_diagonal(state, NULL, 1, ZEROS));
    REFUSED(apply_diagonal(state, DISTINCT, 1, NULL));
    REFUSED(apply_phases(state, NULL, 1));
    REFUSED(apply_rzz(state, NULL, 1));
    REFUSED(apply_pauli_rotation(state, NULL, 1, "X", 1));
    REFUSED(apply_pauli_rotation(state, DISTINCT, 1, NULL, 1));
    REFUSED(norm_squared(state, NULL));
    REFUSED(probability_of_one(state, 0, NULL));
    REFUSED(measure(state, 0, 0.5, NULL));
    REFUSED(sample(state, NULL, 1, 1, 1, &counts, &size));
    REFUSED(sample(state, DISTINCT, 1, 1, 1, NULL, &size));
    REFUSED(sample(state, DISTINCT, 1, 1, 1, &counts, NULL));
    REFUSED(export(state, 0, 1, NULL));
    REFUSED(probabilities(state, 0, 1, NULL));
    REFUSED(import(state, NULL, bit(SMALL)));
}

static void refuse_sizes(prism_statevector *state) {
    const uint64_t size = bit(SMALL);
    const uint64_t ranges[][2] = {{0, size + 1}, {size, 1}, {2, UINT64_MAX}, {UINT64_MAX, 2}};
    prism_complex amplitudes[2 << SMALL];
    double probabilities[2 << SMALL];
    for (size_t i = 0; i < ARRAY_LENGTH(ranges); i++) {
        REFUSED(export(state, ranges[i][0], ranges[i][1], amplitudes));
        REFUSED(probabilities(state, ranges[i][0], ranges[i][1], probabilities));
    }
    prism_count *counts = NULL;
    size_t num_counts = 0;
    REFUSED(sample(state, DISTINCT, 1, bit(53) + 1, 1, &counts, &num_counts));
    REFUSED(import(state, ZEROS, size - 1));
    REFUSED(import(state, ZEROS, 2 * size));
    REFUSED(apply_matrix(state, DISTINCT, 0, ZEROS, NO_CONTROLS));
    REFUSED(apply_matrix(state, DISTINCT, PRISM_MAX_MATRIX_QUBITS + 1, ZEROS, NO_CONTROLS));
    REFUSED(apply_diagonal(state, DISTINCT, 0, ZEROS));
    REFUSED(apply_diagonal(state, DISTINCT, PRISM_MAX_DIAGONAL_QUBITS + 1, ZEROS));
}

/* Each call is valid but for `state`. */
static void assert_every_call_gives(prism_statevector *state, prism_status status) {
#define GIVES(call) ASSERT_STATUS(prism_statevector_##call, status)
    prism_complex value;
    prism_count *counts = NULL;
    size_t size = 0;
    double number = 0;
    bool outcome = false;
    GIVES(apply_1q(state, 0, ZEROS));
    GIVES(apply_2q(state, 0, 1, ZEROS));
    GIVES(apply_matrix(state, DISTINCT, 3, ZEROS, NO_CONTROLS));
    GIVES(apply_diagonal(state, DISTINCT, 3, ZEROS));
    GIVES(apply_cx(state, 0, 1));
    GIVES(apply_cz(state, 0, 1));
    GIVES(apply_swap(state, 0, 1));
    GIVES(apply_phase(state, NO_CONTROLS, MINUS));
    GIVES(apply_parity_phase(state, 1, MINUS, MINUS));
    GIVES(apply_phases(state, &(prism_phase_term){{1, 0}, 1}, 1));
    GIVES(apply_rzz(state, &(prism_rzz_term){0, 1, 1}, 1));
    GIVES(apply_pauli_rotation(state, DISTINCT, 1, "X", 1));
    GIVES(scale(state, MINUS));
    GIVES(synchronize(state));
    GIVES(norm_squared(state, &number));
    GIVES(probability_of_one(state, 0, &number));
    GIVES(collapse(state, 0, false, &number));
    GIVES(measure(state, 0, 0.5, &outcome));
    GIVES(reset(state, 0, 0.5));
    GIVES(sample(state, DISTINCT, 1, 1, 1, &counts, &size));
    GIVES(export(state, 0, 1, &value));
    GIVES(probabilities(state, 0, 1, &number));
#undef GIVES
}

static void refuse_to_measure(prism_statevector *state) {
    prism_count *counts = NULL;
    size_t size = 0;
    refuse_uniform(state, 0.5);
    double number = 0;
    REFUSED(probability_of_one(state, 0, &number));
    REFUSED(collapse(state, 0, false, NULL));
    REFUSED(sample(state, DISTINCT, 2, 10, 1, &counts, &size));
}

START_TEST(bad_arguments_change_nothing) {
    prism_context *context = test_context(NULL, 0);
    twin subject = twin_create(context, SMALL, 1);
    prism_statevector *state = subject.state;
    twin_restart(&subject, START_IMPORTED);
    run_program(&subject, GATE_MOVES, GATE_MOVE_COUNT, 20);

    const uint32_t outside[] = {SMALL, 64, 65, UINT32_MAX};
    for (size_t i = 0; i < ARRAY_LENGTH(outside); i++) {
        refuse_qubit(state, outside[i]);
        refuse_pair(state, outside[i], 2);
        refuse_pair(state, 2, outside[i]);
    }
    refuse_pair(state, 2, 2);
    refuse_controls(state, (prism_controls){bit(SMALL), 0});
    refuse_controls(state, (prism_controls){0, bit(63)});
    refuse_controls(state, (prism_controls){6, 4});
    REFUSED(apply_matrix(state, DISTINCT, 2, ZEROS, (prism_controls){2, 0}));
    REFUSED(apply_matrix(state, DISTINCT, 2, ZEROS, (prism_controls){0, 1}));
    REFUSED(apply_parity_phase(state, bit(SMALL) | 1, MINUS, MINUS));
    REFUSED(apply_pauli_rotation(state, DISTINCT, 2, "XQ", 1));
    REFUSED(apply_pauli_rotation(state, DISTINCT, 2, "X", 1));
    refuse_number(state, NAN);
    refuse_number(state, -INFINITY);
    refuse_uniform(state, NAN);
    refuse_uniform(state, -0.1);
    refuse_uniform(state, 1);
    refuse_null_arrays(state);
    refuse_sizes(state);
    twin_assert_equal(&subject);

    assert_every_call_gives(NULL, PRISM_ERROR_ARGUMENT);
    REFUSED(clear(NULL));
    REFUSED(import(NULL, ZEROS, 2));
    REFUSED(create(context, 1, NULL));
    prism_statevector_destroy(NULL);
    prism_counts_free(NULL);

    /* Norms of zero, by a gate and by a factor, and one that overflows. */
    twin_matrix(&subject, DISTINCT, 1, &(gate_matrix){.dimension = 2}, NO_CONTROLS);
    refuse_to_measure(state);
    twin_assert_equal(&subject);
    twin_restart(&subject, START_BASIS);
    twin_scale(&subject, 0);
    refuse_to_measure(state);
    twin_assert_equal(&subject);
    twin_restart(&subject, START_IMPORTED);
    twin_scale(&subject, 1e200);
    refuse_to_measure(state);
    twin_restart(&subject, START_PARTLY_TOUCHED);
    twin_assert_equal(&subject);
    twin_destroy(&subject);
    prism_context_release(context);
}
END_TEST

START_TEST(creation) {
    prism_context *context = test_context(NULL, 0);
    prism_statevector *state = NULL;
    const uint32_t too_many[] = {45, 60, 64, 128, UINT32_MAX};
    for (size_t i = 0; i < ARRAY_LENGTH(too_many); i++) {
        ASSERT_FAILS(prism_statevector_create(context, too_many[i], &state), PRISM_ERROR_MEMORY,
                     "need");
        ck_assert_ptr_null(state);
    }

    ASSERT_OK(statevector_create_for_job(context, 3, 100, &state));
    prism_context_release(context); /* the state keeps it alive */
    ck_assert_uint_eq(prism_statevector_num_qubits(state), 3);
    ck_assert_int_eq(prism_statevector_device(state),
                     test_on_standin() || test_on_real_gpu() ? PRISM_DEVICE_GPU : PRISM_DEVICE_CPU);
    ck_assert_str_ne(prism_statevector_reason(state), "");
    uint64_t spare = 0;
    ASSERT_OK(statevector_spare_memory(state, &spare));
    ck_assert_uint_gt(spare, 0);
    prism_statevector_destroy(state);

    twin with_private_context = twin_create(NULL, 2, 1);
    run_program(&with_private_context, GATE_MOVES, GATE_MOVE_COUNT, 10);
    twin_assert_equal(&with_private_context);
    twin_destroy(&with_private_context);
}
END_TEST

typedef struct progress_log {
    size_t calls, cancel_at;
    double latest;
    bool disorderly;
} progress_log;

static bool log_progress(void *user, double fraction) {
    progress_log *log = user;
    log->disorderly |= !(fraction >= log->latest && fraction <= 1);
    log->latest = fraction;
    return ++log->calls != log->cancel_at;
}

static prism_status run_with_progress(prism_statevector *state, progress_log *log) {
    prism_statevector_set_progress(state, log_progress, log);
    prism_status status = apply_layers(state, 12, 1);
    if (status == PRISM_OK) {
        status = prism_statevector_synchronize(state);
    }
    prism_statevector_set_progress(state, NULL, NULL);
    return status;
}

START_TEST(cancelling_breaks_the_state_until_it_is_replaced) {
    prism_context *context = test_context(NULL, 0);
    twin subject = twin_create(context, largest_test_size(), 1);
    progress_log log = {0};
    ASSERT_OK(run_with_progress(subject.state, &log));
    ck_assert_uint_ge(log.calls, 2);
    ck_assert(log.latest > 0 && !log.disorderly);

    const twin_start repairs[] = {START_ZERO, START_IMPORTED};
    for (size_t i = 0; i < ARRAY_LENGTH(repairs); i++) {
        log = (progress_log){.cancel_at = i + 1};
        ASSERT_STATUS(run_with_progress(subject.state, &log), PRISM_ERROR_CANCELLED);
        ck_assert_uint_eq(log.calls, log.cancel_at);
        assert_every_call_gives(subject.state, PRISM_ERROR_BROKEN);
        twin_restart(&subject, repairs[i]);
        run_program(&subject, GATE_MOVES, GATE_MOVE_COUNT, 10);
        twin_assert_equal(&subject);
    }
    twin_destroy(&subject);
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("statevector errors",
                    (const TTest *[]){bad_arguments_change_nothing, creation,
                                      cancelling_breaks_the_state_until_it_is_replaced, NULL});
}
