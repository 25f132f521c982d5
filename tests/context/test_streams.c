/* Memory, copies and launches, on any GPU. */
#include "fixture.h"

#include "context/outflow.h"
#include "kernels/philox.h"

#include <pthread.h>

static prism_context *context;
static gpu_stream *stream;
static gpu_buffer buffer;

static void set_up(void) {
    context = test_context(NULL, 0);
    stream = start_with_stream(context);
}

static void tear_down(void) {
    gpu_buffer_free(stream, &buffer);
    gpu_stream_release(stream);
    prism_context_release(context);
    if (test_on_standin()) {
        assert_standin_holds_nothing();
    }
}

static char *random_bytes(size_t count, uint64_t seed) {
    uint64_t *words = NULL;
    ASSERT_OK(ALLOCATE(&words, count / 8 + 1));
    for (size_t i = 0; i <= count / 8; i++) {
        words[i] = test_random(&seed);
    }
    return (char *)words;
}

static void assert_device_holds(const void *device, const char *expected, size_t bytes) {
    char *found = random_bytes(bytes, 0);
    ASSERT_OK(gpu_download(stream, found, device, bytes));
    ck_assert(memcmp(found, expected, bytes) == 0);
    free(found);
}

/* Around one slot of the ring, around the whole ring, and several times round it. */
static const size_t SIZES[] = {0,       1,           4097,        2 * MIB - 1, 2 * MIB,
                               8 * MIB, 2 * MIB + 1, 8 * MIB + 1, 27 * MIB + 5};

START_TEST(data_survives_a_round_trip) {
    const size_t bytes = SIZES[_i];
    char *data = random_bytes(bytes, 1);
    ASSERT_OK(gpu_buffer_reserve(stream, &buffer, 2 * bytes + 1));
    char *device = buffer.memory;
    ASSERT_OK(gpu_upload(stream, device, data, bytes));
    ASSERT_OK(gpu_copy(stream, device + bytes, device, bytes));
    assert_device_holds(device + bytes, data, bytes);
    free(data);
}
END_TEST

START_TEST(the_host_buffer_is_free_once_an_upload_returns) {
    const size_t total = 30 * MIB;
    const size_t most = 300000;
    char *data = random_bytes(total, 2);
    char *piece = random_bytes(most, 3);
    ASSERT_OK(gpu_buffer_reserve(stream, &buffer, total));
    uint64_t seed = 4;
    for (size_t done = 0; done < total;) {
        const size_t wanted = 1 + test_random(&seed) % most;
        const size_t bytes = wanted < total - done ? wanted : total - done;
        memcpy(piece, data + done, bytes);
        ASSERT_OK(gpu_upload(stream, (char *)buffer.memory + done, piece, bytes));
        done += bytes;
    }
    assert_device_holds(buffer.memory, data, total);
    free(piece);
    free(data);
}
END_TEST

START_TEST(work_runs_in_order) {
    uint64_t words[2000] = {0};
    ASSERT_OK(gpu_buffer_reserve(stream, &buffer, sizeof words));
    ASSERT_OK(fill(stream, buffer.memory, 2000, 7));
    ASSERT_OK(gpu_upload(stream, buffer.memory, words, 1500 * sizeof words[0]));
    ASSERT_OK(fill(stream, buffer.memory, 1001, 9));
    ASSERT_OK(gpu_download(stream, words, buffer.memory, sizeof words));
    for (size_t i = 0; i < 2000; i++) {
        ck_assert_uint_eq(words[i], i < 1001 ? 9 : i < 1500 ? 0 : 7);
    }
}
END_TEST

START_TEST(a_kernel_may_take_all_shared_memory_and_no_more) {
    const fill_words_arguments nothing = {0};
    gpu_grid grid = {1, FILL_WORDS_THREADS,
                     (uint32_t)gpu_get_properties(context)->shared_bytes_per_block};
    ck_assert_uint_ge(grid.shared_bytes, 64 << 10);
    ASSERT_OK(gpu_launch(stream, KERNEL_fill_words, grid, &nothing));
    grid.shared_bytes++;
    ASSERT_FAILS(gpu_launch(stream, KERNEL_fill_words, grid, &nothing), PRISM_ERROR_DEVICE,
                 "launching");
    ASSERT_OK(gpu_stream_wait(stream));
}
END_TEST

