/* A slow and obvious judge: follows both outcomes of every measurement and reset, in order. */
#ifndef TESTS_RUN_ENUMERATE_H
#define TESTS_RUN_ENUMERATE_H

#include "prismgpu/circuit.h"

enum { ENUMERATE_MAX_QUBITS = 6, ENUMERATE_MAX_CLBITS = 6 };

/* Adds the probability of each value of the classical bits. */
void enumerate_outcomes(const prism_circuit *circuit,
                        double probabilities[1 << ENUMERATE_MAX_CLBITS]);

#endif
