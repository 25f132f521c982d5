#include "circuit/lowering.h"

#include "circuit/classical.h"
#include "circuit/clifford_form.h"
#include "circuit/gate_rotations.h"
#include "circuit/source.h"

/* Which bits of a classical register have been written so far. The others are 0. */
typedef struct written_bits {
    uint32_t count, latest;
} written_bits;

typedef struct lowering {
    const prism_circuit *from;
    prism_circuit *to;
    uint32_t *last_entries;
    written_bits *written; /* for each classical register */
    uint64_t *known;       /* the bits that hold no measurement */
    uint64_t *scratch;
} lowering;

/* An instruction from the same place in the text as `step`. */
static instruction derived(const instruction *step, opcode op, uint32_t num_targets) {
    return (instruction){
        .op = (uint8_t)op, .source = step->source, .line = step->line, .num_targets = num_targets};
}

/* ---- Gates ---- */

static prism_status append_gate(lowering *work, const instruction *step, gate_id gate,
                                const uint32_t *qubits) {
    instruction lowered = derived(step, OP_GATE, gate_num_qubits(gate));
    lowered.gate = (uint8_t)gate;
    return circuit_append(work->to, lowered, qubits, NULL);
}

/* Stim has a gate for each of the 24 codes. */
static prism_status append_clifford(lowering *work, const instruction *step, clifford_code code,
                                    const uint32_t *qubit) {
    for (prism_clifford gate = 0; code != CLIFFORD_IDENTITY && gate < PRISM_CLIFFORD_COUNT;
         gate++) {
        const clifford_form *form = clifford_form_of(gate);
        if (form->num_qubits == 1 && form->before[0] == code) {
            return append_gate(work, step, clifford_gates[gate].gate, qubit);
        }
    }
    return PRISM_OK;
}

static prism_status append_form(lowering *work, const instruction *step,
                                const clifford_form *form) {
    const uint32_t *qubits = instruction_targets(work->from, step);
    TRY(append_clifford(work, step, form->before[0], qubits));
    if (form->num_qubits == 1) {
        return PRISM_OK;
    }
    TRY(append_clifford(work, step, form->before[1], qubits + 1));
    if (form->cx) {
        TRY(append_gate(work, step, GATE_CX, qubits));
    }
    if (form->swap) {
        TRY(append_gate(work, step, GATE_SWAP, qubits));
    }
    TRY(append_clifford(work, step, form->after[0], qubits));
    return append_clifford(work, step, form->after[1], qubits + 1);
}

static prism_status lower_gate(lowering *work, const instruction *step) {
    clifford_form form;
    if (!clifford_form_of_gate(step->gate, instruction_arguments(work->from, step), &form)) {
        return gate_append_as_rotations(work->to, work->from, step);
    }
    return step->num_arguments > 0
               ? append_form(work, step, &form)
               : append_gate(work, step, step->gate, instruction_targets(work->from, step));
}

/* ---- Measurements and resets ---- */

static size_t register_of(const prism_circuit *circuit, uint32_t clbit) {
    const prism_register *registers = circuit->classical_registers.items;
    size_t low = 0, high = circuit->classical_registers.count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        *(registers[middle].first <= clbit ? &low : &high) = middle;
    }
    return low;
}

static prism_status lower_collapse(lowering *work, const instruction *step) {
    const uint32_t *targets = instruction_targets(work->from, step);
    if (step->op == OP_MEASURE) {
        const uint32_t clbit = targets[1];
        if (clbit < work->from->num_clbits) {
            written_bits *written = &work->written[register_of(work->from, clbit)];
            written->count += work->last_entries[clbit] == LOWERING_NEVER_WRITTEN;
            written->latest = clbit;
        }
        work->last_entries[clbit] = (uint32_t)work->to->totals.measurements;
    }
    instruction lowered = derived(step, step->op == OP_MEASURE ? OP_RECORD : OP_RESET, 1);
    lowered.pauli = PRISM_PAULI_Z;
    return circuit_append(work->to, lowered, targets, NULL);
}

/* ---- Conditions ---- */

/* False unless the instruction is a Pauli gate, up to a phase. */
static bool find_pauli(const prism_circuit *circuit, const instruction *step, uint8_t *pauli) {
    clifford_form form;
    if (step->op != OP_GATE ||
        !clifford_form_of_gate(step->gate, instruction_arguments(circuit, step), &form)) {
        return false;
    }
    *pauli = PRISM_PAULI_I;
    while (*pauli <= PAULI_BITS && form.before[0] != clifford_of_pauli(*pauli)) {
        ++*pauli;
    }
    return form.num_qubits == 1 && *pauli <= PAULI_BITS;
}

static prism_status refuse_condition(const lowering *work, const instruction *step,
                                     const char *cause) {
    return FAIL(PRISM_ERROR_UNSUPPORTED,
                "%s:%u: the sampler takes an 'if' only on one measured bit or a parity, and for "
                "Pauli gates, but "
                "this one %s; other backends take any 'if'",
                instruction_source(work->from, step), step->line, cause);
}

