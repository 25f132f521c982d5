/* OpenQASM text as tokens, and messages that say where in it something is wrong. */
#ifndef CIRCUIT_QASM_LEXER_H
#define CIRCUIT_QASM_LEXER_H

#include "circuit/source.h"

/* A token of one punctuation character has that character as its kind. */
enum {
    TOKEN_END = 256,
    TOKEN_NAME,
    TOKEN_INTEGER,
    TOKEN_REAL,
    TOKEN_STRING, /* with its quotes */
    TOKEN_ARROW,
    TOKEN_EQUALS,
    TOKEN_INVALID, /* nothing expects this, so lexer_explain() reports it */

    /* Only from an extended lexer, as is TOKEN_PAIR(). */
    TOKEN_BASED,             /* 0b101, 0o5 or 0x5 */
    TOKEN_DURATION,          /* 160dt */
    TOKEN_PHYSICAL,          /* $3 */
    TOKEN_PRAGMA,            /* the whole line */
    TOKEN_COMPOUND = 1 << 16 /* plus an operator's kind, as in += */
};

/* An operator of two characters. */
#define TOKEN_PAIR(first, second) ((first) << 8 | (second))

typedef struct token {
    int kind;
    position at;
    span text;
} token;

typedef struct lexer {
    const char *name; /* for messages */
    const char *next, *end, *line_start;
    uint32_t line;
    bool extended; /* has OpenQASM 3's tokens and comments */
    token current;
    position previous_end; /* just past the token before `current` */
} lexer;

/* Reads the first token. `text` has been through source_prepare(). */
void lexer_start(lexer *in, span text, const char *name, bool extended);

/* Returns the current token, and moves to the next. */
token lexer_take(lexer *in);

/* Sets the message for a current token that is not the `wanted` thing. */
void lexer_explain(const lexer *in, const char *wanted);
#define UNEXPECTED(in, wanted) (lexer_explain(in, wanted), PRISM_ERROR_PARSE)

/* Sets the message for a `name` that is not in `known`, and suggests a match in another case. */
void lexer_explain_unknown(const lexer *in, token name, const char *what, const name_table *known);
#define UNKNOWN(in, name, what, known)                                                             \
    (lexer_explain_unknown(in, name, what, known), PRISM_ERROR_PARSE)

static inline bool lexer_accept(lexer *in, int kind) {
    if (in->current.kind != kind) {
        return false;
    }
    (void)lexer_take(in);
    return true;
}

static inline prism_status lexer_expect(lexer *in, int kind, const char *wanted) {
    return lexer_accept(in, kind) ? PRISM_OK : UNEXPECTED(in, wanted);
}

/* As lexer_expect(), and keeps the token. */
static inline prism_status lexer_read(lexer *in, int kind, const char *wanted, token *read) {
    *read = in->current;
    return lexer_expect(in, kind, wanted);
}

#endif
