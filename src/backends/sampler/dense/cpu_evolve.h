/* The dense stage's CPU kernels. Each is one source, built for each instruction set. */
#ifndef BACKENDS_SAMPLER_DENSE_CPU_EVOLVE_H
#define BACKENDS_SAMPLER_DENSE_CPU_EVOLVE_H

#include "kernels/dense_paths.h"

/* Finishes `count` runs at once: at most 1, 2, 4 and 8. It takes and updates their `paths`. `cells`
 * is aligned for any vector, and has a shot's memory for each of those lanes. */
typedef void evolve_kernel(const dense_batch *batch, const dense_run *runs, uint32_t count,
                           path_interval *paths, const uint64_t *tie_forms, void *cells);
evolve_kernel dense_evolve_single, dense_evolve_baseline, dense_evolve_avx2, dense_evolve_avx512;

/* Looks up the pending rows from `first` to before `end`. */
typedef void lookup_kernel(const dense_batch *batch, uint32_t first, uint32_t end);
lookup_kernel dense_lookup_baseline, dense_lookup_avx2, dense_lookup_avx512;

#endif
