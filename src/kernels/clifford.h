/* One-qubit Cliffords, up to a global phase, as small numbers. */
#ifndef KERNELS_CLIFFORD_H
#define KERNELS_CLIFFORD_H

#include "kernels/bits.h"

/* A signed Pauli has an X bit, a Z bit (both mean Y) and a sign. */
enum { PAULI_X_BIT = 1, PAULI_Z_BIT = 2, PAULI_BITS = 3, PAULI_MINUS = 4 };

/* A Clifford U is the signed Paulis U X U^-1 and U Z U^-1, in three bits each. Each is XORed with
 * its value for the identity, so that the identity is 0. Only 24 of the 64 codes are Cliffords. */
typedef uint8_t clifford_code;
enum { CLIFFORD_IDENTITY = 0, CLIFFORD_CODES = 64 };

SHARED_INLINE clifford_code clifford_from_images(uint32_t of_x, uint32_t of_z) {
    return (clifford_code)((of_x ^ PAULI_X_BIT) | (of_z ^ PAULI_Z_BIT) << 3);
}

SHARED_INLINE uint32_t clifford_image_of_x(uint32_t code) {
    return (code & 7) ^ PAULI_X_BIT;
}

SHARED_INLINE uint32_t clifford_image_of_z(uint32_t code) {
    return (code >> 3) ^ PAULI_Z_BIT;
}

/* The e for which a signed Pauli is i^e X^x Z^z. */
SHARED_INLINE uint32_t pauli_phase(uint32_t pauli) {
    return ((pauli & PAULI_BITS) == PAULI_BITS) + (pauli & PAULI_MINUS) / 2;
}

/* U P U^-1, for a signed Pauli P. */
SHARED_INLINE uint32_t clifford_image(uint32_t code, uint32_t pauli) {
    const uint32_t x = pauli & PAULI_X_BIT ? clifford_image_of_x(code) : 0;
    const uint32_t z = pauli & PAULI_Z_BIT ? clifford_image_of_z(code) : 0;
    const uint32_t bits = (x ^ z) & PAULI_BITS;
    const uint32_t phase = pauli_phase(pauli) + pauli_phase(x) + pauli_phase(z) +
                           2 * (bit_at(x, 1) & z) - pauli_phase(bits);
    return bits | (phase & 2) * 2;
}

/* `first`, and then `second`. */
SHARED_INLINE clifford_code clifford_then(uint32_t first, uint32_t second) {
    return clifford_from_images(clifford_image(second, clifford_image_of_x(first)),
                                clifford_image(second, clifford_image_of_z(first)));
}

/* A Pauli as a gate: it negates what it anticommutes with. */
SHARED_INLINE clifford_code clifford_of_pauli(uint32_t pauli) {
    return clifford_from_images(PAULI_X_BIT | bit_at(pauli, 1) * PAULI_MINUS,
                                PAULI_Z_BIT | bit_at(pauli, 0) * PAULI_MINUS);
}

#endif
