/* Writing circuits as text, running them and comparing their results. */
#ifndef TESTS_RUN_RUNNING_H
#define TESTS_RUN_RUNNING_H

#include "harness/harness.h"

#define QASM_HEADER "OPENQASM 2.0; include \"qelib1.inc\"; "

typedef struct program {
    char text[1 << 15];
} program;

__attribute__((format(printf, 2, 3))) void add(program *source, const char *format, ...);

prism_circuit *parse_text(const char *text, const char *name);

/* Runs on the test's device, unless `settings` say otherwise, and destroys the circuit. */
prism_status run_and_destroy(prism_circuit *circuit, const prism_setting *settings, size_t count,
                             prism_run_options options, prism_result **result);

prism_run_options seeded(uint64_t shots, uint64_t seed);

/* The caller frees it. */
char *key_of(const prism_result *result, size_t index);
void assert_key(const prism_result *result, size_t index, const char *expected);

bool same_counts(const prism_result *a, const prism_result *b);
void assert_ascending_and_complete(const prism_result *result);

/* Progress rises to 1 in more than `least_calls` calls, and cancelling at one of them, tried every
 * `stride`, ends the run there. The run makes the same calls every time. */
void assert_progress_and_cancelling(const char *text, prism_run_options options, int least_calls,
                                    int stride);

#endif
