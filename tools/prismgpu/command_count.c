#include "commands.h"
#include "sampling.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CONFIDENCE 0.95
#define CONFIDENCE_IN_SIGMAS 1.959963984540054

typedef struct job {
    sampling source;
    uint8_t *postselect;
    prism_count_options options;
    prism_tally tally;
} job;

/* ---- --postselect ---- */

/* Passes the blanks around it too. One that overflows is too large for any circuit. */
static bool take_index(const char **text, uint64_t *index) {
    const char *start = *text + strspn(*text, " \t");
    char *end = NULL;
    *index = strtoull(start, &end, 10);
    *text = end + strspn(end, " \t");
    return isdigit((unsigned char)*start);
}

static bool take_range(const char **text, uint64_t *first, uint64_t *last) {
    if (!take_index(text, first)) {
        return false;
    }
    *last = *first;
    if (**text != '-') {
        return true;
    }
    ++*text;
    return take_index(text, last) && *first <= *last;
}

static void set_bits(uint8_t *mask, uint64_t first, uint64_t end) {
    for (; first < end; first++) {
        set_bit(mask, first);
    }
}

static bool mark_postselected(const char *list, uint64_t detectors, uint8_t *mask) {
    if (strcasecmp(list, "all") == 0) {
        set_bits(mask, 0, detectors);
        return true;
    }
    for (const char *text = list;; text++) {
        uint64_t first = 0, last = 0;
        if (!take_range(&text, &first, &last) || (*text != ',' && *text != '\0')) {
            return complain("--postselect needs 'all' or detectors such as 0,3,5-9, not '%s'",
                            list);
        }
        if (last >= detectors) {
            return complain("--postselect names detector %" PRIu64 ", but the circuit has %" PRIu64
                            ", numbered from 0",
                            last, detectors);
        }
        set_bits(mask, first, last + 1);
        if (*text == '\0') {
            return true;
        }
    }
}

/* ---- Counting ---- */

static bool prepare_options(job *work) {
    const flags *given = work->source.given;
    const prism_sampler_info *info = prism_sampler_get_info(work->source.sampler);
    if (given->has_observable && given->observable >= info->num_observables) {
        return complain("--observable is %" PRIu64 ", but the circuit has %" PRIu64
                        ", numbered from 0",
                        given->observable, info->num_observables);
    }
    work->postselect = given->postselect ? calloc(info->num_detectors / 8 + 1, 1) : NULL;
    work->options = (prism_count_options){
        .postselect = work->postselect,
        .one_observable = given->has_observable,
        .observable = given->observable,
        .detector_ones =
            given->marginals ? calloc(info->num_detectors + 1, sizeof(uint64_t)) : NULL,
        .observable_ones = calloc(info->num_observables + 1, sizeof(uint64_t)),
    };
    if ((given->postselect && !work->postselect) || !work->options.observable_ones ||
        (given->marginals && !work->options.detector_ones)) {
        return complain("out of memory for the counts");
    }
    return !given->postselect ||
           mark_postselected(given->postselect, info->num_detectors, work->postselect);
}

static bool count(job *work) {
    progress_begin("counting");
    const prism_status status = prism_sampler_count(work->source.sampler, &work->source.shots,
                                                    &work->options, &work->tally);
    progress_end();
    return succeeded(status);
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
    json_t *result = describe_tally(&work->tally);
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
    output out = {0};
    const bool ok = sampling_prepare_outputs(given, &given->out.path, 1, &out) &&
                    sampling_compile(given, context, &work.source) && prepare_options(&work) &&
                    count(&work) && output_open(&out) && print_result(&work, out.stream) &&
                    outputs_commit(&out, 1);
    outputs_discard(&out, 1);
    free(work.options.detector_ones);
    free(work.options.observable_ones);
    free(work.postselect);
    prism_sampler_destroy(work.source.sampler);
    return ok;
}
