/* Compiling a Stim circuit: one backward sweep finds what each source of randomness flips. */
#ifndef BACKENDS_SAMPLER_FROM_CIRCUIT_H
#define BACKENDS_SAMPLER_FROM_CIRCUIT_H

#include "backends/sampler/plan.h"
#include "prismgpu/sampler.h"

/* The plan's outputs are flips against any noiseless run with all sweep bits 0. Uses the options'
 * record and sweep bits. Errors: UNSUPPORTED past a limit; MEMORY. */
prism_status plan_from_circuit(const prism_circuit *circuit, const prism_compile_options *options,
                               sampling_plan **plan);

#endif
