/* Making and destroying a sampler, and its engines. */
#include "backends/sampler/sampler.h"

#include "backends/sampler/from_circuit.h"
#include "backends/sampler/reference.h"
#include "backends/sampler/sampler_front.h"
#include "support/clock.h"

#include <inttypes.h>
#include <string.h>

/* ---- Masks ---- */

prism_status mask_from_bytes(const uint8_t *bytes, uint64_t bits, uint32_t **mask) {
    *mask = NULL;
    if (!bytes) {
        return PRISM_OK;
    }
    uint32_t *words = NULL;
    TRY(ALLOCATE(&words, words_of_bits(bits) + 1));
    memcpy(words, bytes, bytes_of_bits(bits));
    words[bits / 32] &= (1U << bits % 32) - 1;
    for (size_t i = 0; i < words_of_bits(bits); i++) {
        if (words[i]) {
            *mask = words;
            return PRISM_OK;
        }
    }
    free(words);
    return PRISM_OK;
}

prism_status mask_upload(gpu_stream *stream, const uint32_t *mask, uint64_t bits,
                         gpu_buffer *buffer) {
    const size_t bytes = (words_of_bits(bits) + 1) * sizeof *mask;
    TRY(gpu_buffer_reserve(stream, buffer, bytes));
    return gpu_upload(stream, buffer->memory, mask, bytes);
}

/* ---- Engines ---- */

prism_status sampler_prepare_engine(prism_sampler *sampler) {
    prism_context *context = sampler->context;
    sampler_on_gpu *gpu = &sampler->gpu;
    if (sampler->route.device == PRISM_DEVICE_CPU) {
        return sampler->cpu ? PRISM_OK
                            : cpu_engine_create(sampler->plan, context_isa(context),
                                                context_threads(context), &sampler->cpu);
    }
    if (gpu->engine) {
        return PRISM_OK;
    }
    if (!gpu->stream) {
        TRY(gpu_stream_acquire(context, &gpu->stream));
    }
    if (sampler->reference) {
        TRY(mask_upload(gpu->stream, sampler->reference, sampler->info.num_outputs,
                        &gpu->reference));
    }
    return gpu_engine_create(context, gpu->stream, sampler->plan, &gpu->engine);
}

void sampler_drop_gpu(prism_sampler *sampler) {
    sampler_on_gpu *gpu = &sampler->gpu;
    outflow_destroy(gpu->outflow);
    if (gpu->engine) {
        gpu_engine_destroy(gpu->engine);
    }
    gpu_buffer *buffers[] = {&gpu->reference, &gpu->postselect, &gpu->chunk, &gpu->slots,
                             &gpu->records};
    for (size_t i = 0; i < ARRAY_LENGTH(buffers); i++) {
        gpu_buffer_free(gpu->stream, buffers[i]);
    }
    gpu->outflow = NULL;
    gpu->engine = NULL;
}

/* ---- Life cycle ---- */

void prism_sampler_destroy(prism_sampler *sampler) {
    if (!sampler) {
        return;
    }
    sampler_drop_gpu(sampler);
    gpu_buffer_free(sampler->gpu.stream, &sampler->gpu.handed_out);
    gpu_stream_release(sampler->gpu.stream);
    if (sampler->cpu) {
        cpu_engine_destroy(sampler->cpu);
    }
    team_destroy(sampler->team);
    memory_unmap(sampler->staging, sampler->staging_bytes);
    free(sampler->reference);
    plan_destroy(sampler->plan);
    prism_context_release(sampler->context);
    free(sampler);
}

static prism_status fill_in(prism_sampler *sampler, prism_context *context,
                            const sampler_parts *parts) {
    const plan_totals *totals = plan_get_totals(parts->plan);
    sampler->context = prism_context_retain(context);
    if (!context) {
        TRY(prism_context_create(NULL, 0, &sampler->context));
    }
    TRY(team_create(context_threads(sampler->context), &sampler->team));
    TRY(mask_from_bytes(parts->reference, totals->outputs, &sampler->reference));
    sampler->report.reason = sampler->route.reason;
    sampler->info = (prism_sampler_info){
        .num_detectors = totals->outputs - parts->num_observables - parts->num_errors,
        .num_observables = parts->num_observables,
        .num_errors = parts->num_errors,
        .num_outputs = totals->outputs,
        .fair_bits = totals->fair_bits,
        .mechanisms = totals->mechanisms,
        .weight = totals->weight,
        .faults_per_shot = totals->faults,
        .compile_seconds = clock_seconds() - parts->started,
    };
    return PRISM_OK;
}

