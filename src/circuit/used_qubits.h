/* Which qubits a circuit names, so that backends need not keep the others. */
#ifndef CIRCUIT_USED_QUBITS_H
#define CIRCUIT_USED_QUBITS_H

#include "circuit/circuit.h"

/* Where an instruction's qubits are, in the circuit's targets or its terms. */
typedef struct qubit_places {
    size_t first, end, stride;
    bool in_terms;
} qubit_places;

qubit_places places_of_qubits(const instruction *step);

static inline uint32_t *qubit_at(const prism_circuit *circuit, qubit_places places, size_t index) {
    return places.in_terms ? &circuit->terms.items[index].qubit : &circuit->targets.items[index];
}

/* Numbers the `*used` qubits that are named, in order. The caller frees `*rank_of`. */
prism_status circuit_rank_qubits(const prism_circuit *circuit, uint32_t **rank_of, uint32_t *used);

#endif
