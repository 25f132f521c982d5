/* Reading a statevector in qubit order, whatever its order in memory. Both executors run this. */
#ifndef KERNELS_STATEVECTOR_READ_H
#define KERNELS_STATEVECTOR_READ_H

#include "kernels/binomial.h"
#include "kernels/bits.h"

enum { READ_MAX_BITS = 48, READ_THREADS = 256, TREE_LEVELS_PER_LAUNCH = 9 };

SHARED_INLINE double amplitude_weight(const double *amplitudes, uint64_t place) {
    const double re = amplitudes[2 * place];
    const double im = amplitudes[2 * place + 1];
    return re * re + im * im;
}

/* ---- Copying amplitudes out ---- */

typedef struct gather_arguments {
    const double *amplitudes;
    double *output;
    uint64_t first, count;
    uint64_t known, values; /* an index that differs from `values` in a `known` bit gives zero */
    uint64_t origin;
    uint8_t position[READ_MAX_BITS]; /* of each other bit of the index */
    double scale_re, scale_im;
    bool squares; /* write |amplitude|^2 instead */
} gather_arguments;

/* The part of an amplitude's place that these bits of its index decide. */
SHARED_INLINE uint64_t gather_place(const gather_arguments *gather, uint64_t index) {
    return move_bits(index & ~gather->known, gather->position);
}

SHARED_INLINE void gather_one(const gather_arguments *gather, uint64_t index, uint64_t place) {
    double re = 0;
    double im = 0;
    if ((index & gather->known) == gather->values) {
        const double *stored = gather->amplitudes + 2 * (gather->origin | place);
        re = stored[0] * gather->scale_re - stored[1] * gather->scale_im;
        im = stored[0] * gather->scale_im + stored[1] * gather->scale_re;
    }
    const uint64_t i = index - gather->first;
    if (gather->squares) {
        gather->output[i] = re * re + im * im;
    } else {
        gather->output[2 * i] = re;
        gather->output[2 * i + 1] = im;
    }
}

/* ---- The tree of outcomes ----
 * Each level decides one live position. Node 1 is the root, and node i has children 2 i and
 * 2 i + 1. The top levels' weights are stored; those below are summed from the few amplitudes
 * under a node when a shot gets there. */

typedef struct outcome_tree {
    const double *amplitudes;
    double *weights; /* by node, to `stored_levels` below the root */
    uint64_t origin, live;
    uint32_t stored_levels;
    uint8_t position[READ_MAX_BITS]; /* by level */
    uint64_t stored;                 /* the positions of the stored levels */
    uint8_t leaf_bit[READ_MAX_BITS]; /* by position: its bit in the number of a last stored node */
} outcome_tree;

/* The last stored node above the amplitude at `place`. */
SHARED_INLINE uint64_t tree_leaf(const outcome_tree *tree, uint64_t place) {
    return bit_mask(tree->stored_levels) | move_bits(place & tree->stored, tree->leaf_bit);
}

typedef struct tree_sum_arguments {
    double *weights;
    uint32_t known_level; /* the highest level whose weights are there already */
} tree_sum_arguments;

/* ---- Drawing shots ----
 * A node with c shots and s outcomes below it owns min(c, s) consecutive *slots*, which is always
 * enough for its children's. So every outcome that occurs has its own slot, in ascending order, and
 * any range of slots can be worked out alone, with no sorting or atomics. A slot holds an outcome
 * and its count or, in a gap, a count of 0 and the slot that ends the gap. */

typedef struct drawn_slot {
    uint64_t outcome, count;
} drawn_slot;

typedef struct draw_arguments {
    outcome_tree tree;
    uint32_t levels; /* how many positions are measured */
    uint64_t shots, key;
    uint64_t first_slot, slot_count;
    drawn_slot *slots;
} draw_arguments;

typedef struct draw_node {
    uint64_t number, shots;
    uint64_t first_slot, end_slot;
    uint64_t place, undecided; /* the amplitudes under it */
    uint32_t level;
} draw_node;

SHARED_INLINE uint64_t slots_owned(uint64_t shots, uint32_t levels_below) {
    return shots < bit_mask(levels_below) ? shots : bit_mask(levels_below);
}

SHARED_INLINE draw_node draw_root(const draw_arguments *draw) {
    const draw_node root = {1,
                            draw->shots,
                            0,
                            slots_owned(draw->shots, draw->levels),
                            draw->tree.origin,
                            draw->tree.live,
                            0};
    return root;
}

SHARED_INLINE drawn_slot draw_outcome(const draw_node *leaf) {
    const drawn_slot slot = {leaf->number ^ bit_mask(leaf->level), leaf->shots};
    return slot;
}

/* Splits a node's shots. Its slots from right->end_slot on are a gap. */
SHARED_INLINE void draw_children(const draw_arguments *draw, const draw_node *node, draw_node *left,
                                 draw_node *right) {
    const outcome_tree *tree = &draw->tree;
    const uint64_t bit = bit_mask(tree->position[node->level]);
    const uint64_t undecided = node->undecided & ~bit;
    double left_weight = 0;
    double right_weight = 0;
    if (node->level < tree->stored_levels) {
        left_weight = tree->weights[2 * node->number];
        right_weight = tree->weights[2 * node->number + 1];
    } else {
        uint64_t below = 0;
        do {
            left_weight += amplitude_weight(tree->amplitudes, node->place | below);
            right_weight += amplitude_weight(tree->amplitudes, node->place | below | bit);
            below = next_subset(below, undecided);
        } while (below);
    }
    const uint64_t going_left =
        binomial_split(node->shots, left_weight, right_weight, draw->key, node->number);
    const uint64_t going_right = node->shots - going_left;
    const uint32_t level = node->level + 1;
    const uint64_t middle = node->first_slot + slots_owned(going_left, draw->levels - level);
    const uint64_t end = middle + slots_owned(going_right, draw->levels - level);
    const draw_node children[2] = {
        {2 * node->number, going_left, node->first_slot, middle, node->place, undecided, level},
        {2 * node->number + 1, going_right, middle, end, node->place | bit, undecided, level}};
    *left = children[0];
    *right = children[1];
}

#endif
