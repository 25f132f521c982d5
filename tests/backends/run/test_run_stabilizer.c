#include "backends/run/running.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

static const prism_setting one_core[] = {{"PRISM_GPU_MODE", "off"}, {"PRISM_THREADS", "1"}};

static prism_run_options on_tableau(uint64_t shots, uint64_t seed) {
    prism_run_options options = seeded(shots, seed);
    options.backend = PRISM_BACKEND_STABILIZER;
    return options;
}

static prism_status try_run(const char *text, prism_run_options options, prism_result **result) {
    return run_and_destroy(parse_text(text, "test"), NULL, 0, options, result);
}

static prism_result *run(const char *text, prism_run_options options) {
    prism_result *result = NULL;
    ASSERT_OK(try_run(text, options, &result));
    return result;
}

static prism_result *run_on_one_core(const char *text, prism_run_options options) {
    prism_result *result = NULL;
    ASSERT_OK(run_and_destroy(parse_text(text, "test"), one_core, 2, options, &result));
    return result;
}

static uint64_t shots_for_device(uint64_t on_cpu) {
    return test_on_standin() ? 8 : test_on_real_gpu() ? 100 : on_cpu;
}

/* ---- Random circuits ---- */

/* Only even qubits are used. */
static void make_clifford_qasm(program *source, unsigned qubits, uint64_t seed) {
    static const char *const single[] = {"h",          "h",     "x",          "y",
                                         "z",          "s",     "sdg",        "sx",
                                         "sxdg",       "id",    "rx(pi/2)",   "ry(-pi/2)",
                                         "rz(3*pi/2)", "p(pi)", "u2(0,pi/2)", "u(pi/2,pi,-pi/2)"};
    static const char *const pair[] = {"cx",        "cy",         "cz",     "swap",
                                       "rzz(pi/2)", "rxx(-pi/2)", "cp(pi)", "crx(pi)"};
    add(source, QASM_HEADER "qreg q[%u]; creg a[2]; creg b[3];\n", 2 * qubits);
    for (int i = 0; i < 45; i++) {
        const unsigned a = test_random(&seed) % qubits;
        const unsigned b = (a + 1 + test_random(&seed) % (qubits - 1)) % qubits;
        const unsigned pick = test_random(&seed) % 80, kind = test_random(&seed) % 20;
        if (test_random(&seed) % 6 == 0) {
            add(source, "if (a == %u) ", (unsigned)(test_random(&seed) % 3));
        }
        if (kind < 8) {
            add(source, "%s q[%u];\n", single[pick % ARRAY_LENGTH(single)], 2 * a);
        } else if (kind < 14) {
            add(source, "%s q[%u], q[%u];\n", pair[pick % ARRAY_LENGTH(pair)], 2 * a, 2 * b);
        } else if (kind < 19) {
            add(source, "measure q[%u] -> %c[%u];\n", 2 * a, pick % 5 < 2 ? 'a' : 'b',
                pick % 5 % 3);
        } else {
            add(source, "reset q[%u];\n", 2 * a);
        }
    }
}

START_TEST(clifford_qasm_matches_the_statevector) {
    program source = {""};
    make_clifford_qasm(&source, 2 + _i % 4, (uint64_t)_i);
    const uint64_t shots = shots_for_device(2000);
    prism_result *results[] = {run_on_one_core(source.text, seeded(UINT64_C(1) << 50, 1)),
                               run(source.text, on_tableau(shots, 1))};
    ck_assert_str_eq(prism_result_summary(results[0])->backend, "statevector");
    ck_assert_str_eq(prism_result_summary(results[1])->backend, "stabilizer");
    double shares[2][32] = {{0}};
    for (size_t side = 0; side < 2; side++) {
        assert_ascending_and_complete(results[side]);
        for (size_t i = 0; i < prism_result_num_outcomes(results[side]); i++) {
            shares[side][*prism_result_bits(results[side], i)] =
                (double)prism_result_count(results[side], i) /
                (double)prism_result_summary(results[side])->shots;
        }
        prism_result_destroy(results[side]);
    }
    for (size_t bits = 0; bits < 32; bits++) {
        const double mean = shares[0][bits] * (double)shots, seen = shares[1][bits] * (double)shots;
        ck_assert_msg(mean > 0 ? fabs(seen - mean) <= 2 + 5 * sqrt(mean) : seen == 0,
                      "bits %zu: %g, not %g, in\n%s", bits, seen, mean, source.text);
    }
}
END_TEST

