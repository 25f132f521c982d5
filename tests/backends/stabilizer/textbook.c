#include "textbook.h"

#include "pauli_map.h"

#include <stdlib.h>
#include <string.h>

void *zeroed(size_t count, size_t item_bytes) {
    void *memory = calloc(count ? count : 1, item_bytes);
    if (!memory) {
        abort();
    }
    return memory;
}

static size_t scratch_row(const textbook *self) {
    return 2 * (size_t)self->n;
}

static size_t partner_of(const textbook *self, size_t row) {
    return row < self->n ? row + self->n : row - self->n;
}

static void erase_row(textbook *self, size_t row) {
    memset(textbook_row(self, row), 0, 2 * self->half_row * sizeof *self->words);
    self->signs[row] = 0;
}

static void copy_row(textbook *self, size_t to, size_t from) {
    memcpy(textbook_row(self, to), textbook_row(self, from),
           2 * self->half_row * sizeof *self->words);
    self->signs[to] = self->signs[from];
}

textbook textbook_create(uint32_t n) {
    textbook self = {.n = n, .half_row = (n + 63) / 64};
    self.words = zeroed((scratch_row(&self) + 1) * 2 * self.half_row, sizeof *self.words);
    self.signs = zeroed(scratch_row(&self) + 1, 1);
    textbook_clear(&self);
    return self;
}

void textbook_free(textbook *self) {
    free(self->words);
    free(self->signs);
}

void textbook_clear(textbook *self) {
    for (uint32_t qubit = 0; qubit < self->n; qubit++) {
        erase_row(self, qubit);
        erase_row(self, self->n + qubit);
        textbook_toggle(self, qubit, qubit, PRISM_PAULI_X);
        textbook_toggle(self, self->n + qubit, qubit, PRISM_PAULI_Z);
    }
}

/* ---- Pauli algebra ---- */

/* Multiplies the Paulis of `target` on the right by those of `source`, and returns the power of i
 * that the product has beyond the target's sign, which is left alone. */
static unsigned multiply_paulis(textbook *self, size_t target, size_t source) {
    uint64_t *left = textbook_row(self, target);
    const uint64_t *right = textbook_row(self, source);
    const size_t half = self->half_row;
    unsigned power = 2U * self->signs[source];
    for (size_t i = 0; i < half; i++) {
        const uint64_t x1 = left[i], z1 = left[half + i], x2 = right[i], z2 = right[half + i];
        /* XY, YZ and ZX give i, and the other pairs that anticommute give -i. */
        const uint64_t plus = (x1 & ~z1 & x2 & z2) | (x1 & z1 & ~x2 & z2) | (~x1 & z1 & x2 & ~z2);
        const uint64_t minus = ((x1 & z2) ^ (z1 & x2)) & ~plus;
        power += (unsigned)(__builtin_popcountll(plus) + 3 * __builtin_popcountll(minus));
        left[i] = x1 ^ x2;
        left[half + i] = z1 ^ z2;
    }
    return power;
}

/* target = i^power target source, which must be Hermitian. */
static void multiply(textbook *self, size_t target, size_t source, unsigned power) {
    power += multiply_paulis(self, target, source);
    if (power % 2) {
        abort();
    }
    self->signs[target] ^= power / 2 % 2;
}

static bool anticommutes(const textbook *self, size_t row, pauli_product product) {
    bool odd = false;
    for (size_t i = 0; i < product.count; i++) {
        const prism_pauli a = textbook_pauli(self, row, product.terms[i].qubit);
        const prism_pauli b = product.terms[i].pauli;
        odd ^= (a != PRISM_PAULI_I) & (b != PRISM_PAULI_I) & (a != b);
    }
    return odd;
}

bool textbook_rows_anticommute(const textbook *self, size_t a, size_t b) {
    bool odd = false;
    for (uint32_t qubit = 0; qubit < self->n; qubit++) {
        const prism_pauli_term term = {qubit, textbook_pauli(self, b, qubit)};
        odd ^= anticommutes(self, a, (pauli_product){&term, 1});
    }
    return odd;
}

