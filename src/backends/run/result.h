#ifndef BACKENDS_RUN_RESULT_H
#define BACKENDS_RUN_RESULT_H

#include "backends/run/tally.h"
#include "prismgpu/run.h"

enum { RESULT_REASON_BYTES = 160 };

struct prism_result {
    prism_run_summary summary;
    char *reason, backend_reason[RESULT_REASON_BYTES]; /* what the summary points to */
    tally counts;
    prism_circuit_format format;
    uint64_t num_clbits; /* for Stim, the record's length */
    uint32_t *register_sizes;
    size_t num_registers;
    prism_statevector *state; /* may be NULL */
};

/* An empty result, shaped for the circuit's classical registers or its record. If `*result` is set,
 * the caller destroys it whatever the status. */
prism_status result_create(const prism_circuit *circuit, prism_result **result);

/* Sets the summary's backend, device and a copy of `reason`. */
prism_status result_set_route(prism_result *result, const char *backend, prism_device device,
                              const char *reason);

#endif
