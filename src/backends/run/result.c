#include "backends/run/result.h"

#include "support/error.h"

#include <string.h>

prism_status result_create(const prism_circuit *circuit, prism_result **result) {
    TRY(ALLOCATE(result, 1));
    prism_result *made = *result;
    made->format = prism_circuit_get_format(circuit);
    const bool is_stim = made->format == PRISM_FORMAT_STIM;
    made->num_clbits =
        is_stim ? prism_circuit_num_measurements(circuit) : prism_circuit_num_clbits(circuit);
    made->counts.lowest_bit_leads = is_stim;
    made->counts.words = (made->num_clbits + 63) / 64;
    const prism_register *registers =
        prism_circuit_classical_registers(circuit, &made->num_registers);
    TRY(ALLOCATE(&made->register_sizes, made->num_registers));
    for (size_t i = 0; i < made->num_registers; i++) {
        made->register_sizes[i] = registers[i].size;
    }
    return PRISM_OK;
}

prism_status result_set_route(prism_result *result, const char *backend, prism_device device,
                              const char *reason) {
    TRY(ALLOCATE(&result->reason, strlen(reason) + 1));
    result->summary.backend = backend;
    result->summary.device = device;
    result->summary.reason = memcpy(result->reason, reason, strlen(reason) + 1);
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
    return result->num_clbits + (result->num_registers ? result->num_registers - 1 : 0);
}

static char digit_at(const uint64_t *bits, uint64_t clbit) {
    return (char)('0' + (bits[clbit / 64] >> clbit % 64 & 1));
}

void prism_result_key(const prism_result *result, size_t index, char *key) {
    const uint64_t *bits = prism_result_bits(result, index);
    for (uint64_t i = 0; result->format == PRISM_FORMAT_STIM && i < result->num_clbits; i++) {
        *key++ = digit_at(bits, i);
    }
    uint64_t clbit = result->num_clbits;
    for (size_t i = result->num_registers; i-- > 0;) {
        for (uint32_t left = result->register_sizes[i]; left > 0; left--) {
            *key++ = digit_at(bits, --clbit);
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
