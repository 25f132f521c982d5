#include "backends/sampler/sweep.h"

#include "circuit/clifford_form.h"
#include "circuit/noise.h"
#include "support/error.h"

static flip_set set_of(net_variable variable) {
    return (flip_set){.count = 1, .variables = {variable}};
}

static prism_status set_add(circuit_sweep *sweep, flip_set *set, const flip_set *more) {
    if (more->count == 0) {
        return PRISM_OK;
    }
    net_variable variables[2 * SET_LIMIT];
    net_effect sum = {variables, effects_add(set_effect(set), set_effect(more), variables)};
    set->relayed = set->relayed || more->relayed;
    if (sum.count > (set->relayed ? RELAYED_SET_LIMIT : SET_LIMIT)) {
        set->relayed = true;
        set->count = !network_effect_is_void(sweep->net, sum);
        return set->count ? network_add_relay(sweep->net, sum, set->variables) : PRISM_OK;
    }
    set->count = (uint32_t)sum.count;
    memcpy(set->variables, variables, sizeof set->variables);
    return PRISM_OK;
}

static qubit_sets *sets_of(const circuit_sweep *sweep, uint32_t qubit) {
    return &sweep->qubits.items[sweep->rank_of[qubit]];
}

/* Adds what a Pauli error on the qubit flips. */
static prism_status add_error(circuit_sweep *sweep, flip_set *set, const qubit_sets *qubit,
                              uint32_t pauli) {
    if (pauli & PAULI_X_BIT) {
        TRY(set_add(sweep, set, &qubit->x));
    }
    return pauli & PAULI_Z_BIT ? set_add(sweep, set, &qubit->z) : PRISM_OK;
}

static prism_status product_set(circuit_sweep *sweep, const prism_pauli_term *terms, size_t count,
                                flip_set *set) {
    *set = (flip_set){0};
    for (size_t i = 0; i < count; i++) {
        TRY(add_error(sweep, set, sets_of(sweep, terms[i].qubit), terms[i].pauli));
    }
    return PRISM_OK;
}

/* From here back, an error that anticommutes with the product flips `set` too. */
static prism_status sense_product(circuit_sweep *sweep, const prism_pauli_term *terms, size_t count,
                                  const flip_set *set) {
    for (size_t i = 0; i < count; i++) {
        qubit_sets *qubit = sets_of(sweep, terms[i].qubit);
        if (terms[i].pauli & PAULI_Z_BIT) {
            TRY(set_add(sweep, &qubit->x, set));
        }
        if (terms[i].pauli & PAULI_X_BIT) {
            TRY(set_add(sweep, &qubit->z, set));
        }
    }
    return PRISM_OK;
}

static prism_status add_fault(circuit_sweep *sweep, const flip_set *set, double probability) {
    const net_effect effect = set_effect(set);
    return sweep->options->exact_faults ? network_add_site(sweep->net, &effect, &probability, 1)
                                        : network_add_flip(sweep->net, effect, probability);
}

/* ---- Gates ---- */

static prism_status undo_clifford(circuit_sweep *sweep, qubit_sets *qubit, clifford_code code) {
    const uint32_t x = clifford_image_of_x(code) & PAULI_BITS;
    const uint32_t z = clifford_image_of_z(code) & PAULI_BITS;
    if (x == PAULI_X_BIT && z == PAULI_Z_BIT) {
        return PRISM_OK;
    }
    flip_set by_pauli[4] = {
        [PAULI_X_BIT] = qubit->x, [PAULI_Z_BIT] = qubit->z, [PAULI_BITS] = qubit->x};
    if (x == PAULI_BITS || z == PAULI_BITS) {
        TRY(set_add(sweep, &by_pauli[PAULI_BITS], &qubit->z));
    }
    *qubit = (qubit_sets){by_pauli[x], by_pauli[z]};
    return PRISM_OK;
}

