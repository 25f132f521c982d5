#include "backends/statevector/step_builder.h"

#include "support/complex_math.h"
#include "support/error.h"

enum { MAX_STEP_NUMBERS = (2 * MAX_MATRIX_SIZE * MAX_MATRIX_SIZE) << MAX_SELECTORS };

/* A step's matrices, stacked: a row's number has the target bits, then the selector bits. A
 * selector joins when a gate first reads it, so the earlier gates are multiplied out only once. */
typedef struct matrix_stack {
    plan_step *step;
    const state_layout *layout;
    double *numbers;
    uint64_t wires;
    uint8_t row_bit[MAX_WIRES];
} matrix_stack;

static size_t row_length(const matrix_stack *stack) {
    return (size_t)2 << stack->step->width;
}

static uint32_t row_count(const matrix_stack *stack) {
    return 1U << (stack->step->width + stack->step->selector_count);
}

static void add_selectors(matrix_stack *stack, uint64_t wires) {
    plan_step *step = stack->step;
    for (wires &= ~stack->wires; wires;) {
        const uint32_t wire = pop_bit(&wires);
        const size_t length = row_count(stack) * row_length(stack);
        memcpy(stack->numbers + length, stack->numbers, length * sizeof *stack->numbers);
        stack->wires |= bit_mask(wire);
        stack->row_bit[wire] = (uint8_t)(step->width + step->selector_count);
        step->selectors[step->selector_count++] = stack->layout->position_of[wire];
    }
}

static inline void add_scaled_row(double *restrict sum, const double *restrict row, size_t size,
                                  prism_complex factor) {
    for (size_t c = 0; c < size; c++) {
        sum[c] += factor.re * row[c] - factor.im * row[size + c];
        sum[size + c] += factor.re * row[size + c] + factor.im * row[c];
    }
}

static void multiply_diagonal(matrix_stack *stack, diagonal_term term) {
    for (uint32_t j = 0; j < term.width; j++) {
        term.masks[j] = move_bits(term.masks[j], stack->row_bit);
    }
    const size_t size = row_length(stack) / 2;
    for (uint32_t r = 0; r < row_count(stack); r++) {
        const prism_complex factor =
            term.entries[(size_t)term.stride * pick_parities(r, term.masks, term.width)];
        double *row = stack->numbers + 2 * size * r;
        for (size_t c = 0; c < size && !complex_is(factor, 1); c++) {
            const prism_complex entry =
                complex_product(factor, (prism_complex){row[c], row[size + c]});
            row[c] = entry.re;
            row[size + c] = entry.im;
        }
    }
}

/* Inlined for each `size`, so that the rows' loops have constant lengths. */
static inline __attribute__((always_inline)) void
multiply_rows(matrix_stack *stack, const queued_gate *gate, const prism_complex *matrix,
              prism_controls controls, size_t size) {
    uint8_t row_bits[PRISM_MAX_MATRIX_QUBITS] = {0};
    for (uint32_t j = 0; j < gate->width; j++) {
        row_bits[j] = stack->row_bit[gate->wires[j]];
    }
    const uint32_t gate_size = 1U << gate->width;
    uint64_t offsets[MAX_MATRIX_SIZE] = {0};
    for (uint32_t i = 0; i < gate_size; i++) {
        offsets[i] = move_bits(i, row_bits);
    }
    const uint64_t ones = move_bits(controls.ones, stack->row_bit);
    const uint64_t free_bits = (row_count(stack) - 1) & ~offsets[gate_size - 1] & ~ones &
                               ~move_bits(controls.zeros, stack->row_bit);
    uint64_t group = 0;
    do {
        double *first = stack->numbers + 2 * size * (group | ones);
        double old[MAX_MATRIX_SIZE][2 * MAX_MATRIX_SIZE];
        for (uint32_t i = 0; i < gate_size; i++) {
            memcpy(old[i], first + 2 * size * offsets[i], 2 * size * sizeof *first);
        }
        for (uint32_t i = 0; i < gate_size; i++) {
            double *sum = first + 2 * size * offsets[i];
            memset(sum, 0, 2 * size * sizeof *sum);
            for (uint32_t k = 0; k < gate_size; k++) {
                if (!complex_is(matrix[i * gate_size + k], 0)) {
                    add_scaled_row(sum, old[k], size, matrix[i * gate_size + k]);
                }
            }
        }
        group = next_subset(group, free_bits);
    } while (group);
}

