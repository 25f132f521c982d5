/* The public view of the table's Clifford gates. */
#include "circuit/gate_table.h"
#include "circuit/name_table.h"
#include "support/error.h"

prism_status prism_clifford_from_name(const char *name, prism_clifford *gate) {
    REQUIRE_POINTER(name);
    REQUIRE_POINTER(gate);
    for (prism_clifford candidate = 0; candidate < PRISM_CLIFFORD_COUNT; candidate++) {
        const char *const *names = clifford_gates[candidate].names;
        for (int i = 0; i < CLIFFORD_MAX_NAMES && names[i]; i++) {
            if (spans_equal_in_any_case(span_of(name), span_of(names[i]))) {
                *gate = candidate;
                return PRISM_OK;
            }
        }
    }
    return FAIL(PRISM_ERROR_ARGUMENT, "no Clifford gate on one or two qubits is called '%.200s'",
                name);
}

const char *prism_clifford_name(prism_clifford gate) {
    return (unsigned)gate < PRISM_CLIFFORD_COUNT ? clifford_gates[gate].names[0] : NULL;
}

uint32_t prism_clifford_num_qubits(prism_clifford gate) {
    return (unsigned)gate < PRISM_CLIFFORD_COUNT ? gate_num_qubits(clifford_gates[gate].gate) : 0;
}