static prism_status undo_pair(circuit_sweep *sweep, const clifford_form *form, qubit_sets *a,
                              qubit_sets *b) {
    TRY(undo_clifford(sweep, a, form->after[0]));
    TRY(undo_clifford(sweep, b, form->after[1]));
    if (form->swap) {
        const qubit_sets held = *a;
        *a = *b;
        *b = held;
    }
    if (form->cx) {
        TRY(set_add(sweep, &a->x, &b->x));
        TRY(set_add(sweep, &b->z, &a->z));
    }
    TRY(undo_clifford(sweep, a, form->before[0]));
    return undo_clifford(sweep, b, form->before[1]);
}

static prism_status undo_gates(circuit_sweep *sweep, const instruction *step) {
    const prism_circuit *circuit = sweep->circuit;
    clifford_form form;
    if (!clifford_form_of_gate(step->gate, instruction_arguments(circuit, step), &form)) {
        return FAIL(PRISM_ERROR_UNSUPPORTED, "%s:%u: %s is not a Clifford gate",
                    instruction_source(circuit, step), step->line, gate_table[step->gate].name);
    }
    const uint32_t *targets = instruction_targets(circuit, step);
    for (uint32_t i = step->num_targets; i > 0; i -= form.num_qubits) {
        qubit_sets *last = sets_of(sweep, targets[i - 1]);
        TRY(form.num_qubits == 1 ? undo_clifford(sweep, last, form.before[0])
                                 : undo_pair(sweep, &form, sets_of(sweep, targets[i - 2]), last));
    }
    return PRISM_OK;
}

/* An error passes a rotation unchanged, and negates its angle if the two anticommute. */
static prism_status undo_rotation(circuit_sweep *sweep, const instruction *step) {
    const prism_pauli_term *terms = instruction_terms(sweep->circuit, step);
    swept_rotation *rotation = &sweep->rotations[--sweep->rotations_before];
    TRY(product_set(sweep, terms, step->num_targets, &rotation->axis));
    /* An expectation also depends on outcomes that are in no output. */
    rotation->live = !network_effect_is_void(sweep->net, set_effect(&rotation->axis)) ||
                     sweep->expectations_before < sweep->circuit->totals.expectations;
    if (!rotation->live) {
        return PRISM_OK;
    }
    TRY(network_add_probe(sweep->net, &rotation->probe));
    const flip_set probe = set_of(rotation->probe);
    return sense_product(sweep, terms, step->num_targets, &probe);
}

/* ---- The record ---- */

prism_status sweep_await(circuit_sweep *sweep, uint64_t lookback, const flip_set *effect) {
    const uint64_t index = sweep->entries_before - lookback;
    uint32_t *place = &sweep->awaited_at[index & sweep->awaited_mask];
    if (!*place) {
        TRY(ARRAY_PUSH(&sweep->awaited, (awaited_entry){.index = index}));
        *place = (uint32_t)sweep->awaited.count;
    }
    return set_add(sweep, &sweep->awaited.items[*place - 1].set, effect);
}

/* An error that lasts flips every later measurement of the same thing. So each measurement gets a
 * relay that flips it and the next one's relay: such an error is then one flip, and a flip of the
 * outcome alone is two. This is right whichever measurement counts as the next. */
static prism_status express_by_differences(circuit_sweep *sweep, uint32_t *next_like_it,
                                           flip_set *output) {
    const size_t count = *next_like_it ? 2 : 1;
    const net_variable targets[2] = {*next_like_it - 1, output->variables[0]};
    *output = (flip_set){.count = (uint32_t)count, .variables = {targets[0]}};
    TRY(network_add_relay(sweep->net, (net_effect){targets + 2 - count, count},
                          &output->variables[count - 1]));
    *next_like_it = output->variables[count - 1] + 1;
    return PRISM_OK;
}

