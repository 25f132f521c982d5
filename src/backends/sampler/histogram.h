/* Histograms of shots. Either device gathers them in hash tables, and the host sorts those. */
#ifndef BACKENDS_SAMPLER_HISTOGRAM_H
#define BACKENDS_SAMPLER_HISTOGRAM_H

#include "backends/run/tally.h"
#include "backends/sampler/sampler.h"

/* Distinct outcomes in any order, as the rows of a tally. */
typedef struct record_list {
    uint64_t *cells;
    size_t count;
} record_list;

/* Sorts each list on a thread of its own, and adds them all. */
prism_status histogram_absorb(tally *counts, thread_team *team, record_list *lists,
                              unsigned num_lists);

/* Each adds all the shots of the call. */
prism_status histogram_on_cpu(sampler_call *call, tally *counts);
prism_status histogram_on_gpu(sampler_call *call, tally *counts);

#endif
