/* The statements of a program, outside gate definitions. */
#include "circuit/qasm/parser.h"

static prism_status push_operand(parser *p, bool quantum) {
    TRY(ARRAY_RESERVE(&p->operands, 1));
    return qasm_read_operand(p, quantum, &p->operands.items[p->operands.count++]);
}

static prism_status parse_measure(parser *p, token statement) {
    p->operands.count = 0;
    TRY(push_operand(p, true));
    TRY(lexer_expect(&p->in, TOKEN_ARROW, "'->'"));
    TRY(push_operand(p, false));
    TRY(lexer_expect(&p->in, ';', "';'"));
    const operand *from = &p->operands.items[0];
    const operand *to = &p->operands.items[1];
    if (from->size != to->size) {
        return MALFORMED(&p->in, statement.at,
                         "measure needs a bit for each qubit, but is given %u of '%.*s' and %u of "
                         "'%.*s'",
                         from->size, SPAN_ARGS(from->name.text), to->size,
                         SPAN_ARGS(to->name.text));
    }
    return qasm_expand_operation(p, statement, OP_MEASURE);
}

static prism_status parse_reset(parser *p, token statement) {
    p->operands.count = 0;
    TRY(push_operand(p, true));
    TRY(lexer_expect(&p->in, ';', "';'"));
    return qasm_expand_operation(p, statement, OP_RESET);
}

static prism_status parse_gate_call(parser *p, const statement_head *head) {
    expression_list arguments;
    TRY(qasm_read_call(p, head, false, &arguments));
    TRY(qasm_expand_gate(p, head, arguments));
    p->expressions.terms.count = arguments.first_term; /* only definitions keep theirs */
    return PRISM_OK;
}

/* The statements that `if` can guard. */
static prism_status parse_operation(parser *p, const statement_head *head) {
    switch (head->word) {
    case KEYWORD_NONE:
        return parse_gate_call(p, head);
    case KEYWORD_MEASURE:
        return parse_measure(p, head->name);
    case KEYWORD_RESET:
        return parse_reset(p, head->name);
    default:
        return MALFORMED(&p->in, head->name.at,
                         "'if' can guard only a gate, measure or reset, not '%.*s'",
                         SPAN_ARGS(head->name.text));
    }
}

/* Appends the value of `digits` to the circuit's words. */
static prism_status store_number(prism_circuit *circuit, span digits,
                                 circuit_condition *condition) {
    enum { DIGITS_PER_WORD = 19 };
    TRY(ARRAY_RESERVE(&circuit->words, digits.length / DIGITS_PER_WORD + 1));
    uint64_t *words = circuit->words.items + circuit->words.count;
    uint32_t count = 0;
    for (uint32_t next = 0; next < digits.length;) {
        uint64_t carry = 0;
        uint64_t scale = 1;
        for (int i = 0; i < DIGITS_PER_WORD && next < digits.length; i++) {
            carry = 10 * carry + (uint64_t)(digits.text[next++] - '0');
            scale *= 10;
        }
        for (uint32_t i = 0; i < count; i++) {
            const __uint128_t product = (__uint128_t)words[i] * scale + carry;
            words[i] = (uint64_t)product;
            carry = (uint64_t)(product >> 64);
        }
        if (carry) {
            words[count++] = carry;
        }
    }
    condition->first_word = (uint32_t)circuit->words.count;
    condition->num_words = count;
    circuit->words.count += count;
    return PRISM_OK;
}

static prism_status parse_condition(parser *p, circuit_condition *condition) {
    operand tested;
    token value;
    TRY(lexer_expect(&p->in, '(', "'('"));
    TRY(qasm_read_whole_register(p, false, &tested));
    if (p->in.current.kind == '[') {
        return MALFORMED(&p->in, tested.name.at,
                         "'if' in OpenQASM 2 compares the whole of register '%.*s', not one bit",
                         SPAN_ARGS(tested.name.text));
    }
    TRY(lexer_expect(&p->in, TOKEN_EQUALS, "'=='"));
    TRY(lexer_read(&p->in, TOKEN_INTEGER, "a non-negative integer", &value));
    /* Whoever writes 010 probably means binary. */
    if (value.text.length > 1 && value.text.text[0] == '0') {
        return MALFORMED(&p->in, value.at,
                         "%.*s has a leading zero; write the value of register '%.*s' in decimal",
                         SPAN_ARGS(value.text), SPAN_ARGS(tested.name.text));
    }
    if (value.text.length > QASM_MAX_CONDITION_DIGITS) {
        return UNSUPPORTED(&p->in, value.at, "the number is past the limit of %d digits",
                           QASM_MAX_CONDITION_DIGITS);
    }
    *condition = (circuit_condition){.first_clbit = tested.first, .num_clbits = tested.size};
    TRY(store_number(p->circuit, value.text, condition));
    return lexer_expect(&p->in, ')', "')'");
}

static prism_status parse_if(parser *p, token statement) {
    prism_circuit *circuit = p->circuit;
    circuit_block block;
    TRY(parse_condition(p, &block.condition));
    TRY(qasm_charge(p, statement, (expansion_cost){1, 1}, 1));
    const instruction step = {.op = OP_IF,
                              .source = p->source,
                              .line = statement.at.line,
                              .block = (uint32_t)circuit->blocks.count};
    TRY(circuit_append(circuit, step, NULL, NULL));
    const size_t first = circuit->instructions.count;
    statement_head guarded;
    TRY(qasm_read_head(p, "one gate, measure or reset", &guarded));
    TRY(parse_operation(p, &guarded));
    block.length = (uint32_t)(circuit->instructions.count - first);
    return ARRAY_PUSH(&circuit->blocks, block);
}

static prism_status parse_statement(parser *p, bool is_first) {
    statement_head head;
    TRY(qasm_read_head(p, "a statement", &head));
    switch (head.word) {
    case KEYWORD_OPENQASM:
        return is_first ? qasm_parse_version(p)
                        : MALFORMED(&p->in, head.name.at, "OPENQASM must be the first statement");
    case KEYWORD_INCLUDE:
        return qasm_parse_include(p);
    case KEYWORD_QREG:
    case KEYWORD_CREG:
        return qasm_parse_register(p, head.word == KEYWORD_QREG);
    case KEYWORD_GATE:
    case KEYWORD_OPAQUE:
        return qasm_parse_definition(p, head.word == KEYWORD_OPAQUE);
    case KEYWORD_BARRIER:
        return qasm_read_qubit_list(p, false);
    case KEYWORD_IF:
        return parse_if(p, head.name);
    default:
        return parse_operation(p, &head);
    }
}

prism_status qasm_parse_statements(parser *p) {
    for (bool is_first = true; p->in.current.kind != TOKEN_END; is_first = false) {
        if (!lexer_accept(&p->in, ';')) {
            TRY(parse_statement(p, is_first));
        }
    }
    return PRISM_OK;
}
