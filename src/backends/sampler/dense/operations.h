/* What is left of a circuit once its Cliffords, noise and feedback are gone: operations on the
 * amplitudes of a few active qubits, from the single amplitude 1. */
#ifndef BACKENDS_SAMPLER_DENSE_OPERATIONS_H
#define BACKENDS_SAMPLER_DENSE_OPERATIONS_H

#include "kernels/dense_program.h"
#include "support/memory.h"

typedef enum operation_kind {
    DENSE_PROMOTE, /* adds a top qubit, in |+> */
    DENSE_ROTATE,
    DENSE_MEASURE, /* the next branch; removes the top qubit of x, or of z if x is 0 */
    DENSE_EXPECT   /* the next dense value */
} operation_kind;

/* It acts by the Pauli i^popcount(x & z) X^x Z^z. */
typedef struct dense_operation {
    operation_kind kind;
    uint32_t x, z;
    uint32_t first_term; /* counted from 1 */
} dense_operation;

/* A rotation's angle is the sum of its terms', each negated by its form and by the noise. */
typedef struct angle_term {
    double half_turns;
    uint32_t rotation; /* of the circuit, whose probe tells what the noise does */
    uint32_t next;     /* of the same operation, counted from 1 */
    bool promotes;
} angle_term;

/* Forms here are `branch_words` long, as in pauli_rows.h. Zeroed is empty. */
typedef struct operation_list {
    size_t branch_words;
    uint32_t peak_active; /* past DENSE_MAX_QUBITS, nothing else here is meaningful */
    bool cut_short;       /* too wide to plan to its end, so the real peak may be higher */
    uint32_t branches, values;
    ARRAY_OF(dense_operation) operations;
    ARRAY_OF(angle_term) terms;
    ARRAY_OF(uint64_t) term_forms;
    ARRAY_OF(uint64_t) tie_forms; /* by branch: its value for which the measurement gives 0 */
    /* Rotations that, merged, became S gates. Noise that negates one adds its Pauli. */
    ARRAY_OF(uint32_t) clifford_rotations;
    ARRAY_OF(expectation_source) expectations;
    /* By output and then by expectation: the value or sign with no noise, and 0 for every coin. */
    uint64_t *output_forms;
} operation_list;

static inline void operation_list_free(operation_list *list) {
    void *arrays[] = {list->operations.items,   list->terms.items,
                      list->term_forms.items,   list->tie_forms.items,
                      list->expectations.items, list->clifford_rotations.items,
                      list->output_forms};
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++) {
        free(arrays[i]);
    }
    *list = (operation_list){0};
}

#endif
