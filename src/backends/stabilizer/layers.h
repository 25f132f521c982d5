/* Sorts gates into as few layers of disjoint qubits as their order allows. */
#ifndef BACKENDS_STABILIZER_LAYERS_H
#define BACKENDS_STABILIZER_LAYERS_H

#include "kernels/tableau.h"
#include "support/memory.h"

/* Zeroed is empty. It can be reused, for the same number of qubits. */
typedef struct gate_layers {
    ARRAY_OF(tableau_gate) gates;
    ARRAY_OF(uint32_t) starts; /* of each layer, and the end of the last */
    ARRAY_OF(uint32_t) layer_of;
    /* By qubit: the first layer that is free there. Layers are numbered on from one call to the
     * next, so that a few gates need not reset every qubit. */
    uint64_t *free_from;
    uint64_t first_layer;
} gate_layers;

prism_status gate_layers_sort(gate_layers *layers, uint32_t qubits, const tableau_gate *gates,
                              size_t count);
void gate_layers_free(gate_layers *layers);

#endif
