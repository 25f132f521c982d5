/* Times one shot of a circuit file on the stabilizer backend, and prints lines of "name value" for
 * people and bench_tableau.py. Reading the file and starting CUDA are timed apart. */
#include "gpu_watch.h"
#include "timing.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char USAGE[] = "usage: tableau-timer [--repeats N] [--record FILE] CIRCUIT_FILE\n"
                            "The PRISM_* variables choose the device and threads.";

typedef struct timer_options {
    unsigned repeats;
    const char *record_path, *path;
} timer_options;

static timer_options parse_options(int argc, char **argv) {
    static const struct option FLAGS[] = {
        {"repeats", required_argument, NULL, 'r'}, {"record", required_argument, NULL, 'o'}, {0}};
    timer_options options = {.repeats = 5};
    for (int flag = 0; (flag = getopt_long(argc, argv, "", FLAGS, NULL)) != -1;) {
        if (flag == 'r') {
            options.repeats = parse_count("--repeats", optarg, 1, MAX_REPEATS);
        } else if (flag == 'o') {
            options.record_path = optarg;
        } else {
            errx(EXIT_FAILURE, "%s", USAGE);
        }
    }
    options.path = parse_path(argc, argv, USAGE);
    return options;
}

/* Replaces `*result`, and returns the time. */
static double run_one_shot(prism_context *context, const prism_circuit *circuit,
                           prism_result **result) {
    const prism_run_options options = {
        .shots = 1, .backend = PRISM_BACKEND_STABILIZER, .has_seed = true, .seed = 1};
    prism_result_destroy(*result);
    const double start = now();
    check(prism_run(context, circuit, &options, result));
    return now() - start;
}

static void report_summary(const prism_run_summary *summary) {
    report("on_gpu", summary->device == PRISM_DEVICE_GPU);
    report("qubits", summary->plan.qubits);
    report("gates", (double)summary->plan.gates);
    report("measurements", (double)summary->plan.measurements);
    report("batches", (double)summary->plan.batches);
    report("panels", (double)summary->plan.panels);
    report("planning_seconds", summary->seconds.compile);
}

static void write_record(const prism_result *result, const char *path) {
    char *key = malloc(prism_result_key_length(result) + 1);
    FILE *file = fopen(path, "w");
    if (!key || !file) {
        err(EXIT_FAILURE, "%s", path);
    }
    prism_result_key(result, 0, key);
    if (fputs(key, file) < 0 || fclose(file) != 0) {
        err(EXIT_FAILURE, "%s", path);
    }
    free(key);
}

int main(int argc, char **argv) {
    const timer_options options = parse_options(argc, argv);
    const double start = now();
    prism_circuit *circuit = NULL;
    check(prism_circuit_read_file(options.path, &circuit));
    report("parse_seconds", now() - start);

    prism_context *context = NULL;
    check(prism_context_create(NULL, 0, &context));
    gpu_watch watch;
    gpu_watch_start(&watch, context);
    prism_result *result = NULL;
    report("first_run_seconds", run_one_shot(context, circuit, &result));
    gpu_watch_end(&watch);

    double seconds[MAX_REPEATS];
    for (unsigned i = 0; i < options.repeats; i++) {
        seconds[i] = run_one_shot(context, circuit, &result);
    }
    report("seconds", median(seconds, options.repeats));
    report_summary(prism_result_summary(result));
    report("peak_host_bytes", peak_resident_bytes());
    if (options.record_path) {
        write_record(result, options.record_path);
    }

    prism_result_destroy(result);
    prism_context_release(context);
    prism_circuit_destroy(circuit);
    return EXIT_SUCCESS;
}
