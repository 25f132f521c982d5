/* What the reader says about programs that it refuses. */
#include "reading.h"

static const char *const malformed[][2] = {
    {"", "in.qasm:1:1: the circuit is empty"},
    {"// nothing\n", "empty"},
    {"OPENQASM 2.0\nqreg q[1];", "in.qasm:1:13: expected ';', but found 'qreg'"},
    {"OpenQASM 2.0;", "did you mean 'OPENQASM'?"},
    {"qreg q[1]; h q;", "gate 'h' needs include \"qelib1.inc\""},
    {"gate h a {} include \"qelib1.inc\";", "gate 'h', which is already defined"},
    {"include \"qelib1.inc;\n", "1:9: the string has no closing quote"},
    {"include \xe2\x80\x9cqelib1.inc\xe2\x80\x9d;", "1:9: a character that is not ASCII"},
    {"# title\nOPENQASM 2.0;", "1:1: a comment in OpenQASM 2 starts with //"},
    {PRELUDE "/* note */", "2:1: a comment in OpenQASM 2 starts with //"},
    {PRELUDE "\x1b", "control character (byte 0x1b)"},
    {PRELUDE "OPENQASM 2.0;", "2:1: OPENQASM must be the first"},
    {PRELUDE "h q[0]\n\nx q[1];", "2:7: expected ',' or ';', but found 'x'"},
    {PRELUDE "h q[\n", "2:5: expected an index, but the text ends"},
    {PRELUDE "\r\n\r  mix q;", "in.qasm:4:3: unknown gate or statement 'mix'"},
    {PRELUDE "H q;", "did you mean 'h'?"},
    {PRELUDE "Measure q -> c;", "did you mean 'measure'?"},
    {PRELUDE "h Q[0];", "did you mean 'q'?"},
    {PRELUDE "rz(PI) q;", "did you mean 'pi'?"},

    {PRELUDE "x q[3];", "2:5: index 3 is out of range for register 'q' of size 3"},
    {PRELUDE "x q[18446744073709551616];", "index 18446744073709551616 is out of range"},
    {PRELUDE "x q[-1];", "expected an index"},
    {PRELUDE "x c[0];", "'c' is a classical register, where a quantum register is needed"},
    {PRELUDE "creg q[1];", "register 'q' is already declared"},
    {PRELUDE "cx q[0];", "gate 'cx' takes 2 qubits, but is given 1"},
    {PRELUDE "rz q[0];", "gate 'rz' takes 1 parameter, but is given 0"},
    {PRELUDE "ccx q[1],r[0],q[1];", "gate 'ccx' is given the same qubit twice, in 'q'"},
    {PRELUDE "cx q,q[2];", "same qubit twice"},
    {PRELUDE "cx r,r;", "same qubit twice"},
    {PRELUDE "gate f a,b,c,d,e,g {} f r[2],q[0],q[1],q[2],r[0],r[2];", "same qubit twice"},
    {PRELUDE "qreg s[2]; cx q,s;", "'q' has 3 and 's' has 2"},
    {PRELUDE "measure q -> c[0];", "given 3 of 'q' and 1 of 'c'"},
    {PRELUDE "measure q[0] -> c;", "given 1 of 'q' and 3 of 'c'"},
    {PRELUDE "barrier q,s;", "unknown quantum register 's'"},

    {PRELUDE "rz(2pi) q;", "'2pi' is not a decimal number"},
    {PRELUDE "rz(1.2.3) q;", "expected an operator"},
    {PRELUDE "rz(1+) q;", "expected an expression"},
    {PRELUDE "rz(nan) q;", "unknown parameter 'nan'"},
    {PRELUDE "rz(log(2)) q;", "unknown function 'log'"},
    {PRELUDE "rz(1e999) q;", "1e999 is too large"},
    {PRELUDE "rz(1/(1/0)) q;", "gate 'rz' is not finite: division by zero"},
    {PRELUDE "rz(sqrt(-1)) q;", "not finite"},
    {PRELUDE "rz(1/exp(1000)) q;", "not finite"},
    {PRELUDE "gate f(t) a { rx(1/t) a; }\nf(0) q;",
     "3:1: a parameter of gate 'rx' is not finite: division by zero (in the expansion of 'f')"},

    {PRELUDE "gate h a {}", "gate 'h' is already defined by qelib1.inc"},
    {PRELUDE "gate CX a,b {}", "gate 'CX' is already defined"},
    {PRELUDE "gate sx a {} gate sx a {}", "gate 'sx' is already defined"},
    {PRELUDE "gate reset a {}", "'reset' is a keyword"},
    {PRELUDE "gate f {}", "first qubit"},
    {PRELUDE "gate f(a) a {}", "'a' is already taken in gate 'f'"},
    {PRELUDE "gate f(pi) a {}", "'pi' is already taken"},
    {PRELUDE "gate f a { f a; }", "unknown gate or statement 'f'"},
    {PRELUDE "gate f a { x q; }", "only the gate's own qubits"},
    {PRELUDE "gate f a { x a[0]; }", "only the gate's own qubits"},
    {PRELUDE "gate f a { cx a,a; }", "same qubit twice"},
    {PRELUDE "gate f a { reset a; }", "gate 'f' can hold only gates and barriers, not 'reset'"},
    {PRELUDE "gate f a { x a;", "expected a gate or '}'"},
    {PRELUDE "gate f(t) a {} rz(t) q;", "unknown parameter 't'"},

    {PRELUDE "if (q == 1) x q;", "'q' is a quantum register"},
    {PRELUDE "if (c[0] == 1) x q;", "the whole of register 'c'"},
    {PRELUDE "if (c == 010) x q;", "leading zero"},
    {PRELUDE "if (c == -1) x q;", "non-negative integer"},
    {PRELUDE "if (c == 1); x q;", "expected one gate, measure or reset"},
    {PRELUDE "if (c == 1) if (c == 1) x q;", "'if' can guard only"},
};

