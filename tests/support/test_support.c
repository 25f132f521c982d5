#include "harness/harness.h"
#include "support/error.h"
#include "support/memory.h"
#include "support/thread_team.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

START_TEST(a_message_may_wrap_the_last_one_and_is_cut_to_fit) {
    error_set("inner");
    ASSERT_FAILS(FAIL(PRISM_ERROR_PARSE, "outer: %s", prism_last_error()), PRISM_ERROR_PARSE,
                 "outer: inner");
    error_set("%5000d", 1);
    ck_assert_uint_eq(strlen(prism_last_error()), ERROR_MESSAGE_BYTES - 1);
}
END_TEST

static void *fail_elsewhere(void *unused) {
    error_set("theirs");
    return unused;
}

START_TEST(each_thread_has_its_own_message) {
    error_set("mine");
    pthread_t other;
    ck_assert(!pthread_create(&other, NULL, fail_elsewhere, NULL) && !pthread_join(other, NULL));
    ck_assert_str_eq(prism_last_error(), "mine");
}
END_TEST

START_TEST(a_size_that_overflows_is_refused) {
    uint64_t *words = NULL;
    ASSERT_FAILS(ALLOCATE(&words, SIZE_MAX / 8 + 2), PRISM_ERROR_MEMORY, "16 EiB");
    ck_assert_ptr_null(words);
    void *mapped = NULL;
    ASSERT_FAILS(memory_map((size_t)1 << 62, &mapped), PRISM_ERROR_MEMORY, "4 EiB");
}
END_TEST

START_TEST(an_array_keeps_its_items_through_growth_and_failure) {
    ARRAY_OF(size_t) array = {0};
    for (size_t i = 0; i < 1000; i++) {
        ASSERT_OK(ARRAY_PUSH(&array, 3 * i));
    }
    ASSERT_FAILS(ARRAY_RESERVE(&array, SIZE_MAX - 500), PRISM_ERROR_MEMORY, "out of host memory");
    ASSERT_OK(ARRAY_RESERVE(&array, 100000));
    ck_assert(array.count == 1000 && array.capacity >= 101000);
    for (size_t i = 0; i < array.count; i++) {
        ck_assert_uint_eq(array.items[i], 3 * i);
    }
    free(array.items);
}
END_TEST

START_TEST(sizes_read_well) {
    ck_assert_str_eq(bytes_as_text(1023).text, "1023 bytes");
    ck_assert_str_eq(bytes_as_text(1536).text, "1.5 KiB");
    ck_assert_str_eq(bytes_as_text(0x1p34).text, "16 GiB");
    ck_assert_str_eq(bytes_as_text(0x1p70).text, "1024 EiB");
    ck_assert_str_eq(bytes_as_text(INFINITY).text, "over 1e308 bytes");
}
END_TEST

enum { MOST_ITEMS = 10007, MOST_THREADS = 5 };

typedef struct tally {
    atomic_uint visits[MOST_ITEMS + 1];
    atomic_bool busy[MOST_THREADS], misnumbered;
    unsigned threads;
} tally;

static void visit(void *shared, uint64_t item, unsigned worker) {
    tally *counts = shared;
    if (worker >= counts->threads || atomic_exchange(&counts->busy[worker], true)) {
        counts->misnumbered = true;
        return;
    }
    counts->visits[item]++;
    counts->busy[worker] = false;
}

START_TEST(a_team_visits_each_item_once) {
    thread_team *team = NULL;
    ASSERT_OK(team_create(MOST_THREADS, &team));
    uint64_t seed = 1;
    for (uint64_t round = 0; round < 60; round++) {
        tally counts = {.threads = 1 + test_random(&seed) % MOST_THREADS};
        const uint64_t items = round < 8 ? round : test_random(&seed) % MOST_ITEMS;
        team_run(team, counts.threads, items, visit, &counts);
        int wrong = counts.misnumbered;
        for (uint64_t i = 0; i <= MOST_ITEMS; i++) {
            wrong += counts.visits[i] != (i < items);
        }
        ck_assert_int_eq(wrong, 0);
        if (round % 7 == 0) {
            team_dismiss(team);
        }
    }
    team_destroy(team);
}
END_TEST

START_TEST(short_work_wakes_no_threads) {
    thread_team *team = NULL;
    ASSERT_OK(team_create(MOST_THREADS, &team));
    ck_assert_uint_eq(team_threads_for(team, 1000, 1e-7), 1);
    ck_assert_uint_eq(team_threads_for(team, 0, 1), 1);
    ck_assert_uint_eq(team_threads_for(team, 3, 1), 3);
    ck_assert_uint_eq(team_threads_for(team, 1000, 1), MOST_THREADS);
    team_destroy(team);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("support");
    tcase_add_test(tests, a_message_may_wrap_the_last_one_and_is_cut_to_fit);
    tcase_add_test(tests, each_thread_has_its_own_message);
    tcase_add_test(tests, a_size_that_overflows_is_refused);
    tcase_add_test(tests, an_array_keeps_its_items_through_growth_and_failure);
    tcase_add_test(tests, sizes_read_well);
    tcase_add_test(tests, a_team_visits_each_item_once);
    tcase_add_test(tests, short_work_wakes_no_threads);
    Suite *suite = suite_create("support");
    suite_add_tcase(suite, tests);
    return suite;
}
