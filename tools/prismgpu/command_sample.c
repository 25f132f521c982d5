/* The three commands that write shots as Stim's do: sample, detect and sample_dem. */
#include "commands.h"
#include "exp_out.h"
#include "input.h"
#include "sampling.h"
#include "shot_reader.h"
#include "shot_writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* The files of shots come first. */
enum { MAIN, OBSERVABLES, ERRORS, EXPECTATIONS, REPORT, NUM_OUTPUTS, NUM_WRITERS = EXPECTATIONS };

enum { REPLAY_CHUNK_BYTES = 1 << 22 };

typedef struct job {
    const flags *given;
    output outputs[NUM_OUTPUTS];
    shot_writer writers[NUM_WRITERS];
    exp_writer expectations;
    prism_bit_layout layout;
    uint64_t row_bits;
    uint64_t written; /* shots */
} job;

static shot_shape main_shape(const flags *given, shot_shape all) {
    if (given->prepend_observables) {
        return (shot_shape){{all.spans[1], all.spans[0]}};
    }
    return given->append_observables ? all : (shot_shape){{all.spans[0]}};
}

static bool start_writers(job *work, shot_shape all, bit_span errors) {
    const flags *given = work->given;
    const shot_format formats[] = {given->out.format, given->obs_out.format, given->err_out.format};
    const shot_shape shapes[] = {main_shape(given, all), {{all.spans[1]}}, {{errors}}};
    bool is_on_terminal = false;
    for (size_t i = 0; i < NUM_WRITERS; i++) {
        output *file = &work->outputs[i];
        if (file->name) {
            if (!output_open(file) ||
                !writer_start(&work->writers[i], file, formats[i], shapes[i])) {
                return false;
            }
            is_on_terminal |= isatty(fileno(file->stream));
        }
    }
    if (!is_on_terminal) { /* where it would land among the shots */
        progress_begin("sampling");
    }
    return true;
}

static size_t count_writers(const job *work, bool of_ptb64) {
    size_t count = 0;
    for (size_t i = 0; i < NUM_WRITERS; i++) {
        count += work->writers[i].file && (work->writers[i].format == FORMAT_PTB64) == of_ptb64;
    }
    return count;
}

static uint64_t whole_groups(uint64_t shots) {
    return shots < PTB64_SHOTS ? PTB64_SHOTS : shots - shots % PTB64_SHOTS;
}

/* ---- Drawing shots ---- */

static bool write_chunk(void *user, const prism_shot_bits *chunk) {
    job *work = user;
    for (size_t i = 0; i < NUM_WRITERS; i++) {
        if (!writer_put(&work->writers[i], chunk, work->layout, work->row_bits)) {
            return false;
        }
    }
    work->written += chunk->shots;
    return exp_writer_put(&work->expectations, chunk);
}

/* To postselect, sample draws the detectors and observables too, which it does not write. */
static shot_shape drawn_shape(const sampling *source) {
    const prism_sampler_info *info = prism_sampler_get_info(source->sampler);
    const command_id command = source->given->command;
    return command == COMMAND_SAMPLE && source->postselects
               ? (shot_shape){{{info->num_detectors + info->num_observables, info->num_measurements,
                                'M'}}}
               : sampling_shape(command, info->num_detectors, info->num_observables);
}

static bool stream_shots(job *work, sampling *source) {
    const prism_sampler_info *info = prism_sampler_get_info(source->sampler);
    const shot_shape all = drawn_shape(source);
    if (!exp_writer_start(&work->expectations, &work->outputs[EXPECTATIONS], source) ||
        !start_writers(work, all, (bit_span){shape_bits(&all), info->num_errors, 'M'})) {
        return false;
    }
    work->row_bits = info->num_outputs;
    work->layout = count_writers(work, false) ? PRISM_SHOT_MAJOR : PRISM_OUTPUT_MAJOR;
    prism_shots shots = source->shots;
    if (shots.chunk_shots && count_writers(work, true)) {
        shots.chunk_shots = whole_groups(shots.chunk_shots);
    }
    /* Scripts ask Stim for 10^18 shots when they mean to stop reading. */
    const bool is_endless = shots.shots > PRISM_MAX_SHOTS;
    if (is_endless) {
        shots.shots = whole_groups(PRISM_MAX_SHOTS - shots.first_shot);
    }
    return sampling_stream(source, &shots, work->layout, write_chunk, work) &&
           exp_writer_finish(&work->expectations) &&
           (!is_endless || complain("a seed has only 2^53 shots"));
}

