#include "backends/run/estimates.h"

#include "kernels/bits.h"
#include "kernels/philox.h"

#include <math.h>

/* ---- The statevector ---- */

enum {
    /* Above 1 GiB, a state is charged for its whole size, even if most of it is never touched. */
    MOST_UNCHARGED_QUBITS = 26,
    MOST_PRACTICAL_QUBITS = 33,
    MOST_FUSED_QUBITS = 2
};

typedef struct state_cost {
    double fixed, per_amplitude;
} state_cost;

static const state_cost CLASSICAL_GATE = {1e-7, 0}, FUSED_GATE = {7e-7, 0};
static const state_cost DIAGONAL_GATE = {6e-7, 3e-11}, MIXING_GATE = {1e-6, 2.5e-10};
static const state_cost SPLIT = {2e-6, 1e-9}, FINAL_DRAW = {2e-6, 2e-9};
static const state_cost FRESH_MEMORY = {4e-5, 4e-9};

/* Follows 64 random paths through the basis states, one in each bit of a word. A qubit that is the
 * same on all of them, like an ancilla that was uncomputed, is taken to have a certain outcome. */
typedef struct state_sketch {
    uint64_t paths[MOST_PRACTICAL_QUBITS];
    uint64_t steps[MOST_PRACTICAL_QUBITS]; /* the qubits of the last dense step on each, or 0 */
    uint64_t live; /* the qubits that take amplitudes; the others are classical bits */
    uint64_t draws;
    int most_live;
    double branches, seconds;
} state_sketch;

static double seconds_for(state_cost cost, int qubits) {
    return cost.fixed + ldexp(cost.per_amplitude, qubits);
}

static void charge(state_sketch *sketch, state_cost cost) {
    const int live = __builtin_popcountll(sketch->live);
    sketch->most_live = live > sketch->most_live ? live : sketch->most_live;
    sketch->seconds += sketch->branches * seconds_for(cost, live);
}

/* A gate is nearly free within the step that last acted on all its qubits. */
static void charge_gate(state_sketch *sketch, uint64_t qubits, bool mixes) {
    bool fuses = __builtin_popcountll(qubits) <= MOST_FUSED_QUBITS;
    for (uint64_t left = qubits; left; left &= left - 1) {
        fuses &= (sketch->steps[lowest_bit(left)] & qubits) == qubits;
    }
    for (uint64_t left = qubits; !fuses && left; left &= left - 1) {
        sketch->steps[lowest_bit(left)] = mixes ? qubits : 0;
    }
    charge(sketch, fuses ? FUSED_GATE : mixes ? MIXING_GATE : DIAGONAL_GATE);
}

static bool is_flip(const schedule *plan, const instruction *source) {
    if (gate_table[source->gate].num_targets != 1) {
        return false;
    }
    prism_complex matrix[GATE_MAX_ENTRIES];
    gate_matrix(source->gate, instruction_arguments(plan->circuit, source), matrix);
    return matrix[0].re == 0 && matrix[0].im == 0;
}

/* Gives whether the gate takes each basis state to a single one. */
static bool follow_paths(state_sketch *sketch, const schedule *plan, const action *gate,
                         uint64_t mixed) {
    uint64_t enabled = UINT64_MAX;
    for (uint32_t j = 0; j < gate_table[gate->source->gate].num_controls; j++) {
        enabled &= sketch->paths[action_slot(plan, gate, j)];
    }
    const bool swaps = gate->source->gate == GATE_SWAP || gate->source->gate == GATE_CSWAP;
    const bool flips = is_flip(plan, gate->source);
    uint64_t *low = &sketch->paths[lowest_bit(mixed)], *high = &sketch->paths[highest_bit(mixed)];
    if (swaps) {
        const uint64_t difference = enabled & (*low ^ *high);
        *low ^= difference;
        *high ^= difference;
    }
    for (uint64_t left = mixed; !swaps && left; left &= left - 1) {
        sketch->paths[lowest_bit(left)] ^=
            flips ? enabled : enabled & random_key(0, sketch->draws++);
    }
    return swaps || flips;
}

