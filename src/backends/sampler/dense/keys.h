/* From the signs that each source negates to a short key.
 *
 * The sweep's fair bits are stabilizers applied at random. One of them anticommutes with each
 * rotation that promotes a qubit, and adding it to the sources that negate that rotation changes
 * nothing physical. That leaves such rotations with no sign, and uses up all the fair bits but the
 * real coins. The key is then a source's coordinates in a basis of the signs that can occur. */
#ifndef BACKENDS_SAMPLER_DENSE_KEYS_H
#define BACKENDS_SAMPLER_DENSE_KEYS_H

#include "backends/sampler/dense/operations.h"
#include "backends/sampler/from_circuit.h"
#include "backends/sampler/network_parts.h"

/* A fingerprint, for each rotation, of all that can negate it. The caller frees `*noise`. */
prism_status noise_of_rotations(const swept_circuit *swept, size_t rotations, fingerprint **noise);

/* Key bit i negates the rotations whose places are set in row i of `basis`. */
typedef struct key_basis {
    net_variable first_key; /* key bit i is this variable + i */
    size_t bits, sign_words;
    uint32_t *place_of; /* by rotation, counted from 1; 0 for one that the program does not use */
    ARRAY_OF(uint64_t) basis;
} key_basis;

/* Rewrites the network's sources to flip key bits, which are added as its last probes. The other
 * probes then mean nothing. The caller frees `keys` whatever the status.
 * Errors: UNSUPPORTED past a limit; MEMORY. */
prism_status find_keys(const prism_circuit *circuit, swept_circuit *swept,
                       const operation_list *list, key_basis *keys);
void key_basis_free(key_basis *keys);

#endif
