#include "backends/statevector/gpu_encoder.h"

#include "backends/statevector/gpu_roles.h"
#include "kernels/bits.h"
#include "support/error.h"

_Static_assert(TILE_TABLE_MASKS >= PRISM_MAX_DIAGONAL_QUBITS, "a diagonal fits one table");
_Static_assert((int)TILE_SELECTORS >= (int)MAX_SELECTORS, "the kernel reads every selector");
_Static_assert(sizeof(tile_table) % sizeof(prism_complex) == 0, "the plan stays aligned");
_Static_assert(sizeof(tile_arguments) <= 4096, "older drivers pass no more to a kernel");

enum { MAX_STEP_TABLES = 64 };

typedef struct encoder {
    encoded_pass *encoded;
    const plan_pass *pass;
    tile_swizzle swizzle;
    bool tensor_cores;
} encoder;

void encoded_pass_free(encoded_pass *encoded) {
    free(encoded->steps.items);
    free(encoded->plan.items);
    phase_tables_free(&encoded->tables);
}

/* Roles follow the order in global memory, where position p of the tile is at `place[p]`. */
static tile_transfer encode_transfer(const encoder *coder, const uint8_t *place, uint64_t live,
                                     uint64_t origin) {
    const uint64_t tile = coder->pass->tile;
    tile_transfer side = {.origin = origin * sizeof(prism_complex)};
    for (uint64_t rest = tile; rest;) {
        const uint32_t position = pop_bit(&rest);
        const uint32_t there = place ? place[position] : position;
        const uint32_t role = count_bits(tile & low_mask(there));
        side.shared[role] = coder->swizzle.offset[position];
        if (bit_at(live, position)) {
            side.global[role] = bit_mask(there) * sizeof(prism_complex);
        } else {
            side.absent |= 1U << role;
        }
    }
    return side;
}

static prism_status plan_append(encoded_pass *encoded, size_t items, uint32_t *offset) {
    TRY(ARRAY_RESERVE(&encoded->plan, items));
    if (encoded->plan.count + items > UINT32_MAX / sizeof(prism_complex)) {
        return FAIL(PRISM_ERROR_MEMORY, "the tables of one pass need more than 4 GiB of memory");
    }
    *offset = (uint32_t)(encoded->plan.count * sizeof(prism_complex));
    encoded->plan.count += items;
    return PRISM_OK;
}

static prism_complex *plan_at(const encoded_pass *encoded, uint32_t offset) {
    return encoded->plan.items + offset / sizeof(prism_complex);
}

/* One of the step's matrices on the kernel's index bits, as the identity on any extra ones. */
static void kernel_matrix(const encoder *coder, const plan_step *step, const step_roles *roles,
                          uint32_t selection, prism_complex *matrix) {
    const uint32_t size = 1U << roles->width;
    const uint64_t targets = move_bits(low_mask(step->width), step->targets);
    uint32_t own_index[MAX_MATRIX_SIZE];
    uint64_t extra[MAX_MATRIX_SIZE];
    for (uint32_t i = 0; i < size; i++) {
        const uint64_t bits = move_bits(i, roles->matrix);
        own_index[i] = pick_bits(bits, step->targets, step->width);
        extra[i] = bits & ~targets;
    }
    for (uint32_t row = 0; row < size; row++) {
        for (uint32_t column = 0; column < size; column++) {
            matrix[size * row + column] =
                extra[row] == extra[column]
                    ? step_entry(coder->pass, step, selection, own_index[row], own_index[column])
                    : (prism_complex){0, 0};
        }
    }
}

/* A lane's elements 2 j and 2 j + 1 of the A operand are at pair 32 j + lane. They are rows
 * lane / 4 and lane / 4 + 8 of column lane % 4 + 4 j. */
static void write_fragments(const prism_complex *matrix, uint32_t width, prism_complex *pairs) {
    for (uint32_t j = 0; j < 4; j++) {
        for (uint32_t lane = 0; lane < 32; lane++) {
            const uint32_t row = lane / 4;
            prism_complex *pair = &pairs[32 * j + lane];
            if (width == 4) {
                const prism_complex upper = matrix[16 * row + lane % 4 + 4 * j];
                const prism_complex lower = matrix[16 * (row + 8) + lane % 4 + 4 * j];
                pair[0] = (prism_complex){upper.re, lower.re};
                pair[128] = (prism_complex){upper.im, lower.im};
            } else {
                /* The real form: rows from 8 give imaginary parts, and odd j take them. */
                const prism_complex entry = matrix[8 * row + lane % 4 + 4 * (j / 2)];
                *pair = j % 2 ? (prism_complex){-entry.im, entry.re} : entry;
            }
        }
    }
}

static prism_status encode_matrices(const encoder *coder, const plan_step *step,
                                    const step_roles *roles, bool identity, tile_step *out) {
    const uint32_t size = 1U << roles->width;
    const size_t items = coder->tensor_cores ? 16 * size : size * size;
    const uint32_t selections = identity ? 1 : 1U << step->selector_count;
    TRY(plan_append(coder->encoded, items * selections, &out->matrices));
    for (uint32_t selection = 0; selection < selections; selection++) {
        prism_complex matrix[MAX_MATRIX_SIZE * MAX_MATRIX_SIZE];
        if (identity) {
            for (uint32_t i = 0; i < size * size; i++) {
                matrix[i] = (prism_complex){i % (size + 1) == 0, 0};
            }
        } else {
            kernel_matrix(coder, step, roles, selection, matrix);
        }
        prism_complex *stored = plan_at(coder->encoded, out->matrices) + items * selection;
        if (coder->tensor_cores) {
            write_fragments(matrix, roles->width, stored);
        } else {
            memcpy(stored, matrix, items * sizeof *matrix);
        }
    }
    return PRISM_OK;
}

