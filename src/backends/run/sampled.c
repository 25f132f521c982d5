#include "backends/run/sampled.h"

#include "circuit/lowering.h"
#include "support/error.h"

#include <inttypes.h>
#include <string.h>

/* The sampler draws every shot, and at a billion a second these take two weeks. */
#define MAX_SAMPLED_SHOTS (UINT64_C(1) << 50)

prism_status sampled_check_shots(uint64_t shots) {
    if (shots > MAX_SAMPLED_SHOTS) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "%" PRIu64
                    " shots are too many for the sampler, which draws each one: the limit is 2^50",
                    shots);
    }
    return PRISM_OK;
}

prism_status sampled_compile(prism_context *context, const prism_circuit *circuit,
                             dense_budget *budget, prism_sampler **sampler,
                             uint32_t **last_entries) {
    if (circuit->format == PRISM_FORMAT_STIM) {
        return sampler_compile_within(context, circuit, budget, sampler);
    }
    prism_circuit *lowered = NULL;
    uint32_t *entries = NULL;
    TRY(circuit_lower(circuit, &lowered, &entries));
    const prism_status status = sampler_compile_within(context, lowered, budget, sampler);
    prism_circuit_destroy(lowered);
    if (status == PRISM_OK) {
        *last_entries = entries;
    } else {
        free(entries);
    }
    return status;
}

/* `clbits` are zero. */
static void write_clbits(const uint8_t *record, const uint32_t *last_entries, uint64_t num_clbits,
                         uint64_t *clbits) {
    for (uint64_t clbit = 0; clbit < num_clbits; clbit++) {
        const uint32_t entry = last_entries[clbit];
        if (entry != LOWERING_NEVER_WRITTEN) {
            clbits[clbit / 64] |= (uint64_t)(record[entry / 8] >> entry % 8 & 1) << clbit % 64;
        }
    }
}

/* A tally has another order than a histogram, and records that differ only in measurements that
 * were overwritten are one outcome there. */
static prism_status add_histogram(const prism_histogram *histogram, const uint32_t *last_entries,
                                  prism_result *result) {
    if (histogram->count == 0) {
        return PRISM_OK;
    }
    tally *counts = &result->counts;
    const size_t bytes = (result->num_clbits + 7) / 8;
    uint64_t *rows = NULL;
    TRY(tally_reserve(counts, histogram->count, &rows));
    for (size_t i = 0; i < histogram->count; i++) {
        uint64_t *row = rows + i * (counts->words + 1);
        const uint8_t *record = histogram->outcomes + i * histogram->stride;
        memset(row + 1, 0, counts->words * sizeof *row);
        row[0] = histogram->counts[i];
        if (last_entries) {
            write_clbits(record, last_entries, result->num_clbits, row + 1);
        } else if (bytes > 0) {
            memcpy(row + 1, record, bytes);
        }
    }
    tally_sort_rows(counts, rows, histogram->count);
    return tally_commit(counts, tally_merge_equal_rows(counts, rows, histogram->count));
}

prism_status sampled_run(prism_sampler *sampler, const uint32_t *last_entries,
                         const prism_run_options *options, prism_result *result) {
    prism_run_summary *summary = &result->summary;
    const prism_shots shots = {.shots = summary->shots,
                               .seed = summary->seed,
                               .progress = options->progress,
                               .progress_user = options->progress_user,
                               .skip_expectations = true};
    prism_histogram histogram;
    TRY(prism_sampler_histogram(sampler, &shots, &histogram));
    const prism_status status = add_histogram(&histogram, last_entries, result);
    prism_histogram_free(&histogram);
    TRY(status);

    const prism_sampler_info *info = prism_sampler_get_info(sampler);
    summary->plan.fair_bits = info->fair_bits;
    summary->plan.mechanisms = info->mechanisms;
    summary->plan.weight = info->weight;
    summary->plan.faults_per_shot = info->faults_per_shot;
    summary->plan.peak_active_qubits = info->peak_active_qubits;
    const prism_sampling_report *report = prism_sampler_get_report(sampler);
    summary->seconds.setup = report->setup_seconds;
    return result_set_route(result, "sampler", report->device, report->reason);
}