/* The parity of some measured bits, XOR a constant. */
enum { MAX_PARITY_BITS = 12 };
typedef struct bit_parity {
    uint32_t clbits[MAX_PARITY_BITS], count;
    bool inverted;
} bit_parity;

/* Applies the instructions from `first` to `end` where the parity is 1. */
static prism_status append_feedback(lowering *work, const instruction *test,
                                    const bit_parity *where, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const instruction *step = &work->from->instructions.items[i];
        instruction lowered = derived(step, OP_FEEDBACK, 2);
        if (!find_pauli(work->from, step, &lowered.pauli)) {
            return refuse_condition(work, test, "guards something else");
        }
        if (lowered.pauli == PRISM_PAULI_I) {
            continue;
        }
        TRY(where->inverted ? lower_gate(work, step) : PRISM_OK);
        for (uint32_t j = 0; j < where->count; j++) {
            const uint32_t lookback =
                (uint32_t)work->to->totals.measurements - work->last_entries[where->clbits[j]];
            if (lookback >= CIRCUIT_MAX_CLBITS) {
                return refuse_condition(work, test, "looks back over 2^24 measurements or more");
            }
            if (lookback > work->to->max_lookback) {
                work->to->max_lookback = lookback;
            }
            const uint32_t pair[2] = {lookback, instruction_targets(work->from, step)[0]};
            TRY(circuit_append(work->to, lowered, pair, NULL));
        }
    }
    return PRISM_OK;
}

/* Whether the condition's number has a 1 only where the register has been written. */
static bool can_hold(const lowering *work, const circuit_condition *condition) {
    for (uint32_t word = 0; word < condition->num_words; word++) {
        for (uint64_t ones = work->from->words.items[condition->first_word + word]; ones;
             ones &= ones - 1) {
            const uint32_t bit = 64 * word + lowest_bit(ones);
            if (bit >= condition->num_clbits ||
                work->last_entries[condition->first_clbit + bit] == LOWERING_NEVER_WRITTEN) {
                return false;
            }
        }
    }
    return true;
}

/* Adds the length of the block to `*next`, unless that always runs. */
static prism_status lower_if(lowering *work, const instruction *step, size_t *next) {
    const circuit_block *block = instruction_block(work->from, step);
    const circuit_condition *condition = &block->condition;
    const written_bits written = work->written[register_of(work->from, condition->first_clbit)];
    const bool may_run = block->length > 0 && can_hold(work, condition);
    if (may_run && (written.count == 0 || condition->num_clbits == 0)) {
        return PRISM_OK;
    }
    *next += block->length;
    if (!may_run) {
        return PRISM_OK;
    }
    const bit_parity where = {{written.latest}, 1, condition->num_words == 0};
    return written.count == 1 ? append_feedback(work, step, &where, *next - block->length, *next)
                              : refuse_condition(work, step, "compares several measured bits");
}

/* ---- Expressions and jumps ---- */

static void set_known(lowering *work, uint32_t clbit, bool value) {
    uint64_t *word = &work->known[clbit / 64];
    *word = (*word & ~(UINT64_C(1) << clbit % 64)) | (uint64_t)value << clbit % 64;
}

static bool add_once(bit_parity *read, uint32_t clbit) {
    for (uint32_t i = 0; i < read->count; i++) {
        if (read->clbits[i] == clbit) {
            return true;
        }
    }
    if (read->count == MAX_PARITY_BITS) {
        return false;
    }
    read->clbits[read->count++] = clbit;
    return true;
}

/* False if the expression reads too many of them. */
static bool find_measured_bits(const lowering *work, const instruction *step, bit_parity *read) {
    const classical_expression *expression = &instruction_block(work->from, step)->expression;
    for (uint32_t i = 0; i < expression->num_terms; i++) {
        const classical_term *term = &work->from->classical_terms.items[expression->first_term + i];
        for (uint32_t j = 0; term->op == CLASSICAL_BITS && j < term->count; j++) {
            if (work->last_entries[term->first + j] != LOWERING_NEVER_WRITTEN &&
                !add_once(read, term->first + j)) {
                return false;
            }
        }
    }
    return true;
}

/* Tries every value of the measured bits: those with one 1 give the parity, and the rest check it.
 */
static prism_status find_parity(lowering *work, const instruction *test, bit_parity *found) {
    bit_parity read = {.count = 0};
    if (!find_measured_bits(work, test, &read)) {
        return refuse_condition(work, test, "reads more than 12 measured bits");
    }
    uint32_t mask = 0;
    for (uint32_t values = 0; values < 1U << read.count; values++) {
        for (uint32_t j = 0; j < read.count; j++) {
            set_known(work, read.clbits[j], values >> j & 1);
        }
        bool holds = false;
        TRY(classical_test(work->from, test, work->known, work->scratch, &holds));
        if (values == 0) {
            found->inverted = holds;
        } else if (holds != (found->inverted ^ __builtin_parity(values & mask))) {
            if (values & (values - 1)) {
                return refuse_condition(work, test, "compares several measured bits");
            }
            mask |= values;
            found->clbits[found->count++] = read.clbits[lowest_bit(values)];
        }
    }
    return PRISM_OK;
}

