#ifndef PRISMGPU_NPY_H
#define PRISMGPU_NPY_H

#include <prismgpu.h>
#include <stdio.h>

/* For rows of doubles. Its length is always the same, so a later one can take its place. */
void npy_write_table_header(uint64_t rows, uint64_t columns, FILE *stream);

/* Streams the amplitudes as a one-dimensional NumPy array. Returns false after a complaint. A
 * failed write only stops it early, and stays with the stream. */
bool npy_write_state(prism_statevector *state, FILE *stream);

#endif
