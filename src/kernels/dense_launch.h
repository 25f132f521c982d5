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

#endif
