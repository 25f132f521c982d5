/* One run of a Stim circuit with no noise, no sweep bits, and 0 for every random outcome. */
#ifndef BACKENDS_SAMPLER_NOISELESS_H
#define BACKENDS_SAMPLER_NOISELESS_H

#include "prismgpu/circuit.h"
#include "prismgpu/context.h"

/* `*record` gets a bit for each measurement, and is the caller's to free whatever the status.
 * Errors: UNSUPPORTED for too long a loop that never repeats itself; those of a tableau. */
prism_status noiseless_record(prism_context *context, const prism_circuit *circuit,
                              uint64_t **record);

#endif
