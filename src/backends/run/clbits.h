/* The classical bits of the current branch. A bit holds a value, or waits for a qubit that is
 * measured at the end. Writes are logged, so returning to a fork costs only what changed since. */
#ifndef BACKENDS_RUN_CLBITS_H
#define BACKENDS_RUN_CLBITS_H

#include "backends/run/schedule.h"
#include "backends/run/tally.h"
#include "prismgpu/statevector.h"

/* What a bit holds: 0, 1, or CLBIT_AWAITS plus a slot of the state. */
enum { CLBIT_AWAITS = 2 };

typedef struct clbit_write {
    uint32_t clbit;
    uint8_t previous;
} clbit_write;

/* Bits first_bit .. of a sampled outcome, under `mask`, go to a word of classical bits. */
typedef struct bit_field {
    uint64_t mask;
    uint32_t word;
    uint8_t first_bit, shift;
} bit_field;

typedef struct clbits {
    uint8_t *contents;
    uint64_t *ones; /* packed: the bits that hold 1 */
    ARRAY_OF(clbit_write) log;
    ARRAY_OF(bit_field) fields; /* scratch */
} clbits;

/* All zero. Call clbits_free() whatever the status. */
prism_status clbits_create(uint32_t count, clbits *bits);
void clbits_free(clbits *bits);

prism_status clbits_write(clbits *bits, uint32_t clbit, uint8_t content);
void clbits_rewind(clbits *bits, size_t log_length);

/* Ends a branch: draws the awaited qubits `shots` (at least 1) times, and counts the outcomes. */
prism_status clbits_draw(clbits *bits, const schedule *plan, prism_statevector *state,
                         uint64_t shots, uint64_t seed, tally *counts);

#endif
