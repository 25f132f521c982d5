/* The bits that turn a plan's flips into the outputs that the caller asked for. */
#ifndef BACKENDS_SAMPLER_REFERENCE_H
#define BACKENDS_SAMPLER_REFERENCE_H

#include "circuit/circuit.h"
#include "prismgpu/sampler.h"

/* The number of outputs, and of those among them that a reference applies to, which come first. */
uint64_t record_length(const prism_circuit *circuit, prism_record_kind record);
uint64_t reference_length(const prism_circuit *circuit, prism_record_kind record);

/* The options are valid, and the outputs within a plan's limit. `*bits` is NULL for zeros, and is
 * the caller's to free whatever the status. */
prism_status reference_make(prism_context *context, const prism_circuit *circuit,
                            const prism_compile_options *options, uint64_t **bits);

#endif
