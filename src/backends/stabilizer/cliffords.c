#include "backends/stabilizer/cliffords.h"

#include <pthread.h>

static clifford_tables tables;

static int32_t mask_of(uint32_t value, uint32_t bit) {
    return -(int32_t)bit_at(value, bit);
}

static clifford_action action_of(uint32_t code, const uint8_t preimage[4]) {
    const uint32_t x = clifford_image_of_x(code);
    const uint32_t z = clifford_image_of_z(code);
    return (clifford_action){
        .x_from_x = mask_of(x, 0),
        .x_from_z = mask_of(z, 0),
        .z_from_x = mask_of(x, 1),
        .z_from_z = mask_of(z, 1),
        .one_from_x = mask_of(pauli_phase(x), 0),
        .one_from_z = mask_of(pauli_phase(z), 0),
        .two_from_x = mask_of(pauli_phase(x), 1),
        .two_from_z = mask_of(pauli_phase(z), 1),
        .two_from_both = mask_of(bit_at(x, 1) & z, 0),
        .column_phases = {(uint8_t)pauli_phase(preimage[PAULI_Z_BIT]),
                          (uint8_t)pauli_phase(preimage[PAULI_X_BIT])},
    };
}

static void build_tables(void) {
    for (uint32_t code = 0; code < CLIFFORD_CODES; code++) {
        for (uint32_t first = 0; first < CLIFFORD_CODES; first++) {
            tables.then[code][first] = clifford_then(first, code);
        }
        for (uint32_t pauli = 1; pauli <= PAULI_BITS; pauli++) {
            const uint32_t image = clifford_image(code, pauli);
            tables.preimage[code][image & PAULI_BITS] = (uint8_t)(pauli | (image & PAULI_MINUS));
        }
        tables.actions.by_code[code] = action_of(code, tables.preimage[code]);
    }
}

const clifford_tables *clifford_tables_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, build_tables);
    return &tables;
}
