/* Circuits and matrices that are large enough for relays, segments and folded loops. */
#include "judge.h"
#include "specimens.h"

static uint64_t scaled(uint64_t circuits) {
    return test_on_standin() ? (circuits + 1) / 2 : circuits;
}

static void judge_and_destroy(script *source, prism_context *context, uint64_t shots,
                              uint64_t seed) {
    const prism_shots range = {test_on_standin() && shots > 1000 ? 1000 : shots, .seed = seed};
    judge_script(source, context, PRISM_SAMPLE_MEASUREMENTS, PRISM_REFERENCE_NOISELESS, range);
    judge_script(source, context, PRISM_SAMPLE_DETECTORS, seed % 3, range);
    script_destroy(source);
}

/* About `faults` of `moves` moves go wrong in a shot, so that parities stay far from fair. */
static recipe quiet_recipe(uint64_t seed, uint32_t qubits, double moves, double faults) {
    recipe style = any_moves(seed, qubits);
    style.classical = seed % 2;
    style.reach = seed % 3 ? 20 : 3000;
    style.strong = 4 / moves;
    style.faint = 6 * faults / moves;
    style.weights[MOVE_CORRELATED] = 1;
    return style;
}

START_TEST(long_random_circuits) {
    prism_context *context = test_context(NULL, 0);
    for (uint64_t seed = 0; seed < scaled(12); seed++) {
        const size_t moves = test_on_standin() ? 5000 : 1000 * (1 + seed);
        recipe style = quiet_recipe(seed, 3 + draw_below(&(uint64_t){seed}, 60), (double)moves, 2);
        style.weights[MOVE_RESET] = seed % 4 < 2 ? 0 : 4;
        script *source = script_create(style.qubits);
        add_moves(source, &style, moves);
        judge_and_destroy(source, context, 1 << 14, seed);
    }
    prism_context_release(context);
}
END_TEST

/* A fault in the middle flips half of all outputs. */
START_TEST(deep_circuits_and_their_inverses) {
    static const uint32_t WIDTHS[] = {40, 13, 14, 31, 64, 150, 40, 100};
    prism_context *context = test_context(NULL, 0);
    for (uint64_t seed = 0; seed < scaled(ARRAY_LENGTH(WIDTHS)); seed++) {
        recipe style = {seed,          WIDTHS[seed],   {[MOVE_CHANNEL] = 6, 1, 1},
                        .reach = 1,    .certain = 0.1, .strong = seed < 6 ? 0 : 0.01,
                        .faint = 0.004};
        script *source = script_create(style.qubits);
        add_echo(source, &style, 30, 8);
        add_readout(source, &style);
        judge_and_destroy(source, context, 1 << 16, seed);
    }
    prism_context_release(context);
}
END_TEST

START_TEST(memories) {
    static const double NOISE[] = {1e-3, 1e-4, 0.02, 0.2, 0.5, 0.9375, 1};
    prism_context *context = test_context(NULL, 0);
    for (uint64_t seed = 0; seed < scaled(ARRAY_LENGTH(NOISE)); seed++) {
        judge_and_destroy(memory_script(9, 140, NOISE[seed], seed % 2), context, 1 << 15, seed);
    }
    prism_context_release(context);
}
END_TEST

/* Lookbacks from after the loops reach into them, and to before them. */
START_TEST(noisy_folded_loops) {
    prism_context *context = test_context(NULL, 0);
    for (uint64_t seed = 0; seed < scaled(16); seed++) {
        const uint64_t outer = 2 + seed % 5, inner = seed % 4 ? 30 : 2, moves = 40;
        recipe style = quiet_recipe(seed, 3 + seed, (double)(outer * inner * moves), 1);
        style.strong = 0.01;
        judge_and_destroy(folded_script(&style, outer, inner, moves), context, 1 << 14, seed);
    }
    prism_context_release(context);
}
END_TEST

/* Loops that are long in earnest. Every error is certain, so every bit or parity is known. */
START_TEST(long_loops_of_certain_errors) {
    prism_context *context = test_context(NULL, 0);
    for (uint64_t seed = 1; seed <= scaled(4); seed++) {
        recipe style = any_moves(seed, 6);
        style.certain = 1;
        style.classical = seed % 2;
        style.weights[MOVE_GATE] = 40;
        const uint64_t outer = test_on_standin() ? 3 : seed % 4 < 2 ? 101 : 1;
        const uint64_t inner = outer > 1 ? 203 : 20011;
        judge_and_destroy(folded_script(&style, outer, inner, 60), context, 70, seed);
    }
    prism_context_release(context);
}
END_TEST

START_TEST(matrices) {
    static const matrix_recipe SHAPES[] = {
        {3000, 2500, 6, 3000, 0.01, 0.05},   {1, 5, 1, 1, 0.1, 0},
        {31, 20, 3, 31, 0.05, 0.3},          {33, 2000, 30, 33, 5e-4, 0},
        {1023, 900, 4, 30, 0.05, 0.2},       {1025, 5000, 3, 10, 0.02, 0},
        {2049, 300, 200, 2049, 0.003, 0},    {9000, 6000, 3, 9000, 1, 0.5},
        {120001, 400, 40, 120001, 0.1, 0.2},
    };
    prism_context *context = test_context(NULL, 0);
    for (uint64_t seed = 0; seed < scaled(ARRAY_LENGTH(SHAPES)); seed++) {
        prism_parity_matrix matrix = random_matrix_of(SHAPES[seed], seed);
        prism_sampler *sampler = matrix_compile(context, &matrix);
        prediction expected = predict_matrix(&matrix);
        const uint64_t bits = test_on_standin() ? 1 << 21 : 1 << 26;
        judge_parities(sampler, &expected,
                       (prism_shots){bits / (matrix.num_outputs + 100), .seed = seed}, "a matrix");
        prediction_free(&expected);
        prism_sampler_destroy(sampler);
        matrix_free(&matrix);
    }
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("sampler large",
                    (const TTest *[]){long_random_circuits, deep_circuits_and_their_inverses,
                                      memories, noisy_folded_loops, long_loops_of_certain_errors,
                                      matrices, NULL});
}
