#include "layers.h"

#include "support/error.h"
#include "twin.h"

/* Each gate has a seed of its own, so that the gates can be replayed backwards. */
static prism_status apply_gate(prism_statevector *state, uint64_t seed, uint32_t position,
                               bool inverse) {
    const uint32_t n = prism_statevector_num_qubits(state), pairs = n / 2;
    uint32_t order[64] = {0};
    for (uint32_t i = 0; i < n; i++) {
        const uint32_t other = random_below(&seed, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    seed += position;
    const double angle = (inverse ? -1 : 1) * random_angle(&seed);
    gate_matrix matrix = random_matrix(&seed, position < pairs ? 2 : 1, SHAPE_DENSE);
    if (inverse) {
        matrix = adjoint(&matrix);
    }

    if (position < pairs) {
        return prism_statevector_apply_matrix(state, order + (size_t)2 * position, 2,
                                              as_prism(matrix.entries), NO_CONTROLS);
    }
    if (position == pairs) {
        return prism_statevector_apply_matrix(state, &order[n - 1], 1, as_prism(matrix.entries),
                                              (prism_controls){bit(order[0]), bit(order[1])});
    }
    if (position == pairs + 1) {
        return prism_statevector_apply_rzz(state, &(prism_rzz_term){order[1], order[2], angle}, 1);
    }
    return prism_statevector_apply_swap(state, order[0], order[3]);
}

static prism_status replay(prism_statevector *state, size_t layers, uint64_t seed, bool inverse) {
    const size_t per_layer = prism_statevector_num_qubits(state) / 2 + 3,
                 gates = layers * per_layer;
    for (size_t i = 0; i < gates; i++) {
        const size_t gate = inverse ? gates - 1 - i : i;
        TRY(apply_gate(state, 1000 * seed + gate / per_layer, (uint32_t)(gate % per_layer),
                       inverse));
    }
    return PRISM_OK;
}

prism_status apply_layers(prism_statevector *state, size_t layers, uint64_t seed) {
    return replay(state, layers, seed, false);
}

prism_status undo_layers(prism_statevector *state, size_t layers, uint64_t seed) {
    return replay(state, layers, seed, true);
}
