/* Published circuits from the folder that PRISM_CORPUS names, against their known rates. */
#include "backends/sampler/judge.h"
#include "trial.h"

#include <math.h>

static const char *corpus;

static prism_tally count_shots(const char *name, bool postselect, uint64_t shots) {
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/circuits/near_clifford/%s.stim", corpus, name);
    prism_context *context = device_context();
    prism_circuit *circuit = NULL;
    prism_sampler *sampler = NULL;
    ASSERT_OK(prism_circuit_read_file(path, &circuit));
    ASSERT_OK(prism_sampler_compile(
        context, circuit, &(prism_compile_options){.record = PRISM_SAMPLE_DETECTORS}, &sampler));
    const size_t bytes = prism_circuit_num_detectors(circuit) / 8 + 1;
    uint8_t *mask = memset(zeroed(bytes, 1), 0xff, bytes);
    const prism_count_options options = {postselect ? mask : NULL, .one_observable = true};
    prism_tally tally;
    ASSERT_OK(prism_sampler_count(sampler, &(prism_shots){shots, .seed = 1}, &options, &tally));
    ck_assert_uint_eq(tally.shots, shots);
    free(mask);
    prism_sampler_destroy(sampler);
    prism_circuit_destroy(circuit);
    prism_context_release(context);
    return tally;
}

/* Whether some rate within `doubt` of the known one fits. */
static bool fits(uint64_t events, uint64_t trials, double rate, double doubt) {
    const double seen = (double)events / (double)trials;
    return rate_fits((double)events, (double)trials, fmin(fmax(seen, rate - doubt), rate + doubt));
}

#define ASSERT_RATE(events, trials, rate, doubt)                                                   \
    ck_assert_msg(fits(events, trials, rate, doubt), "%zu of %zu is no rate of %g",                \
                  (size_t)(events), (size_t)(trials), rate)

START_TEST(cultivation_at_distance_3) {
    const prism_tally tally =
        count_shots("msc_d3_inject_cultivate_p1e-3", true, by_device(100000000, 50000, 2000000000));
    ASSERT_RATE(tally.discarded, tally.shots, 0.313215, 5e-7);
    ASSERT_RATE(tally.logical_errors, tally.accepted, 8.983e-7, 5e-11);
}
END_TEST

START_TEST(cultivation_at_distance_5) {
    const prism_tally tally =
        count_shots("msc_d5_inject_cultivate_p1e-3", true, by_device(30000000, 20000, 2000000000));
    ASSERT_RATE(tally.discarded, tally.shots, 0.85604, 1e-5);
    ASSERT_RATE(tally.logical_errors, tally.accepted, 3.1e-9, 5e-10);
}
END_TEST

/* The observable is random without noise, so the reference may turn it over. */
START_TEST(distillation) {
    const prism_tally tally =
        count_shots("distillation", false, by_device(4000000, 20000, 100000000));
    const uint64_t others = tally.shots - tally.logical_errors;
    ASSERT_RATE(others < tally.logical_errors ? others : tally.logical_errors, tally.shots, 0.4578,
                1e-4);
}
END_TEST

START_TEST(coherent_errors) {
    const prism_tally tally = count_shots("coherent_surface_d3_r3_p1e-3_rz0p02", false,
                                          by_device(2000000, 10000, 100000000));
    ASSERT_RATE(tally.logical_errors, tally.shots, 0.00598, 1e-5);
}
END_TEST

Suite *test_suite(void) {
    corpus = getenv("PRISM_CORPUS");
    if (!corpus || !*corpus) {
        test_skip("PRISM_CORPUS is not set");
    }
    return suite_of("dense corpus",
                    (const TTest *[]){cultivation_at_distance_3, cultivation_at_distance_5,
                                      distillation, coherent_errors, NULL});
}
