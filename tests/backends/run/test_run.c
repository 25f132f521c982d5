#include "backends/run/enumerate.h"
#include "backends/run/running.h"
#include "support/memory.h"

#include <math.h>
#include <stdio.h>

#define TRILLION UINT64_C(1000000000000)

static prism_circuit *parse(const char *body) {
    program source = {""};
    add(&source, QASM_HEADER "%s", body);
    return parse_text(source.text, "test.qasm");
}

static prism_status try_run(const char *body, prism_run_options options, prism_result **result) {
    options.backend = PRISM_BACKEND_STATEVECTOR;
    return run_and_destroy(parse(body), NULL, 0, options, result);
}

static prism_result *run(const char *body, prism_run_options options) {
    prism_result *result = NULL;
    ASSERT_OK(try_run(body, options, &result));
    return result;
}

/* ---- Random circuits ---- */

static void add_random_statement(program *source, unsigned qubits, uint64_t *seed) {
    static const char *const single[] = {"h", "x", "t", "id", "ry(0.9)", "rx(2.1)", "u(1,2,3)"};
    static const char *const pair[] = {"cx", "cz", "swap", "rzz(0.7)", "cry(1.3)", "rxx(0.4)"};
    static const char *const triple[] = {"ccx", "cswap", "rccx"};
    const unsigned a = test_random(seed) % qubits;
    const unsigned b = (a + 1 + test_random(seed) % (qubits - 2)) % qubits;
    const unsigned pick = test_random(seed) % 420, kind = test_random(seed) % 20;
    if (test_random(seed) % 7 == 0) {
        add(source, "if (a == %u) ", (unsigned)(test_random(seed) % 3));
    }
    if (kind < 8) {
        add(source, "%s q[%u];\n", single[pick % ARRAY_LENGTH(single)], a);
    } else if (kind < 12) {
        add(source, "%s q[%u], q[%u];\n", pair[pick % ARRAY_LENGTH(pair)], a, b);
    } else if (kind < 13) {
        add(source, "%s q[%u], q[%u], q[%u];\n", triple[pick % 3], a, b, (a + qubits - 1) % qubits);
    } else if (kind < 18) {
        add(source, "measure q[%u] -> %c[%u];\n", a, pick % 5 < 2 ? 'a' : 'b', pick % 5 % 3);
    } else {
        add(source, "reset q[%u];\n", a);
    }
}

static void make_random_program(program *source, unsigned qubits, int length, uint64_t seed) {
    add(source, "qreg q[%u]; creg a[2]; creg b[3];\n", qubits);
    for (unsigned qubit = seed % 3; qubit < qubits; qubit++) {
        add(source, "ry(%.3f) q[%u];\n", 3 * test_uniform(&seed), qubit);
    }
    for (int i = 0; i < length; i++) {
        add_random_statement(source, qubits, &seed);
    }
}

/* A trillion shots show an error of a few parts in a million. */
START_TEST(counts_match_exact_enumeration) {
    program source = {""};
    make_random_program(&source, 3 + _i % 4, 8 + _i % 23, (uint64_t)_i);
    double expected[1 << ENUMERATE_MAX_CLBITS] = {0}, seen[1 << ENUMERATE_MAX_CLBITS] = {0};
    prism_circuit *circuit = parse(source.text);
    enumerate_outcomes(circuit, expected);
    prism_circuit_destroy(circuit);

    prism_result *result = run(source.text, seeded(TRILLION, 5));
    assert_ascending_and_complete(result);
    for (size_t i = 0; i < prism_result_num_outcomes(result); i++) {
        seen[*prism_result_bits(result, i)] = (double)prism_result_count(result, i);
    }
    for (size_t bits = 0; bits < ARRAY_LENGTH(expected); bits++) {
        const double mean = expected[bits] * TRILLION;
        ck_assert_msg(fabs(seen[bits] - mean) <= 6 * sqrt(mean), "bits %zu: %g, not %g, in\n%s",
                      bits, seen[bits], mean, source.text);
    }
    prism_result_destroy(result);
}
END_TEST

