#include "backends/run/faults.h"
#include "harness/harness.h"
#include "kernels/philox.h"
#include "support/memory.h"

#include <math.h>

static void assert_near(double seen, double trials, double probability) {
    const double mean = trials * probability;
    ck_assert_msg(fabs(seen - mean) <= 5 * sqrt(mean * (1 - probability)), "%g, not %g", seen,
                  mean);
}

static const double probabilities[] = {0, 1e-3, 0.05, 0.5, 0.9, 0.999, 1};

START_TEST(sites_fail_evenly_and_independently) {
    enum { SITES = 37, TRIALS = 100000 };
    const double p = probabilities[_i];
    double faults[SITES] = {0}, with_previous[SITES] = {0};
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        fault_stream stream = {.key = trial};
        for (uint32_t next = 0, site = 0;
             (site = faults_next_site(&stream, p, next, SITES)) < SITES; next = site + 1) {
            faults[site]++;
            with_previous[site] += site == next;
        }
    }
    for (uint32_t site = 0; site < SITES; site++) {
        assert_near(faults[site], TRIALS, p);
        assert_near(with_previous[site], TRIALS, site ? p * p : p);
    }
}
END_TEST

/* 4e15 sites, for a draw per call. */
START_TEST(one_in_a_trillion_comes_out_right) {
    enum { CALLS = 1000000 };
    fault_stream stream = {.key = 1};
    double faults = 0, in_first_quarter = 0;
    for (int i = 0; i < CALLS; i++) {
        const uint32_t site = faults_next_site(&stream, 1e-12, 0, UINT32_MAX);
        faults += site < UINT32_MAX;
        in_first_quarter += site < UINT32_MAX / 4;
    }
    ck_assert_uint_eq(stream.drawn, CALLS);
    assert_near(faults, CALLS, -expm1(-1e-12 * UINT32_MAX));
    assert_near(in_first_quarter, faults, 0.25);
}
END_TEST

START_TEST(a_gap_is_the_inverse_of_its_word) {
    const double p = pow(10, -1 - _i);
    for (uint64_t key = 0; key < 1000; key++) {
        const long double uniform = (long double)philox_low_half(philox(key, 0, 0)) * 0x1p-64L;
        const long double gap = fminl(floorl(log1pl(-uniform) / log1pl(-p)), UINT32_MAX);
        ck_assert_uint_eq(faults_next_site(&(fault_stream){.key = key}, p, 0, UINT32_MAX),
                          (uint32_t)gap);
    }
}
END_TEST

START_TEST(outcomes_follow_their_shares) {
    enum { TRIALS = 200000 };
    const noise_channel channel = {
        .num_outcomes = 4, .outcomes = {{1e-13, {0}}, {6e-13, {0}}, {1e-40, {0}}, {3e-13, {0}}}};
    double seen[4] = {0};
    fault_stream stream = {.key = 2};
    for (int i = 0; i < TRIALS; i++) {
        seen[faults_choose_outcome(&stream, &channel) - channel.outcomes]++;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(seen); i++) {
        assert_near(seen[i], TRIALS, channel.outcomes[i].probability / 1e-12);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("faults");
    tcase_add_loop_test(tests, sites_fail_evenly_and_independently, 0, ARRAY_LENGTH(probabilities));
    tcase_add_test(tests, one_in_a_trillion_comes_out_right);
    tcase_add_loop_test(tests, a_gap_is_the_inverse_of_its_word, 0, 12);
    tcase_add_test(tests, outcomes_follow_their_shares);
    Suite *suite = suite_create("drawing faults");
    suite_add_tcase(suite, tests);
    return suite;
}
