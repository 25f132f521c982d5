#include "backends/statevector/phase_tables.h"

#include "kernels/bits.h"
#include "support/complex_math.h"
#include "support/error.h"

enum {
    /* Merged tables stay within 16 KiB, to remain in the first-level cache. */
    MAX_TABLE_BITS = 10,
    /* On a small state, filling a large table would take longer than using it. */
    STATE_TO_TABLE_BITS = 12,
    MIN_MASKS = 3
};

void phase_tables_free(phase_tables *grouped) {
    free(grouped->tables.items);
    free(grouped->table_of_term.items);
}

static uint32_t find_mask(const phase_table *table, uint64_t mask) {
    uint32_t j = 0;
    while (j < table->mask_count && table->masks[j] != mask) {
        j++;
    }
    return j;
}

/* The masks that the term would add to the table, at most. */
static uint32_t missing_masks(const phase_table *table, const diagonal_term *term,
                              uint64_t common) {
    uint32_t missing = 0;
    for (uint32_t j = 0; j < term->width; j++) {
        const uint64_t mask = term->masks[j] & ~common;
        missing += mask && find_mask(table, mask) == table->mask_count;
    }
    return missing;
}

static prism_status place_term(phase_tables *grouped, size_t term_index, uint32_t most_masks) {
    const diagonal_term *term = &grouped->terms[term_index];
    size_t best = grouped->tables.count;
    uint32_t best_missing = UINT32_MAX;
    for (size_t t = 0; t < grouped->tables.count && best_missing > 0; t++) {
        const phase_table *table = &grouped->tables.items[t];
        const uint32_t missing = missing_masks(table, term, grouped->common_mask);
        if (missing < best_missing && (!missing || table->mask_count + missing <= most_masks)) {
            best = t;
            best_missing = missing;
        }
    }
    if (best == grouped->tables.count) {
        TRY(ARRAY_PUSH(&grouped->tables, (phase_table){0}));
    }
    phase_table *table = &grouped->tables.items[best];
    for (uint32_t j = 0; j < term->width; j++) {
        const uint64_t mask = term->masks[j] & ~grouped->common_mask;
        if (mask && find_mask(table, mask) == table->mask_count) {
            table->masks[table->mask_count++] = mask;
            table->reads |= mask;
        }
    }
    grouped->table_of_term.items[term_index] = (uint32_t)best;
    return PRISM_OK;
}

prism_status phase_tables_group(phase_tables *grouped, const plan_pass *pass, const plan_step *step,
                                const table_shape *shape) {
    grouped->tables.count = grouped->table_of_term.count = 0;
    if (step->term_count == 0) {
        return PRISM_OK;
    }
    grouped->shape = *shape;
    grouped->common_mask = move_bits(low_mask(shape->common_count), shape->common);
    grouped->terms = pass->terms.items + step->first_term;
    TRY(ARRAY_RESERVE(&grouped->table_of_term, step->term_count));
    grouped->table_of_term.count = step->term_count;

    const int affordable = (int)count_bits(pass->live_after) - STATE_TO_TABLE_BITS;
    const int masks =
        (affordable < MAX_TABLE_BITS ? affordable : MAX_TABLE_BITS) - (int)shape->common_count;
    for (int varying = 1; varying >= 0; varying--) {
        for (size_t i = 0; i < step->term_count; i++) {
            if (((term_reads(&grouped->terms[i]) & shape->varying) != 0) == varying) {
                TRY(place_term(grouped, i, masks > MIN_MASKS ? (uint32_t)masks : MIN_MASKS));
            }
        }
    }
    return PRISM_OK;
}

uint32_t phase_table_index(const phase_tables *grouped, size_t table, uint64_t amplitude_index) {
    const table_shape *shape = &grouped->shape;
    const phase_table *own = &grouped->tables.items[table];
    return pick_bits(amplitude_index, shape->common, shape->common_count) |
           pick_parities(amplitude_index, own->masks, own->mask_count) << shape->common_count;
}

/* Rewrites the term's masks to apply to the table's index, and returns their union. */
static uint64_t localise(const phase_tables *grouped, size_t table, diagonal_term *term) {
    const table_shape *shape = &grouped->shape;
    uint64_t all = 0;
    for (uint32_t j = 0; j < term->width; j++) {
        const uint64_t rest = term->masks[j] & ~grouped->common_mask;
        term->masks[j] = pick_bits(term->masks[j], shape->common, shape->common_count);
        if (rest) {
            term->masks[j] |=
                bit_mask(shape->common_count + find_mask(&grouped->tables.items[table], rest));
        }
        all |= term->masks[j];
    }
    return all;
}

/* Doubles the table a mask at a time, and multiplies each term in as soon as it fits. */
void phase_table_fill(const phase_tables *grouped, size_t table, prism_complex *entries) {
    const size_t first_length = bit_mask(grouped->shape.common_count);
    for (size_t i = 0; i < first_length; i++) {
        entries[i] = (prism_complex){1, 0};
    }
    for (size_t length = first_length; length <= phase_table_length(grouped, table); length *= 2) {
        const size_t done = length == first_length ? 0 : length / 2;
        memcpy(entries + done, entries, done * sizeof *entries);
        for (size_t t = 0; t < grouped->table_of_term.count; t++) {
            if (grouped->table_of_term.items[t] != table) {
                continue;
            }
            diagonal_term term = grouped->terms[t];
            const uint64_t reads = localise(grouped, table, &term);
            for (size_t i = 0; i < length && reads >= done && reads < length; i++) {
                const size_t entry = pick_parities(i, term.masks, term.width);
                entries[i] = complex_product(entries[i], term.entries[entry * term.stride]);
            }
        }
    }
}
