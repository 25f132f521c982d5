#include "backends/run/running.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void add(program *source, const char *format, ...) {
    const size_t used = strlen(source->text);
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.*): it misses va_start on a second build of one file
    const int added = vsnprintf(source->text + used, sizeof source->text - used, format, arguments);
    va_end(arguments);
    ck_assert_uint_lt(used + (size_t)added, sizeof source->text);
}

prism_circuit *parse_text(const char *text, const char *name) {
    prism_circuit *circuit = NULL;
    ASSERT_OK(prism_circuit_parse(text, strlen(text), name, &circuit));
    return circuit;
}

prism_status run_and_destroy(prism_circuit *circuit, const prism_setting *settings, size_t count,
                             prism_run_options options, prism_result **result) {
    prism_context *context = test_context(settings, count);
    const prism_status status = prism_run(context, circuit, &options, result);
    prism_context_release(context);
    prism_circuit_destroy(circuit);
    return status;
}

prism_run_options seeded(uint64_t shots, uint64_t seed) {
    return (prism_run_options){.shots = shots, .has_seed = true, .seed = seed};
}

char *key_of(const prism_result *result, size_t index) {
    char *key = malloc(prism_result_key_length(result) + 1);
    if (!key) {
        abort();
    }
    prism_result_key(result, index, key);
    return key;
}

void assert_key(const prism_result *result, size_t index, const char *expected) {
    ck_assert_uint_eq(prism_result_key_length(result), strlen(expected));
    char *key = key_of(result, index);
    ck_assert_str_eq(key, expected);
    free(key);
}

static int compare_keys(const prism_result *a, size_t i, const prism_result *b, size_t j) {
    char *first = key_of(a, i), *second = key_of(b, j);
    const int order = strcmp(first, second);
    free(first);
    free(second);
    return order;
}

bool same_counts(const prism_result *a, const prism_result *b) {
    bool same = prism_result_num_outcomes(a) == prism_result_num_outcomes(b);
    for (size_t i = 0; same && i < prism_result_num_outcomes(a); i++) {
        same =
            prism_result_count(a, i) == prism_result_count(b, i) && compare_keys(a, i, b, i) == 0;
    }
    return same;
}

void assert_ascending_and_complete(const prism_result *result) {
    uint64_t total = 0;
    bool ascending = true;
    for (size_t i = 0; i < prism_result_num_outcomes(result); i++) {
        total += prism_result_count(result, i);
        ascending &= i == 0 || compare_keys(result, i - 1, result, i) < 0;
    }
    ck_assert(ascending);
    ck_assert_uint_eq(total, prism_result_summary(result)->shots);
}

typedef struct observer {
    double fraction;
    int calls, calls_allowed;
} observer;

static bool observe(void *user, double fraction) {
    observer *seen = user;
    ck_assert(fraction >= seen->fraction && fraction <= 1);
    seen->fraction = fraction;
    return ++seen->calls <= seen->calls_allowed;
}

void assert_progress_and_cancelling(const char *text, prism_run_options options, int least_calls,
                                    int stride) {
    const prism_setting one_thread = {"PRISM_THREADS", "1"};
    observer whole = {.calls_allowed = INT32_MAX};
    options.progress = observe;
    options.progress_user = &whole;
    prism_result *result = NULL;
    ASSERT_OK(run_and_destroy(parse_text(text, NULL), &one_thread, 1, options, &result));
    prism_result_destroy(result);
    ck_assert_double_eq_tol(whole.fraction, 1, 1e-12);
    ck_assert_int_gt(whole.calls, least_calls);
    for (int allowed = 0; allowed < whole.calls; allowed += stride) {
        observer part = {.calls_allowed = allowed};
        options.progress_user = &part;
        ck_assert_int_eq(run_and_destroy(parse_text(text, NULL), &one_thread, 1, options, &result),
                         PRISM_ERROR_CANCELLED);
        ck_assert_int_eq(part.calls, allowed + 1);
        ck_assert_ptr_null(result);
    }
}
