#include "backends/sampler/encode.h"

#include "backends/sampler/fault_tables.h"
#include "support/error.h"

/* From these probabilities on, comparing 32 shots at once beats drawing the faults one by one. A
 * choice pays for each of its outcomes. */
static const double LIKELY_FLIP = 0.04;
static const double LIKELY_PER_OUTCOME = 0.015;
/* In rows, a fault costs less and a comparison more. */
static const double LIKELY_ROW_FLIP = 0.1;

typedef struct block_encoder {
    sampling_plan *plan;
    const net_block *block;
    const block_schedule *schedule;
    uint32_t ring_slot;
    block_work *work;
    /* Sources are the mechanisms and then the choices. These chain each segment's, counted from 1.
     */
    uint32_t *first_source, *next_source;
    /* For the segment at hand. */
    ARRAY_OF(rated_effect) events;
    ARRAY_OF(rare_site) sites;
    ARRAY_OF(double) cumulative; /* for each of the sites' outcomes */
    ARRAY_OF(net_variable) sum;
    uint64_t streams;
} block_encoder;

static uint32_t port_slot(uint32_t port) {
    return spread_slot(FIRST_PORT + port);
}

static uint32_t slot_of(const block_encoder *coder, net_variable v) {
    const block_variable *variable = &coder->block->variables.items[v];
    const uint32_t place = coder->schedule->variables[v].place;
    const uint32_t ring_size = coder->schedule->ring_size;
    if (variable->kind == VARIABLE_PORT) {
        return port_slot(variable->port);
    }
    return spread_slot(coder->ring_slot +
                       (variable->kind == VARIABLE_OUTPUT ? place % ring_size : ring_size + place));
}

static prism_status encode_row_mask(block_encoder *coder, net_effect effect, slot_effect *encoded) {
    sampling_plan *plan = coder->plan;
    const uint32_t words = padded_row_words(plan->program.row_words);
    TRY(ARRAY_RESERVE(&plan->row_masks, words));
    uint64_t *mask = memset(plan->row_masks.items + plan->row_masks.count, 0, words * sizeof *mask);
    for (size_t i = 0; i < effect.count; i++) {
        const uint32_t output = coder->schedule->variables[effect.variables[i]].place;
        mask[output / 64] |= bit_mask(output);
    }
    *encoded = row_mask_count(plan);
    plan->row_masks.count += words;
    return PRISM_OK;
}

static prism_status encode_effect(block_encoder *coder, net_effect effect, slot_effect *encoded) {
    sampling_plan *plan = coder->plan;
    coder->work->weight += (double)effect.count;
    if (plan_get_layout(plan) == LAYOUT_ROWS) {
        return encode_row_mask(coder, effect, encoded);
    }
    const size_t parts = (effect.count + 3) / 4;
    TRY(ARRAY_RESERVE(&plan->lists, parts + 1));
    list_part *list = plan->lists.items + plan->lists.count;
    bool fits = effect.count <= 4;
    *encoded = 0;
    for (size_t i = 0; i < 4 * parts; i++) {
        const uint32_t slot = i < effect.count ? slot_of(coder, effect.variables[i]) : SLOT_NONE;
        list[i / 4].slots[i % 4] = slot | (i % 4 == 3 && i + 1 < effect.count ? LIST_GOES_ON : 0);
        fits = fits && slot < EFFECT_IS_LIST;
        *encoded |= (uint64_t)slot << EFFECT_SLOT_BITS * (i % 4);
    }
    if (!fits) {
        *encoded = (uint64_t)EFFECT_IS_LIST << 3 * EFFECT_SLOT_BITS | plan->lists.count;
        plan->lists.count += parts;
    }
    return PRISM_OK;
}

/* ---- Sources ---- */

static prism_status add_threshold(block_encoder *coder, net_effect effect,
                                  long double probability) {
    threshold_source source = {.source.bound = bound_for(probability), .stream = coder->streams};
    coder->work->thresholds++;
    TRY(encode_effect(coder, effect, &source.source.effect));
    return ARRAY_PUSH(&coder->plan->thresholds, source);
}

static prism_status add_rare_site(block_encoder *coder, const choice_outcome *outcomes,
                                  uint32_t count) {
    rare_site site = {0, {(uint32_t)coder->plan->outcomes.count, count}};
    for (uint32_t i = 0; i < count; i++) {
        bounded_effect outcome = {0};
        site.probability += outcomes[i].probability;
        TRY(encode_effect(coder, stored_effect(coder->block, outcomes[i].effect), &outcome.effect));
        TRY(ARRAY_PUSH(&coder->plan->outcomes, outcome));
        TRY(ARRAY_PUSH(&coder->cumulative, site.probability));
    }
    return ARRAY_PUSH(&coder->sites, site);
}

