/* Evaluating expressions while reading, in doubles. */
#include "circuit/qasm/expression.h"

#include <math.h>

const expression_builtin expression_builtins[] = {[BUILTIN_TRUNCATE] = {"", trunc, 0},
                                                  {"sin", sin, 0},
                                                  {"cos", cos, 0},
                                                  {"tan", tan, 0},
                                                  {"exp", exp, 0},
                                                  {"ln", log, 0},
                                                  {"sqrt", sqrt, 0},
                                                  {"asin", asin, 0},
                                                  {"acos", acos, 0},
                                                  {"atan", atan, 0},
                                                  {"pi", NULL, M_PI},
                                                  {"arcsin", asin, 0},
                                                  {"arccos", acos, 0},
                                                  {"arctan", atan, 0},
                                                  {"log", log, 0},
                                                  {"floor", floor, 0},
                                                  {"ceiling", ceil, 0},
                                                  {"abs", fabs, 0},
                                                  {"tau", NULL, 2 * M_PI},
                                                  {"euler", NULL, M_E},
                                                  {"π", NULL, M_PI},
                                                  {"τ", NULL, 2 * M_PI},
                                                  {"ℇ", NULL, M_E}};

enum { BUILTINS_OF_VERSION_2 = 11 };

prism_status expression_pool_init(expression_pool *pool, bool version_3) {
    const size_t count = version_3 ? ARRAY_LENGTH(expression_builtins) : BUILTINS_OF_VERSION_2;
    for (uint32_t i = BUILTIN_TRUNCATE + 1; i < count; i++) {
        TRY(name_table_set(&pool->builtins, span_of(expression_builtins[i].name), i));
    }
    return PRISM_OK;
}

void expression_pool_free(expression_pool *pool) {
    name_table_clear(&pool->builtins);
    free(pool->terms.items);
    number_reader_free(&pool->numbers);
}

static double apply_bitwise(int kind, double left, double right) {
    if (fmax(fabs(left), fabs(right)) > EXPRESSION_EXACT_LIMIT) {
        return NAN;
    }
    return (double)(int64_t)combine_bits(kind, (uint64_t)(int64_t)left, (uint64_t)(int64_t)right);
}

static double apply_operator(int kind, double left, double right) {
    switch (kind) {
    case CLASSICAL_ADD:
        return left + right;
    case CLASSICAL_SUBTRACT:
        return left - right;
    case CLASSICAL_MULTIPLY:
        return left * right;
    case TERM_QUOTIENT:
        return left / right;
    case TERM_POWER:
        return pow(left, right);
    case CLASSICAL_DIVIDE:
        return (left - fmod(left, right)) / right;
    case CLASSICAL_REMAINDER:
        return fmod(left, right);
    case CLASSICAL_SHIFT_LEFT:
        return right < 0 ? NAN : left * exp2(fmin(right, 900));
    case CLASSICAL_SHIFT_RIGHT:
        return right < 0 ? NAN : floor(left * exp2(-fmin(right, 900)));
    case CLASSICAL_AND:
    case CLASSICAL_OR:
    case CLASSICAL_XOR:
        return apply_bitwise(kind, left, right);
    case CLASSICAL_BOTH:
        return left != 0 && right != 0;
    case CLASSICAL_EITHER:
        return left != 0 || right != 0;
    default:
        return order_satisfies(kind, left < right, left == right);
    }
}

static double wrap(double value, uint32_t width, bool is_signed) {
    const double range = exp2(fmin(width, 1000)), least = is_signed ? -range / 2 : 0;
    const double rest = fmod(value, range);
    return rest < least ? rest + range : rest >= least + range ? rest - range : rest;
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
        case CLASSICAL_NEGATE:
            values[count - 1] = -values[count - 1];
            break;
        case CLASSICAL_INVERT:
            values[count - 1] = -1 - values[count - 1];
            break;
        case CLASSICAL_NOT:
            values[count - 1] = values[count - 1] == 0;
            break;
        case CLASSICAL_WRAP:
            values[count - 1] = wrap(values[count - 1], term->count, term->is_signed);
            break;
        case TERM_FUNCTION:
            values[count - 1] = expression_builtins[term->index].apply(values[count - 1]);
            break;
        default:
            count--;
            if (values[count] == 0 &&
                (term->kind == TERM_QUOTIENT || term->kind == CLASSICAL_DIVIDE ||
                 term->kind == CLASSICAL_REMAINDER)) {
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
