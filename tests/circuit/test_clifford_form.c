#include "circuit/clifford_form.h"
#include "reading.h"

#include <complex.h>
#include <math.h>

/* On two qubits, with the first as the lowest bit. */
typedef struct matrix {
    double complex at[4][4];
} matrix;

static matrix product(matrix a, matrix b) {
    matrix c = {0};
    for (int i = 0; i < 64; i++) {
        c.at[i / 16][i % 4] += a.at[i / 16][i / 4 % 4] * b.at[i / 4 % 4][i % 4];
    }
    return c;
}

/* A gate on one qubit goes on `qubit`. */
static matrix matrix_of(gate_id gate, const double *parameters, int qubit) {
    prism_complex entries[GATE_MAX_ENTRIES];
    gate_matrix(gate, parameters, entries);
    const bool controlled = gate_table[gate].num_controls > 0;
    const int target = controlled ? 1 : qubit;
    matrix m = {0};
    for (int i = 0; i < 16; i++) {
        const int row = i / 4;
        const int column = i % 4;
        prism_complex entry = {0, 0};
        if (gate_table[gate].num_targets == 2) {
            entry = entries[i];
        } else if (controlled && !(row & 1)) {
            entry.re = row == column;
        } else if (((row ^ column) & ~(1 << target)) == 0) {
            entry = entries[2 * (row >> target & 1) + (column >> target & 1)];
        }
        m.at[row][column] = entry.re + entry.im * I;
    }
    return m;
}

/* For unitaries: the phase between them if they are otherwise equal, and else something smaller. */
static double complex overlap(matrix a, matrix b) {
    double complex sum = 0;
    for (int i = 0; i < 16; i++) {
        sum += a.at[i / 4][i % 4] * conj(b.at[i / 4][i % 4]) / 4;
    }
    return sum;
}

static bool maps(matrix u, gate_id pauli, uint32_t image, int qubit) {
    static const gate_id paulis[4] = {GATE_ID, GATE_X, GATE_Z, GATE_Y};
    const double complex phase =
        overlap(product(u, matrix_of(pauli, NULL, qubit)),
                product(matrix_of(paulis[image & PAULI_BITS], NULL, qubit), u));
    return cabs(phase - (image & PAULI_MINUS ? -1 : 1)) < 1e-9;
}

/* Goes by the definition of a code, and not by any form. */
static matrix matrix_of_code(clifford_code code, int qubit) {
    for (prism_clifford gate = 0; gate < PRISM_GATE_II; gate++) {
        const matrix u = matrix_of(clifford_gates[gate].gate, NULL, qubit);
        if (maps(u, GATE_X, clifford_image_of_x(code), qubit) &&
            maps(u, GATE_Z, clifford_image_of_z(code), qubit)) {
            return u;
        }
    }
    ck_abort_msg("no gate has the code %d", code);
    return (matrix){0};
}

static void check_form(const clifford_form *form, gate_id gate, const double *parameters) {
    ck_assert_uint_eq(form->num_qubits, gate_num_qubits(gate));
    matrix u = matrix_of_code(form->before[0], 0);
    if (form->num_qubits == 2) {
        u = product(matrix_of_code(form->before[1], 1), u);
        u = form->cx ? product(matrix_of(GATE_CX, NULL, 0), u) : u;
        u = form->swap ? product(matrix_of(GATE_SWAP, NULL, 0), u) : u;
        u = product(matrix_of_code(form->after[0], 0), u);
        u = product(matrix_of_code(form->after[1], 1), u);
    }
    ck_assert_msg(fabs(cabs(overlap(u, matrix_of(gate, parameters, 0))) - 1) < 1e-12, "%s",
                  gate_table[gate].name);
}

START_TEST(each_form_equals_its_unitary) {
    check_form(clifford_form_of((prism_clifford)_i), clifford_gates[_i].gate, NULL);
}
END_TEST

static bool is_clifford(gate_id gate, const double *parameters) {
    static const gate_id paulis[4] = {GATE_ID, GATE_X, GATE_Z, GATE_Y};
    if (gate_num_qubits(gate) > 2) {
        return false;
    }
    const matrix u = matrix_of(gate, parameters, 0);
    int images = 0;
    for (int i = 0; i < 64; i++) {
        const matrix generator = matrix_of(i & 16 ? GATE_X : GATE_Z, NULL, i / 32);
        const matrix image =
            product(matrix_of(paulis[i % 4], NULL, 0), matrix_of(paulis[i / 4 % 4], NULL, 1));
        images += cabs(overlap(product(u, generator), product(image, u))) > 1 - 1e-9;
    }
    return images == 4;
}

