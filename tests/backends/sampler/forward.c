#include "forward.h"

#include "backends/stabilizer/pauli_map.h"

typedef struct walk {
    const prism_compile_options *options;
    prediction result;
    textbook noiseless;
    uint64_t *frame;   /* an X row and a Z row for each qubit */
    uint64_t *records; /* their flips */
    bool *noiseless_records;
    uint64_t *scratch; /* four rows */
    size_t num_records, num_detectors, first_observable;
    size_t parity; /* the detector or observable that is being written */
    size_t channel_site, chain_site;
    double chain_silent; /* the probability that no link has happened */
    uint64_t sketch_seed;
} walk;

static prediction prediction_create(size_t outputs, size_t sources) {
    prediction self = {.outputs = outputs, .lanes = 1, .is_sketch = sources > MOST_EXACT_LANES};
    self.words = self.is_sketch ? SKETCH_LANES / 64 : sources / 64 + 1;
    self.rows = zeroed(outputs, self.words * sizeof *self.rows);
    self.fair = zeroed(self.words, sizeof *self.fair);
    self.lane_info = zeroed(64 * self.words, sizeof *self.lane_info);
    self.lane_info[0] = (lane){self.sites++, 1};
    if (self.is_sketch) {
        memset(self.fair, 0xff, self.words * sizeof *self.fair);
        self.fair[0] ^= 1;
    }
    return self;
}

void prediction_free(prediction *self) {
    free(self->rows);
    free(self->fair);
    free(self->lane_info);
}

/* Writes the row of a new event. */
static void new_event(prediction *self, lane event, uint64_t *seed, uint64_t *row) {
    memset(row, 0, self->words * sizeof *row);
    if (event.probability == 0 || event.probability == 1) {
        row[0] = event.probability == 1;
    } else if (self->is_sketch) {
        for (size_t i = 0; i < self->words; i++) {
            row[i] = test_random(seed) & self->fair[i];
        }
    } else {
        row[self->lanes / 64] = UINT64_C(1) << self->lanes % 64;
        self->lane_info[self->lanes++] = event;
    }
}

static uint64_t *frame_row(const walk *self, uint32_t qubit, unsigned is_z) {
    return self->frame + (2 * (size_t)qubit + is_z) * self->result.words;
}

static uint64_t *record_row(const walk *self, uint64_t lookback) {
    return self->records + (self->num_records - lookback) * self->result.words;
}

static void apply_in_lanes(walk *self, const product *paulis, const uint64_t *lanes) {
    for (size_t i = 0; i < 2 * paulis->count; i++) {
        const prism_pauli_term term = paulis->terms[i / 2];
        if (term.pauli >> i % 2 & 1) {
            xor_words(frame_row(self, term.qubit, i % 2), lanes, self->result.words);
        }
    }
}

static void add_anticommuting_lanes(const walk *self, const product *paulis, uint64_t *lanes) {
    for (size_t i = 0; i < 2 * paulis->count; i++) {
        const prism_pauli_term term = paulis->terms[i / 2];
        if (term.pauli >> i % 2 & 1) {
            xor_words(lanes, frame_row(self, term.qubit, 1 - i % 2), self->result.words);
        }
    }
}

/* Leaves the event's row in the scratch space. */
static void maybe_apply(walk *self, const product *paulis, size_t site, double probability) {
    new_event(&self->result, (lane){site, probability}, &self->sketch_seed, self->scratch);
    apply_in_lanes(self, paulis, self->scratch);
}

static void randomise(walk *self, const product *stabilizer) {
    maybe_apply(self, stabilizer, self->result.sites++, 0.5);
    for (size_t i = 0; i < self->result.words; i++) {
        self->result.fair[i] |= self->scratch[i];
    }
}

static pauli_product view(const product *paulis) {
    return (pauli_product){paulis->terms, paulis->count};
}

static void apply_gate(walk *self, placed_gate gate) {
    textbook_apply(&self->noiseless, &gate, 1);
    const size_t words = self->result.words;
    const unsigned rows = gate.a == gate.b ? 2 : 4;
    for (unsigned i = 0; i < rows; i++) {
        uint64_t *row = frame_row(self, i < 2 ? gate.a : gate.b, i % 2);
        memcpy(self->scratch + i * words, row, words * sizeof *row);
        memset(row, 0, words * sizeof *row);
    }
    for (unsigned i = 0; i < rows; i++) {
        const unsigned image = pauli_map_of(gate.gate)->image[1U << i];
        const product paulis = {{{gate.a, image % 4}, {gate.b, image / 4 % 4}}, 2};
        apply_in_lanes(self, &paulis, self->scratch + i * words);
    }
}

static void apply_phase(walk *self, const step *now) {
    textbook_product_phase(&self->noiseless, view(&now->paulis), now->inverted);
    memset(self->scratch, 0, self->result.words * sizeof *self->scratch);
    add_anticommuting_lanes(self, &now->paulis, self->scratch);
    apply_in_lanes(self, &now->paulis, self->scratch);
}

static bool measure_noiseless(walk *self, const product *paulis) {
    return textbook_measure(&self->noiseless, view(paulis), false) & PRISM_RECORD_ONE;
}

static void measure(walk *self, const step *now) {
    self->noiseless_records[self->num_records++] =
        measure_noiseless(self, &now->paulis) != now->inverted;
    add_anticommuting_lanes(self, &now->paulis, record_row(self, 1));
    randomise(self, &now->paulis);
}

