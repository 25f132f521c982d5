/* Rotations are worked out from the gates' matrices, so the two cannot disagree. A matrix that
 * commutes with a Pauli P is exp(i (a + b P)), and its eigenvalues give a and b. */
#include "circuit/gate_rotations.h"

#include "circuit/clifford_form.h"
#include "circuit/rotation.h"
#include "support/error.h"

#include <complex.h>
#include <math.h>

typedef struct gate_writer {
    prism_circuit *circuit;
    instruction origin;
    double tolerance;
    const uint32_t *qubits; /* the controls, and then the targets */
    uint32_t num_controls, num_targets;
} gate_writer;

/* An angle within rounding of a simple fraction means that fraction. Rotations such as those of t
 * and tdg can then cancel, or add up to a Clifford. */
static double half_turns_of(double radians, double tolerance) {
    enum { FRACTIONS = 64 };
    const double half_turns = radians / M_PI;
    const double nearest = round(half_turns * FRACTIONS) / FRACTIONS;
    return fabs(half_turns - nearest) * M_PI <= tolerance ? nearest : half_turns;
}

/* exp(i radians P) under the controls, where P has `pauli` on every target. */
static prism_status write_exponential(const gate_writer *out, prism_pauli pauli, double radians) {
    controlled_axis axis = {.num_controls = out->num_controls,
                            .num_factors = pauli == PRISM_PAULI_I ? 0 : out->num_targets};
    for (uint32_t i = 0; i < axis.num_controls + axis.num_factors; i++) {
        axis.terms[i] =
            (prism_pauli_term){out->qubits[i], i < axis.num_controls ? PRISM_PAULI_Z : pauli};
    }
    return rotation_append(out->circuit, &out->origin, &axis,
                           half_turns_of(-2 * radians, out->tolerance));
}

/* Gives the phase `plus` to the +1 eigenspace of the Pauli, and `minus` to the other. */
static prism_status write_phases(const gate_writer *out, prism_pauli pauli, double plus,
                                 double minus) {
    TRY(write_exponential(out, PRISM_PAULI_I, (plus + minus) / 2));
    return write_exponential(out, pauli, (plus - minus) / 2);
}

/* As diag(e^(i top), e^(i bottom)) Ry diag(1, e^(i first)). The phase of a tiny entry is mostly
 * rounding, so `first` comes from a large one. */
static prism_status write_euler_angles(const gate_writer *out, const double complex m[4]) {
    const double cosine = cabs(m[0]), sine = cabs(m[2]);
    const double top = carg(cosine > 0 ? m[0] : -m[1]), bottom = carg(m[2]);
    const double first = cosine >= sine ? carg(m[3]) - bottom : carg(-m[1]) - top;
    TRY(write_phases(out, PRISM_PAULI_Z, 0, first));
    TRY(write_exponential(out, PRISM_PAULI_Y, -atan2(sine, cosine)));
    return write_phases(out, PRISM_PAULI_Z, top, bottom);
}

static prism_status write_one_target(const gate_writer *out, const double complex m[4]) {
    if (m[1] == 0 && m[2] == 0) {
        return write_phases(out, PRISM_PAULI_Z, carg(m[0]), carg(m[3]));
    }
    if (m[0] == m[3] && m[1] == m[2]) {
        return write_phases(out, PRISM_PAULI_X, carg(m[0] + m[1]), carg(m[0] - m[1]));
    }
    if (m[0] == m[3] && m[1] == -m[2]) {
        return write_phases(out, PRISM_PAULI_Y, carg(m[0] + I * m[1]), carg(m[0] - I * m[1]));
    }
    return write_euler_angles(out, m);
}

/* Whether every entry is 0 that takes a state to one with another parity of the bits in `mask`. */
static bool keeps_parity(const double complex m[16], uint32_t mask) {
    bool keeps = true;
    for (uint32_t i = 0; i < 16; i++) {
        keeps = keeps && (m[i] == 0 || !__builtin_parity((i / 4 ^ i % 4) & mask));
    }
    return keeps;
}

/* The matrix commutes with XX and ZZ, so the Bell states are its eigenvectors. */
static prism_status write_bell_phases(const gate_writer *out, const double complex m[16]) {
    const double even_plus = carg(m[0] + m[3]), even_minus = carg(m[0] - m[3]);
    const double odd_plus = carg(m[5] + m[6]), odd_minus = carg(m[5] - m[6]);
    TRY(write_phases(out, PRISM_PAULI_Z, (even_plus + even_minus) / 2, (odd_plus + odd_minus) / 2));
    const double even = (even_plus - even_minus) / 4, odd = (odd_plus - odd_minus) / 4;
    TRY(write_exponential(out, PRISM_PAULI_X, odd + even));
    return write_exponential(out, PRISM_PAULI_Y, odd - even);
}

/* The first target chooses between matrices A and B for the second. That is A, and then B A^-1 with
 * the first target as one more control. */
static prism_status write_choice(const gate_writer *out, const double complex m[16]) {
    const double complex a[4] = {m[0], m[2], m[8], m[10]}, b[4] = {m[5], m[7], m[13], m[15]};
    double complex correction[4];
    for (size_t i = 0; i < 4; i++) {
        const double complex *b_row = b + i / 2 * 2, *a_row = a + i % 2 * 2;
        correction[i] = b_row[0] * conj(a_row[0]) + b_row[1] * conj(a_row[1]);
    }
    uint32_t without_first[GATE_MAX_QUBITS];
    for (uint32_t i = 0; i <= out->num_controls; i++) {
        without_first[i] = out->qubits[i + (i == out->num_controls)];
    }
    gate_writer part = *out;
    part.num_targets = 1;
    part.qubits = without_first;
    TRY(write_one_target(&part, a));
    part.num_controls++;
    part.qubits = out->qubits;
    return write_one_target(&part, correction);
}

prism_status gate_append_as_rotations(prism_circuit *circuit, const prism_circuit *from,
                                      const instruction *step) {
    const gate_info *info = &gate_table[step->gate];
    const double *parameters = instruction_arguments(from, step);
    const gate_writer out = {
        .circuit = circuit,
        .origin = {.spelling = step->gate, .source = step->source, .line = step->line},
        .tolerance = gate_rounding_tolerance(step->gate, parameters),
        .qubits = instruction_targets(from, step),
        .num_controls = info->num_controls,
        .num_targets = info->num_targets};
    prism_complex entries[GATE_MAX_ENTRIES] = {0};
    gate_matrix(step->gate, parameters, entries);
    double complex m[GATE_MAX_ENTRIES];
    for (size_t i = 0; i < GATE_MAX_ENTRIES; i++) {
        m[i] = entries[i].re + I * entries[i].im;
    }
    if (info->num_targets == 1) {
        return write_one_target(&out, m);
    }
    if (keeps_parity(m, 3) && m[0] == m[15] && m[3] == m[12] && m[5] == m[10] && m[6] == m[9]) {
        return write_bell_phases(&out, m);
    }
    if (keeps_parity(m, 1)) {
        return write_choice(&out, m);
    }
    return FAIL(PRISM_ERROR_UNSUPPORTED, "%s:%u: the sampler cannot write '%s' as rotations",
                instruction_source(from, step), step->line, info->name);
}
