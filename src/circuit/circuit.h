/* The circuit as backends see it: one flat list of instructions.
 *
 * An instruction points into shared pools for its targets and real arguments, of which it may have
 * any number. Nesting is by length: an instruction that opens a block is followed by the block's
 * instructions, so skipping or repeating a block is index arithmetic. Gate definitions and whole
 * registers are already expanded; REPEAT stays folded, and circuit/cursor.h unrolls it. What
 * changes no result is dropped: barriers, delays, TICK, coordinates, I_ERROR, II_ERROR, and tags
 * that are not gates. */
#ifndef CIRCUIT_CIRCUIT_H
#define CIRCUIT_CIRCUIT_H

#include "circuit/classical_terms.h"
#include "circuit/gate_table.h"
#include "prismgpu/circuit.h"
#include "support/memory.h"

enum { CIRCUIT_MAX_QUBITS = 1 << 24, CIRCUIT_MAX_CLBITS = 1 << 24, CIRCUIT_MAX_REPEAT_DEPTH = 100 };
enum { CIRCUIT_MAX_LOOP_TURNS = 100000 }; /* jumps back, in one shot */

/* Targets are plain numbers, without flags, and are acted on in order; a qubit may come again in
 * one instruction, though not within one application of a gate or channel. "Terms" are a product of
 * Paulis X, Y or Z on distinct qubits, which may be empty: see instruction_terms().
 *
 * OpenQASM writes to classical bits. Stim appends to the record instead, and refers to it by
 * lookback: 1 is the latest entry, and no lookback reaches before the first. */
typedef enum opcode {
    /* ---- From both languages ---- */

    /* targets: the qubits of `gate`, controls first; arguments: its finite parameters. OpenQASM
     * gives one application, and Stim one or more in a row. */
    OP_GATE,
    /* targets: qubits (one, from OpenQASM), each put in the +1 eigenstate of `pauli` */
    OP_RESET,

    /* ---- From OpenQASM ---- */

    OP_MEASURE, /* targets: a qubit, then the classical bit that receives its value */
    OP_IF,      /* no targets; tests once, then runs or skips the whole of its block */
    OP_ASSIGN,  /* no targets; its block is empty, and has an expression and the bits that get it */
    /* No targets; goes on at `destination`, which may be the end. A jump back ends the block of an
     * OP_IF and goes to that, which makes a loop. No jump enters a block from outside. */
    OP_JUMP,

    /* ---- From Stim ---- */

    /* Runs its block, which is not empty, `repetitions` times. */
    OP_REPEAT,

    /* These three append an entry to the record for each qubit or for the product: the outcome,
     * XOR `inverted`, XOR a flip with instruction_flip_probability(). Neither changes the state, so
     * a reset follows the true outcome, while feedback follows the record. */
    OP_RECORD,         /* targets: qubits, each measured in the basis `pauli` */
    OP_RECORD_RESET,   /* the same, and each is reset before the next is measured */
    OP_RECORD_PRODUCT, /* terms. The empty product, which MPAD becomes, has the outcome 0. */

    /* terms, never empty. Multiplies their -1 eigenspace by i, or by -i if `inverted`. */
    OP_PRODUCT_PHASE,

    /* terms, never empty; one argument a, in half-turns, with -1 < a < 1. Applies exp(-i a pi P /
     * 2) for their product P. Never a Clifford: readers write those angles as the opcode above. */
    OP_ROTATION,

    /* terms. Gives the shot's next real number: the product's expectation, negated if `inverted`.
     * It changes neither the state nor the record. */
    OP_EXPECTATION,

    /* targets: pairs of a bit and a qubit. Applies `pauli` to the qubit if the bit is 1. */
    OP_FEEDBACK, /* the bit is a lookback */
    OP_SWEEP,    /* the bit is a sweep bit's index; without sweep data, all are 0 */

    /* targets: qubits, in groups that each suffer the channel independently. A heralded channel
     * also appends an entry to the record for each. circuit/noise.h lists the outcomes. */
    OP_NOISE,

    /* terms, applied with the probability in the one argument. A shot has one flag, at first clear,
     * that says whether the current chain has fired; other instructions leave it alone. */
    OP_ERROR,      /* starts a chain: sets the flag to whether it fired */
    OP_ELSE_ERROR, /* does nothing if the flag is set, and sets it if it fires */

    /* These change neither the state nor the record. A lookback that comes twice cancels. */
    OP_DETECTOR,        /* targets: lookbacks, perhaps none, whose parity is the next detector */
    OP_OBSERVABLE,      /* targets: lookbacks, whose parity is added to `observable` */
    OP_OBSERVABLE_PAULI /* terms: an error that anticommutes with them here flips `observable` */
} opcode;

