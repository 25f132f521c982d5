#include "steps.h"

#include "backends/sampler/forward.h"

#include <ctype.h>

enum { MAX_ARGUMENTS = 63, MAX_TARGETS = 64, MAX_NAME = 32 };

typedef enum target_kind { TARGET_QUBIT, TARGET_PRODUCT, TARGET_RECORD, TARGET_SWEEP } target_kind;

typedef struct target {
    target_kind kind;
    uint32_t number;
    pauli_string product;
    bool inverted;
} target;

typedef struct statement {
    char name[MAX_NAME];
    double arguments[MAX_ARGUMENTS];
    target targets[MAX_TARGETS];
    size_t num_arguments, num_targets;
} statement;

/* ---- Paulis ---- */

static pauli_string letter_on(char letter, uint32_t qubit) {
    return (pauli_string){(uint32_t)(letter == 'X' || letter == 'Y') << qubit,
                          (uint32_t)(letter == 'Z' || letter == 'Y') << qubit, letter == 'Y'};
}

static pauli_string times(pauli_string a, pauli_string b) {
    const uint32_t swaps = (uint32_t)__builtin_popcount(a.z & b.x);
    return (pauli_string){a.x ^ b.x, a.z ^ b.z, (a.quarters + b.quarters + 2 * swaps) % 4};
}

/* One letter for each target, or the target's own product if there are none. `!` is left out. */
static pauli_string spelled(const char *letters, const target *targets) {
    pauli_string all = targets->product;
    for (size_t i = 0; letters[i]; i++) {
        all = times(all, letter_on(letters[i], targets[i].number));
    }
    return all;
}

static pauli_string signed_product(const char *letters, const target *targets) {
    return times(spelled(letters, targets), (pauli_string){.quarters = 2 * targets->inverted});
}

/* ---- Text ---- */

