#include "commands.h"
#include "npy.h"
#include "output.h"
#include "report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_INPUT_BYTES ((size_t)1 << 31)

typedef struct job {
    const flags *given;
    output counts_file, state_file;
    prism_circuit *circuit;
    prism_result *result;
    double parse_seconds;
} job;

static bool prepare_outputs(job *work) {
    const flags *given = work->given;
    if (!output_prepare(given->out, &work->counts_file) ||
        (given->state_out && !output_prepare(given->state_out, &work->state_file))) {
        return false;
    }
    if (given->state_out && outputs_collide(&work->counts_file, &work->state_file)) {
        return complain("the counts and the state would both go to %s", work->state_file.name);
    }
    /* An input that is missing is the reader's to report. */
    struct stat input;
    if ((is_standard_stream(given->in) ? fstat(STDIN_FILENO, &input) : stat(given->in, &input))) {
        return true;
    }
    const output *outputs[] = {&work->counts_file, &work->state_file};
    for (size_t i = 0; i < 2; i++) {
        if (output_is_file(outputs[i], &input)) {
            return complain("%s is the circuit itself, and will not be overwritten",
                            outputs[i]->name);
        }
    }
    return true;
}

/* The caller frees `*text` in any case. */
static bool read_standard_input(char **text, size_t *length) {
    for (size_t capacity = 1 << 16; capacity <= MAX_INPUT_BYTES; capacity *= 2) {
        char *grown = realloc(*text, capacity);
        if (!grown) {
            return complain("out of memory while reading standard input");
        }
        *text = grown;
        *length += fread(grown + *length, 1, capacity - *length, stdin);
        if (*length < capacity) {
            return !ferror(stdin) || complain("cannot read standard input: %s", strerror(errno));
        }
    }
    return complain("standard input holds 2 GiB or more, which is too long for a circuit");
}

static bool parse_standard_input(prism_circuit **circuit) {
    if (isatty(STDIN_FILENO)) {
        (void)fputs("Type a circuit and end it with Ctrl-D, or name a file with --in.\n", stderr);
    }
    char *text = NULL;
    size_t length = 0;
    const bool ok = read_standard_input(&text, &length) &&
                    succeeded(prism_circuit_parse(text, length, "<stdin>", circuit));
    free(text);
    return ok;
}

static bool read_circuit(job *work) {
    const char *path = work->given->in;
    const double start = seconds_now();
    const bool ok = is_standard_stream(path)
                        ? parse_standard_input(&work->circuit)
                        : succeeded(prism_circuit_read_file(path, &work->circuit));
    work->parse_seconds = seconds_now() - start;
    return ok;
}

static bool simulate(job *work, prism_context *context) {
    prism_run_options options = work->given->run;
    options.progress = isatty(STDERR_FILENO) ? progress_update : NULL;
    progress_begin("running");
    const prism_status status = prism_run(context, work->circuit, &options, &work->result);
    progress_end();
    return succeeded(status);
}

static bool write_state(job *work) {
    prism_statevector *state = prism_result_take_state(work->result);
    output *out = &work->state_file;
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

static json_t *describe_plan(const prism_run_summary *run) {
    if (strcmp(run->backend, "stabilizer") == 0) {
        return json_pack("{sI sI sI sI sI sI}", "qubits", (json_int_t)run->plan.qubits, "gates",
                         (json_int_t)run->plan.gates, "measurements",
                         (json_int_t)run->plan.measurements, "batches",
                         (json_int_t)run->plan.batches, "panels", (json_int_t)run->plan.panels,
                         "tableaux", (json_int_t)run->plan.tableaux);
    }
    return json_pack("{sI sI sI sI sI}", "qubits", (json_int_t)run->plan.qubits, "passes",
                     (json_int_t)run->plan.passes, "steps", (json_int_t)run->plan.steps, "branches",
                     (json_int_t)run->plan.branches, "replays", (json_int_t)run->plan.replays);
}

static json_t *describe_run(const job *work) {
    const prism_run_summary *run = prism_result_summary(work->result);
    json_t *seconds =
        json_pack("{sf sf sf sf}", "setup", run->seconds.setup, "parse", work->parse_seconds,
                  "compile", run->seconds.compile, "execute", run->seconds.execute);
    return json_pack("{so so ss ss so so so}", "shots", json_exact_integer(run->shots), "seed",
                     json_exact_integer(run->seed), "backend", run->backend, "device",
                     run->device == PRISM_DEVICE_GPU ? "gpu" : "cpu", "reason",
                     json_text(run->reason), "plan", describe_plan(run), "seconds", seconds);
}

static bool write_counts(job *work) {
    output *out = &work->counts_file;
    if (!output_open(out)) {
        return false;
    }
    (void)fputs("{\n", out->stream);
    if (!print_counts(work->result, out->stream) ||
        !json_print(describe_run(work), JSON_EMBED, out->stream)) {
        return false;
    }
    (void)fputs("}\n", out->stream);
    return output_close(out);
}

bool command_run(const flags *given, prism_context *context) {
    job work = {.given = given};
    /* Neither file is replaced until both are complete. */
    const bool ok = prepare_outputs(&work) && read_circuit(&work) && simulate(&work, context) &&
                    (!given->state_out || write_state(&work)) && write_counts(&work) &&
                    output_commit(&work.state_file) && output_commit(&work.counts_file);
    output_discard(&work.state_file);
    output_discard(&work.counts_file);
    prism_result_destroy(work.result);
    prism_circuit_destroy(work.circuit);
    return ok;
}
