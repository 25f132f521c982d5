/* Sorts a network's sites into classes, and builds the tables from them. */
#include "backends/sampler/exact_faults_parts.h"
#include "backends/sampler/fault_tables.h"
#include "support/error.h"

#include <float.h>
#include <inttypes.h>

typedef struct sorted_site {
    double probability;
    uint64_t hash; /* of its outcomes' probabilities */
    index_range outcomes;
} sorted_site;

typedef struct classifier {
    exact_faults *faults;
    const choice_outcome *outcomes;
    sorted_site *sorted;
    index_range *sites; /* in that order */
    ARRAY_OF(site_class) classes;
} classifier;

static uint64_t table_bytes(const exact_faults *faults) {
    uint64_t bytes = 0;
#define X(type, name) bytes += faults->name.count * sizeof(type);
    EXACT_ARRAYS(X)
#undef X
    return bytes;
}

prism_status exact_check_room(const exact_faults *faults, uint64_t more) {
    if (table_bytes(faults) + more > faults->max_bytes) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "an exact number of faults among these %" PRIu64
                    " noise sites needs more than %s of tables",
                    faults->totals.sites, bytes_as_text((double)faults->max_bytes).text);
    }
    return PRISM_OK;
}

static int likelier_first(const void *left, const void *right) {
    const sorted_site *a = left;
    const sorted_site *b = right;
    if (a->probability != b->probability) {
        return a->probability > b->probability ? -1 : 1;
    }
    if (a->hash != b->hash) {
        return a->hash < b->hash ? -1 : 1;
    }
    return a->outcomes.first < b->outcomes.first ? -1 : 1;
}

static prism_status sort_sites(classifier *self, const index_range *sites, size_t count) {
    TRY(ALLOCATE(&self->sorted, count));
    TRY(ALLOCATE(&self->sites, count));
    for (size_t s = 0; s < count; s++) {
        sorted_site *site = &self->sorted[s];
        site->outcomes = sites[s];
        for (uint32_t i = 0; i < sites[s].count; i++) {
            const double probability = self->outcomes[sites[s].first + i].probability;
            uint64_t bits = 0;
            memcpy(&bits, &probability, sizeof bits);
            site->probability += probability;
            site->hash = (site->hash ^ site->hash >> 32 ^ bits) * 0x9e3779b97f4a7c15U;
        }
    }
    qsort(self->sorted, count, sizeof *self->sorted, likelier_first);
    for (size_t s = 0; s < count; s++) {
        self->sites[s] = self->sorted[s].outcomes;
    }
    return PRISM_OK;
}

static bool sites_are_alike(const choice_outcome *outcomes, index_range a, index_range b) {
    bool alike = a.count == b.count;
    for (uint32_t i = 0; alike && i < a.count; i++) {
        alike = outcomes[a.first + i].probability == outcomes[b.first + i].probability;
    }
    return alike;
}

/* Adds a class for sites like this one, with none in it yet. */
static prism_status add_class(classifier *self, index_range site, uint32_t first_outcome) {
    const choice_outcome *outcomes = self->outcomes + site.first;
    long double total = 0;
    bool is_even = true;
    for (uint32_t i = 0; i < site.count; i++) {
        total += outcomes[i].probability;
        is_even &= outcomes[i].probability == outcomes[0].probability;
    }
    /* Shares of 1, such as thirds, may each have been rounded down. */
    const long double fires = total >= (site.count > 1 ? 1 - DBL_EPSILON : 1) ? 1 : total;
    site_class added = {fires, 1 - fires, {0, site.count, first_outcome, EXACT_NO_BOUNDS}};
    if (!is_even) {
        TRY(exact_check_room(self->faults, site.count * sizeof(uint64_t)));
        added.all.first_bound = (uint32_t)self->faults->bounds.count;
        long double sum = 0;
        for (uint32_t i = 0; i < site.count; i++) {
            sum += outcomes[i].probability;
            TRY(ARRAY_PUSH(&self->faults->bounds, bound_for(sum / total)));
        }
    }
    return ARRAY_PUSH(&self->classes, added);
}

