/* The CPU's run of a program on one tile of 512 shots: one source, built for each instruction set.
 */
#ifndef BACKENDS_SAMPLER_CPU_TILE_H
#define BACKENDS_SAMPLER_CPU_TILE_H

#include "kernels/sampler_program.h"
#include "kernels/shot_rows.h"

#include <stdatomic.h>

enum { CPU_TILE_SHOTS = FAIR_SHOTS, CPU_SLOT_BYTES = CPU_TILE_SHOTS / 8 };

/* `slots` is aligned to a slot, and zero before and after. The request's tallies are this thread's.
 */
typedef void sampler_tile_kernel(const sampler_program *program, const sample_request *request,
                                 const sampler_keys *keys, uint64_t first_shot, void *slots);
sampler_tile_kernel sampler_tile_baseline, sampler_tile_avx2, sampler_tile_avx512;

/* The same for a program of rows, on the wanted ones of PLAN_TILE_SHOTS shots. All threads of a
 * screened request count their kept rows in `kept`, which starts at 0. */
typedef void sampler_rows_kernel(const sampler_program *program, const sample_request *request,
                                 const sampler_keys *keys, uint64_t first_shot,
                                 atomic_uint_fast64_t *kept);
sampler_rows_kernel sampler_rows_baseline, sampler_rows_avx2, sampler_rows_avx512;

/* Emits the CPU_TILE_SHOTS rows from `first_row`, or as many as there are. */
typedef void sampler_emit_kernel(const shot_rows *rows, uint32_t outputs,
                                 const sample_request *request, uint64_t first_row);
sampler_emit_kernel sampler_emit_baseline, sampler_emit_avx2, sampler_emit_avx512;

#endif
