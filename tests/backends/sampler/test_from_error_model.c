#include "backends/sampler/from_error_model.h"
#include "circuit/random_model.h"

#include <math.h>

static const model_folding foldings[] = {{0, 0}, {50, 20}, {200, 200}, {1 << 20, 1 << 16}};

static bool bit_of(const uint8_t *row, uint64_t bit) {
    return row[bit / 8] >> (bit % 8) & 1;
}

/* The caller frees the rows. */
static uint8_t *draw(prism_sampler *sampler, uint64_t shots, size_t *stride) {
    *stride = (prism_sampler_get_info(sampler)->num_outputs + 7) / 8;
    uint8_t *rows = NULL;
    ASSERT_OK(ALLOCATE(&rows, shots * *stride));
    const prism_shots range = {.shots = shots, .seed = 7};
    ASSERT_OK(prism_sampler_sample(sampler, &range, PRISM_SHOT_MAJOR, rows, *stride));
    return rows;
}

static void check_certain_errors(prism_context *context, uint64_t seed, bool report,
                                 model_folding folding) {
    random_model expected = random_model_create(seed);
    prism_error_model *model = parse_model(expected.text);
    prism_sampler *sampler = NULL;
    ASSERT_OK(sampler_from_error_model(context, model, report, folding, &sampler));
    const prism_sampler_info *info = prism_sampler_get_info(sampler);
    ck_assert_uint_eq(info->num_detectors, expected.detectors);
    ck_assert_uint_eq(info->num_observables, expected.observables);
    ck_assert_uint_eq(info->num_errors, report ? expected.certain.count : 0);
    uint8_t *wanted = random_model_outputs(&expected, info->num_errors);
    if (report) {
        random_model_pack_errors(&expected, wanted, expected.detectors + expected.observables);
    }
    size_t stride = 0;
    uint8_t *row = draw(sampler, 1, &stride);
    ck_assert_msg(memcmp(row, wanted, stride) == 0, "%s", expected.text);
    free(row);
    free(wanted);
    prism_sampler_destroy(sampler);
    prism_error_model_destroy(model);
    random_model_destroy(&expected);
}

START_TEST(any_folding_flips_the_same_outputs) {
    prism_context *context = test_context(NULL, 0);
    for (uint64_t seed = 0; seed < 400; seed++) {
        check_certain_errors(context, seed, seed % 8 == 0, foldings[_i]);
    }
    prism_context_release(context);
}
END_TEST

START_TEST(reported_errors_cause_the_shot) {
    enum { SHOTS = 20000, ERRORS = 9, OUTPUTS = 5 };
    static const double probabilities[] = {0.01, 0.01, 0.7};
    prism_error_model *model = parse_model("repeat 3 {\nerror(.01) D0 D1\nerror(.01) D1 ^ D0\n"
                                           "error(.7) D0 L0\nshift_detectors 1\n}");
    prism_sampler *sampler = NULL;
    ASSERT_OK(prism_sampler_from_error_model(NULL, model, true, &sampler));
    size_t stride = 0;
    uint8_t *rows = draw(sampler, SHOTS, &stride);
    double ones[ERRORS] = {0};
    for (const uint8_t *row = rows; row < rows + SHOTS * stride; row += stride) {
        const unsigned bits = (row[0] | (unsigned)row[1] << 8) >> OUTPUTS;
        const uint8_t errors[] = {(uint8_t)bits, (uint8_t)(bits >> 8)};
        uint8_t caused = 0;
        ASSERT_OK(prism_error_model_replay(model, 1, errors, 2, &caused, 1));
        ck_assert_uint_eq(caused, row[0] % (1U << OUTPUTS));
        for (unsigned i = 0; i < ERRORS; i++) {
            ones[i] += bit_of(errors, i);
        }
    }
    for (unsigned i = 0; i < ERRORS; i++) {
        const double p = probabilities[i % 3];
        ck_assert_double_eq_tol(ones[i] / SHOTS, p, 5 * sqrt(p * (1 - p) / SHOTS));
    }
    free(rows);
    prism_sampler_destroy(sampler);
    prism_error_model_destroy(model);
}
END_TEST

/* Errors can be read back from a chain of detectors, and the observable is their parity. */
START_TEST(a_long_chain_keeps_its_correlations) {
    enum { SHOTS = 4, ROUNDS = 3000000 };
    prism_error_model *model =
        parse_model("repeat 3000000 {\nerror(.01) D0 D1 L0\nshift_detectors 1\n}");
    prism_sampler *sampler = NULL;
    ASSERT_OK(prism_sampler_from_error_model(NULL, model, false, &sampler));
    size_t stride = 0;
    uint8_t *rows = draw(sampler, SHOTS, &stride);
    for (const uint8_t *row = rows; row < rows + SHOTS * stride; row += stride) {
        bool error = false;
        uint64_t errors = 0;
        for (uint64_t round = 0; round <= ROUNDS; round++) {
            error ^= bit_of(row, round);
            errors += error;
        }
        ck_assert(!error);
        ck_assert_uint_eq(bit_of(row, ROUNDS + 1), errors % 2);
        ck_assert_double_eq_tol((double)errors, 0.01 * ROUNDS, 5 * sqrt(0.01 * ROUNDS));
    }
    free(rows);
    prism_sampler_destroy(sampler);
    prism_error_model_destroy(model);
}
END_TEST

static const struct {
    const char *text;
    bool report_errors;
    const char *refusal; /* or NULL, if it compiles */
} large[] = {
    {"repeat 1000 {\nrepeat 500000 {\nerror(.1) D0 D1\nshift_detectors 1\n}\nerror(.1) L0\n}",
     false, NULL},
    {"repeat 500000000 {\ndetector D0\nshift_detectors 1\n}", false, NULL},
    {"error(.1) D0\nrepeat 1000000000000 {\nshift_detectors 1\n}", true, NULL},
    {"repeat 500000000 {\nerror(.1) L0\nshift_detectors 1\n}", false, NULL},
    {"repeat 500000000 {\nerror(.1) D0\n}", true, "when errors are reported"},
    {"detector D2000000000", false, "limit of 2^26"},
    {"detector D2147483648", false, "limit of 2147483648"},
};

START_TEST(large_models_fold_or_are_refused) {
    prism_error_model *model = parse_model(large[_i].text);
    prism_sampler *sampler = NULL;
    const prism_status status =
        prism_sampler_from_error_model(NULL, model, large[_i].report_errors, &sampler);
    if (large[_i].refusal) {
        ASSERT_FAILS(status, PRISM_ERROR_UNSUPPORTED, large[_i].refusal);
    } else {
        ASSERT_OK(status);
        ck_assert_uint_eq(prism_sampler_get_info(sampler)->num_detectors,
                          prism_error_model_num_detectors(model));
    }
    prism_sampler_destroy(sampler);
    prism_error_model_destroy(model);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("sampling error models");
    TCase *tests = tcase_create("sampling error models");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, any_folding_flips_the_same_outputs, 0, ARRAY_LENGTH(foldings));
    tcase_add_test(tests, reported_errors_cause_the_shot);
    tcase_add_test(tests, a_long_chain_keeps_its_correlations);
    tcase_add_loop_test(tests, large_models_fold_or_are_refused, 0, ARRAY_LENGTH(large));
    suite_add_tcase(suite, tests);
    return suite;
}
