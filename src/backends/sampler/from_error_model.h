/* Compiling a detector error model, with control over which loops stay folded. */
#ifndef BACKENDS_SAMPLER_FROM_ERROR_MODEL_H
#define BACKENDS_SAMPLER_FROM_ERROR_MODEL_H

#include "prismgpu/error_model.h"

/* Sizes count errors, targets and detectors. */
typedef struct model_folding {
    uint64_t free_size; /* loops are unrolled while everything so far stays within this */
    uint64_t body_size; /* what a folded loop's body is unrolled to */
} model_folding;

prism_status sampler_from_error_model(prism_context *context, const prism_error_model *model,
                                      bool report_errors, model_folding folding,
                                      prism_sampler **sampler);

#endif
