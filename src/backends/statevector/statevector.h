/* The statevector's parts, for the files that implement its interface. */
#ifndef BACKENDS_STATEVECTOR_STATEVECTOR_H
#define BACKENDS_STATEVECTOR_STATEVECTOR_H

#include "backends/statevector/branching.h"
#include "backends/statevector/executor.h"
#include "backends/statevector/planner.h"
#include "context/routing.h"
#include "support/error.h"

/* The state is the queue's gates, applied to its classical part and the live amplitudes. */
struct prism_statevector {
    prism_context *context;
    route route;
    uint32_t num_qubits;
    uint8_t wire_of[MAX_WIRES]; /* by qubit */
    gate_queue queue;
    state_layout layout;
    executor *device;
    planner planning;
    bool broken;
    prism_progress_callback progress;
    void *progress_user;
    prism_statevector_stats stats;
};

/* The check that opens a public call. */
#define REQUIRE_STATE(state)                                                                       \
    do {                                                                                           \
        REQUIRE_POINTER(state);                                                                    \
        TRY(statevector_check_whole(state));                                                       \
    } while (0)

static inline prism_status statevector_check_whole(const prism_statevector *state) {
    return state->broken ? FAIL(PRISM_ERROR_BROKEN, "an earlier failure lost this statevector's "
                                                    "state; clear it or import a new one")
                         : PRISM_OK;
}

/* Refuses qubits that are out of range or named twice. `mask` may be NULL. */
prism_status statevector_check_qubits(const prism_statevector *state, const uint32_t *qubits,
                                      size_t count, uint64_t *mask);

/* Refuses NULL and numbers that are not finite; `what` names one of them. */
prism_status check_finite(const prism_complex *numbers, uint64_t count, const char *what);

/* statevector_project(), on the state's own parts or on copies of them. */
void statevector_project_parts(classical_part *classical, state_layout *layout, uint32_t wire,
                               bool outcome, double weight);

/* Runs the queued gates and waits for them. */
prism_status statevector_flush(prism_statevector *state);

/* Marks the state broken unless `status` is PRISM_OK, and returns that status. */
prism_status statevector_survive(prism_statevector *state, prism_status status);

/* Forgets the gates, and puts every qubit on its own wire and position. */
void statevector_start_over(prism_statevector *state, bool all_live);

#endif
