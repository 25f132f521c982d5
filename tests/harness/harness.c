#include "harness/harness.h"

#include "context/routing.h"
#include "context/settings.h"
#include "support/memory.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_SKIP = 77 };

typedef enum device_kind { CPU, STANDIN, REAL_GPU } device_kind;

typedef struct test_device {
    const char *name;
    device_kind kind;
    cpu_isa least_isa;
    prism_setting setting;
} test_device;

static const test_device DEVICES[] = {
    {"cpu", CPU, CPU_ISA_BASELINE, {"PRISM_CPU_ISA", "auto"}},
    {"baseline", CPU, CPU_ISA_BASELINE, {"PRISM_CPU_ISA", "baseline"}},
    {"avx2", CPU, CPU_ISA_AVX2, {"PRISM_CPU_ISA", "avx2"}},
    {"avx512", CPU, CPU_ISA_AVX512, {"PRISM_CPU_ISA", "avx512"}},
    {"standin", STANDIN, CPU_ISA_BASELINE, {"PRISM_GPU_TENSOR_CORES", "auto"}},
    {"standin-fma", STANDIN, CPU_ISA_BASELINE, {"PRISM_GPU_TENSOR_CORES", "off"}},
    {"gpu", REAL_GPU, CPU_ISA_BASELINE, {"PRISM_GPU_TENSOR_CORES", "auto"}},
    {"gpu-fma", REAL_GPU, CPU_ISA_BASELINE, {"PRISM_GPU_TENSOR_CORES", "off"}},
};

static const test_device *device;

prism_context *test_context(const prism_setting *extra, size_t count) {
    prism_context *context = NULL;
    ASSERT_OK(prism_context_create(extra, count, &context));
    return context;
}

bool test_on_standin(void) {
    return device->kind == STANDIN;
}

bool test_on_real_gpu(void) {
    return device->kind == REAL_GPU;
}

standin_state *test_standin(void) {
    void *library = dlopen(STANDIN_LIBRARY, RTLD_NOW);
    ck_assert_msg(library != NULL, "%s", dlerror());
    return dlsym(library, "standin");
}

_Noreturn void test_skip(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(EXIT_SKIP);
}

uint64_t test_random(uint64_t *seed) {
    uint64_t z = *seed += 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31);
}

double test_uniform(uint64_t *seed) {
    return (double)(test_random(seed) >> 11) * 0x1p-53;
}

static void set_environment(void) {
    /* The user's choice of GPU and of CUDA libraries stands. Nothing else of theirs does. */
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        const bool is_library = id == SETTING_DRIVER_LIBRARY || id == SETTING_NVRTC_LIBRARY ||
                                id == SETTING_CURAND_LIBRARY;
        if (is_library && test_on_standin()) {
            (void)setenv(setting_name(id), STANDIN_LIBRARY, 1);
        } else if (!is_library && !(id == SETTING_DEVICE && test_on_real_gpu())) {
            (void)unsetenv(setting_name(id));
        }
    }
    (void)setenv(setting_name(SETTING_MODE), device->kind == CPU ? "off" : "force", 1);
    (void)setenv(setting_name(SETTING_CACHE_DIR), TEST_CACHE_DIR, 1);
    (void)setenv(device->setting.name, device->setting.value, 1);
    /* libcheck's own limit of 4 s is too short for a busy machine under the sanitizers. */
    (void)setenv("CK_DEFAULT_TIMEOUT", "300", 0);
}

/* In a child, because the tests are forked from this process and could not use CUDA after it. */
static bool gpu_is_usable(void) {
    const pid_t child = fork();
    if (child == 0) {
        prism_context *context = NULL;
        const bool usable = prism_context_create(NULL, 0, &context) == PRISM_OK &&
                            prism_context_start_gpu(context) == PRISM_OK;
        if (!usable) {
            (void)fprintf(stderr, "%s\n", prism_last_error());
        }
        _exit(usable ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* In a child, for the same reason. */
bool test_is_too_large(test_fit_query *fits, uint32_t num_qubits) {
    const pid_t child = fork();
    if (child == 0) {
        prism_context *context = NULL;
        bool answer = false;
        _exit(prism_context_create(NULL, 0, &context) == PRISM_OK &&
              fits(context, num_qubits, &answer) == PRISM_OK && !answer);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 1;
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "cpu";
    for (size_t i = 0; i < ARRAY_LENGTH(DEVICES); i++) {
        if (strcmp(name, DEVICES[i].name) == 0) {
            device = &DEVICES[i];
        }
    }
    if (!device) {
        (void)fprintf(stderr, "there is no test device named %s\n", name);
        return EXIT_FAILURE;
    }
    set_environment();
    if (cpu_best_isa() < device->least_isa) {
        test_skip("this CPU lacks the instruction set");
    }
    if (test_on_real_gpu() && !gpu_is_usable()) {
        const char *required = getenv("PRISM_REQUIRE_GPU");
        if (required && *required) {
            (void)fprintf(stderr, "PRISM_REQUIRE_GPU is set, and no GPU is usable\n");
            return EXIT_FAILURE;
        }
        test_skip("no GPU is usable");
    }
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
