/* A noiseless state as a Clifford on amplitudes of a few *active* qubits and |0> on all the others,
 * which are *dormant*. The Clifford is known by its rows: each physical X and Z, and each operation
 * that waits, as a Pauli on those qubits. Running an operation changes them all. */
#ifndef BACKENDS_SAMPLER_DENSE_BASIS_H
#define BACKENDS_SAMPLER_DENSE_BASIS_H

#include "backends/sampler/dense/operations.h"
#include "backends/sampler/dense/pauli_rows.h"

typedef struct moving_basis {
    row_shape shape;
    size_t physical_rows; /* X and then Z, for each qubit */
    uint64_t *rows;       /* those, and then one for each slot in which an operation can wait */
    uint64_t *slots_in_use;
    size_t slot_words;
    uint64_t *dormant;
    uint32_t *active; /* by bit of an amplitude's index */
    uint32_t active_count;
    pivot_row pivot;
    operation_list *list; /* gets what is run */
} moving_basis;

/* A shape may have more qubits than the physical ones. There are 64 x `slot_words` slots. The
 * caller frees the basis whatever the status. */
row_shape basis_shape(uint32_t qubits, uint64_t most_branches, size_t slot_words);
prism_status basis_create(moving_basis *basis, uint32_t qubits, row_shape shape,
                          operation_list *list);
void basis_free(moving_basis *basis);

static inline uint64_t *basis_row(const moving_basis *basis, size_t number) {
    return basis->rows + number * basis->shape.words;
}

static inline uint64_t *slot_row(const moving_basis *basis, size_t slot) {
    return basis_row(basis, basis->physical_rows + slot);
}

static inline bool basis_would_promote(const moving_basis *basis, uint64_t *axis) {
    return words_next_bit(row_x(axis), basis->dormant, basis->shape.qubit_words, 0) != NO_BIT;
}

/* The rest take a row that is not among those in use, and whose form has no waiting symbol. */

void basis_turn(moving_basis *basis, const uint64_t *axis, uint32_t quarter_turns);
prism_status basis_rotate(moving_basis *basis, uint64_t *axis, double half_turns,
                          uint32_t rotation);

/* These leave in the row's form its outcome, and the sign of its expectation. */
prism_status basis_measure(moving_basis *basis, uint64_t *product);
prism_status basis_expect(moving_basis *basis, uint64_t *product);

#endif
