#include "backends/statevector/branching.h"
#include "moves.h"

#include <math.h>
#include <stdlib.h>

bool pick_outcome(twin *self, uint32_t qubit) {
    const bool outcome = random_below(&self->seed, 2);
    return reference_probability(&self->expected, qubit, outcome) > 0.1 ? outcome : !outcome;
}

/* A draw that gives `outcome`, and lies clear of the threshold. */
static double uniform_for(twin *self, uint32_t qubit, bool outcome) {
    const double one = reference_probability(&self->expected, qubit, true);
    const double share = 0.001 + 0.998 * test_uniform(&self->seed);
    return outcome ? share * one : one + share * (1 - one);
}

void move_synchronize(twin *self) {
    ASSERT_OK(prism_statevector_synchronize(self->state));
}

void move_read_weights(twin *self) {
    double value = NAN;
    if (random_below(&self->seed, 3) == 0) {
        ASSERT_OK(prism_statevector_norm_squared(self->state, &value));
        twin_assert_close(self, "the norm", value, reference_weight(&self->expected, NO_CONTROLS));
        return;
    }
    const uint32_t qubit = pick_qubit(self);
    bool known = false;
    if (statevector_known_value(self->state, qubit, &known)) {
        twin_assert_close(self, "a classical qubit", known,
                          reference_probability(&self->expected, qubit, true));
    }
    ASSERT_OK(prism_statevector_probability_of_one(self->state, qubit, &value));
    twin_assert_close(self, "the probability of one", value,
                      reference_probability(&self->expected, qubit, true));
}

void move_read_range(twin *self) {
    const uint64_t first = random_below(&self->seed, self->expected.size);
    const uint64_t left = self->expected.size - first;
    const uint64_t count = random_below(&self->seed, left + 1) >> random_below(&self->seed, 8);
    if (random_below(&self->seed, 2)) {
        twin_assert_range(self, first, count);
        return;
    }
    double *actual = allocate_or_fail(count, sizeof *actual);
    for (uint64_t i = 0; i < count; i++) {
        actual[i] = 1;
    }
    ASSERT_OK(prism_statevector_probabilities(self->state, first, count, actual));
    double error = 0;
    for (uint64_t i = 0; i < count; i++) {
        error += fabs(actual[i] - weight_of(self->expected.amplitudes[first + i]));
    }
    free(actual);
    twin_assert_close(self, "the total error of the probabilities", error, 0);
}

void move_collapse(twin *self) {
    const uint32_t qubit = pick_qubit(self);
    const bool outcome = pick_outcome(self, qubit), wanted = random_below(&self->seed, 4);
    double probability = NAN;
    ASSERT_OK(
        prism_statevector_collapse(self->state, qubit, outcome, wanted ? &probability : NULL));
    if (wanted) {
        twin_assert_close(self, "the outcome's probability", probability,
                          reference_probability(&self->expected, qubit, outcome));
    }
    reference_collapse(&self->expected, qubit, outcome);
}

void move_measure(twin *self) {
    const uint32_t qubit = pick_qubit(self);
    const bool outcome = pick_outcome(self, qubit);
    const double uniform = uniform_for(self, qubit, outcome);
    bool measured = !outcome;
    ASSERT_OK(prism_statevector_measure(self->state, qubit, uniform, &measured));
    twin_assert_close(self, "the outcome", measured, outcome);
    reference_collapse(&self->expected, qubit, outcome);
}

void move_reset(twin *self) {
    const uint32_t qubit = pick_qubit(self);
    const bool outcome = pick_outcome(self, qubit);
    const double uniform = uniform_for(self, qubit, outcome);
    ASSERT_OK(prism_statevector_reset(self->state, qubit, uniform));
    reference_collapse(&self->expected, qubit, outcome);
    if (outcome) {
        reference_pauli(&self->expected, qubit, 'X', NO_CONTROLS);
    }
}

void move_project(twin *self) {
    const uint32_t qubit = pick_qubit(self);
    const bool outcome = pick_outcome(self, qubit);
    double weights[2] = {NAN, NAN};
    ASSERT_OK(statevector_weights(self->state, qubit, weights));
    twin_assert_close(self, "the weight of zero", weights[0],
                      reference_weight(&self->expected, (prism_controls){.zeros = bit(qubit)}));
    twin_assert_close(self, "the weight of one", weights[1],
                      reference_weight(&self->expected, (prism_controls){.ones = bit(qubit)}));
    ASSERT_OK(statevector_project(self->state, qubit, outcome, weights[outcome]));
    reference_collapse(&self->expected, qubit, outcome);
}
