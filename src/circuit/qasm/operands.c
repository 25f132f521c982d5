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

static prism_status refuse_mixed_qubits(const parser *p, token name) {
    return UNSUPPORTED(&p->in, name.at, "'%.*s' mixes physical qubits with declared ones",
                       SPAN_ARGS(name.text));
}

prism_status qasm_add_register(parser *p, bool quantum, operand *bits) {
    static_assert(CIRCUIT_MAX_QUBITS == CIRCUIT_MAX_CLBITS, "one limit serves both kinds");
    if (quantum && p->has_physical_qubits) {
        return refuse_mixed_qubits(p, bits->name);
    }
    uint32_t *total = quantum ? &p->circuit->num_qubits : &p->circuit->num_clbits;
    if (bits->size > CIRCUIT_MAX_QUBITS - *total) {
        return UNSUPPORTED(
            &p->in, bits->name.at, "register '%.*s' takes the circuit past the limit of %d %s",
            SPAN_ARGS(bits->name.text), CIRCUIT_MAX_QUBITS, quantum ? "qubits" : "classical bits");
    }
    bits->first = *total;
    *total += bits->size;
    if (!quantum && bits->size > p->widest_register) {
        p->widest_register = bits->size;
    }
    return add_register(quantum ? &p->circuit->quantum_registers : &p->circuit->classical_registers,
                        bits->name.text, bits->first, bits->size);
}

static prism_status read_size(parser *p, operand *bits) {
    bits->size = 1;
    bits->whole = p->dialect != DIALECT_3 || p->in.current.kind == '[';
    if (!bits->whole) {
        return PRISM_OK;
    }
    TRY(lexer_expect(&p->in, '[', "'[' and the size of the register"));
    if (p->dialect == DIALECT_3) {
        int64_t size = 0;
        TRY(qasm_read_integer(p, "a size", &size));
        bits->size = size < 0 || size > UINT32_MAX ? UINT32_MAX : (uint32_t)size;
    } else {
        token digits;
        TRY(lexer_read(&p->in, TOKEN_INTEGER, "the size of the register", &digits));
        bits->size = small_integer(digits.text);
    }
    return lexer_expect(&p->in, ']', "']'");
}

prism_status qasm_parse_register(parser *p, bool quantum) {
    symbol declared = {.is_stored = !quantum};
    TRY(lexer_read(&p->in, TOKEN_NAME, "a name for the register", &declared.bits.name));
    TRY(read_size(p, &declared.bits));
    TRY(lexer_expect(&p->in, ';', "';'"));
    TRY(qasm_add_register(p, quantum, &declared.bits));
    declared.type =
        (value_type){quantum ? TYPE_QUBITS : TYPE_BITS, declared.bits.size, true, false};
    return qasm_declare(p, declared);
}

prism_status qasm_read_whole_register(parser *p, bool quantum, operand *read) {
    token name;
    TRY(lexer_read(&p->in, TOKEN_NAME, quantum ? "a quantum register" : "a classical register",
                   &name));
    symbol *found = qasm_find_symbol(p, name.text);
    if (!found) {
        return UNKNOWN(&p->in, name, register_kind(quantum), &p->symbol_names);
    }
    const bool is_quantum = found->type.kind == TYPE_QUBITS;
    if (quantum ? !is_quantum : !found->is_stored) {
        return MALFORMED(&p->in, name.at, "'%.*s' is a %s, where a %s is needed",
                         SPAN_ARGS(name.text),
                         is_quantum || found->is_stored ? register_kind(is_quantum)
                                                        : "constant or a real variable",
                         register_kind(quantum));
    }
    found->known_in = 0; /* a measurement may be about to write it */
    *read = found->bits;
    read->name = name;
    return PRISM_OK;
}

static prism_status read_physical_qubit(parser *p, operand *read) {
    const token name = lexer_take(&p->in);
    const uint32_t qubit = small_integer((span){name.text.text + 1, name.text.length - 1});
    if (p->circuit->quantum_registers.count > 0) {
        return refuse_mixed_qubits(p, name);
    }
    if (qubit >= CIRCUIT_MAX_QUBITS) {
        return UNSUPPORTED(&p->in, name.at, "'%.*s' is past the limit of %d qubits",
                           SPAN_ARGS(name.text), CIRCUIT_MAX_QUBITS);
    }
    p->has_physical_qubits = true;
    if (qubit >= p->circuit->num_qubits) {
        p->circuit->num_qubits = qubit + 1;
    }
    *read = (operand){.first = qubit, .size = 1, .name = name};
    return PRISM_OK;
}

prism_status qasm_read_operand(parser *p, bool quantum, operand *read) {
    if (quantum && p->in.current.kind == TOKEN_PHYSICAL) {
        return read_physical_qubit(p, read);
    }
    TRY(qasm_read_whole_register(p, quantum, read));
    if (p->dialect == DIALECT_3) {
        return qasm_read_selection(p, read);
    }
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
    if (p->in.current.kind == '[' || (!entry && qasm_find_symbol(p, name.text))) {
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
    while (p->in.current.kind == TOKEN_NAME || p->in.current.kind == TOKEN_PHYSICAL) {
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
                                   size_t count, size_t reach) {
    for (size_t i = 1; i < count; i++) {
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

prism_status qasm_check_distinct(const parser *p, token gate, const operand *operands,
                                 size_t count) {
    if (count <= GATE_MAX_QUBITS) {
        return check_overlaps(p, gate, operands, count, GATE_MAX_QUBITS);
    }
    /* A defined gate may have any number of qubits. In sorted order, neighbours show an overlap. */
    operand *sorted = NULL;
    TRY(ALLOCATE(&sorted, count));
    memcpy(sorted, operands, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_first_bit);
    const prism_status status = check_overlaps(p, gate, sorted, count, 1);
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
