/* 200,000 qubits, whose 20 GB no reference could follow, with answers known by construction. On the
 * CPU the same checks run on fewer qubits. */
#include "pauli_map.h"
#include "twin.h"

#include <stdio.h>

enum { GPU_QUBITS = 200000, CPU_QUBITS = 5000, LAYERS = 12, SAMPLED = 300 };

typedef struct huge {
    prism_tableau *tableau;
    uint32_t n;
    uint32_t *qubits; /* 0 .. n - 1 */
    uint8_t *bits;    /* the basis state that is expected */
    uint8_t *entries;
} huge;

static void apply_layers(huge *self, bool undo) {
    prism_clifford inverses[PRISM_CLIFFORD_COUNT];
    for (prism_clifford gate = 0; gate < PRISM_CLIFFORD_COUNT; gate++) {
        inverses[gate] = inverse_gate(gate);
    }
    placed_gate *gates = zeroed(self->n, sizeof *gates);
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        uint64_t seed = undo ? LAYERS - 1 - layer : layer;
        const size_t count = draw_layer(&seed, self->n, gates);
        for (size_t i = 0; i < count; i++) {
            placed_gate gate = gates[undo ? count - 1 - i : i];
            gate.gate = undo ? inverses[gate.gate] : gate.gate;
            MUST(apply_placed(self->tableau, &gate, 1));
        }
    }
    free(gates);
    ASSERT_OK(prism_tableau_synchronize(self->tableau));
}

/* The highest `count` qubits, into self->entries. Returns how many were random. */
static size_t measure_highest(huge *self, uint32_t count) {
    ASSERT_OK(prism_tableau_clear_record(self->tableau));
    ASSERT_OK(prism_tableau_measure(self->tableau, PRISM_PAULI_Z, self->qubits + self->n - count,
                                    count, NULL));
    ASSERT_OK(prism_tableau_read_record(self->tableau, 0, count, self->entries));
    size_t random = 0;
    for (size_t i = 0; i < count; i++) {
        random += (self->entries[i] & PRISM_RECORD_RANDOM) != 0;
        self->entries[i] &= PRISM_RECORD_ONE;
    }
    return random;
}

static void assert_basis_state(huge *self) {
    ck_assert_uint_eq(measure_highest(self, self->n), 0);
    ck_assert(memcmp(self->entries, self->bits, self->n) == 0);
}

static int expectation_of(huge *self, const prism_pauli_term *terms, size_t count) {
    int value = 2;
    ASSERT_OK(prism_tableau_expectation(self->tableau, terms, count, &value));
    return value;
}

static void check_a_circuit_and_its_inverse(huge *self) {
    uint64_t seed = 7;
    for (uint32_t qubit = 0; qubit < self->n; qubit++) {
        self->bits[qubit] = (uint8_t)draw_below(&seed, 2);
        MUST(prism_tableau_apply(self->tableau, PRISM_GATE_X, &qubit, self->bits[qubit]));
    }
    apply_layers(self, false);
    apply_layers(self, true);
    assert_basis_state(self);
}

/* Each of the highest qubits leads a GHZ state with a low and a middle one. */
static void check_ghz_states(huge *self) {
    const uint32_t top = self->n - SAMPLED, middle = self->n / 2;
    for (uint32_t i = 0; i < SAMPLED; i++) {
        const placed_gate gates[] = {{PRISM_GATE_H, top + i, top + i},
                                     {PRISM_GATE_CX, top + i, i},
                                     {PRISM_GATE_CX, i, middle + i}};
        MUST(apply_placed(self->tableau, gates, ARRAY_LENGTH(gates)));
    }
    const prism_pauli_term xxx[] = {
        {top, PRISM_PAULI_X}, {0, PRISM_PAULI_X}, {middle, PRISM_PAULI_X}};
    ck_assert_int_eq(expectation_of(self, xxx, 3), self->bits[top] ? -1 : 1);
    ck_assert_int_eq(expectation_of(self, xxx, 2), 0);

    ck_assert_uint_eq(measure_highest(self, SAMPLED), SAMPLED);
    for (uint32_t i = 0; i < SAMPLED; i++) {
        self->bits[top + i] = self->entries[i];
        self->bits[i] ^= self->entries[i];
        self->bits[middle + i] ^= self->bits[i];
    }
    assert_basis_state(self);
}