typedef struct instruction {
    uint8_t op; /* an opcode */
    union {
        uint8_t gate;     /* for OP_GATE, a gate_id */
        uint8_t channel;  /* for OP_NOISE, a channel_form */
        bool discards;    /* for OP_DETECTOR: it is always postselected */
        uint8_t spelling; /* for OP_ROTATION: see rotation_name() */
    };
    uint8_t pauli; /* a prism_pauli */
    /* It holds for the whole instruction, so a line that inverts some targets becomes several. */
    bool inverted;
    uint16_t source; /* index into `sources` */
    uint32_t line;   /* of the statement that it came from, counted from 1 */
    /* In `terms` for an opcode that has terms, and otherwise in `targets`. */
    uint32_t first_target, num_targets;
    uint32_t first_argument, num_arguments;
    union {
        uint32_t block;       /* for OP_IF, OP_ASSIGN and OP_REPEAT, index into `blocks` */
        uint32_t destination; /* for OP_JUMP, index into `instructions` */
        uint32_t observable;  /* below num_observables */
    };
} instruction;

/* What OP_NOISE's arguments mean. Consumers that use circuit/noise.h need not know. */
typedef enum channel_form {
    CHANNEL_PAULI,            /* the probability of `pauli` */
    CHANNEL_UNIFORM_1,        /* the total, shared by X, Y and Z */
    CHANNEL_UNIFORM_2,        /* the total, shared by IX, IY, IZ, XI ... ZZ */
    CHANNEL_UNIFORM_3,        /* the total, shared by IIX ... ZZZ */
    CHANNEL_LISTED_1,         /* the probability of each of those 3 */
    CHANNEL_LISTED_2,         /* of each of those 15; the first letter is the first qubit's */
    CHANNEL_LISTED_3,         /* of each of those 63 */
    CHANNEL_HERALDED_UNIFORM, /* the total, shared by I, X, Y and Z, each with a herald */
    CHANNEL_HERALDED_LISTED   /* the probability of each of those 4 */
} channel_form;

/* Counts with every REPEAT unrolled and every condition taken. None is above 2^63 + 2^34. */
typedef struct circuit_totals {
    uint64_t gates;        /* applications, with product phases and classically controlled Paulis */
    uint64_t measurements; /* for Stim, the record's length: padding and heralds count */
    uint64_t resets;       /* those of OP_RECORD_RESET too */
    uint64_t noise_sites;  /* applications of channels, links of chains, and noisy outcomes */
    uint64_t detectors;
    uint64_t rotations, expectations; /* OP_ROTATION, which are among the gates; OP_EXPECTATION */
    uint64_t operations; /* instructions plus their targets: a measure of a shot's work */
} circuit_totals;

/* Unchecked: the caller knows that `operations`, which bounds the others, does not overflow. */
static inline void totals_add(circuit_totals *sum, const circuit_totals *more, uint64_t times) {
    sum->gates += times * more->gates;
    sum->measurements += times * more->measurements;
    sum->resets += times * more->resets;
    sum->noise_sites += times * more->noise_sites;
    sum->detectors += times * more->detectors;
    sum->rotations += times * more->rotations;
    sum->expectations += times * more->expectations;
    sum->operations += times * more->operations;
}

/* Classical bits first_clbit .. first_clbit + num_clbits - 1, lowest first, equal a number. The
 * number is in `words`, lowest word first and without leading zero words; it may be too wide for
 * the bits, and then the condition never holds. */
typedef struct circuit_condition {
    uint32_t first_clbit, num_clbits;
    uint32_t first_word, num_words;
} circuit_condition;

