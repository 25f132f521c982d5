#include "circuit/noise.h"

static void add_outcome(noise_channel *channel, double probability, uint8_t first, uint8_t second) {
    if (probability > 0) {
        channel->outcomes[channel->num_outcomes++] = (noise_outcome){probability, {first, second}};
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
        add_outcome(channel, total, step->pauli, PRISM_PAULI_I);
        return;
    }
    const bool on_pair = channel->num_qubits == 2;
    const uint32_t first = channel->heralded ? 0 : 1;
    const uint32_t end = on_pair ? 16 : 4;
    for (uint32_t i = first; i < end; i++) {
        add_outcome(channel,
                    step->num_arguments == 1 ? total / (end - first) : arguments[i - first],
                    listing_order[on_pair ? i / 4 : i], listing_order[on_pair ? i % 4 : 0]);
    }
}
