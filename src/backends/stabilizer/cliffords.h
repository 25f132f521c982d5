/* Tables over the one-qubit Cliffords, for the queue and for both executors. */
#ifndef BACKENDS_STABILIZER_CLIFFORDS_H
#define BACKENDS_STABILIZER_CLIFFORDS_H

#include "kernels/tableau.h"

typedef struct clifford_tables {
    clifford_code then[CLIFFORD_CODES][CLIFFORD_CODES]; /* by the second, then by the first */
    uint8_t preimage[CLIFFORD_CODES][4];                /* U^-1 P U, signed, by U and P */
    clifford_actions actions;
} clifford_tables;

/* Built on first use, from any thread. */
const clifford_tables *clifford_tables_get(void);

#endif
