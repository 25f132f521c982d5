/* Ranges and sets, and the bits of a register that they select. */
#include "circuit/qasm/parser.h"

#include <inttypes.h>

/* An end that is left out keeps its value. */
static prism_status read_end(parser *p, bool may_be_open, int64_t *end, bool *is_open) {
    *is_open = may_be_open && (p->in.current.kind == ':' || p->in.current.kind == ']');
    return *is_open ? PRISM_OK : qasm_read_integer(p, "an index or a range", end);
}

static int64_t from_start(const operand *within, int64_t index) {
    return within && index < 0 && index >= -(int64_t)within->size ? index + within->size : index;
}

prism_status qasm_read_range(parser *p, const operand *within, qasm_range *range) {
    const position at = p->in.current.at;
    int64_t parts[3] = {0, 0, 0};
    bool is_open[3] = {false, false, false};
    int count = 0;
    do {
        TRY(read_end(p, within != NULL, &parts[count], &is_open[count]));
    } while (++count < 3 && lexer_accept(&p->in, ':'));
    if (count == 1 && (is_open[0] || !within)) {
        return UNEXPECTED(&p->in, within ? "an index" : "':'");
    }
    const int64_t step = count == 3 && !is_open[1] ? parts[1] : 1;
    if (step == 0) {
        return MALFORMED(&p->in, at, "the step of a range cannot be 0");
    }
    const int64_t top = within ? (int64_t)within->size - 1 : 0;
    const int64_t first = is_open[0] ? (step > 0 ? 0 : top) : from_start(within, parts[0]);
    const int64_t last =
        is_open[count - 1] ? (step > 0 ? top : 0) : from_start(within, parts[count - 1]);
    const bool is_empty = step > 0 ? last < first : last > first;
    *range = (qasm_range){first, step, is_empty ? 0 : (last - first) / step + 1, count == 1};
    return PRISM_OK;
}

static prism_status check_index(const parser *p, const operand *within, int64_t index,
                                position at) {
    if (index < 0 || index >= within->size) {
        return MALFORMED(&p->in, at,
                         "index %" PRId64 " is out of range for register '%.*s' of size %u", index,
                         SPAN_ARGS(within->name.text), within->size);
    }
    return PRISM_OK;
}

prism_status qasm_list_bit(parser *p, const operand *from, uint32_t index) {
    if (p->listed_bits.count == QASM_MAX_LISTED_BITS) {
        return UNSUPPORTED(&p->in, from->name.at,
                           "slices, sets and aliases are past the limit of %d bits",
                           QASM_MAX_LISTED_BITS);
    }
    const uint32_t bit = operand_bit(p, from, index);
    return ARRAY_PUSH(&p->listed_bits, bit);
}

static prism_status select_set(parser *p, const operand *within, operand *chosen) {
    do {
        const position at = p->in.current.at;
        const size_t listed = p->listed_bits.count;
        int64_t index = 0;
        TRY(qasm_read_integer(p, "an index", &index));
        p->listed_bits.count = listed; /* the index may have had a set of its own */
        index = from_start(within, index);
        TRY(check_index(p, within, index, at));
        TRY(qasm_list_bit(p, within, (uint32_t)index));
        chosen->size++;
    } while (lexer_accept(&p->in, ',') && p->in.current.kind != '}');
    return lexer_expect(&p->in, '}', "',' or '}'");
}

static prism_status select_range(parser *p, const operand *within, operand *chosen) {
    const position at = p->in.current.at;
    qasm_range range;
    TRY(qasm_read_range(p, within, &range));
    if (range.count == 0) {
        return MALFORMED(&p->in, at, "the range selects nothing of '%.*s'",
                         SPAN_ARGS(within->name.text));
    }
    TRY(check_index(p, within, range.first, at));
    TRY(check_index(p, within, range.first + (range.count - 1) * range.step, at));
    chosen->size = (uint32_t)range.count;
    chosen->whole = !range.is_index;
    if (range.count == 1 || (range.step == 1 && !within->listed)) {
        chosen->first = operand_bit(p, within, (uint32_t)range.first);
        chosen->listed = false;
        return PRISM_OK;
    }
    chosen->first = (uint32_t)p->listed_bits.count;
    for (int64_t i = 0; i < range.count; i++) {
        TRY(qasm_list_bit(p, within, (uint32_t)(range.first + i * range.step)));
    }
    return PRISM_OK;
}

prism_status qasm_read_selection(parser *p, operand *read) {
    while (lexer_accept(&p->in, '[')) {
        const operand within = *read;
        *read = (operand){.first = (uint32_t)p->listed_bits.count,
                          .whole = true,
                          .listed = true,
                          .name = within.name};
        TRY(lexer_accept(&p->in, '{') ? select_set(p, &within, read)
                                      : select_range(p, &within, read));
        TRY(lexer_expect(&p->in, ']', "']'"));
    }
    return PRISM_OK;
}
