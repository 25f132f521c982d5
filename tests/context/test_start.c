/* Starting the GPU, and what the context then says about it. */
#include "context/footprint.h"
#include "fixture.h"

static prism_context *context;
static standin_state *standin;

static void set_up(void) {
    standin = test_standin();
    setenv("PRISM_GPU_CACHE_DIR", "/dev/null/none", 1);
    context = test_context(NULL, 0);
}

static void tear_down(void) {
    prism_context_release(context);
    assert_standin_holds_nothing();
}

static void use_setting(const char *name, const char *value) {
    prism_context_release(context);
    context = CONTEXT_WITH({name, value});
}

static prism_gpu_info assert_unusable(const char *reason) {
    ASSERT_FAILS(prism_context_start_gpu(context), PRISM_ERROR_NO_GPU, reason);
    const prism_gpu_info info = gpu_info_of(context);
    ck_assert(!info.usable && info.free_memory == 0 && info.max_statevector_qubits == 0);
    ASSERT_CONTAINS(info.reason, reason);
    bool fits = true;
    ASSERT_FAILS(prism_context_statevector_fits(context, 1, &fits), PRISM_ERROR_NO_GPU, reason);
    ck_assert(!fits);
    return info;
}

START_TEST(a_usable_gpu_is_described) {
    standin->device_count = 2;
    standin->driver_version = 13010;
    ck_assert_uint_eq(standin->initialisations, 0);
    const prism_gpu_info info = gpu_info_of(context);
    ck_assert(info.usable && !*info.reason && !*info.nvrtc.problem && !info.module_from_cache);
    ck_assert(info.driver.major == 13 && info.driver.minor == 1 && info.nvrtc.major == 13);
    ck_assert(info.curand.major == 10 && info.curand.minor == 4);
    ck_assert(info.total_memory == 1024 * MIB && info.free_memory == 1024 * MIB);
    ck_assert_uint_eq(info.max_statevector_qubits, 25);
    ck_assert_uint_eq(info.device_count, 2);
    ck_assert(prism_context_setup_seconds(context) >= info.driver_seconds + info.module_seconds);

    prism_device_info device;
    ASSERT_OK(prism_context_device_info(context, 1, &device));
    ck_assert_str_eq(device.name, "Stand-in GPU 1");
    ck_assert_int_eq(device.architecture, 90);
    ASSERT_FAILS(prism_context_device_info(context, 2, &device), PRISM_ERROR_ARGUMENT, "no GPU 2");
    ck_assert(standin->initialisations == 1 &&
              standin->compilations == (uint64_t)EMBEDDED_KERNELS.unit_count);
}
END_TEST

START_TEST(the_last_reference_frees_the_gpu) {
    ASSERT_OK(prism_context_start_gpu(context));
    ck_assert_ptr_eq(prism_context_retain(context), context);
    prism_context_release(context);
    prism_context_release(NULL);
    gpu_stream_release(start_with_stream(context));
    ck_assert_uint_gt(standin->live_handles, 0);
}
END_TEST

START_TEST(a_missing_driver_does_not_hide_the_other_libraries) {
    use_setting("PRISM_CUDA_LIBRARY", "/nonexistent/driver.so");
    const prism_gpu_info info = assert_unusable("/nonexistent/driver.so");
    ASSERT_CONTAINS(info.driver.problem, "PRISM_CUDA_LIBRARY");
    ck_assert(info.driver.major == 0 && info.nvrtc.major == 13 && info.curand.major == 10);
}
END_TEST

START_TEST(a_missing_nvrtc_is_named) {
    use_setting("PRISM_NVRTC_LIBRARY", "/nonexistent/nvrtc.so");
    const prism_gpu_info info = assert_unusable("PRISM_NVRTC_LIBRARY");
    ck_assert(info.driver.major == 13 && info.device_count == 1 && *info.nvrtc.problem);
}
END_TEST

START_TEST(the_wrong_library_is_not_called) {
    use_setting("PRISM_NVRTC_LIBRARY", "libm.so.6");
    assert_unusable("lacks nvrtcVersion");
    use_setting("PRISM_CUDA_LIBRARY", "libm.so.6");
    assert_unusable("driver 525");
}
END_TEST

START_TEST(curand_is_not_needed_to_start) {
    use_setting("PRISM_CURAND_LIBRARY", "/nonexistent/curand.so");
    const prism_gpu_info info = gpu_info_of(context);
    ck_assert(info.usable);
    ASSERT_CONTAINS(info.curand.problem, "PRISM_CURAND_LIBRARY");
}
END_TEST

START_TEST(a_failed_start_is_not_repeated) {
    standin->init_result = 100;
    assert_unusable("CUDA error 100");
    ck_assert_uint_eq(standin->initialisations, 1);
}
END_TEST

START_TEST(an_absent_ordinal_is_named) {
    use_setting("PRISM_GPU_DEVICE", "1");
    assert_unusable("no GPU 1 (PRISM_GPU_DEVICE)");
}
END_TEST