static void multiply_matrix(matrix_stack *stack, const queued_gate *gate,
                            const prism_complex *matrix, prism_controls controls) {
    switch (stack->step->width) {
    case 1:
        multiply_rows(stack, gate, matrix, controls, 2);
        break;
    case 2:
        multiply_rows(stack, gate, matrix, controls, 4);
        break;
    case 3:
        multiply_rows(stack, gate, matrix, controls, 8);
        break;
    default:
        multiply_rows(stack, gate, matrix, controls, 16);
    }
}

/* Starts a step as the identity on `targets`, after the terms from `first_term` on. */
static prism_status begin_step(plan_pass *pass, const state_layout *layout, uint64_t targets,
                               size_t first_term, matrix_stack *stack) {
    TRY(ARRAY_RESERVE(&pass->steps, 1));
    TRY(ARRAY_RESERVE(&pass->numbers, MAX_STEP_NUMBERS));
    plan_step *step = &pass->steps.items[pass->steps.count++];
    *step = (plan_step){.first_term = first_term,
                        .term_count = pass->terms.count - first_term,
                        .first_number = pass->numbers.count};
    *stack = (matrix_stack){step, layout, pass->numbers.items + step->first_number, targets, {0}};
    while (targets) {
        const uint32_t wire = pop_bit(&targets);
        stack->row_bit[wire] = (uint8_t)step->width;
        step->targets[step->width++] = layout->position_of[wire];
    }
    memset(stack->numbers, 0, row_count(stack) * row_length(stack) * sizeof *stack->numbers);
    for (uint32_t r = 0; r < row_count(stack); r++) {
        stack->numbers[r * row_length(stack) + r] = 1;
    }
    return PRISM_OK;
}

static void end_step(plan_pass *pass, const matrix_stack *stack) {
    pass->numbers.count += row_count(stack) * row_length(stack);
}

static prism_status add_term(plan_pass *pass, const gate_queue *queue, const state_layout *layout,
                             const pending_gate *gate) {
    diagonal_term term = queue_diagonal(queue, &queue->gates.items[gate->index]);
    for (uint32_t j = 0; j < term.width; j++) {
        term.masks[j] = move_bits(term.masks[j], layout->position_of);
    }
    return ARRAY_PUSH(&pass->terms, term);
}

static prism_status add_terms_step(plan_pass *pass, const state_layout *layout, size_t first_term) {
    if (pass->terms.count > first_term) {
        matrix_stack stack;
        TRY(begin_step(pass, layout, 0, first_term, &stack));
        end_step(pass, &stack);
    }
    return PRISM_OK;
}

prism_status pass_add_diagonals(plan_pass *pass, const gate_queue *queue,
                                const state_layout *layout, const pending_gate *gates,
                                size_t count) {
    const size_t first_term = pass->terms.count;
    for (size_t i = 0; i < count; i++) {
        TRY(add_term(pass, queue, layout, &gates[i]));
    }
    return add_terms_step(pass, layout, first_term);
}

prism_status pass_add_block(plan_pass *pass, const gate_queue *queue, const state_layout *layout,
                            const block *gates) {
    size_t first_term = pass->terms.count;
    for (size_t i = 0; i < gates->members.count; i++) {
        if (gates->members.items[i].role == ROLE_BEFORE_MATRIX) {
            TRY(add_term(pass, queue, layout, &gates->members.items[i].gate));
        }
    }
    if (gates->alone) {
        TRY(add_terms_step(pass, layout, first_term));
        first_term = pass->terms.count;
    }

    matrix_stack stack;
    TRY(begin_step(pass, layout, gates->targets, first_term, &stack));
    stack.step->controls = (prism_controls){move_bits(gates->controls.ones, layout->position_of),
                                            move_bits(gates->controls.zeros, layout->position_of)};
    for (size_t i = 0; i < gates->members.count; i++) {
        const block_member *member = &gates->members.items[i];
        if (member->role != ROLE_IN_MATRIX) {
            continue;
        }
        const queued_gate *gate = &queue->gates.items[member->gate.index];
        add_selectors(&stack, gate->passive & gates->selectors);
        if (gate->active) {
            multiply_matrix(&stack, gate, queue->entries.items + gate->entries,
                            gates->alone ? (prism_controls){0, 0} : gate->controls);
        } else {
            multiply_diagonal(&stack, queue_diagonal(queue, gate));
        }
    }
    end_step(pass, &stack);
    return PRISM_OK;
}
