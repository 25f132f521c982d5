#include "backends/run/sampled.h"

#include "support/error.h"

#include <string.h>

/* A histogram is ordered by the last measurement, and a tally by the first. */
static prism_status add_histogram(const prism_histogram *histogram, prism_result *result) {
    if (histogram->count == 0) {
        return PRISM_OK;
    }
    tally *counts = &result->counts;
    const size_t bytes = (result->num_clbits + 7) / 8;
    uint64_t *rows = NULL;
    TRY(tally_reserve(counts, histogram->count, &rows));
    for (size_t i = 0; i < histogram->count; i++) {
        uint64_t *row = rows + i * (counts->words + 1);
        row[counts->words] = 0;
        row[0] = histogram->counts[i];
        if (bytes > 0) {
            memcpy(row + 1, histogram->outcomes + i * histogram->stride, bytes);
        }
    }
    tally_sort_rows(counts, rows, histogram->count);
    return tally_commit(counts, histogram->count);
}

prism_status sampled_run(prism_sampler *sampler, const prism_run_options *options,
                         prism_result *result) {
    prism_run_summary *summary = &result->summary;
    const prism_shots shots = {.shots = summary->shots,
                               .seed = summary->seed,
                               .progress = options->progress,
                               .progress_user = options->progress_user};
    prism_histogram histogram;
    TRY(prism_sampler_histogram(sampler, &shots, &histogram));
    const prism_status status = add_histogram(&histogram, result);
    prism_histogram_free(&histogram);
    TRY(status);

    const prism_sampler_info *info = prism_sampler_get_info(sampler);
    summary->plan.fair_bits = info->fair_bits;
    summary->plan.mechanisms = info->mechanisms;
    summary->plan.weight = info->weight;
    summary->plan.faults_per_shot = info->faults_per_shot;
    const prism_sampling_report *report = prism_sampler_get_report(sampler);
    summary->seconds.setup = report->setup_seconds;
    return result_set_route(result, "sampler", report->device, report->reason);
}
