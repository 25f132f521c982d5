#include "backends/statevector/cpu_program.h"

#include "kernels/bits.h"
#include "support/complex_math.h"
#include "support/error.h"

/* 4 MiB: beyond it a deep circuit on one tile runs in parts, and memory stays bounded. */
static const size_t FULL_NUMBERS = (size_t)1 << 19;

typedef struct lowering {
    cpu_program *program;
    const plan_pass *pass;
    size_t used;                         /* numbers */
    uint8_t position[CPU_MAX_TILE_BITS]; /* by bit of the buffer: lanes, then slots */
} lowering;

void cpu_program_free(cpu_program *program) {
    free(program->steps.items);
    free(program->tables.items);
    free(program->storage.items);
    phase_tables_free(&program->grouped);
}

static size_t slot_doubles(const lowering *state) {
    return (size_t)2 << state->program->lane_bits;
}

static prism_status append_slots(lowering *state, size_t slots, size_t *offset) {
    cpu_program *program = state->program;
    const size_t slack = CPU_SLOT_ALIGNMENT / sizeof(double);
    const size_t old_skip = state->used ? (size_t)(program->numbers - program->storage.items) : 0;
    const size_t doubles = slots * slot_doubles(state);
    program->storage.count = state->used;
    TRY(ARRAY_RESERVE(&program->storage, doubles + slack));
    const size_t skip = (0 - (uintptr_t)program->storage.items) / sizeof(double) % slack;
    program->numbers = program->storage.items + skip;
    if (skip != old_skip) {
        memmove(program->numbers, program->storage.items + old_skip, state->used * sizeof(double));
    }
    *offset = state->used;
    state->used += doubles;
    return PRISM_OK;
}

static const uint8_t *slot_positions(const lowering *state) {
    return state->position + state->program->lane_bits;
}

static uint32_t slot_bits_of(const lowering *state, uint64_t positions) {
    return pick_bits(positions, slot_positions(state), state->program->slot_bits);
}

static uint64_t lane_positions(const lowering *state) {
    return move_bits(low_mask(state->program->lane_bits), state->position);
}

static uint64_t step_targets(const plan_step *step) {
    return move_bits(low_mask(step->width), step->targets);
}

static void exchange(lowering *state, uint32_t lane_bit, uint32_t position, cpu_step *out) {
    const uint32_t slot = slot_bits_of(state, bit_mask(position));
    out->exchanges[lane_bit] = slot;
    state->position[state->program->lane_bits + lowest_bit(slot)] = state->position[lane_bit];
    state->position[lane_bit] = (uint8_t)position;
}

/* The position to move to a lane: one that is a target again last, and that the store wants in this
 * lane if it is never one again. */
static uint32_t least_needed(const lowering *state, size_t step, uint32_t lane_bit) {
    const plan_pass *pass = state->pass;
    uint64_t candidates = pass->tile & ~lane_positions(state);
    for (; step < pass->steps.count; step++) {
        const uint64_t later = candidates & ~step_targets(&pass->steps.items[step]);
        if (!later) {
            break;
        }
        candidates = later;
    }
    uint32_t chosen = lowest_bit(candidates);
    while (candidates) {
        const uint32_t position = pop_bit(&candidates);
        const uint32_t destination = pass->destination[position];
        if (destination == lane_bit) {
            return position;
        }
        chosen = destination >= state->program->lane_bits ? position : chosen;
    }
    return chosen;
}

