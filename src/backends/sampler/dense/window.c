#include "backends/sampler/dense/window.h"

#include "support/error.h"

prism_status window_create(operation_window *window, uint64_t entries) {
    const size_t slots = 64 * window->basis.slot_words;
    TRY(ALLOCATE(&window->slots, slots));
    TRY(ALLOCATE(&window->order, slots));
    return ALLOCATE(&window->record, entries * window->basis.shape.form_words);
}

void window_free(operation_window *window) {
    basis_free(&window->basis);
    free(window->slots);
    free(window->order);
    free(window->record);
}

static uint64_t *waiting_symbols(const operation_window *window, uint64_t *row) {
    return row_form(&window->basis.shape, row) + window->basis.shape.branch_words;
}

/* A sum of angles is a Clifford if it is within rounding of one. */
static bool is_clifford_angle(double half_turns) {
    return fabs(2 * half_turns - round(2 * half_turns)) < 1e-15;
}

static uint32_t quarter_turns_of(double half_turns) {
    return (uint32_t)lround(2 * half_turns) % 4;
}

/* ---- Running ---- */

static void leave_window(operation_window *window, size_t place) {
    const uint32_t slot = window->order[place];
    memmove(window->order + place, window->order + place + 1,
            (--window->count - place) * sizeof *window->order);
    words_flip(window->basis.slots_in_use, slot);
    for (size_t i = 0; i < window->count; i++) {
        waiting_operation *other = waiting_at(window, i);
        if (words_bit(other->ancestors, slot)) {
            words_flip(other->ancestors, slot);
            other->ancestor_count--;
        }
    }
}

static void substitute(const row_shape *shape, uint64_t *form, size_t slot,
                       const uint64_t *outcome) {
    if (words_bit(form + shape->branch_words, slot)) {
        words_flip(form + shape->branch_words, slot);
        words_xor(form, outcome, shape->branch_words);
    }
}

static void publish_outcome(operation_window *window, size_t slot) {
    const moving_basis *basis = &window->basis;
    const row_shape shape = basis->shape;
    const uint64_t *outcome = row_form(&shape, slot_row(basis, slot));
    for (size_t r = 0; r < basis->physical_rows; r++) {
        substitute(&shape, row_form(&shape, basis_row(basis, r)), slot, outcome);
    }
    for (size_t i = 0; i < window->count; i++) {
        substitute(&shape, row_form(&shape, slot_row(basis, window->order[i])), slot, outcome);
    }
    for (size_t entry = window->slots[slot].number; entry < window->entries; entry++) {
        substitute(&shape, window->record + entry * shape.form_words, slot, outcome);
    }
}

static prism_status run_expectation(operation_window *window, uint64_t *product, size_t number) {
    const row_shape *shape = &window->basis.shape;
    TRY(basis_expect(&window->basis, product));
    memcpy(window->signs + number * shape->branch_words, row_form(shape, product),
           shape->branch_words * sizeof *product);
    return PRISM_OK;
}

prism_status window_run(operation_window *window, size_t place) {
    moving_basis *basis = &window->basis;
    const uint32_t slot = window->order[place];
    const waiting_operation *operation = &window->slots[slot];
    uint64_t *row = slot_row(basis, slot);
    leave_window(window, place);
    if (operation->kind == DENSE_EXPECT) {
        return run_expectation(window, row, operation->number);
    }
    if (operation->kind == DENSE_MEASURE) {
        TRY(basis_measure(basis, row));
        publish_outcome(window, slot);
        return PRISM_OK;
    }
    if (!is_clifford_angle(operation->half_turns)) {
        return basis_rotate(basis, row, operation->half_turns, operation->rotation);
    }
    const uint32_t turns = quarter_turns_of(operation->half_turns);
    basis_turn(basis, row, turns);
    return turns % 2 ? ARRAY_PUSH(&basis->list->clifford_rotations, operation->rotation) : PRISM_OK;
}

/* ---- Choosing ---- */

