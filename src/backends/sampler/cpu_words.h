/* A bit for each shot of a tile, in vectors, for the files that are built for each instruction set.
 */
#ifndef BACKENDS_SAMPLER_CPU_WORDS_H
#define BACKENDS_SAMPLER_CPU_WORDS_H

#include "backends/sampler/cpu_tile.h"
#include "support/vector.h"

#define UNROLL _Pragma("GCC unroll 16")
#define EACH_VECTOR(v)                                                                             \
    UNROLL                                                                                         \
    for (int v = 0; (v) < SLOT_VECTORS; (v)++) /* NOLINT(bugprone-macro-parentheses): declared */

typedef uint32_t shot_bits __attribute__((vector_size(sizeof(word_vector)), may_alias));

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes through it */
SHARED_INLINE void atomic_xor32(uint32_t *word, uint32_t bits) {
    __atomic_fetch_xor(word, bits, __ATOMIC_RELAXED);
}

#include "kernels/sampler_words.h"

enum { SLOT_VECTORS = CPU_SLOT_BYTES / sizeof(shot_bits) };

typedef union tile_slot {
    shot_bits vectors[SLOT_VECTORS];
    uint32_t words[FAIR_WORDS];
    uint64_t pairs[FAIR_WORDS / 2];
} tile_slot;

SHARED_INLINE uint32_t count_shots(tile_slot bits) {
    uint32_t count = 0;
    for (int i = 0; i < FAIR_WORDS / 2; i++) {
        count += count_bits(bits.pairs[i]);
    }
    return count;
}

#endif