static prism_status refuse_statement(const lowering *work, const instruction *step,
                                     const char *what) {
    return FAIL(PRISM_ERROR_UNSUPPORTED,
                "%s:%u: the sampler cannot run %s; the statevector backend can",
                instruction_source(work->from, step), step->line, what);
}

static prism_status lower_expression_if(lowering *work, const instruction *step, size_t *next) {
    const size_t first = *next, end = first + instruction_block(work->from, step)->length;
    const instruction *last = &work->from->instructions.items[end - 1];
    if (last->op == OP_JUMP && last->destination < first) {
        return refuse_statement(work, step, "a 'while' loop");
    }
    bit_parity where = {.count = 0};
    TRY(first < end ? find_parity(work, step, &where) : PRISM_OK);
    if (where.count == 0) {
        *next = where.inverted ? first : end;
        return PRISM_OK;
    }
    /* What the block's last jump leaves out runs only in the other case. */
    const bool has_else = last->op == OP_JUMP && last->destination >= end;
    *next = has_else ? last->destination : end;
    TRY(append_feedback(work, step, &where, first, end - has_else));
    where.inverted = !where.inverted;
    return append_feedback(work, step, &where, end, *next);
}

static prism_status lower_assignment(lowering *work, const instruction *step) {
    const circuit_block *block = instruction_block(work->from, step);
    bit_parity read = {.count = 0};
    if (!find_measured_bits(work, step, &read) || read.count > 0) {
        return refuse_statement(work, step, "an assignment that reads measured bits");
    }
    TRY(classical_evaluate(work->from, step, work->known, work->scratch));
    for (uint32_t i = 0; i < block->assigned.count; i++) {
        const uint32_t clbit = block->assigned.first + i;
        const bool value = clbits_read(work->scratch, i, 1);
        if (value && clbit < work->from->num_clbits) {
            return refuse_statement(work, step, "an assignment of 1 to a bit of the result");
        }
        set_known(work, clbit, value);
        work->last_entries[clbit] = LOWERING_NEVER_WRITTEN;
    }
    return PRISM_OK;
}

/* ---- The circuit ---- */

static prism_status start(lowering *work) {
    const prism_circuit *from = work->from;
    TRY(ALLOCATE(&work->to, 1));
    work->to->format = PRISM_FORMAT_STIM;
    work->to->num_qubits = from->num_qubits;
    for (size_t i = 0; i < from->sources.count; i++) {
        const char *copy = NULL;
        TRY(source_add(work->to, span_of(""), span_of(from->sources.items[i]), &copy));
    }
    TRY(ALLOCATE(&work->written, from->classical_registers.count));
    TRY(ALLOCATE(&work->known, circuit_stored_bits(from) / 64 + 1));
    TRY(ALLOCATE(&work->scratch, from->scratch_words));
    TRY(ALLOCATE(&work->last_entries, circuit_stored_bits(from)));
    for (uint32_t clbit = 0; clbit < circuit_stored_bits(from); clbit++) {
        work->last_entries[clbit] = LOWERING_NEVER_WRITTEN;
    }
    return PRISM_OK;
}

static prism_status lower_circuit(lowering *work) {
    TRY(start(work));
    for (size_t next = 0; next < work->from->instructions.count;) {
        const instruction *step = &work->from->instructions.items[next++];
        if (step->op == OP_IF) {
            TRY(instruction_block(work->from, step)->expression.num_terms
                    ? lower_expression_if(work, step, &next)
                    : lower_if(work, step, &next));
        } else if (step->op == OP_ASSIGN) {
            TRY(lower_assignment(work, step));
        } else if (step->op == OP_JUMP) { /* forwards, since a loop is refused at its test */
            next = step->destination;
        } else {
            TRY(step->op == OP_GATE ? lower_gate(work, step) : lower_collapse(work, step));
        }
    }
    return PRISM_OK;
}

prism_status circuit_lower(const prism_circuit *qasm, prism_circuit **lowered,
                           uint32_t **last_entries) {
    lowering work = {.from = qasm};
    const prism_status status = lower_circuit(&work);
    free(work.written);
    free(work.known);
    free(work.scratch);
    if (status != PRISM_OK) {
        prism_circuit_destroy(work.to);
        work.to = NULL;
    }
    if (status != PRISM_OK || !last_entries) {
        free(work.last_entries);
        work.last_entries = NULL;
    }
    *lowered = work.to;
    if (last_entries) {
        *last_entries = work.last_entries;
    }
    return status;
}
