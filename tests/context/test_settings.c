#include "context/routing.h"
#include "fixture.h"

static prism_context *context;

static void tear_down(void) {
    prism_context_release(context);
}

static prism_setting_info setting(const char *name) {
    prism_setting_info info;
    for (size_t i = 0; prism_context_setting(context, i, &info); i++) {
        if (strcmp(info.name, name) == 0) {
            return info;
        }
    }
    ck_abort_msg("%s is not listed", name);
}

static const prism_setting THRESHOLDS[] = {
    {"PRISM_GPU_MIN_QUBITS", "3"},
    {"PRISM_STABILIZER_GPU_MIN_QUBITS", "0"},
    {"PRISM_GPU_BTS_MIN_SHOTS", "5"},
    {"PRISM_GPU_BTS_MIN_RANK", "1"},
    {"PRISM_GPU_BTS_MIN_WEIGHT_FACTOR", "7"},
    {"PRISM_GPU_DENSE_MIN_WORK", "18446744073709551615"},
    {"PRISM_GPU_MULTINOMIAL_MIN_SIZE", "9"},
};

START_TEST(each_threshold_is_read_from_the_environment) {
    const prism_setting given = THRESHOLDS[_i];
    setenv(given.name, given.value, 1);
    context = test_context(NULL, 0);
    const prism_setting_info info = setting(given.name);
    ck_assert_str_eq(info.value, given.value);
    ck_assert_uint_eq(info.number, strtoull(given.value, NULL, 10));
    ck_assert(info.is_threshold && !info.is_default);
    ck_assert(!setting("PRISM_THREADS").is_threshold);
}
END_TEST

START_TEST(the_caller_wins_over_the_environment) {
    setenv("PRISM_THREADS", "not even a number", 1);
    setenv("PRISM_GPU_MIN_QUBITS", "3", 1);
    context = CONTEXT_WITH({"PRISM_THREADS", "2"}, {"PRISM_THREADS", "5"},
                           {"PRISM_GPU_MIN_QUBITS", NULL});
    ck_assert_uint_eq(context_threads(context), 5);
    ck_assert(setting("PRISM_GPU_MIN_QUBITS").is_default);
}
END_TEST

START_TEST(empty_means_unset) {
    setenv("PRISM_THREADS", "", 1);
    setenv("PRISM_GPU_MODE", "", 1);
    setenv("PRISM_GPU_MAX_MEMORY", " ", 1);
    context = test_context(NULL, 0);
    ck_assert_uint_eq(context_threads(context), cpu_core_count());
    ck_assert_str_eq(setting("PRISM_GPU_MODE").value, "auto");
    ck_assert_str_eq(setting("PRISM_GPU_MAX_MEMORY").value, "");
}
END_TEST

START_TEST(case_and_surrounding_space_do_not_matter) {
    context = CONTEXT_WITH({"PRISM_GPU_MODE", " Force\r\n"}, {"PRISM_GPU_MIN_QUBITS", "\t020\r"});
    ck_assert_str_eq(setting("PRISM_GPU_MODE").value, "force");
    ck_assert_str_eq(setting("PRISM_GPU_MIN_QUBITS").value, "20");
}
END_TEST

static const prism_setting MALFORMED[] = {
    {"PRISM_GPU_MIN_QUBITS", "-1"},
    {"PRISM_GPU_MIN_QUBITS", "1e3"},
    {"PRISM_GPU_MIN_QUBITS", "1 2"},
    {"PRISM_GPU_MIN_QUBITS", "0x10"},
    {"PRISM_GPU_MAX_MEMORY", "4GiB"},
    {"PRISM_GPU_MAX_MEMORY", "18446744073709551616"},
    {"PRISM_GPU_BTS_MIN_RANK", "0"},
    {"PRISM_GPU_BTS_MIN_WEIGHT_FACTOR", "0"},
    {"PRISM_THREADS", "0"},
    {"PRISM_THREADS", "100000"},
    {"PRISM_GPU_DEVICE", "4294967296"},
    {"PRISM_GPU_MODE", "of"},
    {"PRISM_GPU_MODE", "auto|off"},
    {"PRISM_CPU_ISA", "avx"},
    {"PRISM_GPU_TENSOR_CORES", "force"},
};

