/* The backend that `auto` chooses, and what it says about it. */
#include "backends/run/running.h"
#include "support/memory.h"

#include <math.h>

#define TRILLION UINT64_C(1000000000000)

static prism_status try_run(const program *source, prism_run_options options,
                            prism_result **result) {
    return run_and_destroy(parse_text(source->text, "test"), NULL, 0, options, result);
}

static prism_result *run_expecting(const program *source, prism_run_options options,
                                   const char *backend, const char *reason) {
    prism_result *result = NULL;
    ASSERT_OK(try_run(source, options, &result));
    const prism_run_summary *summary = prism_result_summary(result);
    ck_assert_msg(strcmp(summary->backend, backend) == 0 && strstr(summary->backend_reason, reason),
                  "%s ran: %s", summary->backend, summary->backend_reason);
    assert_ascending_and_complete(result);
    return result;
}

/* ---- Circuits ---- */

static void declare(program *source, unsigned qubits) {
    add(source, QASM_HEADER "qreg q[%u]; creg c[%u];\n", qubits, qubits);
}

static void add_chain(program *source, unsigned qubits) {
    for (unsigned i = 1; i < qubits; i++) {
        add(source, "cx q[%u], q[%u];\n", i - 1, i);
    }
}

static void write_cat_as_rotations(program *source, unsigned qubits) {
    declare(source, qubits);
    add(source, "rz(pi/2) q[0]; rx(pi/2) q[0]; rz(pi/2) q[0];");
    add_chain(source, qubits);
    add(source, "measure q -> c;");
}

/* All qubits are 1 with probability sin^2(pi/8), and otherwise all are 0. */
static void write_tilted_cat(program *source, unsigned qubits) {
    declare(source, qubits);
    add(source, "h q[0]; t q[0]; h q[0];");
    add_chain(source, qubits);
    add(source, "t q[1]; tdg q[2]; measure q -> c;");
}

static void write_adaptive_cat(program *source, unsigned qubits) {
    declare(source, qubits);
    add(source, "h q[0];");
    add_chain(source, qubits);
    add(source, "measure q -> c; if (c == 0) h q[0]; measure q[0] -> c[0];");
}

static void add_scrambling(program *source, unsigned qubits) {
    uint64_t seed = 1;
    for (int layer = 0; layer < 5; layer++) {
        add(source, "u(1, 2, 0.%d) q;", layer + 1);
        for (unsigned i = 0; i < qubits; i++) {
            const unsigned distance = 1 + test_random(&seed) % (qubits - 1);
            add(source, "cx q[%u], q[%u];\n", i, (i + distance) % qubits);
        }
    }
}

static void write_scrambled(program *source, unsigned qubits) {
    declare(source, qubits);
    add_scrambling(source, qubits);
    add(source, "measure q -> c;");
}

/* Twenty times, `use` acts on an ancilla, which is then reset. */
static void write_ancilla_rounds(program *source, unsigned qubits, const char *use) {
    declare(source, qubits);
    add_scrambling(source, qubits);
    add(source, "qreg a[1];");
    for (int round = 0; round < 20; round++) {
        add(source, "%s reset a; ry(1) q[0]; ry(2) q[1];", use);
    }
    add(source, "%s measure q -> c;", use);
}

static void write_uncomputed(program *source, unsigned qubits) {
    write_ancilla_rounds(source, qubits, "ccx q[0], q[1], a; cz a, q[2]; ccx q[0], q[1], a;");
}

static void write_uncomputed_in_disguise(program *source, unsigned qubits) {
    write_ancilla_rounds(source, qubits, "cry(1) q[0], a; t q[0]; cry(-1) q[0], a; cx a, q[1];");
}

static void write_entangled_resets(program *source, unsigned qubits) {
    write_ancilla_rounds(source, qubits, "cry(1) q[0], a; cx a, q[1];");
}

/* ---- Choices ---- */

static const struct {
    void (*write)(program *source, unsigned qubits);
    unsigned qubits;
    uint64_t shots;
    const char *backend, *reason;
} choices[] = {
    {write_cat_as_rotations, 3, 1000, "statevector", "under a millisecond"},
    {write_cat_as_rotations, 60, 1, "stabilizer", "statevector too large"},
    {write_cat_as_rotations, 60, 1000, "sampler", "least estimated time"},
    {write_cat_as_rotations, 18, 1000, "sampler", "least estimated time"},
    {write_cat_as_rotations, 18, TRILLION, "statevector", "stabilizer ruled out, sampler slower"},
    {write_adaptive_cat, 40, 100, "stabilizer", "sampler ruled out"},
    {write_tilted_cat, 24, 1000, "sampler", "stabilizer ruled out"},
    {write_scrambled, 17, 1000, "statevector", "sampler slower"},
    {write_uncomputed, 10, 100000, "statevector", ""},
    {write_uncomputed_in_disguise, 10, 100000, "statevector", "least estimated time"},
    {write_entangled_resets, 4, 5000, "sampler", "least estimated time"},
};

