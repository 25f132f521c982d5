#include "npy.h"

#include "report.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CHUNK_AMPLITUDES = 1 << 19, SHAPE_BYTES = 48 };

/* Format 1.0: a signature, a length, and a dictionary padded so that the data is aligned. */
static void write_header(const char *type, const char shape[SHAPE_BYTES], FILE *stream) {
    enum { PREFIX_BYTES = 10, TEXT_BYTES = 128 - PREFIX_BYTES };
    const unsigned char prefix[PREFIX_BYTES] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, TEXT_BYTES, 0};
    char text[TEXT_BYTES];
    (void)snprintf(text, sizeof text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (%s), }",
                   __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>', type, shape);
    (void)fwrite(prefix, 1, sizeof prefix, stream);
    (void)fprintf(stream, "%-*s\n", TEXT_BYTES - 1, text);
}

void npy_write_table_header(uint64_t rows, uint64_t columns, FILE *stream) {
    char shape[SHAPE_BYTES];
    (void)snprintf(shape, sizeof shape, "%" PRIu64 ", %" PRIu64, rows, columns);
    write_header("f8", shape, stream);
}

bool npy_write_state(prism_statevector *state, FILE *stream) {
    const uint64_t count = UINT64_C(1) << prism_statevector_num_qubits(state);
    const size_t chunk = count < CHUNK_AMPLITUDES ? count : CHUNK_AMPLITUDES;
    prism_complex *amplitudes = malloc(chunk * sizeof *amplitudes);
    if (!amplitudes) {
        return complain("out of memory while writing the state");
    }
    char shape[SHAPE_BYTES];
    (void)snprintf(shape, sizeof shape, "%" PRIu64 ",", count);
    write_header("c16", shape, stream);
    progress_begin("writing the state");
    bool ok = true;
    for (uint64_t first = 0; ok && first < count && !ferror(stream); first += chunk) {
        progress_update(NULL, (double)first / (double)count);
        ok = succeeded(prism_statevector_export(state, first, chunk, amplitudes));
        (void)fwrite(amplitudes, sizeof *amplitudes, ok ? chunk : 0, stream);
    }
    progress_end();
    free(amplitudes);
    return ok;
}
