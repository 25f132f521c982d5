/* The dense stage on the GPU: how many threads a shot gets, and where its amplitudes lie. */
#include "backends/sampler/dense/resolver.h"
#include "kernels/dense_launch.h"
#include "support/error.h"

enum {
    /* A warp's share of shared memory, which lets a multiprocessor hold 16. */
    WARP_BYTES = 14 << 10,
    WARPS_PER_BLOCK = DENSE_WARPS_THREADS / 32,
    BUSY_WARPS = 8, /* for each multiprocessor */
    MOST_BLOCKS = 32,
    CELLS_PER_THREAD_BITS = 3,
    /* From this size on, a shot takes several thread blocks, each with this many amplitudes. */
    SHARED_SHOT_BYTES = 2 << 20,
    CELLS_PER_PART_BITS = 15,
    BLOCKS_PER_LAUNCH = 2048,
    SUM_BYTES = DENSE_SUM_CELLS * DENSE_CELL_BYTES
};

static prism_status look_up(const workplace *place, const dense_batch *batch) {
    const uint32_t blocks = (batch->pending_count - 1) / DENSE_LOOKUP_THREADS + 1;
    return gpu_launch(place->stream, KERNEL_dense_look_up,
                      (gpu_grid){blocks, DENSE_LOOKUP_THREADS, 0}, batch);
}

static bool takes_several_blocks(const dense_plan *plan, const workplace *place) {
    return plan->program.amplitude_cells * DENSE_CELL_BYTES >= SHARED_SHOT_BYTES &&
           SUM_BYTES + (uint64_t)plan->program.small_cells * DENSE_CELL_BYTES <=
               gpu_get_properties(place->context)->shared_bytes_per_block;
}

static uint32_t part_bits_of(const dense_plan *plan) {
    const uint32_t bits = highest_bit(plan->program.amplitude_cells) - CELLS_PER_PART_BITS;
    return bits < lowest_bit(DENSE_BLOCK_THREADS) ? bits : lowest_bit(DENSE_BLOCK_THREADS);
}

static uint64_t runs_at_once(const dense_plan *plan, const workplace *place) {
    const uint64_t multiprocessors = gpu_get_properties(place->context)->multiprocessors;
    if (takes_several_blocks(plan, place)) {
        return (multiprocessors >> part_bits_of(plan)) + 1;
    }
    return dense_shot_bytes(plan) <= WARP_BYTES ? BUSY_WARPS * multiprocessors : multiprocessors;
}

/* As many shots share a warp as fit, unless that would leave multiprocessors idle. Expectations
 * would show how the sums were shared, so with those the teams never change. */
static prism_status run_by_warps(const dense_plan *plan, const workplace *place,
                                 dense_arguments *launch) {
    const uint32_t runs = launch->batch.run_count;
    const uint64_t busy = runs / runs_at_once(plan, place),
                   fitting = WARP_BYTES / dense_shot_bytes(plan);
    const uint64_t teams = busy < fitting && plan->program.value_count == 0 ? busy : fitting;
    const uint32_t spread_bits = teams < 32 ? highest_bit(teams | 1) : 5;
    const uint32_t blocks = ((runs - 1) >> spread_bits) / WARPS_PER_BLOCK + 1;
    const uint32_t most = MOST_BLOCKS * gpu_get_properties(place->context)->multiprocessors;
    launch->size_bits = 5 - spread_bits;
    return gpu_launch(
        place->stream, KERNEL_dense_by_warps,
        (gpu_grid){blocks < most ? blocks : most, DENSE_WARPS_THREADS,
                   (uint32_t)(WARPS_PER_BLOCK * dense_shot_bytes(plan) << spread_bits)},
        launch);
}

static prism_status launch_step(const dense_plan *plan, const workplace *place, uint32_t shots,
                                shared_shot_arguments *launch) {
    launch->part_bits = launch->step < plan->program.step_count ? part_bits_of(plan) : 0;
    launch->reads_second = !launch->reads_second;
    return gpu_launch(place->stream, KERNEL_dense_across_blocks,
                      (gpu_grid){shots << launch->part_bits, DENSE_BLOCK_THREADS,
                                 SUM_BYTES + plan->program.small_cells * DENSE_CELL_BYTES},
                      launch);
}

/* The ends of the launches are the barriers. As many shots as fit go through them together. */
static prism_status run_across_blocks(const dense_plan *plan, const workplace *place,
                                      const dense_batch *batch, gpu_buffer *cells) {
    uint64_t together = BLOCKS_PER_LAUNCH >> part_bits_of(plan);
    together = together < batch->run_count ? together : batch->run_count;
    TRY(reserve_teams(place, cells, shared_shot_cells(&plan->program) * DENSE_CELL_BYTES,
                      &together));
    shared_shot_arguments launch = {.batch = *batch, .far_cells = cells->memory};
    for (; launch.first_run < batch->run_count; launch.first_run += together) {
        const uint32_t left = batch->run_count - launch.first_run;
        const uint32_t shots = left < together ? left : (uint32_t)together;
        launch.step = BEFORE_STEPS;
        TRY(launch_step(plan, place, shots, &launch));
        for (launch.step = 0; launch.step < plan->program.step_count; launch.step++) {
            const uint32_t halves = plan->steps.items[launch.step].kind >= STEP_MEASURE ? 2 : 1;
            for (uint32_t half = 0; half < halves; half++) {
                launch.is_second_half = half;
                TRY(launch_step(plan, place, shots, &launch));
            }
        }
        TRY(launch_step(plan, place, shots, &launch));
    }
    return PRISM_OK;
}

static prism_status run(const dense_plan *plan, const workplace *place, const dense_batch *batch,
                        gpu_buffer *cells) {
    const gpu_properties *device = gpu_get_properties(place->context);
    dense_arguments launch = {.batch = *batch};
    if (dense_shot_bytes(plan) <= WARP_BYTES) {
        return run_by_warps(plan, place, &launch);
    }
    if (takes_several_blocks(plan, place)) {
        return run_across_blocks(plan, place, batch, cells);
    }
    const uint32_t wanted_bits =
        highest_bit(dense_shot_bytes(plan) / DENSE_CELL_BYTES) - CELLS_PER_THREAD_BITS;
    const uint32_t most_bits = highest_bit(DENSE_BLOCK_THREADS);
    launch.size_bits = wanted_bits < most_bits ? wanted_bits : most_bits;
    const uint64_t room = device->shared_bytes_per_block - SUM_BYTES;
    const bool in_shared = dense_shot_bytes(plan) <= room;
    uint64_t blocks = (in_shared ? MOST_BLOCKS : 1) * (uint64_t)device->multiprocessors;
    blocks = blocks < batch->run_count ? blocks : batch->run_count;
    uint64_t near_bytes = dense_shot_bytes(plan);
    if (!in_shared) {
        near_bytes = (uint64_t)plan->program.small_cells * DENSE_CELL_BYTES;
        launch.small_is_far = near_bytes > room;
        near_bytes = launch.small_is_far ? 0 : near_bytes;
        TRY(reserve_teams(place, cells, dense_shot_bytes(plan) - near_bytes, &blocks));
        launch.far_cells = cells->memory;
    }
    return gpu_launch(
        place->stream, in_shared ? KERNEL_dense_in_shared : KERNEL_dense_in_global,
        (gpu_grid){(uint32_t)blocks, 1U << launch.size_bits, (uint32_t)(SUM_BYTES + near_bytes)},
        &launch);
}

const dense_device DENSE_ON_GPU = {runs_at_once, look_up, run};
