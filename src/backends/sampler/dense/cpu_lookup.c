/* Most rows are in the cache. They go through it a level at a time, with their entries prefetched
 * and no branch on what those hold. */
#include "backends/sampler/cpu_philox.h"
#include "backends/sampler/dense/cpu_evolve.h"

/* NOLINTBEGIN(readability-non-const-parameter): the builtins write through them */
SHARED_INLINE uint32_t atomic_add32(uint32_t *word, uint32_t value) {
    return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

SHARED_INLINE uint64_t atomic_swap_if64(uint64_t *word, uint64_t expected, uint64_t value) {
    __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}
/* NOLINTEND(readability-non-const-parameter) */

SHARED_INLINE uint64_t atomic_load64(const uint64_t *word) {
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

#include "kernels/dense_lookup.h"

enum { GROUP_ROWS = 256 };

typedef struct row_group {
    uint32_t count, rows[GROUP_ROWS];
    uint64_t uniforms[GROUP_ROWS], hashes[GROUP_ROWS];
} row_group;

static void start_group(const dense_batch *batch, uint32_t first, uint32_t count,
                        row_group *group) {
    const bool in_order = !batch->pending && !batch->rows.offsets;
    group->count = count;
    for (uint32_t i = 0; i < count; i++) {
        group->rows[i] = pending_row(batch, first + i);
    }
    for (uint32_t i = 0; i < count; i += BATCH_BLOCKS) {
        philox_batch random = {counters_from(batch->rows.first_shot + group->rows[i], true),
                               counters_from(0, false)};
        for (uint32_t j = 0; !in_order && j < BATCH_BLOCKS && i + j < count; j++) {
            random.low.words[j] = shot_of_row(&batch->rows, group->rows[i + j]);
        }
        philox_in_place(batch->random_key, &random);
        for (uint32_t j = 0; j < BATCH_BLOCKS; j++) {
            group->uniforms[i + j] = uniform_from(random.low.words[j]);
        }
    }
}

__attribute__((noinline)) static void look_up_each(const dense_batch *batch, const uint32_t *rows,
                                                   const uint64_t *uniforms, uint32_t count,
                                                   uint32_t level) {
    for (uint32_t i = 0; i < count; i++) {
        look_up_row(batch, rows[i], uniforms[i], level);
    }
}

/* Leaves in the group the rows that the level does not settle. */
SHARED_INLINE void try_level(const dense_batch *shared, row_group *group, uint32_t level,
                             uint32_t key_words, uint32_t flip_words, bool one_word) {
    dense_batch batch = *shared; /* a copy, which stores to rows cannot change */
    static const uint32_t FIRST_WORD = 0;
    if (one_word) {
        batch.rows.row_words = 1;
        batch.program.first_key_word = 0;
        batch.program.flip_places = &FIRST_WORD;
        batch.cache.entry_words = SHORT_ENTRY_WORDS;
    }
    const uint64_t *entries[GROUP_ROWS];
    const uint32_t count = group->count;
    for (uint32_t i = 0; i < count; i++) {
        if (level == 0) {
            group->hashes[i] =
                hash_key(&batch.program, batch_row(&batch, group->rows[i]), key_words);
        }
        entries[i] = cache_entry(
            &batch.cache, cache_slot(&batch.cache, group->hashes[i], group->uniforms[i], level));
        __builtin_prefetch(entries[i]);
    }
    uint32_t left = 0, open = 0, open_rows[GROUP_ROWS];
    uint64_t open_uniforms[GROUP_ROWS];
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t number = group->rows[i];
        const uint64_t uniform = group->uniforms[i],
                       width = atomic_load64(&entries[i][ENTRY_WIDTH]);
        if (__builtin_expect(width == 0 || width == ENTRY_CLAIMED, 0)) {
            open_rows[open] = number;
            open_uniforms[open++] = uniform;
            continue;
        }
        uint64_t *row = batch_row(&batch, number);
        const bool holds = entry_holds(&batch.program, entries[i], width, row, uniform, key_words);
        apply_entry(&batch.program, entries[i], holds, row, key_words, flip_words);
        group->rows[left] = number;
        group->uniforms[left] = uniform;
        group->hashes[left] = group->hashes[i];
        left += !holds;
    }
    group->count = left;
    look_up_each(shared, open_rows, open_uniforms, open, level);
}

SHARED_INLINE void try_levels(const dense_batch *batch, row_group *group, uint32_t key_words,
                              uint32_t flip_words, bool one_word) {
    try_level(batch, group, 0, key_words, flip_words, one_word);
    for (uint32_t level = 1; level < CACHE_LEVELS && group->count > 0; level++) {
        try_level(batch, group, level, key_words, flip_words, one_word);
    }
}

void ISA_KERNEL(const dense_batch *batch, uint32_t first, uint32_t end) {
    const dense_program *program = &batch->program;
    const bool only_flips = !batch->expectations && batch->postselect_words == 0;
    const bool one_word = only_flips && batch->rows.row_words == 1 && program->flip_words == 1 &&
                          batch->cache.entry_words == SHORT_ENTRY_WORDS;
    for (; first < end; first += GROUP_ROWS) {
        row_group group;
        start_group(batch, first, end - first < GROUP_ROWS ? end - first : GROUP_ROWS, &group);
        if (one_word && program->key_words == 0) {
            try_levels(batch, &group, 0, 1, true);
        } else if (one_word) {
            try_levels(batch, &group, 1, 1, true);
        } else if (only_flips) {
            try_levels(batch, &group, program->key_words, program->flip_words, false);
        }
        look_up_each(batch, group.rows, group.uniforms, group.count, only_flips ? CACHE_LEVELS : 0);
    }
}
