/* Numbers and strings of bits. */
#include "circuit/qasm/parser.h"

#include <math.h>

static uint32_t digit_value(char c) {
    return is_digit(c)    ? (uint32_t)(c - '0')
           : is_letter(c) ? (uint32_t)(upper_case(c) - 'A') + 10
                          : 99;
}

prism_status qasm_store_digits(parser *p, token number, uint32_t base, uint32_t *num_words) {
    const span digits = number.text;
    if (digits.length > QASM_MAX_CONDITION_DIGITS) {
        return UNSUPPORTED(&p->in, number.at, "the number is past the limit of %d digits",
                           QASM_MAX_CONDITION_DIGITS);
    }
    enum { DIGITS_PER_WORD = 15 };
    TRY(ARRAY_RESERVE(&p->circuit->words, digits.length / DIGITS_PER_WORD + 1));
    uint64_t *words = p->circuit->words.items + p->circuit->words.count;
    uint32_t count = 0;
    for (uint32_t next = 0; next < digits.length;) {
        uint64_t carry = 0;
        uint64_t scale = 1;
        for (int i = 0; i < DIGITS_PER_WORD && next < digits.length; i++) {
            const char c = digits.text[next++];
            if (c == '_') {
                continue;
            }
            if (digit_value(c) >= base) {
                return MALFORMED(&p->in, number.at, "'%.*s' is not a number in base %u",
                                 SPAN_ARGS(digits), base);
            }
            carry = base * carry + digit_value(c);
            scale *= base;
        }
        for (uint32_t i = 0; i < count; i++) {
            const __uint128_t product = (__uint128_t)words[i] * scale + carry;
            words[i] = (uint64_t)product;
            carry = (uint64_t)(product >> 64);
        }
        if (carry) {
            words[count++] = carry;
        }
    }
    p->circuit->words.count += count;
    *num_words = count;
    return PRISM_OK;
}

static prism_status push_integer(parser *p, token number, uint32_t base, value_type type,
                                 qasm_value *value) {
    const uint32_t first = (uint32_t)p->circuit->words.count;
    uint32_t count = 0;
    TRY(qasm_store_digits(p, number, base, &count));
    const double low = count ? (double)p->circuit->words.items[first] : 0;
    if (count <= 1 && low < EXPRESSION_EXACT_LIMIT) {
        p->circuit->words.count = first;
        return qasm_push_number(p, low, type, value);
    }
    type.width = type.sized ? type.width : 64 * count + 1;
    value->type = type;
    value->stage = STAGE_SHOT;
    return qasm_push_term(p, (expression_term){.kind = CLASSICAL_NUMBER, first, count});
}

static prism_status push_real(parser *p, token number, qasm_value *value) {
    p->digits.count = 0;
    for (uint32_t i = 0; i < number.text.length; i++) {
        if (number.text.text[i] != '_') {
            TRY(ARRAY_PUSH(&p->digits, number.text.text[i]));
        }
    }
    double real = 0;
    TRY(number_read(&p->expressions.numbers, (span){p->digits.items, (uint32_t)p->digits.count},
                    &real));
    if (!isfinite(real)) {
        return MALFORMED(&p->in, number.at, "the number %.*s is too large to be finite",
                         SPAN_ARGS(number.text));
    }
    return qasm_push_number(p, real, (value_type){.kind = TYPE_FLOAT}, value);
}

prism_status qasm_read_literal(parser *p, qasm_value *value) {
    token number = lexer_take(&p->in);
    const span text = number.text;
    value_type type = {.kind = TYPE_INTEGER};
    if (number.kind == TOKEN_STRING) {
        number.text = (span){text.text + 1, text.length - 2};
        type = (value_type){.kind = TYPE_BITS, .sized = true};
        for (uint32_t i = 0; i < number.text.length; i++) {
            type.width += number.text.text[i] != '_';
        }
        return push_integer(p, number, 2, type, value);
    }
    if (number.kind == TOKEN_BASED) {
        const char letter = upper_case(text.text[1]);
        number.text = (span){text.text + 2, text.length - 2};
        return push_integer(p, number, letter == 'B' ? 2 : letter == 'O' ? 8 : 16, type, value);
    }
    if (number.kind == TOKEN_REAL ||
        (p->wants_real && (p->dialect != DIALECT_3 || text.length > 15))) {
        return push_real(p, number, value);
    }
    /* Whoever writes 010 probably means binary. */
    if (!p->wants_real && text.length > 1 && text.text[0] == '0') {
        return MALFORMED(&p->in, number.at, "%.*s has a leading zero; write binary as 0b%.*s",
                         SPAN_ARGS(text), SPAN_ARGS(text));
    }
    return push_integer(p, number, 10, type, value);
}
