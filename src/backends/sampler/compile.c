/* Compiling a circuit into a public sampler. */
#include "backends/sampler/dense/compile.h"
#include "backends/sampler/reference.h"
#include "backends/sampler/sampler_front.h"
#include "circuit/lowering.h"
#include "support/clock.h"
#include "support/error.h"

#include <inttypes.h>

static prism_status check_options(const prism_circuit *circuit,
                                  const prism_compile_options *options) {
    if ((unsigned)options->record > PRISM_SAMPLE_EVERYTHING) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%d is not a kind of record", (int)options->record);
    }
    if ((unsigned)options->reference_kind > PRISM_REFERENCE_GIVEN) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%d is not a kind of reference",
                    (int)options->reference_kind);
    }
    if (options->sweep_bits > 0) {
        REQUIRE_POINTER(options->sweep);
    }
    if (options->faults > 0 && !options->exact_faults) {
        return FAIL(PRISM_ERROR_ARGUMENT,
                    "a number of faults is given, but exact_faults is not set");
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

/* Marks the DISCARDs among the detectors from `*detector` on, and tells whether there are any. */
static bool mark_discards(const prism_circuit *circuit, const instruction *step,
                          const instruction *end, uint64_t *detector, uint8_t *marks) {
    bool any = false;
    for (; step < end; step++) {
        if (step->op == OP_DETECTOR) {
            if (step->discards) {
                marks[*detector / 8] |= 1U << *detector % 8;
                any = true;
            }
            ++*detector;
        } else if (step->op == OP_REPEAT) {
            const circuit_block *loop = instruction_block(circuit, step);
            const uint64_t after = *detector + loop->repetitions * loop->body.detectors;
            while (*detector < after &&
                   mark_discards(circuit, step + 1, step + 1 + loop->length, detector, marks)) {
                any = true;
            }
            *detector = after;
            step += loop->length;
        }
    }
    return any;
}

static prism_status find_discards(const prism_circuit *circuit, uint8_t **marks) {
    const instruction *steps = circuit->instructions.items;
    uint64_t detector = 0;
    TRY(ALLOCATE(marks, circuit->totals.detectors / 8 + 1));
    if (!steps ||
        !mark_discards(circuit, steps, steps + circuit->instructions.count, &detector, *marks)) {
        free(*marks);
        *marks = NULL;
    }
    return PRISM_OK;
}

static prism_status plan_clifford(const prism_circuit *circuit,
                                  const prism_compile_options *options, sampler_parts *parts) {
    swept_circuit swept = {0};
    prism_status status = network_from_circuit(circuit, options, &swept);
    if (status == PRISM_OK) {
        status = network_finish(swept.net, LAYOUT_SLOTS, &parts->plan);
    }
    parts->qubits = swept.qubits;
    swept_circuit_free(&swept);
    return status;
}

static prism_status plan_rows(prism_context *context, const prism_circuit *circuit,
                              const prism_compile_options *options, dense_budget *budget,
                              sampler_parts *parts) {
    compiled_rows made;
    prism_status status = compile_rows(context, circuit, options, budget, &made);
    parts->qubits = made.qubits;
    parts->reference = (const uint8_t *)made.reference;
    parts->rows = (row_stages){.outputs = (uint32_t)record_length(circuit, options->record),
                               .reference = made.reference,
                               .faults = options->faults,
                               .dense = made.dense};
    if (status == PRISM_OK && options->exact_faults) {
        status = exact_faults_create(made.rows.net, options->faults, &parts->rows.exact);
    }
    if (status == PRISM_OK) {
        status = network_finish(made.rows.net, made.rows.layout, &parts->plan);
    }
    network_destroy(made.rows.net);
    return status;
}

static prism_status make_parts(prism_context *context, const prism_circuit *circuit,
                               const prism_compile_options *options, dense_budget *budget,
                               sampler_parts *parts, uint64_t **reference) {
    TRY(check_options(circuit, options));
    if (shots_need_rows(circuit, options)) {
        TRY(plan_rows(context, circuit, options, budget, parts));
    } else {
        TRY(plan_clifford(circuit, options, parts));
        TRY(reference_make(context, circuit, options, reference));
        parts->reference = (const uint8_t *)*reference;
    }
    if (options->record == PRISM_SAMPLE_MEASUREMENTS) {
        return PRISM_OK;
    }
    parts->num_observables = circuit->num_observables;
    parts->num_measurements =
        options->record == PRISM_SAMPLE_EVERYTHING ? circuit->totals.measurements : 0;
    return find_discards(circuit, &parts->always_postselected);
}

static prism_status compile(prism_context *context, const prism_circuit *circuit,
                            const prism_compile_options *options, dense_budget *budget,
                            prism_sampler **sampler) {
    sampler_parts parts = {.started = clock_seconds()};
    prism_circuit *lowered = NULL;
    uint64_t *reference = NULL;
    TRY(circuit->format == PRISM_FORMAT_STIM ? PRISM_OK : circuit_lower(circuit, &lowered, NULL));
    prism_status status =
        make_parts(context, lowered ? lowered : circuit, options, budget, &parts, &reference);
    if (status == PRISM_OK) {
        status = sampler_from_parts(context, parts, sampler);
    } else {
        sampler_parts_free(&parts);
    }
    free(reference);
    prism_circuit_destroy(lowered);
    return status;
}

prism_status sampler_compile_within(prism_context *context, const prism_circuit *circuit,
                                    dense_budget *budget, prism_sampler **sampler) {
    *sampler = NULL;
    return compile(context, circuit, &(prism_compile_options){0}, budget, sampler);
}

prism_status prism_sampler_compile(prism_context *context, const prism_circuit *circuit,
                                   const prism_compile_options *options, prism_sampler **sampler) {
    REQUIRE_POINTER(sampler);
    *sampler = NULL;
    REQUIRE_POINTER(circuit);
    const prism_compile_options chosen = options ? *options : (prism_compile_options){0};
    prism_context *own = NULL;
    if (!context) {
        TRY(prism_context_create(NULL, 0, &own));
    }
    const prism_status status = compile(context ? context : own, circuit, &chosen, NULL, sampler);
    prism_context_release(own);
    return status;
}
