#include "backends/stabilizer/cpu_panel.h"

#include "support/bit_matrix.h"

enum { SLAB_ROWS = 64 * SLAB_WORDS };

/* Rough costs, to choose how many threads a stage is worth. */
static const double SECONDS_PER_SLAB_STAGE = 20e-6;
static const double SECONDS_PER_SWEPT_QUBIT = 20e-9;

typedef struct panel_job {
    const slab_kernels *kernels;
    const panel_arguments *panel;
    crossing_sums *sums;
} panel_job;

static uint32_t nibbles_of(const panel_arguments *panel) {
    return (panel->count + 3) / 4;
}

static uint32_t at_most(uint32_t value, uint32_t limit) {
    return value < limit ? value : limit;
}

/* The words of a slab that hold rows. */
static uint32_t end_word(const panel_arguments *panel, uint64_t slab) {
    return at_most(((uint32_t)slab + 1) * SLAB_WORDS, (panel->view.qubits + 63) / 64);
}

/* Transposes 64 words of which only `count` are there to read. Few bits are moved one by one. */
static void transpose_into(uint64_t *to, const uint64_t *from, size_t stride, uint32_t count) {
    enum { FEW_BITS = 128 };
    uint32_t bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        bits += count_bits(from[i * stride]);
    }
    memset(to, 0, 64 * sizeof *to);
    for (uint32_t i = 0; i < count && bits > 0; i++) {
        if (bits > FEW_BITS) {
            to[i] = from[i * stride];
            continue;
        }
        for (uint64_t rest = from[i * stride]; rest;) {
            to[pop_bit(&rest)] |= bit_mask(i);
        }
    }
    if (bits > FEW_BITS) {
        transpose_64x64(to);
    }
}

static void load_words(void *shared, uint64_t slab, unsigned worker) {
    (void)worker;
    const panel_job *job = shared;
    const panel_arguments *panel = job->panel;
    job->kernels->load(panel, (uint32_t)slab);
    for (uint32_t word = (uint32_t)slab * SLAB_WORDS; word < end_word(panel, slab); word++) {
        for (uint32_t half = 0; half < 2; half++) {
            transpose_into(row_set(panel, half, 64 * word),
                           column_word(&panel->view, spare_column(panel, 0), half, word),
                           4 * panel->view.half_stride, panel->count);
        }
    }
}

static void fill_map(const panel_arguments *panel, linear_map *map, const uint64_t *images) {
    for (uint32_t nibble = 0; nibble < nibbles_of(panel); nibble++) {
        linear_fill(map, nibble, images);
    }
}

static void find_pivots(const panel_arguments *panel) {
    panel_state *state = panel->state;
    panel_pivots *pivots = &state->pivots;
    pivots->random = pivots->group_count = 0;
    for (uint32_t row = 0; row < panel->view.qubits && count_bits(pivots->random) < panel->count;
         row++) {
        const uint64_t word = reduce_word(pivots, *row_set(panel, STABILIZERS, row));
        if (word) {
            add_pivot(pivots, row, word);
        }
    }

    uint64_t images[PANEL_SIZE] = {0};
    uint64_t pivot_sets[PANEL_SIZE] = {0};
    uint64_t column_basis[PANEL_SIZE] = {0};
    for (uint64_t rest = pivots->random; rest;) {
        const uint32_t k = pop_bit(&rest);
        images[k] = solve_triangle(pivots->reduced, pivots->random, bit_mask(k));
    }
    fill_map(panel, &state->sides[ROW_SIDE].solve, images);
    for (uint64_t rest = pivots->random; rest;) {
        const uint32_t k = pop_bit(&rest);
        pivot_sets[k] = linear_apply(&state->sides[ROW_SIDE].solve,
                                     *row_set(panel, STABILIZERS, pivots->row[k]));
    }
    for (uint32_t k = 0; k < panel->count; k++) {
        column_basis[k] = column_basis_word(pivots, pivot_sets, k);
    }
    for (uint32_t rank = 0; rank < count_bits(pivots->random); rank++) {
        images[rank] =
            solve_triangle(column_basis, pivots->random, bit_mask(pivots->by_rank[rank]));
    }
    fill_map(panel, &state->sides[COLUMN_SIDE].solve, images);
    clear_destabilizer_phases(panel, 0);
    clear_destabilizer_phases(panel, 1);
}

static void add_crossings(linear_map *sums, uint64_t left, uint64_t right) {
    for (uint32_t nibble = 0; left && right; nibble++, left >>= 4) {
        sums->by_nibble[nibble][left % 16] ^= right;
    }
}

static bool misses_pivots(const panel_arguments *panel, uint32_t qubit) {
    const panel_pivots *pivots = &panel->state->pivots;
    for (uint32_t g = 0; g < pivots->group_count; g++) {
        if (!empty_in_slab(&panel->view, pivots->groups[g].word / SLAB_WORDS)[qubit]) {
            return false;
        }
    }
    return true;
}

