#include "random_circuit.h"

#include "backends/stabilizer/pauli_map.h"
#include "draft.h"

#include <math.h>

enum { MOST_QUBITS = 6, MOST_TERMS = 4, MOST_RECORDS = 24, MOST_DETECTORS = 12, MOST_VALUES = 5 };

/* No qubit occurs twice. */
typedef struct axis {
    char letters[MOST_TERMS + 1];
    uint32_t qubits[MOST_TERMS];
    size_t count;
} axis;

typedef struct author {
    uint64_t seed;
    circuit_family family;
    uint32_t qubits;
    draft text;
    /* What is left to spend, and how often the open loops run what is written now. */
    unsigned branchings, records, detectors, values, repetitions;
    unsigned depth, reach; /* of loops; of lookbacks */
    bool in_chain, only_eighths;
    axis last_axis; /* of a rotation */
    double last_angle;
} author;

static uint32_t below(author *self, uint64_t bound) {
    return draw_below(&self->seed, bound);
}

static bool one_in(author *self, uint64_t odds) {
    return below(self, odds) == 0;
}

#define PICK(self, choices) ((choices)[below(self, ARRAY_LENGTH(choices))])

static bool spend(author *self, unsigned *budget, unsigned cost) {
    const bool affordable = *budget >= cost * self->repetitions;
    *budget -= affordable ? cost * self->repetitions : 0;
    return affordable;
}

static bool spend_on_record(author *self, unsigned branchings) {
    const bool affordable =
        spend(self, &self->records, 1) && spend(self, &self->branchings, branchings);
    self->reach += affordable;
    return affordable;
}

/* ---- Parts of a line ---- */

static size_t widest(const author *self) {
    const size_t most = self->qubits < MOST_TERMS ? self->qubits : MOST_TERMS;
    return self->family == FAMILY_SEPARATE ? 1 : most;
}

static axis draw_axis_of(author *self, size_t count) {
    uint32_t *order = all_qubits(self->qubits, &self->seed);
    const uint32_t shared = below(self, 6);
    axis drawn = {.count = count};
    for (size_t i = 0; i < count; i++) {
        drawn.letters[i] = "XYZ"[shared < 3 ? shared : below(self, 3)];
        drawn.qubits[i] = order[i];
    }
    free(order);
    return drawn;
}

/* Often that of the latest rotation, or one that anticommutes with it. */
static axis draw_axis(author *self) {
    if (self->last_axis.count == 0 || below(self, 3)) {
        return draw_axis_of(self, one_in(self, 2) ? 1 : 1 + below(self, widest(self)));
    }
    axis near = self->last_axis;
    near.letters[0] = "XYZ"[below(self, 3)];
    return near;
}

static bool is_uniform(const axis *paulis) {
    return paulis->count == 1 || (paulis->count == 2 && paulis->letters[0] == paulis->letters[1]);
}

static void say_qubits(author *self, const axis *paulis, bool may_invert) {
    for (size_t i = 0; i < paulis->count; i++) {
        say(&self->text, " %s%u", may_invert && one_in(self, 4) ? "!" : "", paulis->qubits[i]);
    }
    say(&self->text, "\n");
}

static void say_product(author *self, const axis *paulis, const char *joint, bool inverted) {
    for (size_t i = 0; i < paulis->count; i++) {
        say(&self->text, "%s%s%c%u", i ? joint : " ", inverted && i == paulis->count / 2 ? "!" : "",
            paulis->letters[i], paulis->qubits[i]);
    }
    /* Two more factors, which cancel or leave a sign. */
    if (*joint == '*' && one_in(self, 12)) {
        const uint32_t qubit = paulis->qubits[0];
        say(&self->text, "*X%u*Z%u*X%u*Z%u", qubit, qubit, qubit, qubit);
    }
    say(&self->text, "\n");
}

static double draw_probability(author *self) {
    /* Among them are those that mix one bit, and one, two and three qubits, fully. */
    static const double NOTABLE[] = {0, 0.5, 0.5, 1, 1, 0.75, 0.9375, 0.984375, 0.001, 0.125, 0.25};
    return one_in(self, 2) ? PICK(self, NOTABLE) : (1 + below(self, 999)) / 1000.0;
}

