/* How a step reaches the amplitudes when each lane has a shot of its own. */
#ifndef KERNELS_DENSE_ACCESS_H
#define KERNELS_DENSE_ACCESS_H

#include "kernels/dense_team.h"

#define DENSE_SHOTS DENSE_LANES
#define LANE_ITEM_BITS 0 /* of an item's number, that the lanes share out */

typedef struct state_access {
    const dense_cell *source;
    dense_cell *target;
    uint32_t source_mask, spread_bits;
} state_access;

SHARED_INLINE void start_state(const dense_team *team) {
    const dense_complex one = {in_every_lane(1), in_every_lane(0)};
    team->amplitudes->value = one;
}

SHARED_INLINE state_access start_access(const dense_program *program, const dense_step *step,
                                        const dense_team *team) {
    (void)program;
    const state_access access = {team->amplitudes + (step->from << team->spread_bits),
                                 team->amplitudes + (step->to << team->spread_bits),
                                 step->source_mask, team->spread_bits};
    return access;
}

SHARED_INLINE dense_complex load_amplitude(const state_access *access, uint32_t index,
                                           uint32_t member) {
    (void)member;
    return access->source[(index & access->source_mask) << access->spread_bits].value;
}

SHARED_INLINE void store_amplitude(const state_access *access, uint32_t index, uint32_t member,
                                   dense_complex value) {
    (void)member;
    access->target[index << access->spread_bits].value = value;
}

/* At an item's number. */
SHARED_INLINE void store_kept(const state_access *access, uint32_t number, dense_complex value) {
    store_amplitude(access, number, 0, value);
}

/* The value, with the sign that each lane adds to w for a Pauli. */
SHARED_INLINE lane_real with_lane_signs(const state_access *access, uint32_t pauli,
                                        lane_real value) {
    (void)access, (void)pauli;
    return value;
}

/* Entry 0 of a table, whose `bits` phases lie in cells from `phases` on. */
SHARED_INLINE dense_complex start_table(const state_access *access, uint32_t table,
                                        const dense_cell *phases, uint32_t bits) {
    (void)access, (void)table, (void)phases, (void)bits;
    const dense_complex one = {in_every_lane(1), in_every_lane(0)};
    return one;
}

#endif
