#include "circuit/source.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

prism_status source_check_size(const char *name, size_t bytes) {
    if (bytes > SOURCE_MAX_BYTES) {
        return FAIL(PRISM_ERROR_UNSUPPORTED, "%s: the text is past the limit of %d bytes", name,
                    SOURCE_MAX_BYTES);
    }
    return PRISM_OK;
}

static prism_status cannot_read(const char *path) {
    return FAIL(PRISM_ERROR_SYSTEM, "cannot read %.1000s: %m", path);
}

static prism_status read_stream(FILE *file, const char *path, size_t bytes_before,
                                text_buffer *text) {
    enum { CHUNK_BYTES = 1 << 16 };
    struct stat facts;
    if (fstat(fileno(file), &facts) == 0) {
        TRY(source_check_size(path, bytes_before + (size_t)facts.st_size));
    }
    for (;;) {
        TRY(ARRAY_RESERVE(text, CHUNK_BYTES));
        char *chunk = text->items + text->count;
        const size_t bytes = fread(chunk, 1, CHUNK_BYTES, file);
        if (ferror(file)) {
            return cannot_read(path);
        }
        text->count += bytes;
        TRY(source_check_size(path, bytes_before + text->count));
        /* A NUL will be refused, so the rest of a binary file is not worth reading. */
        if (bytes < CHUNK_BYTES || memchr(chunk, 0, bytes)) {
            return PRISM_OK;
        }
    }
}

prism_status source_read_file(const char *path, size_t bytes_before, text_buffer *text) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return cannot_read(path);
    }
    const prism_status status = read_stream(file, path, bytes_before, text);
    (void)fclose(file);
    return status;
}

prism_status source_add(prism_circuit *circuit, span folder, span name, const char **added) {
    TRY(ARRAY_RESERVE(&circuit->sources, 1));
    char *path = NULL;
    TRY(ALLOCATE(&path, (size_t)folder.length + name.length + 1));
    memcpy(path, folder.text, folder.length);
    memcpy(path + folder.length, name.text, name.length);
    circuit->sources.items[circuit->sources.count++] = path;
    *added = path;
    return PRISM_OK;
}

static position position_in(span text, const char *place) {
    position found = {1, 1};
    for (const char *at = text.text; at < place; at++) {
        found = ends_line(at, text.text + text.length) ? (position){found.line + 1, 1}
                                                       : (position){found.line, found.column + 1};
    }
    return found;
}

prism_status source_prepare(span *text, const char *name) {
    const span byte_order_mark = span_of("\xef\xbb\xbf");
    const bool alternates_with_nul = text->length >= 2 && !text->text[0] != !text->text[1];
    if (span_starts_with(*text, "\xff\xfe") || span_starts_with(*text, "\xfe\xff") ||
        alternates_with_nul) {
        error_set("the text looks like UTF-16 or UTF-32; save it as UTF-8");
        source_locate_error(name, (position){1, 1});
        return PRISM_ERROR_PARSE;
    }
    if (span_starts_with(*text, byte_order_mark.text)) {
        *text = (span){text->text + byte_order_mark.length, text->length - byte_order_mark.length};
    }
    const char *nul = memchr(text->text, 0, text->length);
    if (nul) {
        error_set("a NUL byte: this is not the text of a circuit or an error model");
        source_locate_error(name, position_in(*text, nul));
        return PRISM_ERROR_PARSE;
    }
    return PRISM_OK;
}

void source_locate_error(const char *name, position at) {
    error_set("%.1000s:%u:%u: %s", name, at.line, at.column, prism_last_error());
}

void source_explain_byte(char byte) {
    if (is_control(byte)) {
        error_set("a control character (byte 0x%02x)", (unsigned char)byte);
    } else {
        error_set("a character that is not ASCII (byte 0x%02x) outside a comment, such as a curly "
                  "quote, a no-break space or a Greek letter",
                  (unsigned char)byte);
    }
}

static prism_status make_c_locale(number_reader *reader) {
    if (!reader->c_locale) {
        reader->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    }
    if (!reader->c_locale) {
        return FAIL(PRISM_ERROR_MEMORY, "out of host memory: could not make the C locale");
    }
    return PRISM_OK;
}

prism_status number_read(number_reader *reader, span text, double *value) {
    TRY(make_c_locale(reader));
    TRY(ARRAY_RESERVE(&reader->digits, text.length + 1));
    char *digits = reader->digits.items;
    memcpy(digits, text.text, text.length);
    digits[text.length] = 0;
    char *end = NULL;
    const double number = strtod_l(digits, &end, reader->c_locale);
    *value = end == digits + text.length ? number : NAN;
    return PRISM_OK;
}

prism_status number_write(number_reader *reader, double value, char text[NUMBER_TEXT_BYTES]) {
    TRY(make_c_locale(reader));
    locale_t callers_locale = uselocale(reader->c_locale);
    (void)snprintf(text, NUMBER_TEXT_BYTES, "%.17g", value);
    (void)uselocale(callers_locale);
    return PRISM_OK;
}

void number_reader_free(number_reader *reader) {
    if (reader->c_locale) {
        freelocale(reader->c_locale);
    }
    free(reader->digits.items);
}
