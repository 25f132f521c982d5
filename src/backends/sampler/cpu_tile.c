/* A tile of slots on the CPU. */
#include "backends/sampler/cpu_faults.h"

/* ---- Faults ---- */

SHARED_INLINE void slot_xor_with(tile_slot *slot, const tile_slot *bits) {
    EACH_VECTOR (v) {
        slot->vectors[v] ^= bits->vectors[v];
    }
}

SHARED_INLINE void flip_shots(const cpu_tile *tile, slot_effect effect, const tile_slot *shots) {
    if (!effect_is_list(effect)) {
        for (; effect; effect >>= EFFECT_SLOT_BITS) {
            slot_xor_with(&tile->slots[effect_slot(effect, 0)], shots);
        }
        return;
    }
    const list_part *part = tile->program->lists + (uint32_t)effect;
    do {
        for (int j = 0; j < 4; j++) {
            slot_xor_with(&tile->slots[part->slots[j] & ~LIST_GOES_ON], shots);
        }
    } while (part++->slots[3] & LIST_GOES_ON);
}

/* Flipping SLOT_NONE is cheaper than a branch on the effect's length. */
SHARED_INLINE void flip_listed(tile_slot *slots, const list_part *part, uint32_t shot) {
    do {
        for (int j = 0; j < 4; j++) {
            slots[part->slots[j] & ~LIST_GOES_ON].words[shot / 32] ^= 1U << shot % 32;
        }
    } while (part++->slots[3] & LIST_GOES_ON);
}

SHARED_INLINE void flip_four(tile_slot *slots, slot_effect effect, uint32_t shot) {
    for (uint32_t j = 0; j < 4; j++) {
        slots[effect_slot(effect, j)].words[shot / 32] ^= 1U << shot % 32;
    }
}

static void apply_events(const cpu_tile *tile, event_run *run) {
    const alias_entry *entries = tile->program->entries + tile->segment->first_entry;
    const list_part *lists = tile->program->lists;
    tile_slot *slots = tile->slots;
    const uint32_t column_bits = tile->segment->column_bits;
    const uint32_t shot_mask = (uint32_t)low_mask(tile->program->block_bits);
    const uint32_t length = run->length;
    const uint64_t *events = run->events;
    memset(run->events + length, 0, AHEAD * sizeof *events);
    for (uint32_t e = 0; e < AHEAD; e++) {
        __builtin_prefetch(&entries[event_column(column_bits, (uint32_t)events[e])]);
    }
    /* Long effects are set aside as their place and shot, with no branch to mispredict. */
    uint64_t listed[RUN_EVENTS];
    uint32_t listed_count = 0;
    for (uint32_t e = 0; e < length; e++) {
        __builtin_prefetch(&entries[event_column(column_bits, (uint32_t)events[e + AHEAD])]);
        const uint64_t event = events[e];
        const uint32_t column = event_column(column_bits, (uint32_t)event);
        const uint32_t threshold = entry_threshold(entries[column]);
        bool second = event >> 48 > threshold;
        if (__builtin_expect(event >> 48 == threshold, 0)) {
            second = !event_wins_tie(tile, run, e, column);
        }
        const slot_effect effect = entries[column].effects[second];
        const uint32_t shot = (uint16_t)(event >> 32) + ((uint32_t)event & shot_mask);
        listed[listed_count] = effect << 32 | shot;
        listed_count += effect_is_list(effect);
        flip_four(slots, effect & ((uint64_t)effect_is_list(effect) - 1), shot);
    }
    for (uint32_t i = 0; i < listed_count && i < AHEAD; i++) {
        __builtin_prefetch(lists + (listed[i] >> 32));
    }
    for (uint32_t i = 0; i < listed_count; i++) {
        __builtin_prefetch(lists + (listed[i + AHEAD < listed_count ? i + AHEAD : i] >> 32));
        flip_listed(slots, lists + (listed[i] >> 32), (uint32_t)listed[i]);
    }
    run->length = 0;
}

SHARED_INLINE void flip_shot(const cpu_tile *tile, slot_effect effect, uint32_t shot) {
    if (effect_is_list(effect)) {
        flip_listed(tile->slots, tile->program->lists + (uint32_t)effect, shot);
    } else {
        flip_four(tile->slots, effect, shot);
    }
}

