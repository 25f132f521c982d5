#include "circuit/used_qubits.h"

#include "support/error.h"

qubit_places places_of_qubits(const instruction *step) {
    const size_t first = step->first_target, end = first + step->num_targets;
    switch ((opcode)step->op) {
    case OP_MEASURE:
        return (qubit_places){first, end, 2, false};
    case OP_FEEDBACK:
    case OP_SWEEP:
        return (qubit_places){first + 1, end, 2, false};
    case OP_DETECTOR:
    case OP_OBSERVABLE:
        return (qubit_places){0};
    default:
        return (qubit_places){first, end, 1, opcode_has_terms(step->op)};
    }
}

prism_status circuit_rank_qubits(const prism_circuit *circuit, uint32_t **rank_of, uint32_t *used) {
    TRY(ALLOCATE(rank_of, circuit->num_qubits));
    uint32_t *marks = *rank_of;
    uint32_t marked = 0;
    /* Most circuits soon name every qubit, and the rest of those is not read. */
    for (size_t i = 0; i < circuit->instructions.count && marked < circuit->num_qubits; i++) {
        const qubit_places places = places_of_qubits(&circuit->instructions.items[i]);
        for (size_t at = places.first; at < places.end; at += places.stride) {
            uint32_t *mark = &marks[*qubit_at(circuit, places, at)];
            marked += 1 - *mark;
            *mark = 1;
        }
    }
    for (uint32_t qubit = 0, next = 0; qubit < circuit->num_qubits; qubit++) {
        if (marks[qubit]) {
            marks[qubit] = next++;
        }
    }
    *used = marked;
    return PRISM_OK;
}
