/* Sixteen Philox blocks at once, for the CPU's tile kernel. */
#ifndef BACKENDS_SAMPLER_CPU_PHILOX_H
#define BACKENDS_SAMPLER_CPU_PHILOX_H

#include "kernels/philox.h"
#include "support/vector.h"

enum { BATCH_BLOCKS = 16, BATCH_VECTORS = BATCH_BLOCKS / VECTOR_WORDS };

/* The two halves of each counter going in, and of each block coming out. */
typedef union block_halves {
    word_vector vectors[BATCH_VECTORS];
    uint64_t words[BATCH_BLOCKS];
} block_halves;

typedef struct philox_batch {
    block_halves low, high;
} philox_batch;

/* `first` in every block, or counting up from it. */
SHARED_INLINE block_halves counters_from(uint64_t first, bool counts) {
    static const block_halves NUMBERS = {
        .words = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
    block_halves halves;
    for (int v = 0; v < BATCH_VECTORS; v++) {
        halves.vectors[v] = (counts ? NUMBERS.vectors[v] : (word_vector){0}) + first;
    }
    return halves;
}

/* Each 32-bit word has a 64-bit lane, whose upper half is ignored. Two vectors go through the
 * rounds together, which hides the multiplier's latency and still fits in registers. */
SHARED_INLINE void philox_in_place(uint64_t key, philox_batch *batch) {
    for (int first = 0; first < BATCH_VECTORS; first += 2) {
        word_vector words[2][4];
        for (int v = 0; v < 2; v++) {
            const word_vector low = batch->low.vectors[first + v];
            const word_vector high = batch->high.vectors[first + v];
            words[v][0] = low;
            words[v][1] = low >> 32;
            words[v][2] = high;
            words[v][3] = high >> 32;
        }
        word_vector key0 = (word_vector){0} + key;
        word_vector key1 = key0 >> 32;
#pragma GCC unroll 10
        for (int round = 0; round < PHILOX_ROUNDS;
             round++, key0 += PHILOX_KEY_STEP_0, key1 += PHILOX_KEY_STEP_1) {
            for (int v = 0; v < 2; v++) {
                const word_vector product0 = vector_low_products(words[v][0], PHILOX_FACTOR_0);
                const word_vector product1 = vector_low_products(words[v][2], PHILOX_FACTOR_1);
                words[v][0] = product1 >> 32 ^ words[v][1] ^ key0;
                words[v][1] = product1;
                words[v][2] = product0 >> 32 ^ words[v][3] ^ key1;
                words[v][3] = product0;
            }
        }
        for (int v = 0; v < 2; v++) {
            batch->low.vectors[first + v] = (words[v][0] & UINT32_MAX) | words[v][1] << 32;
            batch->high.vectors[first + v] = (words[v][2] & UINT32_MAX) | words[v][3] << 32;
        }
    }
}

/* The blocks one after another, as 2 BATCH_BLOCKS words. */
SHARED_INLINE void store_batch(const philox_batch *batch, uint64_t *words) {
    for (size_t v = 0; v < BATCH_VECTORS; v++) {
        word_vector pair[2];
        vector_interleave(batch->low.vectors[v], batch->high.vectors[v], pair);
        memcpy(words + 2 * v * VECTOR_WORDS, pair, sizeof pair);
    }
}

#endif
