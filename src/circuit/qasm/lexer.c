#include "circuit/qasm/lexer.h"

#include <string.h>

/* NUL past the end, which is part of no token. */
static char peek(const lexer *in, const char *at) {
    return (char)(at < in->end ? *at : 0);
}

static position position_of(const lexer *in, const char *at) {
    return (position){in->line, (uint32_t)(at - in->line_start) + 1};
}

/* Steps over one character. */
static const char *step_counting_lines(lexer *in, const char *at) {
    if (ends_line(at, in->end)) {
        in->line++;
        in->line_start = at + 1;
    }
    return at + 1;
}

static const char *skip_space_and_comments(lexer *in, const char *at) {
    for (;;) {
        const char c = peek(in, at);
        if (is_space(c)) {
            at = step_counting_lines(in, at);
        } else if (c == '/' && peek(in, at + 1) == '/') {
            while (at < in->end && !is_line_end(*at)) {
                at++;
            }
        } else if (c == '/' && peek(in, at + 1) == '*' && in->extended) {
            const char *close = memmem(at + 2, (size_t)(in->end - at - 2), "*/", 2);
            if (!close) {
                return at;
            }
            while (at < close + 2) {
                at = step_counting_lines(in, at);
            }
        } else {
            return at;
        }
    }
}

static inline const char *skip_digits(const lexer *in, const char *at) {
    while (is_digit(peek(in, at)) ||
           (in->extended && peek(in, at) == '_' && is_digit(peek(in, at + 1)))) {
        at++;
    }
    return at;
}

/* Of UTF-8, takes all but Latin-1's signs and spaces, and the blocks of punctuation and symbols. */
static inline bool starts_name(const lexer *in, const char *at) {
    const unsigned char c = (unsigned char)peek(in, at);
    if (c < 0x80 || !in->extended) {
        return is_letter((char)c);
    }
    const unsigned char next = (unsigned char)peek(in, at + 1);
    return c == 0xc2 ? next == 0xb5 : c != 0xe2 || (next >= 0x82 && next <= 0x85);
}

static inline const char *skip_name(const lexer *in, const char *at) {
    while (starts_name(in, at) || is_digit(peek(in, at))) {
        at++;
    }
    return at;
}

/* Each scan_ function gives the kind of the token at `*cursor`, and moves that past it. */

static bool is_time_unit(span text) {
    static const char *const units[] = {"dt", "ns", "us", "µs", "μs", "ms", "s"};
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++) {
        if (span_is(text, units[i])) {
            return true;
        }
    }
    return false;
}

static int scan_number(const lexer *in, const char **cursor) {
    const char base = upper_case(peek(in, *cursor + 1));
    if (in->extended && **cursor == '0' && (base == 'B' || base == 'O' || base == 'X')) {
        const char *digits = *cursor + 2;
        *cursor = skip_name(in, digits);
        return *cursor == digits ? TOKEN_INVALID : TOKEN_BASED;
    }
    int kind = TOKEN_INTEGER;
    const char *at = skip_digits(in, *cursor);
    if (peek(in, at) == '.') {
        kind = TOKEN_REAL;
        at = skip_digits(in, at + 1);
    }
    if (peek(in, at) == 'e' || peek(in, at) == 'E') {
        const char *digits = at + 1 + (peek(in, at + 1) == '+' || peek(in, at + 1) == '-');
        if (is_digit(peek(in, digits))) {
            kind = TOKEN_REAL;
            at = skip_digits(in, digits);
        }
    }
    *cursor = skip_name(in, at);
    if (*cursor == at) {
        return kind;
    }
    return in->extended && is_time_unit((span){at, (uint32_t)(*cursor - at)}) ? TOKEN_DURATION
                                                                              : TOKEN_INVALID;
}

static int scan_string(const lexer *in, const char **cursor) {
    const char quote = **cursor;
    const char *at = *cursor + 1;
    while (peek(in, at) != quote && !is_control(peek(in, at))) {
        at++;
    }
    const bool closed = peek(in, at) == quote;
    *cursor = at + closed;
    return closed ? TOKEN_STRING : TOKEN_INVALID;
}

static int scan_operator(const lexer *in, const char **cursor) {
    const char c = *(*cursor)++;
    const bool compares = peek(in, *cursor) == '=' && strchr("<>!", c);
    const bool doubles = peek(in, *cursor) == c && strchr("*<>&|+", c);
    const int kind = compares || doubles ? TOKEN_PAIR(c, *(*cursor)++) : c;
    const bool assigns = !compares && peek(in, *cursor) == '=' && !(doubles && strchr("&|+", c));
    *cursor += assigns;
    return assigns ? TOKEN_COMPOUND + kind : kind;
}

