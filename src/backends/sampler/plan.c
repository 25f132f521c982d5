/* Turning a finished network into a plan. */
#include "backends/sampler/encode.h"
#include "backends/sampler/engine.h"
#include "support/error.h"

_Static_assert((int)PLAN_MAX_LOOP_DEPTH <= (int)PROGRAM_MAX_LOOP_DEPTH,
               "engines can hold every loop");
_Static_assert(PLAN_MAX_WORK <= UINT64_C(1) << (64 - EVENT_PAIR_BITS),
               "segments have distinct counters");

/* One thread's time in a shot, for routing. */
static const double SECONDS_PER_FAULT = 4e-9;
static const double SECONDS_PER_THRESHOLD = 0.2e-9;
static const double SECONDS_PER_BIT = 0.02e-9;
static const double SECONDS_PER_XOR = 0.002e-9;
static const double SECONDS_PER_ROW_FAULT = 1.7e-9;
static const double SECONDS_PER_ROW_WORD = 0.25e-9;
static const double SECONDS_PER_MASKED_WORD = 0.04e-9;

uint32_t tile_word_bits(uint32_t slot_count) {
    const uint32_t words = TILE_BUDGET_BYTES / sizeof(uint32_t) / slot_count;
    return highest_bit((words < PLAN_TILE_SHOTS / 32 ? words : PLAN_TILE_SHOTS / 32) | 1);
}

const plan_totals *plan_get_totals(const sampling_plan *plan) {
    return &plan->totals;
}

plan_layout plan_get_layout(const sampling_plan *plan) {
    return plan->program.row_words ? LAYOUT_ROWS : LAYOUT_SLOTS;
}

void plan_destroy(sampling_plan *plan) {
    if (plan) {
#define X(type, name) free(plan->name.items);
        PROGRAM_ARRAYS(X)
#undef X
        memory_unmap(plan->packed, plan->packed_bytes);
        free(plan);
    }
}

prism_status plan_check_range(const sampling_plan *plan, uint64_t first_shot, uint64_t shots) {
    const uint64_t fair_words = (plan->totals.fair_bits + 1) * FAIR_WORDS;
    const uint64_t in_stream = UINT64_MAX / fair_words - PLAN_TILE_SHOTS / FAIR_SHOTS;
    const uint64_t most =
        in_stream < bit_mask(53) / FAIR_SHOTS ? in_stream * FAIR_SHOTS : bit_mask(53);
    if (first_shot > most || shots > most - first_shot) {
        return FAIL(PRISM_ERROR_ARGUMENT,
                    "%llu shots from shot %llu go past this sampler's last, which is %llu (at most "
                    "2^53 - 1)",
                    (unsigned long long)shots, (unsigned long long)first_shot,
                    (unsigned long long)most - 1);
    }
    return PRISM_OK;
}

static void add_work(block_work *sum, const block_work *more, double times) {
    sum->outputs += times * more->outputs;
    sum->fair_bits += times * more->fair_bits;
    sum->mechanisms += times * more->mechanisms;
    sum->weight += times * more->weight;
    sum->faults += times * more->faults;
    sum->thresholds += times * more->thresholds;
    sum->xors += times * more->xors;
}

static double shot_seconds(const sampling_plan *plan, const block_work *work) {
    if (plan_get_layout(plan) == LAYOUT_ROWS) {
        return SECONDS_PER_ROW_FAULT * fmin(work->faults, 0.1 * work->mechanisms) +
               SECONDS_PER_THRESHOLD * work->thresholds +
               padded_row_words(plan->program.row_words) *
                   (SECONDS_PER_ROW_WORD +
                    SECONDS_PER_MASKED_WORD * (work->thresholds + work->fair_bits));
    }
    return SECONDS_PER_FAULT * fmin(work->faults, 0.05 * work->mechanisms) +
           SECONDS_PER_THRESHOLD * work->thresholds + SECONDS_PER_XOR * work->xors +
           SECONDS_PER_BIT * (work->outputs + work->fair_bits + 1);
}

static prism_status set_totals(sampling_plan *plan, const block_work *work, double segments) {
    if (work->outputs > (double)PLAN_MAX_OUTPUTS) {
        return FAIL(PRISM_ERROR_UNSUPPORTED, "a shot would have %.3g bits, and the limit is 2^31",
                    work->outputs);
    }
    const double steps =
        segments + work->outputs + work->fair_bits + work->mechanisms + work->weight;
    if (steps > (double)PLAN_MAX_WORK) {
        return FAIL(PRISM_ERROR_UNSUPPORTED, "a shot would take %.3g steps, and the limit is 2^38",
                    steps);
    }
    plan->totals = (plan_totals){
        .outputs = (uint64_t)work->outputs,
        .fair_bits = (uint64_t)work->fair_bits,
        .mechanisms = (uint64_t)work->mechanisms,
        .weight = (uint64_t)work->weight,
        .faults = work->faults,
        .cpu_seconds = shot_seconds(plan, work),
    };
    return PRISM_OK;
}

