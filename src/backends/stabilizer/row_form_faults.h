/* Naming what is wrong with a tableau in the public form. */
#ifndef BACKENDS_STABILIZER_ROW_FORM_FAULTS_H
#define BACKENDS_STABILIZER_ROW_FORM_FAULTS_H

#include "prismgpu/base.h"

/* Errors: ARGUMENT for a sign other than 0 and 1, or a bit past the last qubit. */
prism_status rows_check_encoding(const uint64_t *words, const uint8_t *signs, uint32_t num_qubits);

/* Fails with ARGUMENT (or MEMORY), naming two rows that commute when they must not, or the reverse.
 * There must be such a pair. Takes time quadratic in n. */
prism_status rows_blame_pair(const uint64_t *words, uint32_t num_qubits);

#endif
