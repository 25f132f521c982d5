/* A dense state of n qubits in complex128, driven gate by gate.
 *
 * Qubit 0 is the lowest bit of an amplitude's index. In a matrix or diagonal, qubits[0] is the
 * lowest bit of the row and column index. Matrices are row-major and need not be unitary. Angles
 * are radians. In a mask, bit q stands for qubit q.
 *
 * Gates are queued, and run in a few passes over memory when something reads the state.
 *
 * Ownership: arrays are copied before a call returns.
 * Threads: one thread at a time per statevector; different statevectors are independent.
 * Errors: ARGUMENT (a NULL pointer, a qubit out of range or named twice, a number that is not
 * finite) changes nothing. If MEMORY, DEVICE or CANCELLED interrupts queued gates, the state is
 * lost: calls return BROKEN until prism_statevector_clear() or prism_statevector_import(). */
#ifndef PRISMGPU_STATEVECTOR_H
#define PRISMGPU_STATEVECTOR_H

#include "prismgpu/context.h"

#define PRISM_MAX_MATRIX_QUBITS 4
#define PRISM_MAX_DIAGONAL_QUBITS 12

typedef struct prism_statevector prism_statevector;

/* An operation acts where every qubit of `ones` is 1 and every qubit of `zeros` is 0. */
typedef struct prism_controls {
    uint64_t ones, zeros;
} prism_controls;

/* Multiplies by exp(i angle) where the controls hold. */
typedef struct prism_phase_term {
    prism_controls controls;
    double angle;
} prism_phase_term;

/* exp(-i angle Z_a Z_b / 2) */
typedef struct prism_rzz_term {
    uint32_t a, b;
    double angle;
} prism_rzz_term;

/* Bit j of `outcome` is the value of the j-th sampled qubit. */
typedef struct prism_count {
    uint64_t outcome, count;
} prism_count;

/* Totals since the statevector was created. */
typedef struct prism_statevector_stats {
    uint64_t passes;         /* sweeps over the stored amplitudes to apply gates */
    uint64_t steps;          /* fused blocks of gates within those passes */
    double full_passes;      /* passes, each weighted by the share of the 2^n amplitudes it swept */
    double planning_seconds; /* on the GPU, this overlaps with running earlier passes */
} prism_statevector_stats;

/* ---- Life cycle ---- */

/* Makes |0...0>, on the GPU if the context's settings route it there. The statevector keeps a
 * reference to `context`; NULL means a private context made from the environment.
 * Errors: MEMORY, before allocating, with the need and what is available; NO_GPU in force mode. */
PRISM_API prism_status prism_statevector_create(prism_context *context, uint32_t num_qubits,
                                                prism_statevector **state);

/* NULL is ignored. */
PRISM_API void prism_statevector_destroy(prism_statevector *state);

/* Returns to |0...0> and drops queued gates. */
PRISM_API prism_status prism_statevector_clear(prism_statevector *state);

/* These five need a valid statevector, and cannot fail. The reason lives as long as `state`. */
PRISM_API uint32_t prism_statevector_num_qubits(const prism_statevector *state);
PRISM_API prism_device prism_statevector_device(const prism_statevector *state);
PRISM_API const char *prism_statevector_reason(const prism_statevector *state);
PRISM_API prism_statevector_stats prism_statevector_get_stats(const prism_statevector *state);
/* `callback` is called between passes, with the share of the queued gates that has run. */
PRISM_API void prism_statevector_set_progress(prism_statevector *state,
                                              prism_progress_callback callback, void *user);

/* ---- Gates ---- */

PRISM_API prism_status prism_statevector_apply_1q(prism_statevector *state, uint32_t qubit,
                                                  const prism_complex matrix[4]);
PRISM_API prism_status prism_statevector_apply_2q(prism_statevector *state, uint32_t low,
                                                  uint32_t high, const prism_complex matrix[16]);

/* A 2^count x 2^count matrix on 1 to PRISM_MAX_MATRIX_QUBITS qubits, under any controls. */
PRISM_API prism_status prism_statevector_apply_matrix(prism_statevector *state,
                                                      const uint32_t *qubits, size_t count,
                                                      const prism_complex *matrix,
                                                      prism_controls controls);

/* 2^count entries on 1 to PRISM_MAX_DIAGONAL_QUBITS qubits. */
PRISM_API prism_status prism_statevector_apply_diagonal(prism_statevector *state,
                                                        const uint32_t *qubits, size_t count,
                                                        const prism_complex *entries);

