#include "judge.h"

#include "backends/statevector/fit.h"

#include <math.h>

bool rate_fits(double ones, double trials, double probability) {
    /* Chernoff: a count this far out has a probability below exp(-surprise). */
    const double zeros = trials - ones;
    const double surprise = (ones > 0 ? ones * log(ones / (trials * probability)) : 0) +
                            (zeros > 0 ? zeros * log(zeros / (trials * (1 - probability))) : 0);
    return surprise < 21;
}

uint64_t *sample_words(prism_sampler *sampler, prism_shots shots) {
    const size_t stride = (shots.shots + 63) / 64 * sizeof(uint64_t);
    uint64_t *words = zeroed(prism_sampler_get_info(sampler)->num_outputs, stride);
    MUST(prism_sampler_sample(sampler, &shots, PRISM_OUTPUT_MAJOR, (uint8_t *)words, stride));
    return words;
}

static void assert_outputs(prism_sampler *sampler, const prediction *expected, const char *label) {
    ck_assert_msg(prism_sampler_get_info(sampler)->num_outputs == expected->outputs,
                  "there should be %zu outputs in\n%.3000s", expected->outputs, label);
}

/* ---- Few outputs ---- */

static size_t effect_of(const prediction *expected, size_t index) {
    size_t effect = 0;
    for (size_t output = 0; output < expected->outputs; output++) {
        effect |= (predicted_row(expected, output)[index / 64] >> index % 64 & 1) << output;
    }
    return effect;
}

static double *enumerate(const prediction *expected) {
    const size_t size = (size_t)1 << expected->outputs;
    double *before = zeroed(size, sizeof *before);
    before[0] = 1;
    for (size_t site = 0; site < expected->sites; site++) {
        double *after = zeroed(size, sizeof *after), nothing = 1;
        for (size_t index = 0; index < expected->lanes; index++) {
            const lane event = expected->lane_info[index];
            if (event.site == site) {
                const size_t effect = effect_of(expected, index);
                for (size_t outcome = 0; outcome < size; outcome++) {
                    after[outcome ^ effect] += event.probability * before[outcome];
                }
                nothing -= event.probability;
            }
        }
        for (size_t outcome = 0; outcome < size; outcome++) {
            after[outcome] += fmax(nothing, 0) * before[outcome];
        }
        free(before);
        before = after;
    }
    return before;
}

void judge_distribution(prism_sampler *sampler, const prediction *expected, prism_shots shots,
                        const char *label) {
    assert_outputs(sampler, expected, label);
    const size_t size = (size_t)1 << expected->outputs;
    double *means = enumerate(expected), *seen = zeroed(size, sizeof *seen);
    prism_histogram histogram = {0};
    MUST(prism_sampler_histogram(sampler, &shots, &histogram));
    for (size_t i = 0; i < histogram.count; i++) {
        size_t outcome = 0;
        for (size_t bit = 0; bit < expected->outputs; bit++) {
            outcome |= (size_t)bit_of(histogram.outcomes + i * histogram.stride, bit) << bit;
        }
        seen[outcome] += (double)histogram.counts[i];
    }
    prism_histogram_free(&histogram);
    for (size_t outcome = 0; outcome < size; outcome++) {
        const double probability = fmin(means[outcome], 1);
        means[outcome] = probability * (double)shots.shots;
        if (!rate_fits(seen[outcome], (double)shots.shots, probability)) {
            ck_abort_msg("outcome %#zx came %g times, not %g, in\n%.3000s", outcome, seen[outcome],
                         means[outcome], label);
        }
    }
    const pearson_fit fit = pearson_test(seen, means, size);
    ck_assert_msg(fit.is_plausible, "chi-squared is %g with %g degrees of freedom in\n%.3000s",
                  fit.statistic, fit.freedom, label);
    free(means);
    free(seen);
}

/* ---- Many outputs ----
 * A parity of outputs is a row of its lanes, followed by its value in every shot. */

/* Below the lanes of a sketch by so many that no dependence arises by chance. */
enum { BASIS_ROWS = SKETCH_LANES - 64 };

typedef struct basis {
    uint64_t *rows;
    const uint64_t *lanes; /* those that it eliminates */
    size_t pivots[BASIS_ROWS], count;
} basis;

typedef struct trial {
    const prediction *expected;
    const uint64_t *sampled;
    size_t shots, words; /* of a whole parity */
    double *site_flips;
    const char *label;
} trial;

static void add_output(const trial *self, uint64_t *parity, size_t output) {
    const size_t lane_words = self->expected->words, shot_words = self->words - lane_words;
    xor_words(parity, predicted_row(self->expected, output), lane_words);
    xor_words(parity + lane_words, self->sampled + output * shot_words, shot_words);
}

static double probability_of(const trial *self, const uint64_t *parity) {
    const prediction *expected = self->expected;
    double bias = 1;
    /* The first pass adds up each site's lanes, and the second takes each sum once. */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < expected->words; i++) {
            for (uint64_t word = parity[i]; word; word &= word - 1) {
                const lane event = expected->lane_info[64 * i + (size_t)__builtin_ctzll(word)];
                double *flips = &self->site_flips[event.site];
                bias *= pass ? 1 - 2 * fmin(*flips, 1) : 1;
                *flips = pass ? 0 : *flips + event.probability;
            }
        }
    }
    return (1 - bias) / 2;
}