START_TEST(an_old_gpu_is_refused_but_listed) {
    standin->architecture = 70;
    assert_unusable("sm_75 or later");
    prism_device_info device;
    ASSERT_OK(prism_context_device_info(context, 0, &device));
    ck_assert_int_eq(device.architecture, 70);
}
END_TEST

START_TEST(nvrtc_may_not_be_newer_than_the_driver) {
    standin->driver_version = 12080;
    assert_unusable("NVRTC 13.0 is too new for a CUDA 12 driver");
}
END_TEST

START_TEST(a_compiler_error_comes_with_its_log) {
    standin->fail_compilation = 1;
    assert_unusable("fill_words.cu(1): error");
}
END_TEST

static const struct {
    int architecture, nvrtc_major, nvrtc_minor;
    bool no_cache;
    const char *options;
} TARGETS[] = {{90, 13, 0, true, "-arch=sm_90 "},
               {75, 12, 9, true, "-arch=sm_75 "},
               {87, 12, 6, false, "-arch=compute_86 "},
               {120, 12, 0, false, "-arch=compute_90 "}};

START_TEST(options_suit_the_gpu_and_the_compiler) {
    standin->architecture = TARGETS[_i].architecture;
    standin->nvrtc_major = TARGETS[_i].nvrtc_major;
    standin->nvrtc_minor = TARGETS[_i].nvrtc_minor;
    ASSERT_OK(prism_context_start_gpu(context));
    ASSERT_CONTAINS(standin->compiler_options, TARGETS[_i].options);
    ASSERT_CONTAINS(standin->compiler_options, "--fmad=false");
    ck_assert((strstr(standin->compiler_options, "--no-cache") != NULL) == TARGETS[_i].no_cache);
}
END_TEST

static const struct {
    int architecture, ratio;
    const char *setting;
    bool used;
} TENSOR_CASES[] = {{90, 2, "auto", true},
                    {80, 2, "auto", true},
                    {90, 2, "off", false},
                    {89, 64, "auto", false},
                    {75, 2, "auto", false}};

START_TEST(tensor_cores_are_used_where_fp64_is_fast) {
    standin->architecture = TENSOR_CASES[_i].architecture;
    standin->fp32_to_fp64_ratio = TENSOR_CASES[_i].ratio;
    use_setting("PRISM_GPU_TENSOR_CORES", TENSOR_CASES[_i].setting);
    ck_assert(gpu_info_of(context).fp64_tensor_cores == TENSOR_CASES[_i].used);
}
END_TEST

static const struct {
    uint32_t qubits;
    bool statevector, tableau;
} SIZES[] = {{1, true, true},       {32, true, true},       {33, false, true},
             {60, false, true},     {64, false, true},      {128, false, true},
             {390000, false, true}, {400000, false, false}, {UINT32_MAX, false, false}};

START_TEST(any_size_may_be_asked_about) {
    standin->memory_bytes = 80000000000;
    bool fits = false;
    ASSERT_OK(prism_context_statevector_fits(context, SIZES[_i].qubits, &fits));
    ck_assert(fits == SIZES[_i].statevector);
    ASSERT_OK(prism_context_tableau_fits(context, SIZES[_i].qubits, &fits));
    ck_assert(fits == SIZES[_i].tableau);
}
END_TEST

START_TEST(the_largest_statevector_leaves_room_for_scratch) {
    ck_assert_uint_eq(footprint_largest_statevector(0), 0);
    ck_assert_uint_eq(footprint_largest_statevector(40 * MIB + 65536), 0);
    ck_assert_uint_eq(footprint_largest_statevector(40 * MIB + 70000), 12);
    ck_assert_uint_eq(footprint_largest_statevector(1089 * MIB), 25);
    ck_assert_uint_eq(footprint_largest_statevector(1090 * MIB), 26);
    ck_assert_uint_eq(footprint_largest_statevector(UINT64_MAX), 59);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("start");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_usable_gpu_is_described);
    tcase_add_test(tests, the_last_reference_frees_the_gpu);
    tcase_add_test(tests, a_missing_driver_does_not_hide_the_other_libraries);
    tcase_add_test(tests, a_missing_nvrtc_is_named);
    tcase_add_test(tests, the_wrong_library_is_not_called);
    tcase_add_test(tests, curand_is_not_needed_to_start);
    tcase_add_test(tests, a_failed_start_is_not_repeated);
    tcase_add_test(tests, an_absent_ordinal_is_named);
    tcase_add_test(tests, an_old_gpu_is_refused_but_listed);
    tcase_add_test(tests, nvrtc_may_not_be_newer_than_the_driver);
    tcase_add_test(tests, a_compiler_error_comes_with_its_log);
    tcase_add_loop_test(tests, options_suit_the_gpu_and_the_compiler, 0, ARRAY_LENGTH(TARGETS));
    tcase_add_loop_test(tests, tensor_cores_are_used_where_fp64_is_fast, 0,
                        ARRAY_LENGTH(TENSOR_CASES));
    tcase_add_loop_test(tests, any_size_may_be_asked_about, 0, ARRAY_LENGTH(SIZES));
    tcase_add_test(tests, the_largest_statevector_leaves_room_for_scratch);
    Suite *suite = suite_create("start");
    suite_add_tcase(suite, tests);
    return suite;
}