/* Gives 0 for a token that OpenQASM 2 has too. */
static int scan_extended(const lexer *in, const char **cursor) {
    const char *at = *cursor;
    const char c = *at, after = peek(in, at + 1);
    const char *word = at + (c == '#');
    if (peek(in, word) == 'p' &&
        span_is((span){word, (uint32_t)(skip_name(in, word) - word)}, "pragma")) {
        while (*cursor < in->end && !is_line_end(**cursor)) {
            ++*cursor;
        }
        return TOKEN_PRAGMA;
    }
    if (c == '$' && is_digit(after)) {
        for (++*cursor; is_digit(peek(in, *cursor));) {
            ++*cursor;
        }
        return TOKEN_PHYSICAL;
    }
    if (c == '/' && after == '*') { /* a comment with no end */
        *cursor = in->end;
        return TOKEN_INVALID;
    }
    return strchr("+-*/%&|^<>!", c) && !(c == '-' && after == '>') ? scan_operator(in, cursor) : 0;
}

static int scan_token(const lexer *in, const char **cursor) {
    const char *at = *cursor;
    if (at == in->end) {
        return TOKEN_END;
    }
    const char c = *at;
    const int extended = in->extended ? scan_extended(in, cursor) : 0;
    if (extended) {
        return extended;
    }
    if (starts_name(in, at)) {
        *cursor = skip_name(in, at);
        return TOKEN_NAME;
    }
    const char after = peek(in, at + 1);
    if (is_digit(c) || (c == '.' && is_digit(after))) {
        return scan_number(in, cursor);
    }
    if (c == '"' || c == '\'') {
        return scan_string(in, cursor);
    }
    if ((c == '-' && after == '>') || (c == '=' && after == '=')) {
        *cursor += 2;
        return c == '-' ? TOKEN_ARROW : TOKEN_EQUALS;
    }
    *cursor += 1;
    const bool opens_comment = c == '#' || (c == '/' && after == '*');
    return opens_comment || is_control(c) || (unsigned char)c > 0x7f ? TOKEN_INVALID : c;
}

token lexer_take(lexer *in) {
    const token taken = in->current;
    in->previous_end = position_of(in, in->next);
    const char *start = skip_space_and_comments(in, in->next);
    const char *end = start;
    const int kind = scan_token(in, &end);
    in->current = (token){kind, position_of(in, start), {start, (uint32_t)(end - start)}};
    in->next = end;
    return taken;
}

void lexer_start(lexer *in, span text, const char *name, bool extended) {
    *in = (lexer){.name = name,
                  .extended = extended,
                  .next = text.text,
                  .end = text.text + text.length,
                  .line_start = text.text,
                  .line = 1};
    (void)lexer_take(in);
}

static void explain_invalid(const lexer *in, span text) {
    const char c = text.text[0];
    if (is_digit(c) || c == '.') {
        error_set("'%.*s' is not a decimal number", SPAN_ARGS(text));
    } else if (c == '"' || c == '\'') {
        error_set("the string has no closing quote");
    } else if (in->extended && (c == '#' || c == '/')) {
        error_set("%s",
                  c == '#' ? "a comment starts with // or /*" : "the comment has no closing */");
    } else if (c == '#' || c == '/') {
        error_set("a comment in OpenQASM 2 starts with //");
    } else {
        source_explain_byte(c);
    }
}

void lexer_explain(const lexer *in, const char *wanted) {
    const token *found = &in->current;
    position at = found->at;
    if (found->kind == TOKEN_INVALID) {
        explain_invalid(in, found->text);
    } else if (found->kind == TOKEN_END) {
        error_set("expected %s, but the text ends", wanted);
        at = in->previous_end;
    } else {
        error_set("expected %s, but found '%.*s'", wanted, SPAN_ARGS(found->text));
        /* A forgotten semicolon is the fault of the line before. */
        if (strstr(wanted, "';'") && found->at.line > in->previous_end.line) {
            at = in->previous_end;
        }
    }
    source_locate_error(in->name, at);
}

void lexer_explain_unknown(const lexer *in, token name, const char *what, const name_table *known) {
    error_set("unknown %s '%.*s'", what, SPAN_ARGS(name.text));
    const name_entry *similar = name_table_find_in_any_case(known, name.text);
    if (similar) {
        error_set("%s; names are case-sensitive: did you mean '%.*s'?", prism_last_error(),
                  SPAN_ARGS(similar->name));
    }
    source_locate_error(in->name, name.at);
}
