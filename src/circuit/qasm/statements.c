/* The statements of a program, outside gate definitions. */
#include "circuit/qasm/parser.h"

static prism_status push_operand(parser *p, bool quantum) {
    TRY(ARRAY_RESERVE(&p->operands, 1));
    return qasm_read_operand(p, quantum, &p->operands.items[p->operands.count++]);
}

prism_status qasm_parse_measure(parser *p, token statement, const operand *destination) {
    p->operands.count = 0;
    TRY(push_operand(p, true));
    if (destination) {
        TRY(ARRAY_PUSH(&p->operands, *destination));
    } else if (p->dialect == DIALECT_3 && p->in.current.kind == ';') {
        operand unread = p->operands.items[0];
        unread.listed = false;
        TRY(qasm_reserve_hidden(p, &unread));
        TRY(ARRAY_PUSH(&p->operands, unread));
    } else {
        TRY(lexer_expect(&p->in, TOKEN_ARROW, "'->'"));
        TRY(push_operand(p, false));
    }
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

static prism_status parse_gate_call(parser *p, statement_head head) {
    gate_call call = {0};
    TRY(qasm_read_call(p, &head, false, &call));
    TRY(qasm_expand_gate(p, &head, &call));
    p->expressions.terms.count = call.arguments.first_term; /* only definitions keep theirs */
    return PRISM_OK;
}

/* The statements that OpenQASM 2's `if` can guard. */
static prism_status parse_operation(parser *p, const statement_head *head) {
    switch (head->word) {
    case KEYWORD_NONE:
        return parse_gate_call(p, *head);
    case KEYWORD_MEASURE:
        return qasm_parse_measure(p, head->name, NULL);
    case KEYWORD_RESET:
        return parse_reset(p, head->name);
    default:
        return MALFORMED(&p->in, head->name.at,
                         "'if' can guard only a gate, measure or reset, not '%.*s'",
                         SPAN_ARGS(head->name.text));
    }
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
    *condition = (circuit_condition){.first_clbit = tested.first,
                                     .num_clbits = tested.size,
                                     .first_word = (uint32_t)p->circuit->words.count};
    TRY(qasm_store_digits(p, value, 10, &condition->num_words));
    return lexer_expect(&p->in, ')', "')'");
}

static prism_status parse_version_2_if(parser *p, token statement) {
    circuit_block block = {0};
    TRY(parse_condition(p, &block.condition));
    const size_t test = p->circuit->instructions.count;
    TRY(qasm_append_block(p, statement, OP_IF, block));
    statement_head guarded;
    TRY(qasm_read_head(p, "one gate, measure or reset", &guarded));
    TRY(parse_operation(p, &guarded));
    qasm_close_block(p, test);
    return PRISM_OK;
}

static prism_status parse_global(parser *p, const statement_head *head, bool is_first) {
    if (p->block_depth > 0) {
        return MALFORMED(&p->in, head->name.at, "'%.*s' must be outside every block",
                         SPAN_ARGS(head->name.text));
    }
    switch (head->word) {
    case KEYWORD_OPENQASM:
        return is_first ? qasm_parse_version(p)
                        : MALFORMED(&p->in, head->name.at, "OPENQASM must be the first statement");
    case KEYWORD_INCLUDE:
        return qasm_parse_include(p);
    case KEYWORD_QREG:
    case KEYWORD_CREG:
        return qasm_parse_register(p, head->word == KEYWORD_QREG);
    case KEYWORD_GATE:
    case KEYWORD_OPAQUE:
        return qasm_parse_definition(p, head->word == KEYWORD_OPAQUE);
    default:
        return qasm_parse_declaration(p, head);
    }
}

static prism_status parse_by_head(parser *p, const statement_head *head, bool is_first) {
    switch (head->word) {
    case KEYWORD_BARRIER:
        return qasm_read_qubit_list(p, false);
    case KEYWORD_DELAY:
        TRY(lexer_expect(&p->in, '[', "'[' and a duration"));
        TRY(qasm_skip_duration(p, ']'));
        return qasm_read_qubit_list(p, false);
    case KEYWORD_BOX:
        TRY(lexer_accept(&p->in, '[') ? qasm_skip_duration(p, ']') : PRISM_OK);
        return p->in.current.kind == '{' ? qasm_parse_body(p) : UNEXPECTED(&p->in, "'{'");
    case KEYWORD_IF:
        return p->dialect == DIALECT_2 ? parse_version_2_if(p, head->name)
                                       : qasm_parse_branch(p, head->name);
    case KEYWORD_ELSE:
        return MALFORMED(&p->in, head->name.at, "'else' follows no 'if'");
    case KEYWORD_SWITCH:
        return qasm_parse_switch(p, head->name);
    case KEYWORD_FOR:
        return qasm_parse_for(p, head->name);
    case KEYWORD_WHILE:
        return qasm_parse_while(p, head->name);
    case KEYWORD_BREAK:
    case KEYWORD_CONTINUE:
        return qasm_parse_exit(p, head);
    case KEYWORD_CONST:
        return qasm_parse_declaration(p, head);
    case KEYWORD_LET:
        return qasm_parse_alias(p);
    case KEYWORD_MEASURE:
    case KEYWORD_RESET:
        return parse_operation(p, head);
    default:
        return keyword_starts_call(head->word) ? parse_gate_call(p, *head)
                                               : parse_global(p, head, is_first);
    }
}

/* A variable may share its name with a gate, so the token after the name tells. */
static bool starts_assignment(const parser *p) {
    if (p->dialect == DIALECT_2 || p->in.current.kind != TOKEN_NAME) {
        return false;
    }
    lexer ahead = p->in;
    const span name = lexer_take(&ahead).text;
    const int next = ahead.current.kind;
    return next == '=' || next >= TOKEN_COMPOUND ||
           (next == '[' && !span_is(name, "delay") && !span_is(name, "box") &&
            !span_is(name, "array") && !span_is(name, "complex"));
}

prism_status qasm_parse_statement(parser *p, bool is_first) {
    p->listed_bits.count = p->aliased_bits;
    const token first = p->in.current;
    if (p->dialect == DIALECT_3) {
        if (first.kind == TOKEN_PRAGMA) {
            return qasm_parse_pragma(p);
        }
        if (first.kind == '{') {
            return qasm_parse_body(p);
        }
        if (lexer_accept(&p->in, '@')) {
            return UNSUPPORTED(&p->in, first.at, "the annotation '@%.*s' is not supported",
                               SPAN_ARGS(p->in.current.text));
        }
        if (qasm_is_type(first.text)) {
            return qasm_parse_declaration(p, NULL);
        }
    }
    if (starts_assignment(p)) {
        return qasm_parse_assignment(p);
    }
    statement_head head;
    TRY(qasm_read_head(p, p->block_depth ? "a statement or '}'" : "a statement", &head));
    return parse_by_head(p, &head, is_first);
}

prism_status qasm_parse_statements(parser *p) {
    for (bool is_first = true; p->in.current.kind != TOKEN_END; is_first = false) {
        if (!lexer_accept(&p->in, ';')) {
            TRY(qasm_parse_statement(p, is_first));
        }
    }
    return PRISM_OK;
}
