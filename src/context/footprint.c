#include "context/footprint.h"

#include <math.h>

enum { AMPLITUDE_BYTES = 16, TILE_QUBITS = 12 };

static double with_scratch(double state_bytes) {
    return state_bytes * 1.025 + 40 * 0x1p20;
}

double footprint_statevector(uint32_t qubits) {
    /* A smaller state is padded to one tile. */
    return with_scratch(AMPLITUDE_BYTES * exp2(fmax(qubits, TILE_QUBITS)));
}

double footprint_tableau(uint32_t qubits) {
    const double row_bytes = 2 * sizeof(uint64_t) * ceil(qubits / 64.0) + 1;
    return with_scratch((2.0 * qubits + 1) * row_bytes);
}

uint32_t footprint_largest_statevector(uint64_t bytes) {
    uint32_t qubits = 0;
    while (footprint_statevector(qubits + 1) <= (double)bytes) {
        qubits++;
    }
    return qubits;
}
