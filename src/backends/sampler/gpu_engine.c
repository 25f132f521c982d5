/* The sampler's GPU engine. */
#include "backends/sampler/emit_rows.h"
#include "backends/sampler/plan_parts.h"
#include "kernels/sampler_launch.h"
#include "support/error.h"

/* Scratch memory stays near these sizes. */
static const uint64_t FAIR_BYTES = 256 << 20;
static const uint64_t GLOBAL_SLOT_BYTES = 256 << 20;
static const uint64_t TALLY_BYTES = 256 << 10;
enum { MAX_TALLY_COPIES = 32 };

struct gpu_engine {
    const sampling_plan *plan;
    gpu_stream *stream;
    gpu_properties device;
    sampler_program program; /* points into `arrays` */
    gpu_buffer arrays, fair_words, slots, tallies;
    bool lacks_curand;
    ARRAY_OF(uint64_t) host_tallies;
};

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t fair_bytes_per_tile(const sampling_plan *plan) {
    return plan->totals.fair_bits * (PLAN_TILE_SHOTS / 8);
}

/* Past this, a launch would have too few shots to fill the device, and computes its fair bits. */
static bool fair_words_fit(const sampling_plan *plan) {
    return plan_get_layout(plan) == LAYOUT_SLOTS && plan->totals.fair_bits > 0 &&
           16 * fair_bytes_per_tile(plan) <= FAIR_BYTES;
}

uint64_t gpu_engine_bytes(const sampling_plan *plan) {
    const uint64_t slot_bytes = (plan->program.slot_count + 32ULL) * sizeof(uint32_t);
    return plan->packed_bytes + (fair_words_fit(plan) ? FAIR_BYTES : 0) +
           (slot_bytes > TILE_BUDGET_BYTES ? larger(GLOBAL_SLOT_BYTES, slot_bytes) : 0) +
           larger(TALLY_BYTES, (TALLY_ONES + plan->totals.outputs) * sizeof(uint64_t));
}

static prism_status upload_program(gpu_engine *engine) {
    const sampling_plan *plan = engine->plan;
    TRY(gpu_buffer_reserve(engine->stream, &engine->arrays, plan->packed_bytes));
    engine->program = plan->program;
    const char *device = engine->arrays.memory;
#define X(type, name)                                                                              \
    engine->program.name =                                                                         \
        (const type *)(device + ((const char *)plan->program.name - plan->packed));
    PROGRAM_ARRAYS(X)
#undef X
    return gpu_upload(engine->stream, engine->arrays.memory, plan->packed, plan->packed_bytes);
}

prism_status gpu_engine_create(prism_context *context, gpu_stream *stream,
                               const sampling_plan *plan, gpu_engine **engine) {
    gpu_engine *made = NULL;
    TRY(ALLOCATE(&made, 1));
    *made = (gpu_engine){.plan = plan, .stream = stream, .device = *gpu_get_properties(context)};
    const prism_status status = upload_program(made);
    if (status != PRISM_OK) {
        gpu_engine_destroy(made);
        return status;
    }
    *engine = made;
    return PRISM_OK;
}

void gpu_engine_destroy(gpu_engine *engine) {
    if (engine) {
        gpu_buffer *buffers[] = {&engine->arrays, &engine->fair_words, &engine->slots,
                                 &engine->tallies};
        for (size_t i = 0; i < ARRAY_LENGTH(buffers); i++) {
            gpu_buffer_free(engine->stream, buffers[i]);
        }
        free(engine->host_tallies.items);
        free(engine);
    }
}

/* The pitch puts the words that neighbouring lanes read while emitting into different banks. */
static void shape_tiles(sampler_arguments *launch, const sampling_plan *plan) {
    const uint32_t slots = plan->program.slot_count;
    launch->word_bits = tile_word_bits(slots);
    const uint32_t bank_step = launch->request.form == FORM_SHOT_MAJOR
                                   ? (plan->program.segments[0].outputs + 31) / 32
                                   : (uint32_t)larger(32 >> launch->word_bits, 1);
    const uint32_t pitch = slots + (bank_step - slots) % 32;
    launch->pitch =
        sizeof(uint32_t) * pitch << launch->word_bits <= TILE_BUDGET_BYTES ? pitch : slots;
}

static prism_status fill_fair_words(gpu_engine *engine, sampler_arguments *launch) {
    const uint64_t tile_shots = 32ULL << launch->word_bits;
    const uint64_t first_shot = launch->first_tile * tile_shots / FAIR_SHOTS * FAIR_SHOTS;
    const uint64_t end = (launch->first_tile + launch->tile_count) * tile_shots + FAIR_SHOTS - 1;
    launch->first_fair_word = fair_word_index(&engine->program, 0, first_shot);
    const size_t count = fair_word_index(&engine->program, 0, end / FAIR_SHOTS * FAIR_SHOTS) -
                         launch->first_fair_word;
    TRY(gpu_buffer_reserve(engine->stream, &engine->fair_words, count * sizeof(uint32_t)));
    const prism_status status = gpu_random_words(engine->stream, engine->fair_words.memory,
                                                 launch->keys.fair, launch->first_fair_word, count);
    engine->lacks_curand =
        status == PRISM_ERROR_UNSUPPORTED; /* the kernel then computes the same words */
    launch->fair_words = engine->lacks_curand ? NULL : engine->fair_words.memory;
    return engine->lacks_curand ? PRISM_OK : status;
}

