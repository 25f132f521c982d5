/* Reading a statevector on the CPU's threads. Results do not depend on how many there are. */
#ifndef BACKENDS_STATEVECTOR_CPU_READ_H
#define BACKENDS_STATEVECTOR_CPU_READ_H

#include "kernels/statevector_read.h"
#include "support/thread_team.h"

/* Each dismisses the team when it is done. */
void cpu_gather(thread_team *team, const gather_arguments *gather);
void cpu_sum_tree(thread_team *team, const outcome_tree *tree);
void cpu_draw_slots(thread_team *team, const draw_arguments *draw);

#endif
