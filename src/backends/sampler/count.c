/* Counting discarded shots, logical errors and ones. The engines do the counting itself. */
#include "backends/sampler/postselection.h"
#include "backends/sampler/sampler.h"

#include <inttypes.h>
#include <string.h>

typedef struct count_job {
    const prism_count_options *options;
    uint32_t *postselect;
    uint32_t first_counted;
    uint64_t *tallies;
    size_t num_tallies;
} count_job;

static prism_status count_chunks(sampler_call *call, void *shared) {
    const count_job *job = shared;
    const prism_count_options *options = job->options;
    const prism_sampler_info *info = &call->sampler->info;
    const uint32_t *postselect = job->postselect;
    if (postselect && call->on_gpu) {
        sampler_on_gpu *gpu = &call->sampler->gpu;
        TRY(mask_upload(gpu->stream, postselect, info->num_detectors, &gpu->postselect));
        postselect = gpu->postselect.memory;
    }
    /* A chunk that failed may have added some of its shots. */
    memset(job->tallies, 0, job->num_tallies * sizeof *job->tallies);
    const uint64_t most = call_chunk_by_time(call);
    for (call->done = 0; call->done < call->shots.shots;) {
        sample_request request = call_request(call, call->done, most);
        request.form = FORM_TALLY;
        request.postselect = postselect;
        request.first_observable = (uint32_t)info->num_detectors;
        request.first_error = request.first_observable +
                              (options->one_observable ? (uint32_t)options->observable : 0);
        request.end_error =
            request.first_error + (options->one_observable ? 1 : (uint32_t)info->num_observables);
        request.first_counted = job->first_counted;
        request.tallies = job->tallies;
        TRY(call_draw(call, &request));
        TRY(call_advance(call, request.shots));
    }
    return PRISM_OK;
}

static prism_status count(prism_sampler *sampler, const prism_shots *shots, count_job *job,
                          prism_tally *tally) {
    const prism_sampler_info *info = &sampler->info;
    const prism_count_options *options = job->options;
    job->first_counted = options->detector_ones ? 0 : (uint32_t)info->num_detectors;
    job->num_tallies = TALLY_ONES + info->num_outputs - job->first_counted;
    TRY(postselection_mask(info, options->postselect, &job->postselect));
    TRY(ALLOCATE(&job->tallies, job->num_tallies));
    TRY(call_run(sampler, shots, false, count_chunks, job));

    const uint64_t *ones = job->tallies + TALLY_ONES;
    if (options->detector_ones) {
        memcpy(options->detector_ones, ones, info->num_detectors * sizeof *ones);
    }
    if (options->observable_ones) {
        memcpy(options->observable_ones, ones + (info->num_detectors - job->first_counted),
               info->num_observables * sizeof *ones);
    }
    *tally = (prism_tally){.shots = shots->shots,
                           .discarded = job->tallies[TALLY_DISCARDED],
                           .accepted = shots->shots - job->tallies[TALLY_DISCARDED],
                           .logical_errors = job->tallies[TALLY_ERRORS]};
    return PRISM_OK;
}

prism_status prism_sampler_count(prism_sampler *sampler, const prism_shots *shots,
                                 const prism_count_options *options, prism_tally *tally) {
    REQUIRE_POINTER(sampler);
    REQUIRE_POINTER(shots);
    REQUIRE_POINTER(tally);
    const prism_count_options chosen = options ? *options : (prism_count_options){0};
    if (chosen.one_observable && chosen.observable >= sampler->info.num_observables) {
        return FAIL(PRISM_ERROR_ARGUMENT, "there is no observable %" PRIu64 ": a shot has %" PRIu64,
                    chosen.observable, sampler->info.num_observables);
    }
    count_job job = {.options = &chosen};
    const prism_status status = count(sampler, shots, &job, tally);
    free(job.postselect);
    free(job.tallies);
    return status;
}
