#include "backends/statevector/planner.h"

#include "backends/statevector/step_builder.h"
#include "support/error.h"

void planner_free(planner *plan) {
    free(plan->window.items);
    free(plan->runnable.items);
    free(plan->tiles.scratch.items);
    free(plan->gates.members.items);
    free(plan->pass.steps.items);
    free(plan->pass.terms.items);
    free(plan->pass.numbers.items);
}

static uint64_t wires_at(const state_layout *layout, uint64_t positions) {
    return move_bits(positions, layout->wire_at);
}

static void exchange_positions(state_layout *layout, uint32_t a, uint32_t b) {
    const uint8_t wire_a = layout->wire_at[a];
    const uint8_t wire_b = layout->wire_at[b];
    layout->wire_at[a] = wire_b;
    layout->wire_at[b] = wire_a;
    layout->position_of[wire_a] = (uint8_t)b;
    layout->position_of[wire_b] = (uint8_t)a;
}

static uint64_t low_positions(const planner *plan) {
    return low_mask(plan->machine->low_bits) & low_mask(plan->layout->positions);
}

static void fill_window(planner *plan) {
    const gate_queue *queue = plan->queue;
    for (; plan->admitted < queue->gates.count; plan->admitted++) {
        const queued_gate *gate = &queue->gates.items[plan->admitted];
        if (gate->form != GATE_MERGED) {
            if (plan->window.count == WINDOW_GATES) {
                break;
            }
            plan->window.items[plan->window.count++] =
                (pending_gate){gate->active, gate->passive, (uint32_t)plan->admitted};
        }
    }
}

/* `resident` holds the wires that the low positions can be filled from. */
static prism_status choose_next_wires(planner *plan, uint64_t resident, uint64_t live_wires) {
    const machine_model *machine = plan->machine;
    const bool one_tile = plan->layout->positions <= machine->max_tile_bits;
    const set_limits limits = {machine->max_tile_bits,
                               machine->max_tile_bits - (one_tile ? 0 : machine->low_bits),
                               resident};
    return tile_search_next(&plan->tiles, plan->window.items, plan->window.count, live_wires,
                            &limits, &plan->next_wires);
}

prism_status planner_begin(planner *plan, const machine_model *machine, const gate_queue *queue,
                           state_layout *layout) {
    plan->machine = machine;
    plan->queue = queue;
    plan->layout = layout;
    plan->admitted = plan->window.count = plan->runnable.count = 0;
    const size_t most = queue->gates.count < WINDOW_GATES ? queue->gates.count : WINDOW_GATES;
    TRY(ARRAY_RESERVE(&plan->window, most));
    TRY(ARRAY_RESERVE(&plan->runnable, most));
    fill_window(plan);
    const uint64_t live_wires = wires_at(layout, layout->live);
    tile_search_begin(&plan->tiles, machine, plan->window.items, plan->window.count, live_wires);
    return choose_next_wires(plan, wires_at(layout, low_positions(plan)), live_wires);
}

/* Gives the wires that wake the lowest free positions, so that a growing state stays compact. */
static uint64_t place_waking_wires(state_layout *layout, uint64_t wires) {
    uint64_t live = layout->live;
    for (wires &= ~wires_at(layout, live); wires;) {
        const uint32_t position = lowest_bit(~live);
        exchange_positions(layout, position, layout->position_of[pop_bit(&wires)]);
        live |= bit_mask(position);
    }
    return live;
}

static void begin_pass(planner *plan) {
    state_layout *layout = plan->layout;
    plan_pass *pass = &plan->pass;
    pass->steps.count = pass->terms.count = pass->numbers.count = 0;
    pass->live_before = layout->live;
    pass->live_after = place_waking_wires(layout, plan->next_wires);
    pass->origin = layout->origin;

    uint64_t tile = move_bits(plan->next_wires, layout->position_of) | low_positions(plan);
    tile |= lowest_bits_of(layout->live & ~tile, plan->machine->max_tile_bits - count_bits(tile));
    while (count_bits(tile) < plan->machine->min_tile_bits) {
        tile |= bit_mask(lowest_bit(~tile));
    }
    pass->tile = tile;
    pass->outer = layout->live & ~tile;
}

