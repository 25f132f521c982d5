#include "trial.h"

#include <math.h>

trial *trial_create(char *text, uint64_t seed, bool exact_faults) {
    trial *self = zeroed(1, sizeof *self);
    self->text = text;
    self->steps = steps_read(text);
    self->sweep = draw_below(&seed, 1 << RANDOM_SWEEP_BITS);
    self->endings = oracle_run(&self->steps, (oracle_options){.sweep = self->sweep});
    self->exact_faults = exact_faults;
    if (exact_faults) {
        self->faults = self->endings.items[draw_below(&seed, self->endings.count)].faults;
        self->faults_probability = keep_exact_faults(&self->endings, self->faults);
    }
    (void)snprintf(self->label, sizeof self->label, "# sweep %#zx, exact faults %d\n%s",
                   (size_t)self->sweep, exact_faults ? (int)self->faults : -1, text);
    return self;
}

void trial_destroy(trial *self) {
    steps_free(&self->steps);
    free(self->endings.items);
    free(self->text);
    free(self);
}

prism_compile_options trial_options(const trial *self, prism_record_kind kind) {
    return (prism_compile_options){
        kind,
        kind == PRISM_SAMPLE_MEASUREMENTS ? PRISM_REFERENCE_NOISELESS : PRISM_REFERENCE_NONE,
        .sweep = (const uint8_t *)&self->sweep,
        .sweep_bits = RANDOM_SWEEP_BITS,
        .exact_faults = self->exact_faults,
        .faults = self->faults,
    };
}

void judge_references(const trial *self, prism_record_kind kind, bool likelier,
                      offset_query *offset_of, void *user) {
    const bool measurements = kind == PRISM_SAMPLE_MEASUREMENTS;
    const size_t bits = steps_outputs(&self->steps, measurements ? kind : PRISM_SAMPLE_DETECTORS);
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    prism_compile_options options = trial_options(self, kind);
    options.reference_kind = measurements ? PRISM_REFERENCE_NONE : PRISM_REFERENCE_NOISELESS;
    const uint64_t noiseless = offset_of(user, &options);
    assert_noiseless_shot(&self->steps, kind, noiseless, mask, likelier, self->label);

    uint64_t seed = self->steps.steps.count;
    const uint64_t given = test_random(&seed);
    options.reference_kind = PRISM_REFERENCE_GIVEN;
    options.reference = (const uint8_t *)&given;
    options.reference_bits = bits;
    if (offset_of(user, &options) != ((given & mask) ^ (measurements ? noiseless : 0))) {
        ck_abort_msg("a given reference is misapplied to record kind %d of\n%s", kind, self->label);
    }
}

prism_context *device_context(void) {
    static prism_context *shared;
    if (!test_on_real_gpu()) {
        return test_context(NULL, 0);
    }
    shared = shared ? shared : test_context(NULL, 0);
    return prism_context_retain(shared);
}

prism_circuit *parsed(const char *text) {
    prism_circuit *circuit = NULL;
    if (prism_circuit_parse(text, strlen(text), "trial", &circuit) != PRISM_OK) {
        ck_abort_msg("%s, in\n%.3000s", prism_last_error(), text);
    }
    return circuit;
}

prism_sampler *compiled(prism_context *context, const char *text, prism_compile_options options) {
    prism_circuit *circuit = parsed(text);
    prism_sampler *sampler = NULL;
    if (prism_sampler_compile(context, circuit, &options, &sampler) != PRISM_OK) {
        ck_abort_msg("%s, in\n%.3000s", prism_last_error(), text);
    }
    prism_circuit_destroy(circuit);
    return sampler;
}

golden plain_shots(const char *text, prism_compile_options options, prism_shots shots) {
    prism_context *plain = plain_context();
    prism_sampler *sampler = compiled(plain, text, options);
    golden truth = golden_create(sampler, shots);
    truth.rounding = 1e-12;
    prism_sampler_destroy(sampler);
    prism_context_release(plain);
    return truth;
}

static void assert_shape(const golden *drawn, const simple_circuit *circuit, prism_record_kind kind,
                         const char *label) {
    if (drawn->outputs != steps_outputs(circuit, kind) || drawn->values != circuit->values) {
        ck_abort_msg("%zu bits and %zu values are wrong for record kind %d of\n%.3000s",
                     drawn->outputs, drawn->values, kind, label);
    }
}

static void assert_discards(const trial *self, prism_record_kind kind, const uint8_t *reported) {
    uint64_t differing = 0;
    for (size_t i = 0; kind != PRISM_SAMPLE_MEASUREMENTS && i < self->steps.discards.count; i++) {
        differing ^= UINT64_C(1) << self->steps.discards.items[i];
    }
    for (size_t i = 0; reported && i < self->steps.detectors; i++) {
        differing ^= (uint64_t)bit_of(reported, i) << i;
    }
    if (differing) {
        ck_abort_msg("the wrong detectors are always postselected in\n%s", self->label);
    }
}

