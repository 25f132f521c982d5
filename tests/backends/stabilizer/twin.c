#include "twin.h"

#include "pauli_map.h"

prism_context *cpu_context(void) {
    return test_context(&(prism_setting){"PRISM_GPU_MODE", "off"}, 1);
}

twin twin_create(prism_context *context, uint32_t n, uint64_t random) {
    twin self = {.context = context, .n = n, .random = random, .first_random = random};
    self.expected = textbook_create(n);
    MUST(prism_tableau_create(context, n, &self.tableau));
    prism_context *cpu = cpu_context();
    MUST(prism_tableau_create(cpu, COINS_PER_DRAW, &self.coin_source));
    prism_context_release(cpu);
    return self;
}

void twin_destroy(twin *self) {
    prism_tableau_destroy(self->tableau);
    prism_tableau_destroy(self->coin_source);
    textbook_free(&self->expected);
    free(self->record.items);
}

void twin_clear(twin *self) {
    MUST(prism_tableau_clear(self->tableau));
    textbook_clear(&self->expected);
    self->record.count = 0;
}

void twin_seed(twin *self, uint64_t seed) {
    prism_tableau_seed(self->tableau, seed);
    prism_tableau_seed(self->coin_source, seed);
    self->coins_used = 0;
}

uint32_t twin_draw(twin *self, uint64_t bound) {
    return draw_below(&self->random, bound);
}

static bool next_coin(twin *self, const uint8_t *forced) {
    if (self->coins_used % COINS_PER_DRAW == 0) {
        uint32_t *qubits = all_qubits(COINS_PER_DRAW, NULL);
        MUST(prism_tableau_clear(self->coin_source));
        MUST(prism_tableau_measure(self->coin_source, PRISM_PAULI_X, qubits, COINS_PER_DRAW, NULL));
        MUST(prism_tableau_read_record(self->coin_source, 0, COINS_PER_DRAW, self->coins));
        free(qubits);
    }
    const bool coin = self->coins[self->coins_used++ % COINS_PER_DRAW] & PRISM_RECORD_ONE;
    return forced ? *forced : coin;
}

/* ---- Gates ---- */

void twin_gates(twin *self, const placed_gate *gates, size_t count) {
    MUST(apply_placed(self->tableau, gates, count));
    textbook_apply(&self->expected, gates, count);
}

void twin_apply(twin *self, prism_clifford gate, const uint32_t *qubits, size_t count) {
    MUST(prism_tableau_apply(self->tableau, gate, qubits, count));
    const size_t arity = (int)gate < FIRST_PAIR_GATE ? 1 : 2;
    placed_gate *gates = zeroed(count, sizeof *gates);
    for (size_t i = 0; i < count / arity; i++) {
        gates[i] = (placed_gate){gate, qubits[arity * i], qubits[arity * i + arity - 1]};
    }
    textbook_apply(&self->expected, gates, count / arity);
    free(gates);
}

void twin_layers(twin *self, uint32_t layers) {
    placed_gate *gates = zeroed(self->n, sizeof *gates);
    for (uint32_t layer = 0; layer < layers; layer++) {
        twin_gates(self, gates, draw_layer(&self->random, self->n, gates));
    }
    free(gates);
}

void twin_product_phase(twin *self, pauli_product product, bool inverse) {
    MUST(prism_tableau_apply_product_phase(self->tableau, product.terms, product.count, inverse));
    textbook_product_phase(&self->expected, product, inverse);
}

void twin_apply_if(twin *self, uint64_t index, prism_pauli pauli, uint32_t qubit) {
    MUST(prism_tableau_apply_if(self->tableau, index, pauli, qubit));
    if (self->record.items[index] & PRISM_RECORD_ONE) {
        textbook_apply_pauli(&self->expected, pauli, qubit);
    }
}

/* ---- Measurement ---- */

