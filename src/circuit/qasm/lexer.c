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
        } else {
            return at;
        }
    }
}

static const char *skip_digits(const lexer *in, const char *at) {
    while (is_digit(peek(in, at))) {
        at++;
    }
    return at;
}

static const char *skip_name(const lexer *in, const char *at) {
    while (is_letter(peek(in, at)) || is_digit(peek(in, at))) {
        at++;
    }
    return at;
}

/* Each scan_ function gives the kind of the token at `*cursor`, and moves that past it. */

static int scan_number(const lexer *in, const char **cursor) {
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
    return *cursor == at ? kind : TOKEN_INVALID;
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

static int scan_token(const lexer *in, const char **cursor) {
    const char *at = *cursor;
    if (at == in->end) {
        return TOKEN_END;
    }
    const char c = *at;
    if (is_letter(c)) {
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

void lexer_start(lexer *in, span text, const char *name) {
    *in = (lexer){.name = name,
                  .next = text.text,
                  .end = text.text + text.length,
                  .line_start = text.text,
                  .line = 1};
    (void)lexer_take(in);
}

static void explain_invalid(span text) {
    const char c = text.text[0];
    if (is_digit(c) || c == '.') {
        error_set("'%.*s' is not a decimal number", SPAN_ARGS(text));
    } else if (c == '"' || c == '\'') {
        error_set("the string has no closing quote");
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
        explain_invalid(found->text);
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