/* The measurement or expectation that the rule works towards, or NULL if none waits. */
static const waiting_operation *choose_target(const operation_window *window) {
    const waiting_operation *target = NULL;
    for (size_t i = 0; i < window->count; i++) {
        const waiting_operation *operation = waiting_at(window, i);
        if (operation->kind != DENSE_ROTATE &&
            (!target || (window->rule == ORDER_TOWARDS_NEAREST &&
                         operation->ancestor_count < target->ancestor_count))) {
            target = operation;
        }
    }
    return target;
}

static size_t choose_next(const operation_window *window) {
    const waiting_operation *target = choose_target(window);
    size_t free_rotation = NO_BIT, towards_target = NO_BIT;
    for (size_t i = 0; target && window->rule != ORDER_AS_WRITTEN && i < window->count; i++) {
        const uint32_t slot = window->order[i];
        const waiting_operation *operation = &window->slots[slot];
        if (operation->ancestor_count > 0) {
            continue;
        }
        if (operation->kind != DENSE_ROTATE) {
            return i;
        }
        if (free_rotation == NO_BIT &&
            (is_clifford_angle(operation->half_turns) ||
             !basis_would_promote(&window->basis, slot_row(&window->basis, slot)))) {
            free_rotation = i;
        }
        if (towards_target == NO_BIT && words_bit(target->ancestors, slot)) {
            towards_target = i;
        }
    }
    return free_rotation != NO_BIT ? free_rotation : towards_target != NO_BIT ? towards_target : 0;
}

/* Half of a full window goes at once, so that its layers are not cut up by what arrives. */
prism_status window_make_room(operation_window *window) {
    const size_t slots = 64 * window->basis.slot_words;
    const size_t kept = window->count == slots ? slots / 2 : slots;
    while (window->count > kept) {
        TRY(window_run(window, choose_next(window)));
    }
    return PRISM_OK;
}

void window_drop_unneeded(operation_window *window) {
    uint64_t needed[WINDOW_MAX_WORDS] = {0};
    for (size_t i = window->count; i-- > 0;) {
        const waiting_operation *operation = waiting_at(window, i);
        if (operation->kind == DENSE_ROTATE && !words_bit(needed, window->order[i])) {
            leave_window(window, i);
            continue;
        }
        for (size_t w = 0; w < WINDOW_MAX_WORDS; w++) {
            needed[w] |= operation->ancestors[w];
        }
    }
}

prism_status window_finish(operation_window *window) {
    window_drop_unneeded(window);
    while (window->count > 0) {
        TRY(window_run(window, choose_next(window)));
    }
    return PRISM_OK;
}

/* ---- Adding ---- */

static void find_ancestors(operation_window *window, uint64_t *row, waiting_operation *operation) {
    moving_basis *basis = &window->basis;
    if (window->count == 0) {
        return;
    }
    pivot_set(&basis->shape, &basis->pivot, row);
    for (size_t i = window->count; i-- > 0;) {
        const uint32_t slot = window->order[i];
        const waiting_operation *earlier = &window->slots[slot];
        if (words_bit(operation->ancestors, slot)) {
            continue;
        }
        const bool by_kind =
            operation->kind == DENSE_ROTATE
                ? words_bit(waiting_symbols(window, row), slot)
                : earlier->kind != DENSE_ROTATE &&
                      (operation->kind == DENSE_EXPECT || earlier->kind == DENSE_EXPECT);
        if (by_kind || pivot_anticommutes(&basis->shape, &basis->pivot, slot_row(basis, slot))) {
            for (size_t w = 0; w < basis->slot_words; w++) {
                operation->ancestors[w] |= earlier->ancestors[w];
            }
            words_flip(operation->ancestors, slot);
        }
    }
    operation->ancestor_count = words_count(operation->ancestors, basis->slot_words);
}

static uint32_t enter_window(operation_window *window, const uint64_t *row,
                             const waiting_operation *operation) {
    moving_basis *basis = &window->basis;
    uint32_t word = 0;
    while (basis->slots_in_use[word] == UINT64_MAX) {
        word++;
    }
    const uint32_t slot = 64 * word + lowest_bit(~basis->slots_in_use[word]);
    words_flip(basis->slots_in_use, slot);
    memcpy(slot_row(basis, slot), row, basis->shape.words * sizeof *row);
    window->slots[slot] = *operation;
    window->order[window->count++] = slot;
    return slot;
}

