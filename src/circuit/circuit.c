#include "circuit/circuit.h"

#include "support/error.h"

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
    TRY(ARRAY_PUSH(&circuit->instructions, step));
    for (uint32_t i = 0; i < step.num_targets; i++) {
        circuit->targets.items[circuit->targets.count++] = targets[i];
    }
    for (uint32_t i = 0; i < step.num_arguments; i++) {
        circuit->arguments.items[circuit->arguments.count++] = arguments[i];
    }
    circuit->num_gates += step.op == OP_GATE;
    circuit->num_measurements += step.op == OP_MEASURE;
    return PRISM_OK;
}

/* `count` (1 to 64) bits, from bit `first` on. */
static uint64_t read_bits(const uint64_t *bits, uint32_t first, uint32_t count) {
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
        if (read_bits(clbits, condition->first_clbit + 64 * word, left < 64 ? left : 64) !=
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
    free(circuit->arguments.items);
    free(circuit->blocks.items);
    free(circuit->words.items);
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
    return circuit->num_gates;
}

size_t prism_circuit_num_measurements(const prism_circuit *circuit) {
    return circuit->num_measurements;
}
