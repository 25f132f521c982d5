/* What a script's outputs must be, found by running it forwards with every loop unrolled.
 *
 * The textbook tableau gives one noiseless run. A Pauli frame gives the flips against it, with one
 * lane of bits for each thing that may happen. A stabilizer of a qubit that has just been measured
 * or reset is applied with probability 1/2, which makes later measurements as random as they are.
 */
#ifndef TESTS_SAMPLER_FORWARD_H
#define TESTS_SAMPLER_FORWARD_H

#include "script.h"

/* With more sources than this, each takes a random set of a few lanes in place of its own. That
 * still tells which parities are certain, but no longer the probabilities of the others. */
enum { MOST_EXACT_LANES = 1 << 16, SKETCH_LANES = 256 };

/* At most one of a site's lanes happens, and sites are independent. */
typedef struct lane {
    size_t site;
    double probability;
} lane;

/* Lane 0 always happens. An output is the parity of the lanes in its row that happened. */
typedef struct prediction {
    size_t outputs, words, lanes, sites;
    uint64_t *rows;
    uint64_t *fair; /* a row: the lanes of the stabilizers, or all of a sketch's but lane 0 */
    lane *lane_info;
    bool is_sketch;
} prediction;

prediction predict_script(const script *source, const prism_compile_options *options);
prediction predict_matrix(const prism_parity_matrix *matrix);
void prediction_free(prediction *self);

static inline uint64_t *predicted_row(const prediction *self, size_t output) {
    return self->rows + output * self->words;
}

static inline bool bit_of(const uint8_t *bytes, uint64_t index) {
    return bytes[index / 8] >> index % 8 & 1;
}

static inline void xor_words(uint64_t *target, const uint64_t *source, size_t words) {
    for (size_t i = 0; i < words; i++) {
        target[i] ^= source[i];
    }
}

#endif
