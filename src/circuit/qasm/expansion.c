/* Turning statements into instructions, after counting what that will take. */
#include "circuit/qasm/parser.h"

#include <math.h>

/* Work in proportion to the text is done at once. Past this allowance the reader only counts, and
 * reads the text again if all of it is within the limits, so a refusal is always quick. */
enum { FREE_STEPS = 1 << 20, FREE_STEPS_PER_BYTE = 4 };

prism_status qasm_charge(parser *p, token statement, expansion_cost cost, uint32_t repeats) {
    if (p->is_prepaid) {
        return PRISM_OK;
    }
    p->spent.instructions += repeats * cost.instructions;
    p->spent.steps += repeats * cost.steps;
    if (p->spent.instructions > QASM_MAX_INSTRUCTIONS) {
        return UNSUPPORTED(&p->in, statement.at,
                           "'%.*s' takes the circuit past the limit of %d instructions",
                           SPAN_ARGS(statement.text), QASM_MAX_INSTRUCTIONS);
    }
    if (p->spent.steps > QASM_MAX_STEPS) {
        return UNSUPPORTED(&p->in, statement.at,
                           "'%.*s' takes the expansion of gates past the limit of %d steps",
                           SPAN_ARGS(statement.text), QASM_MAX_STEPS);
    }
    if (!p->cost_approved &&
        p->spent.steps > FREE_STEPS + FREE_STEPS_PER_BYTE * (double)p->text_bytes) {
        p->only_counting = true;
    }
    return PRISM_OK;
}

/* A gate about to be applied, with where its parameters and qubits are on the parser's stacks. */
typedef struct frame {
    const definition *gate;
    size_t first_value, first_qubit;
    bool inverted;
} frame;

/* Names the statement's own gate too, when the fault lies inside its definition. */
static void locate_fault(const parser *p, const statement_head *head, const definition *gate) {
    if (gate != &p->definitions.items[head->gate]) {
        error_set("%s (in the expansion of '%.*s')", prism_last_error(),
                  SPAN_ARGS(head->name.text));
    }
    source_locate_error(p->in.name, head->name.at);
}

static prism_status push_values(parser *p, const statement_head *head, const definition *gate,
                                expression_list arguments, size_t first_parameter) {
    TRY(ARRAY_RESERVE(&p->value_stack, (size_t)arguments.count + EXPRESSION_SPARE_VALUES));
    const char *fault =
        expression_list_evaluate(&p->expressions, arguments, p->value_stack.items + first_parameter,
                                 p->value_stack.items + p->value_stack.count);
    if (fault) {
        error_set("a parameter of gate '%.*s' is not finite: %s", SPAN_ARGS(gate->name), fault);
        locate_fault(p, head, gate);
        return PRISM_ERROR_PARSE;
    }
    p->value_stack.count += arguments.count;
    return PRISM_OK;
}

/* ---- Modifiers ---- */

static prism_status apply(parser *p, const statement_head *head, const frame *outer);

/* What modifiers write is known only now, so it is charged now. */
static prism_status charge_written(parser *p, const statement_head *head, uint64_t already_paid) {
    const double more = fmax(0, (double)p->sink.written - (double)already_paid);
    p->sink.written = 0;
    TRY(qasm_charge(p, head->name, (expansion_cost){more, more}, 1));
    p->sink.circuit = p->only_counting ? NULL : p->circuit;
    return PRISM_OK;
}

/* The first repetition shows what each of the others costs. */
static prism_status apply_repeatedly(parser *p, const statement_head *head, const frame *inner,
                                     double times) {
    const expansion_cost before = p->spent, fixed = inner->gate->cost;
    TRY(times > 0 ? apply(p, head, inner) : PRISM_OK);
    if (times <= 1) {
        return PRISM_OK;
    }
    const expansion_cost rest = {
        (times - 1) * (fixed.instructions + p->spent.instructions - before.instructions),
        (times - 1) * (1 + fixed.steps + p->spent.steps - before.steps)};
    TRY(qasm_charge(p, head->name, rest, 1));
    const bool was_prepaid = p->is_prepaid;
    p->is_prepaid = true;
    for (uint64_t done = 1; done < (uint64_t)times && !p->only_counting; done++) {
        TRY(apply(p, head, inner));
    }
    p->is_prepaid = was_prepaid;
    return PRISM_OK;
}

