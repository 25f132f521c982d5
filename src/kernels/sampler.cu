/* The compiled sampler on the GPU. A thread block runs the whole program on a tile of shots in its
 * own memory, so only finished shots or their tallies go to device memory. */
#include "kernels/sampler_draws.cuh"

/* A thread block's tile, at one segment of the program. */
typedef struct shot_tile {
    const sampler_arguments *launch;
    const program_segment *segment;
    uint32_t *slots;
    bool in_shared;
    uint64_t first_shot;
    program_place place;
} shot_tile;

SHARED_INLINE uint32_t tile_words(const shot_tile *tile) {
    return 1U << tile->launch->word_bits;
}

SHARED_INLINE uint32_t *tile_word(const shot_tile *tile, uint32_t word) {
    const uint32_t offset = word * tile->launch->pitch;
    return tile->slots + offset;
}

SHARED_INLINE uint64_t word_shot(const shot_tile *tile, uint32_t word) {
    return tile->first_shot + (uint64_t)32 * word;
}

/* ---- Faults ---- */

SHARED_INLINE void xor_if(const shot_tile *tile, uint32_t *word, uint32_t shots, bool wanted) {
    if (tile->in_shared) {
        shared_xor32_if(word, shots, wanted);
    } else if (wanted) {
        atomic_xor32(word, shots);
    }
}

SHARED_INLINE void flip_shots(const shot_tile *tile, slot_effect effect, uint32_t word,
                              uint32_t shots) {
    uint32_t *slots = tile_word(tile, word);
    if (!effect_is_list(effect)) {
        UNROLL
        for (uint32_t j = 0; j < 4; j++) {
            xor_if(tile, slots + effect_slot(effect, j), shots,
                   effect_slot(effect, j) != SLOT_NONE);
        }
        return;
    }
    uint32_t part[4] = {0, 0, 0, LIST_GOES_ON};
    NO_UNROLL
    for (uint32_t place = (uint32_t)effect; part[3] & LIST_GOES_ON; place++) {
        load_constant_words(&tile->launch->program.lists[place], part);
        UNROLL
        for (uint32_t j = 0; j < 4; j++) {
            const uint32_t slot = j < 3 ? part[j] : part[j] & ~LIST_GOES_ON;
            xor_if(tile, slots + slot, shots, slot != SLOT_NONE);
        }
    }
}

/* The threads that share one block of shots. */
typedef struct block_team {
    uint32_t member, size;
    uint32_t first_shot; /* within the tile */
    uint64_t block;
} block_team;

SHARED_INLINE block_team team_in_tile(const shot_tile *tile) {
    const uint32_t block_bits = tile->launch->program.block_bits;
    const uint32_t size = SAMPLER_THREADS >> (tile->launch->word_bits + 5 - block_bits);
    const uint32_t first_shot = thread_index() >> lowest_bit(size) << block_bits;
    const block_team team = {thread_index() & (size - 1), size, first_shot,
                             (tile->first_shot + first_shot) >> block_bits};
    return team;
}

SHARED_INLINE void flip_shot(const shot_tile *tile, const block_team *team, slot_effect effect,
                             uint32_t shot) {
    flip_shots(tile, effect, (team->first_shot + shot) / 32, 1U << shot % 32);
}

/* Two events, whose entries may still be on their way. */
typedef struct event_pair {
    philox_block random;
    uint32_t entries[2][4];
} event_pair;

SHARED_INLINE event_pair start_events(const shot_tile *tile, const block_team *team,
                                      const alias_entry *entries, uint32_t column_bits,
                                      uint32_t pair) {
    event_pair events;
    events.random = philox_by_schedule(&tile->launch->keys.event_schedule,
                                       first_event_counter(&tile->place) | pair, team->block);
    load_constant_words(&entries[event_column(column_bits, events.random.word[0])],
                        events.entries[0]);
    load_constant_words(&entries[event_column(column_bits, events.random.word[2])],
                        events.entries[1]);
    return events;
}

SHARED_INLINE void finish_event(const shot_tile *tile, const block_team *team,
                                const uint32_t random[2], const uint32_t loaded[4],
                                uint32_t number) {
    const sampler_program *program = &tile->launch->program;
    const alias_entry entry = {
        {loaded[0] | (uint64_t)loaded[1] << 32, loaded[2] | (uint64_t)loaded[3] << 32}};
    bool first = random[1] >> 16 < entry_threshold(entry);
    if (random[1] >> 16 == entry_threshold(entry)) {
        const uint32_t column =
            tile->segment->first_entry + event_column(tile->segment->column_bits, random[0]);
        first = wins_tie(tile->launch->keys.others, tile->place.serial, team->block, number,
                         program->threshold_ends[column]);
    }
    flip_shot(tile, team, first ? entry.effects[0] : entry.effects[1],
              random[0] & (uint32_t)low_mask(program->block_bits));
}

