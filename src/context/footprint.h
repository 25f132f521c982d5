/* The device memory that each kind of state needs, scratch space included. The figures are doubles
 * so that no number of qubits overflows; past 1019 qubits a statevector's is infinite. */
#ifndef CONTEXT_FOOTPRINT_H
#define CONTEXT_FOOTPRINT_H

#include <stdint.h>

double footprint_statevector(uint32_t qubits);
double footprint_tableau(uint32_t qubits);

/* The most qubits of a statevector within `bytes`, or 0 if none fits. */
uint32_t footprint_largest_statevector(uint64_t bytes);

#endif
