/* A network as it is stored, for the files that build and schedule it. */
#ifndef BACKENDS_SAMPLER_NETWORK_PARTS_H
#define BACKENDS_SAMPLER_NETWORK_PARTS_H

#include "backends/sampler/network.h"
#include "kernels/sampler_program.h"
#include "support/memory.h"

typedef enum variable_kind {
    VARIABLE_OUTPUT,
    VARIABLE_RELAY,
    VARIABLE_PORT,
    VARIABLE_PROBE
} variable_kind;

/* Every index_range of variables here is in the block's `targets`. */
typedef struct block_variable {
    variable_kind kind;
    uint32_t port;
    index_range targets;
} block_variable;

/* Outputs and ports have random fingerprints, and all else the XOR of those that it flips in the
 * end. So two effects are the same, through whatever relays, if their fingerprints are: a given
 * pair of different ones collides with probability 2^-128. */
typedef struct fingerprint {
    uint64_t low, high;
} fingerprint;

static inline bool prints_equal(fingerprint a, fingerprint b) {
    return a.low == b.low && a.high == b.high;
}

static inline fingerprint random_fingerprint(uint64_t number) {
    const philox_block words = philox(0x5052494e54, number, 0);
    return (fingerprint){philox_low_half(words), philox_high_half(words)};
}

/* An effect that happens once for each event of a Poisson process, and once more if `inverted`. */
typedef struct mechanism {
    fingerprint print;
    double rate; /* infinite for a fair bit */
    index_range effect;
    bool inverted;
} mechanism;

typedef struct choice_outcome {
    double probability;
    index_range effect;
} choice_outcome;

typedef struct port_read {
    uint32_t port;
    index_range targets;
} port_read;

typedef struct net_block {
    ARRAY_OF(block_variable) variables;
    ARRAY_OF(net_variable) targets;
    ARRAY_OF(mechanism) mechanisms;
    ARRAY_OF(index_range) choices, sites; /* of outcomes */
    ARRAY_OF(choice_outcome) outcomes;
    ARRAY_OF(port_read) reads;
    /* What follows the block, as it runs: the start of a loop of this many repetitions, or an end.
     */
    uint64_t loop_repetitions;
    bool ends_loop;
} net_block;

struct network {
    ARRAY_OF(net_block) blocks; /* the last to run first; the open one is the last here */
    uint32_t port_count, loop_depth;
    /* For the open block. */
    ARRAY_OF(fingerprint) prints; /* by variable */
    uint32_t *index;              /* a hash table of its mechanisms, counted from 1 */
    size_t index_size;
    ARRAY_OF(net_variable) sum; /* scratch */
    ARRAY_OF(fingerprint) outcome_prints;
};

static inline net_block *open_block(const network *net) {
    return &net->blocks.items[net->blocks.count - 1];
}

static inline net_effect stored_effect(const net_block *block, index_range range) {
    return (net_effect){range.count ? block->targets.items + range.first : NULL, range.count};
}

fingerprint effect_fingerprint(const network *net, net_effect effect);

/* Copies an effect into the open block. */
prism_status store_effect(network *net, net_effect effect, index_range *stored);

#endif
