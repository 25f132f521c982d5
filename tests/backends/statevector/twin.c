#include "twin.h"

#include "backends/statevector/statevector.h"

#include <math.h>
#include <stdlib.h>

uint32_t largest_test_size(void) {
    if (test_on_standin()) {
        return 16;
    }
    return test_on_real_gpu() ? 21 : 18;
}

size_t program_length(uint32_t num_qubits) {
    const uint64_t affordable = bit(test_on_standin() ? 21 : 23) >> num_qubits;
    return (size_t)fmin(fmax((double)affordable, 30), 200);
}

twin twin_create(prism_context *context, uint32_t num_qubits, uint64_t seed) {
    twin self = {.expected = reference_create(num_qubits),
                 .num_qubits = num_qubits,
                 .seed = seed,
                 .focus = bit(num_qubits) - 1,
                 .first_seed = seed};
    ASSERT_OK(prism_statevector_create(context, num_qubits, &self.state));
    return self;
}

void twin_destroy(twin *self) {
    prism_statevector_destroy(self->state);
    reference_free(&self->expected);
}

static void import_random(twin *self) {
    reference *expected = &self->expected;
    for (uint64_t i = 0; i < expected->size; i++) {
        expected->amplitudes[i] = random_amplitude(&self->seed);
    }
    reference_phase(expected, NO_CONTROLS, 1 / sqrt(reference_weight(expected, NO_CONTROLS)));
    ASSERT_OK(
        prism_statevector_import(self->state, as_prism(expected->amplitudes), expected->size));
}

void twin_restart(twin *self, twin_start start) {
    if (start == START_IMPORTED) {
        import_random(self);
        return;
    }
    ASSERT_OK(prism_statevector_clear(self->state));
    reference_free(&self->expected);
    self->expected = reference_create(self->num_qubits);
    for (uint32_t qubit = 0; qubit < self->num_qubits && start != START_ZERO; qubit++) {
        if (start == START_PARTLY_TOUCHED && random_below(&self->seed, 5) != 0) {
            twin_shaped(self, qubit, SHAPE_DENSE);
        } else if (random_below(&self->seed, 2)) {
            twin_x(self, qubit);
        }
    }
}

void twin_plan_as_if_large(twin *self, uint32_t effort) {
    machine_model *machine = &self->state->device->machine;
    machine->planning_per_amplitude = 1e-18;
    while (planning_effort(machine, self->num_qubits) < effort) {
        machine->planning_per_amplitude *= 2;
    }
    if (machine->max_tile_bits > machine->min_tile_bits + 1) {
        machine->max_tile_bits = machine->min_tile_bits + 1;
    }
    machine->small_pass_bits = machine->low_bits;
}

void twin_assert_close(const twin *self, const char *what, double actual, double expected) {
    ck_assert_msg(fabs(actual - expected) <= TOLERANCE,
                  "%u qubits, seed %llu, move %zu: %s is %.15g, not %.15g", self->num_qubits,
                  (unsigned long long)self->first_seed, self->moves, what, actual, expected);
}

void twin_assert_range(const twin *self, uint64_t first, uint64_t count) {
    /* One more, which must stay untouched; the rest must all be overwritten. */
    prism_complex *actual = allocate_or_fail(count + 1, sizeof *actual);
    for (uint64_t i = 0; i <= count; i++) {
        actual[i].re = NAN;
    }
    ASSERT_OK(prism_statevector_export(self->state, first, count, actual));
    ck_assert(isnan(actual[count].re));
    for (uint64_t i = 0; i < count; i++) {
        const amplitude expected = self->expected.amplitudes[first + i];
        if (!(weight_of(actual[i].re + I * actual[i].im - expected) <= TOLERANCE * TOLERANCE)) {
            ck_abort_msg("%u qubits, seed %llu, move %zu: amplitude %llu is %.13g%+.13gi, not "
                         "%.13g%+.13gi",
                         self->num_qubits, (unsigned long long)self->first_seed, self->moves,
                         (unsigned long long)(first + i), actual[i].re, actual[i].im,
                         creal(expected), cimag(expected));
        }
    }
    free(actual);
}

