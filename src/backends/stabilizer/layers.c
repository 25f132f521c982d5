#include "backends/stabilizer/layers.h"

#include "support/error.h"

void gate_layers_free(gate_layers *layers) {
    free(layers->gates.items);
    free(layers->starts.items);
    free(layers->layer_of.items);
    free(layers->free_from);
}

static uint64_t later(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

prism_status gate_layers_sort(gate_layers *layers, uint32_t qubits, const tableau_gate *gates,
                              size_t count) {
    layers->starts.count = 0;
    TRY(ARRAY_RESERVE(&layers->gates, count));
    TRY(ARRAY_RESERVE(&layers->layer_of, count));
    if (!layers->free_from) {
        TRY(ALLOCATE(&layers->free_from, qubits));
    }
    uint64_t *free_from = layers->free_from;
    uint32_t *layer_of = layers->layer_of.items;
    const uint64_t first = layers->first_layer;
    uint64_t end = first;
    for (size_t i = 0; i < count; i++) {
        const uint32_t a = gate_index(gates[i], 0);
        const uint32_t b = gate_index(gates[i], gate_is_pair(gates[i]));
        const uint64_t layer = later(first, later(free_from[a], free_from[b]));
        free_from[a] = free_from[b] = layer + 1;
        end = later(end, layer + 1);
        layer_of[i] = (uint32_t)(layer - first);
    }
    layers->first_layer = end;

    /* A counting sort. Each start begins one place up, and moves down as its layer fills. */
    const size_t layer_count = end - first;
    TRY(ARRAY_RESERVE(&layers->starts, layer_count + 2));
    uint32_t *starts = layers->starts.items;
    memset(starts, 0, (layer_count + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[layer_of[i] + 2]++;
    }
    for (size_t layer = 2; layer <= layer_count; layer++) {
        starts[layer] += starts[layer - 1];
    }
    for (size_t i = 0; i < count; i++) {
        layers->gates.items[starts[layer_of[i] + 1]++] = gates[i];
    }
    layers->starts.count = layer_count + 1;
    return PRISM_OK;
}
