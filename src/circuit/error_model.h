/* A detector error model with its loops folded. Every number in it describes the first time that
 * an error or a loop runs: a later repetition adds whole multiples of its loops' strides. */
#ifndef CIRCUIT_ERROR_MODEL_H
#define CIRCUIT_ERROR_MODEL_H

#include "prismgpu/error_model.h"
#include "support/memory.h"

/* A target is a detector with all shifts applied, or this plus an observable. */
#define MODEL_OBSERVABLE (UINT64_C(1) << 63)

typedef struct model_error {
    double probability;
    uint64_t number;                    /* among the unrolled errors */
    uint32_t first_target, num_targets; /* ascending, and none twice */
    uint32_t loop;                      /* the innermost that holds it */
} model_error;

/* Sums over a stretch of the unrolled model. */
typedef struct model_totals {
    uint64_t errors, shift;
    uint64_t size; /* errors, targets and shift together */
} model_totals;

typedef struct model_loop {
    uint64_t repetitions;
    model_totals before, stride;
    uint64_t lowest, reach; /* one repetition flips detectors in [lowest, reach); or reach is 0 */
    uint32_t first_error, end_error;
    uint32_t parent, end_loop; /* the loops inside this one follow it, up to end_loop */
} model_loop;

struct prism_error_model {
    ARRAY_OF(model_error) errors;
    ARRAY_OF(model_loop) loops; /* the first is the whole model, run once */
    ARRAY_OF(uint64_t) targets;
    uint64_t num_detectors, num_observables;
};

/* The output that an error's `i`-th target is, in a repetition that is `shift` past the first. */
static inline uint64_t model_output(const prism_error_model *model, const model_error *error,
                                    uint32_t i, uint64_t shift) {
    const uint64_t target = model->targets.items[error->first_target + i];
    return target >= MODEL_OBSERVABLE ? model->num_detectors + (target - MODEL_OBSERVABLE)
                                      : target + shift;
}

#endif
