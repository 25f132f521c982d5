/* Running the near-Clifford dialect, and OpenQASM on the sampler. */
#include "backends/run/enumerate.h"
#include "backends/run/running.h"
#include "support/memory.h"

#include <math.h>

static prism_status try_run(const char *text, prism_backend backend, uint64_t shots,
                            prism_result **result) {
    prism_run_options options = seeded(shots, 3);
    options.backend = backend;
    return run_and_destroy(parse_text(text, "test"), NULL, 0, options, result);
}

static const struct {
    const char *text;
    prism_backend backend;
    const char *message;
} refusals[] = {
    {"H 0\nt_dag 0", PRISM_BACKEND_STABILIZER, "test:2: 'T_DAG' is not a Clifford gate"},
    {"REPEAT 2 {\nCCX 0 1 2\n}", PRISM_BACKEND_STABILIZER, "test:2: 'CCX' is not"},
    {"R_Z(.5) 0\nU3(.5, .1, 0) 0", PRISM_BACKEND_STABILIZER, "test:2: 'U3' is not"},
    {"S[T] 0", PRISM_BACKEND_STABILIZER, "test:1: 'S[T]' is not"},
    {"M 0\nEXP_VAL Z0", PRISM_BACKEND_STABILIZER, "test:2: 'EXP_VAL'"},
    {"M 0\nDISCARD rec[-1]", PRISM_BACKEND_STABILIZER, "test:2: 'DISCARD' postselects"},
    {"M 0\nDISCARD rec[-1]", PRISM_BACKEND_SAMPLER, "`sample` or `count`"},
    {"T 0\nM 0\nREPEAT 2 {\nDISCARD\n}", PRISM_BACKEND_AUTO, "test:4: 'DISCARD'"},
    {QASM_HEADER "qreg q[1]; creg c[1]; measure q -> c;\nif (c == 1) h q;", PRISM_BACKEND_SAMPLER,
     "test:2: the sampler takes an 'if'"},
};

START_TEST(what_a_backend_cannot_run_is_refused_by_name) {
    prism_result *result = NULL;
    ASSERT_FAILS(try_run(refusals[_i].text, refusals[_i].backend, 1, &result),
                 PRISM_ERROR_UNSUPPORTED, refusals[_i].message);
}
END_TEST

START_TEST(the_sampler_keeps_no_state) {
    const prism_run_options options = {.backend = PRISM_BACKEND_SAMPLER, .keep_state = true};
    prism_result *result = NULL;
    ASSERT_FAILS(
        run_and_destroy(parse_text(QASM_HEADER "qreg q[1];", NULL), NULL, 0, options, &result),
        PRISM_ERROR_ARGUMENT, "no state to keep");
}
END_TEST

static void assert_certain(const char *text, prism_backend asked, const char *backend,
                           const char *key) {
    prism_result *result = NULL;
    ASSERT_OK(try_run(text, asked, 4, &result));
    ck_assert_str_eq(prism_result_summary(result)->backend, backend);
    ck_assert_uint_eq(prism_result_num_outcomes(result), 1);
    assert_key(result, 0, key);
    prism_result_destroy(result);
}

START_TEST(only_what_needs_amplitudes_goes_to_the_sampler) {
    const prism_backend any = PRISM_BACKEND_AUTO;
    assert_certain("R_X(1) 0\nR_Y(.5) 1\nM 0\nMX 1", any, "stabilizer", "10");
    assert_certain("X 0 1\nCCX 0 1 2 0 3 4\nM 2 4", any, "sampler", "10");
    assert_certain("X 0\nEXP_VAL X0\nM 0", any, "sampler", "1");
}
END_TEST

/* Its 27th outcome is XYZ. Each pair of the record is a Pauli's X bit and Z bit. */
START_TEST(a_channel_on_a_triple_gives_each_qubit_its_pauli) {
    program source = {"H 0 1 2\nCX 0 3 1 4 2 5\nPAULI_CHANNEL_3("};
    for (int i = 1; i <= 63; i++) {
        add(&source, "%d%s", i == 27, i < 63 ? "," : ") 0 1 2\n");
    }
    add(&source, "CX 0 3 1 4 2 5\nH 0 1 2\nM 3 0 4 1 5 2");
    assert_certain(source.text, PRISM_BACKEND_STABILIZER, "stabilizer", "101101");
    assert_certain(source.text, PRISM_BACKEND_SAMPLER, "sampler", "101101");
}
END_TEST

