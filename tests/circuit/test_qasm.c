/* What valid programs mean. */
#include "reading.h"

#include <math.h>

static const char *const programs[][2] = {
    {"OPENQASM 2;", ""},
    {"qreg q[2]; U(1,2,3) q[0]; CX q[1],q[0]; swap q[0],q[1];", "u(1,2,3) 0; cx 1 0; swap 0 1; "},
    {PRELUDE "include 'qelib1.inc';; x() q[0],; rz(1,) r[2];", "x 0; rz(1) 5; "},
    {PRELUDE "barrier q,r[0],q[1]; barrier; opaque delay(t) a; delay(160.0) q;", ""},

    /* Whole registers */
    {PRELUDE "h r;", "h 3; h 4; h 5; "},
    {PRELUDE "cx r,q;", "cx 3 0; cx 4 1; cx 5 2; "},
    {PRELUDE "cp(2) q[1],r;", "cp(2) 1 3; cp(2) 1 4; cp(2) 1 5; "},
    {PRELUDE "creg d[3]; measure q -> d;", "measure 0 3; measure 1 4; measure 2 5; "},
    {PRELUDE "creg d[1]; measure r[1] -> d; reset q;", "measure 4 3; reset 0; reset 1; reset 2; "},
    {PRELUDE "qreg none[0]; creg nil[0]; cx none,q[0]; measure none -> nil;", ""},

    /* Definitions */
    {PRELUDE "gate f(s,t) a,b { rz(s-t) b; barrier a,b; cx b,a; }"
             "gate g(t) a,b,c { f(t,2*t) c,a; rx(t) b; f(1,t) a,b; } g(3) r[2],q[1],q[0];",
     "rz(-3) 5; cx 5 0; rx(3) 1; rz(-2) 1; cx 1 5; "},
    {PRELUDE "gate f a,b { h a; x b; } f q,r;", "h 0; x 3; h 1; x 4; h 2; x 5; "},
    {PRELUDE "gate f() a {} f q;", ""},
    {PRELUDE "gate f(x,sin) q { rx(x+sin+sin(0)) q; x q; } f(1,2) r[0];", "rx(3) 3; x 3; "},
    {PRELUDE "gate swap a { z a; } swap q[1];", "z 1; "},
    {PRELUDE "gate f a { sx a; } gate sx a { y a; } f q[0]; sx q[0];", "sx 0; y 0; "},
    {"gate p a { U(1,1,1) a; } include \"qelib1.inc\"; qreg q[1]; p q;", "u(1,1,1) 0; "},
    {"gate h a { U(1,1,1) a; } qreg q[1]; h q;", "u(1,1,1) 0; "},
    {PRELUDE "gate delay(t) a { x a; } delay(1) q[0];", "x 0; "},
    {PRELUDE "opaque unused(t) a; gate f a { unused(1) a; } opaque sx a; sx q[0];", "sx 0; "},
    {PRELUDE "qreg x[1]; creg p[1]; gate Flip a { x a; } Flip x; measure x -> p;",
     "x 6; measure 6 3; "},

    /* One test guards all that its statement expands to. */
    {PRELUDE "if (c == 0) measure q -> c; x q[0];",
     "if:3; measure 0 0; measure 1 1; measure 2 2; x 0; "},
    {PRELUDE "gate f a { h a; s a; } if(c==1) f q[2]; if(c==2) reset q[0];",
     "if:2; h 2; s 2; if:1; reset 0; "},
    {PRELUDE "gate f a {} if (c == 1) f q; x q[0];", "if:0; x 0; "},

    /* Text as editors save it */
    {"\xef\xbb\xbf" PRELUDE "h q[0];", "h 0; "},
    {PRELUDE "\th\tq [ 0 ]\r\n;\f// caf\xc3\xa9 \xe9 \"\rx q[1];// x q[2];", "h 0; x 1; "},
};

START_TEST(programs_expand_as_written) {
    prism_circuit *circuit = parse(programs[_i][0]);
    assert_listing(circuit, programs[_i][1]);
    prism_circuit_destroy(circuit);
}
END_TEST

static const struct {
    const char *text;
    double value;
} expressions[] = {
    {"1+2*3", 7},
    {"(1+2)*3", 9},
    {"8-4-2", 2},
    {"8/4/2", 1},
    {"1/2", 0.5},
    {"2^3^2", 512},
    {"-2^2", -4},
    {"2*-3^2", -18},
    {"2^-1*3", 1.5},
    {"-1+3", 2},
    {"1--+1", 2},
    {"(-2)^3", -8},
    {"1.+.5+2e1+2.5E-1+1e+2", 121.75},
    {"1e-999", 0},
    {"100000000000000000000000", 1e23},
    {"3.14159265358979323846264338327950288-pi", 0},
    {"sin(pi/6)+2*cos(pi/3)+4*tan(pi/4)", 5.5},
    {"ln(exp(2))*sqrt(9)", 6},
    {"asin(1)+2*acos(-1)+8*atan(1)", 4.5 * M_PI},
};

