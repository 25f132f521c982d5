#include "backends/run/schedule.h"

#include "circuit/classical.h"
#include "support/error.h"

#include <math.h>
#include <string.h>

/* What the rest of the circuit does with a qubit. A conditional use counts as a use. */
typedef struct qubit_future {
    bool used, disturbed;
} qubit_future;

typedef struct clbit_future {
    uint32_t tested; /* how many bits, from this one up, a later condition is known to read */
    bool written_late;
} clbit_future;

enum { IDLE = 0, BUSY = 1 };

static action classify_gate(const prism_circuit *circuit, const instruction *source) {
    const gate_info *gate = &gate_table[source->gate];
    prism_complex matrix[GATE_MAX_ENTRIES];
    gate_matrix(source->gate, instruction_arguments(circuit, source), matrix);
    const unsigned size = 1U << gate->num_targets;
    unsigned mixed_targets = 0;
    bool is_identity = true;
    for (unsigned row = 0; row < size; row++) {
        for (unsigned column = 0; column < size; column++) {
            const prism_complex entry = matrix[row * size + column];
            mixed_targets |= entry.re != 0 || entry.im != 0 ? row ^ column : 0;
            is_identity = is_identity && entry.re == (row == column ? 1 : 0) && entry.im == 0;
        }
    }
    return (action){source, is_identity ? ACTION_NOTHING : ACTION_GATE,
                    (uint8_t)(mixed_targets << gate->num_controls)};
}

/* Leaves IDLE or BUSY in each slot. */
static void classify_gates(schedule *plan, bool keep_state) {
    const prism_circuit *circuit = plan->circuit;
    for (uint32_t qubit = 0; keep_state && qubit < circuit->num_qubits; qubit++) {
        plan->slots[qubit] = BUSY;
    }
    for (size_t i = 0; i < plan->num_actions; i++) {
        const instruction *source = &circuit->instructions.items[i];
        plan->actions[i] =
            source->op == OP_GATE ? classify_gate(circuit, source) : (action){.source = source};
        for (uint32_t j = 0; plan->actions[i].kind == ACTION_GATE && j < source->num_targets; j++) {
            plan->slots[instruction_targets(circuit, source)[j]] = BUSY;
        }
    }
}

static void note_tested(clbit_future *bits, uint32_t count) {
    for (uint32_t i = 0; i < count && bits[i].tested < count - i; i++) {
        bits[i].tested = count - i;
    }
}

static void note_reads(const prism_circuit *circuit, const circuit_block *block,
                       clbit_future *clbits) {
    note_tested(clbits + block->condition.first_clbit, block->condition.num_clbits);
    for (uint32_t i = 0; i < block->expression.num_terms; i++) {
        const classical_term *term =
            &circuit->classical_terms.items[block->expression.first_term + i];
        if (term->op == CLASSICAL_BITS) {
            note_tested(clbits + term->first, term->count);
        }
    }
}

/* A measurement commutes with everything that is diagonal on its qubit, so it can wait unless
 * something else follows there or a condition needs its bit. A kept state must also be the one that
 * a reader of the circuit expects, so then any gate holds a measurement in place. */
static void classify_range(schedule *plan, bool keep_state, size_t first, size_t end,
                           qubit_future *qubits, clbit_future *clbits) {
    for (size_t i = end; i-- > first;) {
        action *act = &plan->actions[i];
        const instruction *source = act->source;
        const uint32_t *targets = instruction_targets(plan->circuit, source);
        switch ((opcode)source->op) {
        case OP_GATE:
            for (uint32_t j = 0; act->kind == ACTION_GATE && j < source->num_targets; j++) {
                qubits[targets[j]].used = true;
                qubits[targets[j]].disturbed |= keep_state || (act->mixes >> j & 1);
            }
            break;
        case OP_MEASURE:
            qubits[targets[0]].used = true;
            if (plan->slots[targets[0]] == IDLE) {
                act->kind = ACTION_WRITE_ZERO;
            } else if (qubits[targets[0]].disturbed || clbits[targets[1]].tested) {
                act->kind = ACTION_SPLIT;
            } else {
                act->kind = ACTION_WRITE_LATER;
                clbits[targets[1]].written_late = true;
            }
            break;
        case OP_RESET:
            if (plan->slots[targets[0]] == BUSY && (keep_state || qubits[targets[0]].used)) {
                act->kind = ACTION_SPLIT;
                qubits[targets[0]].disturbed = true;
            }
            break;
        case OP_IF:
        case OP_ASSIGN:
            act->kind = source->op == OP_IF ? ACTION_IF : ACTION_ASSIGN;
            note_reads(plan->circuit, instruction_block(plan->circuit, source), clbits);
            break;
        case OP_JUMP:
            act->kind = ACTION_JUMP;
            break;
        default: /* the other opcodes are not OpenQASM's */
            break;
        }
    }
}

/* All of a loop may follow any part of it. One pass finds what its gates and tests need, a second
 * the resets that this makes real, and a third the measurements that those disturb. */
static void classify_backwards(schedule *plan, bool keep_state, qubit_future *qubits,
                               clbit_future *clbits) {
    size_t end = plan->num_actions;
    for (size_t i = end; i-- > 0;) {
        const instruction *source = plan->actions[i].source;
        if (source->op == OP_JUMP && jump_goes_back(plan->circuit, source)) {
            classify_range(plan, keep_state, source->destination, end, qubits, clbits);
            classify_range(plan, keep_state, source->destination, i, qubits, clbits);
            end = i;
            i = source->destination;
        }
    }
    classify_range(plan, keep_state, 0, end, qubits, clbits);
}

