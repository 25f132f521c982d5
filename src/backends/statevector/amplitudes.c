/* Copying amplitudes in and out: import, export and snapshots. */
#include "backends/statevector/statevector.h"

struct statevector_snapshot {
    saved_amplitudes amplitudes; /* the live ones alone, closed up */
    state_layout layout;
    classical_part classical;
    uint8_t wire_of[MAX_WIRES];
};

static prism_status read_range(prism_statevector *state, uint64_t first, uint64_t count,
                               bool squares, void *output) {
    REQUIRE_STATE(state);
    const uint64_t length = bit_mask(state->num_qubits);
    if (first > length || count > length - first) {
        return FAIL(PRISM_ERROR_ARGUMENT,
                    "%llu amplitudes from %llu are out of range for %u qubits",
                    (unsigned long long)count, (unsigned long long)first, state->num_qubits);
    }
    if (count == 0) {
        return PRISM_OK;
    }
    REQUIRE_POINTER(output);
    TRY(statevector_flush(state));

    const classical_part *classical = &state->queue.classical;
    gather_arguments gather = {.first = first,
                               .count = count,
                               .origin = state->layout.origin,
                               .scale_re = classical->scale.re,
                               .scale_im = classical->scale.im,
                               .squares = squares};
    for (uint32_t qubit = 0; qubit < state->num_qubits; qubit++) {
        const uint32_t wire = state->wire_of[qubit];
        gather.position[qubit] = state->layout.position_of[wire];
        gather.known |= bit_at(classical->known, wire) * bit_mask(qubit);
        gather.values |= bit_at(classical->values, wire) * bit_mask(qubit);
    }
    return state->device->operations->read(state->device, gather, output);
}

prism_status prism_statevector_export(prism_statevector *state, uint64_t first, uint64_t count,
                                      prism_complex *amplitudes) {
    return read_range(state, first, count, false, amplitudes);
}

prism_status prism_statevector_probabilities(prism_statevector *state, uint64_t first,
                                             uint64_t count, double *probabilities) {
    return read_range(state, first, count, true, probabilities);
}

prism_status prism_statevector_import(prism_statevector *state, const prism_complex *amplitudes,
                                      uint64_t count) {
    REQUIRE_POINTER(state);
    if (count != bit_mask(state->num_qubits)) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%u qubits have %llu amplitudes, not %llu",
                    state->num_qubits, (unsigned long long)bit_mask(state->num_qubits),
                    (unsigned long long)count);
    }
    TRY(check_finite(amplitudes, count, "amplitude"));
    statevector_start_over(state, true);
    return statevector_survive(state,
                               state->device->operations->write(state->device, amplitudes, count));
}

uint64_t statevector_snapshot_bytes(const prism_statevector *state, uint32_t qubit) {
    const uint64_t position = bit_mask(state->layout.position_of[state->wire_of[qubit]]);
    return sizeof(statevector_snapshot) +
           (sizeof(prism_complex) << count_bits(state->layout.live & ~position));
}

/* Moves the live positions to the lowest, in order, and gives the gather that does the same. */
static gather_arguments close_up(state_layout *layout) {
    const state_layout before = *layout;
    const uint32_t live = count_bits(before.live);
    gather_arguments gather = {.count = bit_mask(live), .origin = before.origin, .scale_re = 1};
    uint64_t groups[2] = {before.live, low_mask(before.positions) & ~before.live};
    for (uint32_t position = 0; position < before.positions; position++) {
        gather.position[position] = (uint8_t)pop_bit(&groups[position >= live]);
        layout->wire_at[position] = before.wire_at[gather.position[position]];
        layout->position_of[layout->wire_at[position]] = (uint8_t)position;
    }
    layout->live = low_mask(live);
    layout->origin = 0;
    return gather;
}

prism_status statevector_snapshot_take(prism_statevector *state, uint32_t qubit, bool outcome,
                                       double weight, statevector_snapshot **snapshot) {
    *snapshot = NULL;
    TRY(statevector_flush(state));
    statevector_snapshot *made = NULL;
    TRY(ALLOCATE(&made, 1));
    made->layout = state->layout;
    made->classical = state->queue.classical;
    memcpy(made->wire_of, state->wire_of, sizeof made->wire_of);
    statevector_project_parts(&made->classical, &made->layout, state->wire_of[qubit], outcome,
                              weight);
    const prism_status status =
        state->device->operations->save(state->device, close_up(&made->layout), &made->amplitudes);
    if (status != PRISM_OK) {
        free(made);
        return status;
    }
    *snapshot = made;
    return PRISM_OK;
}

prism_status statevector_snapshot_restore(prism_statevector *state,
                                          const statevector_snapshot *snapshot) {
    queue_clear(&state->queue);
    state->layout = snapshot->layout;
    state->queue.classical = snapshot->classical;
    memcpy(state->wire_of, snapshot->wire_of, sizeof state->wire_of);
    return statevector_survive(
        state, state->device->operations->restore(state->device, snapshot->amplitudes));
}

void statevector_snapshot_free(prism_statevector *state, statevector_snapshot *snapshot) {
    if (snapshot) {
        state->device->operations->discard(state->device, snapshot->amplitudes);
        free(snapshot);
    }
}

prism_status statevector_spare_memory(prism_statevector *state, uint64_t *bytes) {
    TRY(state->device->operations->spare_memory(state->device, bytes));
    const uint64_t scratch = (uint64_t)footprint_statevector(state->num_qubits) -
                             (sizeof(prism_complex) << state->num_qubits);
    *bytes = *bytes > scratch ? *bytes - scratch : 0;
    return PRISM_OK;
}
