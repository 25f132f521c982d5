/* Queueing gates and measurements: folding one-qubit gates, and growing batches that commute. */
#include "backends/stabilizer/tableau.h"

enum {
    /* Lists run at this length, so that a GPU works while the host queues more. */
    FULL_GATES = 1 << 17,
    FULL_COLUMNS = 1 << 20,
    /* A batch closes rather than have a qubit checked against more measurements than this. */
    MAX_TERMS_PER_QUBIT = 32
};

void queue_forget(prism_tableau *tableau) {
    operation_queue *queue = &tableau->queue;
    memset(queue->pending, CLIFFORD_IDENTITY, tableau->num_qubits);
    queue->early.count = queue->late.count = 0;
    queue->measurements.count = queue->columns.count = queue->terms.count = 0;
    queue->batch_number++;
    queue->next_slot = 0;
}

static bool in_batch(const operation_queue *queue, uint32_t qubit) {
    return queue->uses[qubit].batch == queue->batch_number;
}

static void mark_late(operation_queue *queue, uint32_t qubit) {
    queue->uses[qubit] = (qubit_use){.batch = queue->batch_number, .has_late_gate = true};
}

/* For a gate on one qubit, b is a. */
static inline prism_status add_gate(prism_tableau *tableau, tableau_gate gate, uint32_t a,
                                    uint32_t b, bool needs_batch) {
    operation_queue *queue = &tableau->queue;
    if (queue->measurements.count > 0 &&
        (needs_batch || in_batch(queue, a) || in_batch(queue, b))) {
        mark_late(queue, a);
        mark_late(queue, b);
        TRY(ARRAY_PUSH(&queue->late, gate));
        return queue->late.count < FULL_GATES ? PRISM_OK : dispatch_batch(tableau);
    }
    TRY(ARRAY_PUSH(&queue->early, gate));
    return queue->early.count < FULL_GATES ? PRISM_OK : dispatch_early_gates(tableau);
}

prism_status queue_form(prism_tableau *tableau, const clifford_form *shared_form,
                        const uint32_t *qubits, size_t count) {
    const clifford_form form = *shared_form;
    const clifford_code(*then)[CLIFFORD_CODES] = tableau->tables->then;
    clifford_code *pending = tableau->queue.pending;
    if (form.num_qubits == 1) {
        for (size_t i = 0; i < count; i++) {
            pending[qubits[i]] = then[form.before[0]][pending[qubits[i]]];
        }
        return PRISM_OK;
    }
    const uint32_t kind = form.cx * KIND_CX | form.swap * KIND_SWAP;
    for (size_t i = 0; i + 1 < count; i += 2) {
        const uint32_t a = qubits[i];
        const uint32_t b = qubits[i + 1];
        const clifford_code first = then[form.before[0]][pending[a]];
        const clifford_code second = then[form.before[1]][pending[b]];
        pending[a] = kind ? form.after[0] : then[form.after[0]][first];
        pending[b] = kind ? form.after[1] : then[form.after[1]][second];
        if (kind) {
            TRY(add_gate(tableau, gate_pack(kind, a, first, b, second), a, b, false));
        }
    }
    return PRISM_OK;
}

/* The signed Pauli that, before the qubit's pending Clifford, does what `pauli` does after it. */
static uint32_t before_pending(const prism_tableau *tableau, uint32_t qubit, prism_pauli pauli) {
    return tableau->tables->preimage[tableau->queue.pending[qubit]][pauli];
}

prism_status queue_feedback(prism_tableau *tableau, uint32_t slot, prism_pauli pauli,
                            uint32_t qubit) {
    const operation_queue *queue = &tableau->queue;
    const clifford_code code = clifford_of_pauli(before_pending(tableau, qubit, pauli));
    return add_gate(tableau, gate_pack(KIND_FEEDBACK, qubit, code, slot, CLIFFORD_IDENTITY), qubit,
                    qubit, slot >= queue->next_slot - queue->measurements.count);
}

prism_status queue_pending(prism_tableau *tableau) {
    for (uint32_t qubit = 0; qubit < tableau->num_qubits; qubit++) {
        const clifford_code code = tableau->queue.pending[qubit];
        if (code != CLIFFORD_IDENTITY) {
            tableau->queue.pending[qubit] = CLIFFORD_IDENTITY;
            TRY(add_gate(tableau, gate_pack(KIND_SINGLE, qubit, code, 0, CLIFFORD_IDENTITY), qubit,
                         qubit, false));
        }
    }
    return PRISM_OK;
}

