/* Turning statements into instructions, after counting what that will take. */
#include "circuit/qasm/parser.h"

/* Work in proportion to the text is done at once. Past this allowance the reader only counts, and
 * reads the text again if all of it is within the limits, so a refusal is always quick. */
enum { FREE_STEPS = 1 << 20, FREE_STEPS_PER_BYTE = 4 };

prism_status qasm_charge(parser *p, token statement, expansion_cost cost, uint32_t repeats) {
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

/* Recurses as deep as definitions nest, which is QASM_MAX_GATE_DEPTH at most. */
static prism_status apply(parser *p, const statement_head *head, const frame *outer) {
    const definition *gate = outer->gate;
    if (gate->kind == DEFINITION_OPAQUE) {
        error_set("gate '%.*s' is opaque, so there is nothing to simulate", SPAN_ARGS(gate->name));
        locate_fault(p, head, gate);
        return PRISM_ERROR_UNSUPPORTED;
    }
    if (gate->kind != DEFINITION_BODY) {
        const instruction step = {.op = OP_GATE,
                                  .gate = (uint8_t)gate->gate,
                                  .source = p->source,
                                  .line = head->name.at.line,
                                  .num_targets = gate->num_qubits,
                                  .num_arguments = gate->num_parameters};
        return circuit_append(p->circuit, step, p->qubit_stack.items + outer->first_qubit,
                              p->value_stack.items + outer->first_value);
    }
    for (uint32_t i = 0; i < gate->num_calls; i++) {
        const gate_call *call = &p->calls.items[gate->first_call + i];
        const frame inner = {&p->definitions.items[call->callee], p->value_stack.count,
                             p->qubit_stack.count};
        TRY(push_values(p, head, inner.gate, call->arguments, outer->first_value));
        for (uint32_t j = 0; j < inner.gate->num_qubits; j++) {
            const uint32_t local = p->call_qubits.items[call->first_qubit + j];
            const uint32_t qubit = p->qubit_stack.items[outer->first_qubit + local];
            TRY(ARRAY_PUSH(&p->qubit_stack, qubit));
        }
        TRY(apply(p, head, &inner));
        p->value_stack.count = inner.first_value;
        p->qubit_stack.count = inner.first_qubit;
    }
    return PRISM_OK;
}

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
        TRY(ARRAY_PUSH(&p->qubit_stack, next->first + (next->whole ? repeat : 0)));
    }
    return PRISM_OK;
}

prism_status qasm_expand_gate(parser *p, const statement_head *head, expression_list arguments) {
    const frame outermost = {.gate = &p->definitions.items[head->gate]};
    p->value_stack.count = 0;
    TRY(push_values(p, head, outermost.gate, arguments, 0));
    uint32_t repeats = 0;
    TRY(charge_statement(p, head->name, outermost.gate->cost, &repeats));
    for (uint32_t repeat = 0; repeat < repeats; repeat++) {
        TRY(load_operands(p, repeat));
        TRY(apply(p, head, &outermost));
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
