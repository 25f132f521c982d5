/* The state of the backward sweep through a circuit: what an error would flip, if it happened here.
 */
#ifndef BACKENDS_SAMPLER_SWEEP_H
#define BACKENDS_SAMPLER_SWEEP_H

#include "backends/sampler/network.h"
#include "circuit/circuit.h"
#include "prismgpu/sampler.h"

/* A set that outgrows its limit becomes one relay, so the sweep's time is linear and a fault's cost
 * bounded. The detectors of common codes never reach the first limit, and get no relays. Where
 * effects do grow, as in deep random circuits, they go on growing, and the second limit
 * keeps them short. The plan is then close to a Pauli-frame simulation. */
enum { SET_LIMIT = 14, RELAYED_SET_LIMIT = 2 };
enum { MEASUREMENTS_PER_QUBIT = 17 };

typedef struct flip_set {
    uint32_t count;
    bool relayed;
    net_variable variables[SET_LIMIT];
} flip_set;

/* What an X and a Z error flip. */
typedef struct qubit_sets {
    flip_set x, z;
} qubit_sets;

/* An earlier entry of the record that something later depends on. */
typedef struct awaited_entry {
    uint64_t index;
    flip_set set;
} awaited_entry;

typedef struct chain_link {
    double probability;
    flip_set set;
} chain_link;

/* A rotation that changes no output, whatever its angle, is not `live`. */
typedef struct swept_rotation {
    bool live;
    net_variable probe; /* flipped by the errors that negate its angle */
    flip_set axis;      /* what its own Pauli would flip */
} swept_rotation;

typedef struct circuit_sweep {
    const prism_circuit *circuit;
    const prism_compile_options *options;
    network *net;
    uint32_t *rank_of; /* by qubit: its place in `qubits` */
    ARRAY_OF(qubit_sets) qubits;
    /* The outputs that end a shot, whenever they are made: the observables, then the measurements
     * if there are detectors too, and from `first_sign` on the flips of the expectations' signs. */
    net_variable *late_outputs;
    uint32_t late_count, observable_count, first_sign;
    swept_rotation *rotations; /* in the order that they run */
    uint64_t rotations_before, expectations_before;

    uint64_t entries_before; /* this point; inside a folded loop, only differences mean anything */
    ARRAY_OF(awaited_entry) awaited;
    uint32_t *awaited_at; /* by index modulo its size: the place in `awaited`, counted from 1 */
    uint32_t awaited_mask;

    /* The relay of the next measurement, counted from 1: by qubit, and then by a product's hash. */
    uint32_t *next_measurements;

    ARRAY_OF(chain_link) chain; /* the links of the open E ... ELSE chain, the last first */
    net_channel channel;        /* the latest, which the next is likely to repeat */
} circuit_sweep;

static inline net_effect set_effect(const flip_set *set) {
    return (net_effect){set->variables, set->count};
}

/* Moves back past one instruction, which is not a REPEAT. */
prism_status sweep_instruction(circuit_sweep *sweep, const instruction *step);

/* Moves back past the start, where every qubit is reset. */
prism_status sweep_start(circuit_sweep *sweep);

/* Notes that the entry `lookback` before this point flips `effect`. */
prism_status sweep_await(circuit_sweep *sweep, uint64_t lookback, const flip_set *effect);

/* Whether the instruction's lookbacks matter for this kind of record. They are then its targets 0,
 * `*stride`, 2 x `*stride` and so on. */
bool sweep_looks_back(const circuit_sweep *sweep, const instruction *step, uint32_t *stride);

#endif
