/* Built with no instruction set named, this evolves one shot, for states too wide to hold several.
 */
#include "backends/sampler/dense/cpu_evolve.h"

#ifdef ISA_KERNEL
#define DENSE_LANES (1 << LANE_BITS)
#define LANE(lanes, lane) (lanes)[lane]
typedef double lane_real __attribute__((vector_size(8 * DENSE_LANES)));
typedef uint64_t lane_bits __attribute__((vector_size(8 * DENSE_LANES)));

SHARED_INLINE lane_real negate_by_parity(lane_real value, lane_bits bits) {
    for (int shift = 32; shift > 0; shift /= 2) {
        bits ^= bits << shift;
    }
    return (lane_real)((lane_bits)value ^ (bits & bit_mask(63)));
}
#else
#define DENSE_LANES 1
#define ISA_KERNEL dense_evolve_single
#endif

#define multiply_add(a, b, c)                                                                      \
    ((a) * (b) + (c)) /* which this file's flags let the compiler fuse                             \
                       */
#define UNROLL_BY_FOUR _Pragma("GCC unroll 4")
#include "kernels/dense_evolve.h"

SHARED_INLINE void team_barrier(const dense_team *team) {
    (void)team;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the GPU's writes to them */
SHARED_INLINE void team_sum(const dense_team *team, lane_real sums[2]) {
    (void)team;
    (void)sums;
}

void ISA_KERNEL(const dense_batch *batch, const dense_run *runs, uint32_t count,
                path_interval *paths, const uint64_t *tie_forms, void *cells) {
    lane_shots shots = {.tie_forms = tie_forms};
    for (uint32_t lane = 0; lane < DENSE_LANES; lane++) {
        shots.runs[lane] = runs[lane < count ? lane : 0];
        shots.paths[lane] = paths[lane < count ? lane : 0];
    }
    const dense_team team = {.small = cells,
                             .amplitudes = (dense_cell *)cells + batch->program.small_cells};
    run_dense_program(batch, &team, &shots, count);
    memcpy(paths, shots.paths, count * sizeof *paths);
}
