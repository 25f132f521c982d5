/* A forward pass cuts the model into blocks, and a backward pass hands them to the network.
 *
 * At a cut, the detectors below the *frontier* are final, and those from there to the *reach* may
 * hold flips already. These travel in ports, by their distance from the frontier, so every
 * repetition of a loop looks the same. Observables wait in ports of their own for the last block.
 */
#include "backends/sampler/from_error_model.h"

#include "backends/sampler/network.h"
#include "backends/sampler/sampler_front.h"
#include "circuit/error_model.h"
#include "support/clock.h"
#include "support/error.h"

#include <inttypes.h>

enum { MOST_UNROLLED_BITS = 26 };

/* In a model with very many loops, each gets a body this many times smaller. */
enum { CROWDED_BODY_DIVISOR = 64 };

typedef struct error_instance {
    const model_error *error;
    uint64_t shift;
} error_instance;

/* In a loop, the numbers are those of its first repetition. */
typedef struct model_block {
    size_t first_instance, end_instance;
    uint64_t begin, end; /* the frontier before and after it */
    uint64_t reach_before, reach_after;
    uint64_t repetitions; /* of the loop that it starts; 0 if it follows a loop or is the first */
} model_block;

typedef struct model_compiler {
    const prism_error_model *model;
    bool report_errors;
    model_folding folding;

    ARRAY_OF(error_instance) instances;
    ARRAY_OF(model_block) blocks;
    model_block open; /* its reach_after grows with its errors */
    uint64_t size;
    uint32_t depth;

    ARRAY_OF(uint32_t) port_observables; /* those that an error flips take the first ports */
    net_variable *observables;           /* what to flip for each, in the block being built */
    ARRAY_OF(net_variable) effect;
    network *net;
} model_compiler;

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t excess(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

/* ---- Cutting ---- */

static prism_status spend(model_compiler *c, uint64_t size) {
    c->size += size;
    const uint64_t written = c->model->errors.count + c->model->targets.count;
    if (excess(c->size, written) > UINT64_C(1) << MOST_UNROLLED_BITS) {
        return FAIL(
            PRISM_ERROR_UNSUPPORTED,
            "the error model unrolls past the limit of 2^%d errors, targets and detectors: %s",
            MOST_UNROLLED_BITS,
            c->report_errors ? "no loop stays folded when errors are reported"
                             : "too much of it is not in loops that can stay folded");
    }
    return PRISM_OK;
}

static prism_status add_errors(model_compiler *c, uint32_t first, uint32_t end, uint64_t shift) {
    for (uint32_t i = first; i < end; i++) {
        const model_error *error = &c->model->errors.items[i];
        TRY(spend(c, 1 + (uint64_t)error->num_targets));
        TRY(ARRAY_PUSH(&c->instances, ((error_instance){error, shift})));
        for (uint32_t t = 0; t < error->num_targets; t++) {
            const uint64_t output = model_output(c->model, error, t, shift);
            if (output < c->model->num_detectors) {
                c->open.reach_after = larger(c->open.reach_after, output + 1);
            }
        }
    }
    return PRISM_OK;
}

/* Ends the open block at `end`, and opens one at `begin` with `window` detectors pending. */
static prism_status cut(model_compiler *c, uint64_t end, uint64_t begin, uint64_t window,
                        uint64_t repetitions) {
    c->open.end = end;
    c->open.end_instance = c->instances.count;
    TRY(spend(c, end - c->open.begin + window + c->port_observables.count));
    TRY(ARRAY_PUSH(&c->blocks, c->open));
    c->open = (model_block){.first_instance = c->instances.count,
                            .begin = begin,
                            .reach_before = begin + window,
                            .reach_after = begin + window,
                            .repetitions = repetitions};
    return PRISM_OK;
}

/* `groups` runs of a body that is `group` repetitions long, each moving the frontier `advance`. */
typedef struct loop_fold {
    uint64_t groups, group, begin, advance, window;
} loop_fold;

/* How the `left` repetitions that start `shift` past the loop's first can stay folded. With fewer
 * than two groups they cannot, but those after the next one still may. */
static loop_fold find_fold(const model_compiler *c, const model_loop *loop, uint64_t shift,
                           uint64_t left) {
    if (c->report_errors || c->depth == PLAN_MAX_LOOP_DEPTH ||
        left * loop->stride.size <= excess(c->folding.free_size, c->size)) {
        return (loop_fold){0};
    }
    const uint64_t detectors = c->model->num_detectors;
    const uint64_t start = loop->before.shift + shift;
    const uint64_t first_flip = loop->reach && loop->stride.shift ? loop->lowest + shift : start;
    loop_fold fold = {.begin = larger(c->open.begin, smaller(first_flip, detectors))};
    const uint64_t step = fold.begin < detectors ? loop->stride.shift : 0;
    fold.window = loop->reach ? excess(loop->reach + shift, fold.begin + step) : 0;
    const uint64_t pending = excess(c->open.reach_after, fold.begin);
    if (step == 0) {
        fold.window = larger(fold.window, pending);
    } else if (pending > fold.window) {
        return (loop_fold){0};
    } else {
        /* What follows the loop may flip any detector from its last shift on. */
        left = excess(smaller(start + left * step, detectors), fold.begin) / step;
    }
    const uint64_t body_size =
        c->folding.body_size / (c->size > c->folding.free_size ? CROWDED_BODY_DIVISOR : 1);
    fold.group = larger(1, larger(body_size, fold.window) / loop->stride.size);
    fold.groups = left / fold.group;
    fold.advance = fold.group * step;
    return fold;
}

static prism_status add_loop(model_compiler *c, uint32_t index, uint64_t shift);

static prism_status add_body(model_compiler *c, uint32_t index, uint64_t shift) {
    const model_loop *loops = c->model->loops.items;
    uint32_t next_error = loops[index].first_error;
    for (uint32_t inner = index + 1; inner < loops[index].end_loop; inner = loops[inner].end_loop) {
        TRY(spend(c, 1));
        TRY(add_errors(c, next_error, loops[inner].first_error, shift));
        TRY(add_loop(c, inner, shift));
        next_error = loops[inner].end_error;
    }
    return add_errors(c, next_error, loops[index].end_error, shift);
}

static prism_status add_fold(model_compiler *c, uint32_t index, uint64_t shift, loop_fold fold) {
    TRY(cut(c, fold.begin, fold.begin, fold.window, fold.groups));
    c->depth++;
    for (uint64_t i = 0; i < fold.group; i++) {
        TRY(add_body(c, index, shift + i * c->model->loops.items[index].stride.shift));
    }
    c->depth--;
    return cut(c, fold.begin + fold.advance, fold.begin + fold.groups * fold.advance, fold.window,
               0);
}

static prism_status add_loop(model_compiler *c, uint32_t index, uint64_t shift) {
    const model_loop *loop = &c->model->loops.items[index];
    for (uint64_t left = loop->repetitions; left > 0;) {
        if (loop->stride.errors == 0) {
            /* Such a loop matters only as a way to keep its detectors folded. */
            if (c->report_errors || loop->before.shift + shift >= c->model->num_detectors) {
                break;
            }
            TRY(spend(c, 1));
        }
        const loop_fold fold = find_fold(c, loop, shift, left);
        const uint64_t done = fold.groups < 2 ? 1 : fold.groups * fold.group;
        TRY(fold.groups < 2 ? add_body(c, index, shift) : add_fold(c, index, shift, fold));
        left -= done;
        shift += done * loop->stride.shift;
    }
    return PRISM_OK;
}

/* ---- Building the network ---- */

static prism_status list_flipped_observables(model_compiler *c) {
    const prism_error_model *model = c->model;
    TRY(ALLOCATE(&c->observables, model->num_observables));
    for (size_t i = 0; i < model->targets.count; i++) {
        if (model->targets.items[i] >= MODEL_OBSERVABLE) {
            c->observables[model->targets.items[i] - MODEL_OBSERVABLE] = 1;
        }
    }
    /* Descending, so that an error's variables come out in order. */
    for (uint32_t i = (uint32_t)model->num_observables; i-- > 0;) {
        if (c->observables[i]) {
            TRY(ARRAY_PUSH(&c->port_observables, i));
        }
    }
    return PRISM_OK;
}

/* Variables are added from the latest output to the earliest, so each run counts down. */
typedef struct block_variables {
    net_variable last_detector;
    uint64_t detector_end;
} block_variables;

static net_variable detector_variable(const block_variables *variables, uint64_t detector) {
    return variables->last_detector + (net_variable)(variables->detector_end - 1 - detector);
}

/* `*next` is the number of the next variable. */
static prism_status add_outputs(model_compiler *c, uint64_t count, net_variable *next) {
    net_variable first = 0;
    *next += (net_variable)count;
    return count ? network_add_outputs(c->net, (uint32_t)count, &first) : PRISM_OK;
}

static prism_status add_observable_outputs(model_compiler *c, const model_block *block,
                                           net_variable *next) {
    const uint64_t count = c->model->num_observables;
    const bool far = block->end - block->begin + count > NETWORK_NEAR_OUTPUTS;
    TRY(add_outputs(c, count, next));
    const net_variable first_observable = *next - 1;
    for (size_t port = 0; port < c->port_observables.count; port++) {
        const uint32_t observable = c->port_observables.items[port];
        const net_variable output = first_observable - observable;
        c->observables[observable] = output;
        if (far) {
            TRY(network_add_relay(c->net, (net_effect){&output, 1}, &c->observables[observable]));
            ++*next;
        }
    }
    return PRISM_OK;
}

static prism_status add_variables(model_compiler *c, const model_block *block, bool is_last,
                                  block_variables *variables) {
    const uint32_t observable_ports = (uint32_t)c->port_observables.count;
    net_variable next = 0;
    if (is_last) {
        TRY(add_outputs(c, c->report_errors ? c->instances.count : 0, &next));
        TRY(add_observable_outputs(c, block, &next));
    } else {
        for (; next < observable_ports; next++) {
            TRY(network_write_port(c->net, next, &c->observables[c->port_observables.items[next]]));
        }
    }
    *variables = (block_variables){next, larger(block->end, block->reach_after)};
    for (uint32_t i = (uint32_t)(variables->detector_end - block->end); i-- > 0; next++) {
        net_variable pending = 0;
        TRY(network_write_port(c->net, observable_ports + i, &pending));
    }
    return add_outputs(c, block->end - block->begin, &next);
}

static prism_status add_source(model_compiler *c, const block_variables *variables, size_t index) {
    const error_instance instance = c->instances.items[index];
    const uint64_t detectors = c->model->num_detectors;
    TRY(ARRAY_RESERVE(&c->effect, 1 + (size_t)instance.error->num_targets));
    net_variable *effect = c->effect.items;
    size_t count = 0;
    if (c->report_errors) {
        effect[count++] = (net_variable)(c->instances.count - 1 - index);
    }
    for (uint32_t t = instance.error->num_targets; t-- > 0;) {
        const uint64_t output = model_output(c->model, instance.error, t, instance.shift);
        effect[count++] = output < detectors ? detector_variable(variables, output)
                                             : c->observables[output - detectors];
    }
    return network_add_flip(c->net, (net_effect){effect, count}, instance.error->probability);
}

static prism_status build_block(model_compiler *c, size_t index) {
    const model_block *block = &c->blocks.items[index];
    const bool is_last = index + 1 == c->blocks.count;
    block_variables variables;
    TRY(add_variables(c, block, is_last, &variables));
    for (size_t i = block->end_instance; i-- > block->first_instance;) {
        TRY(add_source(c, &variables, i));
    }
    if (index == 0) {
        return PRISM_OK;
    }
    const uint32_t observable_ports = (uint32_t)c->port_observables.count;
    for (uint32_t port = 0; is_last && port < observable_ports; port++) {
        const net_variable *observable = &c->observables[c->port_observables.items[port]];
        TRY(network_read_port(c->net, port, (net_effect){observable, 1}));
    }
    for (uint32_t i = 0; i < block->reach_before - block->begin; i++) {
        const net_variable detector = detector_variable(&variables, block->begin + i);
        TRY(network_read_port(c->net, observable_ports + i, (net_effect){&detector, 1}));
    }
    return block->repetitions ? network_begin_loop(c->net, block->repetitions)
                              : network_end_loop(c->net);
}

static prism_status compile(model_compiler *c, sampler_parts *parts) {
    const uint64_t detectors = c->model->num_detectors;
    const uint64_t outputs = detectors + parts->num_observables + parts->num_errors;
    if (outputs > PLAN_MAX_OUTPUTS) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "a shot of the error model has %" PRIu64 " bits, past the limit of %" PRIu64,
                    outputs, PLAN_MAX_OUTPUTS);
    }
    TRY(spend(c, parts->num_errors));
    TRY(list_flipped_observables(c));
    TRY(add_body(c, 0, 0));
    TRY(cut(c, detectors, detectors, 0, 0));
    TRY(network_create(&c->net));
    for (size_t i = c->blocks.count; i-- > 0;) {
        TRY(build_block(c, i));
    }
    return network_finish(c->net, LAYOUT_SLOTS, &parts->plan);
}

prism_status sampler_from_error_model(prism_context *context, const prism_error_model *model,
                                      bool report_errors, model_folding folding,
                                      prism_sampler **sampler) {
    sampler_parts parts = {.num_observables = model->num_observables,
                           .num_errors = report_errors ? prism_error_model_num_errors(model) : 0,
                           .started = clock_seconds()};
    model_compiler c = {.model = model, .report_errors = report_errors, .folding = folding};
    const prism_status status = compile(&c, &parts);
    if (c.net) {
        network_destroy(c.net);
    }
    free(c.instances.items);
    free(c.blocks.items);
    free(c.port_observables.items);
    free(c.observables);
    free(c.effect.items);
    return status == PRISM_OK ? sampler_from_parts(context, parts, sampler) : status;
}

prism_status prism_sampler_from_error_model(prism_context *context, const prism_error_model *model,
                                            bool report_errors, prism_sampler **sampler) {
    REQUIRE_POINTER(sampler);
    *sampler = NULL;
    REQUIRE_POINTER(model);
    const model_folding folding = {.free_size = 1 << 21, .body_size = 1 << 16};
    return sampler_from_error_model(context, model, report_errors, folding, sampler);
}
