/* The flags of every command, in one table that both parses them and prints their help. */
#ifndef PRISMGPU_FLAGS_H
#define PRISMGPU_FLAGS_H

#include "shot_format.h"

#include <prismgpu.h>

/* Bits, so that a flag can belong to several commands. */
typedef enum command_id {
    COMMAND_INFO = 1,
    COMMAND_RUN = 2,
    COMMAND_SAMPLE = 4,
    COMMAND_DETECT = 8,
    COMMAND_SAMPLE_DEM = 16,
    COMMAND_COUNT = 32
} command_id;

/* A path is NULL if it was not given. For `in` and for outputs, "-" is the standard stream, and
 * that is the default of `out`. */
typedef struct shot_file {
    const char *path;
    shot_format format;
} shot_file;

enum { MAX_INPUTS = 8192 };

typedef struct flags {
    command_id command;
    const char *in, *state_out, *report_out, *exp_out;
    shot_file out, obs_out, err_out, replay_err_in;
    const char *gpu_mode; /* for PRISM_GPU_MODE, or NULL */
    uint64_t threads;     /* 0 if not given */
    uint64_t shots, first_shot, chunk_shots;
    uint64_t seed, branch_memory, observable, exact_k;
    bool has_seed, has_branch_memory, has_observable, has_exact_k;
    prism_backend backend;
    prism_reference_kind reference_kind;
    shot_file reference;
    bool skip_reference_sample; /* which is how `reference_kind` was asked for */
    const char *postselect;
    prism_input inputs[MAX_INPUTS]; /* their names are in argv */
    size_t num_inputs;
    bool append_observables, prepend_observables, marginals, json, help;
} flags;

/* argv[0] is ignored. Complains and returns false if anything is wrong. */
bool flags_parse(command_id command, const char *name, int argc, char **argv, flags *given);

/* Complains of a flag that cannot work once `cause` drops shots. */
bool flags_allow_postselection(const flags *given, const char *cause);

void flags_print_help(command_id command);

#endif
