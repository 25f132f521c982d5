/* The tables of rare faults, summed exactly instead of sampled, and the draws that read them. */
#include "backends/sampler/fault_tables.h"
#include "judge.h"

typedef enum rate_shape { EQUAL, UNIFORM, SPREAD, ONE_LARGE, RISING, NUM_SHAPES } rate_shape;

static double rate_of(rate_shape shape, size_t i, size_t count, uint64_t *seed) {
    const double rates[NUM_SHAPES] = {
        [EQUAL] = 1e-3 / 3,
        [UNIFORM] = 0.04 * test_uniform(seed) + 1e-6,
        [SPREAD] = 0.04 * pow(1e-9, test_uniform(seed)),
        [ONE_LARGE] = i == count / 2 ? 0.04 : 1e-10,
        [RISING] = 0.04 * (double)(i + 1) / (double)count,
    };
    return rates[shape];
}

/* Overwrites the rates. */
static sampling_plan *plan_of_events(rated_effect *events, size_t count, program_segment *segment) {
    sampling_plan *plan = zeroed(1, sizeof *plan);
    *segment = (program_segment){0};
    ASSERT_OK(add_event_tables(plan, events, count, segment));
    return plan;
}

static void check_alias_table(rate_shape shape, size_t count, uint64_t *seed) {
    rated_effect *events = zeroed(count, sizeof *events);
    double *rates = zeroed(count, sizeof *rates);
    long double *shares = zeroed(count, sizeof *shares);
    long double total = 0;
    for (size_t i = 0; i < count; i++) {
        rates[i] = rate_of(shape, i, count, seed);
        events[i] = (rated_effect){rates[i], i};
        total += rates[i];
    }
    program_segment segment;
    sampling_plan *plan = plan_of_events(events, count, &segment);
    const size_t columns = bit_mask(segment.column_bits);
    for (size_t column = 0; column < columns; column++) {
        const alias_entry entry = plan->entries.items[column];
        const uint64_t threshold =
            (uint64_t)entry_threshold(entry) << 48 | plan->threshold_ends.items[column];
        shares[(uint32_t)entry.effects[0]] += threshold * 0x1p-64L;
        shares[(uint32_t)entry.effects[1]] += 1 - threshold * 0x1p-64L;
    }
    long double worst = 0;
    for (size_t i = 0; i < count; i++) {
        worst = fmaxl(worst, fabsl(shares[i] / columns * total / rates[i] - 1));
    }
    ck_assert_msg(worst < 1e-7, "shape %d, %zu events: a rate is off by %Lg of itself", shape,
                  count, worst);
    plan_destroy(plan);
    free(events);
    free(rates);
    free(shares);
}

START_TEST(alias_tables_hold_their_rates) {
    static const size_t LARGE[] = {1023, 1024, 1025, 40000, 1 << 17};
    uint64_t seed = 1;
    for (int shape = 0; shape < NUM_SHAPES; shape++) {
        for (size_t count = 1; count <= 130; count++) {
            check_alias_table((rate_shape)shape, count, &seed);
        }
        for (size_t i = 0; i < ARRAY_LENGTH(LARGE); i++) {
            check_alias_table((rate_shape)shape, LARGE[i], &seed);
        }
    }
}
END_TEST

static const double MEANS[] = {1e-12, 1e-3, 0.7, 1, 30, 44.5, 70, 1000.25, 3e5};

START_TEST(tails_are_poisson) {
    for (size_t m = 0; m < ARRAY_LENGTH(MEANS); m++) {
        const long double mean = MEANS[m];
        program_segment segment;
        sampling_plan *plan = plan_of_events(&(rated_effect){MEANS[m], 0}, 1, &segment);
        long double before = 1, worst = 0;
        for (size_t i = 0; i < plan->tails.count; i++) {
            const long double k = segment.least_events + i;
            const long double tail = plan->tails.items[i] * 0x1p-64L;
            const long double exact = expl(k * logl(mean) - mean - lgammal(k + 1));
            worst = fmaxl(worst, fabsl(before - tail - exact) - 1e-10 * exact);
            before = tail;
        }
        ck_assert_msg(before == 0 && worst < 1e-17, "mean %Lg: off by %Lg", mean, worst);
        plan_destroy(plan);
    }
}
END_TEST

START_TEST(the_guide_changes_no_count) {
    const sampler_keys keys = sampler_keys_for(1);
    const program_place place = {0};
    for (size_t m = 0; m < ARRAY_LENGTH(MEANS); m++) {
        program_segment guided;
        sampling_plan *plan = plan_of_events(&(rated_effect){MEANS[m], 0}, 1, &guided);
        const sampler_program program = {.tails = plan->tails.items};
        size_t wrong = 0;
        for (uint64_t block = 0; block < 2000; block++) {
            const uint64_t uniform =
                philox_low_half(philox(keys.events, low_mask(EVENT_PAIR_BITS), block));
            uint32_t more = 0;
            while (uniform < program.tails[more]) {
                more++;
            }
            wrong +=
                count_events(&program, &guided, &keys, &place, block) != guided.least_events + more;
        }
        ck_assert_msg(wrong == 0, "mean %g: %zu counts differ", MEANS[m], wrong);
        plan_destroy(plan);
    }
}
END_TEST

/* Each rare source has a quarter of the least share that a threshold's top 16 bits can give, so it
 * fires only by winning ties. Losing them all would give no faults, and winning them four times as
 * many. */
START_TEST(ties_decide_the_rarest_faults) {
    enum { SOURCES = 256, LIKELY = 16 };
    const double likely = 0.03, rare = -log1p(-2 * likely) / 2 * LIKELY / SOURCES / 65536 / 4;
    const uint64_t shots = 1 << 26;
    double probabilities[SOURCES];
    size_t starts[SOURCES + 1] = {0};
    uint32_t outputs[SOURCES];
    for (uint32_t i = 0; i < SOURCES; i++) {
        probabilities[i] = i < LIKELY ? likely : rare;
        outputs[i] = i;
        starts[i + 1] = i + 1;
    }
    const prism_parity_matrix matrix = {.num_outputs = SOURCES,
                                        .num_sources = SOURCES,
                                        .probabilities = probabilities,
                                        .starts = starts,
                                        .outputs = outputs};
    prism_context *context = test_context(NULL, 0);
    prism_sampler *sampler = NULL;
    ASSERT_OK(prism_sampler_from_matrix(context, &matrix, &sampler));
    uint64_t ones[SOURCES];
    prism_tally tally;
    ASSERT_OK(prism_sampler_count(sampler, &(prism_shots){shots, .seed = 1},
                                  &(prism_count_options){.detector_ones = ones}, &tally));
    double fired = 0;
    for (size_t i = LIKELY; i < SOURCES; i++) {
        fired += (double)ones[i];
    }
    const double trials = (double)shots * (SOURCES - LIKELY);
    ck_assert_msg(fired > 0 && rate_fits(fired, trials, rare),
                  "%.0f faults, where %.1f are expected", fired, trials * rare);
    prism_sampler_destroy(sampler);
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("sampler fault tables",
                    (const TTest *[]){alias_tables_hold_their_rates, tails_are_poisson,
                                      the_guide_changes_no_count, ties_decide_the_rarest_faults,
                                      NULL});
}
