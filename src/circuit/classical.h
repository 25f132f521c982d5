/* Evaluating a circuit's classical expressions, which are integers of any width. */
#ifndef CIRCUIT_CLASSICAL_H
#define CIRCUIT_CLASSICAL_H

#include "circuit/circuit.h"

/* Wider operands are refused by the reader. */
enum { CLASSICAL_MAX_PRODUCT_BITS = 4096, CLASSICAL_MAX_QUOTIENT_BITS = 126 };

/* In both, `step` is an OP_IF or an OP_ASSIGN, bit b is bit b % 64 of bits[b / 64], and `scratch`
 * has the circuit's `scratch_words`. Errors: UNSUPPORTED, by line, for a division by zero. */

prism_status classical_test(const prism_circuit *circuit, const instruction *step,
                            const uint64_t *bits, uint64_t *scratch, bool *holds);

/* Leaves the value at the start of `scratch`, with at least as many bits as are assigned. */
prism_status classical_evaluate(const prism_circuit *circuit, const instruction *step,
                                const uint64_t *bits, uint64_t *scratch);

/* Whether an OP_JUMP starts another turn of a loop. */
static inline bool jump_goes_back(const prism_circuit *circuit, const instruction *jump) {
    return circuit->instructions.items + jump->destination <= jump;
}

/* Counts one such turn of a shot. Errors: UNSUPPORTED, by line, past CIRCUIT_MAX_LOOP_TURNS. */
prism_status classical_count_turn(const prism_circuit *circuit, const instruction *jump,
                                  uint32_t *turns);

#endif
