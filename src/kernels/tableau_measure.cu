/* The tableau's kernels for measurement: finding what is determinate, and the stages of a panel.
 * They follow tableau_gates.cu in the module, and use its way of adding to the rows' phases. */

#include "kernels/tableau_launch.h"
#include "kernels/warp.cuh"

SHARED_INLINE uint32_t tableau_thread(void) {
    return (uint32_t)grid_thread(TABLEAU_THREADS);
}

/* A lane's word of a measurement's column. Returns the warp's share of its phase. The last factor's
 * destabilizer half, which is all of it for a single qubit, is read only if `whole`. */
SHARED_INLINE uint32_t warp_product(const tableau_view *view, const measurement_batch *batch,
                                    uint32_t number, uint32_t word, bool whole,
                                    uint64_t halves[2]) {
    const tableau_measurement measurement = batch->measurements[number];
    uint32_t phase = word < GPU_CHUNK_WORDS ? measurement.phase : 0;
    uint64_t crossing = 0;
    halves[DESTABILIZERS] = halves[STABILIZERS] = 0;
    for (uint32_t i = 0; i < measurement.column_count; i++) {
        const uint32_t column = batch->columns[measurement.first_column + i];
        const uint64_t stabilizers = *column_word(view, column, STABILIZERS, word);
        crossing ^= halves[DESTABILIZERS] & stabilizers;
        halves[STABILIZERS] ^= stabilizers;
        if (whole || i + 1 < measurement.column_count) {
            halves[DESTABILIZERS] ^= *column_word(view, column, DESTABILIZERS, word);
        }
        phase += *column_phase_share(view, column, word / GPU_CHUNK_WORDS);
    }
    return phase + 2 * warp_parity(crossing);
}

/* A warp for each measurement writes its outcome, or OUTCOME_RANDOM. */
KERNEL(tableau_evaluate, evaluate_arguments, TABLEAU_THREADS, 4) {
    const uint32_t number = tableau_thread() / 32;
    if (number >= arguments.batch.count) {
        return;
    }
    uint32_t phase = 0;
    uint64_t anticommuting = 0;
    for (uint32_t word = thread_index() % 32; word < arguments.view.words; word += 32) {
        uint64_t halves[2];
        phase += warp_product(&arguments.view, &arguments.batch, number, word, false, halves);
        anticommuting |= halves[STABILIZERS];
    }
    const bool random = warp_ballot(anticommuting != 0) != 0;
    if (thread_index() % 32 == 0) {
        arguments.view.outcomes[arguments.batch.first_slot + number] =
            (uint8_t)(random ? (uint32_t)OUTCOME_RANDOM : bit_at(phase, 1));
    }
}

/* A warp for each measurement and chunk. */
KERNEL(tableau_panel_load, panel_arguments, TABLEAU_THREADS, 4) {
    const tableau_view *view = &arguments.view;
    const uint32_t k = tableau_thread() / view->words;
    const uint32_t word = tableau_thread() % view->words;
    if (k >= arguments.count) {
        return;
    }
    uint64_t halves[2];
    const uint32_t phase =
        warp_product(view, &arguments.batch, arguments.members[k], word, true, halves);
    for (uint32_t half = 0; half < 2; half++) {
        *column_word(view, spare_column(&arguments, k), half, word) = halves[half];
    }
    if (word % GPU_CHUNK_WORDS == 0) {
        *column_phase_share(view, spare_column(&arguments, k), word / GPU_CHUNK_WORDS) =
            (uint8_t)phase;
    }
}

/* A warp for each word of each half. */
KERNEL(tableau_panel_words, panel_arguments, TABLEAU_THREADS, 4) {
    const uint32_t lane = thread_index() % 32;
    const uint32_t half = tableau_thread() / 32 / arguments.view.words;
    const uint32_t word = tableau_thread() / 32 % arguments.view.words;
    uint64_t parts[2];
    UNROLL
    for (uint32_t upper = 0; upper < 2; upper++) {
        const uint32_t k = 32 * upper + lane;
        const uint64_t *column =
            column_word(&arguments.view, spare_column(&arguments, k), half, word);
        parts[upper] = warp_transpose(k < arguments.count ? *column : 0);
    }
    *row_set(&arguments, half, 64 * word + lane) = (uint32_t)parts[0] | parts[1] << 32;
    *row_set(&arguments, half, 64 * word + 32 + lane) = parts[0] >> 32 | parts[1] >> 32 << 32;
}

typedef struct pivot_workspace {
    panel_pivots pivots;
    uint32_t votes[2][32];
    uint64_t images[2][PANEL_SIZE], pivot_sets[PANEL_SIZE], column_basis[PANEL_SIZE];
} pivot_workspace;

