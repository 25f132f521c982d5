#include "backends/sampler/dense/pauli_rows.h"

void row_multiply(const row_shape *shape, uint64_t *row, const uint64_t *factor) {
    uint64_t swaps = 0;
    for (size_t w = 1; w <= shape->qubit_words; w++) {
        swaps ^= row[w + shape->qubit_words] & factor[w];
    }
    row[0] = (row[0] + factor[0] + 2ULL * parity(swaps)) % 4;
    words_xor(row + 1, factor + 1, shape->words - 1);
}

void row_normalise(const row_shape *shape, uint64_t *row) {
    uint64_t ys = 0;
    for (size_t w = 0; w < shape->qubit_words; w++) {
        ys += count_bits(row_x(row)[w] & row_z(shape, row)[w]);
    }
    row_form(shape, row)[0] ^= (row[0] - ys) / 2 % 2;
    row[0] = ys % 4;
}

void pivot_set(const row_shape *shape, pivot_row *pivot, const uint64_t *row) {
    memcpy(pivot->row, row, shape->words * sizeof *row);
    pivot->used_count = 0;
    for (uint32_t w = 0; w < shape->qubit_words; w++) {
        if (row_x(pivot->row)[w] | row_z(shape, pivot->row)[w]) {
            pivot->used_words[pivot->used_count++] = w;
        }
    }
}

/* A row that anticommutes with the new X is first multiplied by the pivot, and gets the new Z in
 * exchange. What is then left on the qubit belongs to the other qubits' new operators. */
void row_change_basis(const row_shape *shape, const pivot_row *pivot, size_t qubit, uint64_t *row) {
    uint64_t *x = row_x(row) + qubit / 64, *z = row_z(shape, row) + qubit / 64;
    const uint64_t bit = bit_mask(qubit % 64);
    const bool gets_x = pivot_anticommutes(shape, pivot, row);
    const bool gets_z = (words_bit(row_x(pivot->row), qubit) ? *x : *z) & bit;
    if (gets_z) {
        row_multiply(shape, row, pivot->row);
    }
    *x = (*x & ~bit) | (gets_x ? bit : 0);
    *z = (*z & ~bit) | (gets_z ? bit : 0);
}

void row_quarter_turn(const row_shape *shape, const pivot_row *pivot, uint64_t *row) {
    if (pivot_anticommutes(shape, pivot, row)) {
        row[0] += 3;
        row_multiply(shape, row, pivot->row);
    }
}
