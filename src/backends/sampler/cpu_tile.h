/* The CPU's run of a program on tiles of 512 shots: one source, built for each instruction set.
 */
#ifndef BACKENDS_SAMPLER_CPU_TILE_H
#define BACKENDS_SAMPLER_CPU_TILE_H

#include "kernels/sampler_program.h"

enum { CPU_TILE_SHOTS = FAIR_SHOTS, CPU_SLOT_BYTES = CPU_TILE_SHOTS / 8, CPU_TILES_TOGETHER = 8 };

/* Takes up to CPU_TILES_TOGETHER consecutive tiles through each segment in turn. `slots` has room
 * for all, is aligned to a slot, and is zero before and after. The request's tallies are this
 * thread's. */
typedef void sampler_tile_kernel(const sampler_program *program, const sample_request *request,
                                 const sampler_keys *keys, uint64_t first_shot, uint32_t tile_count,
                                 void *slots);
sampler_tile_kernel sampler_tile_baseline, sampler_tile_avx2, sampler_tile_avx512;

#endif
