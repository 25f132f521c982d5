/* Reads what --in names, or standard input. Every function that returns false has complained. */
#ifndef PRISMGPU_INPUT_H
#define PRISMGPU_INPUT_H

#include "flags.h"

#include <prismgpu.h>

/* `seconds` is the time that it took. A blank circuit, if it may be, is an empty one of Stim's. */
bool input_read_circuit(const flags *given, bool may_be_blank, prism_circuit **circuit,
                        double *seconds);
bool input_read_model(const char *path, prism_error_model **model, double *seconds);

/* Complains with errno. */
bool cannot_read(const char *name);

#endif
