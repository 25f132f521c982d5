#include "circuit/cursor.h"

void cursor_start(circuit_cursor *cursor, const prism_circuit *circuit) {
    cursor->circuit = circuit;
    cursor->next = 0;
    cursor->depth = 0;
    cursor->loops[0] = (cursor_loop){0, circuit->instructions.count, 0};
}

const instruction *cursor_next(circuit_cursor *cursor) {
    for (;;) {
        cursor_loop *loop = &cursor->loops[cursor->depth];
        if (cursor->next < loop->end) {
            const instruction *step = &cursor->circuit->instructions.items[cursor->next++];
            if (step->op != OP_REPEAT) {
                return step;
            }
            const circuit_block *block = instruction_block(cursor->circuit, step);
            cursor->loops[++cursor->depth] =
                (cursor_loop){cursor->next, cursor->next + block->length, block->repetitions - 1};
        } else if (loop->repetitions_left > 0) {
            loop->repetitions_left--;
            cursor->next = loop->first;
        } else if (cursor->depth > 0) {
            cursor->depth--;
        } else {
            return NULL;
        }
    }
}
