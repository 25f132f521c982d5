/* Every built-in gate: its name, its shape and its matrix.
 *
 * A gate's qubits are its controls and then its targets. It applies its matrix to the targets
 * where every control is 1. Matrices equal Qiskit's, or Stim's where only Stim has the gate, global
 * phase included. */
#ifndef CIRCUIT_GATE_TABLE_H
#define CIRCUIT_GATE_TABLE_H

#include "prismgpu/clifford.h"

enum {
    GATE_MAX_PARAMETERS = 4,
    GATE_MAX_QUBITS = 5,
    GATE_MAX_TARGETS = 2,
    GATE_MAX_ENTRIES = 1 << (2 * GATE_MAX_TARGETS),
};

typedef enum gate_id {
    GATE_ID,
    GATE_X,
    GATE_Y,
    GATE_Z,
    GATE_H,
    GATE_S,
    GATE_SDG,
    GATE_T,
    GATE_TDG,
    GATE_SX,
    GATE_SXDG,
    GATE_RX,
    GATE_RY,
    GATE_RZ,
    GATE_P,
    GATE_U,
    GATE_U0,
    GATE_U1,
    GATE_U2,
    GATE_U3,
    GATE_CX,
    GATE_CY,
    GATE_CZ,
    GATE_CH,
    GATE_CSX,
    GATE_CRX,
    GATE_CRY,
    GATE_CRZ,
    GATE_CP,
    GATE_CU,
    GATE_CU1,
    GATE_CU3,
    GATE_SWAP, /* a backend may relabel the two qubits instead of applying the matrix */
    GATE_RXX,
    GATE_RZZ,
    GATE_CCX,
    GATE_CSWAP,
    GATE_RCCX,
    GATE_C3X,
    GATE_C3SQRTX,
    GATE_RC3X,
    GATE_C4X,
    GATE_QASM_COUNT, /* OpenQASM has no names for the rest */
    GATE_SQRT_Y = GATE_QASM_COUNT,
    GATE_SQRT_Y_DAG,
    GATE_H_XY,
    GATE_H_YZ,
    GATE_H_NXY,
    GATE_H_NXZ,
    GATE_H_NYZ,
    GATE_C_XYZ,
    GATE_C_ZYX,
    GATE_C_NXYZ,
    GATE_C_XNYZ,
    GATE_C_XYNZ,
    GATE_C_NZYX,
    GATE_C_ZNYX,
    GATE_C_ZYNX,
    GATE_II,
    GATE_XCX,
    GATE_XCY,
    GATE_XCZ,
    GATE_YCX,
    GATE_YCY,
    GATE_YCZ,
    GATE_ISWAP,
    GATE_ISWAP_DAG,
    GATE_CXSWAP,
    GATE_SWAPCX,
    GATE_CZSWAP,
    GATE_SQRT_XX,
    GATE_SQRT_XX_DAG,
    GATE_SQRT_YY,
    GATE_SQRT_YY_DAG,
    GATE_SQRT_ZZ,
    GATE_SQRT_ZZ_DAG,
    GATE_COUNT
} gate_id;

typedef struct gate_info {
    const char *name;
    uint8_t num_parameters, num_controls, num_targets;
    /* One of these two gives the matrix; gate_matrix() takes either. */
    const prism_complex *fixed_matrix;
    void (*make_matrix)(const double *parameters, prism_complex *matrix);
} gate_info;

extern const gate_info gate_table[GATE_COUNT];

static inline uint32_t gate_num_qubits(gate_id gate) {
    return (uint32_t)gate_table[gate].num_controls + gate_table[gate].num_targets;
}

/* Which of the table's gates each prism_clifford is, and what Stim calls it. */
enum { CLIFFORD_MAX_NAMES = 3 };
typedef struct clifford_info {
    gate_id gate;
    const char *names[CLIFFORD_MAX_NAMES]; /* the usual one, then aliases, then NULL */
} clifford_info;

extern const clifford_info clifford_gates[PRISM_CLIFFORD_COUNT];

/* Writes the 4^num_targets entries, row-major, with the first target as the lowest bit of the row
 * and column index. Finite parameters give finite entries. A real or imaginary part that is 0 or
 * +-1 at a multiple of pi/2 (up to 512 pi) is exactly so, because planners find structure by exact
 * zeros. */
void gate_matrix(gate_id gate, const double *parameters, prism_complex matrix[GATE_MAX_ENTRIES]);

#endif
