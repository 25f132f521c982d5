#include "circuit/cursor.h"
#include "circuit/noise.h"
#include "reading.h"

static const char *const listings[][2] = {
    {"H 0 1 0\ncnot 2 3 3 2\nSqrt_Z_Dag 007\nH", "h 0 1 0; cx 2 3 3 2; sdg 7; "},
    {"M 0 !1 !2 3\nMY(.25) !0\nMRX(0) 1\nRY 2 3",
     "record:Z 0; !record:Z 1 2; record:Z 3; !record:Y(0.25) 0; record_reset:X 1; reset:Y 2 3; "},
    {"MXX(.5) 0 1 !2 3 !4 !5", "product(0.5) X0 X1; !product(0.5) X2 X3; product(0.5) X4 X5; "},
    {"MPAD 0 1\nMPAD(1) 1", "product; !product; !product(1); "},
    {"MPP X3*!y1 Z0 !Z1 * !Z2", "!product X3 Y1; product Z0; product Z1 Z2; "},
    {"MPP X0*X0 X0*Z1*X0 X0*Z0*X0*Z0", "product; product Z1; !product; "},
    {"MPP X0*X1*Z0*Z1 X0*Z1*Z0*X1 X0*X0*Y0", "!product Y0 Y1; product Y0 Y1; product Y0; "},
    {"SPP X0*Y1 !Z2 X0*X0\nSPP_DAG X0 !X0", "phase X0 Y1; !phase Z2; !phase X0; phase X0; "},
    {"M 0 1\nCX 0 1 rec[-1] 2 rec[-2] 2 sweep[1] 1 2 3",
     "record:Z 0 1; cx 0 1; feedback:X 1 2 2 2; sweep:X 1 1; cx 2 3; "},
    {"M 0\nCZ 4 rec[-1] rec[-1] 5 rec[-1] sweep[1]", "record:Z 0; feedback:Z 1 4 1 5; "},
    {"CY sweep[0] 1\nXCZ 2 sweep[0]\nYCZ 3 sweep[0]", "sweep:Y 0 1; sweep:X 0 2; sweep:Y 0 3; "},
    {"E(.5) X0 Z0 !Y1*X2\nELSE_CORRELATED_ERROR(1)", "error(0.5) Y0 Y1 X2; else(1); "},
    {"HERALDED_ERASE(.5) 0 !1", "noise(0.5) 0 1; "},
    {"Z_ERROR( +1e-1 ) 0\nX_ERROR() 1", "noise:Z(0.1) 0; noise:X(0) 1; "},
    {"M 0 1\nDETECTOR(1, -2.5) rec[-2] rec[-1]\nDETECTOR",
     "record:Z 0 1; detector 2 1; detector; "},
    {"M 0\nOBSERVABLE_INCLUDE(3) X1 rec[-1] !Z2",
     "record:Z 0; observable:3 1; observable_pauli:3 X1 Z2; "},
    {"TICK\nQUBIT_COORDS(1,2) 3\nSHIFT_COORDS(1)\nI_ERROR(.1,.2) 0\nII_ERROR 0 1\nX 0", "x 0; "},
    {"H[a;b # \\C\\B\\n\\r] 0\nM[\xc3\xa9](.5) 0\nX[T] 0\nS[Toffoli] 0\nI[R_Z] 0",
     "h 0; record:Z(0.5) 0; x 0; s 0; id 0; "},
    {"REPEAT[t] 2 { # c\nH 0\nrepeat 3{X 0\n}} Y 0", "repeat:3; h 0; repeat:1; x 0; y 0; "},
    {"REPEAT 9223372036854775807 {\nREPEAT 5 {\nTICK\n}\n}\nH 0", "h 0; "},
    {"\xef\xbb\xbf# caf\xc3\xa9;\r\n\r\n\th\t0  1 \r\nX 2#c\rY 3", "h 0 1; x 2; y 3; "},
    {"# only a comment", ""},
};

