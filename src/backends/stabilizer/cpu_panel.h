/* A panel's stages on the CPU's threads. */
#ifndef BACKENDS_STABILIZER_CPU_PANEL_H
#define BACKENDS_STABILIZER_CPU_PANEL_H

#include "backends/stabilizer/cpu_slab.h"
#include "support/thread_team.h"

/* One thread's sums for the crossings of both sides: by four bits of the left set, the XOR of the
 * right sets that came with them. */
typedef struct crossing_sums {
    linear_map sides[2];
} crossing_sums;

/* `sums` has one entry for each of the team's threads. */
void cpu_run_panel(thread_team *team, const slab_kernels *kernels, const panel_arguments *panel,
                   crossing_sums *sums);

#endif
