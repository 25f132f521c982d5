/* Plans that are laid out in rows, and the emitting of finished rows. */
#include "backends/sampler/network.h"
#include "kernels/bits.h"
#include "row_checks.h"

/* Each kind of source alone, and all together. */
static const row_recipe MIXES[] = {
    {.rare_flips = 0},
    {.rare_flips = 1, .faults = 0.04},
    {.rare_flips = 600, .faults = 3},
    {.rare_choices = 90},
    {.likely_sources = 15},
    {.fair_bits = 11},
    {.rare_flips = 100, .faults = 1, .rare_choices = 20, .likely_sources = 3, .fair_bits = 2},
};

static row_rig numbered_rig(size_t number) {
    row_recipe recipe = MIXES[number / NARROW_ROW_WORDS];
    recipe.words = 1 + number % NARROW_ROW_WORDS;
    return rig_create(recipe, number);
}

enum { RIGS = NARROW_ROW_WORDS * ARRAY_LENGTH(MIXES) };

static bool is_odd(const uint64_t *row, const uint64_t *mask, uint32_t words) {
    uint64_t sum = 0;
    for (uint32_t w = 0; w < words; w++) {
        sum ^= row[w] & mask[w];
    }
    return parity(sum);
}

/* The mean of -1 to the power of a row's parity under the mask. */
static double exact_bias(const row_rig *rig, const uint64_t *mask) {
    double bias = 1;
    for (size_t s = 0; s < rig->sources.count; s++) {
        const row_source *source = &rig->sources.items[s];
        double odd = 0;
        for (uint32_t i = 0; i < source->count; i++) {
            odd += is_odd(source->masks[i], mask, rig->words) ? source->probabilities[i] : 0;
        }
        bias *= 1 - 2 * fmin(odd, 1);
    }
    return bias;
}

/* In single shots, and summed over two that are `distance` apart. */
static void judge_parity(const row_rig *rig, const uint64_t *rows, uint64_t shots,
                         const uint64_t *mask, uint64_t distance) {
    uint64_t ones = 0, pair_ones = 0;
    for (uint64_t pair = 0; pair < shots / 2; pair++) {
        const uint64_t shot = pair + (pair & (0 - distance));
        const bool first = is_odd(rows + shot * rig->words, mask, rig->words);
        const bool second = is_odd(rows + (shot + distance) * rig->words, mask, rig->words);
        ones += (uint64_t)first + second;
        pair_ones += first != second;
    }
    const double bias = exact_bias(rig, mask);
    ck_assert_msg(rate_fits((double)ones, (double)shots, (1 - bias) / 2) &&
                      rate_fits((double)pair_ones, (double)shots / 2, (1 - bias * bias) / 2),
                  "%llu shots and %llu pairs are odd, at a bias of %g", (unsigned long long)ones,
                  (unsigned long long)pair_ones, bias);
}

START_TEST(parities_have_their_exact_rates) {
    const uint64_t shots = test_on_standin() ? 1 << 12 : 1 << 15;
    uint64_t seed = 1;
    for (size_t number = 0; number < RIGS; number++) {
        row_rig rig = numbered_rig(number);
        const uint32_t outputs = 64 * (1 + number % NARROW_ROW_WORDS);
        uint64_t *rows = rig_draw(&rig, number, 0, shots);
        for (uint32_t trial = 0; trial < outputs + 64; trial++) {
            uint64_t mask[NARROW_ROW_WORDS] = {0};
            for (uint32_t bits = trial < outputs ? 1 : 2 + trial % 24; bits > 0; bits--) {
                const uint32_t bit =
                    trial < outputs ? trial : (uint32_t)(test_random(&seed) % outputs);
                mask[bit / 64] |= bit_mask(bit);
            }
            judge_parity(&rig, rows, shots, mask, bit_mask(trial % 11));
        }
        free(rows);
        rig_destroy(&rig);
    }
}
END_TEST

START_TEST(any_range_has_the_same_rows) {
    static const uint64_t RANGES[][2] = {{0, 0},
                                         {0, 1},
                                         {127, 2},
                                         {512, 1024},
                                         {4001, 700},
                                         {(1ULL << 32) - 300, 1500},
                                         {(1ULL << 45) + 77, 600}};
    for (size_t number = 0; number < RIGS; number++) {
        row_rig rig = numbered_rig(number);
        for (size_t r = 0; r < ARRAY_LENGTH(RANGES); r++) {
            assert_rows_drawn(&rig, RANGES[r][0], RANGES[r][1]);
        }
        rig_destroy(&rig);
    }
}
END_TEST

