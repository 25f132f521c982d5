/* Brute force: a statevector for everything that can happen in a shot. */
#ifndef TESTS_DENSE_ORACLE_H
#define TESTS_DENSE_ORACLE_H

#include "steps.h"

/* A way for a shot to end. Several may look alike, and differ in what no record shows. */
typedef struct ending {
    uint64_t records; /* the first is bit 0; meaningful if there are at most 64 */
    uint64_t faults;
    double values[ORACLE_MAX_VALUES];
    double probability;
} ending;

typedef ARRAY_OF(ending) ending_list;

/* Zero is the default for every field. */
typedef struct oracle_options {
    uint64_t sweep;
    bool noiseless;
    bool likelier; /* follows only the likelier outcome of a measurement, and 0 on a tie */
    /* Follows only these records, and gives the endings' probabilities among those. The list is
     * empty if there are none. `chances` gets each record's chance to be 1, given those before. */
    const uint8_t *records;
    double *chances;
} oracle_options;

/* The caller frees the items. */
ending_list oracle_run(const simple_circuit *circuit, oracle_options options);

/* Keeps the endings with that many faults, scaled to add up to 1. Returns their former sum. */
double keep_exact_faults(ending_list *endings, uint64_t faults);

#endif
