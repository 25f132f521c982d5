/* Clifford gates in the form that tableaux and Pauli frames run. */
#ifndef CIRCUIT_CLIFFORD_FORM_H
#define CIRCUIT_CLIFFORD_FORM_H

#include "circuit/gate_table.h"
#include "kernels/clifford.h"
#include "prismgpu/clifford.h"

/* In order: `before` on each qubit, a CX from the first qubit to the second, a swap, and `after` on
 * each qubit. A gate on one qubit is before[0] alone. */
typedef struct clifford_form {
    uint8_t num_qubits;
    clifford_code before[2], after[2];
    bool cx, swap;
} clifford_form;

/* From the gate table. `gate` is below PRISM_CLIFFORD_COUNT. Cheap, and safe from any thread. */
const clifford_form *clifford_form_of(prism_clifford gate);

/* Whether a gate with these parameters is a Clifford on one or two qubits, up to a global phase and
 * to the rounding of its angles: rz(pi/2) is, and rz(1e-9) is not. If so, writes its form. A gate
 * without parameters is looked up, and the others are worked out from their matrices. */
bool clifford_form_of_gate(gate_id gate, const double *parameters, clifford_form *form);

/* How far the rounding of its angles may have moved an entry of the gate's matrix. */
double gate_rounding_tolerance(gate_id gate, const double *parameters);

#endif
