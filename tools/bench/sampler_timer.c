/* Times compiling and sampling a Stim circuit or error model, and prints lines of "name value" for
 * people, bench_sampler.py and bench_near_clifford.py. Reading the file and starting CUDA are timed
 * apart. */
#include "gpu_watch.h"
#include "timing.h"

#include <err.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char USAGE[] =
    "usage: sampler-timer [--input detectors|measurements|model] [--modes MODE,...]\n"
    "                     [--milliseconds PER_CALL] [--repeats N] [--seed N] FILE\n"
    "       sampler-timer [--milliseconds PER_FILE] [--limit_seconds PER_FILE] [--cpu_time]\n"
    "                     [--seed N] {--count postselected|marginals [--faults K] FILE}...\n"
    "Modes: device, device-t, stream, stream-t, memory, memory-t, marginals; -t is output-major.\n"
    "With no modes, it only compiles. The PRISM_* variables choose the device and threads.";

static const double DEVICE_BYTES = 0x1p32, HOST_BYTES = 0x1p28; /* the most that one call fills */
static const double MOST_SHOTS = 0x1p40;
enum { FIRST_SHOTS = 256, MOST_GROWTH = 16 };

typedef enum destination { TO_DEVICE, TO_CALLBACK, TO_MEMORY, TO_COUNTS } destination;

typedef struct sampling_mode {
    const char *name;
    destination to;
    prism_bit_layout layout;
} sampling_mode;

static const sampling_mode MODES[] = {
    {"device", TO_DEVICE, PRISM_SHOT_MAJOR},    {"device-t", TO_DEVICE, PRISM_OUTPUT_MAJOR},
    {"stream", TO_CALLBACK, PRISM_SHOT_MAJOR},  {"stream-t", TO_CALLBACK, PRISM_OUTPUT_MAJOR},
    {"memory", TO_MEMORY, PRISM_SHOT_MAJOR},    {"memory-t", TO_MEMORY, PRISM_OUTPUT_MAJOR},
    {"marginals", TO_COUNTS, PRISM_SHOT_MAJOR},
};
enum { NUM_MODES = sizeof MODES / sizeof *MODES };

typedef enum counting { NOT_COUNTED, COUNT_POSTSELECTED, COUNT_MARGINALS } counting;

typedef struct workload {
    const char *path;
    counting counts;
    bool exact_faults;
    unsigned faults;
} workload;

typedef struct timer_options {
    workload *workloads;
    size_t num_workloads;
    bool is_model, measurements;
    bool modes[NUM_MODES], samples;
    unsigned repeats, seed, limit_seconds;
    double call_seconds;
} timer_options;

static void *allocate(size_t count, size_t item_bytes) {
    void *memory = calloc(count + 1, item_bytes);
    if (!memory) {
        err(EXIT_FAILURE, "allocating the output");
    }
    return memory;
}

static counting choose_counting(const char *name) {
    const bool postselected = strcmp(name, "postselected") == 0;
    if (!postselected && strcmp(name, "marginals") != 0) {
        errx(EXIT_FAILURE, "%s", USAGE);
    }
    return postselected ? COUNT_POSTSELECTED : COUNT_MARGINALS;
}

static void choose_input(timer_options *options, const char *name) {
    options->is_model = strcmp(name, "model") == 0;
    options->measurements = strcmp(name, "measurements") == 0;
    if (!options->is_model && !options->measurements && strcmp(name, "detectors") != 0) {
        errx(EXIT_FAILURE, "%s", USAGE);
    }
}

static void choose_modes(timer_options *options, char *names) {
    for (const char *name = NULL; (name = strsep(&names, ",")) && *name;) {
        size_t i = 0;
        while (i < NUM_MODES && strcmp(name, MODES[i].name) != 0) {
            i++;
        }
        if (i == NUM_MODES) {
            errx(EXIT_FAILURE, "%s", USAGE);
        }
        options->modes[i] = options->samples = true;
    }
}