/* A task takes a slab's rows, and as many qubits; the last one takes the spare qubits too. */
static void solve_masks(void *shared, uint64_t slab, unsigned worker) {
    const panel_job *job = shared;
    const panel_arguments panel = *job->panel; /* a copy, which the stores below cannot alias */
    linear_map *sums = job->sums[worker].sides;
    for (uint32_t word = (uint32_t)slab * SLAB_WORDS; word < end_word(&panel, slab); word++) {
        for (uint32_t row = 64 * word; row < at_most(64 * word + 64, panel.view.qubits); row++) {
            const uint64_t left = solve_rows(&panel, row);
            add_crossings(&sums[COLUMN_SIDE], left, *row_set(&panel, STABILIZERS, row));
        }
        for (uint32_t half = 0; half < 2; half++) {
            transpose_into(row_masks_at(&panel, half, word), row_set(&panel, half, 64 * word), 1,
                           64);
        }
    }
    const uint32_t first = (uint32_t)slab * SLAB_ROWS;
    const uint32_t end =
        slab + 1 < panel.view.chunks ? first + SLAB_ROWS : panel.view.qubits + panel.count;
    for (uint32_t qubit = first; qubit < end; qubit++) {
        if (misses_pivots(&panel, qubit)) {
            memset(panel.column_sets + (size_t)2 * qubit, 0, 2 * sizeof *panel.column_sets);
            continue;
        }
        const uint64_t x_set = solve_column(&panel, 2 * qubit);
        add_crossings(&sums[ROW_SIDE], solve_column(&panel, 2 * qubit + 1), x_set);
    }
}

static void sweep_slab(void *shared, uint64_t slab, unsigned worker) {
    (void)worker;
    const panel_job *job = shared;
    job->kernels->sweep(job->panel, (uint32_t)slab);
}

static void find_factors(const panel_job *job, unsigned threads, uint32_t which) {
    const panel_arguments *panel = job->panel;
    panel_side *side = &panel->state->sides[which];
    uint64_t images[PANEL_SIZE] = {0};
    for (uint32_t j = 0; j < panel->count; j++) {
        side->crossings[j] = 0;
        for (unsigned worker = 0; worker < threads; worker++) {
            for (uint32_t i = 0; i < 16; i++) {
                side->crossings[j] ^=
                    bit_at(i, j % 4) * job->sums[worker].sides[which].by_nibble[j / 4][i];
            }
        }
        images[j] = later_crossings(side, j);
    }
    fill_map(panel, &side->quadratic, images);
    factor_equation equations[PANEL_SIZE];
    for (uint64_t rest = panel->state->pivots.random; rest;) {
        const uint32_t k = pop_bit(&rest);
        equations[k] = equation_for(panel, which, k);
    }
    solve_factor_phases(side, panel->state->pivots.random, equations);
}

static void finish_phases(void *shared, uint64_t slab, unsigned worker) {
    (void)worker;
    const panel_arguments panel = *((const panel_job *)shared)->panel;
    for (uint32_t word = (uint32_t)slab * SLAB_WORDS; word < end_word(&panel, slab); word++) {
        for (uint32_t half = 0; half < 2; half++) {
            uint64_t rows = 0;
            for (uint32_t k = 0; k < panel.count; k++) {
                rows |= row_masks_at(&panel, half, word)[k];
            }
            uint64_t changes[2] = {0, 0};
            while (rows) {
                const uint32_t bit = pop_bit(&rows);
                const uint32_t change = row_phase_change(&panel, half, 64 * word + bit);
                changes[0] |= (uint64_t)bit_at(change, 0) << bit;
                changes[1] |= (uint64_t)bit_at(change, 1) << bit;
            }
            uint64_t *low = row_phase_word(&panel.view, 0, half, word);
            *row_phase_word(&panel.view, 1, half, word) ^= changes[1] ^ (*low & changes[0]);
            *low ^= changes[0];
        }
    }
    const uint32_t first = (uint32_t)slab * SLAB_ROWS;
    for (uint32_t column = 2 * first; column < 2 * at_most(first + SLAB_ROWS, panel.view.qubits);
         column++) {
        finish_column(&panel, column);
    }
}

void cpu_run_panel(thread_team *team, const slab_kernels *kernels, const panel_arguments *panel,
                   crossing_sums *sums) {
    panel_job job = {kernels, panel, sums};
    const panel_pivots *pivots = &panel->state->pivots;
    const uint32_t slabs = panel->view.chunks;
    const unsigned threads = team_threads_for(team, slabs, SECONDS_PER_SLAB_STAGE * slabs);
    team_run(team, threads, slabs, load_words, &job);
    find_pivots(panel);
    if (pivots->random) {
        for (unsigned i = 0; i < 2 * threads; i++) {
            memset(&sums[i / 2].sides[i % 2], 0,
                   nibbles_of(panel) * sizeof sums->sides->by_nibble[0]);
        }
        team_run(team, threads, slabs, solve_masks, &job);
        const double seconds = SECONDS_PER_SWEPT_QUBIT * panel->view.qubits * slabs;
        team_run(team, team_threads_for(team, slabs, seconds), slabs, sweep_slab, &job);
        find_factors(&job, threads, ROW_SIDE);
        find_factors(&job, threads, COLUMN_SIDE);
        team_run(team, threads, slabs, finish_phases, &job);
    }
    for (uint32_t k = 0; k < panel->count; k++) {
        record_outcome(panel, k);
        for (uint32_t i = 0; bit_at(pivots->random, k) && i < panel_member(panel, k)->column_count;
             i++) {
            const uint32_t qubit =
                panel->batch.columns[panel_member(panel, k)->first_column + i] / 2;
            empty_in_slab(&panel->view, pivots->row[k] / SLAB_ROWS)[qubit] = false;
            *new_stabilizer_word(panel, k, i) ^= bit_mask(pivots->row[k] % 64);
        }
    }
}
