#include "flags.h"

#include "report.h"

#include <ctype.h>
#include <float.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum flag_id {
    FLAG_IN,
    FLAG_OUT,
    FLAG_PARAM,
    FLAG_SHOTS,
    FLAG_SEED,
    FLAG_THREADS,
    FLAG_DEVICE,
    FLAG_BACKEND,
    FLAG_PRECISION,
    FLAG_STATE_OUT,
    FLAG_BRANCH_MEMORY,
    FLAG_OUT_FORMAT,
    FLAG_APPEND_OBSERVABLES,
    FLAG_PREPEND_OBSERVABLES,
    FLAG_OBS_OUT,
    FLAG_OBS_OUT_FORMAT,
    FLAG_ERR_OUT,
    FLAG_ERR_OUT_FORMAT,
    FLAG_REPLAY_ERR_IN,
    FLAG_REPLAY_ERR_IN_FORMAT,
    FLAG_POSTSELECT,
    FLAG_OBSERVABLE,
    FLAG_MARGINALS,
    FLAG_FIRST_SHOT,
    FLAG_CHUNK_SHOTS,
    FLAG_REFERENCE,
    FLAG_REFERENCE_FORMAT,
    FLAG_SKIP_REFERENCE_SAMPLE,
    FLAG_SKIP_LOOP_FOLDING,
    FLAG_REPORT_OUT,
    FLAG_FRAME0,
    FLAG_SAMPLE,
    FLAG_DETECT,
    FLAG_SAMPLE_DEM,
    FLAG_EXACT_K,
    FLAG_EXP_OUT,
    FLAG_JSON,
    FLAG_HELP,
    FLAG_COUNT
} flag_id;

enum { DEFAULT_SHOTS = 1024, STIMS_DEFAULT_SHOTS = 1 };

enum {
    STIMS_COMMANDS = COMMAND_SAMPLE | COMMAND_DETECT | COMMAND_SAMPLE_DEM,
    SAMPLERS = STIMS_COMMANDS | COMMAND_COUNT,
    CIRCUIT_SAMPLERS = SAMPLERS & ~COMMAND_SAMPLE_DEM,
    SIMULATORS = SAMPLERS | COMMAND_RUN,
    EVERY_COMMAND = SIMULATORS | COMMAND_INFO
};

/* getopt_long() reports a flag as this plus its id, apart from any character. */
enum { FIRST_FLAG_CODE = 256, NOT_A_FLAG = 1 };

