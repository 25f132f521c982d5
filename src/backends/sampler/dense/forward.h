/* One pass through a circuit without its noise, which leaves its dense operations. */
#ifndef BACKENDS_SAMPLER_DENSE_FORWARD_H
#define BACKENDS_SAMPLER_DENSE_FORWARD_H

#include "backends/sampler/dense/window.h"
#include "backends/sampler/from_circuit.h"

typedef struct forward_task {
    const prism_circuit *circuit;
    prism_record_kind record;
    const swept_circuit *swept;
    const fingerprint *noise; /* by rotation */
} forward_task;

/* Only a circuit with no expectations can be deferred. If it has too much to defer, the peak is
 * UINT32_MAX. The caller frees the list whatever the status. Errors: UNSUPPORTED past a limit;
 * MEMORY. */
prism_status forward_pass(const forward_task *task, ordering_rule rule, operation_list *list);

#endif
