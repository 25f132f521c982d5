/* Products of rows by the method of Four Russians. Built once for each instruction set. */
#include "backends/stabilizer/row_form_slab.h"

#include "kernels/bits.h"

enum {
    LANES = 1 << LANE_BITS,
    VECTORS = PRODUCT_SLAB_WORDS / LANES,
    TABLE_ENTRIES = 1 << ROWS_PER_TABLE
};

typedef uint64_t vector __attribute__((vector_size(8 * LANES), may_alias));

static inline uint8_t vector_parity(vector bits) {
    uint64_t folded = 0;
    for (int lane = 0; lane < LANES; lane++) {
        folded ^= bits[lane];
    }
    return (uint8_t)parity(folded);
}

/* `*to` = `left` times the factors, and may be `left`. Returns the flip. */
static inline uint8_t multiply(slab_pauli *to, const slab_pauli *left,
                               const slab_pauli *const *factors, int count) {
    vector crossings = {0};
    for (int v = 0; v < VECTORS; v++) {
        vector x = ((const vector *)left->x)[v], z = ((const vector *)left->z)[v];
        for (int i = 0; i < count; i++) {
            const vector factor_x = ((const vector *)factors[i]->x)[v];
            crossings ^= z & factor_x;
            x ^= factor_x;
            z ^= ((const vector *)factors[i]->z)[v];
        }
        ((vector *)to->x)[v] = x;
        ((vector *)to->z)[v] = z;
    }
    return vector_parity(crossings);
}

/* Entry 0 is the identity, and stays so. */
static void fill_table(slab_pauli *table, uint8_t *flips, const slab_pauli *rows) {
    for (size_t bit = 0; bit < ROWS_PER_TABLE; bit++) {
        const size_t filled = (size_t)1 << bit;
        const slab_pauli *row = &rows[bit];
        /* The flip is linear in the left factor, so single rows give it for all their products. */
        uint64_t flipping = 0;
        for (size_t earlier = 0; earlier < bit; earlier++) {
            slab_pauli unused;
            flipping |= (uint64_t)multiply(&unused, &rows[earlier], &row, 1) << earlier;
        }
        for (size_t entry = 0; entry < filled; entry++) {
            multiply(&table[filled + entry], &table[entry], &row, 1);
            flips[filled + entry] = (uint8_t)(flips[entry] ^ parity(entry & flipping));
        }
    }
}

static void multiply_by_tables(product_slab *slab, const row_choices *choices) {
    for (size_t t = 0; t < TABLES_PER_BLOCK; t++) {
        fill_table(slab->tables[t], slab->table_flips[t], &slab->rows[t * ROWS_PER_TABLE]);
    }
    for (size_t i = 0; i < choices->count; i++) {
        const slab_pauli *factors[TABLES_PER_BLOCK];
        uint8_t flip = 0;
        for (size_t t = 0; t < TABLES_PER_BLOCK; t++) {
            const size_t entry = (choices->mask[i] >> (t * ROWS_PER_TABLE)) % TABLE_ENTRIES;
            factors[t] = &slab->tables[t][entry];
            flip ^= slab->table_flips[t][entry];
        }
        slab_pauli *product = &slab->products[choices->product[i]];
        slab->flips[choices->product[i]] ^=
            flip ^ multiply(product, product, factors, TABLES_PER_BLOCK);
    }
}

static void multiply_row_by_row(product_slab *slab, const row_choices *choices) {
    for (size_t i = 0; i < choices->count; i++) {
        slab_pauli *product = &slab->products[choices->product[i]];
        for (uint64_t mask = choices->mask[i]; mask;) {
            const slab_pauli *row = &slab->rows[pop_bit(&mask)];
            slab->flips[choices->product[i]] ^= multiply(product, product, &row, 1);
        }
    }
}

void ISA_KERNEL(product_slab *slab, const row_choices *choices) {
    /* In units of one multiplication by a row. An entry costs about half of one, to fill or use. */
    const uint32_t cost_with_tables = TABLES_PER_BLOCK * (TABLE_ENTRIES + choices->count) / 2;
    if (choices->factors > cost_with_tables) {
        multiply_by_tables(slab, choices);
    } else {
        multiply_row_by_row(slab, choices);
    }
}
