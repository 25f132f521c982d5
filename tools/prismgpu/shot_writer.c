#include "shot_writer.h"

#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte is its lowest");

enum {
    BUFFER_BYTES = 1 << 18, /* few system calls, and still within the L2 cache */
    PIPE_BYTES = 1 << 20,
    BLOCK_BITS = 4096, /* a row is formatted in blocks, with one check for room each */
    BLOCK_WORDS = BLOCK_BITS / 64,
    MAX_LABEL_BYTES = 24,
    SLACK_BYTES = (BLOCK_BITS + 2) * MAX_LABEL_BYTES,
    CACHED_LABELS = 100000 /* " D99999" and its length fill a word */
};

/* The eight characters of each byte. */
static uint64_t digits_of_byte[256];

/* A row, and the end of the chunk that it is in. */
typedef struct row_view {
    const uint8_t *bits, *end;
} row_view;

/* ---- The buffer ---- */

static void write_bytes(shot_writer *writer, const uint8_t *bytes, size_t count) {
    if (!writer->error && fwrite(bytes, 1, count, writer->file->stream) != count) {
        writer->error = errno;
    }
}

static uint8_t *flush(shot_writer *writer, const uint8_t *out) {
    write_bytes(writer, writer->buffer, (size_t)(out - writer->buffer));
    return writer->buffer;
}

/* Twice SLACK_BYTES can then be written. */
static inline uint8_t *make_room(shot_writer *writer, uint8_t *out) {
    return out < writer->buffer + BUFFER_BYTES ? out : flush(writer, out);
}

static inline void store_word(uint8_t *out, uint64_t word) {
    memcpy(out, &word, sizeof word);
}

/* ---- Reading a row ---- */

/* Up to 64 of the `count` (at least 1) bits from `first`. */
static inline uint64_t load_bits(row_view row, uint64_t first, uint64_t count) {
    const uint8_t *bytes = row.bits + first / 8;
    const unsigned shift = first % 8;
    uint64_t word = 0;
    if (row.end - bytes > 8) {
        memcpy(&word, bytes, sizeof word);
        word = word >> shift | (uint64_t)bytes[8] << 1 << (63 - shift);
    } else {
        memcpy(&word, bytes, (size_t)(row.end - bytes));
        word >>= shift;
    }
    return count < 64 ? word & ((UINT64_C(1) << count) - 1) : word;
}

/* Lists the ones among `count` bits, at most a block. Zero words are dropped, and ones are taken
 * four at a time, because a branch on either could not be predicted. */
static inline size_t find_ones(row_view row, uint64_t first, uint64_t count,
                               uint16_t ones[BLOCK_BITS + 4]) {
    uint64_t words[BLOCK_WORDS];
    uint16_t starts[BLOCK_WORDS];
    size_t num_words = 0, found = 0;
    for (uint64_t bit = 0; bit < count; bit += 64) {
        words[num_words] = load_bits(row, first + bit, count - bit);
        starts[num_words] = (uint16_t)bit;
        num_words += words[num_words] != 0;
    }
    for (size_t i = 0; i < num_words; i++) {
        uint64_t word = words[i];
        uint16_t *next = ones + found;
        found += (size_t)__builtin_popcountll(word);
        do {
            for (int k = 0; k < 4; k++) {
                *next++ = (uint16_t)(starts[i] + __builtin_ctzll(word | UINT64_C(1) << 63));
                word &= word - 1;
            }
        } while (word);
    }
    return found;
}

/* ---- The formats: each appends a shot at `out`, and returns the new end ---- */

static uint8_t *put_01(shot_writer *writer, row_view row, uint8_t *out) {
    for (size_t s = 0; s < SPANS_PER_SHOT; s++) {
        const bit_span span = writer->shape.spans[s];
        for (uint64_t bit = 0; bit < span.count; bit += 64) {
            const uint64_t word = load_bits(row, span.first + bit, span.count - bit);
            for (size_t i = 0; i < 64; i += 8) {
                store_word(out + i, digits_of_byte[word >> i & 0xff]);
            }
            out = make_room(writer, out + smaller_of(64, span.count - bit));
        }
    }
    *out = '\n';
    return out + 1;
}

