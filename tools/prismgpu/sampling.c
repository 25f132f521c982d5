#include "sampling.h"

#include "input.h"
#include "postselect.h"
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

static bool settle_postselection(sampling *job, const prism_circuit *circuit) {
    const flags *given = job->given;
    job->postselects = given->postselect || prism_circuit_has_discards(circuit);
    if (given->postselect) {
        return postselect_parse(given->postselect, prism_circuit_num_detectors(circuit),
                                &job->postselect);
    }
    return !job->postselects || flags_allow_postselection(given, "the circuit's DISCARD");
}

static prism_record_kind record_of(const sampling *job) {
    if (job->given->command != COMMAND_SAMPLE) {
        return PRISM_SAMPLE_DETECTORS;
    }
    return job->postselects ? PRISM_SAMPLE_EVERYTHING : PRISM_SAMPLE_MEASUREMENTS;
}

static bool compile_circuit(sampling *job, prism_context *context, const prism_circuit *circuit) {
    const flags *given = job->given;
    job->qubits = prism_circuit_num_qubits(circuit);
    const prism_record_kind record = record_of(job);
    const shot_shape shape =
        record == PRISM_SAMPLE_MEASUREMENTS
            ? sampling_shape(COMMAND_SAMPLE, prism_circuit_num_measurements(circuit), 0)
            : sampling_shape(COMMAND_DETECT, prism_circuit_num_detectors(circuit),
                             prism_circuit_num_observables(circuit));
    uint8_t *reference = NULL;
    bool ok = !given->reference.path || read_reference(&given->reference, shape, &reference);
    const prism_compile_options options = {
        .record = record,
        .reference_kind = given->reference_kind,
        .reference = reference,
        .reference_bits = reference ? shape_bits(&shape) : 0,
        .exact_faults = given->has_exact_k,
        .faults = given->exact_k,
    };
    ok = ok && succeeded(prism_sampler_compile(context, circuit, &options, &job->sampler));
    free(reference);
    return ok && (!given->exp_out || prism_sampler_get_info(job->sampler)->num_expectations > 0 ||
                  complain("--exp_out has nothing to write: the circuit has no EXP_VAL"));
}

static bool compile_input(sampling *job, prism_context *context) {
    const flags *given = job->given;
    prism_circuit *circuit = NULL;
    prism_error_model *model = NULL;
    const bool ok = given->command == COMMAND_SAMPLE_DEM
                        ? input_read_model(given->in, &model, &job->parse_seconds) &&
                              succeeded(prism_sampler_from_error_model(
                                  context, model, given->err_out.path != NULL, &job->sampler))
                        : input_read_circuit(given, given->command != COMMAND_COUNT, &circuit,
                                             &job->parse_seconds) &&
                              settle_postselection(job, circuit) &&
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
                  .progress = progress_update,
                  .skip_expectations = !given->exp_out},
    };
    return compile_input(job, context) &&
           (given->has_seed || succeeded(prism_random_seed(&job->shots.seed)));
}

void sampling_free(sampling *job) {
    prism_sampler_destroy(job->sampler);
    free(job->postselect);
}

/* ---- Drawing ---- */

static void note_call(sampling *job) {
    const prism_sampling_report *report = prism_sampler_get_report(job->sampler);
    job->spent.setup_seconds += report->setup_seconds;
    job->spent.execute_seconds += report->execute_seconds;
    job->spent.noise_seconds += report->noise_seconds;
    job->spent.dense_seconds += report->dense_seconds;
    job->spent.output_seconds += report->output_seconds;
    job->spent.dense_runs += report->dense_runs;
}

bool sampling_count(sampling *job, prism_count_options options) {
    options.postselect = job->postselect;
    progress_begin("counting");
    const prism_status status =
        prism_sampler_count(job->sampler, &job->shots, &options, &job->tally);
    progress_end();
    note_call(job);
    job->is_counted = succeeded(status);
    return job->is_counted;
}

bool sampling_stream(sampling *job, const prism_shots *shots, prism_bit_layout layout,
                     prism_chunk_callback callback, void *user) {
    const prism_status status =
        job->postselects
            ? prism_sampler_stream_accepted(job->sampler, shots, job->postselect, callback, user)
            : prism_sampler_stream(job->sampler, shots, layout, callback, user);
    note_call(job);
    return status != PRISM_ERROR_CANCELLED && succeeded(status); /* only the callback cancels */
}

/* ---- The account ---- */

static json_t *describe_dense_plan(const prism_sampler_info *info) {
    return json_pack("{so so sf}", "operations", json_exact_integer(info->dense_operations),
                     "signature_bits", json_exact_integer(info->signature_bits), "amplitude_visits",
                     info->amplitude_visits);
}

static json_t *describe_phases(const prism_sampling_report *spent) {
    return json_pack("{sf sf sf}", "noise", spent->noise_seconds, "dense", spent->dense_seconds,
                     "output", spent->output_seconds);
}

static json_t *describe_exact_k(uint64_t k, const prism_sampler_info *info) {
    return json_pack("{so so sf}", "exact_k", json_exact_integer(k), "noise_sites",
                     json_exact_integer(info->noise_sites), "exact_k_probability",
                     info->exact_faults_probability);
}

json_t *sampling_describe(const sampling *job) {
    const prism_sampler_info *info = prism_sampler_get_info(job->sampler);
    const prism_sampling_report *latest = prism_sampler_get_report(job->sampler);
    const prism_run_summary run = {
        .backend = "sampler",
        .device = latest->device,
        .reason = latest->reason,
        .shots = job->shots.shots,
        .seed = job->shots.seed,
        .plan = {.qubits = job->qubits,
                 .fair_bits = info->fair_bits,
                 .mechanisms = info->mechanisms,
                 .weight = info->weight,
                 .faults_per_shot = info->faults_per_shot,
                 .peak_active_qubits = info->peak_active_qubits},
        .seconds = {job->spent.setup_seconds, info->compile_seconds, job->spent.execute_seconds},
    };
    json_t *all = json_describe_run(&run, job->parse_seconds);
    if (json_object_update_new(json_object_get(all, "plan"), describe_dense_plan(info)) ||
        json_object_update_new(json_object_get(all, "seconds"), describe_phases(&job->spent)) ||
        json_object_set_new(all, "first_shot", json_exact_integer(job->shots.first_shot)) ||
        json_object_set_new(all, "dense_runs", json_exact_integer(job->spent.dense_runs)) ||
        (job->given->has_exact_k &&
         json_object_update_new(all, describe_exact_k(job->given->exact_k, info)))) {
        json_decref(all);
        return NULL;
    }
    return all;
}