/* Moves the gates that can run on the tile from the window to `runnable`. */
static void take_runnable(planner *plan, uint64_t wires) {
    blockage blocked = {0, 0};
    size_t waiting = 0;
    plan->runnable.count = 0;
    for (size_t i = 0; i < plan->window.count; i++) {
        const pending_gate gate = plan->window.items[i];
        if (runs_on(wires, &blocked, &gate)) {
            plan->runnable.items[plan->runnable.count++] = gate;
        } else {
            plan->window.items[waiting++] = gate;
        }
    }
    plan->window.count = waiting;
}

/* Gates that could have run follow nothing in the window, so they may go to its front. */
static void give_back(planner *plan, const pending_gate *gates, size_t count) {
    pending_gate *window = plan->window.items;
    memmove(window + count, window, plan->window.count * sizeof *window);
    memcpy(window, gates, count * sizeof *window);
    plan->window.count += count;
}

static prism_status add_steps(planner *plan) {
    plan_pass *pass = &plan->pass;
    const uint64_t wires = wires_at(plan->layout, pass->tile & pass->live_after);
    const uint32_t effort = planning_effort(plan->machine, count_bits(pass->live_after));
    const block_rules rules = {plan->machine, wires,
                               effort + 2 < MAX_SELECTORS ? effort + 2 : MAX_SELECTORS,
                               effort < 2 ? 2 : 8};
    take_runnable(plan, wires);
    pending_gate *gates = plan->runnable.items;
    size_t count = plan->runnable.count;
    for (;;) {
        TRY(block_choose(&rules, plan->queue, gates, count, &plan->gates));
        if (plan->gates.weight == 0) {
            break;
        }
        TRY(pass_add_block(pass, plan->queue, plan->layout, &plan->gates));
        const size_t removed = block_remove(&plan->gates, gates);
        gates += removed;
        count -= removed;
    }
    /* Only diagonals are left. They wait for a gate that needs them, where they cost little, unless
     * none is coming or they crowd the window. */
    const bool last_pass = planner_gates_left(plan) == 0;
    if (last_pass || count > WINDOW_GATES / 2) {
        return pass_add_diagonals(pass, plan->queue, plan->layout, gates, count);
    }
    give_back(plan, gates, count);
    return PRISM_OK;
}

/* Has the store bring to the low positions wires that the next tile wants, or else live ones. */
static void end_pass(planner *plan, uint64_t live_wires) {
    state_layout *layout = plan->layout;
    plan_pass *pass = &plan->pass;
    const state_layout before = *layout;
    const uint64_t low = low_positions(plan);
    const uint64_t preferences[2] = {live_wires, plan->next_wires & live_wires};
    for (int p = 0; p < 2; p++) {
        const uint64_t preferred = move_bits(preferences[p], layout->position_of);
        uint64_t leaving = low & ~preferred;
        uint64_t coming = pass->tile & preferred & ~low;
        while (leaving && coming) {
            exchange_positions(layout, pop_bit(&leaving), pop_bit(&coming));
        }
    }
    for (uint32_t position = 0; position < layout->positions; position++) {
        pass->destination[position] = layout->position_of[before.wire_at[position]];
    }
    layout->live = move_bits(live_wires, layout->position_of);
    layout->origin &= ~pass->tile;
}

prism_status planner_next(planner *plan) {
    begin_pass(plan);
    TRY(add_steps(plan));
    fill_window(plan);
    const uint64_t live_wires = wires_at(plan->layout, plan->pass.live_after);
    TRY(choose_next_wires(plan, wires_at(plan->layout, plan->pass.tile) & live_wires, live_wires));
    end_pass(plan, live_wires);
    return PRISM_OK;
}
