#include "commands.h"
#include "output.h"
#include "report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

typedef struct command {
    const char *name, *summary;
    command_id id;
    bool (*run)(const flags *given, prism_context *context);
} command;

static const command commands[] = {
    {"run", "Simulate an OpenQASM or Stim circuit and print its counts as JSON.", COMMAND_RUN,
     command_run},
    {"sample", "Write shots of a circuit's measurements.", COMMAND_SAMPLE, command_sample},
    {"detect", "Write shots of a Stim circuit's detectors and observables.", COMMAND_DETECT,
     command_sample},
    {"sample_dem", "Write shots of a detector error model, or replay its errors.",
     COMMAND_SAMPLE_DEM, command_sample},
    {"count", "Count a Stim circuit's discarded shots and logical errors, and print JSON.",
     COMMAND_COUNT, command_count},
    {"info", "Describe the GPU, or say why none is usable, and list the settings.", COMMAND_INFO,
     command_info},
};

enum { NUM_COMMANDS = sizeof commands / sizeof commands[0] };

static int exit_after_printing(void) {
    return stream_flush(stdout, "standard output") ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void print_usage(FILE *stream) {
    (void)fputs("Usage: prismgpu COMMAND [FLAGS]\n"
                "       prismgpu --help | --version\n\n",
                stream);
    for (size_t i = 0; i < NUM_COMMANDS; i++) {
        (void)fprintf(stream, "  %-12s%s\n", commands[i].name, commands[i].summary);
    }
    (void)fputs("\n'prismgpu COMMAND --help' lists a command's flags.\n", stream);
}

static bool create_context(const flags *given, prism_context **context) {
    prism_setting settings[2];
    size_t count = 0;
    char threads[24];
    if (given->threads) {
        (void)snprintf(threads, sizeof threads, "%" PRIu64, given->threads);
        settings[count++] = (prism_setting){"PRISM_THREADS", threads};
    }
    if (given->gpu_mode) {
        settings[count++] = (prism_setting){"PRISM_GPU_MODE", given->gpu_mode};
    }
    return succeeded(prism_context_create(count ? settings : NULL, count, context));
}

static int run_command(const command *chosen, int argc, char **argv) {
    flags given;
    if (!flags_parse(chosen->id, chosen->name, argc, argv, &given)) {
        return EXIT_USAGE;
    }
    if (given.help) {
        printf("Usage: prismgpu %s [FLAGS]\n%s\n\n", chosen->name, chosen->summary);
        flags_print_help(chosen->id);
        return exit_after_printing();
    }
    prism_context *context = NULL;
    const bool ok = create_context(&given, &context) && chosen->run(&given, context);
    prism_context_release(context);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Stim still takes its old spelling, `stim --sample=5`, with that flag in any place. */
static const command *find_command_as_flag(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        for (const command *next = commands; next < commands + NUM_COMMANDS; next++) {
            const size_t length = strlen(next->name);
            if (next->run == command_sample && strncmp(argv[i], "--", 2) == 0 &&
                strcspn(argv[i] + 2, "=") == length &&
                strncmp(argv[i] + 2, next->name, length) == 0) {
                return next;
            }
        }
    }
    return NULL;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_usage(stdout);
        return exit_after_printing();
    }
    if (strcmp(word, "--version") == 0) {
        printf("prismgpu %s\n", prism_version());
        return exit_after_printing();
    }
    for (size_t i = 0; i < NUM_COMMANDS; i++) {
        if (strcmp(word, commands[i].name) == 0) {
            return run_command(&commands[i], argc - 1, argv + 1);
        }
    }
    const command *old_style = find_command_as_flag(argc, argv);
    if (old_style) {
        return run_command(old_style, argc, argv);
    }
    print_error("there is no command '%s'; see 'prismgpu --help'", word);
    return EXIT_USAGE;
}
