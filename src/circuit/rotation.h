/* Writing rotations about products of Paulis into a circuit, up to a global phase.
 *
 * `origin` gives the new instructions their source, line and spelling. Angles are in half-turns and
 * finite. A multiple of 1/2 becomes OP_PRODUCT_PHASE or nothing, and any other an OP_ROTATION.
 * Errors: MEMORY; UNSUPPORTED, with the source and line, if the circuit outgrows its indices. */
#ifndef CIRCUIT_ROTATION_H
#define CIRCUIT_ROTATION_H

#include "circuit/circuit.h"

/* exp(-i half_turns pi P / 2), where P is the circuit's terms from `first` on, which may be none.
 * If that does nothing, they are taken out again. */
prism_status rotation_push(prism_circuit *circuit, const instruction *origin, size_t first,
                           double half_turns);

/* Paulis on distinct qubits: first the controls, and then the factors of the axis. */
typedef struct controlled_axis {
    uint32_t num_controls, num_factors;
    prism_pauli_term terms[GATE_MAX_QUBITS];
} controlled_axis;

/* The rotation about the axis, where every control has the eigenvalue -1. Without factors, that is
 * the phase exp(-i half_turns pi / 2). */
prism_status rotation_append(prism_circuit *circuit, const instruction *origin,
                             const controlled_axis *axis, double half_turns);

/* For messages: what the text calls the gate that an OP_ROTATION is, or is a part of. */
const char *rotation_name(const instruction *step);

#endif
