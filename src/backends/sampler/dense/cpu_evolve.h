/* The dense stage's CPU kernels. Each is one source, built for each instruction set. */
#ifndef BACKENDS_SAMPLER_DENSE_CPU_EVOLVE_H
#define BACKENDS_SAMPLER_DENSE_CPU_EVOLVE_H

#include "kernels/dense_paths.h"
#include "support/cpu.h"

enum { MOST_LANES = 8 };

/* Finishes `count` runs at once: at most one for each lane, or one in all if it is a split kernel.
 * It takes and updates their `paths`. `cells` is aligned for any vector. */
typedef void evolve_kernel(const dense_batch *batch, const dense_run *runs, uint32_t count,
                           path_interval *paths, const uint64_t *tie_forms, void *cells);
evolve_kernel dense_evolve_baseline, dense_evolve_avx2, dense_evolve_avx512;
evolve_kernel dense_split_baseline, dense_split_avx2, dense_split_avx512;

evolve_kernel *dense_split_kernel(cpu_isa isa);

/* The size of `cells` for that many runs at once. */
static inline uint64_t evolve_bytes(const dense_program *program, uint32_t runs) {
    const uint64_t cells =
        (uint64_t)MOST_LANES * program->small_cells + runs * program->amplitude_cells;
    return (cells + 7) / 8 * 8 * 2 * sizeof(double);
}

/* Looks up the pending rows from `first` to before `end`. */
typedef void lookup_kernel(const dense_batch *batch, uint32_t first, uint32_t end);
lookup_kernel dense_lookup_baseline, dense_lookup_avx2, dense_lookup_avx512;

#endif
