#include "specimens.h"

/* Data qubits are even, and each odd one measures its two neighbours. */
static void add_round(script *self, uint32_t distance, double noise) {
    for (uint32_t qubit = 1; qubit < 2 * distance - 1; qubit += 2) {
        for (uint32_t data = qubit - 1; data <= qubit + 1; data += 2) {
            script_gate(self, (placed_gate){PRISM_GATE_CX, data, qubit});
            script_depolarize(self, data, qubit, noise);
        }
        script_measure(self, "MR", single(qubit, PRISM_PAULI_Z), false, noise);
        script_detector(self, (const uint64_t[]){1, distance}, 2);
    }
}

script *memory_script(uint32_t distance, uint64_t rounds, double noise, bool looped) {
    script *self = script_create(2 * distance - 1);
    for (uint32_t check = 1; check < distance; check++) {
        script_measure(self, "MPAD", (product){0}, false, 0);
    }
    if (looped) {
        script_repeat(self, rounds);
        add_round(self, distance, noise);
        script_end_repeat(self);
    }
    for (uint64_t round = 0; !looped && round < rounds; round++) {
        add_round(self, distance, noise);
    }
    for (uint32_t data = 0; data < distance; data++) {
        script_measure(self, "M", single(2 * data, PRISM_PAULI_Z), false, noise);
        if (data > 0) {
            script_detector(self, (const uint64_t[]){1, 2, distance + 1}, 3);
        }
    }
    script_observable(self, 0, 1, (product){0});
    script_observable(self, 1, distance, (product){0});
    return self;
}

script *folded_script(recipe *style, uint64_t outer, uint64_t inner, size_t moves) {
    script *self = script_create(style->qubits);
    add_moves(self, style, moves);
    script_repeat(self, outer);
    add_moves(self, style, moves);
    script_repeat(self, inner);
    add_moves(self, style, moves);
    if (outer * inner * moves < 1 << 20) {
        script_keep_folded(self);
    }
    script_end_repeat(self);
    add_moves(self, style, moves);
    script_end_repeat(self);
    add_moves(self, style, moves);
    add_readout(self, style);
    return self;
}

prism_parity_matrix random_matrix_of(matrix_recipe shape, uint64_t seed) {
    double *probabilities = zeroed(shape.sources, sizeof *probabilities);
    size_t *starts = zeroed(shape.sources + 1, sizeof *starts);
    uint32_t *outputs = zeroed(shape.sources, shape.weight * sizeof *outputs);
    uint8_t *reference = zeroed(shape.outputs / 8 + 1, 1);
    for (size_t j = 0; j < shape.sources; j++) {
        const double uniform = test_uniform(&seed), strong[] = {0, 1, 0.5, 0.5, uniform, uniform};
        probabilities[j] = test_uniform(&seed) < shape.strong
                               ? strong[draw_below(&seed, ARRAY_LENGTH(strong))]
                               : uniform * shape.faint;
        const uint32_t weight = 1 + draw_below(&seed, shape.weight);
        uint32_t output = draw_below(&seed, shape.outputs);
        for (starts[j + 1] = starts[j];
             starts[j + 1] < starts[j] + weight && output < shape.outputs;
             output += 1 + draw_below(&seed, shape.reach / weight)) {
            outputs[starts[j + 1]++] = output;
        }
    }
    for (size_t i = 0; i <= shape.outputs / 8; i++) {
        reference[i] = (uint8_t)test_random(&seed);
    }
    return (prism_parity_matrix){
        shape.outputs, shape.outputs > 2 ? 2 : 0, shape.sources, probabilities, starts, outputs,
        reference};
}

void matrix_free(prism_parity_matrix *matrix) {
    free((void *)matrix->probabilities);
    free((void *)matrix->starts);
    free((void *)matrix->outputs);
    free((void *)matrix->reference);
}

prism_sampler *matrix_compile(prism_context *context, const prism_parity_matrix *matrix) {
    prism_sampler *sampler = NULL;
    MUST(prism_sampler_from_matrix(context, matrix, &sampler));
    return sampler;
}

static script *one_bit_script(void) {
    script *self = script_create(1);
    script_measure(self, "M", single(0, PRISM_PAULI_Z), false, 0.01);
    return self;
}

static script *every_move_script(void) {
    recipe style = any_moves(1, 12);
    style.strong = 0.3;
    script *self = script_create(style.qubits);
    add_moves(self, &style, 700);
    return self;
}

/* The two halves of the record differ only by noise, so the first half is all alive at once. */
static script *too_wide_script(void) {
    enum { HALF = 66000 };
    script *self = script_create(1);
    for (int i = 0; i < HALF; i++) {
        script_measure(self, "MPAD", (product){0}, i % 3 == 0, i % 1000 ? 1e-4 : 0.5 - 1e-6 * i);
        script_detector(self, (const uint64_t[]){1}, 1);
    }
    for (uint64_t i = 0; i < HALF; i++) {
        script_detector(self, (const uint64_t[]){HALF - i}, 1);
    }
    return self;
}

prism_sampler *specimen_compile(specimen which, prism_context *context) {
    if (which == SPECIMEN_FAR_MATRIX) {
        prism_parity_matrix matrix =
            random_matrix_of((matrix_recipe){5001, 3000, 5, 5000, 1e-3, 0.05}, 1);
        prism_sampler *sampler = matrix_compile(context, &matrix);
        matrix_free(&matrix);
        return sampler;
    }
    recipe style = any_moves(2, 5);
    style.strong = 0.3;
    script *source = which == SPECIMEN_ONE_BIT      ? one_bit_script()
                     : which == SPECIMEN_EVERY_MOVE ? every_move_script()
                     : which == SPECIMEN_FOLDED     ? folded_script(&style, 3, 12, 20)
                     : which == SPECIMEN_TOO_WIDE   ? too_wide_script()
                                                    : memory_script(12, 100, 2e-4, false);
    const bool detectors = which == SPECIMEN_MEMORY_DETECTORS || which == SPECIMEN_FOLDED ||
                           which == SPECIMEN_TOO_WIDE;
    prism_sampler *sampler =
        script_compile(source, context,
                       (prism_compile_options){.record = detectors ? PRISM_SAMPLE_DETECTORS
                                                                   : PRISM_SAMPLE_MEASUREMENTS});
    script_destroy(source);
    return sampler;
}