static bool is_followed(const operation_window *window, size_t place) {
    for (size_t later = place + 1; later < window->count; later++) {
        if (words_bit(waiting_at(window, later)->ancestors, window->order[place])) {
            return true;
        }
    }
    return false;
}

/* For normalised rows. */
static bool equal_but_for_sign(const row_shape *shape, uint64_t *a, uint64_t *b) {
    const uint64_t *form_a = row_form(shape, a), *form_b = row_form(shape, b);
    return memcmp(row_x(a), row_x(b), 2 * shape->qubit_words * sizeof *a) == 0 &&
           (form_a[0] ^ form_b[0]) <= 1 &&
           memcmp(form_a + 1, form_b + 1, (shape->form_words - 1) * sizeof *a) == 0;
}

/* Adds the angle to an earlier rotation that has the same axis and sign in every shot. */
static bool merge_rotation(operation_window *window, uint64_t *axis,
                           const waiting_operation *rotation) {
    const row_shape *shape = &window->basis.shape;
    row_normalise(shape, axis);
    for (size_t i = window->count; i-- > 0;) {
        waiting_operation *earlier = waiting_at(window, i);
        if (earlier->kind != DENSE_ROTATE || !prints_equal(earlier->noise, rotation->noise)) {
            continue;
        }
        uint64_t *row = slot_row(&window->basis, window->order[i]);
        row_normalise(shape, row);
        if (!equal_but_for_sign(shape, row, axis)) {
            continue;
        }
        if (is_followed(window, i)) {
            return false;
        }
        const bool opposed = (row_form(shape, row)[0] ^ row_form(shape, axis)[0]) & 1;
        earlier->half_turns = remainder(
            earlier->half_turns + (opposed ? -rotation->half_turns : rotation->half_turns), 2);
        if (is_clifford_angle(earlier->half_turns) && quarter_turns_of(earlier->half_turns) == 0) {
            leave_window(window, i);
        }
        return true;
    }
    return false;
}

void window_add_rotation(operation_window *window, uint64_t *axis, double half_turns,
                         uint32_t rotation, fingerprint noise) {
    waiting_operation operation = {
        .kind = DENSE_ROTATE, .rotation = rotation, .half_turns = half_turns, .noise = noise};
    if (!merge_rotation(window, axis, &operation)) {
        find_ancestors(window, axis, &operation);
        enter_window(window, axis, &operation);
    }
}

/* The part of its sign that may still wait when it runs is kept out of the operation, and joins its
 * outcome. The rest stays, so that a coin or a tie gives a real 0. */
prism_status window_add_measurement(operation_window *window, uint64_t *product) {
    moving_basis *basis = &window->basis;
    const size_t symbol_bytes = basis->slot_words * sizeof *product;
    uint64_t *symbols = waiting_symbols(window, product);
    uint64_t held[WINDOW_MAX_WORDS];
    memcpy(held, symbols, symbol_bytes);
    memset(symbols, 0, symbol_bytes);
    waiting_operation operation = {.kind = DENSE_MEASURE, .number = window->entries};
    find_ancestors(window, product, &operation);
    if (operation.ancestor_count == 0) {
        TRY(basis_measure(basis, product));
    } else {
        for (size_t w = 0; w < basis->slot_words; w++) {
            symbols[w] = held[w] & operation.ancestors[w];
            held[w] ^= symbols[w];
        }
        words_flip(held, enter_window(window, product, &operation));
        memset(row_form(&basis->shape, product), 0, basis->shape.branch_words * sizeof *product);
    }
    memcpy(symbols, held, symbol_bytes);
    return PRISM_OK;
}

prism_status window_add_expectation(operation_window *window, uint64_t *product) {
    waiting_operation operation = {.kind = DENSE_EXPECT, .number = window->expectations++};
    find_ancestors(window, product, &operation);
    if (operation.ancestor_count == 0) {
        return run_expectation(window, product, operation.number);
    }
    enter_window(window, product, &operation);
    return PRISM_OK;
}
