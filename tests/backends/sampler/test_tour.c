/* Every sampler kernel and fault path in few launches, for compute-sanitizer. */
#include "golden.h"
#include "specimens.h"

START_TEST(tour) {
    static const specimen STOPS[] = {SPECIMEN_EVERY_MOVE, SPECIMEN_MEMORY_RECORDS, SPECIMEN_FOLDED,
                                     SPECIMEN_TOO_WIDE};
    prism_context *plain = plain_context(), *context = test_context(NULL, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(STOPS); i++) {
        prism_sampler *reference = specimen_compile(STOPS[i], plain);
        prism_sampler *sampler = specimen_compile(STOPS[i], context);
        const bool wide = STOPS[i] == SPECIMEN_TOO_WIDE;
        const prism_shots shots = {wide ? 40 : 300, wide ? 0 : 4001, .seed = i};
        const golden truth = golden_create(reference, shots);
        assert_sampled(&truth, sampler, shots, PRISM_SHOT_MAJOR);
        assert_left_on_device(&truth, context, sampler, shots, PRISM_OUTPUT_MAJOR);
        assert_counted(&truth, sampler, shots, 1);
        if (!wide) {
            assert_histogram(&truth, sampler, shots);
        }
        free(truth.rows);
        prism_sampler_destroy(sampler);
        prism_sampler_destroy(reference);
    }
    prism_context_release(context);
    prism_context_release(plain);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("sampler tour", (const TTest *[]){tour, NULL});
}