/* Enough events to tie with thresholds, tables too large for shared memory, and warps that take
 * more than 32 blocks. */
START_TEST(large_tables_and_long_ranges_agree) {
    for (uint32_t words = 1; words <= NARROW_ROW_WORDS; words++) {
        row_rig rig = rig_create((row_recipe){words, 30000, .faults = 40}, words);
        assert_rows_drawn(&rig, 5, 10000);
        rig_destroy(&rig);
    }
    row_rig rig = rig_create((row_recipe){3, 2900, .faults = 1}, 1);
    assert_rows_drawn(&rig, 5, test_on_real_gpu() ? 20000000 : 600000);
    rig_destroy(&rig);
}
END_TEST

START_TEST(a_screen_filters_the_same_rows) {
    uint64_t seed = 2;
    uint64_t tallies[SCREEN_TALLIES] = {0};
    for (size_t number = 0; number < RIGS; number++) {
        row_rig rig = numbered_rig(number);
        assert_rows_screened(&rig, 0, 0, 1, &seed, tallies);
        assert_rows_screened(&rig, 100, 20, 20, &seed, tallies);
        assert_rows_screened(&rig, 0, 1024, 0, &seed, tallies);
        assert_rows_screened(&rig, 4001, 1500, 37, &seed, tallies);
        assert_rows_screened(&rig, (1ULL << 32) - 700, 1500, 1500, &seed, tallies);
        if (!test_on_standin()) {
            assert_rows_screened(&rig, 3, 150000, 100000, &seed, tallies);
        }
        rig_destroy(&rig);
    }
    for (int verdict = 0; verdict < SCREEN_TALLIES; verdict++) {
        ck_assert_uint_gt(tallies[verdict], 10000);
    }
}
END_TEST

START_TEST(other_networks_are_refused) {
    static const uint32_t OUTPUTS[] = {0, 65, 320, 63}; /* the last has a relay too */
    for (size_t i = 0; i < ARRAY_LENGTH(OUTPUTS); i++) {
        network *net = NULL;
        sampling_plan *plan = NULL;
        net_variable first = 0, relay = 0;
        ASSERT_OK(network_create(&net));
        ASSERT_OK(network_add_outputs(net, OUTPUTS[i], &first));
        if (OUTPUTS[i] == 63) {
            ASSERT_OK(network_add_relay(net, (net_effect){&first, 1}, &relay));
        }
        ASSERT_FAILS(network_finish(net, LAYOUT_ROWS, &plan), PRISM_ERROR_UNSUPPORTED,
                     "whole words");
        network_destroy(net);
    }
}
END_TEST

START_TEST(emitting_matches_a_plain_loop) {
    static const uint32_t OUTPUTS[] = {0, 1, 21, 32, 33, 64, 65, 108, 128, 200, 500, 1024, 2100};
    static const uint64_t COUNTS[] = {0, 1, 31, 64, 512, 777, 2100};
    row_rig rig = numbered_rig(0);
    uint64_t seed = 3;
    for (int form = FORM_SHOT_MAJOR; form <= FORM_TALLY; form++) {
        for (size_t o = 0; o < ARRAY_LENGTH(OUTPUTS); o++) {
            for (size_t c = 0; c < ARRAY_LENGTH(COUNTS); c++) {
                assert_rows_emitted(&rig, (sample_form)form, OUTPUTS[o], COUNTS[c], &seed);
            }
        }
        assert_rows_emitted(&rig, (sample_form)form, 130001, 70, &seed);
        assert_rows_emitted(&rig, (sample_form)form, 33, 300001, &seed);
    }
    rig_destroy(&rig);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("sampler rows",
                    (const TTest *[]){parities_have_their_exact_rates, any_range_has_the_same_rows,
                                      large_tables_and_long_ranges_agree,
                                      a_screen_filters_the_same_rows, other_networks_are_refused,
                                      emitting_matches_a_plain_loop, NULL});
}
