/* A gate on one word of each column that it touches. The file that includes this first defines
 * `row_bits`: a 64-bit word on the GPU, and a SIMD vector of them on the CPU. It also defines
 * masked(), which ANDs every 32 of those bits with a mask. */
#ifndef KERNELS_TABLEAU_WORDS_H
#define KERNELS_TABLEAU_WORDS_H

#include "kernels/tableau.h"

/* Each by half. */
typedef struct qubit_bits {
    row_bits x[2], z[2];
} qubit_bits;

/* Numbers modulo 4, one for each row. */
typedef struct row_counters {
    row_bits low, high;
} row_counters;

SHARED_INLINE void counters_add(row_counters *sum, row_bits low, row_bits high) {
    sum->high ^= high ^ (sum->low & low);
    sum->low ^= low;
}

/* The parity of the result is what multiplying the qubit's two columns adds to the phase. */
SHARED_INLINE row_bits clifford_on_bits(const clifford_action *action, qubit_bits *qubit,
                                        row_counters phases[2]) {
    const row_bits crossing = qubit->z[DESTABILIZERS] & qubit->x[STABILIZERS];
    for (int half = 0; half < 2; half++) {
        const row_bits x = qubit->x[half];
        const row_bits z = qubit->z[half];
        qubit->x[half] = masked(x, action->x_from_x) ^ masked(z, action->x_from_z);
        qubit->z[half] = masked(x, action->z_from_x) ^ masked(z, action->z_from_z);
        counters_add(&phases[half], masked(x, action->one_from_x) ^ masked(z, action->one_from_z),
                     masked(x, action->two_from_x) ^ masked(z, action->two_from_z) ^
                         masked(x & z, action->two_from_both));
    }
    return crossing;
}

/* Rows' phases do not change. The crossings are for the control's Z and the target's X column. */
SHARED_INLINE void cx_on_bits(qubit_bits *control, qubit_bits *target, row_bits crossings[2]) {
    crossings[0] ^= control->z[DESTABILIZERS] & target->z[STABILIZERS];
    crossings[1] ^= control->x[DESTABILIZERS] & target->x[STABILIZERS];
    for (int half = 0; half < 2; half++) {
        control->z[half] ^= target->z[half];
        target->x[half] ^= control->x[half];
    }
}

/* One chunk's share of a qubit's two column phases. Only their two low bits mean anything. */
typedef struct __attribute__((aligned(2))) qubit_phases {
    uint8_t x, z;
} qubit_phases;

SHARED_INLINE uint8_t mixed_phase(qubit_phases old, int32_t from_x, int32_t from_z,
                                  uint32_t crossing, uint32_t constant) {
    return (uint8_t)((old.x & from_x) + (old.z & from_z) +
                     (2 * crossing & (uint32_t)(from_x & from_z)) + constant);
}

/* The constants go to the first chunk's share alone. */
SHARED_INLINE qubit_phases clifford_on_phases(const clifford_action *action, qubit_phases old,
                                              uint32_t crossing, bool first_chunk) {
    const qubit_phases result = {mixed_phase(old, action->x_from_x, action->x_from_z, crossing,
                                             first_chunk * action->column_phases[0]),
                                 mixed_phase(old, action->z_from_x, action->z_from_z, crossing,
                                             first_chunk * action->column_phases[1])};
    return result;
}

SHARED_INLINE void cx_on_phases(qubit_phases *control, qubit_phases *target,
                                uint32_t control_crossing, uint32_t target_crossing) {
    control->z = (uint8_t)(control->z + target->z + 2 * control_crossing);
    target->x = (uint8_t)(target->x + control->x + 2 * target_crossing);
}

#endif
