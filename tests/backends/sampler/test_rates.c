/* How closely faults keep to their probabilities, and that shots know nothing of each other. */
#include "judge.h"
#include "specimens.h"

static void assert_rate(double ones, double trials, double probability, const char *what,
                        double detail) {
    if (!rate_fits(ones, trials, probability)) {
        ck_abort_msg("%s (%g): %.0f of %.0f, where %.1f are expected", what, detail, ones, trials,
                     probability * trials);
    }
}

static prism_sampler *compile_and_destroy(script *source, prism_context *context) {
    prism_sampler *sampler = script_compile(source, context, (prism_compile_options){0});
    script_destroy(source);
    return sampler;
}

/* The caller frees the count of ones for each output. */
static uint64_t *count_ones(prism_sampler *sampler, uint64_t shots) {
    uint64_t *ones = zeroed(prism_sampler_get_info(sampler)->num_outputs, sizeof *ones);
    prism_tally tally;
    ASSERT_OK(prism_sampler_count(sampler, &(prism_shots){shots, .seed = 1},
                                  &(prism_count_options){.detector_ones = ones}, &tally));
    return ones;
}

/* X or Y and never Z, which no independent errors can imitate. */
static void add_exclusive_flip(script *source, double p) {
    const channel noise = {
        "PAULI_CHANNEL_1", {p / 4, 3 * p / 4, 0}, 3, .outcomes = {0, p / 4, 3 * p / 4}};
    script_channel(source, &noise, 0, 0);
}

/* A site flips one output with probability p. An exclusive one then mostly flips a second. */
static script *flips_script(size_t sites, double p, bool exclusive) {
    script *source = script_create(2);
    for (size_t i = 0; i < sites && !exclusive; i++) {
        script_measure(source, "MPAD", (product){0}, false, p);
    }
    for (size_t i = 0; i < sites && exclusive; i++) {
        const channel noise = {
            "HERALDED_PAULI_CHANNEL_1", {p / 4, 3 * p / 4}, 4, {p / 4, 3 * p / 4}, true};
        script_channel(source, &noise, 0, 0);
        script_measure(source, "MR", single(0, PRISM_PAULI_Z), false, 0);
    }
    return source;
}

START_TEST(every_size_of_probability) {
    static const double SIZES[] = {0,    1e-5, 1e-3, 0.01, 0.02, 0.04,  0.08,     0.15, 1.0 / 3,
                                   0.49, 0.5,  0.51, 0.75, 0.95, 0.999, 1 - 1e-5, 1};
    enum { SITES = 50 };
    const uint64_t shots = test_on_standin() ? 1 << 12 : 1 << 21;
    prism_context *context = test_context(NULL, 0);
    for (size_t i = 0; i < 2 * ARRAY_LENGTH(SIZES); i++) {
        const double p = SIZES[i / 2];
        const size_t per_site = 1 + i % 2;
        prism_sampler *sampler = compile_and_destroy(flips_script(SITES, p, i % 2), context);
        uint64_t *ones = count_ones(sampler, shots);
        for (size_t bit = 0; bit < per_site; bit++) {
            const double rate = bit ? 3 * p / 4 : p;
            double sum = 0;
            for (size_t output = bit; output < SITES * per_site; output += per_site) {
                assert_rate((double)ones[output], (double)shots, rate, "one site", p);
                sum += (double)ones[output];
            }
            assert_rate(sum, (double)(SITES * shots), rate, "all sites", p);
        }
        free(ones);
        prism_sampler_destroy(sampler);
    }
    prism_context_release(context);
}
END_TEST

/* A 32-bit threshold would make the rate 0, or more than twice too high. Every site has an effect
 * of its own, which always includes output 0, so that none can be merged with another. */
static void check_tiny_rate(prism_context *context, bool exclusive, double neighbours) {
    enum { BITS = 11, SITES = 1 << BITS };
    const uint64_t shots = UINT64_C(1) << (test_on_real_gpu() ? 33 : 29);
    script *source = script_create(BITS + 3);
    script_gate(source, (placed_gate){PRISM_GATE_XCX, 0, BITS + 1});
    for (uint32_t site = 1; site < SITES; site++) {
        script_gate(source, (placed_gate){PRISM_GATE_CX, 0, 1 + (uint32_t)__builtin_ctz(site)});
        if (exclusive) {
            add_exclusive_flip(source, 1e-10);
        } else {
            script_error(source, (prism_pauli_term){0, PRISM_PAULI_X}, 1e-10);
        }
    }
    script_gate(source, (placed_gate){PRISM_GATE_CX, 0, BITS});
    script_gate(source, (placed_gate){PRISM_GATE_XCX, 0, BITS + 1});
    for (uint32_t qubit = 0; qubit < BITS + 2; qubit++) {
        script_measure(source, "M", single(qubit, PRISM_PAULI_Z), false, 0);
    }
    script_measure(source, "MPAD", (product){0}, false, neighbours);
    prism_sampler *sampler = compile_and_destroy(source, context);
    uint64_t *ones = count_ones(sampler, shots);
    assert_rate((double)ones[0], (double)shots, (SITES - 1) * 1e-10, "tiny", neighbours);
    assert_rate((double)ones[BITS + 2], (double)shots, neighbours, "beside tiny", neighbours);
    free(ones);
    prism_sampler_destroy(sampler);
}

