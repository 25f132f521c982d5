/* Many products of a tableau's rows at once, on one slab of qubits. */
#ifndef BACKENDS_STABILIZER_ROW_FORM_SLAB_H
#define BACKENDS_STABILIZER_ROW_FORM_SLAB_H

#include <stddef.h>
#include <stdint.h>

enum {
    PRODUCT_SLAB_WORDS = 8,
    MAX_ROW_PRODUCTS = 2048,
    ROWS_PER_TABLE = 8,
    TABLES_PER_BLOCK = 64 / ROWS_PER_TABLE
};

/* X^x Z^z */
typedef struct slab_pauli {
    _Alignas(64) uint64_t x[PRODUCT_SLAB_WORDS];
    uint64_t z[PRODUCT_SLAB_WORDS];
} slab_pauli;

/* Which of up to 64 consecutive rows each product takes. Products that take none are not listed. */
typedef struct row_choices {
    uint32_t count, factors; /* `factors` counts the bits of all the masks */
    uint16_t product[MAX_ROW_PRODUCTS];
    uint64_t mask[MAX_ROW_PRODUCTS];
} row_choices;

/* One thread's workspace. A flip is 1 if moving the X factors to the left gave a minus sign. */
typedef struct product_slab {
    slab_pauli rows[64], products[MAX_ROW_PRODUCTS];
    slab_pauli tables[TABLES_PER_BLOCK][1 << ROWS_PER_TABLE];
    uint8_t flips[MAX_ROW_PRODUCTS];
    uint8_t table_flips[TABLES_PER_BLOCK][1 << ROWS_PER_TABLE];
} product_slab;

/* Multiplies each product on the right by its choice of slab->rows, in ascending order. Built once
 * for each instruction set. */
typedef void row_products_kernel(product_slab *slab, const row_choices *choices);
row_products_kernel row_products_baseline, row_products_avx2, row_products_avx512;

#endif