static prism_status launch_tiles(gpu_engine *engine, sampler_arguments *launch) {
    const uint64_t bytes = (uint64_t)launch->pitch * sizeof(uint32_t) << launch->word_bits;
    uint64_t blocks = smaller(launch->tile_count, (uint64_t)engine->device.multiprocessors *
                                                      SAMPLER_BLOCKS_PER_MULTIPROCESSOR);
    if (bytes <= engine->device.shared_bytes_per_block) {
        return gpu_launch(engine->stream, KERNEL_sampler_in_shared,
                          (gpu_grid){(uint32_t)blocks, SAMPLER_THREADS, (uint32_t)bytes}, launch);
    }
    blocks = smaller(blocks, larger(GLOBAL_SLOT_BYTES / bytes, 1));
    TRY(gpu_buffer_reserve(engine->stream, &engine->slots, blocks * bytes));
    launch->slots = engine->slots.memory;
    return gpu_launch(engine->stream, KERNEL_sampler_in_global,
                      (gpu_grid){(uint32_t)blocks, SAMPLER_THREADS, 0}, launch);
}

static prism_status zero_words(gpu_engine *engine, zero_rows_arguments rows) {
    const uint64_t blocks = smaller(rows.count * rows.words / SAMPLER_THREADS + 1,
                                    8ULL * engine->device.multiprocessors);
    return gpu_launch(engine->stream, KERNEL_sampler_zero_rows,
                      (gpu_grid){(uint32_t)blocks, SAMPLER_THREADS, 0}, &rows);
}

static uint32_t tally_copies_for(uint64_t tally_words) {
    return (uint32_t)larger(
        smaller(TALLY_BYTES / sizeof(uint64_t) / larger(tally_words, 1), MAX_TALLY_COPIES), 1);
}

/* Points a kernel's request at zeroed tallies on the device. */
static prism_status begin_tally(gpu_engine *engine, uint32_t copies, uint64_t tally_words,
                                sample_request *request) {
    const uint64_t words = copies * tally_words;
    TRY(ARRAY_RESERVE(&engine->host_tallies, words));
    TRY(gpu_buffer_reserve(engine->stream, &engine->tallies, words * sizeof(uint64_t)));
    request->tallies = engine->tallies.memory;
    return zero_words(engine, (zero_rows_arguments){engine->tallies.memory, 1, 2 * words, 0});
}

static prism_status end_tally(gpu_engine *engine, uint32_t copies, uint64_t tally_words,
                              uint64_t *tallies) {
    const uint64_t *copy = engine->host_tallies.items;
    TRY(gpu_download(engine->stream, engine->host_tallies.items, engine->tallies.memory,
                     copies * tally_words * sizeof *copy));
    for (; copies > 0; copies--, copy += tally_words) {
        for (uint64_t i = 0; i < tally_words; i++) {
            tallies[i] += copy[i];
        }
    }
    return PRISM_OK;
}

static prism_status draw_slots(gpu_engine *engine, const sample_request *request) {
    const sampling_plan *plan = engine->plan;
    sampler_arguments launch = {.program = engine->program,
                                .request = *request,
                                .keys = sampler_keys_for(request->seed),
                                .tally_words = request_tally_words(request, plan->totals.outputs)};
    shape_tiles(&launch, plan);
    if (request->form == FORM_TALLY) {
        launch.tally_copies = tally_copies_for(launch.tally_words);
        TRY(begin_tally(engine, launch.tally_copies, launch.tally_words, &launch.request));
    } else if (rows_are_shifted(request)) {
        TRY(zero_words(engine, (zero_rows_arguments){request->rows, plan->totals.outputs,
                                                     (request->shots + 31) / 32, request->stride}));
    }

    const uint32_t tile_shots = 32U << launch.word_bits;
    launch.first_tile = request->first_shot / tile_shots;
    for (uint64_t left = tiles_spanned(request, tile_shots); left > 0; left -= launch.tile_count) {
        launch.tile_count = left;
        if (fair_words_fit(plan) && !engine->lacks_curand) {
            const uint64_t shots = (FAIR_BYTES / fair_bytes_per_tile(plan) - 1) * PLAN_TILE_SHOTS;
            launch.tile_count = smaller(left, shots / tile_shots);
            TRY(fill_fair_words(engine, &launch));
        }
        TRY(launch_tiles(engine, &launch));
        launch.first_tile += launch.tile_count;
    }
    return request->form == FORM_TALLY
               ? end_tally(engine, launch.tally_copies, launch.tally_words, request->tallies)
               : PRISM_OK;
}

/* ---- Plans of rows ---- */

_Static_assert(KERNEL_rows_draw_4 - KERNEL_rows_draw_1 == NARROW_ROW_WORDS - 1,
               "the kernels are in order of width");

