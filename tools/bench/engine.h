/* What timer.c times. A timer program links one implementation. A failure ends the program. */
#ifndef BENCH_ENGINE_H
#define BENCH_ENGINE_H

#include "gate_file.h"
#include "timing.h"

typedef struct engine engine;

/* Starts the device and allocates the state. `fusion` is the size of fused gates for an engine
 * that has such a setting; 0 is its default. */
engine *engine_create(uint32_t num_qubits, int fusion);
void engine_destroy(engine *self);

/* The warm-up ends here: measure nothing more that could slow the timed runs. */
void engine_end_warm_up(engine *self);

/* Goes from |0...0> to the finished state, and waits for it. */
void engine_run(engine *self, const gate_list *circuit);

/* Draws shots of all qubits into host memory. */
void engine_sample(engine *self, uint32_t shots, uint64_t seed);

double engine_probability_of_one(engine *self, uint32_t qubit);
double engine_probability_of_index(engine *self, uint64_t index);

/* Prints the engine's own figures with report(). */
void engine_report(engine *self);

#endif