/* Toggles, in `scratch`, each measurement of the batch that anticommutes with the product on one
 * qubit. Returns the change in how many are set. */
static int toggle_clashes(prism_tableau *tableau, prism_pauli_term term, bool *crowded) {
    operation_queue *queue = &tableau->queue;
    const uint32_t pauli = before_pending(tableau, term.qubit, term.pauli) & PAULI_BITS;
    int change = 0;
    uint32_t seen = 0;
    for (uint32_t t = queue->uses[term.qubit].latest_term; t;
         t = queue->terms.items[t - 1].earlier) {
        const batch_term *other = &queue->terms.items[t - 1];
        if (other->pauli != pauli) {
            change += (queue->scratch.items[other->measurement] ^= 1) ? 1 : -1;
        }
        seen++;
    }
    *crowded = *crowded || seen >= MAX_TERMS_PER_QUBIT;
    return change;
}

static bool joins_batch(prism_tableau *tableau, const prism_pauli_term *terms, size_t count) {
    operation_queue *queue = &tableau->queue;
    bool refused = queue->columns.count >= FULL_COLUMNS;
    int clashes = 0;
    for (size_t i = 0; i < count; i++) {
        if (terms[i].pauli != PRISM_PAULI_I && in_batch(queue, terms[i].qubit)) {
            refused = refused || queue->uses[terms[i].qubit].has_late_gate;
            clashes += toggle_clashes(tableau, terms[i], &refused);
        }
    }
    /* With no clash left the scratch is zero again; otherwise the batch closes, and so ends it. */
    return !refused && clashes == 0;
}

static prism_status append_measurement(prism_tableau *tableau, const prism_pauli_term *terms,
                                       size_t count, bool coin) {
    operation_queue *queue = &tableau->queue;
    queue->scratch.count = queue->measurements.count;
    TRY(ARRAY_PUSH(&queue->scratch, 0));
    TRY(ARRAY_RESERVE(&queue->columns, 2 * count));
    TRY(ARRAY_RESERVE(&queue->terms, count));
    const size_t first_column = queue->columns.count;
    uint32_t phase = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t qubit = terms[i].qubit;
        if (terms[i].pauli == PRISM_PAULI_I) {
            continue;
        }
        const uint32_t pauli = before_pending(tableau, qubit, terms[i].pauli);
        phase += pauli_phase(pauli);
        if (pauli & PAULI_X_BIT) {
            queue->columns.items[queue->columns.count++] = 2 * qubit + 1;
        }
        if (pauli & PAULI_Z_BIT) {
            queue->columns.items[queue->columns.count++] = 2 * qubit;
        }
        queue->terms.items[queue->terms.count++] =
            (batch_term){(uint32_t)queue->measurements.count,
                         in_batch(queue, qubit) ? queue->uses[qubit].latest_term : 0,
                         (uint8_t)(pauli & PAULI_BITS)};
        queue->uses[qubit] =
            (qubit_use){.batch = queue->batch_number, .latest_term = (uint32_t)queue->terms.count};
    }
    const tableau_measurement measurement = {(uint32_t)first_column,
                                             (uint32_t)(queue->columns.count - first_column),
                                             (uint8_t)(phase % 4), coin};
    queue->next_slot++;
    return ARRAY_PUSH(&queue->measurements, measurement);
}

prism_status queue_measurement(prism_tableau *tableau, const prism_pauli_term *terms, size_t count,
                               bool coin) {
    if (tableau->queue.next_slot == OUTCOME_SLOTS) {
        TRY(dispatch_all(tableau));
    }
    if (!joins_batch(tableau, terms, count)) {
        TRY(dispatch_batch(tableau));
    }
    tableau->stats.measurements++;
    return append_measurement(tableau, terms, count, coin);
}

prism_status queue_peek(prism_tableau *tableau, const prism_pauli_term *terms, size_t count,
                        uint8_t *outcome) {
    TRY(dispatch_all(tableau));
    TRY(append_measurement(tableau, terms, count, false));
    return dispatch_peek(tableau, outcome);
}
