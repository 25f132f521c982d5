/* Circuits aimed at how measurements are batched and eliminated. Each starts from |0...0>, but for
 * measure_batches(), and n is not 0. */
#ifndef TESTS_STABILIZER_PATTERNS_H
#define TESTS_STABILIZER_PATTERNS_H

#include "twin.h"

/* Batches of distinct qubits on either side of a panel's size, and then all n, with `layers`
 * before each. */
void measure_batches(twin *self, uint32_t layers);

/* GHZ states of `group` qubits each, all measured: most outcomes are decided within the batch. */
void measure_ghz_groups(twin *self, uint32_t group);

/* Rounds of the largest surface code that fits, with errors between them. */
void run_surface_code(twin *self, uint32_t rounds);

#endif