/* The lowest thread that votes, or LONE_BLOCK_THREADS. Successive calls alternate `votes`. */
SHARED_INLINE uint32_t block_lowest_voter(bool vote, uint32_t *votes) {
    const uint32_t own = warp_ballot(vote);
    if (thread_index() % 32 == 0) {
        votes[thread_index() / 32] = own;
    }
    block_barrier();
    const uint32_t warps = warp_ballot(votes[thread_index() % 32] != 0);
    return warps ? 32 * lowest_bit(warps) + lowest_bit(votes[lowest_bit(warps)])
                 : LONE_BLOCK_THREADS;
}

/* The block looks for the next warp with a word left, and that warp takes all of its pivots. */
SHARED_INLINE void find_pivots(const panel_arguments *panel, pivot_workspace *work) {
    panel_pivots *pivots = &work->pivots;
    uint32_t round = 0;
    for (uint32_t first = 0; first < panel->view.qubits; first += LONE_BLOCK_THREADS) {
        const uint32_t row = first + thread_index();
        uint64_t word = *row_set(panel, STABILIZERS, row);
        for (;;) {
            if (count_bits(pivots->random) == panel->count) {
                return;
            }
            word = reduce_word(pivots, word);
            const uint32_t voter = block_lowest_voter(word != 0, work->votes[round++ % 2]);
            if (voter == LONE_BLOCK_THREADS) {
                break;
            }
            for (uint32_t left = voter / 32 == thread_index() / 32 ? warp_ballot(word != 0) : 0;
                 left; left = warp_ballot(word != 0)) {
                if (lowest_bit(left) == thread_index() % 32) {
                    add_pivot(pivots, row, word);
                }
                warp_barrier();
                word = reduce_word(pivots, word);
                warp_barrier();
            }
            block_barrier();
        }
    }
}

KERNEL(tableau_panel_find_pivots, panel_arguments, LONE_BLOCK_THREADS, 1) {
    pivot_workspace *work = (pivot_workspace *)shared_memory();
    const panel_pivots *pivots = &work->pivots;
    panel_state *state = arguments.state;
    const uint32_t thread = thread_index();
    if (thread < sizeof *pivots / 8) {
        ((uint64_t *)&work->pivots)[thread] = 0;
    }
    block_barrier();
    find_pivots(&arguments, work);

    /* From here, each group of 64 threads does one job for every measurement. */
    const uint32_t job = thread / PANEL_SIZE;
    const uint32_t k = thread % PANEL_SIZE;
    if (thread < sizeof *pivots / 8) {
        ((uint64_t *)&state->pivots)[thread] = ((const uint64_t *)pivots)[thread];
    }
    if (job == 0) {
        work->images[ROW_SIDE][k] = solve_triangle(pivots->reduced, pivots->random, bit_mask(k));
    } else if (job == 1) {
        const uint64_t word = *row_set(&arguments, STABILIZERS, pivots->row[k]);
        work->pivot_sets[k] = solve_triangle(pivots->reduced, pivots->random, word);
    } else if (job < 4) {
        state->sides[job - 2].crossings[k] = 0;
    }
    block_barrier();
    if (job == 0) {
        work->column_basis[k] = column_basis_word(pivots, work->pivot_sets, k);
    }
    block_barrier();
    if (job == 0) {
        work->images[COLUMN_SIDE][k] =
            solve_triangle(work->column_basis, pivots->random, bit_mask(pivots->by_rank[k]));
    }
    block_barrier();
    if (job < 2 && k < PANEL_NIBBLES) {
        linear_fill(&state->sides[job].solve, k, work->images[job]);
    } else if (job == 2 && k < 2) {
        clear_destabilizer_phases(&arguments, k);
    }
}

/* crossings[j] ^= the XOR of `right` over the lanes whose `left` has bit j. */
SHARED_INLINE void warp_add_crossings(uint64_t left, uint64_t right, uint64_t *crossings) {
    if (!warp_ballot(left && right)) {
        return;
    }
    const uint64_t lanes_with = warp_transpose(left);
    uint64_t sums[2] = {0, 0};
    UNROLL_BY_FOUR
    for (uint32_t distance = 0; distance < 32; distance++) {
        const uint64_t other = warp_shuffle_xor_bits(right, distance);
        const uint64_t has = lanes_with >> (thread_index() % 32 ^ distance);
        sums[0] ^= bit_at(has, 0) ? other : 0;
        sums[1] ^= bit_at(has, 32) ? other : 0;
    }
    UNROLL
    for (uint32_t upper = 0; upper < 2; upper++) {
        if (sums[upper]) {
            atomic_xor64(&crossings[32 * upper + thread_index() % 32], sums[upper]);
        }
    }
}