static const struct {
    const char *name, *value; /* `value` is "" for a flag that takes none */
    unsigned commands;
    const char *help; /* NULL for a flag that is not advertised */
} flag_table[FLAG_COUNT] = {
    [FLAG_IN] = {"in", "FILE", SIMULATORS, "the circuit or model (default: standard input)"},
    [FLAG_OUT] = {"out", "FILE", EVERY_COMMAND, "the result (default: standard output)"},
    [FLAG_PARAM] = {"param", "NAME=VALUE", CIRCUIT_SAMPLERS | COMMAND_RUN,
                    "an OpenQASM 3 input; repeat it for each"},
    [FLAG_SHOTS] = {"shots", "N", SIMULATORS,
                    "such as 5000 or 1e9 (default: 1; 1024 for run and count)"},
    [FLAG_SEED] = {"seed", "N", SIMULATORS, "default: random, and reported"},
    [FLAG_THREADS] = {"threads", "N", EVERY_COMMAND, "default: PRISM_THREADS, or every core"},
    [FLAG_DEVICE] = {"device", "auto|cpu|gpu", EVERY_COMMAND, "default: PRISM_GPU_MODE, or auto"},
    [FLAG_BACKEND] = {"backend", "auto|statevector|stabilizer|sampler", COMMAND_RUN,
                      "default: auto, by the circuit and the shots"},
    [FLAG_PRECISION] = {"precision", "f64", COMMAND_RUN, "amplitudes are complex128"},
    [FLAG_STATE_OUT] = {"state_out", "FILE.npy", COMMAND_RUN,
                        "the state before the final measurements"},
    [FLAG_BRANCH_MEMORY] = {"branch_memory", "BYTES", COMMAND_RUN,
                            "for saved branches (default: half of what is free)"},
    [FLAG_OUT_FORMAT] = {"out_format", SHOT_FORMAT_NAMES, STIMS_COMMANDS, "default: 01"},
    [FLAG_APPEND_OBSERVABLES] = {"append_observables", "", COMMAND_DETECT,
                                 "write the observables after the detectors"},
    [FLAG_PREPEND_OBSERVABLES] = {"prepend_observables", "", COMMAND_DETECT,
                                  "write them before the detectors, as dets does unasked"},
    [FLAG_OBS_OUT] = {"obs_out", "FILE", COMMAND_DETECT | COMMAND_SAMPLE_DEM,
                      "write the observables there"},
    [FLAG_OBS_OUT_FORMAT] = {"obs_out_format", SHOT_FORMAT_NAMES,
                             COMMAND_DETECT | COMMAND_SAMPLE_DEM, "default: 01"},
    [FLAG_ERR_OUT] = {"err_out", "FILE", COMMAND_SAMPLE_DEM, "write which errors happened"},
    [FLAG_ERR_OUT_FORMAT] = {"err_out_format", SHOT_FORMAT_NAMES, COMMAND_SAMPLE_DEM,
                             "default: 01"},
    [FLAG_REPLAY_ERR_IN] = {"replay_err_in", "FILE", COMMAND_SAMPLE_DEM,
                            "read the errors instead of drawing them"},
    [FLAG_REPLAY_ERR_IN_FORMAT] = {"replay_err_in_format", SHOT_FORMAT_NAMES, COMMAND_SAMPLE_DEM,
                                   "default: 01"},
    [FLAG_POSTSELECT] = {"postselect", "all|0,3,5-9", CIRCUIT_SAMPLERS,
                         "discard shots that set any of these detectors"},
    [FLAG_OBSERVABLE] = {"observable", "I", COMMAND_COUNT,
                         "the one whose flip is an error (default: any)"},
    [FLAG_MARGINALS] = {"marginals", "", COMMAND_COUNT, "also count each detector"},
    [FLAG_FIRST_SHOT] = {"first_shot", "N", SAMPLERS,
                         "where to start in the seed's shots (default: 0)"},
    [FLAG_CHUNK_SHOTS] = {"chunk_shots", "N", SAMPLERS, "the most to work on at once"},
    [FLAG_REFERENCE] = {"reference", "noiseless|none|FILE", SAMPLERS, "default: noiseless"},
    [FLAG_REFERENCE_FORMAT] = {"reference_format", "01|b8|r8|hits|dets", CIRCUIT_SAMPLERS,
                               "of that file (default: 01)"},
    [FLAG_SKIP_REFERENCE_SAMPLE] = {"skip_reference_sample", "", COMMAND_SAMPLE,
                                    "as --reference none"},
    [FLAG_SKIP_LOOP_FOLDING] = {"skip_loop_folding", "", COMMAND_SAMPLE, "has no effect"},
    [FLAG_REPORT_OUT] = {"report_out", "FILE", STIMS_COMMANDS,
                         "write the seed, plan, device and times as JSON"},
    [FLAG_FRAME0] = {"frame0", "", COMMAND_SAMPLE, NULL},
    [FLAG_SAMPLE] = {"sample", "N", COMMAND_SAMPLE, NULL},
    [FLAG_DETECT] = {"detect", "N", COMMAND_DETECT, NULL},
    [FLAG_SAMPLE_DEM] = {"sample_dem", "", COMMAND_SAMPLE_DEM, NULL},
    [FLAG_EXACT_K] = {"exact_k", "K", CIRCUIT_SAMPLERS,
                      "only shots in which exactly K noise sites fire"},
    [FLAG_EXP_OUT] = {"exp_out", "FILE.npy", CIRCUIT_SAMPLERS,
                      "write each kept shot's EXP_VAL values"},
    [FLAG_JSON] = {"json", "", COMMAND_INFO, "print JSON"},
    [FLAG_HELP] = {"help", "", EVERY_COMMAND, "print this help"},
};

_Static_assert(LDBL_MANT_DIG >= 64, "a long double holds every uint64_t");