static prism_status add_mechanism(block_encoder *coder, const mechanism *source) {
    const net_effect effect = stored_effect(coder->block, source->effect);
    rated_effect event = {source->rate, 0};
    if (isinf(source->rate)) {
        coder->work->fair_bits++;
        TRY(encode_effect(coder, effect, &event.effect));
        return ARRAY_PUSH(&coder->plan->fair_effects, event.effect);
    }
    const double odd = -expm1(-2 * source->rate) / 2;
    if (odd == 0 && !source->inverted) {
        return PRISM_OK;
    }
    coder->work->mechanisms++;
    coder->work->faults += source->inverted ? 1 - odd : odd;
    const bool in_rows = plan_get_layout(coder->plan) == LAYOUT_ROWS;
    if (source->inverted || odd >= (in_rows ? LIKELY_ROW_FLIP : LIKELY_FLIP)) {
        coder->streams++;
        return add_threshold(coder, effect, source->inverted ? 1.0L - odd : odd);
    }
    if (coder->events.count == MAX_SEGMENT_EVENTS ||
        row_mask_count(coder->plan) >> ROW_EFFECT_BITS) {
        return add_rare_site(coder, &(choice_outcome){odd, source->effect}, 1);
    }
    TRY(encode_effect(coder, effect, &event.effect));
    return ARRAY_PUSH(&coder->events, event);
}

static prism_status add_choice(block_encoder *coder, index_range choice) {
    const choice_outcome *outcomes = coder->block->outcomes.items + choice.first;
    double total = 0;
    for (uint32_t i = 0; i < choice.count; i++) {
        total += outcomes[i].probability;
    }
    coder->work->mechanisms += choice.count;
    coder->work->faults += total;
    if (total < fmin(LIKELY_PER_OUTCOME * choice.count, 0.5)) {
        return add_rare_site(coder, outcomes, choice.count);
    }
    /* A number within one outcome's bound is within all later ones', so each threshold flips the
     * difference to the next outcome. A total that is 1 but for rounding leaves no shot out. */
    const long double scale = total > 1 - 4e-16 * choice.count ? total : 1;
    long double cumulative = 0;
    coder->streams++;
    for (uint32_t i = 0; i < choice.count; i++) {
        const bool last = i + 1 == choice.count;
        const net_effect own = stored_effect(coder->block, outcomes[i].effect);
        const net_effect next =
            last ? (net_effect){NULL, 0} : stored_effect(coder->block, outcomes[i + 1].effect);
        TRY(ARRAY_RESERVE(&coder->sum, own.count + next.count));
        cumulative += outcomes[i].probability / scale;
        TRY(add_threshold(coder,
                          (net_effect){coder->sum.items, effects_add(own, next, coder->sum.items)},
                          last && scale == total ? 1 : cumulative));
    }
    return PRISM_OK;
}

static prism_status encode_sources(block_encoder *coder, size_t s, program_segment *segment) {
    sampling_plan *plan = coder->plan;
    const net_block *block = coder->block;
    coder->events.count = coder->sites.count = coder->streams = 0;
    segment->fair.first = (uint32_t)plan->fair_effects.count;
    segment->thresholds.first = (uint32_t)plan->thresholds.count;
    coder->cumulative.count = 0;
    const size_t first_outcome = plan->outcomes.count;
    for (uint32_t source = coder->first_source[s]; source;
         source = coder->next_source[source - 1]) {
        TRY(source <= block->mechanisms.count
                ? add_mechanism(coder, &block->mechanisms.items[source - 1])
                : add_choice(coder, block->choices.items[source - 1 - block->mechanisms.count]));
    }
    segment->fair.count = (uint32_t)plan->fair_effects.count - segment->fair.first;
    segment->thresholds.count = (uint32_t)plan->thresholds.count - segment->thresholds.first;
    TRY(add_event_tables(plan, coder->events.items, coder->events.count, segment));
    return add_skip_tasks(plan, coder->sites.items, coder->sites.count, coder->cumulative.items,
                          first_outcome, segment);
}

/* ---- Relays and ports ---- */