static prism_status lower_matrices(lowering *state, const plan_step *step, cpu_step *out) {
    const uint32_t lanes = 1U << state->program->lane_bits;
    const uint32_t size = 1U << step->width;
    const uint32_t slot_selector_count = count_bits(out->selector_slots);
    const uint32_t count = 1U << (slot_selector_count + out->outer_selector_count);
    const uint64_t lane_controls =
        (step->controls.ones | step->controls.zeros) & lane_positions(state);
    TRY(append_slots(state, (size_t)count * size * size, &out->matrices));
    out->identities = out->reals = (uint32_t)low_mask(count);
    for (uint32_t m = 0; m < count; m++) {
        const uint64_t bits =
            move_bits(deposit_bits(m, out->selector_slots), slot_positions(state)) |
            move_bits(m >> slot_selector_count, out->outer_selectors);
        double *slots =
            state->program->numbers + out->matrices + slot_doubles(state) * m * size * size;
        bool identity = true;
        bool real = true;
        for (uint32_t lane = 0; lane < lanes; lane++) {
            const uint64_t index = bits | move_bits(lane, state->position);
            const uint32_t selection = pick_bits(index, step->selectors, step->selector_count);
            const bool fires = ((index ^ step->controls.ones) & lane_controls) == 0;
            for (uint32_t i = 0; i < size * size; i++) {
                const uint32_t row = i >> step->width;
                const uint32_t column = i & (size - 1);
                const prism_complex entry =
                    fires ? step_entry(state->pass, step, selection, row, column)
                          : (prism_complex){row == column, 0};
                slots[2 * lanes * i + lane] = entry.re;
                slots[2 * lanes * i + lanes + lane] = entry.im;
                identity = identity && complex_is(entry, row == column);
                real = real && entry.im == 0;
            }
        }
        out->identities &= ~((uint32_t)!identity << m);
        out->reals &= ~((uint32_t)!real << m);
    }
    return PRISM_OK;
}

static prism_status lower_table(lowering *state, size_t t) {
    cpu_program *program = state->program;
    const phase_tables *grouped = &program->grouped;
    cpu_table table = {.index = grouped->tables.items[t]};
    for (uint32_t bit = 0; bit < program->slot_bits; bit++) {
        uint16_t *half = table.by_slot[bit / CPU_HALF_SLOT_BITS];
        const uint32_t known = 1U << bit % CPU_HALF_SLOT_BITS;
        const uint32_t adds = phase_table_index(grouped, t, bit_mask(slot_positions(state)[bit])) >>
                              program->lane_bits;
        for (uint32_t i = 0; i < known; i++) {
            half[known + i] = (uint16_t)(half[i] ^ adds);
        }
    }
    const size_t slots = phase_table_length(grouped, t) >> program->lane_bits;
    TRY(append_slots(state, slots, &table.entries));
    double *slot = program->numbers + table.entries;
    phase_table_fill(grouped, t, (prism_complex *)slot);
    const uint32_t lanes = 1U << program->lane_bits;
    for (size_t s = 0; s < slots; s++, slot += slot_doubles(state)) {
        prism_complex entries[1 << CPU_MAX_LANE_BITS];
        memcpy(entries, slot, lanes * sizeof *entries);
        for (uint32_t lane = 0; lane < lanes; lane++) {
            slot[lane] = entries[lane].re;
            slot[lanes + lane] = entries[lane].im;
        }
    }
    return ARRAY_PUSH(&program->tables, table);
}

static prism_status lower_tables(lowering *state, const plan_step *step, cpu_step *out) {
    cpu_program *program = state->program;
    table_shape shape = {.common_count = program->lane_bits + step->width,
                         .varying = move_bits(out->free_slots, slot_positions(state))};
    memcpy(shape.common, state->position, program->lane_bits);
    memcpy(shape.common + program->lane_bits, step->targets, step->width);
    TRY(phase_tables_group(&program->grouped, state->pass, step, &shape));
    out->first_table = program->tables.count;
    for (size_t t = 0; t < program->grouped.tables.count; t++) {
        const bool varies = program->grouped.tables.items[t].reads & shape.varying;
        out->varying_tables += varies;
        out->constant_tables += !varies;
        TRY(lower_table(state, t));
    }
    return PRISM_OK;
}

