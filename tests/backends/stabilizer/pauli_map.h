/* What each Clifford gate does to Paulis, worked out from the gate table's unitary alone. */
#ifndef TESTS_STABILIZER_PAULI_MAP_H
#define TESTS_STABILIZER_PAULI_MAP_H

#include "prismgpu/clifford.h"

enum { FIRST_PAIR_GATE = PRISM_GATE_II, MAP_MINUS = 16 };

/* Entry P is U P U^-1. Bits 0 and 1 are the first qubit's prism_pauli, and 2 and 3 the second's. */
typedef struct pauli_map {
    uint8_t image[16];
} pauli_map;

/* Row-major, on two qubits with the first as the low bit. A one-qubit gate ignores the second. */
void clifford_unitary(prism_clifford gate, prism_complex matrix[16]);

const pauli_map *pauli_map_of(prism_clifford gate);
prism_clifford inverse_gate(prism_clifford gate);

#endif
