/* Counts of outcomes of any width, gathered from sorted batches. */
#ifndef BACKENDS_RUN_TALLY_H
#define BACKENDS_RUN_TALLY_H

#include "support/memory.h"

/* A row is a count and then `words` words of classical bits, lowest first. Zeroed but for its first
 * two fields, a tally is empty. */
typedef struct tally {
    size_t words;
    bool lowest_bit_leads; /* in the order of outcomes, where otherwise the highest does */
    ARRAY_OF(uint64_t) cells;
    /* Where each sorted run of rows starts. Each is over twice as long as the next. */
    size_t run_starts[66], num_runs;
} tally;

/* Room for `count` rows, which the caller fills with distinct ascending outcomes and commits. */
prism_status tally_reserve(tally *counts, size_t count, uint64_t **rows);
prism_status tally_commit(tally *counts, size_t count);

/* Puts rows of that shape in ascending order. */
void tally_sort_rows(const tally *counts, uint64_t *rows, size_t count);

/* Adds up those sorted rows that have the same outcome. Gives the number of rows that are left. */
size_t tally_merge_equal_rows(const tally *counts, uint64_t *rows, size_t count);

/* Leaves one row per outcome, ascending. */
prism_status tally_finish(tally *counts);

/* Adds a finished tally of the same shape, and frees its rows. */
prism_status tally_absorb(tally *counts, tally *other);

/* An empty tally of the same shape. */
static inline tally tally_alike(const tally *counts) {
    return (tally){.words = counts->words, .lowest_bit_leads = counts->lowest_bit_leads};
}

static inline size_t tally_num_rows(const tally *counts) {
    return counts->cells.count / (counts->words + 1);
}

static inline const uint64_t *tally_row(const tally *counts, size_t index) {
    return counts->cells.items + index * (counts->words + 1);
}

#endif