static void encode_conditions(const encoder *coder, const plan_step *step, const step_roles *roles,
                              tile_step *out) {
    for (uint32_t j = 0; j < step->selector_count; j++) {
        out->selectors[j] = step->selectors[j];
        for (uint32_t warp_bit = 0; warp_bit < 2; warp_bit++) {
            if (roles->read[ROLE_WARP + warp_bit] == step->selectors[j]) {
                out->selectors[j] = (uint8_t)(SELECTOR_WARP + warp_bit);
            }
        }
    }
    const uint64_t controls = step->controls.ones | step->controls.zeros;
    out->outer_control_mask = controls & ~coder->pass->tile;
    out->outer_control_values = step->controls.ones & ~coder->pass->tile;
    out->control_roles = (uint16_t)pick_bits(controls, roles->write, TILE_BITS);
    out->control_values = (uint16_t)pick_bits(step->controls.ones, roles->write, TILE_BITS);
}

static prism_status encode_tables(encoded_pass *encoded, const step_roles *roles, size_t first,
                                  size_t end, tile_step *out) {
    const phase_tables *grouped = &encoded->tables;
    const size_t items = sizeof(tile_table) / sizeof(prism_complex);
    out->table_count = (uint8_t)(end - first);
    TRY(plan_append(encoded, items * (end - first), &out->tables));
    for (size_t t = first; t < end; t++) {
        const phase_table *table = &grouped->tables.items[t];
        tile_table header = {.first_mask_bit = grouped->shape.common_count};
        memcpy(header.masks, table->masks, table->mask_count * sizeof *table->masks);
        for (uint32_t role = 0; role < TILE_BITS; role++) {
            header.by_role[role] = phase_table_index(grouped, t, bit_mask(roles->read[role]));
        }
        TRY(plan_append(encoded, phase_table_length(grouped, t), &header.entries));
        phase_table_fill(grouped, t, plan_at(encoded, header.entries));
        memcpy(plan_at(encoded, out->tables) + items * (t - first), &header, sizeof header);
        out->first_table_varies |= (table->reads & grouped->shape.varying) != 0;
    }
    return PRISM_OK;
}

/* A kernel step takes one table that varies, as its first. */
static size_t tables_that_fit(const phase_tables *grouped, size_t first) {
    size_t end = first;
    while (end < grouped->tables.count && end - first < MAX_STEP_TABLES &&
           (end == first || !(grouped->tables.items[end].reads & grouped->shape.varying))) {
        end++;
    }
    return end;
}

static prism_status encode_step(const encoder *coder, const plan_step *step) {
    encoded_pass *encoded = coder->encoded;
    uint64_t table_reads = 0;
    for (size_t t = 0; t < step->term_count; t++) {
        table_reads |= term_reads(&coder->pass->terms.items[step->first_term + t]);
    }
    const step_roles roles =
        roles_for_step(&coder->swizzle, step, table_reads, coder->tensor_cores);
    table_shape shape = {.common_count = coder->tensor_cores ? 4 : 2,
                         .varying = move_bits(low_mask(3), roles.read + ROLE_LOOP)};
    memcpy(shape.common, roles.matrix, sizeof roles.matrix);
    TRY(phase_tables_group(&encoded->tables, coder->pass, step, &shape));

    /* Tables that do not fit go before the step, in steps of their own. */
    size_t first = 0;
    bool last = false;
    while (!last) {
        const size_t end = tables_that_fit(&encoded->tables, first);
        last = end == encoded->tables.tables.count;
        tile_step out = {.width = (uint8_t)roles.width};
        memset(out.selectors, SELECTOR_UNUSED, sizeof out.selectors);
        for (uint32_t role = 0; role < TILE_BITS; role++) {
            out.offsets[role] = coder->swizzle.offset[roles.read[role]] |
                                coder->swizzle.offset[roles.write[role]] << 16;
        }
        if (last) {
            encode_conditions(coder, step, &roles, &out);
        }
        TRY(encode_matrices(coder, step, &roles, !last, &out));
        TRY(encode_tables(encoded, &roles, first, end, &out));
        TRY(ARRAY_PUSH(&encoded->steps, out));
        first = end;
    }
    return PRISM_OK;
}

prism_status encode_pass(encoded_pass *encoded, const plan_pass *pass, bool tensor_cores) {
    const encoder coder = {encoded, pass, swizzle_for_pass(pass), tensor_cores};
    const uint64_t outer_origin = pass->origin & ~pass->tile;
    encoded->load = encode_transfer(&coder, NULL, pass->live_before, pass->origin);
    encoded->store = encode_transfer(&coder, pass->destination, pass->live_after, outer_origin);
    encoded->in_place = encode_transfer(&coder, NULL, pass->live_after, outer_origin);
    encoded->steps.count = encoded->plan.count = 0;
    for (size_t s = 0; s < pass->steps.count; s++) {
        TRY(encode_step(&coder, &pass->steps.items[s]));
    }
    return PRISM_OK;
}