static uint8_t *put_b8(shot_writer *writer, row_view row, uint8_t *out) {
    uint64_t pending = 0, pending_bits = 0; /* less than a byte */
    for (size_t s = 0; s < SPANS_PER_SHOT; s++) {
        uint64_t first = writer->shape.spans[s].first, left = writer->shape.spans[s].count;
        while (left > 0) {
            uint64_t taken = smaller_of(left, 56);
            if (left > 56 && first % 8 == 0 && pending_bits == 0) {
                taken = smaller_of(left / 8, SLACK_BYTES) * 8;
                out = mempcpy(out, row.bits + first / 8, taken / 8);
            } else {
                pending |= load_bits(row, first, taken) << pending_bits;
                pending_bits += taken;
                store_word(out, pending);
                out += pending_bits / 8;
                pending >>= pending_bits / 8 * 8;
                pending_bits %= 8;
            }
            out = make_room(writer, out);
            first += taken;
            left -= taken;
        }
    }
    *out = (uint8_t)pending;
    return out + (pending_bits > 0);
}

static inline uint8_t *put_run(shot_writer *writer, uint64_t zeros, uint8_t *out) {
    for (; zeros >= R8_NO_ONE; zeros -= R8_NO_ONE) {
        *out = R8_NO_ONE;
        out = make_room(writer, out + 1);
    }
    *out = (uint8_t)zeros;
    return out + 1;
}

static uint8_t *put_r8(shot_writer *writer, row_view row, uint8_t *out) {
    uint16_t ones[BLOCK_BITS + 4];
    uint64_t offset = 0, run_start = 0;
    for (size_t s = 0; s < SPANS_PER_SHOT; s++) {
        const bit_span span = writer->shape.spans[s];
        for (uint64_t bit = 0; bit < span.count; bit += BLOCK_BITS) {
            const size_t found =
                find_ones(row, span.first + bit, smaller_of(span.count - bit, BLOCK_BITS), ones);
            for (size_t i = 0; i < found; i++) {
                const uint64_t position = offset + bit + ones[i];
                out = put_run(writer, position - run_start, out);
                run_start = position + 1;
            }
            out = make_room(writer, out);
        }
        offset += span.count;
    }
    return put_run(writer, offset - run_start, out); /* as if a one followed the shot */
}

/* " D12" for dets. For hits, "12," counted from the start of the shot. Returns the length. */
static size_t spell_label(const shot_writer *writer, size_t s, uint64_t index, uint8_t *out) {
    const bit_span *spans = writer->shape.spans;
    uint8_t text[2 * MAX_LABEL_BYTES] = {0};
    uint8_t *const end = text + MAX_LABEL_BYTES, *start = end;
    if (writer->format == FORMAT_HITS) {
        index += s ? spans[0].count : 0;
        *--start = ',';
    }
    do {
        *--start = (uint8_t)('0' + index % 10);
        index /= 10;
    } while (index);
    if (writer->format == FORMAT_DETS) {
        *--start = (uint8_t)spans[s].letter;
        *--start = ' ';
    }
    memcpy(out, start, MAX_LABEL_BYTES);
    return (size_t)(end - start);
}

static inline uint8_t *put_label(const shot_writer *writer, size_t s, uint64_t *labels,
                                 uint64_t index, uint8_t *out) {
    const uint64_t label = index < CACHED_LABELS ? labels[index] : 0;
    if (label) {
        store_word(out, label);
        return out + (label >> 56);
    }
    const size_t length = spell_label(writer, s, index, out);
    if (index < CACHED_LABELS && length < sizeof label) {
        memcpy(&labels[index], out, sizeof label);
        labels[index] |= (uint64_t)length << 56;
    }
    return out + length;
}

