/* The names that can start a statement: keywords, built-in gates and the file's own gates. */
#include "circuit/qasm/parser.h"

#include <math.h>

const char *const qasm_keywords[KEYWORD_NONE] = {
    [KEYWORD_OPENQASM] = "OPENQASM", [KEYWORD_INCLUDE] = "include", [KEYWORD_QREG] = "qreg",
    [KEYWORD_CREG] = "creg",         [KEYWORD_GATE] = "gate",       [KEYWORD_OPAQUE] = "opaque",
    [KEYWORD_BARRIER] = "barrier",   [KEYWORD_IF] = "if",           [KEYWORD_MEASURE] = "measure",
    [KEYWORD_RESET] = "reset",       [KEYWORD_CTRL] = "ctrl",       [KEYWORD_NEGCTRL] = "negctrl",
    [KEYWORD_INV] = "inv",           [KEYWORD_POW] = "pow",         [KEYWORD_CONST] = "const",
    [KEYWORD_INPUT] = "input",       [KEYWORD_OUTPUT] = "output",   [KEYWORD_LET] = "let",
    [KEYWORD_ELSE] = "else",         [KEYWORD_SWITCH] = "switch",   [KEYWORD_FOR] = "for",
    [KEYWORD_WHILE] = "while",       [KEYWORD_BREAK] = "break",     [KEYWORD_CONTINUE] = "continue",
    [KEYWORD_BOX] = "box",           [KEYWORD_DELAY] = "delay"};

static const bool in_original_qelib[GATE_QASM_COUNT] = {
    [GATE_U3] = true,  [GATE_U2] = true,  [GATE_U1] = true,  [GATE_CX] = true, [GATE_ID] = true,
    [GATE_X] = true,   [GATE_Y] = true,   [GATE_Z] = true,   [GATE_H] = true,  [GATE_S] = true,
    [GATE_SDG] = true, [GATE_T] = true,   [GATE_TDG] = true, [GATE_RX] = true, [GATE_RY] = true,
    [GATE_RZ] = true,  [GATE_CZ] = true,  [GATE_CY] = true,  [GATE_CH] = true, [GATE_CCX] = true,
    [GATE_CRZ] = true, [GATE_CU1] = true, [GATE_CU3] = true};

static prism_status add_definition(parser *p, definition gate) {
    TRY(name_table_set(&p->statements, gate.name, KEYWORD_NONE + (uint32_t)p->definitions.count));
    return ARRAY_PUSH(&p->definitions, gate);
}

/* NULL for a keyword too. */
static const definition *find_definition(const parser *p, span name) {
    const name_entry *entry = name_table_find(&p->statements, name);
    return entry && entry->value >= KEYWORD_NONE
               ? &p->definitions.items[entry->value - KEYWORD_NONE]
               : NULL;
}

prism_status qasm_add_builtin(parser *p, const char *name, gate_id gate, definition_kind kind) {
    const gate_info *info = &gate_table[gate];
    return add_definition(p, (definition){.name = span_of(name),
                                          .kind = kind,
                                          .gate = gate,
                                          .num_parameters = info->num_parameters,
                                          .num_qubits = info->num_controls + info->num_targets,
                                          .cost = {.instructions = 1}});
}

prism_status qasm_define_builtins(parser *p) {
    const bool version_3 = p->dialect == DIALECT_3;
    for (uint32_t word = 0; word < (version_3 ? KEYWORD_NONE : KEYWORDS_OF_VERSION_2); word++) {
        TRY(name_table_set(&p->statements, span_of(qasm_keywords[word]), word));
    }
    TRY(version_3 ? add_definition(p, (definition){.name = span_of("gphase"),
                                                   .kind = DEFINITION_PHASE,
                                                   .num_parameters = 1})
                  : qasm_add_builtin(p, "U", GATE_U, DEFINITION_CORE));
    TRY(qasm_add_builtin(p, "CX", GATE_CX, version_3 ? DEFINITION_ENLARGED : DEFINITION_CORE));
    for (gate_id gate = 0; gate < GATE_QASM_COUNT; gate++) {
        TRY(qasm_add_builtin(p, gate_table[gate].name, gate,
                             in_original_qelib[gate] && !version_3 ? DEFINITION_QELIB
                                                                   : DEFINITION_ENLARGED));
    }
    return version_3 ? qasm_define_version_3(p) : PRISM_OK;
}

