#include "patterns.h"

#include <math.h>

static void collapse_randomly(twin *self, prism_pauli basis, const uint32_t *qubits, size_t count) {
    const collapse_kind kind = twin_draw(self, COLLAPSE_KINDS);
    twin_collapse(self, kind, basis, qubits, count, twin_draw(self, 2));
}

void measure_batches(twin *self, uint32_t layers) {
    const uint32_t sizes[] = {1, 63, 64, 65, 128, 129, self->n};
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        if (sizes[i] <= self->n) {
            twin_layers(self, layers);
            uint32_t *qubits = all_qubits(self->n, &self->random);
            collapse_randomly(self, draw_basis(&self->random), qubits, sizes[i]);
            free(qubits);
            twin_assert_equal(self);
        }
    }
}

void measure_ghz_groups(twin *self, uint32_t group) {
    twin_clear(self);
    uint32_t *qubits = all_qubits(self->n, &self->random);
    placed_gate *gates = zeroed(2 * (size_t)self->n, sizeof *gates), *gate = gates;
    for (uint32_t i = 0; i < self->n; i++) {
        *gate++ = i % group ? (placed_gate){PRISM_GATE_CX, qubits[i - 1], qubits[i]}
                            : (placed_gate){PRISM_GATE_H, qubits[i], qubits[i]};
        *gate++ = (placed_gate){twin_draw(self, 4), qubits[i], qubits[i]};
    }
    twin_gates(self, gates, 2 * (size_t)self->n);
    free(gates);

    /* Group by group, so that they are decided within a panel, or else across panels. */
    if (twin_draw(self, 2)) {
        free(qubits);
        qubits = all_qubits(self->n, NULL);
    }
    /* In Z the first of a group decides the rest, and in X all but the last decide that one. */
    collapse_randomly(self, twin_draw(self, 3) ? PRISM_PAULI_Z : PRISM_PAULI_X, qubits, self->n);
    free(qubits);
    twin_assert_equal(self);
}

/* On a square of odd side, odd qubits are ancillas, and those of odd rows measure X. */
static size_t write_round(uint32_t side, placed_gate *gates) {
    static const int STEPS[4][2] = {{-1, 0}, {0, -1}, {0, 1}, {1, 0}};
    size_t count = 0;
    for (int step = -1; step <= 4; step++) {
        for (uint32_t ancilla = 1; ancilla < side * side; ancilla += 2) {
            const bool is_x = ancilla / side % 2;
            if (step < 0 || step == 4) {
                gates[count++] =
                    (placed_gate){is_x ? PRISM_GATE_H : PRISM_GATE_I, ancilla, ancilla};
                continue;
            }
            const uint32_t row = ancilla / side + STEPS[step][0];
            const uint32_t column = ancilla % side + STEPS[step][1];
            if (row < side && column < side) {
                gates[count++] = (placed_gate){is_x ? PRISM_GATE_CX : PRISM_GATE_XCZ, ancilla,
                                               row * side + column};
            }
        }
    }
    return count;
}

void run_surface_code(twin *self, uint32_t rounds) {
    twin_clear(self);
    const uint32_t side = ((uint32_t)sqrt(self->n) - 1) | 1, num_ancillas = side * side / 2;
    placed_gate *gates = zeroed(6 * (size_t)num_ancillas, sizeof *gates);
    const size_t num_gates = write_round(side, gates);
    uint32_t *ancillas = zeroed(num_ancillas, sizeof *ancillas);
    for (uint32_t i = 0; i < num_ancillas; i++) {
        ancillas[i] = 2 * i + 1;
    }
    for (uint32_t round = 0; round < rounds; round++) {
        for (uint32_t i = 0; i < side; i++) {
            const uint32_t qubit = twin_draw(self, self->n);
            twin_apply(self, twin_draw(self, 4), &qubit, 1);
        }
        twin_gates(self, gates, num_gates);
        twin_collapse(self, MEASURE_RESET, PRISM_PAULI_Z, ancillas, num_ancillas, false);
    }
    size_t random = 0;
    for (size_t i = 0; i < self->record.count; i++) {
        random += (self->record.items[i] & PRISM_RECORD_RANDOM) != 0;
    }
    ck_assert_uint_eq(random, num_ancillas / 2); /* the X checks of the first round */
    free(ancillas);
    free(gates);

    uint32_t *qubits = all_qubits(self->n, NULL);
    twin_collapse(self, MEASURE, PRISM_PAULI_Z, qubits, self->n, false);
    free(qubits);
    twin_assert_equal(self);
}
