/* What the sampler's kernels share: words of 32 shots, and the draws that make one. */
#ifndef KERNELS_SAMPLER_DRAWS_CUH
#define KERNELS_SAMPLER_DRAWS_CUH

#include "kernels/sampler_launch.h"
#include "kernels/warp.cuh"

typedef uint32_t shot_bits;
#include "kernels/sampler_words.h"

SHARED_INLINE uint32_t take_word(uint32_t *word) {
    const uint32_t value = *word;
    *word = 0;
    return value;
}

/* Which of the 32 shots from `shot` the threshold flips. */
SHARED_INLINE uint32_t threshold_word(const threshold_source *threshold, uint64_t key,
                                      uint64_t shot) {
    const uint64_t bound = threshold->source.bound;
    uint32_t equal = ~0U;
    uint32_t below = 0;
    for (uint32_t nibble = 0; equal && !rest_is_within(bound, nibble); nibble++) {
        const philox_block planes = philox(key, threshold_counter(threshold, nibble), shot / 32);
        compare_nibble(bound, nibble, planes.word, &equal, &below);
    }
    return below | equal;
}

SHARED_FUNCTION uint32_t computed_fair_word(uint64_t key, uint64_t index) {
    const philox_block words = philox(key, index / 4 >> CURAND_SUBSEQUENCE_BITS,
                                      index / 4 & low_mask(CURAND_SUBSEQUENCE_BITS));
    return (uint32_t)((index & 2 ? philox_high_half(words) : philox_low_half(words)) >>
                      32 * (index % 2));
}

/* The sum over the lanes whose numbers differ from this one's only in the bits from `lowest` up. */
SHARED_INLINE uint64_t sum_across_lanes(uint64_t value, uint32_t lowest) {
    for (uint32_t distance = 1U << lowest; distance < 32; distance *= 2) {
        value += warp_shuffle_xor_bits(value, distance);
    }
    return value;
}

#endif