typedef struct circuit_block {
    uint32_t length; /* instructions that follow the opening one, inner blocks included; may be 0 */
    /* OP_IF tests that the expression is not 0, or if that has no terms, the condition. */
    circuit_condition condition;
    classical_expression expression;
    struct {
        uint32_t first, count;
    } assigned;           /* for OP_ASSIGN */
    uint64_t repetitions; /* for OP_REPEAT, at least 1 */
    circuit_totals body;  /* for OP_REPEAT, of one repetition */
} circuit_block;

typedef ARRAY_OF(prism_register) register_list;

struct prism_circuit {
    prism_circuit_format format;
    uint32_t num_qubits, num_clbits;
    /* Variables, which are in no result. Measurements and expressions take them as classical bits,
     * from circuit_first_hidden_bit() on. */
    uint32_t num_hidden_bits;
    size_t scratch_words; /* what evaluating any of the expressions takes */
    uint32_t num_observables, num_sweep_bits;
    uint32_t max_lookback; /* how much of the record a run must keep; 0 if nothing looks back */
    circuit_totals totals;
    register_list quantum_registers, classical_registers;
    ARRAY_OF(instruction) instructions;
    ARRAY_OF(uint32_t) targets;
    ARRAY_OF(prism_pauli_term) terms;
    ARRAY_OF(double) arguments;
    ARRAY_OF(circuit_block) blocks;
    ARRAY_OF(uint64_t) words;
    ARRAY_OF(classical_term) classical_terms;
    ARRAY_OF(char *) sources; /* names for messages: the circuit's own, then its includes */
};

/* They start a word, so a result is the words before them. */
static inline uint32_t circuit_first_hidden_bit(const prism_circuit *circuit) {
    return (circuit->num_clbits + 63) / 64 * 64;
}

/* The classical bits that a shot keeps. */
static inline uint32_t circuit_stored_bits(const prism_circuit *circuit) {
    return circuit->num_hidden_bits ? circuit_first_hidden_bit(circuit) + circuit->num_hidden_bits
                                    : circuit->num_clbits;
}

static inline const uint32_t *instruction_targets(const prism_circuit *circuit,
                                                  const instruction *step) {
    return step->num_targets ? circuit->targets.items + step->first_target : NULL;
}

static inline bool opcode_has_terms(opcode op) {
    return op == OP_RECORD_PRODUCT || op == OP_PRODUCT_PHASE || op == OP_ERROR ||
           op == OP_ELSE_ERROR || op == OP_OBSERVABLE_PAULI || op == OP_ROTATION ||
           op == OP_EXPECTATION;
}

/* In place of instruction_targets(), for those opcodes. There are step->num_targets. */
static inline const prism_pauli_term *instruction_terms(const prism_circuit *circuit,
                                                        const instruction *step) {
    return step->num_targets ? circuit->terms.items + step->first_target : NULL;
}

/* For OP_RECORD, OP_RECORD_RESET and OP_RECORD_PRODUCT. */
static inline double instruction_flip_probability(const prism_circuit *circuit,
                                                  const instruction *step) {
    return step->num_arguments ? circuit->arguments.items[step->first_argument] : 0;
}

static inline const double *instruction_arguments(const prism_circuit *circuit,
                                                  const instruction *step) {
    return step->num_arguments ? circuit->arguments.items + step->first_argument : NULL;
}

static inline const circuit_block *instruction_block(const prism_circuit *circuit,
                                                     const instruction *step) {
    return &circuit->blocks.items[step->block];
}

/* For messages: "%s:%u: ...", instruction_source(circuit, step), step->line */
static inline const char *instruction_source(const prism_circuit *circuit,
                                             const instruction *step) {
    return circuit->sources.items[step->source];
}

/* Classical bit c is bit c % 64 of clbits[c / 64]. `count` is 1 to 64. */
uint64_t clbits_read(const uint64_t *bits, uint32_t first, uint32_t count);
bool condition_holds(const prism_circuit *circuit, const circuit_condition *condition,
                     const uint64_t *clbits);

/* What one instruction adds to the totals, without the block that it may open. */
circuit_totals instruction_totals(const instruction *step);

/* For readers: adds `step`, whose targets and arguments are already in the pools. */
prism_status circuit_push(prism_circuit *circuit, const instruction *step);

/* For readers: copies `step` with its targets and arguments, and fills in where those went. */
prism_status circuit_append(prism_circuit *circuit, instruction step, const uint32_t *targets,
                            const double *arguments);

#endif