SHARED_INLINE tile_slot take_slot(tile_slot *slot) {
    const tile_slot bits = *slot;
    *slot = (tile_slot){0};
    return bits;
}

static void pass_relays_on(const cpu_tile *shared_tile) {
    const cpu_tile tile = {.program = shared_tile->program, .slots = shared_tile->slots};
    const index_range levels = shared_tile->segment->levels;
    if (levels.count == 0) {
        return;
    }
    const index_range *first = &tile.program->levels[levels.first];
    const index_range *last = first + levels.count - 1;
    const relay_step *end = tile.program->relays + last->first + last->count;
    for (const relay_step *relay = tile.program->relays + first->first; relay < end; relay++) {
        const tile_slot shots = take_slot(&tile.slots[relay->slot]);
        flip_shots(&tile, relay->targets, &shots);
    }
}

/* ---- Emitting ---- */

/* Word i of a row's 32 outputs ends up with shot 32 w + i in its lane w. */
static void transpose_outputs(const cpu_tile *tile, uint32_t row_word, tile_slot transposed[32]) {
    const uint32_t first_output = tile->place.first_output;
    const uint32_t own = outputs_in_word(first_output, tile->segment->outputs, row_word);
    const uint32_t reference =
        tile->request->reference ? tile->request->reference[row_word] & own : 0;
    tile_slot *slots = transposed;
    if (own == UINT32_MAX && first_output % 32 == 0) {
        slots = &tile->slots[output_slot(tile->segment, 32 * row_word - first_output)];
    } else {
        for (uint32_t j = 0; j < 32; j++) {
            slots[j] = bit_at(own, j) ? take_slot(&tile->slots[output_slot(
                                            tile->segment, 32 * row_word + j - first_output)])
                                      : (tile_slot){0};
        }
    }
    for (int v = 0; v < SLOT_VECTORS; v++) {
        shot_bits bits[32];
#pragma GCC unroll 32
        for (int j = 0; j < 32; j++) {
            bits[j] = slots[j].vectors[v];
            slots[j].vectors[v] = (shot_bits){0};
        }
        transpose_32x32(bits);
#pragma GCC unroll 32
        for (int i = 0; i < 32; i++) {
            transposed[i].vectors[v] = bits[i] ^ reference;
        }
    }
}

/* Words of a row that are written together. */
enum { GROUP = 4 };

typedef uint32_t word_quad __attribute__((vector_size(16), may_alias));

/* Transposes words four by four, so that each store writes 16 bytes of one shot. */
static void write_word_groups(tile_slot transposed[GROUP][32], uint32_t *rows, size_t stride) {
    for (size_t w = 0; w < FAIR_WORDS; w += GROUP) {
        for (size_t i = 0; i < 32; i++) {
            word_quad in[GROUP];
            for (int k = 0; k < GROUP; k++) {
                in[k] = *(const word_quad *)&transposed[k][i].words[w];
            }
            const word_quad mixed[GROUP] = {{in[0][0], in[1][0], in[0][1], in[1][1]},
                                            {in[2][0], in[3][0], in[2][1], in[3][1]},
                                            {in[0][2], in[1][2], in[0][3], in[1][3]},
                                            {in[2][2], in[3][2], in[2][3], in[3][3]}};
#pragma GCC unroll 4
            for (size_t k = 0; k < GROUP; k++) {
                const word_quad a = mixed[k / 2 * 2];
                const word_quad b = mixed[k / 2 * 2 + 1];
                const size_t first = k % 2 * 2;
                const word_quad out = {a[first], a[first + 1], b[first], b[first + 1]};
                uint32_t *row = rows + (32 * (w + k) + i) * stride;
                memcpy(row, &out, sizeof out);
                /* Long rows are too far apart for the hardware to fetch their next lines. */
                /* NOLINTNEXTLINE(performance-no-int-to-ptr): the line may be past the end */
                __builtin_prefetch((const char *)((uintptr_t)row + 64), 1, 2);
            }
        }
    }
}

