/* sample, detect, sample_dem and count, as a script sees them. */
#include "harness/harness.h"
#include "support/memory.h"
#include "tools/shell.h"

#include <math.h>

static void write_inputs(void) {
    shell_assert("printf 'X 1\\nX_ERROR(1) 0 2\\nM 0 1 2 3\\nDETECTOR rec[-4]\\nDETECTOR rec[-3]\\n"
                 "DETECTOR rec[-2]\\nOBSERVABLE_INCLUDE(1) rec[-2]\\n' > fixed.stim\n"
                 "printf 'H 4\\nX_ERROR(0.2) 0 1 2 3\\nCX 0 3\\nM 4 0 1 2 3\\nDETECTOR rec[-4]\\n"
                 "DETECTOR rec[-3]\\nDETECTOR rec[-2]\\nOBSERVABLE_INCLUDE(0) rec[-1]\\n"
                 "OBSERVABLE_INCLUDE(1) rec[-2]\\n' > noisy.stim\n"
                 "printf 'error(1) D0 L1\\nerror(0) D1\\nerror(1) D2 ^ D0\\n' > fixed.dem\n"
                 "echo precious > old; echo precious > older");
}

static void assert_folder_untouched(void) {
    shell_assert("ls -A; cat old older");
    ck_assert_str_eq(shell_output(),
                     "fixed.dem\nfixed.stim\nnoisy.stim\nold\nolder\nprecious\nprecious\n");
}

#define REPLAY "prismgpu sample_dem --in fixed.dem --shots 2 --replay_err_in ../r "

