/* A plan as it is stored, for the files that write it and the engines that run it. */
#ifndef BACKENDS_SAMPLER_PLAN_PARTS_H
#define BACKENDS_SAMPLER_PLAN_PARTS_H

#include "backends/sampler/plan.h"
#include "kernels/sampler_program.h"
#include "support/memory.h"

/* Blocks of shots are sized so that one fits in this much of a GPU's shared memory. The size
 * decides which shots a seed gives, so it is the same for every device. */
enum { TILE_BUDGET_BYTES = 56 << 10 };

struct sampling_plan {
    sampler_program program; /* points into `packed` */
    char *packed; /* all the arrays together: one upload, and large pages for scattered reads */
    size_t packed_bytes;
    plan_totals totals;
    /* While the plan is being written. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration */
#define X(type, name) ARRAY_OF(type) name;
    PROGRAM_ARRAYS(X)
#undef X
};

/* The words of shots in the largest tile within the budget, as a power of two; at least 1. */
uint32_t tile_word_bits(uint32_t slot_count);

static inline size_t row_mask_count(const sampling_plan *plan) {
    return plan->program.row_words
               ? plan->row_masks.count / padded_row_words(plan->program.row_words)
               : 0;
}

static inline uint64_t tiles_spanned(const sample_request *request, uint32_t tile_shots) {
    const uint64_t last = request->first_shot + request->shots - 1;
    return request->shots ? last / tile_shots - request->first_shot / tile_shots + 1 : 0;
}

static inline size_t request_tally_words(const sample_request *request, uint64_t outputs) {
    if (request->form == FORM_SCREENED) {
        return SCREEN_TALLIES;
    }
    return request->form == FORM_TALLY ? TALLY_ONES + outputs - request->first_counted : 0;
}

#endif
