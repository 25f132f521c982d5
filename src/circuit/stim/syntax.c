/* Stim's instructions by name. Its Clifford gates come from the gate table. */
#include "circuit/stim/parser.h"

#define MEASUREMENT(name, shape, op, basis)                                                        \
    { name, shape, ARGUMENTS_OPTIONAL_PROBABILITY, op, .pauli = PRISM_PAULI_##basis }
#define RESET(name, basis)                                                                         \
    { name, SHAPE_QUBITS, 0, OP_RESET, .pauli = PRISM_PAULI_##basis }
#define PAULI_ERROR(name, which)                                                                   \
    { name, SHAPE_QUBITS, 1, OP_NOISE, CHANNEL_PAULI, .pauli = PRISM_PAULI_##which }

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
};

static const uint8_t control_axes[PRISM_CLIFFORD_COUNT][2] = {
    [PRISM_GATE_CX] = {PRISM_PAULI_Z, PRISM_PAULI_X},
    [PRISM_GATE_CY] = {PRISM_PAULI_Z, PRISM_PAULI_Y},
    [PRISM_GATE_CZ] = {PRISM_PAULI_Z, PRISM_PAULI_Z},
    [PRISM_GATE_XCZ] = {PRISM_PAULI_X, PRISM_PAULI_Z},
    [PRISM_GATE_YCZ] = {PRISM_PAULI_Y, PRISM_PAULI_Z},
};

/* What simulators of near-Clifford circuits add to the format. */
static const char *const dialect_names[] = {"T",
                                            "T_DAG",
                                            "R_X",
                                            "R_Y",
                                            "R_Z",
                                            "R_XX",
                                            "R_YY",
                                            "R_ZZ",
                                            "R_PAULI",
                                            "U3",
                                            "U",
                                            "TPP",
                                            "TPP_DAG",
                                            "CCZ",
                                            "CCX",
                                            "DEPOLARIZE3",
                                            "PAULI_CHANNEL_3",
                                            "EXP_VAL",
                                            "DISCARD"};
#define IN_DIALECT "belongs to the non-Clifford dialect of Stim's format, which is not supported"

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

static prism_status refuse_name(const stim_parser *p) {
    for (size_t i = 0; i < ARRAY_LENGTH(dialect_names); i++) {
        if (spans_equal_in_any_case(p->word, span_of(dialect_names[i]))) {
            return STIM_UNSUPPORTED(&p->in, p->word.text, "'%s' " IN_DIALECT, dialect_names[i]);
        }
    }
    return STIM_MALFORMED(&p->in, p->word.text, "unknown Stim instruction '%.*s'",
                          SPAN_ARGS(p->word));
}

prism_status stim_find_syntax(stim_parser *p) {
    if (p->word.length > LONGEST_NAME) {
        return refuse_name(p);
    }
    char capitals[LONGEST_NAME];
    for (uint32_t i = 0; i < p->word.length; i++) {
        capitals[i] = upper_case(p->word.text[i]);
    }
    const name_entry *entry = name_table_find(&p->names, (span){capitals, p->word.length});
    if (!entry) {
        return refuse_name(p);
    }
    if (entry->value >= PRISM_CLIFFORD_COUNT) {
        p->syntax = instructions[entry->value - PRISM_CLIFFORD_COUNT];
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

/* Tsim writes the dialect's gates as tags, so that Stim can still read the file. A rotation is
 * known by its name alone, so that a mistake in its angle cannot make it the plain gate. */
static bool tag_is_gate(const stim_syntax *syntax, span tag) {
    const bool is_t = span_is(tag, "T") || span_starts_with(tag, "T:");
    if (syntax->op == OP_PRODUCT_PHASE) {
        return is_t || span_starts_with(tag, "R_PAULI(");
    }
    if (syntax->op != OP_GATE || syntax->ignored) {
        return false;
    }
    if (syntax->variant == GATE_ID) {
        return span_starts_with(tag, "R_X(") || span_starts_with(tag, "R_Y(") ||
               span_starts_with(tag, "R_Z(") || span_starts_with(tag, "U3(");
    }
    return is_t && (syntax->variant == GATE_S || syntax->variant == GATE_SDG);
}

prism_status stim_refuse_gate_tag(const stim_parser *p, span tag) {
    if (tag_is_gate(&p->syntax, tag)) {
        return STIM_UNSUPPORTED(&p->in, p->word.text,
                                "'%s[%.*s]' stands for a gate that " IN_DIALECT, p->syntax.name,
                                SPAN_ARGS(tag));
    }
    return PRISM_OK;
}