/* Its gates come first, so that later shots can start from a copy. */
static void make_noisy_stim(program *source, unsigned qubits, uint64_t seed) {
    static const char *const names[] = {
        "H",       "C_XYZ", "CX",  "SQRT_YY",          "RY",
        "MR(0.1)", "MX",    "MZZ", "DEPOLARIZE2(0.1)", "HERALDED_ERASE(0.2)"};
    add(source, "RX 0 1 2\n");
    for (unsigned line = 0; line < 40; line++) {
        add(source, "%s", names[test_random(&seed) % (line < 20 ? 4 : ARRAY_LENGTH(names))]);
        for (unsigned pair = 0; pair < 10; pair++) {
            const unsigned a = test_random(&seed) % qubits;
            add(source, " %u %u", a, (a + 1 + (unsigned)(test_random(&seed) % 9)) % qubits);
        }
        add(source, line < 20 ? "\n" : "\nM 0\nCY rec[-1] %u\n", line);
    }
}

START_TEST(device_and_threads_change_no_count) {
    program source = {""};
    make_noisy_stim(&source, _i % 2 ? 70 : 12, (uint64_t)_i);
    const prism_run_options options = seeded(shots_for_device(300) / 2, 3);
    prism_result *reference = run_on_one_core(source.text, options), *result = NULL;
    const prism_setting threads = {"PRISM_THREADS", "3"};
    ASSERT_OK(run_and_destroy(parse_text(source.text, NULL), &threads, 1, options, &result));
    ck_assert_int_eq(prism_result_summary(result)->device == PRISM_DEVICE_GPU,
                     test_on_standin() || test_on_real_gpu());
    ck_assert_uint_eq(prism_result_num_outcomes(result), options.shots);
    assert_ascending_and_complete(result);
    ck_assert(same_counts(result, reference));
    prism_result_destroy(result);
    prism_result_destroy(reference);
}
END_TEST

START_TEST(more_shots_keep_the_earlier_ones) {
    program source = {""};
    make_noisy_stim(&source, 12, 7);
    prism_result *one = run(source.text, seeded(1, 3)), *many = run(source.text, seeded(5, 3));
    char *first = key_of(one, 0);
    int found = 0;
    for (size_t i = 0; i < prism_result_num_outcomes(many); i++) {
        char *key = key_of(many, i);
        found += strcmp(key, first) == 0;
        free(key);
    }
    ck_assert_int_eq(found, 1);
    free(first);
    prism_result_destroy(one);
    prism_result_destroy(many);
}
END_TEST

/* ---- Plans ---- */

START_TEST(the_prefix_runs_once) {
    const char *text = "R 0 1 2\nREPEAT 50 {\nH 0\nCX 0 1 1 2\n}\nM 0 1 2";
    prism_result *one = run_on_one_core(text, seeded(1, 1));
    prism_result *many = run_on_one_core(text, seeded(20, 1));
    const prism_run_summary *summary = prism_result_summary(many);
    ck_assert_uint_lt(summary->plan.gates, 2 * prism_result_summary(one)->plan.gates);
    ck_assert_uint_ge(summary->plan.measurements, 60);
    ck_assert_uint_eq(summary->plan.tableaux, 1);
    prism_result_destroy(one);
    prism_result_destroy(many);
}
END_TEST

START_TEST(unused_qubits_are_dropped) {
    prism_result *result =
        run("X 16000000\nM 16000000 5\nCX rec[-2] 900\nE(1) X5\nMPP Z900 Z5*Z77", seeded(2, 1));
    ck_assert_uint_eq(prism_result_summary(result)->plan.qubits, 4);
    ck_assert_uint_eq(prism_result_count(result, 0), 2);
    assert_key(result, 0, "1011");
    ck_assert_uint_eq(*prism_result_bits(result, 0), 0xd);
    prism_result_destroy(result);
}
END_TEST

