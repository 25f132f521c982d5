#include "backends/run/tableau_program.h"

#include "circuit/rotation.h"
#include "circuit/used_qubits.h"
#include "support/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* An operation takes nanoseconds at the least, so these are hours and days. */
#define MAX_OPERATIONS_PER_SHOT 0x1p40
#define MAX_OPERATIONS 0x1p44
#define MAX_RECORD_LENGTH (UINT64_C(1) << 31)
enum { OPERATIONS_TO_START_A_SHOT = 16 };

static prism_status check_size(const prism_circuit *circuit, uint64_t shots) {
    const char *name = circuit->sources.items[0];
    const double operations = (double)circuit->totals.operations;
    if (circuit->totals.measurements > MAX_RECORD_LENGTH) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "%s: a shot has %" PRIu64 " measurements, and the limit is 2^31", name,
                    circuit->totals.measurements);
    }
    if (operations > MAX_OPERATIONS_PER_SHOT) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "%s: a shot has %.3g operations, and the limit is 2^40", name, operations);
    }
    const double most_shots = MAX_OPERATIONS / (operations + OPERATIONS_TO_START_A_SHOT);
    if ((double)shots > most_shots) {
        return FAIL(
            PRISM_ERROR_UNSUPPORTED,
            "%s: %" PRIu64 " shots are too many for the stabilizer backend, which runs "
            "each one; the limit for this circuit is %" PRIu64 "%s",
            name, shots, (uint64_t)most_shots,
            circuit->format == PRISM_FORMAT_STIM ? "" : ", and the statevector backend has none");
    }
    return PRISM_OK;
}

/* ---- Gates ---- */

static bool find_form(const prism_circuit *circuit, const instruction *step, clifford_form *form) {
    if (step->op != OP_GATE) {
        return step->op != OP_ROTATION && step->op != OP_EXPECTATION;
    }
    return clifford_form_of_gate(step->gate, instruction_arguments(circuit, step), form);
}

static prism_status refuse_gate(const prism_circuit *circuit, const instruction *step) {
    if (step->op == OP_EXPECTATION) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "%s:%u: 'EXP_VAL' needs the sampler, so the stabilizer backend cannot run it",
                    instruction_source(circuit, step), step->line);
    }
    /* A rotation's angle is no longer the one that was written. */
    const bool is_rotation = step->op == OP_ROTATION;
    char angles[GATE_MAX_PARAMETERS * 32] = "";
    for (uint32_t i = 0; !is_rotation && i < step->num_arguments; i++) {
        const size_t used = strlen(angles);
        (void)snprintf(angles + used, sizeof angles - used, "%s%.15g%s", i ? ", " : "(",
                       instruction_arguments(circuit, step)[i],
                       i + 1 == step->num_arguments ? ")" : "");
    }
    return FAIL(PRISM_ERROR_UNSUPPORTED,
                "%s:%u: '%s%s' is not a Clifford gate, so the stabilizer backend cannot run it",
                instruction_source(circuit, step), step->line,
                is_rotation ? rotation_name(step) : gate_table[step->gate].name, angles);
}

static prism_status find_forms(tableau_program *program) {
    const prism_circuit *circuit = &program->circuit;
    TRY(ALLOCATE(&program->forms, circuit->instructions.count));
    for (size_t i = 0; i < circuit->instructions.count; i++) {
        if (!find_form(circuit, &circuit->instructions.items[i], &program->forms[i])) {
            return refuse_gate(circuit, &circuit->instructions.items[i]);
        }
    }
    return PRISM_OK;
}

/* ---- Unused qubits ---- */

static prism_status renumber_qubits(tableau_program *program, const uint32_t *rank_of) {
    const prism_circuit original = program->circuit;
    prism_circuit *circuit = &program->circuit;
    TRY(ALLOCATE(&program->own_targets, original.targets.count));
    TRY(ALLOCATE(&program->own_terms, original.terms.count));
    circuit->targets.items = program->own_targets;
    circuit->terms.items = program->own_terms;
    for (size_t i = 0; i < original.targets.count; i++) {
        program->own_targets[i] = original.targets.items[i];
    }
    for (size_t i = 0; i < original.terms.count; i++) {
        program->own_terms[i] = original.terms.items[i];
    }
    for (size_t i = 0; i < original.instructions.count; i++) {
        const qubit_places places = places_of_qubits(&original.instructions.items[i]);
        for (size_t at = places.first; at < places.end; at += places.stride) {
            *qubit_at(circuit, places, at) = rank_of[*qubit_at(&original, places, at)];
        }
    }
    return PRISM_OK;
}

static prism_status drop_unused_qubits(tableau_program *program) {
    uint32_t *rank_of = NULL;
    uint32_t used = 0;
    TRY(circuit_rank_qubits(&program->circuit, &rank_of, &used));
    const prism_status status =
        used < program->circuit.num_qubits ? renumber_qubits(program, rank_of) : PRISM_OK;
    program->circuit.num_qubits = used > 0 ? used : 1;
    free(rank_of);
    return status;
}

/* ---- The prefix ---- */

/* Whether an instruction is a gate, or does nothing. Notes one that may entangle. */
static bool is_unitary(const instruction *step, bool *entangled) {
    *entangled |=
        step->op == OP_PRODUCT_PHASE || (step->op == OP_GATE && gate_num_qubits(step->gate) > 1);
    return step->op == OP_GATE || step->op == OP_PRODUCT_PHASE || step->op == OP_REPEAT ||
           step->op == OP_SWEEP || step->op == OP_OBSERVABLE_PAULI;
}

static void find_prefix(tableau_program *program) {
    const prism_circuit *circuit = &program->circuit;
    bool entangled = false;
    while (program->prefix_length < circuit->instructions.count) {
        const instruction *step = &circuit->instructions.items[program->prefix_length];
        const circuit_block *loop = step->op == OP_REPEAT ? instruction_block(circuit, step) : NULL;
        const size_t length = 1 + (loop ? (size_t)loop->length : 0);
        /* In a product state, a reset's outcome leaves no trace. */
        const bool is_plain_reset = step->op == OP_RESET && !entangled;
        for (size_t i = 0; i < length && !is_plain_reset; i++) {
            if (!is_unitary(step + i, &entangled)) {
                return;
            }
        }
        const circuit_totals totals = loop ? loop->body : instruction_totals(step);
        program->prefix_gates +=
            (double)(totals.gates + totals.resets) * (loop ? (double)loop->repetitions : 1);
        program->prefix_length += length;
    }
}

prism_status tableau_program_make(const prism_circuit *circuit, uint64_t shots,
                                  tableau_program *program) {
    *program = (tableau_program){.circuit = *circuit};
    TRY(find_forms(program));
    TRY(check_size(circuit, shots));
    find_prefix(program);
    return drop_unused_qubits(program);
}

void tableau_program_free(tableau_program *program) {
    free(program->own_targets);
    free(program->own_terms);
    free(program->forms);
}
