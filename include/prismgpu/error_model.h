/* Detector error models, in Stim's .dem format. docs/stim-format.md has the language and limits.
 *
 * Ownership, threads and errors are as for circuits: a model never changes, and keeps no pointer to
 * what it was read from. */
#ifndef PRISMGPU_ERROR_MODEL_H
#define PRISMGPU_ERROR_MODEL_H

#include "prismgpu/sampler.h"

typedef struct prism_error_model prism_error_model;

PRISM_API prism_status prism_error_model_parse(const char *text, size_t length, const char *name,
                                               prism_error_model **model);
PRISM_API prism_status prism_error_model_read_file(const char *path, prism_error_model **model);

/* NULL is ignored. */
PRISM_API void prism_error_model_destroy(prism_error_model *model);

/* With every loop unrolled. These need a valid model, and cannot fail. */
PRISM_API uint64_t prism_error_model_num_detectors(const prism_error_model *model);
PRISM_API uint64_t prism_error_model_num_observables(const prism_error_model *model);
PRISM_API uint64_t prism_error_model_num_errors(const prism_error_model *model);

/* A shot is the detectors and then the observables. With `report_errors`, a bit follows for each
 * of the model's errors, which says whether it happened; a seed then gives other shots.
 * `context` may be NULL. Errors: ARGUMENT; UNSUPPORTED past a limit; MEMORY. */
PRISM_API prism_status prism_sampler_from_error_model(prism_context *context,
                                                      const prism_error_model *model,
                                                      bool report_errors, prism_sampler **sampler);

/* For each of `shots` rows with a bit for each error, writes the row of detectors and observables
 * that those errors cause. Strides are in bytes. Bits past a row's last error are ignored, and
 * nothing is written between the rows. Errors: ARGUMENT. */
PRISM_API prism_status prism_error_model_replay(const prism_error_model *model, uint64_t shots,
                                                const uint8_t *errors, size_t error_stride,
                                                uint8_t *outputs, size_t output_stride);

#endif
