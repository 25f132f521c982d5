/* Seeded random qubits, gates and layers. */
#ifndef TESTS_STABILIZER_DRAWS_H
#define TESTS_STABILIZER_DRAWS_H

#include "textbook.h"

uint32_t draw_below(uint64_t *seed, uint64_t bound);
prism_pauli draw_basis(uint64_t *seed);

/* 0 .. n - 1 in order, or shuffled if `seed` is not NULL. The caller frees them. */
uint32_t *all_qubits(uint32_t n, uint64_t *seed);

placed_gate draw_single(uint64_t *seed, uint32_t qubit);
placed_gate draw_pair(uint64_t *seed, uint32_t a, uint32_t b);

/* Writes at most n gates, and returns how many: on each of some random pairs, which cover all
 * qubits, a one-qubit gate and then a two-qubit gate. */
size_t draw_layer(uint64_t *seed, uint32_t n, placed_gate *gates);

/* After so many layers, most rows involve most qubits. */
uint32_t layers_to_scramble(uint32_t n);

prism_status apply_placed(prism_tableau *tableau, const placed_gate *gates, size_t count);

#endif
