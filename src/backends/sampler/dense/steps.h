/* Fusing dense operations into steps, and placing their amplitudes. */
#ifndef BACKENDS_SAMPLER_DENSE_STEPS_H
#define BACKENDS_SAMPLER_DENSE_STEPS_H

#include "backends/sampler/dense/operations.h"

/* Zeroed is empty. */
typedef struct step_list {
    ARRAY_OF(dense_step) steps;
    ARRAY_OF(item_word) prefixes;
    ARRAY_OF(uint32_t) rotations; /* the operations, in the order that the steps take them */
    uint32_t most_rotations, table_cells; /* of a step */
    uint64_t amplitude_cells;
    double visits; /* the amplitudes that the steps make or read */
    double work;   /* in complex products, roughly */
} step_list;

/* The list has at most DENSE_MAX_QUBITS active. The caller frees `steps` whatever the status. */
prism_status steps_from_operations(const operation_list *list, step_list *steps);
void step_list_free(step_list *steps);

#endif