START_TEST(an_empty_record_is_one_outcome) {
    prism_result *result = run(_i == 1 ? "TICK" : "H 0", seeded(_i == 2 ? 0 : 3, 1));
    assert_ascending_and_complete(result);
    ck_assert_uint_eq(prism_result_num_outcomes(result), _i != 2);
    ck_assert_uint_eq(prism_result_key_length(result), 0);
    prism_result_destroy(result);
}
END_TEST

/* Over a million entries, so the first ones have left the tableau's record. */
START_TEST(feedback_reaches_far_back) {
    prism_result *result = run("X 0\nM 0 1\nREPEAT 300000 {\nMPAD 0 0 1 0\n}\n"
                               "CX rec[-1200002] 2 rec[-1200001] 3 rec[-2] 4\nM 2 3 4",
                               seeded(2, 1));
    ck_assert_uint_eq(prism_result_count(result, 0), 2);
    char *key = key_of(result, 0);
    bool padded = true;
    for (size_t i = 0; i < 300000; i++) {
        padded &= memcmp(key + 2 + 4 * i, "0010", 4) == 0;
    }
    ck_assert(padded && key[0] == '1' && key[1] == '0');
    ck_assert_str_eq(key + 1200002, "101");
    free(key);
    prism_result_destroy(result);
}
END_TEST

static const struct {
    const char *text, *backend;
} choices[] = {
    {"H 0\nM 0", "stabilizer"},
    {QASM_HEADER "qreg q[4]; h q;", "statevector"},
    {QASM_HEADER "qreg q[25]; h q;", "stabilizer"},
    {QASM_HEADER "qreg q[25]; z q; t q[0];", "statevector"},
    {QASM_HEADER "qreg q[200]; creg c[200]; h q[0]; id q; measure q -> c;", "statevector"},
};

START_TEST(the_circuit_chooses_the_backend) {
    prism_result *result = run_on_one_core(choices[_i].text, seeded(1, 1));
    ck_assert_str_eq(prism_result_summary(result)->backend, choices[_i].backend);
    prism_result_destroy(result);
}
END_TEST

/* ---- Failures ---- */

static const struct {
    const char *text, *message;
    prism_run_options options;
} refusals[] = {
    {QASM_HEADER "qreg q[1000000];\nh q;\nt q[7];",
     "test:3: 't' is not a Clifford",
     {.backend = PRISM_BACKEND_STABILIZER}},
    {QASM_HEADER "qreg q[1]; creg c[1];\nif (c == 1) u2(0, 1e-9) q;",
     "test:2: 'u2(0, 1e-09)'",
     {.backend = PRISM_BACKEND_STABILIZER}},
    {QASM_HEADER "qreg q[3]; gate g a, b, c { ccx a, b, c; }\ng q[0], q[1], q[2];",
     "test:2: 'ccx'",
     {.backend = PRISM_BACKEND_STABILIZER}},
    {"H 0", "test: a Stim circuit runs on the stabilizer", {.backend = PRISM_BACKEND_STATEVECTOR}},
    {"H 0", "keeping the state", {.keep_state = true}},
    {"REPEAT 1000000000000000 {\nH 0\n}", "limit is 2^40", {.shots = 1}},
    {"REPEAT 100000000000 {\nM 0\n}", "100000000000 measurements", {.shots = 1}},
    {"M 0", "shots are too many", {.shots = PRISM_MAX_SHOTS}},
};

START_TEST(what_cannot_run_is_refused) {
    prism_result *result = NULL;
    ASSERT_FAILS(try_run(refusals[_i].text, refusals[_i].options, &result), PRISM_ERROR_UNSUPPORTED,
                 refusals[_i].message);
    ck_assert_ptr_null(result);
}
END_TEST

