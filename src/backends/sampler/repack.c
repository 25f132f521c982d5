#include "backends/sampler/repack.h"

#include <string.h>

enum { PIECE_BYTES = 64 << 10, SHORT_ROW_BYTES = 16 };

static const double SECONDS_PER_BYTE = 0.2e-9, SECONDS_PER_ROW = 1e-9;

/* A piece is several short rows, or part of a long one. */
typedef struct pieces {
    row_copy whole;
    size_t rows_in_piece, pieces_in_row;
} pieces;

static void copy_rows(row_copy copy) {
    size_t row = 0;
    /* A copy of fixed length is one instruction. What it spills is overwritten by the next rows. */
    if (copy.to_stride == copy.row_bytes && copy.row_bytes <= SHORT_ROW_BYTES) {
        for (; (copy.rows - row) * copy.row_bytes >= SHORT_ROW_BYTES; row++) {
            memcpy(copy.to + row * copy.to_stride, copy.from + row * copy.from_stride,
                   SHORT_ROW_BYTES);
        }
    }
    for (; row < copy.rows; row++) {
        memcpy(copy.to + row * copy.to_stride, copy.from + row * copy.from_stride, copy.row_bytes);
    }
}

static void copy_piece(void *shared, uint64_t item, unsigned worker) {
    (void)worker;
    const pieces *all = shared;
    const size_t row = item / all->pieces_in_row * all->rows_in_piece;
    const size_t byte = item % all->pieces_in_row * PIECE_BYTES;
    row_copy piece = all->whole;
    piece.to += row * piece.to_stride + byte;
    piece.from += row * piece.from_stride + byte;
    piece.rows = piece.rows - row < all->rows_in_piece ? piece.rows - row : all->rows_in_piece;
    piece.row_bytes = piece.row_bytes - byte < PIECE_BYTES ? piece.row_bytes - byte : PIECE_BYTES;
    copy_rows(piece);
}

void repack_rows(thread_team *team, row_copy copy) {
    if (copy.rows == 0 || copy.row_bytes == 0) {
        return;
    }
    if (copy.to_stride == copy.row_bytes && copy.from_stride == copy.row_bytes) {
        copy.to_stride = copy.from_stride = copy.row_bytes *= copy.rows;
        copy.rows = 1;
    }
    pieces all = {.whole = copy,
                  .rows_in_piece = copy.row_bytes < PIECE_BYTES ? PIECE_BYTES / copy.row_bytes : 1,
                  .pieces_in_row = (copy.row_bytes + PIECE_BYTES - 1) / PIECE_BYTES};
    const uint64_t items =
        (copy.rows + all.rows_in_piece - 1) / all.rows_in_piece * all.pieces_in_row;
    const double seconds =
        (double)copy.rows * (SECONDS_PER_ROW + (double)copy.row_bytes * SECONDS_PER_BYTE);
    team_run(team, team_threads_for(team, items, seconds), items, copy_piece, &all);
}
