/* Small operations that kernels build from those of device.cuh. */
#ifndef KERNELS_WARP_CUH
#define KERNELS_WARP_CUH

#include "kernels/bits.h"
#include "kernels/device.cuh"

SHARED_INLINE uint64_t grid_thread(uint32_t threads_per_block) {
    return (uint64_t)block_index() * threads_per_block + thread_index();
}

/* The parity of all the bits of all the lanes. */
SHARED_INLINE uint32_t warp_parity(uint64_t bits) {
    return parity(warp_ballot(parity(bits)));
}

/* Transposes the low halves of the lanes' words as one 32x32 matrix, and the high halves as
 * another. So lane j gets bit j of every lane, and above those their bits 32 + j. */
SHARED_INLINE uint64_t warp_transpose(uint64_t word) {
    uint64_t low_blocks = 0x0000ffff0000ffffULL;
    UNROLL
    for (uint32_t size = 16; size > 0; size /= 2, low_blocks ^= low_blocks << size) {
        const uint64_t other = warp_shuffle_xor_bits(word, size);
        word = thread_index() & size ? (word & ~low_blocks) | (other >> size & low_blocks)
                                     : (word & low_blocks) | (other & low_blocks) << size;
    }
    return word;
}

#endif