SHARED_INLINE void draw_events(const shot_tile *tile, const block_team *team) {
    const sampler_program *program = &tile->launch->program;
    const alias_entry *entries = program->entries + tile->segment->first_entry;
    const uint32_t column_bits = tile->segment->column_bits;
    const uint32_t count =
        count_events(program, tile->segment, &tile->launch->keys, &tile->place, team->block);
    NO_UNROLL
    for (uint32_t pair = team->member; 2 * pair < count; pair += team->size) {
        const event_pair events = start_events(tile, team, entries, column_bits, pair);
        finish_event(tile, team, events.random.word, events.entries[0], 2 * pair);
        if (2 * pair + 1 < count) {
            finish_event(tile, team, events.random.word + 2, events.entries[1], 2 * pair + 1);
        }
    }
}

SHARED_INLINE void draw_skips(const shot_tile *tile, const block_team *team, uint64_t key) {
    const sampler_program *program = &tile->launch->program;
    const index_range skips = tile->segment->skips;
    for (uint32_t number = team->member; number < skips.count; number += team->size) {
        skip_walk walk = {0, 0};
        uint32_t shot = 0;
        slot_effect effect = 0;
        while (skip_to_fault(program, &program->skips[skips.first + number], number, key,
                             team->block, &walk, &shot, &effect)) {
            flip_shot(tile, team, effect, shot);
        }
    }
}

/* Thread blocks share out items that have an index and a word of shots, the word changing fastest.
 */
SHARED_INLINE uint32_t own_word(const shot_tile *tile) {
    return thread_index() & (tile_words(tile) - 1);
}

#define FOR_OWN_INDICES(i, tile, count)                                                            \
    NO_UNROLL                                                                                      \
    for (uint32_t i = thread_index() >> (tile)->launch->word_bits; (i) < (count);                  \
         (i) += SAMPLER_THREADS >> (tile)->launch->word_bits)

SHARED_INLINE void draw_thresholds(const shot_tile *tile, uint64_t key) {
    const index_range range = tile->segment->thresholds;
    FOR_OWN_INDICES (i, tile, range.count) {
        const threshold_source *threshold = &tile->launch->program.thresholds[range.first + i];
        flip_shots(tile, threshold->source.effect, own_word(tile),
                   threshold_word(threshold, key, word_shot(tile, own_word(tile))));
    }
}

SHARED_INLINE void draw_fair_bits(const shot_tile *tile) {
    const sampler_arguments *launch = tile->launch;
    const index_range range = tile->segment->fair;
    FOR_OWN_INDICES (i, tile, range.count) {
        const uint64_t index = fair_word_index(&launch->program, tile->place.first_fair + i,
                                               word_shot(tile, own_word(tile)));
        flip_shots(tile, launch->program.fair_effects[range.first + i], own_word(tile),
                   launch->fair_words ? launch->fair_words[index - launch->first_fair_word]
                                      : computed_fair_word(launch->keys.fair, index));
    }
}

SHARED_INLINE void draw_faults(const shot_tile *tile) {
    const program_segment *segment = tile->segment;
    const block_team team = team_in_tile(tile);
    if (segment->has_events) {
        draw_events(tile, &team);
    }
    if (segment->skips.count + segment->thresholds.count > 0) {
        const uint64_t key = segment_key(&tile->launch->keys, &tile->place);
        draw_skips(tile, &team, key);
        draw_thresholds(tile, key);
    }
    draw_fair_bits(tile);
    block_barrier();
}

/* ---- Relays ---- */

/* A thread takes a few words of one relay, so that a level seldom waits for more than one load. */
SHARED_INLINE void pass_relays_on(const shot_tile *tile) {
    const sampler_program *program = &tile->launch->program;
    const index_range levels = tile->segment->levels;
    const uint32_t part_bits = tile->launch->word_bits > 2 ? tile->launch->word_bits - 2 : 0;
    const uint32_t part = thread_index() & (uint32_t)low_mask(part_bits);
    for (uint32_t level = levels.first; level < levels.first + levels.count; level++) {
        const index_range relays = program->levels[level];
        NO_UNROLL
        for (uint32_t i = thread_index() >> part_bits; i < relays.count;
             i += SAMPLER_THREADS >> part_bits) {
            uint32_t relay[4];
            load_constant_words(&program->relays[relays.first + i], relay);
            NO_UNROLL
            for (uint32_t word = part; word < tile_words(tile); word += 1U << part_bits) {
                const uint32_t shots = take_word(tile_word(tile, word) + relay[2]);
                flip_shots(tile, relay[0] | (uint64_t)relay[1] << 32, word, shots);
            }
        }
        block_barrier();
    }
}

/* ---- Emitting ---- */

