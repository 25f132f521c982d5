/* A walk through a circuit in the order that it runs, with every REPEAT unrolled:
 *
 *     circuit_cursor cursor;
 *     cursor_start(&cursor, circuit);
 *     for (const instruction *step; (step = cursor_next(&cursor));) { ... }
 *
 * A cursor owns nothing, and a copy of it goes on from the same place. */
#ifndef CIRCUIT_CURSOR_H
#define CIRCUIT_CURSOR_H

#include "circuit/circuit.h"

typedef struct cursor_loop {
    size_t first, end;
    uint64_t repetitions_left; /* after the one that is running */
} cursor_loop;

typedef struct circuit_cursor {
    const prism_circuit *circuit;
    size_t next;
    uint32_t depth;
    cursor_loop loops[CIRCUIT_MAX_REPEAT_DEPTH + 1]; /* the first is the whole circuit */
} circuit_cursor;

void cursor_start(circuit_cursor *cursor, const prism_circuit *circuit);

/* NULL at the end. Never an OP_REPEAT. After an OP_IF comes its block, unless that is skipped. */
const instruction *cursor_next(circuit_cursor *cursor);

/* `step` is the OP_IF that cursor_next() has just returned. */
static inline void cursor_skip_block(circuit_cursor *cursor, const instruction *step) {
    cursor->next += instruction_block(cursor->circuit, step)->length;
}

#endif