START_TEST(the_choice_gives_the_counts_of_that_backend_on_any_machine) {
    program source = {""};
    choices[_i].write(&source, choices[_i].qubits);
    prism_run_options options = seeded(choices[_i].shots, 3);
    prism_result *chosen = run_expecting(&source, options, choices[_i].backend, choices[_i].reason);

    const prism_setting other_machine[] = {
        {"PRISM_THREADS", "3"}, {"PRISM_CPU_ISA", "baseline"}, {"PRISM_GPU_MODE", "off"}};
    prism_result *elsewhere = NULL;
    ASSERT_OK(run_and_destroy(parse_text(source.text, "test"), other_machine,
                              ARRAY_LENGTH(other_machine), options, &elsewhere));
    ck_assert_str_eq(prism_result_summary(elsewhere)->backend_reason,
                     prism_result_summary(chosen)->backend_reason);
    ck_assert(same_counts(chosen, elsewhere));

    options.backend = strcmp(choices[_i].backend, "sampler") == 0      ? PRISM_BACKEND_SAMPLER
                      : strcmp(choices[_i].backend, "stabilizer") == 0 ? PRISM_BACKEND_STABILIZER
                                                                       : PRISM_BACKEND_STATEVECTOR;
    prism_result *asked = run_expecting(&source, options, choices[_i].backend, "asked for");
    ck_assert(same_counts(chosen, asked));
    prism_result_destroy(chosen);
    prism_result_destroy(elsewhere);
    prism_result_destroy(asked);
}
END_TEST

START_TEST(idle_qubits_are_dropped_unless_the_state_is_kept) {
    program source = {""};
    declare(&source, _i ? 8 : 127);
    add(&source, "ry(1) q[2]; cx q[2], q[5]; rz(0.3) q[5]; sx q[7]; measure q -> c;");
    prism_run_options options = seeded(1000, 1);
    options.keep_state = _i;
    prism_result *result = run_expecting(&source, options, "statevector", _i ? "keep" : "under");
    ck_assert_uint_eq(prism_result_summary(result)->plan.qubits, _i ? 8 : 3);
    ck_assert_uint_eq(prism_result_num_outcomes(result), 4);
    prism_result_destroy(result);
}
END_TEST

START_TEST(hundreds_of_qubits_with_a_few_t_gates_run) {
    program source = {""};
    write_tilted_cat(&source, 400);
    prism_result *result = run_expecting(&source, seeded(2000, 1), "sampler", "too large");
    ck_assert_uint_eq(prism_result_num_outcomes(result), 2);
    ck_assert_uint_eq(prism_result_bits(result, 1)[5], UINT64_MAX);
    const double mean = 2000 * pow(sin(M_PI / 8), 2);
    ck_assert_double_eq_tol((double)prism_result_count(result, 1), mean, 5 * sqrt(mean));
    prism_result_destroy(result);
}
END_TEST

/* ---- Failures ---- */

static void assert_error_has(const char *text) {
    ck_assert_msg(strstr(prism_last_error(), text), "\"%s\" lacks \"%s\"", prism_last_error(),
                  text);
}

START_TEST(a_circuit_that_no_backend_can_run_gets_each_reason) {
    program source = {""};
    write_scrambled(&source, 70);
    add(&source, "%s", _i ? "if (c == 3) t q[0];" : "");
    prism_result *result = NULL;
    ASSERT_FAILS(try_run(&source, seeded(10, 1), &result), PRISM_ERROR_MEMORY,
                 "test: no backend can run this circuit. Statevector: ");
    assert_error_has("70 qubits");
    assert_error_has("Stabilizer: test:2: 'u(1, 2, 0.1)' is not a Clifford");
    assert_error_has(_i ? "'if'" : "the limit is k = 31");
    ck_assert_ptr_null(result);
}
END_TEST

START_TEST(a_stim_circuit_past_every_limit_gets_each_reason) {
    const program source = {"T 0\nM 0"};
    prism_result *result = NULL;
    ASSERT_FAILS(try_run(&source, seeded(PRISM_MAX_SHOTS, 1), &result), PRISM_ERROR_UNSUPPORTED,
                 "no backend can run this circuit. Statevector: it takes only OpenQASM");
    assert_error_has("Stabilizer: test:1: 'T' is not a Clifford");
    assert_error_has("the limit is 2^50");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("auto");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, the_choice_gives_the_counts_of_that_backend_on_any_machine, 0,
                        ARRAY_LENGTH(choices));
    tcase_add_loop_test(tests, idle_qubits_are_dropped_unless_the_state_is_kept, 0, 2);
    tcase_add_test(tests, hundreds_of_qubits_with_a_few_t_gates_run);
    tcase_add_loop_test(tests, a_circuit_that_no_backend_can_run_gets_each_reason, 0, 2);
    tcase_add_test(tests, a_stim_circuit_past_every_limit_gets_each_reason);
    Suite *suite = suite_create("run auto");
    suite_add_tcase(suite, tests);
    return suite;
}
