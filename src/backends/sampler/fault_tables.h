/* The tables from which one segment draws its rare faults. */
#ifndef BACKENDS_SAMPLER_FAULT_TABLES_H
#define BACKENDS_SAMPLER_FAULT_TABLES_H

#include "backends/sampler/plan_parts.h"

/* With a block's shot, a column must fit one word, and a block's events their counters. */
enum { MAX_SEGMENT_EVENTS = 1 << 21 };

typedef struct rated_effect {
    double rate;
    slot_effect effect;
} rated_effect;

/* Its outcomes are in the plan already, but for their bounds. */
typedef struct rare_site {
    double probability;
    index_range outcomes;
} rare_site;

/* The bound at or below which a uniform 64-bit number is with this probability, which is above 0.
 */
uint64_t bound_for(long double probability);

/* The alias table and the distribution of a block's number of events. Overwrites the rates. */
prism_status add_event_tables(sampling_plan *plan, rated_effect *events, size_t count,
                              program_segment *segment);

/* Sorts the sites, groups those of like probability, and sets their outcomes' bounds from
 * `cumulative`, which has for each outcome from `first_outcome` on its probability and its earlier
 * siblings'. */
prism_status add_skip_tasks(sampling_plan *plan, rare_site *sites, size_t count,
                            const double *cumulative, size_t first_outcome,
                            program_segment *segment);

#endif