static uint32_t *next_measurement_of(const circuit_sweep *sweep, const prism_pauli_term *terms,
                                     size_t count) {
    if (count <= 1) {
        return count ? &sweep->next_measurements[sweep->rank_of[terms->qubit]] : NULL;
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = (hash + 4ULL * terms[i].qubit + terms[i].pauli + 1) * 0x9e3779b97f4a7c15ULL;
        hash ^= hash >> 32;
    }
    return &sweep->next_measurements[sweep->qubits.count +
                                     hash % ((MEASUREMENTS_PER_QUBIT - 1) * sweep->qubits.count)];
}

/* Moves back past one entry, and gives what flipping it flips. */
static prism_status take_entry(circuit_sweep *sweep, uint32_t *next_like_it, flip_set *set) {
    uint32_t *place = &sweep->awaited_at[--sweep->entries_before & sweep->awaited_mask];
    *set = (flip_set){0};
    if (*place) {
        awaited_entry *entry = &sweep->awaited.items[*place - 1];
        *set = entry->set;
        *entry = sweep->awaited.items[--sweep->awaited.count];
        sweep->awaited_at[entry->index & sweep->awaited_mask] = *place;
        *place = 0;
    }
    if (sweep->options->record == PRISM_SAMPLE_DETECTORS) {
        return PRISM_OK;
    }
    if (sweep->options->record == PRISM_SAMPLE_EVERYTHING) {
        const flip_set late =
            set_of(sweep->late_outputs[sweep->observable_count + sweep->entries_before]);
        return set_add(sweep, set, &late);
    }
    flip_set output = {.count = 1};
    TRY(network_add_outputs(sweep->net, 1, output.variables));
    if (next_like_it) {
        TRY(express_by_differences(sweep, next_like_it, &output));
    }
    return set_add(sweep, set, &output);
}

/* After a measurement or reset, the Pauli is a stabilizer. Applying it at random changes nothing
 * then, and makes every later outcome that it anticommutes with random, as it must be. */
static prism_status undo_collapse(circuit_sweep *sweep, const prism_pauli_term *terms,
                                  size_t count) {
    flip_set set;
    TRY(product_set(sweep, terms, count, &set));
    return network_add_flip(sweep->net, set_effect(&set), 0.5);
}

static prism_status undo_reset(circuit_sweep *sweep, prism_pauli_term term) {
    TRY(undo_collapse(sweep, &term, 1));
    *sets_of(sweep, term.qubit) = (qubit_sets){0};
    return PRISM_OK;
}

static prism_status undo_measurement(circuit_sweep *sweep, const instruction *step,
                                     const prism_pauli_term *terms, size_t count) {
    flip_set entry;
    TRY(undo_collapse(sweep, terms, count));
    TRY(take_entry(sweep, next_measurement_of(sweep, terms, count), &entry));
    TRY(add_fault(sweep, &entry, instruction_flip_probability(sweep->circuit, step)));
    return sense_product(sweep, terms, count, &entry);
}

static prism_status undo_collapses(circuit_sweep *sweep, const instruction *step) {
    const uint32_t *targets = instruction_targets(sweep->circuit, step);
    for (uint32_t i = step->num_targets; i-- > 0;) {
        const prism_pauli_term term = {targets[i], step->pauli};
        if (step->op != OP_RECORD) {
            TRY(undo_reset(sweep, term));
        }
        if (step->op != OP_RESET) {
            TRY(undo_measurement(sweep, step, &term, 1));
        }
    }
    return PRISM_OK;
}

static prism_status undo_controlled_paulis(circuit_sweep *sweep, const instruction *step) {
    const prism_compile_options *options = sweep->options;
    const uint32_t *targets = instruction_targets(sweep->circuit, step);
    for (uint32_t i = 0; i < step->num_targets; i += 2) {
        const uint32_t bit = targets[i];
        flip_set set;
        TRY(product_set(sweep, &(prism_pauli_term){targets[i + 1], step->pauli}, 1, &set));
        if (step->op == OP_FEEDBACK) {
            TRY(sweep_await(sweep, bit, &set));
        } else if (bit < options->sweep_bits && bit_at(options->sweep[bit / 8], bit % 8)) {
            TRY(network_add_flip(sweep->net, set_effect(&set), 1));
        }
    }
    return PRISM_OK;
}

