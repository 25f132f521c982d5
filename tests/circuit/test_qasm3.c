/* What the reader makes of OpenQASM 3 and of Quantinuum's dialect, and what it refuses. */
#include "reading.h"

#define HEADER "OPENQASM 3.0; include \"stdgates.inc\"; qubit[3] q; bit[3] c;\n"

static const char *const listings[][2] = {
    {"/* a\n title */ OPENQASM 3; qubit a; bit b = measure a;", "measure 0 0; "},
    {"qubit[2] q; cnot q[0], q[1];", "cx 0 1; "},
    {"OPENQASM 3;\r\n#pragma braket verbatim\r\nbox { v $7; delay[1.5µs] $9; }", "sx 7; "},
    {HEADER "const float θ = τ / π; rz(θ ** 3 + 1/2 + 1_0) q[0];", "rz(18.5) 0; "},
    {HEADER "const angle[2] a = -1.5; rz(a) q[0];", "rz(4.71239) 0; "},
    {HEADER "ctrl @ x q[0], q[1]; inv @ s q[2]; gphase(1); ", "cx 0 1; sdg 2; "},
    {HEADER "gate ecr a, b { x b; } bit x; ecr q[0], q[1]; x = measure q[0];",
     "x 1; measure 0 3; "},
    {HEADER "while (c) { if (c[0]) break; } ", "if:3; if:1; jump; jump; "},
    {"OPENQASM 2.0; include \"hqslib1.inc\"; qreg q[2]; creg c[2]; creg d[2];"
     "if(c[0]==1) RZZ(2^3) q[0],q[1]; d = c ^ d; if(d>=2) c[1] = 1;",
     "if:1; rzz(8) 0 1; assign; if:1; assign; "},
};

START_TEST(programs_become_instructions) {
    prism_circuit *circuit = parse(listings[_i][0]);
    assert_listing(circuit, listings[_i][1]);
    prism_circuit_destroy(circuit);
}
END_TEST

static const char *const malformed[][2] = {
    {HEADER "x q[1:3];", "2:5: index 3 is out of range for register 'q'"},
    {HEADER "x q[0:0:2];", "step"},
    {HEADER "cx q[0:1], q[{0, 2}];", "same qubit twice"},
    {HEADER "ctrl @ x q[0];", "takes 2 qubits"},
    {HEADER "rz(2^3) q;", "2:5: '^' is XOR"},
    {HEADER "break;", "outside every loop"},
    {HEADER "const int n = 1; n = 2;", "'n' cannot be assigned"},
    {HEADER "if (c) { int n; } n = 1;", "unknown variable 'n'"},
    {HEADER "if (c) { qubit a; }", "outside every block"},
    {HEADER "if (c == 011) x q;", "leading zero"},
    {HEADER "duration d = 1ns\nx q;", "3:1: unknown duration 'x'"},
    {HEADER "/* x q;", "2:1: the comment has no closing"},
};

START_TEST(malformed_programs_name_the_place_and_cause) {
    assert_refused(malformed[_i][0], PRISM_ERROR_PARSE, malformed[_i][1]);
}
END_TEST

static const char *const unsupported[][2] = {
    {HEADER "def f() {}", "in.qasm:2:1: OpenQASM 3's 'def' is not supported"},
    {HEADER "array[int, 2] a;", "'array'"},
    {HEADER "input complex z;", "'complex'"},
    {HEADER "output int n;", "output 'n'"},
    {HEADER "@bind a\nx q;", "'@bind'"},
    {HEADER "#pragma braket noise bit_flip(0.1) q[0]", "2:1: '#pragma braket noise"},
    {HEADER "x $0;", "mixes physical qubits"},
    {HEADER "rz(c) q;", "2:4: a gate's parameter must be known"},
    {HEADER "int n; while (c) { x q[n]; n += 1; }", "must be known"},
    {HEADER "int n; for int i in [0:1] { if (c) break; n = 1; } x q[n];", "must be known"},
    {HEADER "float t; if (c) t = 1;", "real variable 't'"},
    {HEADER "if (c > 0.5) x q;", "real numbers"},
    {HEADER
     "qubit[3] r; gate g a, b, d, e, f, k {} pow(0.5) @ g q[0], q[1], q[2], r[0], r[1], r[2];",
     "fractional 'pow' of gate 'g'"},
    {HEADER "ctrl(65) @ x q;", "limit of 64 controls"},
    {HEADER "gate g a, b { cx a, b; } pow(1e12) @ g q[0], q[1];", "past the limit"},
    {HEADER
     "gate f a, b { cx a, b; } gate g a, b { pow(2e6) @ f a, b; } for i in [0:999] g q[0], q[1];",
     "limit of 100000000 instructions"},
    {HEADER "for int i in [0:1000000] {}", "limit of 1000000 turns"},
    {HEADER "for int i in [1:999] for int j in [1:999999] {}", "limit of 1000000 turns"},
};

