/* Larger circuits and matrices, each of which leans on some part of the planner or the engines. */
#ifndef TESTS_SAMPLER_SPECIMENS_H
#define TESTS_SAMPLER_SPECIMENS_H

#include "random_script.h"

/* A repetition code's memory, under circuit noise. The rounds are a loop if `looped`. */
script *memory_script(uint32_t distance, uint64_t rounds, double noise, bool looped);

/* Random moves around two nested loops that stay folded, with lookbacks across their ends. */
script *folded_script(recipe *style, uint64_t outer, uint64_t inner, size_t moves);

typedef struct matrix_recipe {
    uint32_t outputs;
    size_t sources;
    uint32_t weight, reach; /* a source flips up to `weight` outputs, within `reach` of its first */
    double faint;           /* most probabilities are below this */
    double strong;          /* the share that are 0, 1, 1/2 or of any size instead */
} matrix_recipe;

/* With a random reference, and two observables if there is room. */
prism_parity_matrix random_matrix_of(matrix_recipe shape, uint64_t seed);
void matrix_free(prism_parity_matrix *matrix);
prism_sampler *matrix_compile(prism_context *context, const prism_parity_matrix *matrix);

typedef enum specimen {
    SPECIMEN_ONE_BIT,
    SPECIMEN_EVERY_MOVE, /* fair bits, and faults of every kind and likelihood */
    SPECIMEN_MEMORY_DETECTORS,
    SPECIMEN_MEMORY_RECORDS, /* relays, and several segments */
    SPECIMEN_FOLDED,
    SPECIMEN_FAR_MATRIX,
    SPECIMEN_TOO_WIDE, /* for a GPU's shared memory */
    SPECIMEN_COUNT
} specimen;

prism_sampler *specimen_compile(specimen which, prism_context *context);

#endif
