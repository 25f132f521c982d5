#include "support/bit_matrix.h"

/* Exchanges the off-diagonal quarters of every square of side 2 `half` on the diagonal. */
static inline void swap_quarters(uint64_t *block, unsigned half, uint64_t low_columns) {
    for (unsigned square = 0; square < 64; square += 2 * half) {
        for (unsigned i = 0; i < half; i++) {
            uint64_t *upper = block + square + i, *lower = upper + half;
            const uint64_t difference = ((*upper >> half) ^ *lower) & low_columns;
            *upper ^= difference << half;
            *lower ^= difference;
        }
    }
}

void transpose_64x64(uint64_t block[64]) {
    swap_quarters(block, 32, 0x00000000ffffffff);
    swap_quarters(block, 16, 0x0000ffff0000ffff);
    swap_quarters(block, 8, 0x00ff00ff00ff00ff);
    swap_quarters(block, 4, 0x0f0f0f0f0f0f0f0f);
    swap_quarters(block, 2, 0x3333333333333333);
    swap_quarters(block, 1, 0x5555555555555555);
}

void transpose_tile(uint64_t *to, size_t stride, bit_tile from) {
    enum { WORDS = BIT_TILE_SIDE / 64 };
    /* A copy, so that each line of either matrix is visited once, whatever the strides. */
    uint64_t blocks[WORDS][BIT_TILE_SIDE + 8];
    const size_t first_word = from.first_column / 64, row_words = (from.rows + 63) / 64;
    const size_t end_word = (from.first_column + from.columns + 63) / 64;
    for (size_t row = 0; row < 64 * row_words; row++) {
        for (size_t word = first_word; word < end_word; word++) {
            blocks[word][row] = row < from.rows ? from.words[row * from.stride + word] : 0;
        }
    }
    for (size_t word = first_word; word < end_word; word++) {
        for (size_t block = 0; block < row_words; block++) {
            transpose_64x64(&blocks[word][64 * block]);
        }
    }
    for (size_t j = 0; j < from.columns; j++) {
        const size_t column = from.first_column + j;
        for (size_t block = 0; block < row_words; block++) {
            to[j * stride + block] = blocks[column / 64][64 * block + column % 64];
        }
    }
}
