/* Bad arguments, limits, empty jobs and cancelling. */
#include "golden.h"
#include "specimens.h"
#include "support/error.h"

#include <math.h>

#define ASSERT_REFUSED(call) ck_assert_int_eq((call), PRISM_ERROR_ARGUMENT)

static prism_status compile_text(prism_context *context, const char *text,
                                 prism_compile_options options, prism_sampler **sampler) {
    prism_circuit *circuit = NULL;
    ASSERT_OK(prism_circuit_parse(text, strlen(text), NULL, &circuit));
    const prism_status status = prism_sampler_compile(context, circuit, &options, sampler);
    prism_circuit_destroy(circuit);
    return status;
}

START_TEST(bad_circuits_and_options) {
    static const uint8_t BITS[] = {0};
    static const prism_compile_options BAD[] = {
        {.record = (prism_record_kind)3},
        {.reference_kind = (prism_reference_kind)3},
        {.reference_kind = PRISM_REFERENCE_GIVEN, .reference_bits = 2},
        {.reference_kind = PRISM_REFERENCE_GIVEN, .reference = BITS, .reference_bits = 1},
        {.reference_kind = PRISM_REFERENCE_GIVEN, .reference = BITS, .reference_bits = 3},
        {.sweep_bits = 1},
        {.faults = 1},
    };
    const prism_compile_options plain = {0}, detectors = {.record = PRISM_SAMPLE_DETECTORS};
    prism_sampler *sampler = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(BAD); i++) {
        ASSERT_REFUSED(compile_text(NULL, "M 0 1", BAD[i], &sampler));
    }
    ASSERT_REFUSED(prism_sampler_compile(NULL, NULL, NULL, &sampler));
    ASSERT_REFUSED(compile_text(NULL, "M 0", plain, NULL));
    const char *qasm = "OPENQASM 2.0; include \"qelib1.inc\"; qreg q[1]; creg c[1];"
                       "measure q -> c; if (c == 1) t q[0];";
    ck_assert_int_eq(compile_text(NULL, qasm, plain, &sampler), PRISM_ERROR_UNSUPPORTED);

    static const char *const TOO_LONG[] = {
        "REPEAT 3000000000 {\nM 0\nDETECTOR rec[-1]\n}",
        "REPEAT 2000000 {\nREPEAT 2000000 {\nREPEAT 9999 {\nM(0.1) 0\nDETECTOR rec[-1]\n}\n}\n}"};
    for (size_t i = 0; i < 2 * ARRAY_LENGTH(TOO_LONG); i++) {
        ck_assert_int_eq(compile_text(NULL, TOO_LONG[i / 2], i % 2 ? detectors : plain, &sampler),
                         PRISM_ERROR_UNSUPPORTED);
    }
    ck_assert_ptr_null(sampler);
    prism_sampler_destroy(NULL);
}
END_TEST

START_TEST(bad_matrices) {
    const prism_parity_matrix good = {3,
                                      1,
                                      2,
                                      (const double[]){0.1, 0.5},
                                      (const size_t[]){0, 2, 3},
                                      (const uint32_t[]){0, 2, 1},
                                      NULL};
    prism_parity_matrix bad[] = {good, good, good, good, good, good, good, good, good};
    bad[0].num_observables = 4;
    bad[1].probabilities = NULL;
    bad[2].starts = NULL;
    bad[3].outputs = NULL;
    bad[4].probabilities = (const double[]){0.1, -1e-9};
    bad[5].probabilities = (const double[]){1.001, 0.5};
    bad[6].probabilities = (const double[]){0.1, NAN};
    bad[7].starts = (const size_t[]){0, 2, 1};
    bad[8].outputs = (const uint32_t[]){0, 2, 3};
    prism_sampler *sampler = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++) {
        ASSERT_REFUSED(prism_sampler_from_matrix(NULL, &bad[i], &sampler));
    }
    ASSERT_REFUSED(prism_sampler_from_matrix(NULL, NULL, &sampler));
    ASSERT_REFUSED(prism_sampler_from_matrix(NULL, &good, NULL));
    ck_assert_ptr_null(sampler);
    prism_sampler_destroy(matrix_compile(NULL, &good));
}
END_TEST

