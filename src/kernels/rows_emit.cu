/* Finished rows, in the form that a request asks for. */
#include "kernels/rows_emit.h"
#include "kernels/sampler_draws.cuh"

/* A thread is a member of a team that takes the words of the same rows in turn. */
SHARED_INLINE uint32_t emit_member(const emit_arguments *launch) {
    return thread_index() & (uint32_t)low_mask(launch->lane_bits);
}

SHARED_INLINE uint64_t emit_team(const emit_arguments *launch) {
    return grid_thread(SAMPLER_THREADS) >> launch->lane_bits;
}

SHARED_INLINE uint32_t emit_team_count(const emit_arguments *launch) {
    return block_count() * SAMPLER_THREADS >> launch->lane_bits;
}

KERNEL(rows_emit_shots, emit_arguments, SAMPLER_THREADS, 4) {
    const shot_rows *rows = &arguments.rows;
    const sample_request *request = &arguments.request;
    for (uint64_t row = emit_team(&arguments); row < rows->count;
         row += emit_team_count(&arguments)) {
        uint32_t *shot = request->rows + place_in_request(rows, request, row) * request->stride;
        NO_UNROLL
        for (uint32_t word = emit_member(&arguments); 32 * word < arguments.outputs;
             word += 1U << arguments.lane_bits) {
            shot[word] = (halves_of_row(rows, row)[word] ^ reference_word(request, word)) &
                         outputs_before(arguments.outputs, word);
        }
    }
}

/* Up to 32 rows, 2^step_bits apart. */
typedef struct row_comb {
    uint64_t first;
    uint32_t step_bits, count;
} row_comb;

SHARED_INLINE row_comb comb_from(const shot_rows *rows, uint64_t first, uint32_t step_bits) {
    const uint64_t left = first < rows->count ? ((rows->count - first - 1) >> step_bits) + 1 : 0;
    const row_comb comb = {first, step_bits, left < 32 ? (uint32_t)left : 32};
    return comb;
}

/* Bit i of bits[j] becomes output j of the word in the comb's row i, or 0 if there is no such row.
 */
SHARED_INLINE void gather_outputs(const emit_arguments *launch, row_comb comb, uint32_t word,
                                  uint32_t bits[32]) {
    const uint32_t reference = comb.count ? reference_word(&launch->request, word) : 0;
    const row_half *half = halves_of_row(&launch->rows, comb.count ? comb.first : 0) + word;
    const uint32_t step = 2 * launch->rows.row_words << comb.step_bits;
    UNROLL
    for (uint32_t i = 0; i < 32; i++) {
        bits[i] = i < comb.count ? half[(uint64_t)i * step] : reference;
    }
    UNROLL
    for (uint32_t i = 0; i < 32; i++) {
        bits[i] ^= reference;
    }
    transpose_32x32(bits);
}

KERNEL(rows_emit_outputs, emit_arguments, SAMPLER_THREADS, 2) {
    const shot_rows *rows = &arguments.rows;
    const sample_request *request = &arguments.request;
    for (uint64_t row = 32 * emit_team(&arguments); row < rows->count;
         row += 32ULL * emit_team_count(&arguments)) {
        NO_UNROLL
        for (uint32_t word = emit_member(&arguments); 32 * word < arguments.outputs;
             word += 1U << arguments.lane_bits) {
            uint32_t bits[32];
            gather_outputs(&arguments, comb_from(rows, row, 0), word, bits);
            uint64_t place =
                32 * request->stride * word + place_in_request(rows, request, row) / 32;
            UNROLL
            for (uint32_t j = 0; j < 32; j++, place += request->stride) {
                if (32 * word + j < arguments.outputs) {
                    request->rows[place] = bits[j];
                }
            }
        }
    }
}

/* Adds the warp's ones in the `counted` outputs of each member's word. Four sums share a shuffle.
 */
SHARED_INLINE void add_warp_ones(const emit_arguments *launch, uint64_t *tallies, uint32_t word,
                                 uint32_t counted, const uint32_t bits[32]) {
    const bool first_team = thread_index() % 32 >> launch->lane_bits == 0;
    UNROLL
    for (uint32_t first = 0; first < 32; first += 4) {
        if (!warp_ballot(counted >> first & 15)) {
            continue;
        }
        uint64_t sums = 0;
        UNROLL
        for (uint32_t j = 0; j < 4; j++) {
            sums |= (uint64_t)count_bits(bits[first + j]) << 16 * j;
        }
        sums = sum_across_lanes(sums, launch->lane_bits);
        UNROLL
        for (uint32_t j = 0; j < 4; j++) {
            const uint32_t output = 32 * word + first + j;
            const uint16_t ones = (uint16_t)(sums >> 16 * j);
            if (first_team && bit_at(counted, first + j) && ones) {
                atomic_add64(tallies + TALLY_ONES + (output - launch->request.first_counted), ones);
            }
        }
    }
}

/* Returns which of the comb's rows the stage marks, among those not `left_out`. */
SHARED_INLINE uint32_t tally_comb(const emit_arguments *launch, uint64_t *tallies, row_comb comb,
                                  bool observables, uint32_t left_out) {
    const tally_stage stage = tally_stage_for(&launch->request, launch->outputs, observables);
    uint32_t marked = 0;
    NO_UNROLL
    for (uint32_t first = stage.first_word; first < stage.end_word;
         first += 1U << launch->lane_bits) {
        const uint32_t word = first + emit_member(launch);
        const tally_masks masks = tally_masks_for(&launch->request, launch->outputs, stage, word);
        row_comb needed = comb;
        needed.count = masks.counted | masks.marking ? comb.count : 0;
        if (!warp_ballot(needed.count)) {
            continue;
        }
        uint32_t bits[32];
        gather_outputs(launch, needed, needed.count ? word : 0, bits);
        UNROLL
        for (uint32_t j = 0; j < 32; j++) {
            bits[j] &= ~left_out;
            marked |= bit_at(masks.marking, j) ? bits[j] : 0;
        }
        add_warp_ones(launch, tallies, word, masks.counted, bits);
    }
    for (uint32_t distance = 1; distance < 1U << launch->lane_bits; distance *= 2) {
        marked |= (uint32_t)warp_shuffle_xor_bits(marked, distance);
    }
    return marked;
}

/* The combs of a warp's teams interlock, so that the loads of narrow rows coalesce. */
KERNEL(rows_emit_tally, emit_arguments, SAMPLER_THREADS, 2) {
    uint64_t *tallies =
        arguments.request.tallies + block_index() % arguments.tally_copies * arguments.tally_words;
    const uint32_t team = thread_index() % 32 >> arguments.lane_bits;
    uint64_t discarded = 0;
    uint64_t errors = 0;
    for (uint64_t row = 32 * (emit_team(&arguments) - team); row < arguments.rows.count;
         row += 32ULL * emit_team_count(&arguments)) {
        const row_comb comb = comb_from(&arguments.rows, row + team, 5 - arguments.lane_bits);
        uint32_t marked = 0;
        NO_UNROLL
        for (uint32_t observables = 0; observables < 2; observables++) {
            marked = tally_comb(&arguments, tallies, comb, observables, marked);
            discarded += observables ? 0 : count_bits(marked);
        }
        errors += count_bits(marked);
    }
    discarded = sum_across_lanes(discarded, arguments.lane_bits);
    errors = sum_across_lanes(errors, arguments.lane_bits);
    if (thread_index() % 32 == 0 && discarded + errors > 0) {
        atomic_add64(tallies + TALLY_DISCARDED, discarded);
        atomic_add64(tallies + TALLY_ERRORS, errors);
    }
}
