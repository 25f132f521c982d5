/* Who runs the dense program: a *team* of threads, each with DENSE_LANES lanes. On the GPU that is
 * several threads of one lane, and on the CPU one thread with the lanes of a vector.
 *
 * The file that includes this first defines DENSE_LANES and, if that is above 1, the types
 * `lane_real` and `lane_bits`, LANE(), lane_numbers() and negate_by_parity(). It defines
 * multiply_add() too, and afterwards the three functions that are only declared here. */
#ifndef KERNELS_DENSE_TEAM_H
#define KERNELS_DENSE_TEAM_H

#include "kernels/dense_paths.h"

#if DENSE_LANES == 1
typedef double lane_real;
typedef uint64_t lane_bits;
#define LANE(lanes, lane) (lanes)

SHARED_INLINE lane_bits lane_numbers(void) {
    return 0;
}

SHARED_INLINE lane_real negate_by_parity(lane_real value, lane_bits bits) {
    return parity(bits) ? -value : value;
}
#endif

typedef struct __attribute__((aligned(16), may_alias)) dense_complex {
    lane_real re, im;
} dense_complex;

typedef union dense_cell {
    dense_complex value;
    lane_bits bits;
    uint64_t words[2 * DENSE_LANES];
} dense_cell;

typedef enum step_half { BOTH_HALVES, FIRST_HALF, SECOND_HALF } step_half;

typedef struct dense_team {
    dense_cell *small, *amplitudes; /* cell i of each is at i << spread_bits */
    uint32_t spread_bits;
    uint32_t member, size_bits;
    double *sums; /* for a team of several warps, and otherwise NULL */
    /* 2^part_bits teams may share a shot. They cannot wait for each other, so they do a step that
     * compares in two halves, and leave two sums each in between. */
    uint32_t part, part_bits;
    step_half half;
    double *part_sums;
} dense_team;

SHARED_INLINE void team_barrier(const dense_team *team);
/* Gives every member the same sums over the team. */
SHARED_INLINE void team_sum(const dense_team *team, lane_real sums[2]);
/* Whether this holds for all the teams that share a barrier. */
SHARED_INLINE bool neighbours_agree(bool vote);

SHARED_INLINE dense_cell *small_cell(const dense_team *team, uint32_t cell) {
    return team->small + (cell << team->spread_bits);
}

SHARED_INLINE lane_real in_every_lane(double value) {
    const lane_real zero = {0};
    return value - zero;
}

SHARED_INLINE lane_bits bits_of(lane_real value) {
    lane_bits bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SHARED_INLINE lane_real real_of(lane_bits bits) {
    lane_real value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SHARED_INLINE dense_complex times(dense_complex a, dense_complex b) {
    const dense_complex product = {multiply_add(a.re, b.re, -(a.im * b.im)),
                                   multiply_add(a.re, b.im, a.im * b.re)};
    return product;
}

#define FOR_OWN(i, team, count)                                                                    \
    for (uint32_t i = (team)->member; (i) < (count); (i) += 1U << (team)->size_bits)

/* The part of a step's item words that one of 2^bits threads or lanes adds. */
SHARED_INLINE item_word word_of_share(const dense_program *program, const dense_step *step,
                                      uint32_t share, uint32_t bits) {
    const item_word *prefixes = program->prefixes + step->first_prefix;
    item_word word = 0;
    for (uint32_t bit = 0; bit < bits && bit < step->item_bits; bit++) {
        word ^= bit_at(share, bit) ? prefixes[bit] ^ prefixes[bit + 1] : 0;
    }
    return word;
}

/* What turns an item's word into that of a member, which is a set of the step's Paulis. */
SHARED_INLINE item_word word_of_partners(const item_word partners[STEP_MAX_TURNS],
                                         uint32_t member) {
    return (member & 1 ? partners[0] : 0) ^ (member & 2 ? partners[1] : 0) ^
           (member & 4 ? partners[2] : 0);
}

SHARED_INLINE double sign_of_item(item_word item, uint32_t pauli) {
    const uint64_t bits = (item << pauli & bit_mask(63)) | 0x3ff0000000000000ULL;
    double sign;
    memcpy(&sign, &bits, sizeof sign);
    return sign;
}

#endif
