/* Every kernel of near-Clifford sampling in few launches, for compute-sanitizer. */
#include "disguise.h"
#include "exhibits.h"
#include "trial.h"

static void visit(prism_context *context, char *text, prism_compile_options options, uint64_t count,
                  bool every_form) {
    prism_sampler *sampler = compiled(context, text, options);
    const prism_shots shots = {count, 4001, .seed = count};
    const golden truth = plain_shots(text, options, shots);
    assert_sampled(&truth, sampler, shots, PRISM_SHOT_MAJOR);
    assert_counted(&truth, sampler, shots, 4);
    if (every_form) {
        assert_left_on_device(&truth, context, sampler, shots, PRISM_OUTPUT_MAJOR);
        assert_counted(&truth, sampler, shots, 1);
    }
    free(truth.rows);
    prism_sampler_destroy(sampler);
    free(text);
}

START_TEST(tour) {
    static const uint32_t WIDTHS[] = {3, 7, 10, 14, 17};
    prism_context *context = test_context(NULL, 0);
    prism_compile_options options = {.record = PRISM_SAMPLE_DETECTORS};
    for (size_t i = 0; i < ARRAY_LENGTH(WIDTHS); i++) {
        visit(context, wide_circuit(WIDTHS[i], i), options, 2 + (1024 >> WIDTHS[i]), false);
    }
    visit(context, checking_circuit(2, 3, 0.02), options, 300, true);
    for (unsigned words = 2; words <= 5; words++) {
        visit(context, checking_circuit(2, 32 * words - 20, 0.001), options, 100, words == 5);
    }
    /* So many rotations that not even their phases fit in shared memory. */
    visit(context, disguised("H 0\nT 0\nMX 0\n", (disguise){.rotations = 15000}, 0), options, 2,
          false);
    options.exact_faults = true;
    options.faults = 2;
    visit(context, checking_circuit(2, 3, 0.02), options, 100, false);
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("dense tour", (const TTest *[]){tour, NULL});
}
