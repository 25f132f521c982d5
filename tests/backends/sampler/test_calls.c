/* Routing of the sampler's calls, a GPU that fills up, and histograms that outgrow their table. */
#include "context/fixture.h"

enum { OUTPUTS = 70, ROW_BYTES = 9, SOURCES = 40, SOURCE_WEIGHT = 5 };

/* Rank 40, and a weight of 200, which is 2 for each output. */
static prism_sampler *sampler_in(prism_context *context, double probability) {
    double probabilities[SOURCES];
    size_t starts[SOURCES + 1] = {0};
    uint32_t outputs[SOURCES * SOURCE_WEIGHT];
    for (uint32_t source = 0; source < SOURCES; source++) {
        probabilities[source] = probability;
        starts[source + 1] = starts[source] + SOURCE_WEIGHT;
        for (uint32_t i = 0; i < SOURCE_WEIGHT; i++) {
            outputs[starts[source] + i] = source + 7 * i + i / 2;
        }
    }
    const prism_parity_matrix matrix = {OUTPUTS, 1, SOURCES, probabilities, starts, outputs, NULL};
    prism_sampler *sampler = NULL;
    ASSERT_OK(prism_sampler_from_matrix(context, &matrix, &sampler));
    prism_context_release(context);
    return sampler;
}

static prism_sampler *cpu_sampler(double probability) {
    return sampler_in(CONTEXT_WITH({"PRISM_GPU_MODE", "off"}, {"PRISM_THREADS", "3"}), probability);
}

static prism_sampler *eager_sampler(double probability) {
    return sampler_in(CONTEXT_WITH({"PRISM_GPU_MODE", "auto"}, {"PRISM_GPU_BTS_MIN_SHOTS", "1"}),
                      probability);
}

static const prism_sampling_report *count_shots(prism_sampler *sampler, uint64_t shots) {
    ASSERT_OK(
        prism_sampler_count(sampler, &(prism_shots){.shots = shots}, NULL, &(prism_tally){0}));
    return prism_sampler_get_report(sampler);
}

/* ---- Routing ---- */

static const struct {
    const char *shots, *rank, *factor, *reason;
    prism_device device;
} THRESHOLDS[] = {
    {"100", "40", "2", "at or above PRISM_GPU_BTS_MIN_SHOTS", PRISM_DEVICE_GPU},
    {"101", "40", "2", "below PRISM_GPU_BTS_MIN_SHOTS", PRISM_DEVICE_CPU},
    {"100", "41", "2", "below PRISM_GPU_BTS_MIN_RANK", PRISM_DEVICE_CPU},
    {"100", "40", "3", "below PRISM_GPU_BTS_MIN_WEIGHT_FACTOR", PRISM_DEVICE_CPU},
};

START_TEST(all_three_thresholds_must_hold) {
    prism_sampler *sampler = sampler_in(
        CONTEXT_WITH({"PRISM_GPU_MODE", "auto"}, {"PRISM_GPU_BTS_MIN_SHOTS", THRESHOLDS[_i].shots},
                     {"PRISM_GPU_BTS_MIN_RANK", THRESHOLDS[_i].rank},
                     {"PRISM_GPU_BTS_MIN_WEIGHT_FACTOR", THRESHOLDS[_i].factor}),
        0.01);
    const prism_sampling_report *report = count_shots(sampler, 100);
    ck_assert_int_eq(report->device, THRESHOLDS[_i].device);
    ASSERT_CONTAINS(report->reason, THRESHOLDS[_i].reason);
    ck_assert((report->setup_seconds > 0) == (report->device == PRISM_DEVICE_GPU));
    ck_assert(count_shots(sampler, 100)->setup_seconds == 0);
    prism_sampler_destroy(sampler);
}
END_TEST

START_TEST(a_short_job_does_not_start_cuda_unless_it_stays_there) {
    prism_sampler *sampler = sampler_in(CONTEXT_WITH({"PRISM_GPU_MODE", "auto"}), 0.001);
    ASSERT_CONTAINS(count_shots(sampler, 131072)->reason, "starting CUDA");
    ck_assert_uint_eq(test_standin()->initialisations, 0);
    ASSERT_OK(prism_sampler_sample_on_device(sampler, &(prism_shots){.shots = 1}, PRISM_SHOT_MAJOR,
                                             &(prism_shot_bits){0}));
    ck_assert_int_eq(prism_sampler_get_report(sampler)->device, PRISM_DEVICE_GPU);
    prism_sampler_destroy(sampler);
    assert_standin_holds_nothing();
}
END_TEST

/* ---- Histograms ---- */

static void assert_same_histogram(prism_sampler *a, prism_sampler *b, prism_shots shots) {
    prism_histogram first, second;
    ASSERT_OK(prism_sampler_histogram(a, &shots, &first));
    shots.chunk_shots = 0;
    ASSERT_OK(prism_sampler_histogram(b, &shots, &second));
    ck_assert_uint_eq(first.count, second.count);
    ck_assert(memcmp(first.outcomes, second.outcomes, first.count * first.stride) == 0);
    ck_assert(memcmp(first.counts, second.counts, first.count * sizeof *first.counts) == 0);
    uint64_t total = 0;
    for (size_t i = 0; i < first.count; i++) {
        total += first.counts[i];
    }
    ck_assert_uint_eq(total, shots.shots);
    prism_histogram_free(&first);
    prism_histogram_free(&second);
}