static prism_status classify_measurements(schedule *plan, bool keep_state) {
    qubit_future *qubits = NULL;
    clbit_future *clbits = NULL;
    prism_status status = ALLOCATE(&qubits, plan->circuit->num_qubits);
    if (status == PRISM_OK) {
        status = ALLOCATE(&clbits, circuit_stored_bits(plan->circuit));
    }
    if (status == PRISM_OK) {
        classify_backwards(plan, keep_state, qubits, clbits);
    }
    for (uint32_t clbit = 0; status == PRISM_OK && clbit < plan->circuit->num_clbits; clbit++) {
        if (clbits[clbit].written_late) {
            status = ARRAY_PUSH(&plan->late_clbits, clbit);
        }
    }
    free(qubits);
    free(clbits);
    return status;
}

uint64_t gate_slots(const schedule *plan, const action *gate, unsigned chosen) {
    uint64_t mask = 0;
    for (uint32_t j = 0; j < gate->source->num_targets; j++) {
        mask |= (uint64_t)(chosen >> j & 1) << action_slot(plan, gate, j);
    }
    return mask;
}

enum {
    MAX_HELD_ACTIONS = 64,
    MAX_HELD_QUBITS = 2,    /* each doubles the state for the gates that overtake it */
    SMALL_STATE_QUBITS = 12 /* up to here, a state's size hardly shows in a gate's cost */
};

/* Measurements and resets that wait for independent gates to overtake them. */
typedef struct waiting_line {
    action held[MAX_HELD_ACTIONS];
    size_t count;
    uint64_t qubits;     /* of the splits among them */
    uint64_t superposed; /* qubits that a gate has mixed since they were last split */
} waiting_line;

static bool may_overtake(const schedule *plan, const waiting_line *line, const action *gate) {
    if (gate_slots(plan, gate, ~0U) & line->qubits) {
        return false;
    }
    const bool grows_state = (gate_slots(plan, gate, gate->mixes) & ~line->superposed) != 0;
    return plan->num_slots <= SMALL_STATE_QUBITS ||
           (!grows_state && __builtin_popcountll(line->qubits) <= MAX_HELD_QUBITS);
}

/* The held actions go just before `end`, into the gap that they left. */
static void release_held(waiting_line *line, action *end) {
    memcpy(end - line->count, line->held, line->count * sizeof *end);
    line->count = 0;
    line->qubits = 0;
}

/* The last of the actions that an `if` or a jump at `first` may leave out, which keep their places.
 */
static size_t last_in_reach(const schedule *plan, size_t first) {
    size_t end = first + 1;
    for (size_t i = first; i < end; i++) {
        const instruction *source = &plan->circuit->instructions.items[i];
        const size_t reach = source->op == OP_IF
                                 ? i + 1 + instruction_block(plan->circuit, source)->length
                             : source->op == OP_JUMP ? source->destination
                                                     : 0;
        end = reach > end ? reach : end;
    }
    return end - 1;
}

/* A gate that overtakes a split fuses with the gates before it, and runs once for both sides. */
static void postpone_splits(schedule *plan) {
    waiting_line line = {.count = 0};
    for (size_t i = 0; i < plan->num_actions; i++) {
        const action act = plan->actions[i];
        const bool is_classical =
            act.kind == ACTION_IF || act.kind == ACTION_ASSIGN || act.kind == ACTION_JUMP;
        if (is_classical || line.count == MAX_HELD_ACTIONS ||
            (act.kind == ACTION_GATE && !may_overtake(plan, &line, &act))) {
            release_held(&line, &plan->actions[i]);
        }
        if (is_classical) {
            i = last_in_reach(plan, i);
        } else if (act.kind == ACTION_GATE || act.kind == ACTION_NOTHING) {
            plan->actions[i - line.count] = act;
            line.superposed |= act.kind == ACTION_GATE ? gate_slots(plan, &act, act.mixes) : 0;
        } else {
            line.held[line.count++] = act;
        }
        if (act.kind == ACTION_SPLIT) {
            const uint64_t qubit = UINT64_C(1) << action_slot(plan, &act, 0);
            line.qubits |= qubit;
            line.superposed &= ~qubit;
        }
    }
    release_held(&line, plan->actions + plan->num_actions);
}

prism_status schedule_make(const prism_circuit *circuit, bool keep_state, schedule *plan) {
    *plan = (schedule){.circuit = circuit, .num_actions = circuit->instructions.count};
    TRY(ALLOCATE(&plan->actions, plan->num_actions));
    TRY(ALLOCATE(&plan->slots, circuit->num_qubits));
    classify_gates(plan, keep_state);
    TRY(classify_measurements(plan, keep_state));
    for (uint32_t qubit = 0; qubit < circuit->num_qubits; qubit++) {
        if (plan->slots[qubit] == BUSY) {
            plan->slots[qubit] = plan->num_slots++;
        }
    }
    if (plan->num_slots <= 64) { /* anything wider is refused for its memory */
        postpone_splits(plan);
    }
    return PRISM_OK;
}

void schedule_free(schedule *plan) {
    free(plan->actions);
    free(plan->slots);
    free(plan->late_clbits.items);
}

double schedule_estimate_gates(const schedule *plan, uint64_t shots) {
    double gates = 0, branches = 1;
    for (size_t i = 0; i < plan->num_actions; i++) {
        const action *act = &plan->actions[i];
        gates += act->kind == ACTION_GATE || act->kind == ACTION_SPLIT ? branches : 0;
        if (act->kind == ACTION_SPLIT && act->source->op == OP_MEASURE) {
            branches = fmax(1, fmin(2 * branches, (double)shots));
        }
    }
    return gates;
}
