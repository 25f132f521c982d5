#include "backends/sampler/dense/row_network.h"

#include "backends/sampler/dense/pauli_rows.h"
#include "support/error.h"

/* In rows a coin costs half as much as a fault, and in slots next to nothing. */
enum { MOST_NARROW_COINS = 16, NARROW_BITS = 64 * NARROW_ROW_WORDS };
/* An output that is flipped this long before its turn gets a relay, or all between would hold
 * slots. */
enum { FAR_VARIABLES = 1024 };
static const net_variable NO_VARIABLE = UINT32_MAX;

typedef struct narrow_row {
    uint64_t words[NARROW_ROW_WORDS];
} narrow_row;

typedef struct network_copy {
    const net_block *old;
    const key_basis *keys;
    row_network *made;
    uint32_t outputs;
    /* In rows, each old variable is flattened to the bits that it flips, and the coins are in
     * echelon form, by their lowest bit. In slots, it becomes a new variable or none. */
    narrow_row *flattened, coins[NARROW_BITS], coin_bits;
    net_variable *renamed;
    /* For the source at hand. */
    ARRAY_OF(net_variable) variables;
    ARRAY_OF(net_effect) effects;
    ARRAY_OF(double) probabilities;
} network_copy;

static net_variable output_of_bit(const network_copy *copy, size_t bit) {
    return (net_variable)(64 * (size_t)copy->made->row_words - 1 - bit);
}

/* ---- In rows ---- */

/* Coins make the bits at which they start random anyway, so nothing else need flip those. */
static narrow_row flatten(const network_copy *copy, index_range range) {
    const net_effect effect = stored_effect(copy->old, range);
    narrow_row row = {{0}};
    for (size_t i = 0; i < effect.count; i++) {
        words_xor(row.words, copy->flattened[effect.variables[i]].words, NARROW_ROW_WORDS);
    }
    FOR_EACH_BIT (bit, row.words, copy->coin_bits.words, NARROW_ROW_WORDS) {
        words_xor(row.words, copy->coins[bit].words, NARROW_ROW_WORDS);
    }
    return row;
}

static prism_status flatten_variables(network_copy *copy, size_t *coins) {
    const net_block *old = copy->old;
    TRY(ALLOCATE(&copy->flattened, old->variables.count));
    for (size_t v = 0, bit = copy->outputs; v < old->variables.count; v++) {
        copy->flattened[v] = flatten(copy, old->variables.items[v].targets);
        if (old->variables.items[v].kind == VARIABLE_OUTPUT) {
            words_flip(copy->flattened[v].words, --bit);
        } else if (v >= copy->keys->first_key) {
            words_flip(copy->flattened[v].words, copy->made->first_key + v - copy->keys->first_key);
        }
    }
    for (size_t m = 0; m < old->mechanisms.count; m++) {
        if (isinf(old->mechanisms.items[m].rate)) {
            const narrow_row row = flatten(copy, old->mechanisms.items[m].effect);
            const size_t bit = words_next_bit(row.words, NULL, NARROW_ROW_WORDS, 0);
            if (bit != NO_BIT) {
                copy->coins[bit] = row;
                words_flip(copy->coin_bits.words, bit);
                ++*coins;
            }
        }
    }
    return PRISM_OK;
}

static prism_status push_row(network_copy *copy, narrow_row row) {
    TRY(ARRAY_RESERVE(&copy->variables, NARROW_BITS));
    for (size_t w = NARROW_ROW_WORDS; w-- > 0;) {
        for (; row.words[w]; row.words[w] ^= bit_mask(highest_bit(row.words[w]))) {
            copy->variables.items[copy->variables.count++] =
                output_of_bit(copy, 64 * w + highest_bit(row.words[w]));
        }
    }
    return PRISM_OK;
}

static net_effect pushed_effect(const network_copy *copy) {
    return (net_effect){copy->variables.items, copy->variables.count};
}

static prism_status add_narrow_coins(network_copy *copy) {
    net_variable first = 0;
    TRY(network_add_outputs(copy->made->net, 64 * copy->made->row_words, &first));
    copy->made->key_variables = 64 * copy->made->row_words - copy->outputs;
    FOR_EACH_BIT (bit, copy->coin_bits.words, NULL, NARROW_ROW_WORDS) {
        copy->variables.count = 0;
        TRY(push_row(copy, copy->coins[bit]));
        TRY(network_add_flip(copy->made->net, pushed_effect(copy), 0.5));
    }
    return PRISM_OK;
}

/* ---- In slots ---- */

static prism_status push_renamed(network_copy *copy, index_range range) {
    const net_effect effect = stored_effect(copy->old, range);
    const size_t first = copy->variables.count;
    TRY(ARRAY_RESERVE(&copy->variables, effect.count + 1));
    for (size_t i = 0; i < effect.count; i++) {
        if (copy->renamed[effect.variables[i]] != NO_VARIABLE) {
            copy->variables.items[copy->variables.count++] = copy->renamed[effect.variables[i]];
        }
    }
    if (effect.count > 0 && effect.variables[effect.count - 1] >= copy->keys->first_key) {
        variables_sort(copy->variables.items + first, copy->variables.count - first);
    }
    return PRISM_OK;
}

static void mark_far(network_copy *copy, index_range range, size_t drawn_at) {
    const net_effect effect = stored_effect(copy->old, range);
    for (size_t i = effect.count; i-- > 0;) {
        const net_variable v = effect.variables[i];
        drawn_at = v < copy->keys->first_key && v > drawn_at ? v : drawn_at;
        copy->renamed[v] |= v + FAR_VARIABLES < drawn_at;
    }
}

