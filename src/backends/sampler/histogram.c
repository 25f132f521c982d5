#include "backends/sampler/histogram.h"

#include <string.h>

static const double SECONDS_TO_SORT_A_RECORD = 100e-9;

typedef struct sorting {
    const tally *counts;
    record_list *lists;
} sorting;

static void sort_list(void *shared, uint64_t item, unsigned worker) {
    (void)worker;
    const sorting *work = shared;
    if (work->lists[item].count > 0) {
        tally_sort_rows(work->counts, work->lists[item].cells, work->lists[item].count);
    }
}

prism_status histogram_absorb(tally *counts, thread_team *team, record_list *lists,
                              unsigned num_lists) {
    double seconds = 0;
    for (unsigned i = 0; i < num_lists; i++) {
        seconds += (double)lists[i].count * SECONDS_TO_SORT_A_RECORD;
    }
    team_run(team, team_threads_for(team, num_lists, seconds), num_lists, sort_list,
             &(sorting){counts, lists});
    for (unsigned i = 0; i < num_lists; i++) {
        if (lists[i].count > 0) {
            uint64_t *rows = NULL;
            TRY(tally_reserve(counts, lists[i].count, &rows));
            memcpy(rows, lists[i].cells, lists[i].count * (counts->words + 1) * sizeof *rows);
            TRY(tally_commit(counts, lists[i].count));
        }
    }
    return PRISM_OK;
}

static prism_status gather(sampler_call *call, void *job) {
    tally *counts = job;
    counts->cells.count = counts->num_runs = 0;
    call->done = 0;
    if (call->shots.shots == 0) {
        return PRISM_OK;
    }
    TRY(call->on_gpu ? histogram_on_gpu(call, counts) : histogram_on_cpu(call, counts));
    return tally_finish(counts);
}

static prism_status publish(const tally *counts, size_t stride, prism_histogram *histogram) {
    const size_t count = tally_num_rows(counts);
    TRY(ALLOCATE(&histogram->outcomes, count * stride));
    TRY(ALLOCATE(&histogram->counts, count));
    for (size_t i = 0; i < count; i++) {
        const uint64_t *row = tally_row(counts, i);
        histogram->counts[i] = row[0];
        memcpy(histogram->outcomes + i * stride, row + 1, stride);
    }
    histogram->count = count;
    histogram->stride = stride;
    return PRISM_OK;
}

prism_status prism_sampler_histogram(prism_sampler *sampler, const prism_shots *shots,
                                     prism_histogram *histogram) {
    REQUIRE_POINTER(histogram);
    *histogram = (prism_histogram){0};
    REQUIRE_POINTER(sampler);
    REQUIRE_POINTER(shots);
    tally counts = {.words = (sampler->info.num_outputs + 63) / 64};
    prism_status status = call_run(sampler, shots, false, gather, &counts);
    if (status == PRISM_OK) {
        status = publish(&counts, bytes_of_bits(sampler->info.num_outputs), histogram);
    }
    if (status != PRISM_OK) {
        prism_histogram_free(histogram);
    }
    free(counts.cells.items);
    return status;
}

void prism_histogram_free(prism_histogram *histogram) {
    if (histogram) {
        free(histogram->outcomes);
        free(histogram->counts);
        *histogram = (prism_histogram){0};
    }
}