/* One thread block fills a multiprocessor, so that its warps share one copy of the tables. */
static gpu_grid shape_row_blocks(const gpu_engine *engine, row_arguments *launch) {
    enum { LEAST_WARPS_BESIDE_TABLES = 16 };
    const uint32_t row_words = launch->program.row_words;
    const uint64_t warp_bytes = row_bytes_per_warp(row_words);
    const uint64_t room = engine->device.shared_bytes_per_block;
    const uint64_t masks = row_mask_count(engine->plan);
    uint64_t table_bytes = (bit_mask(launch->column_bits) + masks * row_words) * sizeof(uint64_t);
    if (launch->has_events && table_bytes + LEAST_WARPS_BESIDE_TABLES * warp_bytes <= room) {
        launch->shared_masks = (uint32_t)masks;
    } else {
        table_bytes = 0;
    }
    launch->warps = (uint32_t)smaller((room - table_bytes) / warp_bytes, ROW_MOST_WARPS);
    const uint64_t blocks = (launch->end_block - launch->first_block - 1) / launch->warps + 1;
    return (gpu_grid){(uint32_t)smaller(blocks, engine->device.multiprocessors), 32 * launch->warps,
                      (uint32_t)(launch->warps * warp_bytes + table_bytes)};
}

static prism_status draw_rows(gpu_engine *engine, const sample_request *request) {
    if (request->shots == 0) {
        return PRISM_OK;
    }
    const sampler_program *program = &engine->plan->program;
    const program_segment *segment = program->segments;
    row_arguments launch = {.program = engine->program,
                            .request = *request,
                            .keys = sampler_keys_for(request->seed),
                            .first_block = request->first_shot >> program->block_bits,
                            .column_bits = segment->column_bits,
                            .has_events = segment->has_events,
                            .has_other_faults = segment->skips.count || segment->thresholds.count ||
                                                segment->fair.count};
    launch.segment_key = segment_key(&launch.keys, &(program_place){0});
    launch.end_block = launch.first_block + tiles_spanned(request, 1U << program->block_bits);
    const gpu_grid grid = shape_row_blocks(engine, &launch);
    const gpu_kernel kernel = (gpu_kernel)(KERNEL_rows_draw_1 + program->row_words - 1);
    if (request->form != FORM_SCREENED) {
        return gpu_launch(engine->stream, kernel, grid, &launch);
    }
    uint64_t counts[SCREEN_TALLIES] = {0};
    TRY(begin_tally(engine, 1, SCREEN_TALLIES, &launch.request));
    TRY(gpu_launch(engine->stream, kernel, grid, &launch));
    TRY(end_tally(engine, 1, SCREEN_TALLIES, counts));
    add_screen_tallies(request->tallies, request->shots, counts[SCREEN_QUIET], counts[SCREEN_KEPT]);
    return PRISM_OK;
}

prism_status gpu_engine_run(gpu_engine *engine, const sample_request *request) {
    return plan_get_layout(engine->plan) == LAYOUT_ROWS ? draw_rows(engine, request)
                                                        : draw_slots(engine, request);
}

/* ---- Emitting rows ---- */

/* A lane takes one word of `lane_rows` rows at a time. */
static prism_status launch_emit(gpu_engine *engine, gpu_kernel kernel, uint32_t most_lane_bits,
                                uint32_t lane_rows, emit_arguments *launch) {
    while (launch->lane_bits < most_lane_bits && 32U << launch->lane_bits < launch->outputs) {
        launch->lane_bits++;
    }
    const uint64_t threads = (launch->rows.count / lane_rows + 1) << launch->lane_bits;
    const uint64_t blocks =
        smaller(threads / SAMPLER_THREADS + 1, 16ULL * engine->device.multiprocessors);
    return gpu_launch(engine->stream, kernel, (gpu_grid){(uint32_t)blocks, SAMPLER_THREADS, 0},
                      launch);
}

prism_status gpu_emit_rows(gpu_engine *engine, const shot_rows *rows, uint32_t outputs,
                           const sample_request *request) {
    if (rows->count == 0 || outputs == 0) {
        return PRISM_OK;
    }
    emit_arguments launch = {.rows = *rows,
                             .request = *request,
                             .outputs = outputs,
                             .tally_words = request_tally_words(request, outputs)};
    if (request->form == FORM_SHOT_MAJOR) {
        return launch_emit(engine, KERNEL_rows_emit_shots, 5, 1, &launch);
    }
    if (request->form == FORM_OUTPUT_MAJOR) {
        /* The other eight lanes write a whole sector of each output. */
        return launch_emit(engine, KERNEL_rows_emit_outputs, 2, 32, &launch);
    }
    launch.tally_copies = tally_copies_for(launch.tally_words);
    TRY(begin_tally(engine, launch.tally_copies, launch.tally_words, &launch.request));
    TRY(launch_emit(engine, KERNEL_rows_emit_tally, 5, 32, &launch));
    return end_tally(engine, launch.tally_copies, launch.tally_words, request->tallies);
}
