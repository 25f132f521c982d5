/* Our declarations of the driver, NVRTC and cuRAND, against NVIDIA's own headers. */
#include "context/cuda_libraries.h"
#include "harness/harness.h"

#if __has_include(<cudaTypedefs.h>) && __has_include(<nvrtc.h>) && __has_include(<curand.h>)
#include <cudaTypedefs.h>
#include <curand.h>
#include <nvrtc.h>
#endif

#if defined(CUDA_VERSION) && CUDA_VERSION >= 12000

#define SAME_TYPE(ours, theirs, name)                                                              \
    ck_assert_msg(__builtin_types_compatible_p(__typeof__(ours), theirs), name " differs");

START_TEST(driver_functions_match) {
    const driver_library library = {0};
#define CHECK_DRIVER(name, symbol, since, parameters)                                              \
    SAME_TYPE(library.name, PFN_##symbol##_v##since, #symbol)                                      \
    ck_assert_int_le(since, CUDA_API_VERSION);
    DRIVER_FUNCTIONS(CHECK_DRIVER)
    SAME_TYPE(cuda_lookup, PFN_cuGetProcAddress_v12000, "cuGetProcAddress")
}
END_TEST

#define CHECK_LIBRARY(name, symbol, ...) SAME_TYPE(library.name, __typeof__(&(symbol)), #symbol)

START_TEST(nvrtc_functions_match) {
    const nvrtc_library library = {0};
    NVRTC_FUNCTIONS(CHECK_LIBRARY)
}
END_TEST

START_TEST(curand_functions_match) {
    const curand_library library = {0};
    CURAND_FUNCTIONS(CHECK_LIBRARY)
}
END_TEST

START_TEST(constants_match) {
#define CHECK_CONSTANT(name, nvidia_name, value) ck_assert_int_eq(name, nvidia_name);
    CUDA_CONSTANTS(CHECK_CONSTANT)
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("prototypes");
    tcase_add_test(tests, driver_functions_match);
    tcase_add_test(tests, nvrtc_functions_match);
    tcase_add_test(tests, curand_functions_match);
    tcase_add_test(tests, constants_match);
    Suite *suite = suite_create("prototypes");
    suite_add_tcase(suite, tests);
    return suite;
}

#else

Suite *test_suite(void) {
    test_skip("the headers of CUDA 12 or later were not found");
}

#endif
