/* Times compiling and sampling a Stim circuit or error model, and prints lines of "name value" for
 * people and bench_sampler.py. Reading the file and starting CUDA are timed apart. */
#include "gpu_watch.h"
#include "timing.h"

#include <err.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: sampler-timer [--input detectors|measurements|model] [--modes MODE,...]\n"
    "                     [--milliseconds PER_CALL] [--repeats N] [--seed N] FILE\n"
    "Modes: device, device-t, stream, stream-t, memory, memory-t, marginals; -t is output-major.\n"
    "With no modes, it only compiles. The PRISM_* variables choose the device and threads.";

static const double DEVICE_BYTES = 0x1p32, HOST_BYTES = 0x1p28; /* the most that one call fills */
static const double MOST_SHOTS = 0x1p40;
enum { FIRST_SHOTS = 256 };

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

typedef struct timer_options {
    const char *path;
    bool is_model, measurements;
    bool modes[NUM_MODES], samples;
    unsigned repeats, seed;
    double call_seconds;
} timer_options;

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
    static const struct option FLAGS[] = {
        {"input", required_argument, NULL, 'i'},        {"modes", required_argument, NULL, 'm'},
        {"milliseconds", required_argument, NULL, 't'}, {"repeats", required_argument, NULL, 'r'},
        {"seed", required_argument, NULL, 's'},         {0}};
    timer_options options = {.repeats = 3, .seed = 1, .call_seconds = 0.04};
    for (int flag = 0; (flag = getopt_long(argc, argv, "", FLAGS, NULL)) != -1;) {
        if (flag == 'i') {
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
    options.path = parse_path(argc, argv, USAGE);
    return options;
}

static prism_sampler *compile(prism_context *context, const timer_options *options) {
    prism_circuit *circuit = NULL;
    prism_error_model *model = NULL;
    const double start = now();
    check(options->is_model ? prism_error_model_read_file(options->path, &model)
                            : prism_circuit_read_file(options->path, &circuit));
    const double parsed = now();
    const prism_compile_options record = {
        .record = options->measurements ? PRISM_SAMPLE_MEASUREMENTS : PRISM_SAMPLE_DETECTORS};
    prism_sampler *sampler = NULL;
    check(model ? prism_sampler_from_error_model(context, model, false, &sampler)
                : prism_sampler_compile(context, circuit, &record, &sampler));
    report("compile_seconds", now() - parsed);
    report("parse_seconds", parsed - start);
    report("compile_host_bytes", peak_resident_bytes());
    prism_error_model_destroy(model);
    prism_circuit_destroy(circuit);
    return sampler;
}

typedef struct timed_sampler {
    prism_sampler *sampler;
    const prism_sampler_info *info;
    const timer_options *options;
    uint64_t next_shot; /* no shot is drawn twice */
    size_t row_bytes;
    uint8_t *rows;
    uint64_t *ones;
} timed_sampler;

static void *allocate(size_t count, size_t item_bytes) {
    void *memory = calloc(count + 1, item_bytes);
    if (!memory) {
        err(EXIT_FAILURE, "allocating the output");
    }
    return memory;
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
        shots = (double)round_shots(fmin(most, shots * fmin(16, fmax(2, goal / seconds))));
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
        double ones = 0;
        for (uint64_t i = 0; i < t->info->num_detectors; i++) {
            ones += (double)t->ones[i];
        }
        report_of(mode, "mean", ones / (double)shots / (double)t->info->num_detectors);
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
    if (t->info->num_detectors == 0) {
        errx(EXIT_FAILURE, "%s has no detectors or measurements", t->options->path);
    }
    t->row_bytes = (t->info->num_outputs + 7) / 8;
    t->rows = allocate(most_shots(t, TO_MEMORY), t->row_bytes);
    t->ones = allocate(t->info->num_detectors, sizeof *t->ones);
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
    free(t->ones);
}

int main(int argc, char **argv) {
    const timer_options options = parse_options(argc, argv);
    prism_context *context = NULL;
    check(prism_context_create(NULL, 0, &context));
    timed_sampler t = {.sampler = compile(context, &options), .options = &options};
    t.info = prism_sampler_get_info(t.sampler);
    report("outputs", (double)t.info->num_outputs);
    report("fair_bits", (double)t.info->fair_bits);
    report("mechanisms", (double)t.info->mechanisms);
    report("weight", (double)t.info->weight);
    report("faults_per_shot", t.info->faults_per_shot);
    if (options.samples) {
        time_modes(context, &t);
    }
    prism_sampler_destroy(t.sampler);
    prism_context_release(context);
    return EXIT_SUCCESS;
}