prism_status qasm_include_qelib(parser *p, position at) {
    for (gate_id gate = 0; gate < GATE_QASM_COUNT && !p->has_qelib; gate++) {
        const definition *current = find_definition(p, span_of(gate_table[gate].name));
        if (in_original_qelib[gate] && current && current->kind != DEFINITION_QELIB) {
            return MALFORMED(&p->in, at, "qelib1.inc defines gate '%s', which is already defined",
                             gate_table[gate].name);
        }
    }
    p->has_qelib = true;
    return PRISM_OK;
}

/* ---- Calls ---- */

prism_status qasm_read_head(parser *p, const char *wanted, statement_head *head) {
    token name;
    TRY(lexer_read(&p->in, TOKEN_NAME, wanted, &name));
    const name_entry *entry = name_table_find(&p->statements, name.text);
    if (!entry) {
        TRY(qasm_refuse_foreign_word(p, name));
        return UNKNOWN(&p->in, name, "gate or statement", &p->statements);
    }
    if (entry->value < KEYWORD_NONE) {
        *head = (statement_head){name, (keyword)entry->value, 0};
        return PRISM_OK;
    }
    *head = (statement_head){name, KEYWORD_NONE, entry->value - KEYWORD_NONE};
    if (p->definitions.items[head->gate].kind == DEFINITION_QELIB && !p->has_qelib) {
        return MALFORMED(&p->in, name.at, "gate '%.*s' needs include \"qelib1.inc\"; before it",
                         SPAN_ARGS(name.text));
    }
    return PRISM_OK;
}

static prism_status check_count(const parser *p, token gate, const char *what, uint32_t wanted,
                                size_t given) {
    if (given != wanted) {
        return MALFORMED(&p->in, gate.at, "gate '%.*s' takes %u %s%s, but is given %zu",
                         SPAN_ARGS(gate.text), wanted, what, wanted == 1 ? "" : "s", given);
    }
    return PRISM_OK;
}

prism_status qasm_read_call(parser *p, statement_head *head, bool in_body, gate_call *call) {
    const uint32_t first_term = (uint32_t)p->expressions.terms.count;
    TRY(qasm_read_modifiers(p, head, &call->modifiers));
    call->callee = head->gate;
    const definition *gate = &p->definitions.items[head->gate];
    expression_list parameters;
    TRY(qasm_read_arguments(p, &parameters));
    call->arguments =
        (expression_list){first_term, (uint32_t)p->expressions.terms.count - first_term,
                          call->modifiers.num_exponents + parameters.count};
    TRY(qasm_read_qubit_list(p, in_body));
    TRY(check_count(p, head->name, "parameter", gate->num_parameters, parameters.count));
    TRY(check_count(p, head->name, "qubit", call->modifiers.num_controls + gate->num_qubits,
                    p->operands.count));
    /* Slices may overlap, so they are checked for each repeat instead. */
    return p->dialect == DIALECT_3 && !in_body
               ? PRISM_OK
               : qasm_check_distinct(p, head->name, p->operands.items, p->operands.count);
}

/* ---- Definitions ---- */

static prism_status check_name_is_free(const parser *p, token name) {
    if (!name_table_find(&p->statements, name.text)) {
        return PRISM_OK;
    }
    const definition *old = find_definition(p, name.text);
    if (!old) {
        return MALFORMED(&p->in, name.at, "'%.*s' is a keyword, and cannot name a gate",
                         SPAN_ARGS(name.text));
    }
    if (old->is_replaceable || old->kind == DEFINITION_ENLARGED ||
        (old->kind == DEFINITION_QELIB && !p->has_qelib)) {
        return PRISM_OK;
    }
    return MALFORMED(&p->in, name.at, "gate '%.*s' is already defined%s", SPAN_ARGS(name.text),
                     old->kind == DEFINITION_QELIB ? " by qelib1.inc" : "");
}

static prism_status read_local_names(parser *p, const definition *gate, name_table *names) {
    while (p->in.current.kind == TOKEN_NAME) {
        const token name = lexer_take(&p->in);
        if (span_is(name.text, "pi") || name_table_find(&p->gate_parameters, name.text) ||
            name_table_find(&p->gate_qubits, name.text)) {
            return MALFORMED(&p->in, name.at, "the name '%.*s' is already taken in gate '%.*s'",
                             SPAN_ARGS(name.text), SPAN_ARGS(gate->name));
        }
        TRY(name_table_set(names, name.text, (uint32_t)names->count));
        if (!lexer_accept(&p->in, ',')) {
            break;
        }
    }
    return PRISM_OK;
}

