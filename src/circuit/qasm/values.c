/* Building an expression at the end of the pool: its types, what is known of it while reading, and
 * what is left for the shots to work out. */
#include "circuit/classical.h"
#include "circuit/qasm/parser.h"

#include <math.h>

static const value_type boolean = {.kind = TYPE_BOOL, .width = 1, .sized = true};

static bool is_real(value_type type) {
    return type.kind == TYPE_FLOAT || type.kind == TYPE_ANGLE;
}

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

prism_status qasm_push_term(parser *p, expression_term term) {
    return ARRAY_PUSH(&p->expressions.terms, term);
}

prism_status qasm_push_number(parser *p, double number, value_type type, qasm_value *value) {
    if (type.kind == TYPE_INTEGER && !type.sized) {
        type.width = number == 0 ? 1 : (uint32_t)ilogb(number) + 2;
    }
    value->first_term = (uint32_t)p->expressions.terms.count;
    value->type = type;
    value->stage = STAGE_CONSTANT;
    value->number = number;
    return qasm_push_term(p, (expression_term){.kind = TERM_NUMBER, .number = number});
}

/* Appends an operator, and works it out if its operands are constants. An integer that a double
 * would round is left to the shots. */
static prism_status push_operator(parser *p, expression_term term, qasm_value *value) {
    TRY(qasm_push_term(p, term));
    if (value->stage != STAGE_CONSTANT) {
        return PRISM_OK;
    }
    if (p->dialect == DIALECT_2) { /* its faults are reported with the gate that has them */
        value->stage = STAGE_EXPANSION;
        return PRISM_OK;
    }
    const uint32_t count = (uint32_t)p->expressions.terms.count - value->first_term;
    double stack[2] = {0, 0};
    const char *fault = expression_list_evaluate(
        &p->expressions, (expression_list){value->first_term, count, 1}, stack, stack);
    if (fault) {
        return MALFORMED(&p->in, value->at, "the expression is not finite: %s", fault);
    }
    if (!is_real(value->type) && fabs(stack[0]) >= EXPRESSION_EXACT_LIMIT) {
        if (!p->wants_real || value->type.sized) {
            value->stage = STAGE_SHOT;
            return PRISM_OK;
        }
        value->type.kind = TYPE_FLOAT;
    }
    p->expressions.terms.count = value->first_term;
    return qasm_push_number(p, stack[0], value->type, value);
}

static prism_status wrap_to_type(parser *p, qasm_value *value) {
    const expression_term term = {
        .kind = CLASSICAL_WRAP, .count = value->type.width, .is_signed = value->type.is_signed};
    return value->type.sized && !is_real(value->type) ? push_operator(p, term, value) : PRISM_OK;
}

static prism_status refuse_real(const parser *p, const qasm_value *value) {
    return MALFORMED(&p->in, value->at, "an operator on bits is given a real number");
}

prism_status qasm_apply_unary(parser *p, expression_term term, qasm_value *value) {
    if (term.kind == CLASSICAL_INVERT && is_real(value->type)) {
        return refuse_real(p, value);
    }
    if (term.kind == TERM_FUNCTION) {
        value->type = (value_type){.kind = TYPE_FLOAT};
    } else if (term.kind == CLASSICAL_NOT) {
        value->type = boolean;
    } else if (term.kind == CLASSICAL_NEGATE && value->type.sized && !value->type.is_signed &&
               !is_real(value->type)) {
        value->type = (value_type){.kind = TYPE_INTEGER, .width = value->type.width + 1};
    }
    TRY(push_operator(p, term, value));
    return term.kind == CLASSICAL_NOT ? PRISM_OK : wrap_to_type(p, value);
}