/* Multiplies the gate out, on qubits 0, 1, ... and without the controls. */
static prism_status capture(parser *p, const statement_head *head, frame inner, small_unitary *u) {
    for (size_t i = 0; i < (size_t)1 << u->num_qubits; i++) {
        u->entries[(i << u->num_qubits) + i] = 1;
    }
    inner.inverted = false;
    inner.first_qubit = p->qubit_stack.count;
    for (uint32_t i = 0; i < u->num_qubits; i++) {
        TRY(ARRAY_PUSH(&p->qubit_stack, i));
    }
    small_unitary *outer = p->sink.captured;
    const size_t first_control = p->first_control;
    p->sink.captured = u;
    p->first_control = p->controls.count;
    const prism_status status = apply(p, head, &inner);
    p->sink.captured = outer;
    p->first_control = first_control;
    p->qubit_stack.count = inner.first_qubit;
    return status;
}

static prism_status refuse_power(const parser *p, const statement_head *head,
                                 const definition *gate) {
    error_set(
        "a fractional 'pow' of gate '%.*s' is not supported: it needs the gate's eigenvectors, "
        "which are sought only for up to %d qubits",
        SPAN_ARGS(gate->name), GATE_MAX_QUBITS);
    locate_fault(p, head, gate);
    return PRISM_ERROR_UNSUPPORTED;
}

/* The entries of `u` are followed by as many again, for scratch. */
static prism_status write_powers(parser *p, const statement_head *head, const frame *inner,
                                 small_unitary *u, const double *exponents, size_t num_exponents) {
    const uint32_t *controls = p->controls.items + p->first_control;
    const uint32_t count = (uint32_t)(p->controls.count - p->first_control);
    const uint32_t *qubits = p->qubit_stack.items + inner->first_qubit;
    if (unitary_mixes_pairs(u)) {
        return controlled_write_powers(&p->sink, controls, count, qubits, u, exponents,
                                       num_exponents);
    }
    return unitary_raise(u, u->entries + ((size_t)1 << 2 * u->num_qubits), exponents, num_exponents)
               ? controlled_write_dense(&p->sink, controls, count, qubits, u)
               : refuse_power(p, head, inner->gate);
}

static prism_status apply_as_matrix(parser *p, const statement_head *head, const frame *inner,
                                    uint32_t num_exponents) {
    if (inner->gate->num_qubits > GATE_MAX_QUBITS) {
        return refuse_power(p, head, inner->gate);
    }
    double exponents[QASM_MAX_EXPONENTS + 1];
    for (uint32_t i = 0; i < num_exponents; i++) {
        exponents[i] = p->value_stack.items[inner->first_value - 1 - i];
    }
    exponents[num_exponents] = -1;
    small_unitary u = {.num_qubits = inner->gate->num_qubits};
    TRY(ALLOCATE(&u.entries, (size_t)2 << 2 * u.num_qubits));
    prism_status status = capture(p, head, *inner, &u);
    if (status == PRISM_OK && !p->only_counting) { /* or else the product is incomplete */
        status = write_powers(p, head, inner, &u, exponents, num_exponents + inner->inverted);
    }
    free(u.entries);
    return status == PRISM_OK ? charge_written(p, head, 0) : status;
}

static prism_status apply_powers(parser *p, const statement_head *head, frame inner,
                                 uint32_t num_exponents) {
    enum { MAX_REPETITIONS_OF_A_SMALL_GATE = 16 };
    double product = 1;
    bool is_whole = true;
    for (uint32_t i = 0; i < num_exponents; i++) {
        const double exponent = p->value_stack.items[inner.first_value - 1 - i];
        product = fmax(-1e30, fmin(product * exponent, 1e30));
        is_whole = is_whole && exponent == trunc(exponent);
    }
    const bool is_small = inner.gate->num_qubits <= 1 || inner.gate->kind != DEFINITION_BODY;
    if (!is_whole || (is_small && fabs(product) > MAX_REPETITIONS_OF_A_SMALL_GATE)) {
        return apply_as_matrix(p, head, &inner, num_exponents);
    }
    inner.inverted ^= product < 0;
    return apply_repeatedly(p, head, &inner, fabs(product));
}

