/* The network that draws a shot's row: its outputs, its expectations' signs, and then its key. */
#ifndef BACKENDS_SAMPLER_DENSE_ROW_NETWORK_H
#define BACKENDS_SAMPLER_DENSE_ROW_NETWORK_H

#include "backends/sampler/dense/keys.h"

typedef struct row_network {
    network *net; /* of one block, with an output for each bit of a row */
    plan_layout layout;
    uint32_t row_words;     /* of 64 bits; at least 1 */
    uint32_t first_key;     /* the bit of a row at which the key starts */
    uint32_t key_variables; /* those below this number flip the key, or nothing */
} row_network;

/* From a network that find_keys() has rewritten, with `outputs` outputs. The caller destroys
 * `made->net` whatever the status. */
prism_status row_network_from(const network *swept, uint64_t outputs, const key_basis *keys,
                              row_network *made);

#endif