/* Two sized operands give the wider type, which wraps. Otherwise the result is exact. */
static value_type integer_result(int kind, value_type a, const qasm_value *right) {
    const value_type b = right->type;
    const uint32_t width = larger(a.width, b.width);
    if (kind == CLASSICAL_SHIFT_LEFT && !a.sized) {
        if (right->stage != STAGE_CONSTANT) {
            return (value_type){TYPE_INTEGER, larger(a.width, 64), true, true};
        }
        a.width += (uint32_t)fmin(fabs(right->number), 2.0 * CIRCUIT_MAX_CLBITS);
    }
    if (kind == CLASSICAL_SHIFT_LEFT || kind == CLASSICAL_SHIFT_RIGHT) {
        return a;
    }
    const bool is_bitwise = kind >= CLASSICAL_AND && kind <= CLASSICAL_XOR;
    if (a.sized && b.sized && (width > 1 || is_bitwise) && kind != TERM_POWER) {
        const bool is_signed = (a.is_signed || a.width < width) && (b.is_signed || b.width < width);
        return (value_type){TYPE_INTEGER, width, true, is_signed};
    }
    if (is_bitwise && right->stage == STAGE_CONSTANT && a.sized && !a.is_signed &&
        right->number >= 0 && b.width <= a.width + 1) {
        return a; /* so that ~(c & 1) has the width of c */
    }
    return (value_type){.kind = TYPE_INTEGER,
                        .width = kind == CLASSICAL_MULTIPLY ? a.width + b.width : width + 1};
}

static prism_status check_width(const parser *p, int kind, const qasm_value *value,
                                uint32_t operands) {
    const bool divides = kind == CLASSICAL_DIVIDE || kind == CLASSICAL_REMAINDER;
    const uint32_t limit = divides                      ? CLASSICAL_MAX_QUOTIENT_BITS
                           : kind == CLASSICAL_MULTIPLY ? CLASSICAL_MAX_PRODUCT_BITS
                                                        : 2 * CIRCUIT_MAX_CLBITS;
    if (value->stage == STAGE_SHOT && (divides ? operands : value->type.width) > limit) {
        return UNSUPPORTED(&p->in, value->at, "the arithmetic is wider than the limit of %u bits",
                           limit);
    }
    return PRISM_OK;
}

prism_status qasm_apply_binary(parser *p, int kind, qasm_value *left, const qasm_value *right) {
    const bool has_real = is_real(left->type) || is_real(right->type);
    const uint32_t operands = larger(left->type.width, right->type.width);
    if (has_real && kind >= CLASSICAL_SHIFT_LEFT && kind <= CLASSICAL_XOR) {
        return refuse_real(p, left);
    }
    if (kind == CLASSICAL_DIVIDE && (has_real || p->wants_real)) {
        kind = TERM_QUOTIENT;
    }
    const bool is_test = kind >= CLASSICAL_BOTH && kind <= CLASSICAL_AT_LEAST;
    if (is_test) {
        left->type = boolean;
    } else if (has_real || kind == TERM_QUOTIENT || (kind == TERM_POWER && right->number < 0)) {
        left->type = (value_type){.kind = TYPE_FLOAT};
    } else {
        left->type = integer_result(kind, left->type, right);
    }
    left->stage = left->stage > right->stage ? left->stage : right->stage;
    TRY(check_width(p, kind, left, operands));
    TRY(push_operator(p, (expression_term){.kind = kind, .count = left->type.width}, left));
    return is_test ? PRISM_OK : wrap_to_type(p, left);
}

static double round_to_type(double number, value_type type) {
    if (type.kind == TYPE_FLOAT) {
        return type.width == 32 ? (float)number : number;
    }
    const double angle = number - 2 * M_PI * floor(number / (2 * M_PI));
    if (!type.sized || type.width > 52) {
        return angle;
    }
    const double steps = exp2(type.width);
    return fmod(nearbyint(angle / (2 * M_PI) * steps), steps) / steps * 2 * M_PI;
}