START_TEST(one_in_ten_billion) {
    prism_context *context = test_context(NULL, 0);
    for (int variant = 0; variant < 4; variant++) {
        check_tiny_rate(context, variant % 2, variant < 2 ? 0 : 0.01);
    }
    prism_context_release(context);
}
END_TEST

static double count_differences(const uint64_t *a, const uint64_t *b, size_t words) {
    double differences = 0;
    for (size_t i = 0; i < words; i++) {
        differences += __builtin_popcountll(a[i] ^ b[i]);
    }
    return differences;
}

/* Two runs share no shot here, so their bits differ as often as independent ones do. */
static void check_unrelated(prism_sampler *sampler, size_t outputs, double p) {
    const uint64_t shots = test_on_standin() ? 1 << 12 : 1 << 16, one = 1;
    const prism_shots others[] = {{shots, .seed = 1},
                                  {shots, .seed = one << 32},
                                  {shots, .seed = one << 63},
                                  {shots, .first_shot = shots},
                                  {shots, .first_shot = one << 32},
                                  {shots, .first_shot = one << 37},
                                  {shots, .first_shot = one << 44},
                                  {shots, .first_shot = shots, .seed = 1}};
    uint64_t *base = sample_words(sampler, (prism_shots){.shots = shots});
    for (size_t i = 0; i < ARRAY_LENGTH(others); i++) {
        uint64_t *other = sample_words(sampler, others[i]);
        assert_rate(count_differences(base, other, outputs * shots / 64), (double)(outputs * shots),
                    2 * p * (1 - p), "differences from another run", (double)i);
        free(other);
    }
    free(base);
}

/* Within one run: no place in a word or a tile is special, and shots at any distance are unrelated.
 */
static void check_places(prism_sampler *sampler, size_t outputs, double p) {
    const size_t shots = test_on_standin() ? 1 << 13 : 1 << 16, bits = outputs * shots;
    uint64_t *words = sample_words(sampler, (prism_shots){shots, .seed = 2});
    const uint8_t *bytes = (const uint8_t *)words;
    for (size_t distance = 1; distance <= 2 * shots; distance *= 2) {
        double differences = 0;
        for (size_t i = 0; i < bits; i++) {
            differences += (i & distance) && bit_of(bytes, i) != bit_of(bytes, i - distance);
        }
        assert_rate(differences, (double)bits / 2, 2 * p * (1 - p), "differences at a distance",
                    (double)distance);
    }
    enum { PLACES = 4096 };
    for (size_t place = 0; place < PLACES; place++) {
        double ones = 0;
        for (size_t i = place; i < bits; i += PLACES) {
            ones += bit_of(bytes, i);
        }
        assert_rate(ones, (double)bits / PLACES, p, "ones at a place", (double)place);
    }
    free(words);
}

START_TEST(seeds_and_shots_are_unrelated) {
    static const double SIZES[] = {0.5, 0.3, 0.01, 0.01};
    enum { OUTPUTS = 64 };
    prism_context *context = test_context(NULL, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(SIZES); i++) {
        const double p = SIZES[i];
        script *source = flips_script(i < 3 ? OUTPUTS : 0, p, false);
        /* A loop's turns must differ too. A herald's flip of the qubit is seen at the very end. */
        if (i == 3) {
            script_repeat(source, OUTPUTS);
            script_channel(source,
                           &(channel){"HERALDED_ERASE", {p}, 1, {p / 4, p / 4, p / 4, p / 4}, true},
                           0, 0);
            script_keep_folded(source);
            script_end_repeat(source);
            script_measure(source, "M", single(0, PRISM_PAULI_Z), false, 0);
        }
        prism_sampler *sampler = compile_and_destroy(source, context);
        check_unrelated(sampler, OUTPUTS, p);
        check_places(sampler, OUTPUTS, p);
        prism_sampler_destroy(sampler);
    }
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    /* The stand-in is too slow for so many shots. */
    return suite_of("sampler rates",
                    (const TTest *[]){every_size_of_probability, seeds_and_shots_are_unrelated,
                                      test_on_standin() ? NULL : one_in_ten_billion, NULL});
}
