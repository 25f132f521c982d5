/* Groups the gates of one pass into blocks, each of which becomes a step. */
#ifndef BACKENDS_STATEVECTOR_BLOCK_SEARCH_H
#define BACKENDS_STATEVECTOR_BLOCK_SEARCH_H

#include "backends/statevector/cones.h"
#include "backends/statevector/plan.h"

typedef struct block_rules {
    const machine_model *machine;
    uint64_t tile;      /* wires */
    uint32_t selectors; /* the most per step: each doubles the matrices to compute */
    uint32_t beam;
} block_rules;

typedef enum gate_role { ROLE_WAITS, ROLE_IN_MATRIX, ROLE_BEFORE_MATRIX } gate_role;

/* A gate that the next block could reach. */
typedef struct block_member {
    pending_gate gate;
    uint32_t place; /* among the pass's gates */
    gate_role role;
    uint64_t cone;
    uint64_t read; /* the wires that a matrix must read, to hold it and those it follows */
} block_member;

typedef struct block {
    uint64_t targets, selectors; /* wires */
    prism_controls controls;
    bool alone; /* one gate that fits no block; the diagonals before it need their own step */
    uint32_t weight;
    ARRAY_OF(block_member) members; /* in program order */
} block;

/* Chooses the next block from `gates`, which can all run on the tile, and sets every member's role.
 * Diagonals wait until a gate needs them or they are free; if only they remain, the weight is 0. */
prism_status block_choose(const block_rules *rules, const gate_queue *queue,
                          const pending_gate *gates, size_t count, block *chosen);

/* Removes the block's gates. Returns how many: the rest keep their order, and move up that far. */
size_t block_remove(const block *chosen, pending_gate *gates);

#endif
