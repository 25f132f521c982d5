/* The shapes and arguments of the tableau's kernels. Those of a panel take panel_arguments. */
#ifndef KERNELS_TABLEAU_LAUNCH_H
#define KERNELS_TABLEAU_LAUNCH_H

#include "kernels/tableau_panel.h"

enum {
    TABLEAU_THREADS = 256, /* of the kernels that give a thread or a warp to each item */
    GATE_WARPS = 8,
    GATE_SHARED_BYTES = GATE_WARPS * 32 * 4 * 8,
    LONE_BLOCK_THREADS = 1024, /* of those that run as one block */
    LONE_BLOCK_SHARED_BYTES = 8192,
    SWEEP_WARPS = PANEL_NIBBLES,
    SWEEP_SHARED_BYTES = PANEL_NIBBLES * 16 * 32 * 8
};

/* Gates within a layer share no qubit. A launch of several layers has one block for each chunk. */
typedef struct layer_arguments {
    tableau_view view;
    const tableau_gate *gates;
    const uint32_t *layer_starts; /* one more than there are layers */
    uint32_t layer_count;
    clifford_actions actions;
} layer_arguments;

typedef struct evaluate_arguments {
    tableau_view view;
    measurement_batch batch;
} evaluate_arguments;

typedef struct row_product_arguments {
    tableau_view view;
    row_name target, source;
} row_product_arguments;

#endif
