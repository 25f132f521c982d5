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
                                           bool is_partner) {
    (void)is_partner;
    return access->source[(index & access->source_mask) << access->spread_bits].value;
}

SHARED_INLINE void store_amplitude(const state_access *access, uint32_t index, bool is_partner,
                                   dense_complex value) {
    (void)is_partner;
    access->target[index << access->spread_bits].value = value;
}

/* At an item's number. */
SHARED_INLINE void store_kept(const state_access *access, uint32_t number, dense_complex value) {
    store_amplitude(access, number, false, value);
}

SHARED_INLINE lane_real signs_of_item(const state_access *access, item_word item) {
    (void)access;
    return in_every_lane(sign_of_item(item));
}

/* Entry 0 of a table, whose `bits` phases lie in cells from `phases` on. */
SHARED_INLINE dense_complex start_table(const state_access *access, uint32_t table,
                                        const dense_cell *phases, uint32_t bits) {
    (void)access, (void)table, (void)phases, (void)bits;
    const dense_complex one = {in_every_lane(1), in_every_lane(0)};
    return one;
}

#endif