static json_t *describe_job(const job *work, const sampling *source) {
    json_t *report = sampling_describe(source);
    if (json_object_set_new(report, "accepted", json_exact_integer(work->written))) {
        json_decref(report);
        return NULL;
    }
    return report;
}

static bool write_report(job *work, const sampling *source) {
    output *file = &work->outputs[REPORT];
    if (!output_open(file) || !json_print(describe_job(work, source), 0, file->stream)) {
        return false;
    }
    (void)fputc('\n', file->stream);
    return true;
}

static bool draw(job *work, prism_context *context) {
    sampling source;
    bool ok = sampling_compile(work->given, context, &source);
    /* Stim prints nothing here, and a script may take anything that it finds for an error. */
    if (ok && !work->given->has_seed && isatty(STDERR_FILENO)) {
        (void)fprintf(stderr, "prismgpu: --seed %" PRIu64 " repeats this run\n", source.shots.seed);
    }
    ok = ok && stream_shots(work, &source);
    progress_end();
    ok = ok && (!work->given->report_out || write_report(work, &source));
    sampling_free(&source);
    return ok;
}

/* ---- Replaying errors ---- */

static bool replay_chunks(job *work, const prism_error_model *model, shot_reader *reader) {
    const uint64_t shots = work->given->shots, error_bits = prism_error_model_num_errors(model);
    const size_t error_stride = bytes_for_bits(error_bits), stride = bytes_for_bits(work->row_bits);
    const uint64_t chunk_shots = whole_groups(REPLAY_CHUNK_BYTES / (error_stride + stride + 1));
    uint8_t *errors = calloc(chunk_shots, error_stride + 1);
    uint8_t *rows = calloc(chunk_shots, stride + 1);
    bool ok = (errors && rows) || complain("out of memory while replaying %s", reader->name);
    for (uint64_t done = 0; ok && done < shots; done += chunk_shots) {
        const uint64_t count = smaller_of(chunk_shots, shots - done);
        const prism_shot_bits causes = {errors, error_stride, done, .shots = count};
        const prism_shot_bits effects = {rows, stride, done, .shots = count};
        ok =
            reader_get(reader, count, errors) &&
            succeeded(prism_error_model_replay(model, count, errors, error_stride, rows, stride)) &&
            writer_put(&work->writers[MAIN], &effects, PRISM_SHOT_MAJOR, work->row_bits) &&
            writer_put(&work->writers[OBSERVABLES], &effects, PRISM_SHOT_MAJOR, work->row_bits) &&
            writer_put(&work->writers[ERRORS], &causes, PRISM_SHOT_MAJOR, error_bits);
        progress_update(NULL, (double)(done + count) / (double)shots);
    }
    progress_end();
    free(errors);
    free(rows);
    return ok;
}

static bool replay(job *work) {
    const flags *given = work->given;
    prism_error_model *model = NULL;
    if (!input_read_model(given->in, &model, &(double){0})) {
        return false;
    }
    const shot_shape all = sampling_shape(given->command, prism_error_model_num_detectors(model),
                                          prism_error_model_num_observables(model));
    const bit_span errors = {0, prism_error_model_num_errors(model), 'M'};
    work->row_bits = shape_bits(&all);
    shot_reader reader;
    const bool ok = reader_open(&reader, given->replay_err_in.path, given->replay_err_in.format,
                                (shot_shape){{errors}}) &&
                    start_writers(work, all, errors) && replay_chunks(work, model, &reader);
    reader_close(&reader);
    prism_error_model_destroy(model);
    return ok;
}

static bool produce(job *work, prism_context *context) {
    const flags *given = work->given;
    /* Like Stim, this does not read the input. */
    if (given->shots == 0 && !given->report_out && !given->exp_out) {
        return start_writers(work, (shot_shape){0}, (bit_span){0});
    }
    return given->replay_err_in.path ? replay(work) : draw(work, context);
}

bool command_sample(const flags *given, prism_context *context) {
    const char *paths[NUM_OUTPUTS] = {given->out.path, given->obs_out.path, given->err_out.path,
                                      given->exp_out, given->report_out};
    job work = {.given = given};
    const bool ok = sampling_prepare_outputs(given, paths, NUM_OUTPUTS, work.outputs) &&
                    produce(&work, context) && outputs_commit(work.outputs, NUM_OUTPUTS);
    outputs_discard(work.outputs, NUM_OUTPUTS);
    for (size_t i = 0; i < NUM_WRITERS; i++) {
        writer_free(&work.writers[i]);
    }
    return ok;
}
