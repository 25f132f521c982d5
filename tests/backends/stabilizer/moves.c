#include "moves.h"

#include "backends/stabilizer/queueing.h"
#include "pauli_map.h"

/* Often one of a few qubits at either end, so that operations meet however many there are. */
static uint32_t draw_qubit(twin *self) {
    if (self->n < 8 || twin_draw(self, 2)) {
        return twin_draw(self, self->n);
    }
    return (self->n - 3 + twin_draw(self, 6)) % self->n;
}

static uint32_t draw_other_qubit(twin *self, uint32_t qubit) {
    const uint32_t other = draw_qubit(self);
    return other != qubit ? other : (qubit + 1) % self->n;
}

static placed_gate draw_gate(twin *self, uint32_t qubit) {
    if (self->n < 2 || twin_draw(self, 2)) {
        return draw_single(&self->random, qubit);
    }
    return draw_pair(&self->random, qubit, draw_other_qubit(self, qubit));
}

static void free_product(pauli_product product) {
    free((void *)product.terms);
}

/* Mostly short; sometimes empty, or as wide as the tableau. Some factors are the identity. */
static pauli_product draw_product(twin *self) {
    const uint32_t widths[] = {0, 1, 2, 2, 3, 3, 4, 7, twin_draw(self, self->n), self->n};
    const uint32_t width = widths[twin_draw(self, ARRAY_LENGTH(widths))];
    const uint32_t count = width < self->n ? width : self->n;
    prism_pauli_term *terms = zeroed(count, sizeof *terms);
    bool *taken = zeroed(self->n, sizeof *taken);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t qubit = draw_qubit(self);
        while (taken[qubit]) {
            qubit = (qubit + 1) % self->n;
        }
        taken[qubit] = true;
        terms[i].qubit = qubit;
        terms[i].pauli = twin_draw(self, 16) ? draw_basis(&self->random) : PRISM_PAULI_I;
    }
    free(taken);
    return (pauli_product){terms, count};
}

/* Two rows of one kind multiplied, so that any two such products commute. n is not 0. */
static pauli_product draw_row_product(twin *self, const textbook *rows, bool stabilizers) {
    const size_t first = stabilizers ? self->n : 0;
    const size_t a = first + draw_qubit(self), b = first + draw_qubit(self);
    prism_pauli_term *terms = zeroed(self->n, sizeof *terms);
    size_t count = 0;
    for (uint32_t qubit = 0; qubit < self->n; qubit++) {
        const prism_pauli pauli =
            textbook_pauli(rows, a, qubit) ^ (a == b ? 0 : textbook_pauli(rows, b, qubit));
        if (pauli != PRISM_PAULI_I) {
            terms[count++] = (prism_pauli_term){qubit, pauli};
        }
    }
    return (pauli_product){terms, count};
}

/* ---- Gates ---- */

void move_gate(twin *self) {
    if (self->n > 0) {
        const placed_gate gate = draw_gate(self, draw_qubit(self));
        twin_gates(self, &gate, 1);
    }
}

/* One call with several targets, which may repeat. */
void move_broadcast(twin *self) {
    uint32_t qubits[12];
    const size_t count = self->n ? 2 * twin_draw(self, ARRAY_LENGTH(qubits) / 2 + 1) : 0;
    for (size_t i = 0; i < count; i++) {
        qubits[i] = i % 2 ? draw_other_qubit(self, qubits[i - 1]) : draw_qubit(self);
    }
    twin_apply(self, twin_draw(self, self->n < 2 ? FIRST_PAIR_GATE : PRISM_CLIFFORD_COUNT), qubits,
               count);
}

static clifford_code code_of(prism_clifford gate) {
    uint32_t images[2];
    for (unsigned i = 0; i < 2; i++) {
        const unsigned image = pauli_map_of(gate)->image[i ? PRISM_PAULI_Z : PRISM_PAULI_X];
        images[i] = image % 4 | (image & MAP_MINUS ? PAULI_MINUS : 0);
    }
    return clifford_from_images(images[0], images[1]);
}