static prism_status flip_negated(parser *p, const statement_head *head, const frame *call,
                                 uint64_t negated) {
    for (; negated; negated &= negated - 1) {
        TRY(controlled_write_flip(
            &p->sink, p->qubit_stack.items[call->first_qubit + (size_t)__builtin_ctzll(negated)]));
    }
    return charge_written(p, head, 0);
}

/* `call` starts at the exponents and the controls. */
static prism_status apply_call(parser *p, const statement_head *head, const frame *call,
                               const gate_modifiers *modifiers) {
    if (!modifies(modifiers)) {
        return apply(p, head, call);
    }
    TRY(qasm_check_controls(p, head->name, p->controls.count + modifiers->num_controls));
    for (uint32_t i = 0; i < modifiers->num_controls; i++) {
        TRY(ARRAY_PUSH(&p->controls, p->qubit_stack.items[call->first_qubit + i]));
    }
    const frame inner = {call->gate, call->first_value + modifiers->num_exponents,
                         call->first_qubit + modifiers->num_controls, call->inverted};
    TRY(flip_negated(p, head, call, modifiers->negated));
    TRY(apply_powers(p, head, inner, modifiers->num_exponents));
    p->controls.count -= modifiers->num_controls;
    return flip_negated(p, head, call, modifiers->negated);
}

/* ---- Gates ---- */

static prism_status apply_builtin(parser *p, const statement_head *head, const frame *outer) {
    const definition *gate = outer->gate;
    const uint32_t *qubits = p->qubit_stack.items + outer->first_qubit;
    const double *values = p->value_stack.items + outer->first_value;
    const uint32_t num_controls = (uint32_t)(p->controls.count - p->first_control);
    /* A gate with one angle is undone by its negative. */
    const bool is_negated = outer->inverted && gate->num_parameters == 1;
    const double negative = is_negated ? -values[0] : 0;
    values = is_negated ? &negative : values;
    const bool inverted = outer->inverted && !is_negated;
    if (gate->kind == DEFINITION_PHASE) {
        TRY(controlled_write_phase(&p->sink, p->controls.items + p->first_control, num_controls,
                                   values[0]));
        return charge_written(p, head, 0);
    }
    if (inverted || num_controls > 0 || p->sink.captured) {
        TRY(qasm_write_modified(p, gate->gate, values, qubits, inverted));
        return charge_written(p, head, 1);
    }
    instruction step = p->sink.origin;
    step.gate = (uint8_t)gate->gate;
    step.num_targets = gate->num_qubits;
    step.num_arguments = gate->num_parameters;
    return p->only_counting ? PRISM_OK : circuit_append(p->circuit, step, qubits, values);
}

/* Recurses as deep as definitions nest, which is QASM_MAX_GATE_DEPTH at most. */
static prism_status apply(parser *p, const statement_head *head, const frame *outer) {
    const definition *gate = outer->gate;
    if (gate->kind == DEFINITION_OPAQUE) {
        error_set("gate '%.*s' is opaque, so there is nothing to simulate", SPAN_ARGS(gate->name));
        locate_fault(p, head, gate);
        return PRISM_ERROR_UNSUPPORTED;
    }
    if (gate->kind != DEFINITION_BODY) {
        return apply_builtin(p, head, outer);
    }
    for (uint32_t i = 0; i < gate->num_calls; i++) {
        const gate_call *call =
            &p->calls.items[gate->first_call + (outer->inverted ? gate->num_calls - 1 - i : i)];
        const frame inner = {&p->definitions.items[call->callee], p->value_stack.count,
                             p->qubit_stack.count, outer->inverted};
        TRY(push_values(p, head, inner.gate, call->arguments, outer->first_value));
        for (uint32_t j = 0; j < call->modifiers.num_controls + inner.gate->num_qubits; j++) {
            const uint32_t local = p->call_qubits.items[call->first_qubit + j];
            const uint32_t qubit = p->qubit_stack.items[outer->first_qubit + local];
            TRY(ARRAY_PUSH(&p->qubit_stack, qubit));
        }
        TRY(apply_call(p, head, &inner, &call->modifiers));
        p->value_stack.count = inner.first_value;
        p->qubit_stack.count = inner.first_qubit;
    }
    return PRISM_OK;
}

