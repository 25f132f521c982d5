/* The dense program on the GPU. A shot takes part of a warp, or a thread block with its amplitudes
 * in shared or in device memory, or many thread blocks. */
#include "kernels/dense_launch.h"
#include "kernels/warp.cuh"

#include "kernels/dense_lookup.h"

#define DENSE_LANES 1
#define multiply_add fma
#include "kernels/dense_access.h"

#include "kernels/dense_evolve.h"

KERNEL(dense_look_up, dense_batch, DENSE_LOOKUP_THREADS, 4) {
    const uint64_t i = grid_thread(DENSE_LOOKUP_THREADS);
    if (i < arguments.pending_count) {
        const uint32_t row = pending_row(&arguments, (uint32_t)i);
        look_up_row(&arguments, row, whole_interval(&arguments, row).uniform, 0);
    }
}

SHARED_INLINE void team_barrier(const dense_team *team) {
    if (team->sums) {
        block_barrier();
    } else {
        warp_barrier();
    }
}

/* A warp's teams alternate among its lanes, so that their cells fall in different banks. */
SHARED_INLINE void team_sum(const dense_team *team, lane_real sums[2]) {
    for (uint32_t lanes = 1U << team->spread_bits; lanes < 32; lanes *= 2) {
        sums[0] += warp_shuffle_xor(sums[0], lanes);
        sums[1] += warp_shuffle_xor(sums[1], lanes);
    }
    if (!team->sums) {
        return;
    }
    if (team->member % 32 == 0) {
        team->sums[team->member / 16] = sums[0];
        team->sums[team->member / 16 + 1] = sums[1];
    }
    block_barrier();
    sums[0] = sums[1] = 0;
    for (uint32_t i = 0; i < 1U << (team->size_bits - 4); i += 2) {
        sums[0] += team->sums[i];
        sums[1] += team->sums[i + 1];
    }
}

SHARED_INLINE bool neighbours_agree(bool vote) {
    return warp_ballot(!vote) == 0;
}

/* A team past the last run goes through the motions, as its warp's other teams need it to. */
SHARED_INLINE void run_one(const dense_batch *batch, const dense_team *team, uint32_t number) {
    const bool used = number < batch->run_count;
    lane_shots shots;
    shots.runs[0] = batch->runs[used ? number : 0];
    shots.paths[0] = whole_interval(batch, shots.runs[0].row);
    shots.tie_forms = 0;
    run_dense_program(batch, team, &shots, used);
}

KERNEL(dense_by_warps, dense_arguments, DENSE_WARPS_THREADS, 8) {
    const dense_program *program = &arguments.batch.program;
    const uint32_t spread_bits = 5 - arguments.size_bits, lane = thread_index() % 32;
    const uint32_t own = lane & (uint32_t)low_mask(spread_bits);
    const uint32_t cells = (program->small_cells + (uint32_t)program->amplitude_cells)
                           << spread_bits;
    dense_cell *small = (dense_cell *)shared_memory() + (thread_index() / 32 * cells + own);
    const dense_team team = {small,
                             small + (program->small_cells << spread_bits),
                             spread_bits,
                             lane >> spread_bits,
                             arguments.size_bits,
                             0,
                             0,
                             0,
                             BOTH_HALVES,
                             0};
    for (uint32_t first = (uint32_t)(grid_thread(DENSE_WARPS_THREADS) / 32) << spread_bits;
         first < arguments.batch.run_count;
         first += block_count() * (DENSE_WARPS_THREADS / 32) << spread_bits) {
        run_one(&arguments.batch, &team, first + own);
    }
}

SHARED_INLINE void run_by_blocks(const dense_arguments *launch, dense_cell *small,
                                 dense_cell *amplitudes) {
    const dense_team team = {
        small, amplitudes,  0, thread_index(), launch->size_bits, (double *)shared_memory(), 0,
        0,     BOTH_HALVES, 0};
    for (uint32_t run = block_index(); run < launch->batch.run_count; run += block_count()) {
        run_one(&launch->batch, &team, run);
    }
}

KERNEL(dense_in_shared, dense_arguments, DENSE_BLOCK_THREADS, 1) {
    dense_cell *small = (dense_cell *)shared_memory() + DENSE_SUM_CELLS;
    run_by_blocks(&arguments, small, small + arguments.batch.program.small_cells);
}

KERNEL(dense_in_global, dense_arguments, DENSE_BLOCK_THREADS, 1) {
    const dense_program *program = &arguments.batch.program;
    const uint64_t far_small = arguments.small_is_far ? program->small_cells : 0;
    dense_cell *far =
        (dense_cell *)arguments.far_cells + block_index() * (far_small + program->amplitude_cells);
    run_by_blocks(&arguments, far_small ? far : (dense_cell *)shared_memory() + DENSE_SUM_CELLS,
                  far + far_small);
}

/* Every block starts from the shot's saved words and path, and comes to the same new ones. The
 * first saves those in the other copy, which no block of this launch reads. */
KERNEL(dense_across_blocks, shared_shot_arguments, DENSE_BLOCK_THREADS, 1) {
    const dense_batch *batch = &arguments.batch;
    const uint32_t shot = block_index() >> arguments.part_bits, words = batch->program.first_phase;
    dense_cell *far = (dense_cell *)arguments.far_cells + shot * shared_shot_cells(&batch->program);
    const uint32_t saved_cells = saved_shot_cells(&batch->program);
    const dense_cell *saved = far + (arguments.reads_second ? saved_cells : 0);
    dense_cell *to_save = far + (arguments.reads_second ? 0 : saved_cells);
    dense_cell *part_sums = far + 2 * (uint64_t)saved_cells;
    const dense_team team = {(dense_cell *)shared_memory() + DENSE_SUM_CELLS,
                             part_sums + DENSE_BLOCK_THREADS,
                             0,
                             thread_index(),
                             lowest_bit(DENSE_BLOCK_THREADS),
                             (double *)shared_memory(),
                             block_index() & (uint32_t)low_mask(arguments.part_bits),
                             arguments.part_bits,
                             arguments.is_second_half ? SECOND_HALF : FIRST_HALF,
                             (double *)part_sums};
    lane_shots shots;
    shots.runs[0] = batch->runs[arguments.first_run + shot];
    shots.tie_forms = 0;
    if (arguments.step == BEFORE_STEPS) {
        shots.paths[0] = whole_interval(batch, shots.runs[0].row);
        start_shots(batch, &team, &shots, 1);
    } else {
        shots.paths[0] = *(const path_interval *)(saved + words);
        FOR_OWN (w, &team, words) {
            team.small[w] = saved[w];
        }
        block_barrier();
    }
    if (arguments.step == batch->program.step_count) {
        finish_shots(batch, &team, &shots, 1);
    } else if (arguments.step != BEFORE_STEPS && !shots.paths[0].failure) {
        run_step(batch, &batch->program.steps[arguments.step], &team, &shots);
        if (arguments.is_second_half) {
            all_have_failed(batch, &batch->program.steps[arguments.step], &team, &shots, 1);
        }
    }
    FOR_OWN (w, &team, team.part == 0 ? words : 0) {
        to_save[w] = team.small[w];
    }
    if (team.part == 0 && team.member == 0) {
        *(path_interval *)(to_save + words) = shots.paths[0];
    }
}