START_TEST(lines_become_instructions) {
    prism_circuit *circuit = parse(listings[_i][0]);
    ck_assert_int_eq(prism_circuit_get_format(circuit), PRISM_FORMAT_STIM);
    assert_listing(circuit, listings[_i][1]);
    prism_circuit_destroy(circuit);
}
END_TEST

START_TEST(every_clifford_name_is_read) {
    const clifford_info *info = &clifford_gates[_i];
    for (int i = 0; i < CLIFFORD_MAX_NAMES && info->names[i]; i++) {
        char text[32];
        (void)snprintf(text, sizeof text, "%s 0 1", info->names[i]);
        prism_circuit *circuit = parse(text);
        ck_assert_int_eq(circuit->instructions.items[0].gate, info->gate);
        ck_assert_uint_eq(prism_circuit_num_gates(circuit), 2 / gate_num_qubits(info->gate));
        prism_circuit_destroy(circuit);
    }
}
END_TEST

static const char *const channels[][2] = {
    {"Y_ERROR(.5) 0", "0.5: Y 0.5"},
    {"X_ERROR(0) 0", "0:"},
    {"DEPOLARIZE1(.75) 0", "0.75: X 0.25 Y 0.25 Z 0.25"},
    {"PAULI_CHANNEL_1(.1, 0, .3) 0", "0.4: X 0.1 Z 0.3"},
    {"PAULI_CHANNEL_1(.5, .50000005, 0) 0", "1: X 0.5 Y 0.50000005"},
    {"PAULI_CHANNEL_2(.1,0,0,.2,0,0,0,0,0,0,.3,0,0,0,.05) 0 1",
     "0.65: IX 0.1 XI 0.2 YZ 0.3 ZZ 0.05"},
    {"DEPOLARIZE2(.15) 0 1", "0.15: IX 0.01 IY 0.01 IZ 0.01 XI 0.01 XX 0.01 XY 0.01 XZ 0.01 YI 0.01"
                             " YX 0.01 YY 0.01 YZ 0.01 ZI 0.01 ZX 0.01 ZY 0.01 ZZ 0.01"},
    {"HERALDED_ERASE(1) 0", "herald 1: I 0.25 X 0.25 Y 0.25 Z 0.25"},
    {"HERALDED_PAULI_CHANNEL_1(.1, .2, .3, 0) 0", "herald 0.6: I 0.1 X 0.2 Y 0.3"},
};

START_TEST(channels_list_their_outcomes) {
    prism_circuit *circuit = parse(channels[_i][0]);
    noise_channel channel;
    noise_channel_of(circuit, circuit->instructions.items, &channel);
    text_builder text;
    text_start(&text, channel.heralded ? "herald " : "");
    TEXT_ADD(&text, "%.10g:", channel.probability);
    for (uint32_t i = 0; i < channel.num_outcomes; i++) {
        const noise_outcome *outcome = &channel.outcomes[i];
        const char letters[] = {pauli_letters[outcome->paulis[0]],
                                pauli_letters[outcome->paulis[1]], 0};
        TEXT_ADD(&text, " %.*s %.10g", (int)channel.num_qubits, letters, outcome->probability);
    }
    ck_assert_str_eq(text_finish(&text), channels[_i][1]);
    ck_assert_uint_eq(prism_circuit_num_measurements(circuit), channel.heralded);
    free(text.text);
    prism_circuit_destroy(circuit);
}
END_TEST

