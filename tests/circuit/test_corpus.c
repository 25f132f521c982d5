/* Circuits that others wrote, from the folder that PRISM_CORPUS names. Skipped without it. */
#include "circuit/circuit.h"
#include "harness/harness.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const char *corpus;

static glob_t find_circuits(const char *pattern) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/circuits/%s", corpus, pattern);
    glob_t found;
    ck_assert_msg(glob(path, 0, NULL, &found) == 0, "nothing matches %s", path);
    return found;
}

START_TEST(qasmbench_circuits_have_the_qubits_that_their_names_say) {
    glob_t found = find_circuits("qasmbench/*_n*.qasm");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        prism_circuit *circuit = NULL;
        ASSERT_OK(prism_circuit_read_file(found.gl_pathv[i], &circuit));
        char ending[32];
        (void)snprintf(ending, sizeof ending, "_n%u.qasm", prism_circuit_num_qubits(circuit));
        ck_assert_msg(strstr(found.gl_pathv[i], ending), "%s", found.gl_pathv[i]);
        ck_assert_uint_gt(prism_circuit_num_gates(circuit), 0);
        prism_circuit_destroy(circuit);
    }
    globfree(&found);
}
END_TEST

START_TEST(stim_circuits_have_rotations_unless_they_are_pure) {
    glob_t found = find_circuits("*/*.stim");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        prism_circuit *circuit = NULL;
        ASSERT_OK(prism_circuit_read_file(found.gl_pathv[i], &circuit));
        ck_assert_uint_gt(prism_circuit_num_detectors(circuit), 0);
        const bool is_pure = strstr(found.gl_pathv[i], "/pure_surface_");
        ck_assert_msg(is_pure == (circuit->totals.rotations == 0), "%s", found.gl_pathv[i]);
        prism_circuit_destroy(circuit);
    }
    globfree(&found);
}
END_TEST

Suite *test_suite(void) {
    corpus = getenv("PRISM_CORPUS");
    if (!corpus || !*corpus) {
        test_skip("PRISM_CORPUS is not set");
    }
    Suite *suite = suite_create("corpus");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    tcase_add_test(tests, qasmbench_circuits_have_the_qubits_that_their_names_say);
    tcase_add_test(tests, stim_circuits_have_rotations_unless_they_are_pure);
    suite_add_tcase(suite, tests);
    return suite;
}
