/* A value is `n` words of two's complement, lowest first. */
#include "circuit/classical.h"

#include "support/error.h"

#include <string.h>

static bool is_negative(const uint64_t *a, size_t n) {
    return a[n - 1] >> 63;
}

static bool is_zero(const uint64_t *a, size_t n) {
    uint64_t any = 0;
    for (size_t i = 0; i < n; i++) {
        any |= a[i];
    }
    return any == 0;
}

static void set_small(uint64_t *a, size_t n, uint64_t value) {
    memset(a, 0, n * sizeof *a);
    a[0] = value;
}

static void load(const prism_circuit *circuit, const classical_term *term, const uint64_t *bits,
                 uint64_t *a, size_t n) {
    set_small(a, n, 0);
    if (term->op == CLASSICAL_NUMBER) {
        for (uint32_t i = 0; i < term->count; i++) {
            a[i] = circuit->words.items[term->first + i];
        }
        return;
    }
    for (uint32_t done = 0; done < term->count; done += 64) {
        const uint32_t left = term->count - done;
        a[done / 64] = clbits_read(bits, term->first + done, left < 64 ? left : 64);
    }
}

static void wrap(uint64_t *a, size_t n, uint32_t width, bool is_signed) {
    const bool negative = is_signed && width > 0 && (a[(width - 1) / 64] >> (width - 1) % 64 & 1);
    uint64_t kept = (UINT64_C(1) << width % 64) - 1;
    for (size_t i = width / 64; i < n; i++, kept = 0) {
        a[i] = negative ? a[i] | ~kept : a[i] & kept;
    }
}

static void apply_unary(const classical_term *term, uint64_t *a, size_t n) {
    if (term->op == CLASSICAL_WRAP) {
        wrap(a, n, term->count, term->is_signed);
    } else if (term->op == CLASSICAL_NOT) {
        set_small(a, n, is_zero(a, n));
    } else {
        bool carry = term->op == CLASSICAL_NEGATE;
        for (size_t i = 0; i < n; i++) {
            a[i] = ~a[i] + carry;
            carry = carry && a[i] == 0;
        }
    }
}

static void add(uint64_t *a, const uint64_t *b, size_t n, bool subtracts) {
    __uint128_t sum = subtracts;
    for (size_t i = 0; i < n; i++, sum >>= 64) {
        sum += (__uint128_t)a[i] + (subtracts ? ~b[i] : b[i]);
        a[i] = (uint64_t)sum;
    }
}

/* From the top down, so that each word of `a` is read before anything is added to it. */
static void multiply(uint64_t *a, const uint64_t *b, size_t n) {
    for (size_t i = n; i-- > 0;) {
        const uint64_t factor = a[i];
        __uint128_t sum = 0;
        a[i] = 0;
        for (size_t j = 0; factor && i + j < n; j++, sum >>= 64) {
            sum += (__uint128_t)factor * b[j] + a[i + j];
            a[i + j] = (uint64_t)sum;
        }
    }
}

static void divide(uint64_t *a, const uint64_t *b, size_t n, bool gives_remainder) {
    const __int128_t left = (__int128_t)((__uint128_t)a[1] << 64 | a[0]);
    const __int128_t right = (__int128_t)((__uint128_t)b[1] << 64 | b[0]);
    const __uint128_t result = (__uint128_t)(gives_remainder ? left % right : left / right);
    a[0] = (uint64_t)result;
    a[1] = (uint64_t)(result >> 64);
    wrap(a, n, CLASSICAL_MAX_QUOTIENT_BITS + 1, true);
}

/* A distance that is negative or huge shifts everything out. */
static void shift(uint64_t *a, const uint64_t *b, size_t n, bool left) {
    const uint64_t distance = is_zero(b + 1, n - 1) && b[0] < 64 * n ? b[0] : 64 * n;
    const size_t words = distance / 64, rest = distance % 64;
    const uint64_t fill = is_negative(a, n) ? UINT64_MAX : 0;
    for (size_t i = n; left && i-- > 0;) {
        const uint64_t high = i >= words ? a[i - words] : 0, low = i > words ? a[i - words - 1] : 0;
        a[i] = rest ? high << rest | low >> (64 - rest) : high;
    }
    for (size_t i = 0; !left && i < n; i++) {
        const uint64_t low = i + words < n ? a[i + words] : fill;
        const uint64_t high = i + words + 1 < n ? a[i + words + 1] : fill;
        a[i] = rest ? low >> rest | high << (64 - rest) : low;
    }
}