START_TEST(the_sampler_gives_the_keys_of_openqasm) {
    assert_certain(QASM_HEADER "qreg q[3]; creg a[2]; creg b[65]; x q[0]; h q[2];"
                               "measure q[2] -> b[0]; measure q[0] -> b[64]; measure q[0] -> a[1];"
                               "measure q[1] -> b[0];",
                   PRISM_BACKEND_SAMPLER, "sampler",
                   "10000000000000000000000000000000000000000000000000000000000000000 10");
    assert_certain(QASM_HEADER "qreg q[1]; creg c[2]; h q;", PRISM_BACKEND_SAMPLER, "sampler",
                   "00");
}
END_TEST

START_TEST(the_plan_has_the_peak_of_active_qubits) {
    prism_result *result = NULL;
    ASSERT_OK(try_run("H 0\nT 0\nCX 0 1\nMX 0 1", PRISM_BACKEND_AUTO, 1, &result));
    ck_assert_uint_eq(prism_result_summary(result)->plan.peak_active_qubits, 1);
    prism_result_destroy(result);
}
END_TEST

static void add_random_statement(program *source, uint64_t *seed) {
    static const char *const single[] = {"h", "t", "sx", "ry(0.9)", "u(1,2,3)", "u2(0,pi/2)"};
    static const char *const pair[] = {"cx", "ch", "swap", "rzz(0.7)", "cu(1,2,3,4)", "crx(pi)"};
    static const char *const triple[] = {"ccx", "cswap", "rccx"};
    const unsigned a = test_random(seed) % 4, b = (a + 1 + test_random(seed) % 2) % 4;
    const unsigned pick = test_random(seed) % 6, kind = test_random(seed) % 12;
    if (kind < 3) {
        add(source, "%s q[%u];\n", single[pick], a);
    } else if (kind < 6) {
        add(source, "%s q[%u], q[%u];\n", pair[pick], a, b);
    } else if (kind < 7) {
        add(source, "%s q[%u], q[%u], q[%u];\n", triple[pick % 3], a, b, (a + 3) % 4);
    } else if (kind < 9) {
        add(source, "measure q[%u] -> %s;\n", a, pick < 4 ? "a[1]" : "b[0]");
    } else if (kind < 11) {
        add(source, "if (a == %u) %c q[%u];\n", pick % 2 * 2, "xyz"[pick / 2], a);
    } else {
        add(source, "reset q[%u];\n", a);
    }
}

START_TEST(openqasm_on_the_sampler_matches_exact_enumeration) {
    program source = {QASM_HEADER "qreg q[4]; creg a[2]; creg b[4]; ry(1) q;\n"};
    uint64_t seed = (uint64_t)_i;
    for (int i = 0; i < 16; i++) {
        add_random_statement(&source, &seed);
    }
    add(&source, "measure q -> b;");
    double expected[1 << ENUMERATE_MAX_CLBITS] = {0}, seen[1 << ENUMERATE_MAX_CLBITS] = {0};
    prism_circuit *circuit = parse_text(source.text, NULL);
    enumerate_outcomes(circuit, expected);
    prism_circuit_destroy(circuit);

    const uint64_t shots = test_on_standin() ? 200 : 100000;
    prism_result *result = NULL;
    ASSERT_OK(try_run(source.text, PRISM_BACKEND_SAMPLER, shots, &result));
    assert_ascending_and_complete(result);
    for (size_t i = 0; i < prism_result_num_outcomes(result); i++) {
        seen[*prism_result_bits(result, i)] = (double)prism_result_count(result, i);
    }
    for (size_t bits = 0; bits < ARRAY_LENGTH(expected); bits++) {
        const double mean = expected[bits] * (double)shots;
        ck_assert_msg(fabs(seen[bits] - mean) <= (mean > 1e-9 ? 2 : 0.5) + 5 * sqrt(mean),
                      "bits %zu: %g, not %g, in\n%s", bits, seen[bits], mean, source.text);
    }
    prism_result_destroy(result);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("near-Clifford");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, what_a_backend_cannot_run_is_refused_by_name, 0,
                        ARRAY_LENGTH(refusals));
    tcase_add_test(tests, the_sampler_keeps_no_state);
    tcase_add_test(tests, only_what_needs_amplitudes_goes_to_the_sampler);
    tcase_add_test(tests, a_channel_on_a_triple_gives_each_qubit_its_pauli);
    tcase_add_test(tests, the_sampler_gives_the_keys_of_openqasm);
    tcase_add_test(tests, the_plan_has_the_peak_of_active_qubits);
    tcase_add_loop_test(tests, openqasm_on_the_sampler_matches_exact_enumeration, 0,
                        test_on_standin() || test_on_real_gpu() ? 3 : 30);
    Suite *suite = suite_create("run near-Clifford");
    suite_add_tcase(suite, tests);
    return suite;
}
