/* Every sampler kernel and fault path in few launches, for compute-sanitizer. */
#include "golden.h"
#include "row_checks.h"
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

START_TEST(tour_of_rows) {
    uint64_t seed = 1;
    uint64_t tallies[SCREEN_TALLIES] = {0};
    for (uint32_t words = 1; words <= NARROW_ROW_WORDS; words++) {
        /* The widest rows' tables do not fit in shared memory. */
        const uint32_t flips = words == NARROW_ROW_WORDS ? 9000 : 200;
        row_rig rig = rig_create((row_recipe){words, flips, .faults = 1, .rare_choices = 9,
                                              .likely_sources = 2, .fair_bits = 1},
                                 words);
        assert_rows_drawn(&rig, 4001, 3000);
        assert_rows_screened(&rig, 4001, 3000, 100, &seed, tallies);
        for (int form = FORM_SHOT_MAJOR; form <= FORM_TALLY; form++) {
            assert_rows_emitted(&rig, (sample_form)form, 5U << 2 * words, 1100, &seed);
        }
        rig_destroy(&rig);
    }
}
END_TEST

Suite *test_suite(void) {
    return suite_of("sampler tour", (const TTest *[]){tour, tour_of_rows, NULL});
}
