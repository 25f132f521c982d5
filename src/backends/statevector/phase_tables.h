/* Merges a step's diagonal terms into a few tables, for either executor.
 *
 * A table's index starts with the *common* positions, which the executor reads together, and goes
 * on with one bit for each of the table's masks: the parity of the amplitude's index under it. */
#ifndef BACKENDS_STATEVECTOR_PHASE_TABLES_H
#define BACKENDS_STATEVECTOR_PHASE_TABLES_H

#include "backends/statevector/plan.h"

typedef struct phase_table {
    uint32_t mask_count;
    uint64_t masks[PRISM_MAX_DIAGONAL_QUBITS];
    uint64_t reads; /* the union of the masks */
} phase_table;

typedef struct table_shape {
    uint8_t common[PRISM_MAX_MATRIX_QUBITS + 3];
    uint32_t common_count;
    /* Positions that change in the executor's innermost loop. A table that reads none is looked up
     * outside that loop, so terms that do are packed together, and their tables come first. */
    uint64_t varying;
} table_shape;

typedef struct phase_tables {
    table_shape shape;
    uint64_t common_mask;
    const diagonal_term *terms;
    ARRAY_OF(phase_table) tables;
    ARRAY_OF(uint32_t) table_of_term;
} phase_tables;

/* `grouped` starts zeroed and can be reused. It refers to the pass's terms. */
prism_status phase_tables_group(phase_tables *grouped, const plan_pass *pass, const plan_step *step,
                                const table_shape *shape);
void phase_tables_free(phase_tables *grouped);

static inline size_t phase_table_length(const phase_tables *grouped, size_t table) {
    return (size_t)1 << (grouped->shape.common_count + grouped->tables.items[table].mask_count);
}

/* The index into a table, which is linear: that of a ^ b is that of a, XOR that of b. */
uint32_t phase_table_index(const phase_tables *grouped, size_t table, uint64_t amplitude_index);

void phase_table_fill(const phase_tables *grouped, size_t table, prism_complex *entries);

#endif
