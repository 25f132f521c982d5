#include "backends/sampler/dense/keys.h"

#include "backends/sampler/dense/pauli_rows.h"
#include "support/error.h"

static const double MOST_SIGN_BYTES = 0x1p32;

/* ---- Rotations with the same noise ---- */

static void add_print(fingerprint *prints, net_effect effect, fingerprint print) {
    for (size_t i = 0; i < effect.count; i++) {
        prints[effect.variables[i]].low ^= print.low;
        prints[effect.variables[i]].high ^= print.high;
    }
}

/* A rotation's own Pauli counts as a source, since merging may make it one. */
prism_status noise_of_rotations(const swept_circuit *swept, size_t rotations, fingerprint **noise) {
    const net_block *block = open_block(swept->net);
    fingerprint *prints = NULL;
    TRY(ALLOCATE(noise, rotations));
    TRY(ALLOCATE(&prints, block->variables.count));
    uint64_t sources = 0;
    for (size_t i = 0; i < block->mechanisms.count; i++) {
        add_print(prints, stored_effect(block, block->mechanisms.items[i].effect),
                  random_fingerprint(sources++));
    }
    for (size_t i = 0; i < block->outcomes.count; i++) {
        add_print(prints, stored_effect(block, block->outcomes.items[i].effect),
                  random_fingerprint(sources++));
    }
    for (size_t i = 0; i < rotations; i++) {
        add_print(prints, set_effect(&swept->rotations[i].axis), random_fingerprint(sources++));
    }
    for (size_t v = block->variables.count; v-- > 0;) {
        add_print(prints, stored_effect(block, block->variables.items[v].targets), prints[v]);
    }
    for (size_t i = 0; i < rotations; i++) {
        (*noise)[i] =
            swept->rotations[i].live ? prints[swept->rotations[i].probe] : (fingerprint){0, 0};
    }
    free(prints);
    return PRISM_OK;
}

/* ---- Signs ---- */

/* What a source does. Its signs are a row of the pool. */
typedef struct column {
    index_range effect;
    size_t signs;
    size_t first_word, words; /* outside which its signs are 0 */
} column;

typedef struct key_finder {
    const prism_circuit *circuit;
    swept_circuit *swept;
    key_basis *keys;
    size_t words;
    ARRAY_OF(uint64_t) pool;                 /* rows of signs, counted from 1 */
    uint32_t *place_of_probe, *row_of_relay; /* by variable, counted from 1 */
    uint64_t *cliffords, *promoting, *used;  /* places */
    /* By place: the Pauli of a Clifford, or the stabilizer that takes a promotion's sign away. */
    column *remedies;
    uint32_t *basis_row; /* by place: the row of the basis that starts there, counted from 1 */
    /* The source at hand. */
    uint64_t *signs;
    ARRAY_OF(net_variable) effect, sum;
} key_finder;

static uint64_t *pool_row(const key_finder *finder, size_t row) {
    return finder->pool.items + (row - 1) * finder->words;
}

static prism_status check_room(const key_finder *finder) {
    if (sizeof(uint64_t) * (double)(finder->pool.count + finder->keys->basis.count) <=
        MOST_SIGN_BYTES) {
        return PRISM_OK;
    }
    return FAIL(PRISM_ERROR_UNSUPPORTED,
                "%s: following the noise through %.3g rotations would take more than 4 GiB",
                finder->circuit->sources.items[0], 64.0 * (double)finder->words);
}

static prism_status keep_signs(key_finder *finder, size_t *row) {
    TRY(check_room(finder));
    TRY(ARRAY_RESERVE(&finder->pool, finder->words));
    memcpy(finder->pool.items + finder->pool.count, finder->signs,
           finder->words * sizeof *finder->signs);
    finder->pool.count += finder->words;
    *row = finder->pool.count / finder->words;
    return PRISM_OK;
}

/* Tells whether the effect reaches any probe. */
static bool add_signs(key_finder *finder, net_effect effect) {
    bool any = false;
    for (size_t i = 0; i < effect.count; i++) {
        const uint32_t place = finder->place_of_probe[effect.variables[i]];
        const uint32_t row = finder->row_of_relay[effect.variables[i]];
        if (place) {
            words_flip(finder->signs, place - 1);
        } else if (row) {
            words_xor(finder->signs, pool_row(finder, row), finder->words);
        }
        any = any || place || row;
    }
    return any;
}