static bool skip(const char **at, const char *word) {
    const bool found = strncmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static uint32_t read_number(const char **at) {
    return (uint32_t)strtoul(*at, (char **)at, 10);
}

static uint32_t read_qubit(simple_circuit *self, const char **at) {
    const uint32_t qubit = read_number(at);
    if (qubit >= ORACLE_MAX_QUBITS) {
        ck_abort_msg("qubit %u is too high for the oracle", qubit);
    }
    self->qubits = qubit < self->qubits ? self->qubits : qubit + 1;
    return qubit;
}

static target read_target(simple_circuit *self, const char **at) {
    const bool is_record = skip(at, "rec[-");
    if (is_record || skip(at, "sweep[")) {
        const target bit = {is_record ? TARGET_RECORD : TARGET_SWEEP, .number = read_number(at)};
        skip(at, "]");
        return bit;
    }
    target read = {TARGET_PRODUCT, .inverted = false};
    do {
        read.inverted ^= skip(at, "!");
        if (isdigit(**at)) {
            return (target){TARGET_QUBIT, read_qubit(self, at), .inverted = read.inverted};
        }
        const char letter = *(*at)++;
        read.product = times(read.product, letter_on(letter, read_qubit(self, at)));
    } while (skip(at, "*"));
    return read;
}

static void read_name(const char **at, char *name) {
    const size_t length = strcspn(*at, "[]( \n");
    (void)snprintf(name, MAX_NAME, "%.*s", (int)length, *at);
    *at += length;
}

static void read_arguments(const char **at, statement *line) {
    while (skip(at, "(") || skip(at, ",")) {
        *at += strcspn(*at, "-0123456789");
        line->arguments[line->num_arguments++] = strtod(*at, (char **)at);
        skip(at, "*pi");
    }
    skip(at, ")");
}

/* A gate that is written as a tag takes its plain name. */
static void read_tag(const char **at, statement *line) {
    char tag[MAX_NAME];
    read_name(at, tag);
    read_arguments(at, line);
    skip(at, "]");
    if (strcmp(tag, "T") == 0) {
        line->name[0] = 'T';
    } else if (line->num_arguments > 0) {
        memcpy(line->name, tag, sizeof tag);
    }
}

static statement read_statement(simple_circuit *self, const char **at) {
    statement line = {0};
    read_name(at, line.name);
    if (skip(at, "[")) {
        read_tag(at, &line);
    }
    read_arguments(at, &line);
    while (skip(at, " ")) {
        line.targets[line.num_targets++] = read_target(self, at);
    }
    if (!skip(at, "\n")) {
        ck_abort_msg("the oracle cannot read \"%.40s\"", *at);
    }
    return line;
}

/* ---- Steps ----
 * Each takes a row of INSTRUCTIONS, and one group of a statement's targets. */

typedef struct instruction instruction;
struct instruction {
    const char *name;
    void (*add)(simple_circuit *, const instruction *, const statement *, const target *);
    size_t group; /* 0 for all the targets at once */
    const char *letters;
    double half_turns; /* if no argument gives them */
};

static void push(simple_circuit *self, oracle_step next) {
    MUST(ARRAY_PUSH(&self->steps, next));
    self->records += next.kind == DO_RECORD;
}

static void push_action(simple_circuit *self, action kind) {
    push(self, (oracle_step){.kind = kind});
}

static void push_noise(simple_circuit *self, action kind, const fault *faults, size_t count) {
    const size_t first = self->faults.count;
    for (size_t i = 0; i < count; i++) {
        if (faults[i].probability > 0) {
            MUST(ARRAY_PUSH(&self->faults, faults[i]));
        }
    }
    if (self->faults.count > first) {
        push(self, (oracle_step){kind, .first_fault = first, .faults = self->faults.count - first});
    }
}

static void add_rotation(simple_circuit *self, const instruction *row, const statement *line,
                         const target *group) {
    push(self,
         (oracle_step){DO_ROTATE, .pauli = signed_product(row->letters, group),
                       .half_turns = line->num_arguments ? line->arguments[0] : row->half_turns});
}

static void add_u3(simple_circuit *self, const instruction *row, const statement *line,
                   const target *group) {
    const double in_time[] = {line->arguments[2], line->arguments[0], line->arguments[1]};
    for (size_t i = 0; i < ARRAY_LENGTH(in_time); i++) {
        push(self, (oracle_step){DO_ROTATE, .pauli = letter_on(row->letters[i], group->number),
                                 .half_turns = in_time[i]});
    }
}

static void add_toffoli(simple_circuit *self, const instruction *row, const statement *line,
                        const target *group) {
    (void)line;
    push(self, (oracle_step){DO_TOFFOLI, .pauli = spelled(row->letters, group + 2),
                             .number = 1U << group[0].number | 1U << group[1].number});
}

static void add_record(simple_circuit *self, const statement *line, bool inverted) {
    if (inverted) {
        push_action(self, DO_INVERT);
    }
    push_noise(self, DO_NOISE, &(fault){line->arguments[0], .flips_pending = true}, 1);
    push_action(self, DO_RECORD);
}

/* Measurements, resets and both at once. */
static void add_collapse(simple_circuit *self, const instruction *row, const statement *line,
                         const target *group) {
    oracle_step next = {DO_MEASURE, .pauli = spelled(row->letters, group)};
    if (strchr(row->name, 'R')) {
        next.correction = spelled(row->letters[0] == 'Z' ? "X" : "Z", group);
    }
    /* As in Stim, a sign that the factors leave acts like a `!`. That matters on a tie. */
    const uint32_t positive = (uint32_t)__builtin_popcount(next.pauli.x & next.pauli.z) % 4;
    const bool negative = next.pauli.quarters != positive;
    next.pauli.quarters = positive;
    push(self, next);
    if (row->name[0] == 'M') {
        add_record(self, line,
                   negative ^ group[0].inverted ^ (row->group == 2 && group[1].inverted));
    } else {
        push_action(self, DO_FORGET);
    }
}

static void add_padding(simple_circuit *self, const instruction *row, const statement *line,
                        const target *group) {
    (void)row;
    add_record(self, line, group->number);
}

static void add_error(simple_circuit *self, const instruction *row, const statement *line,
                      const target *group) {
    push_noise(self, DO_NOISE, &(fault){line->arguments[0], spelled(row->letters, group), false},
               1);
}

/* Outcomes count in base 4 through IXYZ, with the first target as the highest digit. They share a
 * single argument equally, and I is one of them only if they are heralded. */
static void add_channel(simple_circuit *self, const instruction *row, const statement *line,
                        const target *group) {
    const bool heralded = row->name[0] == 'H';
    const size_t count = ((size_t)1 << 2 * row->group) - !heralded;
    fault faults[MAX_ARGUMENTS] = {0};
    for (size_t i = 0; i < count; i++) {
        char letters[4] = {0};
        for (size_t place = 0; place < row->group; place++) {
            letters[row->group - 1 - place] = "IXYZ"[((i + !heralded) >> 2 * place) % 4];
        }
        const double probability =
            line->num_arguments == 1 ? line->arguments[0] / (double)count : line->arguments[i];
        faults[i] = (fault){probability, spelled(letters, group), heralded};
    }
    push_noise(self, DO_NOISE, faults, count);
    if (heralded) {
        push_action(self, DO_RECORD);
    }
}

static void add_link(simple_circuit *self, const instruction *row, const statement *line,
                     const target *group) {
    fault link = {.probability = line->arguments[0]};
    for (size_t i = 0; i < line->num_targets; i++) {
        link.pauli = times(link.pauli, group[i].product);
    }
    if (strcmp(row->name, "E") == 0) {
        push_action(self, DO_CHAIN);
    }
    push_noise(self, DO_LINK, &link, 1);
}

static void add_expectation(simple_circuit *self, const instruction *row, const statement *line,
                            const target *group) {
    (void)line;
    if (self->values == ORACLE_MAX_VALUES) {
        ck_abort_msg("too many expectations for the oracle");
    }
    push(self, (oracle_step){DO_EXPECT, .pauli = signed_product(row->letters, group),
                             .number = (uint32_t)self->values++});
}

static void add_parity(simple_circuit *self, const instruction *row, const statement *line,
                       const target *group) {
    const bool observable = row->name[0] == 'O';
    const size_t index = observable ? (size_t)line->arguments[0] : self->detectors++;
    if (observable && index >= self->observables) {
        self->observables = index + 1;
    }
    if (strcmp(row->name, "DISCARD") == 0) {
        MUST(ARRAY_PUSH(&self->discards, index));
    }
    for (size_t i = 0; i < line->num_targets; i++) {
        const inclusion part = {self->records - group[i].number, index, observable};
        MUST(ARRAY_PUSH(&self->inclusions, part));
    }
}

/* The letter of a gate that a bit controls is the one of its name that is not the control's. */
static void add_clifford(simple_circuit *self, const instruction *row, const statement *line,
                         const target *group) {
    const target *first = group, *last = group + row->group - 1;
    if (first->kind == TARGET_QUBIT && last->kind == TARGET_QUBIT) {
        oracle_step next = {DO_CLIFFORD, .gate = {.a = first->number, .b = last->number}};
        MUST(prism_clifford_from_name(line->name, &next.gate.gate));
        push(self, next);
        return;
    }
    const target *bit = first->kind == TARGET_QUBIT ? last : first;
    const uint32_t qubit = (bit == first ? last : first)->number;
    push(self,
         (oracle_step){bit->kind == TARGET_SWEEP ? DO_SWEEP : DO_FEEDBACK, .number = bit->number,
                       .pauli = letter_on(line->name[line->name[0] == 'C'], qubit)});
}

static const instruction INSTRUCTIONS[] = {
    {"T", add_rotation, 1, "Z", 0.25},
    {"T_DAG", add_rotation, 1, "Z", -0.25},
    {"TPP", add_rotation, 1, "", 0.25},
    {"TPP_DAG", add_rotation, 1, "", -0.25},
    {"SPP", add_rotation, 1, "", 0.5},
    {"SPP_DAG", add_rotation, 1, "", -0.5},
    {"R_X", add_rotation, 1, "X", 0},
    {"R_Y", add_rotation, 1, "Y", 0},
    {"R_Z", add_rotation, 1, "Z", 0},
    {"R_XX", add_rotation, 2, "XX", 0},
    {"R_YY", add_rotation, 2, "YY", 0},
    {"R_ZZ", add_rotation, 2, "ZZ", 0},
    {"R_PAULI", add_rotation, 1, "", 0},
    {"U3", add_u3, 1, "ZYZ", 0},
    {"U", add_u3, 1, "ZYZ", 0},
    {"CCX", add_toffoli, 3, "X", 0},
    {"CCZ", add_toffoli, 3, "Z", 0},
    {"M", add_collapse, 1, "Z", 0},
    {"MX", add_collapse, 1, "X", 0},
    {"MY", add_collapse, 1, "Y", 0},
    {"MR", add_collapse, 1, "Z", 0},
    {"MRX", add_collapse, 1, "X", 0},
    {"MRY", add_collapse, 1, "Y", 0},
    {"R", add_collapse, 1, "Z", 0},
    {"RX", add_collapse, 1, "X", 0},
    {"RY", add_collapse, 1, "Y", 0},
    {"MXX", add_collapse, 2, "XX", 0},
    {"MYY", add_collapse, 2, "YY", 0},
    {"MZZ", add_collapse, 2, "ZZ", 0},
    {"MPP", add_collapse, 1, "", 0},
    {"MPAD", add_padding, 1, "", 0},
    {"X_ERROR", add_error, 1, "X", 0},
    {"Y_ERROR", add_error, 1, "Y", 0},
    {"Z_ERROR", add_error, 1, "Z", 0},
    {"DEPOLARIZE1", add_channel, 1, "", 0},
    {"DEPOLARIZE2", add_channel, 2, "", 0},
    {"DEPOLARIZE3", add_channel, 3, "", 0},
    {"PAULI_CHANNEL_1", add_channel, 1, "", 0},
    {"PAULI_CHANNEL_2", add_channel, 2, "", 0},
    {"PAULI_CHANNEL_3", add_channel, 3, "", 0},
    {"HERALDED_ERASE", add_channel, 1, "", 0},
    {"HERALDED_PAULI_CHANNEL_1", add_channel, 1, "", 0},
    {"E", add_link, 0, "", 0},
    {"ELSE_CORRELATED_ERROR", add_link, 0, "", 0},
    {"EXP_VAL", add_expectation, 1, "", 0},
    {"DETECTOR", add_parity, 0, "", 0},
    {"DISCARD", add_parity, 0, "", 0},
    {"OBSERVABLE_INCLUDE", add_parity, 0, "", 0},
};

static instruction instruction_named(const char *name) {
    for (size_t i = 0; i < ARRAY_LENGTH(INSTRUCTIONS); i++) {
        if (strcmp(name, INSTRUCTIONS[i].name) == 0) {
            return INSTRUCTIONS[i];
        }
    }
    prism_clifford gate = PRISM_GATE_I;
    MUST(prism_clifford_from_name(name, &gate));
    return (instruction){name, add_clifford, prism_clifford_num_qubits(gate), "", 0};
}

/* Returns what follows the block. */
static const char *read_block(simple_circuit *self, const char *at) {
    while (*at && !skip(&at, "}\n")) {
        if (skip(&at, "REPEAT ")) {
            uint32_t left = read_number(&at);
            for (const char *body = at + strlen(" {\n"); left > 0; left--) {
                at = read_block(self, body);
            }
            continue;
        }
        const statement line = read_statement(self, &at);
        const instruction row = instruction_named(line.name);
        const size_t groups = row.group ? line.num_targets / row.group : 1;
        for (size_t i = 0; i < groups; i++) {
            row.add(self, &row, &line, line.targets + i * row.group);
        }
    }
    return at;
}

simple_circuit steps_read(const char *text) {
    simple_circuit self = {.qubits = 2};
    read_block(&self, text);
    return self;
}

void steps_free(simple_circuit *self) {
    free(self->steps.items);
    free(self->faults.items);
    free(self->inclusions.items);
    free(self->discards.items);
}

/* ---- Outputs ---- */

size_t steps_outputs(const simple_circuit *self, prism_record_kind kind) {
    return (kind == PRISM_SAMPLE_MEASUREMENTS ? 0 : self->detectors + self->observables) +
           (kind == PRISM_SAMPLE_DETECTORS ? 0 : self->records);
}

static void add_bit(uint8_t *bytes, size_t index, bool bit) {
    bytes[index / 8] ^= bit << index % 8;
}

void steps_add_outputs(const simple_circuit *self, prism_record_kind kind, const uint8_t *records,
                       uint8_t *outputs) {
    for (size_t i = 0; kind != PRISM_SAMPLE_MEASUREMENTS && i < self->inclusions.count; i++) {
        const inclusion part = self->inclusions.items[i];
        add_bit(outputs, part.target + (part.in_observable ? self->detectors : 0),
                bit_of(records, part.record));
    }
    for (size_t i = 0; kind != PRISM_SAMPLE_DETECTORS && i < self->records; i++) {
        add_bit(outputs, steps_outputs(self, kind) - self->records + i, bit_of(records, i));
    }
}
