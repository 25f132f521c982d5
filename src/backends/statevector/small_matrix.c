#include "backends/statevector/small_matrix.h"

#include "kernels/bits.h"
#include "support/complex_math.h"

#include <float.h>

uint32_t matrix_active_bits(const prism_complex *matrix, uint32_t width) {
    const uint32_t size = 1U << width;
    uint32_t active = 0;
    for (uint32_t row = 0; row < size; row++) {
        for (uint32_t column = 0; column < size; column++) {
            active |= complex_is(matrix[row * size + column], 0) ? 0 : row ^ column;
        }
    }
    return active;
}

void matrix_fix_bit(prism_complex *matrix, uint32_t width, uint32_t bit, uint32_t value) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < 1U << (2 * width); i++) {
        if (bit_at(i, bit) == value && bit_at(i, width + bit) == value) {
            matrix[kept++] = matrix[i];
        }
    }
}

void matrix_widen(const prism_complex matrix[4], uint32_t bit, uint32_t values,
                  prism_complex wide[16]) {
    static const prism_complex identity[4] = {{1, 0}, {0, 0}, {0, 0}, {1, 0}};
    memset(wide, 0, 16 * sizeof *wide);
    for (uint32_t value = 0; value < 2; value++) {
        const prism_complex *block = bit_at(values, value) ? matrix : identity;
        const uint32_t other = value << (1 - bit);
        for (uint32_t i = 0; i < 4; i++) {
            wide[4 * (other | (i / 2) << bit) + (other | (i % 2) << bit)] = block[i];
        }
    }
}

void matrix_exchange_bits(prism_complex matrix[16]) {
    static const uint8_t exchanged[4] = {0, 2, 1, 3};
    prism_complex old[16];
    memcpy(old, matrix, sizeof old);
    for (uint32_t i = 0; i < 16; i++) {
        matrix[i] = old[4 * exchanged[i / 4] + exchanged[i % 4]];
    }
}

static double magnitude(prism_complex value) {
    return fabs(value.re) + fabs(value.im);
}

void matrix_multiply(const prism_complex *later, const prism_complex *earlier, uint32_t width,
                     prism_complex *product) {
    const uint32_t size = 1U << width;
    prism_complex sums[16] = {{0}};
    double terms[16] = {0};
    for (uint32_t row = 0; row < size; row++) {
        for (uint32_t k = 0; k < size; k++) {
            const prism_complex factor = later[row * size + k];
            for (uint32_t column = 0; column < size && !complex_is(factor, 0); column++) {
                const prism_complex term = complex_product(factor, earlier[k * size + column]);
                sums[row * size + column].re += term.re;
                sums[row * size + column].im += term.im;
                terms[row * size + column] += magnitude(term);
            }
        }
    }
    for (uint32_t i = 0; i < size * size; i++) {
        const bool cancelled = magnitude(sums[i]) < DBL_EPSILON * terms[i];
        product[i] = cancelled ? (prism_complex){0, 0} : sums[i];
    }
}