static double draw_angle(author *self) {
    static const double NOTABLE[] = {0, 0.5, -0.5, 1, 1.5, 2, 0.125, -0.125, 0.75, -1.75, 4.25};
    if (self->family == FAMILY_CLIFFORD) {
        return one_in(self, 2) ? 0.5 : -0.5;
    }
    if (self->only_eighths || one_in(self, 3)) {
        return one_in(self, 2) ? 0.25 : -0.25;
    }
    return one_in(self, 4) ? PICK(self, NOTABLE) : below(self, 400) / 100.0 - 2;
}

/* ---- Gates ---- */

static void add_clifford(author *self) {
    const axis pair = draw_axis_of(self, widest(self) > 1 && below(self, 3) ? 2 : 1);
    const placed_gate gate =
        pair.count == 1 ? draw_single(&self->seed, 0) : draw_pair(&self->seed, 0, 1);
    say(&self->text, "%s%s", prism_clifford_name(gate.gate), one_in(self, 20) ? "[note]" : "");
    say_qubits(self, &pair, false);
}

/* In any of the spellings that the axis and the angle allow. */
static void say_rotation(author *self, axis about, double angle) {
    self->last_axis = about;
    self->last_angle = angle;
    const bool plain = is_uniform(&about) && below(self, 4) && self->family != FAMILY_CLIFFORD;
    const bool inverted = !plain && one_in(self, 3), tagged = one_in(self, 3);
    const double written = inverted ? -angle : angle;
    const bool eighth = fabs(angle) == 0.25 && below(self, 4);
    const char *dagger = written < 0 ? "_DAG" : "";
    if (plain && eighth && strcmp(about.letters, "Z") == 0) {
        say(&self->text, tagged ? "S%s[T]" : "T%s", dagger);
    } else if (plain) {
        say(&self->text, tagged && about.count == 1 ? "I[R_%s(theta=%.17g*pi)]" : "R_%s(%.17g)",
            about.letters, written);
    } else if (eighth) {
        say(&self->text, tagged ? "SPP%s[T]" : "TPP%s", dagger);
    } else if (fabs(angle) == 0.5 && (tagged || self->family == FAMILY_CLIFFORD)) {
        say(&self->text, "SPP%s", dagger);
    } else {
        say(&self->text, tagged ? "SPP[R_PAULI(theta=%.17g*pi)]" : "R_PAULI(%.17g)", written);
    }
    if (plain) {
        say_qubits(self, &about, false);
    } else {
        say_product(self, &about, "*", inverted);
    }
}

static void add_rotation(author *self) {
    const axis about = draw_axis(self);
    say_rotation(self, about, draw_angle(self));
}

static void add_compound_gate(author *self) {
    if (self->family == FAMILY_CLIFFORD) {
        return;
    }
    const axis qubits = draw_axis_of(self, widest(self) >= 3 && one_in(self, 2) ? 3 : 1);
    if (qubits.count == 3) {
        say(&self->text, one_in(self, 2) ? "CCZ" : "CCX");
    } else {
        const double theta = draw_angle(self), phi = draw_angle(self), lambda = draw_angle(self);
        const uint32_t form = below(self, 3);
        say(&self->text, form ? "%s(%g, %g, %g)" : "I[%s(theta=%g*pi, phi=%g*pi, lambda=%g*pi)]",
            form == 2 ? "U" : "U3", theta, phi, lambda);
    }
    say_qubits(self, &qubits, false);
}

static void add_control(author *self) {
    static const char *const BIT_FIRST[] = {"CX", "CY", "CZ"}, *const BIT_LAST[] = {"XCZ", "YCZ",
                                                                                    "CZ"};
    const axis on = draw_axis(self);
    const bool sweep = self->reach == 0 || self->family == FAMILY_SEPARATE || one_in(self, 5);
    const uint32_t number = sweep ? below(self, RANDOM_SWEEP_BITS + 1)
                                  : 1 + below(self, one_in(self, 2) ? 1 : self->reach);
    const char *bit = sweep ? "sweep[" : "rec[-";
    if (one_in(self, 2)) {
        say(&self->text, "%s %s%u] %u\n", BIT_FIRST[on.letters[0] - 'X'], bit, number,
            on.qubits[0]);
    } else {
        say(&self->text, "%s %u %s%u]\n", BIT_LAST[on.letters[0] - 'X'], on.qubits[0], bit, number);
    }
}

