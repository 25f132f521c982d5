/* Work on words of 32 shots. The file that includes this first defines `shot_bits`: one word on the
 * GPU, and a SIMD vector of them on the CPU. UNROLL and atomic_xor32() come from there too. */
#ifndef KERNELS_SAMPLER_WORDS_H
#define KERNELS_SAMPLER_WORDS_H

#include "kernels/sampler_program.h"

/* Compares four more bits of each shot's number, from the top, with nibble `nibble` of the bound.
 */
SHARED_INLINE void compare_nibble(uint64_t bound, uint32_t nibble, const shot_bits planes[4],
                                  shot_bits *equal, shot_bits *below) {
    for (uint32_t j = 0; j < 4; j++) {
        const uint32_t bound_bit = 0 - bit_at(bound, 63 - 4 * nibble - j);
        *below |= *equal & ~planes[j] & bound_bit;
        *equal &= ~(planes[j] ^ bound_bit);
    }
}

SHARED_INLINE shot_bits select_bits(uint32_t mask, shot_bits where_set, shot_bits elsewhere) {
#ifdef __CUDACC_RTC__
    uint32_t result; /* with a constant mask, the compiler spends two instructions on this */
    asm("lop3.b32 %0, %1, %2, %3, 0xe4;"
        : "=r"(result)
        : "r"(where_set), "r"(elsewhere), "r"(mask));
    return result;
#else
    return elsewhere ^ ((where_set ^ elsewhere) & mask);
#endif
}

/* One round of a transposition: exchanges blocks of `size` bits between two words. */
SHARED_INLINE void exchange_blocks(shot_bits *low, shot_bits *high, uint32_t size,
                                   uint32_t low_blocks) {
    const shot_bits a = *low;
    const shot_bits b = *high;
#ifdef __CUDACC_RTC__
    if (size >= 8) { /* whole bytes move in one instruction */
        *low = __byte_perm(a, b, size == 16 ? 0x5410 : 0x6240);
        *high = __byte_perm(a, b, size == 16 ? 0x7632 : 0x7351);
        return;
    }
#endif
    *low = select_bits(low_blocks, a, b << size);
    *high = select_bits(low_blocks, a >> size, b);
}

/* Bit j of word i changes places with bit i of word j. */
SHARED_INLINE void transpose_32x32(shot_bits words[32]) {
    uint32_t low_blocks = 0xffff;
    UNROLL
    for (uint32_t round = 0; round < 5; round++) {
        const uint32_t size = 16 >> round;
        UNROLL
        for (uint32_t pair = 0; pair < 16; pair++) {
            const uint32_t i = pair / size * 2 * size + pair % size;
            exchange_blocks(&words[i], &words[i + size], size, low_blocks);
        }
        low_blocks ^= low_blocks << size / 2;
    }
}

/* Writes an output's bits for the 32 shots from `shot`, of which only the `wanted` are set. */
SHARED_INLINE void write_output_word(const sample_request *request, uint32_t output, uint64_t shot,
                                     uint32_t wanted, uint32_t bits) {
    const uint64_t place = output * request->stride + (shot / 32 - request->first_shot / 32);
    const uint32_t shift = request->first_shot % 32;
    if (shift == 0 && wanted) {
        request->rows[place] = bits;
    }
    if (shift != 0 && bits >> shift) {
        atomic_xor32(&request->rows[place], bits >> shift);
    }
    if (shift != 0 && bits << (32 - shift)) {
        atomic_xor32(&request->rows[place - 1], bits << (32 - shift));
    }
}

#endif
