/* A circuit's text as simple steps for the oracle, read without the library's reader. It takes only
 * what the tests write: capitals, single spaces and no comments. */
#ifndef TESTS_DENSE_STEPS_H
#define TESTS_DENSE_STEPS_H

#include "backends/stabilizer/twin.h"

enum { ORACLE_MAX_QUBITS = 20, ORACLE_MAX_VALUES = 12 };

/* i^quarters X^x Z^z */
typedef struct pauli_string {
    uint32_t x, z, quarters;
} pauli_string;

/* A shot has a pending bit, which measurements and noise flip until it is recorded. */
typedef enum action {
    DO_CLIFFORD, /* `gate` */
    DO_ROTATE,   /* about `pauli` */
    DO_TOFFOLI,  /* applies `pauli` where the qubits of the mask `number` are all 1 */
    DO_MEASURE,  /* `pauli`, and applies `correction` after an outcome of 1 */
    DO_INVERT,   /* the pending bit */
    DO_RECORD,
    DO_FORGET,   /* the pending bit */
    DO_FEEDBACK, /* applies `pauli` if the record `number` back is 1 */
    DO_SWEEP,    /* applies `pauli` if sweep bit `number` is 1 */
    DO_NOISE,    /* at most one of `faults` */
    DO_CHAIN,    /* forgets whether a link has fired */
    DO_LINK,     /* is noise, unless an earlier link has fired */
    DO_EXPECT    /* `pauli`, for value `number` */
} action;

typedef struct fault {
    double probability;
    pauli_string pauli;
    bool flips_pending;
} fault;

typedef struct oracle_step {
    action kind;
    placed_gate gate;
    pauli_string pauli, correction;
    double half_turns;
    uint32_t number;
    size_t first_fault, faults;
} oracle_step;

/* A record that is part of a detector or an observable. */
typedef struct inclusion {
    size_t record, target;
    bool in_observable;
} inclusion;

/* With every loop unrolled. */
typedef struct simple_circuit {
    ARRAY_OF(oracle_step) steps;
    ARRAY_OF(fault) faults;
    ARRAY_OF(inclusion) inclusions;
    ARRAY_OF(size_t) discards; /* detectors */
    size_t qubits, records, detectors, observables, values;
} simple_circuit;

simple_circuit steps_read(const char *text);
void steps_free(simple_circuit *self);

size_t steps_outputs(const simple_circuit *self, prism_record_kind kind);

/* XORs the raw outputs that follow from the records into `outputs`. */
void steps_add_outputs(const simple_circuit *self, prism_record_kind kind, const uint8_t *records,
                       uint8_t *outputs);

#endif
