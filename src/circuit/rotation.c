#include "circuit/rotation.h"

#include "circuit/stim/reader.h"
#include "support/error.h"

#include <math.h>

/* Rotations take more room than their text. This leaves room for all the rest of a text. */
static const size_t most_terms = (size_t)UINT32_MAX - SOURCE_MAX_BYTES;

static prism_status push_quarter_turns(prism_circuit *circuit, instruction step, int quarters) {
    if (quarters == 0) {
        circuit->terms.count = step.first_target;
        return PRISM_OK;
    }
    step.op = OP_PRODUCT_PHASE;
    step.inverted = quarters == -1;
    TRY(circuit_push(circuit, &step));
    if (abs(quarters) == 1) {
        return PRISM_OK;
    }
    TRY(ARRAY_RESERVE(&circuit->terms, step.num_targets));
    for (uint32_t i = 0; i < step.num_targets; i++) {
        circuit->terms.items[circuit->terms.count++] = circuit->terms.items[step.first_target + i];
    }
    step.first_target += step.num_targets;
    return circuit_push(circuit, &step);
}

prism_status rotation_push(prism_circuit *circuit, const instruction *origin, size_t first,
                           double half_turns) {
    if (circuit->terms.count > most_terms) {
        return FAIL(PRISM_ERROR_UNSUPPORTED, "%s:%u: the circuit has too many rotations",
                    instruction_source(circuit, origin), origin->line);
    }
    instruction step = {.source = origin->source,
                        .line = origin->line,
                        .first_target = (uint32_t)first,
                        .num_targets = (uint32_t)(circuit->terms.count - first)};
    /* remainder() never rounds. */
    const double angle = step.num_targets ? remainder(half_turns, 2) : 0;
    if (remainder(angle, 0.5) == 0) {
        return push_quarter_turns(circuit, step, (int)(2 * angle));
    }
    step.op = OP_ROTATION;
    step.spelling = origin->spelling;
    step.first_argument = (uint32_t)circuit->arguments.count;
    step.num_arguments = 1;
    TRY(ARRAY_PUSH(&circuit->arguments, angle));
    return circuit_push(circuit, &step);
}

/* Each control C contributes a factor (1 - C) / 2 to the exponent. Multiplied out, that is a sum of
 * commuting products, one for each subset of the controls. */
prism_status rotation_append(prism_circuit *circuit, const instruction *origin,
                             const controlled_axis *axis, double half_turns) {
    const uint32_t subsets = 1U << axis->num_controls;
    const double share = half_turns / subsets;
    for (uint32_t subset = 0; subset < subsets; subset++) {
        const size_t first = circuit->terms.count;
        for (uint32_t i = 0; i < axis->num_controls + axis->num_factors; i++) {
            if (i >= axis->num_controls || subset >> i & 1) {
                TRY(ARRAY_PUSH(&circuit->terms, axis->terms[i]));
            }
        }
        TRY(rotation_push(circuit, origin, first, __builtin_parity(subset) ? -share : share));
    }
    return PRISM_OK;
}

const char *rotation_name(const instruction *step) {
    return step->spelling < GATE_COUNT ? gate_table[step->spelling].name
                                       : stim_spelling_name(step->spelling);
}
