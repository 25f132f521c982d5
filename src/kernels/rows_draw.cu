/* A program of rows on the GPU. A warp draws one block of shots in its own part of shared memory,
 * and screens or stores it, so warps never wait for each other. */
#include "kernels/sampler_draws.cuh"

/* A warp's block of shots. `words` is a constant in each kernel. */
typedef struct row_block {
    const row_arguments *launch;
    uint32_t words;
    uint32_t *planes;
    uint64_t number;
} row_block;

SHARED_INLINE row_block warp_block(const row_arguments *launch, uint32_t words, uint64_t number) {
    const uint32_t offset = thread_index() / 32 * row_bytes_per_warp(words);
    const row_block block = {launch, words, (uint32_t *)(shared_memory() + offset), number};
    return block;
}

SHARED_INLINE uint32_t row_lane(void) {
    return thread_index() % 32;
}

SHARED_INLINE uint32_t from_row_lane(uint32_t value, uint32_t lane) {
    return (uint32_t)warp_shuffle_xor_bits(value, row_lane() ^ lane);
}

SHARED_INLINE uint32_t row_block_shots(const row_block *block) {
    return 1U << row_block_bits(block->words);
}

SHARED_INLINE uint64_t row_block_start(const row_block *block) {
    return block->number << row_block_bits(block->words);
}

SHARED_INLINE uint32_t *row_plane(const row_block *block, uint32_t plane) {
    const uint32_t offset = plane * row_plane_pitch(block->words);
    return block->planes + offset;
}

/* ---- Tables ---- */

SHARED_INLINE row_entry *shared_entries(const row_block *block) {
    const uint32_t offset = block->launch->warps * row_bytes_per_warp(block->words);
    return (row_entry *)(shared_memory() + offset);
}

/* These have no padding. */
SHARED_INLINE uint64_t *shared_masks(const row_block *block) {
    return shared_entries(block) + (1U << block->launch->column_bits);
}

SHARED_INLINE const uint64_t *global_mask(const row_block *block, slot_effect effect) {
    return block->launch->program.row_masks +
           (uint64_t)(uint32_t)effect * padded_row_words(block->words);
}

SHARED_INLINE void copy_row_tables(const row_block *block) {
    const row_arguments *launch = block->launch;
    for (uint32_t i = thread_index(); i < 1U << launch->column_bits; i += 32 * launch->warps) {
        shared_entries(block)[i] = launch->program.row_entries[i];
    }
    for (uint32_t i = thread_index(); i < launch->shared_masks * block->words;
         i += 32 * launch->warps) {
        shared_masks(block)[i] = global_mask(block, i / block->words)[i % block->words];
    }
}

/* ---- Faults ---- */

typedef struct narrow_row {
    uint64_t words[NARROW_ROW_WORDS];
} narrow_row;

SHARED_INLINE narrow_row load_row_mask(const row_block *block, const uint64_t *mask) {
    narrow_row bits = {{0}};
    UNROLL
    for (uint32_t w = 0; w < block->words; w++) {
        bits.words[w] = mask[w];
    }
    return bits;
}

/* Leaving out the planes that a mask lacks spares bank conflicts. */
SHARED_INLINE void flip_row_word(const row_block *block, uint32_t word, uint64_t mask,
                                 uint32_t shot, bool wanted) {
    UNROLL
    for (uint32_t half = 0; half < 2; half++) {
        const uint32_t bits = (uint32_t)(mask >> 32 * half);
        shared_xor32_if(row_plane(block, 2 * word + half) + shot, bits, wanted & (bits != 0));
    }
}

SHARED_INLINE narrow_row event_row_mask(const row_block *block, bool in_shared,
                                        const uint32_t random[2], uint32_t number) {
    const row_arguments *launch = block->launch;
    const uint32_t column = event_column(launch->column_bits, random[0]);
    const row_entry entry =
        (in_shared ? shared_entries(block) : launch->program.row_entries)[column];
    const uint32_t threshold = (uint32_t)(entry >> 48);
    bool first = random[1] >> 16 < threshold;
    if (random[1] >> 16 == threshold) {
        first = wins_tie(launch->keys.others, 0, block->number, number,
                         launch->program.threshold_ends[column]);
    }
    const uint32_t mask = row_entry_effect(entry, !first);
    const uint32_t offset = mask * block->words;
    return load_row_mask(block,
                         in_shared ? shared_masks(block) + offset : global_mask(block, mask));
}

SHARED_INLINE void draw_row_events(const row_block *block, bool in_shared, uint32_t count) {
    const uint32_t shot_mask = row_block_shots(block) - 1;
    NO_UNROLL
    for (uint32_t pair = row_lane(); 2 * pair < count; pair += 32) {
        const philox_block random =
            philox_by_schedule(&block->launch->keys.event_schedule, pair, block->number);
        const narrow_row first = event_row_mask(block, in_shared, random.word, 2 * pair);
        const narrow_row second = event_row_mask(block, in_shared, random.word + 2, 2 * pair + 1);
        UNROLL
        for (uint32_t w = 0; w < block->words; w++) {
            flip_row_word(block, w, first.words[w], random.word[0] & shot_mask, true);
            flip_row_word(block, w, second.words[w], random.word[2] & shot_mask,
                          2 * pair + 1 < count);
        }
    }
}

