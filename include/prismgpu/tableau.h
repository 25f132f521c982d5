/* A stabilizer state of n qubits, as a tableau of n destabilizers and n stabilizers.
 *
 * The same calls give the same outcomes and the same exported bytes on every device and for any
 * number of threads. Operations are queued, and run in batches when something is read, so measure
 * many qubits before reading the record.
 *
 * Ownership: arrays are copied before a call returns.
 * Threads: one thread at a time per tableau; different tableaux are independent.
 * Errors: ARGUMENT (a NULL pointer, a qubit out of range, an unknown gate) changes nothing. If
 * MEMORY, DEVICE or CANCELLED interrupts queued work, the state is lost: calls return BROKEN until
 * the tableau is cleared, imported or copied into. */
#ifndef PRISMGPU_TABLEAU_H
#define PRISMGPU_TABLEAU_H

#include "prismgpu/clifford.h"
#include "prismgpu/context.h"

typedef struct prism_tableau prism_tableau;

/* The bits of one entry of the measurement record. */
enum {
    PRISM_RECORD_ONE = 1,   /* the outcome is 1: the eigenvalue was -1 */
    PRISM_RECORD_RANDOM = 2 /* the state did not determine it, so it was drawn or forced */
};

/* Totals since the tableau was created. */
typedef struct prism_tableau_stats {
    uint64_t gates;        /* after one-qubit gates were folded into their neighbours */
    uint64_t measurements; /* resets included */
    uint64_t batches;      /* groups of commuting measurements that ran together */
    uint64_t panels;       /* eliminations of up to 64 measurements */
} prism_tableau_stats;

/* ---- Life cycle ---- */

/* Makes |0...0> with seed 0, on the GPU if the context's settings route it there. It takes about
 * n^2 / 2 bytes. The tableau keeps a reference to `context`; NULL means a private context made from
 * the environment.
 * Errors: MEMORY, before allocating, with the need and what is available; NO_GPU in force mode. */
PRISM_API prism_status prism_tableau_create(prism_context *context, uint32_t num_qubits,
                                            prism_tableau **tableau);

/* NULL is ignored. */
PRISM_API void prism_tableau_destroy(prism_tableau *tableau);

/* Returns to |0...0> and empties the record. The random stream goes on where it was. */
PRISM_API prism_status prism_tableau_clear(prism_tableau *tableau);

/* Gives `to` the state, record and random stream of `from`, which has as many qubits and may be on
 * another device. This reads `from`, so no other thread may use either. */
PRISM_API prism_status prism_tableau_copy(prism_tableau *to, prism_tableau *from);

/* The rest of this section needs a valid tableau, and cannot fail. */

/* Starts a random stream. The i-th measurement or reset from now, if it is random and not forced,
 * has an outcome that depends on `seed` and i alone. */
PRISM_API void prism_tableau_seed(prism_tableau *tableau, uint64_t seed);

PRISM_API uint32_t prism_tableau_num_qubits(const prism_tableau *tableau);
PRISM_API prism_device prism_tableau_device(const prism_tableau *tableau);
/* Why that device. The text lives as long as the tableau. */
PRISM_API const char *prism_tableau_reason(const prism_tableau *tableau);
PRISM_API prism_tableau_stats prism_tableau_get_stats(const prism_tableau *tableau);
/* `callback` is called between the panels of a batch of measurements, with the share done. */
PRISM_API void prism_tableau_set_progress(prism_tableau *tableau, prism_progress_callback callback,
                                          void *user);

/* ---- Gates ---- */

/* Applies a one-qubit gate to each of `count` qubits, or a two-qubit gate to each pair, in order.
 */
PRISM_API prism_status prism_tableau_apply(prism_tableau *tableau, prism_clifford gate,
                                           const uint32_t *qubits, size_t count);

/* Multiplies the -1 eigenspace of a product by i, or by -i if `inverse`: Stim's SPP and SPP_DAG.
 * Here and below, a product names each qubit at most once, and may be empty. */
PRISM_API prism_status prism_tableau_apply_product_phase(prism_tableau *tableau,
                                                         const prism_pauli_term *terms,
                                                         size_t count, bool inverse);

/* Applies a Pauli if entry `index` of the record is 1, without waiting for that measurement. */
PRISM_API prism_status prism_tableau_apply_if(prism_tableau *tableau, uint64_t index,
                                              prism_pauli pauli, uint32_t qubit);

