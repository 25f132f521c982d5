/* Forms are worked out from the gates' matrices, so the two cannot disagree. */
#include "circuit/clifford_form.h"

#include "support/complex_math.h"

#include <float.h>
#include <pthread.h>

/* i^phase X^x Z^z on two qubits, with a bit for each in x and z. */
typedef struct pair_pauli {
    uint32_t x, z, phase;
} pair_pauli;

/* Row-major. `tolerance` is how far rounding may have moved an entry. */
typedef struct unitary {
    uint32_t size;
    double tolerance;
    prism_complex entries[GATE_MAX_ENTRIES];
} unitary;

enum { AXIS_X, AXIS_Y, AXIS_Z, AXES };

static pair_pauli pair_product(pair_pauli a, pair_pauli b) {
    const uint32_t crossings = (uint32_t)__builtin_parity(a.z & b.x);
    return (pair_pauli){a.x ^ b.x, a.z ^ b.z, (a.phase + b.phase + 2 * crossings) % 4};
}

double gate_rounding_tolerance(gate_id gate, const double *parameters) {
    double angles = 0;
    for (uint32_t i = 0; i < gate_table[gate].num_parameters; i++) {
        angles += fabs(parameters[i]);
    }
    /* Enough for an angle written with 15 digits. A huge angle has lost its meaning to rounding. */
    return fmin(1e-14 + 32 * DBL_EPSILON * angles, 1e-11);
}

static void unitary_of_gate(gate_id gate, const double *parameters, unitary *u) {
    const gate_info *info = &gate_table[gate];
    *u = (unitary){.size = 1U << gate_num_qubits(gate),
                   .tolerance = gate_rounding_tolerance(gate, parameters)};
    gate_matrix(gate, parameters, u->entries);
    if (info->num_controls) {
        const prism_complex *m = u->entries;
        *u = (unitary){
            4,
            u->tolerance,
            {[0] = {1, 0}, [5] = m[0], [7] = m[1], [10] = {1, 0}, [13] = m[2], [15] = m[3]}};
    }
}

/* An entry of U X^x Z^z U^-1. */
static prism_complex conjugated_entry(const unitary *u, pair_pauli pauli, uint32_t row,
                                      uint32_t column) {
    prism_complex sum = {0, 0};
    for (uint32_t k = 0; k < u->size; k++) {
        const prism_complex right = u->entries[column * u->size + k];
        const prism_complex term = complex_product(u->entries[row * u->size + (k ^ pauli.x)],
                                                   (prism_complex){right.re, -right.im});
        const double sign = __builtin_parity(k & pauli.z) ? -1 : 1;
        sum = (prism_complex){sum.re + sign * term.re, sum.im + sign * term.im};
    }
    return sum;
}

/* The e for which `value` is nearest to i^e. */
static uint32_t nearest_phase(prism_complex value) {
    if (fabs(value.re) > fabs(value.im)) {
        return value.re > 0 ? 0 : 2;
    }
    return value.im > 0 ? 1 : 3;
}

/* Whether U P U^-1 is a Pauli. Its column c would hold i^phase (-1)^(c . z) in row c ^ x alone. */
static bool find_image(const unitary *u, pair_pauli pauli, pair_pauli *image) {
    *image = (pair_pauli){0};
    uint32_t phases[4] = {0};
    for (uint32_t column = 0; column < u->size; column++) {
        for (uint32_t row = 0; row < u->size; row++) {
            const prism_complex entry = conjugated_entry(u, pauli, row, column);
            const double re = fabs(entry.re);
            const double im = fabs(entry.im);
            if (re <= u->tolerance && im <= u->tolerance) {
                continue;
            }
            if (column == 0) {
                image->x = row;
            }
            const bool on_an_axis = re <= u->tolerance || im <= u->tolerance;
            if (!on_an_axis || re + im < 0.9 || row != (column ^ image->x)) {
                return false;
            }
            phases[column] = nearest_phase(entry);
        }
    }
    image->phase = phases[0];
    image->z = (phases[1] != phases[0]) | (u->size == 4 && phases[2] != phases[0]) << 1;
    for (uint32_t column = 1; column < u->size; column++) {
        if (phases[column] != (phases[0] + 2 * (uint32_t)__builtin_parity(column & image->z)) % 4) {
            return false;
        }
    }
    return true;
}