/* ---- Statements ---- */

/* Gives how many times to apply the statement now, which is none if the reader is only counting. */
static prism_status charge_statement(parser *p, token statement, expansion_cost cost,
                                     uint32_t *repeats) {
    TRY(qasm_count_repeats(p, statement, repeats));
    cost.steps += 1 + (double)p->operands.count;
    TRY(qasm_charge(p, statement, cost, *repeats));
    if (p->only_counting) {
        *repeats = 0;
    }
    return PRISM_OK;
}

/* Leaves only the bits of one repeat of the statement on the stack. */
static prism_status load_operands(parser *p, uint32_t repeat) {
    p->qubit_stack.count = 0;
    for (size_t i = 0; i < p->operands.count; i++) {
        const operand *next = &p->operands.items[i];
        TRY(ARRAY_PUSH(&p->qubit_stack, operand_bit(p, next, next->whole ? repeat : 0)));
    }
    return PRISM_OK;
}

static prism_status check_repeat(parser *p, token gate) {
    p->picked.count = 0;
    for (size_t i = 0; i < p->operands.count; i++) {
        const operand bit = {
            .first = p->qubit_stack.items[i], .size = 1, .name = p->operands.items[i].name};
        TRY(ARRAY_PUSH(&p->picked, bit));
    }
    return qasm_check_distinct(p, gate, p->picked.items, p->picked.count);
}

prism_status qasm_expand_gate(parser *p, const statement_head *head, const gate_call *call) {
    p->sink =
        (gate_sink){.circuit = p->circuit,
                    .origin = {.op = OP_GATE, .source = p->source, .line = head->name.at.line}};
    TRY(ARRAY_RESERVE(&p->controls, 1)); /* so that neither is NULL */
    TRY(ARRAY_RESERVE(&p->qubit_stack, 1));
    const frame outermost = {.gate = &p->definitions.items[head->gate]};
    p->value_stack.count = 0;
    TRY(push_values(p, head, outermost.gate, call->arguments, 0));
    uint32_t repeats = 0;
    TRY(charge_statement(p, head->name, outermost.gate->cost, &repeats));
    if (p->only_counting && (outermost.gate->has_modifiers || modifies(&call->modifiers))) {
        p->sink.circuit = NULL; /* only going through them shows what they cost */
        TRY(qasm_count_repeats(p, head->name, &repeats));
    }
    for (uint32_t repeat = 0; repeat < repeats; repeat++) {
        TRY(load_operands(p, repeat));
        TRY(p->dialect == DIALECT_3 ? check_repeat(p, head->name) : PRISM_OK);
        TRY(apply_call(p, head, &outermost, &call->modifiers));
    }
    return PRISM_OK;
}

prism_status qasm_expand_operation(parser *p, token statement, opcode op) {
    const instruction step = {.op = (uint8_t)op,
                              .pauli = PRISM_PAULI_Z,
                              .source = p->source,
                              .line = statement.at.line,
                              .num_targets = (uint32_t)p->operands.count};
    uint32_t repeats = 0;
    TRY(charge_statement(p, statement, (expansion_cost){.instructions = 1}, &repeats));
    for (uint32_t repeat = 0; repeat < repeats; repeat++) {
        TRY(load_operands(p, repeat));
        TRY(circuit_append(p->circuit, step, p->qubit_stack.items, NULL));
    }
    return PRISM_OK;
}
