/* Random error models, with what their errors flip worked out by plain unrolling. */
#ifndef TESTS_CIRCUIT_RANDOM_MODEL_H
#define TESTS_CIRCUIT_RANDOM_MODEL_H

#include "harness/harness.h"
#include "support/memory.h"

/* The text must be valid. */
prism_error_model *parse_model(const char *text);

typedef struct model_flip {
    uint64_t error, index;
    bool is_observable;
} model_flip;

/* Every probability is 0 or 1. */
typedef struct random_model {
    char *text;
    uint64_t detectors, observables;
    ARRAY_OF(bool) certain; /* for each unrolled error */
    ARRAY_OF(model_flip) flips;
} random_model;

random_model random_model_create(uint64_t seed);
void random_model_destroy(random_model *model);

/* The packed row that the errors marked `certain` cause, with `spare_bits` zeros after it. The
 * caller frees it. */
uint8_t *random_model_outputs(const random_model *model, size_t spare_bits);

/* Sets a bit for each error that is marked `certain`, from bit `first` of `row` on. */
void random_model_pack_errors(const random_model *model, uint8_t *row, uint64_t first);

#endif
