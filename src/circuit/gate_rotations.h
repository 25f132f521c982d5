/* A gate of the table as rotations about products of Paulis. */
#ifndef CIRCUIT_GATE_ROTATIONS_H
#define CIRCUIT_GATE_ROTATIONS_H

#include "circuit/circuit.h"

/* Appends the equal of `step`, an OP_GATE of `from` with one application, up to a global phase.
 * Takes any gate that OpenQASM can name. Errors: those of circuit/rotation.h. */
prism_status gate_append_as_rotations(prism_circuit *circuit, const prism_circuit *from,
                                      const instruction *step);

#endif
