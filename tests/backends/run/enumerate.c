#include "backends/run/enumerate.h"

#include "circuit/circuit.h"

#include <complex.h>

enum { SIZE = 1 << ENUMERATE_MAX_QUBITS };

/* The amplitudes are never normalised, so their norm is the branch's probability. */
typedef struct branch {
    double complex amplitudes[SIZE];
    uint64_t clbits;
} branch;

static double probability(const branch *state) {
    double sum = 0;
    for (unsigned i = 0; i < SIZE; i++) {
        sum += creal(state->amplitudes[i] * conj(state->amplitudes[i]));
    }
    return sum;
}

static branch after_gate(const branch *state, const prism_circuit *circuit,
                         const instruction *step) {
    const gate_info *gate = &gate_table[step->gate];
    const uint32_t *qubits = instruction_targets(circuit, step);
    prism_complex matrix[GATE_MAX_ENTRIES];
    gate_matrix(step->gate, instruction_arguments(circuit, step), matrix);
    unsigned controls = 0;
    for (unsigned j = 0; j < gate->num_controls; j++) {
        controls |= 1U << qubits[j];
    }
    branch next = *state;
    for (unsigned i = 0; i < SIZE; i++) {
        if ((i & controls) != controls) {
            continue;
        }
        next.amplitudes[i] = 0;
        for (unsigned column = 0; column < 1U << gate->num_targets; column++) {
            unsigned row = 0, from = i;
            for (unsigned j = 0; j < gate->num_targets; j++) {
                const uint32_t qubit = qubits[gate->num_controls + j];
                row |= (i >> qubit & 1) << j;
                from = (from & ~(1U << qubit)) | (column >> j & 1) << qubit;
            }
            const prism_complex entry = matrix[row << gate->num_targets | column];
            next.amplitudes[i] += (entry.re + I * entry.im) * state->amplitudes[from];
        }
    }
    return next;
}

static branch after_outcome(const branch *state, const instruction *step, const uint32_t *targets,
                            unsigned outcome) {
    branch next = {.clbits = state->clbits};
    for (unsigned i = 0; i < SIZE; i++) {
        if ((i >> targets[0] & 1) == outcome) {
            next.amplitudes[step->op == OP_RESET ? i & ~(1U << targets[0]) : i] =
                state->amplitudes[i];
        }
    }
    if (step->op == OP_MEASURE) {
        next.clbits = (next.clbits & ~(1U << targets[1])) | outcome << targets[1];
    }
    return next;
}

static void follow(const prism_circuit *circuit, size_t at, branch state, double *probabilities) {
    if (probability(&state) < 1e-25) {
        return;
    }
    for (; at < circuit->instructions.count; at++) {
        const instruction *step = &circuit->instructions.items[at];
        if (step->op == OP_GATE) {
            state = after_gate(&state, circuit, step);
        } else if (step->op == OP_IF) {
            const circuit_block *block = instruction_block(circuit, step);
            at += condition_holds(circuit, &block->condition, &state.clbits) ? 0 : block->length;
        } else {
            const uint32_t *targets = instruction_targets(circuit, step);
            follow(circuit, at + 1, after_outcome(&state, step, targets, 0), probabilities);
            follow(circuit, at + 1, after_outcome(&state, step, targets, 1), probabilities);
            return;
        }
    }
    probabilities[state.clbits] += probability(&state);
}

void enumerate_outcomes(const prism_circuit *circuit,
                        double probabilities[1 << ENUMERATE_MAX_CLBITS]) {
    follow(circuit, 0, (branch){.amplitudes = {1}}, probabilities);
}
