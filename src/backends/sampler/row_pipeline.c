#include "backends/sampler/row_pipeline.h"

#include "backends/sampler/dense/pauli_rows.h"
#include "backends/sampler/emit_rows.h"
#include "context/routing.h"
#include "support/clock.h"
#include "support/error.h"

enum {
    /* A thread's rows stay in its second-level cache. */
    CPU_ROW_BYTES_PER_THREAD = 256 << 10,
    CPU_LEAST_ROWS_PER_THREAD = 512,
    GPU_ROW_BYTES = 128 << 20,
    MOST_ROW_BYTES = 256 << 20,
    SCREENED_GROWTH = 16
};
static const uint64_t MOST_SCREENED_SHOTS = (uint64_t)1 << 31;

/* A cheaper program is better run to its end, for the cache to know the whole path. */
static const double LEAST_WORK_TO_STOP = 1e4;

typedef struct pipeline_job {
    row_pipeline *pipeline;
    const row_stages *stages;
    const workplace *place;
    const sample_request *request;
    prism_sampling_report *report;
    uint32_t row_words;
    uint64_t capacity; /* rows */
    bool screens;
    row_screen screen;
    double lap_start;
} pipeline_job;

static uint32_t row_words_of(const row_stages *stages) {
    return (uint32_t)(plan_get_totals(stages->plan)->outputs / 64);
}

/* `threads` is 0 for the GPU. */
static uint64_t batch_rows(const row_stages *stages, uint64_t threads, uint64_t shots) {
    const uint64_t row_bytes = sizeof(uint64_t) * row_words_of(stages);
    uint64_t rows = (threads ? threads * CPU_ROW_BYTES_PER_THREAD : GPU_ROW_BYTES) / row_bytes;
    rows = rows > threads * CPU_LEAST_ROWS_PER_THREAD ? rows : threads * CPU_LEAST_ROWS_PER_THREAD;
    rows = rows < MOST_ROW_BYTES / row_bytes ? rows : MOST_ROW_BYTES / row_bytes;
    rows = bit_mask(highest_bit(rows | 64));
    return rows < shots ? rows : shots;
}

uint64_t pipeline_gpu_bytes(const row_stages *stages, uint64_t shots) {
    const uint64_t rows = batch_rows(stages, 0, shots);
    return rows * (sizeof(uint64_t) * row_words_of(stages) + sizeof(uint32_t)) +
           (stages->exact ? exact_faults_totals(stages->exact)->gpu_bytes : 0) +
           (stages->dense ? resolver_least_bytes(stages->dense, rows) : 0);
}

void pipeline_free(row_pipeline *pipeline, const workplace *place) {
    work_free(place, &pipeline->rows);
    work_free(place, &pipeline->offsets);
    resolver_free(&pipeline->resolver, place);
}

static prism_status engine_run(const workplace *place, const sample_request *request) {
    return place->stream ? gpu_engine_run(place->gpu, request)
                         : cpu_engine_run(place->cpu, place->team, request);
}

static prism_status end_phase(pipeline_job *job, double *seconds) {
    TRY(job->place->stream ? gpu_stream_wait(job->place->stream) : PRISM_OK);
    const double now = clock_seconds();
    *seconds += now - job->lap_start;
    job->lap_start = now;
    return PRISM_OK;
}

static bool needs_paths(const pipeline_job *job) {
    const dense_plan *dense = job->stages->dense;
    return dense && (dense->flips_outputs || job->request->expectations);
}

/* Whether nothing of a discarded shot is counted. */
static bool ignores_discarded(const sample_request *request) {
    return request->form == FORM_TALLY && request->postselect &&
           request->first_counted == request->first_observable;
}

/* ---- Without rows ---- */

/* The engine also counts the bits that follow the outputs, which nobody wants. */
static prism_status tally_directly(pipeline_job *job) {
    sample_request request = *job->request;
    uint64_t *tallies = NULL;
    TRY(ALLOCATE(&tallies, TALLY_ONES + 64ULL * job->row_words));
    request.tallies = tallies;
    const prism_status status = engine_run(job->place, &request);
    for (size_t i = 0; i < TALLY_ONES + job->stages->outputs - request.first_counted; i++) {
        job->request->tallies[i] += tallies[i];
    }
    free(tallies);
    return status == PRISM_OK ? end_phase(job, &job->report->noise_seconds) : status;
}

/* ---- Screening ---- */

/* Postselected detectors that no branch flips are known as soon as a row is drawn. So are all the
 * others in a row with no key, if those rows have a single path. */