void twin_assert_equal(const twin *self) {
    twin_assert_range(self, 0, self->expected.size);
}

void twin_matrix(twin *self, const uint32_t *qubits, size_t count, const gate_matrix *matrix,
                 prism_controls controls) {
    const prism_complex *entries = as_prism(matrix->entries);
    const bool plain = !controls.ones && !controls.zeros && random_below(&self->seed, 2);
    if (plain && count == 1) {
        ASSERT_OK(prism_statevector_apply_1q(self->state, qubits[0], entries));
    } else if (plain && count == 2) {
        ASSERT_OK(prism_statevector_apply_2q(self->state, qubits[0], qubits[1], entries));
    } else {
        ASSERT_OK(prism_statevector_apply_matrix(self->state, qubits, count, entries, controls));
    }
    reference_matrix(&self->expected, qubits, count, matrix->entries, controls);
}

void twin_shaped(twin *self, uint32_t qubit, matrix_shape shape) {
    const gate_matrix matrix = random_matrix(&self->seed, 1, shape);
    twin_matrix(self, &qubit, 1, &matrix, NO_CONTROLS);
}

void twin_x(twin *self, uint32_t qubit) {
    static const gate_matrix X = {2, {0, 1, 1, 0}};
    twin_matrix(self, &qubit, 1, &X, NO_CONTROLS);
}

void twin_cx(twin *self, uint32_t control, uint32_t target) {
    ASSERT_OK(prism_statevector_apply_cx(self->state, control, target));
    reference_pauli(&self->expected, target, 'X', (prism_controls){.ones = bit(control)});
}

void twin_cz(twin *self, uint32_t a, uint32_t b) {
    ASSERT_OK(prism_statevector_apply_cz(self->state, a, b));
    reference_phase(&self->expected, (prism_controls){.ones = bit(a) | bit(b)}, -1);
}

void twin_swap(twin *self, uint32_t a, uint32_t b) {
    static const amplitude SWAP[16] = {[0] = 1, [6] = 1, [9] = 1, [15] = 1};
    ASSERT_OK(prism_statevector_apply_swap(self->state, a, b));
    reference_matrix(&self->expected, (uint32_t[]){a, b}, 2, SWAP, NO_CONTROLS);
}

void twin_phase(twin *self, prism_controls controls, amplitude factor) {
    ASSERT_OK(prism_statevector_apply_phase(self->state, controls, to_prism(factor)));
    reference_phase(&self->expected, controls, factor);
}

void twin_phases(twin *self, const prism_phase_term *terms, size_t count) {
    ASSERT_OK(prism_statevector_apply_phases(self->state, terms, count));
    for (size_t i = 0; i < count; i++) {
        reference_phase(&self->expected, terms[i].controls, cexp(I * terms[i].angle));
    }
}

void twin_rzz(twin *self, const prism_rzz_term *terms, size_t count) {
    ASSERT_OK(prism_statevector_apply_rzz(self->state, terms, count));
    for (size_t i = 0; i < count; i++) {
        const amplitude odd = cexp(I * terms[i].angle / 2);
        reference_parity_phase(&self->expected, bit(terms[i].a) | bit(terms[i].b), conj(odd), odd);
    }
}

void twin_scale(twin *self, amplitude factor) {
    ASSERT_OK(prism_statevector_scale(self->state, to_prism(factor)));
    reference_phase(&self->expected, NO_CONTROLS, factor);
}

size_t count_differences(const prism_complex *a, const prism_complex *b, uint32_t qubits) {
    size_t differences = 0;
    for (uint64_t i = 0; i < bit(qubits); i++) {
        differences += a[i].re != b[i].re || a[i].im != b[i].im;
    }
    return differences;
}
