#include "sampling.h"

#include "input.h"
#include "shot_reader.h"

#include <stdlib.h>

bool sampling_prepare_outputs(const flags *given, const char *const *paths, size_t count,
                              output *outputs) {
    const char *kind = given->command == COMMAND_SAMPLE_DEM ? "the model" : "the circuit";
    return outputs_prepare(paths, count, outputs) &&
           outputs_spare(outputs, count, given->in, kind) &&
           (!given->reference.path ||
            outputs_spare(outputs, count, given->reference.path, "the reference")) &&
           (!given->replay_err_in.path ||
            outputs_spare(outputs, count, given->replay_err_in.path, "the replayed file"));
}

shot_shape sampling_shape(command_id command, uint64_t detectors, uint64_t observables) {
    return command == COMMAND_SAMPLE
               ? (shot_shape){{{0, detectors, 'M'}}}
               : (shot_shape){{{0, detectors, 'D'}, {detectors, observables, 'L'}}};
}

/* The caller frees `*bits` in any case. */
static bool read_reference(const shot_file *file, shot_shape shape, uint8_t **bits) {
    *bits = malloc(bytes_for_bits(shape_bits(&shape)) + 1);
    if (!*bits) {
        return complain("out of memory while reading %s", file->path);
    }
    shot_reader reader;
    const bool ok = reader_open(&reader, file->path, file->format, shape) &&
                    reader_get(&reader, 1, *bits) &&
                    (reader_is_at_end(&reader) ||
                     complain("%s holds more than the one shot of a reference", file->path));
    reader_close(&reader);
    return ok;
}

static bool compile_circuit(sampling *job, prism_context *context, const prism_circuit *circuit) {
    const flags *given = job->given;
    job->qubits = prism_circuit_num_qubits(circuit);
    const bool measures = given->command == COMMAND_SAMPLE;
    const shot_shape shape = sampling_shape(given->command,
                                            measures ? prism_circuit_num_measurements(circuit)
                                                     : prism_circuit_num_detectors(circuit),
                                            prism_circuit_num_observables(circuit));
    uint8_t *reference = NULL;
    bool ok = !given->reference.path || read_reference(&given->reference, shape, &reference);
    const prism_compile_options options = {
        .record = measures ? PRISM_SAMPLE_MEASUREMENTS : PRISM_SAMPLE_DETECTORS,
        .reference_kind = given->reference_kind,
        .reference = reference,
        .reference_bits = reference ? shape_bits(&shape) : 0,
    };
    ok = ok && succeeded(prism_sampler_compile(context, circuit, &options, &job->sampler));
    free(reference);
    return ok;
}

static bool compile_input(sampling *job, prism_context *context) {
    const flags *given = job->given;
    prism_circuit *circuit = NULL;
    prism_error_model *model = NULL;
    const bool ok = given->command == COMMAND_SAMPLE_DEM
                        ? input_read_model(given->in, &model, &job->parse_seconds) &&
                              succeeded(prism_sampler_from_error_model(
                                  context, model, given->err_out.path != NULL, &job->sampler))
                        : input_read_circuit(given->in, given->command != COMMAND_COUNT, &circuit,
                                             &job->parse_seconds) &&
                              compile_circuit(job, context, circuit);
    prism_error_model_destroy(model);
    prism_circuit_destroy(circuit);
    return ok;
}

bool sampling_compile(const flags *given, prism_context *context, sampling *job) {
    *job = (sampling){
        .given = given,
        .shots = {.shots = given->shots,
                  .first_shot = given->first_shot,
                  .seed = given->seed,
                  .chunk_shots = given->chunk_shots,
                  .progress = progress_update},
    };
    return compile_input(job, context) &&
           (given->has_seed || succeeded(prism_random_seed(&job->shots.seed)));
}

json_t *sampling_describe(const sampling *job) {
    const prism_sampler_info *info = prism_sampler_get_info(job->sampler);
    const prism_sampling_report *report = prism_sampler_get_report(job->sampler);
    const prism_run_summary run = {
        .backend = "sampler",
        .device = report->device,
        .reason = report->reason,
        .shots = job->shots.shots,
        .seed = job->shots.seed,
        .plan = {.qubits = job->qubits,
                 .fair_bits = info->fair_bits,
                 .mechanisms = info->mechanisms,
                 .weight = info->weight,
                 .faults_per_shot = info->faults_per_shot},
        .seconds = {report->setup_seconds, info->compile_seconds, report->execute_seconds},
    };
    json_t *description = json_describe_run(&run, job->parse_seconds);
    if (json_object_set_new(description, "first_shot", json_exact_integer(job->shots.first_shot))) {
        json_decref(description);
        return NULL;
    }
    return description;
}