START_TEST(malformed_programs_name_the_place_and_cause) {
    assert_refused(malformed[_i][0], PRISM_ERROR_PARSE, malformed[_i][1]);
}
END_TEST

static const char *const unsupported[][2] = {
    {"// title\nOPENQASM 4.0;", "in.qasm:2:10: OpenQASM 4.0 is not supported"},
    {PRELUDE "include \"stdgates.inc\";", "OpenQASM 3"},
    {PRELUDE "qubit[2] s;", "OpenQASM 3"},
    {PRELUDE "c[0] = measure q[0];", "OpenQASM 3"},
    {"OPENQASM 3.0; include \"hqslib1.inc\";", "hqslib1.inc"},
    {PRELUDE "include \"mine.inc\";", "not read from a file"},
    {PRELUDE "opaque box a; box q;", "gate 'box' is opaque"},
    {PRELUDE "opaque delay a,b; delay q,r;", "gate 'delay' is opaque"},
    {PRELUDE "opaque o a; gate f a { o a; }\nf q;", "3:1: gate 'o' is opaque"},
};

START_TEST(other_languages_and_opaque_gates_are_refused_by_name) {
    assert_refused(unsupported[_i][0], PRISM_ERROR_UNSUPPORTED, unsupported[_i][1]);
}
END_TEST

START_TEST(other_encodings_are_named) {
    prism_circuit *circuit = NULL;
    ASSERT_FAILS(parse_bytes("\xff\xfeO\0P\0", 6, &circuit), PRISM_ERROR_PARSE, "UTF-16");
    ASSERT_FAILS(parse_bytes("\0O\0P", 4, &circuit), PRISM_ERROR_PARSE, "UTF-16");
    ASSERT_FAILS(parse_bytes(";\r\n// \0", 7, &circuit), PRISM_ERROR_PARSE, "2:4: a NUL byte");
}
END_TEST

START_TEST(null_arguments) {
    prism_circuit *circuit = NULL;
    ASSERT_FAILS(prism_circuit_parse(NULL, 0, "a", &circuit), PRISM_ERROR_ARGUMENT, "text");
    ASSERT_FAILS(prism_circuit_parse(";", 1, "a", NULL), PRISM_ERROR_ARGUMENT, "circuit");
    ASSERT_FAILS(prism_circuit_read_file(NULL, &circuit), PRISM_ERROR_ARGUMENT, "path");
    ASSERT_FAILS(prism_circuit_parse("?", 1, NULL, &circuit), PRISM_ERROR_PARSE, "<input>:1:1:");
    prism_circuit_destroy(NULL);
}
END_TEST

static bool targets_are_in_range(const prism_circuit *circuit) {
    for (size_t i = 0; i < circuit->instructions.count; i++) {
        const instruction *step = &circuit->instructions.items[i];
        for (uint32_t j = 0; j < step->num_targets; j++) {
            const bool is_clbit = step->op == OP_MEASURE && j == 1;
            if (instruction_targets(circuit, step)[j] >=
                (is_clbit ? circuit->num_clbits : circuit->num_qubits)) {
                return false;
            }
        }
    }
    return true;
}

START_TEST(damaged_text_gives_a_sound_circuit_or_a_located_error) {
    static const char sound[] =
        PRELUDE "gate f(t) a,b { rz(-t^2/sin(1.5e0)) a; barrier a; cx a,b; } // note\r\n"
                "opaque delay(t) a; f(pi*(1+2)) q,r[2]; if (c==5) measure q -> c; reset r[1];";
    enum { LENGTH = sizeof sound - 1 };
    uint64_t seed = 4;
    for (int trial = 0; trial < 3000; trial++) {
        char text[sizeof sound];
        memcpy(text, sound, sizeof sound);
        const size_t place = test_random(&seed) % LENGTH;
        text[place] = sound[test_random(&seed) % LENGTH];
        prism_circuit *circuit = NULL;
        if (parse_bytes(text, trial % 4 ? LENGTH : place, &circuit) == PRISM_OK) {
            ck_assert(targets_are_in_range(circuit));
        } else {
            ck_assert_ptr_nonnull(strstr(prism_last_error(), "in.qasm:"));
        }
        prism_circuit_destroy(circuit);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("OpenQASM errors");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, malformed_programs_name_the_place_and_cause, 0,
                        ARRAY_LENGTH(malformed));
    tcase_add_loop_test(tests, other_languages_and_opaque_gates_are_refused_by_name, 0,
                        ARRAY_LENGTH(unsupported));
    tcase_add_test(tests, other_encodings_are_named);
    tcase_add_test(tests, null_arguments);
    tcase_add_test(tests, damaged_text_gives_a_sound_circuit_or_a_located_error);
    suite_add_tcase(suite, tests);
    return suite;
}
