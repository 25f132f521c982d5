/* Lowers a pass to launches of a tile kernel: roles, swizzled offsets, and matrices in the order in
 * which the kernel's threads read them. */
#ifndef BACKENDS_STATEVECTOR_GPU_ENCODER_H
#define BACKENDS_STATEVECTOR_GPU_ENCODER_H

#include "backends/statevector/phase_tables.h"
#include "kernels/statevector_tile.h"

/* Zeroed is empty. */
typedef struct encoded_pass {
    tile_transfer load, store;
    tile_transfer in_place; /* stores and loads between launches, if there are too many steps */
    ARRAY_OF(tile_step) steps;
    ARRAY_OF(prism_complex) plan; /* matrices and tables, for the device */
    phase_tables tables;
} encoded_pass;

prism_status encode_pass(encoded_pass *encoded, const plan_pass *pass, bool tensor_cores);
void encoded_pass_free(encoded_pass *encoded);

#endif