static bool compare(classical_op op, uint64_t *a, const uint64_t *b, size_t n) {
    add(a, b, n, true);
    const bool less = is_negative(a, n), equal = is_zero(a, n);
    return order_satisfies(op, less, equal);
}

static void apply_binary(classical_op op, uint64_t *a, const uint64_t *b, size_t n) {
    switch (op) {
    case CLASSICAL_ADD:
    case CLASSICAL_SUBTRACT:
        add(a, b, n, op == CLASSICAL_SUBTRACT);
        break;
    case CLASSICAL_MULTIPLY:
        multiply(a, b, n);
        break;
    case CLASSICAL_DIVIDE:
    case CLASSICAL_REMAINDER:
        divide(a, b, n, op == CLASSICAL_REMAINDER);
        break;
    case CLASSICAL_SHIFT_LEFT:
    case CLASSICAL_SHIFT_RIGHT:
        shift(a, b, n, op == CLASSICAL_SHIFT_LEFT);
        break;
    case CLASSICAL_AND:
    case CLASSICAL_OR:
    case CLASSICAL_XOR:
        for (size_t i = 0; i < n; i++) {
            a[i] = combine_bits(op, a[i], b[i]);
        }
        break;
    case CLASSICAL_BOTH:
        set_small(a, n, !is_zero(a, n) && !is_zero(b, n));
        break;
    case CLASSICAL_EITHER:
        set_small(a, n, !is_zero(a, n) || !is_zero(b, n));
        break;
    default:
        set_small(a, n, compare(op, a, b, n));
    }
}

prism_status classical_evaluate(const prism_circuit *circuit, const instruction *step,
                                const uint64_t *bits, uint64_t *scratch) {
    const classical_expression *expression = &instruction_block(circuit, step)->expression;
    const size_t n = expression->words;
    uint64_t *end = scratch;
    for (uint32_t i = 0; i < expression->num_terms; i++) {
        const classical_term *term = &circuit->classical_terms.items[expression->first_term + i];
        if (term->op < CLASSICAL_FIRST_UNARY) {
            load(circuit, term, bits, end, n);
            end += n;
        } else if (term->op < CLASSICAL_FIRST_BINARY) {
            apply_unary(term, end - n, n);
        } else {
            end -= n;
            if ((term->op == CLASSICAL_DIVIDE || term->op == CLASSICAL_REMAINDER) &&
                is_zero(end, 2)) {
                return FAIL(PRISM_ERROR_UNSUPPORTED, "%s:%u: a shot divides by zero",
                            instruction_source(circuit, step), step->line);
            }
            apply_binary(term->op, end - n, end, n);
        }
    }
    return PRISM_OK;
}

prism_status classical_test(const prism_circuit *circuit, const instruction *step,
                            const uint64_t *bits, uint64_t *scratch, bool *holds) {
    const circuit_block *block = instruction_block(circuit, step);
    if (block->expression.num_terms == 0) {
        *holds = condition_holds(circuit, &block->condition, bits);
        return PRISM_OK;
    }
    TRY(classical_evaluate(circuit, step, bits, scratch));
    *holds = !is_zero(scratch, block->expression.words);
    return PRISM_OK;
}

prism_status classical_count_turn(const prism_circuit *circuit, const instruction *jump,
                                  uint32_t *turns) {
    if (++*turns > CIRCUIT_MAX_LOOP_TURNS) {
        return FAIL(
            PRISM_ERROR_UNSUPPORTED,
            "%s:%u: this 'while' takes a shot past the limit of %d turns; does it ever end?",
            instruction_source(circuit, jump), jump->line, CIRCUIT_MAX_LOOP_TURNS);
    }
    return PRISM_OK;
}
