/* Finishing a row from the cache of paths. The file that includes this first defines
 * atomic_add32(), atomic_swap_if64() and atomic_load64(). */
#ifndef KERNELS_DENSE_LOOKUP_H
#define KERNELS_DENSE_LOOKUP_H

#include "kernels/dense_paths.h"

/* `key_words` and `flip_words` below are the program's, which a caller may know as constants. */

SHARED_INLINE uint64_t hash_key(const dense_program *program, const uint64_t *row,
                                uint32_t key_words) {
    uint64_t hash = 0;
    for (uint32_t w = 0; w < key_words; w++) {
        hash ^= key_word(program, row, w);
        hash = (hash ^ hash >> 31) * 0xbf58476d1ce4e5b9ULL;
    }
    return hash ^ hash >> 29;
}

SHARED_INLINE bool entry_holds(const dense_program *program, const uint64_t *entry, uint64_t width,
                               const uint64_t *row, uint64_t uniform, uint32_t key_words) {
    uint64_t differences = 0;
    for (uint32_t w = 0; w < key_words; w++) {
        differences |= entry[ENTRY_KEY + w] ^ key_word(program, row, w);
    }
    return (width != ENTRY_CLAIMED) & (uniform - entry[ENTRY_LOW] < width) & (differences == 0);
}

SHARED_INLINE void apply_entry(const dense_program *program, const uint64_t *entry, bool holds,
                               uint64_t *row, uint32_t key_words, uint32_t flip_words) {
    for (uint32_t w = 0; w < flip_words; w++) {
        row[program->flip_places[w]] ^= entry[ENTRY_KEY + key_words + w] & (0 - (uint64_t)holds);
    }
}

SHARED_INLINE bool is_discarded_anyway(const dense_batch *batch, const uint64_t *row) {
    for (uint32_t w = 0; w < batch->postselect_words; w++) {
        if (failing_bits(batch, row, w, 0) & ~batch->program.branching[w]) {
            return true;
        }
    }
    return false;
}

/* The levels before `level` are known not to hold the row. */
SHARED_INLINE void look_up_row(const dense_batch *batch, uint32_t number, uint64_t uniform,
                               uint32_t level) {
    const dense_program *program = &batch->program;
    uint64_t *row = batch_row(batch, number);
    if (is_discarded_anyway(batch, row)) {
        return;
    }
    const uint64_t hash = hash_key(program, row, program->key_words);
    dense_run run = {number, NO_ENTRY};
    for (; level < CACHE_LEVELS; level++) {
        const uint32_t slot = cache_slot(&batch->cache, hash, uniform, level);
        uint64_t *entry = cache_entry(&batch->cache, slot);
        uint64_t width = atomic_load64(&entry[ENTRY_WIDTH]);
        if (entry_holds(program, entry, width, row, uniform, program->key_words)) {
            apply_entry(program, entry, true, row, program->key_words, program->flip_words);
            write_expectations(batch, number,
                               entry + ENTRY_KEY + program->key_words + program->flip_words, 1);
            return;
        }
        if (batch->stops_early &&
            entry_holds(program, entry, width, row, uniform + WHOLE_INTERVAL, program->key_words) &&
            fail_row(batch, row, entry[ENTRY_KEY + program->key_words])) {
            return;
        }
        width = width ? width : atomic_swap_if64(&entry[ENTRY_WIDTH], 0, ENTRY_CLAIMED);
        if (width == 0) {
            atomic_add32(&batch->counts[COUNT_CLAIMS], 1);
            run.slot = slot;
            break;
        }
        if (width == ENTRY_CLAIMED && batch->deferred) {
            batch->deferred[atomic_add32(&batch->counts[COUNT_DEFERRED], 1)] = number;
            return;
        }
        if (width == ENTRY_CLAIMED) {
            break;
        }
    }
    batch->runs[atomic_add32(&batch->counts[COUNT_RUNS], 1)] = run;
}

#endif
