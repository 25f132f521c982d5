#include "context/routing.h"
#include "fixture.h"

#include <math.h>

static prism_context *context;
static route decision;

static void set_up(void) {
    unsetenv("PRISM_GPU_MODE");
}

static void tear_down(void) {
    prism_context_release(context);
}

static void assert_route(uint32_t qubits, double cpu_seconds, prism_device device,
                         const char *reason) {
    ASSERT_OK(route_statevector(context, qubits, cpu_seconds, &decision));
    ASSERT_CONTAINS(decision.reason, reason);
    ck_assert_int_eq(decision.device, device);
}

static void assert_cuda_untouched(void) {
    ck_assert_uint_eq(test_standin()->initialisations, 0);
    ck_assert(prism_context_setup_seconds(context) == 0);
}

START_TEST(off_never_touches_cuda) {
    context = CONTEXT_WITH({"PRISM_GPU_MODE", "off"}, {"PRISM_GPU_MIN_QUBITS", "1"});
    assert_route(24, INFINITY, PRISM_DEVICE_CPU, "PRISM_GPU_MODE is off");
    ASSERT_FAILS(prism_context_start_gpu(context), PRISM_ERROR_NO_GPU, "off");
    ASSERT_CONTAINS(gpu_info_of(context).reason, "off");
    assert_cuda_untouched();
}
END_TEST

START_TEST(force_ignores_thresholds) {
    context = CONTEXT_WITH({"PRISM_GPU_MODE", "force"}, {"PRISM_GPU_MIN_QUBITS", "20"});
    assert_route(1, 0, PRISM_DEVICE_GPU, "force");
}
END_TEST

START_TEST(force_fails_without_a_gpu) {
    test_standin()->device_count = 0;
    context = CONTEXT_WITH({"PRISM_GPU_MODE", "force"});
    ASSERT_FAILS(route_statevector(context, 2, 0, &decision), PRISM_ERROR_NO_GPU, "no GPU 0");
}
END_TEST

START_TEST(force_states_the_need_when_the_gpu_is_full) {
    context = CONTEXT_WITH({"PRISM_GPU_MODE", "force"});
    ASSERT_FAILS(route_statevector(context, 30, 0, &decision), PRISM_ERROR_MEMORY,
                 "needs 16.44 GiB of GPU memory, and 1 GiB is available");
    ASSERT_FAILS(route_statevector(context, UINT32_MAX, 0, &decision), PRISM_ERROR_MEMORY, "needs");
    ck_assert_uint_eq(test_standin()->peak_bytes, 0);
}
END_TEST

START_TEST(a_threshold_that_was_set_is_obeyed_both_ways) {
    context = CONTEXT_WITH({"PRISM_GPU_MIN_QUBITS", "22"});
    assert_route(21, INFINITY, PRISM_DEVICE_CPU, "21 qubits is below PRISM_GPU_MIN_QUBITS (22)");
    assert_cuda_untouched();
    assert_route(22, 1e-6, PRISM_DEVICE_GPU, "at or above PRISM_GPU_MIN_QUBITS (22)");
}
END_TEST

START_TEST(by_default_only_a_long_job_starts_cuda) {
    context = test_context(NULL, 0);
    assert_route(3, INFINITY, PRISM_DEVICE_CPU, "below");
    assert_route(22, 0.05, PRISM_DEVICE_CPU, "starting CUDA");
    assert_cuda_untouched();
    assert_route(22, INFINITY, PRISM_DEVICE_GPU, "at or above");
    assert_route(22, 1e-6, PRISM_DEVICE_GPU, "at or above");
    assert_route(3, INFINITY, PRISM_DEVICE_CPU, "below");
}
END_TEST

START_TEST(a_loop_of_short_jobs_starts_cuda) {
    context = test_context(NULL, 0);
    int on_cpu = 0;
    for (int i = 0; i < 200; i++) {
        ASSERT_OK(route_statevector(context, 22, 0.01, &decision));
        on_cpu += decision.device == PRISM_DEVICE_CPU;
    }
    ck_assert(on_cpu >= 30 && on_cpu <= 60);
    ck_assert_int_eq(decision.device, PRISM_DEVICE_GPU);
}
END_TEST

START_TEST(a_short_job_too_large_for_the_host_goes_to_the_gpu) {
    test_standin()->memory_bytes = (size_t)1 << 60;
    context = test_context(NULL, 0);
    assert_route(50, 0, PRISM_DEVICE_GPU, "at or above");
}
END_TEST

START_TEST(auto_falls_back_when_there_is_no_gpu) {
    context = CONTEXT_WITH({"PRISM_CUDA_LIBRARY", "/nonexistent/libcuda.so.1"});
    assert_route(24, INFINITY, PRISM_DEVICE_CPU, "no GPU is usable: the NVIDIA driver");
    assert_route(24, 0, PRISM_DEVICE_CPU, "no GPU is usable");
}
END_TEST

START_TEST(auto_falls_back_while_the_gpu_is_full) {
    context = test_context(NULL, 0);
    assert_route(26, INFINITY, PRISM_DEVICE_CPU, "1 GiB is available");
    test_standin()->memory_bytes *= 2;
    assert_route(26, INFINITY, PRISM_DEVICE_GPU, "at or above");
}
END_TEST

START_TEST(the_reason_names_the_memory_cap) {
    context = CONTEXT_WITH({"PRISM_GPU_MAX_MEMORY", "1000000"});
    assert_route(24, INFINITY, PRISM_DEVICE_CPU, "PRISM_GPU_MAX_MEMORY");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("routing");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, off_never_touches_cuda);
    tcase_add_test(tests, force_ignores_thresholds);
    tcase_add_test(tests, force_fails_without_a_gpu);
    tcase_add_test(tests, force_states_the_need_when_the_gpu_is_full);
    tcase_add_test(tests, a_threshold_that_was_set_is_obeyed_both_ways);
    tcase_add_test(tests, by_default_only_a_long_job_starts_cuda);
    tcase_add_test(tests, a_loop_of_short_jobs_starts_cuda);
    tcase_add_test(tests, a_short_job_too_large_for_the_host_goes_to_the_gpu);
    tcase_add_test(tests, auto_falls_back_when_there_is_no_gpu);
    tcase_add_test(tests, auto_falls_back_while_the_gpu_is_full);
    tcase_add_test(tests, the_reason_names_the_memory_cap);
    Suite *suite = suite_create("routing");
    suite_add_tcase(suite, tests);
    return suite;
}
