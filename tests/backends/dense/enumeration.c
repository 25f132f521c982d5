#include "enumeration.h"

#include "backends/sampler/dense/pauli_rows.h"
#include "backends/stabilizer/twin.h"

#include <math.h>

enum { MOST_RANK = 26 };

/* The rows that the sources so far can draw, each as a set of the basis's rows. */
typedef struct row_odds {
    const net_block *block;
    size_t words, layers;
    uint64_t *flips; /* a row for each variable */
    uint64_t *basis; /* and one more row, for scratch */
    size_t pivots[MOST_RANK], rank;
    double *odds; /* by set, and then by the number of sites that fired */
} row_odds;

static void add_effect(const row_odds *self, index_range range, uint64_t *row) {
    const net_effect effect = stored_effect(self->block, range);
    for (size_t i = 0; i < effect.count; i++) {
        words_xor(row, self->flips + effect.variables[i] * self->words, self->words);
    }
}

static void find_flips(row_odds *self) {
    self->flips = zeroed(self->block->variables.count * self->words, sizeof *self->flips);
    for (size_t v = 0, bit = 64 * self->words; v < self->block->variables.count; v++) {
        uint64_t *row = self->flips + v * self->words;
        add_effect(self, self->block->variables.items[v].targets, row);
        if (self->block->variables.items[v].kind == VARIABLE_OUTPUT) {
            words_flip(row, --bit);
        }
    }
}

/* Extends the basis if need be. */
static size_t set_of(row_odds *self, index_range effect) {
    uint64_t *row = self->basis + self->rank * self->words;
    add_effect(self, effect, row);
    size_t set = 0;
    for (size_t i = 0; i < self->rank; i++) {
        if (words_bit(row, self->pivots[i])) {
            words_xor(row, self->basis + i * self->words, self->words);
            set |= (size_t)1 << i;
        }
    }
    for (size_t w = 0; w < self->words; w++) {
        if (row[w]) {
            ck_assert_uint_lt(self->rank, MOST_RANK);
            self->pivots[self->rank] = 64 * w + (size_t)__builtin_ctzll(row[w]);
            return set | (size_t)1 << self->rank++;
        }
    }
    return set;
}

static void convolve(row_odds *self, const choice_outcome *outcomes, size_t count, bool is_site) {
    const size_t old_sets = (size_t)1 << self->rank;
    size_t *sets = zeroed(count, sizeof *sets);
    double nothing = 1;
    for (size_t i = 0; i < count; i++) {
        sets[i] = set_of(self, outcomes[i].effect);
        nothing -= outcomes[i].probability;
    }
    double *after = zeroed(self->layers << self->rank, sizeof *after);
    for (size_t set = 0; set < old_sets; set++) {
        for (size_t fired = 0; fired < self->layers; fired++) {
            const double before = self->odds[set * self->layers + fired];
            after[set * self->layers + fired] += fmax(nothing, 0) * before;
            for (size_t i = 0; i < count && fired + is_site < self->layers; i++) {
                after[(set ^ sets[i]) * self->layers + fired + is_site] +=
                    outcomes[i].probability * before;
            }
        }
    }
    free(self->odds);
    free(sets);
    self->odds = after;
}

static void convolve_sources(row_odds *self) {
    const net_block *block = self->block;
    for (size_t i = 0; i < block->mechanisms.count; i++) {
        const mechanism *source = &block->mechanisms.items[i];
        const double odd = -expm1(-2 * source->rate) / 2;
        convolve(self, &(choice_outcome){source->inverted ? 1 - odd : odd, source->effect}, 1,
                 false);
    }
    for (size_t i = 0; i < block->choices.count + block->sites.count; i++) {
        const bool is_site = i >= block->choices.count;
        const index_range range =
            is_site ? block->sites.items[i - block->choices.count] : block->choices.items[i];
        convolve(self, block->outcomes.items + range.first, range.count, is_site);
    }
}

static bool enumerate_paths(const compiled_rows *made, const uint64_t *drawn, double probability,
                            shot_visitor *visit, void *user) {
    const size_t words = made->rows.row_words;
    uint64_t *row = zeroed(words, sizeof *row);
    double *values =
        zeroed(made->dense ? made->dense->program.expectation_count : 0, sizeof *values);
    path_interval path = {0};
    for (uint64_t next = 0; next < WHOLE_INTERVAL; next += path.width) {
        memcpy(row, drawn, words * sizeof *row);
        path = (path_interval){next, .width = WHOLE_INTERVAL};
        if (made->dense) {
            MUST(dense_finish_row(made->dense, NULL, &path, row, values));
        }
        if (path.redraws > 0) {
            break;
        }
        if (path.low != next || path.width == 0 || path.width > WHOLE_INTERVAL - next) {
            ck_abort_msg("the paths' intervals do not tile the whole, at %#zx", (size_t)next);
        }
        words_xor(row, made->reference, words);
        visit(user, row, values, probability * (double)path.width * 0x1p-63);
    }
    free(values);
    free(row);
    return path.redraws == 0;
}

bool enumerate_shots(const compiled_rows *made, uint64_t faults, shot_visitor *visit, void *user) {
    row_odds self = {open_block(made->rows.net), made->rows.row_words, .layers = faults + 1};
    self.basis = zeroed((MOST_RANK + 1) * self.words, sizeof *self.basis);
    self.odds = zeroed(self.layers, sizeof *self.odds);
    self.odds[0] = 1;
    find_flips(&self);
    convolve_sources(&self);

    uint64_t *row = zeroed(self.words, sizeof *row);
    bool whole = true;
    for (size_t set = 0; whole && set >> self.rank == 0; set++) {
        const double probability = self.odds[set * self.layers + faults];
        memset(row, 0, self.words * sizeof *row);
        for (size_t rest = set; rest; rest &= rest - 1) {
            words_xor(row, self.basis + (size_t)__builtin_ctzll(rest) * self.words, self.words);
        }
        whole = probability == 0 || enumerate_paths(made, row, probability, visit, user);
    }
    free(row);
    free(self.odds);
    free(self.basis);
    free(self.flips);
    return whole;
}
