/* A statevector and its reference, which receive the same operations and must stay equal. */
#ifndef TESTS_STATEVECTOR_TWIN_H
#define TESTS_STATEVECTOR_TWIN_H

#include "harness/harness.h"
#include "random_matrix.h"
#include "suite.h"
#include "support/memory.h"

#include <string.h>

#define TOLERANCE 1e-12

typedef struct twin {
    prism_statevector *state;
    reference expected;
    uint32_t num_qubits;
    uint64_t seed;
    uint64_t focus; /* the qubits that random operations prefer */
    uint64_t first_seed;
    size_t moves; /* with the first seed, this lets a failure be reproduced */
} twin;

typedef enum twin_start {
    START_ZERO,
    START_BASIS,
    START_PARTLY_TOUCHED,
    START_IMPORTED,
    START_COUNT
} twin_start;

/* A size that spans several tiles, and that the device and the reference still run quickly. */
uint32_t largest_test_size(void);
/* How many operations fit in a short program. */
size_t program_length(uint32_t num_qubits);

twin twin_create(prism_context *context, uint32_t num_qubits, uint64_t seed);
void twin_destroy(twin *self);
void twin_restart(twin *self, twin_start start);

/* Makes the planner act as it does on states too large to check: it searches with about `effort`
 * (0 to 7), keeps qubits asleep, and on the CPU leaves most outside the tile. */
void twin_plan_as_if_large(twin *self, uint32_t effort);

void twin_assert_close(const twin *self, const char *what, double actual, double expected);
void twin_assert_range(const twin *self, uint64_t first, uint64_t count);
void twin_assert_equal(const twin *self);

/* Uses the one- and two-qubit calls half of the times that they apply. */
void twin_matrix(twin *self, const uint32_t *qubits, size_t count, const gate_matrix *matrix,
                 prism_controls controls);
void twin_shaped(twin *self, uint32_t qubit, matrix_shape shape);
void twin_x(twin *self, uint32_t qubit);
void twin_cx(twin *self, uint32_t control, uint32_t target);
void twin_cz(twin *self, uint32_t a, uint32_t b);
void twin_swap(twin *self, uint32_t a, uint32_t b);
void twin_phase(twin *self, prism_controls controls, amplitude factor);
void twin_phases(twin *self, const prism_phase_term *terms, size_t count);
void twin_rzz(twin *self, const prism_rzz_term *terms, size_t count);
void twin_scale(twin *self, amplitude factor);

/* Among 2^`qubits` amplitudes, compared exactly. */
size_t count_differences(const prism_complex *a, const prism_complex *b, uint32_t qubits);

static inline prism_complex to_prism(amplitude value) {
    return (prism_complex){creal(value), cimag(value)};
}

/* The header promises that the two types have one layout. */
static inline const prism_complex *as_prism(const amplitude *values) {
    return (const prism_complex *)values;
}

#endif
