/* What running a whole circuit needs from the statevector, beyond its public interface. */
#ifndef BACKENDS_STATEVECTOR_BRANCHING_H
#define BACKENDS_STATEVECTOR_BRANCHING_H

#include "prismgpu/statevector.h"

/* As prism_statevector_create(), for a job of about `gates` gates, so that routing can weigh the
 * job against the cost of starting CUDA. `context` is not NULL. */
prism_status statevector_create_for_job(prism_context *context, uint32_t num_qubits, double gates,
                                        prism_statevector **state);

/* Whether the qubit is a classical bit now: untouched or measured, and since then only flipped or
 * used as a control. If so it has `*value`, and measuring it need not run the queued gates. */
bool statevector_known_value(const prism_statevector *state, uint32_t qubit, bool *value);

/* The squared norms of the parts of the state where `qubit` is 0 and 1. Their sum is positive. */
prism_status statevector_weights(prism_statevector *state, uint32_t qubit, double weights[2]);

/* Keeps the part where `qubit` is `outcome`, and normalises it by its `weight` from above. Moves
 * no amplitude. Afterwards the qubit is a classical bit, on which X and controls are free. */
prism_status statevector_project(prism_statevector *state, uint32_t qubit, bool outcome,
                                 double weight);

/* A saved state, on the device of its statevector, which must outlive it. */
typedef struct statevector_snapshot statevector_snapshot;

/* Saves what statevector_project() would leave, without changing the state. Call these two after
 * statevector_weights(). A failure with PRISM_ERROR_MEMORY leaves the state usable. */
uint64_t statevector_snapshot_bytes(const prism_statevector *state, uint32_t qubit);
prism_status statevector_snapshot_take(prism_statevector *state, uint32_t qubit, bool outcome,
                                       double weight, statevector_snapshot **snapshot);

/* Replaces the state and any queued gates. A snapshot can be restored many times. */
prism_status statevector_snapshot_restore(prism_statevector *state,
                                          const statevector_snapshot *snapshot);
void statevector_snapshot_free(prism_statevector *state, statevector_snapshot *snapshot);

/* Memory that is free where the state lives, beside the whole state and the room to read it. */
prism_status statevector_spare_memory(prism_statevector *state, uint64_t *bytes);

#endif
