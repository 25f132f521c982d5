/* The dense stage on one device: it finishes rows from its cache of paths, and runs the program for
 * the rest. */
#ifndef BACKENDS_SAMPLER_DENSE_RESOLVER_H
#define BACKENDS_SAMPLER_DENSE_RESOLVER_H

#include "backends/sampler/dense/plan.h"
#include "backends/sampler/workplace.h"
#include "kernels/dense_paths.h"

/* The cache grows with the paths that it meets, up to this, and then takes no more. */
enum { PATH_CACHE_MOST_BYTES = 256 << 20 };

/* Zeroed is ready. Its memory is the place's. */
typedef struct dense_resolver {
    gpu_buffer arrays; /* the program's, on a GPU */
    dense_program program;
    gpu_buffer entries, lists, cells;
    path_cache cache;
    uint64_t claims, runs; /* since the cache was made */
    bool cache_is_full;    /* in size */
} dense_resolver;

/* The batch has its rows, fewer than 2^31, its expectations and its postselection. Adds to `*runs`.
 * Errors: MEMORY; DEVICE. */
prism_status resolver_finish_rows(dense_resolver *resolver, const dense_plan *plan,
                                  const workplace *place, uint64_t seed, dense_batch batch,
                                  uint64_t *runs);
void resolver_free(dense_resolver *resolver, const workplace *place);

/* The least device memory with which it can finish that many rows at once. */
uint64_t resolver_least_bytes(const dense_plan *plan, uint64_t rows);

/* ---- Each device's part, in resolver_cpu.c and resolver_gpu.c ---- */

typedef struct dense_device {
    /* How many runs take hardly longer than one. */
    uint64_t (*runs_at_once)(const dense_plan *plan, const workplace *place);
    prism_status (*look_up)(const workplace *place, const dense_batch *batch);
    prism_status (*run)(const dense_plan *plan, const workplace *place, const dense_batch *batch,
                        gpu_buffer *cells);
} dense_device;

extern const dense_device DENSE_ON_CPU, DENSE_ON_GPU;

/* Makes room for as many as it can of `*teams` teams of `bytes` each, and for at least one. */
prism_status reserve_teams(const workplace *place, gpu_buffer *cells, uint64_t bytes,
                           uint64_t *teams);

#endif
