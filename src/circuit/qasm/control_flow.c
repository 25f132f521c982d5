/* OpenQASM 3's blocks, branches and loops. A `for` is unrolled by reading its body again, and the
 * rest become OP_IF and OP_JUMP. */
#include "circuit/qasm/parser.h"

/* Jumps that wait for their destination are chained through it, as 1 + the index of the last. */
typedef uint32_t jump_chain;

struct qasm_loop {
    jump_chain breaks, continues;
};

static bool accept_word(parser *p, const char *word) {
    return span_is(p->in.current.text, word) && lexer_accept(&p->in, TOKEN_NAME);
}

static uint32_t here(const parser *p) {
    return (uint32_t)p->circuit->instructions.count;
}

static prism_status append_step(parser *p, token statement, instruction step) {
    step.source = p->source;
    step.line = statement.at.line;
    TRY(qasm_charge(p, statement, (expansion_cost){1, 1}, 1));
    return circuit_append(p->circuit, step, NULL, NULL);
}

prism_status qasm_append_block(parser *p, token statement, opcode op, circuit_block block) {
    const instruction step = {.op = (uint8_t)op, .block = (uint32_t)p->circuit->blocks.count};
    TRY(ARRAY_PUSH(&p->circuit->blocks, block));
    return append_step(p, statement, step);
}

void qasm_close_block(parser *p, size_t opening) {
    p->circuit->blocks.items[p->circuit->instructions.items[opening].block].length =
        here(p) - (uint32_t)opening - 1;
}

static prism_status append_jump(parser *p, token statement, jump_chain *chain) {
    TRY(append_step(p, statement, (instruction){.op = OP_JUMP, .destination = *chain}));
    *chain = here(p);
    return PRISM_OK;
}

static void land_here(parser *p, jump_chain *chain) {
    while (*chain) {
        instruction *jump = &p->circuit->instructions.items[*chain - 1];
        *chain = jump->destination;
        jump->destination = here(p);
    }
}

static prism_status append_test(parser *p, token statement, const qasm_value *condition) {
    circuit_block block = {0};
    TRY(qasm_store_value(p, condition, &block.expression));
    return qasm_append_block(p, statement, OP_IF, block);
}

/* ---- Bodies ---- */

static prism_status enter_block(parser *p) {
    if (p->block_depth++ == QASM_MAX_BLOCK_DEPTH) {
        return UNSUPPORTED(&p->in, p->in.current.at, "blocks nest deeper than the limit of %d",
                           QASM_MAX_BLOCK_DEPTH);
    }
    return PRISM_OK;
}

prism_status qasm_parse_body(parser *p) {
    TRY(enter_block(p));
    const size_t outer = qasm_open_scope(p);
    if (lexer_accept(&p->in, '{')) {
        while (!lexer_accept(&p->in, '}')) {
            if (!lexer_accept(&p->in, ';')) {
                TRY(qasm_parse_statement(p, false));
            }
        }
    } else {
        TRY(qasm_parse_statement(p, false));
    }
    p->block_depth--;
    return qasm_close_scope(p, outer);
}

/* A body that only some shots run. */
static prism_status parse_uncertain_body(parser *p) {
    p->uncertainty++;
    TRY(qasm_parse_body(p));
    p->uncertainty--;
    return PRISM_OK;
}

/* Goes past the next `closing` that is outside all brackets. */
static prism_status skip_past(parser *p, int closing) {
    for (size_t depth = 0; depth > 0 || !lexer_accept(&p->in, closing);) {
        const int kind = p->in.current.kind;
        const bool closes = kind == ')' || kind == ']' || kind == '}';
        if (kind == TOKEN_END || kind == TOKEN_INVALID ||
            (depth == 0 && (closes || (kind == ';' && closing != '}')))) {
            const char wanted[] = {'\'', (char)closing, '\'', '\0'};
            return UNEXPECTED(&p->in, wanted);
        }
        depth += kind == '(' || kind == '[' || kind == '{';
        depth -= closes;
        (void)lexer_take(&p->in);
    }
    return PRISM_OK;
}

prism_status qasm_skip_duration(parser *p, int closing) {
    /* An unknown word, or two in a row, means that the statement has lost its end. */
    lexer ahead = p->in;
    for (int last = 0;
         ahead.current.kind != closing && ahead.current.kind != TOKEN_END && last != '{';) {
        const token next = lexer_take(&ahead);
        if (next.kind == TOKEN_NAME && !qasm_find_symbol(p, next.text) &&
            !span_is(next.text, "durationof") &&
            !name_table_find(&p->expressions.builtins, next.text)) {
            return UNKNOWN(&p->in, next, "duration", &p->symbol_names);
        }
        if (next.kind == TOKEN_NAME && (last == TOKEN_NAME || last == TOKEN_DURATION)) {
            return MALFORMED(&p->in, next.at, "expected '%c' after the duration", closing);
        }
        last = next.kind;
    }
    return skip_past(p, closing);
}

static prism_status skip_body(parser *p);

