/* A network's random sources: merging equal flips, and finding channels' Poisson forms. */
#include "backends/sampler/network_parts.h"
#include "support/error.h"

#include <float.h>

static bool print_is_void(fingerprint print) {
    return prints_equal(print, (fingerprint){0, 0});
}

static uint32_t *index_entry(const network *net, fingerprint print) {
    const mechanism *mechanisms = open_block(net)->mechanisms.items;
    size_t place = print.low & (net->index_size - 1);
    while (net->index[place] && !prints_equal(mechanisms[net->index[place] - 1].print, print)) {
        place = (place + 1) & (net->index_size - 1);
    }
    return &net->index[place];
}

static prism_status grow_index(network *net) {
    const size_t size = net->index_size ? 4 * net->index_size : 256;
    uint32_t *index = NULL;
    TRY(ALLOCATE(&index, size));
    free(net->index);
    net->index = index;
    net->index_size = size;
    const net_block *block = open_block(net);
    for (size_t m = 0; m < block->mechanisms.count; m++) {
        *index_entry(net, block->mechanisms.items[m].print) = (uint32_t)m + 1;
    }
    return PRISM_OK;
}

/* Finds the mechanism with this fingerprint, or adds one that has no effect yet. */
static prism_status find_mechanism(network *net, fingerprint print, mechanism **found) {
    net_block *block = open_block(net);
    if (2 * block->mechanisms.count >= net->index_size) {
        TRY(grow_index(net));
    }
    uint32_t *entry = index_entry(net, print);
    if (!*entry) {
        TRY(ARRAY_PUSH(&block->mechanisms, (mechanism){.print = print}));
        *entry = (uint32_t)block->mechanisms.count;
    }
    *found = &block->mechanisms.items[*entry - 1];
    return PRISM_OK;
}

/* Of two ways to the same effect, through different relays, keeps the one that flips less. */
static prism_status offer_effect(network *net, mechanism *merged, net_effect effect) {
    const bool better = merged->effect.count == 0 || effect.count < merged->effect.count;
    return better ? store_effect(net, effect, &merged->effect) : PRISM_OK;
}

prism_status network_add_process(network *net, net_effect effect, double rate, bool inverted) {
    const fingerprint print = effect_fingerprint(net, effect);
    if ((rate == 0 && !inverted) || print_is_void(print)) {
        return PRISM_OK;
    }
    mechanism *merged = NULL;
    TRY(find_mechanism(net, print, &merged));
    merged->inverted ^= inverted;
    merged->rate += rate;
    return offer_effect(net, merged, effect);
}

prism_status network_add_flip(network *net, net_effect effect, double probability) {
    const double rate =
        probability == 0.5 ? INFINITY : -log1p(-2 * fmin(probability, 1 - probability)) / 2;
    return network_add_process(net, effect, rate, probability > 0.5);
}

prism_status network_add_choice(network *net, const net_effect *effects,
                                const double *probabilities, size_t count) {
    /* Only so few outcomes are searched for one with the same effect. */
    enum { MERGED_OUTCOMES = 16 };
    net_block *block = open_block(net);
    const size_t first = block->outcomes.count;
    TRY(ARRAY_RESERVE(&block->outcomes, count));
    TRY(ARRAY_RESERVE(&net->outcome_prints, count));
    choice_outcome *outcomes = count ? block->outcomes.items + first : NULL;
    size_t kept = 0;
    size_t last = 0;
    for (size_t i = 0; i < count; i++) {
        const fingerprint print = effect_fingerprint(net, effects[i]);
        if (probabilities[i] == 0 || print_is_void(print)) {
            continue;
        }
        size_t same = kept > MERGED_OUTCOMES ? kept - MERGED_OUTCOMES : 0;
        while (same < kept && !prints_equal(net->outcome_prints.items[same], print)) {
            same++;
        }
        if (same == kept) {
            net->outcome_prints.items[kept++] = print;
            outcomes[same].probability = 0;
            TRY(store_effect(net, effects[i], &outcomes[same].effect));
        }
        outcomes[same].probability += probabilities[i];
        last = i;
    }
    if (kept == 1) {
        return network_add_flip(net, effects[last], fmin(outcomes[0].probability, 1));
    }
    block->outcomes.count += kept;
    return kept ? ARRAY_PUSH(&block->choices, ((index_range){(uint32_t)first, (uint32_t)kept}))
                : PRISM_OK;
}

