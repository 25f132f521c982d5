/* Gives the bits of a GPU tile their roles, so that no access to shared memory has a bank conflict.
 *
 * Eight neighbouring lanes read 16 bytes each at once. They do not conflict if the three tile bits
 * in lane roles 0 to 2 have linearly independent *bank vectors*: the three lowest bits of their
 * offsets, in units of one amplitude. */
#ifndef BACKENDS_STATEVECTOR_GPU_ROLES_H
#define BACKENDS_STATEVECTOR_GPU_ROLES_H

#include "backends/statevector/plan.h"
#include "kernels/statevector_tile.h"

typedef struct tile_swizzle {
    uint64_t tile;
    uint32_t offset[MAX_WIRES]; /* bytes in shared memory, by position */
} tile_swizzle;

/* Positions by role. */
typedef struct step_roles {
    uint8_t read[TILE_BITS], write[TILE_BITS];
    /* The positions of the kernel's matrix index: the step's targets in some order, with further
     * tile bits if the kernel needs a wider matrix. */
    uint8_t matrix[PRISM_MAX_MATRIX_QUBITS];
    uint32_t width;
} step_roles;

tile_swizzle swizzle_for_pass(const plan_pass *pass);

/* The step's selectors inside the tile get the warp roles. The loop roles avoid `table_reads`. */
step_roles roles_for_step(const tile_swizzle *swizzle, const plan_step *step, uint64_t table_reads,
                          bool tensor_cores);

#endif
