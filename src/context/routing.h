/* The one place that decides between CPU and GPU, and says why. */
#ifndef CONTEXT_ROUTING_H
#define CONTEXT_ROUTING_H

#include "context/footprint.h"
#include "prismgpu/context.h"
#include "support/cpu.h"

typedef struct route {
    prism_device device;
    char reason[PRISM_REASON_BYTES];
} route;

/* `cpu_seconds` estimates the whole job on the CPU, so that a short one need not start CUDA. Pass
 * INFINITY when the work is not known yet. Starts the GPU if it chooses it.
 * Errors, in force mode only: NO_GPU; MEMORY, with the need and what is available. */
prism_status route_statevector(prism_context *context, uint32_t qubits, double cpu_seconds,
                               route *decision);
prism_status route_tableau(prism_context *context, uint32_t qubits, double cpu_seconds,
                           route *decision);

typedef struct sampler_job {
    uint64_t shots, rank, weight, outputs;
    double dense_work; /* shots x the amplitudes that one is expected to visit */
    double gpu_bytes;  /* that the sampler does not hold yet */
    double cpu_seconds;
    bool stays_on_gpu; /* its result is left there, so it is routed as in force mode */
} sampler_job;

prism_status route_sampler(prism_context *context, const sampler_job *sampling, route *decision);

/* Refuses a state that was routed to the CPU and does not fit there. Errors: MEMORY. */
prism_status route_check_host_memory(const route *decision, const char *kind, uint32_t qubits,
                                     double bytes);

/* Takes the status of allocating a job that was routed to the GPU. Others may have taken the memory
 * since, and in auto mode the job then goes to the CPU. Any other failure is returned. */
prism_status route_after_allocating(const prism_context *context, prism_status status,
                                    route *decision);

/* PRISM_THREADS, or the cores available. */
unsigned context_threads(const prism_context *context);

/* The best instruction set of this CPU, capped by PRISM_CPU_ISA. */
cpu_isa context_isa(const prism_context *context);

#endif
