/* The stand-in's own block runner, on which every kernel test relies. */
#include "harness/harness.h"
#include "standin/device.h"
#include "standin/internal.h"
#include "support/memory.h"

#include <signal.h>

enum { THREADS = 96, BLOCKS = 2 };

static _Alignas(16) double results[BLOCKS][THREADS][4];

static double *own_results(void) {
    return results[block_index()][thread_index()];
}

static void launch(void (*kernel)(const void *), const void *arguments) {
    run_grid(&(kernel_entry){.run = kernel}, arguments, BLOCKS, THREADS, (size_t)16 * THREADS);
}

static void reverse(const void *use_barrier) {
    double *shared = (double *)shared_memory();
    shared[thread_index()] = thread_index();
    if (*(const bool *)use_barrier) {
        block_barrier();
    }
    own_results()[0] = shared[THREADS - 1 - thread_index()];
}

START_TEST(a_barrier_orders_shared_memory_and_its_absence_shows) {
    launch(reverse, &(bool){true});
    for (int i = 0; i < THREADS; i++) {
        ck_assert(results[0][i][0] == THREADS - 1 - i && results[1][i][0] == THREADS - 1 - i);
    }
    launch(reverse, &(bool){false});
    ck_assert(isnan(results[0][0][0]) && isnan(results[1][THREADS - 1][0]));
}
END_TEST

static void sum_and_vote(const void *unused) {
    (void)unused;
    double sum = thread_index();
    for (uint32_t mask = 16; mask > 0; mask /= 2) {
        sum += warp_shuffle_xor(sum, mask);
    }
    own_results()[0] = sum;
    own_results()[1] = warp_ballot(thread_index() % 33 == 0);
    own_results()[2] = warp_ballot(false);
}

START_TEST(shuffles_and_ballots_stay_within_a_warp) {
    launch(sum_and_vote, NULL);
    for (int i = 0; i < BLOCKS * THREADS; i++) {
        const double *found = results[i / THREADS][i % THREADS];
        const int warp = i % THREADS / 32;
        ck_assert(found[0] == 496 + 1024 * warp && found[1] == 1 << warp && found[2] == 0);
    }
}
END_TEST

typedef struct matrices {
    double a[16][16], b[16][8];
} matrices;

static void multiply_twice(const void *arguments) {
    const matrices *given = arguments;
    const size_t g = thread_index() % 32 / 4;
    const size_t t = thread_index() % 4;
    double a[8], b[4];
    for (size_t i = 0; i < 4; i++) {
        a[2 * i] = given->a[g][t + 4 * i];
        a[2 * i + 1] = given->a[g + 8][t + 4 * i];
        b[i] = given->b[t + 4 * i][g];
    }
    warp_mma_16x8x16(own_results(), a, b, own_results());
    warp_mma_16x8x16(own_results(), a, b, own_results());
}

START_TEST(fragments_multiply_and_accumulate) {
    matrices given;
    double product[16][8] = {{0}};
    uint64_t seed = 1;
    for (int i = 0; i < 256; i++) {
        given.a[i / 16][i % 16] = (double)(test_random(&seed) % 100);
        given.b[i / 16][i % 8] = (double)(test_random(&seed) % 100);
    }
    for (int i = 0; i < 16 * 8 * 16; i++) {
        product[i / 128][i / 16 % 8] += given.a[i / 128][i % 16] * given.b[i % 16][i / 16 % 8];
    }
    launch(multiply_twice, &given);
    for (size_t row = 0; row < 16; row++) {
        for (size_t column = 0; column < 8; column++) {
            const double *lane = results[1][32 + row % 8 * 4 + column / 2];
            ck_assert(lane[row / 8 * 2 + column % 2] == 2 * product[row][column]);
        }
    }
}
END_TEST

static void copy_pair(const void *pair) {
    double *own = (double *)shared_memory() + (size_t)2 * thread_index();
    own[0] = 1;
    async_copy16(own, pair, thread_index() > 0);
    own_results()[0] = own[0];
    async_copy_wait();
    own_results()[1] = own[1];
}

START_TEST(an_asynchronous_copy_arrives_only_at_the_wait) {
    static const _Alignas(16) double pair[2] = {5, 6};
    launch(copy_pair, pair);
    ck_assert(isnan(results[0][1][0]) && results[0][1][1] == 6 && results[0][0][1] == 0);
}
END_TEST

static void diverge(const void *unused) {
    (void)unused;
    if (thread_index() != 40) {
        warp_barrier();
    }
}

static void misalign(const void *unused) {
    (void)unused;
    store_streaming_pair(own_results() + 1, 0, 0);
}

static void overrun_shared_memory(const void *pair) {
    async_copy16(shared_memory() + (size_t)16 * THREADS, pair, false);
    async_copy_wait();
}

static void (*const MISUSES[])(const void *) = {diverge, misalign, overrun_shared_memory};

START_TEST(misuse_aborts) {
    launch(MISUSES[_i], results);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("stand-in");
    tcase_add_test(tests, a_barrier_orders_shared_memory_and_its_absence_shows);
    tcase_add_test(tests, shuffles_and_ballots_stay_within_a_warp);
    tcase_add_test(tests, fragments_multiply_and_accumulate);
    tcase_add_test(tests, an_asynchronous_copy_arrives_only_at_the_wait);
    tcase_add_loop_test_raise_signal(tests, misuse_aborts, SIGABRT, 0, ARRAY_LENGTH(MISUSES));
    Suite *suite = suite_create("stand-in");
    suite_add_tcase(suite, tests);
    return suite;
}
