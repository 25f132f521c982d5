#include "harness/harness.h"
#include "kernels/binomial.h"
#include "support/memory.h"

#include <Random123/philox.h>

START_TEST(philox_equals_random123) {
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        const uint64_t key = i ? test_random(&seed) : 0;
        const uint64_t low = i ? test_random(&seed) : 0, high = i ? test_random(&seed) : 0;
        const philox4x32_ctr_t expected =
            philox4x32_R(10,
                         (philox4x32_ctr_t){{(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high,
                                             (uint32_t)(high >> 32)}},
                         (philox4x32_key_t){{(uint32_t)key, (uint32_t)(key >> 32)}});
        const philox_block block = philox(key, low, high);
        ck_assert_mem_eq(block.word, expected.v, sizeof block.word);
    }
}
END_TEST

START_TEST(neighbouring_keys_are_unrelated) {
    enum { PAIRS = 4096 };
    double by_seed = 0, by_purpose = 0, swapped = 0;
    for (uint64_t i = 0; i < PAIRS; i++) {
        by_seed += __builtin_popcountll(random_key(i, 0) ^ random_key(i + 1, 0));
        by_purpose += __builtin_popcountll(random_key(0, i) ^ random_key(0, i + 1));
        swapped += __builtin_popcountll(random_key(i, i + 1) ^ random_key(i + 1, i));
    }
    ck_assert_double_eq_tol(by_seed / PAIRS, 32, 0.3);
    ck_assert_double_eq_tol(by_purpose / PAIRS, 32, 0.3);
    ck_assert_double_eq_tol(swapped / PAIRS, 32, 0.3);
}
END_TEST

START_TEST(logarithms_agree_with_libm) {
    uint64_t seed = 2;
    for (int i = 0; i < 2000; i++) {
        const double a = exp(200 * test_uniform(&seed) - 100);
        ck_assert_double_eq_tol(log_ratio(a, 1) / log(a), 1, 1e-15);
        const double b = floor(exp(36 * test_uniform(&seed)));
        ck_assert_double_eq_tol(log_ratio(b + 1, b) / log1p(1 / b), 1, 1e-15);
    }
    for (int k = 0; k < 40; k++) {
        const double stirling = (k + 0.5) * log(k + 1) - (k + 1) + log(2 * M_PI) / 2;
        ck_assert_double_eq_tol(stirling_remainder(k), lgamma(k + 1) - stirling, 1e-13);
    }
}
END_TEST

static const struct {
    double trials, p;
} shapes[] = {
    {1, 0.3},        {2, 0.5},       {3, 0.9},      {4, 0.01},    {5, 0.5},      {7, 0.2},
    {31, 0.5},       {32, 0.5},      {33, 0.51},    {100, 0.159}, {100, 0.161},  {1000, 0.017},
    {1000, 0.7},     {1e5, 1e-6},    {1e6, 0.25},   {1e9, 0.999}, {1e12, 1e-12}, {1e12, 0.5},
    {1e15, 1e-14},   {1e15, 2e-14},  {1e15, 1e-12}, {1e15, 1e-7}, {1e15, 0.375}, {0x1p53, 0.5},
    {0x1p53, 1e-17}, {0x1p53, 0.75},
};

enum { BINS = 64, DRAWS = 400000 };

/* Each bin's mass, from the ratio of neighbouring terms; for a wide curve, from the normal limit,
 * whose error is then far below what the draws can show. The outer bins take the tails. */
static void expected_masses(double n, double p, double first, double width, double masses[BINS]) {
    const double mean = n * p, deviation = sqrt(mean * (1 - p));
    if (deviation > 1e5) {
        double below = 0;
        for (int bin = 0; bin < BINS; bin++) {
            const double edge = (first - mean + (bin + 1) * width - 0.5) / deviation;
            const double up_to = bin == BINS - 1 ? 1 : erfc(-edge / M_SQRT2) / 2;
            masses[bin] = up_to - below;
            below = up_to;
        }
        return;
    }
    const int64_t last = (int64_t)fmin(n, mean + 9 * deviation + 20);
    double term = 1, total = 0;
    for (int64_t k = (int64_t)fmax(0, mean - 9 * deviation - 20); k <= last; k++) {
        masses[(int)fmin(BINS - 1, fmax(0, ((double)k - first) / width))] += term;
        total += term;
        term *= (n - (double)k) / (double)(k + 1) * p / (1 - p);
    }
    for (int bin = 0; bin < BINS; bin++) {
        masses[bin] /= total;
    }
}

