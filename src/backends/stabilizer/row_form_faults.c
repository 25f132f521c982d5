#include "backends/stabilizer/row_form_faults.h"

#include "kernels/bits.h"
#include "kernels/philox.h"
#include "support/error.h"
#include "support/memory.h"

#include <string.h>

prism_status rows_check_encoding(const uint64_t *words, const uint8_t *signs, uint32_t num_qubits) {
    const size_t half_row = (num_qubits + 63) / 64;
    const uint64_t padding = num_qubits % 64 ? ~low_mask(num_qubits % 64) : 0;
    for (size_t row = 0; row < 2 * (size_t)num_qubits; row++) {
        if (signs[row] > 1) {
            return FAIL(PRISM_ERROR_ARGUMENT, "invalid tableau: row %zu has sign %u, not 0 or 1",
                        row, signs[row]);
        }
        const uint64_t *last_x = words + (2 * row + 1) * half_row - 1;
        if ((last_x[0] | last_x[half_row]) & padding) {
            return FAIL(PRISM_ERROR_ARGUMENT,
                        "invalid tableau: row %zu has a bit set past the last qubit, %u", row,
                        num_qubits - 1);
        }
    }
    return PRISM_OK;
}

static bool anticommute(const uint64_t *a, const uint64_t *b, size_t half_row) {
    uint64_t crossings = 0;
    for (size_t i = 0; i < half_row; i++) {
        crossings ^= (a[i] & b[half_row + i]) ^ (a[half_row + i] & b[i]);
    }
    return parity(crossings);
}

static size_t partner_of(size_t row, size_t n) {
    return row < n ? row + n : row - n;
}

static bool is_drawn(uint64_t attempt, size_t row) {
    return philox(0, row, attempt).word[0] & 1;
}

/* Freivalds' test: a product of random rows anticommutes with just their partners. Each attempt
 * exposes a faulty row with probability at least 1/2. */
static size_t find_faulty_row(const uint64_t *words, size_t n, uint64_t *product) {
    const size_t half_row = (n + 63) / 64, stride = 2 * half_row;
    for (uint64_t attempt = 0;; attempt++) {
        memset(product, 0, stride * sizeof *product);
        for (size_t row = 0; row < 2 * n; row++) {
            const uint64_t drawn = is_drawn(attempt, row) ? UINT64_MAX : 0;
            for (size_t i = 0; i < stride; i++) {
                product[i] ^= words[row * stride + i] & drawn;
            }
        }
        for (size_t row = 0; row < 2 * n; row++) {
            if (anticommute(product, words + row * stride, half_row) !=
                is_drawn(attempt, partner_of(row, n))) {
                return row;
            }
        }
    }
}

prism_status rows_blame_pair(const uint64_t *words, uint32_t num_qubits) {
    const size_t half_row = (num_qubits + 63) / 64, stride = 2 * half_row;
    uint64_t *product = NULL;
    TRY(ALLOCATE(&product, stride));
    const size_t row = find_faulty_row(words, num_qubits, product);
    free(product);

    const size_t partner = partner_of(row, num_qubits);
    size_t other = 0;
    while (anticommute(words + row * stride, words + other * stride, half_row) ==
           (other == partner)) {
        other++;
    }
    return FAIL(PRISM_ERROR_ARGUMENT, "invalid tableau: rows %zu and %zu %s",
                row < other ? row : other, row < other ? other : row,
                other == partner ? "are partners, but commute"
                                 : "anticommute, but are not partners");
}
