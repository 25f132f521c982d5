/* Tiles of rows on the CPU. Rows are padded as their masks are, and each hot loop is built once for
 * each width. */
#include "backends/sampler/cpu_faults.h"
#include "backends/sampler/plan.h"

/* A request's rows need not be aligned. */
typedef uint64_t row_word __attribute__((aligned(4), may_alias));
typedef uint64_t row_pair __attribute__((vector_size(16), aligned(4), may_alias));
typedef uint64_t row_quad __attribute__((vector_size(32), aligned(4), may_alias));
typedef shot_bits row_vector __attribute__((aligned(4)));

/* Calls `function` with the arguments and then the padded width, as a constant. */
#define BY_PADDED_WIDTH(tile, function, ...)                                                       \
    ((tile)->program->row_words == 1   ? function(__VA_ARGS__, 1)                                  \
     : (tile)->program->row_words == 2 ? function(__VA_ARGS__, 2)                                  \
                                       : function(__VA_ARGS__, 4))

/* ---- Faults ---- */

SHARED_INLINE void flip_row(uint64_t *row, const uint64_t *mask, uint32_t width) {
    if (width == 1) {
        *(row_word *)row ^= *mask;
    } else if (width == 2) {
        *(row_pair *)row ^= *(const row_pair *)mask;
    } else {
        *(row_quad *)row ^= *(const row_quad *)mask;
    }
}

SHARED_INLINE const uint64_t *mask_of(const cpu_tile *tile, slot_effect effect) {
    return tile->program->row_masks + effect * padded_row_words(tile->program->row_words);
}

SHARED_INLINE void flip_shot(const cpu_tile *tile, slot_effect effect, uint32_t shot) {
    const uint32_t width = padded_row_words(tile->program->row_words);
    flip_row(tile->rows + (size_t)shot * width, mask_of(tile, effect), width);
}

/* Each event's entry, which then gives way to its mask and row, in words from the first. */
typedef union event_places {
    row_entry entries[RUN_EVENTS];
    word_vector vectors[RUN_EVENTS / VECTOR_WORDS];
    struct {
        uint32_t mask, row;
    } events[RUN_EVENTS];
} event_places;

static void settle_ties(const cpu_tile *tile, const event_run *run, uint32_t first, uint64_t tied,
                        event_places *places) {
    while (tied) {
        const uint32_t e = first + pop_bit(&tied);
        const uint32_t column = event_column(tile->segment->column_bits, (uint32_t)run->events[e]);
        if (e < run->length) {
            places->events[e].mask = padded_row_words(tile->program->row_words) *
                                     row_entry_effect(tile->program->row_entries[column],
                                                      !event_wins_tie(tile, run, e, column));
        }
    }
}

/* Reads the whole of the run's last vector. */
SHARED_INLINE void find_event_places(const cpu_tile *tile, const event_run *run,
                                     event_places *places, uint32_t width) {
    const row_entry *table = tile->program->row_entries;
    const uint32_t column_shift = 32 - tile->segment->column_bits;
    const size_t length = ((size_t)run->length + VECTOR_WORDS - 1) / VECTOR_WORDS * VECTOR_WORDS;
#pragma GCC unroll 8
    for (size_t e = 0; e < length; e++) {
        places->entries[e] = table[(run->events[e] & UINT32_MAX) >> column_shift];
    }
    for (size_t first = 0; first < length; first += VECTOR_WORDS) {
        word_vector events;
        memcpy(&events, run->events + first, sizeof events);
        const word_vector entries = places->vectors[first / VECTOR_WORDS];
        const word_vector margin = (entries >> 48) - (events >> 48);
        const word_vector second = 0 - (margin >> 63);
        const word_vector effects = ((entries >> ROW_EFFECT_BITS & second) | (entries & ~second)) &
                                    low_mask(ROW_EFFECT_BITS);
        const word_vector shots = (events & (uint64_t)UINT16_MAX << 32) |
                                  (events & low_mask(row_block_bits(width))) << 32;
        places->vectors[first / VECTOR_WORDS] = (effects | shots) << width / 2;
        if (__builtin_expect(vector_zero_words(margin) != 0, 0)) {
            settle_ties(tile, run, (uint32_t)first, vector_zero_words(margin), places);
        }
    }
}

