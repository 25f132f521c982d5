#include "backends/statevector/tile_search.h"

#include "support/error.h"

enum { MAX_PATHS = 16, MAX_EFFORT = 7 };

/* Roughly what a pass takes to plan at effort 0. */
static const double LEAST_PLANNING_SECONDS = 30e-6;

typedef struct search_width {
    uint32_t sets;  /* the beam within one tile */
    uint32_t paths; /* the beam across passes */
    uint32_t depth; /* the passes looked ahead, this one included */
} search_width;

static const search_width WIDTH_BY_EFFORT[MAX_EFFORT + 1] = {
    {2, 1, 1}, {4, 1, 1}, {4, 2, 2}, {6, 3, 2}, {8, 4, 3}, {12, 6, 3}, {16, 8, 4}, {24, 12, 4},
};

uint32_t planning_effort(const machine_model *machine, uint32_t live_count) {
    const double seconds = ldexp(machine->planning_per_amplitude, (int)live_count);
    const int doublings = ilogb(seconds / LEAST_PLANNING_SECONDS);
    if (doublings < 0) {
        return 0;
    }
    return doublings < MAX_EFFORT ? (uint32_t)doublings : MAX_EFFORT;
}

/* A sequence of passes that might come next. */
typedef struct path {
    uint64_t first_tile, last_tile;
    uint32_t weight;
    const pending_gate *gates; /* what is pending before `last_tile`, and after it once advanced */
    size_t count;
} path;

static uint32_t best_tiles(const pending_gate *gates, size_t count, uint64_t allowed,
                           const set_limits *limits, uint32_t beam, weighted_set *tiles) {
    cone_list cones;
    cones.count = 0;
    inheritance needs = {{0}, {0}};
    blockage blocked = {0, 0};
    for (size_t i = 0; i < count && !is_subset(allowed, blocked.any); i++) {
        if (!runs_on(allowed, &blocked, &gates[i])) {
            continue;
        }
        const uint64_t cone = gates[i].active | inherited(&needs, &gates[i]);
        if (!set_fits(limits, cone)) {
            pass_over(&blocked, &gates[i]);
            continue;
        }
        bequeath(&needs, &gates[i], cone);
        if (gates[i].active) {
            cones_add(&cones, cone, gate_weight(&gates[i]));
        }
    }
    return cones_best_sets(&cones, limits, beam, tiles);
}

static void advance(path *step, pending_gate *remaining) {
    blockage blocked = {0, 0};
    size_t count = 0;
    for (size_t i = 0; i < step->count; i++) {
        if (!runs_on(step->last_tile, &blocked, &step->gates[i])) {
            remaining[count++] = step->gates[i];
        }
    }
    step->gates = remaining;
    step->count = count;
}

static void keep_if_good(path *paths, uint32_t *count, uint32_t most, path candidate) {
    uint32_t place = *count;
    for (; place > 0 && paths[place - 1].weight < candidate.weight; place--) {
        if (place < most) {
            paths[place] = paths[place - 1];
        }
    }
    if (place < most) {
        paths[place] = candidate;
        *count += *count < most;
    }
}

/* The first tile of the few passes that together run the most. */
static prism_status look_ahead(tile_search *search, path start, uint64_t allowed, set_limits limits,
                               search_width width, uint64_t *tile) {
    TRY(ARRAY_RESERVE(&search->scratch, start.count * width.paths * 2));
    path paths[MAX_PATHS] = {start};
    uint32_t path_count = 1;
    for (uint32_t depth = 0; depth < width.depth; depth++) {
        path longer[MAX_PATHS];
        uint32_t longer_count = 0;
        for (uint32_t p = 0; p < path_count; p++) {
            path *parent = &paths[p];
            if (depth > 0) {
                advance(parent, search->scratch.items + start.count * (2 * p + depth % 2));
                limits.resident = parent->last_tile;
            }
            weighted_set tiles[MAX_SET_BEAM];
            const uint32_t found =
                best_tiles(parent->gates, parent->count, allowed, &limits, width.sets, tiles);
            if (found == 0) { /* nothing is left, so no path is shorter */
                *tile = parent->first_tile;
                return PRISM_OK;
            }
            for (uint32_t t = 0; t < found; t++) {
                const path child = {depth ? parent->first_tile : tiles[t].wires, tiles[t].wires,
                                    parent->weight + tiles[t].weight, parent->gates, parent->count};
                keep_if_good(longer, &longer_count, width.paths, child);
            }
        }
        memcpy(paths, longer, longer_count * sizeof *paths);
        path_count = longer_count;
    }
    *tile = paths[0].first_tile;
    return PRISM_OK;
}

