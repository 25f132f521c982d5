/* The arguments of the dense program's kernels. */
#ifndef KERNELS_DENSE_LAUNCH_H
#define KERNELS_DENSE_LAUNCH_H

#include "kernels/dense_paths.h"

enum {
    DENSE_LOOKUP_THREADS = 256,
    DENSE_WARPS_THREADS = 64,
    DENSE_BLOCK_THREADS = 512,
    DENSE_CELL_BYTES = 16,
    DENSE_SUM_CELLS = DENSE_BLOCK_THREADS / 32 /* start a block team's shared memory */
};

typedef struct dense_arguments {
    dense_batch batch;
    uint32_t size_bits; /* of a team */
    /* Each block team's cells that do not fit in shared memory: the amplitudes, or all. Or NULL. */
    char *far_cells;
    bool small_is_far;
} dense_arguments;

#define BEFORE_STEPS 0xffffffffU

/* One step, or half of one, for shots that each take 2^part_bits thread blocks. */
typedef struct shared_shot_arguments {
    dense_batch batch;
    char *far_cells; /* for each shot: two saved copies, the blocks' sums, and the amplitudes */
    uint32_t first_run, part_bits;
    uint32_t step; /* or BEFORE_STEPS or the number of steps, to start and finish with one block */
    bool is_second_half, reads_second;
} shared_shot_arguments;

/* Its signs words, values and path. Multiples of 8 cells keep the amplitudes on whole lines. */
SHARED_INLINE uint32_t saved_shot_cells(const dense_program *program) {
    return (program->first_phase + (uint32_t)sizeof(path_interval) / DENSE_CELL_BYTES + 8) / 8 * 8;
}

SHARED_INLINE uint64_t shared_shot_cells(const dense_program *program) {
    return 2ULL * saved_shot_cells(program) + DENSE_BLOCK_THREADS + program->amplitude_cells;
}

#endif
