#include "circuit/qasm/lexer.h"

#include <string.h>

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool is_control(char c) {
    return (unsigned char)c < ' ' || c == 0x7f;
}

/* NUL past the end, which is part of no token. */
static char peek(const lexer *in, const char *at) {
    return (char)(at < in->end ? *at : 0);
}

static position position_of(const lexer *in, const char *at) {
    return (position){in->line, (uint32_t)(at - in->line_start) + 1};
}

/* Steps over one character; LF, CRLF and a lone CR each end a line. */
static const char *step_counting_lines(lexer *in, const char *at) {
    if (*at == '\n' || (*at == '\r' && peek(in, at + 1) != '\n')) {
        in->line++;
        in->line_start = at + 1;
    }
    return at + 1;
}

static const char *skip_space_and_comments(lexer *in, const char *at) {
    for (;;) {
        const char c = peek(in, at);
        if (c == ' ' || (c >= '\t' && c <= '\r')) {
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

static bool starts_with(span text, const char *prefix) {
    return text.length >= strlen(prefix) && memcmp(text.text, prefix, strlen(prefix)) == 0;
}

prism_status lexer_start(lexer *in, span text, const char *name) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *start =
        text.text + (starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0);
    *in = (lexer){.name = name,
                  .next = start,
                  .end = text.text + text.length,
                  .line_start = start,
                  .line = 1};
    const bool alternates_with_nul = text.length >= 2 && !text.text[0] != !text.text[1];
    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff") || alternates_with_nul) {
        return MALFORMED(in, position_of(in, start),
                         "the text looks like UTF-16 or UTF-32; save it as UTF-8");
    }
    const char *nul = memchr(text.text, 0, text.length);
    if (nul) {
        while (start < nul) {
            start = step_counting_lines(in, start);
        }
        return MALFORMED(in, position_of(in, nul), "a NUL byte: this is not OpenQASM text");
    }
    (void)lexer_take(in);
    return PRISM_OK;
}

void lexer_locate_error(const lexer *in, position at) {
    error_set("%.1000s:%u:%u: %s", in->name, at.line, at.column, prism_last_error());
}

static void explain_invalid(span text) {
    const char c = text.text[0];
    if (is_digit(c) || c == '.') {
        error_set("'%.*s' is not a decimal number", SPAN_ARGS(text));
    } else if (c == '"' || c == '\'') {
        error_set("the string has no closing quote");
    } else if (c == '#' || c == '/') {
        error_set("a comment in OpenQASM 2 starts with //");
    } else if (is_control(c)) {
        error_set("a control character (byte 0x%02x)", (unsigned char)c);
    } else {
        error_set("a character that is not ASCII (byte 0x%02x) outside a comment, such as a curly "
                  "quote, a no-break space or a Greek letter",
                  (unsigned char)c);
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
    lexer_locate_error(in, at);
}

void lexer_explain_unknown(const lexer *in, token name, const char *what, const name_table *known) {
    error_set("unknown %s '%.*s'", what, SPAN_ARGS(name.text));
    const name_entry *similar = name_table_find_in_any_case(known, name.text);
    if (similar) {
        error_set("%s; names are case-sensitive: did you mean '%.*s'?", prism_last_error(),
                  SPAN_ARGS(similar->name));
    }
    lexer_locate_error(in, name.at);
}
