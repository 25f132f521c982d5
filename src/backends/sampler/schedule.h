/* Cuts a block of a network into segments, and gives its variables slots.
 *
 * A source is drawn in the segment that reads the first of its targets, so a variable holds a slot
 * only from shortly before it is read, and a long circuit needs no more slots than a short one. */
#ifndef BACKENDS_SAMPLER_SCHEDULE_H
#define BACKENDS_SAMPLER_SCHEDULE_H

#include "backends/sampler/network_parts.h"

enum { NEVER = INT32_MAX };

typedef struct variable_plan {
    uint32_t segment;       /* that reads it; segment 0 only reads the ports */
    uint32_t first_written; /* a segment, or NEVER */
    uint32_t place; /* an output's number in the block, or a relay's among the relays' slots */
    uint32_t level; /* relays in its segment that come before it, in the longest chain */
} variable_plan;

typedef struct segment_span {
    uint32_t lowest, end; /* it reads the variables end - 1 down to lowest */
    uint32_t first_output, outputs;
} segment_span;

/* Zeroed is empty. */
typedef struct block_schedule {
    variable_plan *variables;
    ARRAY_OF(segment_span) segments;
    uint32_t ring_size, relay_slots;
} block_schedule;

prism_status schedule_block(const net_block *block, block_schedule *schedule);
void block_schedule_free(block_schedule *schedule);

/* The segments that draw a mechanism and a choice. */
uint32_t effect_segment(const net_block *block, const block_schedule *schedule, index_range effect);
uint32_t choice_segment(const net_block *block, const block_schedule *schedule, index_range choice);

/* Nothing ever flips the others. */
static inline bool is_live_relay(const net_block *block, const block_schedule *schedule,
                                 uint32_t v) {
    return block->variables.items[v].kind == VARIABLE_RELAY &&
           schedule->variables[v].first_written != NEVER;
}

#endif
