/* The tableau of Aaronson and Gottesman, row by row, in the exported form. Slow and obvious. */
#ifndef TESTS_STABILIZER_TEXTBOOK_H
#define TESTS_STABILIZER_TEXTBOOK_H

#include "prismgpu/tableau.h"

typedef struct textbook {
    uint32_t n;
    size_t half_row; /* words */
    uint64_t *words; /* 2 n + 1 rows; the last is zero between calls */
    uint8_t *signs;
} textbook;

/* A one-qubit gate has b = a. */
typedef struct placed_gate {
    prism_clifford gate;
    uint32_t a, b;
} placed_gate;

typedef struct pauli_product {
    const prism_pauli_term *terms;
    size_t count;
} pauli_product;

/* Zeroed memory, never NULL. */
void *zeroed(size_t count, size_t item_bytes);

textbook textbook_create(uint32_t n);
void textbook_free(textbook *self);
void textbook_clear(textbook *self);

static inline uint64_t *textbook_row(const textbook *self, size_t row) {
    return self->words + 2 * self->half_row * row;
}

static inline prism_pauli textbook_pauli(const textbook *self, size_t row, uint32_t qubit) {
    const uint64_t *x = textbook_row(self, row) + qubit / 64, *z = x + self->half_row;
    return (prism_pauli)((*x >> qubit % 64 & 1) | (*z >> qubit % 64 & 1) << 1);
}

static inline void textbook_toggle(textbook *self, size_t row, uint32_t qubit, prism_pauli pauli) {
    uint64_t *x = textbook_row(self, row) + qubit / 64, *z = x + self->half_row;
    *x ^= (uint64_t)(pauli % 2) << qubit % 64;
    *z ^= (uint64_t)(pauli / 2) << qubit % 64;
}

bool textbook_rows_anticommute(const textbook *self, size_t a, size_t b);

void textbook_apply(textbook *self, const placed_gate *gates, size_t count);
void textbook_apply_pauli(textbook *self, prism_pauli pauli, uint32_t qubit);
void textbook_product_phase(textbook *self, pauli_product product, bool inverse);
void textbook_multiply_rows(textbook *self, size_t target, size_t source);

int textbook_expectation(textbook *self, pauli_product product);

/* Returns the record's entry. `coin` is the outcome if it is random. */
uint8_t textbook_measure(textbook *self, pauli_product product, bool coin);

/* The e for which a Pauli on one qubit is i^e times a product of rows in ascending order. */
unsigned textbook_inverse_phase(textbook *self, prism_pauli_term term);

#endif
