/* Reading ctrl, negctrl, inv and pow, and writing the table's gates under them. */
#include "circuit/qasm/parser.h"

static prism_status read_controls(parser *p, const statement_head *head,
                                  gate_modifiers *modifiers) {
    int64_t count = 1;
    if (lexer_accept(&p->in, '(')) {
        TRY(qasm_read_integer(p, "a number of controls", &count));
        TRY(lexer_expect(&p->in, ')', "')'"));
    }
    if (count < 1) {
        return MALFORMED(&p->in, head->name.at, "the number of controls must be positive");
    }
    TRY(qasm_check_controls(p, head->name, modifiers->num_controls + (uint64_t)count));
    for (; count > 0; count--) {
        modifiers->negated |= (uint64_t)(head->word == KEYWORD_NEGCTRL)
                              << modifiers->num_controls++;
    }
    return PRISM_OK;
}

static prism_status read_exponent(parser *p, const statement_head *head,
                                  gate_modifiers *modifiers) {
    if (modifiers->num_exponents++ == QASM_MAX_EXPONENTS) {
        return UNSUPPORTED(&p->in, head->name.at, "a gate is past the limit of %d 'inv' and 'pow'",
                           QASM_MAX_EXPONENTS);
    }
    if (head->word == KEYWORD_INV) {
        return qasm_push_term(p, (expression_term){.kind = TERM_NUMBER, .number = -1});
    }
    expression_list exponent;
    TRY(qasm_read_arguments(p, &exponent));
    return exponent.count == 1 ? PRISM_OK
                               : MALFORMED(&p->in, head->name.at, "'pow' takes one exponent");
}

prism_status qasm_check_controls(const parser *p, token gate, uint64_t count) {
    if (count > QASM_MAX_CONTROLS) {
        return UNSUPPORTED(&p->in, gate.at, "'%.*s' is past the limit of %d controls",
                           SPAN_ARGS(gate.text), QASM_MAX_CONTROLS);
    }
    return PRISM_OK;
}

prism_status qasm_read_modifiers(parser *p, statement_head *head, gate_modifiers *modifiers) {
    *modifiers = (gate_modifiers){0};
    while (head->word != KEYWORD_NONE) {
        if (!keyword_starts_call(head->word)) {
            return MALFORMED(&p->in, head->name.at, "only a gate can be modified, not '%.*s'",
                             SPAN_ARGS(head->name.text));
        }
        TRY(head->word == KEYWORD_CTRL || head->word == KEYWORD_NEGCTRL
                ? read_controls(p, head, modifiers)
                : read_exponent(p, head, modifiers));
        TRY(lexer_expect(&p->in, '@', "'@'"));
        TRY(qasm_read_head(p, "a gate", head));
    }
    return PRISM_OK;
}

prism_status qasm_write_modified(parser *p, gate_id gate, const double *parameters,
                                 const uint32_t *qubits, bool inverted) {
    const gate_info *info = &gate_table[gate];
    uint32_t controls[CONTROLLED_MAX_QUBITS], count = 0;
    for (size_t i = p->first_control; i < p->controls.count; i++) {
        controls[count++] = p->controls.items[i];
    }
    for (uint32_t i = 0; i < info->num_controls; i++) {
        controls[count++] = qubits[i];
    }
    prism_complex matrix[GATE_MAX_ENTRIES];
    gate_matrix(gate, parameters, matrix);
    double complex entries[GATE_MAX_ENTRIES];
    for (size_t i = 0; i < (size_t)1 << 2 * info->num_targets; i++) {
        entries[i] = matrix[i].re + I * matrix[i].im;
    }
    /* Every matrix of the table that OpenQASM can name mixes states in pairs. */
    return controlled_write_powers(&p->sink, controls, count, qubits + info->num_controls,
                                   &(small_unitary){info->num_targets, entries},
                                   (const double[]){-1}, inverted);
}
