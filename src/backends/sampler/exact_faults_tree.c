/* The tree that shares k faults out among groups of sites.
 *
 * Multiplying every site's odds by one *tilt* does not change the shots that have k faults. With
 * the tilt that makes k the mean, those shots are common, so fixed-point weights hold all that
 * matters, however rare k is in truth. A node then needs only the counts near its own mean. */
#include "backends/sampler/exact_faults_parts.h"
#include "support/error.h"

/* A group expects at most this many faults, so more than EXACT_GROUP_FAULTS weigh below 2^-80. */
enum { GROUP_MEAN = 12 };

static long double tilted_probability(const site_class *kind, long double tilt) {
    return kind->fires * tilt / (kind->rests + kind->fires * tilt);
}

/* By bisection of its logarithm, whose range is wider than that of any double's odds. */
static long double find_tilt(const site_class *classes, size_t count, uint32_t faults) {
    long double logarithm = 0;
    for (int halvings = 1;; halvings++) {
        const long double tilt = expl(logarithm);
        long double excess = -(long double)faults;
        for (size_t c = 0; c < count; c++) {
            excess += classes[c].all.sites * tilted_probability(&classes[c], tilt);
        }
        if (fabsl(excess) <= 0.25) {
            return tilt;
        }
        logarithm -= copysignl(ldexpl(1024, -halvings), excess);
    }
}

/* P(k faults) over its tilted value is the product of every site's rests + fires x tilt, over
 * tilt^k. Sites that are likely to fire cancel a factor each, which keeps the terms small. */
static long double untilting_factor(const site_class *classes, size_t count, uint32_t faults,
                                    long double tilt) {
    long double logarithm = 0;
    int64_t power = -(int64_t)faults;
    for (const site_class *kind = classes; kind < classes + count; kind++) {
        const bool is_likely = kind->fires * tilt > kind->rests;
        power += is_likely ? kind->all.sites : 0;
        logarithm += kind->all.sites * logl(is_likely ? kind->rests / tilt + kind->fires
                                                      : kind->rests + kind->fires * tilt);
    }
    return expl(logarithm + power * logl(tilt));
}

static uint32_t groups_in(const site_class *kind, long double tilt) {
    return (uint32_t)(kind->all.sites * tilted_probability(kind, tilt) / GROUP_MEAN) + 1;
}

static prism_status reserve_weights(exact_faults *faults, size_t count) {
    TRY(exact_check_room(faults, count * sizeof *faults->weights.items));
    return ARRAY_RESERVE(&faults->weights, count);
}

/* Makes a node of the weights that were written past the table's end, less the useless ones. */
static exact_node keep_weights(exact_faults *faults, uint32_t least, uint32_t most) {
    uint64_t *weights = faults->weights.items + faults->weights.count;
    uint32_t first = 0;
    while (least + first < most && weights[first] == 0) {
        first++;
    }
    while (most > least + first && (most > faults->faults || weights[most - least] == 0)) {
        most--;
    }
    const exact_node node = {least + first, most, (uint32_t)faults->weights.count};
    memmove(weights, weights + first, (most - node.least + 1) * sizeof *weights);
    faults->weights.count += most - node.least + 1;
    return node;
}

/* The binomial distribution, outwards from its mode. That takes up the rounding, so that the
 * weights sum to 2^64 - 1 and no sum of their products overflows. */
static prism_status weigh_group(exact_faults *faults, const site_class *kind, long double tilt,
                                uint32_t sites, exact_node *node) {
    const uint32_t most = sites < EXACT_GROUP_FAULTS ? sites : EXACT_GROUP_FAULTS;
    const uint32_t peak = (uint32_t)((sites + 1) * tilted_probability(kind, tilt));
    const uint32_t mode = peak < most ? peak : most;
    const long double fires = kind->fires * tilt;
    long double terms[EXACT_GROUP_FAULTS + 1];
    long double total = terms[mode] = 1;
    for (uint32_t n = mode; n < most; n++) {
        total += terms[n + 1] = terms[n] * (sites - n) * fires / ((n + 1) * kind->rests);
    }
    for (uint32_t n = mode; n > 0; n--) {
        total += terms[n - 1] = terms[n] * n * kind->rests / ((sites - n + 1) * fires);
    }
    TRY(reserve_weights(faults, most + 1));
    uint64_t *weights = faults->weights.items + faults->weights.count;
    weights[mode] = UINT64_MAX;
    for (uint32_t n = 0; n <= most; n++) {
        if (n != mode) {
            weights[n] = (uint64_t)(terms[n] / total * 0x1p64L + 0.5L);
            weights[mode] -= weights[n];
        }
    }
    *node = keep_weights(faults, 0, most);
    return PRISM_OK;
}

/* Cuts a class into groups of two sizes at most. Those of one size share their weights. */
static prism_status add_groups(exact_faults *faults, const site_class *kind, long double tilt,
                               exact_node *leaves) {
    const uint32_t count = groups_in(kind, tilt);
    exact_group group = kind->all;
    exact_node node = {0};
    for (uint32_t g = 0; g < count; g++) {
        const uint32_t sites = (kind->all.sites + g) / count;
        if (g == 0 || sites != group.sites) {
            TRY(weigh_group(faults, kind, tilt, sites, &node));
        }
        group.sites = sites;
        leaves[faults->groups.count] = node;
        TRY(ARRAY_PUSH(&faults->groups, group));
        group.first_outcome += sites * group.site_outcomes;
    }
    return PRISM_OK;
}

static prism_status weigh_parent(exact_faults *faults, exact_node first, exact_node second,
                                 exact_node *parent) {
    const uint32_t least = first.least + second.least;
    const uint32_t both = first.most + second.most;
    const uint32_t most = both < faults->faults ? both : faults->faults;
    TRY(reserve_weights(faults, most - least + 1));
    uint64_t *weights = faults->weights.items;
    for (uint32_t n = least; n <= most; n++) {
        const uint32_t last = first.most < n - second.least ? first.most : n - second.least;
        uint64_t sum = 0;
        for (uint32_t taken = exact_least_share(first, second, n); taken <= last; taken++) {
            sum += exact_scale(exact_weight(weights, first, taken),
                               exact_weight(weights, second, n - taken));
        }
        weights[faults->weights.count + n - least] = sum;
    }
    *parent = keep_weights(faults, least, most);
    return PRISM_OK;
}

prism_status exact_add_tree(exact_faults *faults, const site_class *classes, size_t count) {
    if (count == 0) {
        faults->totals.probability = 1;
        return PRISM_OK;
    }
    const long double tilt = find_tilt(classes, count, faults->faults);
    size_t groups = 0;
    for (size_t c = 0; c < count; c++) {
        groups += groups_in(&classes[c], tilt);
    }
    TRY(exact_check_room(faults, groups * (2 * sizeof(exact_node) + sizeof(exact_group))));
    TRY(ALLOCATE(&faults->nodes.items, 2 * groups));
    faults->nodes.count = faults->nodes.capacity = 2 * groups;
    exact_node *nodes = faults->nodes.items;
    for (size_t c = 0; c < count; c++) {
        TRY(add_groups(faults, &classes[c], tilt, nodes + groups));
    }
    for (size_t n = groups; n-- > 1;) {
        TRY(weigh_parent(faults, nodes[2 * n], nodes[2 * n + 1], &nodes[n]));
    }
    faults->totals.probability =
        (double)(exact_weight(faults->weights.items, nodes[1], faults->faults) * 0x1p-64L *
                 untilting_factor(classes, count, faults->faults, tilt));
    return PRISM_OK;
}
