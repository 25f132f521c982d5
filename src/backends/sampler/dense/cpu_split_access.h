/* In place of kernels/dense_access.h: all lanes work on one shot, and share out its items as the
 * threads of a team would. They then take no more cache than one shot does.
 * Each lane has its own view of the tables. */
#ifndef BACKENDS_SAMPLER_DENSE_CPU_SPLIT_ACCESS_H
#define BACKENDS_SAMPLER_DENSE_CPU_SPLIT_ACCESS_H

#include "kernels/dense_team.h"
#include "support/vector.h"

#define DENSE_SHOTS 1
#define LANE_ITEM_BITS LANE_BITS

typedef struct state_access {
    lane_bits items;                          /* what each lane adds to an item's word */
    lane_bits member_lanes[ITEM_MAX_MEMBERS]; /* as exchange_lanes() takes them */
    dense_cell *cells; /* amplitude i is lane i % DENSE_LANES of cell i / DENSE_LANES */
    uint64_t from, to;
    uint32_t source_mask, kept_mask;
    bool in_cells; /* an item's lanes are those of one cell, for each member */
} state_access;

SHARED_INLINE lane_bits lanes_to_exchange(uint64_t partner) {
    const lane_bits lanes = (lane_numbers() ^ partner) % DENSE_LANES;
    return LANE_BITS == 2 ? 2 * lanes | (2 * lanes + 1) << 32 : lanes; /* AVX2 moves half words */
}

SHARED_INLINE lane_real exchange_lanes(lane_real value, lane_bits lanes) {
#if LANE_BITS == 3
    return _mm512_permutexvar_pd((__m512i)lanes, value);
#elif LANE_BITS == 2
    return (lane_real)_mm256_permutevar8x32_ps((__m256)value, (__m256i)lanes);
#else
    return lanes[0] ? (lane_real){value[1], value[0]} : value;
#endif
}

SHARED_INLINE void start_state(const dense_team *team) {
    team->amplitudes->value = (dense_complex){{1}, {0}};
}

/* With fewer items than lanes, several lanes do the same, which scales both weights alike. */
SHARED_INLINE state_access start_access(const dense_program *program, const dense_step *step,
                                        const dense_team *team) {
    state_access access = {.cells = team->amplitudes,
                           .from = step->from,
                           .to = step->to,
                           .source_mask = step->source_mask,
                           .kept_mask = (uint32_t)low_mask(step->item_bits),
                           .in_cells = step->source_mask >= DENSE_LANES - 1};
    for (uint32_t bit = 0; bit < LANE_BITS; bit++) {
        const item_word word = word_of_share(program, step, 1U << bit, LANE_BITS);
        access.items ^= (0 - (lane_numbers() >> bit & 1)) & word;
        access.in_cells &= (uint32_t)word == 1U << bit;
    }
    for (uint32_t member = 1; member < ITEM_MAX_MEMBERS; member++) {
        access.member_lanes[member] = lanes_to_exchange(word_of_partners(step->partners, member));
    }
    return access;
}

/* Where real parts are, counted in doubles. */
SHARED_INLINE lane_bits real_places(lane_bits amplitudes) {
    return amplitudes + (amplitudes & ~(uint64_t)(DENSE_LANES - 1));
}

SHARED_INLINE dense_complex gather(const dense_cell *cells, lane_bits amplitudes) {
    const lane_bits places = real_places(amplitudes);
    const double *numbers = (const double *)cells;
    double parts[2][DENSE_LANES];
    for (uint32_t lane = 0; lane < DENSE_LANES; lane++) {
        parts[0][lane] = numbers[places[lane]];
        parts[1][lane] = numbers[places[lane] + DENSE_LANES];
    }
    dense_complex value;
    memcpy(&value, parts, sizeof value);
    return value;
}

SHARED_INLINE void scatter(dense_cell *cells, lane_bits amplitudes, dense_complex value) {
    const lane_bits places = real_places(amplitudes);
    double *numbers = (double *)cells;
    for (uint32_t lane = 0; lane < DENSE_LANES; lane++) {
        numbers[places[lane]] = value.re[lane];
        numbers[places[lane] + DENSE_LANES] = value.im[lane];
    }
}

SHARED_INLINE dense_complex in_member_order(const state_access *access, dense_complex value,
                                            uint32_t member) {
    return member ? (dense_complex){exchange_lanes(value.re, access->member_lanes[member]),
                                    exchange_lanes(value.im, access->member_lanes[member])}
                  : value;
}

SHARED_INLINE dense_complex load_amplitude(const state_access *access, uint32_t index,
                                           uint32_t member) {
    if (__builtin_expect(!access->in_cells, 0)) {
        return gather(access->cells,
                      access->from + ((access->items ^ index) & access->source_mask));
    }
    const uint64_t cell = (access->from + (index & access->source_mask)) / DENSE_LANES;
    return in_member_order(access, access->cells[cell].value, member);
}

SHARED_INLINE void store_amplitude(const state_access *access, uint32_t index, uint32_t member,
                                   dense_complex value) {
    if (__builtin_expect(!access->in_cells, 0)) {
        scatter(access->cells, access->to + ((access->items ^ index) & UINT32_MAX), value);
    } else {
        access->cells[(access->to + index) / DENSE_LANES].value =
            in_member_order(access, value, member);
    }
}

SHARED_INLINE void store_kept(const state_access *access, uint32_t number, dense_complex value) {
    if (__builtin_expect(access->kept_mask < DENSE_LANES - 1, 0)) {
        scatter(access->cells, access->to + (lane_numbers() & access->kept_mask), value);
    } else {
        access->cells[access->to / DENSE_LANES + number].value = value;
    }
}

SHARED_INLINE lane_real with_lane_signs(const state_access *access, uint32_t pauli,
                                        lane_real value) {
    return (lane_real)((lane_bits)value ^ (access->items << pauli & bit_mask(63)));
}

/* A lane that flips a bit of the table's index starts with that phase, and then undoes it. */
SHARED_INLINE dense_complex start_table(const state_access *access, uint32_t table,
                                        dense_cell *phases, uint32_t bits) {
    dense_complex entry = {in_every_lane(1), in_every_lane(0)};
    for (uint32_t bit = 0; bit < bits; bit++) {
        const lane_bits flips = 0 - (access->items >> (32 + TABLE_MAX_BITS * table + bit) & 1);
        const lane_bits re = (lane_bits)phases[bit].value.re, im = (lane_bits)phases[bit].value.im;
        const dense_complex factor = {
            (lane_real)((re & flips) | ((lane_bits)in_every_lane(1) & ~flips)),
            (lane_real)(im & flips)};
        entry = times(entry, factor);
        phases[bit].value.im = (lane_real)(im ^ (flips & bit_mask(63)));
    }
    return entry;
}

#endif