START_TEST(bad_options_and_sizes_are_refused) {
    prism_result *result = NULL;
    prism_run_options options = on_tableau(1, 1);
    ASSERT_FAILS(try_run(QASM_HEADER "qreg q[3000000]; h q;", options, &result), PRISM_ERROR_MEMORY,
                 "TiB");
    options.keep_state = true;
    ASSERT_FAILS(try_run(QASM_HEADER, options, &result), PRISM_ERROR_ARGUMENT, "amplitudes");
    options.backend = (prism_backend)9;
    ASSERT_FAILS(try_run("H 0", options, &result), PRISM_ERROR_ARGUMENT, "backend number 9");
}
END_TEST

START_TEST(a_failed_allocation_changes_no_count_and_leaks_nothing) {
    const char *text = "H 0 1\nCX 0 2\nM 0 1\nDEPOLARIZE1(0.5) 2\nCX rec[-1] 2\nM 2";
    prism_result *reference = run_on_one_core(text, seeded(6, 9));
    standin_state *gpu = test_standin();
    for (uint64_t failing = 1; gpu->fail_allocation == 0; failing++) {
        gpu->fail_allocation = failing;
        prism_result *result = NULL;
        const prism_status status = try_run(text, seeded(6, 9), &result);
        ck_assert(status == PRISM_OK ? same_counts(result, reference) : result == NULL);
        prism_result_destroy(result);
        ck_assert_uint_eq(gpu->live_allocations, 0);
    }
    prism_result_destroy(reference);
}
END_TEST

START_TEST(progress_rises_to_one_and_can_cancel) {
    assert_progress_and_cancelling("M 0\nREPEAT 20000 {\nH 0 1\n}\nM 1", seeded(_i ? 3 : 1, 8), 3,
                                   3);
}
END_TEST

static bool cancel(void *user, double fraction) {
    (void)fraction;
    ++*(int *)user;
    return false;
}

/* Days of work, unless every thread stops. */
START_TEST(cancelling_stops_every_thread) {
    int calls = 0;
    prism_run_options options = seeded(_i ? 10 : 100000000000, 1);
    options.progress = cancel;
    options.progress_user = &calls;
    const prism_setting threads = {"PRISM_THREADS", "4"};
    prism_circuit *circuit = parse_text(_i ? "REPEAT 100000000000 {\nH 0\n}" : "H 0\nM 0", NULL);
    prism_result *result = NULL;
    ASSERT_FAILS(run_and_destroy(circuit, &threads, 1, options, &result), PRISM_ERROR_CANCELLED,
                 "cancelled");
    ck_assert_int_eq(calls, 1);
}
END_TEST

Suite *test_suite(void) {
    const bool slow = test_on_standin() || test_on_real_gpu();
    TCase *tests = tcase_create("stabilizer");
    tcase_add_loop_test(tests, clifford_qasm_matches_the_statevector, 0, slow ? 6 : 100);
    tcase_add_loop_test(tests, device_and_threads_change_no_count, 0, slow ? 2 : 6);
    tcase_add_test(tests, more_shots_keep_the_earlier_ones);
    tcase_add_test(tests, unused_qubits_are_dropped);
    tcase_add_loop_test(tests, an_empty_record_is_one_outcome, 0, 3);
    tcase_add_test(tests, feedback_reaches_far_back);
    tcase_add_test(tests, bad_options_and_sizes_are_refused);
    tcase_add_loop_test(tests, progress_rises_to_one_and_can_cancel, 0, 2);
    if (!slow) {
        tcase_add_test(tests, the_prefix_runs_once);
        tcase_add_loop_test(tests, the_circuit_chooses_the_backend, 0, ARRAY_LENGTH(choices));
        tcase_add_loop_test(tests, what_cannot_run_is_refused, 0, ARRAY_LENGTH(refusals));
        tcase_add_loop_test(tests, cancelling_stops_every_thread, 0, 2);
    }
    if (test_on_standin()) {
        tcase_add_test(tests, a_failed_allocation_changes_no_count_and_leaks_nothing);
    }
    Suite *suite = suite_create("run stabilizer");
    suite_add_tcase(suite, tests);
    return suite;
}
