/* Powers of a matrix that mixes more than pairs of states: Jacobi's rotations find its
 * eigenvectors, and Givens's take the power apart again. */
#include "circuit/qasm/controlled.h"
#include "support/error.h"

#include <math.h>

enum { MAX_SWEEPS = 60, MAX_SIZE = 1 << GATE_MAX_QUBITS };

static void mix(double complex *first, double complex *second, size_t stride, size_t size,
                const double complex m[4]) {
    for (size_t i = 0; i < size * stride; i += stride) {
        const double complex a = first[i], b = second[i];
        first[i] = m[0] * a + m[1] * b;
        second[i] = m[2] * a + m[3] * b;
    }
}

/* Takes m to R m R^-1 and `basis` to R basis, for the R that best diagonalises one block. */
static void rotate(double complex *m, double complex *basis, size_t size, size_t p, size_t q) {
    const double complex split = m[p * size + p] - m[q * size + q];
    const double complex b = m[p * size + q], c = m[q * size + p];
    /* With this factor, the block's eigenvalues differ in its Hermitian part. */
    const double complex turn = cexp(-I * carg(split * split + 4 * b * c) / 2);
    const double complex coupling = turn * b + conj(turn * c);
    const double gap = creal(turn * split);
    const double angle = copysign(atan2(cabs(coupling), fabs(gap)) / 2, gap);
    const double complex sine = sin(angle) * cexp(I * carg(coupling));
    const double complex rows[4] = {cos(angle), sine, -conj(sine), cos(angle)};
    mix(m + p * size, m + q * size, 1, size, rows);
    mix(basis + p * size, basis + q * size, 1, size, rows);
    mix(m + p, m + q, size, size,
        (const double complex[]){cos(angle), conj(sine), -sine, cos(angle)});
}

static bool diagonalise(double complex *m, double complex *basis, size_t size) {
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        const double tolerance = sweep < MAX_SWEEPS / 2 ? 1e-14 : 1e-12;
        bool is_diagonal = true;
        for (size_t p = 0; p < size; p++) {
            for (size_t q = p + 1; q < size; q++) {
                if (cabs(m[p * size + q]) + cabs(m[q * size + p]) > tolerance) {
                    is_diagonal = false;
                    rotate(m, basis, size, p, q);
                }
            }
        }
        if (is_diagonal) {
            return true;
        }
    }
    return false;
}

bool unitary_raise(small_unitary *u, double complex *basis, const double *exponents,
                   size_t num_exponents) {
    const size_t size = (size_t)1 << u->num_qubits;
    for (size_t i = 0; i < size * size; i++) {
        basis[i] = i / size == i % size;
    }
    if (!diagonalise(u->entries, basis, size)) {
        return false;
    }
    double complex values[MAX_SIZE];
    for (size_t k = 0; k < size; k++) {
        const pair_matrix value = {{u->entries[k * size + k], 0, 0, 1}};
        values[k] = pair_raise(value, exponents, num_exponents).entries[0];
    }
    for (size_t i = 0; i < size * size; i++) {
        u->entries[i] = 0;
        for (size_t k = 0; k < size; k++) {
            u->entries[i] +=
                conj(basis[k * size + i / size]) * values[k] * basis[k * size + i % size];
        }
    }
    return true;
}

/* Clears the rows from the right, so the factors come off in the order that they run. */
prism_status controlled_write_dense(gate_sink *sink, const uint32_t *controls, uint32_t count,
                                    const uint32_t *qubits, small_unitary *u) {
    const size_t size = (size_t)1 << u->num_qubits;
    double complex *m = u->entries;
    for (size_t low = 0; low < size; low++) {
        for (size_t high = low + 1; high < size; high++) {
            const double complex a = m[low * size + low], b = m[low * size + high];
            const double norm = hypot(cabs(a), cabs(b));
            if (cabs(b) > 1e-15) {
                const pair_matrix factor = {{a / norm, b / norm, -conj(b) / norm, conj(a) / norm}};
                const double complex undo[4] = {conj(a) / norm, conj(b) / norm, -b / norm,
                                                a / norm};
                mix(m + low, m + high, size, size, undo);
                TRY(controlled_write_states(sink, controls, count, qubits, u->num_qubits, low, high,
                                            factor));
            }
        }
    }
    for (size_t i = 0; i < size * size; i++) { /* what is left off the diagonal is rounding */
        m[i] = i / size == i % size ? m[i] : 0;
    }
    return controlled_write_powers(sink, controls, count, qubits, u, NULL, 0);
}
