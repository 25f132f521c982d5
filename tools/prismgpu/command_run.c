#include "commands.h"
#include "input.h"
#include "npy.h"
#include "output.h"
#include "report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { COUNTS, STATE, NUM_OUTPUTS };

typedef struct job {
    const flags *given;
    output outputs[NUM_OUTPUTS];
    prism_circuit *circuit;
    prism_result *result;
    double parse_seconds;
} job;

static bool simulate(job *work, prism_context *context) {
    const flags *given = work->given;
    const prism_run_options options = {
        .shots = given->shots,
        .backend = given->backend,
        .has_seed = given->has_seed,
        .seed = given->seed,
        .has_branch_memory = given->has_branch_memory,
        .branch_memory = given->branch_memory,
        .keep_state = given->state_out != NULL,
        .progress = isatty(STDERR_FILENO) ? progress_update : NULL,
    };
    progress_begin("running");
    const prism_status status = prism_run(context, work->circuit, &options, &work->result);
    progress_end();
    return succeeded(status);
}

static bool write_state(job *work) {
    prism_statevector *state = prism_result_take_state(work->result);
    output *out = &work->outputs[STATE];
    const bool ok = output_open(out) && npy_write_state(state, out->stream) && output_close(out);
    prism_statevector_destroy(state);
    return ok;
}

/* Keys hold only digits and spaces, so they are streamed as they are: a JSON tree of millions of
 * them would cost more than the simulation. */
static bool print_counts(const prism_result *result, FILE *stream) {
    char *key = malloc(prism_result_key_length(result) + 1);
    if (!key) {
        return complain("out of memory while writing the counts");
    }
    (void)fputs("  \"counts\": {", stream);
    for (size_t i = 0; i < prism_result_num_outcomes(result) && !ferror(stream); i++) {
        prism_result_key(result, i, key);
        (void)fprintf(stream, "%s\n    \"%s\": %" PRIu64, i ? "," : "", key,
                      prism_result_count(result, i));
    }
    (void)fputs("\n  },", stream);
    free(key);
    return true;
}

static bool write_counts(job *work) {
    output *out = &work->outputs[COUNTS];
    if (!output_open(out)) {
        return false;
    }
    (void)fputs("{\n", out->stream);
    if (!print_counts(work->result, out->stream) ||
        !json_print(json_describe_run(prism_result_summary(work->result), work->parse_seconds),
                    JSON_EMBED, out->stream)) {
        return false;
    }
    (void)fputs("}\n", out->stream);
    return output_close(out);
}

bool command_run(const flags *given, prism_context *context) {
    job work = {.given = given};
    const char *paths[NUM_OUTPUTS] = {given->out.path, given->state_out};
    const bool ok = outputs_prepare(paths, NUM_OUTPUTS, work.outputs) &&
                    outputs_spare(work.outputs, NUM_OUTPUTS, given->in, "the circuit") &&
                    input_read_circuit(given, false, &work.circuit, &work.parse_seconds) &&
                    simulate(&work, context) && (!given->state_out || write_state(&work)) &&
                    write_counts(&work) && outputs_commit(work.outputs, NUM_OUTPUTS);
    outputs_discard(work.outputs, NUM_OUTPUTS);
    prism_result_destroy(work.result);
    prism_circuit_destroy(work.circuit);
    return ok;
}
