/* The draw of exactly k noise sites, which both devices make in integers alone.
 *
 * Sites with the same outcome probabilities form *groups*, in each of which only a few are expected
 * to fire. The groups are the leaves of a binary tree. A shot gives k faults to the root, each node
 * shares its faults between its children, and a group picks that many distinct sites. */
#ifndef KERNELS_EXACT_DRAW_H
#define KERNELS_EXACT_DRAW_H

#include "kernels/philox.h"
#include "kernels/shot_rows.h"

enum { EXACT_GROUP_FAULTS = 64, EXACT_TREE_DEPTH = 32, EXACT_THREADS = 128 };

/* The weights of `least` faults, `least` + 1 and so on, out of 2^64; all others have none. A
 * parent's weight is exactly the sum of the exact_scale() products of its children's. */
typedef struct __attribute__((aligned(16))) exact_node {
    uint32_t least, most, first_weight;
} exact_node;

/* Its outcomes are numbered site by site. A site takes the first outcome whose bound is at least a
 * uniform 64-bit number. Outcomes that are equally likely need no bounds. */
typedef struct __attribute__((aligned(16))) exact_group {
    uint32_t sites, site_outcomes, first_outcome, first_bound;
} exact_group;
#define EXACT_NO_BOUNDS 0xffffffffU

/* One word of an effect. If `goes_on` is 1, so is the next in the table. */
typedef struct __attribute__((aligned(16))) exact_flip {
    uint64_t mask;
    uint32_t word, goes_on;
} exact_flip;

/* X(type, name), by falling alignment. Node 1 is the root, node n has the children 2n and 2n + 1,
 * and node `group_count` + g is group g. `effects` has each outcome's first flip. */
#define EXACT_ARRAYS(X)                                                                            \
    X(exact_node, nodes)                                                                           \
    X(exact_group, groups)                                                                         \
    X(exact_flip, flips)                                                                           \
    X(uint64_t, weights)                                                                           \
    X(uint64_t, bounds)                                                                            \
    X(uint32_t, effects)

typedef struct exact_tables {
#define X(type, name) const type *name;
    EXACT_ARRAYS(X)
#undef X
    uint32_t group_count, faults;
} exact_tables;

/* A thread takes a row. Any number of blocks will do. */
typedef struct exact_arguments {
    exact_tables tables;
    shot_rows rows;
    philox_schedule keys;
} exact_arguments;

SHARED_INLINE philox_schedule exact_keys_for(uint64_t seed) {
    return philox_schedule_for(random_key(seed, 0x4558414354));
}

/* value x fraction / 2^64, rounded down. */
SHARED_INLINE uint64_t exact_scale(uint64_t value, uint64_t fraction) {
#ifdef __CUDACC_RTC__
    return __umul64hi(value, fraction);
#else
    return (uint64_t)((unsigned __int128)value * fraction >> 64);
#endif
}

/* ---- Sharing faults out ---- */

typedef struct exact_share {
    uint32_t node, faults;
} exact_share;

SHARED_INLINE philox_block exact_block(const exact_arguments *run, uint64_t shot, uint32_t node,
                                       uint32_t number) {
    return philox_by_schedule(&run->keys, shot, (uint64_t)node << 32 | number);
}

SHARED_INLINE uint64_t exact_weight(const uint64_t *weights, exact_node node, uint32_t faults) {
    return weights[node.first_weight + (faults - node.least)];
}

/* The fewest of a node's faults that its first child can take, since the second takes the rest. */
SHARED_INLINE uint32_t exact_least_share(exact_node first, exact_node second, uint32_t faults) {
    return faults > first.least + second.most ? faults - second.most : first.least;
}

SHARED_INLINE uint32_t exact_draw_first_share(const exact_arguments *run, uint64_t shot,
                                              exact_share share) {
    const uint64_t *weights = run->tables.weights;
    const exact_node *children = run->tables.nodes + 2 * (uint64_t)share.node;
    const exact_node first = children[0], second = children[1];
    const uint64_t threshold =
        exact_scale(exact_weight(weights, run->tables.nodes[share.node], share.faults),
                    philox_low_half(exact_block(run, shot, share.node, 0)));
    uint64_t sum = 0;
    for (uint32_t taken = exact_least_share(first, second, share.faults);; taken++) {
        sum += exact_scale(exact_weight(weights, first, taken),
                           exact_weight(weights, second, share.faults - taken));
        if (sum > threshold) {
            return taken;
        }
    }
}

/* Follows a share down to a group that has faults. Those that it leaves for later go on `waiting`,
 * at most one for each level. */
SHARED_INLINE exact_share exact_descend(const exact_arguments *run, uint64_t shot,
                                        exact_share share, exact_share *waiting, uint32_t *depth) {
    while (share.node < run->tables.group_count) {
        const uint32_t taken = exact_draw_first_share(run, shot, share);
        waiting[*depth].node = 2 * share.node + 1;
        waiting[*depth].faults = share.faults - taken;
        *depth += taken > 0 && taken < share.faults;
        share.node = 2 * share.node + (taken == 0);
        share.faults = taken == 0 ? share.faults : taken;
    }
    return share;
}

/* ---- Within a group ---- */

SHARED_INLINE uint32_t exact_site_outcome(const uint64_t *bounds, exact_group group,
                                          uint64_t uniform) {
    if (group.first_bound == EXACT_NO_BOUNDS) {
        return (uint32_t)exact_scale(group.site_outcomes, uniform);
    }
    uint32_t outcome = 0;
    for (uint32_t left = group.site_outcomes; left > 1; left -= left / 2) {
        outcome += bounds[group.first_bound + outcome + left / 2 - 1] < uniform ? left / 2 : 0;
    }
    return outcome;
}

/* A step of Floyd's sampling: one of the first `sites`, or the last of them if that one has fired
 * already. What the site leaves of the uniform number picks its outcome. */
SHARED_INLINE uint32_t exact_pick(const uint64_t *bounds, exact_group group, uint32_t sites,
                                  uint64_t uniform, const uint32_t *earlier, uint32_t count) {
    uint32_t first =
        group.first_outcome + (uint32_t)exact_scale(sites, uniform) * group.site_outcomes;
    for (uint32_t i = 0; i < count; i++) {
        if (earlier[i] - first < group.site_outcomes) {
            first = group.first_outcome + (sites - 1) * group.site_outcomes;
            break;
        }
    }
    return first + exact_site_outcome(bounds, group, uniform * sites);
}

/* Writes the outcome of each of a group's faults, which are at most EXACT_GROUP_FAULTS. */
SHARED_INLINE void exact_draw_outcomes(const exact_arguments *run, uint64_t shot, exact_share share,
                                       uint32_t *outcomes) {
    const exact_group group = run->tables.groups[share.node - run->tables.group_count];
    const uint32_t sites = group.sites - share.faults + 1;
    for (uint32_t i = 0; i < share.faults; i += 2) {
        const philox_block block = exact_block(run, shot, share.node, i);
        outcomes[i] =
            exact_pick(run->tables.bounds, group, sites + i, philox_low_half(block), outcomes, i);
        if (i + 1 < share.faults) {
            outcomes[i + 1] = exact_pick(run->tables.bounds, group, sites + i + 1,
                                         philox_high_half(block), outcomes, i + 1);
        }
    }
}

#endif
