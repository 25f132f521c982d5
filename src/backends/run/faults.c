#include "backends/run/faults.h"

#include "kernels/philox.h"

static uint64_t next_word(fault_stream *stream) {
    return philox_low_half(philox(stream->key, stream->drawn++, 0));
}

/* Needs a probability below 1. */
static uint64_t threshold_of(double probability) {
    return (uint64_t)(probability * 0x1p64);
}

static bool falls_within(uint64_t word, double probability) {
    return probability >= 1 || word < threshold_of(probability);
}

/* No term is negative, so tiny probabilities keep their precision. */
static double either(double a, double b) {
    return a + b * (1 - a);
}

/* Inverts the geometric distribution: the next k sites are spared unless the word falls within the
 * probability that any of them fails. The largest such k is found a binary digit at a time. */
uint32_t faults_next_site(fault_stream *stream, double probability, uint32_t first, uint32_t end) {
    if (first >= end || probability <= 0) {
        return end;
    }
    const uint64_t word = next_word(stream), sites = end - first;
    double any_of_power[32];
    uint32_t digits = 0;
    double any = probability;
    while (sites >> digits && !falls_within(word, any)) {
        any_of_power[digits++] = any;
        any = either(any, any);
    }
    uint64_t spared = 0;
    double any_of_spared = 0;
    while (digits-- > 0) {
        any = either(any_of_spared, any_of_power[digits]);
        if (!falls_within(word, any)) {
            any_of_spared = any;
            spared += UINT64_C(1) << digits;
        }
    }
    return spared < sites ? first + (uint32_t)spared : end;
}

/* The likeliest outcome takes what the others leave, so that rounding cannot swamp a rare one. */
const noise_outcome *faults_choose_outcome(fault_stream *stream, const noise_channel *channel) {
    const noise_outcome *outcomes = channel->outcomes, *likeliest = outcomes;
    if (channel->num_outcomes == 1) {
        return likeliest;
    }
    double total = 0;
    for (uint32_t i = 0; i < channel->num_outcomes; i++) {
        total += outcomes[i].probability;
        likeliest = outcomes[i].probability > likeliest->probability ? &outcomes[i] : likeliest;
    }
    uint64_t word = next_word(stream);
    for (uint32_t i = 0; i < channel->num_outcomes; i++) {
        const uint64_t width =
            &outcomes[i] == likeliest ? 0 : threshold_of(outcomes[i].probability / total);
        if (word < width) {
            return &outcomes[i];
        }
        word -= width;
    }
    return likeliest;
}
