#include "backends/sampler/dense/forward.h"

#include "backends/sampler/dense/deferral.h"
#include "backends/sampler/reference.h"
#include "circuit/clifford_form.h"
#include "circuit/cursor.h"
#include "support/error.h"

static const double MOST_PLANNING_BYTES = 0x1p32;
/* A pass that is too wide goes on only to name its peak, and only while that is quick. */
enum { MOST_HOPELESS_OPERATIONS = 1 << 11 };

typedef struct forward_walk {
    const forward_task *task;
    operation_window window;
    row_shape shape;
    uint64_t *scratch; /* two rows */
    uint32_t rotations;
    bool defers, gave_up;
} forward_walk;

/* ---- Rows of the physical qubits ---- */

/* Its X; its Z follows. */
static uint64_t *rows_of(const forward_walk *walk, uint32_t qubit) {
    return basis_row(&walk->window.basis, 2 * (size_t)walk->task->swept->rank_of[qubit]);
}

static void multiply_by_pauli(const row_shape *shape, uint64_t *product, const uint64_t *qubit,
                              uint32_t pauli) {
    product[0] += pauli_phase(pauli);
    if (pauli & PAULI_X_BIT) {
        row_multiply(shape, product, qubit);
    }
    if (pauli & PAULI_Z_BIT) {
        row_multiply(shape, product, qubit + shape->words);
    }
}

static uint64_t *product_row(const forward_walk *walk, const prism_pauli_term *terms,
                             size_t count) {
    memset(walk->scratch, 0, walk->shape.words * sizeof *walk->scratch);
    for (size_t i = 0; i < count; i++) {
        multiply_by_pauli(&walk->shape, walk->scratch, rows_of(walk, terms[i].qubit),
                          terms[i].pauli);
    }
    return walk->scratch;
}

/* The new row of a Pauli is the old row of the one that the gate turns into it. */
static void apply_clifford(const forward_walk *walk, uint64_t *qubit, clifford_code code) {
    const size_t words = walk->shape.words;
    if (code == CLIFFORD_IDENTITY) {
        return;
    }
    memset(walk->scratch, 0, 2 * words * sizeof *qubit);
    for (uint32_t pauli = 1; pauli <= PAULI_BITS; pauli++) {
        const uint32_t image = clifford_image(code, pauli);
        if ((image & PAULI_BITS) != PAULI_BITS) {
            multiply_by_pauli(&walk->shape, walk->scratch + (image & PAULI_Z_BIT ? words : 0),
                              qubit, pauli | (image & PAULI_MINUS));
        }
    }
    memcpy(qubit, walk->scratch, 2 * words * sizeof *qubit);
}

static void apply_pair(const forward_walk *walk, const clifford_form *form, uint64_t *a,
                       uint64_t *b) {
    const size_t words = walk->shape.words;
    apply_clifford(walk, a, form->before[0]);
    apply_clifford(walk, b, form->before[1]);
    if (form->cx) {
        row_multiply(&walk->shape, a, b);
        row_multiply(&walk->shape, b + words, a + words);
    }
    if (form->swap) {
        memcpy(walk->scratch, a, 2 * words * sizeof *a);
        memcpy(a, b, 2 * words * sizeof *a);
        memcpy(b, walk->scratch, 2 * words * sizeof *a);
    }
    apply_clifford(walk, a, form->after[0]);
    apply_clifford(walk, b, form->after[1]);
}

static void apply_gates(const forward_walk *walk, const instruction *step) {
    const prism_circuit *circuit = walk->task->circuit;
    const uint32_t *targets = instruction_targets(circuit, step);
    clifford_form form;
    /* The sweep has refused any other gate. */
    (void)clifford_form_of_gate(step->gate, instruction_arguments(circuit, step), &form);
    for (uint32_t i = 0; i < step->num_targets; i += form.num_qubits) {
        if (form.num_qubits == 1) {
            apply_clifford(walk, rows_of(walk, targets[i]), form.before[0]);
        } else {
            apply_pair(walk, &form, rows_of(walk, targets[i]), rows_of(walk, targets[i + 1]));
        }
    }
}

/* The X, for `which` 0, or the Z of the term's qubit, if that anticommutes with the term. */
static uint64_t *row_against(const forward_walk *walk, prism_pauli_term term, size_t which) {
    return term.pauli & (which ? PAULI_X_BIT : PAULI_Z_BIT)
               ? rows_of(walk, term.qubit) + which * walk->shape.words
               : NULL;
}

static void apply_pauli_if(const forward_walk *walk, prism_pauli_term term, const uint64_t *form) {
    for (size_t which = 0; which < 2; which++) {
        uint64_t *row = row_against(walk, term, which);
        if (row && walk->defers) {
            deferral_negate_if(&walk->window, row, form);
        } else if (row) {
            words_xor(row_form(&walk->shape, row), form, walk->shape.form_words);
        }
    }
}

