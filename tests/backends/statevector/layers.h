/* A random unitary circuit that needs no reference and asserts nothing, for tests of huge states,
 * of failures, and on other threads. */
#ifndef TESTS_STATEVECTOR_LAYERS_H
#define TESTS_STATEVECTOR_LAYERS_H

#include "prismgpu/statevector.h"

/* A layer has dense gates on a random pairing, and a few diagonal, controlled and swap gates.
 * The state has at least four qubits. */
prism_status apply_layers(prism_statevector *state, size_t layers, uint64_t seed);
prism_status undo_layers(prism_statevector *state, size_t layers, uint64_t seed);

#endif
