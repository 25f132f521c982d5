/* OpenQASM 3's declarations and assignments.
 *
 * An integer variable has bits in each shot. Its value is also followed while reading, for as long
 * as every shot agrees on it, so that it can be an index. A real variable has only that value. */
#include "circuit/qasm/parser.h"

#include <math.h>

static const struct {
    const char *name;
    type_kind kind;
} types[] = {{"qubit", TYPE_QUBITS}, {"bit", TYPE_BITS},          {"bool", TYPE_BOOL},
             {"int", TYPE_INTEGER},  {"uint", TYPE_INTEGER},      {"float", TYPE_FLOAT},
             {"angle", TYPE_ANGLE},  {"duration", TYPE_DURATION}, {"stretch", TYPE_DURATION}};

static size_t find_type(span word) {
    size_t i = 0;
    while (i < ARRAY_LENGTH(types) && !span_is(word, types[i].name)) {
        i++;
    }
    return i;
}

bool qasm_is_type(span word) {
    return find_type(word) < ARRAY_LENGTH(types);
}

static prism_status read_type(parser *p, value_type *type, bool *has_size) {
    const token word = p->in.current;
    if (!qasm_is_type(word.text)) {
        TRY(qasm_refuse_unsupported_word(p, word));
        return UNEXPECTED(&p->in, "a type");
    }
    (void)lexer_take(&p->in);
    const type_kind kind = types[find_type(word.text)].kind;
    /* A plain int holds any register, as Qiskit's `switch` needs. */
    int64_t width = kind != TYPE_INTEGER      ? 1
                    : p->widest_register < 64 ? 64
                                              : p->widest_register + 1;
    *has_size = kind != TYPE_BOOL && lexer_accept(&p->in, '[');
    if (*has_size) {
        TRY(qasm_read_integer(p, "a size", &width));
        TRY(lexer_expect(&p->in, ']', "']'"));
    }
    if (width < (kind == TYPE_QUBITS || kind == TYPE_BITS ? 0 : 1)) {
        return MALFORMED(&p->in, word.at, "the size of '%.*s' must be positive",
                         SPAN_ARGS(word.text));
    }
    if (width > CIRCUIT_MAX_CLBITS) {
        return UNSUPPORTED(&p->in, word.at, "the size of '%.*s' is past the limit of %d",
                           SPAN_ARGS(word.text), CIRCUIT_MAX_CLBITS);
    }
    *type = (value_type){kind, (uint32_t)width, *has_size || kind != TYPE_ANGLE,
                         span_is(word.text, "int")};
    return PRISM_OK;
}

prism_status qasm_read_type(parser *p, value_type *type) {
    const token word = p->in.current;
    bool has_size = false;
    TRY(read_type(p, type, &has_size));
    if (type->kind == TYPE_QUBITS || type->kind == TYPE_DURATION) {
        return UNSUPPORTED(&p->in, word.at, "the type '%.*s' is not supported here",
                           SPAN_ARGS(word.text));
    }
    return PRISM_OK;
}

/* ---- Assignments ---- */

static bool is_real(const symbol *variable) {
    return variable->type.kind == TYPE_FLOAT || variable->type.kind == TYPE_ANGLE;
}

static prism_status append_assignment(parser *p, const operand *bits, qasm_value *value) {
    if (bits->listed) {
        return UNSUPPORTED(&p->in, bits->name.at,
                           "only a measurement can be assigned to scattered bits of '%.*s'",
                           SPAN_ARGS(bits->name.text));
    }
    circuit_block block = {.assigned = {bits->first, bits->size}};
    value->type.width = bits->size;
    TRY(qasm_store_value(p, value, &block.expression));
    return qasm_append_block(p, bits->name, OP_ASSIGN, block);
}

/* Gives the whole variable the value at the end of the pool. */
static prism_status set_variable(parser *p, symbol *variable, token name, qasm_value *value) {
    const bool is_certain = variable->uncertainty == p->uncertainty;
    TRY(qasm_convert(p, value, variable->type));
    variable->number = value->number;
    if (variable->is_stored) {
        const bool is_followed = is_certain && value->stage == STAGE_CONSTANT &&
                                 variable->type.kind != TYPE_BITS && !variable->is_aliased;
        variable->known_in = is_followed ? p->era : 0;
        operand bits = variable->bits;
        bits.name = name;
        return append_assignment(p, &bits, value);
    }
    p->expressions.terms.count = value->first_term;
    if (!is_certain) {
        return UNSUPPORTED(&p->in, name.at,
                           "the real variable '%.*s' cannot be assigned in only some of the shots",
                           SPAN_ARGS(name.text));
    }
    return qasm_require_known(p, value, "a constant or a real variable");
}

