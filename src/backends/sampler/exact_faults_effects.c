/* Flattens effects, through their relays, to words of a row. Equal effects share their flips. */
#include "backends/sampler/exact_faults_parts.h"
#include "support/error.h"

/* The table's first flip is the effect that does nothing. */
enum { NO_FLIPS = 0 };

typedef struct known_effect {
    fingerprint print;
    uint32_t first_flip;
} known_effect;

typedef struct flattener {
    exact_faults *faults;
    const network *net;
    const net_block *block;
    uint32_t *places;           /* by variable: an output's bit, or any other's first flip */
    uint64_t *row;              /* zero between effects */
    ARRAY_OF(uint32_t) touched; /* the row's words that may not be zero */
    ARRAY_OF(known_effect) known;
    uint32_t *index; /* a hash table of those, counted from 1 */
    size_t index_size;
} flattener;

static uint32_t *index_entry(const flattener *self, fingerprint print) {
    size_t place = print.low & (self->index_size - 1);
    while (self->index[place] &&
           memcmp(&self->known.items[self->index[place] - 1].print, &print, sizeof print) != 0) {
        place = (place + 1) & (self->index_size - 1);
    }
    return &self->index[place];
}

static prism_status grow_index(flattener *self) {
    free(self->index);
    self->index_size = self->index_size ? 4 * self->index_size : 256;
    TRY(ALLOCATE(&self->index, self->index_size));
    for (size_t i = 0; i < self->known.count; i++) {
        *index_entry(self, self->known.items[i].print) = (uint32_t)i + 1;
    }
    return PRISM_OK;
}

static prism_status flip_word(flattener *self, uint32_t word, uint64_t mask) {
    const bool was_zero = self->row[word] == 0;
    self->row[word] ^= mask;
    return was_zero ? ARRAY_PUSH(&self->touched, word) : PRISM_OK;
}

static prism_status flip_variable(flattener *self, net_variable variable) {
    const uint32_t place = self->places[variable];
    if (self->block->variables.items[variable].kind == VARIABLE_OUTPUT) {
        return flip_word(self, place / 64, bit_mask(place));
    }
    for (const exact_flip *flip = self->faults->flips.items + place;; flip++) {
        TRY(flip_word(self, flip->word, flip->mask));
        if (!flip->goes_on) {
            return PRISM_OK;
        }
    }
}

/* Moves the row into the table. */
static prism_status store_row(flattener *self, uint32_t *first_flip) {
    exact_faults *faults = self->faults;
    TRY(ARRAY_RESERVE(&faults->flips, self->touched.count));
    const size_t first = faults->flips.count;
    for (size_t i = 0; i < self->touched.count; i++) {
        const uint32_t word = self->touched.items[i];
        faults->flips.items[faults->flips.count] = (exact_flip){self->row[word], word, 1};
        faults->flips.count += self->row[word] != 0;
        self->row[word] = 0;
    }
    self->touched.count = 0;
    faults->flips.items[faults->flips.count - 1].goes_on = 0;
    *first_flip = faults->flips.count > first ? (uint32_t)first : NO_FLIPS;
    return exact_check_room(faults, 0);
}

static prism_status flatten(flattener *self, index_range stored, uint32_t *first_flip) {
    const net_effect effect = stored_effect(self->block, stored);
    known_effect found = {.print = effect_fingerprint(self->net, effect)};
    if (2 * self->known.count >= self->index_size) {
        TRY(grow_index(self));
    }
    uint32_t *entry = index_entry(self, found.print);
    if (!*entry) {
        for (size_t i = 0; i < effect.count; i++) {
            TRY(flip_variable(self, effect.variables[i]));
        }
        TRY(store_row(self, &found.first_flip));
        TRY(ARRAY_PUSH(&self->known, found));
        *entry = (uint32_t)self->known.count;
    }
    *first_flip = self->known.items[*entry - 1].first_flip;
    return PRISM_OK;
}

/* A relay's targets were added before it. */
static prism_status place_variables(flattener *self) {
    const block_variable *variables = self->block->variables.items;
    const size_t count = self->block->variables.count;
    TRY(ALLOCATE(&self->places, count));
    uint32_t outputs = 0;
    for (size_t v = count; v-- > 0;) {
        self->places[v] = variables[v].kind == VARIABLE_OUTPUT ? outputs++ : NO_FLIPS;
    }
    TRY(ALLOCATE(&self->row, outputs / 64 + 1));
    for (size_t v = 0; v < count; v++) {
        if (variables[v].kind == VARIABLE_RELAY) {
            TRY(flatten(self, variables[v].targets, &self->places[v]));
        }
    }
    return PRISM_OK;
}

static prism_status flatten_sites(flattener *self, const index_range *sites, size_t count) {
    exact_faults *faults = self->faults;
    TRY(ARRAY_PUSH(&faults->flips, (exact_flip){0}));
    TRY(place_variables(self));
    for (size_t s = 0; s < count; s++) {
        TRY(ARRAY_RESERVE(&faults->effects, sites[s].count));
        for (uint32_t i = 0; i < sites[s].count; i++) {
            TRY(flatten(self, self->block->outcomes.items[sites[s].first + i].effect,
                        &faults->effects.items[faults->effects.count++]));
        }
    }
    return PRISM_OK;
}

prism_status exact_add_effects(exact_faults *faults, const network *net, const index_range *sites,
                               size_t count) {
    flattener self = {.faults = faults, .net = net, .block = open_block(net)};
    const prism_status status = flatten_sites(&self, sites, count);
    free(self.places);
    free(self.row);
    free(self.touched.items);
    free(self.known.items);
    free(self.index);
    return status;
}
