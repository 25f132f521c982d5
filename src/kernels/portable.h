/* What a header needs in order to compile both as host C11 and under NVRTC, which has no standard
 * headers. Such headers keep to the common subset of C and C++. */
#ifndef KERNELS_PORTABLE_H
#define KERNELS_PORTABLE_H

#ifdef __CUDACC_RTC__
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
typedef int int32_t;
typedef long long int64_t;
#define SHARED_INLINE static __device__ __forceinline__
#define SHARED_FUNCTION static __device__ __noinline__
#else
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#define SHARED_INLINE static inline __attribute__((always_inline, unused))
#define SHARED_FUNCTION static inline __attribute__((unused))
#endif

#endif
