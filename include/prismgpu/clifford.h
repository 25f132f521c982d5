/* Paulis and Clifford gates, with Stim's names and meanings. */
#ifndef PRISMGPU_CLIFFORD_H
#define PRISMGPU_CLIFFORD_H

#include "prismgpu/base.h"

/* Bit 0 is the X part and bit 1 the Z part. */
typedef enum prism_pauli {
    PRISM_PAULI_I = 0,
    PRISM_PAULI_X = 1,
    PRISM_PAULI_Z = 2,
    PRISM_PAULI_Y = 3
} prism_pauli;

/* One factor of a Pauli product. */
typedef struct prism_pauli_term {
    uint32_t qubit;
    prism_pauli pauli;
} prism_pauli_term;

typedef enum prism_clifford {
    /* On one qubit. */
    PRISM_GATE_I,
    PRISM_GATE_X,
    PRISM_GATE_Y,
    PRISM_GATE_Z,
    PRISM_GATE_H,
    PRISM_GATE_S,
    PRISM_GATE_S_DAG,
    PRISM_GATE_SQRT_X,
    PRISM_GATE_SQRT_X_DAG,
    PRISM_GATE_SQRT_Y,
    PRISM_GATE_SQRT_Y_DAG,
    PRISM_GATE_H_XY,
    PRISM_GATE_H_YZ,
    PRISM_GATE_H_NXY,
    PRISM_GATE_H_NXZ,
    PRISM_GATE_H_NYZ,
    PRISM_GATE_C_XYZ,
    PRISM_GATE_C_ZYX,
    PRISM_GATE_C_NXYZ,
    PRISM_GATE_C_XNYZ,
    PRISM_GATE_C_XYNZ,
    PRISM_GATE_C_NZYX,
    PRISM_GATE_C_ZNYX,
    PRISM_GATE_C_ZYNX,
    /* On two qubits. */
    PRISM_GATE_II,
    PRISM_GATE_CX,
    PRISM_GATE_CY,
    PRISM_GATE_CZ,
    PRISM_GATE_XCX,
    PRISM_GATE_XCY,
    PRISM_GATE_XCZ,
    PRISM_GATE_YCX,
    PRISM_GATE_YCY,
    PRISM_GATE_YCZ,
    PRISM_GATE_SWAP,
    PRISM_GATE_ISWAP,
    PRISM_GATE_ISWAP_DAG,
    PRISM_GATE_CXSWAP,
    PRISM_GATE_SWAPCX,
    PRISM_GATE_CZSWAP,
    PRISM_GATE_SQRT_XX,
    PRISM_GATE_SQRT_XX_DAG,
    PRISM_GATE_SQRT_YY,
    PRISM_GATE_SQRT_YY_DAG,
    PRISM_GATE_SQRT_ZZ,
    PRISM_GATE_SQRT_ZZ_DAG,
    PRISM_CLIFFORD_COUNT
} prism_clifford;

/* These are safe from any thread. */

/* Finds a gate by its name or an alias in Stim, such as "CX" or "cnot", in any letter case.
 * Errors: ARGUMENT for a NULL pointer, or if no gate above has that name. */
PRISM_API prism_status prism_clifford_from_name(const char *name, prism_clifford *gate);

/* Stim's usual name, which is never freed; NULL if `gate` is none of the above. */
PRISM_API const char *prism_clifford_name(prism_clifford gate);

/* 1 or 2; 0 if `gate` is none of the above. */
PRISM_API uint32_t prism_clifford_num_qubits(prism_clifford gate);

#endif