prism_status network_add_site(network *net, const net_effect *effects, const double *probabilities,
                              size_t count) {
    net_block *block = open_block(net);
    index_range site = {(uint32_t)block->outcomes.count, 0};
    for (size_t i = 0; i < count; i++) {
        choice_outcome outcome = {.probability = probabilities[i]};
        if (probabilities[i] > 0) {
            TRY(store_effect(net, effects[i], &outcome.effect));
            TRY(ARRAY_PUSH(&block->outcomes, outcome));
            site.count++;
        }
    }
    return site.count ? ARRAY_PUSH(&block->sites, site) : PRISM_OK;
}

/* A channel's characteristic function at w is 1 - 2 P(v . w is odd). That of independent Poisson
 * processes is exp(-2 x the rates of those v), so a Walsh transform of logarithms gives the rates.
 */
void channel_prepare(net_channel *channel) {
    const uint32_t values = 1U << channel->bits;
    long double logarithms[CHANNEL_MAX_VALUES] = {0};
    long double largest = 0;
    channel->has_rates = false;
    for (uint32_t w = 1; w < values; w++) {
        long double odd = 0;
        for (uint32_t v = 1; v < values; v++) {
            odd += parity(v & w) ? channel->probabilities[v] : 0;
        }
        if (odd >= 0.5) {
            return;
        }
        logarithms[w] = log1pl(-2 * odd);
        largest = fmaxl(largest, -logarithms[w]);
    }
    const long double rounding = 16 * LDBL_EPSILON * largest;
    for (uint32_t v = 1; v < values; v++) {
        long double rate = 0;
        for (uint32_t w = 1; w < values; w++) {
            rate += (parity(v & w) ? -logarithms[w] : logarithms[w]) / values;
        }
        /* A rate lost in rounding is right only for an outcome that cannot happen anyway. */
        if (rate < -rounding || (rate < 1e6 * rounding && channel->probabilities[v] > 0)) {
            return;
        }
        channel->rates[v] = rate > rounding ? (double)rate : 0;
    }
    channel->has_rates = true;
}

/* Works out the XOR of every set of the effects, in net->sum. */
static prism_status sum_effects(network *net, uint32_t bits, const net_effect *effects,
                                net_effect *sums) {
    size_t total = 0;
    for (uint32_t j = 0; j < bits; j++) {
        total += effects[j].count;
    }
    TRY(ARRAY_RESERVE(&net->sum, (total << bits) + 1));
    net_variable *next = net->sum.items;
    sums[0] = (net_effect){NULL, 0};
    for (uint32_t v = 1; v < 1U << bits; v++) {
        sums[v] = (net_effect){next, effects_add(sums[v & (v - 1)], effects[lowest_bit(v)], next)};
        next += sums[v].count;
    }
    return PRISM_OK;
}

prism_status network_add_channel(network *net, const net_channel *channel,
                                 const net_effect *effects) {
    const uint32_t values = 1U << channel->bits;
    net_effect sums[CHANNEL_MAX_VALUES];
    TRY(sum_effects(net, channel->bits, effects, sums));
    if (!channel->has_rates) {
        return network_add_choice(net, sums + 1, channel->probabilities + 1, values - 1);
    }
    fingerprint prints[CHANNEL_MAX_VALUES];
    for (uint32_t v = 1; v < values; v++) {
        prints[v] = effect_fingerprint(net, sums[v]);
        if (net->index_size > 0) {
            __builtin_prefetch(&net->index[prints[v].low & (net->index_size - 1)]);
        }
    }
    for (uint32_t v = 1; v < values; v++) {
        if (channel->rates[v] > 0 && !print_is_void(prints[v])) {
            mechanism *merged = NULL;
            TRY(find_mechanism(net, prints[v], &merged));
            merged->rate += channel->rates[v];
            TRY(offer_effect(net, merged, sums[v]));
        }
    }
    return PRISM_OK;
}

prism_status network_add_channel_as_site(network *net, const net_channel *channel,
                                         const net_effect *effects) {
    net_effect sums[CHANNEL_MAX_VALUES];
    TRY(sum_effects(net, channel->bits, effects, sums));
    return network_add_site(net, sums + 1, channel->probabilities + 1, (1U << channel->bits) - 1);
}