static uint32_t weight_on(uint64_t wires, const pending_gate *gates, size_t count) {
    blockage blocked = {0, 0};
    uint32_t weight = 0;
    for (size_t i = 0; i < count && !is_subset(wires, blocked.any); i++) {
        weight += runs_on(wires, &blocked, &gates[i]) ? gate_weight(&gates[i]) : 0;
    }
    return weight;
}

void tile_search_begin(tile_search *search, const machine_model *machine, const pending_gate *gates,
                       size_t count, uint64_t live) {
    uint64_t allowed = live;
    for (size_t i = 0; i < count; i++) {
        allowed |= gates[i].active;
    }
    search->machine = machine;
    search->final_wires = allowed;
    search->delayed_count = 0;
    while (search->delayed_count < MAX_DELAYED_WIRES && (allowed & ~live) &&
           count_bits(allowed) > machine->small_pass_bits) {
        uint32_t best_wire = 0;
        int64_t best_weight = -1;
        for (uint64_t asleep = allowed & ~live; asleep;) {
            const uint32_t wire = pop_bit(&asleep);
            const uint32_t weight = weight_on(allowed & ~bit_mask(wire), gates, count);
            if (weight >= best_weight) {
                best_wire = wire;
                best_weight = weight;
            }
        }
        search->delayed[search->delayed_count++] = (uint8_t)best_wire;
        allowed &= ~bit_mask(best_wire);
    }
}

static uint32_t best_weight(const pending_gate *gates, size_t count, uint64_t allowed,
                            const set_limits *limits) {
    weighted_set tiles[2];
    return best_tiles(gates, count, allowed, limits, 2, tiles) ? tiles[0].weight : 0;
}

/* Keeps the delayed wires asleep while passes without them do more for their size. */
static uint64_t allowed_wires(tile_search *search, const pending_gate *gates, size_t count,
                              const set_limits *limits) {
    const uint64_t all = search->final_wires;
    if (search->delayed_count > 0) {
        const uint32_t full_size = best_weight(gates, count, all, limits);
        if (full_size == weight_on(all, gates, count)) {
            search->delayed_count = 0; /* one pass ends it, and that pass is needed anyway */
        }
        for (; search->delayed_count > 0; search->delayed_count--) {
            const uint64_t allowed =
                all & ~move_bits(low_mask(search->delayed_count), search->delayed);
            if (best_weight(gates, count, allowed, limits) << search->delayed_count >= full_size) {
                return allowed;
            }
        }
    }
    return all;
}

prism_status tile_search_next(tile_search *search, const pending_gate *gates, size_t count,
                              uint64_t live, const set_limits *limits, uint64_t *wires) {
    uint64_t needed = 0;
    for (size_t i = 0; i < count; i++) {
        needed |= gates[i].active;
    }
    search->final_wires |= needed;
    if (set_fits(limits, needed)) {
        *wires = needed;
        return PRISM_OK;
    }
    const uint64_t allowed = allowed_wires(search, gates, count, limits);
    const uint32_t largest = count_bits(live) + limits->newcomers;
    const uint32_t size = count_bits(allowed) < largest ? count_bits(allowed) : largest;
    const path start = {.gates = gates, .count = count};
    return look_ahead(search, start, allowed & needed, *limits,
                      WIDTH_BY_EFFORT[planning_effort(search->machine, size)], wires);
}
