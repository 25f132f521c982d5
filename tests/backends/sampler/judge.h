/* Holding a sampler's shots against a prediction. A right sampler fails one comparison with a
 * probability below about 1e-9, and the seeds are fixed. `label` goes into a failure's message. */
#ifndef TESTS_SAMPLER_JUDGE_H
#define TESTS_SAMPLER_JUDGE_H

#include "forward.h"

enum { MOST_ENUMERATED_OUTPUTS = 12 };

/* Whether `ones` of `trials` fits the probability. It is exact for 0 and 1. */
bool rate_fits(double ones, double trials, double probability);

/* A row of shots / 64 words, rounded up, for each output. The caller frees them. */
uint64_t *sample_words(prism_sampler *sampler, prism_shots shots);

/* Compares the histogram with the probability of every outcome. */
void judge_distribution(prism_sampler *sampler, const prediction *expected, prism_shots shots,
                        const char *label);

/* For any number of outputs. Checks in every shot the parities of neighbouring outputs that are
 * certain, and then the rates of outputs, of pairs, and of parities that only noise flips. */
void judge_parities(prism_sampler *sampler, const prediction *expected, prism_shots shots,
                    const char *label);

/* Compiles and judges a script, by its distribution if it has few outputs. The seed also picks the
 * sweep bits and a given reference. */
void judge_script(script *source, prism_context *context, prism_record_kind record,
                  prism_reference_kind reference_kind, prism_shots shots);

#endif