/* Takes a word of shots of each output in `own`, for the word of a row that starts `next` bits past
 * the segment's first such word. */
SHARED_INLINE void take_row_word(const shot_tile *tile, uint32_t word, uint32_t next, uint32_t own,
                                 uint32_t bits[32]) {
    const program_segment *segment = tile->segment;
    /* The word's first outputs are at the end of one group of 32 slots, and the rest start
     * another. */
    const uint32_t early = tile->place.first_output % 32;
    uint32_t *later = tile_word(tile, word) + output_slot(segment, next) - early;
    if (early == 0) {
        UNROLL
        for (uint32_t j = 0; j < 32; j++) {
            bits[j] = take_word(later + j);
        }
    } else {
        uint32_t *earlier = tile_word(tile, word) + output_slot(segment, next ? next - early : 0);
        UNROLL
        for (uint32_t j = 0; j < 32; j++) {
            bits[j] = bit_at(own, j) ? take_word((j < early ? earlier : later) + j) : 0;
        }
    }
}

/* A thread transposes 32 outputs of 32 shots in its registers. Neighbouring lanes have neighbouring
 * words of the same shots, so that their writes coalesce. */
SHARED_INLINE void emit_shot_major(const shot_tile *tile) {
    const sample_request *request = &tile->launch->request;
    const program_segment *segment = tile->segment;
    const uint32_t first_output = tile->place.first_output;
    const uint32_t row_words = (first_output % 32 + segment->outputs + 31) / 32;
    NO_UNROLL
    for (uint32_t item = thread_index(); item < row_words * tile_words(tile);
         item += SAMPLER_THREADS) {
        const uint32_t word = item / row_words;
        const uint32_t row_word = first_output / 32 + item % row_words;
        const uint32_t own = outputs_in_word(first_output, segment->outputs, row_word);
        uint32_t bits[32];
        take_row_word(tile, word, 32 * (item % row_words), own, bits);
        transpose_32x32(bits);

        const uint32_t reference = request->reference ? request->reference[row_word] & own : 0;
        const uint32_t wanted = shots_wanted(request, word_shot(tile, word));
        uint64_t place = (word_shot(tile, word) - request->first_shot) * request->stride + row_word;
        /* An earlier segment began a word whose lowest bit is not ours. */
        if (wanted == ~0U && (own & 1) && request->stride < 1 << 24) {
            char *row = (char *)(request->rows + place);
            const uint32_t stride_bytes = (uint32_t)request->stride * sizeof(uint32_t);
            UNROLL
            for (uint32_t i = 0; i < 32; i++) {
                *(uint32_t *)(row + (uint64_t)stride_bytes * i) = bits[i] ^ reference;
            }
            continue;
        }
        UNROLL
        for (uint32_t i = 0; i < 32; i++, place += request->stride) {
            if (bit_at(wanted, i)) {
                request->rows[place] = (bits[i] ^ reference) | (own & 1 ? 0 : request->rows[place]);
            }
        }
    }
}

/* Takes a word of one of the segment's outputs, as the request wants it. */
SHARED_INLINE uint32_t take_output(const shot_tile *tile, uint32_t output, uint32_t word,
                                   uint32_t wanted) {
    const bool inverted =
        output_has_bit(tile->launch->request.reference, tile->place.first_output + output);
    return (take_word(tile_word(tile, word) + output_slot(tile->segment, output)) ^
            (0 - (uint32_t)inverted)) &
           wanted;
}

SHARED_INLINE void emit_output_major(const shot_tile *tile) {
    const sample_request *request = &tile->launch->request;
    const uint64_t shot = word_shot(tile, own_word(tile));
    const uint32_t wanted = shots_wanted(request, shot);
    FOR_OWN_INDICES (i, tile, tile->segment->outputs) {
        write_output_word(request, tile->place.first_output + i, shot, wanted,
                          take_output(tile, i, own_word(tile), wanted));
    }
}

SHARED_INLINE uint64_t *tile_tallies(const shot_tile *tile) {
    return tile->launch->request.tallies +
           block_index() % tile->launch->tally_copies * tile->launch->tally_words;
}

/* Tallies the segment's outputs from `first` to before `end`, which are all detectors or all
 * observables. A thread takes a few words of one output. */
