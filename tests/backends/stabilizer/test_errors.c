/* A refused call says why, and changes neither the state, the record nor the random stream. */
#include "moves.h"

#define REFUSED(call, text) ASSERT_FAILS(call, PRISM_ERROR_ARGUMENT, text)

enum { N = 70 };

static const uint32_t GOOD[] = {0, 1, 2, 3}, LAST_TOO_HIGH[] = {0, 1, 2, N};
static const prism_pauli_term TERM = {0, PRISM_PAULI_X};

static void refuse_null_pointers(twin *self) {
    prism_tableau *tableau = self->tableau;
    uint64_t *words = self->expected.words;
    uint8_t *signs = self->expected.signs, entry = 0;
    int value = 0;
    char text[1];
    REFUSED(prism_tableau_create(self->context, 1, NULL), "NULL");
    REFUSED(prism_tableau_clear(NULL), "NULL");
    REFUSED(prism_tableau_copy(NULL, tableau), "NULL");
    REFUSED(prism_tableau_copy(tableau, NULL), "NULL");
    REFUSED(prism_tableau_apply(NULL, PRISM_GATE_H, GOOD, 1), "NULL");
    REFUSED(prism_tableau_apply(tableau, PRISM_GATE_H, NULL, 1), "NULL");
    REFUSED(prism_tableau_apply_product_phase(NULL, &TERM, 1, false), "NULL");
    REFUSED(prism_tableau_apply_if(NULL, 0, PRISM_PAULI_X, 0), "NULL");
    REFUSED(prism_tableau_synchronize(NULL), "NULL");
    REFUSED(prism_tableau_measure(NULL, PRISM_PAULI_X, GOOD, 1, NULL), "NULL");
    REFUSED(prism_tableau_reset(NULL, PRISM_PAULI_X, GOOD, 1, NULL), "NULL");
    REFUSED(prism_tableau_measure_reset(NULL, PRISM_PAULI_X, GOOD, 1, NULL), "NULL");
    REFUSED(prism_tableau_measure_product(NULL, &TERM, 1, NULL), "NULL");
    REFUSED(prism_tableau_read_record(NULL, 0, 1, &entry), "NULL");
    REFUSED(prism_tableau_read_record(tableau, 0, 1, NULL), "NULL");
    REFUSED(prism_tableau_clear_record(NULL), "NULL");
    REFUSED(prism_tableau_expectation(NULL, &TERM, 1, &value), "NULL");
    REFUSED(prism_tableau_expectation(tableau, &TERM, 1, NULL), "NULL");
    REFUSED(prism_tableau_multiply_rows(NULL, 0, 1), "NULL");
    REFUSED(prism_tableau_export(NULL, words, signs), "NULL");
    REFUSED(prism_tableau_export(tableau, NULL, signs), "NULL");
    REFUSED(prism_tableau_export(tableau, words, NULL), "NULL");
    REFUSED(prism_tableau_import(NULL, words, signs), "NULL");
    REFUSED(prism_tableau_import(tableau, NULL, signs), "NULL");
    REFUSED(prism_tableau_import(tableau, words, NULL), "NULL");
    REFUSED(prism_tableau_stabilizers(NULL, 0, 0, text), "NULL");
    REFUSED(prism_tableau_stabilizers(tableau, 0, 1, NULL), "NULL");
    prism_tableau_destroy(NULL);
}

/* The fault comes last in each list, after targets that must not take effect. */
static void refuse_gates(twin *self) {
    prism_tableau *tableau = self->tableau;
    REFUSED(prism_tableau_apply(tableau, PRISM_CLIFFORD_COUNT, GOOD, 2), "gate");
    REFUSED(prism_tableau_apply(tableau, (prism_clifford)-1, GOOD, 2), "gate");
    REFUSED(prism_tableau_apply(tableau, PRISM_GATE_H, LAST_TOO_HIGH, 4), "70");
    REFUSED(prism_tableau_apply(tableau, PRISM_GATE_CX, LAST_TOO_HIGH, 4), "70");
    REFUSED(prism_tableau_apply(tableau, PRISM_GATE_CX, GOOD, 3), "");
    REFUSED(prism_tableau_apply(tableau, PRISM_GATE_CX, ((const uint32_t[]){0, 1, 9, 9}), 4), "9");
    REFUSED(prism_tableau_apply_if(tableau, self->record.count, PRISM_PAULI_X, 0), "record");
    REFUSED(prism_tableau_apply_if(tableau, UINT64_MAX, PRISM_PAULI_X, 0), "record");
    REFUSED(prism_tableau_apply_if(tableau, 0, PRISM_PAULI_X, N), "70");
    REFUSED(prism_tableau_apply_if(tableau, 0, (prism_pauli)4, 0), "");
}

static void refuse_measurements(twin *self) {
    prism_tableau *tableau = self->tableau;
    const uint8_t forced[] = {0, 1, 1, 2};
    __typeof__(prism_tableau_measure) *const calls[] = {prism_tableau_measure, prism_tableau_reset,
                                                        prism_tableau_measure_reset};
    for (size_t i = 0; i < ARRAY_LENGTH(calls); i++) {
        REFUSED(calls[i](tableau, PRISM_PAULI_X, NULL, 1, NULL), "NULL");
        REFUSED(calls[i](tableau, PRISM_PAULI_X, LAST_TOO_HIGH, 4, NULL), "70");
        REFUSED(calls[i](tableau, PRISM_PAULI_I, GOOD, 4, NULL), "basis");
        REFUSED(calls[i](tableau, (prism_pauli)4, GOOD, 4, NULL), "basis");
        REFUSED(calls[i](tableau, PRISM_PAULI_X, GOOD, 4, forced), "forced");
    }
    REFUSED(prism_tableau_measure_product(tableau, &TERM, 1, &forced[3]), "forced");
    uint8_t entries[2];
    REFUSED(prism_tableau_read_record(tableau, self->record.count - 1, 2, entries), "record");
    REFUSED(prism_tableau_read_record(tableau, UINT64_MAX, 2, entries), "record");
}

