/* The pieces that Stim's circuits and error models are both written in. */
#ifndef CIRCUIT_STIM_TEXT_H
#define CIRCUIT_STIM_TEXT_H

#include "circuit/source.h"

typedef struct known_number {
    span text;
    double value;
} known_number;

/* The owner frees `numbers`. */
typedef struct stim_text {
    const char *name; /* for messages */
    const char *next, *end, *line_start;
    uint32_t line;
    number_reader numbers;
    known_number recent[256]; /* by hash: a large file repeats a few long probabilities */
} stim_text;

static inline stim_text stim_text_start(span text, const char *name) {
    return (stim_text){.name = name,
                       .next = text.text,
                       .end = text.text + text.length,
                       .line_start = text.text,
                       .line = 1};
}

/* NUL at the end of the text. */
static inline char stim_peek(const stim_text *in) {
    return (char)(in->next < in->end ? *in->next : 0);
}

static inline bool stim_accept(stim_text *in, char c) {
    const bool found = stim_peek(in) == c;
    in->next += found;
    return found;
}

static inline void stim_skip_blanks(stim_text *in) {
    while (stim_peek(in) == ' ' || stim_peek(in) == '\t') {
        in->next++;
    }
}

/* `text` is on the current line. */
static inline position stim_position(const stim_text *in, const char *text) {
    return (position){in->line, (uint32_t)(text - in->line_start) + 1};
}

#define STIM_MALFORMED(in, text, ...) MALFORMED(in, stim_position(in, text), __VA_ARGS__)
#define STIM_UNSUPPORTED(in, text, ...) UNSUPPORTED(in, stim_position(in, text), __VA_ARGS__)

static inline bool stim_is_in_number(char c) {
    return is_digit(c) || c == '.' || c == 'e' || c == 'E' || c == '+' || c == '-';
}

/* Stops growing at UINT64_MAX. */
static inline uint64_t stim_scan_digits(stim_text *in) {
    uint64_t value = 0;
    const char *at = in->next;
    for (; at < in->end && is_digit(*at); at++) {
        value = value < UINT64_MAX / 10 ? 10 * value + (uint64_t)(*at - '0') : UINT64_MAX;
    }
    in->next = at;
    return value;
}

/* Skips blanks, and tells whether at most a comment is left of the line. */
static inline bool stim_at_line_end(stim_text *in) {
    stim_skip_blanks(in);
    const char c = stim_peek(in);
    return c == 0 || c == '#' || is_line_end(c);
}

/* Skips space and comments. False at the end of the text. */
bool stim_find_instruction(stim_text *in);

/* Sets the message for what is next, which is not the `wanted` thing. */
void stim_explain(const stim_text *in, const char *wanted);
#define STIM_UNEXPECTED(in, wanted) (stim_explain(in, wanted), PRISM_ERROR_PARSE)

/* Reads a whole number below `limit`. Messages call it `what`. */
prism_status stim_read_integer(stim_text *in, const char *what, uint64_t limit, uint64_t *value);

prism_status stim_read_name(stim_text *in, span *name);

/* The tag's text is NULL if there is none. */
prism_status stim_scan_tag(stim_text *in, span *tag);

/* Reads one argument of the instruction `owner`. As in Stim, one that is left empty is 0. */
prism_status stim_read_number(stim_text *in, const char *owner, bool is_probability, double *value);

/* Reads the "N {" of a block that has `depth` others around it. `word` is its keyword. */
prism_status stim_read_block_header(stim_text *in, span word, size_t depth, uint64_t *repetitions);

#endif