static timer_options parse_options(int argc, char **argv) {
    static const struct option FLAGS[] = {{"input", required_argument, NULL, 'i'},
                                          {"modes", required_argument, NULL, 'm'},
                                          {"milliseconds", required_argument, NULL, 't'},
                                          {"repeats", required_argument, NULL, 'r'},
                                          {"seed", required_argument, NULL, 's'},
                                          {"count", required_argument, NULL, 'c'},
                                          {"faults", required_argument, NULL, 'k'},
                                          {"limit_seconds", required_argument, NULL, 'l'},
                                          {"cpu_time", no_argument, NULL, 'u'},
                                          {0}};
    enum { FILE_NAME = 1 }; /* how getopt_long() gives the other arguments, in order, after "-" */
    timer_options options = {.repeats = 3, .seed = 1, .call_seconds = 0.04};
    options.workloads = allocate((size_t)argc, sizeof *options.workloads);
    for (int flag = 0; (flag = getopt_long(argc, argv, "-", FLAGS, NULL)) != -1;) {
        workload *next = &options.workloads[options.num_workloads];
        if (flag == FILE_NAME) {
            next->path = optarg;
            options.num_workloads++;
        } else if (flag == 'c') {
            next->counts = choose_counting(optarg);
        } else if (flag == 'k') {
            next->exact_faults = true;
            next->faults = parse_count("--faults", optarg, 0, UINT32_MAX);
        } else if (flag == 'l') {
            options.limit_seconds = parse_count("--limit_seconds", optarg, 1, 1000000);
        } else if (flag == 'u') {
            use_cpu_time();
        } else if (flag == 'i') {
            choose_input(&options, optarg);
        } else if (flag == 'm') {
            choose_modes(&options, optarg);
        } else if (flag == 't') {
            options.call_seconds = 1e-3 * parse_count("--milliseconds", optarg, 1, 1000000);
        } else if (flag == 'r') {
            options.repeats = parse_count("--repeats", optarg, 1, MAX_REPEATS);
        } else if (flag == 's') {
            options.seed = parse_count("--seed", optarg, 0, UINT32_MAX);
        } else {
            errx(EXIT_FAILURE, "%s", USAGE);
        }
    }
    const workload *unnamed = &options.workloads[options.num_workloads];
    if (options.num_workloads == 0 || optind < argc || unnamed->counts || unnamed->exact_faults) {
        errx(EXIT_FAILURE, "%s", USAGE);
    }
    return options;
}

typedef struct timed_sampler {
    prism_sampler *sampler;
    const prism_sampler_info *info;
    const timer_options *options;
    const workload *work;
    double compile_seconds;
    uint64_t next_shot; /* no shot is drawn twice */
    size_t row_bytes;
    uint8_t *rows;
    uint64_t *ones;
} timed_sampler;

static void compile(prism_context *context, timed_sampler *t) {
    const workload *work = t->work;
    prism_circuit *circuit = NULL;
    prism_error_model *model = NULL;
    const double start = now();
    check(t->options->is_model ? prism_error_model_read_file(work->path, &model)
                               : prism_circuit_read_file(work->path, &circuit));
    const double parsed = now();
    const prism_compile_options wanted = {
        .record = t->options->measurements ? PRISM_SAMPLE_MEASUREMENTS : PRISM_SAMPLE_DETECTORS,
        /* Raw parities compare with a peer's even where a detector is random without noise. */
        .reference_kind = work->counts ? PRISM_REFERENCE_NONE : PRISM_REFERENCE_NOISELESS,
        .exact_faults = work->exact_faults,
        .faults = work->faults};
    check(model ? prism_sampler_from_error_model(context, model, false, &t->sampler)
                : prism_sampler_compile(context, circuit, &wanted, &t->sampler));
    t->compile_seconds = now() - parsed;
    t->info = prism_sampler_get_info(t->sampler);
    report("compile_seconds", t->compile_seconds);
    report("parse_seconds", parsed - start);
    report("compile_host_bytes", peak_resident_bytes());
    prism_error_model_destroy(model);
    prism_circuit_destroy(circuit);
}

static double mean_of_ones(const timed_sampler *t) {
    double ones = 0;
    for (uint64_t i = 0; i < t->info->num_detectors; i++) {
        ones += (double)t->ones[i];
    }
    return ones / (double)t->info->num_detectors;
}

static bool count_shots(void *user, const prism_shot_bits *chunk) {
    *(uint64_t *)user += chunk->shots;
    return true;
}

static double time_call(timed_sampler *t, const sampling_mode *mode, uint64_t count) {
    const prism_shots shots = {
        .shots = count, .first_shot = t->next_shot, .seed = t->options->seed};
    t->next_shot += UINT64_C(1) << 40;
    t->next_shot %= UINT64_C(1) << 52;
    prism_shot_bits bits;
    prism_tally tally = {.shots = mode->to == TO_CALLBACK ? 0 : count};
    const prism_count_options marginals = {.detector_ones = t->ones};
    const size_t stride = mode->layout == PRISM_SHOT_MAJOR ? t->row_bytes : count / 8;
    const double start = now();
    switch (mode->to) {
    case TO_DEVICE:
        check(prism_sampler_sample_on_device(t->sampler, &shots, mode->layout, &bits));
        break;
    case TO_CALLBACK:
        check(prism_sampler_stream(t->sampler, &shots, mode->layout, count_shots, &tally.shots));
        break;
    case TO_MEMORY:
        check(prism_sampler_sample(t->sampler, &shots, mode->layout, t->rows, stride));
        break;
    case TO_COUNTS:
        check(prism_sampler_count(t->sampler, &shots, &marginals, &tally));
        break;
    }
    const double seconds = now() - start;
    if (tally.shots != count) {
        errx(EXIT_FAILURE, "%s gave the wrong number of shots", mode->name);
    }
    return seconds;
}

