/* An OpenQASM circuit in the opcodes of Stim's format, which are those that the sampler takes. */
#ifndef CIRCUIT_LOWERING_H
#define CIRCUIT_LOWERING_H

#include "circuit/circuit.h"

#define LOWERING_NEVER_WRITTEN UINT32_MAX

/* `*lowered` is a PRISM_FORMAT_STIM circuit with the same qubits, sources and lines, equal to
 * `qasm` up to a global phase. Its gates are Cliffords without parameters and rotations, and its
 * record has the measurements in the order that they run.
 *
 * Unless `last_entries` is NULL, it receives an array with the last entry of the record that goes
 * to each classical bit, or LOWERING_NEVER_WRITTEN. The caller frees it and destroys the circuit.
 * On failure both are NULL.
 *
 * Errors: MEMORY; UNSUPPORTED, by line, for an `if` that feedback cannot express. */
prism_status circuit_lower(const prism_circuit *qasm, prism_circuit **lowered,
                           uint32_t **last_entries);

#endif
