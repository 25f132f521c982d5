/* The CPU's run of a program on one tile of 512 shots: one source, built for each instruction set.
 */
#ifndef BACKENDS_SAMPLER_CPU_TILE_H
#define BACKENDS_SAMPLER_CPU_TILE_H

#include "kernels/sampler_program.h"

enum { CPU_TILE_SHOTS = FAIR_SHOTS, CPU_SLOT_BYTES = CPU_TILE_SHOTS / 8 };

/* `slots` is aligned to a slot, and zero before and after. The request's tallies are this thread's.
 */
typedef void sampler_tile_kernel(const sampler_program *program, const sample_request *request,
                                 const sampler_keys *keys, uint64_t first_shot, void *slots);
sampler_tile_kernel sampler_tile_baseline, sampler_tile_avx2, sampler_tile_avx512;

#endif
