/* Streaming only the accepted shots. They are picked on the host, from a stream of all shots. */
#include "backends/sampler/postselection.h"

#include "backends/sampler/sampler.h"

#include <string.h>

prism_status postselection_mask(const prism_sampler_info *info, const uint8_t *postselect,
                                uint32_t **mask) {
    const uint8_t *always = info->always_postselected;
    if (!postselect || !always) {
        return mask_from_bytes(postselect ? postselect : always, info->num_detectors, mask);
    }
    uint8_t *both = NULL;
    TRY(ALLOCATE(&both, bytes_of_bits(info->num_detectors)));
    for (size_t i = 0; i < bytes_of_bits(info->num_detectors); i++) {
        both[i] = postselect[i] | always[i];
    }
    const prism_status status = mask_from_bytes(both, info->num_detectors, mask);
    free(both);
    return status;
}

/* A chunk is sifted in slices, whose pieces the threads share. */
enum { SLICE_BYTES = 16 << 20, PIECES = 64 };

static const double SECONDS_PER_SHOT = 2e-9, SECONDS_PER_BYTE = 0.1e-9;

typedef struct sieve {
    thread_team *team;
    prism_chunk_callback callback;
    void *user;
    uint32_t *mask;
    size_t mask_words, row_words, num_expectations;
    uint64_t capacity; /* the most shots in a slice */

    const prism_shot_bits *chunk;
    uint64_t first_row, end_row; /* of the slice, within the chunk */
    uint32_t *passed;            /* each piece lists its accepted rows from its own start */
    uint64_t counts[PIECES], places[PIECES];

    uint32_t *rows;
    double *expectations;
    uint64_t *shot_numbers;
} sieve;

static size_t shot_bytes(const sieve *work) {
    return work->row_words * sizeof *work->rows +
           work->num_expectations * sizeof *work->expectations + sizeof *work->shot_numbers;
}

static uint64_t piece_start(const sieve *work, uint64_t piece) {
    return (work->end_row - work->first_row) * piece / PIECES;
}

static const uint32_t *row_of_slice(const sieve *work, uint64_t row) {
    return (const void *)(work->chunk->data + (work->first_row + row) * work->chunk->stride);
}

/* Nothing branches on a row, since that could not be predicted. */
static void list_accepted(void *shared, uint64_t piece, unsigned worker) {
    (void)worker;
    sieve *work = shared;
    const uint64_t start = piece_start(work, piece), end = piece_start(work, piece + 1);
    uint64_t count = 0;
    for (uint64_t row = start; row < end; row++) {
        const uint32_t *words = row_of_slice(work, row);
        uint32_t fired = 0;
        for (size_t i = 0; i < work->mask_words; i++) {
            fired |= words[i] & work->mask[i];
        }
        work->passed[start + count] = (uint32_t)row;
        count += fired == 0;
    }
    work->counts[piece] = count;
}

static void copy_accepted(void *shared, uint64_t piece, unsigned worker) {
    (void)worker;
    const sieve *work = shared;
    const uint32_t *passed = work->passed + piece_start(work, piece);
    const size_t values = work->num_expectations;
    for (uint64_t i = 0; i < work->counts[piece]; i++) {
        const uint64_t from = work->first_row + passed[i], to = work->places[piece] + i;
        work->shot_numbers[to] = work->chunk->first_shot + from;
        memcpy(work->rows + to * work->row_words, row_of_slice(work, passed[i]),
               work->row_words * sizeof *work->rows);
        if (values > 0) {
            memcpy(work->expectations + to * values, work->chunk->expectations + from * values,
                   values * sizeof *work->expectations);
        }
    }
}

static void share_pieces(sieve *work, team_task task, uint64_t shots, size_t bytes_each) {
    const double seconds =
        (double)shots * (SECONDS_PER_SHOT + (double)bytes_each * SECONDS_PER_BYTE);
    team_run(work->team, team_threads_for(work->team, PIECES, seconds), PIECES, task, work);
}

static bool sift_slice(sieve *work) {
    share_pieces(work, list_accepted, work->end_row - work->first_row,
                 work->mask_words * sizeof *work->mask);
    uint64_t accepted = 0;
    for (size_t piece = 0; piece < PIECES; piece++) {
        work->places[piece] = accepted;
        accepted += work->counts[piece];
    }
    if (accepted == 0) {
        return true;
    }
    share_pieces(work, copy_accepted, accepted, shot_bytes(work));
    const prism_shot_bits kept = {.data = (const uint8_t *)work->rows,
                                  .stride = work->row_words * sizeof *work->rows,
                                  .first_shot = work->shot_numbers[0],
                                  .shots = accepted,
                                  .expectations = work->expectations,
                                  .shot_numbers = work->shot_numbers};
    return work->callback(work->user, &kept);
}

static bool sift_chunk(void *user, const prism_shot_bits *chunk) {
    sieve *work = user;
    work->chunk = chunk;
    for (work->first_row = 0; work->first_row < chunk->shots; work->first_row = work->end_row) {
        work->end_row = least_of(chunk->shots, work->first_row + work->capacity);
        if (!sift_slice(work)) {
            return false;
        }
    }
    return true;
}

static prism_status stream_through(sieve *work, prism_sampler *sampler, const prism_shots *shots,
                                   const uint8_t *postselect) {
    const prism_sampler_info *info = &sampler->info;
    TRY(postselection_mask(info, postselect, &work->mask));
    work->mask_words = work->mask ? words_of_bits(info->num_detectors) : 0;
    work->row_words = words_of_bits(info->num_outputs);
    work->num_expectations = shots->skip_expectations ? 0 : info->num_expectations;
    work->capacity = most_of(1, least_of(shots->shots, SLICE_BYTES / shot_bytes(work)));
    TRY(ALLOCATE(&work->passed, work->capacity));
    TRY(ALLOCATE(&work->shot_numbers, work->capacity));
    TRY(ALLOCATE(&work->rows, work->capacity * work->row_words));
    if (work->num_expectations > 0) {
        TRY(ALLOCATE(&work->expectations, work->capacity * work->num_expectations));
    }
    return prism_sampler_stream(sampler, shots, PRISM_SHOT_MAJOR, sift_chunk, work);
}

prism_status prism_sampler_stream_accepted(prism_sampler *sampler, const prism_shots *shots,
                                           const uint8_t *postselect, prism_chunk_callback callback,
                                           void *user) {
    REQUIRE_POINTER(sampler);
    REQUIRE_POINTER(shots);
    REQUIRE_POINTER(callback);
    sieve work = {.team = sampler->team, .callback = callback, .user = user};
    const prism_status status = stream_through(&work, sampler, shots, postselect);
    free(work.mask);
    free(work.passed);
    free(work.shot_numbers);
    free(work.rows);
    free(work.expectations);
    return status;
}
