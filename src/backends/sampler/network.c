/* A network's blocks and variables. */
#include "backends/sampler/network_parts.h"
#include "support/error.h"

/* Keeps a block's indices within 32 bits. */
static const size_t MAX_BLOCK_ITEMS = (size_t)1 << 30;

static prism_status check_block_size(size_t count, size_t more) {
    if (more > MAX_BLOCK_ITEMS || count > MAX_BLOCK_ITEMS - more) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "the sampler's plan would have more than 2^30 parts outside of loops");
    }
    return PRISM_OK;
}

static int lower_first(const void *left, const void *right) {
    const net_variable a = *(const net_variable *)left, b = *(const net_variable *)right;
    return (a > b) - (a < b);
}

void variables_sort(net_variable *variables, size_t count) {
    if (count > 1) {
        qsort(variables, count, sizeof *variables, lower_first);
    }
}

static prism_status open_earlier_block(network *net, net_block block) {
    free(net->index);
    net->index = NULL;
    net->index_size = net->prints.count = 0;
    return ARRAY_PUSH(&net->blocks, block);
}

prism_status network_create(network **net) {
    TRY(ALLOCATE(net, 1));
    if (open_earlier_block(*net, (net_block){0}) != PRISM_OK) {
        network_destroy(*net);
        *net = NULL;
        return PRISM_ERROR_MEMORY;
    }
    return PRISM_OK;
}

void network_destroy(network *net) {
    if (!net) {
        return;
    }
    for (size_t b = 0; b < net->blocks.count; b++) {
        const net_block *block = &net->blocks.items[b];
        free(block->variables.items);
        free(block->targets.items);
        free(block->mechanisms.items);
        free(block->choices.items);
        free(block->sites.items);
        free(block->outcomes.items);
        free(block->reads.items);
    }
    free(net->blocks.items);
    free(net->prints.items);
    free(net->index);
    free(net->sum.items);
    free(net->outcome_prints.items);
    free(net);
}

prism_status network_end_loop(network *net) {
    if (++net->loop_depth > PLAN_MAX_LOOP_DEPTH) {
        return FAIL(PRISM_ERROR_UNSUPPORTED, "long loops are nested more than %d deep",
                    PLAN_MAX_LOOP_DEPTH);
    }
    return open_earlier_block(net, (net_block){.ends_loop = true});
}

prism_status network_begin_loop(network *net, uint64_t repetitions) {
    net->loop_depth--;
    return open_earlier_block(net, (net_block){.loop_repetitions = repetitions});
}

fingerprint effect_fingerprint(const network *net, net_effect effect) {
    fingerprint sum = {0, 0};
    for (size_t i = 0; i < effect.count; i++) {
        sum.low ^= net->prints.items[effect.variables[i]].low;
        sum.high ^= net->prints.items[effect.variables[i]].high;
    }
    return sum;
}

bool network_effect_is_void(const network *net, net_effect effect) {
    const fingerprint print = effect_fingerprint(net, effect);
    return !(print.low | print.high);
}

prism_status store_effect(network *net, net_effect effect, index_range *stored) {
    net_block *block = open_block(net);
    TRY(check_block_size(block->targets.count, effect.count));
    TRY(ARRAY_RESERVE(&block->targets, effect.count));
    *stored = (index_range){(uint32_t)block->targets.count, (uint32_t)effect.count};
    for (size_t i = 0; i < effect.count; i++) {
        block->targets.items[block->targets.count++] = effect.variables[i];
    }
    return PRISM_OK;
}

static prism_status add_variable(network *net, block_variable variable, net_variable *added) {
    net_block *block = open_block(net);
    TRY(check_block_size(block->variables.count, 1));
    *added = (net_variable)block->variables.count;
    const fingerprint print = variable.kind == VARIABLE_RELAY
                                  ? effect_fingerprint(net, stored_effect(block, variable.targets))
                                  : random_fingerprint(*added);
    TRY(ARRAY_PUSH(&net->prints, print));
    return ARRAY_PUSH(&block->variables, variable);
}

prism_status network_add_outputs(network *net, uint32_t count, net_variable *first_added) {
    TRY(check_block_size(open_block(net)->variables.count, count));
    *first_added = (net_variable)open_block(net)->variables.count;
    for (net_variable added = 0; count > 0; count--) {
        TRY(add_variable(net, (block_variable){.kind = VARIABLE_OUTPUT}, &added));
    }
    return PRISM_OK;
}

prism_status network_add_relay(network *net, net_effect targets, net_variable *relay) {
    block_variable variable = {.kind = VARIABLE_RELAY};
    TRY(store_effect(net, targets, &variable.targets));
    return add_variable(net, variable, relay);
}

prism_status network_add_probe(network *net, net_variable *probe) {
    return add_variable(net, (block_variable){.kind = VARIABLE_PROBE}, probe);
}

static prism_status use_port(network *net, uint32_t port) {
    TRY(check_block_size(port, 1));
    net->port_count = port < net->port_count ? net->port_count : port + 1;
    return PRISM_OK;
}

prism_status network_write_port(network *net, uint32_t port, net_variable *variable) {
    TRY(use_port(net, port));
    return add_variable(net, (block_variable){.kind = VARIABLE_PORT, .port = port}, variable);
}

prism_status network_read_port(network *net, uint32_t port, net_effect targets) {
    TRY(use_port(net, port));
    /* Ports are read all at once, so what goes on to a port must wait in a relay. Those come first.
     */
    net_variable relay = 0;
    if (targets.count > 0 &&
        open_block(net)->variables.items[targets.variables[0]].kind == VARIABLE_PORT) {
        TRY(network_add_relay(net, targets, &relay));
        targets = (net_effect){&relay, 1};
    }
    port_read read = {.port = port};
    TRY(store_effect(net, targets, &read.targets));
    return ARRAY_PUSH(&open_block(net)->reads, read);
}
