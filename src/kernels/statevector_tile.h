/* What the host tells the kernels that run one pass over a statevector.
 *
 * A block of 128 threads holds one tile of 4,096 amplitudes in shared memory. In each phase, every
 * bit of the tile has one of twelve *roles*, which say who handles an amplitude and when. The host
 * gives each role an offset, and an address is the XOR of the offsets of the roles that are 1. So
 * the choice of qubits and the swizzle against bank conflicts are both plain data. */
#ifndef KERNELS_STATEVECTOR_TILE_H
#define KERNELS_STATEVECTOR_TILE_H

#include "kernels/portable.h"

enum {
    TILE_BITS = 12,
    TILE_BYTES = 16 << TILE_BITS,
    TILE_THREADS = 128,
    TILE_MAX_STEPS = 32, /* per launch, to keep the arguments within 4 KiB */
    TILE_SELECTORS = 4,
    TILE_TABLE_MASKS = 12,

    ROLE_LANE = 0,     /* five bits of the lane */
    ROLE_WARP = 5,     /* two bits of the warp */
    ROLE_REGISTER = 7, /* two bits: the four amplitudes that a thread holds at once */
    ROLE_LOOP = 9,     /* three bits: its eight turns */

    /* What a selector names instead of a position: a bit that is always 0, or one of the warp's. */
    SELECTOR_UNUSED = 61,
    SELECTOR_WARP = 62
};

/* One side of the copy between global and shared memory. */
typedef struct tile_transfer {
    uint64_t origin;            /* bytes */
    uint64_t global[TILE_BITS]; /* bytes, by role */
    uint32_t shared[TILE_BITS];
    uint32_t absent; /* roles: where one is 1, a load gives zero and a store is left out */
} tile_transfer;

/* Diagonal factors. The index's bits from `first_mask_bit` up are parities of the amplitude's. */
typedef struct tile_table {
    uint64_t masks[TILE_TABLE_MASKS];
    uint32_t by_role[TILE_BITS];
    uint32_t first_mask_bit;
    uint32_t entries; /* like every offset into the plan, in bytes and aligned to 16 */
    uint32_t padding[2];
} tile_table;

typedef struct tile_step {
    uint64_t outer_control_mask, outer_control_values;
    uint32_t offsets[TILE_BITS]; /* by role: to read at in the low half, to write at in the high */
    uint32_t matrices, tables;
    uint16_t control_roles, control_values; /* where writing happens */
    uint8_t selectors[TILE_SELECTORS];
    uint8_t width;
    uint8_t table_count;
    uint8_t first_table_varies; /* no other table may depend on a loop role */
} tile_step;

typedef struct tile_arguments {
    char *amplitudes;
    const char *plan;
    uint64_t outer; /* the positions that the block's index is spread over */
    tile_transfer load, store;
    uint32_t step_count;
    tile_step steps[TILE_MAX_STEPS];
} tile_arguments;

#endif
