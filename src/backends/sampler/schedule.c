#include "backends/sampler/schedule.h"

#include "support/error.h"

/* Longer segments have fewer barriers, and shorter ones fewer slots. */
enum { SEGMENT_VARIABLES = 1024 };
/* A shot's 32 bytes, which a GPU's cache can write without reading them first. */
enum { EMITTED_TOGETHER = 256 };

void block_schedule_free(block_schedule *schedule) {
    free(schedule->variables);
    free(schedule->segments.items);
}

uint32_t effect_segment(const net_block *block, const block_schedule *schedule,
                        index_range effect) {
    return schedule->variables[block->targets.items[effect.first + effect.count - 1]].segment;
}

uint32_t choice_segment(const net_block *block, const block_schedule *schedule,
                        index_range choice) {
    uint32_t segment = NEVER;
    for (uint32_t i = choice.first; i < choice.first + choice.count; i++) {
        const uint32_t own = effect_segment(block, schedule, block->outcomes.items[i].effect);
        segment = own < segment ? own : segment;
    }
    return segment;
}

/* Segments emit whole groups of outputs, but for the last. Ports belong to the last. */
static prism_status cut_segments(const net_block *block, block_schedule *schedule) {
    const uint32_t count = (uint32_t)block->variables.count;
    uint32_t ports = 0;
    while (ports < count && block->variables.items[ports].kind == VARIABLE_PORT) {
        ports++;
    }
    const uint32_t length = count - ports <= NETWORK_NEAR_OUTPUTS ? count : SEGMENT_VARIABLES;
    segment_span span = {count, count, 0, 0};
    TRY(ARRAY_PUSH(&schedule->segments, span));
    uint32_t outputs = 0;
    do {
        span.first_output += span.outputs;
        span.end = span.lowest;
        span.lowest = span.end - ports > length ? span.end - length : 0;
        for (uint32_t v = span.end; v-- > span.lowest;) {
            schedule->variables[v] =
                (variable_plan){(uint32_t)schedule->segments.count, NEVER, outputs, 0};
            outputs += block->variables.items[v].kind == VARIABLE_OUTPUT;
        }
        span.outputs =
            (span.lowest ? outputs - outputs % EMITTED_TOGETHER : outputs) - span.first_output;
        TRY(ARRAY_PUSH(&schedule->segments, span));
    } while (span.lowest > 0);
    return PRISM_OK;
}

static void note_written(const net_block *block, block_schedule *schedule, index_range effect,
                         uint32_t segment) {
    for (uint32_t i = effect.first; i < effect.first + effect.count; i++) {
        uint32_t *first = &schedule->variables[block->targets.items[i]].first_written;
        *first = segment < *first ? segment : *first;
    }
}

static void find_first_writes(const net_block *block, block_schedule *schedule) {
    for (size_t r = 0; r < block->reads.count; r++) {
        note_written(block, schedule, block->reads.items[r].targets, 0);
    }
    for (size_t m = 0; m < block->mechanisms.count; m++) {
        const index_range effect = block->mechanisms.items[m].effect;
        note_written(block, schedule, effect, effect_segment(block, schedule, effect));
    }
    for (size_t c = 0; c < block->choices.count; c++) {
        const index_range choice = block->choices.items[c];
        const uint32_t segment = choice_segment(block, schedule, choice);
        for (uint32_t i = choice.first; i < choice.first + choice.count; i++) {
            note_written(block, schedule, block->outcomes.items[i].effect, segment);
        }
    }
    for (uint32_t v = (uint32_t)block->variables.count; v-- > 0;) {
        if (!is_live_relay(block, schedule, v)) {
            continue;
        }
        const variable_plan relay = schedule->variables[v];
        const index_range targets = block->variables.items[v].targets;
        note_written(block, schedule, targets, relay.segment);
        for (uint32_t i = targets.first; i < targets.first + targets.count; i++) {
            variable_plan *target = &schedule->variables[block->targets.items[i]];
            if (target->segment == relay.segment && target->level <= relay.level) {
                target->level = relay.level + 1;
            }
        }
    }
}

/* The ring reaches from the first output not yet emitted to the last one in use. */
static void size_ring(const net_block *block, block_schedule *schedule) {
    for (size_t v = 0; v < block->variables.count; v++) {
        const variable_plan output = schedule->variables[v];
        if (block->variables.items[v].kind == VARIABLE_OUTPUT) {
            const uint32_t from =
                output.first_written < output.segment ? output.first_written : output.segment;
            const uint32_t size =
                (output.place - schedule->segments.items[from].first_output) / 32 * 32 + 32;
            schedule->ring_size = size > schedule->ring_size ? size : schedule->ring_size;
        }
    }
}

/* `links` has a word for each segment and each variable. It chains the relays that start in each
 * segment and, once they are spent, those whose slots are free. All are counted from 1. */
static void place_relays(const net_block *block, block_schedule *schedule, uint32_t *links) {
    uint32_t *starting = links;
    uint32_t *next = links + schedule->segments.count;
    for (uint32_t v = 0; v < block->variables.count; v++) {
        if (is_live_relay(block, schedule, v)) {
            next[v] = starting[schedule->variables[v].first_written];
            starting[schedule->variables[v].first_written] = v + 1;
        }
    }
    uint32_t spent = 0;
    for (size_t s = 0; s < schedule->segments.count; s++) {
        for (uint32_t relay = starting[s]; relay; relay = next[relay - 1]) {
            schedule->variables[relay - 1].place =
                spent ? schedule->variables[spent - 1].place : schedule->relay_slots++;
            spent = spent ? next[spent - 1] : 0;
        }
        const segment_span span = schedule->segments.items[s];
        for (uint32_t v = span.lowest; v < span.end; v++) {
            if (is_live_relay(block, schedule, v)) {
                next[v] = spent;
                spent = v + 1;
            }
        }
    }
}

prism_status schedule_block(const net_block *block, block_schedule *schedule) {
    TRY(ALLOCATE(&schedule->variables, block->variables.count));
    TRY(cut_segments(block, schedule));
    find_first_writes(block, schedule);
    size_ring(block, schedule);
    uint32_t *links = NULL;
    TRY(ALLOCATE(&links, schedule->segments.count + block->variables.count));
    place_relays(block, schedule, links);
    free(links);
    return PRISM_OK;
}
