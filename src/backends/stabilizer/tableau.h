/* The tableau's parts, for the files that implement its interface.
 *
 * The state is the executor's tableau, then the early gates, the open batch of measurements, the
 * late gates, and last each qubit's pending Clifford. A gate is early if it commutes with the batch
 * by touching none of its qubits, so that gates on other qubits do not break a batch up.
 * Conjugating by a gate commutes with row operations, so this order gives the same bytes as the
 * program's. */
#ifndef BACKENDS_STABILIZER_TABLEAU_H
#define BACKENDS_STABILIZER_TABLEAU_H

#include "backends/stabilizer/cliffords.h"
#include "backends/stabilizer/executor.h"
#include "backends/stabilizer/queueing.h"
#include "context/routing.h"
#include "kernels/philox.h"
#include "support/error.h"
#include "support/memory.h"

typedef ARRAY_OF(tableau_gate) gate_list;

/* One qubit's factor in a measurement of the open batch. */
typedef struct batch_term {
    uint32_t measurement;
    uint32_t earlier; /* the batch's term before it on this qubit, counted from 1, or 0 */
    uint8_t pauli;
} batch_term;

/* What the open batch means for a qubit. It holds only while `batch` is the open batch's number. */
typedef struct qubit_use {
    uint64_t batch;
    uint32_t latest_term; /* counted from 1, or 0 */
    bool has_late_gate;
    bool named; /* while a product is checked for repeated qubits */
} qubit_use;

typedef struct operation_queue {
    clifford_code *pending; /* by qubit */
    qubit_use *uses;
    gate_list early, late;
    uint64_t batch_number;
    ARRAY_OF(tableau_measurement) measurements;
    ARRAY_OF(uint32_t) columns;
    ARRAY_OF(batch_term) terms;
    ARRAY_OF(uint8_t) scratch; /* by measurement of the batch; zero between uses */
    uint32_t next_slot;
} operation_queue;

/* An entry from `settled` on holds only its flip, until the outcome in its slot is XORed in. */
typedef struct measurement_record {
    ARRAY_OF(uint8_t) entries;
    size_t settled;
    ARRAY_OF(uint32_t) slots;   /* of the entries that are not settled */
    ARRAY_OF(uint8_t) outcomes; /* by slot, as read from the executor */
} measurement_record;

enum { NO_SLOT = OUTCOME_SLOTS };

typedef struct coin_stream {
    uint64_t key, drawn;
    philox_block block; /* the 128 coins around `drawn` */
    bool all_zero;
} coin_stream;

struct prism_tableau {
    prism_context *context;
    route route;
    uint32_t num_qubits;
    const clifford_tables *tables;
    thread_team *team;
    tableau_executor *device;
    operation_queue queue;
    measurement_record record;
    coin_stream coins;
    bool broken;
    prism_progress_callback progress;
    void *progress_user;
    prism_tableau_stats stats;
    double executor_seconds;
};

#define REQUIRE_TABLEAU(tableau)                                                                   \
    do {                                                                                           \
        REQUIRE_POINTER(tableau);                                                                  \
        if ((tableau)->broken) {                                                                   \
            return FAIL(PRISM_ERROR_BROKEN, "an earlier failure lost this tableau's state; clear " \
                                            "it, import one or copy one into it");                 \
        }                                                                                          \
    } while (0)

/* Ends a public call that changed the tableau: joins the threads, and marks the tableau broken
 * unless `status` is PRISM_OK. Returns that status. */
prism_status tableau_conclude(prism_tableau *tableau, prism_status status);

/* ---- queue.c ---- */

/* Drops all that is queued. Entries of the record that waited for it must be dropped too. */
void queue_forget(prism_tableau *tableau);
prism_status queue_form(prism_tableau *tableau, const clifford_form *form, const uint32_t *qubits,
                        size_t count);
prism_status queue_feedback(prism_tableau *tableau, uint32_t slot, prism_pauli pauli,
                            uint32_t qubit);
/* The measurement takes slot queue.next_slot - 1, which is valid until the next measurement. */
prism_status queue_measurement(prism_tableau *tableau, const prism_pauli_term *terms, size_t count,
                               bool coin);
/* Turns the pending Cliffords into gates. */
prism_status queue_pending(prism_tableau *tableau);
/* Finds out what measuring would give, without collapse: an outcome, or OUTCOME_RANDOM. */
prism_status queue_peek(prism_tableau *tableau, const prism_pauli_term *terms, size_t count,
                        uint8_t *outcome);

/* ---- dispatch.c ---- */

prism_status dispatch_early_gates(prism_tableau *tableau);
/* Runs the early gates and the open batch; the late gates become the early ones. */
prism_status dispatch_batch(prism_tableau *tableau);
/* Evaluates the open batch's one measurement, and drops it. */
prism_status dispatch_peek(prism_tableau *tableau, uint8_t *outcome);
/* Runs all but the pending Cliffords, waits, completes the record, and frees every slot. */
prism_status dispatch_all(prism_tableau *tableau);

#endif