START_TEST(expressions_follow_arithmetic) {
    text_builder text;
    text_start(&text, PRELUDE);
    TEXT_ADD(&text, "rz(%s) q[0];", expressions[_i].text);
    prism_circuit *circuit = parse(text_finish(&text));
    const double expected = expressions[_i].value;
    ck_assert(fabs(circuit->arguments.items[0] - expected) <= 1e-15 * fabs(expected));
    prism_circuit_destroy(circuit);
    free(text.text);
}
END_TEST

START_TEST(queries_describe_the_circuit) {
    prism_circuit *circuit = parse(PRELUDE "creg out[2]; h q; if (c==1) measure r[0] -> out[1];");
    ck_assert_uint_eq(prism_circuit_num_qubits(circuit), 6);
    ck_assert_uint_eq(prism_circuit_num_clbits(circuit), 5);
    ck_assert_uint_eq(prism_circuit_num_instructions(circuit), 5);
    ck_assert_uint_eq(prism_circuit_num_gates(circuit), 3);
    ck_assert_uint_eq(prism_circuit_num_measurements(circuit), 1);
    size_t count = 0;
    const prism_register *registers = prism_circuit_classical_registers(circuit, &count);
    ck_assert(count == 2 && registers[1].first == 3 && registers[1].size == 2);
    ck_assert_str_eq(registers[1].name, "out");
    ck_assert_str_eq(prism_circuit_quantum_registers(circuit, &count)[1].name, "r");
    prism_circuit_destroy(circuit);
}
END_TEST

START_TEST(instructions_keep_the_line_of_their_statement) {
    prism_circuit *circuit = parse(PRELUDE "gate f a { x a; }\r\n\rf\nq[0];\n// \r\nreset q[0];");
    ck_assert_uint_eq(circuit->instructions.items[0].line, 4);
    ck_assert_uint_eq(circuit->instructions.items[1].line, 7);
    ck_assert_str_eq(instruction_source(circuit, circuit->instructions.items), "in.qasm");
    prism_circuit_destroy(circuit);
}
END_TEST

/* The register holds only `set_bits` (ended by -1), and every bit around it is 1. */
static const struct {
    const char *value;
    int width;
    int set_bits[4];
    bool fits;
} conditions[] = {
    {"0", 0, {-1}, true},
    {"1", 0, {-1}, false},
    {"0", 130, {-1}, true},
    {"6", 3, {1, 2, -1}, true},
    {"9", 3, {0, -1}, false},
    {"9223372036854775808", 64, {63, -1}, true},
    {"18446744073709551617", 64, {0, -1}, false},
    {"18446744073709551617", 65, {0, 64, -1}, true},
    {"2", 70, {1, -1}, true},
    {"680564733841876926945195958937245974536", 130, {3, 64, 129, -1}, true},
};

static void flip(uint64_t *bits, int bit) {
    bits[bit / 64] ^= UINT64_C(1) << bit % 64;
}

static void check_condition(int index, int offset) {
    const int width = conditions[index].width;
    text_builder text;
    text_start(&text, "qreg q[1];");
    TEXT_ADD(&text, "creg low[%d]; creg c[%d]; if (c == %s) reset q;", offset, width,
             conditions[index].value);
    prism_circuit *circuit = parse(text_finish(&text));
    const circuit_condition *condition = &circuit->blocks.items[0].condition;
    uint64_t bits[4] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    for (int bit = 0; bit < width; bit++) {
        flip(bits, offset + bit);
    }
    for (const int *bit = conditions[index].set_bits; *bit >= 0; bit++) {
        flip(bits, offset + *bit);
    }
    ck_assert(condition_holds(circuit, condition, bits) == conditions[index].fits);
    for (int bit = 0; bit < width; bit++) {
        flip(bits, offset + bit);
        ck_assert(!condition_holds(circuit, condition, bits));
        flip(bits, offset + bit);
    }
    prism_circuit_destroy(circuit);
    free(text.text);
}

START_TEST(conditions_compare_every_bit) {
    static const int offsets[] = {0, 1, 62, 64};
    for (size_t i = 0; i < ARRAY_LENGTH(offsets); i++) {
        check_condition(_i, offsets[i]);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("OpenQASM");
    TCase *tests = tcase_create("all");
    tcase_add_loop_test(tests, programs_expand_as_written, 0, ARRAY_LENGTH(programs));
    tcase_add_loop_test(tests, expressions_follow_arithmetic, 0, ARRAY_LENGTH(expressions));
    tcase_add_test(tests, queries_describe_the_circuit);
    tcase_add_test(tests, instructions_keep_the_line_of_their_statement);
    tcase_add_loop_test(tests, conditions_compare_every_bit, 0, ARRAY_LENGTH(conditions));
    suite_add_tcase(suite, tests);
    return suite;
}