static bool accept_measure(parser *p, token *word) {
    *word = p->in.current;
    return span_is(word->text, "measure") && lexer_accept(&p->in, TOKEN_NAME);
}

prism_status qasm_parse_assignment(parser *p) {
    const lexer start = p->in;
    const token name = lexer_take(&p->in);
    symbol *variable = qasm_find_symbol(p, name.text);
    if (!variable) {
        return UNKNOWN(&p->in, name, "variable", &p->symbol_names);
    }
    if (variable->is_const || variable->type.kind == TYPE_QUBITS) {
        return MALFORMED(&p->in, name.at, "'%.*s' cannot be assigned", SPAN_ARGS(name.text));
    }
    if (variable->type.kind == TYPE_DURATION) {
        return qasm_skip_duration(p, ';');
    }
    operand bits = variable->bits;
    bits.name = name;
    const bool is_part = variable->is_stored && p->in.current.kind == '[';
    if (is_part) {
        TRY(qasm_read_selection(p, &bits));
    }
    qasm_value value;
    if (p->in.current.kind >= TOKEN_COMPOUND) {
        p->in = start;
        TRY(qasm_read_value(p, is_real(variable), &value));
        TRY(qasm_read_compound(p, is_real(variable), &value));
    } else {
        TRY(lexer_expect(&p->in, '=', "'='"));
        token word;
        if (variable->is_stored && accept_measure(p, &word)) {
            variable->known_in = 0;
            return qasm_parse_measure(p, word, &bits);
        }
        TRY(qasm_read_value(p, is_real(variable), &value));
    }
    TRY(lexer_expect(&p->in, ';', "an operator or ';'"));
    if (!is_part) {
        return set_variable(p, variable, name, &value);
    }
    variable->known_in = 0;
    return append_assignment(p, &bits, &value);
}

/* ---- Declarations ---- */

static prism_status declare_last(parser *p, symbol declared, symbol **variable) {
    TRY(qasm_declare(p, declared));
    *variable = &p->symbols.items[p->symbols.count - 1];
    return PRISM_OK;
}

prism_status qasm_declare_constant(parser *p, token name, value_type type, qasm_value *value) {
    const symbol declared = {
        .type = type, .bits = {.size = type.width, .name = name}, .is_const = true};
    symbol *constant = NULL;
    TRY(declare_last(p, declared, &constant));
    return set_variable(p, constant, name, value);
}

static prism_status declare_input(parser *p, token name, value_type type) {
    const name_entry *entry = name_table_find(&p->input_names, name.text);
    if (!entry) {
        return FAIL_AT(&p->in, name.at, PRISM_ERROR_ARGUMENT, "input '%.*s' is given no value",
                       SPAN_ARGS(name.text));
    }
    const double number = p->inputs[entry->value].value;
    qasm_value value = {.at = name.at};
    TRY(qasm_push_number(p, number, (value_type){.kind = TYPE_FLOAT}, &value));
    TRY(qasm_declare_constant(p, name, type, &value));
    if (type.kind != TYPE_FLOAT && type.kind != TYPE_ANGLE && value.number != number) {
        return FAIL_AT(&p->in, name.at, PRISM_ERROR_ARGUMENT, "input '%.*s' cannot hold %.17g",
                       SPAN_ARGS(name.text), number);
    }
    TRY(name_table_set(&p->declared_inputs, name.text, 0));
    return lexer_expect(&p->in, ';', "';'");
}

