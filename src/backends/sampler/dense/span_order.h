/* Ordering measurements so that few qubits are active at once.
 *
 * Each measurement needs a space of promotions, and gives one qubit back. The active qubits are
 * then the dimension of all that was needed so far, less the measurements made. A beam search keeps
 * the beginnings for which that is smallest. */
#ifndef BACKENDS_SAMPLER_DENSE_SPAN_ORDER_H
#define BACKENDS_SAMPLER_DENSE_SPAN_ORDER_H

#include "prismgpu/base.h"

/* Space i is spanned by the vectors from starts[i] to before starts[i + 1]. */
typedef struct needed_spaces {
    size_t count, words;
    const uint32_t *starts;
    const uint64_t *vectors;
} needed_spaces;

/* Moves a basis of the vectors to their front, in echelon form, and gives its size. */
uint32_t span_reduce(uint64_t *vectors, uint32_t count, size_t words);

/* Each space's vectors are as span_reduce() leaves them. The beam is narrower than `width` if that
 * would take much memory. Errors: MEMORY. */
prism_status span_order(const needed_spaces *spaces, uint32_t width, uint32_t *order);

#endif
