/* A GPU that fails: nothing leaks, nothing wrong is returned, and the cause is given. */
#include "context/routing.h"
#include "fixture.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

static prism_context *context;
static gpu_stream *stream;
static gpu_buffer buffer;

static void set_up(void) {
    unsetenv("PRISM_GPU_MODE");
    context = test_context(NULL, 0);
}

static void free_everything(void) {
    gpu_buffer_free(stream, &buffer);
    gpu_stream_release(stream);
    prism_context_release(context);
    stream = NULL;
    context = NULL;
}

static void tear_down(void) {
    free_everything();
    assert_standin_holds_nothing();
}

static void start_with_buffer(void) {
    stream = start_with_stream(context);
    ASSERT_OK(gpu_buffer_reserve(stream, &buffer, 64));
}

static void assert_routed_to_cpu(const char *reason) {
    route decision;
    ASSERT_OK(route_statevector(context, 24, INFINITY, &decision));
    ck_assert_int_eq(decision.device, PRISM_DEVICE_CPU);
    ASSERT_CONTAINS(decision.reason, reason);
}

/* Uses every driver call, with copies long enough to wrap the ring. */
static bool whole_job_succeeds(void) {
    enum { WORDS = 9 * MIB / 8 };
    static uint64_t words[WORDS];
    words[0] = 1;
    words[WORDS - 1] = 2;
    if (prism_context_start_gpu(context) || gpu_stream_acquire(context, &stream) ||
        gpu_buffer_reserve(stream, &buffer, sizeof words) ||
        gpu_upload(stream, buffer.memory, words, sizeof words) ||
        fill(stream, buffer.memory, 1, 3) ||
        gpu_copy(stream, (uint64_t *)buffer.memory + 1, buffer.memory, 8) ||
        gpu_download(stream, words, buffer.memory, sizeof words)) {
        return false;
    }
    ck_assert(words[0] == 3 && words[1] == 3 && words[WORDS - 1] == 2);
    return true;
}

START_TEST(any_one_driver_call_may_fail) {
    int failures = 0;
    for (uint64_t call = 1, unused = 0; unused == 0; call++) {
        test_standin()->fail_call = call;
        if (!whole_job_succeeds()) {
            ASSERT_CONTAINS(prism_last_error(), "CUDA error 999");
            failures++;
        }
        unused = test_standin()->fail_call;
        test_standin()->fail_call = 0;
        tear_down();
        set_up();
    }
    ck_assert_int_ge(failures, 30);
}
END_TEST

START_TEST(a_failed_allocation_can_be_tried_again) {
    ASSERT_OK(prism_context_start_gpu(context));
    test_standin()->fail_allocation = 1;
    ASSERT_FAILS(gpu_stream_acquire(context, &stream), PRISM_ERROR_MEMORY, "pinning");
    ck_assert_ptr_null(stream);
    stream = start_with_stream(context);
    test_standin()->fail_allocation = 1;
    ASSERT_FAILS(gpu_buffer_reserve(stream, &buffer, MIB), PRISM_ERROR_MEMORY, "1 MiB is needed");
    ASSERT_OK(gpu_buffer_reserve(stream, &buffer, MIB));
}
END_TEST

START_TEST(a_refused_launch_leaves_the_context_usable) {
    start_with_buffer();
    test_standin()->fail_launch = 2;
    ASSERT_OK(fill(stream, buffer.memory, 1, 5));
    ASSERT_FAILS(fill(stream, buffer.memory, 1, 6), PRISM_ERROR_DEVICE, "launching");
    uint64_t words[2];
    ASSERT_OK(gpu_download(stream, words, buffer.memory, sizeof words));
    ck_assert(words[0] == 5 && words[1] == UINT64_MAX);
}
END_TEST

START_TEST(a_crashed_kernel_ends_the_gpu_for_good) {
    start_with_buffer();
    test_standin()->crash_launch = 1;
    ASSERT_OK(fill(stream, buffer.memory, 1, 5));
    ASSERT_FAILS(gpu_stream_wait(stream), PRISM_ERROR_DEVICE, "illegal address");
    ASSERT_FAILS(fill(stream, buffer.memory, 1, 5), PRISM_ERROR_DEVICE, "process restarts");
    ASSERT_FAILS(prism_context_start_gpu(context), PRISM_ERROR_NO_GPU, "process restarts");
    assert_routed_to_cpu("process restarts");
}
END_TEST

START_TEST(a_small_upload_and_a_launch_do_not_wait) {
    start_with_buffer();
    static const char data[300000];
    ASSERT_OK(gpu_buffer_reserve(stream, &buffer, sizeof data));
    const uint64_t waits = test_standin()->waits;
    for (int i = 0; i < 20; i++) {
        ASSERT_OK(gpu_upload(stream, buffer.memory, data, sizeof data));
        ASSERT_OK(fill(stream, buffer.memory, 1, 5));
    }
    ck_assert_uint_eq(test_standin()->waits, waits);
}
END_TEST

START_TEST(a_forked_child_leaves_cuda_alone) {
    start_with_buffer();
    const pid_t child = check_fork();
    if (child == 0) {
        const uint64_t handles = test_standin()->live_handles;
        ASSERT_FAILS(fill(stream, buffer.memory, 1, 5), PRISM_ERROR_DEVICE, "forked");
        assert_routed_to_cpu("forked");
        free_everything();
        set_up();
        assert_routed_to_cpu("forked");
        ck_assert_uint_eq(test_standin()->live_handles, handles);
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    ASSERT_OK(fill(stream, buffer.memory, 1, 5));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("faults");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, any_one_driver_call_may_fail);
    tcase_add_test(tests, a_failed_allocation_can_be_tried_again);
    tcase_add_test(tests, a_refused_launch_leaves_the_context_usable);
    tcase_add_test(tests, a_crashed_kernel_ends_the_gpu_for_good);
    tcase_add_test(tests, a_small_upload_and_a_launch_do_not_wait);
    tcase_add_test(tests, a_forked_child_leaves_cuda_alone);
    Suite *suite = suite_create("faults");
    suite_add_tcase(suite, tests);
    return suite;
}
