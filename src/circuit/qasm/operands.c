/* Registers: declaring them, and naming them or their bits in a statement. */
#include "circuit/qasm/parser.h"

#include <assert.h>
#include <string.h>

/* Saturates, at a value past every limit. */
static uint32_t small_integer(span digits) {
    uint64_t value = 0;
    for (uint32_t i = 0; i < digits.length && value < UINT32_MAX; i++) {
        value = 10 * value + (uint64_t)(digits.text[i] - '0');
    }
    return value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
}

static const char *register_kind(bool quantum) {
    return quantum ? "quantum register" : "classical register";
}

static prism_status add_register(register_list *list, span name, uint32_t first, uint32_t size) {
    TRY(ARRAY_RESERVE(list, 1));
    char *copy = NULL;
    TRY(ALLOCATE(&copy, (size_t)name.length + 1));
    memcpy(copy, name.text, name.length);
    list->items[list->count++] = (prism_register){copy, first, size};
    return PRISM_OK;
}

prism_status qasm_parse_register(parser *p, bool quantum) {
    token name;
    token digits;
    TRY(lexer_read(&p->in, TOKEN_NAME, "a name for the register", &name));
    TRY(lexer_expect(&p->in, '[', "'[' and the size of the register"));
    TRY(lexer_read(&p->in, TOKEN_INTEGER, "the size of the register", &digits));
    TRY(lexer_expect(&p->in, ']', "']'"));
    TRY(lexer_expect(&p->in, ';', "';'"));
    if (name_table_find(&p->quantum_registers, name.text) ||
        name_table_find(&p->classical_registers, name.text)) {
        return MALFORMED(&p->in, name.at, "register '%.*s' is already declared",
                         SPAN_ARGS(name.text));
    }
    static_assert(CIRCUIT_MAX_QUBITS == CIRCUIT_MAX_CLBITS, "one limit serves both kinds");
    uint32_t *total = quantum ? &p->circuit->num_qubits : &p->circuit->num_clbits;
    const uint32_t size = small_integer(digits.text);
    if (size > CIRCUIT_MAX_QUBITS - *total) {
        return UNSUPPORTED(
            &p->in, digits.at, "register '%.*s' takes the circuit past the limit of %d %s",
            SPAN_ARGS(name.text), CIRCUIT_MAX_QUBITS, quantum ? "qubits" : "classical bits");
    }
    register_list *list =
        quantum ? &p->circuit->quantum_registers : &p->circuit->classical_registers;
    TRY(name_table_set(quantum ? &p->quantum_registers : &p->classical_registers, name.text,
                       (uint32_t)list->count));
    TRY(add_register(list, name.text, *total, size));
    *total += size;
    return PRISM_OK;
}

prism_status qasm_read_whole_register(parser *p, bool quantum, operand *read) {
    token name;
    TRY(lexer_read(&p->in, TOKEN_NAME, quantum ? "a quantum register" : "a classical register",
                   &name));
    const name_table *names = quantum ? &p->quantum_registers : &p->classical_registers;
    const name_entry *entry = name_table_find(names, name.text);
    if (!entry) {
        if (name_table_find(quantum ? &p->classical_registers : &p->quantum_registers, name.text)) {
            return MALFORMED(&p->in, name.at, "'%.*s' is a %s, where a %s is needed",
                             SPAN_ARGS(name.text), register_kind(!quantum), register_kind(quantum));
        }
        return UNKNOWN(&p->in, name, register_kind(quantum), names);
    }
    const register_list *list =
        quantum ? &p->circuit->quantum_registers : &p->circuit->classical_registers;
    const prism_register *found = &list->items[entry->value];
    *read = (operand){.first = found->first, .size = found->size, .whole = true, .name = name};
    return PRISM_OK;
}

