/* Walking a circuit backwards, with long loops folded.
 *
 * A folded loop's body, unrolled a few times, is swept once. At its borders, all that an error
 * could flip goes through ports: each qubit's X and Z, the observables, and entries of the record.
 */
#include "backends/sampler/from_circuit.h"

#include "backends/sampler/reference.h"
#include "circuit/used_qubits.h"
#include "kernels/bits.h"
#include "support/error.h"

/* Sizes in operations. Ports make effects longer, so loops are unrolled until the plan has grown.
 */
enum {
    UNROLLING_BUDGET = 1 << 21,
    FOLDED_BODY = 1 << 15,
    SMALL_FOLDED_BODY = 1 << 8, /* for circuits with very many loops */
    OPERATIONS_PER_PORT = 16,
    FEW_REPETITIONS = 16
};
static const uint64_t MAX_UNROLLED = (uint64_t)1 << 28;
/* For circuits in which nothing is folded. */
static const uint64_t MAX_FLAT = 1 << 25, MAX_ROTATIONS = 1 << 20;

typedef struct circuit_walk {
    circuit_sweep sweep;
    uint32_t *previous; /* by instruction: the one before it in its block, counted from 1, or 0 */
    uint32_t *last;     /* by block: its last instruction, counted from 1 */
    bool chains_cross_loops; /* then nothing can be folded */
    bool unrolls_all;
    bool in_last_block;
    uint32_t next_port;
    uint64_t swept;
} circuit_walk;

/* The ports of the record at a loop's borders: one for each lookback that the body can make, and
 * one for each earlier entry that is awaited after the loop. */
typedef struct loop_ports {
    uint32_t first, window;
    ARRAY_OF(uint64_t) far_lookbacks; /* from the loop's start */
} loop_ports;

/* ---- Before the walk ---- */

/* Links instructions first .. end - 1 backwards, and returns the last. */
static uint32_t link_block(circuit_walk *walk, uint32_t first, uint32_t end) {
    const prism_circuit *circuit = walk->sweep.circuit;
    uint32_t last = 0;
    bool chain_is_open = false;
    for (uint32_t i = first; i < end; i++) {
        const instruction *step = &circuit->instructions.items[i];
        walk->previous[i] = last;
        last = i + 1;
        walk->chains_cross_loops |= step->op == OP_ELSE_ERROR && !chain_is_open;
        chain_is_open = (chain_is_open || step->op == OP_ERROR) && step->op != OP_REPEAT;
        if (step->op == OP_REPEAT) {
            const uint32_t length = instruction_block(circuit, step)->length;
            walk->last[step->block] = link_block(walk, i + 1, i + 1 + length);
            i += length;
        }
    }
    return last;
}

static prism_status add_late_outputs(circuit_sweep *sweep, uint64_t outputs) {
    const uint32_t count = sweep->late_count;
    net_variable last = 0;
    TRY(ALLOCATE(&sweep->late_outputs, count));
    TRY(network_add_outputs(sweep->net, count, &last));
    for (uint32_t i = 0; i < count; i++) {
        const net_variable output = sweep->late_outputs[i] = last + count - 1 - i;
        if (outputs > NETWORK_NEAR_OUTPUTS) {
            TRY(network_add_relay(sweep->net, (net_effect){&output, 1}, &sweep->late_outputs[i]));
        }
    }
    return PRISM_OK;
}

/* ---- Borders ---- */

static uint32_t observable_port(const circuit_sweep *sweep, uint32_t observable) {
    return 2 * (uint32_t)sweep->qubits.count + observable;
}

/* Gives the open block's start what the ports hold. `loop_entries` is how many entries lie between
 * this point and the loop's start, at most. */