static void apply_product_phase(const forward_walk *walk, const instruction *step) {
    const prism_pauli_term *terms = instruction_terms(walk->task->circuit, step);
    uint64_t *product = product_row(walk, terms, step->num_targets);
    product[0] += step->inverted ? 1 : 3;
    for (size_t i = 0; i < 2 * (size_t)step->num_targets; i++) {
        uint64_t *row = row_against(walk, terms[i / 2], i % 2);
        if (row) {
            row_multiply(&walk->shape, row, product);
        }
    }
}

/* ---- Operations ---- */

static uint64_t *record_entry(const forward_walk *walk, size_t entry) {
    return walk->window.record + entry * walk->shape.form_words;
}

/* A walk that cannot defer all ends after the instruction at hand, which it finishes plainly. */
static prism_status make_room(forward_walk *walk) {
    if (walk->defers && !deferral_has_room(&walk->window)) {
        walk->defers = false;
        walk->gave_up = true;
    }
    return window_make_room(&walk->window);
}

static prism_status measure(forward_walk *walk, const instruction *step,
                            const prism_pauli_term *terms, size_t count) {
    TRY(make_room(walk));
    uint64_t *product = product_row(walk, terms, count);
    TRY((walk->defers ? deferral_add_measurement : window_add_measurement)(&walk->window, product));
    const uint64_t *outcome = row_form(&walk->shape, product);
    if (step->op != OP_RESET) {
        uint64_t *entry = record_entry(walk, walk->window.entries++);
        memcpy(entry, outcome, walk->shape.form_words * sizeof *entry);
        entry[0] ^= step->inverted;
    }
    if (step->op == OP_RESET || step->op == OP_RECORD_RESET) {
        const prism_pauli flip = terms->pauli == PRISM_PAULI_Z ? PRISM_PAULI_X : PRISM_PAULI_Z;
        apply_pauli_if(walk, (prism_pauli_term){terms->qubit, flip}, outcome);
    }
    return PRISM_OK;
}

static prism_status rotate(forward_walk *walk, const instruction *step) {
    const forward_task *task = walk->task;
    const uint32_t number = walk->rotations++;
    if (task->swept->rotations[number].live) {
        TRY(make_room(walk));
        window_add_rotation(
            &walk->window,
            product_row(walk, instruction_terms(task->circuit, step), step->num_targets),
            instruction_arguments(task->circuit, step)[0], number, task->noise[number]);
    }
    return PRISM_OK;
}

static prism_status expect(forward_walk *walk, const instruction *step) {
    TRY(make_room(walk));
    uint64_t *product =
        product_row(walk, instruction_terms(walk->task->circuit, step), step->num_targets);
    row_form(&walk->shape, product)[0] ^= step->inverted;
    return window_add_expectation(&walk->window, product);
}

static prism_status run_instruction(forward_walk *walk, const instruction *step) {
    const prism_circuit *circuit = walk->task->circuit;
    const uint32_t *targets =
        opcode_has_terms(step->op) ? NULL : instruction_targets(circuit, step);
    switch ((opcode)step->op) {
    case OP_GATE:
        apply_gates(walk, step);
        return PRISM_OK;
    case OP_PRODUCT_PHASE:
        apply_product_phase(walk, step);
        return PRISM_OK;
    case OP_FEEDBACK:
        for (uint32_t i = 0; targets && i < step->num_targets; i += 2) {
            apply_pauli_if(walk, (prism_pauli_term){targets[i + 1], step->pauli},
                           record_entry(walk, walk->window.entries - targets[i]));
        }
        return PRISM_OK;
    case OP_RESET:
    case OP_RECORD:
    case OP_RECORD_RESET:
        for (uint32_t i = 0; targets && i < step->num_targets; i++) {
            TRY(measure(walk, step, &(prism_pauli_term){targets[i], step->pauli}, 1));
        }
        return PRISM_OK;
    case OP_RECORD_PRODUCT:
        return measure(walk, step, instruction_terms(circuit, step), step->num_targets);
    case OP_ROTATION:
        return rotate(walk, step);
    case OP_EXPECTATION:
        return expect(walk, step);
    case OP_NOISE: /* heralds are 0 */
        walk->window.entries += instruction_totals(step).measurements;
        return PRISM_OK;
    case OP_OBSERVABLE_PAULI:
        return walk->task->record == PRISM_SAMPLE_MEASUREMENTS || step->num_targets == 0
                   ? PRISM_OK
                   : FAIL(PRISM_ERROR_UNSUPPORTED,
                          "%s:%u: observable %u includes a Pauli target, which has no value in a "
                          "circuit with rotations or EXP_VAL; measure it with MPP",
                          instruction_source(circuit, step), step->line, step->observable);
    case OP_SWEEP: /* the sweep has dealt with these, or refused them */
    case OP_ERROR:
    case OP_ELSE_ERROR:
    case OP_MEASURE:
    case OP_IF:
    case OP_ASSIGN:
    case OP_JUMP:
    case OP_REPEAT:
    case OP_DETECTOR: /* these wait for the whole record */
    case OP_OBSERVABLE:
        break;
    }
    return PRISM_OK;
}

