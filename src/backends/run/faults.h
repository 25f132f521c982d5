/* Drawing the faults of one shot, at a cost per fault and not per site.
 *
 * Each draw compares a 64-bit Philox word with integer thresholds, so probabilities are right to
 * 2^-64 or to a double's rounding, and 0 and 1 are exact. The thresholds come from sums, products
 * and quotients alone, which round alike on every machine. */
#ifndef BACKENDS_RUN_FAULTS_H
#define BACKENDS_RUN_FAULTS_H

#include "circuit/noise.h"

/* Starts with `drawn` at zero. */
typedef struct fault_stream {
    uint64_t key, drawn;
} fault_stream;

/* The first of sites `first` .. `end` - 1 to fail, each with `probability`; `end` if none does. */
uint32_t faults_next_site(fault_stream *stream, double probability, uint32_t first, uint32_t end);

/* What happens at a site that has failed. The channel has at least one outcome. */
const noise_outcome *faults_choose_outcome(fault_stream *stream, const noise_channel *channel);

#endif
