#include "backends/run/tally.h"

#include "kernels/bits.h"
#include "support/error.h"

#include <string.h>

/* The system would grant more than it has, and kill the process later. Asking is too slow to do for
 * every small branch. */
static prism_status reserve_cells(tally *counts, double cells) {
    const double bytes = cells * sizeof(uint64_t);
    if (bytes > 0x1p26 && bytes > (double)memory_available()) {
        return FAIL(PRISM_ERROR_MEMORY, "the counts need %s more host memory, and %s is available",
                    bytes_as_text(bytes).text, bytes_as_text((double)memory_available()).text);
    }
    return ARRAY_RESERVE(&counts->cells, (size_t)cells);
}

prism_status tally_reserve(tally *counts, size_t count, uint64_t **rows) {
    TRY(reserve_cells(counts, (double)count * (double)(counts->words + 1)));
    *rows = counts->cells.items + counts->cells.count;
    return PRISM_OK;
}

static int compare_from_lowest_bit(const uint64_t *a, const uint64_t *b, size_t words) {
    for (size_t cell = 1; cell <= words; cell++) {
        if (a[cell] != b[cell]) {
            return bit_at(a[cell], lowest_bit(a[cell] ^ b[cell])) ? 1 : -1;
        }
    }
    return 0;
}

static int compare_from_highest_bit(const uint64_t *a, const uint64_t *b, size_t words) {
    for (size_t cell = words; cell > 0; cell--) {
        if (a[cell] != b[cell]) {
            return a[cell] < b[cell] ? -1 : 1;
        }
    }
    return 0;
}

static int compare_rows(const void *a, const void *b, void *shape) {
    const tally *counts = shape;
    return counts->lowest_bit_leads ? compare_from_lowest_bit(a, b, counts->words)
                                    : compare_from_highest_bit(a, b, counts->words);
}

void tally_sort_rows(const tally *counts, uint64_t *rows, size_t count) {
    qsort_r(rows, count, (counts->words + 1) * sizeof *rows, compare_rows, (void *)counts);
}

size_t tally_merge_equal_rows(const tally *counts, uint64_t *rows, size_t count) {
    const size_t stride = counts->words + 1;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *row = rows + i * stride;
        if (kept > 0 &&
            compare_from_highest_bit(rows + (kept - 1) * stride, row, counts->words) == 0) {
            rows[(kept - 1) * stride] += row[0];
        } else {
            memmove(rows + kept++ * stride, row, stride * sizeof *row);
        }
    }
    return kept;
}

/* Fills the runs' own space from the front, reading the first of them from a copy past the end. */
static prism_status merge_last_runs(tally *counts) {
    const size_t first = counts->run_starts[counts->num_runs - 2];
    const size_t middle = counts->run_starts[counts->num_runs - 1];
    const size_t stride = counts->words + 1;
    TRY(reserve_cells(counts, (double)(middle - first)));
    uint64_t *cells = counts->cells.items, *out = cells + first;
    const uint64_t *right = cells + middle, *right_end = cells + counts->cells.count;
    const uint64_t *left = memcpy(cells + counts->cells.count, out, (middle - first) * sizeof *out);
    const uint64_t *left_end = left + (middle - first);
    for (; left < left_end && right < right_end; out += stride) {
        const int order = compare_rows(left, right, counts);
        const uint64_t *lower = order <= 0 ? left : right;
        out[0] = lower[0] + (order == 0 ? right[0] : 0);
        for (size_t cell = 1; cell < stride; cell++) {
            out[cell] = lower[cell];
        }
        left += order <= 0 ? stride : 0;
        right += order >= 0 ? stride : 0;
    }
    const size_t rest = (size_t)(left_end - left) + (size_t)(right_end - right);
    memmove(out, left < left_end ? left : right, rest * sizeof *out);
    counts->cells.count = (size_t)(out - cells) + rest;
    counts->num_runs--;
    return PRISM_OK;
}

static bool last_runs_are_alike(const tally *counts) {
    const size_t *end = counts->run_starts + counts->num_runs;
    return counts->num_runs > 1 && end[-1] - end[-2] <= 2 * (counts->cells.count - end[-1]);
}

prism_status tally_commit(tally *counts, size_t count) {
    counts->run_starts[counts->num_runs++] = counts->cells.count;
    counts->cells.count += count * (counts->words + 1);
    while (last_runs_are_alike(counts)) {
        TRY(merge_last_runs(counts));
    }
    return PRISM_OK;
}

prism_status tally_absorb(tally *counts, tally *other) {
    const size_t count = tally_num_rows(other);
    if (counts->cells.count == 0) {
        const tally empty = *counts;
        *counts = *other;
        *other = empty;
    } else if (count > 0) {
        uint64_t *rows = NULL;
        TRY(tally_reserve(counts, count, &rows));
        memcpy(rows, other->cells.items, other->cells.count * sizeof *rows);
        TRY(tally_commit(counts, count));
    }
    free(other->cells.items);
    *other = tally_alike(counts);
    return PRISM_OK;
}

prism_status tally_finish(tally *counts) {
    while (counts->num_runs > 1) {
        TRY(merge_last_runs(counts));
    }
    return PRISM_OK;
}
