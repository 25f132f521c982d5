/* A compiled sampler's program, and the draws that both of its engines make.
 *
 * An engine holds a *tile* of shots as *slots*: rows with a bit for each shot. The program is a
 * list of *segments*. Each draws its faults and flips their slots, passes relays on to their
 * targets, and emits the outputs that are complete. Every slot is zero again once it has been read.
 *
 * A program of one segment may instead be laid out in *rows*: an engine then holds a row of outputs
 * for each shot, and a fault XORs a mask into it.
 *
 * Faults come by four paths, each addressed by counter so that any thread can draw any part:
 *   events      All rare independent flips are one Poisson process. A *block* of shots draws its
 *               number of events, and each event picks a shot, and an effect from an alias table.
 *   skipping    Rare choices that have no such form are found by geometric gaps.
 *   thresholds  Likely ones compare a uniform number for each shot, 32 shots at a time.
 *   fair bits   are read from cuRAND's stream, or computed as it would. */
#ifndef KERNELS_SAMPLER_PROGRAM_H
#define KERNELS_SAMPLER_PROGRAM_H

#include "kernels/binomial.h"
#include "kernels/bits.h"
#include "kernels/sampler_request.h"

enum {
    SLOT_NONE = 0, /* fills up a short effect, and is never read */
    SLOT_DISCARDED = 1,
    SLOT_FAILED = 2,
    FIRST_PORT = 3,

    FAIR_SHOTS = 512, /* consecutive shots of one fair bit in the stream; the largest block */
    FAIR_WORDS = FAIR_SHOTS / 32,
    EVENT_PAIR_BITS = 26,
    GUIDE_BITS = 6,
    PROGRAM_MAX_LOOP_DEPTH = 40
};

/* One slot in 33 is left out, so that lanes which read slots 32 apart use different banks. */
SHARED_INLINE uint32_t spread_slot(uint32_t number) {
    return number + number / 32;
}

/* In the low 56 bits: four slots or, if the last of those is EFFECT_IS_LIST, a place in `lists`.
 * In a program of rows: the number of a mask in `row_masks`. */
typedef uint64_t slot_effect;
enum { EFFECT_SLOT_BITS = 14, EFFECT_IS_LIST = (1 << EFFECT_SLOT_BITS) - 1 };

SHARED_INLINE uint32_t effect_slot(slot_effect effect, uint32_t j) {
    return (uint32_t)(effect >> EFFECT_SLOT_BITS * j) & EFFECT_IS_LIST;
}

SHARED_INLINE bool effect_is_list(slot_effect effect) {
    return effect_slot(effect, 3) == EFFECT_IS_LIST;
}

/* Four slots of a long effect. LIST_GOES_ON in the last says that the next four belong to it too.
 */
typedef struct __attribute__((aligned(16))) list_part {
    uint32_t slots[4];
} list_part;
#define LIST_GOES_ON 0x80000000U

/* All that an event needs, in one load. It takes the first effect if its uniform number is below
 * the column's threshold, and otherwise the second. The effects' top bytes are the threshold's
 * highest 16 bits; the other 48 matter only in a tie, and are in `threshold_ends`. */
typedef struct __attribute__((aligned(16))) alias_entry {
    slot_effect effects[2];
} alias_entry;

SHARED_INLINE uint32_t entry_threshold(alias_entry entry) {
    return (uint32_t)(entry.effects[0] >> 56) << 8 | (uint32_t)(entry.effects[1] >> 56);
}

/* The same in a program of rows, in half the cache: from the lowest bit, the two effects and then
 * the threshold's 16 bits. */
typedef uint64_t row_entry;
enum { ROW_EFFECT_BITS = 24 };

SHARED_INLINE uint32_t row_entry_effect(row_entry entry, bool second) {
    return (uint32_t)((second ? entry >> ROW_EFFECT_BITS : entry) & low_mask(ROW_EFFECT_BITS));
}

/* Applies if a uniform 64-bit number is at most `bound`. */
typedef struct bounded_effect {
    uint64_t bound;
    slot_effect effect;
} bounded_effect;

/* Thresholds with one `stream` compare the same number, which makes them one choice. */
typedef struct threshold_source {
    bounded_effect source;
    uint64_t stream;
} threshold_source;

typedef struct index_range {
    uint32_t first, count;
} index_range;

/* A task skips through places site x block + shot, and stops at each with one probability. A site
 * then takes the first of its outcomes whose bound holds, or none. */
typedef struct skip_task {
    uint64_t first_place;
    double inverse_log; /* 1 / log(1 - that probability) */
    uint32_t length, first_site;
} skip_task;

/* Reads and clears a relay or a port, and flips its targets where it was 1. */
typedef struct __attribute__((aligned(16))) relay_step {
    slot_effect targets;
    uint32_t slot;
} relay_step;

