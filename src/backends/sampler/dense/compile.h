/* Compiling a circuit whose shots need rows. */
#ifndef BACKENDS_SAMPLER_DENSE_COMPILE_H
#define BACKENDS_SAMPLER_DENSE_COMPILE_H

#include "backends/sampler/budget.h"
#include "backends/sampler/dense/plan.h"
#include "kernels/dense_paths.h"

typedef struct compiled_rows {
    row_network rows;  /* not finished */
    dense_plan *dense; /* NULL for a Clifford circuit with no expectations */
    /* A row. A shot is the first bits of this XOR its finished row. */
    uint64_t *reference;
    uint32_t qubits;
} compiled_rows;

/* The options are valid, and `budget` may be NULL. The caller frees `made` whatever the status.
 * Errors: MEMORY, also if one shot's amplitudes would not fit; UNSUPPORTED past a limit. */
prism_status compile_rows(prism_context *context, const prism_circuit *circuit,
                          const prism_compile_options *options, dense_budget *budget,
                          compiled_rows *made);
void compiled_rows_free(compiled_rows *made);

/* Finishes one row on this thread, by the path that `path->uniform` picks from the whole interval,
 * and leaves that path's own interval there. With `tie_forms` it takes the likelier outcomes
 * instead, and the interval stays whole only if it had no choice. `expectations` may be NULL. */
prism_status dense_finish_row(const dense_plan *plan, const uint64_t *tie_forms,
                              path_interval *path, uint64_t *row, double *expectations);

#endif
