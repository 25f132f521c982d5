/* Algebra on the row-major matrices of single gates. `width` counts qubits. */
#ifndef BACKENDS_STATEVECTOR_SMALL_MATRIX_H
#define BACKENDS_STATEVECTOR_SMALL_MATRIX_H

#include "prismgpu/base.h"

/* The index bits that the matrix can change. */
uint32_t matrix_active_bits(const prism_complex *matrix, uint32_t width);

/* Keeps, in place, the rows and columns where index bit `bit` is `value`. */
void matrix_fix_bit(prism_complex *matrix, uint32_t width, uint32_t bit, uint32_t value);

/* A one-qubit matrix as a two-qubit one that acts on index bit `bit`, where the other bit has one
 * of the `values`: 1 for 0, 2 for 1, and 3 for both. */
void matrix_widen(const prism_complex matrix[4], uint32_t bit, uint32_t values,
                  prism_complex wide[16]);

/* Exchanges the two qubits. */
void matrix_exchange_bits(prism_complex matrix[16]);

/* product = later x earlier, for one or two qubits; `product` may be either factor. An entry whose
 * terms cancel to rounding becomes an exact zero, so that CX RZ CX or H X H is seen as diagonal. */
void matrix_multiply(const prism_complex *later, const prism_complex *earlier, uint32_t width,
                     prism_complex *product);

#endif