static void reset(walk *self, const product *basis) {
    const prism_pauli_term term = basis->terms[0];
    if (measure_noiseless(self, basis)) {
        const prism_pauli other = term.pauli == PRISM_PAULI_X ? PRISM_PAULI_Z : PRISM_PAULI_X;
        textbook_apply_pauli(&self->noiseless, other, term.qubit);
    }
    memset(frame_row(self, term.qubit, 0), 0, 2 * self->result.words * sizeof *self->frame);
    randomise(self, basis);
}

static void feed_back(walk *self, const step *now) {
    if (self->noiseless_records[self->num_records - now->number]) {
        const prism_pauli_term term = now->paulis.terms[0];
        textbook_apply_pauli(&self->noiseless, term.pauli, term.qubit);
    }
    apply_in_lanes(self, &now->paulis, record_row(self, now->number));
}

static void include(walk *self, const step *now) {
    if (self->options->record != PRISM_SAMPLE_DETECTORS) {
        return;
    }
    uint64_t *row = predicted_row(&self->result, self->parity);
    add_anticommuting_lanes(self, &now->paulis, row);
    if (now->number) {
        xor_words(row, record_row(self, now->number), self->result.words);
        row[0] ^= self->options->reference_kind != PRISM_REFERENCE_NOISELESS &&
                  self->noiseless_records[self->num_records - now->number];
    }
}

static void take_step(walk *self, const step *now) {
    switch (now->kind) {
    case STEP_GATE:
        apply_gate(self, now->gate);
        break;
    case STEP_PHASE:
        apply_phase(self, now);
        break;
    case STEP_RECORD:
        measure(self, now);
        break;
    case STEP_RESET:
        reset(self, &now->paulis);
        break;
    case STEP_FEEDBACK:
        feed_back(self, now);
        break;
    case STEP_SWEEP:
        maybe_apply(self, &now->paulis, 0,
                    now->number < self->options->sweep_bits &&
                        bit_of(self->options->sweep, now->number));
        break;
    case STEP_CHANNEL:
        self->channel_site = self->result.sites++;
        break;
    case STEP_OUTCOME:
        maybe_apply(self, &now->paulis, self->channel_site, now->probability);
        if (now->inverted) {
            xor_words(record_row(self, 1), self->scratch, self->result.words);
        }
        break;
    case STEP_CHAIN:
        self->chain_site = self->result.sites++;
        self->chain_silent = 1;
        break;
    case STEP_LINK:
        maybe_apply(self, &now->paulis, self->chain_site, self->chain_silent * now->probability);
        self->chain_silent *= 1 - now->probability;
        break;
    case STEP_DETECTOR:
        self->parity = self->num_detectors++;
        break;
    case STEP_OBSERVABLE:
        self->parity = self->first_observable + now->number;
        break;
    case STEP_INCLUDE:
        include(self, now);
        break;
    case STEP_REPEAT:
        break;
    }
}

static void take_steps(walk *self, const step *steps, size_t count) {
    for (size_t i = 0; i < count; i += 1 + steps[i].length) {
        take_step(self, &steps[i]);
        for (uint64_t turn = 0; steps[i].kind == STEP_REPEAT && turn < steps[i].number; turn++) {
            take_steps(self, &steps[i + 1], steps[i].length);
        }
    }
}

static void add_reference(prediction *self, const uint8_t *reference) {
    for (size_t output = 0; reference && output < self->outputs; output++) {
        *predicted_row(self, output) ^= bit_of(reference, output);
    }
}

prediction predict_script(const script *source, const prism_compile_options *options) {
    const script_counts counts = source->counts;
    const bool detectors = options->record == PRISM_SAMPLE_DETECTORS;
    walk self = {
        .options = options,
        .result = prediction_create(
            detectors ? counts.detectors + source->observables : counts.records, counts.sources),
        .noiseless = textbook_create(source->qubits),
        .noiseless_records = zeroed(counts.records, sizeof(bool)),
        .first_observable = counts.detectors,
    };
    const size_t row_bytes = self.result.words * sizeof *self.frame;
    self.frame = zeroed(2 * (size_t)source->qubits, row_bytes);
    self.records = zeroed(counts.records, row_bytes);
    self.scratch = zeroed(4, row_bytes);
    for (uint32_t qubit = 0; qubit < source->qubits; qubit++) {
        const product stabilizer = single(qubit, PRISM_PAULI_Z);
        randomise(&self, &stabilizer);
    }
    take_step(&self, &(step){.kind = STEP_CHAIN});
    take_steps(&self, source->steps.items, source->steps.count);

    for (size_t i = 0; !detectors && i < counts.records; i++) {
        uint64_t *row = predicted_row(&self.result, i);
        memcpy(row, record_row(&self, counts.records - i), row_bytes);
        row[0] ^= options->reference_kind == PRISM_REFERENCE_NOISELESS && self.noiseless_records[i];
    }
    add_reference(&self.result, options->reference);
    textbook_free(&self.noiseless);
    free(self.noiseless_records);
    free(self.frame);
    free(self.records);
    free(self.scratch);
    return self.result;
}

prediction predict_matrix(const prism_parity_matrix *matrix) {
    prediction self = prediction_create(matrix->num_outputs, matrix->num_sources);
    uint64_t *event = zeroed(self.words, sizeof *event), seed = 0;
    for (size_t j = 0; j < matrix->num_sources; j++) {
        new_event(&self, (lane){self.sites++, matrix->probabilities[j]}, &seed, event);
        for (size_t i = matrix->starts[j]; i < matrix->starts[j + 1]; i++) {
            xor_words(predicted_row(&self, matrix->outputs[i]), event, self.words);
        }
    }
    add_reference(&self, matrix->reference);
    free(event);
    return self;
}