static prism_status follow_relays(key_finder *finder) {
    const net_block *block = open_block(finder->swept->net);
    for (size_t v = 0; v < block->variables.count; v++) {
        if (add_signs(finder, stored_effect(block, block->variables.items[v].targets))) {
            size_t row = 0;
            TRY(keep_signs(finder, &row));
            finder->row_of_relay[v] = (uint32_t)row;
            memset(finder->signs, 0, finder->words * sizeof *finder->signs);
        }
    }
    return PRISM_OK;
}

/* ---- Reducing a source ---- */

static prism_status add_to_effect(key_finder *finder, net_effect more) {
    TRY(ARRAY_RESERVE(&finder->sum, finder->effect.count + more.count + 1));
    const size_t count = effects_add((net_effect){finder->effect.items, finder->effect.count}, more,
                                     finder->sum.items);
    finder->effect.count = 0;
    TRY(ARRAY_RESERVE(&finder->effect, count + 1));
    memcpy(finder->effect.items, finder->sum.items, count * sizeof *finder->sum.items);
    finder->effect.count = count;
    return PRISM_OK;
}

static prism_status apply_remedies(key_finder *finder, const uint64_t *places) {
    FOR_EACH_BIT (place, finder->signs, places, finder->words) {
        const column remedy = finder->remedies[place];
        if (remedy.signs) {
            words_xor(finder->signs + remedy.first_word,
                      pool_row(finder, remedy.signs) + remedy.first_word, remedy.words);
            TRY(add_to_effect(finder,
                              stored_effect(open_block(finder->swept->net), remedy.effect)));
        }
    }
    return PRISM_OK;
}

/* Makes it the source at hand. One that has no signs stays as it is, and is not `*reached`. */
static prism_status reduce(key_finder *finder, index_range source, bool *reached) {
    const net_effect effect = stored_effect(open_block(finder->swept->net), source);
    *reached = add_signs(finder, effect);
    if (!*reached) {
        return PRISM_OK;
    }
    finder->effect.count = 0;
    TRY(add_to_effect(finder, effect));
    TRY(apply_remedies(finder, finder->cliffords));
    for (size_t w = 0; w < finder->words; w++) {
        finder->signs[w] &= finder->used[w];
    }
    return apply_remedies(finder, finder->promoting);
}

static prism_status keep_remedy(key_finder *finder, size_t place, net_effect effect) {
    column *remedy = &finder->remedies[place];
    TRY(store_effect(finder->swept->net, effect, &remedy->effect));
    TRY(keep_signs(finder, &remedy->signs));
    for (size_t w = 0; w < finder->words; w++) {
        if (finder->signs[w]) {
            remedy->first_word = remedy->words ? remedy->first_word : w;
            remedy->words = w + 1 - remedy->first_word;
        }
    }
    memset(finder->signs, 0, finder->words * sizeof *finder->signs);
    return PRISM_OK;
}

static prism_status find_remedies(key_finder *finder, const operation_list *list) {
    for (size_t i = 0; i < list->clifford_rotations.count; i++) {
        const uint32_t rotation = list->clifford_rotations.items[i];
        const net_effect axis = set_effect(&finder->swept->rotations[rotation].axis);
        add_signs(finder, axis);
        TRY(keep_remedy(finder, finder->keys->place_of[rotation] - 1, axis));
    }
    const net_block *block = open_block(finder->swept->net);
    for (size_t m = 0; m < block->mechanisms.count; m++) {
        mechanism *source = &block->mechanisms.items[m];
        bool reached = false;
        TRY(isinf(source->rate) ? reduce(finder, source->effect, &reached) : PRISM_OK);
        const size_t place =
            reached ? words_next_bit(finder->signs, finder->promoting, finder->words, 0) : NO_BIT;
        if (place != NO_BIT) {
            TRY(keep_remedy(finder, place,
                            (net_effect){finder->effect.items, finder->effect.count}));
            *source = (mechanism){0};
        } else if (reached) {
            memset(finder->signs, 0, finder->words * sizeof *finder->signs);
        }
    }
    return PRISM_OK;
}

/* ---- Keys ---- */

static prism_status add_basis_row(key_finder *finder, size_t place) {
    key_basis *keys = finder->keys;
    net_variable probe = 0;
    TRY(check_room(finder));
    TRY(network_add_probe(finder->swept->net, &probe));
    TRY(ARRAY_RESERVE(&keys->basis, finder->words));
    memcpy(keys->basis.items + keys->basis.count, finder->signs,
           finder->words * sizeof *finder->signs);
    keys->basis.count += finder->words;
    finder->basis_row[place] = (uint32_t)++keys->bits;
    return PRISM_OK;
}

