/* Choosing a shot's path, and remembering it for later shots.
 *
 * Each branch splits an interval of 63-bit numbers by its probabilities, and the shot's uniform
 * number picks a part. So a path owns an interval, and a cache of (key, interval) gives just what
 * the program would, whatever it holds. An entry is looked for at levels, each of which hashes the
 * key with more of the number's top bits. Likely paths come first, and so sit at the first levels.
 */
#ifndef KERNELS_DENSE_PATHS_H
#define KERNELS_DENSE_PATHS_H

#include "kernels/dense_program.h"
#include "kernels/philox.h"
#include "kernels/shot_rows.h"

/* ---- Intervals ---- */

#define WHOLE_INTERVAL ((uint64_t)1 << 63)

/* About 2^56 and 2^32, but no products of simple chances, with which rounding would decide. */
#define REDRAWN_WIDTH 0x013c6ef372fe94f8ULL
#define COARSE_PART 0x19e3779b9ULL

typedef struct path_interval {
    uint64_t uniform, low, width;
    uint32_t redraws; /* after one, the path has no single interval */
    uint64_t shot;
    /* Once a postselected detector has failed the path stops growing, and this is not 0. */
    uint64_t failure;
} path_interval;

SHARED_INLINE uint64_t uniform_from(uint64_t random) {
    return random >> 1;
}

SHARED_FUNCTION uint64_t path_uniform(uint64_t random_key, uint64_t shot, uint32_t redraws) {
    return uniform_from(philox_low_half(philox(random_key, shot, redraws)));
}

SHARED_INLINE uint64_t part_of(uint64_t width, double chance) {
    return (uint64_t)(int64_t)(2 * chance * (double)(int64_t)(width / 2));
}

/* The rarer outcome's part is measured out, so that it keeps its precision, and is empty if only
 * rounding gave it weight. A new number is drawn before the interval gets too coarse for it. */
SHARED_INLINE uint32_t choose_branch(path_interval *path, double chance0, double chance1,
                                     uint64_t random_key) {
    const double rarer = chance0 < chance1 ? chance0 : chance1;
    if (path->width < REDRAWN_WIDTH && rarer * (double)WHOLE_INTERVAL >= 1 &&
        part_of(path->width, rarer) < COARSE_PART) {
        path->uniform = path_uniform(random_key, path->shot, ++path->redraws);
        path->low = 0;
        path->width = WHOLE_INTERVAL;
    }
    const uint64_t part = part_of(path->width, rarer);
    const uint64_t zero_width =
        part + ((path->width - 2 * part) & ((uint64_t)(chance0 < chance1) - 1));
    const uint32_t branch = path->uniform - path->low >= zero_width;
    const uint64_t if_one = 0 - (uint64_t)branch; /* masks, as a CPU would mispredict */
    path->low += zero_width & if_one;
    path->width = zero_width + ((path->width - 2 * zero_width) & if_one);
    return branch;
}

/* ---- The cache ---- */

/* An entry's words. After the key come the flips, and then the values' bits. A path that was not
 * finished has WHOLE_INTERVAL added to its low end, which no number then reaches, and its failure,
 * if it has one interval, in place of the flips. */
enum { ENTRY_WIDTH, ENTRY_LOW, ENTRY_KEY };
#define ENTRY_CLAIMED (~(uint64_t)0) /* as its width; an empty one has 0 */
#define NO_ENTRY 0xffffffffU
enum { CACHE_LEVELS = 9, SHORT_ENTRY_WORDS = 4 };

/* Looking up and filling are separate stages, so nobody reads an entry while it is written. */
typedef struct path_cache {
    uint64_t *entries;
    uint32_t entry_words, slot_bits;
    uint32_t first_bits; /* of the number, at level 0 */
} path_cache;

SHARED_INLINE uint64_t *cache_entry(const path_cache *cache, uint32_t slot) {
    return cache->entries + (uint64_t)slot * cache->entry_words;
}

SHARED_INLINE uint32_t cache_slot(const path_cache *cache, uint64_t key_hash, uint64_t uniform,
                                  uint32_t level) {
    const uint64_t top = uniform >> (63 - cache->first_bits - (2 * level - (level > 0)));
    return (uint32_t)((key_hash + 16 * top + level) * 0x9e3779b97f4a7c15ULL >>
                      (64 - cache->slot_bits));
}

/* ---- A batch of rows ---- */

/* A row that must run the program, and the entry that it has claimed, or NO_ENTRY. */
typedef struct dense_run {
    uint32_t row, slot;
} dense_run;

enum { COUNT_RUNS, COUNT_DEFERRED, COUNT_CLAIMS, BATCH_COUNTS };

typedef struct dense_batch {
    dense_program program;
    path_cache cache;
    shot_rows rows;
    uint64_t random_key;
    double *expectations; /* by row, or NULL */
    /* If not NULL, a row that these discard whatever its branches is left as it is. */
    const uint32_t *postselect, *reference;
    uint32_t postselect_words; /* of 64 bits */
    bool stops_early;          /* a run ends when it has discarded its row */

    /* To look up. Rows that meet a claimed entry are deferred, as it may well be theirs too. */
    const uint32_t *pending; /* NULL for the rows from `first_row` on */
    uint32_t first_row, pending_count;
    uint32_t *deferred; /* NULL if they should run instead */
    dense_run *runs;
    uint32_t *counts;
    uint32_t run_count;
} dense_batch;

SHARED_INLINE uint64_t *batch_row(const dense_batch *batch, uint32_t row) {
    return batch->rows.words + (uint64_t)row * batch->rows.row_words;
}

