#include "backends/sampler/dense/basis.h"

#include "support/error.h"

/* How far back a rotation looks for one with the same Pauli. */
enum { MERGING_DISTANCE = 256 };

row_shape basis_shape(uint32_t qubits, uint64_t most_branches, size_t slot_words) {
    row_shape shape = {.qubit_words = qubits / 64 + 1, .branch_words = most_branches / 64 + 1};
    shape.form_words = shape.branch_words + slot_words;
    shape.words = 1 + 2 * shape.qubit_words + shape.form_words;
    return shape;
}

prism_status basis_create(moving_basis *basis, uint32_t qubits, row_shape shape,
                          operation_list *list) {
    *basis = (moving_basis){.shape = shape,
                            .physical_rows = 2 * (size_t)qubits,
                            .slot_words = shape.form_words - shape.branch_words,
                            .list = list};
    list->branch_words = shape.branch_words;
    TRY(ALLOCATE(&basis->rows, (basis->physical_rows + 64 * basis->slot_words) * shape.words));
    TRY(ALLOCATE(&basis->slots_in_use, basis->slot_words));
    TRY(ALLOCATE(&basis->dormant, shape.qubit_words));
    TRY(ALLOCATE(&basis->active, 64 * shape.qubit_words));
    TRY(ALLOCATE(&basis->pivot.row, shape.words));
    TRY(ALLOCATE(&basis->pivot.used_words, shape.qubit_words));
    for (size_t q = 0; q < qubits; q++) {
        words_flip(row_x(basis_row(basis, 2 * q)), q);
        words_flip(row_z(&shape, basis_row(basis, 2 * q + 1)), q);
    }
    memset(basis->dormant, UINT8_MAX, shape.qubit_words * sizeof *basis->dormant);
    return PRISM_OK;
}

void basis_free(moving_basis *basis) {
    free(basis->rows);
    free(basis->slots_in_use);
    free(basis->dormant);
    free(basis->active);
    free(basis->pivot.row);
    free(basis->pivot.used_words);
}

/* ---- Changing every row ---- */

static void make_z_of(moving_basis *basis, const uint64_t *row, size_t qubit) {
    const row_shape shape = basis->shape;
    pivot_set(&shape, &basis->pivot, row);
    for (size_t r = 0; r < basis->physical_rows; r++) {
        row_change_basis(&shape, &basis->pivot, qubit, basis_row(basis, r));
    }
    FOR_EACH_BIT (slot, basis->slots_in_use, NULL, basis->slot_words) {
        row_change_basis(&shape, &basis->pivot, qubit, slot_row(basis, slot));
    }
}

void basis_turn(moving_basis *basis, const uint64_t *axis, uint32_t quarter_turns) {
    const row_shape shape = basis->shape;
    pivot_set(&shape, &basis->pivot, axis);
    for (; quarter_turns > 0; quarter_turns--) {
        for (size_t r = 0; r < basis->physical_rows; r++) {
            row_quarter_turn(&shape, &basis->pivot, basis_row(basis, r));
        }
        FOR_EACH_BIT (slot, basis->slots_in_use, NULL, basis->slot_words) {
            row_quarter_turn(&shape, &basis->pivot, slot_row(basis, slot));
        }
    }
}

/* ---- Operations ---- */

static size_t first_dormant_x(const moving_basis *basis, uint64_t *row) {
    return words_next_bit(row_x(row), basis->dormant, basis->shape.qubit_words, 0);
}

/* Drops the Z's on dormant qubits, which are +1, and tells whether anything is left. `*top` is then
 * the bit that a measurement of it removes. */
static bool restrict_to_active(const moving_basis *basis, uint64_t *row, dense_operation *operation,
                               uint32_t *top) {
    uint64_t *z = row_z(&basis->shape, row);
    for (size_t w = 0; w < basis->shape.qubit_words; w++) {
        z[w] &= ~basis->dormant[w];
    }
    row_normalise(&basis->shape, row);
    bool any_x = false, any = false;
    for (uint32_t bit = 0; bit < basis->active_count; bit++) {
        const bool has_x = words_bit(row_x(row), basis->active[bit]);
        const bool has_z = words_bit(z, basis->active[bit]);
        operation->x |= (uint32_t)has_x << bit % 32;
        operation->z |= (uint32_t)has_z << bit % 32;
        *top = has_x || (has_z && !any_x) ? bit : *top;
        any_x |= has_x;
        any |= has_x || has_z;
    }
    return any;
}