static void emit_shot_major(const cpu_tile *tile) {
    const sample_request *request = tile->request;
    const size_t stride = request->stride;
    const uint32_t first_output = tile->place.first_output;
    const uint32_t end = (first_output + tile->segment->outputs - 1) / 32 + 1;
    for (uint32_t row_word = first_output / 32; row_word < end;) {
        const bool begun = 32 * row_word < first_output; /* by an earlier segment */
        const uint32_t count = tile->all_wanted && !begun && end - row_word >= GROUP ? GROUP : 1;
        tile_slot transposed[GROUP][32];
        for (uint32_t k = 0; k < count; k++) {
            transpose_outputs(tile, row_word + k, transposed[k]);
        }
        const size_t origin = (tile->first_shot - request->first_shot) * stride + row_word;
        row_word += count;
        if (count == GROUP) {
            write_word_groups(transposed, request->rows + origin, stride);
            continue;
        }
        for (size_t w = 0; w < FAIR_WORDS; w++) {
            for (uint64_t shots = tile->wanted.words[w]; shots;) {
                const uint32_t i = pop_bit(&shots);
                uint32_t *word = &request->rows[origin + (32 * w + i) * stride];
                *word = transposed[0][i].words[w] | (begun ? *word : 0);
            }
        }
    }
}

/* Takes one of the segment's outputs, as the request wants it. */
SHARED_INLINE tile_slot take_output(const cpu_tile *tile, uint32_t output) {
    const uint32_t inverted =
        0 - (uint32_t)output_has_bit(tile->request->reference, tile->place.first_output + output);
    tile_slot bits = take_slot(&tile->slots[output_slot(tile->segment, output)]);
    EACH_VECTOR (v) {
        bits.vectors[v] = (bits.vectors[v] ^ inverted) & tile->wanted.vectors[v];
    }
    return bits;
}

static void emit_output_major(const cpu_tile *tile) {
    const sample_request *request = tile->request;
    for (uint32_t i = 0; i < tile->segment->outputs; i++) {
        const uint32_t output = tile->place.first_output + i;
        const tile_slot bits = take_output(tile, i);
        if (tile->all_wanted && !rows_are_shifted(request)) {
            memcpy(request->rows + output * request->stride +
                       (tile->first_shot - request->first_shot) / 32,
                   &bits, sizeof bits);
            continue;
        }
        for (uint32_t w = 0; w < FAIR_WORDS; w++) {
            write_output_word(request, output, tile->first_shot + 32ULL * w, tile->wanted.words[w],
                              bits.words[w]);
        }
    }
}

static void emit_tally(const cpu_tile *tile) {
    const sample_request request = *tile->request;
    for (uint32_t i = 0; i < tile->segment->outputs; i++) {
        const uint32_t output = tile->place.first_output + i;
        tile_slot bits = take_output(tile, i);
        const uint32_t observable = 0 - (uint32_t)(output >= request.first_observable);
        tile_slot *marks = &tile->slots[mark_for_output(&request, output)];
        EACH_VECTOR (v) {
            bits.vectors[v] &= ~(tile->slots[SLOT_DISCARDED].vectors[v] & observable);
            marks->vectors[v] |= bits.vectors[v];
        }
        if (output >= request.first_counted) {
            request.tallies[TALLY_ONES + (output - request.first_counted)] += count_shots(bits);
        }
    }
}

void ISA_KERNEL(const sampler_program *program, const sample_request *request,
                const sampler_keys *keys, uint64_t first_shot, void *slots) {
    cpu_tile tile = {.program = program,
                     .request = request,
                     .keys = keys,
                     .slots = slots,
                     .first_shot = first_shot};
    find_wanted_shots(&tile);

    uint64_t repetitions_left[PROGRAM_MAX_LOOP_DEPTH] = {0};
    for (; tile.place.segment < program->segment_count;
         program_advance(program, &tile.place, repetitions_left)) {
        tile.segment = &program->segments[tile.place.segment];
        draw_faults(&tile, NULL);
        pass_relays_on(&tile);
        if (request->form == FORM_TALLY) {
            emit_tally(&tile);
        } else if (request->form == FORM_OUTPUT_MAJOR) {
            emit_output_major(&tile);
        } else if (tile.segment->outputs > 0) {
            emit_shot_major(&tile);
        }
    }
    if (request->form == FORM_TALLY) {
        request->tallies[TALLY_DISCARDED] += count_shots(take_slot(&tile.slots[SLOT_DISCARDED]));
        request->tallies[TALLY_ERRORS] += count_shots(take_slot(&tile.slots[SLOT_FAILED]));
    }
}
