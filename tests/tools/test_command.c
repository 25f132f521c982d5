#include "harness/harness.h"
#include "support/memory.h"
#include "tools/shell.h"

#include <math.h>

static void write_circuits(void) {
    shell_assert("head='OPENQASM 2.0; include \"qelib1.inc\";'\n"
                 "echo \"$head qreg q[3]; creg a[1]; creg b[2]; h q[0]; cy q[0], q[2];"
                 "  measure q[0] -> a[0]; measure q[2] -> b[1];\" > bell.qasm\n"
                 "echo \"$head qreg q[12]; creg c[12]; h q; measure q -> c;\" > wide.qasm\n"
                 "echo \"$head qreg q[2]; creg c[2]; h q; measure q -> c; h q;"
                 "  measure q -> c;\" > forks.qasm\n"
                 "printf '%s\\nqreg q[1];\\nwobble q;' \"$head\" > bad.qasm\n"
                 "echo precious > old");
}

/* No temporary file is left, and nothing that was there is changed. */
static void assert_folder_untouched(void) {
    shell_assert("ls -A; cat old; grep -c OPENQASM bell.qasm");
    ck_assert_str_eq(shell_output(),
                     "bad.qasm\nbell.qasm\nforks.qasm\nold\nwide.qasm\nprecious\n1\n");
}

static void assert_same_counts(const char *first_line, const char *second_line) {
    json_t *first = shell_json(first_line), *second = shell_json(second_line);
    ck_assert(json_equal(json_object_get(first, "counts"), json_object_get(second, "counts")));
    json_decref(first);
    json_decref(second);
}

START_TEST(run_prints_counts_and_how_they_were_made) {
    json_t *result = shell_json("prismgpu run < bell.qasm");
    int zeros = 0, ones = 0, qubits = 0, passes = 0;
    const char *backend = NULL, *device = NULL, *reason = NULL;
    json_int_t seed = 0;
    double seconds[4];
    ck_assert_int_eq(json_unpack(result, "{s{si si !} ss ss ss sI s{si si} s{sf sf sf sf}}",
                                 "counts", "00 0", &zeros, "10 1", &ones, "backend", &backend,
                                 "device", &device, "reason", &reason, "seed", &seed, "plan",
                                 "qubits", &qubits, "passes", &passes, "seconds", "setup",
                                 &seconds[0], "parse", &seconds[1], "compile", &seconds[2],
                                 "execute", &seconds[3]),
                     0);
    ck_assert_int_eq(zeros + ones, 1024);
    ck_assert_int_eq(qubits, 2);
    ck_assert_str_eq(backend, "statevector");
    ck_assert_str_eq(device, "cpu");
    ck_assert_str_eq(json_string_value(json_object_get(result, "backend_reason")),
                     "estimated at under a millisecond");
    json_decref(result);
}
END_TEST

START_TEST(a_stim_file_runs_on_the_stabilizer_backend) {
    json_t *result = shell_json(
        "printf 'H 3\\nCX 3 8\\nM !3 8 5' | prismgpu run --shots 100 --backend stabilizer");
    int low = 0, high = 0, qubits = 0, measurements = 0, batches = 0;
    const char *backend = NULL, *reason = NULL;
    ck_assert_int_eq(json_unpack(result, "{s{si si !} ss ss s{si si si}}", "counts", "010", &low,
                                 "100", &high, "backend", &backend, "reason", &reason, "plan",
                                 "qubits", &qubits, "measurements", &measurements, "batches",
                                 &batches),
                     0);
    ck_assert_int_eq(low + high, 100);
    ck_assert_int_eq(qubits, 3);
    ck_assert_int_eq(measurements, 300);
    ck_assert_str_eq(backend, "stabilizer");
    json_decref(result);
}
END_TEST

START_TEST(the_reported_seed_repeats_the_run) {
    assert_same_counts("prismgpu run --in wide.qasm | tee first",
                       "prismgpu run --in wide.qasm"
                       "  --seed $(sed -n 's/.*\"seed\": \\([0-9]*\\),/\\1/p' first)");
    json_t *result = shell_json("prismgpu run --in bell.qasm --seed 18446744073709551615");
    ck_assert_str_eq(json_string_value(json_object_get(result, "seed")), "18446744073709551615");
    json_decref(result);
}
END_TEST