/* ---- The whole circuit ---- */

static void collect_outputs(const forward_walk *walk, uint64_t *forms) {
    const prism_circuit *circuit = walk->task->circuit;
    const size_t words = walk->shape.branch_words;
    const prism_record_kind record = walk->task->record;
    circuit_cursor cursor;
    cursor_start(&cursor, circuit);
    size_t entries = 0, detectors = 0;
    for (const instruction *step;
         record != PRISM_SAMPLE_MEASUREMENTS && (step = cursor_next(&cursor));) {
        entries += instruction_totals(step).measurements;
        if (step->op != OP_DETECTOR && step->op != OP_OBSERVABLE) {
            continue;
        }
        const size_t output =
            step->op == OP_DETECTOR ? detectors++ : circuit->totals.detectors + step->observable;
        for (uint32_t i = 0; i < step->num_targets; i++) {
            words_xor(forms + output * words,
                      record_entry(walk, entries - instruction_targets(circuit, step)[i]), words);
        }
    }
    const size_t first = record_length(circuit, record) - circuit->totals.measurements;
    for (size_t i = 0; record != PRISM_SAMPLE_DETECTORS && i < circuit->totals.measurements; i++) {
        words_xor(forms + (first + i) * words, record_entry(walk, i), words);
    }
}

static prism_status choose_shape(forward_walk *walk, uint64_t outputs) {
    const circuit_totals *totals = &walk->task->circuit->totals;
    const uint32_t qubits = walk->task->swept->qubits;
    const uint64_t collapses = totals->measurements + totals->resets;
    const uint64_t slot_words = (collapses + totals->rotations + totals->expectations) / 64 + 1;
    const uint32_t spares = collapses < MOST_DEFERRED ? (uint32_t)collapses : MOST_DEFERRED;
    uint64_t live = 0;
    for (uint64_t i = 0; i < totals->rotations; i++) {
        live += walk->task->swept->rotations[i].live;
    }
    const row_shape shape = walk->shape =
        basis_shape(qubits + (walk->defers ? spares : 0), live < collapses ? live : collapses,
                    slot_words < WINDOW_MAX_WORDS ? slot_words : WINDOW_MAX_WORDS);
    const double bytes =
        sizeof(uint64_t) * (2.0 * qubits * (double)shape.words +
                            (double)totals->measurements * (double)shape.form_words +
                            (double)(outputs + 2 * live) * (double)shape.branch_words);
    if (bytes > MOST_PLANNING_BYTES) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "%s: planning %u qubits, %.3g measurements and %.3g rotations would take %s, "
                    "and the limit is 4 GiB",
                    walk->task->circuit->sources.items[0], qubits, (double)totals->measurements,
                    (double)live, bytes_as_text(bytes).text);
    }
    return PRISM_OK;
}

static prism_status walk_circuit(forward_walk *walk, operation_list *list) {
    const prism_circuit *circuit = walk->task->circuit;
    const uint64_t outputs = record_length(circuit, walk->task->record);
    TRY(choose_shape(walk, outputs + circuit->totals.expectations));
    const size_t words = walk->shape.branch_words;
    TRY(ALLOCATE(&walk->scratch, 2 * walk->shape.words));
    TRY(ALLOCATE(&list->output_forms, (outputs + circuit->totals.expectations + 1) * words));
    walk->window.signs = list->output_forms + outputs * words;
    TRY(basis_create(&walk->window.basis, walk->task->swept->qubits, walk->shape, list));
    TRY(window_create(&walk->window, circuit->totals.measurements));

    circuit_cursor cursor;
    cursor_start(&cursor, circuit);
    for (const instruction *step; !walk->gave_up && (step = cursor_next(&cursor));) {
        TRY(run_instruction(walk, step));
        if (list->peak_active > DENSE_MAX_QUBITS &&
            list->operations.count > MOST_HOPELESS_OPERATIONS) {
            list->cut_short = true;
            return PRISM_OK;
        }
    }
    if (walk->gave_up) {
        list->peak_active = UINT32_MAX;
        return PRISM_OK;
    }
    TRY(walk->defers ? deferral_finish(&walk->window, rule_beam_width(walk->window.rule))
                     : window_finish(&walk->window));
    collect_outputs(walk, list->output_forms);
    return PRISM_OK;
}

prism_status forward_pass(const forward_task *task, ordering_rule rule, operation_list *list) {
    forward_walk walk = {.task = task, .window.rule = rule, .defers = rule >= ORDER_DEFERRED};
    const prism_status status = walk_circuit(&walk, list);
    window_free(&walk.window);
    free(walk.scratch);
    return status;
}
