#include "circuit/qasm/expression.h"

#include <math.h>

enum { TERM_NUMBER = 256, TERM_PARAMETER, TERM_NEGATE, TERM_FUNCTION };

static const struct {
    const char *name;
    double (*apply)(double);
} functions[] = {{"sin", sin},   {"cos", cos},   {"tan", tan},   {"exp", exp},  {"ln", log},
                 {"sqrt", sqrt}, {"asin", asin}, {"acos", acos}, {"atan", atan}};

enum { BUILTIN_PI = ARRAY_LENGTH(functions) };

prism_status expression_pool_init(expression_pool *pool) {
    for (uint32_t i = 0; i < ARRAY_LENGTH(functions); i++) {
        TRY(name_table_set(&pool->builtins, span_of(functions[i].name), i));
    }
    return name_table_set(&pool->builtins, span_of("pi"), BUILTIN_PI);
}

void expression_pool_free(expression_pool *pool) {
    name_table_clear(&pool->builtins);
    free(pool->terms.items);
    number_reader_free(&pool->numbers);
}

/* ---- Compiling ---- */

typedef struct compiler {
    expression_pool *pool;
    lexer *in;
    const name_table *parameters;
    int depth;
} compiler;

/* A sign binds looser than a power, so -2^2 is -4. */
enum { BINDS_NOTHING, BINDS_SUM, BINDS_PRODUCT, BINDS_SIGN, BINDS_POWER };

static int binding_of(int kind) {
    switch (kind) {
    case '+':
    case '-':
        return BINDS_SUM;
    case '*':
    case '/':
        return BINDS_PRODUCT;
    case '^':
        return BINDS_POWER;
    default:
        return BINDS_NOTHING;
    }
}

static prism_status emit(compiler *c, expression_term term) {
    return ARRAY_PUSH(&c->pool->terms, term);
}

static prism_status compile_number(compiler *c) {
    const token number = lexer_take(c->in);
    double value = 0;
    TRY(number_read(&c->pool->numbers, number.text, &value));
    if (!isfinite(value)) {
        return MALFORMED(c->in, number.at, "the number %.*s is too large to be finite",
                         SPAN_ARGS(number.text));
    }
    return emit(c, (expression_term){.kind = TERM_NUMBER, .number = value});
}

static prism_status compile(compiler *c, int binding);

static prism_status compile_parenthesised(compiler *c) {
    TRY(lexer_expect(c->in, '(', "'('"));
    TRY(compile(c, BINDS_NOTHING));
    return lexer_expect(c->in, ')', "an operator or ')'");
}

static prism_status compile_name(compiler *c) {
    const token name = lexer_take(c->in);
    const bool called = c->in->current.kind == '(';
    const name_entry *parameter = called ? NULL : name_table_find(c->parameters, name.text);
    if (parameter) {
        return emit(c, (expression_term){.kind = TERM_PARAMETER, .index = parameter->value});
    }
    const name_entry *builtin = name_table_find(&c->pool->builtins, name.text);
    if (!builtin) {
        const bool near_parameter =
            !called && name_table_find_in_any_case(c->parameters, name.text);
        return UNKNOWN(c->in, name, called ? "function" : "parameter",
                       near_parameter ? c->parameters : &c->pool->builtins);
    }
    if (builtin->value == BUILTIN_PI) {
        return emit(c, (expression_term){.kind = TERM_NUMBER, .number = M_PI});
    }
    TRY(compile_parenthesised(c));
    return emit(c, (expression_term){.kind = TERM_FUNCTION, .index = builtin->value});
}

static prism_status compile_operand(compiler *c) {
    switch (c->in->current.kind) {
    case TOKEN_INTEGER:
    case TOKEN_REAL:
        return compile_number(c);
    case TOKEN_NAME:
        return compile_name(c);
    case '(':
        return compile_parenthesised(c);
    case '+':
    case '-': {
        const bool negative = lexer_take(c->in).kind == '-';
        TRY(compile(c, BINDS_SIGN));
        return negative ? emit(c, (expression_term){.kind = TERM_NEGATE}) : PRISM_OK;
    }
    default:
        return UNEXPECTED(c->in, "an expression");
    }
}

/* Reads as far as the operators bind tighter than `binding`. Each level of this recursion leaves at
 * most one value waiting on the stack, so its limit is the stack's too. */
static prism_status compile(compiler *c, int binding) {
    if (c->depth++ > QASM_MAX_EXPRESSION_DEPTH) {
        return UNSUPPORTED(c->in, c->in->current.at,
                           "the expression is nested deeper than the limit of %d",
                           QASM_MAX_EXPRESSION_DEPTH);
    }
    TRY(compile_operand(c));
    while (binding_of(c->in->current.kind) > binding) {
        const int kind = lexer_take(c->in).kind;
        /* Only ^ groups to the right. */
        TRY(compile(c, kind == '^' ? BINDS_SIGN : binding_of(kind)));
        TRY(emit(c, (expression_term){.kind = kind}));
    }
    c->depth--;
    return PRISM_OK;
}

prism_status expression_list_parse(expression_pool *pool, lexer *in, const name_table *parameters,
                                   expression_list *list) {
    *list = (expression_list){.first_term = (uint32_t)pool->terms.count};
    if (!lexer_accept(in, '(')) {
        return PRISM_OK;
    }
    compiler c = {pool, in, parameters, 0};
    while (in->current.kind != ')') {
        TRY(compile(&c, BINDS_NOTHING));
        list->count++;
        if (!lexer_accept(in, ',')) {
            break;
        }
    }
    list->num_terms = (uint32_t)pool->terms.count - list->first_term;
    return lexer_expect(in, ')', "an operator, ',' or ')'");
}

/* ---- Evaluating ---- */

static double apply_operator(int kind, double left, double right) {
    switch (kind) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '/':
        return left / right;
    default:
        return pow(left, right);
    }
}

const char *expression_list_evaluate(const expression_pool *pool, expression_list list,
                                     const double *parameters, double *values) {
    size_t count = 0;
    for (uint32_t i = 0; i < list.num_terms; i++) {
        const expression_term *term = &pool->terms.items[list.first_term + i];
        switch (term->kind) {
        case TERM_NUMBER:
            values[count++] = term->number;
            break;
        case TERM_PARAMETER:
            values[count++] = parameters[term->index];
            break;
        case TERM_NEGATE:
            values[count - 1] = -values[count - 1];
            break;
        case TERM_FUNCTION:
            values[count - 1] = functions[term->index].apply(values[count - 1]);
            break;
        default:
            count--;
            if (term->kind == '/' && values[count] == 0) {
                return "division by zero";
            }
            values[count - 1] = apply_operator(term->kind, values[count - 1], values[count]);
        }
        if (!isfinite(values[count - 1])) {
            return "an overflow, or a function or power outside its domain";
        }
    }
    return NULL;
}