static prism_status lower_step(lowering *state, size_t index) {
    const plan_step *step = &state->pass->steps.items[index];
    const uint64_t tile = state->pass->tile;
    const uint64_t targets = step_targets(step);
    cpu_step out = {.has_matrix = true, .width = step->width};
    for (uint32_t lane_bit = 0; lane_bit < state->program->lane_bits; lane_bit++) {
        if (bit_at(targets, state->position[lane_bit])) {
            exchange(state, lane_bit, least_needed(state, index, lane_bit), &out);
        }
    }
    for (uint32_t row = 0; row < 1U << step->width; row++) {
        out.row_slots[row] = slot_bits_of(state, move_bits(row, step->targets));
    }
    const uint64_t selectors = move_bits(low_mask(step->selector_count), step->selectors);
    for (uint64_t outer = selectors & ~tile; outer;) {
        out.outer_selectors[out.outer_selector_count++] = (uint8_t)pop_bit(&outer);
    }
    const prism_controls controls = step->controls;
    out.selector_slots = slot_bits_of(state, selectors);
    out.control_slot = slot_bits_of(state, controls.ones);
    out.outer_controls = (prism_controls){controls.ones & ~tile, controls.zeros & ~tile};
    out.free_slots = slot_bits_of(state, ~(targets | selectors | controls.ones | controls.zeros));
    TRY(lower_matrices(state, step, &out));
    TRY(lower_tables(state, step, &out));
    return ARRAY_PUSH(&state->program->steps, out);
}

static uint32_t place_of(const uint8_t *places, uint32_t position) {
    return places ? places[position] : position;
}

/* Brings to each lane the position that is stored at that lane's own. */
static prism_status arrange_lanes(lowering *state, const uint8_t *places) {
    for (uint32_t lane_bit = 0; lane_bit < state->program->lane_bits; lane_bit++) {
        uint32_t holder = 0;
        while (place_of(places, state->position[holder]) != lane_bit) {
            holder++;
        }
        const uint32_t wanted = state->position[holder];
        if (holder != lane_bit && holder < state->program->lane_bits) {
            cpu_step detour = {0};
            exchange(state, holder, slot_positions(state)[0], &detour);
            TRY(ARRAY_PUSH(&state->program->steps, detour));
        }
        if (holder != lane_bit) {
            cpu_step arrival = {0};
            exchange(state, lane_bit, wanted, &arrival);
            TRY(ARRAY_PUSH(&state->program->steps, arrival));
        }
    }
    return PRISM_OK;
}

static void lower_transfer(const lowering *state, const uint8_t *places, uint64_t live,
                           uint64_t origin, cpu_transfer *side) {
    const cpu_program *program = state->program;
    side->origin = origin;
    side->absent_slots = slot_bits_of(state, ~live);
    side->absent_lanes = pick_bits(~live, state->position, program->lane_bits);
    side->by_slot[0][0] = side->by_slot[1][0] = 0;
    for (uint32_t bit = 0; bit < program->slot_bits; bit++) {
        uint64_t *half = side->by_slot[bit / CPU_HALF_SLOT_BITS];
        const uint32_t known = 1U << bit % CPU_HALF_SLOT_BITS;
        for (uint32_t i = 0; i < known; i++) {
            half[known + i] = half[i] | bit_mask(place_of(places, slot_positions(state)[bit]));
        }
    }
}

prism_status cpu_program_lower(cpu_program *program, const plan_pass *pass, uint32_t lane_bits,
                               size_t *next_step) {
    lowering state = {program, pass, 0, {0}};
    uint32_t bits = 0;
    for (uint64_t rest = pass->tile; rest && bits < CPU_MAX_TILE_BITS;) {
        state.position[bits++] = (uint8_t)pop_bit(&rest);
    }
    program->lane_bits = lane_bits;
    program->slot_bits = bits - lane_bits;
    program->steps.count = program->tables.count = 0;

    const uint64_t outer_origin = pass->origin & ~pass->tile;
    const bool first = *next_step == 0;
    lower_transfer(&state, NULL, first ? pass->live_before : pass->live_after,
                   first ? pass->origin : outer_origin, &program->load);
    while (*next_step < pass->steps.count && state.used < FULL_NUMBERS) {
        TRY(lower_step(&state, (*next_step)++));
    }
    const uint8_t *places = *next_step == pass->steps.count ? pass->destination : NULL;
    TRY(arrange_lanes(&state, places));
    lower_transfer(&state, places, pass->live_after, outer_origin, &program->store);
    return PRISM_OK;
}
