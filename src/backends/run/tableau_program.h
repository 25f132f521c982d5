/* A Clifford circuit, made ready for its shots on a tableau. */
#ifndef BACKENDS_RUN_TABLEAU_PROGRAM_H
#define BACKENDS_RUN_TABLEAU_PROGRAM_H

#include "circuit/circuit.h"
#include "circuit/clifford_form.h"

typedef struct tableau_program {
    /* Shares the original's arrays. If that leaves qubits unused, the rest are renumbered in copies
     * of its targets and terms. Has at least one qubit. */
    prism_circuit circuit;
    uint32_t *own_targets;
    prism_pauli_term *own_terms;

    clifford_form *forms; /* for each instruction that is a gate */

    /* The first instructions, which record nothing and leave every shot in the same state. */
    size_t prefix_length;
    double prefix_gates;
} tableau_program;

/* Call tableau_program_free() whatever the status.
 * Errors: UNSUPPORTED for a gate that is not a Clifford, EXP_VAL, or more work than could ever end.
 */
prism_status tableau_program_make(const prism_circuit *circuit, uint64_t shots,
                                  tableau_program *program);
void tableau_program_free(tableau_program *program);

#endif