START_TEST(a_buffer_only_grows_and_is_empty_after_a_failure) {
    ASSERT_OK(gpu_buffer_reserve(stream, &buffer, 1000));
    const void *first = buffer.memory;
    ASSERT_OK(gpu_buffer_reserve(stream, &buffer, 10));
    ck_assert(buffer.memory == first && buffer.bytes == 1000);
    ASSERT_FAILS(gpu_buffer_reserve(stream, &buffer, (size_t)1 << 40), PRISM_ERROR_MEMORY, "1 TiB");
    ck_assert(buffer.memory == NULL && buffer.bytes == 0);
    ASSERT_OK(gpu_buffer_reserve(stream, &buffer, 2000));
}
END_TEST

START_TEST(the_memory_cap_counts_every_buffer) {
    prism_context *capped = CONTEXT_WITH({"PRISM_GPU_MAX_MEMORY", "3000"});
    gpu_stream *own = start_with_stream(capped);
    gpu_buffer first = {0};
    gpu_buffer second = {0};
    uint64_t available = 0;
    ASSERT_OK(gpu_buffer_reserve(own, &first, 2000));
    ASSERT_OK(gpu_available_memory(capped, &available));
    ck_assert_uint_eq(available, 1000);
    ASSERT_FAILS(gpu_buffer_reserve(own, &second, 1001), PRISM_ERROR_MEMORY,
                 "PRISM_GPU_MAX_MEMORY");
    ASSERT_OK(gpu_buffer_reserve(own, &first, 3000));
    gpu_buffer_free(own, &first);
    ASSERT_OK(gpu_available_memory(capped, &available));
    ck_assert_uint_eq(available, 3000);
    gpu_stream_release(own);
    prism_context_release(capped);
}
END_TEST

START_TEST(streams_are_pooled) {
    gpu_stream *second = start_with_stream(context);
    ck_assert_ptr_ne(second, stream);
    gpu_stream_release(second);
    gpu_stream *third = start_with_stream(context);
    ck_assert_ptr_eq(third, second);
    gpu_stream_release(third);
}
END_TEST

typedef struct user {
    pthread_t thread;
    prism_context *context; /* a reference of its own */
    uint64_t value;
    int correct_rounds;
} user;

enum { USERS = 6, ROUNDS = 20 };

static void *use_context(void *argument) {
    user *self = argument;
    for (int round = 0; round < ROUNDS; round++) {
        gpu_stream *own = NULL;
        gpu_buffer words = {0};
        uint64_t found[2] = {0};
        self->correct_rounds +=
            !prism_context_start_gpu(self->context) && !gpu_stream_acquire(self->context, &own) &&
            !gpu_buffer_reserve(own, &words, sizeof found) &&
            !fill(own, words.memory, 2, ++self->value) &&
            !gpu_download(own, found, words.memory, sizeof found) && found[1] == self->value;
        gpu_buffer_free(own, &words);
        gpu_stream_release(own);
    }
    prism_context_release(self->context);
    return NULL;
}

START_TEST(threads_race_to_start_share_and_free_one_context) {
    prism_context *shared = test_context(NULL, 0);
    user users[USERS];
    for (uint64_t i = 0; i < USERS; i++) {
        users[i] = (user){.context = prism_context_retain(shared), .value = i << 32};
        ck_assert_int_eq(pthread_create(&users[i].thread, NULL, use_context, &users[i]), 0);
    }
    prism_context_release(shared);
    for (int i = 0; i < USERS; i++) {
        ck_assert_int_eq(pthread_join(users[i].thread, NULL), 0);
        ck_assert_int_eq(users[i].correct_rounds, ROUNDS);
    }
}
END_TEST