/* Runs the queued work and waits for it. Reading does this by itself. */
PRISM_API prism_status prism_tableau_synchronize(prism_tableau *tableau);

/* ---- Measurement ----
 * `forced` is NULL, or holds 0 or 1 for each measurement: its outcome if it turns out to be random.
 * An outcome that the state determines is never changed, so compare the record to postselect.
 *
 * A random measurement of P pivots on the lowest stabilizer that anticommutes with P, and
 * multiplies it into every other row that does. The pivot then replaces its own destabilizer, and
 * its place takes P, signed by the outcome. */

/* Measures each qubit in turn in a basis X, Y or Z, and appends the outcomes to the record. */
PRISM_API prism_status prism_tableau_measure(prism_tableau *tableau, prism_pauli basis,
                                             const uint32_t *qubits, size_t count,
                                             const uint8_t *forced);

/* Measures each qubit, without recording, and on outcome 1 applies X (basis Z) or Z (X and Y). */
PRISM_API prism_status prism_tableau_reset(prism_tableau *tableau, prism_pauli basis,
                                           const uint32_t *qubits, size_t count,
                                           const uint8_t *forced);

/* As reset, but records the outcomes. */
PRISM_API prism_status prism_tableau_measure_reset(prism_tableau *tableau, prism_pauli basis,
                                                   const uint32_t *qubits, size_t count,
                                                   const uint8_t *forced);

/* Measures one product of Paulis, and appends the outcome to the record. */
PRISM_API prism_status prism_tableau_measure_product(prism_tableau *tableau,
                                                     const prism_pauli_term *terms, size_t count,
                                                     const uint8_t *forced);

/* The record holds a byte of PRISM_RECORD_* bits for each measurement. Its length cannot fail. */
PRISM_API uint64_t prism_tableau_record_length(const prism_tableau *tableau);
PRISM_API prism_status prism_tableau_read_record(prism_tableau *tableau, uint64_t first,
                                                 uint64_t count, uint8_t *entries);
/* Empties the record, so that a long run's memory stays bounded. */
PRISM_API prism_status prism_tableau_clear_record(prism_tableau *tableau);

/* The expectation of a product, +1, -1 or 0, without collapse. */
PRISM_API prism_status prism_tableau_expectation(prism_tableau *tableau,
                                                 const prism_pauli_term *terms, size_t count,
                                                 int *expectation);

/* ---- Rows ----
 * There are 2 n + 1 rows: n destabilizers, n stabilizers, and a scratch row that is exported as
 * zeros and ignored on import. A row is w = ceil(n / 64) words of X bits, then w of Z bits; qubit q
 * is bit q % 64 of word q / 64, and both bits set mean Y. A row's sign byte is 1 for minus. */

/* Multiplies row `target` by row `source`. So that the tableau stays valid, it also multiplies the
 * source's partner by the target's; rows i and n + i are partners. The state stays the same unless
 * a stabilizer is multiplied by a destabilizer.
 * Errors: ARGUMENT if the two are the same row or partners. */
PRISM_API prism_status prism_tableau_multiply_rows(prism_tableau *tableau, uint32_t target,
                                                   uint32_t source);

/* `words` has room for (2 n + 1) 2 w words, and `signs` for 2 n + 1 bytes. */
PRISM_API prism_status prism_tableau_export(prism_tableau *tableau, uint64_t *words,
                                            uint8_t *signs);

/* Replaces the state, and keeps the record. Importing into a broken tableau drops the entries that
 * were never computed, and any after them. Checking takes time cubic in n, on the CPU.
 * Errors: ARGUMENT, naming the fault, unless each row anticommutes with its partner and no other,
 * every sign is 0 or 1, and no bit past qubit n - 1 is set. */
PRISM_API prism_status prism_tableau_import(prism_tableau *tableau, const uint64_t *words,
                                            const uint8_t *signs);

/* Writes stabilizers first .. first + count - 1 as Stim does, a line such as "+XZ_Y\n" for each,
 * and a terminator: count (n + 2) + 1 characters. */
PRISM_API prism_status prism_tableau_stabilizers(prism_tableau *tableau, uint32_t first,
                                                 uint32_t count, char *text);

#endif