static prism_status read_ports(circuit_walk *walk, loop_ports *ports, uint64_t loop_entries) {
    circuit_sweep *sweep = &walk->sweep;
    network *net = sweep->net;
    for (uint32_t q = 0; q < sweep->qubits.count; q++) {
        TRY(network_read_port(net, 2 * q, set_effect(&sweep->qubits.items[q].x)));
        TRY(network_read_port(net, 2 * q + 1, set_effect(&sweep->qubits.items[q].z)));
    }
    for (uint32_t i = 0; walk->in_last_block && i < sweep->observable_count; i++) {
        TRY(network_read_port(net, observable_port(sweep, i),
                              (net_effect){&sweep->late_outputs[i], 1}));
    }
    walk->in_last_block = false;
    memset(sweep->next_measurements, 0,
           MEASUREMENTS_PER_QUBIT * sweep->qubits.count * sizeof *sweep->next_measurements);
    for (uint32_t lookback = 1; lookback <= ports->window; lookback++) {
        TRY(sweep_await(sweep, lookback, &(flip_set){0})); /* a port must be read to be cleared */
    }
    for (size_t i = 0; i < sweep->awaited.count; i++) {
        const awaited_entry *entry = &sweep->awaited.items[i];
        const uint64_t lookback = sweep->entries_before - entry->index;
        uint32_t port = ports->first + (uint32_t)lookback - 1;
        if (lookback > ports->window) {
            port = walk->next_port++;
            TRY(ARRAY_PUSH(&ports->far_lookbacks, lookback - loop_entries));
        }
        TRY(network_read_port(net, port, set_effect(&entry->set)));
        sweep->awaited_at[entry->index & sweep->awaited_mask] = 0;
    }
    sweep->awaited.count = 0;
    return PRISM_OK;
}

static prism_status set_to_port(network *net, uint32_t port, flip_set *set) {
    *set = (flip_set){.count = 1};
    return network_write_port(net, port, set->variables);
}

/* Has the end of a block that was just opened flip the ports. */
static prism_status write_ports(circuit_sweep *sweep, const loop_ports *ports, size_t far_count) {
    for (uint32_t q = 0; q < sweep->qubits.count; q++) {
        TRY(set_to_port(sweep->net, 2 * q, &sweep->qubits.items[q].x));
        TRY(set_to_port(sweep->net, 2 * q + 1, &sweep->qubits.items[q].z));
    }
    for (uint32_t i = 0; i < sweep->observable_count; i++) {
        TRY(network_write_port(sweep->net, observable_port(sweep, i), &sweep->late_outputs[i]));
    }
    for (uint32_t i = 0; i < ports->window + far_count; i++) {
        flip_set set;
        TRY(set_to_port(sweep->net, ports->first + i, &set));
        TRY(sweep_await(sweep,
                        i < ports->window ? i + 1 : ports->far_lookbacks.items[i - ports->window],
                        &set));
    }
    return PRISM_OK;
}

/* ---- Loops ---- */

static prism_status sweep_block(circuit_walk *walk, uint32_t last);

static prism_status unroll(circuit_walk *walk, const instruction *loop, uint64_t times) {
    for (; times > 0; times--) {
        TRY(sweep_block(walk, walk->last[loop->block]));
    }
    return PRISM_OK;
}

static prism_status fold(circuit_walk *walk, const instruction *loop, uint64_t unrolled,
                         uint64_t repetitions, loop_ports *ports) {
    circuit_sweep *sweep = &walk->sweep;
    const uint64_t entries =
        instruction_block(sweep->circuit, loop)->body.measurements * unrolled * repetitions;
    walk->next_port += ports->window;
    TRY(read_ports(walk, ports, entries));
    TRY(network_end_loop(sweep->net));
    TRY(write_ports(sweep, ports, 0));
    TRY(unroll(walk, loop, unrolled));
    TRY(read_ports(walk, ports, 0));
    TRY(network_begin_loop(sweep->net, repetitions));
    walk->next_port = ports->first;
    return write_ports(sweep, ports, ports->far_lookbacks.count);
}

