/* What a sampling engine is asked for. */
#ifndef KERNELS_SAMPLER_REQUEST_H
#define KERNELS_SAMPLER_REQUEST_H

#include "kernels/portable.h"

/* A plan that is laid out in rows takes the first form and the last, with no reference and a stride
 * of just its row, at `rows` that are aligned to 8 bytes. Any other plan takes the first three. */
typedef enum sample_form {
    FORM_SHOT_MAJOR,
    FORM_OUTPUT_MAJOR,
    FORM_TALLY,
    FORM_SCREENED
} sample_form;

/* The words of `tallies`. Ones are counted for the outputs from `first_counted` on. */
enum { TALLY_DISCARDED, TALLY_ERRORS, TALLY_ONES };

/* And those of a screened request, whose sum is its shots. */
enum { SCREEN_DISCARDED, SCREEN_QUIET, SCREEN_KEPT, SCREEN_TALLIES };

SHARED_INLINE void add_screen_tallies(uint64_t *tallies, uint64_t shots, uint64_t quiet,
                                      uint64_t kept) {
    tallies[SCREEN_DISCARDED] += shots - quiet - kept;
    tallies[SCREEN_QUIET] += quiet;
    tallies[SCREEN_KEPT] += kept;
}

enum { NARROW_ROW_WORDS = 4 }; /* of 64 bits: the most in a plan that is laid out in rows */

/* A row passes if it equals `expected` under `mask`. */
typedef struct row_check {
    uint64_t mask[NARROW_ROW_WORDS], expected[NARROW_ROW_WORDS];
} row_check;

/* Settles most postselected shots where they are drawn. A row that fails its check is discarded.
 * Of the others, one that is all 0 is only counted if `counts_quiet`, and the rest are kept. */
typedef struct row_screen {
    uint64_t key[NARROW_ROW_WORDS];
    row_check keyed;   /* for a row that has a bit of `key` */
    row_check keyless; /* for any other; it fails every row that `keyed` fails */
    bool counts_quiet;
} row_screen;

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

    /* For rows of either form: each shot's expectations in a row of their own, or NULL. */
    double *expectations;

    /* For a screened request, of fewer than 2^32 shots. Kept rows go to `rows`, in any order, and
     * their shots less `first_shot` to `offsets`. Those past `capacity` are only counted. */
    row_screen screen;
    uint32_t *offsets;
    uint64_t capacity;

    /* For a tally. Outputs from `first_observable` on are counted in accepted shots alone, and
     * those from `first_error` to before `end_error`, which are among them, make a logical error.
     */
    const uint32_t *postselect; /* a bit for each output before `first_observable`, or NULL */
    uint32_t first_observable, first_error, end_error;
    uint32_t first_counted; /* 0 or `first_observable` */
    uint64_t *tallies;      /* host memory, which the run adds to */
} sample_request;

#endif
