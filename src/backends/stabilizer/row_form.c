#include "backends/stabilizer/row_form.h"

#include "kernels/bits.h"
#include "support/bit_matrix.h"

static const double SECONDS_PER_TILE = 10e-6;

/* Rows first .. end - 1 of one kind, against a block of columns. */
typedef struct transposition {
    column_block columns;
    uint32_t kind; /* 0 for destabilizers, 1 for stabilizers */
    uint32_t first, end;
    size_t half_row;           /* words */
    uint64_t *to_rows;         /* row `first`, if rows are written */
    const uint64_t *from_rows; /* or if they are read */
} transposition;

static uint32_t tiles_up_to(uint32_t end) {
    return (end + BIT_TILE_SIDE - 1) / BIT_TILE_SIDE;
}

static uint32_t at_most_a_side(uint32_t count) {
    return count < BIT_TILE_SIDE ? count : BIT_TILE_SIDE;
}

static void transpose_one_tile(void *shared, uint64_t item, unsigned worker) {
    (void)worker;
    const transposition *job = shared;
    const column_block *columns = &job->columns;
    const uint64_t half = item % 2, tile = item / 2, qubit_tiles = tiles_up_to(columns->count);
    const uint32_t qubit = (uint32_t)(tile % qubit_tiles) * BIT_TILE_SIDE;
    const uint32_t qubits = at_most_a_side(columns->count - qubit);
    const uint32_t top =
        (uint32_t)(tile / qubit_tiles + job->first / BIT_TILE_SIDE) * BIT_TILE_SIDE;
    const uint32_t first = top > job->first ? top : job->first;
    const uint32_t rows = top + at_most_a_side(job->end - top) - first;

    const size_t column_stride = 4 * columns->stride, row_stride = 2 * job->half_row;
    uint64_t *column = columns->words + qubit * column_stride +
                       (2 * half + job->kind) * columns->stride + top / 64;
    const size_t in_rows = (first - job->first) * row_stride + half * job->half_row +
                           (columns->first_qubit + qubit) / 64;
    if (job->to_rows) {
        transpose_tile(job->to_rows + in_rows, row_stride,
                       (bit_tile){column, column_stride, qubits, first - top, rows});
    } else {
        transpose_tile(column, column_stride,
                       (bit_tile){job->from_rows + in_rows, row_stride, rows, 0, qubits});
    }
}

static void transpose(thread_team *team, transposition job) {
    const uint64_t row_tiles = tiles_up_to(job.end) - job.first / BIT_TILE_SIDE;
    const uint64_t items = 2 * row_tiles * tiles_up_to(job.columns.count);
    team_run(team, team_threads_for(team, items, (double)items * SECONDS_PER_TILE), items,
             transpose_one_tile, &job);
}

void rows_from_columns(thread_team *team, row_block rows, column_block columns) {
    const uint32_t n = rows.num_qubits, end = rows.first + rows.count;
    for (uint32_t kind = 0; kind < 2; kind++) {
        const uint32_t base = kind * n;
        const uint32_t from = rows.first > base ? rows.first : base;
        const uint32_t to = end < base + n ? end : base + n;
        if (from < to) {
            transposition job = {columns, kind, from - base, to - base, (n + 63) / 64, NULL, NULL};
            job.to_rows = rows.words + 2 * job.half_row * (from - rows.first);
            transpose(team, job);
        }
    }
    team_dismiss(team);
}

void columns_from_rows(thread_team *team, column_block columns, const uint64_t *all_rows,
                       uint32_t num_qubits) {
    for (uint32_t kind = 0; kind < 2 && num_qubits > 0; kind++) {
        transposition job = {columns, kind, 0, num_qubits, (num_qubits + 63) / 64, NULL, NULL};
        job.from_rows = all_rows + 2 * job.half_row * kind * num_qubits;
        transpose(team, job);
    }
    team_dismiss(team);
}

uint64_t row_y_count(const uint64_t *row, uint32_t num_qubits) {
    const size_t half_row = (num_qubits + 63) / 64;
    uint64_t count = 0;
    for (size_t i = 0; i < half_row; i++) {
        count += count_bits(row[i] & row[half_row + i]);
    }
    return count;
}
