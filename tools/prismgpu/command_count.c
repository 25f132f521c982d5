#include "commands.h"
#include "exp_out.h"
#include "sampling.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define CONFIDENCE 0.95
#define CONFIDENCE_IN_SIGMAS 1.959963984540054

enum { RESULT, EXPECTATIONS, NUM_OUTPUTS };

typedef struct job {
    sampling source;
    prism_count_options options;
} job;

/* ---- Counting ---- */

static bool prepare_options(job *work) {
    const flags *given = work->source.given;
    const prism_sampler_info *info = prism_sampler_get_info(work->source.sampler);
    if (given->has_observable && given->observable >= info->num_observables) {
        return complain("--observable is %" PRIu64 ", but the circuit has %" PRIu64
                        ", numbered from 0",
                        given->observable, info->num_observables);
    }
    work->options = (prism_count_options){
        .one_observable = given->has_observable,
        .observable = given->observable,
        .detector_ones =
            given->marginals ? calloc(info->num_detectors + 1, sizeof(uint64_t)) : NULL,
        .observable_ones = calloc(info->num_observables + 1, sizeof(uint64_t)),
    };
    return (work->options.observable_ones && (!given->marginals || work->options.detector_ones)) ||
           complain("out of memory for the counts");
}

static bool put_expectations(void *writer, const prism_shot_bits *chunk) {
    return exp_writer_put(writer, chunk);
}

/* A count keeps no shots, so these are the same ones drawn again. */
static bool write_expectations(sampling *source, output *file) {
    if (!file->name) {
        return true;
    }
    exp_writer writer;
    if (!exp_writer_start(&writer, file, source)) {
        return false;
    }
    progress_begin("sampling");
    const bool ok =
        sampling_stream(source, &source->shots, PRISM_SHOT_MAJOR, put_expectations, &writer);
    progress_end();
    return ok && exp_writer_finish(&writer) && output_close(file);
}

/* ---- The result ---- */

typedef struct interval {
    double low, high;
} interval;

/* Wilson's score interval, in a form that has no cancellation at small rates. */
static interval wilson_interval(double hits, double trials) {
    if (trials == 0) {
        return (interval){0, 1};
    }
    const double z = CONFIDENCE_IN_SIGMAS;
    const double sum = 2 * hits + z * z + z * sqrt(z * z + 4 * hits * (trials - hits) / trials);
    return (interval){2 * hits * hits / (trials * sum), fmin(1, sum / (2 * (trials + z * z)))};
}

static json_t *describe_tally(const prism_tally *tally) {
    const double errors = (double)tally->logical_errors, accepted = (double)tally->accepted;
    const interval range = wilson_interval(errors, accepted);
    return json_pack(
        "{so so so so s{sf sf sf ss}}", "discarded", json_exact_integer(tally->discarded),
        "accepted", json_exact_integer(tally->accepted), "logical_errors",
        json_exact_integer(tally->logical_errors), "logical_error_rate",
        tally->accepted ? json_real(errors / accepted) : json_null(), "confidence_interval", "low",
        range.low, "high", range.high, "level", CONFIDENCE, "method", "wilson");
}

/* Streamed, since a long circuit has too many detectors for a JSON tree. */
static void print_array(const char *key, const uint64_t *values, uint64_t count, FILE *stream) {
    (void)fprintf(stream, "\n  \"%s\": [", key);
    for (uint64_t i = 0; i < count && !ferror(stream); i++) {
        (void)fprintf(stream, "%s%" PRIu64, i ? ", " : "", values[i]);
    }
    (void)fputs("],", stream);
}

static bool print_result(const job *work, FILE *stream) {
    const prism_sampler_info *info = prism_sampler_get_info(work->source.sampler);
    (void)fputc('{', stream);
    if (work->options.detector_ones) {
        print_array("detector_ones", work->options.detector_ones, info->num_detectors, stream);
    }
    print_array("observable_ones", work->options.observable_ones, info->num_observables, stream);
    json_t *result = describe_tally(&work->source.tally);
    if (json_object_update_new(result, sampling_describe(&work->source)) != 0) {
        json_decref(result);
        result = NULL;
    }
    const bool ok = json_print(result, JSON_EMBED, stream);
    (void)fputs("}\n", stream);
    return ok;
}

bool command_count(const flags *given, prism_context *context) {
    job work = {0};
    const char *paths[NUM_OUTPUTS] = {given->out.path, given->exp_out};
    output outputs[NUM_OUTPUTS] = {0};
    const bool ok = sampling_prepare_outputs(given, paths, NUM_OUTPUTS, outputs) &&
                    sampling_compile(given, context, &work.source) && prepare_options(&work) &&
                    sampling_count(&work.source, work.options) &&
                    write_expectations(&work.source, &outputs[EXPECTATIONS]) &&
                    output_open(&outputs[RESULT]) && print_result(&work, outputs[RESULT].stream) &&
                    outputs_commit(outputs, NUM_OUTPUTS);
    outputs_discard(outputs, NUM_OUTPUTS);
    free(work.options.detector_ones);
    free(work.options.observable_ones);
    sampling_free(&work.source);
    return ok;
}