static prism_status make_screen(pipeline_job *job) {
    const row_stages *stages = job->stages;
    const dense_plan *dense = stages->dense;
    const uint32_t detectors = job->request->first_observable;
    const bool keyless_is_known = dense->keyless_flips || !dense->flips_outputs;
    row_screen *screen = &job->screen;
    TRY(work_read(job->place, screen->keyless.mask, job->request->postselect,
                  (detectors + 31) / 32 * sizeof(uint32_t)));
    for (uint32_t w = 0; w < job->row_words; w++) {
        screen->keyed.mask[w] = screen->keyless.mask[w] & ~dense->program.branching[w];
        screen->keyless.mask[w] =
            keyless_is_known ? screen->keyless.mask[w] : screen->keyed.mask[w];
        screen->keyed.expected[w] = stages->reference[w];
        screen->keyless.expected[w] =
            stages->reference[w] ^ (dense->keyless_flips ? dense->keyless_flips[w] : 0);
    }
    const uint64_t ones[NARROW_ROW_WORDS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    for (uint32_t w = 0; w < dense->program.key_words; w++) {
        screen->key[dense->program.first_key_word + w] = key_word(&dense->program, ones, w);
    }
    screen->counts_quiet =
        keyless_is_known && words_next_bit(screen->keyless.expected, NULL, job->row_words,
                                           detectors) >= stages->outputs;
    for (uint32_t w = 0; w < job->row_words; w++) {
        screen->keyed.expected[w] &= screen->keyed.mask[w];
        screen->keyless.expected[w] &= screen->keyless.mask[w];
    }
    return work_reserve(job->place, &job->pipeline->offsets, job->capacity * sizeof(uint32_t));
}

/* ---- A batch ---- */

/* `rows->count` is above the capacity if too many passed the screen, and nothing is then done. */
static prism_status draw_rows(pipeline_job *job, uint64_t shots, shot_rows *rows) {
    uint64_t counts[SCREEN_TALLIES] = {0};
    const sample_request request = {.seed = job->request->seed,
                                    .first_shot = rows->first_shot,
                                    .shots = shots,
                                    .form = job->screens ? FORM_SCREENED : FORM_SHOT_MAJOR,
                                    .rows = job->pipeline->rows.memory,
                                    .stride = 2ULL * job->row_words,
                                    .screen = job->screen,
                                    .offsets = job->pipeline->offsets.memory,
                                    .capacity = job->capacity,
                                    .tallies = counts};
    TRY(engine_run(job->place, &request));
    rows->count = job->screens ? counts[SCREEN_KEPT] : shots;
    if (job->screens && rows->count <= job->capacity) {
        rows->offsets = request.offsets;
        job->request->tallies[TALLY_DISCARDED] += counts[SCREEN_DISCARDED];
    }
    exact_faults *exact = job->stages->exact;
    if (exact && job->place->stream) {
        TRY(exact_faults_on_gpu(exact, job->place->stream, request.seed, rows));
    } else if (exact) {
        exact_faults_on_cpu(exact, job->place->team, request.seed, rows);
    }
    return end_phase(job, &job->report->noise_seconds);
}

static prism_status finish_rows(pipeline_job *job, const shot_rows *rows) {
    const sample_request *request = job->request;
    const workplace *place = job->place;
    if (needs_paths(job)) {
        const dense_plan *dense = job->stages->dense;
        dense_batch batch = {.rows = *rows};
        if (request->expectations) {
            batch.expectations = request->expectations + (rows->first_shot - request->first_shot) *
                                                             dense->program.expectation_count;
        }
        batch.stops_early = ignores_discarded(request) && dense->work >= LEAST_WORK_TO_STOP;
        if (batch.stops_early || (ignores_discarded(request) && !job->screens)) {
            batch.postselect = request->postselect;
            batch.reference = request->reference;
            batch.postselect_words = (request->first_observable + 63) / 64;
        }
        TRY(resolver_finish_rows(&job->pipeline->resolver, dense, place, request->seed, batch,
                                 &job->report->dense_runs));
        TRY(end_phase(job, &job->report->dense_seconds));
    }
    TRY(place->stream ? gpu_emit_rows(place->gpu, rows, job->stages->outputs, request)
                      : cpu_emit_rows(place->team, context_isa(place->context), rows,
                                      job->stages->outputs, request));
    return end_phase(job, &job->report->output_seconds);
}

/* Screened batches are as long as should fill half of the rows. */
static uint64_t next_length(const pipeline_job *job, uint64_t shots, uint64_t kept) {
    const double growth = fmin(SCREENED_GROWTH, (double)job->capacity / (2.0 * (double)kept + 1));
    const uint64_t length = (uint64_t)fmin((double)shots * growth, (double)MOST_SCREENED_SHOTS);
    return job->screens && length > job->capacity ? length / job->capacity * job->capacity
                                                  : job->capacity;
}

prism_status pipeline_run(row_pipeline *pipeline, const row_stages *stages, const workplace *place,
                          const sample_request *request, prism_sampling_report *report) {
    pipeline_job job = {
        .pipeline = pipeline,
        .stages = stages,
        .place = place,
        .request = request,
        .report = report,
        .row_words = row_words_of(stages),
        .capacity =
            batch_rows(stages, place->stream ? 0 : context_threads(place->context), request->shots),
        .lap_start = clock_seconds(),
    };
    const bool in_rows = plan_get_layout(stages->plan) == LAYOUT_ROWS;
    if (request->form == FORM_TALLY && !in_rows && !stages->exact && !needs_paths(&job)) {
        return tally_directly(&job);
    }
    job.screens = in_rows && !stages->exact && ignores_discarded(request);
    TRY(job.screens ? make_screen(&job) : PRISM_OK);
    TRY(work_reserve(place, &pipeline->rows, job.capacity * job.row_words * sizeof(uint64_t)));
    for (uint64_t done = 0, length = job.capacity; done < request->shots;) {
        const uint64_t shots = length < request->shots - done ? length : request->shots - done;
        shot_rows rows = {.words = pipeline->rows.memory,
                          .first_shot = request->first_shot + done,
                          .row_words = job.row_words};
        TRY(draw_rows(&job, shots, &rows));
        length = next_length(&job, shots, rows.count);
        if (rows.count <= job.capacity) {
            TRY(rows.count ? finish_rows(&job, &rows) : PRISM_OK);
            done += shots;
        }
    }
    return PRISM_OK;
}
