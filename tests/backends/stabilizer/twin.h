/* A tableau and the textbook's, driven together. Only twin_assert_*() read, and so empty the queue.
 */
#ifndef TESTS_STABILIZER_TWIN_H
#define TESTS_STABILIZER_TWIN_H

#include "backends/statevector/suite.h"
#include "draws.h"
#include "harness/harness.h"
#include "support/memory.h"

/* As ASSERT_OK, for inner loops: libcheck writes to a file for every assertion that holds. */
#define MUST(call)                                                                                 \
    do {                                                                                           \
        if ((call) != PRISM_OK) {                                                                  \
            ck_abort_msg("%s: %s", #call, prism_last_error());                                     \
        }                                                                                          \
    } while (0)

typedef enum collapse_kind { MEASURE, RESET, MEASURE_RESET, COLLAPSE_KINDS } collapse_kind;

enum { COINS_PER_DRAW = 64 };

typedef struct twin {
    prism_context *context; /* borrowed */
    prism_tableau *tableau;
    uint32_t n;
    textbook expected;
    ARRAY_OF(uint8_t) record;
    uint64_t random;               /* for the test's own choices */
    uint64_t first_random, checks; /* to say where a failure was */

    /* The seed and its position alone decide an outcome. So the textbook's coins come from another
     * tableau, on the CPU, with the same seed and only random measurements. */
    prism_tableau *coin_source;
    uint8_t coins[COINS_PER_DRAW];
    uint64_t coins_used;
} twin;

/* A context that keeps to the CPU, whatever the program's device. */
prism_context *cpu_context(void);

twin twin_create(prism_context *context, uint32_t n, uint64_t random);
void twin_destroy(twin *self);
void twin_clear(twin *self);
void twin_seed(twin *self, uint64_t seed);
uint32_t twin_draw(twin *self, uint64_t bound);

void twin_gates(twin *self, const placed_gate *gates, size_t count);
/* One call of prism_tableau_apply(). */
void twin_apply(twin *self, prism_clifford gate, const uint32_t *qubits, size_t count);
void twin_layers(twin *self, uint32_t layers);
void twin_product_phase(twin *self, pauli_product product, bool inverse);
void twin_apply_if(twin *self, uint64_t index, prism_pauli pauli, uint32_t qubit);

/* With `force`, the forced outcomes are random. */
void twin_collapse(twin *self, collapse_kind kind, prism_pauli basis, const uint32_t *qubits,
                   size_t count, bool force);
void twin_measure_product(twin *self, pauli_product product, bool force);

void twin_assert_record(twin *self);
/* The record, and every exported byte. */
void twin_assert_equal(twin *self);
void twin_assert_expectation(twin *self, pauli_product product);

/* Runs `body` on a new twin of each size, on the program's device, and compares at the end. Sizes
 * above `most_on_standin` are left out there. */
void for_each_size(const uint32_t *sizes, size_t count, uint32_t most_on_standin,
                   void (*body)(twin *));

#endif
