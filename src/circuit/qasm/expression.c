/* The grammar of expressions. */
#include "circuit/qasm/parser.h"

#include <math.h>

/* A sign binds looser than a power, so -2^2 is -4. */
enum {
    BINDS_NOTHING,
    BINDS_EITHER,
    BINDS_BOTH,
    BINDS_OR,
    BINDS_XOR,
    BINDS_AND,
    BINDS_EQUALITY,
    BINDS_ORDER,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN,
    BINDS_POWER
};

typedef struct binary_operator {
    int token_kind, term_kind, binding;
} binary_operator;

/* OpenQASM 2 has the first five. */
enum { OPERATORS_OF_VERSION_2 = 5 };
static const binary_operator operators[] = {
    {'*', CLASSICAL_MULTIPLY, BINDS_PRODUCT},
    {'/', CLASSICAL_DIVIDE, BINDS_PRODUCT},
    {'+', CLASSICAL_ADD, BINDS_SUM},
    {'-', CLASSICAL_SUBTRACT, BINDS_SUM},
    {TOKEN_PAIR('*', '*'), TERM_POWER, BINDS_POWER},
    {'%', CLASSICAL_REMAINDER, BINDS_PRODUCT},
    {TOKEN_PAIR('<', '<'), CLASSICAL_SHIFT_LEFT, BINDS_SHIFT},
    {TOKEN_PAIR('>', '>'), CLASSICAL_SHIFT_RIGHT, BINDS_SHIFT},
    {'<', CLASSICAL_LESS, BINDS_ORDER},
    {'>', CLASSICAL_GREATER, BINDS_ORDER},
    {TOKEN_PAIR('<', '='), CLASSICAL_AT_MOST, BINDS_ORDER},
    {TOKEN_PAIR('>', '='), CLASSICAL_AT_LEAST, BINDS_ORDER},
    {TOKEN_EQUALS, CLASSICAL_EQUAL, BINDS_EQUALITY},
    {TOKEN_PAIR('!', '='), CLASSICAL_UNEQUAL, BINDS_EQUALITY},
    {'&', CLASSICAL_AND, BINDS_AND},
    {'^', CLASSICAL_XOR, BINDS_XOR},
    {'|', CLASSICAL_OR, BINDS_OR},
    {TOKEN_PAIR('&', '&'), CLASSICAL_BOTH, BINDS_BOTH},
    {TOKEN_PAIR('|', '|'), CLASSICAL_EITHER, BINDS_EITHER}};

static binary_operator find_operator(const parser *p, int kind) {
    if (kind == '^' && p->wants_real && p->dialect != DIALECT_3) {
        kind = TOKEN_PAIR('*', '*');
    }
    const size_t count = p->dialect == DIALECT_2 ? OPERATORS_OF_VERSION_2 : ARRAY_LENGTH(operators);
    for (size_t i = 0; i < count; i++) {
        if (operators[i].token_kind == kind) {
            return operators[i];
        }
    }
    return (binary_operator){.binding = BINDS_NOTHING};
}

static prism_status compile(parser *p, int binding, qasm_value *value);

static prism_status compile_parenthesised(parser *p, qasm_value *value) {
    TRY(lexer_expect(&p->in, '(', "'('"));
    TRY(compile(p, BINDS_NOTHING, value));
    return lexer_expect(&p->in, ')', "an operator or ')'");
}

static prism_status compile_cast(parser *p, qasm_value *value) {
    value_type type;
    TRY(qasm_read_type(p, &type));
    TRY(lexer_expect(&p->in, '(', "'('"));
    TRY(qasm_read_value(p, type.kind == TYPE_FLOAT || type.kind == TYPE_ANGLE, value));
    TRY(lexer_expect(&p->in, ')', "an operator or ')'"));
    return qasm_convert(p, value, type);
}

static prism_status compile_builtin(parser *p, token name, qasm_value *value) {
    const bool called = p->in.current.kind == '(';
    const name_entry *entry = name_table_find(&p->expressions.builtins, name.text);
    if (!entry) {
        const bool near_parameter =
            !called && name_table_find_in_any_case(&p->gate_parameters, name.text);
        const char *what = p->dialect == DIALECT_2 ? "parameter" : "name";
        return UNKNOWN(&p->in, name, called ? "function" : what,
                       near_parameter ? &p->gate_parameters : &p->expressions.builtins);
    }
    const expression_builtin *builtin = &expression_builtins[entry->value];
    if (!builtin->apply) {
        return qasm_push_number(p, builtin->number, (value_type){.kind = TYPE_FLOAT}, value);
    }
    TRY(compile_parenthesised(p, value));
    return qasm_apply_unary(p, (expression_term){.kind = TERM_FUNCTION, .index = entry->value},
                            value);
}

