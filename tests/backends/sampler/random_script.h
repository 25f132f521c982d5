/* Seeded random instructions of every kind. */
#ifndef TESTS_SAMPLER_RANDOM_SCRIPT_H
#define TESTS_SAMPLER_RANDOM_SCRIPT_H

#include "script.h"

typedef enum move_kind {
    MOVE_GATE,
    MOVE_PHASE,
    MOVE_RESET,
    MOVE_MEASURE,
    MOVE_CONTROL,
    MOVE_CHANNEL,
    MOVE_HERALD,
    MOVE_CORRELATED,
    MOVE_DETECTOR,
    MOVE_OBSERVABLE,
    MOVE_KINDS
} move_kind;

typedef struct recipe {
    uint64_t seed;
    uint32_t qubits;              /* the script's first ones; at least 2 */
    unsigned weights[MOVE_KINDS]; /* how often each kind is drawn */
    uint64_t reach;               /* the longest lookback */
    /* A probability is 0 or 1 in a share `certain` of the draws, of any size in a share `strong`,
     * and otherwise below `faint`. */
    double certain, strong, faint;
    bool classical; /* the state stays in the Z basis, so that only noise is random */
    bool pauli_observables;
    bool crossing_chains; /* an ELSE may be cut off from its E by a loop, which prevents folding */
} recipe;

/* Every kind of move, and probabilities of every size. */
recipe any_moves(uint64_t seed, uint32_t qubits);

void add_move(script *self, recipe *style, move_kind kind);
void add_moves(script *self, recipe *style, size_t count);

/* Layers of random gates and then their inverses, with `moves` moves after each layer. */
void add_echo(script *self, recipe *style, size_t layers, size_t moves);

/* Measures each of the recipe's qubits, with a detector on it. */
void add_readout(script *self, const recipe *style);

#endif