START_TEST(a_malformed_value_names_its_variable) {
    const prism_setting bad = MALFORMED[_i];
    ASSERT_FAILS(prism_context_create(&bad, 1, &context), PRISM_ERROR_ARGUMENT, bad.name);
    setenv(bad.name, bad.value, 1);
    ASSERT_FAILS(prism_context_create(NULL, 0, &context), PRISM_ERROR_ARGUMENT, bad.name);
    ck_assert_ptr_null(context);
}
END_TEST

START_TEST(bad_arguments_are_refused) {
    const prism_setting unknown[] = {{"PRISM_GPU_MIN_QBITS", "1"}, {NULL, "1"}};
    ASSERT_FAILS(prism_context_create(unknown, 1, &context), PRISM_ERROR_ARGUMENT, "MIN_QBITS");
    ASSERT_FAILS(prism_context_create(unknown + 1, 1, &context), PRISM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(prism_context_create(NULL, 1, &context), PRISM_ERROR_ARGUMENT, "settings");
    ASSERT_FAILS(prism_context_create(NULL, 0, NULL), PRISM_ERROR_ARGUMENT, "context");
    ASSERT_FAILS(prism_context_start_gpu(NULL), PRISM_ERROR_ARGUMENT, "context");
}
END_TEST

static const struct {
    const char *word;
    cpu_isa cap;
} ISA_CAPS[] = {{"baseline", CPU_ISA_BASELINE},
                {"avx2", CPU_ISA_AVX2},
                {"avx512", CPU_ISA_AVX512},
                {"auto", CPU_ISA_AVX512}};

START_TEST(the_instruction_set_is_a_cap) {
    context = CONTEXT_WITH({"PRISM_CPU_ISA", ISA_CAPS[_i].word});
    const cpu_isa cap = ISA_CAPS[_i].cap;
    ck_assert_int_eq(context_isa(context), cap < cpu_best_isa() ? cap : cpu_best_isa());
}
END_TEST

static const struct {
    const char *xdg, *home, *expected;
} CACHE_HOMES[] = {{"/x", "/h", "/x/prismgpu"},
                   {"", "/h", "/h/.cache/prismgpu"},
                   {"relative", "/h", "/h/.cache/prismgpu"},
                   {"", "", ""}};

START_TEST(the_cache_defaults_to_the_users_own) {
    setenv("XDG_CACHE_HOME", CACHE_HOMES[_i].xdg, 1);
    setenv("HOME", CACHE_HOMES[_i].home, 1);
    context = CONTEXT_WITH({"PRISM_GPU_CACHE_DIR", ""});
    ck_assert_str_eq(setting("PRISM_GPU_CACHE_DIR").value, CACHE_HOMES[_i].expected);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("settings");
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(tests, each_threshold_is_read_from_the_environment, 0,
                        ARRAY_LENGTH(THRESHOLDS));
    tcase_add_test(tests, the_caller_wins_over_the_environment);
    tcase_add_test(tests, empty_means_unset);
    tcase_add_test(tests, case_and_surrounding_space_do_not_matter);
    tcase_add_loop_test(tests, a_malformed_value_names_its_variable, 0, ARRAY_LENGTH(MALFORMED));
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_loop_test(tests, the_instruction_set_is_a_cap, 0, ARRAY_LENGTH(ISA_CAPS));
    tcase_add_loop_test(tests, the_cache_defaults_to_the_users_own, 0, ARRAY_LENGTH(CACHE_HOMES));
    Suite *suite = suite_create("settings");
    suite_add_tcase(suite, tests);
    return suite;
}
