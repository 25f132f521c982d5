/* Every way to get a range of shots, held against one plain run on one core. */
#ifndef TESTS_SAMPLER_GOLDEN_H
#define TESTS_SAMPLER_GOLDEN_H

#include "forward.h"

typedef struct golden {
    prism_shots range;
    size_t outputs, row_bytes, values;
    uint8_t *rows;        /* shot-major */
    double *expectations; /* `values` for each shot, in the memory of the rows */
    double rounding;      /* by which an expectation may differ; at 0, every bit must agree */
} golden;

/* One thread, the baseline instruction set and no GPU. */
prism_context *plain_context(void);

/* Samples with `plain`, a sampler of that context. The caller frees the rows. */
golden golden_create(prism_sampler *plain, prism_shots range);

void assert_equal_shots(const golden *truth, const golden *other);

/* `shots` lies within the golden range. Does nothing on the device unless the test has a GPU. */
void assert_sampled(const golden *truth, prism_sampler *sampler, prism_shots shots,
                    prism_bit_layout layout);
void assert_streamed(const golden *truth, prism_sampler *sampler, prism_shots shots,
                     prism_bit_layout layout);
void assert_left_on_device(const golden *truth, prism_context *context, prism_sampler *sampler,
                           prism_shots shots, prism_bit_layout layout);
void assert_histogram(const golden *truth, prism_sampler *sampler, prism_shots shots);

/* `variant` picks the postselection, the observable and which marginals are wanted. */
enum { COUNT_VARIANTS = 6 };
void assert_counted(const golden *truth, prism_sampler *sampler, prism_shots shots,
                    unsigned variant);
void assert_accepted(const golden *truth, prism_sampler *sampler, prism_shots shots,
                     unsigned variant);

/* Some shots within the golden range; all of them for the first attempt. */
prism_shots draw_part(const golden *truth, uint64_t *seed, unsigned attempt);
void check_every_route(const golden *truth, prism_context *context, prism_sampler *sampler,
                       prism_shots part, unsigned attempt);

#endif