/* A power of two, or a multiple of 4096, so that a call pays for no part of a tile. */
static uint64_t round_shots(double shots) {
    return shots >= 4096 ? (uint64_t)shots / 4096 * 4096 : UINT64_C(1) << ilogb(fmax(shots, 8));
}

static uint64_t most_shots(const timed_sampler *t, destination to) {
    const double bytes = to == TO_DEVICE ? DEVICE_BYTES : HOST_BYTES;
    const bool fills = to == TO_DEVICE || to == TO_MEMORY;
    return round_shots(fills ? bytes / (double)t->row_bytes : MOST_SHOTS);
}

/* Grows the call until it is long enough, and past that while its fixed cost still dominates. */
static uint64_t choose_shots(timed_sampler *t, const sampling_mode *mode) {
    const double most = (double)most_shots(t, mode->to), goal = t->options->call_seconds;
    double shots = fmin(FIRST_SHOTS, most), earlier_rate = 0;
    for (;;) {
        /* The first call of a size may allocate. */
        const double cold = time_call(t, mode, (uint64_t)shots);
        const double seconds = cold < goal / 8 ? cold : time_call(t, mode, (uint64_t)shots);
        const bool gains = shots / seconds > 1.5 * earlier_rate && seconds < 10 * goal;
        if (shots >= most || (seconds > goal / 2 && !gains)) {
            return (uint64_t)shots;
        }
        earlier_rate = shots / seconds;
        shots = (double)round_shots(fmin(most, shots * fmin(MOST_GROWTH, fmax(2, goal / seconds))));
    }
}

static void report_of(const sampling_mode *mode, const char *figure, double value) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s_%s", mode->name, figure);
    report(name, value);
}

static void time_mode(timed_sampler *t, const sampling_mode *mode) {
    const uint64_t shots = choose_shots(t, mode);
    double seconds[MAX_REPEATS];
    for (unsigned i = 0; i < t->options->repeats; i++) {
        seconds[i] = time_call(t, mode, shots);
    }
    report_of(mode, "rate", (double)shots / median(seconds, t->options->repeats));
    report_of(mode, "shots", (double)shots);
    if (mode->to == TO_COUNTS) {
        report_of(mode, "mean", mean_of_ones(t) / (double)shots);
    }
}

/* The share of a shot's detectors or measurements that are 1: its mean, and its deviation. */
static void report_mean(timed_sampler *t) {
    const uint64_t bits = t->info->num_detectors;
    const uint64_t shots = round_shots(fmin(0x1p16, 0x1p23 / (double)t->row_bytes));
    uint8_t *rows = allocate(shots, t->row_bytes);
    const prism_shots range = {.shots = shots, .seed = t->options->seed};
    check(prism_sampler_sample(t->sampler, &range, PRISM_SHOT_MAJOR, rows, t->row_bytes));
    double sum = 0, squares = 0;
    for (const uint8_t *row = rows; row < rows + shots * t->row_bytes; row += t->row_bytes) {
        uint64_t ones = (uint64_t)__builtin_popcount(row[bits / 8] & ((1U << (bits % 8)) - 1));
        for (uint64_t i = 0; i < bits / 8; i++) {
            ones += (uint64_t)__builtin_popcount(row[i]);
        }
        const double share = (double)ones / (double)bits;
        sum += share;
        squares += share * share;
    }
    free(rows);
    const double mean = sum / (double)shots;
    report("mean", mean);
    report("deviation", sqrt(fmax(0, squares / (double)shots - mean * mean)));
    report("mean_shots", (double)shots);
}

static void time_modes(prism_context *context, timed_sampler *t) {
    t->row_bytes = (t->info->num_outputs + 7) / 8;
    t->rows = allocate(most_shots(t, TO_MEMORY), t->row_bytes);
    gpu_watch watch;
    gpu_watch_start(&watch, context);
    report_mean(t);
    gpu_watch_end(&watch);
    report("on_gpu", prism_sampler_get_report(t->sampler)->device == PRISM_DEVICE_GPU);
    for (size_t i = 0; i < NUM_MODES; i++) {
        if (t->options->modes[i]) {
            time_mode(t, &MODES[i]);
        }
    }
    free(t->rows);
}

/* Sums over the counting calls so far. */
typedef struct count_totals {
    double shots, seconds, marked; /* the discards, or a detector's ones on average */
    double noise_seconds, dense_seconds, output_seconds, dense_runs;
} count_totals;

