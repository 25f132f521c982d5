#include "reference.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIMENSION = 1 << PRISM_MAX_MATRIX_QUBITS };

static bool holds(prism_controls controls, uint64_t index) {
    return (index & controls.ones) == controls.ones && (index & controls.zeros) == 0;
}

static prism_controls where(uint32_t qubit, bool value) {
    return value ? (prism_controls){.ones = bit(qubit)} : (prism_controls){.zeros = bit(qubit)};
}

uint64_t gather_bits(uint64_t index, const uint32_t *qubits, size_t count) {
    uint64_t bits = 0;
    for (size_t j = 0; j < count; j++) {
        bits |= (index >> qubits[j] & 1) << j;
    }
    return bits;
}

void *allocate_or_fail(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        abort();
    }
    return memory;
}

reference reference_create(uint32_t num_qubits) {
    const uint64_t size = bit(num_qubits);
    const reference self = {num_qubits, size, allocate_or_fail(size, sizeof(amplitude))};
    self.amplitudes[0] = 1;
    return self;
}

reference reference_copy(const reference *from) {
    const reference copy = reference_create(from->num_qubits);
    memcpy(copy.amplitudes, from->amplitudes, from->size * sizeof(amplitude));
    return copy;
}

void reference_free(reference *self) {
    free(self->amplitudes);
    self->amplitudes = NULL;
}

void reference_matrix(reference *self, const uint32_t *qubits, size_t count,
                      const amplitude *matrix, prism_controls controls) {
    const size_t dimension = (size_t)1 << count;
    uint64_t offsets[MAX_DIMENSION] = {0};
    for (size_t row = 0; row < dimension; row++) {
        for (size_t j = 0; j < count; j++) {
            offsets[row] |= (uint64_t)(row >> j & 1) << qubits[j];
        }
    }

    controls.zeros |= offsets[dimension - 1];
    amplitude before[MAX_DIMENSION];
    for (uint64_t base = 0; base < self->size; base++) {
        if (!holds(controls, base)) {
            continue;
        }
        for (size_t column = 0; column < dimension; column++) {
            before[column] = self->amplitudes[base | offsets[column]];
        }
        for (size_t row = 0; row < dimension; row++) {
            amplitude sum = 0;
            for (size_t column = 0; column < dimension; column++) {
                sum += matrix[row * dimension + column] * before[column];
            }
            self->amplitudes[base | offsets[row]] = sum;
        }
    }
}

void reference_diagonal(reference *self, const uint32_t *qubits, size_t count,
                        const amplitude *entries) {
    for (uint64_t i = 0; i < self->size; i++) {
        self->amplitudes[i] *= entries[gather_bits(i, qubits, count)];
    }
}

void reference_phase(reference *self, prism_controls controls, amplitude factor) {
    for (uint64_t i = 0; i < self->size; i++) {
        if (holds(controls, i)) {
            self->amplitudes[i] *= factor;
        }
    }
}

void reference_parity_phase(reference *self, uint64_t mask, amplitude even, amplitude odd) {
    for (uint64_t i = 0; i < self->size; i++) {
        self->amplitudes[i] *= __builtin_parityll(i & mask) ? odd : even;
    }
}

void reference_pauli(reference *self, uint32_t qubit, char pauli, prism_controls controls) {
    static const char NAMES[] = "IXYZ";
    const amplitude matrices[4][4] = {{1, 0, 0, 1}, {0, 1, 1, 0}, {0, -I, I, 0}, {1, 0, 0, -1}};
    reference_matrix(self, &qubit, 1, matrices[strchr(NAMES, toupper(pauli)) - NAMES], controls);
}

void reference_pauli_rotation(reference *self, const uint32_t *qubits, size_t count,
                              const char *paulis, double angle) {
    reference flipped = reference_copy(self);
    for (size_t j = 0; j < count; j++) {
        reference_pauli(&flipped, qubits[j], paulis[j], NO_CONTROLS);
    }
    const amplitude stay = cos(angle / 2), flip = -I * sin(angle / 2);
    for (uint64_t i = 0; i < self->size; i++) {
        self->amplitudes[i] = stay * self->amplitudes[i] + flip * flipped.amplitudes[i];
    }
    reference_free(&flipped);
}

double reference_weight(const reference *self, prism_controls controls) {
    long double sum = 0; /* millions of equal terms would drift past the tolerance in a double */
    for (uint64_t i = 0; i < self->size; i++) {
        if (holds(controls, i)) {
            sum += weight_of(self->amplitudes[i]);
        }
    }
    return (double)sum;
}

double reference_probability(const reference *self, uint32_t qubit, bool outcome) {
    return reference_weight(self, where(qubit, outcome)) / reference_weight(self, NO_CONTROLS);
}

void reference_collapse(reference *self, uint32_t qubit, bool outcome) {
    reference_phase(self, where(qubit, !outcome), 0);
    reference_phase(self, NO_CONTROLS, 1 / sqrt(reference_weight(self, NO_CONTROLS)));
}