static bool stop_at_once(void *calls, const prism_shot_bits *chunk) {
    (void)chunk;
    ++*(int *)calls;
    return false;
}

typedef enum route { SAMPLE, STREAM, COUNT, HISTOGRAM, ROUTES } route;
enum { MOST_SHOTS = 1 << 14, STRIDE = 8 };

static bool accept_chunk(void *user, const prism_shot_bits *chunk) {
    (void)user;
    return chunk->shots > 0;
}

static prism_status take(route way, prism_sampler *sampler, const prism_shots *shots) {
    static uint8_t rows[MOST_SHOTS * STRIDE];
    if (way == SAMPLE) {
        return prism_sampler_sample(sampler, shots, PRISM_SHOT_MAJOR, rows, STRIDE);
    }
    if (way == STREAM) {
        return prism_sampler_stream(sampler, shots, PRISM_OUTPUT_MAJOR, accept_chunk, NULL);
    }
    if (way == COUNT) {
        return prism_sampler_count(sampler, shots, &(prism_count_options){0}, &(prism_tally){0});
    }
    prism_histogram histogram = {0};
    TRY(prism_sampler_histogram(sampler, shots, &histogram));
    prism_histogram_free(&histogram);
    return PRISM_OK;
}

static void check_bad_requests(prism_context *context, prism_sampler *sampler) {
    const uint64_t end = UINT64_C(1) << 53;
    const prism_shots good = {.shots = 100};
    const prism_shots bad[] = {{1, .first_shot = end},
                               {2, .first_shot = end - 1},
                               {2, .first_shot = UINT64_MAX},
                               {UINT64_MAX, .first_shot = 2}};
    for (route way = 0; way < ROUTES; way++) {
        ASSERT_REFUSED(take(way, NULL, &good));
        ASSERT_REFUSED(take(way, sampler, NULL));
        for (size_t i = 0; i < ARRAY_LENGTH(bad); i++) {
            ASSERT_REFUSED(take(way, sampler, &bad[i]));
        }
        ASSERT_OK(take(way, sampler, &(prism_shots){.shots = 0}));
    }
    uint8_t rows[100 * STRIDE];
    ASSERT_REFUSED(prism_sampler_sample(sampler, &good, PRISM_SHOT_MAJOR, NULL, STRIDE));
    ASSERT_REFUSED(prism_sampler_sample(sampler, &good, PRISM_SHOT_MAJOR, rows, 2));
    ASSERT_REFUSED(prism_sampler_sample(sampler, &good, PRISM_OUTPUT_MAJOR, rows, 12));
    ASSERT_REFUSED(prism_sampler_sample(sampler, &good, (prism_bit_layout)2, rows, STRIDE));
    ASSERT_REFUSED(prism_sampler_stream(sampler, &good, PRISM_SHOT_MAJOR, NULL, NULL));
    ASSERT_REFUSED(prism_sampler_sample_on_device(sampler, &good, PRISM_SHOT_MAJOR, NULL));
    ASSERT_REFUSED(prism_sampler_histogram(sampler, &good, NULL));
    ASSERT_REFUSED(prism_sampler_count(sampler, &good, &(prism_count_options){0}, NULL));
    const prism_count_options third = {.one_observable = true, .observable = 2};
    ASSERT_REFUSED(prism_sampler_count(sampler, &good, &third, &(prism_tally){0}));
    ASSERT_REFUSED(prism_random_seed(NULL));
    if (prism_context_start_gpu(context) != PRISM_OK) {
        ck_assert_int_eq(
            prism_sampler_sample_on_device(sampler, &good, PRISM_SHOT_MAJOR, &(prism_shot_bits){0}),
            PRISM_ERROR_NO_GPU);
    }
}