void twin_collapse(twin *self, collapse_kind kind, prism_pauli basis, const uint32_t *qubits,
                   size_t count, bool force) {
    static prism_status (*const CALLS[])(prism_tableau *, prism_pauli, const uint32_t *, size_t,
                                         const uint8_t *) = {
        [MEASURE] = prism_tableau_measure,
        [RESET] = prism_tableau_reset,
        [MEASURE_RESET] = prism_tableau_measure_reset,
    };
    uint8_t *forced = zeroed(count, 1);
    for (size_t i = 0; i < count; i++) {
        forced[i] = (uint8_t)twin_draw(self, 2);
    }
    MUST(CALLS[kind](self->tableau, basis, qubits, count, force ? forced : NULL));
    for (size_t i = 0; i < count; i++) {
        const pauli_product product = {&(prism_pauli_term){qubits[i], basis}, 1};
        const uint8_t entry =
            textbook_measure(&self->expected, product, next_coin(self, force ? &forced[i] : NULL));
        if (kind != RESET) {
            MUST(ARRAY_PUSH(&self->record, entry));
        }
        if (kind != MEASURE && entry & PRISM_RECORD_ONE) {
            textbook_apply_pauli(&self->expected,
                                 basis == PRISM_PAULI_Z ? PRISM_PAULI_X : PRISM_PAULI_Z, qubits[i]);
        }
    }
    free(forced);
}

void twin_measure_product(twin *self, pauli_product product, bool force) {
    const uint8_t outcome = (uint8_t)twin_draw(self, 2), *forced = force ? &outcome : NULL;
    MUST(prism_tableau_measure_product(self->tableau, product.terms, product.count, forced));
    const uint8_t entry = textbook_measure(&self->expected, product, next_coin(self, forced));
    MUST(ARRAY_PUSH(&self->record, entry));
}

/* ---- Comparing ---- */

static void fail_at(const twin *self, const char *what, size_t index, int actual, int expected) {
    ck_abort_msg("%u qubits, seed %llu, check %llu: %s %zu is %d, not %d", self->n,
                 (unsigned long long)self->first_random, (unsigned long long)self->checks, what,
                 index, actual, expected);
}

static void assert_bytes(const twin *self, const char *what, const uint8_t *actual,
                         const uint8_t *expected, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (actual[i] != expected[i]) {
            fail_at(self, what, i, actual[i], expected[i]);
        }
    }
}

void twin_assert_record(twin *self) {
    self->checks++;
    ck_assert_uint_eq(prism_tableau_record_length(self->tableau), self->record.count);
    uint8_t *entries = zeroed(self->record.count, 1);
    MUST(prism_tableau_read_record(self->tableau, 0, self->record.count, entries));
    assert_bytes(self, "entry", entries, self->record.items, self->record.count);
    if (self->record.count > 0) {
        const size_t first = twin_draw(self, self->record.count);
        const size_t count = twin_draw(self, self->record.count - first + 1);
        MUST(prism_tableau_read_record(self->tableau, first, count, entries));
        assert_bytes(self, "entry of a part", entries, self->record.items + first, count);
    }
    free(entries);
}

void twin_assert_equal(twin *self) {
    twin_assert_record(self);
    const size_t rows = 2 * (size_t)self->n + 1, bytes = rows * 16 * self->expected.half_row;
    void *words = memset(zeroed(bytes, 1), 0xa5, bytes);
    uint8_t *signs = memset(zeroed(rows, 1), 0xa5, rows);
    MUST(prism_tableau_export(self->tableau, words, signs));
    assert_bytes(self, "exported byte", words, (const uint8_t *)self->expected.words, bytes);
    assert_bytes(self, "sign", signs, self->expected.signs, rows);
    free(signs);
    free(words);
}

void twin_assert_expectation(twin *self, pauli_product product) {
    self->checks++;
    int actual = 2;
    MUST(prism_tableau_expectation(self->tableau, product.terms, product.count, &actual));
    const int expected = textbook_expectation(&self->expected, product);
    if (actual != expected) {
        fail_at(self, "the expectation of a product of length", product.count, actual, expected);
    }
}

void for_each_size(const uint32_t *sizes, size_t count, uint32_t most_on_standin,
                   void (*body)(twin *)) {
    prism_context *context = test_context(NULL, 0);
    const bool on_gpu = test_on_standin() || test_on_real_gpu();
    for (size_t i = 0; i < count; i++) {
        if (sizes[i] <= most_on_standin || !test_on_standin()) {
            twin subject = twin_create(context, sizes[i], i);
            if (sizes[i] > 0) {
                ck_assert_int_eq(prism_tableau_device(subject.tableau),
                                 on_gpu ? PRISM_DEVICE_GPU : PRISM_DEVICE_CPU);
            }
            body(&subject);
            twin_assert_equal(&subject);
            twin_destroy(&subject);
        }
    }
    prism_context_release(context);
}
