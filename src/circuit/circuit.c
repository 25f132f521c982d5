#include "circuit/circuit.h"

#include "circuit/noise.h"
#include "support/error.h"

circuit_totals instruction_totals(const instruction *step) {
    const uint32_t count = step->num_targets;
    circuit_totals totals = {.operations = 1 + (uint64_t)count};
    switch ((opcode)step->op) {
    case OP_GATE:
        totals.gates = count / gate_num_qubits(step->gate);
        break;
    case OP_PRODUCT_PHASE:
        totals.gates = 1;
        break;
    case OP_ROTATION:
        totals.gates = totals.rotations = 1;
        break;
    case OP_EXPECTATION:
        totals.expectations = 1;
        break;
    case OP_FEEDBACK:
    case OP_SWEEP:
        totals.gates = count / 2;
        break;
    case OP_RESET:
        totals.resets = count;
        break;
    case OP_MEASURE:
    case OP_RECORD:
    case OP_RECORD_RESET:
    case OP_RECORD_PRODUCT:
        totals.measurements = step->op == OP_MEASURE || step->op == OP_RECORD_PRODUCT ? 1 : count;
        totals.resets = step->op == OP_RECORD_RESET ? count : 0;
        totals.noise_sites = step->num_arguments ? totals.measurements : 0;
        break;
    case OP_NOISE:
        totals.noise_sites = count / channel_num_qubits(step->channel);
        totals.measurements = channel_is_heralded(step->channel) ? count : 0;
        break;
    case OP_ERROR:
    case OP_ELSE_ERROR:
        totals.noise_sites = 1;
        break;
    case OP_DETECTOR:
        totals.detectors = 1;
        break;
    case OP_IF:
    case OP_ASSIGN:
    case OP_JUMP:
    case OP_REPEAT:
    case OP_OBSERVABLE:
    case OP_OBSERVABLE_PAULI:
        break;
    }
    return totals;
}

prism_status circuit_push(prism_circuit *circuit, const instruction *step) {
    TRY(ARRAY_PUSH(&circuit->instructions, *step));
    const circuit_totals more = instruction_totals(step);
    totals_add(&circuit->totals, &more, 1);
    return PRISM_OK;
}

prism_status circuit_append(prism_circuit *circuit, instruction step, const uint32_t *targets,
                            const double *arguments) {
    if (step.num_targets > UINT32_MAX - circuit->targets.count ||
        step.num_arguments > UINT32_MAX - circuit->arguments.count) {
        return FAIL(PRISM_ERROR_UNSUPPORTED, "the circuit has 2^32 or more targets or arguments");
    }
    TRY(ARRAY_RESERVE(&circuit->targets, step.num_targets));
    TRY(ARRAY_RESERVE(&circuit->arguments, step.num_arguments));
    step.first_target = (uint32_t)circuit->targets.count;
    step.first_argument = (uint32_t)circuit->arguments.count;
    TRY(circuit_push(circuit, &step));
    for (uint32_t i = 0; i < step.num_targets; i++) {
        circuit->targets.items[circuit->targets.count++] = targets[i];
    }
    for (uint32_t i = 0; i < step.num_arguments; i++) {
        circuit->arguments.items[circuit->arguments.count++] = arguments[i];
    }
    return PRISM_OK;
}

uint64_t clbits_read(const uint64_t *bits, uint32_t first, uint32_t count) {
    const uint32_t shift = first % 64;
    uint64_t value = bits[first / 64] >> shift;
    if (shift != 0 && shift + count > 64) {
        value |= bits[first / 64 + 1] << (64 - shift);
    }
    return count < 64 ? value & ((UINT64_C(1) << count) - 1) : value;
}

bool condition_holds(const prism_circuit *circuit, const circuit_condition *condition,
                     const uint64_t *clbits) {
    const uint32_t num_words = (condition->num_clbits + 63) / 64;
    if (condition->num_words > num_words) {
        return false;
    }
    for (uint32_t word = 0; word < num_words; word++) {
        const uint32_t left = condition->num_clbits - 64 * word;
        const uint64_t wanted =
            word < condition->num_words ? circuit->words.items[condition->first_word + word] : 0;
        if (clbits_read(clbits, condition->first_clbit + 64 * word, left < 64 ? left : 64) !=
            wanted) {
            return false;
        }
    }
    return true;
}

static void free_registers(register_list *registers) {
    for (size_t i = 0; i < registers->count; i++) {
        free((char *)registers->items[i].name);
    }
    free(registers->items);
}

void prism_circuit_destroy(prism_circuit *circuit) {
    if (!circuit) {
        return;
    }
    free_registers(&circuit->quantum_registers);
    free_registers(&circuit->classical_registers);
    for (size_t i = 0; i < circuit->sources.count; i++) {
        free(circuit->sources.items[i]);
    }
    free((void *)circuit->sources.items);
    free(circuit->instructions.items);
    free(circuit->targets.items);
    free(circuit->terms.items);
    free(circuit->arguments.items);
    free(circuit->blocks.items);
    free(circuit->words.items);
    free(circuit->classical_terms.items);
    free(circuit);
}

uint32_t prism_circuit_num_qubits(const prism_circuit *circuit) {
    return circuit->num_qubits;
}

uint32_t prism_circuit_num_clbits(const prism_circuit *circuit) {
    return circuit->num_clbits;
}

const prism_register *prism_circuit_quantum_registers(const prism_circuit *circuit, size_t *count) {
    *count = circuit->quantum_registers.count;
    return circuit->quantum_registers.items;
}

const prism_register *prism_circuit_classical_registers(const prism_circuit *circuit,
                                                        size_t *count) {
    *count = circuit->classical_registers.count;
    return circuit->classical_registers.items;
}

size_t prism_circuit_num_instructions(const prism_circuit *circuit) {
    return circuit->instructions.count;
}

size_t prism_circuit_num_gates(const prism_circuit *circuit) {
    return circuit->totals.gates;
}

size_t prism_circuit_num_measurements(const prism_circuit *circuit) {
    return circuit->totals.measurements;
}

prism_circuit_format prism_circuit_get_format(const prism_circuit *circuit) {
    return circuit->format;
}

uint64_t prism_circuit_num_detectors(const prism_circuit *circuit) {
    return circuit->totals.detectors;
}

uint64_t prism_circuit_num_expectations(const prism_circuit *circuit) {
    return circuit->totals.expectations;
}

bool prism_circuit_has_discards(const prism_circuit *circuit) {
    for (size_t i = 0; i < circuit->instructions.count; i++) {
        const instruction *step = &circuit->instructions.items[i];
        if (step->op == OP_DETECTOR && step->discards) {
            return true;
        }
    }
    return false;
}

uint32_t prism_circuit_num_observables(const prism_circuit *circuit) {
    return circuit->num_observables;
}

uint32_t prism_circuit_num_sweep_bits(const prism_circuit *circuit) {
    return circuit->num_sweep_bits;
}