static const char *const equivalent_lines[] = {
    "prismgpu run --in=forks.qasm --shots=2.5e6 --seed=7",
    "cat forks.qasm | prismgpu run --in - --out - --shots 2500000 --seed 7",
    "(cat forks.qasm; yes '' | head -n 200000) | prismgpu run --shots 25e5 --seed 7",
    "prismgpu run --in forks.qasm --shots 25e5 --seed 7 --branch_memory 0 --threads 3",
    "PRISM_GPU_MODE=force prismgpu run --in forks.qasm --shots 25e5 --seed 7 --device CPU",
    "prismgpu run --in forks.qasm --shots 25e5 --seed 7 --backend statevector --precision f64",
    "prismgpu run --in forks.qasm --shots 25e5 --seed 7 --out old && cat old",
    "mkfifo p; cat p & prismgpu run --in forks.qasm --shots 25e5 --seed 7 --out p; wait; test -p p",
    "cp \"$(command -v prismgpu)\" . && ./prismgpu run --in forks.qasm --shots 25e5 --seed 7",
};

START_TEST(other_spellings_give_the_same_counts) {
    assert_same_counts("prismgpu run --in forks.qasm --shots 2500000 --seed 7",
                       equivalent_lines[_i]);
}
END_TEST

static const struct {
    const char *line;
    int status;
    const char *message;
} refusals[] = {
    {"prismgpu", 2, "Usage"},
    {"prismgpu walk", 2, "'walk'"},
    {"prismgpu run bell.qasm", 2, "--in"},
    {"prismgpu run --json", 2, "'--json'"},
    {"prismgpu run -xy", 2, "'-x'"},
    {"prismgpu run --shots", 2, "needs a value"},
    {"prismgpu info --json=1", 2, "takes no value"},
    {"prismgpu run --shots -1", 2, "'-1'"},
    {"prismgpu run --shots 1.5", 2, "'1.5'"},
    {"prismgpu run --shots 1,000", 2, "'1,000'"},
    {"prismgpu run --shots 1.000", 2, "'1.000'"},
    {"prismgpu run --shots 1e16", 2, "9007199254740992"},
    {"prismgpu run --seed 18446744073709551616", 2, "--seed"},
    {"prismgpu run --threads 0", 2, "--threads"},
    {"prismgpu run --out ''", 2, "file name"},
    {"prismgpu run --device tpu", 2, "auto|cpu|gpu"},
    {"prismgpu run --backend abacus", 2, "'abacus' is not available"},
    {"sed 's/cy/ch/' bell.qasm | prismgpu run --backend stabilizer --out old", 1,
     "<stdin>:1: 'ch'"},
    {"prismgpu run --in bell.qasm --backend stabilizer --state_out old", 1, "amplitudes"},
    {"echo M 0 | prismgpu run --backend statevector --out old", 1, "Stim circuit"},
    {"prismgpu run --precision f32", 2, "'f32' is not available"},
    {"PRISM_GPU_MIN_QUBITS=many prismgpu run --in bell.qasm", 1, "PRISM_GPU_MIN_QUBITS"},
    {"PRISM_GPU_DEVICE=999 prismgpu run --in bell.qasm --device gpu --out old", 1, "GPU"},
    {"prismgpu run --in missing.qasm --out old", 1, "missing.qasm"},
    {"prismgpu run --in bad.qasm --out old --state_out new", 1, "bad.qasm:3"},
    {"prismgpu run < bad.qasm", 1, "<stdin>:3"},
    {"prismgpu run < .", 1, "cannot read standard input"},
    {"prismgpu run --in forks.qasm --state_out old", 1, "1 shot"},
    {"prismgpu run --in bad.qasm --out nowhere/new", 1, "cannot write nowhere/new"},
    {"prismgpu run --in bad.qasm --out new/", 1, "cannot write new/"},
    {"prismgpu run --in bad.qasm --state_out .", 1, "cannot write ."},
    {"prismgpu run --in bell.qasm --out ./bell.qasm", 1, "circuit itself"},
    {"prismgpu run --state_out bell.qasm < bell.qasm", 1, "circuit itself"},
    {"prismgpu run --in bell.qasm --out new --state_out ../work/new", 1, "both"},
    {"prismgpu run --in bell.qasm --out old --state_out ./old", 1, "both"},
    {"prismgpu run --in bell.qasm --state_out -", 1, "both"},
    {"prismgpu run --in bell.qasm --state_out old --out /dev/full", 1, "No space"},
    {"prismgpu run --in bell.qasm > /dev/full", 1, "No space"},
    {"prismgpu --version > /dev/full", 1, "No space"},
    {"ulimit -f 8; prismgpu run --in wide.qasm --state_out old", 1, "cannot write old"},
    {"ulimit -f 8; prismgpu run --in wide.qasm --out old", 1, "cannot write old"},
};