/* Out of line, where its many registers do not burden the other paths. */
SHARED_FUNCTION void draw_row_skips(const row_arguments *launch, uint32_t words,
                                    uint64_t block_number) {
    const row_block own = warp_block(launch, words, block_number);
    const row_block *block = &own;
    const sampler_program *program = &block->launch->program;
    for (uint32_t number = row_lane(); number < program->segments->skips.count; number += 32) {
        skip_walk walk = {0, 0};
        uint32_t shot = 0;
        slot_effect effect = 0;
        while (skip_to_fault(program, &program->skips[number], number, block->launch->segment_key,
                             block->number, &walk, &shot, &effect)) {
            NO_UNROLL
            for (uint32_t w = 0; w < words; w++) {
                flip_row_word(block, w, global_mask(block, effect)[w], shot, true);
            }
        }
    }
}

/* Lanes have rows of their own here, so none is worth leaving out. */
SHARED_INLINE void flip_marked_rows(const row_block *block, narrow_row mask, uint32_t first_shot,
                                    uint32_t shots) {
    const uint32_t marked = 0 - bit_at(shots, row_lane());
    uint32_t *row = block->planes + first_shot + row_lane();
    UNROLL
    for (uint32_t plane = 0; plane < 2 * block->words;
         plane++, row += row_plane_pitch(block->words)) {
        atomic_xor32(row, (uint32_t)(mask.words[plane / 2] >> 32 * (plane % 2)) & marked);
    }
}

/* The thresholds and then the fair bits. Each lane draws a word of one of them, and the warp
 * applies one word at a time. */
SHARED_INLINE void draw_row_words(const row_block *block) {
    const sampler_program *program = &block->launch->program;
    const uint32_t thresholds = program->segments->thresholds.count;
    const uint32_t sources = thresholds + program->segments->fair.count;
    const uint32_t shot_words = row_block_shots(block) / 32;
    const uint64_t shot = row_block_start(block) + 32ULL * (row_lane() % shot_words);
    NO_UNROLL
    for (uint32_t first = 0; first < sources; first += 32 / shot_words) {
        const uint32_t own = first + row_lane() / shot_words;
        uint32_t shots = 0;
        slot_effect effect = 0;
        if (own < thresholds) {
            effect = program->thresholds[own].source.effect;
            shots = threshold_word(&program->thresholds[own], block->launch->segment_key, shot);
        } else if (own < sources) {
            effect = program->fair_effects[own - thresholds];
            shots = computed_fair_word(block->launch->keys.fair,
                                       fair_word_index(program, own - thresholds, shot));
        }
        NO_UNROLL
        for (uint32_t lane = 0; lane < 32 && first + lane / shot_words < sources;
             lane += shot_words) {
            const narrow_row mask =
                load_row_mask(block, global_mask(block, from_row_lane((uint32_t)effect, lane)));
            NO_UNROLL
            for (uint32_t word = 0; word < shot_words; word++) {
                flip_marked_rows(block, mask, 32 * word, from_row_lane(shots, lane + word));
            }
        }
    }
}

/* ---- Finished rows ---- */

SHARED_INLINE uint64_t take_row_bits(const row_block *block, uint32_t shot, uint32_t word) {
    const uint32_t low = take_word(row_plane(block, 2 * word) + shot);
    return low | (uint64_t)take_word(row_plane(block, 2 * word + 1) + shot) << 32;
}

/* The block's shots from `first` to before `first + count` are the request's. */
SHARED_INLINE index_range wanted_rows(const row_block *block) {
    const sample_request *request = &block->launch->request;
    const uint64_t start = row_block_start(block);
    const uint64_t left = request->first_shot + request->shots - start;
    const uint32_t first =
        start < request->first_shot ? (uint32_t)(request->first_shot - start) : 0;
    const index_range wanted = {
        first, (left < row_block_shots(block) ? (uint32_t)left : row_block_shots(block)) - first};
    return wanted;
}

SHARED_INLINE void store_rows(const row_block *block) {
    const sample_request *request = &block->launch->request;
    const index_range wanted = wanted_rows(block);
    const uint64_t origin = (row_block_start(block) - request->first_shot) * block->words;
    UNROLL_BY_FOUR
    for (uint32_t first = 0; first < row_block_shots(block) * block->words; first += 32) {
        const uint32_t i = first + row_lane();
        const uint64_t bits = take_row_bits(block, i / block->words, i % block->words);
        if (i / block->words - wanted.first < wanted.count) {
            ((uint64_t *)request->rows)[origin + i] = bits;
        }
    }
}

