/* A circuit's text, as it is being written. */
#ifndef TESTS_DENSE_DRAFT_H
#define TESTS_DENSE_DRAFT_H

#include "backends/stabilizer/twin.h"

#include <stdarg.h>
#include <stdio.h>

/* Zeroed is empty. The items are a string, which the caller frees. */
typedef ARRAY_OF(char) draft;

__attribute__((format(printf, 2, 3))) static inline void say(draft *text, const char *format, ...) {
    enum { LONGEST = 256 };
    MUST(ARRAY_RESERVE(text, LONGEST));
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text->items + text->count, LONGEST, format, arguments);
    va_end(arguments);
    if (length >= LONGEST) {
        ck_abort_msg("too much at once: %s", format);
    }
    text->count += (size_t)length;
}

#endif