typedef struct observer {
    double fraction;
    int calls, calls_allowed;
} observer;

static bool observe(void *user, double fraction) {
    observer *seen = user;
    ck_assert(fraction >= seen->fraction && fraction <= 1);
    seen->fraction = fraction;
    return ++seen->calls <= seen->calls_allowed;
}

static void check_cancelling(prism_sampler *sampler) {
    prism_shots shots = {MOST_SHOTS, .chunk_shots = MOST_SHOTS / 4};
    int chunks = 0;
    ck_assert_int_eq(prism_sampler_stream(sampler, &shots, PRISM_SHOT_MAJOR, stop_at_once, &chunks),
                     PRISM_ERROR_CANCELLED);
    ck_assert_int_eq(chunks, 1);
    shots.progress = observe;
    for (route way = 0; way < ROUTES; way++) {
        observer whole = {.calls_allowed = INT32_MAX};
        shots.progress_user = &whole;
        ASSERT_OK(take(way, sampler, &shots));
        ck_assert_int_ge(whole.calls, 2);
        for (int allowed = 0; allowed < 2; allowed++) {
            observer part = {.calls_allowed = allowed};
            shots.progress_user = &part;
            ck_assert_int_eq(take(way, sampler, &shots), PRISM_ERROR_CANCELLED);
            ck_assert_int_eq(part.calls, allowed + 1);
        }
    }
}

/* The sampler outlives its matrix, and afterwards gives the very last shots as a fresh one does. */
START_TEST(failed_calls_leave_the_sampler_usable) {
    prism_context *plain = plain_context(), *context = test_context(NULL, 0);
    prism_parity_matrix matrix = random_matrix_of((matrix_recipe){20, 30, 3, 20, 0.05, 0}, 1);
    prism_sampler *reference = matrix_compile(plain, &matrix),
                  *sampler = matrix_compile(context, &matrix);
    matrix_free(&matrix);
    check_bad_requests(context, sampler);
    check_cancelling(sampler);
    prism_context_release(plain);
    prism_context_release(context);

    const prism_shots last = {500, (UINT64_C(1) << 53) - 500, .seed = UINT64_MAX};
    const golden truth = golden_create(reference, last);
    assert_sampled(&truth, sampler, last, PRISM_OUTPUT_MAJOR);
    assert_counted(&truth, sampler, last, 1);
    assert_histogram(&truth, sampler, last);
    free(truth.rows);
    prism_sampler_destroy(sampler);
    prism_sampler_destroy(reference);
}
END_TEST

START_TEST(shots_without_outputs_or_without_randomness) {
    static const char *const TEXTS[] = {"H 0\nX_ERROR(0.1) 0", "X 0\nM 0 1 0"};
    prism_context *context = test_context(NULL, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(TEXTS); i++) {
        prism_sampler *sampler = NULL;
        ASSERT_OK(compile_text(context, TEXTS[i], (prism_compile_options){0}, &sampler));
        const prism_sampler_info *info = prism_sampler_get_info(sampler);
        ck_assert_uint_eq(info->num_outputs, 3 * i);
        ck_assert_uint_eq(info->fair_bits + info->mechanisms, 0);
        uint8_t rows[100];
        const prism_shots shots = {.shots = sizeof rows};
        const golden truth = {shots, 3 * i, i, .rows = memset(rows, 5, sizeof rows)};
        for (prism_bit_layout layout = 0; layout <= PRISM_OUTPUT_MAJOR; layout++) {
            assert_sampled(&truth, sampler, shots, layout);
            assert_streamed(&truth, sampler, shots, layout);
        }
        assert_counted(&truth, sampler, shots, 2);
        assert_histogram(&truth, sampler, shots);
        prism_sampler_destroy(sampler);
    }
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("sampler errors",
                    (const TTest *[]){bad_circuits_and_options, bad_matrices,
                                      failed_calls_leave_the_sampler_usable,
                                      shots_without_outputs_or_without_randomness, NULL});
}
