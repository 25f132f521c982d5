/* Appends a scheduled block to a plan, as segments on slots. */
#ifndef BACKENDS_SAMPLER_ENCODE_H
#define BACKENDS_SAMPLER_ENCODE_H

#include "backends/sampler/plan_parts.h"
#include "backends/sampler/schedule.h"

/* What one run of a block adds to a shot. Doubles, since loops may multiply them past any limit. */
typedef struct block_work {
    double outputs, fair_bits, mechanisms, weight;
    double faults, thresholds, xors;
} block_work;

/* Slots are the ports, then from `ring_slot` the block's ring, and then its relays. */
prism_status encode_block(sampling_plan *plan, const net_block *block,
                          const block_schedule *schedule, uint32_t ring_slot, block_work *work);

#endif