static const struct {
    const char *line, *output;
} answers[] = {
    {"prismgpu sample < fixed.stim", "1110\n"},
    {"prismgpu sample --shots=2 --out_format=dets --skip_loop_folding < fixed.stim",
     "shot M0 M1 M2\nshot M0 M1 M2\n"},
    {"prismgpu sample --skip_reference_sample < fixed.stim", "1010\n"},
    {"prismgpu sample --frame0 < fixed.stim", "1010\n"},
    {"prismgpu sample --reference none < fixed.stim", "1010\n"},
    {"echo 0011 > r; prismgpu sample --reference r < fixed.stim", "1001\n"},
    {"prismgpu detect < fixed.stim", "101\n"},
    {"prismgpu detect --reference none < fixed.stim", "111\n"},
    {"echo shot D0 L0 > r; prismgpu detect --reference r --reference_format dets"
     "  --append_observables < fixed.stim",
     "01111\n"},
    {"prismgpu detect --out_format dets < fixed.stim", "shot L1 D0 D2\n"},
    {"prismgpu detect --out /dev/null --obs_out /dev/stdout < fixed.stim", "01\n"},
    {"prismgpu sample_dem --out_format dets < fixed.dem", "shot D2\n"},
    {"prismgpu sample --shots 2; prismgpu detect; prismgpu sample_dem", "\n\n\n\n"},
    {"prismgpu detect --shots 0 --in missing --out old --obs_out new; cat old new", ""},
    {"prismgpu detect --shots +2 --shots 3 -- --shots 4 < fixed.stim", "101\n101\n"},
    {"prismgpu detect --shots --obs_out_format ptb64 < fixed.stim", "101\n"},
    {"prismgpu --out_format hits --detect=2 < fixed.stim", "0,2\n0,2\n"},
    {"prismgpu --sample 3 --shots 1 < fixed.stim", "1110\n"},
    {"prismgpu detect --shots 1000000000000000000 --obs_out old < fixed.stim | head -n 1;"
     "  cat old; ls -A | wc -l",
     "101\nprecious\n5\n"},
    {"printf '\\357\\273\\277101\\r\\n\\r\\n010' > ../r;" REPLAY, "001\n010\n"},
    {"printf '\\r1\\r' > ../r;" REPLAY "--replay_err_in_format hits", "000\n010\n"},
    {"printf '2, 0,0\\r\\n\\n1\\n' > ../r;" REPLAY "--replay_err_in_format hits", "001\n000\n"},
    {"printf '\\n Shot\\tm1 \\r\\nshot' > ../r;" REPLAY "--replay_err_in_format dets",
     "010\n000\n"},
    {"printf '\\377\\1' > ../r;" REPLAY "--replay_err_in_format b8", "011\n100\n"},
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
    {"prismgpu sample --out_format b9", 2, "01|b8|r8|ptb64|hits|dets"},
    {"prismgpu sample --out_format ptb64 --shots 65", 2, "multiple of 64"},
    {"prismgpu detect --obs_out old --obs_out_format ptb64", 2, "multiple of 64"},
    {REPLAY "--replay_err_in_format ptb64", 2, "multiple of 64"},
    {REPLAY "--first_shot 1", 2, "--first_shot"},
    {"prismgpu sample --shots -1", 2, "'-1'"},
    {"prismgpu sample fixed.stim", 2, "--in"},
    {"prismgpu sample --append_observables", 2, "sample has no flag"},
    {"prismgpu sample --reference r --skip_reference_sample", 2, "cannot be combined"},
    {"prismgpu detect --append_observables --obs_out old", 2, "cannot be combined"},
    {"prismgpu detect --out_format dets --obs_out old", 2, "cannot be combined"},
    {"prismgpu sample_dem --reference old", 2, "no file"},
    {"echo CH 0 1 | prismgpu sample --out old", 1, "<stdin>:1"},
    {"prismgpu sample_dem --in fixed.stim --out old --obs_out older", 1, "fixed.stim:1"},
    {"prismgpu sample --in fixed.stim --first_shot 9007199254740992 --out old", 1, "2^53"},
    {"prismgpu sample --in fixed.stim --reference old", 1, "old:1: expected a line of 0 and 1"},
    {"echo 111 > ../r; prismgpu sample --in fixed.stim --reference ../r", 1, "fewer"},
    {"yes 1111 | head -n 2 > ../r; prismgpu sample --in fixed.stim --reference ../r", 1,
     "one shot"},
    {"prismgpu sample --in fixed.stim --reference old --out old", 1, "reference itself"},
    {"prismgpu sample_dem --in fixed.dem --err_out old --replay_err_in old", 1, "itself"},
    {"prismgpu sample_dem --in fixed.dem --obs_out new --err_out ./new", 1, "both"},
    {"prismgpu sample_dem --in fixed.dem --out old --obs_out older --err_out /dev/full", 1,
     "No space"},
    {"prismgpu sample --in fixed.stim --shots 1e15 > /dev/full", 1, "No space"},
    {"ulimit -f 8; prismgpu detect --in fixed.stim --shots 1e4 --out old --obs_out older", 1,
     "cannot write old"},
    {REPLAY "--out old", 1, "cannot read ../r"},
    {"echo 101 > ../r;" REPLAY "--out old", 1, "after 1 whole shots"},
    {"printf '101\\n1011\\n' > ../r;" REPLAY "--out old", 1, "../r:2"},
    {"printf '0\\n3\\n' > ../r;" REPLAY "--replay_err_in_format hits", 1, "not below 3"},
    {"printf '0,\\n' > ../r;" REPLAY "--replay_err_in_format hits", 1, "an index"},
    {"echo shot D0 > ../r;" REPLAY "--replay_err_in_format dets", 1, "expected M"},
    {"printf '\\4\\3' > ../r;" REPLAY "--replay_err_in_format r8", 1, "runs past"},
    {"printf '\\3\\0' > ../r;" REPLAY "--replay_err_in_format r8", 1, "ends after"},
    {"prismgpu count --in noisy.stim --postselect 1-3 --out old", 1, "detector 3"},
    {"prismgpu count --in noisy.stim --postselect 2-1", 1, "'2-1'"},
    {"prismgpu count --in noisy.stim --postselect 0,,1", 1, "'0,,1'"},
    {"prismgpu count --in noisy.stim --observable 2", 1, "has 2"},
};