/* ---- Measurements ---- */

static const char *basis_suffix(const axis *paulis) {
    return strcmp(paulis->letters, "Z") == 0 ? "" : paulis->letters;
}

static void add_measurement(author *self) {
    const axis of = draw_axis(self);
    const bool noisy = one_in(self, 4), padding = one_in(self, 16);
    if (!spend_on_record(self, noisy + !padding)) {
        return;
    }
    const bool plain = is_uniform(&of) && below(self, 6);
    if (padding || !plain) {
        say(&self->text, padding ? "MPAD" : "MPP");
    } else {
        say(&self->text, "M%s%s", of.count == 1 && one_in(self, 3) ? "R" : "", basis_suffix(&of));
    }
    if (noisy) {
        say(&self->text, "(%g)", draw_probability(self));
    }
    if (padding) {
        say(&self->text, " %u\n", below(self, 2));
    } else if (plain) {
        say_qubits(self, &of, true);
    } else {
        say_product(self, &of, "*", one_in(self, 3));
    }
}

static void add_reset(author *self) {
    const axis of = draw_axis_of(self, 1);
    if (spend(self, &self->branchings, 1)) {
        say(&self->text, "R%s %u\n", basis_suffix(&of), of.qubits[0]);
    }
}

static void add_expectation(author *self) {
    const axis of = draw_axis(self);
    if (self->family != FAMILY_CLIFFORD && spend(self, &self->values, 1)) {
        say(&self->text, "EXP_VAL");
        say_product(self, &of, "*", one_in(self, 4));
    }
}

static void add_parity(author *self) {
    if (self->reach == 0 || !spend(self, &self->detectors, 1)) {
        return;
    }
    if (one_in(self, 3)) {
        say(&self->text, "OBSERVABLE_INCLUDE(%u)", below(self, 2));
    } else {
        say(&self->text, one_in(self, 8) ? "DISCARD" : "DETECTOR");
    }
    for (uint32_t left = one_in(self, 2) ? 1 : 1 + below(self, 3); left > 0; left--) {
        say(&self->text, " rec[-%u]", 1 + below(self, self->reach));
    }
    say(&self->text, "\n");
}

/* ---- Noise ---- */

/* Shares a probability among up to three of the arguments. */
static void say_shares(author *self, size_t count) {
    const double total = draw_probability(self);
    double shares[63] = {0};
    for (int i = 0; i < 3; i++) {
        shares[below(self, count)] += total / (i ? 4 : 2);
    }
    for (size_t i = 0; i < count; i++) {
        say(&self->text, "%c%.17g", i ? ',' : '(', shares[i]);
    }
    say(&self->text, ")");
}

static void add_error(author *self) {
    const axis on = draw_axis(self);
    if (spend(self, &self->branchings, 1)) {
        say(&self->text, "%c_ERROR(%g) %u\n", on.letters[0], draw_probability(self), on.qubits[0]);
    }
}

static void add_channel(author *self) {
    axis on = draw_axis(self);
    on.count = on.count < 3 ? on.count : 3;
    if (one_in(self, 2) && spend(self, &self->branchings, 2 * (unsigned)on.count)) {
        say(&self->text, "DEPOLARIZE%zu(%g)", on.count, draw_probability(self));
    } else if (spend(self, &self->branchings, 2)) {
        say(&self->text, "PAULI_CHANNEL_%zu", on.count);
        say_shares(self, ((size_t)1 << 2 * on.count) - 1);
    } else {
        return;
    }
    say_qubits(self, &on, false);
}

