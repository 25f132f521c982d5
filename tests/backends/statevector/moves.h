/* Random operations on a twin, and programs made of them. Every move keeps the norm near 1, and
 * depends only on the seed and the reference, so a program is the same on every device. */
#ifndef TESTS_STATEVECTOR_MOVES_H
#define TESTS_STATEVECTOR_MOVES_H

#include "twin.h"

typedef void (*twin_move)(twin *self);

/* Distinct qubits in random order, mostly from the twin's focus. Returns their mask. */
uint64_t pick_qubits(twin *self, uint32_t *qubits, size_t count);
uint32_t pick_qubit(twin *self);

/* Gates. Those that need two qubits do nothing on one. */
void move_one_qubit(twin *self);
void move_two_qubits(twin *self);
void move_matrix(twin *self);
void move_controlled_matrix(twin *self);
void move_non_unitary(twin *self);
void move_cancelling_pair(twin *self);
void move_x(twin *self);
void move_controlled_x(twin *self);
void move_cx(twin *self);
void move_cz(twin *self);
void move_swap(twin *self);
void move_diagonal(twin *self);
void move_phase(twin *self);
void move_parity_phase(twin *self);
void move_phases(twin *self);
void move_rzz(twin *self);
void move_pauli_rotation(twin *self);
void move_scale(twin *self);

extern const twin_move GATE_MOVES[];
extern const size_t GATE_MOVE_COUNT;
void move_any_gate(twin *self);

/* These run the queue, and check what they read. */
void move_synchronize(twin *self);
void move_read_weights(twin *self);
void move_read_range(twin *self);
void move_collapse(twin *self);
void move_measure(twin *self);
void move_reset(twin *self);
void move_project(twin *self);

/* An outcome likely enough that normalising by it does not magnify rounding errors. */
bool pick_outcome(twin *self, uint32_t qubit);

/* Draws `length` moves from `mix`, and now and then a new focus. */
void run_program(twin *self, const twin_move *mix, size_t mix_count, size_t length);

/* Checks programs of `mix` at sizes from one qubit to several tiles, from every start. */
void check_programs(const twin_move *mix, size_t mix_count, uint64_t seed);

#endif