static void assert_last_stabilizer_holds(huge *self) {
    char *text = zeroed(self->n + 3, 1);
    prism_pauli_term *terms = zeroed(self->n, sizeof *terms);
    ASSERT_OK(prism_tableau_stabilizers(self->tableau, self->n - 1, 1, text));
    size_t count = 0;
    for (uint32_t qubit = 0; qubit < self->n; qubit++) {
        for (prism_pauli pauli = PRISM_PAULI_X; pauli <= PRISM_PAULI_Y; pauli++) {
            if (text[1 + qubit] == "_XZY"[pauli]) {
                terms[count++] = (prism_pauli_term){qubit, pauli};
            }
        }
    }
    ck_assert_uint_gt(count, 0);
    ck_assert_int_eq(expectation_of(self, terms, count), text[0] == '-' ? -1 : 1);
    free(terms);
    free(text);
}

static void check_a_scrambled_state(huge *self) {
    apply_layers(self, false);
    ck_assert_uint_gt(measure_highest(self, SAMPLED), SAMPLED / 2);
    uint8_t first[SAMPLED];
    memcpy(first, self->entries, SAMPLED);
    /* There and back, so that the repeat reads more than the signs that were just written. */
    apply_layers(self, true);
    apply_layers(self, false);
    ck_assert_uint_eq(measure_highest(self, SAMPLED), 0);
    ck_assert_mem_eq(first, self->entries, SAMPLED);
    for (uint32_t i = SAMPLED - 1; i < SAMPLED; i -= 23) {
        const uint32_t qubit = self->n - SAMPLED + i;
        const prism_pauli_term z = {qubit, PRISM_PAULI_Z}, x = {qubit, PRISM_PAULI_X};
        ck_assert_int_eq(expectation_of(self, &z, 1), first[i] ? -1 : 1);
        ck_assert_int_eq(expectation_of(self, &x, 1), 0);
    }
    assert_last_stabilizer_holds(self);
}

START_TEST(known_answers_within_twice_the_memory) {
    const uint32_t n = test_on_real_gpu() ? GPU_QUBITS : CPU_QUBITS;
    char cap[32];
    (void)snprintf(cap, sizeof cap, "%llu", (unsigned long long)n * n);
    prism_context *context = test_context(&(prism_setting){"PRISM_GPU_MAX_MEMORY", cap}, 1);
    huge subject = {NULL, n, all_qubits(n, NULL), zeroed(n, 1), zeroed(n, 1)};
    ASSERT_OK(prism_tableau_create(context, n, &subject.tableau));

    check_a_circuit_and_its_inverse(&subject);
    check_ghz_states(&subject);
    check_a_scrambled_state(&subject);
    if (test_on_real_gpu()) {
        /* No allocation passed the cap, and the tableau counts against it. */
        prism_gpu_info info;
        ASSERT_OK(prism_context_gpu_info(context, &info));
        ck_assert_uint_le(info.free_memory, (uint64_t)n * n / 2);
    }
    prism_tableau_destroy(subject.tableau);
    prism_context_release(context);
    free(subject.entries);
    free(subject.bits);
    free(subject.qubits);
}
END_TEST

Suite *test_suite(void) {
    if (test_on_standin() ||
        (test_on_real_gpu() && test_is_too_large(prism_context_tableau_fits, GPU_QUBITS))) {
        test_skip("this needs a GPU with room for 200,000 qubits");
    }
    return suite_of("stabilizer huge",
                    (const TTest *[]){known_answers_within_twice_the_memory, NULL});
}
