#ifndef TESTS_STATEVECTOR_FIT_H
#define TESTS_STATEVECTOR_FIT_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct pearson_fit {
    double statistic, freedom;
    bool is_plausible;
} pearson_fit;

/* Pearson's test, with rare outcomes pooled with their neighbours. It fails at about 1e-9, from
 * either side: counts that fit too well are not random. */
static inline pearson_fit pearson_test(const double *observed, const double *means, size_t size) {
    double statistic = 0, freedom = -1, seen = 0, mean = 0, mean_left = 0;
    for (size_t i = 0; i < size; i++) {
        mean_left += means[i];
    }
    for (size_t i = 0; i < size; i++) {
        seen += observed[i];
        mean += means[i];
        mean_left -= means[i];
        if (i + 1 == size || (mean >= 20 && mean_left >= 20)) {
            statistic += (seen - mean) * (seen - mean) / mean;
            freedom++;
            seen = mean = 0;
        }
    }
    const double spread = 2 * sqrt(21 * freedom);
    return (pearson_fit){statistic, freedom,
                         statistic >= freedom - spread && statistic <= freedom + spread + 42};
}

#endif
