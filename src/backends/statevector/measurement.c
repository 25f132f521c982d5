/* Probabilities, collapse and sampling, all through the tree of outcomes. */
#include "backends/statevector/statevector.h"

enum {
    /* Levels that may be left unstored. Six keep the tree below 2% of the state. */
    UNSTORED_LEVELS = 6,
    /* A tree of this many levels is small enough beside any state. */
    SMALL_TREE_LEVELS = 20,
    /* The lowest positions, which a device reads together, are stored only if they are measured. */
    CONTIGUOUS_LEVELS = 8,
    SLOTS_PER_DRAW = 1 << 20,
    /* Sets the draws of a final sample apart from others under the same seed. */
    PURPOSE_SAMPLE = 0x53414d50
};

_Static_assert(sizeof(drawn_slot) == sizeof(prism_count), "slots are drawn into the result");
_Static_assert((int)READ_MAX_BITS == (int)MAX_WIRES, "the tree has a level for every wire");

static uint32_t smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t minus_or_zero(uint32_t a, uint32_t b) {
    return a - smaller(a, b);
}

static bool is_known(const prism_statevector *state, uint32_t qubit) {
    return bit_at(state->queue.classical.known, state->wire_of[qubit]);
}

static bool known_value(const prism_statevector *state, uint32_t qubit) {
    return bit_at(state->queue.classical.values, state->wire_of[qubit]);
}

bool statevector_known_value(const prism_statevector *state, uint32_t qubit, bool *value) {
    *value = known_value(state, qubit);
    return is_known(state, qubit);
}

/* Starts a tree with the live ones of `qubits`, the last first, and returns how many they are. */
static uint32_t order_tree(const prism_statevector *state, const uint32_t *qubits, size_t count,
                           outcome_tree *tree) {
    const state_layout *layout = &state->layout;
    *tree = (outcome_tree){.origin = layout->origin, .live = layout->live};
    uint32_t measured = 0;
    uint64_t others = layout->live;
    for (size_t j = count; j-- > 0;) {
        if (!is_known(state, qubits[j])) {
            tree->position[measured] = layout->position_of[state->wire_of[qubits[j]]];
            others &= ~bit_mask(tree->position[measured++]);
        }
    }
    for (uint32_t level = count_bits(layout->live); others;) {
        tree->position[--level] = (uint8_t)pop_bit(&others);
    }
    return measured;
}

/* Stores at least `levels`. `halves` leaves out the owed scale. */
static prism_status sum_tree(prism_statevector *state, outcome_tree *tree, uint32_t levels,
                             double halves[2]) {
    const uint32_t for_parallelism = smaller(
        minus_or_zero(count_bits(tree->live), CONTIGUOUS_LEVELS), state->device->parallel_levels);
    tree->stored_levels = levels > for_parallelism ? levels : for_parallelism;
    for (uint32_t level = 0; level < tree->stored_levels; level++) {
        tree->stored |= bit_mask(tree->position[level]);
        tree->leaf_bit[tree->position[level]] = (uint8_t)(tree->stored_levels - 1 - level);
    }
    return state->device->operations->build_tree(state->device, tree, halves);
}

static double scale_squared(const prism_statevector *state) {
    const prism_complex scale = state->queue.classical.scale;
    return scale.re * scale.re + scale.im * scale.im;
}

static prism_status check_norm(double norm) {
    if (!isfinite(norm) || norm <= 0) {
        return FAIL(PRISM_ERROR_ARGUMENT, "the state has no probabilities: its squared norm is %g",
                    norm);
    }
    return PRISM_OK;
}

/* The weights on either side of one qubit or, with none, two parts of the whole. */
static prism_status weigh(prism_statevector *state, const uint32_t *qubit, double weights[2]) {
    TRY(statevector_flush(state));
    outcome_tree tree;
    TRY(sum_tree(state, &tree, order_tree(state, qubit, qubit != NULL, &tree), weights));
    weights[0] *= scale_squared(state);
    weights[1] *= scale_squared(state);
    return PRISM_OK;
}

prism_status statevector_weights(prism_statevector *state, uint32_t qubit, double weights[2]) {
    REQUIRE_STATE(state);
    TRY(statevector_check_qubits(state, &qubit, 1, NULL));
    TRY(weigh(state, &qubit, weights));
    const double norm = weights[0] + weights[1];
    if (is_known(state, qubit)) {
        weights[known_value(state, qubit)] = norm;
        weights[!known_value(state, qubit)] = 0;
    }
    return check_norm(norm);
}

void statevector_project_parts(classical_part *classical, state_layout *layout, uint32_t wire,
                               bool outcome, double weight) {
    if (!bit_at(classical->known, wire)) {
        const uint64_t position = bit_mask(layout->position_of[wire]);
        layout->live &= ~position;
        layout->origin |= outcome * position;
        classical->known |= bit_mask(wire);
        classical->values |= outcome * bit_mask(wire);
    }
    classical->scale.re /= sqrt(weight);
    classical->scale.im /= sqrt(weight);
}

prism_status statevector_project(prism_statevector *state, uint32_t qubit, bool outcome,
                                 double weight) {
    TRY(statevector_flush(state));
    statevector_project_parts(&state->queue.classical, &state->layout, state->wire_of[qubit],
                              outcome, weight);
    return PRISM_OK;
}