/* A thread for each pair of partner rows, then one for each qubit, the spare ones included. */
KERNEL(tableau_panel_masks, panel_arguments, TABLEAU_THREADS, 2) {
    panel_state *state = arguments.state;
    const uint32_t rows = 64 * arguments.view.words;
    const uint32_t row = tableau_thread();
    if (!state->pivots.random) {
        return;
    }
    if (row >= rows) {
        const uint32_t qubit = row - rows;
        const bool exists = qubit < arguments.view.qubits + arguments.count;
        const uint64_t x_set = exists ? solve_column(&arguments, 2 * qubit) : 0;
        const uint64_t z_set = exists ? solve_column(&arguments, 2 * qubit + 1) : 0;
        warp_add_crossings(z_set, x_set, state->sides[ROW_SIDE].crossings);
        return;
    }
    const uint64_t left = solve_rows(&arguments, row);
    warp_add_crossings(left, *row_set(&arguments, STABILIZERS, row),
                       state->sides[COLUMN_SIDE].crossings);
    for (uint32_t half = 0; half < 2; half++) {
        const uint64_t transposed = warp_transpose(*row_set(&arguments, half, row));
        uint32_t *masks = (uint32_t *)row_masks_at(&arguments, half, row / 64) + row / 32 % 2;
        masks[(uint64_t)2 * (row % 32)] = (uint32_t)transposed;
        masks[(uint64_t)2 * (32 + row % 32)] = (uint32_t)(transposed >> 32);
    }
}

/* ---- The sweep ----
 * The method of the Four Russians: shared memory holds, for every four measurements, all 16 XORs of
 * their masks. A lane has 32 rows of each half, side by side in one word, so a chunk takes two
 * rounds. A warp takes one qubit at a time. */

SHARED_INLINE uint64_t both_halves(uint32_t destabilizers, uint32_t stabilizers) {
    return destabilizers | (uint64_t)stabilizers << 32;
}

SHARED_INLINE uint32_t *column_piece(const tableau_view *view, uint32_t column, uint32_t half,
                                     uint32_t piece) {
    return (uint32_t *)column_word(view, column, half, piece / 2) + piece % 2;
}

/* Returns whether this thread's masks have any bit. */
SHARED_INLINE bool fill_sweep_tables(const panel_arguments *panel, uint32_t piece,
                                     uint64_t *tables) {
    const uint32_t nibble = thread_index() / 32;
    uint64_t masks[4];
    UNROLL
    for (uint32_t j = 0; j < 4; j++) {
        const uint32_t shift = 32 * (piece % 2);
        masks[j] = both_halves(
            (uint32_t)(row_masks_at(panel, DESTABILIZERS, piece / 2)[4 * nibble + j] >> shift),
            (uint32_t)(row_masks_at(panel, STABILIZERS, piece / 2)[4 * nibble + j] >> shift));
    }
    UNROLL
    for (uint32_t i = 0; i < 16; i++) {
        tables[(uint64_t)32 * (16 * nibble + i)] = (i & 1 ? masks[0] : 0) ^ (i & 2 ? masks[1] : 0) ^
                                                   (i & 4 ? masks[2] : 0) ^ (i & 8 ? masks[3] : 0);
    }
    return (masks[0] | masks[1] | masks[2] | masks[3]) != 0;
}

SHARED_INLINE uint64_t sweep_change(const uint64_t *tables, uint64_t set) {
    uint64_t change = 0;
    if (set) {
        UNROLL
        for (uint32_t nibble = 0; nibble < PANEL_NIBBLES; nibble++) {
            const uint32_t entry = 32 * (16 * nibble + (uint32_t)(set >> 4 * nibble) % 16);
            change ^= tables[entry];
        }
    }
    return change;
}

/* Returns the terms of the rows' parities. */
SHARED_INLINE uint64_t sweep_qubit(const tableau_view *view, const uint64_t *tables, uint32_t qubit,
                                   const uint64_t sets[2], uint32_t piece) {
    uint64_t old[2], change[2];
    UNROLL
    for (uint32_t j = 0; j < 2; j++) {
        old[j] = both_halves(*column_piece(view, 2 * qubit + j, DESTABILIZERS, piece),
                             *column_piece(view, 2 * qubit + j, STABILIZERS, piece));
    }
    /* Lanes 0 and 1 look after the two phases. */
    uint8_t *share = column_phase_share(view, 2 * qubit + piece % 2, piece / 2 / GPU_CHUNK_WORDS);
    const uint8_t old_share = piece % 32 < 2 ? *share : 0;
    uint32_t crossings = 0;
    UNROLL
    for (uint32_t j = 0; j < 2; j++) {
        change[j] = sweep_change(tables, sets[j]);
        crossings |= warp_parity((uint32_t)(old[j] & change[j] >> 32)) << j;
        UNROLL
        for (uint32_t half = 0; half < 2; half++) {
            if ((uint32_t)(change[j] >> 32 * half)) {
                *column_piece(view, 2 * qubit + j, half, piece) =
                    (uint32_t)((old[j] ^ change[j]) >> 32 * half);
            }
        }
    }
    if (piece % 32 < 2 && bit_at(crossings, piece % 2)) {
        *share = old_share ^ 2;
    }
    return old[1] & change[0];
}

