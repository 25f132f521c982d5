/* Roughly how many seconds a run would take on one CPU core. The constants are fixed and the
 * arithmetic is exactly rounded, so every machine gets the same numbers. The time to sort distinct
 * outcomes is left out, since all backends share it. */
#ifndef BACKENDS_RUN_ESTIMATES_H
#define BACKENDS_RUN_ESTIMATES_H

#include "backends/run/schedule.h"
#include "backends/run/tableau_program.h"

/* Infinite for a state that few machines could hold. */
double estimate_statevector(const schedule *plan, uint64_t shots);

double estimate_tableau(const tableau_program *program, uint64_t shots);

/* These two leave out the dense stage, which backends/sampler/budget.h estimates. `qubits` are
 * those in use. */
double estimate_sampler_compiling(const prism_circuit *circuit, uint32_t qubits);
double estimate_sampler_drawing(const prism_circuit *circuit, uint64_t shots);

/* The least that planning the dense stage of an OpenQASM circuit is likely to take. */
double estimate_sampler_angles(const prism_circuit *circuit);

#endif
