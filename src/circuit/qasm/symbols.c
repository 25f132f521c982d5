/* The names of registers, variables and aliases, in nested scopes, and reading their values. */
#include "circuit/qasm/parser.h"

#include <math.h>

symbol *qasm_find_symbol(const parser *p, span name) {
    const name_entry *entry = name_table_find(&p->symbol_names, name);
    return entry && entry->value ? &p->symbols.items[entry->value - 1] : NULL;
}

prism_status qasm_declare(parser *p, symbol declared) {
    const token name = declared.bits.name;
    const name_entry *outer = name_table_find(&p->symbol_names, name.text);
    declared.shadowed = outer ? outer->value : 0;
    if (declared.shadowed > p->first_in_scope) {
        return MALFORMED(&p->in, name.at, "%s'%.*s' is already declared",
                         declared.bits.whole ? "register " : "", SPAN_ARGS(name.text));
    }
    declared.uncertainty = p->uncertainty;
    TRY(ARRAY_PUSH(&p->symbols, declared));
    return name_table_set(&p->symbol_names, name.text, (uint32_t)p->symbols.count);
}

size_t qasm_open_scope(parser *p) {
    const size_t outer = p->first_in_scope;
    p->first_in_scope = p->symbols.count;
    return outer;
}

prism_status qasm_close_scope(parser *p, size_t outer) {
    while (p->symbols.count > p->first_in_scope) {
        const symbol *gone = &p->symbols.items[--p->symbols.count];
        TRY(name_table_set(&p->symbol_names, gone->bits.name.text, gone->shadowed));
    }
    p->first_in_scope = outer;
    return PRISM_OK;
}

prism_status qasm_reserve_hidden(parser *p, operand *bits) {
    if (bits->size > CIRCUIT_MAX_CLBITS - p->circuit->num_hidden_bits) {
        return UNSUPPORTED(&p->in, bits->name.at,
                           "'%.*s' takes the variables past the limit of %d bits",
                           SPAN_ARGS(bits->name.text), CIRCUIT_MAX_CLBITS);
    }
    bits->first = FIRST_HIDDEN_BIT + p->circuit->num_hidden_bits;
    p->circuit->num_hidden_bits += bits->size;
    return PRISM_OK;
}

void qasm_place_hidden(prism_circuit *circuit) {
    if (circuit->num_hidden_bits == 0) {
        return;
    }
    const uint32_t distance = FIRST_HIDDEN_BIT - circuit_first_hidden_bit(circuit);
    for (size_t i = 0; i < circuit->classical_terms.count; i++) {
        classical_term *term = &circuit->classical_terms.items[i];
        term->first -= term->op == CLASSICAL_BITS && term->first >= FIRST_HIDDEN_BIT ? distance : 0;
    }
    for (size_t i = 0; i < circuit->instructions.count; i++) {
        const instruction *step = &circuit->instructions.items[i];
        if (step->op == OP_MEASURE || step->op == OP_ASSIGN) {
            uint32_t *bit = step->op == OP_MEASURE
                                ? &circuit->targets.items[step->first_target + 1]
                                : &circuit->blocks.items[step->block].assigned.first;
            *bit -= *bit >= FIRST_HIDDEN_BIT ? distance : 0;
        }
    }
}

/* ---- Values ---- */

static prism_status push_bits(parser *p, const operand *bits) {
    if (!bits->listed) {
        return qasm_push_term(p,
                              (expression_term){.kind = CLASSICAL_BITS, bits->first, bits->size});
    }
    /* From the highest bit down, as 2 * value + bit. */
    TRY(qasm_push_term(p, (expression_term){.kind = TERM_NUMBER}));
    for (uint32_t i = bits->size; i-- > 0;) {
        TRY(qasm_push_term(p, (expression_term){.kind = TERM_NUMBER, .number = 1}));
        TRY(qasm_push_term(p, (expression_term){.kind = CLASSICAL_SHIFT_LEFT, .count = i + 1}));
        TRY(qasm_push_term(p,
                           (expression_term){.kind = CLASSICAL_BITS, operand_bit(p, bits, i), 1}));
        TRY(qasm_push_term(p, (expression_term){.kind = CLASSICAL_OR, .count = bits->size}));
    }
    return PRISM_OK;
}

static prism_status push_known_bits(parser *p, const symbol *known, const operand *bits,
                                    value_type type, qasm_value *value) {
    double number = 0;
    for (uint32_t i = bits->size; i-- > 0;) {
        const uint32_t place = operand_bit(p, bits, i) - known->bits.first;
        number = 2 * number +
                 (double)((uint64_t)(int64_t)known->number >> (place < 63 ? place : 63) & 1);
    }
    if (number >= EXPRESSION_EXACT_LIMIT) {
        return UNSUPPORTED(&p->in, value->at, "a slice of a constant must be below 2^53");
    }
    return qasm_push_number(p, number, type, value);
}

prism_status qasm_read_variable(parser *p, token name, qasm_value *value) {
    const symbol *found = qasm_find_symbol(p, name.text);
    value_type type = found->type;
    if (type.kind == TYPE_QUBITS || type.kind == TYPE_DURATION) {
        return MALFORMED(&p->in, name.at, "'%.*s' is a %s, where a number is needed",
                         SPAN_ARGS(name.text), type.kind == TYPE_QUBITS ? "qubit" : "duration");
    }
    if (p->gate_qubits.count > 0 && !found->is_const) {
        return MALFORMED(&p->in, name.at, "a gate's body cannot use '%.*s', which is not const",
                         SPAN_ARGS(name.text));
    }
    const bool is_known = !found->is_stored || found->known_in == p->era;
    const bool is_selected = p->in.current.kind == '[';
    if (is_known && !is_selected) {
        return qasm_push_number(p, found->number, type, value);
    }
    if (type.kind == TYPE_FLOAT || type.kind == TYPE_ANGLE) {
        return UNSUPPORTED(&p->in, name.at, "the bits of the real number '%.*s' are not supported",
                           SPAN_ARGS(name.text));
    }
    operand bits = found->bits;
    bits.name = name;
    TRY(qasm_read_selection(p, &bits));
    if (is_selected) {
        type = (value_type){TYPE_BITS, bits.size, true, false};
    }
    if (is_known) {
        return push_known_bits(p, found, &bits, type, value);
    }
    /* Quantinuum's machines widen a register before they compute with it. */
    type.sized = type.sized && (p->dialect != DIALECT_HQSLIB || is_selected);
    value->type = type;
    value->stage = STAGE_SHOT;
    TRY(push_bits(p, &bits));
    const expression_term sign = {.kind = CLASSICAL_WRAP, .count = bits.size, .is_signed = true};
    return type.is_signed ? qasm_push_term(p, sign) : PRISM_OK;
}