SHARED_INLINE void keep_rows(const row_block *block, narrow_row row, uint32_t shot,
                             uint32_t keeping_lanes) {
    const sample_request *request = &block->launch->request;
    const uint64_t first =
        row_lane() == 0 ? atomic_add64(request->tallies + SCREEN_KEPT, count_bits(keeping_lanes))
                        : 0;
    const uint64_t place =
        from_row_lane((uint32_t)first, 0) + count_bits(keeping_lanes & low_mask(row_lane()));
    if (bit_at(keeping_lanes, row_lane()) && place < request->capacity) {
        request->offsets[place] = (uint32_t)(row_block_start(block) + shot - request->first_shot);
        UNROLL
        for (uint32_t w = 0; w < block->words; w++) {
            ((uint64_t *)request->rows)[place * block->words + w] = row.words[w];
        }
    }
}

/* Returns how many of the lane's rows are quiet. */
SHARED_INLINE uint32_t screen_rows(const row_block *block) {
    const row_screen *screen = &block->launch->request.screen;
    const index_range wanted = wanted_rows(block);
    uint32_t quiet_rows = 0;
    NO_UNROLL
    for (uint32_t first = 0; first < row_block_shots(block); first += 32) {
        const uint32_t shot = first + row_lane();
        narrow_row row = {{0}};
        uint64_t any = 0, key = 0, keyed_misses = 0, keyless_misses = 0;
        UNROLL
        for (uint32_t w = 0; w < block->words; w++) {
            const uint64_t bits = row.words[w] = take_row_bits(block, shot, w);
            any |= bits;
            key |= bits & screen->key[w];
            keyed_misses |= (bits ^ screen->keyed.expected[w]) & screen->keyed.mask[w];
            keyless_misses |= (bits ^ screen->keyless.expected[w]) & screen->keyless.mask[w];
        }
        const bool passes =
            (shot - wanted.first < wanted.count) & ((key ? keyed_misses : keyless_misses) == 0);
        const bool quiet = screen->counts_quiet & (any == 0);
        quiet_rows += passes & quiet;
        const uint32_t keeping_lanes = warp_ballot(passes & !quiet);
        if (keeping_lanes) {
            keep_rows(block, row, shot, keeping_lanes);
        }
    }
    return quiet_rows;
}

/* ---- The kernels ---- */

SHARED_INLINE void draw_row_faults(const row_block *block, uint32_t events) {
    if (block->launch->shared_masks) {
        draw_row_events(block, true, events);
    } else {
        draw_row_events(block, false, events);
    }
    if (block->launch->has_other_faults) {
        if (block->launch->program.segments->skips.count > 0) {
            draw_row_skips(block->launch, block->words, block->number);
        }
        draw_row_words(block);
    }
}

SHARED_INLINE void sample_rows(const row_arguments *launch, uint32_t words) {
    const uint32_t warp = thread_index() / 32;
    const uint32_t all_warps = block_count() * launch->warps;
    row_block block = warp_block(
        launch, words, launch->first_block + (uint64_t)warp * block_count() + block_index());
    for (uint32_t i = row_lane(); i < row_bytes_per_warp(words) / sizeof(uint32_t); i += 32) {
        block.planes[i] = 0;
    }
    if (launch->shared_masks) {
        copy_row_tables(&block);
    }
    block_barrier();

    const program_place place = {0, 0, 0, 0, 0};
    uint32_t events = 0; /* each lane's is that of one of the warp's next 32 blocks */
    uint32_t quiet_rows = 0;
    NO_UNROLL
    for (uint32_t turn = 0; block.number < launch->end_block;
         turn = (turn + 1) % 32, block.number += all_warps) {
        if (turn == 0 && launch->has_events) {
            events = count_events(&launch->program, launch->program.segments, &launch->keys, &place,
                                  block.number + (uint64_t)row_lane() * all_warps);
        }
        draw_row_faults(&block, from_row_lane(events, turn));
        warp_barrier();
        if (launch->request.form == FORM_SCREENED) {
            quiet_rows += screen_rows(&block);
        } else {
            store_rows(&block);
        }
        warp_barrier();
    }
    const uint64_t warp_quiet_rows = sum_across_lanes(quiet_rows, 0);
    if (row_lane() == 0 && warp_quiet_rows > 0) {
        atomic_add64(launch->request.tallies + SCREEN_QUIET, warp_quiet_rows);
    }
}

KERNEL(rows_draw_1, row_arguments, 32 * ROW_MOST_WARPS, 1) {
    sample_rows(&arguments, 1);
}

KERNEL(rows_draw_2, row_arguments, 32 * ROW_MOST_WARPS, 1) {
    sample_rows(&arguments, 2);
}

KERNEL(rows_draw_3, row_arguments, 32 * ROW_MOST_WARPS, 1) {
    sample_rows(&arguments, 3);
}

KERNEL(rows_draw_4, row_arguments, 32 * ROW_MOST_WARPS, 1) {
    sample_rows(&arguments, 4);
}
