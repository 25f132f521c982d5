/* The hardware operations that kernels use. Kernels are otherwise plain C, so the tests can run
 * them on the CPU by supplying these names themselves. */
#ifndef KERNELS_DEVICE_CUH
#define KERNELS_DEVICE_CUH

#include "kernels/portable.h"

/* Grids and blocks have one dimension, and blocks are whole warps. */
#define KERNEL(name, argument_type, threads, blocks_per_multiprocessor)                            \
    extern "C" __global__ void __launch_bounds__(threads, blocks_per_multiprocessor)               \
        name(const __grid_constant__ argument_type arguments)
#define UNROLL _Pragma("unroll")
#define UNROLL_BY_FOUR _Pragma("unroll 4")
#define NO_UNROLL _Pragma("unroll 1")

SHARED_INLINE uint32_t thread_index(void) {
    return threadIdx.x;
}

SHARED_INLINE uint32_t block_index(void) {
    return blockIdx.x;
}

SHARED_INLINE uint32_t block_count(void) {
    return gridDim.x;
}

/* The block's dynamic shared memory. */
SHARED_INLINE char *shared_memory(void) {
    extern __shared__ __align__(128) char block_memory[];
    return block_memory;
}

SHARED_INLINE void block_barrier(void) {
    __syncthreads();
}

/* A barrier that also tells whether any thread voted. */
SHARED_INLINE bool block_any(bool vote) {
    return __syncthreads_or(vote);
}

/* In global or shared memory. Returns the old value. */
SHARED_INLINE uint64_t atomic_xor64(uint64_t *word, uint64_t value) {
    return atomicXor(word, value);
}

SHARED_INLINE uint32_t atomic_xor32(uint32_t *word, uint32_t value) {
    return atomicXor(word, value);
}

SHARED_INLINE uint32_t atomic_or32(uint32_t *word, uint32_t value) {
    return atomicOr(word, value);
}

SHARED_INLINE uint32_t atomic_add32(uint32_t *word, uint32_t value) {
    return atomicAdd(word, value);
}

SHARED_INLINE uint64_t atomic_add64(uint64_t *word, uint64_t value) {
    return atomicAdd(word, value);
}

/* Of a word that other threads may change meanwhile. It may be an earlier value. */
SHARED_INLINE uint64_t atomic_load64(const uint64_t *word) {
    return *word;
}

/* Writes `value` only if the word holds `expected`. */
SHARED_INLINE uint64_t atomic_swap_if64(uint64_t *word, uint64_t expected, uint64_t value) {
    return atomicCAS(word, expected, value);
}

/* An atomic XOR in shared memory, if `wanted`. A predicate here saves a branch around each one. */
SHARED_INLINE void shared_xor32_if(uint32_t *word, uint32_t value, bool wanted) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p red.shared.xor.b32 [%0], %1;}" ::"r"(
                     (uint32_t)__cvta_generic_to_shared(word)),
                 "r"(value), "r"((uint32_t)wanted)
                 : "memory");
}

/* All 32 lanes take part in each warp operation. */
SHARED_INLINE void warp_barrier(void) {
    __syncwarp();
}

SHARED_INLINE uint32_t warp_ballot(bool vote) {
    return __ballot_sync(0xffffffffU, vote);
}

SHARED_INLINE double warp_shuffle_xor(double value, uint32_t lane_mask) {
    return __shfl_xor_sync(0xffffffffU, value, lane_mask);
}

SHARED_INLINE uint64_t warp_shuffle_xor_bits(uint64_t value, uint32_t lane_mask) {
    return __shfl_xor_sync(0xffffffffU, value, lane_mask);
}

/* Starts copying 16 aligned bytes from global to shared memory, past the first-level cache. If
 * `present` is false it writes zeros and reads nothing. */
SHARED_INLINE void async_copy16(void *shared, const void *global, bool present) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                     (uint32_t)__cvta_generic_to_shared(shared)),
                 "l"(global), "r"(present ? 16 : 0)
                 : "memory");
#else
    *(double2 *)shared = present ? __ldcg((const double2 *)global) : make_double2(0, 0);
#endif
}

/* Waits for this thread's copies. */
SHARED_INLINE void async_copy_wait(void) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/* Reads two doubles, 16-byte aligned, from global memory that no thread of this launch writes. */
SHARED_INLINE void load_constant_pair(const void *global, double *first, double *second) {
    const double2 pair = __ldg((const double2 *)global);
    *first = pair.x;
    *second = pair.y;
}

/* The same for four words. */
SHARED_INLINE void load_constant_words(const void *global, uint32_t words[4]) {
    const uint4 four = __ldg((const uint4 *)global);
    words[0] = four.x;
    words[1] = four.y;
    words[2] = four.z;
    words[3] = four.w;
}

/* Writes two doubles, 16-byte aligned, to global memory that this launch will not read again. */
SHARED_INLINE void store_streaming_pair(void *global, double first, double second) {
    __stcg((double2 *)global, make_double2(first, second));
}

/* D = A B + C across a warp, for a 16x16 A and a 16x8 B. With g = lane / 4 and t = lane % 4:
 *   a[i] = A[g + 8 (i % 2)][t + 4 (i / 2)]
 *   b[i] = B[t + 4 i][g]
 *   c[i] = C[g + 8 (i / 2)][2 t + i % 2], and d likewise; d may be c. */
SHARED_INLINE void warp_mma_16x8x16(double d[4], const double a[8], const double b[4],
                                    const double c[4]) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, "
        "{%4,%5,%6,%7,%8,%9,%10,%11}, {%12,%13,%14,%15}, {%16,%17,%18,%19};"
        : "=d"(d[0]), "=d"(d[1]), "=d"(d[2]), "=d"(d[3])
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(a[4]), "d"(a[5]), "d"(a[6]), "d"(a[7]),
          "d"(b[0]), "d"(b[1]), "d"(b[2]), "d"(b[3]), "d"(c[0]), "d"(c[1]), "d"(c[2]), "d"(c[3]));
#elif __CUDA_ARCH__ >= 800
    UNROLL
    for (int i = 0; i < 4; i++) {
        d[i] = c[i];
    }
    UNROLL
    for (int i = 0; i < 8; i++) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+d"(d[2 * (i % 2)]), "+d"(d[2 * (i % 2) + 1])
            : "d"(a[i]), "d"(b[i / 2]));
    }
#else
    __trap(); /* no FP64 tensor cores, so the host launches the FMA kernel instead */
#endif
}

#endif