static void check_rate(const trial *self, const uint64_t *parity, const char *what, size_t output) {
    double ones = 0;
    for (size_t i = self->expected->words; i < self->words; i++) {
        ones += __builtin_popcountll(parity[i]);
    }
    const double probability = probability_of(self, parity);
    if (!rate_fits(ones, (double)self->shots, probability)) {
        ck_abort_msg("%s %zu of %zu is 1 in %g of %zu shots, not %g, in\n%.3000s", what, output,
                     self->expected->outputs, ones, self->shots, probability * (double)self->shots,
                     self->label);
    }
}

/* Returns whether earlier parities cancel all of this one's lanes that the basis eliminates. If
 * not, it joins them. A full basis starts afresh. */
static bool eliminate(const trial *self, basis *earlier, uint64_t *parity) {
    for (size_t i = 0; i < earlier->count; i++) {
        if (parity[earlier->pivots[i] / 64] >> earlier->pivots[i] % 64 & 1) {
            xor_words(parity, earlier->rows + i * self->words, self->words);
        }
    }
    for (size_t i = 0; i < self->expected->words; i++) {
        const uint64_t left = parity[i] & earlier->lanes[i];
        if (left) {
            earlier->count %= BASIS_ROWS;
            memcpy(earlier->rows + earlier->count * self->words, parity,
                   self->words * sizeof *parity);
            earlier->pivots[earlier->count++] = 64 * i + (size_t)__builtin_ctzll(left);
            return false;
        }
    }
    return true;
}

static void check_dependent_parities(const trial *self, uint64_t *parity) {
    const size_t bytes = self->words * sizeof *parity;
    uint64_t *uncertain = zeroed(1, bytes);
    memset(uncertain, 0xff, bytes);
    uncertain[0] ^= 1;
    basis fair = {zeroed(BASIS_ROWS, bytes), .lanes = self->expected->fair};
    basis noise = {zeroed(BASIS_ROWS, bytes), .lanes = uncertain};
    for (size_t output = 0; output < self->expected->outputs; output++) {
        memset(parity, 0, bytes);
        add_output(self, parity, output);
        if (eliminate(self, &fair, parity)) {
            check_rate(self, parity, "the parity without fair bits that ends at output", output);
            if (eliminate(self, &noise, parity)) {
                check_rate(self, parity, "the certain parity that ends at output", output);
            }
        }
    }
    free(fair.rows);
    free(noise.rows);
    free(uncertain);
}

static void check_outputs_and_pairs(const trial *self, uint64_t *parity) {
    uint64_t seed = 0;
    for (size_t output = 0; output < self->expected->outputs; output++) {
        memset(parity, 0, self->words * sizeof *parity);
        add_output(self, parity, output);
        check_rate(self, parity, "output", output);
        for (size_t reach = 1; reach <= output; reach *= 8) {
            const size_t other = output - 1 - draw_below(&seed, reach);
            add_output(self, parity, other);
            check_rate(self, parity, "a pair with output", output);
            add_output(self, parity, other);
        }
    }
}

void judge_parities(prism_sampler *sampler, const prediction *expected, prism_shots shots,
                    const char *label) {
    assert_outputs(sampler, expected, label);
    uint64_t *sampled = sample_words(sampler, shots);
    const trial self = {expected,
                        sampled,
                        shots.shots,
                        expected->words + (shots.shots + 63) / 64,
                        zeroed(expected->sites, sizeof(double)),
                        label};
    uint64_t *parity = zeroed(self.words, sizeof *parity);
    check_dependent_parities(&self, parity);
    if (!expected->is_sketch) {
        check_outputs_and_pairs(&self, parity);
    }
    free(parity);
    free(self.site_flips);
    free(sampled);
}

void judge_script(script *source, prism_context *context, prism_record_kind record,
                  prism_reference_kind reference_kind, prism_shots shots) {
    uint64_t seed = shots.seed;
    const uint64_t sweep = test_random(&seed);
    prism_compile_options options = {record, reference_kind, .sweep = (const uint8_t *)&sweep,
                                     .sweep_bits = SWEEP_BITS};
    const size_t outputs = record == PRISM_SAMPLE_DETECTORS
                               ? source->counts.detectors + source->observables
                               : source->counts.records;
    uint8_t *reference = zeroed(outputs / 8 + 1, 1);
    if (reference_kind == PRISM_REFERENCE_GIVEN) {
        for (size_t i = 0; i <= outputs / 8; i++) {
            reference[i] = (uint8_t)test_random(&seed);
        }
        options.reference = reference;
        options.reference_bits = outputs;
    }
    prism_sampler *sampler = script_compile(source, context, options);
    prediction expected = predict_script(source, &options);
    char label[3000];
    (void)snprintf(label, sizeof label, "# seed %zu, record %d, reference %d, sweep %#zx\n%s",
                   (size_t)shots.seed, record, reference_kind, (size_t)sweep % (1 << SWEEP_BITS),
                   source->text);
    if (outputs <= MOST_ENUMERATED_OUTPUTS && !expected.is_sketch) {
        judge_distribution(sampler, &expected, shots, label);
    } else {
        judge_parities(sampler, &expected, shots, label);
    }
    prediction_free(&expected);
    prism_sampler_destroy(sampler);
    free(reference);
}
