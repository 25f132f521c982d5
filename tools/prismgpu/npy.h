#ifndef PRISMGPU_NPY_H
#define PRISMGPU_NPY_H

#include <prismgpu.h>
#include <stdio.h>

/* Streams the amplitudes as a one-dimensional NumPy array. Returns false after a complaint. A
 * failed write only stops it early, and stays with the stream. */
bool npy_write_state(prism_statevector *state, FILE *stream);

#endif
