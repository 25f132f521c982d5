/* The outcomes of an OP_NOISE instruction, in one form for every channel. */
#ifndef CIRCUIT_NOISE_H
#define CIRCUIT_NOISE_H

#include "circuit/circuit.h"

enum { NOISE_MAX_QUBITS = 3, NOISE_MAX_OUTCOMES = 63 };

typedef struct noise_outcome {
    double probability;               /* above 0 */
    uint8_t paulis[NOISE_MAX_QUBITS]; /* a prism_pauli for each qubit; all I only with a herald */
} noise_outcome;

/* At most one outcome happens to each group of `num_qubits` targets. If the channel is heralded,
 * each group appends an entry to the record: 1 if an outcome happened, and otherwise 0. */
typedef struct noise_channel {
    uint32_t num_qubits, num_outcomes; /* there may be no outcome */
    bool heralded;
    /* That any outcome happens. At most 1, though rounding may take the outcomes' sum past it. */
    double probability;
    noise_outcome outcomes[NOISE_MAX_OUTCOMES];
} noise_channel;

void noise_channel_of(const prism_circuit *circuit, const instruction *step,
                      noise_channel *channel);

static inline uint32_t channel_num_qubits(channel_form form) {
    if (form == CHANNEL_UNIFORM_3 || form == CHANNEL_LISTED_3) {
        return 3;
    }
    return form == CHANNEL_UNIFORM_2 || form == CHANNEL_LISTED_2 ? 2 : 1;
}

static inline bool channel_is_heralded(channel_form form) {
    return form == CHANNEL_HERALDED_UNIFORM || form == CHANNEL_HERALDED_LISTED;
}

#endif