START_TEST(what_is_unsupported_is_refused_by_name) {
    assert_refused(unsupported[_i][0], PRISM_ERROR_UNSUPPORTED, unsupported[_i][1]);
}
END_TEST

static const char *const nestings[] = {"if (c) ", "if (false) ", "{", "for int i in [0:0] "};

START_TEST(nesting_is_limited) {
    text_builder text;
    text_start(&text, HEADER);
    text_repeat(&text, nestings[_i], 100000);
    assert_refused(text_finish(&text), PRISM_ERROR_UNSUPPORTED, "blocks nest deeper");
    free(text.text);
}
END_TEST

static prism_status parse_with(const prism_input *inputs, size_t count, prism_circuit **circuit) {
    static const char text[] = HEADER "input float[64] t; input uint[2] n; rx(2 * t) q[n];";
    return prism_circuit_parse_with_inputs(text, sizeof text - 1, "in.qasm", inputs, count,
                                           circuit);
}

START_TEST(inputs_are_bound_by_name) {
    prism_circuit *circuit = NULL;
    prism_input inputs[] = {{"n", 2}, {"t", 0.25}, {"other", 0}};
    ASSERT_OK(parse_with(inputs, 2, &circuit));
    assert_listing(circuit, "rx(0.5) 2; ");
    prism_circuit_destroy(circuit);
    ASSERT_FAILS(parse_with(inputs, 1, &circuit), PRISM_ERROR_ARGUMENT,
                 "2:17: input 't' is given no value");
    ASSERT_FAILS(parse_with(inputs, 3, &circuit), PRISM_ERROR_ARGUMENT, "no input 'other'");
    inputs[2].name = "t";
    ASSERT_FAILS(parse_with(inputs, 3, &circuit), PRISM_ERROR_ARGUMENT, "'t' is given twice");
    inputs[0].value = 4;
    ASSERT_FAILS(parse_with(inputs, 2, &circuit), PRISM_ERROR_ARGUMENT, "'n' cannot hold 4");
    ASSERT_FAILS(parse_with(NULL, 1, &circuit), PRISM_ERROR_ARGUMENT, "NULL");
}
END_TEST

START_TEST(damaged_text_gives_a_circuit_or_a_located_error) {
    static const char sound[] =
        HEADER "gate g(t) a { pow(t) @ h a; gphase(t); } let r = q[{2, 0}] ++ q[1]; int[8] n = 0x3;"
               "for int i in [0:2:2] { negctrl @ inv @ g(i / 4) r[i], r[1]; if (i > 1) break; }"
               "while (c[0:1] != \"01\") { c = measure r; n <<= ~c[0]; delay[3dt] q; } /* é */"
               "switch (n % 2) { case 0, 1 { bit b = measure q[-1]; } default { reset q; } }";
    enum { LENGTH = sizeof sound - 1 };
    prism_circuit_destroy(parse(sound));
    uint64_t seed = 4;
    for (int trial = 0; trial < 3000; trial++) {
        char text[sizeof sound];
        memcpy(text, sound, sizeof sound);
        const size_t place = test_random(&seed) % LENGTH;
        text[place] = sound[test_random(&seed) % LENGTH];
        prism_circuit *circuit = NULL;
        if (parse_bytes(text, trial % 4 ? LENGTH : place, &circuit) != PRISM_OK) {
            ck_assert_ptr_nonnull(strstr(prism_last_error(), "in.qasm:"));
        }
        prism_circuit_destroy(circuit);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("OpenQASM 3");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, programs_become_instructions, 0, ARRAY_LENGTH(listings));
    tcase_add_loop_test(tests, malformed_programs_name_the_place_and_cause, 0,
                        ARRAY_LENGTH(malformed));
    tcase_add_loop_test(tests, what_is_unsupported_is_refused_by_name, 0,
                        ARRAY_LENGTH(unsupported));
    tcase_add_loop_test(tests, nesting_is_limited, 0, ARRAY_LENGTH(nestings));
    tcase_add_test(tests, inputs_are_bound_by_name);
    tcase_add_test(tests, damaged_text_gives_a_circuit_or_a_located_error);
    suite_add_tcase(suite, tests);
    return suite;
}