/* Appends to a level of the segment, which has room. */
static prism_status add_relay(block_encoder *coder, const program_segment *segment, uint32_t level,
                              uint32_t slot, index_range targets) {
    index_range *relays = &coder->plan->levels.items[segment->levels.first + level];
    relay_step *relay = &coder->plan->relays.items[relays->first + relays->count++];
    *relay = (relay_step){.slot = slot};
    coder->work->xors += targets.count + 1;
    return encode_effect(coder, stored_effect(coder->block, targets), &relay->targets);
}

/* Counts one more relay in a level of the segment, adding levels as needed. */
static prism_status count_relay(sampling_plan *plan, program_segment *segment, uint32_t level) {
    for (; segment->levels.count <= level; segment->levels.count++) {
        TRY(ARRAY_PUSH(&plan->levels, ((index_range){0, 0})));
    }
    plan->levels.items[segment->levels.first + level].count++;
    return PRISM_OK;
}

static prism_status make_room_for_levels(sampling_plan *plan, const program_segment *segment) {
    for (uint32_t i = 0; i < segment->levels.count; i++) {
        index_range *level = &plan->levels.items[segment->levels.first + i];
        const uint32_t count = level->count;
        TRY(ARRAY_RESERVE(&plan->relays, count));
        *level = (index_range){(uint32_t)plan->relays.count, 0};
        plan->relays.count += count;
    }
    return PRISM_OK;
}

static prism_status encode_relays(block_encoder *coder, size_t s, program_segment *segment) {
    sampling_plan *plan = coder->plan;
    const net_block *block = coder->block;
    const variable_plan *variables = coder->schedule->variables;
    const segment_span span = coder->schedule->segments.items[s];
    const size_t reads = s == 0 ? block->reads.count : 0;
    segment->levels.first = (uint32_t)plan->levels.count;
    for (size_t r = 0; r < reads; r++) {
        TRY(count_relay(plan, segment, 0));
    }
    for (uint32_t v = span.lowest; v < span.end; v++) {
        if (is_live_relay(block, coder->schedule, v)) {
            TRY(count_relay(plan, segment, variables[v].level));
        }
    }
    TRY(make_room_for_levels(plan, segment));
    for (size_t r = 0; r < reads; r++) {
        TRY(add_relay(coder, segment, 0, port_slot(block->reads.items[r].port),
                      block->reads.items[r].targets));
    }
    for (uint32_t v = span.end; v-- > span.lowest;) {
        if (is_live_relay(block, coder->schedule, v)) {
            TRY(add_relay(coder, segment, variables[v].level, slot_of(coder, v),
                          block->variables.items[v].targets));
        }
    }
    return PRISM_OK;
}

/* ---- The block ---- */

static prism_status encode_segments(block_encoder *coder) {
    const net_block *block = coder->block;
    const block_schedule *schedule = coder->schedule;
    const size_t sources = block->mechanisms.count + block->choices.count;
    TRY(ALLOCATE(&coder->first_source, schedule->segments.count));
    TRY(ALLOCATE(&coder->next_source, sources));
    for (size_t i = 0; i < sources; i++) {
        const uint32_t s = i < block->mechanisms.count
                               ? effect_segment(block, schedule, block->mechanisms.items[i].effect)
                               : choice_segment(block, schedule,
                                                block->choices.items[i - block->mechanisms.count]);
        coder->next_source[i] = coder->first_source[s];
        coder->first_source[s] = (uint32_t)i + 1;
    }
    for (size_t s = block->reads.count == 0; s < schedule->segments.count; s++) {
        const segment_span span = schedule->segments.items[s];
        program_segment segment = {.outputs = span.outputs,
                                   .ring_slot = coder->ring_slot,
                                   .ring_size = schedule->ring_size,
                                   .ring_first =
                                       span.outputs ? span.first_output % schedule->ring_size : 0};
        coder->work->outputs += span.outputs;
        TRY(encode_sources(coder, s, &segment));
        TRY(encode_relays(coder, s, &segment));
        TRY(ARRAY_PUSH(&coder->plan->segments, segment));
    }
    return PRISM_OK;
}

prism_status encode_block(sampling_plan *plan, const net_block *block,
                          const block_schedule *schedule, uint32_t ring_slot, block_work *work) {
    block_encoder coder = {
        .plan = plan, .block = block, .schedule = schedule, .ring_slot = ring_slot, .work = work};
    const prism_status status = encode_segments(&coder);
    free(coder.first_source);
    free(coder.next_source);
    free(coder.events.items);
    free(coder.sites.items);
    free(coder.cumulative.items);
    free(coder.sum.items);
    return status;
}
