/* Classical expressions as a circuit holds them: in postfix, on integers of any width. */
#ifndef CIRCUIT_CLASSICAL_TERMS_H
#define CIRCUIT_CLASSICAL_TERMS_H

#include "prismgpu/base.h"

typedef enum classical_op {
    CLASSICAL_NUMBER, /* `count` of the circuit's words, from `first` */
    CLASSICAL_BITS,   /* `count` bits, from `first`. Neither of these is ever negative. */

    CLASSICAL_WRAP, /* keeps `count` bits, of which the last is a sign if `is_signed` */
    CLASSICAL_NEGATE,
    CLASSICAL_INVERT,
    CLASSICAL_NOT,

    CLASSICAL_ADD,
    CLASSICAL_SUBTRACT,
    CLASSICAL_MULTIPLY,
    CLASSICAL_DIVIDE, /* towards zero */
    CLASSICAL_REMAINDER,
    CLASSICAL_SHIFT_LEFT,
    CLASSICAL_SHIFT_RIGHT,
    CLASSICAL_AND,
    CLASSICAL_OR,
    CLASSICAL_XOR,

    /* These give 0 or 1. */
    CLASSICAL_BOTH,
    CLASSICAL_EITHER,
    CLASSICAL_EQUAL,
    CLASSICAL_UNEQUAL,
    CLASSICAL_LESS,
    CLASSICAL_AT_MOST,
    CLASSICAL_GREATER,
    CLASSICAL_AT_LEAST,

    CLASSICAL_OP_COUNT,
    CLASSICAL_FIRST_UNARY = CLASSICAL_WRAP,
    CLASSICAL_FIRST_BINARY = CLASSICAL_ADD
} classical_op;

typedef struct classical_term {
    uint8_t op; /* a classical_op */
    bool is_signed;
    uint32_t first, count;
} classical_term;

typedef struct classical_expression {
    uint32_t first_term, num_terms;
    uint32_t words; /* at least 2, and enough that no value on the way loses its sign */
} classical_expression;

/* For AND, OR and XOR. */
static inline uint64_t combine_bits(classical_op op, uint64_t a, uint64_t b) {
    return op == CLASSICAL_AND ? a & b : op == CLASSICAL_OR ? a | b : a ^ b;
}

/* For the six comparisons. */
static inline bool order_satisfies(classical_op op, bool less, bool equal) {
    if (equal) {
        return op == CLASSICAL_EQUAL || op == CLASSICAL_AT_MOST || op == CLASSICAL_AT_LEAST;
    }
    return op == CLASSICAL_UNEQUAL || (less ? op == CLASSICAL_LESS || op == CLASSICAL_AT_MOST
                                            : op == CLASSICAL_GREATER || op == CLASSICAL_AT_LEAST);
}

#endif
