#include "reading.h"

#include <complex.h>
#include <float.h>
#include <math.h>

enum { STATES = 1 << GATE_MAX_QUBITS };

static double complex as_complex(prism_complex z) {
    return z.re + z.im * I;
}

static void apply_gate(const prism_circuit *circuit, const instruction *step,
                       double complex *state) {
    const gate_info *info = &gate_table[step->gate];
    const uint32_t *qubits = instruction_targets(circuit, step);
    prism_complex matrix[GATE_MAX_ENTRIES];
    gate_matrix(step->gate, instruction_arguments(circuit, step), matrix);
    double complex next[STATES] = {0};
    for (unsigned from = 0; from < STATES; from++) {
        bool active = true;
        for (unsigned i = 0; i < info->num_controls; i++) {
            active = active && (from >> qubits[i] & 1);
        }
        if (!active) {
            next[from] += state[from];
            continue;
        }
        for (unsigned row = 0; row < 1U << info->num_targets; row++) {
            unsigned column = 0;
            unsigned to = from;
            for (unsigned i = 0; i < info->num_targets; i++) {
                const uint32_t qubit = qubits[info->num_controls + i];
                column |= (from >> qubit & 1) << i;
                to = (to & ~(1U << qubit)) | (row >> i & 1) << qubit;
            }
            next[to] += as_complex(matrix[row << info->num_targets | column]) * state[from];
        }
    }
    memcpy(state, next, sizeof next);
}

/* Applies `gates`, on the qubits a to e, to one fixed random state. */
static void simulate(const char *gates, double complex *state) {
    text_builder text;
    text_start(&text, "include \"qelib1.inc\"; qreg a[1]; qreg b[1]; qreg c[1]; qreg d[1]; "
                      "qreg e[1];");
    TEXT_ADD(&text, "%s", gates);
    prism_circuit *circuit = parse(text_finish(&text));
    uint64_t seed = 1;
    for (int i = 0; i < STATES; i++) {
        const double re = test_uniform(&seed);
        state[i] = re + test_uniform(&seed) * I;
    }
    for (size_t i = 0; i < circuit->instructions.count; i++) {
        apply_gate(circuit, &circuit->instructions.items[i], state);
    }
    prism_circuit_destroy(circuit);
    free(text.text);
}

/* Equal with their global phase. Together these tie every gate to U and CX. */
static const char *const identities[][2] = {
    {"id a; u0(3) a;", ""},
    {"x a;", "U(pi,0,pi) a;"},
    {"y a;", "U(pi,pi/2,pi/2) a;"},
    {"z a;", "U(0,0,pi) a;"},
    {"h a;", "U(pi/2,0,pi) a;"},
    {"p(.7) a; u1(.2) a;", "U(0,0,.9) a;"},
    {"s a; t b; sdg c; tdg d;", "p(pi/2) a; p(pi/4) b; p(-pi/2) c; p(-pi/4) d;"},
    {"sx a; sxdg b;", "h a; s a; h a; h b; sdg b; h b;"},
    {"rx(.7) a; ry(.4) b;", "U(.7,-pi/2,pi/2) a; U(.4,0,0) b;"},
    {"rz(.7) a;", "h a; rx(.7) a; h a;"},
    {"u(.3,.5,.9) a;", "p(.9) a; ry(.3) a; p(.5) a;"},
    {"u3(.3,1e9,.1) a;", "p(.1) a; ry(.3) a; p(1e9) a;"},
    {"u2(.5,.9) a;", "U(pi/2,.5,.9) a;"},
    {"cx a,b; cz c,d;", "CX a,b; h d; CX c,d; h d;"},
    {"cy a,b;", "sdg b; cx a,b; s b;"},
    {"ch a,b;", "ry(-pi/4) b; cz a,b; ry(pi/4) b;"},
    {"cp(.6) a,b; cu1(.2) a,b;", "p(.4) a; p(.4) b; cx a,b; p(-.4) b; cx a,b;"},
    {"csx a,b;", "h b; cp(pi/2) a,b; h b;"},
    {"crz(.8) a,b;", "rz(.4) b; cx a,b; rz(-.4) b; cx a,b;"},
    {"cry(.8) a,b;", "ry(.4) b; cx a,b; ry(-.4) b; cx a,b;"},
    {"crx(.8) a,b;", "h b; crz(.8) a,b; h b;"},
    {"cu3(.3,.5,.9) a,b;", "cp(.9) a,b; cry(.3) a,b; cp(.5) a,b;"},
    {"cu(.3,.5,.9,.2) a,b;", "p(.2) a; cu3(.3,.5,.9) a,b;"},
    {"swap a,b;", "cx a,b; cx b,a; cx a,b;"},
    {"rzz(.7) a,b;", "cx a,b; rz(.7) b; cx a,b;"},
    {"rxx(.7) a,b;", "cx a,b; rx(.7) a; cx a,b;"},
    {"ccx a,b,c;", "csx b,c; cx a,b; csx b,c; cx b,c; cx a,b; csx a,c;"},
    {"cswap a,b,c;", "ccx a,b,c; ccx a,c,b; ccx a,b,c;"},
    {"rccx a,b,c;", "h c; t c; cx b,c; tdg c; cx a,c; t c; cx b,c; tdg c; h c;"},
    {"rc3x a,b,c,d;", "h d; t d; cx c,d; tdg d; h d; cx a,d; t d; cx b,d; tdg d; cx a,d; t d;"
                      "cx b,d; tdg d; h d; t d; cx c,d; tdg d; h d;"},
    {"c3x a,b,c,d;", "ccx a,b,e; ccx c,e,d; ccx a,b,e; ccx c,e,d;"},
    {"c3sqrtx a,b,c,d;", "h d; cp(pi/8) a,d; cp(pi/8) b,d; cp(pi/8) c,d; cx a,b; cp(-pi/8) b,d;"
                         "cx a,c; cp(-pi/8) c,d; cx b,c; cp(-pi/8) c,d; cx a,c;"
                         "cp(pi/8) c,d; cx b,c; cx a,b; h d;"},
    {"c4x a,b,c,d,e;", "csx d,e; c3x a,b,c,d; csx d,e; cx d,e; c3x a,b,c,d; c3sqrtx a,b,c,e;"},
};

