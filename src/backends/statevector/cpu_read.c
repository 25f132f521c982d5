#include "backends/statevector/cpu_read.h"

enum { RUN_BITS = 8, RUN = 1 << RUN_BITS, SLOTS_PER_TASK = 1024 };

static const double SECONDS_PER_READ = 1e-9;
static const double SECONDS_PER_SLOT = 200e-9;

static void run_and_dismiss(thread_team *team, uint64_t items, double seconds, team_task task,
                            void *shared) {
    team_run(team, team_threads_for(team, items, seconds), items, task, shared);
    team_dismiss(team);
}

typedef struct gather_job {
    const gather_arguments *gather;
    uint64_t low_places[RUN];
} gather_job;

static void gather_run(void *shared, uint64_t item, unsigned worker) {
    (void)worker;
    const gather_job *job = shared;
    const gather_arguments gather = *job->gather;
    const uint64_t start = (gather.first / RUN + item) * RUN;
    const uint64_t high_place = gather_place(&gather, start);
    const uint64_t end = gather.first + gather.count;
    for (uint64_t index = start < gather.first ? gather.first : start;
         index < start + RUN && index < end; index++) {
        gather_one(&gather, index, high_place | job->low_places[index % RUN]);
    }
}

void cpu_gather(thread_team *team, const gather_arguments *gather) {
    gather_job job;
    job.gather = gather;
    const uint64_t end = gather->first + gather->count;
    for (uint64_t i = 0; i < RUN && i < end; i++) {
        job.low_places[i] = gather_place(gather, i);
    }
    run_and_dismiss(team, (end + RUN - 1) / RUN - gather->first / RUN,
                    2 * SECONDS_PER_READ * (double)gather->count, gather_run, &job);
}

/* A task reads runs of the lowest live positions, and owns the leaves for one value of the other
 * stored positions. */
typedef struct leaf_job {
    const outcome_tree *tree;
    uint64_t in_run, by_task, by_loop;
    uint32_t run_length;
    uint64_t places[RUN], leaves[RUN];
} leaf_job;

static void sum_leaves(void *shared, uint64_t item, unsigned worker) {
    (void)worker;
    const leaf_job *job = shared;
    const outcome_tree *tree = job->tree;
    const uint64_t place = deposit_bits(item, job->by_task);
    double sums[RUN] = {0};
    uint64_t offset = 0;
    do {
        const double *run = tree->amplitudes + 2 * (tree->origin | place | offset);
        if (job->in_run == RUN - 1) {
            for (uint32_t i = 0; i < RUN; i++) {
                sums[i] += amplitude_weight(run, i);
            }
        } else {
            for (uint32_t i = 0; i < job->run_length; i++) {
                sums[i] += amplitude_weight(run, job->places[i]);
            }
        }
        offset = next_subset(offset, job->by_loop);
    } while (offset);

    const uint64_t first_leaf = tree_leaf(tree, place);
    for (uint32_t i = 0; i < job->run_length; i++) {
        double *leaf = &tree->weights[first_leaf | job->leaves[i]];
        *leaf = is_subset(job->places[i], tree->stored) ? sums[i] : *leaf + sums[i];
    }
}

void cpu_sum_tree(thread_team *team, const outcome_tree *tree) {
    leaf_job job;
    job.tree = tree;
    job.in_run = lowest_bits_of(tree->live, RUN_BITS);
    job.by_task = tree->stored & ~job.in_run;
    job.by_loop = tree->live & ~job.in_run & ~job.by_task;
    job.run_length = 1U << count_bits(job.in_run);
    uint64_t place = 0;
    for (uint32_t i = 0; i < job.run_length; i++, place = next_subset(place, job.in_run)) {
        job.places[i] = place;
        job.leaves[i] = tree_leaf(tree, place);
    }
    run_and_dismiss(team, bit_mask(count_bits(job.by_task)),
                    ldexp(SECONDS_PER_READ, (int)count_bits(tree->live)), sum_leaves, &job);
    for (uint64_t node = low_mask(tree->stored_levels); node > 0; node--) {
        tree->weights[node] = tree->weights[2 * node] + tree->weights[2 * node + 1];
    }
}

/* Descends into just the nodes that own some of the task's slots. */
static void draw_range(void *shared, uint64_t item, unsigned worker) {
    (void)worker;
    const draw_arguments *draw = *(const draw_arguments **)shared;
    const uint64_t first = draw->first_slot + item * SLOTS_PER_TASK;
    const uint64_t last_end = draw->first_slot + draw->slot_count;
    const uint64_t end = first + SLOTS_PER_TASK < last_end ? first + SLOTS_PER_TASK : last_end;

    draw_node waiting[READ_MAX_BITS + 2];
    size_t count = 0;
    waiting[count++] = draw_root(draw);
    while (count > 0) {
        const draw_node node = waiting[--count];
        if (node.level == draw->levels) {
            draw->slots[node.first_slot - draw->first_slot] = draw_outcome(&node);
            continue;
        }
        draw_node children[2];
        draw_children(draw, &node, &children[0], &children[1]);
        const uint64_t gap = children[1].end_slot < first ? first : children[1].end_slot;
        if (gap < node.end_slot && gap < end) {
            draw->slots[gap - draw->first_slot] = (drawn_slot){node.end_slot, 0};
        }
        for (int side = 1; side >= 0; side--) {
            const draw_node *child = &children[side];
            if (child->shots > 0 && child->first_slot < end && child->end_slot > first) {
                waiting[count++] = *child;
            }
        }
    }
}

void cpu_draw_slots(thread_team *team, const draw_arguments *draw) {
    run_and_dismiss(team, (draw->slot_count + SLOTS_PER_TASK - 1) / SLOTS_PER_TASK,
                    SECONDS_PER_SLOT * (double)draw->slot_count, draw_range, (void *)&draw);
}