SHARED_INLINE void flip_event_rows(const cpu_tile *tile, const event_run *run, uint32_t width) {
    event_places places;
    find_event_places(tile, run, &places, width);
    const uint64_t *masks = tile->program->row_masks;
    uint64_t *rows = tile->rows;
    const size_t length = run->length;
#pragma GCC unroll 4
    for (size_t e = 0; e < length; e++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): set as vectors */
        flip_row(rows + places.events[e].row, masks + places.events[e].mask, width);
    }
}

static void apply_events(const cpu_tile *tile, event_run *run) {
    memset(run->events + run->length, 0, sizeof(word_vector));
    BY_PADDED_WIDTH(tile, flip_event_rows, tile, run);
    run->length = 0;
}

/* Each lane tests the bit of the shot whose row it holds a part of. */
SHARED_INLINE void flip_marked_rows(uint64_t *rows, const uint64_t *mask, const tile_slot *shots,
                                    uint32_t width) {
    enum { MOST_PARTS = (NARROW_ROW_WORDS + VECTOR_WORDS - 1) / VECTOR_WORDS };
    const uint32_t parts = (width + VECTOR_WORDS - 1) / VECTOR_WORDS; /* vectors in a row */
    const uint32_t step = parts * VECTOR_WORDS / width;               /* rows in a vector */
    union {
        uint64_t words[MOST_PARTS * VECTOR_WORDS];
        shot_bits vectors[MOST_PARTS];
    } repeated, first_bits;
    for (uint32_t i = 0; i < MOST_PARTS * VECTOR_WORDS; i++) {
        repeated.words[i] = mask[i % width];
        first_bits.words[i] = 0x100000001ULL << i / width;
    }
    row_vector *vector = (row_vector *)rows;
    for (uint32_t w = 0; w < FAIR_WORDS; w++) {
        const shot_bits marked = (shot_bits){0} + shots->words[w];
        UNROLL
        for (uint32_t shot = 0; shot < 32; shot += step) {
            const shot_bits unmarked = (shot_bits)((marked & first_bits.vectors[0] << shot) == 0);
            for (uint32_t part = 0; part < parts; part++) {
                *vector++ ^= repeated.vectors[part] & ~unmarked;
            }
        }
    }
}

SHARED_INLINE void flip_shots(const cpu_tile *tile, slot_effect effect, const tile_slot *shots) {
    BY_PADDED_WIDTH(tile, flip_marked_rows, tile->rows, mask_of(tile, effect), shots);
}

/* Those of all the blocks among PLAN_TILE_SHOTS shots, and perhaps of some more. */
static void count_block_events(const cpu_tile *tile, uint64_t first_shot, uint32_t *counts) {
    const uint32_t block_bits = tile->program->block_bits;
    const uint32_t blocks = (uint32_t)PLAN_TILE_SHOTS >> block_bits;
    for (uint32_t first = 0; first < blocks; first += BATCH_BLOCKS) {
        philox_batch batch = {counters_from(event_count_counter(&tile->place), false),
                              counters_from((first_shot >> block_bits) + first, true)};
        philox_in_place(tile->keys->events, &batch);
        for (uint32_t i = 0; i < BATCH_BLOCKS && first + i < blocks; i++) {
            counts[first + i] = event_count_for(tile->program, tile->segment, batch.low.words[i]);
        }
    }
}

/* ---- Finished rows ---- */

/* Copies the marked rows, without their padding, to the request's rows from `place` on. */
static void copy_rows(const cpu_tile *tile, const tile_slot *marked, uint64_t place, uint64_t end,
                      uint32_t *offsets) {
    const size_t words = tile->program->row_words;
    const uint64_t first_offset = tile->first_shot - tile->request->first_shot;
    row_word *to = (row_word *)tile->request->rows;
    for (uint32_t pair = 0; pair < FAIR_WORDS / 2; pair++) {
        for (uint64_t shots = marked->pairs[pair]; shots && place < end; place++) {
            const size_t shot = 64 * pair + pop_bit(&shots);
            const uint64_t *row = tile->rows + shot * padded_row_words((uint32_t)words);
            for (size_t w = 0; w < NARROW_ROW_WORDS; w++) {
                if (w < words) {
                    to[place * words + w] = row[w];
                }
            }
            if (offsets) {
                offsets[place] = (uint32_t)(first_offset + shot);
            }
        }
    }
}

