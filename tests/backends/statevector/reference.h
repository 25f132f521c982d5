/* A slow and obvious statevector, one gate at a time, that shares no code with the library. */
#ifndef TESTS_STATEVECTOR_REFERENCE_H
#define TESTS_STATEVECTOR_REFERENCE_H

#include "prismgpu/statevector.h"

#include <complex.h>

typedef double complex amplitude;

typedef struct reference {
    uint32_t num_qubits;
    uint64_t size;
    amplitude *amplitudes;
} reference;

static const prism_controls NO_CONTROLS = {0, 0};

static inline uint64_t bit(uint32_t position) {
    return (uint64_t)1 << position;
}

static inline double weight_of(amplitude value) {
    return creal(value) * creal(value) + cimag(value) * cimag(value);
}

/* Bit j of the result is bit qubits[j] of `index`. */
uint64_t gather_bits(uint64_t index, const uint32_t *qubits, size_t count);

/* Zeroed memory, or the test aborts. */
void *allocate_or_fail(size_t count, size_t size);

reference reference_create(uint32_t num_qubits);
reference reference_copy(const reference *from);
void reference_free(reference *self);

void reference_matrix(reference *self, const uint32_t *qubits, size_t count,
                      const amplitude *matrix, prism_controls controls);
void reference_diagonal(reference *self, const uint32_t *qubits, size_t count,
                        const amplitude *entries);
void reference_phase(reference *self, prism_controls controls, amplitude factor);
void reference_parity_phase(reference *self, uint64_t mask, amplitude even, amplitude odd);
/* `pauli` is I, X, Y or Z, in either case. */
void reference_pauli(reference *self, uint32_t qubit, char pauli, prism_controls controls);
void reference_pauli_rotation(reference *self, const uint32_t *qubits, size_t count,
                              const char *paulis, double angle);

/* The squared norm of the part where the controls hold. */
double reference_weight(const reference *self, prism_controls controls);
double reference_probability(const reference *self, uint32_t qubit, bool outcome);
void reference_collapse(reference *self, uint32_t qubit, bool outcome);

#endif