START_TEST(gates_equal_their_decompositions) {
    double complex left[STATES];
    double complex right[STATES];
    simulate(identities[_i][0], left);
    simulate(identities[_i][1], right);
    for (int i = 0; i < STATES; i++) {
        ck_assert_msg(cabs(left[i] - right[i]) < 1e-14, "%s", identities[_i][0]);
    }
}
END_TEST

START_TEST(the_first_qubit_controls_and_rows_are_outputs) {
    double complex before[STATES];
    double complex after[STATES];
    simulate("", before);
    simulate("CX a,b;", after);
    ck_assert(after[1] == before[3] && after[2] == before[2]);
    simulate("U(pi,pi/2,0) a;", after);
    ck_assert(after[0] == -before[1] && after[1] == I * before[0]);
}
END_TEST

START_TEST(matrices_are_unitary_at_any_finite_angle) {
    static const double scales[] = {1e-300, 1e-9, 7, 1e3, 1e18, DBL_MAX};
    const gate_info *info = &gate_table[_i];
    ck_assert(info->num_controls + info->num_targets <= GATE_MAX_QUBITS);
    const int size = 1 << info->num_targets;
    uint64_t seed = 2;
    for (size_t trial = 0; trial < 5 * ARRAY_LENGTH(scales); trial++) {
        double angles[GATE_MAX_PARAMETERS];
        for (int i = 0; i < GATE_MAX_PARAMETERS; i++) {
            angles[i] = (2 * test_uniform(&seed) - 1) * scales[trial / 5];
        }
        prism_complex m[GATE_MAX_ENTRIES];
        gate_matrix((gate_id)_i, angles, m);
        for (int entry = 0; entry < size * size; entry++) {
            const int a = entry / size;
            const int b = entry % size;
            double complex product = 0;
            for (int k = 0; k < size; k++) {
                product += as_complex(m[a * size + k]) * conj(as_complex(m[b * size + k]));
            }
            ck_assert_msg(cabs(product - (a == b)) < 1e-14, "%s", info->name);
        }
    }
}
END_TEST

static bool exact_if_near_whole(double part) {
    return fabs(part - round(part)) > 1e-9 || part == round(part);
}

START_TEST(quarter_turns_give_exact_zeros_and_ones) {
    uint64_t seed = 3;
    for (int trial = 0; trial < 300; trial++) {
        double angles[GATE_MAX_PARAMETERS];
        for (int i = 0; i < GATE_MAX_PARAMETERS; i++) {
            angles[i] = ((int)(test_random(&seed) % 201) - 100) * M_PI / 2;
        }
        prism_complex m[GATE_MAX_ENTRIES];
        gate_matrix((gate_id)_i, angles, m);
        bool exact = true;
        for (int i = 0; i < 1 << (2 * gate_table[_i].num_targets); i++) {
            exact = exact && exact_if_near_whole(m[i].re) && exact_if_near_whole(m[i].im);
        }
        ck_assert_msg(exact, "%s, trial %d", gate_table[_i].name, trial);
    }
}
END_TEST

START_TEST(small_angles_are_not_rounded_away) {
    prism_complex m[GATE_MAX_ENTRIES];
    gate_matrix(GATE_P, (const double[]){1e-200}, m);
    ck_assert(m[3].im == 1e-200);
    gate_matrix(GATE_P, (const double[]){M_PI + 1e-14}, m);
    ck_assert_double_eq_tol(m[3].im, -1e-14, 1e-15);
}
END_TEST

START_TEST(opposite_phases_cancel_exactly) {
    prism_complex m[GATE_MAX_ENTRIES];
    gate_matrix(GATE_U, (const double[]){0, 0.3, -0.3}, m);
    ck_assert(as_complex(m[0]) == 1 && as_complex(m[3]) == 1);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("gate table");
    TCase *tests = tcase_create("all");
    tcase_add_loop_test(tests, gates_equal_their_decompositions, 0, ARRAY_LENGTH(identities));
    tcase_add_test(tests, the_first_qubit_controls_and_rows_are_outputs);
    tcase_add_loop_test(tests, matrices_are_unitary_at_any_finite_angle, 0, GATE_COUNT);
    tcase_add_loop_test(tests, quarter_turns_give_exact_zeros_and_ones, 0, GATE_COUNT);
    tcase_add_test(tests, small_angles_are_not_rounded_away);
    tcase_add_test(tests, opposite_phases_cancel_exactly);
    suite_add_tcase(suite, tests);
    return suite;
}
