/* The CPU's work on one slab of rows: one source, built once for each instruction set. */
#ifndef BACKENDS_STABILIZER_CPU_SLAB_H
#define BACKENDS_STABILIZER_CPU_SLAB_H

#include "kernels/tableau_panel.h"

#include <stddef.h>

typedef struct slab_kernels {
    void (*run_gates)(const tableau_view *view, uint32_t slab, const clifford_actions *actions,
                      const tableau_gate *gates, size_t count);
    /* For measurements first .. end - 1 of the batch: adds the slab's share of the phase to the
     * two low bits of sums[i - first], and sets its top bit if a stabilizer here anticommutes. */
    void (*evaluate)(const tableau_view *view, uint32_t slab, const measurement_batch *batch,
                     uint32_t first, uint32_t end, uint8_t *sums);
    /* The panel's stages of those names. */
    void (*load)(const panel_arguments *panel, uint32_t slab);
    void (*sweep)(const panel_arguments *panel, uint32_t slab);
} slab_kernels;

static inline bool *empty_in_slab(const tableau_view *view, uint32_t slab) {
    return view->empty + slab * (view->phase_chunk_stride / 2);
}

enum { SUM_IS_RANDOM = 0x80 };

extern const slab_kernels tableau_slab_baseline, tableau_slab_avx2, tableau_slab_avx512;

#endif