static void refuse_product(twin *self, const prism_pauli_term *terms, const char *text) {
    int value = 0;
    REFUSED(prism_tableau_apply_product_phase(self->tableau, terms, 2, false), text);
    REFUSED(prism_tableau_measure_product(self->tableau, terms, 2, NULL), text);
    REFUSED(prism_tableau_expectation(self->tableau, terms, 2, &value), text);
    /* The refusal leaves no mark on the qubits that it named. */
    const prism_pauli_term good[] = {{9, PRISM_PAULI_Y}, {1, PRISM_PAULI_Z}};
    twin_measure_product(self, (pauli_product){good, 2}, false);
}

static void refuse_rows(twin *self) {
    prism_tableau *tableau = self->tableau, *smaller = NULL;
    char text[1];
    REFUSED(prism_tableau_multiply_rows(tableau, 3, 3), "row");
    REFUSED(prism_tableau_multiply_rows(tableau, 3, N + 3), "row");
    REFUSED(prism_tableau_multiply_rows(tableau, N + 3, 3), "row");
    REFUSED(prism_tableau_multiply_rows(tableau, 2 * N, 3), "row");
    REFUSED(prism_tableau_multiply_rows(tableau, 3, UINT32_MAX), "row");
    REFUSED(prism_tableau_stabilizers(tableau, N, 1, text), "stabilizer");
    REFUSED(prism_tableau_stabilizers(tableau, 2, UINT32_MAX, text), "stabilizer");
    ASSERT_OK(prism_tableau_create(self->context, N - 1, &smaller));
    REFUSED(prism_tableau_copy(tableau, smaller), "qubits");
    prism_tableau_destroy(smaller);
}

static void refuse_imports(twin *self) {
    textbook rows = textbook_create(N);
    const struct {
        size_t row;
        prism_pauli_term toggled;
        const char *text;
    } faults[] = {
        {5, {5, PRISM_PAULI_X}, "rows 5 and 75 are partners, but commute"},
        {N + 69, {69, PRISM_PAULI_Y}, "rows 69 and 139 are partners, but commute"},
        {2, {66, PRISM_PAULI_Z}, "rows 2 and 66 anticommute"},
        {2, {66, PRISM_PAULI_X}, "rows 2 and 136 anticommute"},
        {N + 1, {0, PRISM_PAULI_X}, "rows 70 and 71 anticommute"},
        {4, {N, PRISM_PAULI_X}, "row 4 has a bit set past the last qubit"},
        {2 * N - 1, {127, PRISM_PAULI_Z}, "row 139 has a bit set past the last qubit"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(faults); i++) {
        textbook_toggle(&rows, faults[i].row, faults[i].toggled.qubit, faults[i].toggled.pauli);
        REFUSED(prism_tableau_import(self->tableau, rows.words, rows.signs), faults[i].text);
        textbook_clear(&rows);
    }
    rows.signs[2 * N - 1] = 2;
    REFUSED(prism_tableau_import(self->tableau, rows.words, rows.signs), "row 139 has sign 2");
    textbook_free(&rows);
}

static void refuse_everything(twin *self) {
    twin_layers(self, 4);
    twin_collapse(self, MEASURE, PRISM_PAULI_Y, GOOD, 4, false);
    refuse_null_pointers(self);
    refuse_gates(self);
    refuse_measurements(self);
    refuse_product(self, NULL, "NULL");
    refuse_product(self, (const prism_pauli_term[]){{9, PRISM_PAULI_X}, {N, PRISM_PAULI_X}}, "70");
    refuse_product(self, (const prism_pauli_term[]){{9, PRISM_PAULI_X}, {9, PRISM_PAULI_Z}}, "9");
    refuse_product(self, (const prism_pauli_term[]){{9, PRISM_PAULI_X}, {1, (prism_pauli)4}}, "");
    refuse_rows(self);
    refuse_imports(self);
    twin_layers(self, 2);
    twin_collapse(self, MEASURE, PRISM_PAULI_X, GOOD, 4, false);
    ASSERT_OK(prism_tableau_copy(self->tableau, self->tableau));
}

START_TEST(bad_arguments_and_invalid_tableaux) {
    for_each_size((const uint32_t[]){N}, 1, N, refuse_everything);
}
END_TEST

START_TEST(too_many_qubits) {
    prism_context *context = test_context(NULL, 0);
    prism_tableau *tableau = NULL;
    ASSERT_FAILS(prism_tableau_create(context, 1U << 24, &tableau), PRISM_ERROR_MEMORY, "TiB");
    ASSERT_FAILS(prism_tableau_create(context, UINT32_MAX, &tableau), PRISM_ERROR_MEMORY, "iB");
    ck_assert_ptr_null(tableau);
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("stabilizer errors",
                    (const TTest *[]){bad_arguments_and_invalid_tableaux, too_many_qubits, NULL});
}
