/* The kernels that read a statevector: copying out, summing weights, and drawing shots. */
#include "kernels/statevector_read.h"
#include "kernels/warp.cuh"

SHARED_INLINE uint64_t read_thread(void) {
    return grid_thread(READ_THREADS);
}

KERNEL(statevector_gather, gather_arguments, READ_THREADS, 4) {
    if (read_thread() < arguments.count) {
        const uint64_t index = arguments.first + read_thread();
        gather_one(&arguments, index, gather_place(&arguments, index));
    }
}

/* Fills the tree's last stored level in one sweep. Lanes take the five lowest live positions, so
 * that reads are contiguous; each warp takes one value of the other stored positions. */
KERNEL(statevector_tree_leaves, outcome_tree, READ_THREADS, 4) {
    const uint64_t by_lane = lowest_bits_of(arguments.live, 5);
    const uint64_t by_warp = arguments.stored & ~by_lane;
    const uint64_t by_loop = arguments.live & ~by_warp & ~by_lane;
    const uint64_t warp = read_thread() / 32;
    if (warp >= bit_mask(count_bits(by_warp))) {
        return;
    }
    const uint32_t lane = thread_index() % 32;
    const uint64_t place = deposit_bits(warp, by_warp) | deposit_bits(lane, by_lane);
    const double *first = arguments.amplitudes + 2 * (arguments.origin | place);
    double sum = 0;
    uint64_t offset = 0;
    const uint64_t turns = bit_mask(count_bits(by_loop));
    UNROLL_BY_FOUR
    for (uint64_t turn = 0; turn < turns; turn++) {
        double parts[2];
        load_constant_pair(first + 2 * offset, &parts[0], &parts[1]);
        sum += amplitude_weight(parts, 0);
        offset = next_subset(offset, by_loop);
    }
    uint64_t positions = by_lane;
    for (uint32_t lanes = 1; positions; lanes *= 2) {
        if (!bit_at(arguments.stored, pop_bit(&positions))) {
            sum += warp_shuffle_xor(sum, lanes);
        }
    }
    if (lane < bit_mask(count_bits(by_lane)) && is_subset(place, arguments.stored)) {
        arguments.weights[tree_leaf(&arguments, place)] = sum;
    }
}

/* Each block sums its own subtree, up to TREE_LEVELS_PER_LAUNCH levels above the known one. */
KERNEL(statevector_tree_sums, tree_sum_arguments, READ_THREADS, 4) {
    uint32_t nodes = READ_THREADS;
    for (uint32_t level = arguments.known_level; level > 0 && nodes > 0; level--, nodes /= 2) {
        const uint64_t node =
            bit_mask(level - 1) + (uint64_t)block_index() * nodes + thread_index();
        if (thread_index() < nodes && node < bit_mask(level)) {
            arguments.weights[node] = arguments.weights[2 * node] + arguments.weights[2 * node + 1];
        }
        block_barrier();
    }
}

/* Each thread walks from the root to its own slot. Draws are keyed by node, so threads that share
 * a path repeat the same ones and never need to meet. */
KERNEL(statevector_draw, draw_arguments, READ_THREADS, 2) {
    if (read_thread() >= arguments.slot_count) {
        return;
    }
    const uint64_t slot = arguments.first_slot + read_thread();
    draw_node node = draw_root(&arguments);
    while (node.level < arguments.levels) {
        draw_node left, right;
        draw_children(&arguments, &node, &left, &right);
        if (slot >= right.end_slot) {
            const drawn_slot gap = {node.end_slot, 0};
            arguments.slots[read_thread()] = gap;
            return;
        }
        node = slot < left.end_slot ? left : right;
    }
    arguments.slots[read_thread()] = draw_outcome(&node);
}
