/* The gates that wait to be planned, simplified as they arrive.
 *
 * Gates here act on wires: a swap changes which wire a qubit names, and nothing else. A wire that
 * is untouched or just measured is *known*: it is a classical bit, stored in no amplitude. Controls
 * on it are decided and X flips it, until a gate makes it quantum and so *wakes* it.
 *
 * A gate is *active* on the wires whose value it can change and *passive* on those it only reads.
 * Two gates commute unless one is active on a wire of the other, and only active wires must be in
 * a tile. A gate with no active wire is a diagonal. */
#ifndef BACKENDS_STATEVECTOR_GATE_QUEUE_H
#define BACKENDS_STATEVECTOR_GATE_QUEUE_H

#include "prismgpu/statevector.h"
#include "support/memory.h"

enum { MAX_WIRES = 48, MAX_MATRIX_SIZE = 1 << PRISM_MAX_MATRIX_QUBITS };

typedef enum gate_form {
    GATE_MATRIX, /* 2^width x 2^width entries on `wires`, under `controls` */
    GATE_TABLE,  /* 2^width diagonal entries; bit j of their index is the parity under masks[j] */
    GATE_MERGED  /* now part of another gate */
} gate_form;

typedef struct queued_gate {
    uint64_t active, passive;
    uint64_t pinned; /* counted as active whatever the entries are, as a wire that wakes here is */
    prism_controls controls;
    uint32_t entries, masks; /* offsets into the queue's arrays */
    int32_t earlier;         /* for a gate on one wire: the gate before it there, or -1 */
    uint8_t form, width;
    uint8_t wires[PRISM_MAX_MATRIX_QUBITS];
} queued_gate;

/* The part of the state that is not in the amplitudes. */
typedef struct classical_part {
    uint64_t known, values;
    prism_complex scale; /* owed to every amplitude: global phases, and the norm after a collapse */
} classical_part;

typedef struct gate_queue {
    classical_part classical;
    ARRAY_OF(queued_gate) gates;
    ARRAY_OF(prism_complex) entries;
    ARRAY_OF(uint64_t) masks;
    int32_t latest[MAX_WIRES]; /* the last gate on each wire, or -1 */
} gate_queue;

/* A diagonal gate of either form: entry i is entries[i * stride]. */
typedef struct diagonal_term {
    const prism_complex *entries;
    uint32_t width, stride;
    uint64_t masks[PRISM_MAX_DIAGONAL_QUBITS];
} diagonal_term;

static inline uint64_t term_reads(const diagonal_term *term) {
    uint64_t reads = 0;
    for (uint32_t j = 0; j < term->width; j++) {
        reads |= term->masks[j];
    }
    return reads;
}

/* Drops the gates and keeps the classical part. Also prepares a zeroed queue for use. */
void queue_clear(gate_queue *queue);
void queue_free(gate_queue *queue);

prism_status queue_matrix(gate_queue *queue, const uint8_t *wires, uint32_t width,
                          const prism_complex *matrix, prism_controls controls);
prism_status queue_table(gate_queue *queue, const uint64_t *masks, uint32_t width,
                         const prism_complex *entries);

/* Whether the queue has reached the size, or the owed scale, at which it should run. */
bool queue_is_full(const gate_queue *queue);

/* The last simplifications, which would hide diagonals if made while gates still arrive. The owed
 * scale becomes a gate. Only queue_clear() may change the queue afterwards. */
prism_status queue_close(gate_queue *queue);

diagonal_term queue_diagonal(const gate_queue *queue, const queued_gate *gate);

#endif
