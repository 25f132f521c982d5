/* Compiling a Stim circuit: one backward sweep finds what each source of randomness flips. */
#ifndef BACKENDS_SAMPLER_FROM_CIRCUIT_H
#define BACKENDS_SAMPLER_FROM_CIRCUIT_H

#include "backends/sampler/sweep.h"

static inline bool circuit_is_dense(const prism_circuit *circuit) {
    return circuit->totals.rotations > 0 || circuit->totals.expectations > 0;
}

/* Whether each shot must be finished on its own, after the plan has drawn it. */
static inline bool shots_need_rows(const prism_circuit *circuit,
                                   const prism_compile_options *options) {
    return circuit_is_dense(circuit) || options->exact_faults;
}

typedef struct swept_circuit {
    /* Its outputs are flips against any noiseless run with all sweep bits 0, and then the flips of
     * the expectations' signs. It is one block if the shots need rows. */
    network *net;
    swept_rotation *rotations; /* in the order that they run */
    uint32_t *rank_of;         /* by qubit: its number among the `qubits` that are named */
    uint32_t qubits;
} swept_circuit;

/* The caller frees `swept` whatever the status. Errors: UNSUPPORTED past a limit; MEMORY. */
prism_status network_from_circuit(const prism_circuit *circuit,
                                  const prism_compile_options *options, swept_circuit *swept);
void swept_circuit_free(swept_circuit *swept);

#endif