typedef struct program_segment {
    uint32_t first_entry, column_bits;
    /* A block has `least_events`, and one more for each tail that its uniform number is below. */
    uint32_t least_events, first_tail;
    index_range fair, thresholds, skips;
    index_range levels; /* of relays, each of which needs only the levels before it */
    uint32_t outputs;
    uint32_t ring_slot, ring_size,
        ring_first; /* outputs wait in a ring; these are multiples of 32 */
    /* If not 0: a loop begins after this segment, or this is the last of the loop from there. */
    uint64_t loop_repetitions;
    uint32_t loop_start;
    bool has_events;
    /* By the number's top bits: it is below at least guide[top + 1] tails, and at most guide[top].
     */
    uint32_t guide[(1 << GUIDE_BITS) + 1];
} program_segment;

/* X(type, name) */
#define PROGRAM_ARRAYS(X)                                                                          \
    X(program_segment, segments)                                                                   \
    X(alias_entry, entries)                                                                        \
    X(uint64_t, threshold_ends)                                                                    \
    X(uint64_t, tails)                                                                             \
    X(slot_effect, fair_effects)                                                                   \
    X(threshold_source, thresholds)                                                                \
    X(skip_task, skips)                                                                            \
    X(index_range, sites)                                                                          \
    X(bounded_effect, outcomes)                                                                    \
    X(index_range, levels)                                                                         \
    X(relay_step, relays)                                                                          \
    X(list_part, lists)                                                                            \
    X(row_entry, row_entries)                                                                      \
    X(uint64_t, row_masks)

typedef struct sampler_program {
#define X(type, name) const type *name;
    PROGRAM_ARRAYS(X)
#undef X
    uint32_t segment_count;
    uint32_t slot_count;
    uint32_t block_bits; /* a block has 2^5 to 2^9 shots */
    uint32_t row_words;  /* of 64 bits; 0 in a program of slots */
    uint64_t fair_bits;  /* in a shot */
} sampler_program;

/* The words from one of `row_masks` to the next, which let a vector load one whole. */
SHARED_INLINE uint32_t padded_row_words(uint32_t row_words) {
    return row_words == 3 ? 4 : row_words;
}

/* A block's rows take about 4 KB. */
SHARED_INLINE uint32_t row_block_bits(uint32_t row_words) {
    return 9 - padded_row_words(row_words) / 2;
}

typedef struct sampler_keys {
    uint64_t events, others, fair;
    philox_schedule event_schedule;
} sampler_keys;

SHARED_INLINE sampler_keys sampler_keys_for(uint64_t seed) {
    const uint64_t key = random_key(seed, 0x425453);
    const sampler_keys keys = {random_key(key, 0), random_key(key, 1), random_key(key, 2),
                               philox_schedule_for(random_key(key, 0))};
    return keys;
}

/* ---- Walking the program ---- */

typedef struct program_place {
    uint64_t serial; /* segments that have run */
    uint64_t first_fair;
    uint32_t segment, first_output, depth;
} program_place;

/* Moves past the segment that has just run. `left` holds the open loops' remaining repetitions. */
SHARED_INLINE void program_advance(const sampler_program *program, program_place *place,
                                   uint64_t *left) {
    const program_segment *done = &program->segments[place->segment];
    place->serial++;
    place->first_fair += done->fair.count;
    place->first_output += done->outputs;
    place->segment++;
    /* NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): a loop opens before it ends */
    if (done->loop_repetitions > 0) {
        left[place->depth++] = done->loop_repetitions;
    } else if (done->loop_start > 0 && --left[place->depth - 1] > 0) {
        place->segment = done->loop_start;
    } else if (done->loop_start > 0) {
        place->depth--;
    }
    /* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */
}

SHARED_INLINE uint32_t output_slot(const program_segment *segment, uint32_t output) {
    const uint32_t place = segment->ring_first + output;
    return spread_slot(segment->ring_slot +
                       (place < segment->ring_size ? place : place - segment->ring_size));
}

/* ---- Events ---- */

/* Two events take one Philox block, at this counter plus their number; its high half is the block.
 */
SHARED_INLINE uint64_t first_event_counter(const program_place *place) {
    return place->serial << EVENT_PAIR_BITS;
}

/* A block's number of events comes from the low half of the Philox block here. */
SHARED_INLINE uint64_t event_count_counter(const program_place *place) {
    return first_event_counter(place) + low_mask(EVENT_PAIR_BITS);
}

SHARED_INLINE uint32_t event_count_for(const sampler_program *program,
                                       const program_segment *segment, uint64_t uniform) {
    const uint32_t top = (uint32_t)(uniform >> (64 - GUIDE_BITS));
    uint32_t more = segment->guide[top + 1];
    for (uint32_t most = segment->guide[top]; more < most;) {
        const uint32_t middle = (more + most) / 2;
        const bool below = uniform < program->tails[segment->first_tail + middle];
        more = below ? middle + 1 : more;
        most = below ? most : middle;
    }
    return segment->least_events + more;
}

SHARED_INLINE uint32_t count_events(const sampler_program *program, const program_segment *segment,
                                    const sampler_keys *keys, const program_place *place,
                                    uint64_t block) {
    return event_count_for(program, segment,
                           philox_low_half(philox_by_schedule(&keys->event_schedule,
                                                              event_count_counter(place), block)));
}