START_TEST(device_threads_and_budget_change_no_count) {
    const unsigned qubits = _i % 2 ? 14 : 5;
    program source = {""};
    make_random_program(&source, qubits, 40, 1000 + (uint64_t)_i);
    add(&source, "h q; measure q[0] -> a[0]; h q; measure q[1] -> a[1]; h q;");
    add(&source, "creg all[%u]; measure q -> all;", qubits);
    prism_run_options options = seeded(test_on_standin() ? 6 : 40, 6);
    options.backend = PRISM_BACKEND_STATEVECTOR;

    const prism_setting one_core[] = {{"PRISM_GPU_MODE", "off"}, {"PRISM_THREADS", "1"}};
    prism_context *context = test_context(one_core, ARRAY_LENGTH(one_core));
    prism_circuit *circuit = parse(source.text);
    prism_result *reference = NULL;
    ASSERT_OK(prism_run(context, circuit, &options, &reference));
    prism_circuit_destroy(circuit);
    prism_context_release(context);
    const prism_run_summary *summary = prism_result_summary(reference);
    ck_assert_uint_gt(summary->plan.branches, 1);
    ck_assert_uint_eq(summary->plan.replays, 0);

    const uint64_t budgets[] = {0, 4U << qubits, 8U << qubits, 20U << qubits, UINT64_MAX};
    for (size_t i = 0; i < ARRAY_LENGTH(budgets); i++) {
        options.has_branch_memory = true;
        options.branch_memory = budgets[i];
        prism_result *result = run(source.text, options);
        ck_assert_msg(same_counts(result, reference), "budget %zu, in\n%s", i, source.text);
        if (budgets[i] == 0) {
            ck_assert_uint_eq(prism_result_summary(result)->plan.replays,
                              summary->plan.branches - 1);
        }
        prism_result_destroy(result);
    }
    prism_result_destroy(reference);
}
END_TEST

/* ---- What is simulated ---- */

static const struct {
    const char *body;
    uint32_t qubits, branches;
} costs[] = {
    {"h q; measure q -> c;", 3, 1},
    {"h q; measure q[0] -> c[0]; t q[0]; cx q[0], q[1]; rzz(1) q[0], q[2];", 3, 1},
    {"h q; measure q -> c; measure q -> c; reset q;", 3, 1},
    {"reset q; h q[1]; id q[2]; measure q -> c;", 1, 1},
    {"h q[0]; measure q[0] -> c[0]; h q[0];", 1, 2},
    {"h q[0]; measure q[0] -> c[0]; reset q[0]; measure q[0] -> c[1];", 1, 2},
    {"h q; creg d[1]; measure q[0] -> d[0]; if (d == 1) measure q -> c;", 3, 2},
    {"x q; measure q -> c; if (c == 7) h q; measure q[0] -> c[0];", 3, 1},
    {"measure q -> c;", 0, 1},
};

START_TEST(only_what_matters_is_simulated) {
    program source = {"qreg q[3]; creg c[3];"};
    add(&source, "%s", costs[_i].body);
    prism_result *result = run(source.text, seeded(TRILLION, 1));
    ck_assert_uint_eq(prism_result_summary(result)->plan.qubits, costs[_i].qubits);
    ck_assert_uint_eq(prism_result_summary(result)->plan.branches, costs[_i].branches);
    prism_result_destroy(result);
}
END_TEST

START_TEST(measuring_a_classical_qubit_runs_no_gates) {
    program source = {"qreg q[3]; qreg flag[1]; creg c[1]; h q;"};
    for (int round = 0; round < 21; round++) {
        add(&source, "x flag; measure flag -> c; if (c == 1) ry(0.1) q;");
    }
    prism_result *result = run(source.text, seeded(100, 1));
    assert_key(result, 0, "1");
    ck_assert_uint_eq(prism_result_summary(result)->plan.passes, 1);
    prism_result_destroy(result);
}
END_TEST

START_TEST(wide_registers_and_idle_qubits) {
    prism_result *result = run("qreg q[130]; creg c[130]; creg d[2];"
                               "h q[63]; cx q[63], q[64]; x q[129];"
                               "measure q -> c; measure q[64] -> d[1];",
                               seeded(1000, 2));
    ck_assert_uint_eq(prism_result_summary(result)->plan.qubits, 3);
    ck_assert_uint_eq(prism_result_num_outcomes(result), 2);
    program key = {""};
    add(&key, "00 1%0129d", 0);
    assert_key(result, 0, key.text);
    key.text[0] = key.text[3 + 129 - 63] = key.text[3 + 129 - 64] = '1';
    assert_key(result, 1, key.text);
    prism_result_destroy(result);
}
END_TEST

