/* Expressions, compiled to postfix so that a gate's body is parsed only once. */
#ifndef CIRCUIT_QASM_EXPRESSION_H
#define CIRCUIT_QASM_EXPRESSION_H

#include "circuit/qasm/lexer.h"
#include "circuit/qasm/limits.h"
#include "support/memory.h"

/* The kinds of term that a circuit's own expressions lack. */
enum { TERM_NUMBER = CLASSICAL_OP_COUNT, TERM_PARAMETER, TERM_FUNCTION, TERM_POWER, TERM_QUOTIENT };

typedef struct expression_term {
    int kind;       /* a classical_op, or one of the above */
    uint32_t index; /* of a parameter or a function, or a classical_term's `first` */
    uint32_t count;
    bool is_signed;
    double number;
} expression_term;

typedef struct expression_pool {
    ARRAY_OF(expression_term) terms;
    name_table builtins; /* constants and functions, to an index into expression_builtins */
    number_reader numbers;
} expression_pool;

typedef struct expression_builtin {
    const char *name;
    double (*apply)(double); /* NULL for a constant */
    double number;
} expression_builtin;

extern const expression_builtin expression_builtins[];
enum { BUILTIN_TRUNCATE }; /* has no name */

/* A list of `count` expressions, as a run of the pool's terms. */
typedef struct expression_list {
    uint32_t first_term, num_terms, count;
} expression_list;

/* Doubles hold every integer below this. */
#define EXPRESSION_EXACT_LIMIT 0x1p53

/* The pool starts zeroed, and is freed even if this fails. */
prism_status expression_pool_init(expression_pool *pool, bool version_3);
void expression_pool_free(expression_pool *pool);

/* `values` is also the working stack, so it needs room for list.count + EXPRESSION_SPARE_VALUES.
 * Returns NULL, or the reason why a value, final or on the way, is not finite. */
enum { EXPRESSION_SPARE_VALUES = QASM_MAX_EXPRESSION_DEPTH + 1 };
const char *expression_list_evaluate(const expression_pool *pool, expression_list list,
                                     const double *parameters, double *values);

#endif
