/* Writing a small matrix under any number of controls, with the gates of the table alone. */
#include "circuit/qasm/controlled.h"

#include "support/error.h"

#include <math.h>
#include <string.h>

/* What a few dozen roundings can do to an entry. */
#define TOLERANCE 1e-14

static const pair_matrix flip = {{0, 1, 1, 0}};

static double complex unit(double angle) {
    return cos(angle) + I * sin(angle);
}

/* In (-pi, pi], where rounding does not move -1 to the other end. */
static double principal_angle(double complex z) {
    const double angle = carg(z);
    return angle < -M_PI + 100 * TOLERANCE ? angle + 2 * M_PI : angle;
}

/* A unitary is e^(i mean) (cos(half) + i sin(half) N), where N has the eigenvalues 1 and -1. */
static pair_matrix pair_power(pair_matrix u, double exponent) {
    const double complex *m = u.entries;
    const double complex phase = csqrt(m[0] * m[3] - m[1] * m[2]);
    const double complex a = (m[0] / phase + conj(m[3] / phase)) / 2, b = m[1] / phase;
    const double sine = hypot(cimag(a), cabs(b));
    const double complex plus = unit(exponent * principal_angle(phase * (creal(a) + I * sine)));
    const double complex minus = unit(exponent * principal_angle(phase * (creal(a) - I * sine)));
    const double complex mean = (plus + minus) / 2,
                         half = sine > 0 ? (plus - minus) / (2 * sine) : 0;
    return (pair_matrix){
        {mean + half * cimag(a), half * -I * b, half * I * conj(b), mean - half * cimag(a)}};
}

static pair_matrix pair_inverse(pair_matrix u) {
    const double complex *m = u.entries;
    return (pair_matrix){{conj(m[0]), conj(m[2]), conj(m[1]), conj(m[3])}};
}

pair_matrix pair_raise(pair_matrix u, const double *exponents, size_t num_exponents) {
    for (size_t i = 0; i < num_exponents; i++) {
        u = exponents[i] == -1 ? pair_inverse(u) : pair_power(u, exponents[i]);
    }
    return u;
}

static bool pair_equals(const pair_matrix *u, const prism_complex *entries) {
    bool equal = true;
    for (size_t i = 0; equal && i < 4; i++) {
        equal = cabs(u->entries[i] - (entries[i].re + I * entries[i].im)) <= TOLERANCE / 10;
    }
    return equal;
}

static void multiply_captured(small_unitary *product, const uint32_t *controls, uint32_t count,
                              uint32_t target, const double complex *m) {
    uint32_t mask = 0;
    for (uint32_t i = 0; i < count; i++) {
        mask |= 1U << controls[i];
    }
    const size_t size = (size_t)1 << product->num_qubits, bit = (size_t)1 << target;
    for (size_t row = 0; row < size; row++) {
        for (size_t column = 0; (row & (mask | bit)) == mask && column < size; column++) {
            double complex *low = &product->entries[row * size + column], *high = low + bit * size;
            const double complex first = *low;
            *low = m[0] * first + m[1] * *high;
            *high = m[2] * first + m[3] * *high;
        }
    }
}

static prism_status append(gate_sink *sink, gate_id gate, const uint32_t *controls, uint32_t count,
                           uint32_t target, const double *angles) {
    instruction step = sink->origin;
    step.gate = (uint8_t)gate;
    step.num_targets = count + 1;
    step.num_arguments = gate_table[gate].num_parameters;
    uint32_t qubits[GATE_MAX_QUBITS];
    for (uint32_t i = 0; i < count; i++) {
        qubits[i] = controls[i];
    }
    qubits[count] = target;
    sink->written++;
    return sink->circuit ? circuit_append(sink->circuit, step, qubits, angles) : PRISM_OK;
}