START_TEST(a_refusal_names_its_cause_and_changes_nothing) {
    shell_assert_fails(refusals[_i].line, refusals[_i].status, refusals[_i].message);
    assert_folder_untouched();
}
END_TEST

START_TEST(a_signal_leaves_every_file_as_it_was) {
    shell_assert("mkfifo ../pipe; prismgpu sample_dem --in fixed.dem --shots 1e15 --out old"
                 "  --obs_out older --err_out ../pipe &\n"
                 "exec 3< ../pipe; head -c 1 <&3; kill $!; wait $!; test $? = 143");
    assert_folder_untouched();
}
END_TEST

/* The last output's name is taken by a folder while the command waits for its errors. */
START_TEST(a_file_that_cannot_be_put_in_place_takes_the_others_back) {
    shell_assert_fails("mkfifo ../r;" REPLAY "--out old --obs_out new --err_out late &\n"
                       "(mkdir late; echo 101; echo 000) > ../r; wait $!",
                       1, "cannot write late");
    shell_assert("rmdir late");
    assert_folder_untouched();
}
END_TEST

START_TEST(shots_do_not_depend_on_how_a_run_is_cut) {
    shell_assert("set -e; d='prismgpu detect --in noisy.stim --seed 3 --append_observables'\n"
                 "$d --shots 1000 --first_shot 4294967000 --device cpu > whole\n"
                 "$d --shots 333 --first_shot 4294967000 --chunk_shots 100 --threads 1 > parts\n"
                 "$d --shots 667 --first_shot 4294967333 --threads 3 >> parts\n"
                 "cmp whole parts; sort -u whole | wc -l");
    ck_assert_str_eq(shell_output(), "16\n");
}
END_TEST

START_TEST(the_reported_seed_repeats_the_run) {
    shell_assert("set -e; s='prismgpu sample --in noisy.stim --shots 200'\n"
                 "$s --report_out report > first; $s > other; cmp -s first other && exit 1\n"
                 "$s --seed $(sed -n 's/.*\"seed\": \\([0-9]*\\),/\\1/p' report) | cmp - first");
    json_t *report = shell_json("cat report");
    ck_assert_str_eq(json_string_value(json_object_get(report, "device")),
                     test_on_standin() || test_on_real_gpu() ? "gpu" : "cpu");
    json_decref(report);
}
END_TEST

static int count_lines(const char *pattern) {
    setenv("PATTERN", pattern, 1);
    shell_assert("grep -E \"$PATTERN\" shots | wc -l");
    return (int)strtol(shell_output(), NULL, 10);
}

START_TEST(count_is_the_tally_of_detect) {
    shell_assert("prismgpu detect --in noisy.stim --seed 9 --shots 3001 --first_shot 77"
                 "  --append_observables > shots");
    json_t *result = shell_json(
        _i ? "prismgpu count --in noisy.stim --seed 9 --shots 3001 --first_shot 77 --marginals"
             "  --postselect '1, 0-1' --observable 1"
           : "prismgpu count --in noisy.stim --seed 9 --shots 3001 --first_shot 77 --marginals"
             "  --postselect 0,1");
    int shots = 0, discarded = 0, accepted = 0, errors = 0, ones[5];
    double rate = 0, ends[2];
    ck_assert_int_eq(json_unpack(result, "{si si si si s[iii!] s[ii!] sf s{sf sf}}", "shots",
                                 &shots, "discarded", &discarded, "accepted", &accepted,
                                 "logical_errors", &errors, "detector_ones", &ones[0], &ones[1],
                                 &ones[2], "observable_ones", &ones[3], &ones[4],
                                 "logical_error_rate", &rate, "confidence_interval", "low",
                                 &ends[0], "high", &ends[1]),
                     0);
    ck_assert_int_eq(shots, 3001);
    ck_assert_int_eq(accepted, count_lines("^00"));
    ck_assert_int_eq(discarded, shots - accepted);
    ck_assert_int_eq(errors, count_lines(_i ? "^00..1" : "^00.(1|.1)"));
    static const char *const patterns[] = {"^1", "^.1", "^..1", "^00.1", "^00..1"};
    for (size_t i = 0; i < ARRAY_LENGTH(patterns); i++) {
        ck_assert_int_eq(ones[i], count_lines(patterns[i]));
    }
    ck_assert_double_eq_tol(rate, (double)errors / accepted, 1e-9);
    /* Wilson's ends are the rates from which the observed one lies 1.96 sigma away. */
    for (int i = 0; i < 2; i++) {
        ck_assert_double_eq_tol((rate - ends[i]) / sqrt(ends[i] * (1 - ends[i]) / accepted),
                                i ? -1.959964 : 1.959964, 1e-5);
    }
    json_decref(result);
}
END_TEST

