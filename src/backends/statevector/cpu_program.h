/* A pass, lowered for the CPU's tile kernel.
 *
 * The kernel copies a tile to a buffer of *slots*. A slot is one SIMD vector of real parts and one
 * of imaginary parts, so the tile's bits are either lane bits or slot bits. Matrices mix whole
 * slots; a target that is a lane bit first changes places with a slot bit. */
#ifndef BACKENDS_STATEVECTOR_CPU_PROGRAM_H
#define BACKENDS_STATEVECTOR_CPU_PROGRAM_H

#include "backends/statevector/phase_tables.h"

enum {
    CPU_MAX_TILE_BITS = 15,
    CPU_MAX_LANE_BITS = 3,
    CPU_HALF_SLOT_BITS = 7,
    CPU_SLOT_ALIGNMENT = 64
};

/* Diagonal factors, as slots. The index's bits above the targets' are parities under the masks. */
typedef struct cpu_table {
    phase_table index;
    size_t entries; /* like every offset into the numbers, in doubles and a whole number of slots */
    /* What the low and the high half of a slot's number add to the index, if anything does. */
    uint16_t by_slot[2][1 << CPU_HALF_SLOT_BITS];
} cpu_table;

typedef struct cpu_step {
    /* Before the matrix: each lane bit changes places with this slot bit, given as a mask or 0. */
    uint32_t exchanges[CPU_MAX_LANE_BITS];
    bool has_matrix;
    uint32_t width;
    uint32_t row_slots[MAX_MATRIX_SIZE];
    uint32_t free_slots; /* the slot bits that are no target, selector or control */
    uint32_t control_slot;
    prism_controls outer_controls;
    /* A matrix's number has the selectors that are slot bits, then those outside the tile. Lane
     * selectors and lane controls are built into the entries, which are slots. */
    uint32_t selector_slots;
    uint32_t outer_selector_count;
    uint8_t outer_selectors[MAX_SELECTORS];
    uint32_t identities, reals; /* a bit for each matrix that is the identity, or is real */
    size_t matrices;
    size_t first_table;
    uint32_t varying_tables, constant_tables; /* within a tile; the varying come first */
} cpu_step;

/* One side of the copy between the state and the buffer. */
typedef struct cpu_transfer {
    uint64_t origin;
    uint64_t by_slot[2][1 << CPU_HALF_SLOT_BITS]; /* places, as in cpu_table */
    uint32_t absent_slots, absent_lanes;          /* bits: zero on loading, left out on storing */
} cpu_transfer;

/* Zeroed is empty. */
typedef struct cpu_program {
    uint32_t lane_bits, slot_bits;
    cpu_transfer load, store;
    ARRAY_OF(cpu_step) steps;
    ARRAY_OF(cpu_table) tables;
    ARRAY_OF(double) storage;
    double *numbers; /* within `storage`, aligned for slots */
    phase_tables grouped;
} cpu_program;

/* Lowers the pass's steps from `*next_step` on, and moves that past the last one lowered. If the
 * program grows large it stops early, and leaves the tile's positions as they are. */
prism_status cpu_program_lower(cpu_program *program, const plan_pass *pass, uint32_t lane_bits,
                               size_t *next_step);
void cpu_program_free(cpu_program *program);

/* Runs the program on the tile at `base`. One source, built once for each instruction set. */
typedef void cpu_tile_kernel(const cpu_program *program, prism_complex *amplitudes, uint64_t base,
                             void *buffer);
cpu_tile_kernel cpu_tile_baseline, cpu_tile_avx2, cpu_tile_avx512;

#endif