/* As `u` or `cu`. The phase of a tiny entry is mostly rounding, so a large one gives lambda. */
static prism_status append_angles(gate_sink *sink, const uint32_t *controls, uint32_t count,
                                  uint32_t target, const double complex *m) {
    const double cosine = cabs(m[0]) > TOLERANCE / 10 ? cabs(m[0]) : 0;
    const double sine = cabs(m[2]) > TOLERANCE / 10 ? cabs(m[2]) : 0;
    const double gamma = cosine > 0 ? carg(m[0]) : 0, phi = sine > 0 ? carg(m[2]) - gamma : 0;
    const double lambda = cosine >= sine ? carg(m[3]) - gamma - phi : carg(-m[1]) - gamma;
    const double angles[] = {2 * atan2(sine, cosine), phi, lambda, gamma};
    return append(sink, count ? GATE_CU : GATE_U, controls, count, target, angles);
}

/* Splits the controls in two, with `spare` to carry the first half. Its value does not matter. */
static prism_status write_flip(gate_sink *sink, const uint32_t *controls, uint32_t count,
                               uint32_t target, uint32_t spare) {
    static const gate_id flips[] = {GATE_X, GATE_CX, GATE_CCX, GATE_C3X, GATE_C4X};
    if (count < ARRAY_LENGTH(flips)) {
        return append(sink, flips[count], controls, count, target, NULL);
    }
    const uint32_t half = (count + 1) / 2;
    uint32_t rest[CONTROLLED_MAX_QUBITS];
    memcpy(rest, controls + half, (count - half) * sizeof *rest);
    rest[count - half] = spare;
    for (int twice = 0; twice < 2; twice++) {
        TRY(write_flip(sink, controls, half, spare, target));
        TRY(write_flip(sink, rest, count - half + 1, target, controls[0]));
    }
    return PRISM_OK;
}

prism_status controlled_write_pair(gate_sink *sink, const uint32_t *controls, uint32_t count,
                                   uint32_t target, pair_matrix u) {
    if (sink->captured) {
        multiply_captured(sink->captured, controls, count, target, u.entries);
        return PRISM_OK;
    }
    if (pair_equals(&u, gate_table[GATE_ID].fixed_matrix)) {
        return PRISM_OK;
    }
    for (gate_id gate = 0; gate < GATE_QASM_COUNT; gate++) {
        const gate_info *info = &gate_table[gate];
        if (info->num_parameters == 0 && info->num_controls == count && info->num_targets == 1 &&
            pair_equals(&u, info->fixed_matrix)) {
            return append(sink, gate, controls, count, target, NULL);
        }
    }
    if (count <= 1) {
        return append_angles(sink, controls, count, target, u.entries);
    }
    /* Barenco and others, "Elementary gates for quantum computation", lemma 7.5. */
    const pair_matrix root = pair_power(u, 0.5);
    const uint32_t *last = &controls[count - 1];
    TRY(controlled_write_pair(sink, last, 1, target, root));
    TRY(write_flip(sink, controls, count - 1, *last, target));
    TRY(controlled_write_pair(sink, last, 1, target, pair_inverse(root)));
    TRY(write_flip(sink, controls, count - 1, *last, target));
    return controlled_write_pair(sink, controls, count - 1, target, root);
}

prism_status controlled_write_flip(gate_sink *sink, uint32_t qubit) {
    return controlled_write_pair(sink, NULL, 0, qubit, flip);
}

prism_status controlled_write_phase(gate_sink *sink, const uint32_t *controls, uint32_t count,
                                    double angle) {
    const double complex phase = unit(angle);
    if (count > 0) {
        return controlled_write_pair(sink, controls, count - 1, controls[count - 1],
                                     (pair_matrix){{1, 0, 0, phase}});
    }
    for (size_t i = 0; sink->captured && i < (size_t)1 << 2 * sink->captured->num_qubits; i++) {
        sink->captured->entries[i] *= phase;
    }
    return PRISM_OK;
}

