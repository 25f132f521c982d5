#include "draws.h"

#include "harness/harness.h"
#include "pauli_map.h"
#include "support/error.h"

#include <math.h>
#include <stdlib.h>

uint32_t draw_below(uint64_t *seed, uint64_t bound) {
    return bound ? (uint32_t)(test_random(seed) % bound) : 0;
}

prism_pauli draw_basis(uint64_t *seed) {
    return (prism_pauli)(1 + draw_below(seed, 3));
}

uint32_t *all_qubits(uint32_t n, uint64_t *seed) {
    uint32_t *qubits = zeroed(n, sizeof *qubits);
    for (uint32_t i = 0; i < n; i++) {
        const uint32_t place = seed ? draw_below(seed, i + 1) : i;
        qubits[i] = qubits[place];
        qubits[place] = i;
    }
    return qubits;
}

placed_gate draw_single(uint64_t *seed, uint32_t qubit) {
    return (placed_gate){draw_below(seed, FIRST_PAIR_GATE), qubit, qubit};
}

placed_gate draw_pair(uint64_t *seed, uint32_t a, uint32_t b) {
    const uint32_t gate = draw_below(seed, PRISM_CLIFFORD_COUNT - FIRST_PAIR_GATE);
    return (placed_gate){FIRST_PAIR_GATE + gate, a, b};
}

size_t draw_layer(uint64_t *seed, uint32_t n, placed_gate *gates) {
    uint32_t *qubits = all_qubits(n, seed);
    for (uint32_t i = 0; i < n; i++) {
        gates[i] = i % 2 ? draw_pair(seed, qubits[i - 1], qubits[i]) : draw_single(seed, qubits[i]);
    }
    free(qubits);
    return n;
}

uint32_t layers_to_scramble(uint32_t n) {
    return 2 + (uint32_t)(1.5 * log2(n + 1.0));
}

prism_status apply_placed(prism_tableau *tableau, const placed_gate *gates, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t qubits[2] = {gates[i].a, gates[i].b};
        TRY(prism_tableau_apply(tableau, gates[i].gate, qubits, qubits[0] == qubits[1] ? 1 : 2));
    }
    return PRISM_OK;
}
