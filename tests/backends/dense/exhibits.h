/* Larger circuits, each of which leans on some part of the planner or the dense kernels. Where the
 * oracle is to replay one, its noise is heralded. The caller frees each text. */
#ifndef TESTS_DENSE_EXHIBITS_H
#define TESTS_DENSE_EXHIBITS_H

#include <stdbool.h>
#include <stdint.h>

/* Has `width` qubits active at once, with every kind of dense operation on them. */
char *wide_circuit(uint32_t width, uint64_t seed);

/* Each round measures a qubit whose chances follow all the earlier outcomes. */
char *branching_circuit(unsigned rounds, double noise);

/* Rotations with `rounds` x 3 measurements and `rounds` detectors between each and the next. */
char *long_circuit(unsigned rounds);

/* A repetition code whose every qubit is overturned in each round. It has no EXP_VAL, so the
 * planner may measure products of outcomes, in any order. */
char *coherent_circuit(uint32_t distance, unsigned rounds);

/* Checks a magic state again and again, under noise that nothing heralds, so that most shots share
 * a few signatures. Some detectors follow from the noise alone, and others from branches. */
char *checking_circuit(unsigned rounds, unsigned checks_per_round, double noise);

/* Turns each qubit by TILT about Y, and then all by TWIST about Z..Z. The last qubit has a heralded
 * flip before the twist, and is measured after it. <X0> and <Y0> come before and after that. */
#define TILT 0.11
#define TWIST 0.3
char *twisted_circuit(uint32_t width);

#endif