static prism_status encode_blocks(sampling_plan *plan, const network *net,
                                  const block_schedule *schedules, uint32_t ring_slot) {
    struct {
        uint32_t first_segment;
        double runs;
    } loops[PLAN_MAX_LOOP_DEPTH + 1] = {{0, 1}};
    size_t depth = 0;
    block_work total = {0};
    double segments = 0;
    for (size_t b = net->blocks.count; b-- > 0;) {
        const net_block *block = &net->blocks.items[b];
        block_work work = {0};
        TRY(encode_block(plan, block, &schedules[b], ring_slot, &work));
        add_work(&total, &work, loops[depth].runs);
        segments += loops[depth].runs * (double)schedules[b].segments.count;
        program_segment *last = &plan->segments.items[plan->segments.count - 1];
        last->loop_repetitions = block->loop_repetitions;
        if (block->loop_repetitions > 0) {
            depth++;
            loops[depth].first_segment = (uint32_t)plan->segments.count;
            loops[depth].runs = loops[depth - 1].runs * (double)block->loop_repetitions;
        } else if (block->ends_loop) {
            last->loop_start = loops[depth--].first_segment;
        }
    }
    return set_totals(plan, &total, segments);
}

static size_t packed_size(size_t bytes) {
    return (bytes + 63) / 64 * 64;
}

/* Moves an array to `*next`, and returns where it is now. */
static void *pack_array(char **next, void *items, size_t bytes) {
    void *place = bytes ? memcpy(*next, items, bytes) : *next;
    *next += packed_size(bytes);
    free(items);
    return place;
}

static prism_status pack_arrays(sampling_plan *plan) {
    size_t counts = 0;
#define X(type, name)                                                                              \
    plan->packed_bytes += packed_size(plan->name.count * sizeof(type));                            \
    counts += plan->name.count;
    PROGRAM_ARRAYS(X)
#undef X
    if (counts > INT32_MAX) {
        return FAIL(PRISM_ERROR_UNSUPPORTED, "the sampler's tables would have over 2^31 entries");
    }
    void *memory = NULL;
    TRY(memory_map(plan->packed_bytes, &memory));
    char *next = plan->packed = memory;
#define X(type, name)                                                                              \
    plan->program.name = pack_array(&next, plan->name.items, plan->name.count * sizeof(type));     \
    plan->name.items = NULL;
    PROGRAM_ARRAYS(X)
#undef X
    return PRISM_OK;
}

static prism_status lay_out_rows(sampler_program *program, const network *net) {
    const net_block *block = open_block(net);
    const size_t count = block->variables.count;
    bool fits = net->blocks.count == 1 && net->port_count == 0 && count > 0 && count % 64 == 0 &&
                count / 64 <= NARROW_ROW_WORDS;
    for (size_t v = 0; fits && v < count; v++) {
        fits = block->variables.items[v].kind == VARIABLE_OUTPUT;
    }
    if (!fits) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "a plan of rows takes 1 to %d whole words of outputs, and nothing else",
                    NARROW_ROW_WORDS);
    }
    program->row_words = (uint32_t)(count / 64);
    program->block_bits = row_block_bits(program->row_words);
    return PRISM_OK;
}

static prism_status fill_plan(sampling_plan *plan, const network *net, plan_layout layout,
                              block_schedule *schedules) {
    const uint32_t ring_slot = (FIRST_PORT + net->port_count + 31) / 32 * 32;
    uint64_t most_slots = 0;
    for (size_t b = 0; b < net->blocks.count; b++) {
        TRY(schedule_block(&net->blocks.items[b], &schedules[b]));
        const uint64_t slots = (uint64_t)schedules[b].ring_size + schedules[b].relay_slots;
        most_slots = slots > most_slots ? slots : most_slots;
    }
    sampler_program *program = &plan->program;
    program->slot_count = spread_slot((uint32_t)(ring_slot + most_slots));
    const uint32_t block_bits = 5 + tile_word_bits(program->slot_count);
    program->block_bits = block_bits < lowest_bit(FAIR_SHOTS) ? block_bits : lowest_bit(FAIR_SHOTS);
    if (layout == LAYOUT_ROWS) {
        TRY(lay_out_rows(program, net));
    }
    TRY(encode_blocks(plan, net, schedules, ring_slot));

    program->segment_count = (uint32_t)plan->segments.count;
    program->fair_bits = plan->totals.fair_bits;
    return pack_arrays(plan);
}

prism_status network_finish(network *net, plan_layout layout, sampling_plan **plan) {
    *plan = NULL;
    block_schedule *schedules = NULL;
    sampling_plan *made = NULL;
    TRY(ALLOCATE(&schedules, net->blocks.count));
    prism_status status = ALLOCATE(&made, 1);
    if (status == PRISM_OK) {
        status = fill_plan(made, net, layout, schedules);
    }
    for (size_t b = 0; b < net->blocks.count; b++) {
        block_schedule_free(&schedules[b]);
    }
    free(schedules);
    if (status != PRISM_OK) {
        plan_destroy(made);
        return status;
    }
    *plan = made;
    return PRISM_OK;
}