START_TEST(a_refusal_names_its_cause_and_changes_nothing) {
    shell_assert_fails(refusals[_i].line, refusals[_i].status, refusals[_i].message);
    assert_folder_untouched();
}
END_TEST

/* Nobody reads the pipe, so the command waits there with its state in a temporary file. */
START_TEST(a_signal_leaves_no_temporary_file) {
    shell_assert("mkfifo ../pipe; prismgpu run --in bell.qasm --state_out old --out ../pipe &\n"
                 "until [ -n \"$(find . -name '.prismgpu-*' -size +0)\" ]; do sleep 0.01; done\n"
                 "kill $!; wait $!; test $? = 143");
    assert_folder_untouched();
}
END_TEST

START_TEST(replacing_keeps_links_and_permissions) {
    shell_assert("umask 027; chmod 604 old; mkdir sub; ln -s ../old sub/link; ln -s new sub/loose\n"
                 "prismgpu run --in bell.qasm --out sub/link --state_out sub/loose &&"
                 "  test -L sub/link -a -L sub/loose && grep -q counts old &&"
                 "  stat -c %a old sub/new");
    ck_assert_str_eq(shell_output(), "604\n640\n");
    shell_assert("echo precious > log; prismgpu run --in bell.qasm --out /dev/stdout >> log\n"
                 "head -n 2 log");
    ck_assert_str_eq(shell_output(), "precious\n{\n");
}
END_TEST

/* The larger state spans several chunks. */
START_TEST(the_state_is_a_numpy_array) {
    shell_assert(_i ? "sed 's/q\\[3\\]/q[21]/; s/q\\[2\\]/q[20]/g' bell.qasm |"
                      "  prismgpu run --state_out state.npy"
                    : "prismgpu run --in bell.qasm --state_out - --out old > state.npy");
    const size_t count = _i ? 1 << 21 : 8;
    FILE *file = fopen("work/state.npy", "rb");
    char header[129] = "";
    ck_assert_uint_eq(fread(header, 1, 128, file), 128);
    ck_assert_mem_eq(header, "\x93NUMPY\1\0\x76\0{'descr': '<c16', 'fortran_order': False", 50);
    ck_assert_ptr_nonnull(strstr(header + 10, _i ? "'shape': (2097152,)" : "'shape': (8,)"));
    ck_assert_int_eq(header[127], '\n');
    size_t index = 0;
    double error = 0;
    for (prism_complex amplitude; fread(&amplitude, sizeof amplitude, 1, file) == 1; index++) {
        error += fabs(amplitude.re - (index == 0 ? M_SQRT1_2 : 0)) +
                 fabs(amplitude.im - (index == count / 2 + 1 ? M_SQRT1_2 : 0));
    }
    ck_assert_int_eq(fclose(file), 0);
    ck_assert_uint_eq(index, count);
    ck_assert_double_lt(error, 1e-12);
}
END_TEST

