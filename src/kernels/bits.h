/* Index arithmetic on masks of bits, for the host and for kernels. */
#ifndef KERNELS_BITS_H
#define KERNELS_BITS_H

#include "kernels/portable.h"

SHARED_INLINE uint64_t bit_mask(uint32_t bit) {
    return (uint64_t)1 << (bit & 63);
}

/* The `count` lowest bits, for a count below 64. */
SHARED_INLINE uint64_t low_mask(uint32_t count) {
    return bit_mask(count) - 1;
}

SHARED_INLINE uint32_t bit_at(uint64_t value, uint32_t bit) {
    return (uint32_t)(value >> bit) & 1;
}

SHARED_INLINE uint32_t count_bits(uint64_t mask) {
#ifdef __CUDACC_RTC__
    return (uint32_t)__popcll(mask);
#else
    return (uint32_t)__builtin_popcountll(mask);
#endif
}

SHARED_INLINE uint32_t parity(uint64_t mask) {
    return count_bits(mask) & 1;
}

/* The mask is not zero. */
SHARED_INLINE uint32_t lowest_bit(uint64_t mask) {
#ifdef __CUDACC_RTC__
    return (uint32_t)__ffsll((long long)mask) - 1;
#else
    return (uint32_t)__builtin_ctzll(mask);
#endif
}

SHARED_INLINE uint32_t highest_bit(uint64_t mask) {
#ifdef __CUDACC_RTC__
    return 63 - (uint32_t)__clzll((long long)mask);
#else
    return 63 - (uint32_t)__builtin_clzll(mask);
#endif
}

/* Removes the lowest bit of a mask that is not zero, and returns its number. */
SHARED_INLINE uint32_t pop_bit(uint64_t *mask) {
    const uint32_t bit = lowest_bit(*mask);
    *mask &= *mask - 1;
    return bit;
}

SHARED_INLINE bool is_subset(uint64_t part, uint64_t whole) {
    return (part & ~whole) == 0;
}

/* Counts upwards through the subsets of `mask`, from zero and around to zero. */
SHARED_INLINE uint64_t next_subset(uint64_t subset, uint64_t mask) {
    return (subset - mask) & mask;
}

/* Spreads the low bits of `value` over the bits of `mask`, a run of ones at a time. */
SHARED_INLINE uint64_t deposit_bits(uint64_t value, uint64_t mask) {
    uint64_t result = 0;
    while (mask) {
        const uint64_t lowest = mask & (0 - mask);
        const uint64_t run = mask & ~(mask + lowest);
        result |= (value * lowest) & run;
        value >>= count_bits(run);
        mask ^= run;
    }
    return result;
}

/* The reverse: closes up the bits of `value` that are under `mask`. */
SHARED_INLINE uint64_t extract_bits(uint64_t value, uint64_t mask) {
    uint64_t result = 0;
    for (uint32_t filled = 0; value & mask;) {
        const uint64_t run = mask & ~(mask + (mask & (0 - mask)));
        result |= (value & run) >> lowest_bit(run) << filled;
        filled += count_bits(run);
        mask ^= run;
    }
    return result;
}

/* The `count` lowest bits that are set in `mask`, or all of them if there are fewer. */
SHARED_INLINE uint64_t lowest_bits_of(uint64_t mask, uint32_t count) {
    return deposit_bits(low_mask(count), mask);
}

/* Moves each set bit b of `value` to bit destination[b]. */
SHARED_INLINE uint64_t move_bits(uint64_t value, const uint8_t *destination) {
    uint64_t result = 0;
    while (value) {
        result |= bit_mask(destination[pop_bit(&value)]);
    }
    return result;
}

/* Bit j of the result is bit source[j] of `value`. */
SHARED_INLINE uint32_t pick_bits(uint64_t value, const uint8_t *source, uint32_t count) {
    uint32_t result = 0;
    for (uint32_t j = 0; j < count; j++) {
        result |= bit_at(value, source[j]) << j;
    }
    return result;
}

/* Bit j of the result is the parity of `value` under masks[j]. */
SHARED_INLINE uint32_t pick_parities(uint64_t value, const uint64_t *masks, uint32_t count) {
    uint32_t result = 0;
    for (uint32_t j = 0; j < count; j++) {
        result |= parity(value & masks[j]) << j;
    }
    return result;
}

#endif
