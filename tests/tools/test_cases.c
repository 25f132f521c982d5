/* The cases under $PRISM_CORPUS, against their exact answers. */
#include "harness/harness.h"
#include "support/memory.h"
#include "tools/shell.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

static json_t *cases;

static void assert_distribution(const char *name, json_t *counts, json_t *distribution,
                                double shots) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(counts, key, value) {
        ck_assert_msg(json_object_get(distribution, key) != NULL, "%s: %s occurred", name, key);
    }
    json_object_foreach(distribution, key, value) {
        const double mean = json_number_value(value) * shots;
        const double seen = json_number_value(json_object_get(counts, key));
        ck_assert_msg(fabs(seen - mean) <= 1 + 6 * sqrt(mean), "%s: %s came %g times, not %g", name,
                      key, seen, mean);
    }
}

static bool is_clifford(const char *name) {
    static const char *const others[] = {"t_state_fanout",
                                         "angle_with_exponent",
                                         "u3_then_inverse",
                                         "noisy_magic_state_check",
                                         "qiskit_extra_qelib_gates",
                                         "device_width_with_delays_qasm2",
                                         "expression_precedence",
                                         "sixty_entangled_qubits",
                                         "conditional_measure_and_reset",
                                         "subset_measured_out_of_order",
                                         "physical_qubits_qasm3",
                                         "empty_if_body",
                                         "switch_on_register",
                                         "bit_expression_conditions",
                                         "repeat_until_success",
                                         "cirq_qasm3_key_condition",
                                         "pytket_hqslib1",
                                         "braket_gate_modifiers",
                                         "braket_gate_names_verbatim",
                                         "controlled_global_phase",
                                         "for_ranges_and_sets"};
    for (size_t i = 0; i < ARRAY_LENGTH(others); i++) {
        if (strcmp(name, others[i]) == 0) {
            return false;
        }
    }
    return true;
}

typedef struct known_case {
    const char *name, *file, *command, *error;
    json_t *distribution;
} known_case;

/* Shell lines find its file in $CASE. */
static known_case select_case(size_t index) {
    known_case known = {0};
    ck_assert_int_eq(json_unpack(json_array_get(cases, index), "{ss ss ss s{s?s s?o}}", "name",
                                 &known.name, "file", &known.file, "command", &known.command,
                                 "expect", "error", &known.error, "distribution",
                                 &known.distribution),
                     0);
    setenv("CASE", known.file, 1);
    return known;
}

static void check_case(size_t index, bool asks_for_stabilizer) {
    const known_case known = select_case(index);
    const char *name = known.name;
    /* Only the statevector's shots are free. */
    const bool runs_each_shot =
        asks_for_stabilizer || strcmp(name, "reset_in_260_qubit_clifford") == 0;
    const double affordable = test_on_standin() ? 4 : test_on_real_gpu() ? 200 : 20000;
    const double shots = runs_each_shot ? affordable : 1e10;
    char line[160];
    (void)snprintf(
        line, sizeof line,
        "prismgpu run --in \"$PRISM_CORPUS/cases/$CASE\" --seed 1 --shots %.0f --backend %s", shots,
        asks_for_stabilizer ? "stabilizer" : "auto");
    if (asks_for_stabilizer && !is_clifford(name)) {
        shell_assert_fails(line, EXIT_FAILURE, known.file);
    } else if (known.error) {
        shell_assert_fails(line, EXIT_FAILURE, known.error);
    } else {
        json_t *result = shell_json(line);
        assert_distribution(name, json_object_get(result, "counts"), known.distribution, shots);
        json_decref(result);
    }
}

START_TEST(a_case_gives_its_answer) {
    check_case((size_t)_i, false);
}
END_TEST

START_TEST(the_stabilizer_backend_answers_or_refuses) {
    check_case((size_t)_i, true);
}
END_TEST

START_TEST(run_answers_a_near_clifford_case) {
    const known_case known = select_case((size_t)_i);
    json_t *result =
        shell_json("prismgpu run --in \"$PRISM_CORPUS/cases/$CASE\" --seed 1 --shots 4000");
    assert_distribution(known.name, json_object_get(result, "counts"), known.distribution, 4000);
    json_decref(result);
}
END_TEST

START_TEST(the_sampler_answers_or_refuses) {
    const known_case known = select_case((size_t)_i);
    const int shots = test_on_standin() ? 4000 : 200000;
    char line[200];
    (void)snprintf(
        line, sizeof line,
        "prismgpu %s %s --in \"$PRISM_CORPUS/cases/$CASE\" --seed 1 --shots %d --out shots",
        known.command, strcmp(known.command, "detect") == 0 ? "--append_observables" : "", shots);
    if (known.error) {
        shell_assert_fails(line, EXIT_FAILURE, known.error);
        return;
    }
    shell_assert(line);
    json_t *counts = shell_json("awk '{n[$0]++} END {for (key in n) {"
                                "  printf \"%s\\\"%s\\\": %d\", i++ ? \",\" : \"{\", key, n[key]}"
                                "  print \"}\"}' shots");
    assert_distribution(known.name, counts, known.distribution, shots);
    json_decref(counts);
}
END_TEST

Suite *test_suite(void) {
    char corpus[PATH_MAX], path[2 * PATH_MAX];
    const char *setting = getenv("PRISM_CORPUS");
    if (!setting || !realpath(setting, corpus)) {
        test_skip("PRISM_CORPUS names no folder");
    }
    setenv("PRISM_CORPUS", corpus, 1);
    (void)snprintf(path, sizeof path, "%s/cases/cases.json", corpus);
    json_error_t error;
    cases = json_load_file(path, 0, &error);
    if (!cases) {
        puts(error.text);
        exit(EXIT_FAILURE);
    }

    TCase *tests = tcase_create("cases");
    tcase_add_checked_fixture(tests, shell_enter, shell_leave);
    for (int i = 0; i < (int)json_array_size(cases); i++) {
        const json_t *command = json_object_get(json_array_get(cases, (size_t)i), "command");
        if (strcmp(json_string_value(command), "run") == 0) {
            tcase_add_loop_test(tests, a_case_gives_its_answer, i, i + 1);
        } else {
            tcase_add_loop_test(tests, the_sampler_answers_or_refuses, i, i + 1);
        }
        const json_t *name = json_object_get(json_array_get(cases, (size_t)i), "name");
        if (strcmp(json_string_value(command), "sample") == 0 &&
            !is_clifford(json_string_value(name))) {
            tcase_add_loop_test(tests, run_answers_a_near_clifford_case, i, i + 1);
        }
        if (strcmp(json_string_value(command), "detect") != 0) {
            tcase_add_loop_test(tests, the_stabilizer_backend_answers_or_refuses, i, i + 1);
        }
    }
    Suite *suite = suite_create("cases");
    suite_add_tcase(suite, tests);
    return suite;
}
