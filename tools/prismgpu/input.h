/* Reads what --in names, or standard input. Every function that returns false has complained. */
#ifndef PRISMGPU_INPUT_H
#define PRISMGPU_INPUT_H

#include <prismgpu.h>

/* `seconds` is the time that it took. A circuit that may be blank is meant to be Stim's, and cannot
 * include files. */
bool input_read_circuit(const char *path, bool may_be_blank, prism_circuit **circuit,
                        double *seconds);
bool input_read_model(const char *path, prism_error_model **model, double *seconds);

/* Complains with errno. */
bool cannot_read(const char *name);

#endif
