/* What the CPU and the GPU share in emitting finished rows, which they read 32 outputs at a time.
 */
#ifndef KERNELS_ROWS_EMIT_H
#define KERNELS_ROWS_EMIT_H

#include "kernels/sampler_program.h"
#include "kernels/shot_rows.h"

typedef uint32_t __attribute__((may_alias)) row_half;

SHARED_INLINE const row_half *halves_of_row(const shot_rows *rows, uint64_t row) {
    return (const row_half *)(rows->words + row * rows->row_words);
}

/* Where a row's shot is among the request's. */
SHARED_INLINE uint64_t place_in_request(const shot_rows *rows, const sample_request *request,
                                        uint64_t row) {
    return rows->first_shot - request->first_shot + row;
}

/* Which bits of a word are outputs before `end`. */
SHARED_INLINE uint32_t outputs_before(uint32_t end, uint32_t word) {
    return end > 32 * word ? outputs_in_word(0, end, word) : 0;
}

SHARED_INLINE uint32_t reference_word(const sample_request *request, uint32_t word) {
    return request->reference ? request->reference[word] : 0;
}

/* A tally goes through the detectors, and then through the observables in the accepted shots. */
typedef struct tally_stage {
    uint32_t first_word, end_word;
    bool observables;
} tally_stage;

SHARED_INLINE tally_stage tally_stage_for(const sample_request *request, uint32_t outputs,
                                          bool observables) {
    const uint32_t detectors = request->first_observable;
    const bool needs_detectors = request->postselect || request->first_counted < detectors;
    const tally_stage stage = {observables ? detectors / 32 : 0,
                               ((observables       ? outputs
                                 : needs_detectors ? detectors
                                                   : 0) +
                                31) /
                                   32,
                               observables};
    return stage;
}

/* The outputs of a word that a stage counts, and those that mark a shot as discarded or failed. */
typedef struct tally_masks {
    uint32_t counted, marking;
} tally_masks;

SHARED_INLINE tally_masks tally_masks_for(const sample_request *request, uint32_t outputs,
                                          tally_stage stage, uint32_t word) {
    const uint32_t detectors = outputs_before(request->first_observable, word);
    tally_masks masks = {0, 0};
    if (stage.observables) {
        masks.counted = outputs_before(outputs, word) & ~detectors;
        masks.marking =
            outputs_before(request->end_error, word) & ~outputs_before(request->first_error, word);
    } else if (detectors) {
        masks.counted = request->first_counted ? 0 : detectors;
        masks.marking = request->postselect ? request->postselect[word] & detectors : 0;
    }
    return masks;
}

#endif
