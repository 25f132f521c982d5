/* Seeded matrices of the shapes that a simulator may treat specially. */
#ifndef TESTS_STATEVECTOR_RANDOM_MATRIX_H
#define TESTS_STATEVECTOR_RANDOM_MATRIX_H

#include "reference.h"

typedef enum matrix_shape {
    SHAPE_DENSE,
    SHAPE_REAL,
    SHAPE_DIAGONAL,
    SHAPE_BLOCK_DIAGONAL,
    SHAPE_CONTROLLED, /* block-diagonal, with all blocks but one the identity */
    SHAPE_PERMUTATION,
    SHAPE_PHASED_PERMUTATION,
    SHAPE_QUBIT_CYCLE, /* for two qubits, a swap */
    SHAPE_HADAMARDS,
    SHAPE_IDENTITY,
    SHAPE_NEAR_IDENTITY, /* a rotation that is tiny, but well above the tolerance */
    UNITARY_SHAPES,
    SHAPE_NON_UNITARY = UNITARY_SHAPES,
    SHAPE_ZERO_ROW,
    SHAPE_ZERO_COLUMN,
    SHAPE_TRIANGULAR,
    SHAPE_PROJECTOR,
    SHAPE_FUNCTION, /* a single 1 in each column, with some in the same row */
    ALL_SHAPES
} matrix_shape;

typedef struct gate_matrix {
    size_t dimension;
    amplitude entries[1 << (2 * PRISM_MAX_MATRIX_QUBITS)];
} gate_matrix;

uint32_t random_below(uint64_t *seed, uint64_t limit);
/* Often an exact multiple of pi/2. */
double random_angle(uint64_t *seed);
/* Often exactly 1, i, -1 or -i. */
amplitude random_phase(uint64_t *seed);
amplitude random_amplitude(uint64_t *seed);

gate_matrix random_matrix(uint64_t *seed, size_t num_qubits, matrix_shape shape);
gate_matrix adjoint(const gate_matrix *matrix);

#endif
