/* The widest vector of 64-bit words, for a file that is built once for each instruction set. */
#ifndef SUPPORT_VECTOR_H
#define SUPPORT_VECTOR_H

#include "kernels/bits.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { VECTOR_WORDS = 1 << LANE_BITS };

typedef uint64_t word_vector __attribute__((vector_size(8 * VECTOR_WORDS), may_alias));

SHARED_INLINE bool vector_any(word_vector bits) {
#if LANE_BITS == 3
    return _mm512_test_epi64_mask((__m512i)bits, (__m512i)bits) != 0;
#elif LANE_BITS == 2
    return !_mm256_testz_si256((__m256i)bits, (__m256i)bits);
#else
    return (bits[0] | bits[1]) != 0;
#endif
}

/* Folds by halves, which compilers do not find in a loop over the words. */
SHARED_INLINE uint32_t vector_parity(word_vector bits) {
#if LANE_BITS == 3
    const __m256i quad =
        _mm512_castsi512_si256((__m512i)bits) ^ _mm512_extracti64x4_epi64((__m512i)bits, 1);
#elif LANE_BITS == 2
    const __m256i quad = (__m256i)bits;
#endif
#if LANE_BITS > 1
    const __m128i pair = _mm256_castsi256_si128(quad) ^ _mm256_extracti128_si256(quad, 1);
    return parity((uint64_t)(pair[0] ^ pair[1]));
#else
    return parity(bits[0] ^ bits[1]);
#endif
}

/* a[0], b[0], a[1], b[1] ... across the two results. */
SHARED_INLINE void vector_interleave(word_vector a, word_vector b, word_vector mixed[2]) {
#if LANE_BITS == 3
    const __m512i first = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
    const __m512i second = _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15);
    mixed[0] = (word_vector)_mm512_permutex2var_epi64((__m512i)a, first, (__m512i)b);
    mixed[1] = (word_vector)_mm512_permutex2var_epi64((__m512i)a, second, (__m512i)b);
#elif LANE_BITS == 2
    mixed[0] = (word_vector){a[0], b[0], a[1], b[1]};
    mixed[1] = (word_vector){a[2], b[2], a[3], b[3]};
#else
    mixed[0] = (word_vector){a[0], b[0]};
    mixed[1] = (word_vector){a[1], b[1]};
#endif
}

/* The reverse: the even words of the two, and the odd ones. */
SHARED_INLINE void vector_deinterleave(word_vector a, word_vector b, word_vector *even,
                                       word_vector *odd) {
#if LANE_BITS == 3
    const __m512i evens = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    *even = (word_vector)_mm512_permutex2var_epi64((__m512i)a, evens, (__m512i)b);
    *odd = (word_vector)_mm512_permutex2var_epi64((__m512i)a, evens + 1, (__m512i)b);
#elif LANE_BITS == 2
    *even = (word_vector){a[0], a[2], b[0], b[2]};
    *odd = (word_vector){a[1], a[3], b[1], b[3]};
#else
    *even = (word_vector){a[0], b[0]};
    *odd = (word_vector){a[1], b[1]};
#endif
}

/* A bit for each word that is 0. */
SHARED_INLINE uint32_t vector_zero_words(word_vector words) {
#if LANE_BITS == 3
    return _mm512_testn_epi64_mask((__m512i)words, (__m512i)words);
#elif LANE_BITS == 2
    return (uint32_t)_mm256_movemask_pd((__m256d)(words == 0));
#elif defined(__x86_64__)
    const __m128i halves = _mm_cmpeq_epi32((__m128i)words, _mm_setzero_si128());
    return (uint32_t)_mm_movemask_pd((__m128d)(halves & _mm_slli_epi64(halves, 32)));
#else
    return (uint32_t)(words[0] == 0) | (uint32_t)(words[1] == 0) << 1;
#endif
}

/* The full products of the words' low halves. Written with masks, it becomes three multiplies. */
SHARED_INLINE word_vector vector_low_products(word_vector words, uint32_t factor) {
#if LANE_BITS == 3
    return (word_vector)_mm512_mul_epu32((__m512i)words, _mm512_set1_epi64(factor));
#elif LANE_BITS == 2
    return (word_vector)_mm256_mul_epu32((__m256i)words, _mm256_set1_epi64x(factor));
#elif defined(__x86_64__)
    return (word_vector)_mm_mul_epu32((__m128i)words, _mm_set1_epi64x(factor));
#else
    return (words & UINT32_MAX) * factor;
#endif
}

#endif