static prism_status skip_for(parser *p) {
    while (!accept_word(p, "in")) {
        if (p->in.current.kind == TOKEN_END || p->in.current.kind == ';') {
            return UNEXPECTED(&p->in, "'in'");
        }
        (void)lexer_take(&p->in);
    }
    const bool is_set = lexer_accept(&p->in, '{');
    TRY(is_set ? PRISM_OK : lexer_expect(&p->in, '[', "a range or a set"));
    TRY(skip_past(p, is_set ? '}' : ']'));
    return skip_body(p);
}

static prism_status skip_statement(parser *p) {
    const bool is_if = accept_word(p, "if");
    if (is_if || accept_word(p, "while") || accept_word(p, "switch")) {
        TRY(lexer_expect(&p->in, '(', "'('"));
        TRY(skip_past(p, ')'));
        TRY(skip_body(p));
        return is_if && accept_word(p, "else") ? skip_body(p) : PRISM_OK;
    }
    if (accept_word(p, "box")) {
        TRY(lexer_accept(&p->in, '[') ? skip_past(p, ']') : PRISM_OK);
        return skip_body(p);
    }
    if (lexer_accept(&p->in, TOKEN_PRAGMA)) {
        return PRISM_OK;
    }
    return accept_word(p, "for") ? skip_for(p) : skip_past(p, ';');
}

/* For a body that no shot runs, where an index may well be out of range. */
static prism_status skip_body(parser *p) {
    TRY(enter_block(p));
    TRY(lexer_accept(&p->in, '{') ? skip_past(p, '}') : skip_statement(p));
    p->block_depth--;
    return PRISM_OK;
}

/* ---- Branches ---- */

static prism_status read_condition(parser *p, qasm_value *condition) {
    TRY(lexer_expect(&p->in, '(', "'('"));
    TRY(qasm_read_value(p, false, condition));
    return lexer_expect(&p->in, ')', "an operator or ')'");
}

prism_status qasm_parse_branch(parser *p, token statement) {
    qasm_value condition;
    TRY(read_condition(p, &condition));
    if (condition.stage == STAGE_CONSTANT) {
        const bool holds = condition.number != 0;
        p->expressions.terms.count = condition.first_term;
        TRY(holds ? qasm_parse_body(p) : skip_body(p));
        if (!accept_word(p, "else")) {
            return PRISM_OK;
        }
        return holds ? skip_body(p) : qasm_parse_body(p);
    }
    const size_t test = here(p);
    TRY(append_test(p, statement, &condition));
    TRY(parse_uncertain_body(p));
    jump_chain end = 0;
    const bool has_else = p->dialect == DIALECT_3 && accept_word(p, "else");
    TRY(has_else ? append_jump(p, statement, &end) : PRISM_OK);
    qasm_close_block(p, test);
    TRY(has_else ? parse_uncertain_body(p) : PRISM_OK);
    land_here(p, &end);
    return PRISM_OK;
}

/* Tests whether the subject, which ends the pool and stays there, is one of a case's values. */
static prism_status append_case_test(parser *p, token statement, const qasm_value *subject) {
    const size_t end = p->expressions.terms.count;
    const qasm_value matches = {.at = subject->at, .first_term = (uint32_t)end};
    TRY(qasm_push_term(p, (expression_term){.kind = TERM_NUMBER}));
    do {
        TRY(qasm_charge(p, statement,
                        (expansion_cost){0, 64.0 * (double)(end - subject->first_term)}, 1));
        for (size_t i = subject->first_term; i < end; i++) {
            TRY(qasm_push_term(p, p->expressions.terms.items[i]));
        }
        qasm_value label;
        TRY(qasm_read_value(p, false, &label));
        TRY(qasm_push_term(p, (expression_term){.kind = CLASSICAL_EQUAL}));
        TRY(qasm_push_term(p, (expression_term){.kind = CLASSICAL_EITHER}));
    } while (lexer_accept(&p->in, ',') && p->in.current.kind != '{');
    return append_test(p, statement, &matches);
}

static prism_status parse_case_body(parser *p) {
    return p->in.current.kind == '{' ? parse_uncertain_body(p) : UNEXPECTED(&p->in, "'{'");
}

prism_status qasm_parse_switch(parser *p, token statement) {
    qasm_value subject;
    TRY(read_condition(p, &subject));
    TRY(lexer_expect(&p->in, '{', "'{'"));
    jump_chain end = 0;
    while (accept_word(p, "case")) {
        const size_t test = here(p);
        TRY(append_case_test(p, statement, &subject));
        TRY(parse_case_body(p));
        TRY(append_jump(p, statement, &end));
        qasm_close_block(p, test);
    }
    p->expressions.terms.count = subject.first_term;
    const bool has_default = accept_word(p, "default");
    TRY(has_default ? parse_case_body(p) : PRISM_OK);
    land_here(p, &end);
    return lexer_expect(&p->in, '}', has_default ? "'}'" : "'case', 'default' or '}'");
}

/* ---- Loops ---- */