START_TEST(counts_are_those_of_the_unrolled_circuit) {
    prism_circuit *circuit = parse("QUBIT_COORDS 8\nMPAD 1\nREPEAT 1000000 {\nREPEAT 5000000 {\n"
                                   "MR(.1) 0 1\nDETECTOR rec[-3]\n}\nCX sweep[6] 0 0 1\n}\n"
                                   "OBSERVABLE_INCLUDE(4) rec[-100]");
    ck_assert_uint_eq(prism_circuit_num_qubits(circuit), 9);
    ck_assert_uint_eq(prism_circuit_num_clbits(circuit), 0);
    ck_assert_uint_eq(prism_circuit_num_gates(circuit), 2000000);
    ck_assert_uint_eq(prism_circuit_num_measurements(circuit), 10000000000001);
    ck_assert_uint_eq(prism_circuit_num_detectors(circuit), 5000000000000);
    ck_assert_uint_eq(prism_circuit_num_observables(circuit), 5);
    ck_assert_uint_eq(prism_circuit_num_sweep_bits(circuit), 7);
    ck_assert_uint_eq(circuit->max_lookback, 100);
    ck_assert_uint_eq(circuit->totals.resets, 10000000000000);
    ck_assert_uint_eq(circuit->totals.noise_sites, 10000000000000);
    ck_assert_uint_eq(circuit->blocks.items[1].body.measurements, 2);
    prism_circuit_destroy(circuit);
}
END_TEST

static void assert_lines_run(const char *text, const char *expected) {
    prism_circuit *circuit = parse(text);
    text_builder lines;
    text_start(&lines, "");
    circuit_cursor cursor;
    cursor_start(&cursor, circuit);
    for (const instruction *step; (step = cursor_next(&cursor));) {
        TEXT_ADD(&lines, "%u", step->line);
        if (step->op == OP_IF) {
            cursor_skip_block(&cursor, step);
        }
    }
    ck_assert_ptr_null(cursor_next(&cursor));
    ck_assert_str_eq(text_finish(&lines), expected);
    free(lines.text);
    prism_circuit_destroy(circuit);
}

START_TEST(the_cursor_unrolls_and_skips) {
    assert_lines_run("H 0\r\nREPEAT 2 {\rX 0\nREPEAT 3 {\nY 0\n}\n}\nZ 0", "1355535558");
    assert_lines_run(PRELUDE "if (c==1) x q;\nh q;", "2333");
    assert_lines_run("#", "");
}
END_TEST

START_TEST(blocks_nest_up_to_the_limit) {
    for (int extra = 0; extra < 2; extra++) {
        text_builder text;
        text_start(&text, "");
        text_repeat(&text, "REPEAT 1 {", CIRCUIT_MAX_REPEAT_DEPTH + extra);
        TEXT_ADD(&text, "H 0\n");
        text_repeat(&text, "}", CIRCUIT_MAX_REPEAT_DEPTH + extra);
        if (extra) {
            assert_refused(text_finish(&text), PRISM_ERROR_UNSUPPORTED, "nest deeper");
        } else {
            assert_lines_run(text_finish(&text), "1");
        }
        free(text.text);
    }
}
END_TEST

START_TEST(openqasm_is_still_recognised) {
    prism_circuit *circuit = parse("// H 0\nqreg\nq[1];");
    ck_assert_int_eq(prism_circuit_get_format(circuit), PRISM_FORMAT_OPENQASM);
    ck_assert_uint_eq(prism_circuit_num_detectors(circuit), 0);
    prism_circuit_destroy(circuit);
    assert_refused("U(0,0,0) q[0];", PRISM_ERROR_PARSE, "register");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("Stim format");
    TCase *tests = tcase_create("all");
    tcase_add_loop_test(tests, lines_become_instructions, 0, ARRAY_LENGTH(listings));
    tcase_add_loop_test(tests, every_clifford_name_is_read, 0, PRISM_CLIFFORD_COUNT);
    tcase_add_loop_test(tests, channels_list_their_outcomes, 0, ARRAY_LENGTH(channels));
    tcase_add_test(tests, counts_are_those_of_the_unrolled_circuit);
    tcase_add_test(tests, the_cursor_unrolls_and_skips);
    tcase_add_test(tests, blocks_nest_up_to_the_limit);
    tcase_add_test(tests, openqasm_is_still_recognised);
    suite_add_tcase(suite, tests);
    return suite;
}