/* The postselected detectors in a word of a row that would be 1 after these flips. */
SHARED_INLINE uint64_t failing_bits(const dense_batch *batch, const uint64_t *row, uint64_t word,
                                    uint64_t flips) {
    if (word >= batch->postselect_words) {
        return 0;
    }
    const uint32_t *mask = batch->postselect + 2 * word, *reference = batch->reference;
    flips ^= reference ? reference[2 * word] | (uint64_t)reference[2 * word + 1] << 32 : 0;
    return (row[word] ^ flips) & (mask[0] | (uint64_t)mask[1] << 32);
}

/* A failure names a detector that later branches leave alone, and says how earlier ones flip it. */
SHARED_INLINE uint64_t failure_of(uint64_t bit, uint32_t flip) {
    return 4 * bit + 2ULL * flip + 1;
}

/* If the failure holds for this row too, makes it show there. */
SHARED_INLINE bool fail_row(const dense_batch *batch, uint64_t *row, uint64_t failure) {
    const uint64_t word = failure / 256, bit = bit_mask(failure / 4 % 64);
    const uint64_t flip = failure & 2 ? bit : 0;
    const bool fails = failure && (failing_bits(batch, row, word, flip) & bit);
    row[word] ^= fails ? flip : 0;
    return fails;
}

/* What a shot's branches so far do to one of the words that they flip. */
SHARED_INLINE uint64_t flips_so_far(const dense_program *program, const uint64_t *signs,
                                    uint32_t stride, uint32_t word) {
    uint64_t flips = 0;
    for (uint32_t i = 0; i < program->branch_words; i++) {
        uint64_t branches = signs[(uint64_t)(program->key_words + i) * stride] &
                            program->flippers[(uint64_t)word * program->branch_words + i];
        while (branches) {
            flips ^=
                program->flips[(64ULL * i + pop_bit(&branches) - 1) * program->flip_words + word];
        }
    }
    return flips;
}

/* The failure that a branch has just made certain, or 0. */
SHARED_INLINE uint64_t find_failure(const dense_batch *batch, uint32_t row, uint32_t branch,
                                    const uint64_t *signs, uint32_t stride) {
    const dense_program *program = &batch->program;
    for (uint32_t w = 0; w < program->flip_words; w++) {
        const uint64_t complete = program->completes[(uint64_t)branch * program->flip_words + w];
        const uint64_t flips = complete ? flips_so_far(program, signs, stride, w) : 0;
        const uint64_t place = program->flip_places[w];
        const uint64_t failed = complete & failing_bits(batch, batch_row(batch, row), place, flips);
        if (failed) {
            return failure_of(64 * place + lowest_bit(failed), bit_at(flips, lowest_bit(failed)));
        }
    }
    return 0;
}

SHARED_INLINE uint32_t pending_row(const dense_batch *batch, uint32_t number) {
    return batch->pending ? batch->pending[number] : batch->first_row + number;
}

SHARED_INLINE path_interval whole_interval(const dense_batch *batch, uint32_t row) {
    const uint64_t shot = shot_of_row(&batch->rows, row);
    const path_interval path = {
        path_uniform(batch->random_key, shot, 0), 0, WHOLE_INTERVAL, 0, shot, 0};
    return path;
}

/* `values` are doubles' bits, `stride` words apart. The row has its flips already. */
SHARED_INLINE void write_expectations(const dense_batch *batch, uint32_t row,
                                      const uint64_t *values, uint32_t stride) {
    const dense_program *program = &batch->program;
    for (uint32_t i = 0; batch->expectations && i < program->expectation_count; i++) {
        double value = 1;
        if (program->expectations[i].value != NO_DENSE_VALUE) {
            memcpy(&value, values + (uint64_t)program->expectations[i].value * stride,
                   sizeof value);
        }
        batch->expectations[(uint64_t)row * program->expectation_count + i] =
            expectation_of(program, batch_row(batch, row), i, value);
    }
}

/* Finishes a row that has run the program, and fills its entry. `signs` are its signs words and
 * `values` its values' bits, both `stride` words apart. */
SHARED_INLINE void finish_run(const dense_batch *batch, dense_run run, const path_interval *path,
                              const uint64_t *signs, const uint64_t *values, uint32_t stride) {
    const dense_program *program = &batch->program;
    uint64_t *row = batch_row(batch, run.row);
    const bool fills = run.slot != NO_ENTRY;
    uint64_t *entry = fills ? cache_entry(&batch->cache, run.slot) : row;
    const bool finished = !path->failure && !path->redraws;
    fail_row(batch, row, path->failure);
    for (uint32_t w = 0; w < program->flip_words; w++) {
        const uint64_t flips = path->failure ? 0 : flips_so_far(program, signs, stride, w);
        row[program->flip_places[w]] ^= flips;
        if (fills) {
            entry[ENTRY_KEY + program->key_words + w] = finished        ? flips
                                                        : path->redraws ? 0
                                                                        : path->failure;
        }
    }
    write_expectations(batch, run.row, values, stride);
    if (!fills) {
        return;
    }
    for (uint32_t w = 0; w < program->key_words; w++) {
        entry[ENTRY_KEY + w] = key_word(program, row, w);
    }
    for (uint32_t v = 0; v < program->value_count; v++) {
        entry[ENTRY_KEY + program->key_words + program->flip_words + v] =
            values[(uint64_t)v * stride];
    }
    entry[ENTRY_LOW] = path->low + (finished ? 0 : WHOLE_INTERVAL);
    entry[ENTRY_WIDTH] = path->width;
}

#endif
