/* Shots with exactly k faults, from networks that are built directly. */
#include "site_lists.h"

/* ---- Against enumeration ---- */

typedef struct mixture {
    site_kind kinds[8];
} mixture;

static const mixture SMALL[] = {
    {{{9, {0.01}}}},
    {{{3, {0.001, 0.001, 0.001}}, {2, {0.004}}, {1, {0.001, 0.005, 0.002, 0.0005, 0.003}}}},
    {{{2, {0.9}}, {1, {0.5}}, {2, {0.1, 0.3}}, {2, {0.3, 0.1}}, {1, {0.02}}, {1, {0.999}}}},
    {{{2, {1e-15}}, {2, {2e-15, 1e-15}}, {1, {5e-15}}, {2, {0.4}}, {1, {1 - 1e-15}}}},
    {{{1, {1}}, {1, {0.1, 0.2, 0.7000000000000002}}, {1, {1 / 3., 1 / 3., 1 / 3.}}, {4, {0.2}}}},
    {{{2, {1e-300}}, {2, {3e-300}}, {2, {1e-310}}, {1, {2e-310}}}},
    {{{1, {0.25, 0.75}}}},
    {{{0, {0}}}},
};

/* The probability of a row in any shot; 0 if it has two outcomes of one site. */
static long double row_probability(const site_list *list, uint64_t row) {
    long double product = 1;
    for (const site_kind *kind = list->kinds; kind < list->kinds + list->count; kind++) {
        const uint32_t outcomes = outcomes_of(kind);
        for (uint32_t s = 0; s < kind->sites; s++, row >>= outcomes) {
            const uint64_t own = row & low_mask(outcomes);
            product *= own == 0               ? 1 - probability_of(kind)
                       : count_bits(own) == 1 ? kind->probabilities[lowest_bit(own)]
                                              : 0;
        }
    }
    return product;
}

static void judge_rows(const site_list *list, uint32_t k) {
    const size_t values = bit_mask(list->outputs);
    const uint64_t shots = test_on_standin() ? 10000 : 200000;
    long double total = 0;
    for (uint64_t row = 0; row < values; row++) {
        total += count_bits(row) == k ? row_probability(list, row) : 0;
    }
    exact_faults *faults = NULL;
    if (total == 0) {
        ASSERT_FAILS(exact_faults_create(list->net, k, &faults), PRISM_ERROR_ARGUMENT,
                     k > list->sites ? "there are" : "always fire");
        return;
    }
    faults = created(list->net, k);
    ck_assert_uint_eq(exact_faults_totals(faults)->sites, list->sites);
    assert_probability(faults, total, 1e-14);
    double *observed = zeroed(2 * values, sizeof *observed);
    double *means = observed + values;
    for (uint64_t row = 0; row < values; row++) {
        means[row] =
            count_bits(row) == k ? (double)(row_probability(list, row) / total * shots) : 0;
    }
    const shot_rows rows = drawn(faults, shots, list->outputs);
    bool all_possible = true;
    for (uint64_t r = 0; r < shots && all_possible; r++) {
        all_possible = rows.words[r] < values && means[rows.words[r]] > 1e-9;
        observed[rows.words[r] & (values - 1)]++;
    }
    ck_assert(all_possible);
    assert_fits(observed, means, values);
    free(rows.words);
    free(observed);
    exact_faults_destroy(faults, stream);
}

START_TEST(small_mixtures_match_enumeration) {
    for (size_t m = 0; m < ARRAY_LENGTH(SMALL); m++) {
        site_list list = list_of(SMALL[m].kinds);
        for (uint32_t k = 0; k <= list.sites + 1; k++) {
            judge_rows(&list, k);
        }
        list_free(&list);
    }
}
END_TEST

/* ---- Against convolution ---- */

/* The distribution of the number that fire among some kinds, up to k, a site at a time. */
static long double *convolved(const site_kind *kinds, size_t count, uint32_t k) {
    long double *sums = zeroed(k + 1, sizeof *sums);
    sums[0] = 1;
    for (size_t c = 0; c < count; c++) {
        const long double p = probability_of(&kinds[c]);
        for (uint32_t s = 0; s < kinds[c].sites; s++) {
            for (uint32_t n = k; n > 0; n--) {
                sums[n] = sums[n] * (1 - p) + sums[n - 1] * p;
            }
            sums[0] *= 1 - p;
        }
    }
    return sums;
}

static uint32_t ones_in(const uint64_t *row, uint32_t first, uint32_t end) {
    uint32_t ones = 0;
    for (uint32_t bit = first; bit < end; bit = (bit | 63) + 1) {
        const uint64_t word = row[bit / 64] >> bit % 64;
        ones += count_bits(end - bit < 64 ? word & low_mask(end - bit) : word);
    }
    return ones;
}

