/* Each of the stand-in GPU's allocations, launches and other calls fails in turn. */
#include "support/error.h"
#include "twin.h"

enum { QUBITS = 12, ROWS = 2 * QUBITS + 1, ENTRIES = QUBITS + 1 };

typedef struct job_result {
    uint64_t words[2 * ROWS];
    int expectation;
    uint8_t signs[ROWS], record[ENTRIES];
} job_result;

static prism_status run_job(prism_tableau *tableau, prism_tableau *copy, job_result *result) {
    static const uint32_t ALL[QUBITS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    static const prism_pauli_term TERMS[] = {{1, PRISM_PAULI_X}, {11, PRISM_PAULI_Y}};
    placed_gate gates[QUBITS];
    uint64_t seed = 1;
    TRY(prism_tableau_clear(tableau));
    prism_tableau_seed(tableau, 1);
    TRY(apply_placed(tableau, gates, draw_layer(&seed, QUBITS, gates)));
    TRY(prism_tableau_measure_product(tableau, TERMS, 2, NULL));
    TRY(prism_tableau_apply_if(tableau, 0, PRISM_PAULI_X, 3));
    TRY(prism_tableau_apply_product_phase(tableau, TERMS, 2, false));
    TRY(prism_tableau_multiply_rows(tableau, 1, 2));
    TRY(prism_tableau_export(tableau, result->words, result->signs));
    TRY(prism_tableau_import(tableau, result->words, result->signs));
    TRY(prism_tableau_expectation(tableau, TERMS, 2, &result->expectation));
    TRY(prism_tableau_measure_reset(tableau, PRISM_PAULI_X, ALL, QUBITS, NULL));
    TRY(prism_tableau_copy(copy, tableau));
    TRY(prism_tableau_read_record(copy, 0, ENTRIES, result->record));
    return prism_tableau_export(copy, result->words, result->signs);
}

static prism_status create_and_run(prism_context *context, prism_tableau *tableaux[2],
                                   job_result *result) {
    for (size_t i = 0; i < 2; i++) {
        if (!tableaux[i]) {
            TRY(prism_tableau_create(context, QUBITS, &tableaux[i]));
        }
    }
    return run_job(tableaux[0], tableaux[1], result);
}

/* A tableau that claims to be usable must at least be valid. */
static void assert_valid_or_broken(prism_tableau *tableau) {
    job_result rows;
    const prism_status status = prism_tableau_export(tableau, rows.words, rows.signs);
    if (status == PRISM_OK) {
        ASSERT_OK(prism_tableau_import(tableau, rows.words, rows.signs));
    } else {
        ck_assert_int_eq(status, PRISM_ERROR_BROKEN);
    }
}

/* Returns whether the fault was reached. After one, the job runs again on the same tableaux. */
static bool run_with_fault(uint64_t *countdown, uint64_t position, job_result *result) {
    prism_context *context = test_context(NULL, 0);
    ASSERT_OK(prism_context_start_gpu(context));
    prism_tableau *tableaux[2] = {NULL, NULL};
    *countdown = position;
    prism_status status = create_and_run(context, tableaux, result);
    const bool reached = position != 0 && *countdown == 0;
    *countdown = 0;

    /* The wait before a free has no way to report, so it may fail unseen if the result is right. */
    const bool absorbed = status == PRISM_OK && countdown == &test_standin()->fail_call;
    if (reached && !absorbed) {
        const bool routed_away = !tableaux[1] && status == PRISM_ERROR_NO_GPU;
        ck_assert_msg(status == PRISM_ERROR_MEMORY || status == PRISM_ERROR_DEVICE || routed_away,
                      "fault %llu gave status %d", (unsigned long long)position, status);
        for (size_t i = 0; i < 2 && tableaux[i]; i++) {
            assert_valid_or_broken(tableaux[i]);
        }
        status = create_and_run(context, tableaux, result);
    }
    ASSERT_OK(status);
    prism_tableau_destroy(tableaux[0]);
    prism_tableau_destroy(tableaux[1]);
    prism_context_release(context);
    ck_assert_uint_eq(test_standin()->live_allocations, 0);
    ck_assert_uint_eq(test_standin()->live_handles, 0);
    return reached;
}

static void fail_each_in_turn(uint64_t *countdown) {
    job_result sound = {0};
    run_with_fault(countdown, 0, &sound);
    uint64_t position = 0;
    for (bool reached = true; reached;) {
        job_result faulty = {0};
        reached = run_with_fault(countdown, ++position, &faulty);
        ck_assert_mem_eq(faulty.words, sound.words, sizeof sound.words);
        ck_assert_mem_eq(faulty.signs, sound.signs, ROWS);
        ck_assert_mem_eq(faulty.record, sound.record, ENTRIES);
        ck_assert_int_eq(faulty.expectation, sound.expectation);
    }
    ck_assert_uint_gt(position, 2);
}

START_TEST(allocations) {
    fail_each_in_turn(&test_standin()->fail_allocation);
}
END_TEST

START_TEST(launches) {
    fail_each_in_turn(&test_standin()->fail_launch);
}
END_TEST

START_TEST(other_calls) {
    fail_each_in_turn(&test_standin()->fail_call);
}
END_TEST

START_TEST(a_crashed_kernel_never_gives_a_result) {
    prism_context *context = test_context(NULL, 0);
    twin subject = twin_create(context, QUBITS, 1);
    twin_layers(&subject, 2);
    twin_collapse(&subject, MEASURE, PRISM_PAULI_X, (const uint32_t[]){0}, 1, false);
    test_standin()->crash_launch = 1;
    uint8_t entry = 0;
    ck_assert_int_eq(prism_tableau_read_record(subject.tableau, 0, 1, &entry), PRISM_ERROR_DEVICE);
    ck_assert_int_eq(prism_tableau_read_record(subject.tableau, 0, 1, &entry), PRISM_ERROR_BROKEN);
    twin_destroy(&subject);
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    if (!test_on_standin()) {
        test_skip("only the stand-in GPU can fail on request");
    }
    return suite_of("stabilizer faults",
                    (const TTest *[]){allocations, launches, other_calls,
                                      a_crashed_kernel_never_gives_a_result, NULL});
}
