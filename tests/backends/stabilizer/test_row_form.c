/* Rows to columns and back, and the check of a tableau in row form. */
#include "backends/stabilizer/row_form.h"
#include "backends/statevector/suite.h"
#include "context/routing.h"
#include "draws.h"
#include "harness/harness.h"
#include "support/bit_matrix.h"
#include "support/memory.h"

static const uint32_t SIZES[] = {1, 2, 63, 64, 65, 127, 513, 1100};

static void add_layers(textbook *rows, uint32_t layers, uint64_t *seed) {
    placed_gate *gates = zeroed(rows->n, sizeof *gates);
    for (uint32_t layer = 0; layer < layers; layer++) {
        textbook_apply(rows, gates, draw_layer(seed, rows->n, gates));
    }
    free(gates);
}

START_TEST(a_block_is_transposed) {
    uint64_t seed = 1, before[64], after[64];
    for (size_t i = 0; i < 64; i++) {
        after[i] = before[i] = test_random(&seed);
    }
    transpose_64x64(after);
    for (size_t i = 0; i < (size_t)64 * 64; i++) {
        ck_assert_uint_eq(after[i / 64] >> i % 64 & 1, before[i % 64] >> i / 64 & 1);
    }
}
END_TEST

static size_t count_wrong_bits(const textbook *rows, column_block columns) {
    size_t wrong = 0;
    for (size_t part = 0; part < 4 * (size_t)columns.count; part++) {
        const uint64_t *words = columns.words + part * columns.stride;
        const uint32_t qubit = columns.first_qubit + (uint32_t)(part / 4);
        for (size_t i = 0; i < 64 * rows->half_row; i++) {
            const unsigned pauli =
                i < rows->n ? textbook_pauli(rows, part % 2 * rows->n + i, qubit) : 0;
            wrong += (words[i / 64] >> i % 64 & 1) != (pauli >> (part / 2 % 2) & 1);
        }
        wrong += words[rows->half_row] != UINT64_MAX;
    }
    return wrong;
}

/* The qubits go in two blocks, and come back into some of the rows. */
static void assert_round_trip(thread_team *team, const textbook *rows, uint64_t *seed) {
    const uint32_t n = rows->n, split = 64 * draw_below(seed, n / 64 + 1);
    const uint32_t first = draw_below(seed, 2) * draw_below(seed, 2 * (uint64_t)n);
    const uint32_t count = 2 * n - first - draw_below(seed, 2) * draw_below(seed, 2 * n - first);
    const size_t stride = rows->half_row + 1, bytes = 16 * rows->half_row * count;
    uint64_t *back = memset(zeroed(bytes, 1), 0xff, bytes);
    for (uint32_t i = 0; i < 2; i++) {
        column_block columns = {NULL, stride, i ? split : 0, i ? n - split : split};
        const size_t column_bytes = 32 * stride * columns.count;
        columns.words = memset(zeroed(column_bytes, 1), 0xff, column_bytes);
        columns_from_rows(team, columns, rows->words, n);
        ck_assert_uint_eq(count_wrong_bits(rows, columns), 0);
        rows_from_columns(team, (row_block){back, n, first, count}, columns);
        free(columns.words);
    }
    ck_assert(memcmp(back, textbook_row(rows, first), bytes) == 0);
    free(back);
}

static prism_status invert(thread_team *team, const textbook *rows, uint8_t *phases) {
    prism_context *context = test_context(NULL, 0);
    const cpu_isa isa = context_isa(context);
    prism_context_release(context);
    return rows_check_and_invert(team, isa, rows->words, rows->signs, rows->n, phases);
}

static void assert_phases(thread_team *team, textbook *rows) {
    uint8_t *phases = zeroed(2 * (size_t)rows->n, 1);
    ASSERT_OK(invert(team, rows, phases));
    size_t wrong = 0;
    for (uint32_t i = 0; i < 2 * rows->n; i++) {
        const prism_pauli_term term = {i / 2, i % 2 ? PRISM_PAULI_X : PRISM_PAULI_Z};
        wrong += phases[i] != textbook_inverse_phase(rows, term);
    }
    ck_assert_uint_eq(wrong, 0);
    free(phases);
}

/* A change to one row breaks the tableau unless it commutes with all the other rows. */
static void assert_damage_is_named(thread_team *team, textbook *rows, uint64_t *seed) {
    const size_t n = rows->n, row = draw_below(seed, 2 * n);
    const uint32_t qubit = draw_below(seed, 2) ? draw_below(seed, n) : rows->n - 1;
    const prism_pauli pauli = draw_basis(seed);
    textbook_toggle(rows, row, qubit, pauli);
    bool valid = true;
    for (size_t other = 0; other < 2 * n && valid; other++) {
        valid =
            textbook_rows_anticommute(rows, row, other) == (other + n == row || row + n == other);
    }
    uint8_t *phases = zeroed(2 * n, 1);
    ck_assert_int_eq(invert(team, rows, phases), valid ? PRISM_OK : PRISM_ERROR_ARGUMENT);
    free(phases);
    if (!valid) {
        char *rest = strstr(prism_last_error(), "rows ");
        ck_assert_ptr_nonnull(rest);
        const size_t a = strtoul(rest + strlen("rows "), &rest, 10);
        const size_t b = strtoul(rest + strlen(" and "), &rest, 10);
        ck_assert(a == row || b == row);
        ck_assert(textbook_rows_anticommute(rows, a, b) != (a + n == b));
        ck_assert_str_eq(rest, a + n == b ? " are partners, but commute"
                                          : " anticommute, but are not partners");
    }
    textbook_toggle(rows, row, qubit, pauli);
}

START_TEST(sparse_and_dense_tableaux) {
    uint64_t seed = 1;
    thread_team *team = NULL;
    ASSERT_OK(team_create(3, &team));
    for (size_t i = 0; i < ARRAY_LENGTH(SIZES); i++) {
        textbook rows = textbook_create(SIZES[i]);
        for (uint32_t stage = 0; stage < 4; stage++) {
            assert_phases(team, &rows);
            for (int repeat = 0; repeat < 3; repeat++) {
                assert_round_trip(team, &rows, &seed);
                assert_damage_is_named(team, &rows, &seed);
            }
            add_layers(&rows, stage < 3 ? 3 + 3 * stage : 0, &seed);
        }
        textbook_free(&rows);
    }
    team_destroy(team);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("stabilizer row form",
                    (const TTest *[]){a_block_is_transposed, sparse_and_dense_tableaux, NULL});
}
