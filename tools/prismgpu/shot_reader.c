#include "shot_reader.h"

#include "input.h"
#include "report.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static bool is_text(shot_format format) {
    return format == FORMAT_01 || format == FORMAT_HITS || format == FORMAT_DETS;
}

static bool ran_out(const shot_reader *reader) {
    if (ferror(reader->stream)) {
        return cannot_read(reader->name);
    }
    return complain("%s ends after %" PRIu64 " whole shots of %" PRIu64 " bits; more are needed",
                    reader->name, reader->shots, shape_bits(&reader->shape));
}

/* ---- Binary formats ---- */

static bool get_b8(shot_reader *reader, uint8_t *row) {
    const uint64_t bits = shape_bits(&reader->shape);
    if (fread(row, 1, bytes_for_bits(bits), reader->stream) != bytes_for_bits(bits)) {
        return ran_out(reader);
    }
    if (bits % 8) { /* Stim ignores the padding too */
        row[bits / 8] &= (uint8_t)((1U << bits % 8) - 1);
    }
    return true;
}

static bool get_r8(shot_reader *reader, uint8_t *row) {
    const uint64_t bits = shape_bits(&reader->shape);
    for (uint64_t position = 0;;) {
        const int zeros = getc_unlocked(reader->stream);
        if (zeros == EOF) {
            return ran_out(reader);
        }
        position += (uint64_t)zeros;
        if (position > bits) {
            return complain("%s: shot %" PRIu64 " runs past its %" PRIu64 " bits", reader->name,
                            reader->shots + 1, bits);
        }
        if (zeros != R8_NO_ONE) {
            if (position == bits) {
                return true;
            }
            set_bit(row, position++);
        }
    }
}

static bool get_ptb64(shot_reader *reader, uint8_t *rows) {
    const uint64_t bits = shape_bits(&reader->shape), stride = bytes_for_bits(bits);
    uint64_t words[512];
    for (uint64_t bit = 0; bit < bits;) {
        const size_t count = smaller_of(bits - bit, sizeof words / sizeof *words);
        if (fread(words, sizeof *words, count, reader->stream) != count) {
            return ran_out(reader);
        }
        for (size_t i = 0; i < count; i++, bit++) {
            for (uint64_t word = words[i]; word; word &= word - 1) {
                set_bit(rows + (size_t)__builtin_ctzll(word) * stride, bit);
            }
        }
    }
    return true;
}

/* ---- Text formats ----
 * A line's end is passed only when the next shot is wanted, since a pipe may not have it yet. */

/* CR, LF and CRLF all become one LF. */
static void look_at(shot_reader *reader, int character) {
    if (reader->after_return && character == '\n') {
        character = getc_unlocked(reader->stream);
    }
    reader->after_return = character == '\r';
    reader->next = reader->after_return ? '\n' : character;
}

static void advance(shot_reader *reader) {
    reader->line += reader->next == '\n';
    look_at(reader, getc_unlocked(reader->stream));
}

static void skip_blanks(shot_reader *reader) {
    while (reader->next == ' ' || reader->next == '\t') {
        advance(reader);
    }
}

static void skip_blank_lines(shot_reader *reader) {
    while (isspace(reader->next)) {
        advance(reader);
    }
}

static bool at_line_end(shot_reader *reader) {
    skip_blanks(reader);
    return reader->next == '\n' || reader->next == EOF;
}

static bool expected(const shot_reader *reader, const char *what) {
    char found[24] = "the end of the line";
    if (reader->next != '\n' && reader->next != EOF) {
        (void)snprintf(found, sizeof found, isprint(reader->next) ? "'%c'" : "byte 0x%02x",
                       reader->next);
    }
    return complain("%s:%" PRIu64 ": expected %s, not %s", reader->name, reader->line, what, found);
}

static bool skip_word(shot_reader *reader, const char *word, const char *what) {
    for (; *word; word++, advance(reader)) {
        if (tolower(reader->next) != (unsigned char)*word) {
            return expected(reader, what);
        }
    }
    return true;
}

