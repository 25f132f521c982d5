/* A small circuit made large for the planner, with the same outcomes, so that the oracle of the
 * small one judges it. */
#ifndef TESTS_DENSE_DISGUISE_H
#define TESTS_DENSE_DISGUISE_H

#include "steps.h"

/* Zero is none, for every field. */
typedef struct disguise {
    uint32_t blanks;  /* so many detectors and records that are 0 come first */
    uint32_t spacing; /* so many busy qubits lie between each of the circuit's and the next */
    /* So many rotations of a spare qubit are strewn among the lines. A record and a detector of
     * that qubit come last. */
    uint32_t rotations;
} disguise;

/* The caller frees the text. */
char *disguised(const char *text, disguise style, uint64_t seed);

/* The outputs that the small circuit has too. */
uint64_t undisguised(const simple_circuit *small, disguise style, prism_record_kind kind,
                     const uint64_t *outputs);

#endif
