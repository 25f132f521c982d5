/* Telling the user: errors and progress on standard error, and text within JSON. */
#ifndef PRISMGPU_REPORT_H
#define PRISMGPU_REPORT_H

#include <jansson.h>
#include <prismgpu.h>
#include <stdio.h>

/* Prints one line of error. Returns false, to be returned in turn. */
#define complain(...) (print_error(__VA_ARGS__), false)
void print_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Complains with the library's message unless the status is PRISM_OK. */
bool succeeded(prism_status status);

double seconds_now(void);

/* A line on standard error, if that is a terminal and the task lasts. One task at a time. */
void progress_begin(const char *task);
bool progress_update(void *unused, double fraction); /* a prism_progress_callback */
void progress_end(void);

/* As json_string(), for any bytes: text that is not UTF-8 has its high bytes spelled as \xNN. */
json_t *json_text(const char *text);

/* A number if every JSON reader holds it exactly, that is up to 2^53; else a string of digits. */
json_t *json_exact_integer(uint64_t number);

/* The fields that every result has. */
json_t *json_describe_run(const prism_run_summary *run, double parse_seconds);

/* Prints and releases `value`. NULL stands for a failure to build it. */
bool json_print(json_t *value, size_t extra_flags, FILE *stream);

#endif
