/* The plain gate list that every timed engine is given.
 *
 * A file starts with "qubits N". Each gate is then its kind, its qubits, and its complex entries as
 * pairs of numbers. The first qubit is the lowest bit of an entry's index, or the control. */
#ifndef BENCH_GATE_FILE_H
#define BENCH_GATE_FILE_H

#include "prismgpu/base.h"

typedef enum gate_kind {
    GATE_MATRIX1,
    GATE_MATRIX2,
    GATE_DIAGONAL1,
    GATE_DIAGONAL2,
    GATE_CPHASE, /* controlled diag(1, factor), given as those two entries */
    GATE_CX,
    GATE_CZ,
    GATE_SWAP,
    GATE_KIND_COUNT
} gate_kind;

typedef struct listed_gate {
    gate_kind kind;
    uint32_t num_qubits, qubits[2];
    _Alignas(16) prism_complex entries[16]; /* aligned as CUDA's complex numbers are */
} listed_gate;

typedef struct gate_list {
    uint32_t num_qubits;
    size_t count;
    listed_gate *gates;
} gate_list;

/* Ends the program with a message if the file is bad. The caller frees `gates`. */
gate_list gate_file_read(const char *path);

#endif
