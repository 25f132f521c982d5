/* A shot with rotations or exact faults is the same on every device, however it is asked for and
 * whatever the sampler has seen before, and counts are those of the shots. */
#include "exhibits.h"
#include "trial.h"

static const char *const THREADS[] = {"1", "2", "5"};

typedef struct bench {
    prism_context *contexts[ARRAY_LENGTH(THREADS)];
    unsigned turn; /* picks the threads, the first shot, the layout and the postselection */
} bench;

static bench bench_create(void) {
    bench self = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(THREADS); i++) {
        self.contexts[i] = test_context(&(prism_setting){"PRISM_THREADS", THREADS[i]}, 1);
    }
    return self;
}

static void bench_destroy(bench *self) {
    for (size_t i = 0; i < ARRAY_LENGTH(THREADS); i++) {
        prism_context_release(self->contexts[i]);
    }
}

/* Expectations round differently on each device, and all else must be as on one plain core. */
static golden shots_of_device(const bench *self, const char *text, prism_compile_options options,
                              prism_shots range) {
    const golden plain = plain_shots(text, options, range);
    prism_sampler *sampler = compiled(self->contexts[0], text, options);
    const golden own = golden_create(sampler, range);
    assert_equal_shots(&plain, &own);
    prism_sampler_destroy(sampler);
    free(plain.rows);
    return own;
}

/* The sampler is cold for a count of some shots, and then ever warmer, also from another seed. */
static void compare_routes(bench *self, const char *text, prism_compile_options options,
                           uint64_t shots, unsigned attempts) {
    const uint64_t starts[] = {0, (UINT64_C(1) << 32) - 50, 77, (UINT64_C(1) << 40) + 4001};
    const unsigned turn = self->turn++;
    uint64_t seed = turn;
    prism_context *context = self->contexts[turn % ARRAY_LENGTH(THREADS)];
    prism_sampler *sampler = compiled(context, text, options);
    const prism_shots range = {shots, starts[turn % ARRAY_LENGTH(starts)],
                               .seed = test_random(&seed)};
    const golden truth = shots_of_device(self, text, options, range);
    assert_counted(&truth, sampler, draw_part(&truth, &seed, turn % 2), 4 + turn / 2 % 2);
    MUST(prism_sampler_count(sampler, &(prism_shots){.shots = shots}, NULL, &(prism_tally){0}));
    for (unsigned i = 0; i < attempts; i++) {
        prism_shots part = draw_part(&truth, &seed, i);
        part.skip_expectations = i > 0 && draw_below(&seed, 3) == 0;
        const unsigned variant = draw_below(&seed, COUNT_VARIANTS);
        check_every_route(&truth, context, sampler, part, variant);
        assert_counted(&truth, sampler, part, 4 + i % 2);
        assert_accepted(&truth, sampler, part, variant + 1);
    }
    free(truth.rows);
    prism_sampler_destroy(sampler);
}

static const prism_compile_options DETECTORS = {.record = PRISM_SAMPLE_DETECTORS};
static const prism_compile_options EVERYTHING = {.record = PRISM_SAMPLE_EVERYTHING};

static void compare_and_free(bench *self, char *text, prism_compile_options options,
                             uint64_t shots) {
    compare_routes(self, text, options, shots, (unsigned)by_device(3, 2, 2));
    free(text);
}

START_TEST(random_circuits) {
    bench all = bench_create();
    for (uint64_t seed = 0; seed < by_device(100, 16, 30); seed++) {
        const bool exact_faults = seed % 4 == 3;
        const circuit_family family = seed % 8 == 7 ? FAMILY_CLIFFORD : FAMILY_ANY;
        trial *subject = trial_create(random_circuit(seed, family, 9), seed, exact_faults);
        prism_compile_options options = trial_options(subject, draw_below(&(uint64_t){seed}, 3));
        options.reference_kind = draw_below(&(uint64_t){seed}, 2);
        compare_routes(&all, subject->text, options, by_device(1500, 200, 3000), 2);
        trial_destroy(subject);
    }
    bench_destroy(&all);
}
END_TEST

/* Rows of one word, of a few, and of thousands of detectors. */
START_TEST(postselected_checks) {
    static const struct {
        unsigned rounds, checks;
        double noise;
    } SHAPES[] = {{2, 1, 0.02}, {3, 19, 0.004}, {4, 40, 0.002}, {40, 7, 0.001}, {2, 1500, 0.0001}};
    bench all = bench_create();
    for (size_t i = 0; i < ARRAY_LENGTH(SHAPES); i++) {
        const uint64_t shots =
            77 + by_device(1 << 21, 1 << 16, 1 << 22) / (100 + SHAPES[i].rounds * SHAPES[i].checks);
        const prism_compile_options faulty = {
            .record = PRISM_SAMPLE_DETECTORS, .exact_faults = true, .faults = 1 + i % 3};
        char *text = checking_circuit(SHAPES[i].rounds, SHAPES[i].checks, SHAPES[i].noise);
        compare_routes(&all, text, i % 2 ? EVERYTHING : DETECTORS, shots, 2);
        compare_routes(&all, text, faulty, shots / 2, 2);
        free(text);
    }
    bench_destroy(&all);
}
END_TEST

START_TEST(every_active_width) {
    bench all = bench_create();
    for (uint32_t width = 0; width <= by_device(15, 14, 16); width++) {
        const uint64_t shots = 1 + (by_device(8192, 1024, 16384) >> (width < 3 ? 3 : width));
        char *text = wide_circuit(width, 100 + width);
        compare_routes(&all, text, EVERYTHING, shots, 1);
        free(text);
    }
    bench_destroy(&all);
}
END_TEST

START_TEST(long_paths_and_long_rows) {
    bench all = bench_create();
    compare_and_free(&all, branching_circuit(25, 0), EVERYTHING, by_device(2000, 100, 4000));
    compare_and_free(&all, branching_circuit(200, 0), DETECTORS, by_device(300, 40, 600));
    compare_and_free(&all, branching_circuit(200, 0.01), EVERYTHING, by_device(300, 40, 600));
    compare_and_free(&all, coherent_circuit(4, 4), DETECTORS, by_device(3000, 200, 6000));
    compare_and_free(&all, long_circuit(700), EVERYTHING, by_device(300, 70, 600));
    bench_destroy(&all);
}
END_TEST

/* Enough for several chunks of the library's own size, and for many signatures to recur. */
START_TEST(many_shots) {
    bench all = bench_create();
    char *text = checking_circuit(5, 2, 0.02);
    compare_routes(&all, text, DETECTORS, by_device(200001, 10001, 1000001), 1);
    free(text);
    bench_destroy(&all);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("dense golden",
                    (const TTest *[]){random_circuits, postselected_checks, every_active_width,
                                      long_paths_and_long_rows, many_shots, NULL});
}
