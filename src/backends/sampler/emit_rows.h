/* Giving finished rows the form that a request asks for.
 *
 * A row's first `outputs` bits are its shot's, but for the request's reference, and the rest are
 * ignored. For a tally, the rows are any of the request's shots. Otherwise they are in order, and
 * start a multiple of 64 shots into the request, and all but the last have a multiple of 64. */
#ifndef BACKENDS_SAMPLER_EMIT_ROWS_H
#define BACKENDS_SAMPLER_EMIT_ROWS_H

#include "backends/sampler/engine.h"
#include "kernels/shot_rows.h"

/* Errors: MEMORY. */
prism_status cpu_emit_rows(thread_team *team, cpu_isa isa, const shot_rows *rows, uint32_t outputs,
                           const sample_request *request);

/* It waits only for a tally. */
prism_status gpu_emit_rows(gpu_engine *engine, const shot_rows *rows, uint32_t outputs,
                           const sample_request *request);

#endif
