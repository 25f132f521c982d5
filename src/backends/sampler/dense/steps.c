#include "backends/sampler/dense/steps.h"

#include "support/error.h"

/* What starting a step costs, in complex products. */
static const double STEP_WORK = 16;

typedef struct step_builder {
    const operation_list *list;
    step_list *out;
    uint32_t stored_bits,
        bits;         /* qubits in memory, and with the promotions that no step has made */
    bool stored_high; /* the amplitudes lie at the end of their memory, not the start */
    ARRAY_OF(uint32_t) diagonals; /* rotations that wait for a step */
    size_t diagonals_taken;
} step_builder;

/* Until the size of the memory is known, a place at its end is this plus the distance to the end.
 */
static const uint64_t FROM_END = (uint64_t)1 << 63;

static uint64_t stored_place(const step_builder *builder) {
    return builder->stored_high ? FROM_END + bit_mask(builder->stored_bits) : 0;
}

/* A table should be smaller than the state that it serves. */
static uint32_t widest_table(uint32_t bits) {
    return bits < 4 ? 3 : bits - 1 < TABLE_MAX_BITS ? bits - 1 : TABLE_MAX_BITS;
}

/* The Paulis that link a step's amplitudes: `count` operations in a row. */
typedef struct pauli_run {
    const dense_operation *first;
    uint32_t count;
    uint32_t pivots; /* bits of an index that tell an item's members apart */
} pauli_run;

/* Takes rotations for as long as each links new amplitudes. */
static pauli_run longest_run(const step_builder *builder, const dense_operation *first,
                             uint32_t most) {
    const operation_list *list = builder->list;
    pauli_run run = {first, 1, 1U << highest_bit(first->x ? first->x : first->z)};
    uint32_t echelon[STEP_MAX_TURNS] = {first->x};
    for (; run.count < most && first + run.count < list->operations.items + list->operations.count;
         run.count++) {
        uint32_t x = first[run.count].kind == DENSE_ROTATE ? first[run.count].x : 0;
        for (uint32_t i = 0; i < run.count; i++) {
            x ^= bit_at(x, highest_bit(echelon[i])) ? echelon[i] : 0;
        }
        if (x == 0) {
            break;
        }
        echelon[run.count] = x;
        run.pivots |= 1U << highest_bit(x);
    }
    return run;
}

static item_word word_of_index(const step_builder *builder, const dense_step *step, pauli_run run,
                               uint32_t index) {
    item_word word = index;
    for (uint32_t j = 0; j < run.count; j++) {
        word |= (uint64_t)(run.first[j].x && parity(index & run.first[j].z)) << (63 - j);
    }
    for (uint32_t r = 0; r < step->diagonals; r++) {
        const uint32_t operation = builder->out->rotations.items[step->first_rotation + r];
        const uint64_t bit = parity(index & builder->list->operations.items[operation].z);
        word |= bit << (32 + TABLE_MAX_BITS * (r / step->table_bits) + r % step->table_bits);
    }
    return word;
}

/* Items count through the indices that have no pivot, unless a diagonal Pauli needs one to keep a's
 * parity even. */
static prism_status add_items(step_builder *builder, dense_step *step, pauli_run run) {
    const uint32_t even_bits = run.count && !run.first->x ? run.first->z : 0;
    for (uint32_t j = 0; j < run.count; j++) {
        const uint32_t ys = count_bits(run.first[j].x & run.first[j].z);
        step->origin |= (uint64_t)(ys / 2 % 2) << (63 - j);
        step->imaginary |= ys % 2 << j;
        step->partners[j] =
            word_of_index(builder, step, run, even_bits ? run.pivots : run.first[j].x);
    }
    step->item_bits = (uint8_t)(builder->bits - run.count);
    step->first_prefix = (uint32_t)builder->out->prefixes.count;
    uint64_t free_bits = low_mask(builder->bits) & ~(uint64_t)run.pivots;
    item_word prefix = 0;
    for (uint32_t j = 0; j <= step->item_bits + 1U; j++) {
        TRY(ARRAY_PUSH(&builder->out->prefixes, prefix));
        const uint32_t index = free_bits ? 1U << pop_bit(&free_bits) : 0;
        prefix ^= word_of_index(builder, step, run, index | (index & even_bits ? run.pivots : 0));
    }
    return PRISM_OK;
}

static void place_amplitudes(step_builder *builder, dense_step *step) {
    const uint32_t written_bits =
        builder->bits - (step->kind == STEP_MEASURE || step->kind == STEP_SELECT);
    const bool in_place = builder->stored_bits == builder->bits && written_bits == builder->bits;
    const uint64_t cells = bit_mask(builder->stored_bits) + (in_place ? 0 : bit_mask(written_bits));
    if (cells > builder->out->amplitude_cells) {
        builder->out->amplitude_cells = cells;
    }
    step->source_mask = (uint32_t)low_mask(builder->stored_bits);
    step->from = stored_place(builder);
    builder->stored_high ^= !in_place;
    builder->stored_bits = builder->bits = written_bits;
    step->to = stored_place(builder);
}