static bool parse_number(flag_id flag, const char *text, uint64_t least, uint64_t most,
                         uint64_t *number) {
    char *end = NULL;
    const long double value = strtold(text, &end);
    /* In many countries 1.000 is a thousand. */
    const bool is_ambiguous = strchr(text, '.') && !strpbrk(text, "eE");
    if (!isdigit((unsigned char)text[text[0] == '+']) || is_ambiguous || *end != '\0' ||
        value != floorl(value) || value < (long double)least || value > (long double)most) {
        return complain("--%s needs a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                        flag_table[flag].name, least, most, text);
    }
    *number = (uint64_t)value;
    return true;
}

static bool parse_path(flag_id flag, const char *text, const char **path) {
    *path = text;
    return text[0] != '\0' || complain("--%s needs a file name", flag_table[flag].name);
}

/* `choice` counts from 0 through the alternatives that the flag's help lists. */
static bool parse_choice(flag_id flag, const char *text, size_t *choice) {
    const char *alternative = flag_table[flag].value;
    for (*choice = 0; *alternative != '\0'; ++*choice) {
        const size_t length = strcspn(alternative, "|");
        if (strlen(text) == length && strncasecmp(alternative, text, length) == 0) {
            return true;
        }
        alternative += length + (alternative[length] == '|');
    }
    return complain("--%s '%s' is not available; this version takes %s", flag_table[flag].name,
                    text, flag_table[flag].value);
}

static bool parse_device(const char *text, flags *given) {
    size_t choice = 0;
    if (!parse_choice(FLAG_DEVICE, text, &choice)) {
        return false;
    }
    given->gpu_mode = choice == 0 ? "auto" : choice == 1 ? "off" : "force";
    return true;
}

/* The alternatives are listed in the order of prism_backend. */
static bool parse_backend(const char *text, flags *given) {
    size_t choice = 0;
    const bool ok = parse_choice(FLAG_BACKEND, text, &choice);
    given->backend = (prism_backend)choice;
    return ok;
}

static bool parse_format(flag_id flag, const char *text, shot_file *file) {
    size_t choice = 0;
    const bool ok = parse_choice(flag, text, &choice);
    /* A reference is one shot, so its list leaves ptb64 out. */
    file->format =
        (shot_format)(choice + (flag == FLAG_REFERENCE_FORMAT && choice >= FORMAT_PTB64));
    return ok;
}

static bool parse_reference(const char *text, flags *given) {
    given->reference.path = NULL;
    given->reference_kind = strcasecmp(text, "noiseless") == 0 ? PRISM_REFERENCE_NOISELESS
                            : strcasecmp(text, "none") == 0    ? PRISM_REFERENCE_NONE
                                                               : PRISM_REFERENCE_GIVEN;
    return given->reference_kind != PRISM_REFERENCE_GIVEN ||
           parse_path(FLAG_REFERENCE, text, &given->reference.path);
}

static bool parse_shots(flag_id flag, const char *text, flags *given) {
    if (!(given->command & STIMS_COMMANDS)) {
        return parse_number(flag, text, 0, PRISM_MAX_SHOTS, &given->shots);
    }
    given->shots = STIMS_DEFAULT_SHOTS;
    return text[0] == '\0' || parse_number(flag, text, 0, INT64_MAX, &given->shots);
}

/* Ends the name in place. */
static bool parse_input(char *text, flags *given) {
    char *equals = strchr(text, '='), *end = NULL;
    const double value = equals ? strtod(equals + 1, &end) : 0;
    if (!equals || equals == text || end == equals + 1 || *end != '\0' || !isfinite(value)) {
        return complain("--param needs a name and a number, such as theta=0.25, not '%s'", text);
    }
    if (given->num_inputs == MAX_INPUTS) {
        return complain("--param can be given at most %d times", MAX_INPUTS);
    }
    *equals = '\0';
    given->inputs[given->num_inputs++] = (prism_input){text, value};
    return true;
}

static bool parse_flag(flag_id flag, const char *text, flags *given) {
    switch (flag) {
    case FLAG_IN:
        return parse_path(flag, text, &given->in);
    case FLAG_OUT:
        return parse_path(flag, text, &given->out.path);
    case FLAG_PARAM:
        return parse_input((char *)text, given);
    case FLAG_STATE_OUT:
        return parse_path(flag, text, &given->state_out);
    case FLAG_OBS_OUT:
        return parse_path(flag, text, &given->obs_out.path);
    case FLAG_ERR_OUT:
        return parse_path(flag, text, &given->err_out.path);
    case FLAG_REPLAY_ERR_IN:
        return parse_path(flag, text, &given->replay_err_in.path);
    case FLAG_REPORT_OUT:
        return parse_path(flag, text, &given->report_out);
    case FLAG_OUT_FORMAT:
        return parse_format(flag, text, &given->out);
    case FLAG_OBS_OUT_FORMAT:
        return parse_format(flag, text, &given->obs_out);
    case FLAG_ERR_OUT_FORMAT:
        return parse_format(flag, text, &given->err_out);
    case FLAG_REPLAY_ERR_IN_FORMAT:
        return parse_format(flag, text, &given->replay_err_in);
    case FLAG_REFERENCE_FORMAT:
        return parse_format(flag, text, &given->reference);
    case FLAG_REFERENCE:
        return parse_reference(text, given);
    case FLAG_SHOTS:
    case FLAG_SAMPLE:
    case FLAG_DETECT:
        return parse_shots(flag, text, given);
    case FLAG_FIRST_SHOT:
        return parse_number(flag, text, 0, PRISM_MAX_SHOTS, &given->first_shot);
    case FLAG_CHUNK_SHOTS:
        return parse_number(flag, text, 1, PRISM_MAX_SHOTS, &given->chunk_shots);
    case FLAG_SEED:
        return parse_number(flag, text, 0, UINT64_MAX, &given->seed);
    case FLAG_OBSERVABLE:
        return parse_number(flag, text, 0, UINT32_MAX, &given->observable);
    case FLAG_BRANCH_MEMORY:
        return parse_number(flag, text, 0, UINT64_MAX, &given->branch_memory);
    case FLAG_THREADS:
        return parse_number(flag, text, 1, UINT32_MAX, &given->threads);
    case FLAG_DEVICE:
        return parse_device(text, given);
    case FLAG_BACKEND:
        return parse_backend(text, given);
    case FLAG_PRECISION:
        return parse_choice(flag, text, &(size_t){0});
    case FLAG_POSTSELECT:
        given->postselect = text;
        return true;
    case FLAG_EXACT_K:
        return parse_number(flag, text, 0, PRISM_MAX_SHOTS, &given->exact_k);
    case FLAG_EXP_OUT:
        return parse_path(flag, text, &given->exp_out);
    default: /* the rest only have to be present */
        return true;
    }
}

/* ---- Flags that bear on each other ---- */

static bool refuse_both(const bool *seen, flag_id a, flag_id b) {
    return !(seen[a] && seen[b]) ||
           complain("--%s and --%s cannot be combined", flag_table[a].name, flag_table[b].name);
}

static bool is_ptb64(const shot_file *file) {
    return file->path && file->format == FORMAT_PTB64;
}

static bool check_whole_groups(const shot_file *file, uint64_t shots) {
    return !is_ptb64(file) || shots % PTB64_SHOTS == 0 ||
           complain("the ptb64 format needs --shots to be a multiple of 64, not %" PRIu64, shots);
}

bool flags_allow_postselection(const flags *given, const char *cause) {
    if (is_ptb64(&given->out) || is_ptb64(&given->obs_out)) {
        return complain("the ptb64 format cannot be combined with %s: the accepted shots need not "
                        "fill groups of 64",
                        cause);
    }
    return !given->skip_reference_sample ||
           complain("--skip_reference_sample cannot be combined with %s: postselected measurements "
                    "are real outcomes",
                    cause);
}

static bool check_combination(const bool *seen, const flags *given) {
    if (given->command == COMMAND_SAMPLE_DEM && given->reference.path) {
        return complain("--reference takes no file here: an error model has only flips");
    }
    if (given->command == COMMAND_DETECT && given->shots > 0 && given->out.format == FORMAT_DETS &&
        seen[FLAG_OBS_OUT]) {
        return complain(
            "--obs_out cannot be combined with --out_format dets, which lists the observables");
    }
    if (given->exp_out && given->shots > PRISM_MAX_SHOTS) {
        return complain("--exp_out needs --shots to be at most 2^53");
    }
    return (!given->postselect || flags_allow_postselection(given, "--postselect")) &&
           refuse_both(seen, FLAG_APPEND_OBSERVABLES, FLAG_PREPEND_OBSERVABLES) &&
           refuse_both(seen, FLAG_APPEND_OBSERVABLES, FLAG_OBS_OUT) &&
           refuse_both(seen, FLAG_PREPEND_OBSERVABLES, FLAG_OBS_OUT) &&
           refuse_both(seen, FLAG_REFERENCE, FLAG_SKIP_REFERENCE_SAMPLE) &&
           refuse_both(seen, FLAG_REFERENCE, FLAG_FRAME0) &&
           refuse_both(seen, FLAG_REPLAY_ERR_IN, FLAG_FIRST_SHOT) &&
           refuse_both(seen, FLAG_REPLAY_ERR_IN, FLAG_REPORT_OUT) &&
           check_whole_groups(&given->out, given->shots) &&
           check_whole_groups(&given->obs_out, given->shots) &&
           check_whole_groups(&given->err_out, given->shots) &&
           check_whole_groups(&given->replay_err_in, given->shots);
}

static void note_presence(const bool *seen, flags *given) {
    given->has_seed = seen[FLAG_SEED];
    given->has_branch_memory = seen[FLAG_BRANCH_MEMORY];
    given->has_observable = seen[FLAG_OBSERVABLE];
    given->has_exact_k = seen[FLAG_EXACT_K];
    given->marginals = seen[FLAG_MARGINALS];
    given->json = seen[FLAG_JSON];
    given->help = seen[FLAG_HELP];
    given->append_observables = seen[FLAG_APPEND_OBSERVABLES];
    given->prepend_observables = seen[FLAG_PREPEND_OBSERVABLES] ||
                                 (given->command == COMMAND_DETECT &&
                                  given->out.format == FORMAT_DETS && !given->append_observables);
    given->skip_reference_sample = seen[FLAG_SKIP_REFERENCE_SAMPLE] || seen[FLAG_FRAME0];
    if (given->skip_reference_sample) {
        given->reference_kind = PRISM_REFERENCE_NONE;
    }
}

/* ---- The command line ---- */

static bool complain_of_flag(int code, const char *name, char **argv) {
    if (optopt >= FIRST_FLAG_CODE) {
        return complain("--%s %s", flag_table[optopt - FIRST_FLAG_CODE].name,
                        code == ':' ? "needs a value" : "takes no value");
    }
    const char letter[] = {'-', (char)optopt, '\0'};
    return complain("%s has no flag '%s'; see 'prismgpu %s --help'", name,
                    optopt ? letter : argv[optind - 1], name);
}

static bool complain_of_argument(command_id command, const char *text) {
    return complain("unexpected argument '%s'%s", text,
                    command & SIMULATORS ? "; name the input with --in" : "");
}

/* Stim lets the number of shots be left out. */
static int argument_kind(command_id command, flag_id flag) {
    const bool counts_shots = flag == FLAG_SHOTS || flag == FLAG_SAMPLE || flag == FLAG_DETECT;
    if (counts_shots && command & STIMS_COMMANDS) {
        return optional_argument;
    }
    return flag_table[flag].value[0] ? required_argument : no_argument;
}

/* Stim keeps the first value of a flag, and prefers --shots to its older names. */
static bool is_settled(command_id command, const bool *seen, flag_id flag) {
    return command & STIMS_COMMANDS && flag != FLAG_PARAM &&
           (seen[flag] || ((flag == FLAG_SAMPLE || flag == FLAG_DETECT) && seen[FLAG_SHOTS]));
}

bool flags_parse(command_id command, const char *name, int argc, char **argv, flags *given) {
    struct option options[FLAG_COUNT + 1] = {{0}}, *next = options;
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        if (flag_table[flag].commands & command) {
            *next++ = (struct option){flag_table[flag].name, argument_kind(command, flag), NULL,
                                      FIRST_FLAG_CODE + flag};
        }
    }
    *given = (flags){.command = command,
                     .out.path = "-",
                     .shots = command & STIMS_COMMANDS ? STIMS_DEFAULT_SHOTS : DEFAULT_SHOTS};
    bool seen[FLAG_COUNT] = {0};
    for (int code = 0; (code = getopt_long(argc, argv, "-:h", options, NULL)) != -1;) {
        if (code == '?' || code == ':') {
            return complain_of_flag(code, name, argv);
        }
        if (code == NOT_A_FLAG) {
            return complain_of_argument(command, optarg);
        }
        const flag_id flag = code == 'h' ? FLAG_HELP : code - FIRST_FLAG_CODE;
        const char *text = optarg;
        if (!text && argument_kind(command, flag) == optional_argument && optind < argc &&
            strncmp(argv[optind], "--", 2) != 0) {
            text = argv[optind++];
        }
        if (!is_settled(command, seen, flag) && !parse_flag(flag, text ? text : "", given)) {
            return false;
        }
        seen[flag] = true;
    }
    if (optind < argc && !(command & STIMS_COMMANDS)) { /* Stim ignores what follows "--" */
        return complain_of_argument(command, argv[optind]);
    }
    note_presence(seen, given);
    return given->help || check_combination(seen, given);
}

void flags_print_help(command_id command) {
    enum { USAGE_WIDTH = 44 };
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        if (flag_table[flag].commands & command && flag_table[flag].help) {
            const char *name = flag_table[flag].name;
            printf("  --%s %-*s %s\n", name, USAGE_WIDTH - (int)strlen(name),
                   flag_table[flag].value, flag_table[flag].help);
        }
    }
}
