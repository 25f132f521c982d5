/* The flags of every command, in one table that both parses them and prints their help. */
#ifndef PRISMGPU_FLAGS_H
#define PRISMGPU_FLAGS_H

#include <prismgpu.h>

/* Bits, so that a flag can belong to several commands. */
typedef enum command_id { COMMAND_INFO = 1, COMMAND_RUN = 2 } command_id;

typedef struct flags {
    const char *in, *out, *state_out; /* NULL if not given; "-" is the standard stream */
    const char *gpu_mode;             /* for PRISM_GPU_MODE, or NULL */
    uint64_t threads;                 /* 0 if not given */
    prism_run_options run;
    bool json, help;
} flags;

/* argv[0] is the command's name. Complains and returns false if anything is wrong. */
bool flags_parse(command_id command, int argc, char **argv, flags *given);

void flags_print_help(command_id command);

#endif