START_TEST(draws_fit_the_distribution) {
    const double n = shapes[_i].trials, p = shapes[_i].p, deviation = sqrt(n * p * (1 - p));
    const double width = ceil(8 * deviation / BINS);
    const double first = fmax(0, floor(n * p) - width * BINS / 2);
    double masses[BINS] = {0}, seen[BINS] = {0}, odd = 0;
    expected_masses(n, p, first, width, masses);
    uint64_t largest = 0;
    for (uint64_t node = 0; node < DRAWS; node++) {
        const uint64_t k = binomial_split((uint64_t)n, 3 * p, 3 * (1 - p), (uint64_t)_i, node);
        seen[(int)fmin(BINS - 1, fmax(0, ((double)k - first) / width))]++;
        odd += (double)(k & 1);
        largest = k > largest ? k : largest;
    }
    ck_assert_uint_le(largest, (uint64_t)n);

    double chi_squared = 0, freedom = -1;
    for (int bin = 0; bin < BINS; bin++) {
        const double expected = masses[bin] * DRAWS;
        if (expected < 5) {
            ck_assert_double_le(seen[bin], expected < 1e-6 ? 0 : 4 * expected + 3);
        } else {
            chi_squared += (seen[bin] - expected) * (seen[bin] - expected) / expected;
            freedom++;
        }
    }
    ck_assert_double_lt(chi_squared, freedom + 5 * sqrt(2 * freedom) + 3);
    if (deviation > 3) { /* the last bit is not lost to rounding */
        ck_assert_double_eq_tol(odd / DRAWS, 0.5, 2.5 / sqrt(DRAWS));
    }
}
END_TEST

START_TEST(the_curve_is_sharp_far_from_the_mode) {
    static const double trials[] = {200, 1e6, 1e12, 0x1p53};
    const double n = trials[_i], p = 0.25, mode = floor(n * p + p);
    for (int direction = -1; direction <= 1; direction += 2) {
        long double ratio = 1;
        for (int distance = 1; distance <= 50; distance++) {
            const double k = mode + direction * distance;
            ratio *= direction > 0 ? (n - k + 1.0L) / k / 3 : (k + 1.0L) / (n - k) * 3;
            ck_assert(binomial_is_under_curve(n, p, mode, k, (double)ratio * (1 - 1e-11)));
            ck_assert(!binomial_is_under_curve(n, p, mode, k, (double)ratio * (1 + 1e-11)));
        }
    }
}
END_TEST

static const uint64_t trial_counts[] = {0, 1, 4, 5, 1000, 1000000000000, BINOMIAL_MAX_TRIALS};

START_TEST(a_side_without_weight_gets_nothing) {
    const uint64_t trials = trial_counts[_i];
    for (uint64_t node = 0; node < 200; node++) {
        ck_assert_uint_eq(binomial_split(trials, 0, 1e-300, 7, node), 0);
        ck_assert_uint_eq(binomial_split(trials, 1e300, 0, 7, node), trials);
        ck_assert_uint_eq(binomial_split(trials, 1e-40, 1, 7, node), 0);
        ck_assert_uint_eq(binomial_split(trials, 1, 5e-324, 7, node), trials);
    }
}
END_TEST

START_TEST(last_bits_of_the_weights_do_not_matter) {
    const uint64_t trials = trial_counts[_i];
    for (uint64_t node = 0; node < 300; node++) {
        const double right = (double)(1 + node % 3);
        const uint64_t k = binomial_split(trials, 1, right, 8, node);
        ck_assert_uint_eq(binomial_split(trials, 1 + 1e-14, right, 8, node), k);
        ck_assert_uint_eq(binomial_split(trials, 1 - 1e-14, right, 8, node), k);
    }
}
END_TEST

START_TEST(a_rare_right_side_mirrors_a_rare_left_side) {
    const uint64_t trials = BINOMIAL_MAX_TRIALS;
    for (uint64_t node = 0; node < 200; node++) {
        ck_assert_uint_eq(binomial_split(trials, 1, 3e-17, 9, node),
                          trials - binomial_split(trials, 3e-17, 1, 9, node));
    }
}
END_TEST

START_TEST(a_tie_of_32_bits_draws_another_word) {
    int successes = 0;
    for (uint64_t node = 0; node < 4000; node++) {
        const double p = (philox(10, node, 0).word[0] + 0.25) * 0x1p-32;
        successes += (int)binomial_by_coins(1, p, 10, node);
    }
    ck_assert_double_eq_tol(successes, 1000, 120);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("random");
    tcase_add_test(tests, philox_equals_random123);
    tcase_add_test(tests, neighbouring_keys_are_unrelated);
    tcase_add_test(tests, logarithms_agree_with_libm);
    tcase_add_loop_test(tests, draws_fit_the_distribution, 0, ARRAY_LENGTH(shapes));
    tcase_add_loop_test(tests, the_curve_is_sharp_far_from_the_mode, 0, 4);
    tcase_add_loop_test(tests, a_side_without_weight_gets_nothing, 0, ARRAY_LENGTH(trial_counts));
    tcase_add_loop_test(tests, last_bits_of_the_weights_do_not_matter, 0,
                        ARRAY_LENGTH(trial_counts));
    tcase_add_test(tests, a_rare_right_side_mirrors_a_rare_left_side);
    tcase_add_test(tests, a_tie_of_32_bits_draws_another_word);
    Suite *suite = suite_create("random");
    suite_add_tcase(suite, tests);
    return suite;
}
