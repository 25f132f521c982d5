/* Shots in which exactly k noise sites fire. A set of sites weighs the product of their p / (1 -
 * p), and a site that fires takes one of its outcomes as it would in any shot. */
#ifndef BACKENDS_SAMPLER_EXACT_FAULTS_H
#define BACKENDS_SAMPLER_EXACT_FAULTS_H

#include "backends/sampler/network.h"
#include "context/gpu.h"
#include "kernels/shot_rows.h"
#include "support/thread_team.h"

#define EXACT_MAX_TABLE_BYTES (UINT64_C(1) << 30)

typedef struct exact_faults exact_faults;

/* From the sites of a network of one block, whose outputs are a row's bits. Call it before
 * network_finish(); it keeps nothing of the network.
 * Errors: ARGUMENT if no shot has that many faults; UNSUPPORTED past EXACT_MAX_TABLE_BYTES; MEMORY.
 */
prism_status exact_faults_create(const network *net, uint64_t faults, exact_faults **made);
/* `stream` is the one that it last ran on, or NULL. NULL is ignored. */
void exact_faults_destroy(exact_faults *faults, gpu_stream *stream);

typedef struct exact_totals {
    uint64_t sites;
    double probability; /* that exactly k fire */
    double cpu_seconds; /* an estimate, for one shot on one thread */
    uint64_t gpu_bytes;
} exact_totals;

const exact_totals *exact_faults_totals(const exact_faults *faults);

/* Each XORs its shots' faults into the rows, with the same bits on either device. The GPU's call
 * uploads the tables if they are not there yet, and does not wait. */
void exact_faults_on_cpu(const exact_faults *faults, thread_team *team, uint64_t seed,
                         const shot_rows *rows);
prism_status exact_faults_on_gpu(exact_faults *faults, gpu_stream *stream, uint64_t seed,
                                 const shot_rows *rows);

/* Frees the tables on the GPU. */
void exact_faults_leave_gpu(exact_faults *faults, gpu_stream *stream);

#endif