static prism_status declare_variable(parser *p, symbol declared) {
    const token name = declared.bits.name;
    const bool is_register = declared.type.kind == TYPE_BITS && p->block_depth == 0;
    const bool has_value = lexer_accept(&p->in, '=');
    token word;
    const bool is_measured = has_value && !is_real(&declared) && accept_measure(p, &word);
    qasm_value value = {.at = name.at};
    if (!is_measured) {
        TRY(has_value ? qasm_read_value(p, is_real(&declared), &value)
                      : qasm_push_number(p, 0, (value_type){.kind = TYPE_INTEGER}, &value));
        TRY(lexer_expect(&p->in, ';', "';'"));
    }
    if (declared.is_const) {
        return is_measured || !has_value
                   ? MALFORMED(&p->in, name.at, "const '%.*s' needs a constant value",
                               SPAN_ARGS(name.text))
                   : qasm_declare_constant(p, name, declared.type, &value);
    }
    declared.is_stored = !is_real(&declared);
    if (declared.is_stored) {
        TRY(is_register ? qasm_add_register(p, false, &declared.bits)
                        : qasm_reserve_hidden(p, &declared.bits));
    }
    symbol *variable = NULL;
    TRY(declare_last(p, declared, &variable));
    if (is_measured) {
        return qasm_parse_measure(p, word, &declared.bits);
    }
    if (is_register && !has_value) {
        p->expressions.terms.count = value.first_term;
        return PRISM_OK;
    }
    return set_variable(p, variable, name, &value);
}

prism_status qasm_parse_declaration(parser *p, const statement_head *qualifier) {
    const keyword word = qualifier ? qualifier->word : KEYWORD_NONE;
    symbol declared = {.is_const = word == KEYWORD_CONST};
    TRY(read_type(p, &declared.type, &declared.bits.whole));
    TRY(lexer_read(&p->in, TOKEN_NAME, "a name", &declared.bits.name));
    const token name = declared.bits.name;
    const type_kind kind = declared.type.kind;
    declared.bits.size = declared.type.width;
    declared.bits.whole = declared.bits.whole || kind == TYPE_INTEGER;
    if (word == KEYWORD_OUTPUT && kind != TYPE_BITS) {
        return UNSUPPORTED(&p->in, name.at, "output '%.*s' is not supported: only bits are counted",
                           SPAN_ARGS(name.text));
    }
    if (kind == TYPE_DURATION) {
        TRY(qasm_declare(p, declared));
        return qasm_skip_duration(p, ';');
    }
    if (kind != TYPE_QUBITS) {
        return word == KEYWORD_INPUT ? declare_input(p, name, declared.type)
                                     : declare_variable(p, declared);
    }
    if (qualifier || p->block_depth > 0) {
        return MALFORMED(&p->in, name.at,
                         "qubit '%.*s' must be declared outside every block, with no qualifier",
                         SPAN_ARGS(name.text));
    }
    TRY(qasm_add_register(p, true, &declared.bits));
    TRY(qasm_declare(p, declared));
    return lexer_expect(&p->in, ';', "';'");
}

/* Appends the bits of one operand to the alias, which ends the list. */
static prism_status extend_alias(parser *p, symbol *alias) {
    const size_t end = p->listed_bits.count;
    symbol *source = qasm_find_symbol(p, p->in.current.text);
    operand part;
    TRY(qasm_read_operand(p, alias->type.kind == TYPE_QUBITS, &part));
    if (source) {
        source->is_aliased = true;
    }
    const size_t copy = p->listed_bits.count;
    for (uint32_t i = 0; i < part.size; i++) {
        TRY(qasm_list_bit(p, &part, i));
    }
    for (uint32_t i = 0; i < part.size; i++) {
        p->listed_bits.items[end + i] = p->listed_bits.items[copy + i];
    }
    p->listed_bits.count = end + part.size;
    alias->bits.whole = part.whole || alias->bits.size > 0;
    alias->bits.size += part.size;
    return PRISM_OK;
}

prism_status qasm_parse_alias(parser *p) {
    symbol alias = {.bits = {.first = (uint32_t)p->listed_bits.count, .listed = true}};
    TRY(lexer_read(&p->in, TOKEN_NAME, "a name", &alias.bits.name));
    TRY(lexer_expect(&p->in, '=', "'='"));
    const bool is_set = lexer_accept(&p->in, '{'); /* as Qiskit writes it */
    const symbol *first = qasm_find_symbol(p, p->in.current.text);
    alias.is_stored = first && first->type.kind != TYPE_QUBITS;
    alias.type.kind = alias.is_stored ? TYPE_BITS : TYPE_QUBITS;
    do {
        TRY(extend_alias(p, &alias));
    } while (lexer_accept(&p->in, is_set ? ',' : TOKEN_PAIR('+', '+')));
    if (is_set) {
        TRY(lexer_expect(&p->in, '}', "',' or '}'"));
    }
    alias.type.width = alias.bits.size;
    alias.type.sized = true;
    p->aliased_bits = p->listed_bits.count;
    TRY(qasm_declare(p, alias));
    return lexer_expect(&p->in, ';', "';'");
}