/* For sites of one outcome: each row has k, and the first kinds have their share of them. */
static void judge_shares(const site_list *list, uint32_t k, size_t first_kinds) {
    const uint64_t shots = test_on_standin() ? 500 : 10000;
    long double *first = convolved(list->kinds, first_kinds, k);
    long double *rest = convolved(list->kinds + first_kinds, list->count - first_kinds, k);
    long double total = 0;
    for (uint32_t n = 0; n <= k; n++) {
        total += first[n] * rest[k - n];
    }
    exact_faults *faults = created(list->net, k);
    assert_probability(faults, total, 1e-12);
    double *observed = zeroed(2 * (k + 1ULL), sizeof *observed);
    double *means = observed + k + 1;
    for (uint32_t n = 0; n <= k; n++) {
        means[n] = (double)(first[n] * rest[k - n] / total * shots);
    }
    uint32_t first_sites = 0;
    for (size_t c = 0; c < first_kinds; c++) {
        first_sites += list->kinds[c].sites;
    }
    const shot_rows rows = drawn(faults, shots, list->outputs);
    uint64_t right = 0;
    for (uint64_t r = 0; r < shots; r++) {
        const uint64_t *row = rows.words + r * rows.row_words;
        right += ones_in(row, 0, 64 * rows.row_words) == k;
        observed[ones_in(row, 0, first_sites) % (k + 1)]++;
    }
    ck_assert_uint_eq(right, shots);
    assert_fits(observed, means, k + 1);
    free(rows.words);
    free(observed);
    free(first);
    free(rest);
    exact_faults_destroy(faults, stream);
}

/* The first two kinds are one class, so its groups and its collisions are judged too. */
START_TEST(few_probabilities_match_convolution) {
    site_list list = list_of((const site_kind[]){
        {250, {1e-3}}, {650, {1e-3}}, {300, {5e-3}}, {40, {0.3}}, {20, {1e-15}}, {0, {0}}});
    const uint32_t counts[] = {1, 11, 12, 13, 70, 300, 1100, 1245, 1260};
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++) {
        judge_shares(&list, counts[i], 1 + i % 2);
    }
    list_free(&list);
}
END_TEST

START_TEST(distinct_probabilities_match_convolution) {
    enum { SITES = 500 };
    site_kind *kinds = zeroed(SITES + 1, sizeof *kinds);
    uint64_t seed = 1;
    for (size_t s = 0; s < SITES; s++) {
        const double small = pow(1e-15, test_uniform(&seed));
        kinds[s] = (site_kind){1, {s % 5 ? small : 1 - small}};
    }
    site_list list = list_of(kinds);
    const uint32_t counts[] = {0, 2, 110, 300, SITES - 1};
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++) {
        judge_shares(&list, counts[i], SITES / 2);
    }
    list_free(&list);
    free(kinds);
}
END_TEST

START_TEST(outcomes_keep_their_rates_across_groups) {
    enum { SITES = 600, OUTPUTS = 3 * SITES, FAULTS = 40 };
    const uint64_t shots = test_on_standin() ? 3000 : 30000;
    const site_kind kinds[] = {{SITES, {0.001, 0.005, 0.002}}, {0, {0}}};
    site_list list = list_of(kinds);
    exact_faults *faults = created(list.net, FAULTS);
    const shot_rows rows = drawn(faults, shots, OUTPUTS);
    double observed[OUTPUTS] = {0};
    double means[OUTPUTS];
    uint64_t fired = 0;
    for (uint32_t bit = 0; bit < OUTPUTS; bit++) {
        means[bit] = kinds->probabilities[bit % 3] / 0.008 * FAULTS / SITES * (double)shots;
        for (uint64_t r = 0; r < shots; r++) {
            const uint64_t *row = rows.words + r * rows.row_words;
            observed[bit] += bit_at(row[bit / 64], bit % 64);
            fired += bit % 3 == 0 && ones_in(row, bit, bit + 3) == 1;
        }
    }
    ck_assert_uint_eq(fired, shots * FAULTS);
    assert_fits(observed, means, OUTPUTS);
    free(rows.words);
    exact_faults_destroy(faults, stream);
    list_free(&list);
}
END_TEST

START_TEST(a_million_sites) {
    enum { SITES = 1000000 };
    const double p = 0.1;
    site_list list = list_of((const site_kind[]){{SITES, {p}}, {0, {0}}});
    const uint32_t counts[] = {3, 100500, SITES};
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++) {
        const long double k = counts[i];
        exact_faults *faults = created(list.net, counts[i]);
        assert_probability(faults,
                           expl(lgammal(SITES + 1) - lgammal(k + 1) - lgammal(SITES - k + 1) +
                                k * logl(p) + (SITES - k) * log1pl(-p)),
                           1e-10);
        const shot_rows rows = drawn(faults, 1, SITES);
        ck_assert_uint_eq(ones_in(rows.words, 0, SITES), counts[i]);
        free(rows.words);
        exact_faults_destroy(faults, stream);
    }
    list_free(&list);
}
END_TEST