START_TEST(without_measurements_every_bit_is_zero) {
    static const char *const cases[][2] = {
        {"qreg q[2]; creg a[1]; creg b[3]; h q;", "000 0"}, {"qreg q[2]; h q;", ""}, {"", ""}};
    prism_result *result = run(cases[_i][0], seeded(77, 3));
    ck_assert_uint_eq(prism_result_num_outcomes(result), 1);
    ck_assert_uint_eq(prism_result_count(result, 0), 77);
    assert_key(result, 0, cases[_i][1]);
    prism_result_destroy(result);
}
END_TEST

START_TEST(many_outcomes_merge_across_branches) {
    program source = {"qreg q[10]; qreg r[3]; creg c[10]; h q; h r; reset r; h r;"};
    for (int qubit = 0; qubit < 10; qubit++) {
        add(&source, "measure q[%d] -> c[%d];", qubit, qubit * 7 % 10);
    }
    prism_result *result = run(source.text, seeded(_i ? PRISM_MAX_SHOTS : 1000, 4));
    ck_assert_uint_eq(prism_result_summary(result)->plan.branches, 8);
    ck_assert_uint_gt(prism_result_num_outcomes(result), _i ? 1023 : 550);
    assert_ascending_and_complete(result);
    prism_result_destroy(result);
}
END_TEST

START_TEST(a_long_chain_of_rare_forks) {
    const int rounds = test_on_standin() ? 20 : 300;
    program source = {"qreg q[1]; creg c[1];"};
    for (int i = 0; i < rounds; i++) {
        add(&source, "if (c == 0) ry(2e-6) q; measure q -> c;");
    }
    prism_result *result = run(source.text, seeded(100 * TRILLION, 4));
    ck_assert_uint_eq(prism_result_num_outcomes(result), 2);
    ck_assert_double_eq_tol((double)prism_result_count(result, 1), 100. * rounds,
                            50 * sqrt(rounds));
    ck_assert_uint_eq(prism_result_summary(result)->plan.branches, rounds);
    prism_result_destroy(result);
}
END_TEST

/* ---- Options and refusals ---- */

static const char coins[] = "qreg q[4]; creg c[4]; h q; measure q -> c; h q; measure q -> c;";

START_TEST(a_drawn_seed_repeats_the_run) {
    prism_result *first = run(coins, (prism_run_options){.shots = 5000});
    prism_result *second = run(coins, (prism_run_options){.shots = 5000});
    const uint64_t seed = prism_result_summary(first)->seed;
    prism_result *again = run(coins, seeded(5000, seed));
    ck_assert_uint_lt(seed, UINT64_C(1) << 53);
    ck_assert(same_counts(first, again));
    ck_assert(!same_counts(first, second));
    prism_result_destroy(first);
    prism_result_destroy(second);
    prism_result_destroy(again);
}
END_TEST

static void export_kept_state(prism_result *result, prism_complex amplitudes[8]) {
    prism_statevector *state = prism_result_take_state(result);
    ck_assert_ptr_null(prism_result_take_state(result));
    prism_result_destroy(result);
    ck_assert_uint_eq(prism_statevector_num_qubits(state), 3);
    ASSERT_OK(prism_statevector_export(state, 0, 8, amplitudes));
    prism_statevector_destroy(state);
}

START_TEST(the_kept_state_precedes_the_final_measurements) {
    prism_result *result = run("qreg q[3]; creg c[3]; x q[0]; measure q[0] -> c[0]; reset q[0];"
                               "if (c == 1) h q[0]; cy q[0], q[2]; measure q -> c;",
                               (prism_run_options){.shots = _i ? 200 : 0, .keep_state = true});
    ck_assert_uint_eq(prism_result_num_outcomes(result), _i ? 2 : 0);
    prism_complex amplitudes[8];
    export_kept_state(result, amplitudes);
    for (int i = 0; i < 8; i++) {
        ck_assert_double_eq_tol(amplitudes[i].re, i == 0 ? M_SQRT1_2 : 0, 1e-14);
        ck_assert_double_eq_tol(amplitudes[i].im, i == 5 ? M_SQRT1_2 : 0, 1e-14);
    }
}
END_TEST

