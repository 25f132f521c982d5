/* Each of the stand-in GPU's allocations and launches fails in turn, under a dense program. */
#include "context/fixture.h"
#include "exhibits.h"
#include "support/error.h"
#include "trial.h"

typedef struct job {
    const char *text;
    prism_compile_options options;
    golden truth;
    prism_tally tally;
} job;

static prism_status count_postselected(prism_sampler *sampler, const job *self,
                                       prism_tally *tally) {
    const uint8_t postselect[8] = {0x0d};
    return prism_sampler_count(sampler, &self->truth.range,
                               &(prism_count_options){.postselect = postselect}, tally);
}

/* What succeeds must be right. */
static prism_status run_job(prism_sampler *sampler, const job *self, uint8_t *rows,
                            double *values) {
    const golden *truth = &self->truth;
    TRY(prism_sampler_sample_with_expectations(sampler, &truth->range, PRISM_SHOT_MAJOR, rows,
                                               truth->row_bytes, values));
    ck_assert_mem_eq(rows, truth->rows, truth->range.shots * truth->row_bytes);
    ck_assert(values_agree(values, truth->expectations, truth->range.shots * truth->values));
    prism_tally tally;
    TRY(count_postselected(sampler, self, &tally));
    ck_assert_mem_eq(&tally, &self->tally, sizeof tally);
    return PRISM_OK;
}

/* Returns whether the fault was reached. After one, the same sampler must work. */
static bool run_with_fault(const job *self, const char *mode, uint64_t *countdown,
                           uint64_t position) {
    prism_context *context =
        CONTEXT_WITH({"PRISM_GPU_MODE", mode}, {"PRISM_GPU_DENSE_MIN_WORK", "1"},
                     {"PRISM_GPU_BTS_MIN_SHOTS", "1"}, {"PRISM_THREADS", "1"});
    ASSERT_OK(prism_context_start_gpu(context));
    prism_sampler *sampler = compiled(context, self->text, self->options);
    uint8_t *rows = zeroed(self->truth.range.shots, self->truth.row_bytes);
    double *values = zeroed(self->truth.range.shots * self->truth.values, sizeof *values);
    *countdown = position;
    const prism_status status = run_job(sampler, self, rows, values);
    const bool reached = *countdown == 0;
    *countdown = 0;
    const bool may_fail = reached && strcmp(mode, "force") == 0;
    ck_assert_msg(status == PRISM_OK ||
                      (may_fail && (status == PRISM_ERROR_MEMORY || status == PRISM_ERROR_DEVICE ||
                                    status == PRISM_ERROR_NO_GPU)),
                  "fault %zu gave status %d: %s", (size_t)position, status, prism_last_error());
    ck_assert(status != PRISM_OK || !reached || countdown != &test_standin()->fail_launch);
    ASSERT_OK(run_job(sampler, self, rows, values));
    ck_assert_int_eq(prism_sampler_get_report(sampler)->device, PRISM_DEVICE_GPU);
    free(rows);
    free(values);
    prism_sampler_destroy(sampler);
    prism_context_release(context);
    assert_standin_holds_nothing();
    return reached;
}

static void fail_each(const job *self, const char *mode, uint64_t *countdown) {
    uint64_t position = 1;
    while (run_with_fault(self, mode, countdown, position)) {
        position++;
    }
    ck_assert_uint_gt(position, 4);
}

static void fail_everywhere(char *text, prism_compile_options options, uint64_t shots) {
    prism_context *plain = plain_context();
    prism_sampler *reference = compiled(plain, text, options);
    job self = {text, options, .truth = golden_create(reference, (prism_shots){.shots = shots})};
    ASSERT_OK(count_postselected(reference, &self, &self.tally));
    fail_each(&self, "force", &test_standin()->fail_allocation);
    fail_each(&self, "force", &test_standin()->fail_launch);
    fail_each(&self, "auto", &test_standin()->fail_allocation);
    free(self.truth.rows);
    prism_sampler_destroy(reference);
    prism_context_release(plain);
    free(text);
}

START_TEST(a_narrow_state) {
    fail_everywhere(checking_circuit(2, 2, 0.05),
                    (prism_compile_options){.record = PRISM_SAMPLE_DETECTORS}, 100);
}
END_TEST

START_TEST(exact_faults) {
    const prism_compile_options options = {
        .record = PRISM_SAMPLE_EVERYTHING, .exact_faults = true, .faults = 2};
    fail_everywhere(checking_circuit(2, 2, 0.05), options, 70);
}
END_TEST

START_TEST(a_state_in_device_memory) {
    fail_everywhere(twisted_circuit(14), (prism_compile_options){0}, 1);
}
END_TEST

START_TEST(a_state_that_several_blocks_share) {
    fail_everywhere(twisted_circuit(17), (prism_compile_options){0}, 1);
}
END_TEST

Suite *test_suite(void) {
    if (!test_on_standin()) {
        test_skip("only the stand-in GPU can fail on request");
    }
    return suite_of("dense faults",
                    (const TTest *[]){a_narrow_state, exact_faults, a_state_in_device_memory,
                                      a_state_that_several_blocks_share, NULL});
}
