/* A Stim circuit written twice over: as text for the library, and as simple steps for the judge. */
#ifndef TESTS_SAMPLER_SCRIPT_H
#define TESTS_SAMPLER_SCRIPT_H

#include "backends/stabilizer/twin.h"

#include <stdio.h>

enum { MAX_TERMS = 4, SWEEP_BITS = 12, SCRIPT_OBSERVABLES = 3, SCRIPT_MAX_DEPTH = 8 };

/* No qubit occurs twice. */
typedef struct product {
    prism_pauli_term terms[MAX_TERMS];
    size_t count;
} product;

typedef enum script_step_kind {
    STEP_GATE,
    STEP_PHASE,
    STEP_RECORD,     /* a product, which is empty for padding and heralds */
    STEP_RESET,      /* one qubit, in its term's basis */
    STEP_FEEDBACK,   /* applies the product if the record `number` back is 1 */
    STEP_SWEEP,      /* applies the product if sweep bit `number` is 1 */
    STEP_CHANNEL,    /* at most one of the outcomes that follow happens */
    STEP_OUTCOME,    /* applies the product, and flips the latest record if `inverted` */
    STEP_CHAIN,      /* forgets whether a link has happened */
    STEP_LINK,       /* applies the product, unless an earlier link has happened */
    STEP_DETECTOR,   /* starts a detector */
    STEP_OBSERVABLE, /* goes on with observable `number` */
    STEP_INCLUDE,    /* adds the product to that, and the record `number` back unless that is 0 */
    STEP_REPEAT      /* the next `length` steps, `number` times */
} script_step_kind;

typedef struct step {
    script_step_kind kind;
    placed_gate gate;
    product paulis;
    bool inverted;
    double probability;
    uint64_t number;
    size_t length;
} step;

/* With the closed loops unrolled. `sources` is an upper bound. */
typedef struct script_counts {
    uint64_t records, detectors, sources;
} script_counts;

typedef struct script {
    uint32_t qubits, observables;
    ARRAY_OF(step) steps;
    script_counts counts;
    struct {
        size_t step;
        script_counts before;
    } open_loops[SCRIPT_MAX_DEPTH];
    size_t depth;
    bool in_chain; /* an E has come since the latest start or end of a loop */
    FILE *stream;
    char *text;
    size_t text_bytes;
} script;

script *script_create(uint32_t qubits);
void script_destroy(script *self);
prism_sampler *script_compile(script *self, prism_context *context, prism_compile_options options);

product single(uint32_t qubit, prism_pauli pauli);

void script_gate(script *self, placed_gate gate);
void script_phase(script *self, product paulis, bool dagger, bool negated);
void script_reset(script *self, prism_pauli_term term);

/* `name` is M, MX, MY, their forms that reset, MXX, MYY, MZZ, MPP or MPAD, to suit the product. */
void script_measure(script *self, const char *name, product paulis, bool inverted, double noise);

/* `kind` is STEP_FEEDBACK or STEP_SWEEP. If `bit_last`, the gate is XCZ, YCZ or CZ. */
void script_control(script *self, script_step_kind kind, uint64_t number, prism_pauli_term term,
                    bool bit_last);

/* A one-qubit channel has b = a. Stim numbers outcomes I, X, Y, Z, or II, IX, .. ZZ. */
typedef struct channel {
    const char *name;
    double arguments[15];
    size_t num_arguments;
    double outcomes[16];
    bool heralded;
} channel;
void script_channel(script *self, const channel *noise, uint32_t a, uint32_t b);
void script_error(script *self, prism_pauli_term term, double probability);
void script_depolarize(script *self, uint32_t a, uint32_t b, double probability);
void script_correlated(script *self, product paulis, double probability, bool is_else);

void script_detector(script *self, const uint64_t *lookbacks, size_t count);
void script_observable(script *self, uint32_t index, uint64_t lookback, product paulis);

void script_repeat(script *self, uint64_t repetitions);
void script_end_repeat(script *self);

/* Adds gates that cancel, so many that the open loops are too long for the planner to unroll. */
void script_keep_folded(script *self);

#endif
