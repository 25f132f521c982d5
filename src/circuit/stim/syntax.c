/* Stim's instructions by name. Its Clifford gates come from the gate table. */
#include "circuit/stim/parser.h"

#include <stdio.h>

#define MEASUREMENT(name, shape, op, basis)                                                        \
    { name, shape, ARGUMENTS_OPTIONAL_PROBABILITY, op, .pauli = PRISM_PAULI_##basis }
#define RESET(name, basis)                                                                         \
    { name, SHAPE_QUBITS, 0, OP_RESET, .pauli = PRISM_PAULI_##basis }
#define PAULI_ERROR(name, which)                                                                   \
    { name, SHAPE_QUBITS, 1, OP_NOISE, CHANNEL_PAULI, .pauli = PRISM_PAULI_##which }
#define ROTATION(name, shape, angles, axis)                                                        \
    { name, shape, angles, OP_ROTATION, .pauli = PRISM_PAULI_##axis }
#define FIXED_ROTATION(name, shape, axis, half_turns)                                              \
    { name, shape, 0, OP_ROTATION, .pauli = PRISM_PAULI_##axis, .angle = (half_turns) }

/* name, shape, arguments, opcode */
static const stim_syntax instructions[] = {
    MEASUREMENT("M", SHAPE_INVERTIBLE_QUBITS, OP_RECORD, Z),
    MEASUREMENT("MX", SHAPE_INVERTIBLE_QUBITS, OP_RECORD, X),
    MEASUREMENT("MY", SHAPE_INVERTIBLE_QUBITS, OP_RECORD, Y),
    MEASUREMENT("MZ", SHAPE_INVERTIBLE_QUBITS, OP_RECORD, Z),
    MEASUREMENT("MR", SHAPE_INVERTIBLE_QUBITS, OP_RECORD_RESET, Z),
    MEASUREMENT("MRX", SHAPE_INVERTIBLE_QUBITS, OP_RECORD_RESET, X),
    MEASUREMENT("MRY", SHAPE_INVERTIBLE_QUBITS, OP_RECORD_RESET, Y),
    MEASUREMENT("MRZ", SHAPE_INVERTIBLE_QUBITS, OP_RECORD_RESET, Z),
    MEASUREMENT("MXX", SHAPE_MEASURED_PAIRS, OP_RECORD_PRODUCT, X),
    MEASUREMENT("MYY", SHAPE_MEASURED_PAIRS, OP_RECORD_PRODUCT, Y),
    MEASUREMENT("MZZ", SHAPE_MEASURED_PAIRS, OP_RECORD_PRODUCT, Z),
    MEASUREMENT("MPP", SHAPE_PRODUCTS, OP_RECORD_PRODUCT, I),
    MEASUREMENT("MPAD", SHAPE_PADDING, OP_RECORD_PRODUCT, I),
    RESET("R", Z),
    RESET("RX", X),
    RESET("RY", Y),
    RESET("RZ", Z),
    {"SPP", SHAPE_PRODUCTS, 0, .op = OP_PRODUCT_PHASE},
    {"SPP_DAG", SHAPE_PRODUCTS, 0, OP_PRODUCT_PHASE, .inverted = true},

    PAULI_ERROR("X_ERROR", X),
    PAULI_ERROR("Y_ERROR", Y),
    PAULI_ERROR("Z_ERROR", Z),
    {"DEPOLARIZE1", SHAPE_QUBITS, 1, OP_NOISE, .variant = CHANNEL_UNIFORM_1},
    {"DEPOLARIZE2", SHAPE_PAIRS, 1, OP_NOISE, .variant = CHANNEL_UNIFORM_2},
    {"PAULI_CHANNEL_1", SHAPE_QUBITS, 3, OP_NOISE, .variant = CHANNEL_LISTED_1},
    {"PAULI_CHANNEL_2", SHAPE_PAIRS, 15, OP_NOISE, .variant = CHANNEL_LISTED_2},
    {"HERALDED_ERASE", SHAPE_INVERTIBLE_QUBITS, 1, OP_NOISE, .variant = CHANNEL_HERALDED_UNIFORM},
    {"HERALDED_PAULI_CHANNEL_1", SHAPE_INVERTIBLE_QUBITS, 4, OP_NOISE,
     .variant = CHANNEL_HERALDED_LISTED},
    {"E", SHAPE_ERROR, 1, .op = OP_ERROR},
    {"CORRELATED_ERROR", SHAPE_ERROR, 1, .op = OP_ERROR},
    {"ELSE_CORRELATED_ERROR", SHAPE_ERROR, 1, .op = OP_ELSE_ERROR},
    {"I_ERROR", SHAPE_QUBITS, ARGUMENTS_ANY_PROBABILITIES, OP_NOISE, .ignored = true},
    {"II_ERROR", SHAPE_PAIRS, ARGUMENTS_ANY_PROBABILITIES, OP_NOISE, .ignored = true},

    {"DETECTOR", SHAPE_DETECTOR, ARGUMENTS_COORDINATES, .op = OP_DETECTOR},
    {"OBSERVABLE_INCLUDE", SHAPE_OBSERVABLE, ARGUMENTS_INDEX, .op = OP_OBSERVABLE},
    {"QUBIT_COORDS", SHAPE_QUBITS, ARGUMENTS_COORDINATES, .ignored = true},
    {"SHIFT_COORDS", SHAPE_NONE, ARGUMENTS_COORDINATES, .ignored = true},
    {"TICK", SHAPE_NONE, 0, .ignored = true},
    {"REPEAT", SHAPE_REPEAT, 0, .op = OP_REPEAT},

    /* What simulators of near-Clifford circuits add to the format. */
    FIXED_ROTATION("T", SHAPE_QUBITS, Z, 0.25),
    FIXED_ROTATION("T_DAG", SHAPE_QUBITS, Z, -0.25),
    FIXED_ROTATION("TPP", SHAPE_PRODUCTS, I, 0.25),
    FIXED_ROTATION("TPP_DAG", SHAPE_PRODUCTS, I, -0.25),
    FIXED_ROTATION("CCX", SHAPE_TRIPLES, X, -2),
    FIXED_ROTATION("CCZ", SHAPE_TRIPLES, Z, -2),
    ROTATION("R_X", SHAPE_QUBITS, 1, X),
    ROTATION("R_Y", SHAPE_QUBITS, 1, Y),
    ROTATION("R_Z", SHAPE_QUBITS, 1, Z),
    ROTATION("R_XX", SHAPE_PAIRS, 1, X),
    ROTATION("R_YY", SHAPE_PAIRS, 1, Y),
    ROTATION("R_ZZ", SHAPE_PAIRS, 1, Z),
    ROTATION("R_PAULI", SHAPE_PRODUCTS, 1, I),
    ROTATION("U3", SHAPE_QUBITS, 3, I),
    ROTATION("U", SHAPE_QUBITS, 3, I),
    {"DEPOLARIZE3", SHAPE_TRIPLES, 1, OP_NOISE, .variant = CHANNEL_UNIFORM_3},
    {"PAULI_CHANNEL_3", SHAPE_TRIPLES, 63, OP_NOISE, .variant = CHANNEL_LISTED_3},
    {"EXP_VAL", SHAPE_PRODUCTS, 0, .op = OP_EXPECTATION},
    {"DISCARD", SHAPE_DETECTOR, ARGUMENTS_COORDINATES, OP_DETECTOR, .variant = true},

    /* Tsim's tags. Their angles are inside the tag. */
    FIXED_ROTATION("S[T]", SHAPE_QUBITS, Z, 0.25),
    FIXED_ROTATION("S_DAG[T]", SHAPE_QUBITS, Z, -0.25),
    FIXED_ROTATION("SPP[T]", SHAPE_PRODUCTS, I, 0.25),
    FIXED_ROTATION("SPP_DAG[T]", SHAPE_PRODUCTS, I, -0.25),
    ROTATION("I[R_X]", SHAPE_QUBITS, 1, X),
    ROTATION("I[R_Y]", SHAPE_QUBITS, 1, Y),
    ROTATION("I[R_Z]", SHAPE_QUBITS, 1, Z),
    ROTATION("I[U3]", SHAPE_QUBITS, 3, I),
    ROTATION("SPP[R_PAULI]", SHAPE_PRODUCTS, 1, I),
    {"SPP_DAG[R_PAULI]", SHAPE_PRODUCTS, 1, OP_ROTATION, .inverted = true},
};

static const uint8_t control_axes[PRISM_CLIFFORD_COUNT][2] = {
    [PRISM_GATE_CX] = {PRISM_PAULI_Z, PRISM_PAULI_X},
    [PRISM_GATE_CY] = {PRISM_PAULI_Z, PRISM_PAULI_Y},
    [PRISM_GATE_CZ] = {PRISM_PAULI_Z, PRISM_PAULI_Z},
    [PRISM_GATE_XCZ] = {PRISM_PAULI_X, PRISM_PAULI_Z},
    [PRISM_GATE_YCZ] = {PRISM_PAULI_Y, PRISM_PAULI_Z},
};

_Static_assert(GATE_COUNT + ARRAY_LENGTH(instructions) <= UINT8_MAX, "a spelling takes a byte");

const char *stim_spelling_name(uint8_t spelling) {
    return instructions[spelling - GATE_COUNT].name;
}

enum { LONGEST_NAME = 32 };

/* A name's value is a prism_clifford, or PRISM_CLIFFORD_COUNT + an index into `instructions`. */
prism_status stim_define_names(name_table *names) {
    for (uint32_t gate = 0; gate < PRISM_CLIFFORD_COUNT; gate++) {
        for (int i = 0; i < CLIFFORD_MAX_NAMES && clifford_gates[gate].names[i]; i++) {
            TRY(name_table_set(names, span_of(clifford_gates[gate].names[i]), gate));
        }
    }
    for (uint32_t i = 0; i < ARRAY_LENGTH(instructions); i++) {
        TRY(name_table_set(names, span_of(instructions[i].name), PRISM_CLIFFORD_COUNT + i));
    }
    return PRISM_OK;
}

static const name_entry *find_name(const stim_parser *p, span name) {
    if (name.length > LONGEST_NAME) {
        return NULL;
    }
    char capitals[LONGEST_NAME];
    for (uint32_t i = 0; i < name.length; i++) {
        capitals[i] = upper_case(name.text[i]);
    }
    return name_table_find(&p->names, (span){capitals, name.length});
}

static void use_instruction(stim_parser *p, const name_entry *entry) {
    const uint32_t index = entry->value - PRISM_CLIFFORD_COUNT;
    p->syntax = instructions[index];
    if (p->syntax.op == OP_ROTATION) {
        p->syntax.variant = (uint8_t)(GATE_COUNT + index);
        p->angles[0] = p->syntax.angle;
    }
}

prism_status stim_find_syntax(stim_parser *p) {
    const name_entry *entry = find_name(p, p->word);
    if (!entry) {
        return STIM_MALFORMED(&p->in, p->word.text, "unknown Stim instruction '%.*s'",
                              SPAN_ARGS(p->word));
    }
    if (entry->value >= PRISM_CLIFFORD_COUNT) {
        use_instruction(p, entry);
        return PRISM_OK;
    }
    const gate_id gate = clifford_gates[entry->value].gate;
    const uint8_t *axes = control_axes[entry->value];
    p->syntax = (stim_syntax){.name = entry->name.text,
                              .shape = gate_num_qubits(gate) == 1 ? SHAPE_QUBITS : SHAPE_PAIRS,
                              .op = OP_GATE,
                              .variant = (uint8_t)gate,
                              .axes = {axes[0], axes[1]}};
    return PRISM_OK;
}

bool stim_find_tagged_syntax(stim_parser *p, const char *carrier, span gate) {
    char name[LONGEST_NAME];
    (void)snprintf(name, sizeof name, "%s[%.*s]", carrier, SPAN_ARGS(gate));
    const name_entry *entry = find_name(p, span_of(name));
    if (entry) {
        use_instruction(p, entry);
    }
    return entry != NULL;
}

bool stim_takes_angles(const stim_parser *p, span name) {
    const name_entry *entry = find_name(p, name);
    if (!entry || entry->value < PRISM_CLIFFORD_COUNT) {
        return false;
    }
    const stim_syntax *syntax = &instructions[entry->value - PRISM_CLIFFORD_COUNT];
    return syntax->op == OP_ROTATION && syntax->arguments > 0;
}
