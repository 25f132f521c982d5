#include "backends/statevector/block_search.h"

#include "support/error.h"

/* Whether a step on `targets` can read `read`: as selectors, or as further targets if need be. */
static bool can_read(const block_rules *rules, uint64_t targets, uint64_t read) {
    const uint32_t spare = rules->machine->block_width - count_bits(targets);
    const uint32_t inside = count_bits(read & rules->tile & ~targets);
    const uint32_t tile_selectors = inside > spare ? inside - spare : 0;
    return tile_selectors <= rules->machine->tile_selectors &&
           tile_selectors + count_bits(read & ~rules->tile) <= rules->selectors;
}

/* A diagonal that follows no pending gate can go before the matrix, whatever wires it reads. */
static bool is_leading(const block_member *member) {
    return member->cone == 0;
}

static prism_status find_members(const block_rules *rules, const pending_gate *gates, size_t count,
                                 block *chosen, cone_list *cones) {
    TRY(ARRAY_RESERVE(&chosen->members, count));
    inheritance needs = {{0}, {0}};
    inheritance reads = {{0}, {0}};
    blockage blocked = {0, 0};
    for (size_t i = 0; i < count && !is_subset(rules->tile, blocked.any); i++) {
        const pending_gate *gate = &gates[i];
        if (!runs_on(rules->tile, &blocked, gate)) {
            continue;
        }
        const uint64_t cone = gate->active | inherited(&needs, gate);
        uint64_t read = 0;
        if (cone) {
            read = gate->passive | inherited(&reads, gate);
            if (count_bits(cone) > rules->machine->block_width || !can_read(rules, cone, read)) {
                pass_over(&blocked, gate);
                continue;
            }
            bequeath(&needs, gate, cone);
            bequeath(&reads, gate, read);
        }
        if (gate->active) {
            cones_add(cones, cone, gate_weight(gate));
        }
        chosen->members.items[chosen->members.count++] =
            (block_member){*gate, (uint32_t)i, ROLE_WAITS, cone, read};
    }
    return PRISM_OK;
}

/* Takes the gates that are not diagonal, in order, while the step can read what they need. A gate
 * reads all that its predecessors read, so it is never taken without them. */
static void take_gates(const block_rules *rules, uint64_t wires, block *chosen) {
    chosen->targets = chosen->selectors = 0;
    chosen->weight = 0;
    for (size_t i = 0; i < chosen->members.count; i++) {
        block_member *member = &chosen->members.items[i];
        member->role = ROLE_WAITS;
        if (member->gate.active && is_subset(member->cone, wires) &&
            can_read(rules, wires, chosen->selectors | member->read)) {
            member->role = ROLE_IN_MATRIX;
            chosen->targets |= member->cone;
            chosen->selectors |= member->read;
            chosen->weight += gate_weight(&member->gate);
        }
    }
}

/* Takes the diagonals that the block's gates must follow. Returns the wires of the leading ones. */
static uint64_t take_needed_diagonals(block *chosen) {
    uint64_t changed_later = 0;
    uint64_t leading_wires = 0;
    for (size_t i = chosen->members.count; i-- > 0;) {
        block_member *member = &chosen->members.items[i];
        if (member->role == ROLE_IN_MATRIX) {
            changed_later |= member->gate.active;
        } else if (!member->gate.active && (member->gate.passive & changed_later)) {
            member->role = is_leading(member) ? ROLE_BEFORE_MATRIX : ROLE_IN_MATRIX;
            leading_wires |= is_leading(member) ? member->gate.passive : 0;
        }
    }
    return leading_wires;
}

/* Moves into the matrix every diagonal that is ready and reads nothing new. */
static void take_free_diagonals(block *chosen) {
    const uint64_t wires = chosen->targets | chosen->selectors;
    uint64_t unfinished = 0;
    for (size_t i = 0; i < chosen->members.count; i++) {
        block_member *member = &chosen->members.items[i];
        if (member->gate.active) {
            unfinished |= member->role == ROLE_WAITS ? member->gate.active : 0;
        } else if (is_subset(member->gate.passive, wires & ~unfinished)) {
            member->role = ROLE_IN_MATRIX;
        }
    }
}

