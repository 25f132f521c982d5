/* A tile of finished rows on the CPU, in the form that a request asks for. */
#include "backends/sampler/cpu_words.h"
#include "kernels/rows_emit.h"

typedef struct row_tile {
    const sample_request *request;
    const row_half *halves;
    size_t row_halves;
    uint64_t place; /* of its first row in the request */
    uint32_t count, outputs;
} row_tile;

SHARED_INLINE void copy_shots(row_tile tile, uint32_t words) {
    const size_t stride = tile.request->stride;
    const uint32_t *reference = tile.request->reference;
    const uint32_t last = words - 1;
    const uint32_t last_reference = reference_word(tile.request, last);
    const uint32_t last_outputs = outputs_before(tile.outputs, last);
    uint32_t *restrict shots = tile.request->rows + tile.place * stride;
    for (size_t row = 0; row < tile.count; row++) {
        const row_half *from = tile.halves + row * tile.row_halves;
        uint32_t *to = shots + row * stride;
        for (uint32_t word = 0; word < last; word++) {
            to[word] = from[word] ^ (reference ? reference[word] : 0);
        }
        to[last] = (from[last] ^ last_reference) & last_outputs;
    }
}

static void emit_shots(const row_tile *tile) {
    const uint32_t words = (tile->outputs + 31) / 32;
    if (words == 1) {
        copy_shots(*tile, 1);
    } else if (words == 2) {
        copy_shots(*tile, 2);
    } else {
        copy_shots(*tile, words);
    }
}

/* Slot j gets output j of the word, with zeros after the tile's last row. */
static void gather_outputs(const row_tile *tile, uint32_t word, tile_slot slots[32]) {
    const uint32_t reference = reference_word(tile->request, word);
    const size_t row_halves = tile->row_halves;
    const row_half *halves = tile->halves + word;
    const size_t whole_words = tile->count / 32;
    for (size_t w = 0; w < whole_words; w++) {
        UNROLL
        for (size_t i = 0; i < 32; i++) {
            slots[i].words[w] = halves[(32 * w + i) * row_halves];
        }
    }
    for (size_t row = 32 * whole_words; row < CPU_TILE_SHOTS; row++) {
        slots[row % 32].words[row / 32] = row < tile->count ? halves[row * row_halves] : reference;
    }
    for (int v = 0; v < SLOT_VECTORS; v++) {
        shot_bits bits[32];
#pragma GCC unroll 32
        for (int i = 0; i < 32; i++) {
            bits[i] = slots[i].vectors[v] ^ reference;
        }
        transpose_32x32(bits);
#pragma GCC unroll 32
        for (int j = 0; j < 32; j++) {
            slots[j].vectors[v] = bits[j];
        }
    }
}

static void emit_outputs(const row_tile *tile) {
    tile_slot slots[32];
    for (uint32_t output = 0; output < tile->outputs; output++) {
        if (output % 32 == 0) {
            gather_outputs(tile, output / 32, slots);
        }
        uint32_t *to = tile->request->rows + output * tile->request->stride + tile->place / 32;
        if (tile->count == CPU_TILE_SHOTS) {
            memcpy(to, &slots[output % 32], sizeof *slots);
        } else {
            memcpy(to, &slots[output % 32], (tile->count + 31) / 32 * sizeof *to);
        }
    }
}

/* Returns the shots that the stage marks, among those not `left_out`. */
static tile_slot tally_outputs(const row_tile *tile, bool observables, const tile_slot *left_out) {
    const sample_request *request = tile->request;
    const tally_stage stage = tally_stage_for(request, tile->outputs, observables);
    tile_slot marked = {0};
    tile_slot slots[32];
    for (uint32_t word = stage.first_word; word < stage.end_word; word++) {
        const tally_masks masks = tally_masks_for(request, tile->outputs, stage, word);
        uint64_t needed = masks.counted | masks.marking;
        if (needed) {
            gather_outputs(tile, word, slots);
        }
        while (needed) {
            const uint32_t j = pop_bit(&needed);
            tile_slot shots;
            EACH_VECTOR (v) {
                shots.vectors[v] = slots[j].vectors[v] & ~left_out->vectors[v];
                marked.vectors[v] |= shots.vectors[v] & (0 - bit_at(masks.marking, j));
            }
            if (bit_at(masks.counted, j)) {
                request->tallies[TALLY_ONES + (32 * word + j - request->first_counted)] +=
                    count_shots(shots);
            }
        }
    }
    return marked;
}

void ISA_KERNEL(const shot_rows *rows, uint32_t outputs, const sample_request *request,
                uint64_t first_row) {
    const uint64_t left = rows->count - first_row;
    const row_tile tile = {.request = request,
                           .halves = halves_of_row(rows, first_row),
                           .row_halves = 2 * (size_t)rows->row_words,
                           .place = place_in_request(rows, request, first_row),
                           .count = left < CPU_TILE_SHOTS ? (uint32_t)left : CPU_TILE_SHOTS,
                           .outputs = outputs};
    if (request->form == FORM_SHOT_MAJOR) {
        emit_shots(&tile);
    } else if (request->form == FORM_OUTPUT_MAJOR) {
        emit_outputs(&tile);
    } else {
        const tile_slot discarded = tally_outputs(&tile, false, &(tile_slot){0});
        request->tallies[TALLY_DISCARDED] += count_shots(discarded);
        request->tallies[TALLY_ERRORS] += count_shots(tally_outputs(&tile, true, &discarded));
    }
}
