#include "random_script.h"

#include "backends/stabilizer/pauli_map.h"

recipe any_moves(uint64_t seed, uint32_t qubits) {
    return (recipe){seed,         qubits,          {8, 1, 2, 6, 3, 5, 1, 3, 4, 2},
                    .reach = 6,   .certain = 0.15, .strong = 0.6,
                    .faint = 0.02};
}

static uint32_t below(recipe *style, uint64_t bound) {
    return draw_below(&style->seed, bound);
}

static double draw_probability(recipe *style) {
    /* Among them are those that mix one bit, one qubit and two qubits fully. */
    static const double NOTABLE[] = {0.5, 0.75, 0.9375, 0.03, 0.06, 0.125, 0.25, 0.49, 0.97, 0.999};
    const double kind = test_uniform(&style->seed), uniform = test_uniform(&style->seed);
    if (kind < style->certain) {
        return uniform < 0.7;
    }
    if (kind < style->certain + style->strong) {
        return below(style, 3) ? NOTABLE[below(style, ARRAY_LENGTH(NOTABLE))] : uniform;
    }
    return uniform * style->faint;
}

/* From `least` to `most` terms, all in `basis` unless that is the identity. */
static product draw_product(recipe *style, size_t least, size_t most, prism_pauli basis) {
    most = most < style->qubits ? most : style->qubits;
    product paulis = {.count = least + below(style, most - least + 1)};
    for (size_t i = 0; i < paulis.count;) {
        const uint32_t qubit = below(style, style->qubits);
        bool fresh = true;
        for (size_t j = 0; j < i; j++) {
            fresh &= paulis.terms[j].qubit != qubit;
        }
        paulis.terms[i] = (prism_pauli_term){qubit, basis ? basis : draw_basis(&style->seed)};
        i += fresh;
    }
    return paulis;
}

static prism_pauli allowed_basis(const recipe *style) {
    return style->classical ? PRISM_PAULI_Z : PRISM_PAULI_I;
}

static uint64_t draw_lookback(const script *self, recipe *style) {
    const uint64_t most = below(style, 2) ? style->reach : 2;
    return 1 + below(style, most < self->counts.records ? most : self->counts.records);
}

static void add_gate(script *self, recipe *style) {
    static const prism_clifford CLASSICAL[] = {PRISM_GATE_CX,     PRISM_GATE_XCZ,  PRISM_GATE_CY,
                                               PRISM_GATE_CXSWAP, PRISM_GATE_SWAP, PRISM_GATE_CZ};
    const product pair = draw_product(style, 2, 2, PRISM_PAULI_I);
    const uint32_t a = pair.terms[0].qubit, b = pair.terms[1].qubit;
    placed_gate gate =
        below(style, 2) ? draw_single(&style->seed, a) : draw_pair(&style->seed, a, b);
    if (style->classical) {
        gate = (placed_gate){CLASSICAL[below(style, ARRAY_LENGTH(CLASSICAL))], a, b};
    }
    script_gate(self, gate);
}

static void add_measurement(script *self, recipe *style) {
    static const char *const NAMES[][4] = {
        {"", "MX", "M", "MY"}, {"", "MRX", "MR", "MRY"}, {"", "MXX", "MZZ", "MYY"}};
    const prism_pauli basis = style->classical ? PRISM_PAULI_Z : draw_basis(&style->seed);
    const double noise = below(style, 2) ? draw_probability(style) : 0;
    const bool inverted = below(style, 3) == 0;
    const uint32_t form = below(style, 9) / 2;
    if (form < 3) {
        const size_t terms = form == 2 ? 2 : 1;
        script_measure(self, NAMES[form][basis], draw_product(style, terms, terms, basis), inverted,
                       noise);
    } else if (form == 3) {
        script_measure(self, "MPP", draw_product(style, 1, MAX_TERMS, allowed_basis(style)),
                       inverted, noise);
    } else {
        script_measure(self, "MPAD", (product){0}, inverted, noise);
    }
}

/* Shares a probability among all, some or one of the arguments. Channels with few outcomes mostly
 * have no form as independent errors. */
static channel draw_general_channel(recipe *style, const char *name, size_t count, bool heralded) {
    channel noise = {name, .num_arguments = count, .heralded = heralded};
    const double total = draw_probability(style);
    const uint32_t density = style->certain == 1 ? 0 : below(style, 3);
    double weights[15] = {0}, sum = 1;
    for (size_t i = 0; i < count; i++) {
        weights[i] = below(style, 2) < density ? test_uniform(&style->seed) : 0;
        sum += weights[i];
    }
    weights[below(style, count)] += 1;
    for (size_t i = 0; i < count; i++) {
        noise.outcomes[i + !heralded] = noise.arguments[i] = total * weights[i] / sum;
    }
    return noise;
}

