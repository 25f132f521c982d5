/* Postselection, EXP_VAL, exact k and rotations, as a script sees them. */
#include "harness/harness.h"
#include "support/memory.h"
#include "tools/shell.h"

#include <math.h>
#include <stdlib.h>

/* In `magic`, the values are cos(0.2 pi) and -sin(0.2 pi), negated if the first measurement is 1.
 * That is also the observable, and the second and third are detector 0 and the DISCARD.
 * `certain` measures 1 and 0 in all but 2.5e-10 of its shots. */
static void write_inputs(void) {
    shell_assert(
        "printf 'X_ERROR(0.3) 0 1 2\\nM 0 1 2\\nDETECTOR rec[-3]\\nDETECTOR rec[-2]\\n"
        "OBSERVABLE_INCLUDE(0) rec[-1]\\n' > plain.stim\n"
        "printf 'X_ERROR(0.3) 0 2\\nM 0\\nR_X(0.2) 0\\nEXP_VAL Z0 Y0\\nR_Y(0.3) 1\\nM 1 2\\n"
        "DETECTOR rec[-2]\\nDISCARD rec[-1]\\nOBSERVABLE_INCLUDE(0) rec[-3]\\n' > magic.stim\n"
        "sed s/DISCARD/DETECTOR/ magic.stim > kept.stim\n"
        "printf 'R_X(0.99999) 0\\nM 0 1\\nDETECTOR rec[-2]\\nDETECTOR rec[-1]\\n' > certain.stim\n"
        "echo precious > old; echo precious > older");
}

static const struct {
    const char *line, *output;
} answers[] = {
    {"prismgpu sample < certain.stim", "10\n"},
    {"prismgpu sample --reference none < certain.stim", "00\n"},
    {"echo 01 > r; prismgpu sample --reference r < certain.stim", "01\n"},
    {"prismgpu detect < certain.stim", "00\n"},
    {"prismgpu detect --reference none < certain.stim", "10\n"},
    {"echo 01 > r; prismgpu detect --reference r < certain.stim", "11\n"},
    {"prismgpu sample --postselect all --shots 2 --out_format dets < certain.stim",
     "shot M0\nshot M0\n"},
    {"prismgpu sample --postselect all --out_format hits < certain.stim", "0\n"},
    {"prismgpu sample --postselect all --out_format b8 < certain.stim", "\1"},
    {"prismgpu sample --postselect all --reference none --shots 9 < certain.stim", ""},
    {"prismgpu sample --postselect 1 --reference none < certain.stim", "10\n"},
    {"echo 10 > r; prismgpu sample --postselect all --reference r < certain.stim", "10\n"},
    {"prismgpu sample --exact_k 3 < plain.stim", "111\n"},
    {"prismgpu detect --exact_k 0 --shots 2 < plain.stim", "00\n00\n"},
    {"prismgpu sample --exact_k 1 --shots 200 --seed 1 < plain.stim | sort -u", "001\n010\n100\n"},
    {"prismgpu sample --exact_k 1 --shots 200 --seed 1 --postselect all < plain.stim | sort -u",
     "001\n"},
    {"prismgpu sample --shots 300 --seed 1 < magic.stim | sort -u", "000\n010\n100\n110\n"},
    {"echo 'gate flip a { h a; t a; t a; s a; h a; }' > flip.inc\n"
     "echo 'OPENQASM 2.0; include \"qelib1.inc\"; include \"flip.inc\"; qreg q[2]; creg c[2];"
     "  flip q[1]; measure q[1] -> c[1]; measure q[0] -> c[0];' > c.qasm; prismgpu sample --in "
     "c.qasm",
     "10\n"},
};

START_TEST(a_line_gives_its_answer_and_nothing_else) {
    shell_assert(answers[_i].line);
    ck_assert_str_eq(shell_output(), answers[_i].output);
    ck_assert_str_eq(shell_errors(), "");
}
END_TEST

