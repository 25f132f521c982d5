#ifndef BACKENDS_RUN_RESULT_H
#define BACKENDS_RUN_RESULT_H

#include "backends/run/tally.h"
#include "prismgpu/run.h"

struct prism_result {
    prism_run_summary summary;
    char *reason; /* what the summary points to */
    tally counts;
    uint32_t num_clbits, *register_sizes;
    size_t num_registers;
    prism_statevector *state; /* may be NULL */
};

/* An empty result, shaped for the circuit's classical registers. If `*result` is set, the caller
 * destroys it whatever the status. */
prism_status result_create(const prism_circuit *circuit, prism_result **result);

#endif
