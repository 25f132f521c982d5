/* The main() of every test program, and the device that it runs on.
 *
 * A program's one argument names the device:
 *   cpu (the default), baseline, avx2, avx512   the CPU, at its best or a given instruction set
 *   standin, standin-fma                        the kernels, on the stand-in driver
 *   gpu, gpu-fma                                a real GPU
 * If the machine lacks the device, the program exits with 77, meson's skip; a missing GPU is a
 * failure instead when PRISM_REQUIRE_GPU is set.
 *
 * The device is chosen through the environment, so default contexts and child programs use it too.
 */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "prismgpu.h"
#include "standin/standin.h"

#include <check.h>
#include <string.h>

/* Each test program defines this. */
Suite *test_suite(void);

/* A new context that sends all work to the program's device. `extra` settings win. */
prism_context *test_context(const prism_setting *extra, size_t count);

/* For scaling sizes: the stand-in is slow, and a real GPU is fast. */
bool test_on_standin(void);
bool test_on_real_gpu(void);

/* The stand-in's machine, faults and counters. Each test starts with a fresh one. */
standin_state *test_standin(void);

/* Ends the program as skipped. For test_suite() to call, when something that it needs is absent. */
_Noreturn void test_skip(const char *reason);

/* Whether `fits` says no to that many qubits; a failure to ask is left for the test to meet. It
 * leaves CUDA unstarted in this process, so test_suite() may call it. */
typedef prism_status test_fit_query(prism_context *context, uint32_t num_qubits, bool *fits);
bool test_is_too_large(test_fit_query *fits, uint32_t num_qubits);

#define ASSERT_OK(call) ck_assert_msg((call) == PRISM_OK, "%s: %s", #call, prism_last_error())

/* The call fails with `status`, and its message contains `text`. */
#define ASSERT_FAILS(call, status, text)                                                           \
    do {                                                                                           \
        ck_assert_int_eq((call), (status));                                                        \
        ck_assert_msg(strstr(prism_last_error(), (text)) != NULL, "\"%s\" lacks \"%s\"",           \
                      prism_last_error(), (text));                                                 \
    } while (0)

/* Seeded randomness for property tests (SplitMix64), apart from the library's own. */
uint64_t test_random(uint64_t *seed);
double test_uniform(uint64_t *seed);

#endif
