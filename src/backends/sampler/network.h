/* What every front end compiles to: random sources that flip variables, which flip other variables,
 * down to the outputs. It is built backwards, from the last output to the first.
 *
 * Every variable starts at 0, and is read once, after all that flips it. One that is added later is
 * read earlier. An *output* is then the shot's next bit. A *relay* that is 1 flips its targets,
 * which keeps long effects short. With no relays, this is just outputs = M sources.
 *
 * A loop stays folded by cutting the network into *blocks*. A variable belongs to the block that
 * was open when it was added, and cannot be named in another. Blocks pass bits on through numbered
 * *ports*, which keep their value until a block reads them. */
#ifndef BACKENDS_SAMPLER_NETWORK_H
#define BACKENDS_SAMPLER_NETWORK_H

#include "backends/sampler/plan.h"

/* An output holds a row of fast memory from the first source that flips it, and so does every
 * output between. In a block with more outputs than this, flip far ones, such as observables,
 * through a relay. */
enum { NETWORK_NEAR_OUTPUTS = 2048 };

/* Within a block, variables are numbered from 0 in the order that they are added. */
typedef uint32_t net_variable;

/* Variables to flip: ascending, and none twice. It may be empty. */
typedef struct net_effect {
    const net_variable *variables;
    size_t count;
} net_effect;

/* Writes the variables that are in just one of the two, for which `sum` has room, and counts them.
 */
static inline size_t effects_add(net_effect a, net_effect b, net_variable *sum) {
    size_t i = 0, j = 0, count = 0;
    while (i < a.count && j < b.count) {
        const net_variable x = a.variables[i], y = b.variables[j];
        sum[count] = x < y ? x : y;
        count += x != y;
        i += x <= y;
        j += y <= x;
    }
    for (; i < a.count; i++) {
        sum[count++] = a.variables[i];
    }
    for (; j < b.count; j++) {
        sum[count++] = b.variables[j];
    }
    return count;
}

void variables_sort(net_variable *variables, size_t count);

typedef struct network network;

/* The last block is open. */
prism_status network_create(network **net);
void network_destroy(network *net);

/* Adds `count` outputs. Since they come last first, `*first_added` is the latest in the shot. */
prism_status network_add_outputs(network *net, uint32_t count, net_variable *first_added);
prism_status network_add_relay(network *net, net_effect targets, net_variable *relay);

/* A variable that tells effects apart as an output does, but is no part of the shot. A network that
 * has one is only for reading, and cannot be finished. */
prism_status network_add_probe(network *net, net_variable *probe);

/* Whether flipping these changes no output and no port, because relays cancel. */
bool network_effect_is_void(const network *net, net_effect effect);

/* A variable whose flips go to the port, for a block that runs later. Add these before the block's
 * other variables. Keep port numbers small: each takes a row of fast memory. */
prism_status network_write_port(network *net, uint32_t port, net_variable *variable);
/* As the block starts, the port's value flips `targets` and the port becomes 0. Add these last, at
 * most once for a port. A port that is not read keeps its value, and goes on taking flips. */
prism_status network_read_port(network *net, uint32_t port, net_effect targets);

/* Each closes the open block and opens the one that runs before it. Going backwards, a loop's end
 * comes first. Loops nest, at most PLAN_MAX_LOOP_DEPTH deep, and run at least once. */
prism_status network_end_loop(network *net);
prism_status network_begin_loop(network *net, uint64_t repetitions);

/* An independent source, with any probability in [0, 1]. Sources that have the same effect on the
 * block's outputs and ports are merged, and those that have none are dropped. */
prism_status network_add_flip(network *net, net_effect effect, double probability);

/* The same as a Poisson process, whose rate is infinite for a fair bit, and one more flip if
 * `inverted`. */
prism_status network_add_process(network *net, net_effect effect, double rate, bool inverted);

/* At most one of `count` outcomes happens. The probabilities sum to at most 1, but for rounding. */
prism_status network_add_choice(network *net, const net_effect *effects,
                                const double *probabilities, size_t count);

/* A noise site for exact_faults.h, which no plan draws. It is like a choice, but an outcome that
 * flips nothing still counts. One whose probabilities are all 0 is dropped. */
prism_status network_add_site(network *net, const net_effect *effects, const double *probabilities,
                              size_t count);

/* A choice among the XORs of up to six effects, prepared once for many sites. */
enum { CHANNEL_MAX_BITS = 6, CHANNEL_MAX_VALUES = 1 << CHANNEL_MAX_BITS };
typedef struct net_channel {
    uint32_t bits;
    double probabilities[CHANNEL_MAX_VALUES]; /* by the set of effects; that of none is ignored */
    bool has_rates; /* it equals an independent Poisson process for each set */
    double rates[CHANNEL_MAX_VALUES];
} net_channel;

/* Fills in the rates. */
void channel_prepare(net_channel *channel);
prism_status network_add_channel(network *net, const net_channel *channel,
                                 const net_effect *effects);
prism_status network_add_channel_as_site(network *net, const net_channel *channel,
                                         const net_effect *effects);

/* Closes the first block. The network can then only be destroyed.
 * Errors: UNSUPPORTED past PLAN_MAX_OUTPUTS or PLAN_MAX_WORK; MEMORY. */
prism_status network_finish(network *net, plan_layout layout, sampling_plan **plan);

#endif
