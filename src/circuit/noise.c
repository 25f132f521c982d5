#include "circuit/noise.h"

static void add_outcome(noise_channel *channel, noise_outcome outcome) {
    if (outcome.probability > 0) {
        channel->outcomes[channel->num_outcomes++] = outcome;
    }
}

void noise_channel_of(const prism_circuit *circuit, const instruction *step,
                      noise_channel *channel) {
    static const uint8_t listing_order[4] = {PRISM_PAULI_I, PRISM_PAULI_X, PRISM_PAULI_Y,
                                             PRISM_PAULI_Z};
    const double *arguments = circuit->arguments.items + step->first_argument;
    channel->num_qubits = channel_num_qubits(step->channel);
    channel->heralded = channel_is_heralded(step->channel);
    channel->num_outcomes = 0;
    double total = 0;
    for (uint32_t i = 0; i < step->num_arguments; i++) {
        total += arguments[i];
    }
    channel->probability = total < 1 ? total : 1;
    if (step->channel == CHANNEL_PAULI) {
        add_outcome(channel, (noise_outcome){total, {step->pauli}});
        return;
    }
    const uint32_t first = channel->heralded ? 0 : 1;
    const uint32_t end = 1U << 2 * channel->num_qubits;
    const double share = total / (end - first);
    for (uint32_t i = first; i < end; i++) {
        noise_outcome outcome = {.probability =
                                     step->num_arguments == 1 ? share : arguments[i - first]};
        for (uint32_t j = 0; j < channel->num_qubits; j++) {
            outcome.paulis[j] = listing_order[i >> 2 * (channel->num_qubits - 1 - j) & 3];
        }
        add_outcome(channel, outcome);
    }
}
