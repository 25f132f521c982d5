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

bool json_print(json_t *value, size_t extra_flags, FILE *stream) {
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(6) | extra_flags);
    json_decref(value);
    if (!text) {
        return complain("out of memory while writing JSON");
    }
    (void)fputs(text, stream); /* the stream keeps its error until it is closed */
    free(text);
    return true;
}
