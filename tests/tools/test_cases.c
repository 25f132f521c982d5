/* The cases under $PRISM_CORPUS that are for `prismgpu run`, against their exact answers. */
#include "harness/harness.h"
#include "tools/shell.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define SHOTS "1e10"

static json_t *cases;

static void assert_distribution(const char *name, json_t *counts, json_t *distribution) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(counts, key, value) {
        ck_assert_msg(json_object_get(distribution, key) != NULL, "%s: %s occurred", name, key);
    }
    json_object_foreach(distribution, key, value) {
        const double mean = json_number_value(value) * strtod(SHOTS, NULL);
        const double seen = json_number_value(json_object_get(counts, key));
        ck_assert_msg(fabs(seen - mean) <= 6 * sqrt(mean), "%s: %s came %g times, not %g", name,
                      key, seen, mean);
    }
}

/* Other dialects, and a circuit that only a tableau can hold, must be refused and not misread. */
static bool is_beyond_the_statevector(const char *name) {
    return shell("grep -q '^OPENQASM 2' \"$PRISM_CORPUS/cases/$CASE\"") != 0 ||
           strcmp(name, "pytket_hqslib1") == 0 || strcmp(name, "reset_in_260_qubit_clifford") == 0;
}

START_TEST(a_case_gives_its_answer) {
    const char *name = NULL, *file = NULL, *error = NULL;
    json_t *distribution = NULL;
    ck_assert_int_eq(json_unpack(json_array_get(cases, (size_t)_i), "{ss ss s{s?s s?o}}", "name",
                                 &name, "file", &file, "expect", "error", &error, "distribution",
                                 &distribution),
                     0);
    setenv("CASE", file, 1);
    const char *line = "prismgpu run --in \"$PRISM_CORPUS/cases/$CASE\" --seed 1 --shots " SHOTS;
    if (is_beyond_the_statevector(name)) {
        shell_assert_fails(line, EXIT_FAILURE, "prismgpu: ");
    } else if (error) {
        shell_assert_fails(line, EXIT_FAILURE, error);
    } else {
        json_t *result = shell_json(line);
        assert_distribution(name, json_object_get(result, "counts"), distribution);
        json_decref(result);
    }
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
        }
    }
    Suite *suite = suite_create("cases");
    suite_add_tcase(suite, tests);
    return suite;
}
