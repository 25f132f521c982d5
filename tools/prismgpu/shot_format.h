/* Stim's six formats for shots, and which bits of a row a file holds. */
#ifndef PRISMGPU_SHOT_FORMAT_H
#define PRISMGPU_SHOT_FORMAT_H

#include <stdint.h>

#define SHOT_FORMAT_NAMES "01|b8|r8|ptb64|hits|dets"

/* In the order of their names. */
typedef enum shot_format {
    FORMAT_01,
    FORMAT_B8,
    FORMAT_R8,
    FORMAT_PTB64,
    FORMAT_HITS,
    FORMAT_DETS
} shot_format;

enum {
    PTB64_SHOTS = 64, /* in a group, which has a word for each bit of a shot */
    R8_NO_ONE = 255,  /* a run of this many zeros is not followed by a one */
    SPANS_PER_SHOT = 2
};

/* Bits first .. first + count - 1 of a row, which `dets` numbers from 0 after `letter`. */
typedef struct bit_span {
    uint64_t first, count;
    char letter;
} bit_span;

/* A shot in a file is these spans, one after the other. Either may be empty. */
typedef struct shot_shape {
    bit_span spans[SPANS_PER_SHOT];
} shot_shape;

static inline uint64_t shape_bits(const shot_shape *shape) {
    return shape->spans[0].count + shape->spans[1].count;
}

static inline uint64_t bytes_for_bits(uint64_t bits) {
    return (bits + 7) / 8;
}

static inline void set_bit(uint8_t *row, uint64_t index) {
    row[index / 8] |= (uint8_t)(1U << index % 8);
}

static inline uint64_t smaller_of(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

#endif
