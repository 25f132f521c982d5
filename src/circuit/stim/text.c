#include "circuit/stim/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

bool stim_find_instruction(stim_text *in) {
    for (bool in_comment = false; in->next < in->end; in->next++) {
        if (ends_line(in->next, in->end)) {
            in_comment = false;
            in->line++;
            in->line_start = in->next + 1;
        } else if (*in->next == '#') {
            in_comment = true;
        } else if (!in_comment && !is_space(*in->next)) {
            return true;
        }
    }
    return false;
}

static bool is_visible(char c) {
    return c > ' ' && c < 0x7f;
}

/* For messages: from `text` to the next space. */
static span word_at(const stim_text *in, const char *text) {
    const char *end = text;
    while (end < in->end && is_visible(*end)) {
        end++;
    }
    return (span){text, (uint32_t)(end - text)};
}

void stim_explain(const stim_text *in, const char *wanted) {
    const char c = stim_peek(in);
    const span found = word_at(in, in->next);
    if (c == 0 || is_line_end(c)) {
        error_set("expected %s, but the line ends", wanted);
    } else if (c == ' ' || c == '\t') {
        error_set("expected %s, but found a space", wanted);
    } else if (found.length == 0) {
        source_explain_byte(c);
    } else if (span_starts_with(found, "//")) {
        error_set("a comment in Stim's formats starts with #");
    } else {
        error_set("expected %s, but found '%.*s'", wanted, SPAN_ARGS(found));
    }
    source_locate_error(in->name, stim_position(in, in->next));
}

prism_status stim_read_integer(stim_text *in, const char *what, uint64_t limit, uint64_t *value) {
    const char *start = in->next;
    if (!is_digit(stim_peek(in))) {
        return STIM_UNEXPECTED(in, what);
    }
    *value = stim_scan_digits(in);
    if (*value >= limit) {
        const span digits = {start, (uint32_t)(in->next - start)};
        return STIM_UNSUPPORTED(in, start, "%.*s is past the limit of %" PRIu64 " for %s",
                                SPAN_ARGS(digits), limit - 1, what);
    }
    return PRISM_OK;
}

prism_status stim_read_name(stim_text *in, span *name) {
    const char *start = in->next;
    if (!is_letter(stim_peek(in))) {
        return STIM_UNEXPECTED(in, "the name of an instruction");
    }
    while (is_letter(stim_peek(in)) || is_digit(stim_peek(in))) {
        in->next++;
    }
    *name = (span){start, (uint32_t)(in->next - start)};
    return PRISM_OK;
}

prism_status stim_scan_tag(stim_text *in, span *tag) {
    *tag = (span){0};
    if (!stim_accept(in, '[')) {
        return PRISM_OK;
    }
    const char *start = in->next;
    for (char c = stim_peek(in); c != ']'; c = stim_peek(in)) {
        if (c == 0 || is_line_end(c)) {
            return STIM_UNEXPECTED(in, "']' to close the tag");
        }
        in->next++;
        if (c == '\\' && !stim_accept(in, 'n') && !stim_accept(in, 'r') && !stim_accept(in, 'B') &&
            !stim_accept(in, 'C')) {
            return STIM_MALFORMED(in, in->next - 1,
                                  "a tag's only escapes are \\n, \\r, \\B and \\C");
        }
    }
    *tag = (span){start, (uint32_t)(in->next++ - start)};
    return PRISM_OK;
}

/* Gives NaN unless `text` is decimal. */
static prism_status convert_number(stim_text *in, span text, double *value) {
    known_number *known =
        &in->recent[XXH3_64bits(text.text, text.length) % ARRAY_LENGTH(in->recent)];
    if (known->text.length == text.length &&
        memcmp(known->text.text, text.text, text.length) == 0) {
        *value = known->value;
        return PRISM_OK;
    }
    for (uint32_t i = 0; i < text.length; i++) {
        if (!stim_is_in_number(text.text[i])) {
            *value = NAN;
            return PRISM_OK;
        }
    }
    TRY(number_read(&in->numbers, text, value));
    *known = (known_number){text, *value};
    return PRISM_OK;
}

prism_status stim_read_number(stim_text *in, const char *owner, bool is_probability,
                              double *value) {
    stim_skip_blanks(in);
    const char *end = in->next;
    while (end < in->end && (is_digit(*end) || (is_visible(*end) && *end != ',' && *end != ')'))) {
        end++;
    }
    const span text = {in->next, (uint32_t)(end - in->next)};
    in->next = end;
    stim_skip_blanks(in);
    *value = 0;
    if (text.length > 0) {
        TRY(convert_number(in, text, value));
    }
    if (!isfinite(*value)) {
        return STIM_MALFORMED(in, text.text, "%s takes finite decimal numbers, not '%.*s'", owner,
                              SPAN_ARGS(text));
    }
    if (is_probability && (*value < 0 || *value > 1)) {
        return STIM_MALFORMED(in, text.text, "%s takes probabilities from 0 to 1, not %.*s", owner,
                              SPAN_ARGS(text));
    }
    return PRISM_OK;
}

prism_status stim_read_block_header(stim_text *in, span word, size_t depth, uint64_t *repetitions) {
    stim_skip_blanks(in);
    TRY(stim_read_integer(in, "a number of repetitions", UINT64_C(1) << 63, repetitions));
    stim_skip_blanks(in);
    if (!stim_accept(in, '{')) {
        return STIM_UNEXPECTED(in, "'{'");
    }
    if (depth == CIRCUIT_MAX_REPEAT_DEPTH) {
        return STIM_UNSUPPORTED(in, word.text, "REPEAT blocks nest deeper than the limit of %d",
                                CIRCUIT_MAX_REPEAT_DEPTH);
    }
    return PRISM_OK;
}