KERNEL(tableau_panel_sweep, panel_arguments, 32 * SWEEP_WARPS, 3) {
    const tableau_view *view = &arguments.view;
    if (!arguments.state->pivots.random) {
        return;
    }
    const uint32_t lane = thread_index() % 32;
    const uint32_t first = block_index() / view->chunks * SWEEP_WARPS + thread_index() / 32;
    const uint32_t stride = block_count() / view->chunks * SWEEP_WARPS;
    uint64_t *tables = (uint64_t *)shared_memory() + lane;
    for (uint32_t round = 0; round < 2; round++) {
        const uint32_t piece = (2 * (block_index() % view->chunks) + round) * 32 + lane;
        if (!block_any(fill_sweep_tables(&arguments, piece, tables))) {
            continue;
        }
        uint64_t parities = 0;
        for (uint32_t qubit = first; qubit < view->qubits + arguments.count; qubit += stride) {
            const uint64_t *own = arguments.column_sets + 2 * (uint64_t)qubit;
            const uint64_t sets[2] = {own[0], own[1]};
            if (sets[0] | sets[1]) {
                parities ^= sweep_qubit(view, tables, qubit, sets, piece);
            }
        }
        block_barrier();
        tables[thread_index() - lane] = parities;
        block_barrier();
        const uint32_t half = thread_index() / 32;
        if (half < 2) {
            uint32_t sum = 0;
            for (uint32_t warp = 0; warp < SWEEP_WARPS; warp++) {
                sum ^= (uint32_t)(tables[(uint64_t)32 * warp] >> 32 * half);
            }
            const row_counters change = {0, (uint64_t)sum << 32 * (piece % 2)};
            add_to_row_phases(view, half, piece / 2, change);
        }
        block_barrier();
    }
}

/* One block, with a thread for each side and measurement. */
KERNEL(tableau_panel_factors, panel_arguments, 2 * PANEL_SIZE, 1) {
    const uint64_t random = arguments.state->pivots.random;
    if (!random) {
        return;
    }
    const uint32_t which = thread_index() / PANEL_SIZE;
    const uint32_t k = thread_index() % PANEL_SIZE;
    panel_side *side = &arguments.state->sides[which];
    factor_equation *equations = (factor_equation *)shared_memory() + (uint64_t)which * PANEL_SIZE;
    uint64_t *images = (uint64_t *)(shared_memory() + sizeof *equations * 2 * PANEL_SIZE) +
                       (uint64_t)which * PANEL_SIZE;
    images[k] = later_crossings(side, k);
    block_barrier();
    if (k < PANEL_NIBBLES) {
        linear_fill(&side->quadratic, k, images);
    }
    block_barrier();
    if (bit_at(random, k)) {
        equations[k] = equation_for(&arguments, which, k);
    }
    block_barrier();
    if (k == 0) {
        solve_factor_phases(side, random, equations);
    }
}

/* A warp for each measurement, then a thread for each row, then one for each column. */
KERNEL(tableau_panel_finish, panel_arguments, TABLEAU_THREADS, 4) {
    const panel_pivots *pivots = &arguments.state->pivots;
    const uint32_t lane = thread_index() % 32;
    const uint32_t rows = 64 * arguments.view.words;
    const uint32_t k = tableau_thread() / 32;
    const uint32_t line = tableau_thread() - 32 * PANEL_SIZE;
    if (k < PANEL_SIZE) {
        if (k < arguments.count && lane == 0) {
            record_outcome(&arguments, k);
        }
        for (uint32_t i = lane;
             bit_at(pivots->random, k) && i < panel_member(&arguments, k)->column_count; i += 32) {
            atomic_xor64(new_stabilizer_word(&arguments, k, i), bit_mask(pivots->row[k] % 64));
        }
    } else if (pivots->random && line < 2 * rows) {
        const uint32_t change = row_phase_change(&arguments, line / rows, line % rows);
        const uint64_t low = warp_ballot(bit_at(change, 0));
        const uint64_t high = warp_ballot(bit_at(change, 1));
        if (lane == 0) {
            const row_counters changes = {low << line % 64, high << line % 64};
            add_to_row_phases(&arguments.view, line / rows, line % rows / 64, changes);
        }
    } else if (pivots->random && line - 2 * rows < 2 * arguments.view.qubits) {
        finish_column(&arguments, line - 2 * rows);
    }
}