static uint32_t longest_lookback(const circuit_sweep *sweep, const instruction *loop) {
    uint32_t longest = 0;
    for (uint32_t i = 1; i <= instruction_block(sweep->circuit, loop)->length; i++) {
        uint32_t stride = 0;
        const uint32_t count = sweep_looks_back(sweep, loop + i, &stride) ? loop[i].num_targets : 0;
        for (uint32_t t = 0; t < count; t += stride) {
            const uint32_t lookback = instruction_targets(sweep->circuit, loop + i)[t];
            longest = lookback > longest ? lookback : longest;
        }
    }
    return longest;
}

/* The last repetitions that must be unrolled, because their entries are awaited from further on
 * than the window reaches. */
static uint64_t awaited_repetitions(const circuit_sweep *sweep, const circuit_block *block,
                                    uint32_t window) {
    const uint64_t entries = block->body.measurements;
    uint64_t furthest = window;
    for (size_t i = 0; i < sweep->awaited.count; i++) {
        const uint64_t lookback = sweep->entries_before - sweep->awaited.items[i].index;
        furthest =
            lookback > furthest && lookback <= entries * block->repetitions ? lookback : furthest;
    }
    return furthest > window ? (furthest - window + entries - 1) / entries : 0;
}

static prism_status sweep_loop(circuit_walk *walk, const instruction *loop) {
    const circuit_sweep *sweep = &walk->sweep;
    const circuit_block *block = instruction_block(sweep->circuit, loop);
    const uint64_t body = block->body.operations + 1;
    if (walk->unrolls_all || walk->swept + body * block->repetitions <= UNROLLING_BUDGET ||
        block->repetitions == 1) {
        return unroll(walk, loop, block->repetitions);
    }
    loop_ports ports = {.first = walk->next_port, .window = longest_lookback(sweep, loop)};
    const uint64_t border = OPERATIONS_PER_PORT * ((uint64_t)ports.first + ports.window);
    const uint64_t least = walk->swept < 2ULL * UNROLLING_BUDGET ? FOLDED_BODY : SMALL_FOLDED_BODY;
    const uint64_t unrolled = (border > least ? border : least) / body + 1;
    uint64_t repetitions =
        (block->repetitions - awaited_repetitions(sweep, block, ports.window)) / unrolled;
    /* A wide loop that repeats few times saves little by folding, and samples much slower. */
    const bool affordable = walk->swept + body * block->repetitions <= 2ULL * UNROLLING_BUDGET;
    if (walk->chains_cross_loops || repetitions < (affordable ? FEW_REPETITIONS : 2)) {
        repetitions = 0;
    }

    const uint64_t peeled = block->repetitions - repetitions * unrolled;
    if (walk->swept > MAX_UNROLLED || (peeled > 1 && peeled * body > MAX_UNROLLED)) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "%s:%u: this REPEAT cannot stay folded, because %s, and the limit for "
                    "unrolling is 2^28 operations",
                    instruction_source(sweep->circuit, loop), loop->line,
                    walk->chains_cross_loops
                        ? "a chain of correlated errors crosses a loop's border"
                        : "lookbacks reach far into it or the circuit has too many loops");
    }
    TRY(unroll(walk, loop, peeled));
    const prism_status status =
        repetitions ? fold(walk, loop, unrolled, repetitions, &ports) : PRISM_OK;
    free(ports.far_lookbacks.items);
    return status;
}

static prism_status sweep_block(circuit_walk *walk, uint32_t last) {
    for (uint32_t i = last; i > 0; i = walk->previous[i - 1]) {
        const instruction *step = &walk->sweep.circuit->instructions.items[i - 1];
        walk->swept += step->num_targets + 1ULL;
        TRY(step->op == OP_REPEAT ? sweep_loop(walk, step) : sweep_instruction(&walk->sweep, step));
    }
    return PRISM_OK;
}

