/* Each of the stand-in GPU's allocations and launches fails in turn. */
#include "golden.h"
#include "specimens.h"
#include "support/error.h"

enum { SHOTS = 100, OUTPUTS = 70 };

static prism_status run_job(prism_sampler *sampler, const golden *truth) {
    uint8_t rows[SHOTS * ((OUTPUTS + 7) / 8)];
    TRY(prism_sampler_sample(sampler, &truth->range, PRISM_SHOT_MAJOR, rows, truth->row_bytes));
    ck_assert_mem_eq(rows, truth->rows, sizeof rows);
    TRY(prism_sampler_sample_on_device(sampler, &truth->range, PRISM_OUTPUT_MAJOR,
                                       &(prism_shot_bits){0}));
    TRY(prism_sampler_count(sampler, &truth->range, &(prism_count_options){0}, &(prism_tally){0}));
    prism_histogram histogram = {0};
    TRY(prism_sampler_histogram(sampler, &truth->range, &histogram));
    prism_histogram_free(&histogram);
    return PRISM_OK;
}

/* Returns whether the fault was reached. After one, the same sampler must work. */
static bool run_with_fault(const prism_parity_matrix *matrix, const golden *truth,
                           uint64_t *countdown, uint64_t position) {
    prism_context *context = test_context(NULL, 0);
    ASSERT_OK(prism_context_start_gpu(context));
    prism_sampler *sampler = matrix_compile(context, matrix);
    *countdown = position;
    const prism_status status = run_job(sampler, truth);
    const bool reached = *countdown == 0;
    *countdown = 0;
    ck_assert_msg(reached ? status == PRISM_ERROR_MEMORY || status == PRISM_ERROR_DEVICE ||
                                status == PRISM_ERROR_NO_GPU
                          : status == PRISM_OK,
                  "fault %zu gave status %d", (size_t)position, status);
    assert_sampled(truth, sampler, truth->range, PRISM_OUTPUT_MAJOR);
    assert_counted(truth, sampler, truth->range, 1);
    assert_histogram(truth, sampler, truth->range);
    prism_sampler_destroy(sampler);
    prism_context_release(context);
    ck_assert_uint_eq(test_standin()->live_allocations, 0);
    ck_assert_uint_eq(test_standin()->live_handles, 0);
    return reached;
}

START_TEST(allocations_and_launches) {
    prism_parity_matrix matrix =
        random_matrix_of((matrix_recipe){OUTPUTS, 40, 3, OUTPUTS, 0.05, 0.2}, 1);
    prism_context *plain = plain_context();
    prism_sampler *reference = matrix_compile(plain, &matrix);
    const golden truth = golden_create(reference, (prism_shots){.shots = SHOTS});
    uint64_t *const countdowns[] = {&test_standin()->fail_allocation, &test_standin()->fail_launch};
    for (size_t i = 0; i < ARRAY_LENGTH(countdowns); i++) {
        uint64_t position = 1;
        while (run_with_fault(&matrix, &truth, countdowns[i], position)) {
            position++;
        }
        ck_assert_uint_gt(position, 4);
    }
    free(truth.rows);
    prism_sampler_destroy(reference);
    prism_context_release(plain);
    matrix_free(&matrix);
}
END_TEST

Suite *test_suite(void) {
    if (!test_on_standin()) {
        test_skip("only the stand-in GPU can fail on request");
    }
    return suite_of("sampler faults", (const TTest *[]){allocations_and_launches, NULL});
}