/* Turns selectors into targets where that is free, or there are too many. */
static void settle_targets(const block_rules *rules, block *chosen) {
    const machine_model *machine = rules->machine;
    chosen->selectors &= ~chosen->targets;
    for (uint64_t inside = chosen->selectors & rules->tile; inside;) {
        if (count_bits(chosen->targets) >= machine->free_width &&
            count_bits(inside) <= machine->tile_selectors &&
            count_bits(chosen->selectors) <= rules->selectors) {
            break;
        }
        chosen->targets |= bit_mask(pop_bit(&inside));
        chosen->selectors &= ~chosen->targets;
    }
}

/* The first gate that is not diagonal, by itself. Only diagonals come before it. */
static void take_alone(const block_rules *rules, const gate_queue *queue, const pending_gate *gates,
                       size_t count, block *chosen) {
    chosen->members.count = 0;
    for (size_t i = 0; i < count && !chosen->alone; i++) {
        block_member *member = &chosen->members.items[chosen->members.count++];
        *member = (block_member){.gate = gates[i], .place = (uint32_t)i, .role = ROLE_WAITS};
        if (gates[i].active) {
            const queued_gate *gate = &queue->gates.items[gates[i].index];
            const uint64_t wires = move_bits(low_mask(gate->width), gate->wires);
            member->role = ROLE_IN_MATRIX;
            chosen->targets = wires & rules->tile;
            chosen->selectors = wires & ~rules->tile;
            chosen->controls = gate->controls;
            chosen->weight = gate_weight(&gates[i]);
            chosen->alone = true;
        }
    }
    (void)take_needed_diagonals(chosen);
}

prism_status block_choose(const block_rules *rules, const gate_queue *queue,
                          const pending_gate *gates, size_t count, block *chosen) {
    *chosen = (block){.members = chosen->members};
    chosen->members.count = 0;
    cone_list cones;
    cones.count = 0;
    TRY(find_members(rules, gates, count, chosen, &cones));

    const set_limits limits = {rules->machine->block_width, rules->machine->block_width, 0};
    weighted_set sets[MAX_SET_BEAM];
    const uint32_t found = cones_best_sets(&cones, &limits, rules->beam, sets);
    /* A set's weight is only a bound, since its gates may read too many wires between them. */
    weighted_set best = {0, 0};
    for (uint32_t i = 0; i < found && sets[i].weight > best.weight; i++) {
        take_gates(rules, sets[i].wires, chosen);
        if (chosen->weight > best.weight) {
            best = (weighted_set){sets[i].wires, chosen->weight};
        }
    }
    if (best.weight == 0) {
        take_alone(rules, queue, gates, count, chosen);
        return PRISM_OK;
    }
    take_gates(rules, best.wires, chosen);
    const uint64_t leading_wires = take_needed_diagonals(chosen);
    if (can_read(rules, chosen->targets, chosen->selectors | leading_wires)) {
        chosen->selectors |= leading_wires;
    }
    settle_targets(rules, chosen);
    take_free_diagonals(chosen);
    return PRISM_OK;
}

size_t block_remove(const block *chosen, pending_gate *gates) {
    size_t removed = 0;
    size_t end = 0;
    for (size_t i = chosen->members.count; i-- > 0;) {
        const block_member *member = &chosen->members.items[i];
        if (member->role != ROLE_WAITS) {
            const size_t start = member->place + 1;
            if (removed) {
                memmove(gates + start + removed, gates + start, (end - start) * sizeof *gates);
            }
            end = member->place;
            removed++;
        }
    }
    memmove(gates + removed, gates, end * sizeof *gates);
    return removed;
}