static prism_status keep_form(const moving_basis *basis, const uint64_t *form, bool of_term) {
    operation_list *list = basis->list;
    for (size_t w = 0; w < list->branch_words; w++) {
        TRY(of_term ? ARRAY_PUSH(&list->term_forms, form[w])
                    : ARRAY_PUSH(&list->tie_forms, form[w]));
    }
    return PRISM_OK;
}

static dense_operation *earlier_twin(const operation_list *list, dense_operation rotation) {
    const size_t count = list->operations.count;
    for (size_t back = 1; back <= count && back <= MERGING_DISTANCE; back++) {
        dense_operation *other = &list->operations.items[count - back];
        if (other->kind == DENSE_MEASURE || other->kind == DENSE_EXPECT ||
            parity((other->x & rotation.z) ^ (other->z & rotation.x))) {
            break;
        }
        if (other->x == rotation.x && other->z == rotation.z) {
            return other;
        }
    }
    return NULL;
}

prism_status basis_rotate(moving_basis *basis, uint64_t *axis, double half_turns,
                          uint32_t rotation) {
    operation_list *list = basis->list;
    const size_t qubit = first_dormant_x(basis, axis);
    if (qubit != NO_BIT) {
        /* The new Z takes the axis with its sign, so this term has none. */
        make_z_of(basis, axis, qubit);
        row_change_basis(&basis->shape, &basis->pivot, qubit, axis);
        words_flip(basis->dormant, qubit);
        basis->active[basis->active_count++] = (uint32_t)qubit;
        if (basis->active_count > list->peak_active) {
            list->peak_active = basis->active_count;
        }
        TRY(ARRAY_PUSH(&list->operations, (dense_operation){.kind = DENSE_PROMOTE}));
    }
    dense_operation operation = {.kind = DENSE_ROTATE};
    uint32_t top = 0;
    if (!restrict_to_active(basis, axis, &operation, &top)) {
        return PRISM_OK;
    }
    dense_operation *twin = earlier_twin(list, operation);
    const angle_term term = {half_turns, rotation, twin ? twin->first_term : 0, qubit != NO_BIT};
    TRY(ARRAY_PUSH(&list->terms, term));
    TRY(keep_form(basis, row_form(&basis->shape, axis), true));
    (twin ? twin : &operation)->first_term = (uint32_t)list->terms.count;
    return twin ? PRISM_OK : ARRAY_PUSH(&list->operations, operation);
}

prism_status basis_measure(moving_basis *basis, uint64_t *product) {
    operation_list *list = basis->list;
    uint64_t *form = row_form(&basis->shape, product);
    const size_t form_bytes = list->branch_words * sizeof *form;
    const size_t coin = first_dormant_x(basis, product);
    if (coin != NO_BIT) { /* it gives 0 here, and the sweep's fair bits make it random */
        make_z_of(basis, product, coin);
        memset(form, 0, form_bytes);
        return PRISM_OK;
    }
    dense_operation operation = {.kind = DENSE_MEASURE};
    uint32_t top = 0;
    if (!restrict_to_active(basis, product, &operation, &top)) {
        return PRISM_OK;
    }
    TRY(ARRAY_PUSH(&list->operations, operation));
    TRY(keep_form(basis, form, false));
    /* The branch is the outcome of the unsigned Pauli, so that no sign reaches the amplitudes. */
    const uint32_t qubit = basis->active[top];
    memset(form, 0, form_bytes);
    words_flip(form, 1 + list->branches);
    make_z_of(basis, product, qubit);
    words_xor(form, list->tie_forms.items + list->branches++ * list->branch_words,
              list->branch_words);
    words_flip(basis->dormant, qubit);
    memmove(basis->active + top, basis->active + top + 1,
            (--basis->active_count - top) * sizeof *basis->active);
    return PRISM_OK;
}

prism_status basis_expect(moving_basis *basis, uint64_t *product) {
    operation_list *list = basis->list;
    expectation_source source = {.factor = 0, .value = NO_DENSE_VALUE};
    dense_operation operation = {.kind = DENSE_EXPECT};
    uint32_t top = 0;
    if (!basis_would_promote(basis, product)) {
        source.factor = 1;
        if (restrict_to_active(basis, product, &operation, &top)) {
            source.value = list->values++;
            TRY(ARRAY_PUSH(&list->operations, operation));
        }
    }
    return ARRAY_PUSH(&list->expectations, source);
}
