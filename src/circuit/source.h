/* What the readers of both languages need: files, text, numbers and located messages. */
#ifndef CIRCUIT_SOURCE_H
#define CIRCUIT_SOURCE_H

#include "circuit/circuit.h"
#include "circuit/name_table.h"
#include "support/error.h"

#include <locale.h>

enum { SOURCE_MAX_BYTES = 2000000000 }; /* with everything that is included */

typedef ARRAY_OF(char) text_buffer;

/* Both count from 1. */
typedef struct position {
    uint32_t line, column;
} position;

prism_status source_check_size(const char *name, size_t bytes);

/* `bytes_before` count towards the limit. The caller frees `text`, also on failure. */
prism_status source_read_file(const char *path, size_t bytes_before, text_buffer *text);

/* Adds `folder` + `name` to the circuit's sources. */
prism_status source_add(prism_circuit *circuit, span folder, span name, const char **added);

/* Drops a byte order mark, and refuses text that is not UTF-8 or ASCII by its look. What is left
 * holds no NUL. */
prism_status source_prepare(span *text, const char *name);

/* Puts "name:line:column: " before the current error message. */
void source_locate_error(const char *name, position at);

/* `in` points to anything that has the source's `name`. */
#define FAIL_AT(in, at, status, ...)                                                               \
    (error_set(__VA_ARGS__), source_locate_error((in)->name, at), (status))
#define MALFORMED(in, at, ...) FAIL_AT(in, at, PRISM_ERROR_PARSE, __VA_ARGS__)
#define UNSUPPORTED(in, at, ...) FAIL_AT(in, at, PRISM_ERROR_UNSUPPORTED, __VA_ARGS__)

/* Sets the message for a byte that is not printable ASCII. */
void source_explain_byte(char byte);

/* Reads decimal numbers alike in every locale. Zeroed is ready. */
typedef struct number_reader {
    locale_t c_locale;
    text_buffer digits;
} number_reader;

/* Gives NaN unless the whole of `text` is a number. */
prism_status number_read(number_reader *reader, span text, double *value);

/* Writes the digits that number_read() turns back into this very value. */
enum { NUMBER_TEXT_BYTES = 32 };
prism_status number_write(number_reader *reader, double value, char text[NUMBER_TEXT_BYTES]);

void number_reader_free(number_reader *reader);

/* Not <ctype.h>, whose answers depend on the host program's locale. */

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static inline bool is_control(char c) {
    return (unsigned char)c < ' ' || c == 0x7f;
}

static inline bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* Whether a new line starts after the character at `at`: LF, CRLF and a lone CR each end one. */
static inline bool ends_line(const char *at, const char *end) {
    return *at == '\n' || (*at == '\r' && (at + 1 == end || at[1] != '\n'));
}

#endif
