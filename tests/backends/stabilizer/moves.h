/* Random steps on a twin, which between them use the whole interface. They suit any size. */
#ifndef TESTS_STABILIZER_MOVES_H
#define TESTS_STABILIZER_MOVES_H

#include "twin.h"

typedef void twin_move(twin *self);

/* These only queue work. */
twin_move move_gate, move_broadcast, move_form, move_chain, move_layer, move_product_phase;
twin_move move_collapse, move_collapse_many, move_measure_product, move_measure_commuting;
twin_move move_feedback, move_flip_record, move_record_constant, move_seed;

/* These may run it. */
twin_move move_expectation, move_multiply_rows, move_stabilizer_text, move_copy, move_import;
twin_move move_clear_record, move_synchronize;

/* Replaces the tableau by a copy, made into one that has a record and queued work of its own. */
void twin_move_to(twin *self, prism_context *context);

/* `steps` moves, of which about one in `queue_length` may run the queue. */
void run_random_program(twin *self, uint32_t steps, uint32_t queue_length);

#endif