START_TEST(without_accepted_shots_there_is_no_rate) {
    json_t *result = shell_json("prismgpu count --postselect all < fixed.stim");
    int discarded = 0;
    double low = -1, high = -1;
    ck_assert_int_eq(json_unpack(result, "{si sn s{sf sf}}", "discarded", &discarded,
                                 "logical_error_rate", "confidence_interval", "low", &low, "high",
                                 &high),
                     0);
    ck_assert(discarded == 1024 && low == 0 && high == 1);
    ck_assert_ptr_null(json_object_get(result, "detector_ones"));
    json_decref(result);
}
END_TEST

/* Keys of two words, in which the orders by first and by last measurement differ. */
START_TEST(run_counts_the_shots_of_sample) {
    shell_assert(
        "set -e; (cat noisy.stim; echo 'REPEAT 70 {'; echo M 9; echo }; cat noisy.stim) > c\n"
        "prismgpu sample --in c --seed 2 --shots 500 | LC_ALL=C sort | uniq -c |"
        "  awk '{print $2, $1}' > expected\n"
        "prismgpu run --in c --seed 2 --shots 500 > result\n"
        "sed -n 's/^ *\"\\([01]*\\)\":\\( [0-9]*\\).*/\\1\\2/p' result | cmp - expected\n"
        "grep -w backend result; prismgpu run --in c --shots 32 | grep -w backend\n"
        "echo H 0 | prismgpu run --backend sampler --shots 3 | grep '\"\"'");
    ck_assert_str_eq(shell_output(),
                     "  \"backend\": \"sampler\",\n  \"backend\": \"stabilizer\",\n    \"\": 3\n");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("sampling");
    tcase_add_checked_fixture(tests, shell_enter, shell_leave);
    tcase_add_checked_fixture(tests, write_inputs, NULL);
    /* Some of these ask for chunks that the stand-in would take long over. */
    if (!test_on_standin()) {
        tcase_add_loop_test(tests, a_line_gives_its_answer_and_nothing_else, 0,
                            ARRAY_LENGTH(answers));
        tcase_add_loop_test(tests, a_refusal_names_its_cause_and_changes_nothing, 0,
                            ARRAY_LENGTH(refusals));
        tcase_add_test(tests, a_signal_leaves_every_file_as_it_was);
        tcase_add_test(tests, a_file_that_cannot_be_put_in_place_takes_the_others_back);
    }
    tcase_add_test(tests, shots_do_not_depend_on_how_a_run_is_cut);
    tcase_add_test(tests, the_reported_seed_repeats_the_run);
    tcase_add_loop_test(tests, count_is_the_tally_of_detect, 0, 2);
    tcase_add_test(tests, without_accepted_shots_there_is_no_rate);
    tcase_add_test(tests, run_counts_the_shots_of_sample);
    Suite *suite = suite_create("sampling");
    suite_add_tcase(suite, tests);
    return suite;
}
