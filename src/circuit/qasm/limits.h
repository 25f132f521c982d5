/* What the OpenQASM reader refuses, beside the sizes in circuit.h and source.h. */
#ifndef CIRCUIT_QASM_LIMITS_H
#define CIRCUIT_QASM_LIMITS_H

enum {
    QASM_MAX_INCLUDES = 1000,
    QASM_MAX_INCLUDE_DEPTH = 16,
    QASM_MAX_EXPRESSION_DEPTH = 256,
    QASM_MAX_GATE_DEPTH = 1000,
    QASM_MAX_CONDITION_DIGITS = 100000,
    QASM_MAX_INSTRUCTIONS = 100000000,
    QASM_MAX_STEPS = 1000000000 /* see expansion_cost */
};

#endif
