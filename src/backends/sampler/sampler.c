/* Making and destroying a sampler, and its engines. */
#include "backends/sampler/sampler.h"

#include "backends/sampler/sampler_front.h"
#include "support/clock.h"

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
        TRY(mask_upload(gpu->stream, sampler->reference, plan_get_totals(sampler->plan)->outputs,
                        &gpu->reference));
    }
    return gpu_engine_create(context, gpu->stream, sampler->plan, &gpu->engine);
}

void sampler_drop_gpu(prism_sampler *sampler) {
    sampler_on_gpu *gpu = &sampler->gpu;
    outflow_destroy(gpu->outflow);
    if (gpu->stream) {
        pipeline_free(&gpu->pipeline, &(workplace){.stream = gpu->stream});
    }
    if (gpu->stream && sampler->rows.exact) {
        exact_faults_leave_gpu(sampler->rows.exact, gpu->stream);
    }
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

void sampler_parts_free(sampler_parts *parts) {
    plan_destroy(parts->plan);
    free(parts->always_postselected);
    free(parts->rows.reference);
    exact_faults_destroy(parts->rows.exact, NULL);
    dense_plan_destroy(parts->rows.dense);
}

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
    pipeline_free(&sampler->pipeline, &(workplace){0});
    sampler_parts_free(&(sampler_parts){.plan = sampler->plan,
                                        .always_postselected = sampler->always_postselected,
                                        .rows = sampler->rows});
    prism_context_release(sampler->context);
    free(sampler);
}

static void describe_stages(const row_stages *stages, prism_sampler_info *info) {
    if (stages->exact) {
        info->faults_per_shot = (double)stages->faults;
        info->noise_sites = exact_faults_totals(stages->exact)->sites;
        info->exact_faults_probability = exact_faults_totals(stages->exact)->probability;
    }
    if (stages->dense) {
        info->num_expectations = stages->dense->program.expectation_count;
        info->peak_active_qubits = stages->dense->peak_active;
        info->dense_operations = stages->dense->operations;
        info->signature_bits = stages->dense->key_bits;
        info->amplitude_visits = stages->dense->visits;
        info->dense_bytes = dense_shot_bytes(stages->dense);
    }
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
    const uint64_t outputs = sampler_needs_rows(sampler) ? parts->rows.outputs : totals->outputs;
    sampler->info = (prism_sampler_info){
        .num_detectors =
            outputs - parts->num_observables - parts->num_errors - parts->num_measurements,
        .num_observables = parts->num_observables,
        .num_errors = parts->num_errors,
        .num_outputs = outputs,
        .fair_bits = totals->fair_bits,
        .mechanisms = totals->mechanisms,
        .weight = totals->weight,
        .faults_per_shot = totals->faults,
        .compile_seconds = clock_seconds() - parts->started,
        .num_measurements = parts->num_measurements,
        .qubits = parts->qubits,
        .always_postselected = parts->always_postselected,
    };
    describe_stages(&parts->rows, &sampler->info);
    return PRISM_OK;
}

prism_status sampler_from_parts(prism_context *context, sampler_parts parts,
                                prism_sampler **sampler) {
    *sampler = NULL;
    prism_sampler *made = NULL;
    if (ALLOCATE(&made, 1) != PRISM_OK) {
        sampler_parts_free(&parts);
        return PRISM_ERROR_MEMORY;
    }
    made->plan = parts.rows.plan = parts.plan;
    made->rows = parts.rows;
    made->always_postselected = parts.always_postselected;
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
