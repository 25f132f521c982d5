/* Seeded small circuits over the whole dialect, in which the planner's hard cases are common. */
#ifndef TESTS_DENSE_RANDOM_CIRCUIT_H
#define TESTS_DENSE_RANDOM_CIRCUIT_H

#include <stdint.h>

enum { RANDOM_SWEEP_BITS = 3 };

typedef enum circuit_family {
    FAMILY_ANY,
    FAMILY_CLIFFORD, /* with no EXP_VAL either */
    FAMILY_SEPARATE  /* no qubit acts on another, so the order of measurements cannot matter */
} circuit_family;

/* A shot can go at most about 2^branchings ways, and has at most 64 outputs of all kinds. The
 * caller frees the text. */
char *random_circuit(uint64_t seed, circuit_family family, unsigned branchings);

#endif