static uint8_t *put_labels(shot_writer *writer, row_view row, uint8_t *out) {
    static const char opening[] = {'s', 'h', 'o', 't'};
    uint16_t ones[BLOCK_BITS + 4];
    bool has_ones = false;
    if (writer->format == FORMAT_DETS) {
        out = mempcpy(out, opening, sizeof opening);
    }
    for (size_t s = 0; s < SPANS_PER_SHOT; s++) {
        const bit_span span = writer->shape.spans[s];
        uint64_t *labels = writer->labels[s];
        for (uint64_t bit = 0; bit < span.count; bit += BLOCK_BITS) {
            const size_t found =
                find_ones(row, span.first + bit, smaller_of(span.count - bit, BLOCK_BITS), ones);
            if (found > 0) { /* only now, so that the last comma stays in the buffer */
                out = make_room(writer, out);
                has_ones = true;
            }
            for (size_t i = 0; i < found; i++) {
                out = put_label(writer, s, labels, bit + ones[i], out);
            }
        }
    }
    out -= writer->format == FORMAT_HITS && has_ones;
    *out = '\n';
    return out + 1;
}

/* ---- ptb64: each appends a group of 64 shots ---- */

/* Swaps the off-diagonal quarters of every square of `2 * half` words and bits. */
static inline void swap_quarters(uint64_t words[64], size_t half, uint64_t low_bits) {
    for (size_t square = 0; square < 64; square += 2 * half) {
        for (size_t i = square; i < square + half; i++) {
            const uint64_t difference = (words[i] >> half ^ words[i + half]) & low_bits;
            words[i] ^= difference << half;
            words[i + half] ^= difference;
        }
    }
}

static uint8_t *put_ptb64_from_shots(shot_writer *writer, row_view first_row, size_t stride,
                                     uint8_t *out) {
    for (size_t s = 0; s < SPANS_PER_SHOT; s++) {
        const bit_span span = writer->shape.spans[s];
        for (uint64_t bit = 0; bit < span.count; bit += 64) {
            uint64_t words[PTB64_SHOTS];
            for (size_t i = 0; i < PTB64_SHOTS; i++) {
                const row_view row = {first_row.bits + i * stride, first_row.end};
                words[i] = load_bits(row, span.first + bit, span.count - bit);
            }
            swap_quarters(words, 32, 0x00000000ffffffff);
            swap_quarters(words, 16, 0x0000ffff0000ffff);
            swap_quarters(words, 8, 0x00ff00ff00ff00ff);
            swap_quarters(words, 4, 0x0f0f0f0f0f0f0f0f);
            swap_quarters(words, 2, 0x3333333333333333);
            swap_quarters(words, 1, 0x5555555555555555);
            memcpy(out, words, sizeof words);
            out = make_room(writer, out + smaller_of(64, span.count - bit) * sizeof *words);
        }
    }
    return out;
}

/* Takes up to a cache line of each output at once, as far as the groups fit in twice the slack.
 * Returns how many groups it took. */
static uint64_t put_ptb64_from_outputs(shot_writer *writer, const uint8_t *column, size_t stride,
                                       uint64_t groups, uint8_t **end) {
    const uint64_t group_bytes = shape_bits(&writer->shape) * sizeof(uint64_t);
    groups = smaller_of(smaller_of(groups, 8), SLACK_BYTES / (group_bytes + 1) + 1);
    uint8_t *out = *end;
    for (size_t s = 0; s < SPANS_PER_SHOT; s++) {
        const bit_span span = writer->shape.spans[s];
        for (uint64_t bit = 0; bit < span.count; bit++) {
            const uint8_t *words = column + (span.first + bit) * stride;
            out = groups == 1 ? make_room(writer, out) : out;
            for (size_t group = 0; group < groups; group++) {
                memcpy(out + group * group_bytes, words + group * sizeof(uint64_t),
                       sizeof(uint64_t));
            }
            out += sizeof(uint64_t);
        }
    }
    *end = make_room(writer, out + (groups - 1) * group_bytes);
    return groups;
}

/* ---- Chunks ---- */

