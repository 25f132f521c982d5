/* Every shot that a compiled circuit can give, and how likely it is, with no random numbers. */
#ifndef TESTS_DENSE_ENUMERATION_H
#define TESTS_DENSE_ENUMERATION_H

#include "backends/sampler/dense/compile.h"

/* The same shot may come several times. */
typedef void shot_visitor(void *user, const uint64_t *bits, const double *values,
                          double probability);

/* Takes only the shots in which `faults` of the network's sites fire. Returns false, after some of
 * the shots, if a path is so unlikely that it draws a second number. */
bool enumerate_shots(const compiled_rows *made, uint64_t faults, shot_visitor *visit, void *user);

#endif
