/* A shot with rotations or exact faults is the same on every device, however it is asked for and
 * whatever the sampler has seen before, and counts are those of the shots. */
#include "disguise.h"
#include "exhibits.h"
#include "trial.h"

#include <stdio.h>

static const char *const THREADS[] = {"1", "2", "5"};

typedef struct bench {
    prism_context *contexts[ARRAY_LENGTH(THREADS)];
    unsigned turn; /* picks the threads, the first shot, the layout and the postselection */
} bench;

static bench bench_create(void) {
    bench self = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(THREADS); i++) {
        self.contexts[i] = test_on_real_gpu()
                               ? device_context()
                               : test_context(&(prism_setting){"PRISM_THREADS", THREADS[i]}, 1);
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
    compare_routes(self, text, options, shots, 2);
    free(text);
}

START_TEST(random_circuits) {
    static const uint32_t BLANKS[] = {0, 0, 0, 60, 120, 180, 300};
    bench all = bench_create();
    for (uint64_t seed = 0; seed < by_device(210, 42, 42); seed++) {
        const bool exact_faults = seed % 4 == 3;
        const circuit_family family = seed % 8 == 7 ? FAMILY_CLIFFORD : FAMILY_ANY;
        trial *subject = trial_create(random_circuit(seed, family, 9), seed, exact_faults);
        prism_compile_options options = trial_options(subject, draw_below(&(uint64_t){seed}, 3));
        options.reference_kind = draw_below(&(uint64_t){seed}, 2);
        const disguise style = {.blanks = BLANKS[seed % ARRAY_LENGTH(BLANKS)]};
        compare_and_free(&all, disguised(subject->text, style, seed), options,
                         by_device(700, 150, 3000));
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

/* A program with no values may share out its shots in more ways. */
static void remove_expectations(char *text) {
    for (char *line = text; (line = strstr(line, "EXP_VAL"));) {
        const char *next = strchr(line, '\n') + 1;
        memmove(line, next, strlen(next) + 1);
    }
}

START_TEST(every_active_width) {
    bench all = bench_create();
    for (uint32_t width = 0; width <= by_device(17, 17, 20); width++) {
        const uint64_t shots = 1 + (by_device(8192, 1024, 16384) >> (width < 3 ? 3 : width));
        char *text = wide_circuit(width, 100 + width);
        compare_routes(&all, text, EVERYTHING, shots, 1);
        remove_expectations(text);
        compare_routes(&all, text, EVERYTHING, 2 * shots, 1);
        free(text);
    }
    bench_destroy(&all);
}
END_TEST

/* Weak turns of a row of qubits, and a detector on each, round after round. */
static char *drifting_circuit(uint32_t width, unsigned rounds) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    for (unsigned round = 0; round < rounds; round++) {
        for (uint32_t q = 0; q < width; q++) {
            (void)fprintf(out, "R_X(0.07) %u\nDEPOLARIZE1(0.003) %u\n", q, q);
        }
        for (uint32_t q = 0; q < width; q++) {
            (void)fprintf(out, "R_PAULI(0.05) Y%u*Z%u*X%u\n", q, (q + 1) % width, (q + 3) % width);
        }
        (void)fprintf(out, "EXP_VAL Z0\n"); /* which keeps the whole row active */
        for (uint32_t q = 0; q < width; q++) {
            (void)fprintf(out, "MR %u\nDETECTOR rec[-1]\n", q);
        }
    }
    (void)fprintf(out, "OBSERVABLE_INCLUDE(0) rec[-1]\n");
    ck_assert_int_eq(fclose(out), 0);
    return text;
}

/* A postselected count stops such runs early, and its cache then holds unfinished paths. */
START_TEST(runs_that_stop_early) {
    static const struct {
        uint32_t width, rounds, shots;
    } SHAPES[] = {{5, 30, 3000}, {8, 4, 3000}, {11, 1, 1000}, {14, 1, 60}, {17, 1, 12}};
    bench all = bench_create();
    for (size_t i = 0; i < ARRAY_LENGTH(SHAPES); i++) {
        char *text = drifting_circuit(SHAPES[i].width, SHAPES[i].rounds);
        compare_routes(&all, text, DETECTORS, 2 + SHAPES[i].shots / by_device(2, 30, 1), 1);
        free(text);
    }
    bench_destroy(&all);
}
END_TEST

/* Chances of just 1/2 bring a path's interval to within rounding of every power of two. */
START_TEST(even_chances) {
    bench all = bench_create();
    compare_routes(&all, "REPEAT 40 {\nR_X(0.3) 0\nR_Y(0.2) 0\nR_X(-0.8308534204607488) 0\nMR 0\n}",
                   EVERYTHING, by_device(500, 100, 500), 1);
    bench_destroy(&all);
}
END_TEST

START_TEST(long_paths_and_long_rows) {
    bench all = bench_create();
    compare_and_free(&all, branching_circuit(25, 0), EVERYTHING, by_device(2000, 70, 4000));
    compare_and_free(&all, branching_circuit(200, 0), DETECTORS, by_device(100, 6, 300));
    compare_and_free(&all, branching_circuit(200, 0.01), EVERYTHING, by_device(100, 6, 300));
    compare_and_free(&all, coherent_circuit(4, 4), DETECTORS, by_device(3000, 200, 6000));
    compare_and_free(&all, long_circuit(700), EVERYTHING, by_device(100, 10, 300));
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

/* Under postselection, a count screens its shots as they are drawn, unless it needs marginals. The
 * screen keeps few shots of some circuits and nearly all of others. */
START_TEST(screening_changes_no_count) {
    prism_context *context = device_context();
    const prism_shots shots = {by_device(1500001, 20001, 100000001), 4001, .seed = 1};
    for (unsigned i = 0; i < 4; i++) {
        char *text = checking_circuit(2, 1 + 30 * (i / 2), i == 1 ? 0.2 : 0.002);
        prism_sampler *sampler = compiled(context, text, DETECTORS);
        uint8_t mask[16];
        memset(mask, i % 2 ? 0x01 : 0xff, sizeof mask);
        uint64_t detector_ones[8 * sizeof mask], ones[2][2];
        prism_tally tallies[2];
        for (size_t j = 0; j < 2; j++) {
            const prism_count_options options = {mask, .detector_ones = j ? detector_ones : NULL,
                                                 .observable_ones = ones[j]};
            ASSERT_OK(prism_sampler_count(sampler, &shots, &options, &tallies[j]));
        }
        ck_assert_mem_eq(&tallies[0], &tallies[1], sizeof tallies[0]);
        ck_assert_mem_eq(ones[0], ones[1], sizeof ones[0]);
        ck_assert(tallies[0].discarded > 0 && tallies[0].logical_errors > 0);
        prism_sampler_destroy(sampler);
        free(text);
    }
    prism_context_release(context);
}
END_TEST

/* With no branch, the rotations change no output. */
START_TEST(long_rows_with_no_branch) {
    bench all = bench_create();
    const char *text = "H 0\nT 0\nDEPOLARIZE2(0.1) 0 1\nEXP_VAL X0\nM 1\nDETECTOR rec[-1]\n"
                       "MX 1\nOBSERVABLE_INCLUDE(0) rec[-1]\n";
    compare_and_free(&all, disguised(text, (disguise){.blanks = 300}, 0), EVERYTHING, 500);
    bench_destroy(&all);
}
END_TEST

/* The GPU has room for the amplitudes of only a few of the shots at once. */
START_TEST(wide_states_within_a_memory_budget) {
    char *text = wide_circuit(14, 1);
    const golden truth = plain_shots(text, EVERYTHING, (prism_shots){.shots = 24});
    prism_context *context = test_context(&(prism_setting){"PRISM_GPU_MAX_MEMORY", "4000000"}, 1);
    prism_sampler *sampler = compiled(context, text, EVERYTHING);
    assert_sampled(&truth, sampler, truth.range, PRISM_SHOT_MAJOR);
    prism_sampler_destroy(sampler);
    prism_context_release(context);
    free(truth.rows);
    free(text);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("dense golden",
                    (const TTest *[]){random_circuits, postselected_checks, every_active_width,
                                      runs_that_stop_early, even_chances, long_paths_and_long_rows,
                                      many_shots, screening_changes_no_count,
                                      long_rows_with_no_branch, wide_states_within_a_memory_budget,
                                      NULL});
}