bool sweep_looks_back(const circuit_sweep *sweep, const instruction *step, uint32_t *stride) {
    *stride = step->op == OP_FEEDBACK ? 2 : 1;
    return step->op == OP_FEEDBACK || (sweep->options->record != PRISM_SAMPLE_MEASUREMENTS &&
                                       (step->op == OP_DETECTOR || step->op == OP_OBSERVABLE));
}

static prism_status undo_parity(circuit_sweep *sweep, const instruction *step) {
    if (sweep->options->record == PRISM_SAMPLE_MEASUREMENTS) {
        return PRISM_OK;
    }
    flip_set set = {.count = 1};
    if (step->op == OP_DETECTOR) {
        TRY(network_add_outputs(sweep->net, 1, set.variables));
    } else {
        set = set_of(sweep->late_outputs[step->observable]);
    }
    if (step->op == OP_OBSERVABLE_PAULI) {
        return sense_product(sweep, instruction_terms(sweep->circuit, step), step->num_targets,
                             &set);
    }
    for (uint32_t i = 0; i < step->num_targets; i++) {
        TRY(sweep_await(sweep, instruction_targets(sweep->circuit, step)[i], &set));
    }
    return PRISM_OK;
}

/* ---- Noise ---- */

static bool channels_equal(const net_channel *a, const net_channel *b) {
    bool equal = a->bits == b->bits;
    for (uint32_t value = 0; equal && value < 1U << a->bits; value++) {
        equal = a->probabilities[value] == b->probabilities[value];
    }
    return equal;
}

/* The channel's bits are X and Z on each qubit, and then the herald. */
static prism_status undo_noise(circuit_sweep *sweep, const instruction *step) {
    noise_channel noise;
    noise_channel_of(sweep->circuit, step, &noise);
    const uint32_t pauli_bits = 2 * noise.num_qubits;
    net_channel channel = {.bits = pauli_bits + noise.heralded};
    for (uint32_t i = 0; i < noise.num_outcomes; i++) {
        uint32_t value = (uint32_t)noise.heralded << pauli_bits;
        for (uint32_t j = 0; j < noise.num_qubits; j++) {
            value |= (uint32_t)noise.outcomes[i].paulis[j] << 2 * j;
        }
        channel.probabilities[value] += noise.outcomes[i].probability;
    }
    if (!channels_equal(&sweep->channel, &channel)) {
        channel_prepare(&channel);
        sweep->channel = channel;
    }

    const uint32_t *targets = instruction_targets(sweep->circuit, step);
    for (uint32_t end = step->num_targets; end > 0; end -= noise.num_qubits) {
        net_effect effects[CHANNEL_MAX_BITS];
        flip_set herald;
        if (noise.heralded) {
            TRY(take_entry(sweep, NULL, &herald));
            effects[pauli_bits] = set_effect(&herald);
        }
        for (size_t j = 0; j < noise.num_qubits; j++) {
            const qubit_sets *qubit = sets_of(sweep, targets[end - noise.num_qubits + j]);
            effects[2 * j] = set_effect(&qubit->x);
            effects[2 * j + 1] = set_effect(&qubit->z);
        }
        TRY(sweep->options->exact_faults
                ? network_add_channel_as_site(sweep->net, &sweep->channel, effects)
                : network_add_channel(sweep->net, &sweep->channel, effects));
    }
    return PRISM_OK;
}

static prism_status undo_pauli_noise(circuit_sweep *sweep, const instruction *step) {
    const uint32_t *targets = instruction_targets(sweep->circuit, step);
    for (uint32_t i = 0; i < step->num_targets; i++) {
        flip_set set;
        TRY(product_set(sweep, &(prism_pauli_term){targets[i], step->pauli}, 1, &set));
        TRY(add_fault(sweep, &set, instruction_arguments(sweep->circuit, step)[0]));
    }
    return PRISM_OK;
}