static prism_status read_signature(parser *p, definition *gate) {
    if (lexer_accept(&p->in, '(')) {
        TRY(read_local_names(p, gate, &p->gate_parameters));
        TRY(lexer_expect(&p->in, ')', "a list of parameter names, and ')'"));
    }
    TRY(read_local_names(p, gate, &p->gate_qubits));
    gate->num_parameters = (uint32_t)p->gate_parameters.count;
    gate->num_qubits = (uint32_t)p->gate_qubits.count;
    return gate->num_qubits ? PRISM_OK : UNEXPECTED(&p->in, "a name for the gate's first qubit");
}

static prism_status add_call(parser *p, definition *gate, statement_head *head) {
    gate_call call = {.first_qubit = (uint32_t)p->call_qubits.count};
    TRY(qasm_read_call(p, head, true, &call));
    const definition *callee = &p->definitions.items[head->gate];
    if (callee->depth >= QASM_MAX_GATE_DEPTH) {
        return UNSUPPORTED(&p->in, head->name.at,
                           "gate '%.*s' nests definitions deeper than the limit of %d",
                           SPAN_ARGS(gate->name), QASM_MAX_GATE_DEPTH);
    }
    for (size_t i = 0; i < p->operands.count; i++) {
        TRY(ARRAY_PUSH(&p->call_qubits, p->operands.items[i].first));
    }
    TRY(ARRAY_PUSH(&p->calls, call));
    gate->num_calls++;
    gate->has_modifiers |= callee->has_modifiers || modifies(&call.modifiers);
    if (gate->depth <= callee->depth) {
        gate->depth = callee->depth + 1;
    }
    /* Capped far past the limits, so that costs stay finite. */
    const double steps =
        callee->cost.steps + 1 + (double)p->operands.count + call.arguments.num_terms;
    gate->cost.steps = fmin(gate->cost.steps + steps, 1e30);
    gate->cost.instructions = fmin(gate->cost.instructions + callee->cost.instructions, 1e30);
    return PRISM_OK;
}

static prism_status read_body(parser *p, definition *gate) {
    TRY(lexer_expect(&p->in, '{', "',' or '{'"));
    while (!lexer_accept(&p->in, '}')) {
        if (lexer_accept(&p->in, ';')) {
            continue;
        }
        statement_head head;
        TRY(qasm_read_head(p, "a gate or '}'", &head));
        if (keyword_starts_call(head.word)) {
            TRY(add_call(p, gate, &head));
        } else if (head.word == KEYWORD_BARRIER) {
            TRY(qasm_read_qubit_list(p, true));
        } else {
            return MALFORMED(&p->in, head.name.at,
                             "the body of gate '%.*s' can hold only gates and barriers, not '%.*s'",
                             SPAN_ARGS(gate->name), SPAN_ARGS(head.name.text));
        }
    }
    return PRISM_OK;
}

/* As in Qiskit, an opaque delay does nothing, and an opaque gate that is built in is that gate. */
static void resolve_opaque(const parser *p, definition *gate) {
    const definition *builtin = find_definition(p, gate->name);
    if (builtin && builtin->num_parameters == gate->num_parameters &&
        builtin->num_qubits == gate->num_qubits) {
        *gate = *builtin;
        gate->kind = builtin->kind == DEFINITION_BODY ? DEFINITION_BODY : DEFINITION_CORE;
    } else if (!span_is(gate->name, "delay") || gate->num_parameters != 1 ||
               gate->num_qubits != 1) {
        gate->kind = DEFINITION_OPAQUE;
    }
}

prism_status qasm_parse_definition(parser *p, bool opaque) {
    token name;
    TRY(lexer_read(&p->in, TOKEN_NAME, "a name for the gate", &name));
    TRY(check_name_is_free(p, name));
    definition gate = {.name = name.text,
                       .kind = DEFINITION_BODY,
                       .first_call = (uint32_t)p->calls.count,
                       .depth = 1};
    TRY(read_signature(p, &gate));
    if (opaque) {
        TRY(lexer_expect(&p->in, ';', "',' or ';'"));
        resolve_opaque(p, &gate);
    } else {
        TRY(read_body(p, &gate));
    }
    name_table_clear(&p->gate_parameters);
    name_table_clear(&p->gate_qubits);
    return add_definition(p, gate);
}