static void check_random_words(uint64_t seed, uint64_t offset, size_t count) {
    uint32_t *words = NULL;
    ASSERT_OK(ALLOCATE(&words, count));
    ASSERT_OK(gpu_buffer_reserve(stream, &buffer, count * sizeof *words));
    ASSERT_OK(gpu_random_words(stream, buffer.memory, seed, offset, count));
    ASSERT_OK(gpu_download(stream, words, buffer.memory, count * sizeof *words));
    size_t wrong = 0;
    for (uint64_t i = offset; i < offset + count; i++) {
        wrong += words[i - offset] != philox(seed, i / 262144, i / 4 % 65536).word[i % 4];
    }
    ck_assert_uint_eq(wrong, 0);
    free(words);
}

START_TEST(random_words_are_philox_blocks_in_curands_order) {
    const uint64_t seed = 0x123456789abcdef0;
    const double setup = prism_context_setup_seconds(context);
    check_random_words(seed, 0, 300000);
    ck_assert(prism_context_setup_seconds(context) > setup);
    check_random_words(seed, 300000, 8);
    check_random_words(seed, 300008, 4100);
    if (test_on_standin()) {
        ck_assert_uint_eq(test_standin()->random_settings, 2);
    }
    check_random_words(7, 304108, 4096);
    check_random_words(7, 304108, 4096);
    check_random_words(7, (UINT64_C(1) << 51) - 1028, 4096);
    check_random_words(0, UINT64_MAX - 8191, 4096);
    check_random_words(0, 0, 4);
}
END_TEST

START_TEST(missing_curand_is_unsupported) {
    prism_context *lacking = CONTEXT_WITH({"PRISM_CURAND_LIBRARY", "/no/such/library.so"});
    gpu_stream *other = start_with_stream(lacking);
    for (int attempt = 0; attempt < 2; attempt++) {
        ASSERT_FAILS(gpu_random_words(other, NULL, 1, 0, 4), PRISM_ERROR_UNSUPPORTED, "cuRAND");
    }
    gpu_stream_release(other);
    prism_context_release(lacking);
}
END_TEST

START_TEST(an_outflow_delivers_each_slot_after_its_work) {
    enum { PIECES = 3 * OUTFLOW_SLOTS, WORDS = 1000 };
    gpu_outflow *flow = NULL;
    ASSERT_OK(outflow_create(stream, &flow));
    for (uint64_t piece = 0, sent = 0; piece < PIECES; piece++) {
        void *memory = NULL;
        for (; sent < PIECES && sent < piece + OUTFLOW_SLOTS; sent++) {
            ASSERT_OK(outflow_reserve(flow, sent, 8 * (WORDS + sent), &memory));
            ASSERT_OK(fill(stream, memory, WORDS + sent, sent));
            ASSERT_OK(outflow_send(flow, sent, 8 * (WORDS + sent)));
        }
        ASSERT_OK(outflow_receive(flow, piece, &memory));
        ck_assert_uint_eq(((uint64_t *)memory)[0], piece);
        ck_assert_uint_eq(((uint64_t *)memory)[WORDS + piece - 1], piece);
    }
    outflow_destroy(flow);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("streams");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, data_survives_a_round_trip, 0, ARRAY_LENGTH(SIZES));
    tcase_add_test(tests, the_host_buffer_is_free_once_an_upload_returns);
    tcase_add_test(tests, work_runs_in_order);
    tcase_add_test(tests, a_kernel_may_take_all_shared_memory_and_no_more);
    tcase_add_test(tests, a_buffer_only_grows_and_is_empty_after_a_failure);
    tcase_add_test(tests, the_memory_cap_counts_every_buffer);
    tcase_add_test(tests, streams_are_pooled);
    tcase_add_test(tests, random_words_are_philox_blocks_in_curands_order);
    tcase_add_test(tests, missing_curand_is_unsupported);
    tcase_add_test(tests, an_outflow_delivers_each_slot_after_its_work);
    tcase_add_test(tests, threads_race_to_start_share_and_free_one_context);
    Suite *suite = suite_create("streams");
    suite_add_tcase(suite, tests);
    return suite;
}