/* ---- Effects and rows ---- */

enum { WIDE_OUTPUTS = 300, WIDE_WORDS = WIDE_OUTPUTS / 64 + 1, WIDE_SITES = 150 };

/* Two networks with the same sites: one with relays among its outputs, and one in which site s
 * flips bit s. `effects` gets what each site does to a row of the first. */
static network *relayed_network(uint64_t effects[WIDE_SITES][WIDE_WORDS]) {
    enum { VARIABLES = 2 * WIDE_OUTPUTS };
    uint64_t(*flat)[WIDE_WORDS] = zeroed(VARIABLES, sizeof *flat);
    uint64_t seed = 5;
    network *net = NULL;
    ASSERT_OK(network_create(&net));
    for (uint32_t step = 0; step < WIDE_OUTPUTS + WIDE_SITES; step++) {
        const bool is_site = step >= WIDE_OUTPUTS;
        net_variable added = VARIABLES - 1;
        if (!is_site) {
            const uint32_t bit = WIDE_OUTPUTS - 1 - step;
            ASSERT_OK(network_add_outputs(net, 1, &added));
            flat[added][bit / 64] = bit_mask(bit);
        }
        uint64_t *sum = is_site ? effects[step - WIDE_OUTPUTS] : flat[added + 1];
        net_variable variables[VARIABLES];
        net_effect effect = {variables, 0};
        for (net_variable v = 0; v <= added; v++) {
            if (test_random(&seed) % (added + 1) < 2) {
                variables[effect.count++] = v;
                for (size_t w = 0; w < WIDE_WORDS; w++) {
                    sum[w] ^= flat[v][w];
                }
            }
        }
        ASSERT_OK(is_site ? network_add_site(net, &effect, &(double){0.01}, 1)
                          : network_add_relay(net, effect, &added));
    }
    free(flat);
    return net;
}

START_TEST(relays_are_flattened) {
    enum { SHOTS = 300, FAULTS = 40 };
    uint64_t effects[WIDE_SITES][WIDE_WORDS] = {{0}};
    network *net = relayed_network(effects);
    site_list list = list_of((const site_kind[]){{WIDE_SITES, {0.01}}, {0, {0}}});
    exact_faults *relayed = created(net, FAULTS);
    exact_faults *plain = created(list.net, FAULTS);
    network_destroy(net);
    const shot_rows rows = drawn(relayed, SHOTS, WIDE_OUTPUTS);
    const shot_rows fired = drawn(plain, SHOTS, WIDE_SITES);
    for (size_t r = 0; r < SHOTS; r++) {
        uint64_t expected[WIDE_WORDS] = {0};
        for (uint32_t s = 0; s < WIDE_SITES; s++) {
            for (size_t w = 0; w < WIDE_WORDS; w++) {
                expected[w] ^= effects[s][w] * ones_in(fired.words + r * fired.row_words, s, s + 1);
            }
        }
        ck_assert_mem_eq(rows.words + r * WIDE_WORDS, expected, sizeof expected);
    }
    free(rows.words);
    free(fired.words);
    exact_faults_destroy(relayed, stream);
    exact_faults_destroy(plain, stream);
    list_free(&list);
}
END_TEST

START_TEST(equal_effects_share_their_flips) {
    network *net = NULL;
    net_variable relay = 0;
    ASSERT_OK(network_create(&net));
    ASSERT_OK(network_add_outputs(net, 100, &relay));
    const net_effect direct = {(const net_variable[]){0, 1, 99}, 3};
    ASSERT_OK(network_add_relay(net, direct, &relay));
    const net_effect effects[] = {direct, {&relay, 1}, {(net_variable[]){0, 1, 99, relay}, 4}};
    for (size_t s = 0; s < 9; s++) {
        ASSERT_OK(network_add_site(net, &effects[s % 3], &(double){0.1}, 1));
    }
    exact_faults *faults = created(net, 1);
    ck_assert_uint_eq(faults->flips.count, 3); /* two words, and the flip of nothing */
    exact_faults_destroy(faults, NULL);
    network_destroy(net);
}
END_TEST

