/* A shot is the same on every device, however it is asked for, and counts are those of the shots.
 */
#include "golden.h"
#include "specimens.h"

static const char *const THREADS[] = {"1", "2", "5"};

static uint64_t shots_for(prism_sampler *sampler) {
    const uint64_t bits = test_on_standin() ? 1 << 20 : 1 << 24;
    return 77 + bits / (prism_sampler_get_info(sampler)->num_outputs + 100);
}

START_TEST(specimens_by_every_route) {
    const uint64_t starts[] = {0, (UINT64_C(1) << 32) - 50, (UINT64_C(1) << 40) + 4001};
    const unsigned attempts = 3;
    prism_context *plain = plain_context(), *contexts[ARRAY_LENGTH(THREADS)];
    for (size_t i = 0; i < ARRAY_LENGTH(THREADS); i++) {
        contexts[i] = test_context(&(prism_setting){"PRISM_THREADS", THREADS[i]}, 1);
    }
    for (specimen which = 0; which < SPECIMEN_COUNT; which++) {
        prism_sampler *reference = specimen_compile(which, plain);
        for (unsigned round = 0; round < ARRAY_LENGTH(THREADS); round++) {
            uint64_t seed = 10 * which + round;
            const golden truth = golden_create(
                reference, (prism_shots){shots_for(reference), starts[(round + which) % 3],
                                         .seed = test_random(&seed)});
            prism_sampler *sampler = specimen_compile(which, contexts[round]);
            for (unsigned i = 0; i < attempts; i++) {
                const prism_shots part = draw_part(&truth, &seed, i);
                check_every_route(&truth, contexts[round], sampler, part, round * attempts + i);
            }
            prism_sampler_destroy(sampler);
            free(truth.rows);
        }
        prism_sampler_destroy(reference);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(THREADS); i++) {
        prism_context_release(contexts[i]);
    }
    prism_context_release(plain);
}
END_TEST

static void check_matrix(prism_context *plain, prism_context *context, matrix_recipe shape,
                         uint64_t shots, unsigned attempts) {
    uint64_t seed = shape.outputs;
    prism_parity_matrix matrix = random_matrix_of(shape, seed);
    prism_sampler *reference = matrix_compile(plain, &matrix),
                  *sampler = matrix_compile(context, &matrix);
    const golden truth =
        golden_create(reference, (prism_shots){shots, shape.outputs, .seed = seed});
    for (unsigned i = 0; i < attempts; i++) {
        check_every_route(&truth, context, sampler, draw_part(&truth, &seed, i), shape.outputs + i);
    }
    free(truth.rows);
    prism_sampler_destroy(sampler);
    prism_sampler_destroy(reference);
    matrix_free(&matrix);
}

/* Widths around the ends of bytes and words. Outcomes repeat, since there is about a fault a shot.
 */
START_TEST(every_width) {
    static const uint32_t WIDTHS[] = {1,  2,  7,  8,   9,   16,  17,  31,  32,  33,  63,
                                      64, 65, 96, 127, 128, 129, 257, 511, 512, 513, 650};
    prism_context *plain = plain_context(), *context = test_context(NULL, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(WIDTHS); i++) {
        const uint32_t width = WIDTHS[i];
        const matrix_recipe shape = {width, 2 * (size_t)width, 4, width, 0.7 / width, 1.0 / width};
        check_matrix(plain, context, shape, test_on_standin() ? 700 : 9000,
                     test_on_standin() ? 2 : 6);
    }
    prism_context_release(context);
    prism_context_release(plain);
}
END_TEST

/* Enough for several chunks of the library's own size, and for histograms that must grow. */
START_TEST(many_shots) {
    const uint64_t shots = test_on_standin() ? 20001 : test_on_real_gpu() ? 3000001 : 500001;
    prism_context *plain = plain_context(), *context = test_context(NULL, 0);
    check_matrix(plain, context, (matrix_recipe){10, 30, 3, 10, 0.05, 0.2}, shots, 1);
    check_matrix(plain, context, (matrix_recipe){71, 100, 3, 71, 0.02, 0.4}, shots, 1);
    prism_context_release(context);
    prism_context_release(plain);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("sampler golden",
                    (const TTest *[]){specimens_by_every_route, every_width, many_shots, NULL});
}