prism_status prism_statevector_norm_squared(prism_statevector *state, double *norm) {
    REQUIRE_STATE(state);
    REQUIRE_POINTER(norm);
    double halves[2];
    TRY(weigh(state, NULL, halves));
    *norm = halves[0] + halves[1];
    return PRISM_OK;
}

static double share(const double weights[2], bool outcome) {
    return weights[outcome] / (weights[0] + weights[1]);
}

prism_status prism_statevector_probability_of_one(prism_statevector *state, uint32_t qubit,
                                                  double *probability) {
    REQUIRE_POINTER(probability);
    double weights[2];
    TRY(statevector_weights(state, qubit, weights));
    *probability = share(weights, true);
    return PRISM_OK;
}

prism_status prism_statevector_collapse(prism_statevector *state, uint32_t qubit, bool outcome,
                                        double *probability) {
    double weights[2];
    TRY(statevector_weights(state, qubit, weights));
    if (weights[outcome] == 0) {
        return FAIL(PRISM_ERROR_ARGUMENT, "outcome %d of qubit %u has probability 0", outcome,
                    qubit);
    }
    if (probability) {
        *probability = share(weights, outcome);
    }
    return statevector_project(state, qubit, outcome, weights[outcome]);
}

prism_status prism_statevector_measure(prism_statevector *state, uint32_t qubit, double uniform,
                                       bool *outcome) {
    REQUIRE_POINTER(outcome);
    if (!(uniform >= 0 && uniform < 1)) {
        return FAIL(PRISM_ERROR_ARGUMENT, "the uniform number %g is outside [0, 1)", uniform);
    }
    double weights[2];
    TRY(statevector_weights(state, qubit, weights));
    *outcome = uniform < share(weights, true);
    return statevector_project(state, qubit, *outcome, weights[*outcome]);
}

prism_status prism_statevector_reset(prism_statevector *state, uint32_t qubit, double uniform) {
    bool outcome = false;
    TRY(prism_statevector_measure(state, qubit, uniform, &outcome));
    state->queue.classical.values &= ~bit_mask(state->wire_of[qubit]);
    return PRISM_OK;
}

typedef ARRAY_OF(prism_count) count_list;

/* Draws a window of slots at a time and closes the gaps, so memory follows the outcomes that occur.
 * `drawn_bits` says where the tree's outcomes go among the `known_bits`. */
static prism_status collect_counts(executor *device, draw_arguments draw, uint64_t drawn_bits,
                                   uint64_t known_bits, count_list *counts) {
    const uint64_t total = slots_owned(draw.shots, draw.levels);
    for (uint64_t slot = 0; slot < total;) {
        draw.first_slot = slot;
        draw.slot_count = total - slot < SLOTS_PER_DRAW ? total - slot : SLOTS_PER_DRAW;
        TRY(ARRAY_RESERVE(counts, draw.slot_count));
        draw.slots = (drawn_slot *)(counts->items + counts->count);
        TRY(device->operations->draw(device, draw));
        while (slot < draw.first_slot + draw.slot_count) {
            drawn_slot drawn;
            memcpy(&drawn, &draw.slots[slot - draw.first_slot], sizeof drawn);
            if (drawn.count > 0) {
                counts->items[counts->count++] = (prism_count){
                    known_bits | deposit_bits(drawn.outcome, drawn_bits), drawn.count};
            }
            slot = drawn.count > 0 ? slot + 1 : drawn.outcome;
        }
    }
    return PRISM_OK;
}

prism_status prism_statevector_sample(prism_statevector *state, const uint32_t *qubits,
                                      size_t count, uint64_t shots, uint64_t seed,
                                      prism_count **counts, size_t *num_counts) {
    REQUIRE_STATE(state);
    REQUIRE_POINTER(counts);
    REQUIRE_POINTER(num_counts);
    *counts = NULL;
    *num_counts = 0;
    TRY(statevector_check_qubits(state, qubits, count, NULL));
    if (shots > BINOMIAL_MAX_TRIALS) {
        return FAIL(PRISM_ERROR_ARGUMENT, "at most 2^53 shots can be drawn at once");
    }
    TRY(statevector_flush(state));

    draw_arguments draw = {.shots = shots, .key = random_key(seed, PURPOSE_SAMPLE)};
    draw.levels = order_tree(state, qubits, count, &draw.tree);
    const uint32_t live = count_bits(draw.tree.live);
    uint32_t stored = minus_or_zero(live, UNSTORED_LEVELS);
    if (shots > bit_mask(stored) && stored < SMALL_TREE_LEVELS) {
        stored = smaller(live, SMALL_TREE_LEVELS); /* the shots would sum every part anyway */
    }
    double halves[2];
    TRY(sum_tree(state, &draw.tree, smaller(stored, draw.levels), halves));
    TRY(check_norm((halves[0] + halves[1]) * scale_squared(state)));

    uint64_t drawn_bits = 0;
    uint64_t known_bits = 0;
    for (uint32_t j = 0; j < count; j++) {
        drawn_bits |= !is_known(state, qubits[j]) * bit_mask(j);
        known_bits |= known_value(state, qubits[j]) * bit_mask(j);
    }
    count_list list = {0};
    const prism_status status = collect_counts(state->device, draw, drawn_bits, known_bits, &list);
    if (status != PRISM_OK) {
        free(list.items);
        return status;
    }
    *counts = list.items;
    *num_counts = list.count;
    return PRISM_OK;
}

void prism_counts_free(prism_count *counts) {
    free(counts);
}