/* Any form, not only those of named gates. */
void move_form(twin *self) {
    if (self->n == 0) {
        return;
    }
    const uint32_t a = draw_qubit(self), b = draw_other_qubit(self, a), qubits[2] = {a, b};
    clifford_form form = {.num_qubits = a == b || twin_draw(self, 4) == 0 ? 1 : 2};
    placed_gate gates[6] = {draw_single(&self->random, a)};
    form.before[0] = code_of(gates[0].gate);
    if (form.num_qubits == 2) {
        form.cx = twin_draw(self, 2);
        form.swap = twin_draw(self, 2);
        gates[1] = draw_single(&self->random, b);
        gates[2] = (placed_gate){form.cx ? PRISM_GATE_CX : PRISM_GATE_II, a, b};
        gates[3] = (placed_gate){form.swap ? PRISM_GATE_SWAP : PRISM_GATE_II, a, b};
        gates[4] = draw_single(&self->random, a);
        gates[5] = draw_single(&self->random, b);
        form.before[1] = code_of(gates[1].gate);
        form.after[0] = code_of(gates[4].gate);
        form.after[1] = code_of(gates[5].gate);
    }
    MUST(tableau_apply_form(self->tableau, &form, qubits, form.num_qubits));
    textbook_apply(&self->expected, gates, form.num_qubits == 2 ? 6 : 1);
}

/* Each gate shares a qubit with the one before. */
void move_chain(twin *self) {
    const size_t count = self->n ? twin_draw(self, 100) : 0;
    placed_gate *gates = zeroed(count, sizeof *gates);
    for (size_t i = 0; i < count; i++) {
        gates[i] = draw_gate(self, i ? gates[i - 1].b : draw_qubit(self));
    }
    twin_gates(self, gates, count);
    free(gates);
}

void move_layer(twin *self) {
    twin_layers(self, 1);
}

void move_product_phase(twin *self) {
    const pauli_product product = draw_product(self);
    twin_product_phase(self, product, twin_draw(self, 2));
    free_product(product);
}

/* ---- Measurement and the record ---- */

static void collapse_some(twin *self, uint32_t most) {
    const size_t count = self->n ? twin_draw(self, most + 1) : 0;
    uint32_t *qubits = zeroed(count, sizeof *qubits);
    for (size_t i = 0; i < count; i++) {
        qubits[i] = draw_qubit(self);
    }
    const collapse_kind kind = twin_draw(self, COLLAPSE_KINDS);
    const prism_pauli basis = draw_basis(&self->random);
    twin_collapse(self, kind, basis, qubits, count, twin_draw(self, 2));
    free(qubits);
}

void move_collapse(twin *self) {
    collapse_some(self, 3);
}

void move_collapse_many(twin *self) {
    collapse_some(self, self->n < 150 ? self->n : 150);
}

void move_measure_product(twin *self) {
    const bool determinate = self->n > 0 && twin_draw(self, 4) == 0;
    const pauli_product product =
        determinate ? draw_row_product(self, &self->expected, true) : draw_product(self);
    twin_measure_product(self, product, twin_draw(self, 2));
    free_product(product);
}

/* Products that overlap and commute, some of them decided by those before. */
void move_measure_commuting(twin *self) {
    pauli_product products[10];
    const size_t count = self->n ? 1 + twin_draw(self, ARRAY_LENGTH(products)) : 0;
    for (size_t i = 0; i < count; i++) {
        products[i] = draw_row_product(self, &self->expected, false);
    }
    for (size_t i = 0; i < count; i++) {
        twin_measure_product(self, products[i], twin_draw(self, 2));
        free_product(products[i]);
    }
}

/* Mostly a recent entry, whose measurement is still queued. The record is not empty. */
static uint64_t draw_entry(twin *self) {
    const size_t count = self->record.count;
    return count - 1 - twin_draw(self, count > 3 && twin_draw(self, 4) ? 3 : count);
}

void move_feedback(twin *self) {
    if (self->n > 0 && self->record.count > 0) {
        const uint64_t index = draw_entry(self);
        const prism_pauli pauli = twin_draw(self, 4);
        twin_apply_if(self, index, pauli, draw_qubit(self));
    }
}

void move_flip_record(twin *self) {
    if (self->record.count > 0) {
        const uint64_t index = draw_entry(self);
        tableau_flip_record(self->tableau, index);
        self->record.items[index] ^= PRISM_RECORD_ONE;
    }
}

void move_record_constant(twin *self) {
    const uint8_t value = (uint8_t)twin_draw(self, 2);
    MUST(tableau_record_constant(self->tableau, value));
    MUST(ARRAY_PUSH(&self->record, value));
}

void move_seed(twin *self) {
    twin_seed(self, test_random(&self->random));
}

/* ---- Moves that may run the queue ---- */

void move_expectation(twin *self) {
    const bool determinate = self->n > 0 && twin_draw(self, 3);
    const pauli_product product =
        determinate ? draw_row_product(self, &self->expected, true) : draw_product(self);
    twin_assert_expectation(self, product);
    free_product(product);
}

