#include "backends/sampler/reference.h"

#include "backends/sampler/noiseless.h"
#include "kernels/bits.h"
#include "support/error.h"

uint64_t reference_length(const prism_circuit *circuit, prism_record_kind record) {
    return record == PRISM_SAMPLE_MEASUREMENTS
               ? circuit->totals.measurements
               : circuit->totals.detectors + circuit->num_observables;
}

uint64_t record_length(const prism_circuit *circuit, prism_record_kind record) {
    return reference_length(circuit, record) +
           (record == PRISM_SAMPLE_EVERYTHING ? circuit->totals.measurements : 0);
}

/* ---- Parities of a record ---- */

typedef struct parity_walk {
    const prism_circuit *circuit;
    const uint64_t *record;
    uint64_t *parities;
    uint64_t measurements, detectors; /* so far */
} parity_walk;

static void add_parity(parity_walk *walk, const instruction *step, uint64_t output) {
    const uint32_t *lookbacks = instruction_targets(walk->circuit, step);
    for (uint32_t i = 0; i < step->num_targets; i++) {
        const uint64_t entry = walk->measurements - lookbacks[i];
        walk->parities[output / 64] ^= (uint64_t)bit_at(walk->record[entry / 64], entry % 64)
                                       << output % 64;
    }
}

static void walk_block(parity_walk *walk, const instruction *step, const instruction *end) {
    for (; step < end; step++) {
        if (step->op == OP_REPEAT) {
            const circuit_block *loop = instruction_block(walk->circuit, step);
            /* Without new entries or detectors, each repetition undoes the one before. */
            const bool advances = loop->body.measurements > 0 || loop->body.detectors > 0;
            for (uint64_t left = advances ? loop->repetitions : loop->repetitions % 2; left > 0;
                 left--) {
                walk_block(walk, step + 1, step + 1 + loop->length);
            }
            step += loop->length;
        } else if (step->op == OP_DETECTOR) {
            add_parity(walk, step, walk->detectors++);
        } else if (step->op == OP_OBSERVABLE) {
            add_parity(walk, step, walk->circuit->totals.detectors + step->observable);
        } else {
            walk->measurements += instruction_totals(step).measurements;
        }
    }
}

static prism_status refuse_pauli_targets(const prism_circuit *circuit) {
    for (size_t i = 0; i < circuit->instructions.count; i++) {
        const instruction *step = &circuit->instructions.items[i];
        if (step->op == OP_OBSERVABLE_PAULI && step->num_targets > 0) {
            return FAIL(PRISM_ERROR_UNSUPPORTED,
                        "%s:%u: observable %u includes a Pauli target, which is not measured and "
                        "so has no raw parity; use the noiseless reference",
                        instruction_source(circuit, step), step->line, step->observable);
        }
    }
    return PRISM_OK;
}

/* ---- The reference ---- */

static prism_status add_noiseless_run(prism_context *context, const prism_circuit *circuit,
                                      const prism_compile_options *options, uint64_t *bits) {
    const bool raw = options->reference_kind != PRISM_REFERENCE_NOISELESS;
    TRY(raw ? refuse_pauli_targets(circuit) : PRISM_OK);
    uint64_t *record = NULL;
    const prism_status status = noiseless_record(context, circuit, &record);
    if (status == PRISM_OK && raw && circuit->instructions.count > 0) {
        const instruction *steps = circuit->instructions.items;
        walk_block(&(parity_walk){.circuit = circuit, .record = record, .parities = bits}, steps,
                   steps + circuit->instructions.count);
    }
    const uint64_t first = reference_length(circuit, options->record);
    const uint64_t end = status == PRISM_OK ? record_length(circuit, options->record) : 0;
    for (uint64_t bit = first; bit < end; bit++) {
        bits[bit / 64] |= (uint64_t)bit_at(record[(bit - first) / 64], (bit - first) % 64)
                          << bit % 64;
    }
    free(record);
    return status;
}

prism_status reference_make(prism_context *context, const prism_circuit *circuit,
                            const prism_compile_options *options, uint64_t **bits) {
    *bits = NULL;
    const bool of_measurements = options->record == PRISM_SAMPLE_MEASUREMENTS;
    if (options->reference_kind == PRISM_REFERENCE_NOISELESS &&
        options->record != PRISM_SAMPLE_EVERYTHING) {
        return of_measurements ? noiseless_record(context, circuit, bits) : PRISM_OK;
    }
    TRY(ALLOCATE(bits, record_length(circuit, options->record) / 64 + 1));
    if (options->reference_bits > 0) {
        memcpy(*bits, options->reference, (options->reference_bits + 7) / 8);
        (*bits)[options->reference_bits / 64] &= low_mask(options->reference_bits % 64);
    }
    return of_measurements ? PRISM_OK : add_noiseless_run(context, circuit, options, *bits);
}
