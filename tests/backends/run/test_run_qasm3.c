/* What OpenQASM 3 programs do: their classical parts on each backend, and their gate modifiers. */
#include "backends/run/running.h"
#include "support/memory.h"

#include <complex.h>
#include <math.h>

#define HEADER "OPENQASM 3.0; include \"stdgates.inc\"; qubit[8] q; bit[4] c;\n"
#define FIVE "x q[0]; x q[2]; c = measure q[0:3];"
#define COIN "h q[0]; c[0] = measure q[0];"

static prism_status run_on(const char *body, prism_backend backend, prism_result **result) {
    program source = {HEADER};
    add(&source, "%s", body);
    prism_run_options options = seeded(200, 1);
    options.backend = backend;
    return run_and_destroy(parse_text(source.text, "in.qasm"), NULL, 0, options, result);
}

/* Every key that occurs, in order, and whether feedback can express the program. */
static const struct {
    const char *body, *keys;
    bool lowers;
} programs[] = {
    {"x q[{1, -6}]; c = measure q[3:-1:0];", "0110,", true},
    {"let r = q[5] ++ q[0:2]; let d = {c[3], c[0]}; x r[0]; d = measure r[:1];", "1000,", true},
    {"x q[1]; cx q[1:2], q[2:3]; measure q[:3] -> c; measure q;", "1110,", true},
    {"for int i in [0:3] { if (i < 3 && i != 1) x q[i + 5]; } c = measure q[4:];", "1010,", true},
    {"for i in [1:0] x q[99]; const int n = 7 / 2; int k = n; k -= 1; x q[k]; c = measure q[:3];",
     "0100,", true},
    {"for uint i in {0, 1, 2, 3} { if (i == 1) continue; if (i == 3) break; x q[i]; } c = measure "
     "q[:3];",
     "0101,", true},
    {"duration d = 2us; box[d] { delay[2 * d] q; x q[0]; } c[0] = measure q[0];", "0001,", true},
    {COIN "if (c[0]) x q[1]; else { x q[2]; } c[1:2] = measure q[1:2];", "0011,0100,", true},
    {COIN "h q[1]; c[1] = measure q[1]; if (c[0] == c[1]) x q[2]; c[2] = measure q[2];",
     "0001,0010,0100,0111,", true},
    {"h q[0]; bool b = measure q[0]; if (b) x q[0]; c[0] = measure q[0];", "0000,", true},
    {COIN "h q[1]; c[1] = measure q[1]; int s; s = c; switch (s) { case 0, 3 { x q[2]; } case 1 {} "
          "default { x q[3]; } } c[2:3] = measure q[2:3];",
     "0001,0100,0111,1010,", false},
    {COIN "while (c[0]) { reset q[0]; " COIN " }", "0000,", false},
    {COIN
     "int n = 0; while (true) { n += 1; if (n < 3) continue; if (c[0] || n == 6) break; } c = n;",
     "0011,0110,", false},
    {"int n; while (n < 2) { h q[1]; c[1] = measure q[1]; n += 1; if (n == 1) c[0] = c[1]; }",
     "0000,0001,0010,0011,", false},
    {COIN "for int i in [1:3] { if (c[0]) break; x q[i]; } c[1:] = measure q[1:3];", "0001,1110,",
     false},
    {COIN "int n = 1; if (c[0]) n = 2; if (n == 2) x q[1]; c[1] = measure q[1];", "0000,0011,",
     false},
    {"c = \"0011\"; c <<= 1; c[3] = !c[0];", "1110,", false},
    {"x q[0]; c[0] = measure q[0]; c[0] = 0;", "0000,", true},
};

START_TEST(programs_give_their_outcomes_on_each_backend) {
    for (prism_backend backend = 0; backend <= PRISM_BACKEND_SAMPLER; backend++) {
        prism_result *result = NULL;
        if (backend == PRISM_BACKEND_SAMPLER && !programs[_i].lowers) {
            ASSERT_FAILS(run_on(programs[_i].body, backend, &result), PRISM_ERROR_UNSUPPORTED,
                         "in.qasm:2: the sampler");
            continue;
        }
        ASSERT_OK(run_on(programs[_i].body, backend, &result));
        program keys = {""};
        for (size_t i = 0; i < prism_result_num_outcomes(result); i++) {
            char *key = key_of(result, i);
            add(&keys, "%s,", key);
            free(key);
        }
        ck_assert_str_eq(keys.text, programs[_i].keys);
        prism_result_destroy(result);
    }
}
END_TEST

/* Each holds where c is 5, w is 5 * 2^126 in 130 bits, and s is -3 in 8. */
static const char *const truths[] = {
    "c == 5 && c != 4 && c > 4 && c >= 5 && c < 6 && c <= 5 && !(c < 5)",
    "~c == 10 && (c << 2) == 4 && c >> 2 == 1 && (c ^ 0xf) == 0b1010 && (c | 2) == 7",
    "c + 12 == 17 && c * c == 9 && c - 6 == -1 && c / 2 == 2 && c % 3 == 2",
    "c[0] + c[2] == 2 && c[{2, 1}] == 1 && c[3:-1:0] == \"1010\" && int[3](c) == -3",
    "s < 0 && s / 2 == -1 && s >> 1 == -2 && uint[8](s) == 253 && s * -2 == 6",
    "w == 425352958651173079329218259289710264320 && w == 5 << 126 && w >> 126 == c",
    "w > 1 << 128 && w - 1 < w && (w & w - 1) == 1 << 128 && w * 3 == 15 << 126 && bool(w)",
};