SHARED_INLINE void tally_outputs(const shot_tile *tile, uint32_t first, uint32_t end,
                                 bool observables) {
    const sample_request *request = &tile->launch->request;
    const uint32_t count = end - first;
    const uint32_t part_words = tile_words(tile) < 16 ? tile_words(tile) : 16;
    const bool whole = shots_wanted(request, word_shot(tile, 0)) == ~0U &&
                       shots_wanted(request, word_shot(tile, tile_words(tile) - 1)) == ~0U;
    NO_UNROLL
    for (uint32_t item = thread_index(); item < count * (tile_words(tile) / part_words);
         item += SAMPLER_THREADS) {
        const uint32_t part = part_words == tile_words(tile) ? 0 : item / count;
        const uint32_t own = first + item - part * count;
        const uint32_t output = tile->place.first_output + own;
        const uint32_t slot = output_slot(tile->segment, own);
        const uint32_t inverted = 0 - (uint32_t)output_has_bit(request->reference, output);
        const uint32_t marks = mark_for_output(request, output);
        uint32_t ones = 0;
        for (uint32_t word = part * part_words; word < (part + 1) * part_words; word++) {
            uint32_t *slots = tile_word(tile, word);
            uint32_t shots = take_word(slots + slot) ^ inverted;
            shots &= whole ? ~0U : shots_wanted(request, word_shot(tile, word));
            shots &= observables ? ~slots[SLOT_DISCARDED] : ~0U;
            ones += count_bits(shots);
            if (marks != SLOT_NONE && shots) {
                atomic_or32(slots + marks, shots);
            }
        }
        if (ones && output >= request->first_counted) {
            atomic_add64(tile_tallies(tile) + TALLY_ONES + (output - request->first_counted), ones);
        }
    }
}

SHARED_INLINE void emit_tally(const shot_tile *tile) {
    const uint32_t first_observable = tile->launch->request.first_observable;
    const uint32_t count = tile->segment->outputs;
    const uint32_t before = first_observable > tile->place.first_output
                                ? first_observable - tile->place.first_output
                                : 0;
    const uint32_t detectors = before < count ? before : count;
    NO_UNROLL
    for (uint32_t observables = 0; observables <= (detectors < count); observables++) {
        if (observables) {
            block_barrier(); /* they count in accepted shots alone */
        }
        tally_outputs(tile, observables ? detectors : 0, observables ? count : detectors,
                      observables);
    }
}

/* ---- The whole program ---- */

SHARED_INLINE void run_program(shot_tile *tile) {
    const sampler_arguments *launch = tile->launch;
    uint64_t repetitions_left[PROGRAM_MAX_LOOP_DEPTH];
    const program_place start = {0, 0, 0, 0, 0};
    for (tile->place = start; tile->place.segment < launch->program.segment_count;
         program_advance(&launch->program, &tile->place, repetitions_left)) {
        tile->segment = &launch->program.segments[tile->place.segment];
        draw_faults(tile);
        pass_relays_on(tile);
        if (launch->request.form == FORM_TALLY) {
            emit_tally(tile);
        } else if (launch->request.form == FORM_OUTPUT_MAJOR) {
            emit_output_major(tile);
        } else if (tile->segment->outputs > 0) {
            emit_shot_major(tile);
        }
        block_barrier();
    }
}

SHARED_INLINE void sample_tiles(const sampler_arguments *launch, uint32_t *slots, bool in_shared) {
    shot_tile tile = {launch, launch->program.segments, slots, in_shared, 0, {0, 0, 0, 0, 0}};
    for (uint32_t i = thread_index(); i < launch->pitch << launch->word_bits;
         i += SAMPLER_THREADS) {
        slots[i] = 0;
    }
    block_barrier();
    /* In a tally, a thread for each word counts the discarded shots, and another the errors. */
    const uint32_t counted = thread_index() >> launch->word_bits;
    const bool counts = launch->request.form == FORM_TALLY && counted < TALLY_ONES;
    for (uint64_t t = block_index(); t < launch->tile_count; t += block_count()) {
        tile.first_shot = (launch->first_tile + t) * 32 << launch->word_bits;
        run_program(&tile);
        const uint32_t shots =
            counts ? take_word(tile_word(&tile, own_word(&tile)) + SLOT_DISCARDED + counted) : 0;
        if (shots) {
            atomic_add64(tile_tallies(&tile) + counted, count_bits(shots));
        }
    }
}

KERNEL(sampler_in_shared, sampler_arguments, SAMPLER_THREADS, SAMPLER_BLOCKS_PER_MULTIPROCESSOR) {
    sample_tiles(&arguments, (uint32_t *)shared_memory(), true);
}

KERNEL(sampler_in_global, sampler_arguments, SAMPLER_THREADS, 2) {
    sample_tiles(&arguments,
                 arguments.slots +
                     ((uint64_t)block_index() * arguments.pitch << arguments.word_bits),
                 false);
}

KERNEL(sampler_zero_rows, zero_rows_arguments, SAMPLER_THREADS, 1) {
    for (uint64_t i = grid_thread(SAMPLER_THREADS); i < arguments.count * arguments.words;
         i += (uint64_t)block_count() * SAMPLER_THREADS) {
        arguments.rows[i / arguments.words * arguments.stride + i % arguments.words] = 0;
    }
}
