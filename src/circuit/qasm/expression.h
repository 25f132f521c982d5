/* Parameter expressions, compiled to postfix so that a gate's body is parsed only once. */
#ifndef CIRCUIT_QASM_EXPRESSION_H
#define CIRCUIT_QASM_EXPRESSION_H

#include "circuit/qasm/lexer.h"
#include "circuit/qasm/limits.h"
#include "support/memory.h"

typedef struct expression_term {
    int kind;       /* an operator's character, or a TERM_ kind from expression.c */
    uint32_t index; /* of a parameter or a function */
    double number;
} expression_term;

typedef struct expression_pool {
    ARRAY_OF(expression_term) terms;
    name_table builtins; /* pi and the functions */
    number_reader numbers;
} expression_pool;

/* A list of `count` expressions, as a run of the pool's terms. */
typedef struct expression_list {
    uint32_t first_term, num_terms, count;
} expression_list;

/* The pool starts zeroed, and is freed even if this fails. */
prism_status expression_pool_init(expression_pool *pool);
void expression_pool_free(expression_pool *pool);

/* Reads "(a, b, ...)" if that is next, and otherwise gives an empty list. `parameters` maps the
 * names that are in scope to their indices. */
prism_status expression_list_parse(expression_pool *pool, lexer *in, const name_table *parameters,
                                   expression_list *list);

/* `values` is also the working stack, so it needs room for list.count + EXPRESSION_SPARE_VALUES.
 * Returns NULL, or the reason why a value, final or on the way, is not finite. */
enum { EXPRESSION_SPARE_VALUES = QASM_MAX_EXPRESSION_DEPTH + 1 };
const char *expression_list_evaluate(const expression_pool *pool, expression_list list,
                                     const double *parameters, double *values);

#endif