START_TEST(expressions_hold_at_any_width) {
    program body = {FIVE "uint[130] w = c; w <<= 126; int[8] s = c - 8;"};
    add(&body, "if (%s) c = 15;", truths[_i]);
    prism_result *result = NULL;
    ASSERT_OK(run_on(body.text, PRISM_BACKEND_STATEVECTOR, &result));
    assert_key(result, 0, "1111");
    prism_result_destroy(result);
}
END_TEST

START_TEST(endless_loops_and_divisions_by_zero_name_their_line) {
    const prism_backend backend = _i ? PRISM_BACKEND_STABILIZER : PRISM_BACKEND_STATEVECTOR;
    prism_result *result = NULL;
    ASSERT_FAILS(run_on(COIN "\nwhile (c[0]) { z q[1]; }", backend, &result),
                 PRISM_ERROR_UNSUPPORTED,
                 "in.qasm:3: this 'while' takes a shot past the limit of 100000 turns");
    ASSERT_FAILS(run_on(COIN "c = 1 / c;", backend, &result), PRISM_ERROR_UNSUPPORTED,
                 "in.qasm:2: a shot divides by zero");
}
END_TEST

/* The two sides are equal up to a global phase. */
static const char *const identities[][2] = {
    {"ctrl @ gphase(0.3) q[0];", "p(0.3) q[0];"},
    {"negctrl @ ctrl @ x q[0], q[1], q[2];", "x q[0]; ccx q[0], q[1], q[2]; x q[0];"},
    {"ctrl @ U(1, 2, 3) q[0], q[1];", "cu(1, 2, 3, 0.5) q[0], q[1];"},
    {"ctrl @ u3(1, 2, 3) q[0], q[1];", "cu(1, 2, 3, -2.5) q[0], q[1];"},
    {"ctrl @ swap q[0], q[1], q[2];", "cswap q[0], q[1], q[2];"},
    {"pow(1/2) @ x q[0]; pow(0.5) @ inv @ z q[1]; inv @ pow(0.5) @ z q[2];",
     "sx q[0]; s q[1]; sdg q[2];"},
    {"pow(0.5) @ rz(3 * pi) q[0]; pow(1000) @ rx(0.001) q[1]; pow(0) @ h q[2];",
     "rz(-pi / 2) q[0]; rx(1) q[1];"},
    {"gate g a, b, d { h a; cx a, b; ry(1) d; cx b, d; t b; } for i in [1:3] ctrl @ pow(1/3) @ g "
     "q[3], q[2], q[0], q[1];",
     "ch q[3], q[2]; ccx q[3], q[2], q[0]; cry(1) q[3], q[1]; ccx q[3], q[0], q[1]; cp(pi / 4) "
     "q[3], q[0];"},
    {"pow(2) @ pow(0.5) @ iswap q[0], q[1];", "xy(pi) q[0], q[1];"},
    {"pow(0.25) @ rzz(1) q[0], q[1]; ctrl @ pow(0.5) @ gphase(1) q[2];",
     "rzz(0.25) q[0], q[1]; p(0.5) q[2];"},
    {"gate g(t) a, b { h a; cu(t, 1, 2, 3) a, b; ctrl @ pow(t) @ y b, a; gphase(t); }"
     "ctrl @ pow(-2) @ g(0.3) q[2], q[0], q[1]; for i in [1:2] ctrl @ g(0.3) q[2], q[0], q[1];",
     ""},
    {"ctrl(7) @ ry(1) q[0], q[1], q[2], q[3], q[4], q[5], q[6], q[7];",
     "ry(0.5) q[7]; ctrl(3) @ c4x q[6], q[5], q[4], q[3], q[2], q[1], q[0], q[7]; ry(-0.5) q[7];"
     "ctrl(7) @ x q[0], q[1], q[2], q[3], q[4], q[5], q[6], q[7];"},
};

enum { AMPLITUDES = 256 };

static void final_state(const char *gates, prism_complex amplitudes[AMPLITUDES]) {
    program source = {HEADER "for int k in [0:7] U(1.5 + k / 9, k, 1) q[k];"};
    add(&source, "%s", gates);
    prism_run_options options = seeded(1, 1);
    options.keep_state = true;
    prism_result *result = NULL;
    ASSERT_OK(run_and_destroy(parse_text(source.text, NULL), NULL, 0, options, &result));
    prism_statevector *state = prism_result_take_state(result);
    ASSERT_OK(prism_statevector_export(state, 0, AMPLITUDES, amplitudes));
    prism_statevector_destroy(state);
    prism_result_destroy(result);
}

START_TEST(modified_gates_equal_their_plain_forms) {
    prism_complex a[AMPLITUDES], b[AMPLITUDES];
    final_state(identities[_i][0], a);
    final_state(identities[_i][1], b);
    double complex overlap = 0;
    for (size_t i = 0; i < AMPLITUDES; i++) {
        overlap += (a[i].re - I * a[i].im) * (b[i].re + I * b[i].im);
    }
    ck_assert_double_eq_tol(cabs(overlap), 1, 1e-12);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("running OpenQASM 3");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, programs_give_their_outcomes_on_each_backend, 0,
                        ARRAY_LENGTH(programs));
    tcase_add_loop_test(tests, expressions_hold_at_any_width, 0, ARRAY_LENGTH(truths));
    tcase_add_loop_test(tests, endless_loops_and_divisions_by_zero_name_their_line, 0, 2);
    tcase_add_loop_test(tests, modified_gates_equal_their_plain_forms, 0, ARRAY_LENGTH(identities));
    suite_add_tcase(suite, tests);
    return suite;
}
