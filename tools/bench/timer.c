/* Times one engine on one gate file, and prints lines of "name value" for people and bench.py. */
#include "engine.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_FUSION = 10, PROBED_INDICES = 8 };

static const char USAGE[] = "usage: timer [--repeats N] [--shots N] [--fusion N] GATE_FILE\n"
                            "The PRISM_* variables choose prismgpu's device and threads.";

typedef struct timer_options {
    unsigned repeats, shots, fusion;
    const char *path;
} timer_options;

static timer_options parse_options(int argc, char **argv) {
    static const struct option FLAGS[] = {{"repeats", required_argument, NULL, 'r'},
                                          {"shots", required_argument, NULL, 's'},
                                          {"fusion", required_argument, NULL, 'f'},
                                          {0}};
    timer_options options = {.repeats = 5};
    for (int flag = 0; (flag = getopt_long(argc, argv, "", FLAGS, NULL)) != -1;) {
        if (flag == 'r') {
            options.repeats = parse_count("--repeats", optarg, 1, MAX_REPEATS);
        } else if (flag == 's') {
            options.shots = parse_count("--shots", optarg, 0, INT32_MAX);
        } else if (flag == 'f') {
            options.fusion = parse_count("--fusion", optarg, 0, MAX_FUSION);
        } else {
            errx(EXIT_FAILURE, "%s", USAGE);
        }
    }
    options.path = parse_path(argc, argv, USAGE);
    return options;
}

/* Each name says what was probed, so that bench.py can ask another engine for the same. Marginals
 * alone would miss errors in a symmetric state such as QAOA's, where all of them are 1/2. */
static void report_probes(engine *simulator, uint32_t num_qubits) {
    char name[48];
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t qubit = i * (num_qubits - 1) / 2;
        (void)snprintf(name, sizeof name, "qubit:%u", qubit);
        report(name, engine_probability_of_one(simulator, qubit));
    }
    for (uint64_t i = 0; i < PROBED_INDICES; i++) {
        const uint64_t index = i * 0x9e3779b97f4a7c15ULL >> (64 - num_qubits);
        (void)snprintf(name, sizeof name, "index:%llu", (unsigned long long)index);
        report(name, engine_probability_of_index(simulator, index));
    }
}

int main(int argc, char **argv) {
    const timer_options options = parse_options(argc, argv);
    const gate_list circuit = gate_file_read(options.path);
    engine *simulator = engine_create(circuit.num_qubits, (int)options.fusion);
    double seconds[MAX_REPEATS];

    const double first_start = now();
    engine_run(simulator, &circuit);
    report("first_run_seconds", now() - first_start);
    if (options.shots) {
        engine_sample(simulator, options.shots, 0);
    }
    engine_end_warm_up(simulator);

    for (unsigned i = 0; i < options.repeats; i++) {
        const double start = now();
        engine_run(simulator, &circuit);
        seconds[i] = now() - start;
    }
    report("seconds", median(seconds, options.repeats));
    engine_report(simulator);

    if (options.shots) {
        for (unsigned i = 0; i < options.repeats; i++) {
            /* Sampling may rearrange the state, which would favour the next repeat. */
            if (i > 0) {
                engine_run(simulator, &circuit);
            }
            const double start = now();
            engine_sample(simulator, options.shots, i + 1);
            seconds[i] = now() - start;
        }
        report("sample_seconds", median(seconds, options.repeats));
    }
    report("peak_host_bytes", peak_resident_bytes());
    report_probes(simulator, circuit.num_qubits);

    engine_destroy(simulator);
    free(circuit.gates);
    return EXIT_SUCCESS;
}