void judge_outcomes(const trial *self, prism_context *context, prism_record_kind kind,
                    prism_shots shots) {
    prism_sampler *sampler = compiled(context, self->text, trial_options(self, kind));
    const double reported = prism_sampler_get_info(sampler)->exact_faults_probability;
    if (self->exact_faults && !(fabs(reported / self->faults_probability - 1) < 1e-11)) {
        ck_abort_msg("the faults have probability %.15g, not %.15g, in\n%s",
                     self->faults_probability, reported, self->label);
    }
    assert_discards(self, kind, prism_sampler_get_info(sampler)->always_postselected);
    const golden drawn = golden_create(sampler, shots);
    assert_shape(&drawn, &self->steps, kind, self->label);
    ledger book = ledger_expecting(&self->steps, &self->endings, kind);
    for (size_t shot = 0; shot < shots.shots; shot++) {
        uint64_t bits = 0;
        memcpy(&bits, drawn.rows + shot * drawn.row_bytes, drawn.row_bytes);
        ledger_see(&book, bits, drawn.expectations + shot * drawn.values, 1);
    }
    ledger_assert_plausible(&book, shots.shots, self->label);
    free(book.entries.items);
    free(drawn.rows);
    prism_sampler_destroy(sampler);
}

/* ---- Replay ----
 * A record less its chance has mean 0, also when it takes a sign that earlier records decide. */

typedef enum wager { ON_ONE, ON_LIKELIER, ON_PREVIOUS, ON_DISTANT, WAGERS } wager;

typedef struct winnings {
    double sums[WAGERS], variance;
} winnings;

static void settle(winnings *purse, const uint8_t *records, size_t index, double chance) {
    const bool bets[WAGERS] = {true, chance > 0.5, index > 0 && bit_of(records, index - 1),
                               index > 0 && bit_of(records, index / 2)};
    for (wager kind = 0; kind < WAGERS; kind++) {
        purse->sums[kind] += (bets[kind] ? 1 : -1) * (bit_of(records, index) - chance);
    }
    purse->variance += chance * (1 - chance);
}

/* Bernstein: a fair sum goes so far with a probability of about exp(-24). */
static void assert_fair(const winnings *purse, size_t index, const char *text) {
    for (wager kind = 0; kind < WAGERS; kind++) {
        if (fabs(purse->sums[kind]) > sqrt(48 * purse->variance) + 16) {
            ck_abort_msg("wager %d on record %zu wins %g with variance %g in\n%.3000s", kind, index,
                         purse->sums[kind], purse->variance, text);
        }
    }
}

/* `purses` has one for each record, and one for all together. */
static void replay(const simple_circuit *circuit, const golden *drawn, size_t shot,
                   winnings *purses, const char *text) {
    const uint8_t *row = drawn->rows + shot * drawn->row_bytes;
    uint8_t *records = zeroed(drawn->row_bytes, 1), *outputs = zeroed(drawn->row_bytes, 1);
    for (size_t i = 0; i < circuit->records; i++) {
        records[i / 8] |= bit_of(row, drawn->outputs - circuit->records + i) << i % 8;
    }
    steps_add_outputs(circuit, PRISM_SAMPLE_EVERYTHING, records, outputs);
    if (memcmp(outputs, row, drawn->row_bytes) != 0) {
        ck_abort_msg("shot %zu has detectors that its records belie, in\n%.3000s", shot, text);
    }
    double *chances = zeroed(circuit->records, sizeof *chances);
    const ending_list endings =
        oracle_run(circuit, (oracle_options){.records = records, .chances = chances});
    bool possible = false;
    for (size_t i = 0; i < endings.count; i++) {
        possible |= values_agree(endings.items[i].values,
                                 drawn->expectations + shot * drawn->values, drawn->values);
    }
    if (!possible) {
        ck_abort_msg("shot %zu has impossible %s in\n%.3000s", shot,
                     endings.count ? "expectations" : "records", text);
    }
    for (size_t i = 0; i < circuit->records; i++) {
        settle(&purses[i], records, i, chances[i]);
        settle(&purses[circuit->records], records, i, chances[i]);
    }
    free(endings.items);
    free(chances);
    free(outputs);
    free(records);
}

uint32_t judge_by_replay(prism_context *context, const char *text, prism_shots shots) {
    const prism_compile_options raw = {.record = PRISM_SAMPLE_EVERYTHING,
                                       .reference_kind = PRISM_REFERENCE_NONE};
    prism_sampler *sampler = compiled(context, text, raw);
    const uint32_t peak = prism_sampler_get_info(sampler)->peak_active_qubits;
    const golden drawn = golden_create(sampler, shots);
    simple_circuit circuit = steps_read(text);
    assert_shape(&drawn, &circuit, raw.record, text);
    winnings *purses = zeroed(circuit.records + 1, sizeof *purses);
    for (size_t shot = 0; shot < shots.shots; shot++) {
        replay(&circuit, &drawn, shot, purses, text);
    }
    for (size_t i = 0; i <= circuit.records; i++) {
        assert_fair(&purses[i], i, text);
    }
    free(purses);
    steps_free(&circuit);
    free(drawn.rows);
    prism_sampler_destroy(sampler);
    return peak;
}