/* From one outcome, through one dominant outcome, to no outcome twice. */
static const double PROBABILITIES[] = {0, 0.001, 0.04, 0.5};

START_TEST(a_histogram_spills_and_grows) {
    prism_sampler *gpu = sampler_in(test_context(NULL, 0), PROBABILITIES[_i]);
    prism_sampler *cpu = cpu_sampler(PROBABILITIES[_i]);
    const uint64_t scale = test_on_real_gpu() ? 64 : 1;
    assert_same_histogram(
        gpu, cpu,
        (prism_shots){.shots = 12001 * scale, .first_shot = 77, .chunk_shots = 512 * scale});
    assert_same_histogram(gpu, cpu, (prism_shots){.shots = 5000 * scale, .seed = 3});
    prism_sampler_destroy(gpu);
    prism_sampler_destroy(cpu);
}
END_TEST

/* ---- A GPU that runs out of memory ---- */

static const prism_shots SHOTS = {.shots = 700, .seed = 5, .chunk_shots = 128};

static void assert_same_rows(prism_sampler *a, prism_sampler *b, prism_shots shots) {
    uint8_t *rows = NULL;
    const size_t bytes = shots.shots * ROW_BYTES;
    ASSERT_OK(ALLOCATE(&rows, 2 * bytes));
    ASSERT_OK(prism_sampler_sample(a, &shots, PRISM_SHOT_MAJOR, rows, ROW_BYTES));
    ASSERT_OK(prism_sampler_sample(b, &shots, PRISM_SHOT_MAJOR, rows + bytes, ROW_BYTES));
    ck_assert(memcmp(rows, rows + bytes, bytes) == 0);
    free(rows);
}

static void assert_same_counts(prism_sampler *a, prism_sampler *b, prism_shots shots) {
    const uint8_t postselect[ROW_BYTES] = {3};
    const prism_count_options options = {.postselect = postselect};
    prism_tally first, second;
    ASSERT_OK(prism_sampler_count(a, &shots, &options, &first));
    ASSERT_OK(prism_sampler_count(b, &shots, &options, &second));
    ck_assert(first.discarded == second.discarded && first.logical_errors == second.logical_errors);
}

static void (*const COMPARISONS[])(prism_sampler *, prism_sampler *, prism_shots) = {
    assert_same_rows, assert_same_counts, assert_same_histogram};

START_TEST(the_cpu_takes_over_whichever_allocation_fails) {
    prism_sampler *cpu = cpu_sampler(0.2);
    bool failed = true;
    for (uint64_t nth = 1; failed; nth++) {
        prism_sampler *sampler = eager_sampler(0.2);
        test_standin()->fail_allocation = nth;
        COMPARISONS[_i](sampler, cpu, SHOTS);
        failed = test_standin()->fail_allocation == 0;
        test_standin()->fail_allocation = 0;
        ck_assert_int_eq(prism_sampler_get_report(sampler)->device,
                         failed ? PRISM_DEVICE_CPU : PRISM_DEVICE_GPU);
        COMPARISONS[_i](sampler, cpu, SHOTS);
        ck_assert_int_eq(prism_sampler_get_report(sampler)->device, PRISM_DEVICE_GPU);
        prism_sampler_destroy(sampler);
        assert_standin_holds_nothing();
    }
    prism_sampler_destroy(cpu);
}
END_TEST

static bool refuse_chunk(void *user, const prism_shot_bits *chunk) {
    (void)user;
    (void)chunk;
    return false;
}

START_TEST(a_cancelled_stream_leaves_nothing_in_flight) {
    prism_sampler *gpu = sampler_in(test_context(NULL, 0), 0.1), *cpu = cpu_sampler(0.1);
    ASSERT_FAILS(prism_sampler_stream(gpu, &SHOTS, PRISM_OUTPUT_MAJOR, refuse_chunk, NULL),
                 PRISM_ERROR_CANCELLED, "cancelled");
    assert_same_rows(gpu, cpu, (prism_shots){.shots = 900, .seed = 6, .chunk_shots = 64});
    prism_sampler_destroy(gpu);
    prism_sampler_destroy(cpu);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("calls");
    tcase_add_loop_test(tests, all_three_thresholds_must_hold, 0, ARRAY_LENGTH(THRESHOLDS));
    tcase_add_loop_test(tests, a_histogram_spills_and_grows, 0, ARRAY_LENGTH(PROBABILITIES));
    tcase_add_test(tests, a_cancelled_stream_leaves_nothing_in_flight);
    if (test_on_standin()) {
        tcase_add_test(tests, a_short_job_does_not_start_cuda_unless_it_stays_there);
        tcase_add_loop_test(tests, the_cpu_takes_over_whichever_allocation_fails, 0,
                            ARRAY_LENGTH(COMPARISONS));
    }
    Suite *suite = suite_create("calls");
    suite_add_tcase(suite, tests);
    return suite;
}
