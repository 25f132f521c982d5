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