prism_status qasm_read_operand(parser *p, bool quantum, operand *read) {
    TRY(qasm_read_whole_register(p, quantum, read));
    if (!lexer_accept(&p->in, '[')) {
        return PRISM_OK;
    }
    token digits;
    TRY(lexer_read(&p->in, TOKEN_INTEGER, "an index", &digits));
    const uint32_t index = small_integer(digits.text);
    if (index >= read->size) {
        return MALFORMED(&p->in, digits.at,
                         "index %.*s is out of range for register '%.*s' of size %u",
                         SPAN_ARGS(digits.text), SPAN_ARGS(read->name.text), read->size);
    }
    read->first += index;
    read->size = 1;
    read->whole = false;
    return lexer_expect(&p->in, ']', "']'");
}

static prism_status read_gate_qubit(parser *p, operand *read) {
    const token name = lexer_take(&p->in);
    const name_entry *entry = name_table_find(&p->gate_qubits, name.text);
    if (p->in.current.kind == '[' ||
        (!entry && name_table_find(&p->quantum_registers, name.text))) {
        return MALFORMED(&p->in, name.at,
                         "'%.*s' is used as a register, but a gate's body can use only the gate's "
                         "own qubits",
                         SPAN_ARGS(name.text));
    }
    if (!entry) {
        return UNKNOWN(&p->in, name, "qubit", &p->gate_qubits);
    }
    *read = (operand){.first = entry->value, .size = 1, .name = name};
    return PRISM_OK;
}

prism_status qasm_read_qubit_list(parser *p, bool in_body) {
    p->operands.count = 0;
    while (p->in.current.kind == TOKEN_NAME) {
        TRY(ARRAY_RESERVE(&p->operands, 1));
        operand *read = &p->operands.items[p->operands.count++];
        TRY(in_body ? read_gate_qubit(p, read) : qasm_read_operand(p, true, read));
        if (!lexer_accept(&p->in, ',')) {
            return lexer_expect(&p->in, ';', "',' or ';'");
        }
    }
    return lexer_expect(&p->in, ';', "a qubit or ';'");
}

/* Compares each operand with the `reach` before it. */
static prism_status check_overlaps(const parser *p, token gate, const operand *operands,
                                   size_t reach) {
    for (size_t i = 1; i < p->operands.count; i++) {
        for (size_t back = 1; back <= reach && back <= i; back++) {
            const operand *a = &operands[i - back];
            const operand *b = &operands[i];
            if (a->first < b->first + b->size && b->first < a->first + a->size) {
                return MALFORMED(&p->in, b->name.at,
                                 "gate '%.*s' is given the same qubit twice, in '%.*s'",
                                 SPAN_ARGS(gate.text), SPAN_ARGS(b->name.text));
            }
        }
    }
    return PRISM_OK;
}

static int by_first_bit(const void *left, const void *right) {
    const operand *a = left;
    const operand *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

prism_status qasm_check_distinct(const parser *p, token gate) {
    if (p->operands.count <= GATE_MAX_QUBITS) {
        return check_overlaps(p, gate, p->operands.items, GATE_MAX_QUBITS);
    }
    /* A defined gate may have any number of qubits. In sorted order, neighbours show an overlap. */
    operand *sorted = NULL;
    TRY(ALLOCATE(&sorted, p->operands.count));
    memcpy(sorted, p->operands.items, p->operands.count * sizeof *sorted);
    qsort(sorted, p->operands.count, sizeof *sorted, by_first_bit);
    const prism_status status = check_overlaps(p, gate, sorted, 1);
    free(sorted);
    return status;
}

prism_status qasm_count_repeats(const parser *p, token statement, uint32_t *repeats) {
    const operand *whole = NULL;
    for (size_t i = 0; i < p->operands.count; i++) {
        const operand *next = &p->operands.items[i];
        if (!next->whole) {
            continue;
        }
        if (whole && whole->size != next->size) {
            return MALFORMED(&p->in, next->name.at,
                             "'%.*s' needs registers of one size, but '%.*s' has %u and '%.*s' "
                             "has %u",
                             SPAN_ARGS(statement.text), SPAN_ARGS(whole->name.text), whole->size,
                             SPAN_ARGS(next->name.text), next->size);
        }
        whole = next;
    }
    *repeats = whole ? whole->size : 1;
    return PRISM_OK;
}