/* An event's first word has its column on top and its shot below, and the top half of its second
 * starts its uniform number. */
SHARED_INLINE uint32_t event_column(uint32_t column_bits, uint32_t word) {
    return word >> 1 >> (31 - column_bits);
}

/* The key of all else that a segment draws, but for its fair bits. */
SHARED_INLINE uint64_t segment_key(const sampler_keys *keys, const program_place *place) {
    return random_key(keys->others, place->serial);
}

/* Whether an event whose number ties with its column's threshold is below it after all. */
SHARED_FUNCTION bool wins_tie(uint64_t others_key, uint64_t serial, uint64_t block, uint32_t event,
                              uint64_t threshold_end) {
    return philox_low_half(philox(random_key(others_key, serial), bit_mask(62) | event, block)) >>
           16 < threshold_end;
}

/* ---- Skipping ---- */

typedef struct skip_walk {
    uint32_t draws, next;
} skip_walk;

/* Finds the task's next fault. `number` is the task's within its segment. */
SHARED_INLINE bool skip_to_fault(const sampler_program *program, const skip_task *task,
                                 uint32_t number, uint64_t key, uint64_t block, skip_walk *walk,
                                 uint32_t *shot, slot_effect *effect) {
    for (;;) {
        const philox_block words =
            philox(key, bit_mask(63) | (uint64_t)number << 24 | walk->draws++, block);
        const double uniform =
            (double)((philox_low_half(words) >> 11) + 1) * 1.1102230246251565e-16;
        const double gap = log_ratio(uniform, 1) * task->inverse_log;
        if (!(gap < (double)(task->length - walk->next))) {
            return false;
        }
        walk->next += (uint32_t)gap + 1;
        const uint64_t place = task->first_place + walk->next - 1;
        const index_range site = program->sites[task->first_site + (place >> program->block_bits)];
        for (uint32_t i = site.first; i < site.first + site.count; i++) {
            if (philox_high_half(words) <= program->outcomes[i].bound) {
                *shot = (uint32_t)(place & low_mask(program->block_bits));
                *effect = program->outcomes[i].effect;
                return true;
            }
        }
    }
}

/* ---- Thresholds ---- */

/* A Philox block gives 32 shots four more bits each. The counter's high half is shot / 32. */
SHARED_INLINE uint64_t threshold_counter(const threshold_source *source, uint32_t nibble) {
    return source->stream << 4 | nibble;
}

/* Whether every number that agrees with the bound in its first `nibble` nibbles is within it. */
SHARED_INLINE bool rest_is_within(uint64_t bound, uint32_t nibble) {
    return nibble == 16 || ~bound << 4 * nibble == 0;
}

/* ---- Fair bits ---- */

/* The place in cuRAND's stream of a fair bit's word for the 32 shots from `shot`. */
SHARED_INLINE uint64_t fair_word_index(const sampler_program *program, uint64_t fair,
                                       uint64_t shot) {
    return (shot / FAIR_SHOTS * program->fair_bits + fair) * FAIR_WORDS + shot % FAIR_SHOTS / 32;
}

/* cuRAND's host interface deals blocks of four words out to 2^16 subsequences in turn. */
enum { CURAND_SUBSEQUENCE_BITS = 16 };

/* ---- Emitting ---- */

/* Which of the 32 shots from `shot` were asked for. */
SHARED_INLINE uint32_t shots_wanted(const sample_request *request, uint64_t shot) {
    const uint64_t end = request->first_shot + request->shots;
    if (shot >= end || shot + 32 <= request->first_shot) {
        return 0;
    }
    const uint32_t before = shot < request->first_shot ? (uint32_t)(request->first_shot - shot) : 0;
    const uint32_t upto = end - shot < 32 ? (uint32_t)(end - shot) : 32;
    return (uint32_t)(low_mask(upto) & ~low_mask(before));
}

SHARED_INLINE bool output_has_bit(const uint32_t *bits, uint32_t output) {
    return bits && bit_at(bits[output / 32], output % 32);
}

/* In a tally, the slot that collects the shots in which this output is 1, or SLOT_NONE. */
SHARED_INLINE uint32_t mark_for_output(const sample_request *request, uint32_t output) {
    if (output < request->first_observable) {
        return output_has_bit(request->postselect, output) ? SLOT_DISCARDED : SLOT_NONE;
    }
    return output >= request->first_error && output < request->end_error ? SLOT_FAILED : SLOT_NONE;
}

/* Rows whose words straddle the tiles' are zeroed first, and then get their bits by XOR. */
SHARED_INLINE bool rows_are_shifted(const sample_request *request) {
    return request->form == FORM_OUTPUT_MAJOR && request->first_shot % 32 != 0;
}

/* Which bits of word `word` of a shot's row are among the segment's outputs. */
SHARED_INLINE uint32_t outputs_in_word(uint32_t first_output, uint32_t count, uint32_t word) {
    const uint32_t before = first_output > 32 * word ? first_output - 32 * word : 0;
    const uint32_t left = first_output + count - 32 * word;
    return (uint32_t)(low_mask(left < 32 ? left : 32) & ~low_mask(before));
}

#endif