/* Vector w gets word w of each of the VECTOR_WORDS rows. */
SHARED_INLINE void load_row_words(const word_vector *rows, word_vector words[NARROW_ROW_WORDS],
                                  uint32_t width) {
    if (width == 1) {
        words[0] = rows[0];
    } else if (width == 2) {
        vector_deinterleave(rows[0], rows[1], &words[0], &words[1]);
    } else {
        word_vector even[2], odd[2];
        vector_deinterleave(rows[0], rows[1], &even[0], &odd[0]);
        vector_deinterleave(rows[2], rows[3], &even[1], &odd[1]);
        vector_deinterleave(even[0], even[1], &words[0], &words[2]);
        vector_deinterleave(odd[0], odd[1], &words[1], &words[3]);
    }
}

SHARED_INLINE void test_rows(const cpu_tile *tile, tile_slot *passing, tile_slot *zero,
                             uint32_t count) {
    const row_screen screen = tile->request->screen;
    const word_vector *rows = (const word_vector *)tile->rows;
    for (uint32_t pair = 0; pair < FAIR_WORDS / 2; pair++) {
        uint64_t passes = 0, zeros = 0;
#pragma GCC unroll 8
        for (uint32_t shot = 0; shot < 64; shot += VECTOR_WORDS, rows += padded_row_words(count)) {
            word_vector words[NARROW_ROW_WORDS];
            load_row_words(rows, words, padded_row_words(count));
            word_vector any = {0}, key = {0}, keyed_misses = {0}, keyless_misses = {0};
            for (uint32_t w = 0; w < count; w++) {
                any |= words[w];
                key |= words[w] & screen.key[w];
                keyed_misses |= (words[w] ^ screen.keyed.expected[w]) & screen.keyed.mask[w];
                keyless_misses |= (words[w] ^ screen.keyless.expected[w]) & screen.keyless.mask[w];
            }
            const word_vector keyless = (word_vector)(key == 0);
            passes |= (uint64_t)vector_zero_words(keyed_misses | (keyless_misses & keyless))
                      << shot;
            zeros |= (uint64_t)vector_zero_words(any) << shot;
        }
        passing->pairs[pair] = passes & tile->wanted.pairs[pair];
        zero->pairs[pair] = screen.counts_quiet ? zeros : 0;
    }
}

static void screen_tile(const cpu_tile *tile, atomic_uint_fast64_t *all_kept) {
    const sample_request *request = tile->request;
    tile_slot kept, quiet;
    if (tile->program->row_words == 3) {
        test_rows(tile, &kept, &quiet, 3);
    } else {
        BY_PADDED_WIDTH(tile, test_rows, tile, &kept, &quiet);
    }
    EACH_VECTOR (v) {
        quiet.vectors[v] &= kept.vectors[v];
        kept.vectors[v] ^= quiet.vectors[v];
    }
    const uint32_t kept_count = count_shots(kept);
    add_screen_tallies(request->tallies, count_shots(tile->wanted), count_shots(quiet), kept_count);
    if (kept_count > 0) {
        copy_rows(tile, &kept,
                  atomic_fetch_add_explicit(all_kept, kept_count, memory_order_relaxed),
                  request->capacity, request->offsets);
    }
}

void ISA_KERNEL(const sampler_program *program, const sample_request *request,
                const sampler_keys *keys, uint64_t first_shot, atomic_uint_fast64_t *kept) {
    _Alignas(word_vector) uint64_t scratch[CPU_TILE_SHOTS * NARROW_ROW_WORDS];
    uint32_t event_counts[PLAN_TILE_SHOTS / 32];
    cpu_tile tile = {
        .program = program, .request = request, .keys = keys, .segment = program->segments};
    if (tile.segment->has_events) {
        count_block_events(&tile, first_shot, event_counts);
    }
    const uint32_t width = padded_row_words(program->row_words);
    for (uint32_t shot = 0; shot < PLAN_TILE_SHOTS; shot += CPU_TILE_SHOTS) {
        tile.first_shot = first_shot + shot;
        find_wanted_shots(&tile);
        if (count_shots(tile.wanted) == 0) {
            continue;
        }
        const uint64_t place =
            tile.first_shot > request->first_shot ? tile.first_shot - request->first_shot : 0;
        const bool screened = request->form == FORM_SCREENED;
        const bool in_place = !screened && tile.all_wanted && width == program->row_words;
        tile.rows = in_place ? (uint64_t *)request->rows + place * width : scratch;
        memset(tile.rows, 0, sizeof(uint64_t) * CPU_TILE_SHOTS * width);
        draw_faults(&tile, event_counts + (shot >> program->block_bits));
        if (screened) {
            screen_tile(&tile, kept);
        } else if (!in_place) {
            copy_rows(&tile, &tile.wanted, place, request->shots, NULL);
        }
    }
}
