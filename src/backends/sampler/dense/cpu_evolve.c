/* Built twice for each instruction set: with a shot in each lane, and with DENSE_SPLIT, for one. */
#include "backends/sampler/dense/cpu_evolve.h"

#define DENSE_LANES (1 << LANE_BITS)
#define LANE(lanes, lane) (lanes)[lane]
typedef double lane_real __attribute__((vector_size(8 * DENSE_LANES)));
typedef uint64_t lane_bits __attribute__((vector_size(8 * DENSE_LANES)));

SHARED_INLINE lane_bits lane_numbers(void) {
    static const uint64_t NUMBERS[] = {0, 1, 2, 3, 4, 5, 6, 7};
    lane_bits numbers;
    memcpy(&numbers, NUMBERS, sizeof numbers);
    return numbers;
}

SHARED_INLINE lane_real negate_by_parity(lane_real value, lane_bits bits) {
#ifdef DENSE_SPLIT
    bits = (lane_bits){0} + ((uint64_t)parity(bits[0]) << 63);
#else
    for (int shift = 32; shift > 0; shift /= 2) {
        bits ^= bits << shift;
    }
#endif
    return (lane_real)((lane_bits)value ^ (bits & bit_mask(63)));
}

#define multiply_add(a, b, c)                                                                      \
    ((a) * (b) + (c)) /* which this file's flags let the compiler fuse                             \
                       */
#define UNROLL _Pragma("GCC unroll 8")
#define UNROLL_BY_FOUR _Pragma("GCC unroll 4")
#ifdef DENSE_SPLIT
#include "backends/sampler/dense/cpu_split_access.h"
#else
#include "kernels/dense_access.h"
#endif
#include "kernels/dense_evolve.h"

SHARED_INLINE void team_barrier(const dense_team *team) {
    (void)team;
}

SHARED_INLINE void team_sum(const dense_team *team, lane_real sums[2]) {
    (void)team;
    for (int i = 0; i < 2 && LANE_ITEM_BITS > 0; i++) {
        double sum = 0;
        for (int lane = 0; lane < DENSE_LANES; lane++) {
            sum += sums[i][lane];
        }
        sums[i] = in_every_lane(sum);
    }
}

SHARED_INLINE bool neighbours_agree(bool vote) {
    return vote;
}

void ISA_KERNEL(const dense_batch *batch, const dense_run *runs, uint32_t count,
                path_interval *paths, const uint64_t *tie_forms, void *cells) {
    lane_shots shots = {.tie_forms = tie_forms};
    for (uint32_t lane = 0; lane < DENSE_SHOTS; lane++) {
        shots.runs[lane] = runs[lane < count ? lane : 0];
        shots.paths[lane] = paths[lane < count ? lane : 0];
    }
    const dense_team team = {.small = cells,
                             .amplitudes = (dense_cell *)cells + batch->program.small_cells};
    run_dense_program(batch, &team, &shots, count);
    memcpy(paths, shots.paths, count * sizeof *paths);
}
