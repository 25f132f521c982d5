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
    uint32_t qubits;     /* 0 for an error model */
    bool postselects;    /* by --postselect or a DISCARD */
    uint8_t *postselect; /* the detectors of --postselect, or NULL */
    bool is_counted;
    prism_tally tally; /* once it is counted */
    double parse_seconds;
    prism_sampling_report spent; /* with the times of all calls so far */
} sampling;

/* As outputs_prepare(), for every file that the flags say is read. */
bool sampling_prepare_outputs(const flags *given, const char *const *paths, size_t count,
                              output *outputs);

/* Reads and compiles the input, and settles the seed. Call sampling_free() in any case. */
bool sampling_compile(const flags *given, prism_context *context, sampling *job);
void sampling_free(sampling *job);

/* Fills in `job->tally`. The postselection is the job's own. */
bool sampling_count(sampling *job, prism_count_options options);

/* Gives the shots that are kept, which must be shot-major if the job postselects. A callback that
 * returns false has complained. */
bool sampling_stream(sampling *job, const prism_shots *shots, prism_bit_layout layout,
                     prism_chunk_callback callback, void *user);

/* Measurements, or detectors and then observables. */
shot_shape sampling_shape(command_id command, uint64_t detectors, uint64_t observables);

/* The fields that every JSON result has, once the shots are drawn. */
json_t *sampling_describe(const sampling *job);

#endif
