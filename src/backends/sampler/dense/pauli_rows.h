/* Paulis whose signs depend on outcomes that are not known yet.
 *
 * A *form* is an XOR of symbols: bit 0 is the constant 1, bit 1 + b is branch b of the dense
 * program, and the words from `branch_words` on have a bit for each measurement that still waits.
 * A *row* means (-1)^form i^e X^x Z^z, and is stored as the words e, x, z, form. */
#ifndef BACKENDS_SAMPLER_DENSE_PAULI_ROWS_H
#define BACKENDS_SAMPLER_DENSE_PAULI_ROWS_H

#include "kernels/bits.h"

#include <stddef.h>

typedef struct row_shape {
    size_t qubit_words, branch_words, form_words;
    size_t words; /* of a whole row */
} row_shape;

static inline uint64_t *row_x(uint64_t *row) {
    return row + 1;
}

static inline uint64_t *row_z(const row_shape *shape, uint64_t *row) {
    return row + 1 + shape->qubit_words;
}

static inline uint64_t *row_form(const row_shape *shape, uint64_t *row) {
    return row + 1 + 2 * shape->qubit_words;
}

static inline bool words_bit(const uint64_t *words, size_t bit) {
    return bit_at(words[bit / 64], bit % 64);
}

static inline void words_flip(uint64_t *words, size_t bit) {
    words[bit / 64] ^= bit_mask(bit % 64);
}

static inline void words_xor(uint64_t *restrict sum, const uint64_t *restrict more, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sum[i] ^= more[i];
    }
}

static inline uint32_t words_count(const uint64_t *words, size_t count) {
    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits += count_bits(words[i]);
    }
    return bits;
}

/* The lowest bit from `first` on that is set, and in `mask` too unless that is NULL; or NO_BIT. */
#define NO_BIT SIZE_MAX
static inline size_t words_next_bit(const uint64_t *words, const uint64_t *mask, size_t count,
                                    size_t first) {
    uint64_t wanted = ~low_mask(first % 64);
    for (size_t w = first / 64; w < count; w++, wanted = UINT64_MAX) {
        const uint64_t found = words[w] & wanted & (mask ? mask[w] : UINT64_MAX);
        if (found) {
            return 64 * w + lowest_bit(found);
        }
    }
    return NO_BIT;
}

#define FOR_EACH_BIT(bit, words, mask, count)                                                      \
    for (size_t bit = words_next_bit(words, mask, count, 0); (bit) != NO_BIT;                      \
         (bit) = words_next_bit(words, mask, count, (bit) + 1))

/* row = row * factor */
void row_multiply(const row_shape *shape, uint64_t *row, const uint64_t *factor);

/* Moves a Hermitian row's sign into its form, which leaves e as the number of Y's. */
void row_normalise(const row_shape *shape, uint64_t *row);

/* A copy of a row that many others are compared with, and which of its words are not zero. */
typedef struct pivot_row {
    uint64_t *row;
    uint32_t *used_words; /* room for the shape's qubit_words */
    size_t used_count;
} pivot_row;

void pivot_set(const row_shape *shape, pivot_row *pivot, const uint64_t *row);

static inline bool pivot_anticommutes(const row_shape *shape, const pivot_row *pivot,
                                      const uint64_t *row) {
    uint64_t sum = 0;
    if (2 * pivot->used_count > shape->qubit_words) { /* a plain loop can use vectors */
        for (size_t x = 1, z = x + shape->qubit_words; x <= shape->qubit_words; x++, z++) {
            sum ^= (row[x] & pivot->row[z]) ^ (row[z] & pivot->row[x]);
        }
        return parity(sum);
    }
    for (size_t i = 0; i < pivot->used_count; i++) {
        const size_t x = 1 + pivot->used_words[i], z = x + shape->qubit_words;
        sum ^= (row[x] & pivot->row[z]) ^ (row[z] & pivot->row[x]);
    }
    return parity(sum);
}

/* Rewrites a row for the basis in which the pivot is Z on `qubit`. That qubit's old Z, or its old X
 * if the pivot has no X there, becomes its X. */
void row_change_basis(const row_shape *shape, const pivot_row *pivot, size_t qubit, uint64_t *row);

/* Moves a row back past exp(-i pi P / 4), for the pivot P. */
void row_quarter_turn(const row_shape *shape, const pivot_row *pivot, uint64_t *row);

#endif