static prism_status check_size(const circuit_walk *walk, uint64_t outputs) {
    const prism_circuit *circuit = walk->sweep.circuit;
    const uint64_t operations = circuit->totals.operations;
    if (outputs > PLAN_MAX_OUTPUTS || operations > PLAN_MAX_WORK) {
        return FAIL(
            PRISM_ERROR_UNSUPPORTED,
            "%s: a shot has %.3g bits and %.3g operations, and the limits are 2^31 and 2^38",
            circuit->sources.items[0], (double)outputs, (double)operations);
    }
    if (walk->unrolls_all && (operations > MAX_FLAT || circuit->totals.rotations > MAX_ROTATIONS)) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "%s: a shot has %.3g operations and %.3g rotations, and the limits are 2^25 "
                    "and 2^20 where loops must be unrolled: for rotations, EXP_VAL, an exact "
                    "number of faults, or measurements beside detectors",
                    circuit->sources.items[0], (double)operations,
                    (double)circuit->totals.rotations);
    }
    return PRISM_OK;
}

static prism_status sweep_circuit(circuit_walk *walk) {
    circuit_sweep *sweep = &walk->sweep;
    const prism_circuit *circuit = sweep->circuit;
    const prism_record_kind record = sweep->options->record;
    const uint64_t outputs = record_length(circuit, record);
    TRY(check_size(walk, outputs));
    if (record != PRISM_SAMPLE_MEASUREMENTS) {
        sweep->observable_count = circuit->num_observables;
        sweep->first_sign = (uint32_t)(outputs - circuit->totals.detectors);
    }
    sweep->late_count = sweep->first_sign + (uint32_t)circuit->totals.expectations;
    sweep->expectations_before = circuit->totals.expectations;
    sweep->rotations_before = circuit->totals.rotations;
    TRY(ALLOCATE(&sweep->rotations, sweep->rotations_before));
    uint32_t qubits = 0;
    TRY(circuit_rank_qubits(circuit, &sweep->rank_of, &qubits));
    TRY(ALLOCATE(&sweep->qubits.items, qubits));
    sweep->qubits.count = qubits;
    TRY(ALLOCATE(&sweep->next_measurements, (size_t)MEASUREMENTS_PER_QUBIT * qubits));
    sweep->entries_before = circuit->totals.measurements;
    sweep->awaited_mask = (uint32_t)low_mask(highest_bit(circuit->max_lookback | 1) + 1);
    TRY(ALLOCATE(&sweep->awaited_at, sweep->awaited_mask + 1ULL));
    TRY(ALLOCATE(&walk->previous, circuit->instructions.count));
    TRY(ALLOCATE(&walk->last, circuit->blocks.count));
    walk->next_port = observable_port(sweep, sweep->observable_count);

    TRY(network_create(&sweep->net));
    TRY(add_late_outputs(sweep, outputs + circuit->totals.expectations));
    TRY(sweep_block(walk, link_block(walk, 0, (uint32_t)circuit->instructions.count)));
    return sweep_start(sweep);
}

prism_status network_from_circuit(const prism_circuit *circuit,
                                  const prism_compile_options *options, swept_circuit *swept) {
    circuit_walk walk = {.sweep = {.circuit = circuit, .options = options},
                         .unrolls_all = shots_need_rows(circuit, options) ||
                                        options->record == PRISM_SAMPLE_EVERYTHING,
                         .in_last_block = true};
    const prism_status status = sweep_circuit(&walk);
    const circuit_sweep *sweep = &walk.sweep;
    *swept = (swept_circuit){sweep->net, sweep->rotations, sweep->rank_of,
                             (uint32_t)sweep->qubits.count};
    void *arrays[] = {
        walk.previous,        walk.last,         sweep->qubits.items, sweep->late_outputs,
        sweep->awaited.items, sweep->awaited_at, sweep->chain.items,  sweep->next_measurements};
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++) {
        free(arrays[i]);
    }
    return status;
}

void swept_circuit_free(swept_circuit *swept) {
    network_destroy(swept->net);
    free(swept->rotations);
    free(swept->rank_of);
    *swept = (swept_circuit){0};
}