START_TEST(a_state_that_varies_is_kept_for_one_shot_only) {
    const char *body = "qreg q[3]; creg c[1]; h q[0];\nmeasure q[0] -> c[0]; cx q[0], q[1];";
    prism_run_options options = seeded(2, (uint64_t)_i);
    options.keep_state = true;
    prism_result *result = NULL;
    ASSERT_FAILS(try_run(body, options, &result), PRISM_ERROR_UNSUPPORTED, "test.qasm:2: ");
    ck_assert_ptr_null(result);

    options.shots = 1;
    result = run(body, options);
    const uint64_t outcome = *prism_result_bits(result, 0);
    prism_complex amplitudes[8];
    export_kept_state(result, amplitudes);
    ck_assert_double_eq_tol(amplitudes[3 * outcome].re, 1, 1e-14);
}
END_TEST

START_TEST(what_cannot_run_is_refused) {
    static const int widths[] = {50, 64, 65, 5000};
    program source = {""};
    add(&source, "qreg q[%d]; creg c[1]; h q; measure q[0] -> c[0]; t q; h q;", widths[_i]);
    prism_result *result = NULL;
    ASSERT_FAILS(try_run(source.text, seeded(1, 0), &result), PRISM_ERROR_MEMORY, "memory");
    ASSERT_FAILS(try_run(coins, seeded(PRISM_MAX_SHOTS + 1, 0), &result), PRISM_ERROR_ARGUMENT,
                 "shots");
    ASSERT_FAILS(prism_run(NULL, NULL, NULL, &result), PRISM_ERROR_ARGUMENT, "circuit");
}
END_TEST

START_TEST(a_failed_allocation_changes_no_count_and_leaks_nothing) {
    const char *body = "qreg q[3]; creg c[3]; h q; measure q -> c; ry(1) q; measure q -> c;";
    prism_result *reference = run(body, seeded(100, 9));
    standin_state *gpu = test_standin();
    uint64_t replays = 0;
    for (uint64_t failing = 1; gpu->fail_allocation == 0; failing++) {
        gpu->fail_allocation = failing;
        prism_result *result = NULL;
        if (try_run(body, seeded(100, 9), &result) == PRISM_OK) {
            ck_assert(same_counts(result, reference));
            replays += prism_result_summary(result)->plan.replays;
        }
        prism_result_destroy(result);
        ck_assert_uint_eq(gpu->live_allocations, 0);
    }
    ck_assert_uint_gt(replays, 0);
    prism_result_destroy(reference);
}
END_TEST

START_TEST(progress_rises_to_one_and_can_cancel) {
    program source = {""};
    add(&source, QASM_HEADER "%s", coins);
    assert_progress_and_cancelling(source.text, seeded(1000, 8), 16, 7);
}
END_TEST

Suite *test_suite(void) {
    /* Every test starts its device anew, which is slow for a GPU. */
    const bool slow = test_on_standin() || test_on_real_gpu();
    TCase *tests = tcase_create("run");
    tcase_add_loop_test(tests, counts_match_exact_enumeration, 0, slow ? 20 : 400);
    tcase_add_loop_test(tests, device_threads_and_budget_change_no_count, 0, slow ? 2 : 12);
    tcase_add_loop_test(tests, only_what_matters_is_simulated, 0, ARRAY_LENGTH(costs));
    tcase_add_test(tests, measuring_a_classical_qubit_runs_no_gates);
    tcase_add_test(tests, wide_registers_and_idle_qubits);
    tcase_add_loop_test(tests, without_measurements_every_bit_is_zero, 0, 3);
    tcase_add_loop_test(tests, many_outcomes_merge_across_branches, 0, 2);
    tcase_add_test(tests, a_long_chain_of_rare_forks);
    tcase_add_test(tests, a_drawn_seed_repeats_the_run);
    tcase_add_loop_test(tests, the_kept_state_precedes_the_final_measurements, 0, 2);
    tcase_add_loop_test(tests, a_state_that_varies_is_kept_for_one_shot_only, 0, 4);
    tcase_add_loop_test(tests, what_cannot_run_is_refused, 0, 4);
    tcase_add_test(tests, progress_rises_to_one_and_can_cancel);
    if (test_on_standin()) {
        tcase_add_test(tests, a_failed_allocation_changes_no_count_and_leaks_nothing);
    }
    Suite *suite = suite_create("run");
    suite_add_tcase(suite, tests);
    return suite;
}