static const struct {
    const char *line;
    int status;
    const char *message;
} refusals[] = {
    {"prismgpu detect --postselect all --shots 64 --out_format ptb64", 2, "--postselect"},
    {"prismgpu detect --postselect all --shots 64 --obs_out old --obs_out_format ptb64", 2,
     "ptb64"},
    {"prismgpu sample --in magic.stim --shots 64 --out_format ptb64 --out old", 1, "DISCARD"},
    {"prismgpu sample --in magic.stim --skip_reference_sample --out old", 1, "real outcomes"},
    {"prismgpu sample --in plain.stim --postselect 2 --out old", 1, "detector 2"},
    {"prismgpu sample_dem --exact_k 1", 2, "no flag"},
    {"prismgpu count --exact_k -1", 2, "'-1'"},
    {"prismgpu count --in plain.stim --exact_k 4 --out old", 1, "4"},
    {"prismgpu detect --in plain.stim --out old --exp_out older", 1, "no EXP_VAL"},
    {"prismgpu count --in certain.stim --out old --exp_out older", 1, "no EXP_VAL"},
    {"prismgpu sample --shots 1e17 --exp_out old", 2, "2^53"},
    {"prismgpu sample --in magic.stim --out old --exp_out missing/e", 1, "cannot write missing/e"},
    {"prismgpu sample --in magic.stim --out old --exp_out /dev/full", 1, "No space"},
    {"prismgpu count --in magic.stim --exp_out /dev/full", 1, "No space"},
    {"prismgpu sample --in magic.stim --shots 99 --out /dev/full --exp_out old", 1, "No space"},
    {"ulimit -f 8; prismgpu detect --in magic.stim --shots 1000 --out older --exp_out old", 1,
     "cannot write old"},
    {"prismgpu sample --in magic.stim --out old --exp_out old", 1, "both"},
    {"prismgpu count --in magic.stim --exp_out magic.stim", 1, "circuit itself"},
    {"echo 0 > ../r; prismgpu detect --in certain.stim --reference ../r --out old", 1, "fewer"},
    {"echo 000 > ../r; prismgpu count --in certain.stim --reference ../r --out old", 1, "more"},
};

START_TEST(a_refusal_names_its_cause_and_changes_nothing) {
    shell_assert_fails(refusals[_i].line, refusals[_i].status, refusals[_i].message);
    shell_assert("ls -A | wc -l; cat old older");
    ck_assert_str_eq(shell_output(), "6\nprecious\nprecious\n");
}
END_TEST

static double number_at(json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    ck_assert_msg(json_is_number(value), "%s is not a number", key);
    return json_number_value(value);
}

/* Each gives the shots of the first circuit that match the pattern. */
static const struct {
    const char *all, *postselected, *pattern;
} subsets[] = {
    {"plain.stim", "plain.stim --postselect 1", "^.0"},
    {"kept.stim", "magic.stim", "^.0"},
    {"kept.stim", "magic.stim --postselect 0", "^00"},
};

START_TEST(detect_writes_the_accepted_shots_that_count_counts) {
    setenv("ALL", subsets[_i].all, 1);
    setenv("SOME", subsets[_i].postselected, 1);
    setenv("PATTERN", subsets[_i].pattern, 1);
    shell_assert("set -e; range='--seed 3 --shots 700 --first_shot 99'\n"
                 "prismgpu detect $range --in $ALL --append_observables --device cpu | grep "
                 "$PATTERN > expected\n"
                 "prismgpu detect $range --in $SOME --chunk_shots 256 --out d --obs_out o "
                 "--report_out report\n"
                 "paste -d '' d o | cmp - expected; prismgpu count $range --in $SOME --out tally; "
                 "wc -l < expected");
    const double accepted = strtod(shell_output(), NULL);
    ck_assert(accepted > 200 && accepted < 600);
    for (int i = 0; i < 2; i++) {
        json_t *result = shell_json(i ? "cat tally" : "cat report");
        ck_assert_double_eq(number_at(result, "shots"), 700);
        ck_assert_double_eq(number_at(result, "accepted"), accepted);
        json_decref(result);
    }
}
END_TEST

/* Each line leaves the values in e.npy, and in `shots` a line for each that starts with its sign.
 */
static const char *const writers_of_values[] = {
    "prismgpu sample $range --in kept.stim --exp_out e.npy > shots",
    "prismgpu sample $range --in kept.stim --exp_out e.npy --out_format ptb64 > packed; prismgpu "
    "sample $range --in kept.stim > shots",
    "prismgpu sample $range --in magic.stim --chunk_shots 100 --exp_out e.npy > shots",
    "prismgpu sample $range --in magic.stim --postselect 0 --out shots --exp_out - | cat > e.npy",
    "prismgpu detect $range --in magic.stim --prepend_observables --exp_out e.npy > shots",
    "prismgpu count $range --in magic.stim --exp_out e.npy; prismgpu detect $range --in magic.stim "
    "--prepend_observables > shots",
    "prismgpu sample --shots 0 --in magic.stim --exp_out e.npy > shots",
    "prismgpu sample $range --in magic.stim --exact_k 2 --exp_out e.npy > shots", /* accepts none */
};

