/* Drawing a range of a plan's shots, on the CPU or on the GPU, with the same bits from both.
 *
 * Bits are packed in 32-bit words, lowest first. Pointers in a request are to the engine's own kind
 * of memory, but for `tallies`. */
#ifndef BACKENDS_SAMPLER_ENGINE_H
#define BACKENDS_SAMPLER_ENGINE_H

#include "backends/sampler/plan.h"
#include "context/gpu.h"
#include "kernels/sampler_request.h"
#include "support/cpu.h"
#include "support/thread_team.h"

/* Errors: ARGUMENT if the range ends past 2^53, or past the plan's stream of fair bits. */
prism_status plan_check_range(const sampling_plan *plan, uint64_t first_shot, uint64_t shots);

/* Scratch memory for `threads` threads, kept between runs. The plan outlives it. */
typedef struct cpu_engine cpu_engine;
prism_status cpu_engine_create(const sampling_plan *plan, cpu_isa isa, unsigned threads,
                               cpu_engine **engine);
void cpu_engine_destroy(cpu_engine *engine);

/* The team has at most the engine's threads, and is not dismissed. Errors: MEMORY. */
prism_status cpu_engine_run(cpu_engine *engine, thread_team *team, const sample_request *request);

/* The plan on the device, with scratch memory. All its work goes to `stream`, which outlives it. */
typedef struct gpu_engine gpu_engine;
prism_status gpu_engine_create(prism_context *context, gpu_stream *stream,
                               const sampling_plan *plan, gpu_engine **engine);
void gpu_engine_destroy(gpu_engine *engine);

/* The device memory that an engine takes, at most, whatever it is asked. */
uint64_t gpu_engine_bytes(const sampling_plan *plan);

/* Takes any number of shots. It waits only for a tally or a screen. */
prism_status gpu_engine_run(gpu_engine *engine, const sample_request *request);

#endif
