/* The names of kernels/device.cuh, for compiling the kernels as C. That file says what they mean.
 */
#ifndef TESTS_STANDIN_DEVICE_H
#define TESTS_STANDIN_DEVICE_H

#define KERNELS_DEVICE_CUH /* so that a kernel's own #include of it adds nothing */

#include "kernels/portable.h"

#define KERNEL(name, argument_type, threads, blocks_per_multiprocessor)                            \
    static const char FILE_OF_##name[] = __FILE__;                                                 \
    enum { MAX_THREADS_OF_##name = (threads) };                                                    \
    static void name(const argument_type arguments)
#define UNROLL
#define UNROLL_BY_FOUR
#define NO_UNROLL

uint32_t thread_index(void);
uint32_t block_index(void);
uint32_t block_count(void);
char *shared_memory(void);

void block_barrier(void);
bool block_any(bool vote);
uint64_t atomic_xor64(uint64_t *word, uint64_t value);
uint32_t atomic_xor32(uint32_t *word, uint32_t value);
uint32_t atomic_or32(uint32_t *word, uint32_t value);
uint32_t atomic_add32(uint32_t *word, uint32_t value);
uint64_t atomic_add64(uint64_t *word, uint64_t value);
uint64_t atomic_load64(const uint64_t *word);
uint64_t atomic_swap_if64(uint64_t *word, uint64_t expected, uint64_t value);
void shared_xor32_if(uint32_t *word, uint32_t value, bool wanted);
void warp_barrier(void);
uint32_t warp_ballot(bool vote);
double warp_shuffle_xor(double value, uint32_t lane_mask);
uint64_t warp_shuffle_xor_bits(uint64_t value, uint32_t lane_mask);
void warp_mma_16x8x16(double d[4], const double a[8], const double b[4], const double c[4]);

void async_copy16(void *shared, const void *global, bool present);
void async_copy_wait(void);
void load_constant_pair(const void *global, double *first, double *second);
void load_constant_words(const void *global, uint32_t words[4]);
void store_streaming_pair(void *global, double first, double second);

#endif
