/* The circuit as backends see it: one flat list of instructions.
 *
 * An instruction points into shared pools for its targets and real arguments, of which it may have
 * any number. Nesting is by length: an instruction that opens a block is followed by the block's
 * instructions, so skipping or repeating a block is index arithmetic. Gate definitions and whole
 * registers are already expanded, and barriers and delays, which change no result, are dropped. */
#ifndef CIRCUIT_CIRCUIT_H
#define CIRCUIT_CIRCUIT_H

#include "circuit/gate_table.h"
#include "prismgpu/circuit.h"
#include "support/memory.h"

/* An index takes the low 24 bits of a target, which leaves the rest for flags. None is set. */
enum { CIRCUIT_MAX_QUBITS = 1 << 24, CIRCUIT_MAX_CLBITS = 1 << 24 };

typedef enum opcode {
    OP_GATE,    /* targets: distinct qubits, controls first; arguments: its finite parameters */
    OP_MEASURE, /* targets: a qubit, then the classical bit that receives its value */
    OP_RESET,   /* targets: a qubit */
    OP_IF       /* no targets; tests once, then runs or skips the whole of its block */
} opcode;

typedef struct instruction {
    uint8_t op;      /* an opcode */
    uint8_t gate;    /* for OP_GATE, a gate_id */
    uint16_t source; /* index into `sources` */
    uint32_t line;   /* of the statement that it came from, counted from 1 */
    uint32_t first_target, num_targets;
    uint32_t first_argument, num_arguments;
    uint32_t block; /* for OP_IF, index into `blocks` */
} instruction;

/* Classical bits first_clbit .. first_clbit + num_clbits - 1, lowest first, equal a number. The
 * number is in `words`, lowest word first and without leading zero words; it may be too wide for
 * the bits, and then the condition never holds. */
typedef struct circuit_condition {
    uint32_t first_clbit, num_clbits;
    uint32_t first_word, num_words;
} circuit_condition;

typedef struct circuit_block {
    uint32_t length; /* instructions that follow the opening one, inner blocks included; may be 0 */
    circuit_condition condition;
} circuit_block;

typedef ARRAY_OF(prism_register) register_list;

struct prism_circuit {
    uint32_t num_qubits, num_clbits;
    register_list quantum_registers, classical_registers;
    ARRAY_OF(instruction) instructions;
    ARRAY_OF(uint32_t) targets;
    ARRAY_OF(double) arguments;
    ARRAY_OF(circuit_block) blocks;
    ARRAY_OF(uint64_t) words;
    ARRAY_OF(char *) sources; /* names for messages: the circuit's own, then its includes */
    size_t num_gates, num_measurements;
};

static inline const uint32_t *instruction_targets(const prism_circuit *circuit,
                                                  const instruction *step) {
    return step->num_targets ? circuit->targets.items + step->first_target : NULL;
}

static inline const double *instruction_arguments(const prism_circuit *circuit,
                                                  const instruction *step) {
    return step->num_arguments ? circuit->arguments.items + step->first_argument : NULL;
}

static inline const circuit_block *instruction_block(const prism_circuit *circuit,
                                                     const instruction *step) {
    return &circuit->blocks.items[step->block];
}

/* For messages: "%s:%u: ...", instruction_source(circuit, step), step->line */
static inline const char *instruction_source(const prism_circuit *circuit,
                                             const instruction *step) {
    return circuit->sources.items[step->source];
}

/* Classical bit c is bit c % 64 of clbits[c / 64]. */
bool condition_holds(const prism_circuit *circuit, const circuit_condition *condition,
                     const uint64_t *clbits);

/* For readers: copies `step` with its targets and arguments, and fills in where those went. */
prism_status circuit_append(prism_circuit *circuit, instruction step, const uint32_t *targets,
                            const double *arguments);

#endif
