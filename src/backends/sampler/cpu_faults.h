/* Drawing a segment's faults for one tile on the CPU, in either layout. The file that includes this
 * defines the three functions that apply them. */
#ifndef BACKENDS_SAMPLER_CPU_FAULTS_H
#define BACKENDS_SAMPLER_CPU_FAULTS_H

#include "backends/sampler/cpu_philox.h"
#include "backends/sampler/cpu_words.h"

typedef struct cpu_tile {
    tile_slot wanted;
    const sampler_program *program;
    const sample_request *request;
    const sampler_keys *keys;
    const program_segment *segment;
    tile_slot *slots; /* or: */
    uint64_t *rows;
    uint64_t first_shot;
    program_place place;
    bool all_wanted;
} cpu_tile;

SHARED_INLINE void find_wanted_shots(cpu_tile *tile) {
    tile->all_wanted =
        (shots_wanted(tile->request, tile->first_shot) &
         shots_wanted(tile->request, tile->first_shot + CPU_TILE_SHOTS - 32)) == UINT32_MAX;
    memset(&tile->wanted, 0xff, sizeof tile->wanted);
    for (uint32_t w = 0; !tile->all_wanted && w < FAIR_WORDS; w++) {
        tile->wanted.words[w] = shots_wanted(tile->request, tile->first_shot + 32ULL * w);
    }
}

/* Events from one or more blocks. They are applied together, so that many of a large table's cache
 * misses overlap. */
enum { RUN_EVENTS = 1024, BATCH_EVENTS = 2 * BATCH_BLOCKS, AHEAD = 24 };
typedef struct event_run {
    uint32_t length;
    /* An event's 64 bits, with its block's first shot in the tile in the 16 that it does not use.
     */
    uint64_t events[RUN_EVENTS + AHEAD];
    uint32_t number_at_start[FAIR_WORDS]; /* by that shot / 32: an event's number less its place */
} event_run;

/* Applies the run's events, and empties it. */
static void apply_events(const cpu_tile *tile, event_run *run);
SHARED_INLINE void flip_shot(const cpu_tile *tile, slot_effect effect, uint32_t shot);
SHARED_INLINE void flip_shots(const cpu_tile *tile, slot_effect effect, const tile_slot *shots);

static bool event_wins_tie(const cpu_tile *tile, const event_run *run, uint32_t place,
                           uint32_t column) {
    const uint32_t first_shot = (uint16_t)(run->events[place] >> 32);
    return wins_tie(tile->keys->others, tile->place.serial,
                    (tile->first_shot + first_shot) >> tile->program->block_bits,
                    run->number_at_start[first_shot / 32] + place,
                    tile->program->threshold_ends[tile->segment->first_entry + column]);
}

/* Adds a block's events to the run, and applies the run whenever it is full. */
static void draw_events(const cpu_tile *tile, uint32_t first_shot, uint32_t count, event_run *run) {
    const uint64_t block = (tile->first_shot + first_shot) >> tile->program->block_bits;
    const uint64_t unused = (uint64_t)UINT16_MAX << 32;
    const uint64_t label = (uint64_t)first_shot << 32;
    for (uint32_t first = 0; first < count; first += BATCH_EVENTS) {
        if (run->length + BATCH_EVENTS > RUN_EVENTS) {
            apply_events(tile, run);
        }
        philox_batch batch = {counters_from(first_event_counter(&tile->place) + first / 2, true),
                              counters_from(block, false)};
        philox_in_place(tile->keys->events, &batch);
        for (int v = 0; v < BATCH_VECTORS; v++) {
            batch.low.vectors[v] = (batch.low.vectors[v] & ~unused) | label;
            batch.high.vectors[v] = (batch.high.vectors[v] & ~unused) | label;
        }
        store_batch(&batch, run->events + run->length);
        run->number_at_start[first_shot / 32] = first - run->length;
        run->length += count - first < BATCH_EVENTS ? count - first : BATCH_EVENTS;
    }
}

static void draw_skips(const cpu_tile *tile, uint32_t first_shot, uint64_t key) {
    const sampler_program program = *tile->program;
    const index_range skips = tile->segment->skips;
    const uint64_t block = (tile->first_shot + first_shot) >> program.block_bits;
    for (uint32_t number = 0; number < skips.count; number++) {
        skip_walk walk = {0, 0};
        uint32_t shot = 0;
        slot_effect effect = 0;
        while (skip_to_fault(&program, &program.skips[skips.first + number], number, key, block,
                             &walk, &shot, &effect)) {
            flip_shot(tile, effect, first_shot + shot);
        }
    }
}