void move_multiply_rows(twin *self) {
    if (self->n > 1) {
        const uint32_t a = draw_qubit(self), b = draw_other_qubit(self, a);
        const uint32_t target = a + self->n * twin_draw(self, 2);
        const uint32_t source = b + self->n * twin_draw(self, 2);
        MUST(prism_tableau_multiply_rows(self->tableau, target, source));
        textbook_multiply_rows(&self->expected, target, source);
    }
}

void move_stabilizer_text(twin *self) {
    const uint32_t first = twin_draw(self, self->n + 1);
    const uint32_t count = twin_draw(self, self->n - first + 1);
    const size_t length = (size_t)count * (self->n + 2) + 1;
    char *actual = memset(zeroed(length, 1), '?', length), *expected = zeroed(length, 1);
    char *end = expected;
    for (size_t row = self->n + first; row < self->n + first + count; row++) {
        *end++ = "+-"[self->expected.signs[row]];
        for (uint32_t qubit = 0; qubit < self->n; qubit++) {
            *end++ = "_XZY"[textbook_pauli(&self->expected, row, qubit)];
        }
        *end++ = '\n';
    }
    MUST(prism_tableau_stabilizers(self->tableau, first, count, actual));
    ck_assert_msg(memcmp(actual, expected, length) == 0, "stabilizers %u + %u of %u differ", first,
                  count, self->n);
    free(expected);
    free(actual);
}

void twin_move_to(twin *self, prism_context *context) {
    prism_tableau *copy = NULL;
    MUST(prism_tableau_create(context, self->n, &copy));
    prism_tableau_seed(copy, 99);
    if (self->n > 0) {
        const uint32_t qubit = draw_qubit(self);
        MUST(prism_tableau_measure(copy, PRISM_PAULI_X, &qubit, 1, NULL));
        MUST(prism_tableau_apply(copy, PRISM_GATE_C_XYZ, &qubit, 1));
    }
    MUST(prism_tableau_copy(copy, self->tableau));
    if (twin_draw(self, 2)) {
        twin_assert_equal(self);
    }
    prism_tableau_destroy(self->tableau);
    self->tableau = copy;
}

/* Directly, or by way of a tableau on the CPU, which does some work too. */
void move_copy(twin *self) {
    if (twin_draw(self, 2)) {
        prism_context *cpu = cpu_context();
        twin_move_to(self, cpu);
        prism_context_release(cpu);
        move_collapse(self);
        move_gate(self);
    }
    twin_move_to(self, self->context);
}

/* Imports a state that differs from the queued one, with rubbish in the scratch row. */
void move_import(twin *self) {
    textbook *rows = &self->expected;
    placed_gate *gates = zeroed(self->n, sizeof *gates);
    textbook_apply(rows, gates, draw_layer(&self->random, self->n, gates));
    free(gates);
    const size_t scratch = 2 * (size_t)self->n, row_bytes = 16 * rows->half_row;
    memset(textbook_row(rows, scratch), 0xff, row_bytes);
    rows->signs[scratch] = 0xff;
    MUST(prism_tableau_import(self->tableau, rows->words, rows->signs));
    memset(textbook_row(rows, scratch), 0, row_bytes);
    rows->signs[scratch] = 0;
}

void move_clear_record(twin *self) {
    if (twin_draw(self, 2)) {
        twin_assert_record(self);
    }
    MUST(prism_tableau_clear_record(self->tableau));
    self->record.count = 0;
}

void move_synchronize(twin *self) {
    MUST(prism_tableau_synchronize(self->tableau));
}

void run_random_program(twin *self, uint32_t steps, uint32_t queue_length) {
    static twin_move *const QUEUEING[] = {
        move_gate,
        move_gate,
        move_gate,
        move_gate,
        move_gate,
        move_gate,
        move_broadcast,
        move_broadcast,
        move_form,
        move_form,
        move_chain,
        move_layer,
        move_product_phase,
        move_collapse,
        move_collapse,
        move_collapse,
        move_collapse,
        move_collapse_many,
        move_measure_product,
        move_measure_product,
        move_measure_commuting,
        move_feedback,
        move_feedback,
        move_feedback,
        move_flip_record,
        move_record_constant,
        move_seed,
    };
    static twin_move *const RUNNING[] = {
        move_expectation,     move_expectation,   move_multiply_rows, move_multiply_rows,
        move_stabilizer_text, move_copy,          move_import,        move_clear_record,
        move_synchronize,     twin_assert_record, twin_assert_equal,
    };
    for (uint32_t step = 0; step < steps; step++) {
        if (twin_draw(self, queue_length) == 0) {
            RUNNING[twin_draw(self, ARRAY_LENGTH(RUNNING))](self);
        } else {
            QUEUEING[twin_draw(self, ARRAY_LENGTH(QUEUEING))](self);
        }
    }
}