static void sketch_gate(state_sketch *sketch, const schedule *plan, const action *gate) {
    const uint64_t qubits = gate_slots(plan, gate, ~0U);
    const uint64_t mixed = gate_slots(plan, gate, gate->mixes);
    const bool permutes = !mixed || follow_paths(sketch, plan, gate, mixed);
    if (permutes && !(qubits & sketch->live)) {
        charge(sketch, CLASSICAL_GATE);
    } else {
        sketch->live |= mixed;
        charge_gate(sketch, qubits, mixed != 0);
    }
}

static void sketch_split(state_sketch *sketch, const schedule *plan, const action *split,
                         uint64_t shots) {
    const uint32_t slot = action_slot(plan, split, 0);
    charge(sketch, bit_at(sketch->live, slot) ? SPLIT : CLASSICAL_GATE);
    sketch->live &= ~bit_mask(slot);
    sketch->steps[slot] = 0;
    const uint64_t outcomes = sketch->paths[slot];
    if (outcomes != 0 && outcomes != UINT64_MAX) {
        sketch->branches = fmax(1, fmin(2 * sketch->branches, (double)shots));
        /* The qubit's copies collapse with it, as the first path has them. */
        for (uint32_t other = 0; other < plan->num_slots; other++) {
            uint64_t *paths = &sketch->paths[other];
            if (*paths == outcomes || *paths == ~outcomes) {
                *paths = *paths & 1 ? UINT64_MAX : 0;
            }
        }
    }
    if (split->source->op == OP_RESET) {
        sketch->paths[slot] = 0;
    }
}

double estimate_statevector(const schedule *plan, uint64_t shots) {
    if (plan->num_slots > MOST_PRACTICAL_QUBITS) {
        return INFINITY;
    }
    state_sketch sketch = {.branches = 1};
    for (size_t i = 0; i < plan->num_actions; i++) {
        const action *act = &plan->actions[i];
        if (act->kind == ACTION_GATE) {
            sketch_gate(&sketch, plan, act);
        } else if (act->kind == ACTION_SPLIT) {
            sketch_split(&sketch, plan, act, shots);
        }
    }
    charge(&sketch, FINAL_DRAW);
    const bool is_large = plan->num_slots > MOST_UNCHARGED_QUBITS;
    return sketch.seconds +
           seconds_for(FRESH_MEMORY, is_large ? (int)plan->num_slots : sketch.most_live);
}

/* ---- The tableau ---- */

static double tableau_gate_seconds(double qubits) {
    return 2.5e-8 + 2e-11 * qubits;
}

static double tableau_shot_seconds(const circuit_totals *totals, double gates, double qubits) {
    const double collapses = (double)totals->measurements + (double)totals->resets;
    return 5e-7 + gates * tableau_gate_seconds(qubits) + collapses * (4e-7 + 2e-9 * qubits);
}

double estimate_tableau(const tableau_program *program, uint64_t shots) {
    const circuit_totals *totals = &program->circuit.totals;
    const double qubits = program->circuit.num_qubits;
    const double repeated_gates = fmax(0, (double)totals->gates - program->prefix_gates);
    return 1e-4 + program->prefix_gates * tableau_gate_seconds(qubits) +
           (double)shots * tableau_shot_seconds(totals, repeated_gates, qubits);
}

/* ---- The sampler ---- */

/* It sweeps the circuit, and runs one shot for a reference. */
double estimate_sampler_compiling(const prism_circuit *circuit, uint32_t qubits) {
    const circuit_totals *totals = &circuit->totals;
    return 1.5e-4 + (double)totals->operations * (8e-8 + 1e-10 * qubits) +
           tableau_shot_seconds(totals, (double)totals->gates, qubits);
}

/* An angle becomes a rotation, which is visited once at the least. */
double estimate_sampler_angles(const prism_circuit *circuit) {
    return 2e-6 * (double)circuit->arguments.count;
}

double estimate_sampler_drawing(const prism_circuit *circuit, uint64_t shots) {
    return (double)shots * (3e-8 + 5e-10 * (double)circuit->totals.measurements);
}
