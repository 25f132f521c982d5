/* Shots between the stages that finish them one by one. */
#ifndef KERNELS_SHOT_ROWS_H
#define KERNELS_SHOT_ROWS_H

#include "kernels/portable.h"

/* The pointers are to the memory of the device that works on the rows. */
typedef struct shot_rows {
    uint64_t *words; /* row r starts at word r * row_words */
    uint64_t count, first_shot;
    const uint32_t *offsets; /* by row: its shot less `first_shot`; NULL if they are in order */
    uint32_t row_words;
} shot_rows;

SHARED_INLINE uint64_t shot_of_row(const shot_rows *rows, uint64_t row) {
    return rows->first_shot + (rows->offsets ? rows->offsets[row] : row);
}

#endif
