/* What each instruction of a circuit takes on a statevector, and in which order. */
#ifndef BACKENDS_RUN_SCHEDULE_H
#define BACKENDS_RUN_SCHEDULE_H

#include "circuit/circuit.h"

typedef enum action_kind {
    ACTION_NOTHING, /* an identity, or a reset that nothing observes */
    ACTION_GATE,    /* queued on the state */
    ACTION_IF,      /* its block is the actions that follow, as in the circuit */
    ACTION_ASSIGN,
    ACTION_JUMP,        /* an action that is jumped to has the index of its instruction */
    ACTION_WRITE_ZERO,  /* a measurement of an idle qubit */
    ACTION_WRITE_LATER, /* a measurement that is drawn at the end */
    ACTION_SPLIT        /* a measurement or reset whose outcome is needed now */
} action_kind;

typedef struct action {
    const instruction *source;
    uint8_t kind;  /* an action_kind */
    uint8_t mixes; /* for a gate, bit j says that it is not diagonal on its j-th qubit */
} action;

typedef struct schedule {
    const prism_circuit *circuit;
    action *actions;
    size_t num_actions;
    uint32_t *slots; /* for each qubit of the circuit that is simulated, its place in the state */
    uint32_t num_slots;             /* may be more than any state can hold */
    ARRAY_OF(uint32_t) late_clbits; /* those that an ACTION_WRITE_LATER writes, ascending */
} schedule;

/* The schedule points into `circuit`. Call schedule_free() whatever the status. */
prism_status schedule_make(const prism_circuit *circuit, bool keep_state, schedule *plan);
void schedule_free(schedule *plan);

/* Gates to run over all branches, if every mid-circuit measurement goes both ways. */
double schedule_estimate_gates(const schedule *plan, uint64_t shots);

/* The slot of an action's j-th qubit. */
static inline uint32_t action_slot(const schedule *plan, const action *act, uint32_t j) {
    return plan->slots[plan->circuit->targets.items[act->source->first_target + j]];
}

/* The slots of a gate's qubits that `chosen` has a bit for, as a mask. Needs at most 64 slots. */
uint64_t gate_slots(const schedule *plan, const action *gate, unsigned chosen);

#endif
