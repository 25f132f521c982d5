/* Transposing matrices of bits. Column j of a row is bit j % 64 of its word j / 64. */
#ifndef SUPPORT_BIT_MATRIX_H
#define SUPPORT_BIT_MATRIX_H

#include <stddef.h>
#include <stdint.h>

/* Bit j of word i exchanges with bit i of word j. */
void transpose_64x64(uint64_t block[64]);

/* A tile's rows are a cache line long, and so are those of its transpose. */
enum { BIT_TILE_SIDE = 512 };

/* Some columns of a matrix, all among its first BIT_TILE_SIDE. */
typedef struct bit_tile {
    const uint64_t *words;
    size_t stride; /* words from one row to the next */
    uint32_t rows; /* at most BIT_TILE_SIDE */
    uint32_t first_column, columns;
} bit_tile;

/* Writes the tile's j-th column at to[j stride], as ceil(rows / 64) words padded with zeros. */
void transpose_tile(uint64_t *to, size_t stride, bit_tile from);

#endif