/* ---- Matrices that mix states in pairs ---- */

/* The other state that `row` mixes with: itself if there is none, and `size` if several. */
static size_t partner_of(const small_unitary *u, size_t row) {
    const size_t size = (size_t)1 << u->num_qubits;
    size_t partner = row;
    for (size_t column = 0; column < size; column++) {
        if (column != row && cabs(u->entries[row * size + column]) > TOLERANCE) {
            partner = partner == row ? column : size;
        }
    }
    return partner;
}

bool unitary_mixes_pairs(const small_unitary *u) {
    const size_t size = (size_t)1 << u->num_qubits;
    bool pairs = true;
    for (size_t row = 0; pairs && row < size; row++) {
        const size_t partner = partner_of(u, row);
        pairs = partner < size && partner_of(u, partner) == row;
    }
    return pairs;
}

/* Takes two states to those where every qubit but `pivot` is 1, or back. `low` has 0 there. */
static prism_status gather(gate_sink *sink, const uint32_t *qubits, uint32_t num_qubits, size_t low,
                           size_t high, uint32_t pivot) {
    for (uint32_t j = 0; j < num_qubits; j++) {
        if (j != pivot && ((low ^ high) >> j & 1)) {
            TRY(controlled_write_pair(sink, &qubits[pivot], 1, qubits[j], flip));
        }
        if (j != pivot && !(low >> j & 1)) {
            TRY(controlled_write_flip(sink, qubits[j]));
        }
    }
    return PRISM_OK;
}

prism_status controlled_write_states(gate_sink *sink, const uint32_t *controls, uint32_t count,
                                     const uint32_t *qubits, uint32_t num_qubits, size_t low,
                                     size_t high, pair_matrix u) {
    if (pair_equals(&u, gate_table[GATE_ID].fixed_matrix)) {
        return PRISM_OK;
    }
    const uint32_t pivot = 63 - (uint32_t)__builtin_clzll(low ^ high);
    uint32_t all[CONTROLLED_MAX_QUBITS], total = 0;
    for (uint32_t j = 0; j < count + num_qubits; j++) {
        if (j != count + pivot) {
            all[total++] = j < count ? controls[j] : qubits[j - count];
        }
    }
    TRY(gather(sink, qubits, num_qubits, low, high, pivot));
    TRY(controlled_write_pair(sink, all, total, qubits[pivot], u));
    return gather(sink, qubits, num_qubits, low, high, pivot);
}

prism_status controlled_write_powers(gate_sink *sink, const uint32_t *controls, uint32_t count,
                                     const uint32_t *qubits, const small_unitary *u,
                                     const double *exponents, size_t num_exponents) {
    const size_t size = (size_t)1 << u->num_qubits;
    const double complex *m = u->entries;
    for (size_t low = 0; low < size; low++) {
        size_t high = partner_of(u, low);
        /* A state that mixes with none goes with its neighbour, if that is alone too. */
        const bool is_alone = high == low;
        const bool both_alone = is_alone && size > 1 && partner_of(u, low ^ 1) == (low ^ 1);
        high = both_alone ? low ^ 1 : high;
        if (high < low) {
            continue;
        }
        pair_matrix pair = {{m[low * size + low], m[low * size + high], m[high * size + low],
                             m[high * size + high]}};
        if (high == low) {
            pair = low & 1 ? (pair_matrix){{1, 0, 0, pair.entries[0]}}
                           : (pair_matrix){{pair.entries[0], 0, 0, 1}};
        }
        pair = pair_raise(pair, exponents, num_exponents);
        TRY(size == 1 ? controlled_write_phase(sink, controls, count, carg(pair.entries[0]))
                      : controlled_write_states(sink, controls, count, qubits, u->num_qubits,
                                                high == low ? low & ~(size_t)1 : low,
                                                high == low ? low | 1 : high, pair));
    }
    return PRISM_OK;
}
