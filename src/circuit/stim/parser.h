/* The state that the parts of the Stim reader share. */
#ifndef CIRCUIT_STIM_PARSER_H
#define CIRCUIT_STIM_PARSER_H

#include "circuit/stim/reader.h"
#include "circuit/stim/text.h"

/* Qubits, lookbacks, sweep bits and observables are all below this. */
enum { STIM_INDEX_LIMIT = CIRCUIT_MAX_QUBITS };

enum { STIM_MAX_ANGLES = 3 };

/* Which targets an instruction takes, and so how they become the circuit's instructions. */
typedef enum stim_shape {
    SHAPE_NONE,
    SHAPE_QUBITS,
    SHAPE_INVERTIBLE_QUBITS,
    SHAPE_PAIRS,
    SHAPE_MEASURED_PAIRS,
    SHAPE_TRIPLES,
    SHAPE_PADDING,
    SHAPE_PRODUCTS,
    SHAPE_ERROR,
    SHAPE_DETECTOR,
    SHAPE_OBSERVABLE,
    SHAPE_REPEAT
} stim_shape;

/* What goes in an instruction's parentheses, unless it is an exact count: of angles for
 * OP_ROTATION, and otherwise of probabilities. */
enum {
    ARGUMENTS_OPTIONAL_PROBABILITY = -1,
    ARGUMENTS_ANY_PROBABILITIES = -2,
    ARGUMENTS_COORDINATES = -3,
    ARGUMENTS_INDEX = -4
};

typedef struct stim_syntax {
    const char *name;
    stim_shape shape;
    int arguments;
    opcode op;
    uint8_t variant; /* the instruction's `gate`, `channel`, `discards` or `spelling` */
    uint8_t pauli;   /* I for a rotation of a qubit by three angles */
    bool inverted;
    bool ignored; /* checked, and its qubits counted, but it changes no result */
    /* For a gate that a bit may control, its axis on each qubit. A bit can stand in for a Z. */
    uint8_t axes[2];
    /* For a rotation that takes no angle, its own. On a triple, the phase of its controls. */
    double angle;
} stim_syntax;

typedef enum target_kind {
    TARGET_END = 0, /* of the line's targets */
    TARGET_QUBIT = 1,
    TARGET_PAULI = 2,
    TARGET_RECORD = 4,
    TARGET_SWEEP = 8,
    TARGET_COMBINER = 16,
    TARGET_INVERTED = 32 /* only in a set of allowed kinds */
} target_kind;

typedef struct stim_target {
    const char *text;
    uint32_t value; /* a qubit, lookback or sweep bit */
    uint8_t kind, pauli;
    bool inverted;
} stim_target;

typedef struct open_block {
    position at;
    size_t opener;        /* index of its OP_REPEAT */
    circuit_totals outer; /* the circuit's totals meanwhile count the body alone */
    uint32_t outer_earlier_records;
} open_block;

typedef struct stim_parser {
    prism_circuit *circuit;
    stim_text in;
    name_table names; /* in capitals; see stim_find_syntax() */

    /* The current line. */
    span word; /* the instruction's name, as typed */
    stim_syntax syntax;
    instruction step;               /* being built; its targets run to the end of their pool */
    double angles[STIM_MAX_ANGLES]; /* of a rotation, in half-turns */

    ARRAY_OF(open_block) blocks;
    /* Before the innermost open block first runs, counted up to STIM_INDEX_LIMIT. */
    uint32_t earlier_records;

    /* For each qubit, where it last was in a product. */
    uint32_t *term_places;
    uint32_t num_term_places;
} stim_parser;

/* ---- reader.c ---- */

/* Starts an empty circuit. Call stim_parser_free() whatever the status. */
prism_status stim_parser_start(stim_parser *p, const char *name);

/* Adds whole lines to the circuit. A block may stay open for a later text to close. */
prism_status stim_parser_read(stim_parser *p, span text, uint32_t first_line);

/* Hands over the circuit, and after that the parser can only be freed. Failure changes nothing. */
prism_status stim_parser_finish(stim_parser *p, prism_circuit **circuit);
void stim_parser_free(stim_parser *p);

/* ---- syntax.c ---- */

prism_status stim_define_names(name_table *names);

/* Sets `p->syntax` from `p->word`. */
prism_status stim_find_syntax(stim_parser *p);

/* The same for "carrier[gate]". False, with nothing changed, if there is no such instruction. */
bool stim_find_tagged_syntax(stim_parser *p, const char *carrier, span gate);

bool stim_takes_angles(const stim_parser *p, span name);

/* ---- angles.c ---- */

/* Refuses an angle that is left empty, and 'pi' from there on in the line. */
prism_status stim_check_angle(stim_parser *p);

/* If `tag` turns the current instruction into another gate, sets `p->syntax` and `p->angles`. */
prism_status stim_interpret_tag(stim_parser *p, span tag);

/* ---- scanner.c ---- */

/* Each reads its part of the line, if that is there. Angles go to `p->angles`, and other
 * arguments to the pool, for `p->step`. */
prism_status stim_read_tag(stim_parser *p);
prism_status stim_read_arguments(stim_parser *p);

/* Reads a target of the `allowed` kinds, or TARGET_END, and counts what it refers to. */
prism_status stim_read_target(stim_parser *p, unsigned allowed, stim_target *target);

/* ---- targets.c ---- */

/* Reads the line's targets, and adds its instructions to the circuit. */
prism_status stim_read_targets(stim_parser *p);

#endif