prism_status qasm_convert(parser *p, qasm_value *value, value_type type) {
    if (type.kind == TYPE_BOOL) {
        TRY(qasm_apply_unary(p, (expression_term){.kind = CLASSICAL_NOT}, value));
        return qasm_apply_unary(p, (expression_term){.kind = CLASSICAL_NOT}, value);
    }
    if ((value->type.kind == TYPE_ANGLE && !is_real(type)) ||
        (type.kind == TYPE_ANGLE && value->type.kind == TYPE_BITS)) {
        return UNSUPPORTED(&p->in, value->at, "the bits of an 'angle' are not supported");
    }
    if (is_real(type) && value->stage == STAGE_CONSTANT) {
        p->expressions.terms.count = value->first_term;
        return qasm_push_number(p, round_to_type(value->number, type), type, value);
    }
    if (type.kind == TYPE_ANGLE) {
        return UNSUPPORTED(&p->in, value->at, "only a constant can become an 'angle'");
    }
    const bool truncates = is_real(value->type) && !is_real(type);
    value->type = type;
    if (truncates) {
        TRY(push_operator(p, (expression_term){.kind = TERM_FUNCTION, .index = BUILTIN_TRUNCATE},
                          value));
    }
    return wrap_to_type(p, value);
}

prism_status qasm_require_known(const parser *p, const qasm_value *value, const char *what) {
    if (value->stage == STAGE_SHOT) {
        return UNSUPPORTED(&p->in, value->at,
                           "%s must be known before the circuit runs: it cannot depend on bits, on "
                           "a variable that a shot may change, or on an integer of 2^53 or more",
                           what);
    }
    return PRISM_OK;
}

/* ---- Into the circuit ---- */

static prism_status store_term(parser *p, const expression_term *term, position at) {
    prism_circuit *circuit = p->circuit;
    if (term->kind < CLASSICAL_OP_COUNT) {
        const classical_term stored = {(uint8_t)term->kind, term->is_signed, term->index,
                                       term->count};
        return ARRAY_PUSH(&circuit->classical_terms, stored);
    }
    if (term->kind != TERM_NUMBER || term->number != trunc(term->number) ||
        fabs(term->number) >= EXPRESSION_EXACT_LIMIT) {
        return UNSUPPORTED(&p->in, at,
                           "real numbers, functions and '**' are not supported in an expression "
                           "that is worked out for each shot");
    }
    const classical_term number = {CLASSICAL_NUMBER, false, (uint32_t)circuit->words.count, 1};
    TRY(ARRAY_PUSH(&circuit->words, (uint64_t)fabs(term->number)));
    TRY(ARRAY_PUSH(&circuit->classical_terms, number));
    const classical_term sign = {.op = CLASSICAL_NEGATE};
    return term->number < 0 ? ARRAY_PUSH(&circuit->classical_terms, sign) : PRISM_OK;
}

prism_status qasm_store_value(parser *p, const qasm_value *value, classical_expression *stored) {
    prism_circuit *circuit = p->circuit;
    *stored = (classical_expression){.first_term = (uint32_t)circuit->classical_terms.count};
    uint32_t width = value->type.width, depth = 0, deepest = 0;
    for (size_t i = value->first_term; i < p->expressions.terms.count; i++) {
        const expression_term *term = &p->expressions.terms.items[i];
        TRY(store_term(p, term, value->at));
        width = larger(width, term->kind == CLASSICAL_NUMBER ? 64 * term->count : term->count);
        if (term->kind < CLASSICAL_FIRST_UNARY || term->kind == TERM_NUMBER) {
            deepest = larger(deepest, ++depth);
        } else if (term->kind >= CLASSICAL_FIRST_BINARY) {
            depth--;
        }
    }
    p->expressions.terms.count = value->first_term;
    if (circuit->classical_terms.count > QASM_MAX_INSTRUCTIONS) {
        return UNSUPPORTED(&p->in, value->at, "the expressions are past the limit of %d terms",
                           QASM_MAX_INSTRUCTIONS);
    }
    stored->num_terms = (uint32_t)circuit->classical_terms.count - stored->first_term;
    stored->words = width / 64 + 2;
    if (circuit->scratch_words < (size_t)deepest * stored->words) {
        circuit->scratch_words = (size_t)deepest * stored->words;
    }
    return PRISM_OK;
}