START_TEST(info_reports_settings_and_why_no_gpu_is_used) {
    json_t *info = shell_json("PRISM_GPU_MIN_QUBITS=23 PRISM_GPU_CACHE_DIR='/caf\xe9\"'"
                              "  prismgpu info --json");
    int usable = 1, threshold = 0;
    const char *reason = NULL, *cache = NULL;
    ck_assert_int_eq(json_unpack(info, "{s{sb ss} s{si} ss}", "gpu", "usable", &usable, "reason",
                                 &reason, "thresholds", "PRISM_GPU_MIN_QUBITS", &threshold,
                                 "cache_dir", &cache),
                     0);
    ck_assert(!usable && strstr(reason, "off"));
    ck_assert_int_eq(threshold, 23);
    ck_assert_str_eq(cache, "/caf\\xe9\"");
    json_decref(info);
    shell_assert("prismgpu info | grep 'none is usable.*off'");
}
END_TEST

START_TEST(a_usable_gpu_is_described_and_used) {
    setenv("PRISM_CUDA_LIBRARY", STANDIN_LIBRARY, 1);
    setenv("PRISM_NVRTC_LIBRARY", STANDIN_LIBRARY, 1);
    json_t *info = shell_json("prismgpu info --json --device auto");
    int usable = 0, qubits = 0;
    const char *name = NULL, *driver = NULL;
    ck_assert_int_eq(json_unpack(info, "{s{sb si} s[{ss}] s{s{ss}}}", "gpu", "usable", &usable,
                                 "max_statevector_qubits", &qubits, "devices", "name", &name,
                                 "cuda", "driver", "version", &driver),
                     0);
    ck_assert(usable && qubits > 0);
    json_decref(info);
    shell_assert("prismgpu info --device auto | grep 'Largest state'");
    assert_same_counts("prismgpu run --in forks.qasm --seed 1 --device cpu",
                       "prismgpu run --in forks.qasm --seed 1 --device gpu | tee result");
    shell_assert("grep '\"device\": \"gpu\"' result");
}
END_TEST

START_TEST(params_give_inputs_their_values) {
    shell_assert("echo 'OPENQASM 3; input int n; input float t; qubit[2] q; rx(t * pi) q[n];"
                 "  bit[2] c = measure q;' > inputs.qasm");
    shell_assert("prismgpu sample --in inputs.qasm --param n=1 --param t=-1e0");
    ck_assert_str_eq(shell_output(), "01\n");
    shell_assert("prismgpu run --param n=0 --param t=1 < inputs.qasm | grep '\"01\": 1024'");
    shell_assert_fails("prismgpu run --in inputs.qasm --param n=1", EXIT_FAILURE, "input 't'");
    shell_assert_fails("prismgpu run --in inputs.qasm --param t=pi", 2, "a name and a number");
}
END_TEST

START_TEST(help_and_version) {
    shell_assert("prismgpu --help | grep info && prismgpu run --help | grep -e --state_out");
    shell_assert("prismgpu --version");
    ck_assert_ptr_nonnull(strstr(shell_output(), prism_version()));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("command");
    tcase_add_checked_fixture(tests, shell_enter, shell_leave);
    tcase_add_checked_fixture(tests, write_circuits, NULL);
    tcase_add_test(tests, run_prints_counts_and_how_they_were_made);
    tcase_add_test(tests, a_stim_file_runs_on_the_stabilizer_backend);
    tcase_add_test(tests, the_reported_seed_repeats_the_run);
    tcase_add_loop_test(tests, other_spellings_give_the_same_counts, 0,
                        ARRAY_LENGTH(equivalent_lines));
    tcase_add_loop_test(tests, a_refusal_names_its_cause_and_changes_nothing, 0,
                        ARRAY_LENGTH(refusals));
    tcase_add_test(tests, a_signal_leaves_no_temporary_file);
    tcase_add_test(tests, replacing_keeps_links_and_permissions);
    tcase_add_loop_test(tests, the_state_is_a_numpy_array, 0, 2);
    tcase_add_test(tests, info_reports_settings_and_why_no_gpu_is_used);
    tcase_add_test(tests, a_usable_gpu_is_described_and_used);
    tcase_add_test(tests, params_give_inputs_their_values);
    tcase_add_test(tests, help_and_version);
    Suite *suite = suite_create("command");
    suite_add_tcase(suite, tests);
    return suite;
}