static void add_channel(script *self, recipe *style) {
    const product pair = draw_product(style, 2, 2, PRISM_PAULI_I);
    const uint32_t a = pair.terms[0].qubit, b = pair.terms[below(style, 2)].qubit;
    const uint32_t form = below(style, style->certain == 1 ? 2 : 3);
    if (form == 0) {
        script_error(self, pair.terms[0], draw_probability(style));
    } else if (form == 1) {
        const channel noise = a == b ? draw_general_channel(style, "PAULI_CHANNEL_1", 3, false)
                                     : draw_general_channel(style, "PAULI_CHANNEL_2", 15, false);
        script_channel(self, &noise, a, b);
    } else {
        script_depolarize(self, a, b, draw_probability(style));
    }
}

static void add_herald(script *self, recipe *style) {
    const uint32_t qubit = below(style, style->qubits);
    const double p = draw_probability(style);
    channel noise = {"HERALDED_ERASE", {p}, 1, {p / 4, p / 4, p / 4, p / 4}, true};
    if (style->certain == 1 || below(style, 2)) {
        noise = draw_general_channel(style, "HERALDED_PAULI_CHANNEL_1", 4, true);
    }
    script_channel(self, &noise, qubit, qubit);
}

static void add_control(script *self, recipe *style) {
    const prism_pauli_term term = draw_product(style, 1, 1, PRISM_PAULI_I).terms[0];
    const bool sweep = self->counts.records == 0 || below(style, 4) == 0;
    const uint64_t number = sweep ? below(style, SWEEP_BITS + 2) : draw_lookback(self, style);
    script_control(self, sweep ? STEP_SWEEP : STEP_FEEDBACK, number, term, below(style, 2));
}

static void add_correlated(script *self, recipe *style) {
    for (uint32_t links = 1 + below(style, 2); links > 0; links--) {
        const product paulis = draw_product(style, 1, 3, PRISM_PAULI_I);
        const double probability = draw_probability(style);
        const bool is_else = below(style, 5) < 3 && (self->in_chain || style->crossing_chains);
        script_correlated(self, paulis, probability, is_else);
    }
}

static void add_detector(script *self, recipe *style) {
    uint64_t lookbacks[3];
    const size_t count = self->counts.records && below(style, 20) ? 1 + below(style, 3) : 0;
    for (size_t i = 0; i < count; i++) {
        lookbacks[i] = draw_lookback(self, style);
    }
    script_detector(self, lookbacks, count);
}

static void add_observable(script *self, recipe *style) {
    const product paulis =
        draw_product(style, 0, style->pauli_observables ? 2 : 0, allowed_basis(style));
    const uint64_t lookback = self->counts.records ? draw_lookback(self, style) : 0;
    script_observable(self, below(style, SCRIPT_OBSERVABLES), lookback, paulis);
}

static void add_phase(script *self, recipe *style) {
    const uint32_t flags = below(style, 4);
    script_phase(self, draw_product(style, 1, MAX_TERMS, allowed_basis(style)), flags & 1,
                 flags & 2);
}

static void add_reset(script *self, recipe *style) {
    script_reset(self, draw_product(style, 1, 1, allowed_basis(style)).terms[0]);
}

void add_move(script *self, recipe *style, move_kind kind) {
    static void (*const MOVES[MOVE_KINDS])(script *, recipe *) = {
        add_gate,    add_phase,  add_reset,      add_measurement, add_control,
        add_channel, add_herald, add_correlated, add_detector,    add_observable};
    MOVES[kind](self, style);
}

void add_moves(script *self, recipe *style, size_t count) {
    unsigned total = 0;
    for (move_kind kind = 0; kind < MOVE_KINDS; kind++) {
        total += style->weights[kind];
    }
    for (size_t i = 0; i < count; i++) {
        move_kind kind = 0;
        for (unsigned left = below(style, total); left >= style->weights[kind]; kind++) {
            left -= style->weights[kind];
        }
        add_move(self, style, kind);
    }
}

void add_echo(script *self, recipe *style, size_t layers, size_t moves) {
    const size_t width = style->qubits, half = layers * width;
    placed_gate *gates = zeroed(half, sizeof *gates);
    for (size_t layer = 0; layer < layers; layer++) {
        draw_layer(&style->seed, style->qubits, gates + layer * width);
    }
    for (size_t layer = 0, i = 0; layer < 2 * layers; layer++) {
        for (; i < (layer + 1) * width; i++) {
            placed_gate gate = gates[i < half ? i : 2 * half - 1 - i];
            gate.gate = i < half ? gate.gate : inverse_gate(gate.gate);
            script_gate(self, gate);
        }
        add_moves(self, style, moves);
    }
    free(gates);
}

void add_readout(script *self, const recipe *style) {
    for (uint32_t qubit = 0; qubit < style->qubits; qubit++) {
        script_measure(self, "M", single(qubit, PRISM_PAULI_Z), false, 0);
        script_detector(self, (const uint64_t[]){1}, 1);
    }
}