/* Whether both images lie on `qubit` alone, and then the Clifford that has them. */
static bool find_local(pair_pauli of_x, pair_pauli of_z, uint32_t qubit, clifford_code *code) {
    if ((of_x.x | of_x.z | of_z.x | of_z.z) != 1U << qubit) {
        return false;
    }
    /* The phase is 0 or 2 for +-X and +-Z, and 1 or 3 for +-Y. */
    *code = clifford_from_images((of_x.x | of_x.z << 1) >> qubit | of_x.phase / 2 * PAULI_MINUS,
                                 (of_z.x | of_z.z << 1) >> qubit | of_z.phase / 2 * PAULI_MINUS);
    return true;
}

/* Tries `before` as so many turns of X -> Y -> Z -> X on each qubit. Undoing those, the CX and the
 * swap must leave a Clifford on each qubit, which is `after`. */
static bool try_form(pair_pauli images[2][AXES], const uint32_t turns[2], clifford_form *form) {
    static const uint32_t axis_bits[AXES] = {PAULI_X_BIT, PAULI_BITS, PAULI_Z_BIT};
    pair_pauli of_x[2];
    pair_pauli of_z[2];
    for (uint32_t q = 0; q < 2; q++) {
        form->before[q] = clifford_from_images(axis_bits[(AXIS_X + turns[q]) % AXES],
                                               axis_bits[(AXIS_Z + turns[q]) % AXES]);
        of_x[q] = images[q][(AXIS_X + AXES - turns[q]) % AXES];
        of_z[q] = images[q][(AXIS_Z + AXES - turns[q]) % AXES];
    }
    if (form->cx) {
        of_x[0] = pair_product(of_x[0], of_x[1]);
        of_z[1] = pair_product(of_z[0], of_z[1]);
    }
    form->swap = (of_x[0].x | of_x[0].z) == 2;
    const uint32_t first = form->swap;
    return find_local(of_x[0], of_z[0], first, &form->after[first]) &&
           find_local(of_x[1], of_z[1], 1 - first, &form->after[1 - first]);
}

static bool derive_form(gate_id gate, const double *parameters, clifford_form *form) {
    const uint32_t num_qubits = gate_num_qubits(gate);
    if (num_qubits > 2) {
        return false;
    }
    unitary u;
    unitary_of_gate(gate, parameters, &u);
    pair_pauli images[2][AXES] = {0};
    for (uint32_t q = 0; q < num_qubits; q++) {
        if (!find_image(&u, (pair_pauli){.x = 1U << q}, &images[q][AXIS_X]) ||
            !find_image(&u, (pair_pauli){.z = 1U << q}, &images[q][AXIS_Z])) {
            return false;
        }
        images[q][AXIS_Y] = pair_product((pair_pauli){.phase = 1},
                                         pair_product(images[q][AXIS_X], images[q][AXIS_Z]));
    }
    *form = (clifford_form){.num_qubits = (uint8_t)num_qubits};
    if (num_qubits == 1) {
        return find_local(images[0][AXIS_X], images[0][AXIS_Z], 0, &form->before[0]);
    }
    bool found = try_form(images, (const uint32_t[]){0, 0}, form);
    for (uint32_t turns = 0; !found && turns < AXES * AXES; turns++) {
        form->cx = true;
        found = try_form(images, (const uint32_t[]){turns % AXES, turns / AXES}, form);
    }
    return found;
}

/* Of the gates without parameters. One that is not Clifford keeps num_qubits 0. */
static clifford_form fixed_forms[GATE_COUNT];

static void derive_fixed_forms(void) {
    static const double no_parameters[GATE_MAX_PARAMETERS];
    for (gate_id gate = 0; gate < GATE_COUNT; gate++) {
        if (gate_table[gate].num_parameters == 0) {
            (void)derive_form(gate, no_parameters, &fixed_forms[gate]);
        }
    }
}

static const clifford_form *fixed_form(gate_id gate) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, derive_fixed_forms);
    return &fixed_forms[gate];
}

const clifford_form *clifford_form_of(prism_clifford gate) {
    return fixed_form(clifford_gates[gate].gate);
}

bool clifford_form_of_gate(gate_id gate, const double *parameters, clifford_form *form) {
    if (gate_table[gate].num_parameters > 0) {
        return derive_form(gate, parameters, form);
    }
    *form = *fixed_form(gate);
    return form->num_qubits > 0;
}