/* A chain is one choice, though its links may lie at different times. */
static prism_status close_chain(circuit_sweep *sweep) {
    const size_t count = sweep->chain.count;
    net_effect *effects = NULL;
    double *probabilities = NULL;
    TRY(ALLOCATE(&effects, count));
    prism_status status = ALLOCATE(&probabilities, count);
    if (status == PRISM_OK) {
        double unfired = 1;
        for (size_t i = count; i-- > 0;) {
            const chain_link *link = &sweep->chain.items[i];
            effects[i] = set_effect(&link->set);
            probabilities[i] = unfired * link->probability;
            unfired *= 1 - link->probability;
        }
        status = sweep->options->exact_faults
                     ? network_add_site(sweep->net, effects, probabilities, count)
                     : network_add_choice(sweep->net, effects, probabilities, count);
    }
    free(effects);
    free(probabilities);
    sweep->chain.count = 0;
    return status;
}

static prism_status undo_link(circuit_sweep *sweep, const instruction *step) {
    chain_link link = {.probability = instruction_arguments(sweep->circuit, step)[0]};
    TRY(product_set(sweep, instruction_terms(sweep->circuit, step), step->num_targets, &link.set));
    TRY(ARRAY_PUSH(&sweep->chain, link));
    return step->op == OP_ERROR ? close_chain(sweep) : PRISM_OK;
}

prism_status sweep_instruction(circuit_sweep *sweep, const instruction *step) {
    const prism_circuit *circuit = sweep->circuit;
    flip_set set;
    switch ((opcode)step->op) {
    case OP_GATE:
        return undo_gates(sweep, step);
    case OP_RESET:
    case OP_RECORD:
    case OP_RECORD_RESET:
        return undo_collapses(sweep, step);
    case OP_RECORD_PRODUCT:
        return undo_measurement(sweep, step, instruction_terms(circuit, step), step->num_targets);
    case OP_PRODUCT_PHASE: /* an error that anticommutes with the product is multiplied by it */
        TRY(product_set(sweep, instruction_terms(circuit, step), step->num_targets, &set));
        return sense_product(sweep, instruction_terms(circuit, step), step->num_targets, &set);
    case OP_ROTATION:
        return undo_rotation(sweep, step);
    case OP_EXPECTATION:
        set = set_of(sweep->late_outputs[sweep->first_sign + --sweep->expectations_before]);
        return sense_product(sweep, instruction_terms(circuit, step), step->num_targets, &set);
    case OP_FEEDBACK:
    case OP_SWEEP:
        return undo_controlled_paulis(sweep, step);
    case OP_NOISE:
        return step->channel == CHANNEL_PAULI ? undo_pauli_noise(sweep, step)
                                              : undo_noise(sweep, step);
    case OP_ERROR:
    case OP_ELSE_ERROR:
        return undo_link(sweep, step);
    case OP_DETECTOR:
    case OP_OBSERVABLE:
    case OP_OBSERVABLE_PAULI:
        return undo_parity(sweep, step);
    case OP_MEASURE:
    case OP_IF:
    case OP_ASSIGN:
    case OP_JUMP:
    case OP_REPEAT:
        break;
    }
    return FAIL(PRISM_ERROR_UNSUPPORTED, "%s:%u: the sampler takes only Stim's instructions",
                instruction_source(circuit, step), step->line);
}

prism_status sweep_start(circuit_sweep *sweep) {
    for (size_t q = 0; q < sweep->qubits.count; q++) {
        TRY(network_add_flip(sweep->net, set_effect(&sweep->qubits.items[q].z), 0.5));
    }
    return close_chain(sweep); /* an ELSE with no E before it starts one */
}