prism_status qasm_parse_exit(parser *p, const statement_head *head) {
    if (!p->loop) {
        return MALFORMED(&p->in, head->name.at, "'%.*s' is outside every loop",
                         SPAN_ARGS(head->name.text));
    }
    /* Not every shot runs what follows, up to the end of the loop. */
    p->uncertainty += QASM_MAX_BLOCK_DEPTH + 1;
    TRY(append_jump(p, head->name,
                    head->word == KEYWORD_BREAK ? &p->loop->breaks : &p->loop->continues));
    return lexer_expect(&p->in, ';', "';'");
}

prism_status qasm_parse_while(parser *p, token statement) {
    qasm_loop loop = {0}, *outer = p->loop;
    const uint64_t uncertainty = p->uncertainty;
    p->era++; /* the body may change any variable before the test comes again */
    qasm_value condition;
    TRY(read_condition(p, &condition));
    const uint32_t test = here(p);
    TRY(append_test(p, statement, &condition));
    p->loop = &loop;
    const prism_status status = parse_uncertain_body(p);
    p->loop = outer;
    p->uncertainty = uncertainty;
    TRY(status);
    land_here(p, &loop.continues);
    TRY(append_step(p, statement, (instruction){.op = OP_JUMP, .destination = test}));
    qasm_close_block(p, test);
    land_here(p, &loop.breaks);
    return PRISM_OK;
}

/* A `for` runs through a range, or through `count` numbers that end the parser's `loop_values`. */
typedef struct for_header {
    token statement, name;
    value_type type;
    qasm_range range;
    bool is_set;
} for_header;

static prism_status read_set(parser *p, for_header *header) {
    header->is_set = true;
    header->range.first = (int64_t)p->loop_values.count;
    while (p->in.current.kind != '}') {
        qasm_value value;
        TRY(qasm_read_value(p, header->type.kind == TYPE_FLOAT || header->type.kind == TYPE_ANGLE,
                            &value));
        TRY(qasm_require_known(p, &value, "a value of a 'for'"));
        p->expressions.terms.count = value.first_term;
        TRY(ARRAY_PUSH(&p->loop_values, value.number));
        header->range.count++;
        if (!lexer_accept(&p->in, ',')) {
            break;
        }
    }
    return lexer_expect(&p->in, '}', "',' or '}'");
}

static prism_status read_for_header(parser *p, for_header *header) {
    header->type = (value_type){TYPE_INTEGER, 64, true, true};
    const bool has_type = qasm_is_type(p->in.current.text); /* Qiskit used to leave it out */
    TRY(has_type ? qasm_read_type(p, &header->type) : PRISM_OK);
    TRY(lexer_read(&p->in, TOKEN_NAME, "a name for the loop's variable", &header->name));
    if (!accept_word(p, "in")) {
        return UNEXPECTED(&p->in, "'in'");
    }
    if (lexer_accept(&p->in, '{')) {
        return read_set(p, header);
    }
    if (!lexer_accept(&p->in, '[')) {
        return UNSUPPORTED(&p->in, p->in.current.at,
                           "'for' is supported only over a range or a set");
    }
    TRY(qasm_read_range(p, NULL, &header->range));
    return lexer_expect(&p->in, ']', "']'");
}

static prism_status parse_turn(parser *p, const for_header *header, int64_t turn) {
    const qasm_range *range = &header->range;
    const double number = header->is_set ? p->loop_values.items[range->first + turn]
                                         : (double)(range->first + turn * range->step);
    const size_t outer = qasm_open_scope(p);
    qasm_value value = {.at = header->name.at};
    TRY(qasm_push_number(p, number, (value_type){.kind = TYPE_FLOAT}, &value));
    TRY(qasm_declare_constant(p, header->name, header->type, &value));
    TRY(qasm_parse_body(p));
    land_here(p, &p->loop->continues);
    return qasm_close_scope(p, outer);
}

static prism_status unroll(parser *p, const for_header *header) {
    const lexer body = p->in;
    const double count = (double)header->range.count;
    TRY(skip_body(p));
    p->unrolled_turns += count;
    p->unrolled_bytes += count * (double)(p->in.current.text.text - body.current.text.text);
    if (p->unrolled_turns > QASM_MAX_UNROLLED_TURNS ||
        p->unrolled_bytes > QASM_MAX_UNROLLED_BYTES) {
        return UNSUPPORTED(&p->in, header->statement.at,
                           "'for' takes unrolling past the limit of %d turns or %d bytes of text",
                           QASM_MAX_UNROLLED_TURNS, QASM_MAX_UNROLLED_BYTES);
    }
    for (int64_t turn = 0; turn < header->range.count; turn++) {
        p->in = body;
        TRY(parse_turn(p, header, turn));
    }
    return PRISM_OK;
}

prism_status qasm_parse_for(parser *p, token statement) {
    qasm_loop loop = {0}, *outer = p->loop;
    const uint64_t uncertainty = p->uncertainty;
    const size_t num_values = p->loop_values.count;
    for_header header = {.statement = statement};
    TRY(read_for_header(p, &header));
    p->loop = &loop;
    const prism_status status = unroll(p, &header);
    p->loop = outer;
    p->uncertainty = uncertainty;
    p->loop_values.count = num_values;
    land_here(p, &loop.breaks);
    return status;
}