static prism_status rewrite_source(key_finder *finder, index_range *source) {
    const key_basis *keys = finder->keys;
    bool reached = false;
    TRY(reduce(finder, *source, &reached));
    if (!reached) {
        return PRISM_OK;
    }
    const size_t first_key = finder->effect.count;
    FOR_EACH_BIT (place, finder->signs, NULL, finder->words) {
        TRY(finder->basis_row[place] ? PRISM_OK : add_basis_row(finder, place));
        const size_t bit = finder->basis_row[place] - 1, skipped = place / 64;
        words_xor(finder->signs + skipped, keys->basis.items + bit * finder->words + skipped,
                  finder->words - skipped);
        TRY(ARRAY_PUSH(&finder->effect, keys->first_key + (net_variable)bit));
    }
    variables_sort(finder->effect.items + first_key, finder->effect.count - first_key);
    return store_effect(finder->swept->net,
                        (net_effect){finder->effect.items, finder->effect.count}, source);
}

/* Places are in the circuit's order, in which a Clifford's Pauli negates only later ones. */
static prism_status place_rotations(key_finder *finder, const operation_list *list) {
    uint32_t *place_of = finder->keys->place_of;
    for (size_t i = 0; i < list->terms.count; i++) {
        place_of[list->terms.items[i].rotation] = 1;
    }
    for (size_t i = 0; i < list->clifford_rotations.count; i++) {
        place_of[list->clifford_rotations.items[i]] = 1;
    }
    uint32_t places = 0;
    for (size_t r = 0; r < finder->circuit->totals.rotations; r++) {
        if (place_of[r]) {
            finder->place_of_probe[finder->swept->rotations[r].probe] = place_of[r] = ++places;
        }
    }
    const size_t words = finder->words = finder->keys->sign_words = places / 64 + 1;
    TRY(ALLOCATE(&finder->signs, 4 * words));
    finder->cliffords = finder->signs + words;
    finder->promoting = finder->signs + 2 * words;
    finder->used = finder->signs + 3 * words;
    for (size_t i = 0; i < list->terms.count; i++) {
        const uint32_t place = place_of[list->terms.items[i].rotation] - 1;
        words_flip(finder->used, place);
        finder->promoting[place / 64] |= (uint64_t)list->terms.items[i].promotes << place % 64;
    }
    for (size_t i = 0; i < list->clifford_rotations.count; i++) {
        words_flip(finder->cliffords, place_of[list->clifford_rotations.items[i]] - 1);
    }
    TRY(ALLOCATE(&finder->remedies, places));
    return ALLOCATE(&finder->basis_row, places);
}

static prism_status rewrite_sources(key_finder *finder, const operation_list *list) {
    const net_block *block = open_block(finder->swept->net);
    finder->keys->first_key = (net_variable)block->variables.count;
    TRY(ALLOCATE(&finder->keys->place_of, finder->circuit->totals.rotations));
    TRY(ALLOCATE(&finder->place_of_probe, block->variables.count));
    TRY(ALLOCATE(&finder->row_of_relay, block->variables.count));
    TRY(place_rotations(finder, list));
    TRY(follow_relays(finder));
    TRY(find_remedies(finder, list));
    for (size_t m = 0; m < block->mechanisms.count; m++) {
        TRY(rewrite_source(finder, &block->mechanisms.items[m].effect));
    }
    for (size_t i = 0; i < block->outcomes.count; i++) {
        TRY(rewrite_source(finder, &block->outcomes.items[i].effect));
    }
    return PRISM_OK;
}

prism_status find_keys(const prism_circuit *circuit, swept_circuit *swept,
                       const operation_list *list, key_basis *keys) {
    key_finder finder = {.circuit = circuit, .swept = swept, .keys = keys};
    const prism_status status = rewrite_sources(&finder, list);
    void *arrays[] = {finder.pool.items,   finder.place_of_probe, finder.row_of_relay,
                      finder.signs,        finder.remedies,       finder.basis_row,
                      finder.effect.items, finder.sum.items};
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++) {
        free(arrays[i]);
    }
    return status;
}

void key_basis_free(key_basis *keys) {
    free(keys->place_of);
    free(keys->basis.items);
}
