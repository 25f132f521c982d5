#include "circuit/gate_table.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* exp(i angle). No double is a multiple of pi/2, so an angle within a rounding or two of one is
 * taken to mean it. Past 1024 quarter turns, that could move an entry by more than 5e-13. */
static prism_complex phase(double angle) {
    static const prism_complex quarter_turns[4] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const double k = round(angle / M_PI_2);
    if (fabs(k) <= 1024 && fabs(angle - k * M_PI_2) <= DBL_EPSILON * fabs(angle)) {
        return quarter_turns[(unsigned)(k + 1024) % 4];
    }
    return (prism_complex){cos(angle), sin(angle)};
}

static prism_complex times(prism_complex a, prism_complex b) {
    return (prism_complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static prism_complex scaled(prism_complex a, double factor) {
    return (prism_complex){a.re * factor, a.im * factor};
}

/* exp(i (a + b + c)). A product is accurate for angles of any size and keeps quarter turns exact,
 * but would miss the exact result of angles that only add up to one, as in u(0, x, -x). */
static prism_complex phase_of_sum(double a, double b, double c) {
    if (fabs(a) + fabs(b) + fabs(c) <= 16) {
        const prism_complex whole = phase(a + b + c);
        if (whole.re == 0 || whole.im == 0) {
            return whole;
        }
    }
    return times(times(phase(a), phase(b)), phase(c));
}

/* p is theta, phi, lambda and a global phase. */
static void phased_u_matrix(const double *p, prism_complex *matrix) {
    const prism_complex half = phase(p[0] / 2);
    matrix[0] = scaled(phase(p[3]), half.re);
    matrix[1] = scaled(phase_of_sum(0, p[2], p[3]), -half.im);
    matrix[2] = scaled(phase_of_sum(p[1], 0, p[3]), half.im);
    matrix[3] = scaled(phase_of_sum(p[1], p[2], p[3]), half.re);
}

static void u_matrix(const double *p, prism_complex *matrix) {
    phased_u_matrix((const double[]){p[0], p[1], p[2], 0}, matrix);
}

static void u2_matrix(const double *p, prism_complex *matrix) {
    phased_u_matrix((const double[]){M_PI_2, p[0], p[1], 0}, matrix);
}

/* The rest write only the entries that can be non-zero. */

static void p_matrix(const double *p, prism_complex *matrix) {
    matrix[0].re = 1;
    matrix[3] = phase(p[0]);
}

static void rx_matrix(const double *p, prism_complex *matrix) {
    const prism_complex half = phase(p[0] / 2);
    matrix[0].re = matrix[3].re = half.re;
    matrix[1].im = matrix[2].im = -half.im;
}

static void ry_matrix(const double *p, prism_complex *matrix) {
    const prism_complex half = phase(p[0] / 2);
    matrix[0].re = matrix[3].re = half.re;
    matrix[1].re = -half.im;
    matrix[2].re = half.im;
}

static void rz_matrix(const double *p, prism_complex *matrix) {
    const prism_complex half = phase(p[0] / 2);
    matrix[0] = (prism_complex){half.re, -half.im};
    matrix[3] = half;
}

static void rxx_matrix(const double *p, prism_complex *matrix) {
    const prism_complex half = phase(p[0] / 2);
    matrix[0].re = matrix[5].re = matrix[10].re = matrix[15].re = half.re;
    matrix[3].im = matrix[6].im = matrix[9].im = matrix[12].im = -half.im;
}

static void rzz_matrix(const double *p, prism_complex *matrix) {
    const prism_complex half = phase(p[0] / 2);
    matrix[0] = matrix[15] = (prism_complex){half.re, -half.im};
    matrix[5] = matrix[10] = half;
}

static const prism_complex id_matrix[4] = {{1, 0}, {0, 0}, {0, 0}, {1, 0}};
static const prism_complex x_matrix[4] = {{0, 0}, {1, 0}, {1, 0}, {0, 0}};
static const prism_complex y_matrix[4] = {{0, 0}, {0, -1}, {0, 1}, {0, 0}};
static const prism_complex z_matrix[4] = {{1, 0}, {0, 0}, {0, 0}, {-1, 0}};
static const prism_complex h_matrix[4] = {
    {M_SQRT1_2, 0}, {M_SQRT1_2, 0}, {M_SQRT1_2, 0}, {-M_SQRT1_2, 0}};
static const prism_complex s_matrix[4] = {{1, 0}, {0, 0}, {0, 0}, {0, 1}};
static const prism_complex sdg_matrix[4] = {{1, 0}, {0, 0}, {0, 0}, {0, -1}};
static const prism_complex t_matrix[4] = {{1, 0}, {0, 0}, {0, 0}, {M_SQRT1_2, M_SQRT1_2}};
static const prism_complex tdg_matrix[4] = {{1, 0}, {0, 0}, {0, 0}, {M_SQRT1_2, -M_SQRT1_2}};
static const prism_complex sx_matrix[4] = {{0.5, 0.5}, {0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}};
static const prism_complex sxdg_matrix[4] = {{0.5, -0.5}, {0.5, 0.5}, {0.5, 0.5}, {0.5, -0.5}};
static const prism_complex swap_matrix[16] = {
    [0] = {1, 0}, [6] = {1, 0}, [9] = {1, 0}, [15] = {1, 0}};
/* The last qubit gets Z where the one before it is 0 and Y where it is 1; rc3x has iZ and iY. */
static const prism_complex rccx_matrix[16] = {
    [0] = {1, 0}, [7] = {0, -1}, [10] = {-1, 0}, [13] = {0, 1}};
static const prism_complex rc3x_matrix[16] = {
    [0] = {0, 1}, [7] = {1, 0}, [10] = {0, -1}, [13] = {-1, 0}};

/* The Clifford gates that Stim has and OpenQASM lacks. */
static const prism_complex sqrt_y_matrix[4] = {{0.5, 0.5}, {-0.5, -0.5}, {0.5, 0.5}, {0.5, 0.5}};
static const prism_complex sqrt_y_dag_matrix[4] = {
    {0.5, -0.5}, {0.5, -0.5}, {-0.5, 0.5}, {0.5, -0.5}};
static const prism_complex h_xy_matrix[4] = {
    {0, 0}, {M_SQRT1_2, -M_SQRT1_2}, {M_SQRT1_2, M_SQRT1_2}, {0, 0}};
static const prism_complex h_yz_matrix[4] = {
    {M_SQRT1_2, 0}, {0, -M_SQRT1_2}, {0, M_SQRT1_2}, {-M_SQRT1_2, 0}};
static const prism_complex h_nxy_matrix[4] = {
    {0, 0}, {M_SQRT1_2, M_SQRT1_2}, {M_SQRT1_2, -M_SQRT1_2}, {0, 0}};
static const prism_complex h_nxz_matrix[4] = {
    {-M_SQRT1_2, 0}, {M_SQRT1_2, 0}, {M_SQRT1_2, 0}, {M_SQRT1_2, 0}};
static const prism_complex h_nyz_matrix[4] = {
    {-M_SQRT1_2, 0}, {0, -M_SQRT1_2}, {0, M_SQRT1_2}, {M_SQRT1_2, 0}};
static const prism_complex c_xyz_matrix[4] = {{0.5, -0.5}, {-0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}};
static const prism_complex c_zyx_matrix[4] = {{0.5, 0.5}, {0.5, 0.5}, {-0.5, 0.5}, {0.5, -0.5}};
static const prism_complex c_nxyz_matrix[4] = {{0.5, 0.5}, {0.5, -0.5}, {-0.5, -0.5}, {0.5, -0.5}};
static const prism_complex c_xnyz_matrix[4] = {{0.5, 0.5}, {-0.5, 0.5}, {0.5, 0.5}, {0.5, -0.5}};
static const prism_complex c_xynz_matrix[4] = {{0.5, -0.5}, {0.5, 0.5}, {-0.5, 0.5}, {0.5, 0.5}};
static const prism_complex c_nzyx_matrix[4] = {{0.5, 0.5}, {-0.5, -0.5}, {0.5, -0.5}, {0.5, -0.5}};
static const prism_complex c_znyx_matrix[4] = {{0.5, -0.5}, {0.5, -0.5}, {-0.5, -0.5}, {0.5, 0.5}};
static const prism_complex c_zynx_matrix[4] = {{0.5, -0.5}, {-0.5, 0.5}, {0.5, 0.5}, {0.5, 0.5}};
static const prism_complex ii_matrix[16] = {
    [0] = {1, 0}, [5] = {1, 0}, [10] = {1, 0}, [15] = {1, 0}};
static const prism_complex xcx_matrix[16] = {
    {0.5, 0}, {0.5, 0},  {0.5, 0}, {-0.5, 0}, {0.5, 0},  {0.5, 0}, {-0.5, 0}, {0.5, 0},
    {0.5, 0}, {-0.5, 0}, {0.5, 0}, {0.5, 0},  {-0.5, 0}, {0.5, 0}, {0.5, 0},  {0.5, 0}};
static const prism_complex xcy_matrix[16] = {
    {0.5, 0}, {0.5, 0},  {0, -0.5}, {0, 0.5}, {0.5, 0},  {0.5, 0}, {0, 0.5}, {0, -0.5},
    {0, 0.5}, {0, -0.5}, {0.5, 0},  {0.5, 0}, {0, -0.5}, {0, 0.5}, {0.5, 0}, {0.5, 0}};
static const prism_complex xcz_matrix[16] = {
    [0] = {1, 0}, [5] = {1, 0}, [11] = {1, 0}, [14] = {1, 0}};
static const prism_complex ycx_matrix[16] = {
    {0.5, 0}, {0, -0.5}, {0.5, 0}, {0, 0.5},  {0, 0.5},  {0.5, 0}, {0, -0.5}, {0.5, 0},
    {0.5, 0}, {0, 0.5},  {0.5, 0}, {0, -0.5}, {0, -0.5}, {0.5, 0}, {0, 0.5},  {0.5, 0}};
static const prism_complex ycy_matrix[16] = {
    {0.5, 0}, {0, -0.5}, {0, -0.5}, {0.5, 0},  {0, 0.5}, {0.5, 0}, {-0.5, 0}, {0, -0.5},
    {0, 0.5}, {-0.5, 0}, {0.5, 0},  {0, -0.5}, {0.5, 0}, {0, 0.5}, {0, 0.5},  {0.5, 0}};
static const prism_complex ycz_matrix[16] = {
    [0] = {1, 0}, [5] = {1, 0}, [11] = {0, -1}, [14] = {0, 1}};
static const prism_complex iswap_matrix[16] = {
    [0] = {1, 0}, [6] = {0, 1}, [9] = {0, 1}, [15] = {1, 0}};
static const prism_complex iswap_dag_matrix[16] = {
    [0] = {1, 0}, [6] = {0, -1}, [9] = {0, -1}, [15] = {1, 0}};
static const prism_complex cxswap_matrix[16] = {
    [0] = {1, 0}, [6] = {1, 0}, [11] = {1, 0}, [13] = {1, 0}};
static const prism_complex swapcx_matrix[16] = {
    [0] = {1, 0}, [7] = {1, 0}, [9] = {1, 0}, [14] = {1, 0}};
static const prism_complex czswap_matrix[16] = {
    [0] = {1, 0}, [6] = {1, 0}, [9] = {1, 0}, [15] = {-1, 0}};
static const prism_complex sqrt_xx_matrix[16] = {
    [0] = {0.5, 0.5},  [3] = {0.5, -0.5}, [5] = {0.5, 0.5},   [6] = {0.5, -0.5},
    [9] = {0.5, -0.5}, [10] = {0.5, 0.5}, [12] = {0.5, -0.5}, [15] = {0.5, 0.5}};
static const prism_complex sqrt_xx_dag_matrix[16] = {
    [0] = {0.5, -0.5}, [3] = {0.5, 0.5},   [5] = {0.5, -0.5}, [6] = {0.5, 0.5},
    [9] = {0.5, 0.5},  [10] = {0.5, -0.5}, [12] = {0.5, 0.5}, [15] = {0.5, -0.5}};
static const prism_complex sqrt_yy_matrix[16] = {
    [0] = {0.5, 0.5},  [3] = {-0.5, 0.5}, [5] = {0.5, 0.5},   [6] = {0.5, -0.5},
    [9] = {0.5, -0.5}, [10] = {0.5, 0.5}, [12] = {-0.5, 0.5}, [15] = {0.5, 0.5}};
static const prism_complex sqrt_yy_dag_matrix[16] = {
    [0] = {0.5, -0.5}, [3] = {-0.5, -0.5}, [5] = {0.5, -0.5},   [6] = {0.5, 0.5},
    [9] = {0.5, 0.5},  [10] = {0.5, -0.5}, [12] = {-0.5, -0.5}, [15] = {0.5, -0.5}};
static const prism_complex sqrt_zz_matrix[16] = {
    [0] = {1, 0}, [5] = {0, 1}, [10] = {0, 1}, [15] = {1, 0}};
static const prism_complex sqrt_zz_dag_matrix[16] = {
    [0] = {1, 0}, [5] = {0, -1}, [10] = {0, -1}, [15] = {1, 0}};

/* name, parameters, controls, targets, matrix */
const gate_info gate_table[GATE_COUNT] = {
    [GATE_ID] = {"id", 0, 0, 1, id_matrix, NULL},
    [GATE_X] = {"x", 0, 0, 1, x_matrix, NULL},
    [GATE_Y] = {"y", 0, 0, 1, y_matrix, NULL},
    [GATE_Z] = {"z", 0, 0, 1, z_matrix, NULL},
    [GATE_H] = {"h", 0, 0, 1, h_matrix, NULL},
    [GATE_S] = {"s", 0, 0, 1, s_matrix, NULL},
    [GATE_SDG] = {"sdg", 0, 0, 1, sdg_matrix, NULL},
    [GATE_T] = {"t", 0, 0, 1, t_matrix, NULL},
    [GATE_TDG] = {"tdg", 0, 0, 1, tdg_matrix, NULL},
    [GATE_SX] = {"sx", 0, 0, 1, sx_matrix, NULL},
    [GATE_SXDG] = {"sxdg", 0, 0, 1, sxdg_matrix, NULL},
    [GATE_RX] = {"rx", 1, 0, 1, NULL, rx_matrix},
    [GATE_RY] = {"ry", 1, 0, 1, NULL, ry_matrix},
    [GATE_RZ] = {"rz", 1, 0, 1, NULL, rz_matrix},
    [GATE_P] = {"p", 1, 0, 1, NULL, p_matrix},
    [GATE_U] = {"u", 3, 0, 1, NULL, u_matrix},
    [GATE_U0] = {"u0", 1, 0, 1, id_matrix, NULL},
    [GATE_U1] = {"u1", 1, 0, 1, NULL, p_matrix},
    [GATE_U2] = {"u2", 2, 0, 1, NULL, u2_matrix},
    [GATE_U3] = {"u3", 3, 0, 1, NULL, u_matrix},
    [GATE_CX] = {"cx", 0, 1, 1, x_matrix, NULL},
    [GATE_CY] = {"cy", 0, 1, 1, y_matrix, NULL},
    [GATE_CZ] = {"cz", 0, 1, 1, z_matrix, NULL},
    [GATE_CH] = {"ch", 0, 1, 1, h_matrix, NULL},
    [GATE_CSX] = {"csx", 0, 1, 1, sx_matrix, NULL},
    [GATE_CRX] = {"crx", 1, 1, 1, NULL, rx_matrix},
    [GATE_CRY] = {"cry", 1, 1, 1, NULL, ry_matrix},
    [GATE_CRZ] = {"crz", 1, 1, 1, NULL, rz_matrix},
    [GATE_CP] = {"cp", 1, 1, 1, NULL, p_matrix},
    [GATE_CU] = {"cu", 4, 1, 1, NULL, phased_u_matrix},
    [GATE_CU1] = {"cu1", 1, 1, 1, NULL, p_matrix},
    [GATE_CU3] = {"cu3", 3, 1, 1, NULL, u_matrix},
    [GATE_SWAP] = {"swap", 0, 0, 2, swap_matrix, NULL},
    [GATE_RXX] = {"rxx", 1, 0, 2, NULL, rxx_matrix},
    [GATE_RZZ] = {"rzz", 1, 0, 2, NULL, rzz_matrix},
    [GATE_CCX] = {"ccx", 0, 2, 1, x_matrix, NULL},
    [GATE_CSWAP] = {"cswap", 0, 1, 2, swap_matrix, NULL},
    [GATE_RCCX] = {"rccx", 0, 1, 2, rccx_matrix, NULL},
    [GATE_C3X] = {"c3x", 0, 3, 1, x_matrix, NULL},
    [GATE_C3SQRTX] = {"c3sqrtx", 0, 3, 1, sx_matrix, NULL},
    [GATE_RC3X] = {"rc3x", 0, 2, 2, rc3x_matrix, NULL},
    [GATE_C4X] = {"c4x", 0, 4, 1, x_matrix, NULL},
    [GATE_SQRT_Y] = {"sqrt_y", 0, 0, 1, sqrt_y_matrix, NULL},
    [GATE_SQRT_Y_DAG] = {"sqrt_y_dag", 0, 0, 1, sqrt_y_dag_matrix, NULL},
    [GATE_H_XY] = {"h_xy", 0, 0, 1, h_xy_matrix, NULL},
    [GATE_H_YZ] = {"h_yz", 0, 0, 1, h_yz_matrix, NULL},
    [GATE_H_NXY] = {"h_nxy", 0, 0, 1, h_nxy_matrix, NULL},
    [GATE_H_NXZ] = {"h_nxz", 0, 0, 1, h_nxz_matrix, NULL},
    [GATE_H_NYZ] = {"h_nyz", 0, 0, 1, h_nyz_matrix, NULL},
    [GATE_C_XYZ] = {"c_xyz", 0, 0, 1, c_xyz_matrix, NULL},
    [GATE_C_ZYX] = {"c_zyx", 0, 0, 1, c_zyx_matrix, NULL},
    [GATE_C_NXYZ] = {"c_nxyz", 0, 0, 1, c_nxyz_matrix, NULL},
    [GATE_C_XNYZ] = {"c_xnyz", 0, 0, 1, c_xnyz_matrix, NULL},
    [GATE_C_XYNZ] = {"c_xynz", 0, 0, 1, c_xynz_matrix, NULL},
    [GATE_C_NZYX] = {"c_nzyx", 0, 0, 1, c_nzyx_matrix, NULL},
    [GATE_C_ZNYX] = {"c_znyx", 0, 0, 1, c_znyx_matrix, NULL},
    [GATE_C_ZYNX] = {"c_zynx", 0, 0, 1, c_zynx_matrix, NULL},
    [GATE_II] = {"ii", 0, 0, 2, ii_matrix, NULL},
    [GATE_XCX] = {"xcx", 0, 0, 2, xcx_matrix, NULL},
    [GATE_XCY] = {"xcy", 0, 0, 2, xcy_matrix, NULL},
    [GATE_XCZ] = {"xcz", 0, 0, 2, xcz_matrix, NULL},
    [GATE_YCX] = {"ycx", 0, 0, 2, ycx_matrix, NULL},
    [GATE_YCY] = {"ycy", 0, 0, 2, ycy_matrix, NULL},
    [GATE_YCZ] = {"ycz", 0, 0, 2, ycz_matrix, NULL},
    [GATE_ISWAP] = {"iswap", 0, 0, 2, iswap_matrix, NULL},
    [GATE_ISWAP_DAG] = {"iswap_dag", 0, 0, 2, iswap_dag_matrix, NULL},
    [GATE_CXSWAP] = {"cxswap", 0, 0, 2, cxswap_matrix, NULL},
    [GATE_SWAPCX] = {"swapcx", 0, 0, 2, swapcx_matrix, NULL},
    [GATE_CZSWAP] = {"czswap", 0, 0, 2, czswap_matrix, NULL},
    [GATE_SQRT_XX] = {"sqrt_xx", 0, 0, 2, sqrt_xx_matrix, NULL},
    [GATE_SQRT_XX_DAG] = {"sqrt_xx_dag", 0, 0, 2, sqrt_xx_dag_matrix, NULL},
    [GATE_SQRT_YY] = {"sqrt_yy", 0, 0, 2, sqrt_yy_matrix, NULL},
    [GATE_SQRT_YY_DAG] = {"sqrt_yy_dag", 0, 0, 2, sqrt_yy_dag_matrix, NULL},
    [GATE_SQRT_ZZ] = {"sqrt_zz", 0, 0, 2, sqrt_zz_matrix, NULL},
    [GATE_SQRT_ZZ_DAG] = {"sqrt_zz_dag", 0, 0, 2, sqrt_zz_dag_matrix, NULL},
};

const clifford_info clifford_gates[PRISM_CLIFFORD_COUNT] = {
    [PRISM_GATE_I] = {GATE_ID, {"I"}},
    [PRISM_GATE_X] = {GATE_X, {"X"}},
    [PRISM_GATE_Y] = {GATE_Y, {"Y"}},
    [PRISM_GATE_Z] = {GATE_Z, {"Z"}},
    [PRISM_GATE_H] = {GATE_H, {"H", "H_XZ"}},
    [PRISM_GATE_S] = {GATE_S, {"S", "SQRT_Z"}},
    [PRISM_GATE_S_DAG] = {GATE_SDG, {"S_DAG", "SQRT_Z_DAG"}},
    [PRISM_GATE_SQRT_X] = {GATE_SX, {"SQRT_X"}},
    [PRISM_GATE_SQRT_X_DAG] = {GATE_SXDG, {"SQRT_X_DAG"}},
    [PRISM_GATE_SQRT_Y] = {GATE_SQRT_Y, {"SQRT_Y"}},
    [PRISM_GATE_SQRT_Y_DAG] = {GATE_SQRT_Y_DAG, {"SQRT_Y_DAG"}},
    [PRISM_GATE_H_XY] = {GATE_H_XY, {"H_XY"}},
    [PRISM_GATE_H_YZ] = {GATE_H_YZ, {"H_YZ"}},
    [PRISM_GATE_H_NXY] = {GATE_H_NXY, {"H_NXY"}},
    [PRISM_GATE_H_NXZ] = {GATE_H_NXZ, {"H_NXZ"}},
    [PRISM_GATE_H_NYZ] = {GATE_H_NYZ, {"H_NYZ"}},
    [PRISM_GATE_C_XYZ] = {GATE_C_XYZ, {"C_XYZ"}},
    [PRISM_GATE_C_ZYX] = {GATE_C_ZYX, {"C_ZYX"}},
    [PRISM_GATE_C_NXYZ] = {GATE_C_NXYZ, {"C_NXYZ"}},
    [PRISM_GATE_C_XNYZ] = {GATE_C_XNYZ, {"C_XNYZ"}},
    [PRISM_GATE_C_XYNZ] = {GATE_C_XYNZ, {"C_XYNZ"}},
    [PRISM_GATE_C_NZYX] = {GATE_C_NZYX, {"C_NZYX"}},
    [PRISM_GATE_C_ZNYX] = {GATE_C_ZNYX, {"C_ZNYX"}},
    [PRISM_GATE_C_ZYNX] = {GATE_C_ZYNX, {"C_ZYNX"}},
    [PRISM_GATE_II] = {GATE_II, {"II"}},
    [PRISM_GATE_CX] = {GATE_CX, {"CX", "CNOT", "ZCX"}},
    [PRISM_GATE_CY] = {GATE_CY, {"CY", "ZCY"}},
    [PRISM_GATE_CZ] = {GATE_CZ, {"CZ", "ZCZ"}},
    [PRISM_GATE_XCX] = {GATE_XCX, {"XCX"}},
    [PRISM_GATE_XCY] = {GATE_XCY, {"XCY"}},
    [PRISM_GATE_XCZ] = {GATE_XCZ, {"XCZ"}},
    [PRISM_GATE_YCX] = {GATE_YCX, {"YCX"}},
    [PRISM_GATE_YCY] = {GATE_YCY, {"YCY"}},
    [PRISM_GATE_YCZ] = {GATE_YCZ, {"YCZ"}},
    [PRISM_GATE_SWAP] = {GATE_SWAP, {"SWAP"}},
    [PRISM_GATE_ISWAP] = {GATE_ISWAP, {"ISWAP"}},
    [PRISM_GATE_ISWAP_DAG] = {GATE_ISWAP_DAG, {"ISWAP_DAG"}},
    [PRISM_GATE_CXSWAP] = {GATE_CXSWAP, {"CXSWAP"}},
    [PRISM_GATE_SWAPCX] = {GATE_SWAPCX, {"SWAPCX"}},
    [PRISM_GATE_CZSWAP] = {GATE_CZSWAP, {"CZSWAP", "SWAPCZ"}},
    [PRISM_GATE_SQRT_XX] = {GATE_SQRT_XX, {"SQRT_XX"}},
    [PRISM_GATE_SQRT_XX_DAG] = {GATE_SQRT_XX_DAG, {"SQRT_XX_DAG"}},
    [PRISM_GATE_SQRT_YY] = {GATE_SQRT_YY, {"SQRT_YY"}},
    [PRISM_GATE_SQRT_YY_DAG] = {GATE_SQRT_YY_DAG, {"SQRT_YY_DAG"}},
    [PRISM_GATE_SQRT_ZZ] = {GATE_SQRT_ZZ, {"SQRT_ZZ"}},
    [PRISM_GATE_SQRT_ZZ_DAG] = {GATE_SQRT_ZZ_DAG, {"SQRT_ZZ_DAG"}},
};

void gate_matrix(gate_id gate, const double *parameters, prism_complex matrix[GATE_MAX_ENTRIES]) {
    const gate_info *info = &gate_table[gate];
    const size_t bytes = sizeof *matrix << (2 * info->num_targets);
    if (info->fixed_matrix) {
        memcpy(matrix, info->fixed_matrix, bytes);
    } else {
        memset(matrix, 0, bytes);
        info->make_matrix(parameters, matrix);
    }
}
