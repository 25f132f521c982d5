/* What running a whole circuit needs from the tableau, beyond its public interface. */
#ifndef BACKENDS_STABILIZER_QUEUEING_H
#define BACKENDS_STABILIZER_QUEUEING_H

#include "circuit/clifford_form.h"
#include "prismgpu/tableau.h"

/* A job's size, so that routing can weigh it against the cost of starting CUDA. */
typedef struct tableau_job {
    double gates, measurements; /* over all shots */
    bool one_cpu_thread;        /* for one of several tableaux that share the shots: no routing */
} tableau_job;

/* As prism_tableau_create(). `context` is not NULL. */
prism_status tableau_create_for_job(prism_context *context, uint32_t num_qubits, tableau_job job,
                                    prism_tableau **tableau);

/* As prism_tableau_apply(), for any form and without checks: the tableau is whole, the qubits are
 * in range, and those of a pair differ. */
prism_status tableau_apply_form(prism_tableau *tableau, const clifford_form *form,
                                const uint32_t *qubits, size_t count);

/* Until the tableau is next seeded, every random outcome is 0. */
void tableau_zero_coins(prism_tableau *tableau);

/* Appends an entry that no measurement decides, such as a herald. */
prism_status tableau_record_constant(prism_tableau *tableau, bool value);

/* Inverts the outcome of entry `index`, as read and as feedback sees it, without waiting for it. */
void tableau_flip_record(prism_tableau *tableau, uint64_t index);

/* Seconds spent queueing cannot be told from the caller's own, so this is the rest: the time inside
 * the executor, running operations or waiting for them. It leaves out the CPU's briefest work. */
double tableau_executor_seconds(const prism_tableau *tableau);

#endif