static double time_count(timed_sampler *t, const prism_count_options *options, uint64_t count,
                         count_totals *totals) {
    const prism_shots shots = {
        .shots = count, .first_shot = t->next_shot, .seed = t->options->seed};
    t->next_shot += (count + 0xffff) & ~UINT64_C(0xffff); /* so that no call starts within a tile */
    prism_tally tally;
    const double start = now();
    check(prism_sampler_count(t->sampler, &shots, options, &tally));
    const prism_sampling_report *call = prism_sampler_get_report(t->sampler);
    const double seconds = now() - start - call->setup_seconds;
    totals->shots += (double)tally.shots;
    totals->seconds += seconds;
    totals->marked += options->postselect ? (double)tally.discarded : mean_of_ones(t);
    totals->noise_seconds += call->noise_seconds;
    totals->dense_seconds += call->dense_seconds;
    totals->output_seconds += call->output_seconds;
    totals->dense_runs += (double)call->dense_runs;
    return seconds;
}

static void report_totals(const timed_sampler *t, const count_totals *totals) {
    report("rate", totals->shots / totals->seconds);
    report("planned_rate", totals->shots / (totals->seconds + t->compile_seconds));
    report("mean", totals->marked / totals->shots);
    report("mean_shots", totals->shots);
    report("seconds", totals->seconds);
    report("noise_seconds", totals->noise_seconds);
    report("dense_seconds", totals->dense_seconds);
    report("output_seconds", totals->output_seconds);
    report("dense_share", totals->dense_runs / totals->shots);
    report("peak_host_bytes", peak_resident_bytes());
}

/* Grows the calls until the time is spent, with no warm-up: the cache of paths starts empty. The
 * first call may be slow for any reason, so it counts in the rate but not against the time. */
static void time_counting(timed_sampler *t) {
    uint8_t *every_detector = allocate(t->info->num_detectors / 8, 1);
    for (uint64_t i = 0; i < t->info->num_detectors; i++) {
        every_detector[i / 8] |= (uint8_t)(1U << (i % 8));
    }
    const bool postselects = t->work->counts == COUNT_POSTSELECTED;
    const prism_count_options options = {.postselect = postselects ? every_detector : NULL,
                                         .detector_ones = postselects ? NULL : t->ones};
    count_totals totals = {0};
    report("first_call_seconds", time_count(t, &options, 1, &totals));
    const double end = totals.seconds + t->options->call_seconds;
    for (uint64_t shots = 8, largest = 0; shots > largest / 2 && totals.seconds < end;) {
        const double rate = (double)shots / time_count(t, &options, shots, &totals);
        report_totals(t, &totals); /* each time, in case the limit ends the next call */
        if (shots >= largest) {
            largest = shots;
            report("warm_rate", rate);
            report("call_shots", (double)shots);
        }
        const double affordable = fmin(MOST_SHOTS, rate * (end - totals.seconds));
        shots = round_shots(fmin(affordable, MOST_GROWTH * (double)shots));
    }
    free(every_detector);
}

static double free_device_bytes(prism_context *context) {
    prism_gpu_info info;
    check(prism_context_gpu_info(context, &info));
    return (double)info.free_memory;
}

static void time_workload(prism_context *context, timed_sampler *t) {
    compile(context, t);
    report("outputs", (double)t->info->num_outputs);
    report("fair_bits", (double)t->info->fair_bits);
    report("mechanisms", (double)t->info->mechanisms);
    report("weight", (double)t->info->weight);
    report("faults_per_shot", t->info->faults_per_shot);
    report("peak_k", t->info->peak_active_qubits);
    report("signature_bits", (double)t->info->signature_bits);
    report("amplitude_visits", t->info->amplitude_visits);
    if (t->info->num_detectors == 0 && (t->work->counts || t->options->samples)) {
        errx(EXIT_FAILURE, "%s has no detectors or measurements", t->work->path);
    }
    t->ones = allocate(t->info->num_detectors, sizeof *t->ones);
    if (t->work->counts) {
        const double free_before = free_device_bytes(context);
        time_counting(t);
        if (prism_sampler_get_report(t->sampler)->device == PRISM_DEVICE_GPU) {
            report("device_bytes", free_before - free_device_bytes(context));
        }
    } else if (t->options->samples) {
        time_modes(context, t);
    }
    free(t->ones);
    prism_sampler_destroy(t->sampler);
}

int main(int argc, char **argv) {
    const timer_options options = parse_options(argc, argv);
    prism_context *context = NULL;
    check(prism_context_create(NULL, 0, &context));
    if (options.workloads[0].counts) {
        (void)prism_context_start_gpu(context); /* if there is one, outside any workload's limit */
    }
    for (size_t i = 0; i < options.num_workloads; i++) {
        report("workload", (double)i);
        alarm(options.limit_seconds);
        forget_peak_resident_bytes();
        time_workload(context,
                      &(timed_sampler){.options = &options, .work = &options.workloads[i]});
    }
    prism_context_release(context);
    free(options.workloads);
    return EXIT_SUCCESS;
}