PRISM_API prism_status prism_statevector_apply_cx(prism_statevector *state, uint32_t control,
                                                  uint32_t target);
PRISM_API prism_status prism_statevector_apply_cz(prism_statevector *state, uint32_t a, uint32_t b);

/* Relabels the two qubits; no amplitude moves. */
PRISM_API prism_status prism_statevector_apply_swap(prism_statevector *state, uint32_t a,
                                                    uint32_t b);

/* Multiplies by `factor` where the controls hold. */
PRISM_API prism_status prism_statevector_apply_phase(prism_statevector *state,
                                                     prism_controls controls, prism_complex factor);

/* Multiplies by `even` or `odd`, by the parity of the qubits in `mask`. */
PRISM_API prism_status prism_statevector_apply_parity_phase(prism_statevector *state, uint64_t mask,
                                                            prism_complex even, prism_complex odd);

/* A batch with a bad term is refused whole. */
PRISM_API prism_status prism_statevector_apply_phases(prism_statevector *state,
                                                      const prism_phase_term *terms, size_t count);
PRISM_API prism_status prism_statevector_apply_rzz(prism_statevector *state,
                                                   const prism_rzz_term *terms, size_t count);

/* exp(-i angle P / 2), where P has paulis[j] (I, X, Y or Z, in either case) on qubits[j]. */
PRISM_API prism_status prism_statevector_apply_pauli_rotation(prism_statevector *state,
                                                              const uint32_t *qubits, size_t count,
                                                              const char *paulis, double angle);

/* Multiplies every amplitude by `factor`. */
PRISM_API prism_status prism_statevector_scale(prism_statevector *state, prism_complex factor);

/* Runs the queued gates and waits for them. Reading the state does this by itself. */
PRISM_API prism_status prism_statevector_synchronize(prism_statevector *state);

/* ---- Measurement ----
 * Probabilities and draws are relative to the state's own norm. A state whose norm is zero or not
 * finite has none: ARGUMENT. */

/* The sum of |amplitude|^2. */
PRISM_API prism_status prism_statevector_norm_squared(prism_statevector *state, double *norm);

PRISM_API prism_status prism_statevector_probability_of_one(prism_statevector *state,
                                                            uint32_t qubit, double *probability);

/* Projects on `outcome` and normalises. `probability` may be NULL.
 * Errors: ARGUMENT if the outcome has probability 0. */
PRISM_API prism_status prism_statevector_collapse(prism_statevector *state, uint32_t qubit,
                                                  bool outcome, double *probability);

/* Collapses to 1 if `uniform` is below the probability of one, else to 0. The caller draws
 * `uniform` from [0, 1), so an embedding simulator keeps its own random stream. */
PRISM_API prism_status prism_statevector_measure(prism_statevector *state, uint32_t qubit,
                                                 double uniform, bool *outcome);

/* Measures as above, then sets the qubit to 0. */
PRISM_API prism_status prism_statevector_reset(prism_statevector *state, uint32_t qubit,
                                               double uniform);

/* Draws `shots` (at most 2^53) outcomes of `qubits` without collapse. Time and memory follow
 * min(shots, 2^count). The counts depend on the calls that made the state, `qubits`, `shots` and
 * `seed`, and not on the device or the threads. `*counts` holds the `*num_counts` outcomes that
 * occurred, ascending; the caller frees it with prism_counts_free(). */
PRISM_API prism_status prism_statevector_sample(prism_statevector *state, const uint32_t *qubits,
                                                size_t count, uint64_t shots, uint64_t seed,
                                                prism_count **counts, size_t *num_counts);
PRISM_API void prism_counts_free(prism_count *counts);

/* ---- Amplitudes ---- */

/* Copies amplitudes first .. first + count - 1 to host memory. */
PRISM_API prism_status prism_statevector_export(prism_statevector *state, uint64_t first,
                                                uint64_t count, prism_complex *amplitudes);

/* As export, but |amplitude|^2, not divided by the norm. */
PRISM_API prism_status prism_statevector_probabilities(prism_statevector *state, uint64_t first,
                                                       uint64_t count, double *probabilities);

/* Replaces the state, and any queued gates, with `count` = 2^n amplitudes from host memory. */
PRISM_API prism_status prism_statevector_import(prism_statevector *state,
                                                const prism_complex *amplitudes, uint64_t count);

#endif