/* Word w of the tile has its planes in block w of a batch. They are compared where they lie, in the
 * low half of each 64-bit lane, and kept for the other thresholds of the same stream. */
static void draw_thresholds(const cpu_tile *tile, uint64_t key) {
    const threshold_source *source = tile->program->thresholds + tile->segment->thresholds.first;
    philox_batch batches[16];
    uint32_t drawn = 0;
    for (uint32_t i = 0; i < tile->segment->thresholds.count; i++, source++) {
        const uint64_t bound = source->source.bound;
        drawn = i > 0 && source->stream == source[-1].stream ? drawn : 0;
        block_halves equal = counters_from(UINT32_MAX, false);
        block_halves below = counters_from(0, false);
        word_vector undecided = equal.vectors[0];
        for (uint32_t nibble = 0; vector_any(undecided) && !rest_is_within(bound, nibble);
             nibble++) {
            philox_batch *batch = &batches[nibble];
            if (nibble == drawn) {
                *batch = (philox_batch){counters_from(threshold_counter(source, drawn++), false),
                                        counters_from(tile->first_shot / 32, true)};
                philox_in_place(key, batch);
            }
            undecided = (word_vector){0};
            for (int v = 0; v < BATCH_VECTORS; v++) {
                const word_vector low = batch->low.vectors[v];
                const word_vector high = batch->high.vectors[v];
                const shot_bits planes[4] = {(shot_bits)low, (shot_bits)(low >> 32),
                                             (shot_bits)high, (shot_bits)(high >> 32)};
                compare_nibble(bound, nibble, planes, (shot_bits *)&equal.vectors[v],
                               (shot_bits *)&below.vectors[v]);
                undecided |= equal.vectors[v];
            }
        }
        tile_slot shots;
        for (int w = 0; w < FAIR_WORDS; w++) {
            shots.words[w] = (uint32_t)(equal.words[w] | below.words[w]);
        }
        flip_shots(tile, source->source.effect, &shots);
    }
}

static void draw_fair_bits(const cpu_tile *tile) {
    enum { BLOCKS_PER_BIT = FAIR_WORDS / 4, BITS_PER_BATCH = BATCH_BLOCKS / BLOCKS_PER_BIT };
    const index_range range = tile->segment->fair;
    for (uint32_t first = 0; first < range.count; first += BITS_PER_BATCH) {
        philox_batch batch = {
            .low = counters_from(
                fair_word_index(tile->program, tile->place.first_fair + first, tile->first_shot) /
                    4,
                true)};
        for (int v = 0; v < BATCH_VECTORS; v++) {
            batch.high.vectors[v] = batch.low.vectors[v] & low_mask(CURAND_SUBSEQUENCE_BITS);
            batch.low.vectors[v] >>= CURAND_SUBSEQUENCE_BITS;
        }
        philox_in_place(tile->keys->fair, &batch);
        uint64_t pairs[2 * BATCH_BLOCKS];
        store_batch(&batch, pairs);
        for (size_t i = 0; i < BITS_PER_BATCH && first + i < range.count; i++) {
            tile_slot shots;
            memcpy(&shots, pairs + i * 2 * BLOCKS_PER_BIT, sizeof shots);
            flip_shots(tile, tile->program->fair_effects[range.first + first + i], &shots);
        }
    }
}

/* `event_counts` has those of the tile's blocks, or is NULL. */
static void draw_faults(const cpu_tile *tile, const uint32_t *event_counts) {
    const program_segment *segment = tile->segment;
    const uint64_t key = segment->skips.count + segment->thresholds.count
                             ? segment_key(tile->keys, &tile->place)
                             : 0;
    const uint32_t block_shots = 1U << tile->program->block_bits;
    event_run run;
    run.length = 0;
    for (uint32_t shot = 0; shot < CPU_TILE_SHOTS; shot += block_shots) {
        const uint64_t first = tile->first_shot + shot;
        if (first + block_shots <= tile->request->first_shot ||
            first >= tile->request->first_shot + tile->request->shots) {
            continue;
        }
        if (segment->has_events) {
            const uint32_t block_bits = tile->program->block_bits;
            draw_events(tile, shot,
                        event_counts ? event_counts[shot >> block_bits]
                                     : count_events(tile->program, segment, tile->keys,
                                                    &tile->place, first >> block_bits),
                        &run);
        }
        draw_skips(tile, shot, key);
    }
    if (run.length > 0) {
        apply_events(tile, &run);
    }
    if (segment->thresholds.count > 0) {
        draw_thresholds(tile, key);
    }
    draw_fair_bits(tile);
}

#endif
