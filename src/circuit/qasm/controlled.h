/* What gate modifiers need: powers of small matrices, and any number of controls on them. */
#ifndef CIRCUIT_QASM_CONTROLLED_H
#define CIRCUIT_QASM_CONTROLLED_H

#include "circuit/circuit.h"
#include "circuit/qasm/limits.h"

#include <complex.h>

enum { CONTROLLED_MAX_QUBITS = QASM_MAX_CONTROLS + 2 * GATE_MAX_QUBITS };

/* Both are row-major, with the first qubit as the lowest bit. */
typedef struct pair_matrix {
    double complex entries[4];
} pair_matrix;

typedef struct small_unitary {
    uint32_t num_qubits; /* at most GATE_MAX_QUBITS */
    double complex *entries;
} small_unitary;

/* Where gates go: into a product on qubits 0, 1, ..., or else to the circuit, if there is one. */
typedef struct gate_sink {
    small_unitary *captured;
    prism_circuit *circuit;
    instruction origin;
    uint64_t written;
} gate_sink;

/* To each of the exponents in turn, with each eigenvalue's angle taken in (-pi, pi]. */
pair_matrix pair_raise(pair_matrix u, const double *exponents, size_t num_exponents);

/* The same in place, with `basis` as scratch of the same size. False if no eigenvectors are found.
 */
bool unitary_raise(small_unitary *u, double complex *basis, const double *exponents,
                   size_t num_exponents);

/* Whether no basis state mixes with more than one other. */
bool unitary_mixes_pairs(const small_unitary *u);

/* Each acts where all `count` controls are 1. A circuit gets no phase that is global. */
prism_status controlled_write_pair(gate_sink *sink, const uint32_t *controls, uint32_t count,
                                   uint32_t target, pair_matrix u);
prism_status controlled_write_phase(gate_sink *sink, const uint32_t *controls, uint32_t count,
                                    double angle);

/* `u`, which mixes pairs, raised to each of the exponents in turn. */
prism_status controlled_write_powers(gate_sink *sink, const uint32_t *controls, uint32_t count,
                                     const uint32_t *qubits, const small_unitary *u,
                                     const double *exponents, size_t num_exponents);

/* `u` on the basis states `low` < `high` of the qubits. */
prism_status controlled_write_states(gate_sink *sink, const uint32_t *controls, uint32_t count,
                                     const uint32_t *qubits, uint32_t num_qubits, size_t low,
                                     size_t high, pair_matrix u);

/* Any `u`, which is left diagonal. */
prism_status controlled_write_dense(gate_sink *sink, const uint32_t *controls, uint32_t count,
                                    const uint32_t *qubits, small_unitary *u);

/* An X with no controls. */
prism_status controlled_write_flip(gate_sink *sink, uint32_t qubit);

#endif
