#include "report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct {
    const char *task; /* NULL if nothing is to be shown */
    double next_update;
    bool visible;
} progress;

void print_error(const char *format, ...) {
    progress_end();
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("prismgpu: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
}

bool succeeded(prism_status status) {
    return status == PRISM_OK || complain("%s", prism_last_error());
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void progress_begin(const char *task) {
    progress.task = isatty(STDERR_FILENO) ? task : NULL;
    progress.next_update = seconds_now() + 0.5;
}

bool progress_update(void *unused, double fraction) {
    (void)unused;
    if (progress.task && seconds_now() >= progress.next_update) {
        (void)fprintf(stderr, "\r%s %5.1f%%", progress.task, 100 * fraction);
        progress.next_update = seconds_now() + 0.1;
        progress.visible = true;
    }
    return true;
}

void progress_end(void) {
    if (progress.visible) {
        (void)fprintf(stderr, "\r%*s\r", (int)(strlen(progress.task) + strlen(" 100.0%")), "");
    }
    progress.task = NULL;
    progress.visible = false;
}

json_t *json_text(const char *text) {
    json_t *string = json_string(text);
    char *escaped = string ? NULL : calloc(strlen(text) + 1, sizeof "\\xff");
    if (escaped) {
        char *end = escaped;
        for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
            end += snprintf(end, sizeof "\\xff", *byte < 0x80 ? "%c" : "\\x%02x", *byte);
        }
        string = json_string(escaped);
        free(escaped);
    }
    return string;
}

json_t *json_exact_integer(uint64_t number) {
    return number <= UINT64_C(1) << 53 ? json_integer((json_int_t)number)
                                       : json_sprintf("%" PRIu64, number);
}

static json_t *describe_plan(const prism_run_summary *run) {
    if (strcmp(run->backend, "sampler") == 0) {
        return json_pack("{sI so so so sf sI}", "qubits", (json_int_t)run->plan.qubits, "fair_bits",
                         json_exact_integer(run->plan.fair_bits), "mechanisms",
                         json_exact_integer(run->plan.mechanisms), "weight",
                         json_exact_integer(run->plan.weight), "faults_per_shot",
                         run->plan.faults_per_shot, "peak_k",
                         (json_int_t)run->plan.peak_active_qubits);
    }
    if (strcmp(run->backend, "stabilizer") == 0) {
        return json_pack("{sI sI sI sI sI sI}", "qubits", (json_int_t)run->plan.qubits, "gates",
                         (json_int_t)run->plan.gates, "measurements",
                         (json_int_t)run->plan.measurements, "batches",
                         (json_int_t)run->plan.batches, "panels", (json_int_t)run->plan.panels,
                         "tableaux", (json_int_t)run->plan.tableaux);
    }
    return json_pack("{sI sI sI sI sI}", "qubits", (json_int_t)run->plan.qubits, "passes",
                     (json_int_t)run->plan.passes, "steps", (json_int_t)run->plan.steps, "branches",
                     (json_int_t)run->plan.branches, "replays", (json_int_t)run->plan.replays);
}

json_t *json_describe_run(const prism_run_summary *run, double parse_seconds) {
    json_t *seconds =
        json_pack("{sf sf sf sf}", "setup", run->seconds.setup, "parse", parse_seconds, "compile",
                  run->seconds.compile, "execute", run->seconds.execute);
    return json_pack("{so so ss ss* ss so so so}", "shots", json_exact_integer(run->shots), "seed",
                     json_exact_integer(run->seed), "backend", run->backend, "backend_reason",
                     run->backend_reason, "device", run->device == PRISM_DEVICE_GPU ? "gpu" : "cpu",
                     "reason", json_text(run->reason), "plan", describe_plan(run), "seconds",
                     seconds);
}

bool json_print(json_t *value, size_t extra_flags, FILE *stream) {
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(10) | extra_flags);
    json_decref(value);
    if (!text) {
        return complain("out of memory while writing JSON");
    }
    (void)fputs(text, stream); /* the stream keeps its error until it is closed */
    free(text);
    return true;
}