static prism_status compile_name(parser *p, qasm_value *value) {
    const span text = p->in.current.text;
    const name_entry *parameter = name_table_find(&p->gate_parameters, text);
    if (p->dialect == DIALECT_3 && !parameter && qasm_is_type(text)) {
        return compile_cast(p, value);
    }
    const token name = lexer_take(&p->in);
    if (p->in.current.kind == '(') {
        return compile_builtin(p, name, value);
    }
    if (parameter) {
        value->type = (value_type){.kind = TYPE_FLOAT};
        value->stage = STAGE_EXPANSION;
        return qasm_push_term(p, (expression_term){.kind = TERM_PARAMETER, parameter->value});
    }
    if (p->dialect == DIALECT_3 && (span_is(text, "true") || span_is(text, "false"))) {
        return qasm_push_number(p, span_is(text, "true"), (value_type){TYPE_BOOL, 1, true, false},
                                value);
    }
    const bool may_be_variable = p->dialect == DIALECT_3 || !p->wants_real;
    return may_be_variable && qasm_find_symbol(p, text) ? qasm_read_variable(p, name, value)
                                                        : compile_builtin(p, name, value);
}

static prism_status compile_signed(parser *p, qasm_value *value) {
    const int sign = lexer_take(&p->in).kind;
    TRY(compile(p, BINDS_SIGN, value));
    const int kind = sign == '-'   ? CLASSICAL_NEGATE
                     : sign == '~' ? CLASSICAL_INVERT
                                   : CLASSICAL_NOT;
    return sign == '+' ? PRISM_OK : qasm_apply_unary(p, (expression_term){.kind = kind}, value);
}

static prism_status compile_operand(parser *p, qasm_value *value) {
    const int kind = p->in.current.kind;
    const bool extended = p->dialect != DIALECT_2;
    if (kind == TOKEN_INTEGER || kind == TOKEN_REAL || kind == TOKEN_BASED ||
        (extended && kind == TOKEN_STRING)) {
        return qasm_read_literal(p, value);
    }
    if (kind == '+' || kind == '-' || (extended && (kind == '~' || kind == '!'))) {
        return compile_signed(p, value);
    }
    if (kind == TOKEN_DURATION) {
        return UNSUPPORTED(&p->in, value->at, "a duration is supported only in 'delay' and 'box'");
    }
    if (kind == '(') {
        return compile_parenthesised(p, value);
    }
    return kind == TOKEN_NAME ? compile_name(p, value) : UNEXPECTED(&p->in, "an expression");
}

/* Reads as far as the operators bind tighter than `binding`. Each level of this recursion leaves at
 * most one value waiting on the stack, so its limit is the stack's too. */
static prism_status compile(parser *p, int binding, qasm_value *value) {
    *value =
        (qasm_value){.at = p->in.current.at, .first_term = (uint32_t)p->expressions.terms.count};
    if (p->expression_depth++ > QASM_MAX_EXPRESSION_DEPTH) {
        return UNSUPPORTED(&p->in, value->at,
                           "the expression is nested deeper than the limit of %d",
                           QASM_MAX_EXPRESSION_DEPTH);
    }
    TRY(compile_operand(p, value));
    for (binary_operator op; (op = find_operator(p, p->in.current.kind)).binding > binding;) {
        const position at = lexer_take(&p->in).at;
        if (op.term_kind == CLASSICAL_XOR && p->wants_real) {
            return MALFORMED(&p->in, at, "'^' is XOR in OpenQASM 3; a power is written '**'");
        }
        /* Only a power groups to the right. */
        qasm_value right;
        TRY(compile(p, op.term_kind == TERM_POWER ? BINDS_SIGN : op.binding, &right));
        TRY(qasm_apply_binary(p, op.term_kind, value, &right));
    }
    p->expression_depth--;
    return PRISM_OK;
}

prism_status qasm_read_value(parser *p, bool wants_real, qasm_value *value) {
    const bool outer = p->wants_real;
    p->wants_real = wants_real;
    TRY(compile(p, BINDS_NOTHING, value));
    p->wants_real = outer;
    return PRISM_OK;
}

prism_status qasm_read_compound(parser *p, bool wants_real, qasm_value *value) {
    const binary_operator op = find_operator(p, lexer_take(&p->in).kind - TOKEN_COMPOUND);
    qasm_value right;
    TRY(qasm_read_value(p, wants_real, &right));
    return qasm_apply_binary(p, op.term_kind, value, &right);
}

prism_status qasm_read_integer(parser *p, const char *what, int64_t *integer) {
    qasm_value value;
    TRY(qasm_read_value(p, false, &value));
    TRY(qasm_require_known(p, &value, what));
    if (value.stage != STAGE_CONSTANT || value.number != trunc(value.number) ||
        fabs(value.number) >= EXPRESSION_EXACT_LIMIT) {
        return MALFORMED(&p->in, value.at, "%s must be a constant integer", what);
    }
    p->expressions.terms.count = value.first_term;
    *integer = (int64_t)value.number;
    return PRISM_OK;
}

prism_status qasm_read_arguments(parser *p, expression_list *list) {
    *list = (expression_list){.first_term = (uint32_t)p->expressions.terms.count};
    if (!lexer_accept(&p->in, '(')) {
        return PRISM_OK;
    }
    while (p->in.current.kind != ')') {
        qasm_value value;
        TRY(qasm_read_value(p, true, &value));
        TRY(qasm_require_known(p, &value, "a gate's parameter"));
        list->count++;
        if (!lexer_accept(&p->in, ',')) {
            break;
        }
    }
    list->num_terms = (uint32_t)p->expressions.terms.count - list->first_term;
    return lexer_expect(&p->in, ')', "an operator, ',' or ')'");
}
