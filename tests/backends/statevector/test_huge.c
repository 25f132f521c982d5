/* A state whose indices pass 32 bits in bytes and 31 in amplitudes. Needs a GPU of 80 GB. */
#include "layers.h"
#include "twin.h"

#include <math.h>
#include <stdlib.h>

enum { QUBITS = 32, LAYERS = 6 };

static void assert_basis_state(prism_statevector *state, uint64_t index) {
    prism_complex value = {0};
    ASSERT_OK(prism_statevector_export(state, index, 1, &value));
    ck_assert_double_eq_tol(value.re, 1, TOLERANCE);
    ck_assert_double_eq_tol(value.im, 0, TOLERANCE);
    double norm = 0;
    ASSERT_OK(prism_statevector_norm_squared(state, &norm));
    ck_assert_double_eq_tol(norm, 1, TOLERANCE);

    uint32_t qubits[QUBITS];
    for (uint32_t i = 0; i < QUBITS; i++) {
        qubits[i] = i;
    }
    prism_count *counts = NULL;
    size_t size = 0;
    ASSERT_OK(prism_statevector_sample(state, qubits, QUBITS, 1000000, 1, &counts, &size));
    ck_assert_uint_eq(size, 1);
    ck_assert_uint_eq(counts[0].outcome, index);
    prism_counts_free(counts);
}

START_TEST(a_circuit_and_its_inverse_cancel) {
    prism_context *context = test_context(NULL, 0);
    prism_statevector *state = NULL;
    ASSERT_OK(prism_statevector_create(context, QUBITS, &state));
    ASSERT_OK(apply_layers(state, LAYERS, 1));
    ASSERT_OK(prism_statevector_synchronize(state));
    for (uint32_t qubit = 0; qubit < QUBITS; qubit += QUBITS - 1) {
        double probability = 0;
        ASSERT_OK(prism_statevector_probability_of_one(state, qubit, &probability));
        ck_assert_double_eq_tol(probability, 0.5, 0.3);
    }
    ASSERT_OK(undo_layers(state, LAYERS, 1));
    assert_basis_state(state, 0);

    /* Every qubit is stored by now, so this moves the weight to the far end of memory. */
    static const prism_complex X[4] = {[1] = {1, 0}, [2] = {1, 0}};
    for (uint32_t qubit = 0; qubit < QUBITS; qubit++) {
        ASSERT_OK(prism_statevector_apply_1q(state, qubit, X));
    }
    assert_basis_state(state, bit(QUBITS) - 1);
    prism_statevector_destroy(state);
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    if (!test_on_real_gpu() || test_is_too_large(prism_context_statevector_fits, QUBITS)) {
        test_skip("this needs a GPU with room for 32 qubits");
    }
    return suite_of("statevector huge", (const TTest *[]){a_circuit_and_its_inverse_cancel, NULL});
}