static void write_row(textbook *self, size_t row, pauli_product product) {
    erase_row(self, row);
    for (size_t i = 0; i < product.count; i++) {
        textbook_toggle(self, row, product.terms[i].qubit, product.terms[i].pauli);
    }
}

/* ---- Gates ---- */

void textbook_apply(textbook *self, const placed_gate *gates, size_t count) {
    pauli_map *maps = zeroed(count, sizeof *maps);
    for (size_t i = 0; i < count; i++) {
        maps[i] = *pauli_map_of(gates[i].gate);
    }
    textbook local = *self; /* a copy that no store can alias, for speed */
    for (size_t row = 0; row < scratch_row(&local); row++) {
        unsigned minus = 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t a = gates[i].a, b = gates[i].b;
            const unsigned before =
                textbook_pauli(&local, row, a) + 4 * textbook_pauli(&local, row, b);
            const unsigned after = maps[i].image[before];
            textbook_toggle(&local, row, a, (before ^ after) % 4);
            textbook_toggle(&local, row, b, (before ^ after) / 4 % 4);
            minus ^= after / MAP_MINUS;
        }
        self->signs[row] ^= minus;
    }
    free(maps);
}

void textbook_apply_pauli(textbook *self, prism_pauli pauli, uint32_t qubit) {
    for (size_t row = 0; row < scratch_row(self); row++) {
        self->signs[row] ^=
            anticommutes(self, row, (pauli_product){&(prism_pauli_term){qubit, pauli}, 1});
    }
}

/* A row R that anticommutes with P becomes i R P, as S turns X into i X Z = Y. */
void textbook_product_phase(textbook *self, pauli_product product, bool inverse) {
    write_row(self, scratch_row(self), product);
    for (size_t row = 0; row < scratch_row(self); row++) {
        if (anticommutes(self, row, product)) {
            multiply(self, row, scratch_row(self), inverse ? 3 : 1);
        }
    }
    erase_row(self, scratch_row(self));
}

void textbook_multiply_rows(textbook *self, size_t target, size_t source) {
    multiply(self, target, source, 0);
    multiply(self, partner_of(self, source), partner_of(self, target), 0);
}

/* ---- Measurement ---- */

/* The lowest stabilizer that anticommutes, or 2 n. */
static size_t find_pivot(const textbook *self, pauli_product product) {
    size_t row = self->n;
    while (row < scratch_row(self) && !anticommutes(self, row, product)) {
        row++;
    }
    return row;
}

/* The rows from `first` whose partners anticommute with P multiply to i^result P. */
static unsigned phase_of_expansion(textbook *self, pauli_product product, size_t first) {
    unsigned power = 0;
    for (size_t row = first; row < scratch_row(self); row++) {
        if (anticommutes(self, partner_of(self, row), product)) {
            power += multiply_paulis(self, scratch_row(self), row);
        }
    }
    erase_row(self, scratch_row(self));
    return power % 4;
}

unsigned textbook_inverse_phase(textbook *self, prism_pauli_term term) {
    return (4 - phase_of_expansion(self, (pauli_product){&term, 1}, 0)) % 4;
}

int textbook_expectation(textbook *self, pauli_product product) {
    if (find_pivot(self, product) < scratch_row(self)) {
        return 0;
    }
    return phase_of_expansion(self, product, self->n) == 0 ? 1 : -1;
}

uint8_t textbook_measure(textbook *self, pauli_product product, bool coin) {
    const size_t pivot = find_pivot(self, product);
    if (pivot == scratch_row(self)) {
        return phase_of_expansion(self, product, self->n) == 0 ? 0 : PRISM_RECORD_ONE;
    }
    for (size_t row = 0; row < scratch_row(self); row++) {
        if (row != pivot && row != pivot - self->n && anticommutes(self, row, product)) {
            multiply(self, row, pivot, 0);
        }
    }
    copy_row(self, pivot - self->n, pivot);
    write_row(self, pivot, product);
    self->signs[pivot] = coin;
    return PRISM_RECORD_RANDOM | (coin ? PRISM_RECORD_ONE : 0);
}
