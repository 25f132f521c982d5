#include "backends/sampler/dense/span_order.h"

#include "backends/sampler/dense/pauli_rows.h"
#include "backends/sampler/network_parts.h"
#include "support/error.h"

/* The words that a search may copy in all, about a second's worth. */
static const double MOST_COPIED = 0x1p29;
static const uint32_t MEASURED = UINT32_MAX;

uint32_t span_reduce(uint64_t *vectors, uint32_t count, size_t words) {
    uint32_t rank = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t *vector = vectors + i * words;
        const size_t pivot = words_next_bit(vector, NULL, words, 0);
        if (pivot == NO_BIT) {
            continue;
        }
        for (uint32_t later = i + 1; later < count; later++) {
            if (words_bit(vectors + later * words, pivot)) {
                words_xor(vectors + later * words, vector, words);
            }
        }
        memmove(vectors + rank++ * words, vector, words * sizeof *vector);
    }
    return rank;
}

/* A beginning of an order, or a beginning and the space that might come next. */
typedef struct beginning {
    uint32_t promoted, parent, space;
    double cost;
    uint64_t tag; /* of the set of spaces */
} beginning;

/* The beginnings of one length. Each has what is left of every space, and its size or MEASURED. */
typedef struct beam {
    beginning *items;
    uint32_t count;
    uint64_t *vectors;
    uint32_t *sizes;
} beam;

typedef struct order_search {
    const needed_spaces *spaces;
    uint32_t width;
    size_t vector_words; /* of a beginning */
    beam beams[2];
    beginning empty;
    beginning *candidates, *history; /* the beams' items, by length */
    uint64_t *tags;
} order_search;

static int better_first(const void *left, const void *right) {
    const beginning *a = left, *b = right;
    if (a->promoted != b->promoted) {
        return a->promoted < b->promoted ? -1 : 1;
    }
    if (a->cost != b->cost) {
        return a->cost < b->cost ? -1 : 1;
    }
    if (a->tag != b->tag) {
        return a->tag < b->tag ? -1 : 1;
    }
    return (a->parent > b->parent) - (a->parent < b->parent);
}

/* A space with nothing left is taken at once, and one with much more than the least never. */
static size_t list_candidates(const order_search *search, const beam *from, uint32_t length) {
    const size_t spaces = search->spaces->count;
    size_t count = 0;
    for (uint32_t b = 0; b < from->count; b++) {
        const uint32_t *sizes = from->sizes + b * spaces;
        const beginning *parent = &from->items[b];
        uint32_t least = MEASURED;
        for (size_t s = 0; s < spaces; s++) {
            least = sizes[s] < least ? sizes[s] : least;
        }
        for (uint32_t s = 0; s < spaces; s++) {
            if (sizes[s] > (least ? least + 1 : 0)) {
                continue;
            }
            const uint32_t promoted = parent->promoted + sizes[s];
            search->candidates[count++] =
                (beginning){promoted, b, s, parent->cost + ldexp(1, (int)(promoted - length)),
                            parent->tag ^ search->tags[s]};
            if (least == 0) {
                break;
            }
        }
    }
    return count;
}

static void take_space(const needed_spaces *spaces, uint64_t *vectors, uint32_t *sizes,
                       uint32_t taken) {
    const size_t words = spaces->words;
    const uint32_t promotions = sizes[taken];
    sizes[taken] = MEASURED;
    for (uint32_t p = 0; p < promotions; p++) {
        const uint64_t *promoted = vectors + (spaces->starts[taken] + p) * words;
        const size_t pivot = words_next_bit(promoted, NULL, words, 0);
        for (size_t s = 0; s < spaces->count; s++) {
            uint64_t *own = vectors + spaces->starts[s] * words;
            bool changed = false;
            for (uint32_t i = 0; sizes[s] != MEASURED && i < sizes[s]; i++) {
                if (words_bit(own + i * words, pivot)) {
                    words_xor(own + i * words, promoted, words);
                    changed = true;
                }
            }
            sizes[s] = changed ? span_reduce(own, sizes[s], words) : sizes[s];
        }
    }
}

static void extend_beam(const order_search *search, const beam *from, beam *to, uint32_t length) {
    const size_t spaces = search->spaces->count, count = list_candidates(search, from, length);
    qsort(search->candidates, count, sizeof *search->candidates, better_first);
    to->items = search->history + (size_t)length * search->width;
    to->count = 0;
    for (size_t c = 0; c < count && to->count < search->width; c++) {
        const beginning candidate = search->candidates[c];
        uint32_t same = 0;
        while (same < to->count && to->items[same].tag != candidate.tag) {
            same++;
        }
        if (same < to->count) {
            continue;
        }
        uint64_t *vectors = to->vectors + to->count * search->vector_words;
        uint32_t *sizes = to->sizes + to->count * spaces;
        memcpy(vectors, from->vectors + candidate.parent * search->vector_words,
               search->vector_words * sizeof *vectors);
        memcpy(sizes, from->sizes + candidate.parent * spaces, spaces * sizeof *sizes);
        take_space(search->spaces, vectors, sizes, candidate.space);
        to->items[to->count++] = candidate;
    }
}

static prism_status run_search(order_search *search, uint32_t *order) {
    const needed_spaces *spaces = search->spaces;
    const size_t slots = search->width * spaces->count;
    for (size_t i = 0; i < 2; i++) {
        TRY(ALLOCATE(&search->beams[i].vectors, search->width * search->vector_words + 1));
        TRY(ALLOCATE(&search->beams[i].sizes, slots));
    }
    TRY(ALLOCATE(&search->candidates, slots));
    TRY(ALLOCATE(&search->history, slots));
    TRY(ALLOCATE(&search->tags, spaces->count));
    search->beams[0].items = &search->empty;
    search->beams[0].count = 1;
    memcpy(search->beams[0].vectors, spaces->vectors, search->vector_words * sizeof(uint64_t));
    for (size_t s = 0; s < spaces->count; s++) {
        search->beams[0].sizes[s] = spaces->starts[s + 1] - spaces->starts[s];
        search->tags[s] = random_fingerprint(s).low;
    }
    for (uint32_t length = 0; length < spaces->count; length++) {
        extend_beam(search, &search->beams[length % 2], &search->beams[1 - length % 2], length);
    }
    for (size_t length = spaces->count, item = 0; length-- > 0;) {
        const beginning *last = &search->history[length * search->width + item];
        order[length] = last->space;
        item = last->parent;
    }
    return PRISM_OK;
}

prism_status span_order(const needed_spaces *spaces, uint32_t width, uint32_t *order) {
    order_search search = {.spaces = spaces,
                           .vector_words = spaces->starts[spaces->count] * spaces->words};
    const double copied = (double)(search.vector_words + spaces->count) * (double)spaces->count;
    search.width = (uint32_t)fmax(1, fmin(width, MOST_COPIED / (8 * copied + 1)));
    const prism_status status = spaces->count ? run_search(&search, order) : PRISM_OK;
    void *arrays[] = {search.beams[0].vectors,
                      search.beams[0].sizes,
                      search.beams[1].vectors,
                      search.beams[1].sizes,
                      search.candidates,
                      search.history,
                      search.tags};
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++) {
        free(arrays[i]);
    }
    return status;
}
