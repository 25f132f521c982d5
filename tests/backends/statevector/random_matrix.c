#include "random_matrix.h"

#include "harness/harness.h"

#include <math.h>

uint32_t random_below(uint64_t *seed, uint64_t limit) {
    return (uint32_t)(test_uniform(seed) * (double)limit);
}

double random_angle(uint64_t *seed) {
    if (random_below(seed, 4) == 0) {
        return M_PI / 2 * ((double)random_below(seed, 9) - 4);
    }
    return 14 * test_uniform(seed) - 7;
}

amplitude random_phase(uint64_t *seed) {
    const amplitude exact[] = {1, I, -1, -I};
    const uint32_t choice = random_below(seed, 12);
    return choice < 4 ? exact[choice] : cexp(2 * M_PI * I * test_uniform(seed));
}

amplitude random_amplitude(uint64_t *seed) {
    const double re = 2 * test_uniform(seed) - 1;
    return re + I * (2 * test_uniform(seed) - 1);
}

static amplitude *row_of(gate_matrix *matrix, size_t row) {
    return matrix->entries + row * matrix->dimension;
}

static void subtract_projection(amplitude *row, const amplitude *unit, size_t dimension) {
    amplitude overlap = 0;
    for (size_t i = 0; i < dimension; i++) {
        overlap += conj(unit[i]) * row[i];
    }
    for (size_t i = 0; i < dimension; i++) {
        row[i] -= overlap * unit[i];
    }
}

/* Gram-Schmidt, twice for accuracy. Zeros outside diagonal blocks stay exact. */
static void orthonormalise(gate_matrix *matrix) {
    for (size_t r = 0; r < matrix->dimension; r++) {
        amplitude *row = row_of(matrix, r);
        for (size_t earlier = 0; earlier < 2 * r; earlier++) {
            subtract_projection(row, row_of(matrix, earlier % r), matrix->dimension);
        }
        double weight = 0;
        for (size_t i = 0; i < matrix->dimension; i++) {
            weight += weight_of(row[i]);
        }
        for (size_t i = 0; i < matrix->dimension; i++) {
            row[i] /= sqrt(weight);
        }
    }
}

/* What a shape draws once for the whole matrix. */
typedef struct matrix_recipe {
    matrix_shape shape;
    size_t dimension, mask, pick, image[1 << PRISM_MAX_MATRIX_QUBITS];
} matrix_recipe;

static amplitude draw_entry(uint64_t *seed, const matrix_recipe *recipe, size_t row,
                            size_t column) {
    const amplitude any = random_amplitude(seed), identity = row == column;
    const bool in_block = ((row ^ column) & recipe->mask) == 0;
    const double mapped = row == recipe->image[column], root = sqrt((double)recipe->dimension);
    switch (recipe->shape) {
    case SHAPE_REAL:
        return creal(any);
    case SHAPE_DIAGONAL:
        return identity * random_phase(seed);
    case SHAPE_BLOCK_DIAGONAL:
        return in_block * any;
    case SHAPE_CONTROLLED:
        return in_block && ((row ^ recipe->pick) & recipe->mask) == 0 ? any : identity;
    case SHAPE_PERMUTATION:
    case SHAPE_FUNCTION:
        return mapped;
    case SHAPE_PHASED_PERMUTATION:
        return mapped * random_phase(seed);
    case SHAPE_QUBIT_CYCLE:
        return row == (2 * column + 2 * column / recipe->dimension) % recipe->dimension;
    case SHAPE_HADAMARDS:
        return (__builtin_parityll(row & column) ? -1 : 1) / root;
    case SHAPE_IDENTITY:
        return identity;
    case SHAPE_NEAR_IDENTITY:
        return identity + 1e-8 * any;
    case SHAPE_ZERO_ROW:
        return (row != recipe->pick) * any / root;
    case SHAPE_ZERO_COLUMN:
        return (column != recipe->pick) * any / root;
    case SHAPE_TRIANGULAR:
        return row < column ? any / root : identity;
    case SHAPE_PROJECTOR:
        return identity * (((row ^ recipe->pick) & recipe->mask) == 0);
    default:
        return any / root;
    }
}

gate_matrix random_matrix(uint64_t *seed, size_t num_qubits, matrix_shape shape) {
    const size_t dimension = (size_t)1 << num_qubits;
    matrix_recipe recipe = {.shape = shape, .dimension = dimension};
    recipe.mask = 1 + random_below(seed, dimension - 1);
    recipe.pick = random_below(seed, dimension);
    for (size_t i = 0; i < dimension; i++) {
        const size_t other = random_below(seed, i + 1);
        recipe.image[i] = recipe.image[other];
        recipe.image[other] = i;
    }
    if (shape == SHAPE_FUNCTION) {
        recipe.image[recipe.pick] = recipe.image[recipe.pick ^ recipe.mask];
    }

    gate_matrix matrix = {.dimension = dimension};
    for (size_t row = 0; row < dimension; row++) {
        for (size_t column = 0; column < dimension; column++) {
            row_of(&matrix, row)[column] = draw_entry(seed, &recipe, row, column);
        }
    }
    if (shape < UNITARY_SHAPES && shape != SHAPE_HADAMARDS) {
        orthonormalise(&matrix);
    }
    return matrix;
}

gate_matrix adjoint(const gate_matrix *matrix) {
    gate_matrix result = {.dimension = matrix->dimension};
    for (size_t row = 0; row < matrix->dimension; row++) {
        for (size_t column = 0; column < matrix->dimension; column++) {
            row_of(&result, row)[column] = conj(matrix->entries[column * matrix->dimension + row]);
        }
    }
    return result;
}
