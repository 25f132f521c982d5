#include "backends/statevector/cones.h"

/* The heaviest distinct sets seen so far, in order. Of equals, the earlier stays ahead. */
typedef struct ranking {
    uint32_t count;
    weighted_set items[MAX_SET_BEAM];
} ranking;

static void rank(ranking *ranked, uint32_t beam, weighted_set set) {
    if (ranked->count > 0 && ranked->count == beam &&
        set.weight <= ranked->items[beam - 1].weight) {
        return;
    }
    uint32_t place = 0;
    for (; place < ranked->count && ranked->items[place].weight >= set.weight; place++) {
        if (ranked->items[place].wires == set.wires) {
            return;
        }
    }
    ranked->count += ranked->count < beam;
    for (uint32_t i = ranked->count; i > place + 1; i--) {
        ranked->items[i - 1] = ranked->items[i - 2];
    }
    ranked->items[place] = set;
}

void cones_add(cone_list *cones, uint64_t wires, uint32_t weight) {
    for (uint32_t i = cones->count; i-- > 0;) {
        if (cones->items[i].wires == wires) {
            cones->items[i].weight += weight;
            return;
        }
    }
    if (cones->count < MAX_CONES) {
        cones->items[cones->count++] = (weighted_set){wires, weight};
    }
}

/* The ways to grow a set: what each cone lacks, where that is one or two wires, or else as few as
 * any cone lacks. Larger moves are reached through these. */
static void find_moves(const cone_list *cones, const set_limits *limits, uint64_t set,
                       cone_list *moves) {
    uint32_t reach = MAX_SET_BITS;
    moves->count = 0;
    for (uint32_t i = 0; i < cones->count; i++) {
        const uint64_t lacking = cones->items[i].wires & ~set;
        const uint32_t size = count_bits(lacking);
        if (size == 0 || size > reach || !set_fits(limits, set | lacking)) {
            continue;
        }
        if (size < reach && reach > 2) {
            reach = size < 2 ? 2 : size;
            moves->count = 0;
        }
        moves->items[moves->count++] = (weighted_set){lacking, cones->items[i].weight};
    }
}

uint32_t cones_best_sets(const cone_list *cones, const set_limits *limits, uint32_t beam,
                         weighted_set *best) {
    ranking by_size[MAX_SET_BITS + 1];
    for (uint32_t size = 0; size <= limits->size; size++) {
        by_size[size].count = 0;
    }
    ranking overall;
    overall.count = 0;
    rank(&by_size[0], beam, (weighted_set){0, 0});

    cone_list moves;
    for (uint32_t size = 0; size <= limits->size; size++) {
        for (uint32_t k = 0; k < by_size[size].count; k++) {
            const weighted_set set = by_size[size].items[k];
            if (size > 0) {
                rank(&overall, beam, set);
            }
            if (size == limits->size) {
                continue;
            }
            find_moves(cones, limits, set.wires, &moves);
            for (uint32_t m = 0; m < moves.count; m++) {
                weighted_set grown = {set.wires | moves.items[m].wires, set.weight};
                for (uint32_t i = 0; i < moves.count; i++) {
                    const bool gained = is_subset(moves.items[i].wires, grown.wires);
                    grown.weight += gained * moves.items[i].weight;
                }
                rank(&by_size[count_bits(grown.wires)], beam, grown);
            }
        }
    }
    memcpy(best, overall.items, overall.count * sizeof *best);
    return overall.count;
}
