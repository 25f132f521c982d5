/* The tables of exact_faults.h as they are built. */
#ifndef BACKENDS_SAMPLER_EXACT_FAULTS_PARTS_H
#define BACKENDS_SAMPLER_EXACT_FAULTS_PARTS_H

#include "backends/sampler/exact_faults.h"
#include "backends/sampler/network_parts.h"
#include "kernels/exact_draw.h"

struct exact_faults {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration takes none */
#define X(type, name) ARRAY_OF(type) name;
    EXACT_ARRAYS(X)
#undef X
    uint32_t faults;
    uint64_t max_bytes;
    exact_totals totals;
    gpu_buffer on_gpu; /* empty, or all the arrays one after another */
};

/* Sites whose outcomes have the same probabilities. They are neighbours in `effects`. */
typedef struct site_class {
    long double fires, rests; /* a site's two probabilities */
    exact_group all;
} site_class;

/* exact_faults_create(), with another limit than EXACT_MAX_TABLE_BYTES, and no higher. */
prism_status exact_faults_create_within(const network *net, uint64_t faults, uint64_t max_bytes,
                                        exact_faults **made);

/* Refuses tables that would pass their limit with `more` bytes. */
prism_status exact_check_room(const exact_faults *faults, uint64_t more);

/* Fills in `flips`, and `effects` for the outcomes of these sites in turn. */
prism_status exact_add_effects(exact_faults *faults, const network *net, const index_range *sites,
                               size_t count);

/* Fills in `groups`, `nodes`, `weights` and the probability, for a possible number of faults. */
prism_status exact_add_tree(exact_faults *faults, const site_class *classes, size_t count);

#endif