START_TEST(exactly_the_cliffords_have_forms) {
    const gate_id gate = (gate_id)_i;
    uint64_t seed = 1;
    for (int trial = 0; trial < (gate_table[gate].num_parameters ? 200 : 1); trial++) {
        double angles[GATE_MAX_PARAMETERS];
        for (int i = 0; i < GATE_MAX_PARAMETERS; i++) {
            angles[i] = ((int)(test_random(&seed) % 17) - 8) * M_PI / (1 << trial % 3);
        }
        clifford_form form;
        ck_assert_msg(clifford_form_of_gate(gate, angles, &form) == is_clifford(gate, angles),
                      "%s, trial %d", gate_table[gate].name, trial);
        if (is_clifford(gate, angles)) {
            check_form(&form, gate, angles);
        }
    }
}
END_TEST

static const struct {
    double angles[3];
    gate_id gate;
    bool is_clifford;
} near_cases[] = {
    {{1.5707963267949}, GATE_RZ, true}, {{1001 * M_PI_2}, GATE_RX, true},
    {{0, 0.3, -0.3}, GATE_U3, true},    {{M_PI, 0.3, 0.3 + M_PI_2}, GATE_U3, true},
    {{0.123}, GATE_U0, true},           {{1e-9}, GATE_RZ, false},
    {{1e-12}, GATE_CP, false},          {{M_PI_2 + 1e-12}, GATE_RZZ, false},
    {{1.5707963}, GATE_RY, false},      {{1e18}, GATE_RZ, false},
};

START_TEST(only_rounding_is_forgiven) {
    clifford_form form;
    ck_assert(clifford_form_of_gate(near_cases[_i].gate, near_cases[_i].angles, &form) ==
              near_cases[_i].is_clifford);
}
END_TEST

START_TEST(plain_gates_have_plain_forms) {
    const clifford_form *cx = clifford_form_of(PRISM_GATE_CX);
    ck_assert(cx->cx && !cx->swap);
    ck_assert(!cx->before[0] && !cx->before[1] && !cx->after[0] && !cx->after[1]);
    const clifford_form *swap = clifford_form_of(PRISM_GATE_SWAP);
    ck_assert(!swap->cx && swap->swap);
}
END_TEST

START_TEST(gates_are_found_by_name) {
    prism_clifford found = PRISM_CLIFFORD_COUNT;
    for (prism_clifford gate = 0; gate < PRISM_CLIFFORD_COUNT; gate++) {
        ck_assert_int_eq(prism_clifford_from_name(prism_clifford_name(gate), &found), PRISM_OK);
        ck_assert_int_eq(found, gate);
        ck_assert_uint_eq(prism_clifford_num_qubits(gate), gate < PRISM_GATE_II ? 1 : 2);
    }
    ck_assert_int_eq(prism_clifford_from_name("cNoT", &found), PRISM_OK);
    ck_assert_str_eq(prism_clifford_name(found), "CX");
    ck_assert_int_eq(prism_clifford_from_name("T", &found), PRISM_ERROR_ARGUMENT);
    ck_assert_int_eq(prism_clifford_from_name(NULL, &found), PRISM_ERROR_ARGUMENT);
    ck_assert_ptr_null(prism_clifford_name(PRISM_CLIFFORD_COUNT));
    ck_assert_uint_eq(prism_clifford_num_qubits(PRISM_CLIFFORD_COUNT), 0);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("clifford form");
    TCase *tests = tcase_create("all");
    tcase_add_loop_test(tests, each_form_equals_its_unitary, 0, PRISM_CLIFFORD_COUNT);
    tcase_add_loop_test(tests, exactly_the_cliffords_have_forms, 0, GATE_COUNT);
    tcase_add_loop_test(tests, only_rounding_is_forgiven, 0, ARRAY_LENGTH(near_cases));
    tcase_add_test(tests, plain_gates_have_plain_forms);
    tcase_add_test(tests, gates_are_found_by_name);
    suite_add_tcase(suite, tests);
    return suite;
}
