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
    FLAG_SHOTS,
    FLAG_SEED,
    FLAG_THREADS,
    FLAG_DEVICE,
    FLAG_BACKEND,
    FLAG_PRECISION,
    FLAG_STATE_OUT,
    FLAG_BRANCH_MEMORY,
    FLAG_JSON,
    FLAG_HELP,
    FLAG_COUNT
} flag_id;

enum { DEFAULT_SHOTS = 1024, EVERY_COMMAND = COMMAND_INFO | COMMAND_RUN };

/* getopt_long() reports a flag as this plus its id, apart from any character. */
enum { FIRST_FLAG_CODE = 256 };

static const struct {
    const char *name, *value; /* `value` is "" for a flag that takes none */
    unsigned commands;
    const char *help;
} flag_table[FLAG_COUNT] = {
    [FLAG_IN] = {"in", "FILE", COMMAND_RUN, "the circuit (default: standard input)"},
    [FLAG_OUT] = {"out", "FILE", EVERY_COMMAND, "the result (default: standard output)"},
    [FLAG_SHOTS] = {"shots", "N", COMMAND_RUN, "such as 5000 or 1e9 (default: 1024)"},
    [FLAG_SEED] = {"seed", "N", COMMAND_RUN, "default: random; the result reports it"},
    [FLAG_THREADS] = {"threads", "N", EVERY_COMMAND, "default: PRISM_THREADS, or every core"},
    [FLAG_DEVICE] = {"device", "auto|cpu|gpu", EVERY_COMMAND, "default: PRISM_GPU_MODE, or auto"},
    [FLAG_BACKEND] = {"backend", "auto|statevector|stabilizer", COMMAND_RUN,
                      "default: auto, by the circuit"},
    [FLAG_PRECISION] = {"precision", "f64", COMMAND_RUN, "amplitudes are complex128"},
    [FLAG_STATE_OUT] = {"state_out", "FILE.npy", COMMAND_RUN,
                        "the state before the final measurements"},
    [FLAG_BRANCH_MEMORY] = {"branch_memory", "BYTES", COMMAND_RUN,
                            "for saved branches (default: half of what is free)"},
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
    if (!isdigit((unsigned char)text[0]) || is_ambiguous || *end != '\0' ||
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
    given->run.backend = (prism_backend)choice;
    return ok;
}

static bool parse_flag(flag_id flag, const char *text, flags *given) {
    switch (flag) {
    case FLAG_IN:
        return parse_path(flag, text, &given->in);
    case FLAG_OUT:
        return parse_path(flag, text, &given->out);
    case FLAG_STATE_OUT:
        given->run.keep_state = true;
        return parse_path(flag, text, &given->state_out);
    case FLAG_SHOTS:
        return parse_number(flag, text, 0, PRISM_MAX_SHOTS, &given->run.shots);
    case FLAG_SEED:
        given->run.has_seed = true;
        return parse_number(flag, text, 0, UINT64_MAX, &given->run.seed);
    case FLAG_BRANCH_MEMORY:
        given->run.has_branch_memory = true;
        return parse_number(flag, text, 0, UINT64_MAX, &given->run.branch_memory);
    case FLAG_THREADS:
        return parse_number(flag, text, 1, UINT32_MAX, &given->threads);
    case FLAG_DEVICE:
        return parse_device(text, given);
    case FLAG_BACKEND:
        return parse_backend(text, given);
    case FLAG_PRECISION:
        return parse_choice(flag, text, &(size_t){0});
    case FLAG_JSON:
        given->json = true;
        break;
    case FLAG_HELP:
        given->help = true;
        break;
    case FLAG_COUNT:
        break;
    }
    return true;
}

static bool complain_of_flag(int code, char **argv) {
    if (optopt >= FIRST_FLAG_CODE) {
        return complain("--%s %s", flag_table[optopt - FIRST_FLAG_CODE].name,
                        code == ':' ? "needs a value" : "takes no value");
    }
    const char letter[] = {'-', (char)optopt, '\0'};
    return complain("%s has no flag '%s'; see 'prismgpu %s --help'", argv[0],
                    optopt ? letter : argv[optind - 1], argv[0]);
}

bool flags_parse(command_id command, int argc, char **argv, flags *given) {
    struct option options[FLAG_COUNT + 1] = {{0}}, *next = options;
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        if (flag_table[flag].commands & command) {
            *next++ = (struct option){flag_table[flag].name,
                                      flag_table[flag].value[0] ? required_argument : no_argument,
                                      NULL, FIRST_FLAG_CODE + flag};
        }
    }
    *given = (flags){.run.shots = DEFAULT_SHOTS};
    for (int code = 0; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (code == '?' || code == ':') {
            return complain_of_flag(code, argv);
        }
        if (!parse_flag(code == 'h' ? FLAG_HELP : code - FIRST_FLAG_CODE, optarg, given)) {
            return false;
        }
    }
    return optind == argc || complain("unexpected argument '%s'%s", argv[optind],
                                      command == COMMAND_RUN ? "; name a circuit with --in" : "");
}

void flags_print_help(command_id command) {
    enum { USAGE_WIDTH = 34 };
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        if (flag_table[flag].commands & command) {
            const char *name = flag_table[flag].name;
            printf("  --%s %-*s %s\n", name, USAGE_WIDTH - (int)strlen(name),
                   flag_table[flag].value, flag_table[flag].help);
        }
    }
}