START_TEST(a_shot_depends_on_its_seed_and_number_alone) {
    enum { SHOTS = 3000, PICKED = 500, FIRST = 1234 };
    site_list list = list_of((const site_kind[]){{20, {0.1, 0.2}}, {23, {0.4}}, {0, {0}}});
    exact_faults *faults = created(list.net, 25);
    const shot_rows all = drawn(faults, SHOTS, list.outputs);
    uint64_t seed = 3;
    uint32_t offsets[PICKED];
    uint64_t before[PICKED][2];
    uint64_t words[PICKED][2];
    for (size_t r = 0; r < PICKED; r++) {
        offsets[r] = (uint32_t)(test_random(&seed) % (SHOTS - FIRST));
        words[r][0] = before[r][0] = test_random(&seed);
        words[r][1] = before[r][1] = test_random(&seed);
    }
    exact_faults_leave_gpu(faults, stream);
    draw_into(faults, SEED, (shot_rows){words[0], PICKED, FIRST, offsets, 2});
    for (size_t r = 0; r < PICKED; r++) {
        ck_assert_uint_eq(words[r][0], before[r][0] ^ all.words[FIRST + offsets[r]]);
        ck_assert_uint_eq(words[r][1], before[r][1]);
    }
    uint64_t others[3] = {0};
    draw_into(faults, SEED, (shot_rows){&others[0], 1, SHOTS - 1, NULL, 1});
    draw_into(faults, SEED + 1, (shot_rows){&others[1], 1, 0, NULL, 1});
    draw_into(faults, SEED, (shot_rows){&others[2], 1, bit_mask(32), NULL, 1});
    ck_assert_uint_eq(others[0], all.words[SHOTS - 1]);
    ck_assert_uint_ne(others[1], all.words[0]);
    ck_assert_uint_ne(others[2], all.words[0]);
    free(all.words);
    exact_faults_destroy(faults, stream);
    list_free(&list);
}
END_TEST

/* ---- Failures ---- */

START_TEST(tables_keep_to_their_limit) {
    site_list list = list_of((const site_kind[]){{30, {0.1, 0.2}}, {40, {0.4}}, {0, {0}}});
    exact_faults *faults = created(list.net, 30);
    const uint64_t bytes = exact_faults_totals(faults)->gpu_bytes;
    exact_faults_destroy(faults, NULL);
    for (uint64_t limit = 0; limit < bytes; limit += 8) {
        ASSERT_FAILS(exact_faults_create_within(list.net, 30, limit, &faults),
                     PRISM_ERROR_UNSUPPORTED, "of tables");
    }
    ASSERT_OK(exact_faults_create_within(list.net, 30, 2 * bytes, &faults));
    exact_faults_destroy(faults, NULL);
    ASSERT_FAILS(exact_faults_create(list.net, bit_mask(32), &faults), PRISM_ERROR_ARGUMENT,
                 "there are 70 noise sites");
    ASSERT_OK(network_end_loop(list.net));
    ASSERT_FAILS(exact_faults_create(list.net, 0, &faults), PRISM_ERROR_UNSUPPORTED, "loops");
    list_free(&list);
}
END_TEST

/* Returns whether the fault was reached. After one, the same tables must work. */
static bool survives_fault(const site_list *list, uint64_t *countdown, uint64_t position) {
    exact_faults *faults = created(list->net, 3);
    gpu_buffer word = uploaded(&(uint64_t){0}, sizeof(uint64_t));
    *countdown = position;
    const prism_status status =
        exact_faults_on_gpu(faults, stream, SEED, &(shot_rows){word.memory, 1, 0, NULL, 1});
    const bool reached = *countdown == 0;
    *countdown = 0;
    ck_assert_int_eq(status != PRISM_OK, reached);
    free(drawn(faults, 200, list->outputs).words);
    gpu_buffer_free(stream, &word);
    exact_faults_destroy(faults, stream);
    ck_assert_uint_eq(test_standin()->live_allocations, 0);
    return reached;
}

START_TEST(gpu_failures_are_survived) {
    site_list list = list_of(SMALL[1].kinds);
    uint64_t *const countdowns[] = {&test_standin()->fail_allocation, &test_standin()->fail_launch,
                                    &test_standin()->fail_call};
    for (size_t i = 0; i < ARRAY_LENGTH(countdowns); i++) {
        uint64_t position = 1;
        while (survives_fault(&list, countdowns[i], position)) {
            position++;
        }
        ck_assert_uint_gt(position, 1);
    }
    list_free(&list);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("exact faults");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 300);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, small_mixtures_match_enumeration);
    tcase_add_test(tests, few_probabilities_match_convolution);
    tcase_add_test(tests, distinct_probabilities_match_convolution);
    tcase_add_test(tests, outcomes_keep_their_rates_across_groups);
    tcase_add_test(tests, a_million_sites);
    tcase_add_test(tests, equal_effects_share_their_flips);
    tcase_add_test(tests, relays_are_flattened);
    tcase_add_test(tests, a_shot_depends_on_its_seed_and_number_alone);
    tcase_add_test(tests, tables_keep_to_their_limit);
    if (test_on_standin()) {
        tcase_add_test(tests, gpu_failures_are_survived);
    }
    suite_add_tcase(suite, tests);
    return suite;
}
