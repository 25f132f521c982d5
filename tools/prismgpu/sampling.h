/* What the commands that sample share: the input, its sampler, the shots, and the account of it.
 * Every function that returns false has complained. */
#ifndef PRISMGPU_SAMPLING_H
#define PRISMGPU_SAMPLING_H

#include "flags.h"
#include "output.h"
#include "report.h"

typedef struct sampling {
    const flags *given;
    prism_sampler *sampler;
    prism_shots shots;
    uint32_t qubits; /* 0 for an error model */
    double parse_seconds;
} sampling;

/* As outputs_prepare(), for every file that the flags say is read. */
bool sampling_prepare_outputs(const flags *given, const char *const *paths, size_t count,
                              output *outputs);

/* Reads and compiles the input, and settles the seed. The caller destroys `job->sampler`. */
bool sampling_compile(const flags *given, prism_context *context, sampling *job);

/* Measurements, or detectors and then observables. */
shot_shape sampling_shape(command_id command, uint64_t detectors, uint64_t observables);

/* The fields that every JSON result has, once the shots are drawn. */
json_t *sampling_describe(const sampling *job);

#endif
