/* XORs exactly k faults into each row. */
#include "kernels/device.cuh"
#include "kernels/exact_draw.h"

/* No other thread has this row, but an atomic does not wait for the word to be read. */
SHARED_INLINE void exact_apply(const exact_tables *tables, uint32_t outcome, uint64_t *row) {
    const exact_flip *next = tables->flips + tables->effects[outcome];
    for (bool goes_on = true; goes_on; next++) {
        uint32_t flip[4];
        load_constant_words(next, flip);
        atomic_xor64(row + flip[2], flip[0] | (uint64_t)flip[1] << 32);
        goes_on = flip[3];
    }
}

KERNEL(exact_faults_into_rows, exact_arguments, EXACT_THREADS, 8) {
    const uint64_t first = (uint64_t)block_index() * EXACT_THREADS + thread_index();
    const uint64_t stride = (uint64_t)block_count() * EXACT_THREADS;
    exact_share waiting[EXACT_TREE_DEPTH];
    uint32_t outcomes[EXACT_GROUP_FAULTS];
    for (uint64_t r = first; r < arguments.rows.count; r += stride) {
        const uint64_t shot = shot_of_row(&arguments.rows, r);
        waiting[0].node = 1;
        waiting[0].faults = arguments.tables.faults;
        for (uint32_t depth = 1; depth > 0;) {
            depth--;
            const exact_share share =
                exact_descend(&arguments, shot, waiting[depth], waiting, &depth);
            exact_draw_outcomes(&arguments, shot, share, outcomes);
            for (uint32_t i = 0; i < share.faults; i++) {
                exact_apply(&arguments.tables, outcomes[i],
                            arguments.rows.words + r * arguments.rows.row_words);
            }
        }
    }
}
