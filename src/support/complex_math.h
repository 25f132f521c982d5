/* Arithmetic on prism_complex. C's own complex product calls into the runtime to handle NaN. */
#ifndef SUPPORT_COMPLEX_MATH_H
#define SUPPORT_COMPLEX_MATH_H

#include "prismgpu/base.h"

#include <math.h>

static inline prism_complex complex_product(prism_complex a, prism_complex b) {
    return (prism_complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline prism_complex complex_phase(double angle) {
    return (prism_complex){cos(angle), sin(angle)};
}

static inline bool complex_is(prism_complex a, double real) {
    return a.re == real && a.im == 0;
}

#endif