static void add_herald(author *self) {
    const axis on = draw_axis(self);
    if (!spend_on_record(self, 2)) {
        return;
    }
    if (one_in(self, 2)) {
        say(&self->text, "HERALDED_ERASE(%g)", draw_probability(self));
    } else {
        say(&self->text, "HERALDED_PAULI_CHANNEL_1");
        say_shares(self, 4);
    }
    say(&self->text, " %u\n", on.qubits[0]);
}

static void add_links(author *self) {
    for (uint32_t left = 1 + below(self, 2); left > 0 && spend(self, &self->branchings, 1);
         left--) {
        const axis on = draw_axis(self);
        const bool is_else = self->in_chain && below(self, 4);
        say(&self->text, "%s(%g)", is_else ? "ELSE_CORRELATED_ERROR" : "E", draw_probability(self));
        say_product(self, &on, " ", false);
        self->in_chain = true;
    }
}

/* ---- Patterns ---- */

/* Two rotations that cancel or make a Clifford gate, unless what is between them turns a sign. */
static void add_rotation_pair(author *self) {
    static void (*const BETWEEN[])(author *) = {add_error,   add_error,       add_control,
                                                add_control, add_channel,     add_measurement,
                                                add_links,   add_expectation, add_rotation};
    static const double SUMS[] = {0, 0, 0.5, -0.5, 1};
    add_rotation(self);
    const axis about = self->last_axis;
    const double first = self->last_angle;
    for (uint32_t left = below(self, 3); left > 0; left--) {
        PICK(self, BETWEEN)(self);
    }
    const bool again = self->family == FAMILY_CLIFFORD || one_in(self, 4);
    say_rotation(self, about, again ? first : PICK(self, SUMS) - first);
}

/* A rotation whose sign follows an outcome. */
static void add_adaptive_rotation(author *self) {
    add_measurement(self);
    add_control(self);
    add_rotation(self);
}

static void add_loop(author *self);

static void (*const MOVES[])(author *) = {
    add_clifford,      add_clifford,      add_clifford, add_rotation,    add_rotation,
    add_rotation_pair, add_compound_gate, add_control,  add_measurement, add_adaptive_rotation,
    add_reset,         add_expectation,   add_parity,   add_error,       add_channel,
    add_herald,        add_links,         add_loop};

static void add_loop(author *self) {
    if (self->depth == 2) {
        return;
    }
    const unsigned repetitions = 1 + below(self, 3);
    say(&self->text, "REPEAT %u {\n", repetitions);
    self->depth++;
    self->repetitions *= repetitions;
    for (uint32_t left = 1 + below(self, 4); left > 0; left--) {
        PICK(self, MOVES)(self);
    }
    self->depth--;
    self->repetitions /= repetitions;
    say(&self->text, "}\n");
}

char *random_circuit(uint64_t seed, circuit_family family, unsigned branchings) {
    static const uint32_t QUBITS[] = {1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, MOST_QUBITS};
    author self = {seed, family, .records = MOST_RECORDS, .detectors = MOST_DETECTORS - 3,
                   .repetitions = 1};
    self.qubits = PICK(&self, QUBITS);
    self.only_eighths = one_in(&self, 3);
    self.values = one_in(&self, 3) ? 0 : MOST_VALUES - 2;
    const unsigned last_measurements = 1 + below(&self, 3);
    self.branchings = branchings - last_measurements;
    say(&self.text, "I %u\n", self.qubits - 1);

    /* Each circuit leaves out some kinds of move, so that the others meet more often. */
    uint64_t left_out = test_random(&self.seed);
    left_out &= one_in(&self, 2) ? test_random(&self.seed) : UINT64_MAX;
    for (uint32_t left = 6 + below(&self, 40); left > 0; left--) {
        const size_t move = below(&self, ARRAY_LENGTH(MOVES));
        if (!(left_out >> move & 1)) {
            MOVES[move](&self);
        }
    }

    self.branchings += last_measurements;
    self.detectors += 3;
    self.values += self.values ? 2 : 0;
    for (unsigned i = 0; i < 3; i++) {
        add_expectation(&self);
        add_measurement(&self);
        add_parity(&self);
    }
    return self.text.items;
}
