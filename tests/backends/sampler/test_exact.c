/* Small random circuits over every instruction, against their exact distributions. */
#include "judge.h"
#include "random_script.h"

static uint64_t scaled(uint64_t circuits) {
    return test_on_standin() ? circuits / 8 : circuits;
}

/* Measurements and detectors, under the kind of reference that the seed picks. */
static void judge_and_destroy(script *source, prism_context *context, const recipe *style,
                              uint64_t seed) {
    const prism_shots shots = {test_on_standin() ? 4096 : 1 << 17, .seed = seed};
    /* A Pauli target has a flip, but no raw value. */
    const prism_reference_kind kind =
        style->pauli_observables ? PRISM_REFERENCE_NOISELESS : seed % 3;
    judge_script(source, context, PRISM_SAMPLE_MEASUREMENTS, (seed / 3) % 3, shots);
    judge_script(source, context, PRISM_SAMPLE_DETECTORS, kind, shots);
    script_destroy(source);
}

static recipe small_recipe(uint64_t seed) {
    recipe style = any_moves(seed, 2 + seed % 5 / 2);
    style.pauli_observables = seed % 4 == 0;
    style.classical = seed % 7 == 0;
    style.crossing_chains = true;
    return style;
}

START_TEST(every_instruction) {
    prism_context *context = test_context(NULL, 0);
    for (uint64_t seed = 0; seed < scaled(600); seed++) {
        recipe style = small_recipe(seed);
        script *source = script_create(style.qubits);
        while (source->counts.records < 2 + seed % 9 && source->counts.detectors < 8) {
            add_moves(source, &style, 1);
        }
        add_move(source, &style, MOVE_DETECTOR);
        add_move(source, &style, MOVE_OBSERVABLE);
        judge_and_destroy(source, context, &style, seed);
    }
    prism_context_release(context);
}
END_TEST

/* Each qubit is half of a Bell pair, so that the measurements at the end tell every Pauli apart. */
START_TEST(every_channel_in_full_view) {
    prism_context *context = test_context(NULL, 0);
    for (uint64_t seed = 0; seed < scaled(400); seed++) {
        recipe style = any_moves(seed, 2);
        const unsigned noise_alone[MOVE_KINDS] = {
            [MOVE_CHANNEL] = 6, [MOVE_HERALD] = 2, [MOVE_CORRELATED] = 2, [MOVE_CONTROL] = 1};
        memcpy(style.weights, noise_alone, sizeof noise_alone);
        script *source = script_create(4);
        for (uint32_t qubit = 0; qubit < 2; qubit++) {
            script_gate(source, (placed_gate){PRISM_GATE_XCX, qubit, qubit + 2});
            script_gate(source, (placed_gate){PRISM_GATE_H, qubit, qubit});
        }
        if (seed % 2) {
            add_moves(source, &style, 1 + seed / 2 % 3);
        } else {
            add_echo(source, &style, 1 + seed / 2 % 2, 1);
        }
        for (uint32_t qubit = 0; qubit < 2; qubit++) {
            script_gate(source, (placed_gate){PRISM_GATE_H, qubit, qubit});
            script_gate(source, (placed_gate){PRISM_GATE_XCX, qubit, qubit + 2});
        }
        style.qubits = 4;
        add_readout(source, &style);
        judge_and_destroy(source, context, &style, seed);
    }
    prism_context_release(context);
}
END_TEST

/* Some circuits are mostly links of chains, which then cross the ends of loops. */
static void judge_loops(uint64_t circuits, bool folded) {
    prism_context *context = test_context(NULL, 0);
    for (uint64_t seed = 0; seed < circuits; seed++) {
        recipe style = small_recipe(seed);
        style.crossing_chains = seed % (folded ? 8 : 2) == 1;
        style.weights[MOVE_CORRELATED] = style.crossing_chains ? 15 : 2;
        script *source = script_create(style.qubits);
        add_moves(source, &style, 5);
        const uint64_t depth = 1 + seed / 2 % 2;
        for (uint64_t level = 0; level < depth; level++) {
            script_repeat(source, (folded ? 2 : 1) + draw_below(&style.seed, folded ? 4 : 3));
            add_moves(source, &style, 4);
        }
        if (folded) {
            script_keep_folded(source);
        }
        for (uint64_t level = 0; level < depth; level++) {
            script_end_repeat(source);
            add_moves(source, &style, 3);
        }
        add_readout(source, &style);
        judge_and_destroy(source, context, &style, seed);
    }
    prism_context_release(context);
}

START_TEST(unrolled_loops) {
    judge_loops(scaled(200), false);
}
END_TEST

START_TEST(folded_loops) {
    judge_loops(scaled(80), true);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("sampler exact",
                    (const TTest *[]){every_instruction, every_channel_in_full_view, unrolled_loops,
                                      folded_loops, NULL});
}