/* The step takes the next `diagonals` of the rotations that wait. */
static prism_status add_step(step_builder *builder, dense_step step, uint32_t diagonals,
                             pauli_run run) {
    step_list *out = builder->out;
    const uint32_t widest = widest_table(builder->bits);
    step.tables = (uint8_t)((diagonals + widest - 1) / widest);
    step.table_bits = (uint8_t)(diagonals ? (diagonals + step.tables - 1) / step.tables : 0);
    step.first_rotation = (uint32_t)out->rotations.count;
    step.diagonals = diagonals;
    step.rotations = diagonals + (step.kind == STEP_ROTATE ? run.count : 0);
    for (uint32_t r = 0; r < step.rotations; r++) {
        TRY(ARRAY_PUSH(&out->rotations,
                       r < diagonals ? builder->diagonals.items[builder->diagonals_taken++]
                                     : (uint32_t)(run.first - builder->list->operations.items) + r -
                                           diagonals));
    }
    const uint32_t table_cells = (uint32_t)step.tables << step.table_bits;
    const double size = ldexp(1, (int)builder->bits);
    const double passes =
        step.kind == STEP_MEASURE || step.kind == STEP_SELECT ? 2 : 1 + run.count / 2.0;
    out->table_cells = table_cells > out->table_cells ? table_cells : out->table_cells;
    out->most_rotations =
        step.rotations > out->most_rotations ? step.rotations : out->most_rotations;
    out->visits += size;
    out->work += STEP_WORK + table_cells + passes * size * (1 + step.tables);
    TRY(add_items(builder, &step, run));
    place_amplitudes(builder, &step);
    return ARRAY_PUSH(&out->steps, step);
}

/* A step on pairs has at most one table, as a measurement goes through it twice. */
static prism_status add_pair_step(step_builder *builder, const dense_operation *operation,
                                  uint32_t number, uint32_t *used) {
    const uint32_t widest = widest_table(builder->bits);
    const bool expects = operation->kind == DENSE_EXPECT;
    size_t left = builder->diagonals.count;
    while (left > widest || (expects && (left > 0 || builder->stored_bits < builder->bits))) {
        const size_t most = (size_t)STEP_MAX_TABLES * widest, taken = left < most ? left : most;
        TRY(add_step(builder, (dense_step){.kind = STEP_PHASES}, (uint32_t)taken, (pauli_run){0}));
        left -= taken;
    }
    const step_kind kind = operation->kind == DENSE_ROTATE ? STEP_ROTATE
                           : expects ? (operation->x ? STEP_EXPECT : STEP_EXPECT_SELECTED)
                                     : (operation->x ? STEP_MEASURE : STEP_SELECT);
    const pauli_run run =
        longest_run(builder, operation, kind == STEP_ROTATE && left == 0 ? STEP_MAX_TURNS : 1);
    *used = run.count;
    TRY(add_step(builder, (dense_step){.kind = (uint8_t)kind, .number = number}, (uint32_t)left,
                 run));
    builder->diagonals.count = builder->diagonals_taken = 0;
    return PRISM_OK;
}

static prism_status add_operations(step_builder *builder) {
    const operation_list *list = builder->list;
    uint32_t branches = 0, values = 0;
    for (uint32_t i = 0, used = 0; branches < list->branches || values < list->values; i += used) {
        used = 1;
        const dense_operation *operation = &list->operations.items[i];
        if (operation->kind == DENSE_PROMOTE) {
            builder->bits++;
        } else if (operation->kind == DENSE_ROTATE) {
            TRY(operation->x ? add_pair_step(builder, operation, 0, &used)
                             : ARRAY_PUSH(&builder->diagonals, i));
        } else {
            TRY(add_pair_step(builder, operation,
                              operation->kind == DENSE_MEASURE ? branches++ : values++, &used));
        }
    }
    return PRISM_OK;
}

static uint64_t settled_place(const step_list *steps, uint64_t place) {
    return place < FROM_END ? place : steps->amplitude_cells - (place - FROM_END);
}

prism_status steps_from_operations(const operation_list *list, step_list *steps) {
    step_builder builder = {.list = list, .out = steps};
    steps->amplitude_cells = 1;
    const prism_status status = add_operations(&builder);
    free(builder.diagonals.items);
    /* So that amplitudes at the end are aligned for vectors too. */
    steps->amplitude_cells = (steps->amplitude_cells + 7) / 8 * 8;
    for (size_t s = 0; s < steps->steps.count; s++) {
        dense_step *step = &steps->steps.items[s];
        step->from = settled_place(steps, step->from);
        step->to = settled_place(steps, step->to);
    }
    return status;
}

void step_list_free(step_list *steps) {
    free(steps->steps.items);
    free(steps->prefixes.items);
    free(steps->rotations.items);
    *steps = (step_list){0};
}
