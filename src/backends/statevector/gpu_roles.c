#include "backends/statevector/gpu_roles.h"

#include "kernels/bits.h"

enum { AMPLITUDE_BYTES = 16, BANK_BITS = 3, BANK_VECTORS = 1 << BANK_BITS };

/* The set of bank vectors that some tile bits span, one bit for each. */
static const uint32_t EMPTY_SPAN = 1;

static uint32_t span_with(uint32_t span, uint32_t vector) {
    uint32_t grown = span;
    for (uint32_t member = 0; member < BANK_VECTORS; member++) {
        grown |= bit_at(span, member) << (member ^ vector);
    }
    return grown;
}

static uint32_t bank_vector(const tile_swizzle *swizzle, uint32_t position) {
    return swizzle->offset[position] / AMPLITUDE_BYTES % BANK_VECTORS;
}

/* The three lowest positions, which the load spreads over lanes, keep the unit vectors. Those that
 * the store brings low choose next. Each takes the least used vector that it can. */
tile_swizzle swizzle_for_pass(const plan_pass *pass) {
    tile_swizzle swizzle = {.tile = pass->tile};
    uint32_t uses[BANK_VECTORS] = {0};
    uint32_t store_span = EMPTY_SPAN;
    for (uint32_t position = 0; position < BANK_BITS; position++) {
        swizzle.offset[position] = AMPLITUDE_BYTES << position;
        uses[1U << position]++;
        if (pass->destination[position] < BANK_BITS) {
            store_span = span_with(store_span, 1U << position);
        }
    }
    uint32_t row_bit = BANK_BITS;
    for (int coming_low = 1; coming_low >= 0; coming_low--) {
        for (uint64_t rest = pass->tile & ~low_mask(BANK_BITS); rest;) {
            const uint32_t position = pop_bit(&rest);
            if ((pass->destination[position] < BANK_BITS) != coming_low) {
                continue;
            }
            const uint32_t barred = coming_low ? store_span : EMPTY_SPAN;
            uint32_t best = 0;
            for (uint32_t vector = BANK_VECTORS - 1; vector > 0; vector--) {
                if (!bit_at(barred, vector) && (!best || uses[vector] < uses[best])) {
                    best = vector;
                }
            }
            uses[best]++;
            store_span = span_with(store_span, best);
            swizzle.offset[position] = AMPLITUDE_BYTES * ((1U << row_bit++) | best);
        }
    }
    return swizzle;
}

typedef struct role_picker {
    const tile_swizzle *swizzle;
    uint64_t unassigned;
} role_picker;

/* A bit outside `span` if there is one, and then one of `preferred` if there is one. */
static uint8_t pick(role_picker *picker, uint64_t from, uint32_t span, uint64_t preferred) {
    uint64_t candidates = from & picker->unassigned;
    uint64_t independent = 0;
    for (uint64_t rest = candidates; rest;) {
        const uint32_t position = pop_bit(&rest);
        independent |=
            bit_at(span, bank_vector(picker->swizzle, position)) ? 0 : bit_mask(position);
    }
    candidates = independent ? independent : candidates;
    candidates = candidates & preferred ? candidates & preferred : candidates;
    picker->unassigned &= ~bit_mask(lowest_bit(candidates));
    return (uint8_t)lowest_bit(candidates);
}

/* As pick(), and adds the bit to the span. */
static uint8_t pick_for_lane(role_picker *picker, uint64_t from, uint32_t *span,
                             uint64_t preferred) {
    const uint8_t position = pick(picker, from, *span, preferred);
    *span = span_with(*span, bank_vector(picker->swizzle, position));
    return position;
}

static void assign_tensor_roles(role_picker *picker, uint64_t targets, uint64_t others,
                                uint64_t table_reads, step_roles *roles) {
    uint8_t *rows = roles->matrix;
    uint8_t columns[3];
    roles->width = count_bits(targets) == 4 ? 4 : 3;
    uint32_t read_span = EMPTY_SPAN;
    for (uint32_t j = 0; j < 4; j++) {
        const uint64_t from = targets & picker->unassigned ? targets : others;
        rows[j] = j < 2 ? pick_for_lane(picker, from, &read_span, table_reads)
                        : pick(picker, from, EMPTY_SPAN, table_reads);
    }
    columns[0] = pick(picker, others, read_span, table_reads);
    uint32_t write_span = span_with(EMPTY_SPAN, bank_vector(picker->swizzle, rows[0]));
    columns[1] = pick_for_lane(picker, others, &write_span, table_reads);
    columns[2] = pick_for_lane(picker, others, &write_span, table_reads);

    const uint8_t read_lanes[5] = {rows[0], rows[1], columns[0], columns[1], columns[2]};
    const uint8_t write_lanes[5] = {columns[1], columns[2], rows[0], rows[1], rows[2]};
    memcpy(roles->read + ROLE_LANE, read_lanes, sizeof read_lanes);
    memcpy(roles->write + ROLE_LANE, write_lanes, sizeof write_lanes);
    roles->read[ROLE_REGISTER] = rows[2];
    roles->write[ROLE_REGISTER] = columns[0];
    roles->read[ROLE_REGISTER + 1] = roles->write[ROLE_REGISTER + 1] = rows[3];
}

static void assign_fma_roles(role_picker *picker, uint64_t targets, uint64_t others,
                             uint64_t table_reads, step_roles *roles) {
    roles->width = count_bits(targets);
    uint32_t span = EMPTY_SPAN;
    for (uint32_t j = 0; j < 5; j++) {
        roles->read[ROLE_LANE + j] = pick_for_lane(picker, others, &span, table_reads);
    }
    for (uint32_t j = 0; j < roles->width || j < 2; j++) {
        roles->matrix[j] =
            pick(picker, j < roles->width ? targets : others, EMPTY_SPAN, table_reads);
        roles->read[ROLE_REGISTER + j] = roles->matrix[j];
    }
    memcpy(roles->write, roles->read, sizeof roles->write);
}

step_roles roles_for_step(const tile_swizzle *swizzle, const plan_step *step, uint64_t table_reads,
                          bool tensor_cores) {
    const uint64_t targets = move_bits(low_mask(step->width), step->targets);
    const uint64_t selectors = move_bits(low_mask(step->selector_count), step->selectors);
    const uint64_t others = swizzle->tile & ~targets & ~selectors;
    role_picker picker = {swizzle, swizzle->tile};
    step_roles roles = {0};
    if (tensor_cores) {
        assign_tensor_roles(&picker, targets, others, table_reads, &roles);
    } else {
        assign_fma_roles(&picker, targets, others, table_reads, &roles);
    }
    for (uint32_t role = ROLE_WARP; role < ROLE_REGISTER; role++) {
        const uint64_t from = selectors & picker.unassigned ? selectors : others;
        roles.read[role] = roles.write[role] = pick(&picker, from, EMPTY_SPAN, table_reads);
    }
    for (uint32_t role = TILE_BITS; picker.unassigned;) {
        role--;
        roles.read[role] = roles.write[role] = (uint8_t)pop_bit(&picker.unassigned);
    }
    return roles;
}
