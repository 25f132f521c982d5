#include "backends/run/result.h"

#include "support/error.h"

prism_status result_create(const prism_circuit *circuit, prism_result **result) {
    TRY(ALLOCATE(result, 1));
    prism_result *made = *result;
    made->num_clbits = prism_circuit_num_clbits(circuit);
    made->counts.words = (made->num_clbits + 63) / 64;
    const prism_register *registers =
        prism_circuit_classical_registers(circuit, &made->num_registers);
    TRY(ALLOCATE(&made->register_sizes, made->num_registers));
    for (size_t i = 0; i < made->num_registers; i++) {
        made->register_sizes[i] = registers[i].size;
    }
    return PRISM_OK;
}

void prism_result_destroy(prism_result *result) {
    if (!result) {
        return;
    }
    prism_statevector_destroy(result->state);
    free(result->reason);
    free(result->counts.cells.items);
    free(result->register_sizes);
    free(result);
}

const prism_run_summary *prism_result_summary(const prism_result *result) {
    return &result->summary;
}

size_t prism_result_num_outcomes(const prism_result *result) {
    return tally_num_rows(&result->counts);
}

uint64_t prism_result_count(const prism_result *result, size_t index) {
    return tally_row(&result->counts, index)[0];
}

const uint64_t *prism_result_bits(const prism_result *result, size_t index) {
    return tally_row(&result->counts, index) + 1;
}

size_t prism_result_key_length(const prism_result *result) {
    return result->num_registers ? result->num_clbits + result->num_registers - 1 : 0;
}

void prism_result_key(const prism_result *result, size_t index, char *key) {
    const uint64_t *bits = prism_result_bits(result, index);
    uint32_t clbit = result->num_clbits;
    for (size_t i = result->num_registers; i-- > 0;) {
        for (uint32_t left = result->register_sizes[i]; left > 0; left--) {
            clbit--;
            *key++ = (char)('0' + (bits[clbit / 64] >> clbit % 64 & 1));
        }
        if (i > 0) {
            *key++ = ' ';
        }
    }
    *key = '\0';
}

prism_statevector *prism_result_take_state(prism_result *result) {
    prism_statevector *state = result->state;
    result->state = NULL;
    return state;
}