START_TEST(exp_out_has_a_row_for_each_shot_that_is_kept) {
    setenv("range", "--seed 5 --shots 320", 1);
    shell_assert(writers_of_values[_i]);
    FILE *array = fopen("work/e.npy", "r"), *shots = fopen("work/shots", "r");
    ck_assert(array && shots);
    char header[129] = {0}, line[16], expected[80];
    ck_assert_uint_eq(fread(header, 128, 1, array), 1);
    int rows = 0;
    for (double values[2]; fgets(line, sizeof line, shots); rows++) {
        const double sign = line[0] == '1' ? -1 : 1;
        ck_assert_uint_eq(fread(values, sizeof values, 1, array), 1);
        ck_assert_double_eq_tol(values[0], sign * cos(0.2 * M_PI), 1e-12);
        ck_assert_double_eq_tol(values[1], -sign * sin(0.2 * M_PI), 1e-12);
    }
    ck_assert_int_eq(fgetc(array), EOF);
    ck_assert(_i < 2 ? rows == 320 : _i < 6 ? rows > 100 && rows < 280 : rows == 0);
    (void)snprintf(expected, sizeof expected,
                   "{'descr': '<f8', 'fortran_order': False, 'shape': (%d, 2), } ", rows);
    ck_assert_mem_eq(header, "\x93NUMPY\1\0\x76\0", 10);
    ck_assert_mem_eq(header + 10, expected, strlen(expected));
    ck_assert(fclose(array) == 0 && fclose(shots) == 0);
}
END_TEST

START_TEST(count_reports_the_stratum) {
    json_t *result =
        shell_json("prismgpu count --in plain.stim --exact_k 1 --postselect all --seed 1");
    ck_assert_double_eq(number_at(result, "exact_k"), 1);
    ck_assert_double_eq(number_at(result, "noise_sites"), 3);
    ck_assert_double_eq_tol(number_at(result, "exact_k_probability"), 3 * 0.3 * 0.7 * 0.7, 1e-9);
    ck_assert_double_eq(number_at(result, "logical_error_rate"), 1);
    json_decref(result);
}
END_TEST

START_TEST(count_reports_the_plan_and_the_phases) {
    json_t *result = shell_json("prismgpu count --in magic.stim --seed 1");
    json_t *plan = json_object_get(result, "plan"), *seconds = json_object_get(result, "seconds");
    ck_assert_double_eq(number_at(plan, "qubits"), 3);
    ck_assert_double_ge(number_at(plan, "peak_k"), 1);
    ck_assert_double_ge(number_at(plan, "operations"), 2);
    ck_assert_double_le(number_at(plan, "signature_bits"), 2);
    ck_assert_double_ge(number_at(plan, "amplitude_visits"), number_at(plan, "operations"));
    const double phases =
        number_at(seconds, "noise") + number_at(seconds, "dense") + number_at(seconds, "output");
    ck_assert(phases > 0 && phases <= number_at(seconds, "execute") * (1 + 1e-6));
    ck_assert_ptr_null(json_object_get(result, "exact_k"));
    json_decref(result);
}
END_TEST

START_TEST(run_reports_the_peak_width) {
    json_t *result = shell_json("prismgpu run --in certain.stim --shots 5 --seed 1");
    ck_assert_double_eq(number_at(json_object_get(result, "counts"), "10"), 5);
    json_decref(result);
    result = shell_json("printf 'RX 0\\nT 0\\nMX 0' | prismgpu run");
    ck_assert_double_eq(number_at(json_object_get(result, "plan"), "peak_k"), 1);
    json_decref(result);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("near-Clifford commands");
    tcase_add_checked_fixture(tests, shell_enter, shell_leave);
    tcase_add_checked_fixture(tests, write_inputs, NULL);
    /* These hardly depend on the device, and each would start it anew. */
    if (!test_on_standin() && !test_on_real_gpu()) {
        tcase_add_loop_test(tests, a_line_gives_its_answer_and_nothing_else, 0,
                            ARRAY_LENGTH(answers));
        tcase_add_loop_test(tests, a_refusal_names_its_cause_and_changes_nothing, 0,
                            ARRAY_LENGTH(refusals));
    }
    tcase_add_loop_test(tests, detect_writes_the_accepted_shots_that_count_counts, 0,
                        ARRAY_LENGTH(subsets));
    tcase_add_loop_test(tests, exp_out_has_a_row_for_each_shot_that_is_kept, 0,
                        ARRAY_LENGTH(writers_of_values));
    tcase_add_test(tests, count_reports_the_stratum);
    tcase_add_test(tests, count_reports_the_plan_and_the_phases);
    tcase_add_test(tests, run_reports_the_peak_width);
    Suite *suite = suite_create("near-Clifford commands");
    suite_add_tcase(suite, tests);
    return suite;
}