static bool get_01(shot_reader *reader, uint8_t *row) {
    const uint64_t bits = shape_bits(&reader->shape);
    uint64_t count = 0;
    int next = reader->next;
    for (; (next == '0' || next == '1') && count <= bits; count++) {
        if (next == '1' && count < bits) {
            set_bit(row, count);
        }
        next = getc_unlocked(reader->stream);
    }
    if (count > 0) {
        look_at(reader, next);
    }
    if (count <= bits && !at_line_end(reader)) {
        return expected(reader, "a line of 0 and 1");
    }
    return count == bits ||
           complain("%s:%" PRIu64 ": a shot has %" PRIu64 " bits, and this line has %s",
                    reader->name, reader->line, bits, count < bits ? "fewer" : "more");
}

/* An index that comes twice is set once, as in Stim's replay. */
static bool get_index(shot_reader *reader, bit_span span, uint8_t *row) {
    if (!isdigit(reader->next)) {
        return expected(reader, "an index");
    }
    uint64_t index = 0;
    for (; isdigit(reader->next); advance(reader)) {
        if (__builtin_mul_overflow(index, 10, &index) ||
            __builtin_add_overflow(index, reader->next - '0', &index) || index >= span.count) {
            return complain("%s:%" PRIu64 ": an index is not below %" PRIu64, reader->name,
                            reader->line, span.count);
        }
    }
    set_bit(row, span.first + index);
    return true;
}

static bool get_hits(shot_reader *reader, uint8_t *row) {
    const bit_span whole = {.count = shape_bits(&reader->shape)};
    for (bool is_first = true; !at_line_end(reader); is_first = false) {
        if (!is_first && !skip_word(reader, ",", "a comma")) {
            return false;
        }
        skip_blanks(reader);
        if (!get_index(reader, whole, row)) {
            return false;
        }
    }
    return true;
}

static bool get_dets(shot_reader *reader, uint8_t *row) {
    const bit_span *spans = reader->shape.spans;
    if (!skip_word(reader, "shot", "'shot'")) {
        return false;
    }
    while (!at_line_end(reader)) {
        const bit_span span = spans[spans[1].letter && toupper(reader->next) == spans[1].letter];
        if (toupper(reader->next) != span.letter) {
            return expected(reader, spans[1].letter ? "D or L" : "M");
        }
        advance(reader);
        if (!get_index(reader, span, row)) {
            return false;
        }
    }
    return true;
}

static bool get_line(shot_reader *reader, uint8_t *row) {
    advance(reader);
    if (reader->line == 1 && reader->next == 0xef &&
        !skip_word(reader, "\xef\xbb\xbf", "a byte-order mark")) {
        return false;
    }
    const bool blank_is_a_shot = reader->format == FORMAT_HITS ||
                                 (reader->format == FORMAT_01 && shape_bits(&reader->shape) == 0);
    if (!blank_is_a_shot) {
        skip_blank_lines(reader);
    }
    if (reader->next == EOF) {
        return ran_out(reader);
    }
    const bool ok = reader->format == FORMAT_01     ? get_01(reader, row)
                    : reader->format == FORMAT_HITS ? get_hits(reader, row)
                                                    : get_dets(reader, row);
    return ok && (!ferror(reader->stream) || cannot_read(reader->name));
}

bool reader_get(shot_reader *reader, uint64_t shots, uint8_t *rows) {
    const size_t stride = bytes_for_bits(shape_bits(&reader->shape));
    const uint64_t step = reader->format == FORMAT_PTB64 ? PTB64_SHOTS : 1;
    for (uint64_t shot = 0; shot < shots; shot += step, reader->shots += step) {
        uint8_t *row = memset(rows + shot * stride, 0, step * stride);
        const bool ok = is_text(reader->format)       ? get_line(reader, row)
                        : reader->format == FORMAT_B8 ? get_b8(reader, row)
                        : reader->format == FORMAT_R8 ? get_r8(reader, row)
                                                      : get_ptb64(reader, row);
        if (!ok) {
            return false;
        }
    }
    return true;
}

bool reader_is_at_end(shot_reader *reader) {
    advance(reader);
    if (is_text(reader->format)) {
        skip_blank_lines(reader);
    }
    return reader->next == EOF;
}

bool reader_open(shot_reader *reader, const char *path, shot_format format, shot_shape shape) {
    *reader = (shot_reader){.name = path, .format = format, .shape = shape, .next = '\n'};
    reader->stream = fopen(path, "r");
    return reader->stream || cannot_read(path);
}

void reader_close(shot_reader *reader) {
    if (reader->stream) {
        (void)fclose(reader->stream);
    }
}
