/* The state that the parts of the OpenQASM 2 reader share. */
#ifndef CIRCUIT_QASM_PARSER_H
#define CIRCUIT_QASM_PARSER_H

#include "circuit/circuit.h"
#include "circuit/qasm/expression.h"

/* The words that start a statement. They share a table with gates, so one lookup tells which. */
typedef enum keyword {
    KEYWORD_OPENQASM,
    KEYWORD_INCLUDE,
    KEYWORD_QREG,
    KEYWORD_CREG,
    KEYWORD_GATE,
    KEYWORD_OPAQUE,
    KEYWORD_BARRIER,
    KEYWORD_IF,
    KEYWORD_MEASURE,
    KEYWORD_RESET,
    KEYWORD_NONE
} keyword;

extern const char *const qasm_keywords[KEYWORD_NONE];

/* What expanding something will take. A step is one call, qubit or term of an expression, so that
 * gates which emit nothing have a cost too. Doubles, because nesting multiplies. */
typedef struct expansion_cost {
    double instructions, steps;
} expansion_cost;

typedef enum definition_kind {
    DEFINITION_CORE,     /* U, CX, and a built-in gate that the file declares opaque */
    DEFINITION_QELIB,    /* in the original qelib1.inc: exists once that is included */
    DEFINITION_ENLARGED, /* added by Qiskit: exists until the file defines the name itself */
    DEFINITION_BODY,
    DEFINITION_OPAQUE
} definition_kind;

typedef struct definition {
    span name;
    definition_kind kind;
    gate_id gate; /* for the built-in kinds */
    uint32_t num_parameters, num_qubits;
    uint32_t first_call, num_calls;
    uint32_t depth; /* of definitions within definitions */
    expansion_cost cost;
} definition;

/* One gate in the body of a definition. */
typedef struct gate_call {
    uint32_t callee;      /* index into `definitions` */
    uint32_t first_qubit; /* index into `call_qubits` */
    expression_list arguments;
} gate_call;

/* One bit or a whole register, as bits first .. first + size - 1. */
typedef struct operand {
    uint32_t first, size;
    bool whole;
    token name;
} operand;

typedef struct parser {
    prism_circuit *circuit;
    lexer in;
    uint16_t source; /* of `in`, as an index into the circuit's sources */

    bool reads_files;
    uint32_t include_depth;
    size_t text_bytes;
    ARRAY_OF(char *) included_texts; /* kept to the end, because names point into them */

    name_table statements; /* to a keyword, or to KEYWORD_NONE + an index into `definitions` */
    name_table quantum_registers, classical_registers;
    name_table gate_parameters, gate_qubits; /* of the definition that is being read */
    bool has_qelib;

    ARRAY_OF(definition) definitions;
    ARRAY_OF(gate_call) calls;
    ARRAY_OF(uint32_t) call_qubits; /* indices into the qubits of the enclosing definition */
    expression_pool expressions;

    ARRAY_OF(operand) operands; /* of the current statement */
    ARRAY_OF(double) value_stack;
    ARRAY_OF(uint32_t) qubit_stack;

    expansion_cost spent;
    bool cost_approved; /* an earlier reading found the whole text to be within the limits */
    bool only_counting; /* expansion has stopped, so the circuit is incomplete */
} parser;

/* ---- reader.c ---- */

prism_status qasm_parse_include(parser *p);

/* ---- dialects.c ---- */

/* Each fails with a message that names the language, if it sees one that is not OpenQASM 2. */
prism_status qasm_refuse_foreign_include(const parser *p, span file, position at);
prism_status qasm_refuse_foreign_word(const parser *p, token word);
prism_status qasm_parse_version(parser *p);

/* ---- statements.c ---- */

/* Reads `p->in` to its end. */
prism_status qasm_parse_statements(parser *p);

/* ---- operands.c ---- */

prism_status qasm_parse_register(parser *p, bool quantum);
prism_status qasm_read_whole_register(parser *p, bool quantum, operand *read);
prism_status qasm_read_operand(parser *p, bool quantum, operand *read);

/* Fills `p->operands`, and reads the ';'. In a gate's body the operands are the gate's qubits. */
prism_status qasm_read_qubit_list(parser *p, bool in_body);

/* Refuses `p->operands` if they have a qubit in common. */
prism_status qasm_check_distinct(const parser *p, token gate);

/* How many times a statement on `p->operands` applies. */
prism_status qasm_count_repeats(const parser *p, token statement, uint32_t *repeats);

/* ---- definitions.c ---- */

prism_status qasm_define_builtins(parser *p);
prism_status qasm_include_qelib(parser *p, position at);
prism_status qasm_parse_definition(parser *p, bool opaque);

/* The first word of a statement: a keyword, or KEYWORD_NONE and a gate. */
typedef struct statement_head {
    token name;
    keyword word;
    uint32_t gate; /* index into `definitions` */
} statement_head;
prism_status qasm_read_head(parser *p, const char *wanted, statement_head *head);

/* Reads the rest of a gate call, and checks it against the gate's definition. */
prism_status qasm_read_call(parser *p, const statement_head *head, bool in_body,
                            expression_list *arguments);

/* ---- expansion.c ---- */

/* Counts `repeats` times `cost` against the limits. This may set `p->only_counting`. */
prism_status qasm_charge(parser *p, token statement, expansion_cost cost, uint32_t repeats);

/* Each appends the instructions for a statement on `p->operands`. */
prism_status qasm_expand_gate(parser *p, const statement_head *head, expression_list arguments);
prism_status qasm_expand_operation(parser *p, token statement, opcode op);

#endif