prism_status sampler_from_parts(prism_context *context, sampler_parts parts,
                                prism_sampler **sampler) {
    *sampler = NULL;
    prism_sampler *made = NULL;
    if (ALLOCATE(&made, 1) != PRISM_OK) {
        plan_destroy(parts.plan);
        return PRISM_ERROR_MEMORY;
    }
    made->plan = parts.plan;
    const prism_status status = fill_in(made, context, &parts);
    if (status != PRISM_OK) {
        prism_sampler_destroy(made);
        return status;
    }
    *sampler = made;
    return PRISM_OK;
}

const prism_sampler_info *prism_sampler_get_info(const prism_sampler *sampler) {
    return &sampler->info;
}

const prism_sampling_report *prism_sampler_get_report(const prism_sampler *sampler) {
    return &sampler->report;
}

/* ---- Compiling a circuit ---- */

static prism_status check_options(const prism_circuit *circuit,
                                  const prism_compile_options *options) {
    if (circuit->format != PRISM_FORMAT_STIM) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "%s: the sampler takes circuits in Stim's format, not OpenQASM",
                    circuit->sources.items[0]);
    }
    if ((unsigned)options->record > PRISM_SAMPLE_DETECTORS) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%d is not a kind of record", (int)options->record);
    }
    if ((unsigned)options->reference_kind > PRISM_REFERENCE_GIVEN) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%d is not a kind of reference",
                    (int)options->reference_kind);
    }
    if (options->sweep_bits > 0) {
        REQUIRE_POINTER(options->sweep);
    }
    if (options->reference_kind != PRISM_REFERENCE_GIVEN) {
        return options->reference_bits > 0
                   ? FAIL(PRISM_ERROR_ARGUMENT,
                          "a reference is given, but reference_kind is not PRISM_REFERENCE_GIVEN")
                   : PRISM_OK;
    }
    const uint64_t outputs = reference_length(circuit, options->record);
    if (options->reference_bits != outputs) {
        return FAIL(PRISM_ERROR_ARGUMENT,
                    "the reference has %" PRIu64 " bits, and a shot has %" PRIu64,
                    options->reference_bits, outputs);
    }
    if (outputs > 0) {
        REQUIRE_POINTER(options->reference);
    }
    return PRISM_OK;
}

static prism_status compile(prism_context *context, const prism_circuit *circuit,
                            const prism_compile_options *options, prism_sampler **sampler) {
    sampler_parts parts = {.started = clock_seconds()};
    parts.num_observables =
        options->record == PRISM_SAMPLE_DETECTORS ? circuit->num_observables : 0;
    TRY(plan_from_circuit(circuit, options, &parts.plan));
    uint64_t *reference = NULL;
    prism_status status = reference_make(context, circuit, options, &reference);
    if (status == PRISM_OK) {
        parts.reference = (const uint8_t *)reference;
        status = sampler_from_parts(context, parts, sampler);
    } else {
        plan_destroy(parts.plan);
    }
    free(reference);
    return status;
}

prism_status prism_sampler_compile(prism_context *context, const prism_circuit *circuit,
                                   const prism_compile_options *options, prism_sampler **sampler) {
    REQUIRE_POINTER(sampler);
    *sampler = NULL;
    REQUIRE_POINTER(circuit);
    const prism_compile_options chosen = options ? *options : (prism_compile_options){0};
    TRY(check_options(circuit, &chosen));
    prism_context *own = NULL;
    if (!context) {
        TRY(prism_context_create(NULL, 0, &own));
    }
    const prism_status status = compile(context ? context : own, circuit, &chosen, sampler);
    prism_context_release(own);
    return status;
}