/* Leaves 1 in `renamed` for the variables that are flipped long before they are read. */
static void find_far_variables(network_copy *copy) {
    const net_block *old = copy->old;
    for (size_t v = 0; v < old->variables.count; v++) {
        mark_far(copy, old->variables.items[v].targets, v);
    }
    for (size_t m = 0; m < old->mechanisms.count; m++) {
        mark_far(copy, old->mechanisms.items[m].effect, 0);
    }
}

static prism_status rename_variables(network_copy *copy) {
    const net_block *old = copy->old;
    network *net = copy->made->net;
    const uint32_t bits = 64 * copy->made->row_words;
    net_variable first = 0;
    TRY(ALLOCATE(&copy->renamed, old->variables.count));
    find_far_variables(copy);
    TRY(network_add_outputs(net, bits - copy->outputs, &first));
    for (size_t i = 0; i < copy->keys->bits; i++) {
        const net_variable output = output_of_bit(copy, copy->made->first_key + i);
        net_variable *key = &copy->renamed[copy->keys->first_key + i];
        *key = output;
        TRY(bits > NETWORK_NEAR_OUTPUTS ? network_add_relay(net, (net_effect){&output, 1}, key)
                                        : PRISM_OK);
    }
    copy->made->key_variables = (uint32_t)open_block(net)->variables.count;
    for (size_t v = 0; v < copy->keys->first_key; v++) {
        const bool is_far = copy->renamed[v] && bits > NETWORK_NEAR_OUTPUTS;
        copy->renamed[v] = NO_VARIABLE;
        copy->variables.count = 0;
        TRY(push_renamed(copy, old->variables.items[v].targets));
        if (old->variables.items[v].kind == VARIABLE_OUTPUT) {
            TRY(network_add_outputs(net, 1, &first));
            copy->renamed[v] = first;
            TRY(is_far ? network_add_relay(net, (net_effect){&first, 1}, &copy->renamed[v])
                       : PRISM_OK);
        } else if (!network_effect_is_void(net, pushed_effect(copy))) {
            TRY(network_add_relay(net, pushed_effect(copy), &copy->renamed[v]));
        }
    }
    return PRISM_OK;
}

/* ---- Sources ---- */

static prism_status push_effect(network_copy *copy, index_range range) {
    return copy->made->layout == LAYOUT_ROWS ? push_row(copy, flatten(copy, range))
                                             : push_renamed(copy, range);
}

static prism_status copy_choice(network_copy *copy, index_range choice, bool is_site) {
    TRY(ARRAY_RESERVE(&copy->effects, choice.count));
    TRY(ARRAY_RESERVE(&copy->probabilities, choice.count));
    net_effect *effects = copy->effects.items;
    copy->variables.count = 0;
    for (uint32_t i = 0; i < choice.count; i++) {
        const choice_outcome *outcome = &copy->old->outcomes.items[choice.first + i];
        const size_t before = copy->variables.count;
        TRY(push_effect(copy, outcome->effect));
        effects[i].count = copy->variables.count - before;
        copy->probabilities.items[i] = outcome->probability;
    }
    for (size_t i = 0, next = 0; i < choice.count; next += effects[i++].count) {
        effects[i].variables = copy->variables.items + next;
    }
    return (is_site ? network_add_site : network_add_choice)(
        copy->made->net, effects, copy->probabilities.items, choice.count);
}

static prism_status copy_network(network_copy *copy) {
    const net_block *old = copy->old;
    row_network *made = copy->made;
    size_t coins = 0;
    TRY(network_create(&made->net));
    TRY(made->row_words <= NARROW_ROW_WORDS ? flatten_variables(copy, &coins) : PRISM_OK);
    made->layout = copy->flattened && coins <= MOST_NARROW_COINS ? LAYOUT_ROWS : LAYOUT_SLOTS;
    TRY(made->layout == LAYOUT_ROWS ? add_narrow_coins(copy) : rename_variables(copy));
    for (size_t m = 0; m < old->mechanisms.count; m++) {
        const mechanism *source = &old->mechanisms.items[m];
        copy->variables.count = 0;
        TRY(push_effect(copy, source->effect));
        TRY(network_add_process(made->net, pushed_effect(copy), source->rate, source->inverted));
    }
    for (size_t c = 0; c < old->choices.count; c++) {
        TRY(copy_choice(copy, old->choices.items[c], false));
    }
    for (size_t s = 0; s < old->sites.count; s++) {
        TRY(copy_choice(copy, old->sites.items[s], true));
    }
    return PRISM_OK;
}

prism_status row_network_from(const network *swept, uint64_t outputs, const key_basis *keys,
                              row_network *made) {
    const uint64_t bits = outputs + keys->bits, aligned = (outputs + 63) / 64 * 64;
    *made = (row_network){.row_words = (uint32_t)(bits ? (bits + 63) / 64 : 1)};
    /* The key starts a word, so as to take fewer, where that does not lengthen the row. */
    made->first_key =
        (uint32_t)(aligned + keys->bits <= 64ULL * made->row_words ? aligned : outputs);
    network_copy copy = {
        .old = open_block(swept), .keys = keys, .made = made, .outputs = (uint32_t)outputs};
    const prism_status status = copy_network(&copy);
    free(copy.flattened);
    free(copy.renamed);
    free(copy.variables.items);
    free(copy.effects.items);
    free(copy.probabilities.items);
    return status;
}