static bool is_already_b8(const shot_writer *writer, size_t stride, uint64_t row_bits) {
    return writer->format == FORMAT_B8 && writer->shape.spans[0].first == 0 &&
           writer->shape.spans[0].count == row_bits && stride == bytes_for_bits(row_bits);
}

static uint8_t *put_shot_major(shot_writer *writer, const prism_shot_bits *chunk, uint64_t row_bits,
                               uint8_t *out) {
    const size_t stride = chunk->stride;
    const uint8_t *end = chunk->data + (chunk->shots - 1) * stride + bytes_for_bits(row_bits);
    const uint64_t step = writer->format == FORMAT_PTB64 ? PTB64_SHOTS : 1;
    for (uint64_t shot = 0; shot < chunk->shots && !writer->error; shot += step) {
        const row_view row = {chunk->data + shot * stride, end};
        switch (writer->format) {
        case FORMAT_01:
            out = put_01(writer, row, out);
            break;
        case FORMAT_B8:
            out = put_b8(writer, row, out);
            break;
        case FORMAT_R8:
            out = put_r8(writer, row, out);
            break;
        case FORMAT_PTB64:
            out = put_ptb64_from_shots(writer, row, stride, out);
            break;
        case FORMAT_HITS:
        case FORMAT_DETS:
            out = put_labels(writer, row, out);
            break;
        }
        out = make_room(writer, out);
    }
    return out;
}

bool writer_put(shot_writer *writer, const prism_shot_bits *chunk, prism_bit_layout layout,
                uint64_t row_bits) {
    if (!writer->file || chunk->shots == 0) {
        return true;
    }
    uint8_t *out = writer->buffer;
    if (layout == PRISM_OUTPUT_MAJOR) {
        const uint64_t groups = chunk->shots / PTB64_SHOTS;
        for (uint64_t done = 0; done < groups && !writer->error;) {
            done += put_ptb64_from_outputs(writer, chunk->data + done * sizeof(uint64_t),
                                           chunk->stride, groups - done, &out);
        }
    } else if (row_bits > 0 && is_already_b8(writer, chunk->stride, row_bits)) {
        write_bytes(writer, chunk->data, chunk->shots * chunk->stride);
    } else {
        out = put_shot_major(writer, chunk, row_bits, out);
    }
    flush(writer, out);
    errno = writer->error;
    return !writer->error || cannot_write(writer->file->name);
}

/* Only dets can tell where one span ends and the next begins. */
static shot_shape join_spans(shot_shape shape, shot_format format) {
    bit_span *spans = shape.spans;
    if (format != FORMAT_DETS && spans[0].first + spans[0].count == spans[1].first) {
        spans[0].count += spans[1].count;
        spans[1].count = 0;
    }
    return shape;
}

bool writer_start(shot_writer *writer, const output *file, shot_format format, shot_shape shape) {
    *writer = (shot_writer){.file = file, .format = format, .shape = join_spans(shape, format)};
    writer->buffer = malloc(BUFFER_BYTES + 2 * (size_t)SLACK_BYTES);
    for (size_t s = 0; s < SPANS_PER_SHOT; s++) {
        const size_t count = smaller_of(writer->shape.spans[s].count, CACHED_LABELS);
        writer->labels[s] = calloc(count + 1, sizeof *writer->labels[s]);
    }
    for (size_t byte = 0; byte < 256; byte++) {
        digits_of_byte[byte] = byte ? digits_of_byte[byte / 2] << 8 | ('0' + byte % 2)
                                    : UINT64_C(0x0101010101010101) * '0';
    }
    /* Both only save time, and the second applies to pipes alone. */
    (void)setvbuf(file->stream, NULL, _IONBF, 0);
    (void)fcntl(fileno(file->stream), F_SETPIPE_SZ, PIPE_BYTES);
    return (writer->buffer && writer->labels[0] && writer->labels[1]) || complain("out of memory");
}

void writer_free(shot_writer *writer) {
    free(writer->buffer);
    free(writer->labels[0]);
    free(writer->labels[1]);
}
