#include "pauli_map.h"

#include "circuit/gate_table.h"

#include <check.h>
#include <complex.h>

void clifford_unitary(prism_clifford gate, prism_complex matrix[16]) {
    const gate_id id = clifford_gates[gate].gate;
    const unsigned controls = gate_table[id].num_controls, size = 1U << gate_table[id].num_targets;
    prism_complex entries[GATE_MAX_ENTRIES];
    gate_matrix(id, NULL, entries);
    const unsigned targets = (size - 1) << controls;
    for (unsigned row = 0; row < 4; row++) {
        for (unsigned column = 0; column < 4; column++) {
            prism_complex entry = {row == column, 0};
            if ((row & ~targets) == (column & ~targets) && (!controls || row & 1)) {
                entry = entries[((row & targets) * size + (column & targets)) >> controls];
            }
            matrix[4 * row + column] = entry;
        }
    }
}

static double complex pauli_entry(unsigned paulis, unsigned row, unsigned column) {
    const double complex matrices[4][2][2] = {
        [PRISM_PAULI_I] = {{1, 0}, {0, 1}},
        [PRISM_PAULI_X] = {{0, 1}, {1, 0}},
        [PRISM_PAULI_Y] = {{0, -I}, {I, 0}},
        [PRISM_PAULI_Z] = {{1, 0}, {0, -1}},
    };
    return matrices[paulis % 4][row % 2][column % 2] * matrices[paulis / 4][row / 2][column / 2];
}

/* The trace of Q U P U^-1, over 4. */
static double overlap(unsigned q, const prism_complex *u, unsigned p) {
    double complex trace = 0;
    for (unsigned i = 0; i < 256; i++) {
        const unsigned a = i % 4, b = i / 4 % 4, c = i / 16 % 4, d = i / 64;
        trace += pauli_entry(q, a, b) * (u[4 * b + c].re + I * u[4 * b + c].im) *
                 pauli_entry(p, c, d) * (u[4 * a + d].re - I * u[4 * a + d].im);
    }
    return creal(trace) / 4;
}

static uint8_t image_of(const prism_complex *unitary, unsigned pauli) {
    for (uint8_t image = 0; image < 16; image++) {
        const double value = overlap(image, unitary, pauli);
        if (value * value > 1 - 1e-12) {
            return value < 0 ? image | MAP_MINUS : image;
        }
    }
    ck_abort_msg("a unitary is no Clifford");
    return 0;
}

const pauli_map *pauli_map_of(prism_clifford gate) {
    static pauli_map maps[PRISM_CLIFFORD_COUNT];
    if (maps[gate].image[1] == 0) {
        prism_complex unitary[16];
        clifford_unitary(gate, unitary);
        for (unsigned pauli = 0; pauli < 16; pauli++) {
            maps[gate].image[pauli] = image_of(unitary, pauli);
        }
    }
    return &maps[gate];
}

static bool undoes(const pauli_map *second, const pauli_map *first) {
    for (unsigned pauli = 0; pauli < 16; pauli++) {
        const unsigned image = first->image[pauli];
        if ((second->image[image % 16] ^ (image & MAP_MINUS)) != pauli) {
            return false;
        }
    }
    return true;
}

prism_clifford inverse_gate(prism_clifford gate) {
    const int first = (int)gate < FIRST_PAIR_GATE ? 0 : FIRST_PAIR_GATE;
    for (int other = first; other < PRISM_CLIFFORD_COUNT; other++) {
        if (undoes(pauli_map_of(other), pauli_map_of(gate))) {
            return other;
        }
    }
    ck_abort_msg("gate %d has no inverse", gate);
    return gate;
}
