/* What a sampling engine is asked for. */
#ifndef KERNELS_SAMPLER_REQUEST_H
#define KERNELS_SAMPLER_REQUEST_H

#include "kernels/portable.h"

typedef enum sample_form { FORM_SHOT_MAJOR, FORM_OUTPUT_MAJOR, FORM_TALLY } sample_form;

/* The words of `tallies`. Ones are counted for the outputs from `first_counted` on. */
enum { TALLY_DISCARDED, TALLY_ERRORS, TALLY_ONES };

typedef struct sample_request {
    uint64_t seed, first_shot, shots;
    sample_form form;
    /* A bit for each output, XORed into every shot, or NULL. Like `postselect`, it has one word
     * more than its bits need. */
    const uint32_t *reference;

    /* Row r starts at word r * stride. The words that a row needs are written whole, with zeros
     * after its last bit, and no others. */
    uint32_t *rows;
    uint64_t stride;

    /* For a tally. Outputs from `first_observable` on are counted in accepted shots alone, and
     * those from `first_error` to before `end_error`, which are among them, make a logical error.
     */
    const uint32_t *postselect; /* a bit for each output before `first_observable`, or NULL */
    uint32_t first_observable, first_error, end_error;
    uint32_t first_counted; /* 0 or `first_observable` */
    uint64_t *tallies;      /* host memory, which the run adds to */
} sample_request;

#endif
