#include "timing.h"

#include <err.h>
#include <getopt.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void report(const char *name, double value) {
    /* Flushed, so that the figures so far survive an engine's crash. */
    if (printf("%s %.15g\n", name, value) < 0 || fflush(stdout) != 0) {
        err(EXIT_FAILURE, "writing the results");
    }
}

unsigned parse_count(const char *flag, const char *text, long least, long most) {
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most) {
        errx(EXIT_FAILURE, "%s takes an integer from %ld to %ld", flag, least, most);
    }
    return (unsigned)value;
}

const char *parse_path(int argc, char **argv, const char *usage) {
    if (optind != argc - 1) {
        errx(EXIT_FAILURE, "%s", usage);
    }
    return argv[optind];
}

static clockid_t chosen_clock = CLOCK_MONOTONIC;

void use_cpu_time(void) {
    chosen_clock = CLOCK_PROCESS_CPUTIME_ID;
}

double now(void) {
    struct timespec time;
    clock_gettime(chosen_clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int compare_doubles(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double median(double *values, unsigned count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* getrusage() would include the peak of the process that started this one. */
double peak_resident_bytes(void) {
    static const char FIELD[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    if (!status) {
        err(EXIT_FAILURE, "/proc/self/status");
    }
    double kibibytes = 0;
    for (char line[256]; fgets(line, sizeof line, status);) {
        if (strncmp(line, FIELD, strlen(FIELD)) == 0) {
            kibibytes = strtod(line + strlen(FIELD), NULL);
        }
    }
    (void)fclose(status);
    return 1024 * kibibytes;
}

void forget_peak_resident_bytes(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    FILE *control = fopen("/proc/self/clear_refs", "w");
    if (control) {
        (void)fputs("5", control);
        (void)fclose(control);
    }
}