static prism_status find_classes(classifier *self, size_t count) {
    uint32_t outcomes = 0;
    uint64_t certain = 0;
    for (size_t s = 0; s < count; outcomes += self->sites[s++].count) {
        if (s == 0 || !sites_are_alike(self->outcomes, self->sites[s - 1], self->sites[s])) {
            TRY(add_class(self, self->sites[s], outcomes));
        }
        site_class *last = &self->classes.items[self->classes.count - 1];
        last->all.sites++;
        certain += last->rests == 0;
    }
    if (certain > self->faults->faults) {
        return FAIL(PRISM_ERROR_ARGUMENT,
                    "no shot has exactly %" PRIu32 " faults: %" PRIu64 " noise sites always fire",
                    self->faults->faults, certain);
    }
    return PRISM_OK;
}

/* A fault pays for its flips, and for the levels of the tree at which it is on its own. */
static double seconds_per_shot(const exact_faults *faults, size_t outcomes) {
    if (faults->faults == 0) {
        return 0;
    }
    double flips = 0;
    size_t probes = 0;
    for (size_t i = 0; i < outcomes; i += outcomes / 256 + 1, probes++) {
        const exact_flip *flip = faults->flips.items + faults->effects.items[i];
        do {
            flips++;
        } while (flip++->goes_on);
    }
    const double levels = log2(1 + (double)faults->groups.count / faults->faults);
    const double for_misses = faults->totals.gpu_bytes > 16 << 20 ? 2 : 1;
    return for_misses * faults->faults * (8e-9 + 2e-9 * flips / (double)probes + 15e-9 * levels);
}

static prism_status build_tables(classifier *self, const network *net) {
    exact_faults *faults = self->faults;
    const net_block *block = open_block(net);
    const size_t count = block->sites.count;
    uint64_t outcomes = 0;
    for (size_t s = 0; s < count; s++) {
        outcomes += block->sites.items[s].count;
    }
    TRY(exact_check_room(faults, outcomes * sizeof *faults->effects.items));
    TRY(sort_sites(self, block->sites.items, count));
    TRY(find_classes(self, count));
    if (faults->faults > 0) {
        TRY(exact_add_effects(faults, net, self->sites, count));
    }
    TRY(exact_add_tree(faults, self->classes.items, self->classes.count));
    faults->totals.gpu_bytes = table_bytes(faults);
    faults->totals.cpu_seconds = seconds_per_shot(faults, outcomes);
    return PRISM_OK;
}

prism_status exact_faults_create_within(const network *net, uint64_t faults, uint64_t max_bytes,
                                        exact_faults **made) {
    const net_block *block = open_block(net);
    if (net->blocks.count != 1) {
        return FAIL(PRISM_ERROR_UNSUPPORTED, "an exact number of faults needs loops unrolled");
    }
    if (faults > block->sites.count) {
        return FAIL(PRISM_ERROR_ARGUMENT,
                    "no shot has exactly %" PRIu64 " faults: there are %zu noise sites", faults,
                    block->sites.count);
    }
    classifier self = {.outcomes = block->outcomes.items};
    TRY(ALLOCATE(&self.faults, 1));
    *self.faults = (exact_faults){
        .faults = (uint32_t)faults, .max_bytes = max_bytes, .totals.sites = block->sites.count};
    const prism_status status = build_tables(&self, net);
    free(self.sorted);
    free(self.sites);
    free(self.classes.items);
    if (status != PRISM_OK) {
        exact_faults_destroy(self.faults, NULL);
        return status;
    }
    *made = self.faults;
    return PRISM_OK;
}

prism_status exact_faults_create(const network *net, uint64_t faults, exact_faults **made) {
    return exact_faults_create_within(net, faults, EXACT_MAX_TABLE_BYTES, made);
}

void exact_faults_destroy(exact_faults *faults, gpu_stream *stream) {
    if (faults) {
        exact_faults_leave_gpu(faults, stream);
#define X(type, name) free(faults->name.items);
        EXACT_ARRAYS(X)
#undef X
        free(faults);
    }
}

const exact_totals *exact_faults_totals(const exact_faults *faults) {
    return &faults->totals;
}
