/* The real NVRTC, which needs no GPU, on the real kernels. */
#include "context/compiler.h"
#include "fixture.h"

#include <elf.h>

static nvrtc_library nvrtc;
static module_image image;

static void tear_down(void) {
    free(image.data);
}

static const char *first_unit(void) {
    return image_next_unit(&image, &(size_t){0});
}

#define NAME(name, arguments) #name,
static const char *const KERNEL_NAMES[] = {KERNEL_TABLE(NAME)};

/* One for each branch of device.cuh, and the newest consumer GPUs. */
static const int ARCHITECTURES[] = {75, 80, 90, 120};

START_TEST(the_module_compiles_with_every_entry_point) {
    ASSERT_OK(compile_module(&nvrtc, &EMBEDDED_KERNELS, ARCHITECTURES[_i], 4, &image));
    const bool is_cubin = memcmp(first_unit(), ELFMAG, SELFMAG) == 0;
    ck_assert(is_cubin || (nvrtc.version.major == 12 && ARCHITECTURES[_i] > 90));
    for (int i = 0; i < KERNEL_COUNT; i++) {
        const char *name = KERNEL_NAMES[i];
        ck_assert_msg(memmem(image.data, image.bytes, name, strlen(name) + is_cubin) != NULL,
                      "%s is missing", name);
    }
}
END_TEST

static kernel_files with_module(const char *module) {
    static const char *unit;
    kernel_files files = EMBEDDED_KERNELS;
    unit = module;
    files.units = &unit;
    files.unit_count = 1;
    return files;
}

START_TEST(an_unknown_gpu_gets_ptx_without_fusion) {
    const kernel_files files =
        with_module("__global__ void k(double *x) { x[0] = x[1] * x[2] + x[3]; }");
    ASSERT_OK(compile_module(&nvrtc, &files, 79, 4, &image));
    ASSERT_CONTAINS(first_unit(), ".target sm_75");
    ASSERT_CONTAINS(first_unit(), "mul.rn.f64");
}
END_TEST

START_TEST(an_error_gives_its_line) {
    const kernel_files files = with_module("#include \"kernels/device.cuh\"\nnonsense here;");
    ASSERT_FAILS(compile_module(&nvrtc, &files, 90, 4, &image), PRISM_ERROR_NO_GPU, "module.cu(2)");
}
END_TEST

Suite *test_suite(void) {
    const char *path = getenv("PRISM_NVRTC_LIBRARY");
    if (nvrtc_load(path ? path : "", 0, &nvrtc) != PRISM_OK) {
        test_skip(prism_last_error());
    }
    TCase *tests = tcase_create("compiler");
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(tests, the_module_compiles_with_every_entry_point, 0,
                        ARRAY_LENGTH(ARCHITECTURES));
    tcase_add_test(tests, an_unknown_gpu_gets_ptx_without_fusion);
    tcase_add_test(tests, an_error_gives_its_line);
    Suite *suite = suite_create("compiler");
    suite_add_tcase(suite, tests);
    return suite;
}
