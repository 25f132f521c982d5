/* The state that the parts of the OpenQASM reader share. */
#ifndef CIRCUIT_QASM_PARSER_H
#define CIRCUIT_QASM_PARSER_H

#include "circuit/circuit.h"
#include "circuit/qasm/controlled.h"
#include "circuit/qasm/expression.h"

/* Quantinuum's is OpenQASM 2 with more gates, and OpenQASM 3's classical expressions. */
typedef enum qasm_dialect { DIALECT_2, DIALECT_HQSLIB, DIALECT_3 } qasm_dialect;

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
    KEYWORD_CTRL,
    KEYWORD_NEGCTRL,
    KEYWORD_INV,
    KEYWORD_POW,
    KEYWORD_CONST,
    KEYWORD_INPUT,
    KEYWORD_OUTPUT,
    KEYWORD_LET,
    KEYWORD_ELSE,
    KEYWORD_SWITCH,
    KEYWORD_FOR,
    KEYWORD_WHILE,
    KEYWORD_BREAK,
    KEYWORD_CONTINUE,
    KEYWORD_BOX,
    KEYWORD_DELAY,
    KEYWORD_NONE,
    KEYWORDS_OF_VERSION_2 = KEYWORD_CTRL
} keyword;

static inline bool keyword_starts_call(keyword word) {
    return word == KEYWORD_NONE || (word >= KEYWORD_CTRL && word <= KEYWORD_POW);
}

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
    DEFINITION_PHASE,    /* gphase */
    DEFINITION_BODY,
    DEFINITION_OPAQUE
} definition_kind;

typedef struct definition {
    span name;
    definition_kind kind;
    gate_id gate;        /* for the built-in kinds */
    bool is_replaceable; /* a dialect's own, which the file may define again */
    bool has_modifiers;  /* anywhere in its expansion, so `cost` is only a first guess */
    uint32_t num_parameters, num_qubits;
    uint32_t first_call, num_calls;
    uint32_t depth; /* of definitions within definitions */
    expansion_cost cost;
} definition;

/* A call's qubits start with its controls, and its arguments with its exponents, outermost first.
 * The exponent of `inv` is -1. */
typedef struct gate_modifiers {
    uint64_t negated; /* a bit for each control */
    uint32_t num_controls, num_exponents;
} gate_modifiers;

static inline bool modifies(const gate_modifiers *modifiers) {
    return modifiers->num_controls > 0 || modifiers->num_exponents > 0;
}

/* One gate, as a statement or in the body of a definition. */
typedef struct gate_call {
    uint32_t callee;      /* index into `definitions` */
    uint32_t first_qubit; /* index into `call_qubits` */
    expression_list arguments;
    gate_modifiers modifiers;
} gate_call;

/* One bit, or a `whole` register or slice: bits first .. first + size - 1, or if it is `listed`,
 * those entries of `listed_bits`. */
typedef struct operand {
    uint32_t first, size;
    bool whole, listed;
    token name;
} operand;

/* Where hidden bits are numbered from while reading, when more registers may still come. */
enum { FIRST_HIDDEN_BIT = CIRCUIT_MAX_CLBITS };

typedef enum type_kind {
    TYPE_FLOAT,
    TYPE_ANGLE,
    TYPE_INTEGER,
    TYPE_BITS,
    TYPE_BOOL,
    TYPE_QUBITS,
    TYPE_DURATION
} type_kind;

typedef struct value_type {
    type_kind kind;
    uint32_t width;
    bool sized; /* wraps at `width`; otherwise that only bounds it */
    bool is_signed;
} value_type;

/* When a value becomes known. */
typedef enum value_stage { STAGE_CONSTANT, STAGE_EXPANSION, STAGE_SHOT } value_stage;

/* An expression, as the terms from `first_term` to the end of the pool. A constant is one term. */
typedef struct qasm_value {
    position at;
    uint32_t first_term;
    value_type type;
    value_stage stage;
    double number; /* of a constant */
} qasm_value;

typedef struct symbol {
    value_type type;
    operand bits; /* with the name */
    bool is_const, is_aliased;
    bool is_stored;       /* has bits in each shot; a number that has none is always `number` */
    uint32_t known_in;    /* the parser's era in which the stored bits are known to be `number` */
    uint32_t shadowed;    /* the name's earlier value in `symbol_names` */
    uint64_t uncertainty; /* the parser's, at the declaration */
    double number;
} symbol;

typedef struct qasm_loop qasm_loop;

typedef struct parser {
    prism_circuit *circuit;
    lexer in;
    uint16_t source; /* of `in`, as an index into the circuit's sources */

    qasm_dialect dialect;
    bool has_physical_qubits;
    uint32_t widest_register;

    const prism_input *inputs;
    name_table input_names, declared_inputs;

    name_table symbol_names; /* to 1 + an index into `symbols`, or to 0 once out of scope */
    ARRAY_OF(symbol) symbols;
    size_t first_in_scope;
    ARRAY_OF(uint32_t) listed_bits;
    size_t aliased_bits; /* those of the list that outlive a statement */

    uint32_t block_depth;
    uint32_t era;         /* counts from 1; a `while` starts a new one */
    uint64_t uncertainty; /* grows wherever some of the shots may have gone another way */
    qasm_loop *loop;      /* the innermost */
    ARRAY_OF(double) loop_values;
    double unrolled_turns, unrolled_bytes;

    bool reads_files;
    uint32_t include_depth;
    size_t text_bytes;
    ARRAY_OF(char *) included_texts; /* kept to the end, because names point into them */

    name_table statements; /* to a keyword, or to KEYWORD_NONE + an index into `definitions` */
    name_table gate_parameters, gate_qubits; /* of the definition that is being read */
    bool has_qelib;

    ARRAY_OF(definition) definitions;
    ARRAY_OF(gate_call) calls;
    ARRAY_OF(uint32_t) call_qubits; /* indices into the qubits of the enclosing definition */
    expression_pool expressions;
    uint32_t expression_depth;
    bool wants_real; /* in an angle, where 1/2 is 0.5 */
    text_buffer digits;

    ARRAY_OF(operand) operands; /* of the current statement */
    ARRAY_OF(operand) picked;   /* their bits in one repeat of it */
    ARRAY_OF(double) value_stack;
    ARRAY_OF(uint32_t) qubit_stack;

    ARRAY_OF(uint32_t) controls; /* those from `first_control` on hold for the current gate */
    size_t first_control;
    gate_sink sink;
    bool is_prepaid; /* what is being expanded has been charged in full */

    expansion_cost spent;
    bool cost_approved; /* an earlier reading found the whole text to be within the limits */
    bool only_counting; /* expansion has stopped, so the circuit is incomplete */
} parser;

static inline uint32_t operand_bit(const parser *p, const operand *from, uint32_t index) {
    return from->listed ? p->listed_bits.items[from->first + index] : from->first + index;
}

/* The first word of a statement: a keyword, or KEYWORD_NONE and a gate. */
typedef struct statement_head {
    token name;
    keyword word;
    uint32_t gate; /* index into `definitions` */
} statement_head;

/* ---- reader.c ---- */

prism_status qasm_parse_include(parser *p);

/* ---- dialects.c ---- */

/* By the version line, or else by the first declaration or include that tells. */
qasm_dialect qasm_find_dialect(span text);
prism_status qasm_parse_version(parser *p);
prism_status qasm_parse_pragma(parser *p);
prism_status qasm_define_version_3(parser *p);

/* Includes the file if it is one of those that are built in. */
prism_status qasm_include_library(parser *p, token quoted, bool *is_library);

/* These fail for a word of OpenQASM 3 that is not supported; the second also for any such word in
 * a program of another version. */
prism_status qasm_refuse_unsupported_word(const parser *p, token word);
prism_status qasm_refuse_foreign_word(const parser *p, token word);

/* ---- statements.c ---- */

/* Reads `p->in` to its end. */
prism_status qasm_parse_statements(parser *p);
prism_status qasm_parse_statement(parser *p, bool is_first);

/* Reads what follows the word. `destination` is NULL unless the statement assigns the outcome. */
prism_status qasm_parse_measure(parser *p, token statement, const operand *destination);

/* ---- control_flow.c ---- */

/* A statement, or any number in braces, with a scope of its own. */
prism_status qasm_parse_body(parser *p);
prism_status qasm_parse_branch(parser *p, token statement);
prism_status qasm_parse_switch(parser *p, token statement);
prism_status qasm_parse_for(parser *p, token statement);
prism_status qasm_parse_while(parser *p, token statement);
prism_status qasm_parse_exit(parser *p, const statement_head *head);

/* Goes past `closing`. No duration changes a result. */
prism_status qasm_skip_duration(parser *p, int closing);

/* The block of the instruction at index `opening` is empty until it is closed. */
prism_status qasm_append_block(parser *p, token statement, opcode op, circuit_block block);
void qasm_close_block(parser *p, size_t opening);

/* ---- declarations.c ---- */

bool qasm_is_type(span word);
prism_status qasm_read_type(parser *p, value_type *type);

/* From the type on. `qualifier` is const, input, output or NULL. */
prism_status qasm_parse_declaration(parser *p, const statement_head *qualifier);
prism_status qasm_parse_assignment(parser *p);
prism_status qasm_parse_alias(parser *p);
prism_status qasm_declare_constant(parser *p, token name, value_type type, qasm_value *value);

/* ---- symbols.c ---- */

/* NULL if the name is not in scope. Valid until the next declaration. */
symbol *qasm_find_symbol(const parser *p, span name);
prism_status qasm_declare(parser *p, symbol declared);
size_t qasm_open_scope(parser *p);
prism_status qasm_close_scope(parser *p, size_t outer);

/* Sets `bits->first`. Once the program is read, the hidden bits move to their final place. */
prism_status qasm_reserve_hidden(parser *p, operand *bits);
void qasm_place_hidden(prism_circuit *circuit);

/* Reads what follows the name of a symbol in an expression. */
prism_status qasm_read_variable(parser *p, token name, qasm_value *value);

/* ---- expression.c ---- */

prism_status qasm_read_value(parser *p, bool wants_real, qasm_value *value);

/* Reads "+= b" or the like, and applies it to `value`. */
prism_status qasm_read_compound(parser *p, bool wants_real, qasm_value *value);

/* Reads a constant, and leaves nothing in the pool. */
prism_status qasm_read_integer(parser *p, const char *what, int64_t *integer);

/* Reads "(a, b, ...)" if that is next, and otherwise gives an empty list. */
prism_status qasm_read_arguments(parser *p, expression_list *list);

/* ---- literals.c ---- */

prism_status qasm_read_literal(parser *p, qasm_value *value);

/* Appends the number to the circuit's words, without leading zero words. */
prism_status qasm_store_digits(parser *p, token number, uint32_t base, uint32_t *num_words);

/* ---- values.c ---- */

prism_status qasm_push_term(parser *p, expression_term term);
prism_status qasm_push_number(parser *p, double number, value_type type, qasm_value *value);
prism_status qasm_apply_unary(parser *p, expression_term term, qasm_value *value);
prism_status qasm_apply_binary(parser *p, int kind, qasm_value *left, const qasm_value *right);
prism_status qasm_convert(parser *p, qasm_value *value, value_type type);
prism_status qasm_require_known(const parser *p, const qasm_value *value, const char *what);

/* Moves the value from the pool to the circuit. */
prism_status qasm_store_value(parser *p, const qasm_value *value, classical_expression *stored);

/* ---- selection.c ---- */

typedef struct qasm_range {
    int64_t first, step, count;
    bool is_index; /* it had no colon */
} qasm_range;

/* `within` may be NULL. If not, an end may be left out, or count back from the operand's end. */
prism_status qasm_read_range(parser *p, const operand *within, qasm_range *range);

/* Narrows the operand by each index, range or set in brackets that comes next. */
prism_status qasm_read_selection(parser *p, operand *read);
prism_status qasm_list_bit(parser *p, const operand *from, uint32_t index);

/* ---- modifiers.c ---- */

/* Leaves the gate itself in `head`, and the exponents in the pool. */
prism_status qasm_read_modifiers(parser *p, statement_head *head, gate_modifiers *modifiers);
prism_status qasm_check_controls(const parser *p, token gate, uint64_t count);

/* Writes a gate to the parser's sink, under the parser's controls. */
prism_status qasm_write_modified(parser *p, gate_id gate, const double *parameters,
                                 const uint32_t *qubits, bool inverted);

/* ---- operands.c ---- */

prism_status qasm_parse_register(parser *p, bool quantum);

/* Sets `bits->first`. */
prism_status qasm_add_register(parser *p, bool quantum, operand *bits);
prism_status qasm_read_whole_register(parser *p, bool quantum, operand *read);
prism_status qasm_read_operand(parser *p, bool quantum, operand *read);

/* Fills `p->operands`, and reads the ';'. In a gate's body the operands are the gate's qubits. */
prism_status qasm_read_qubit_list(parser *p, bool in_body);

/* Refuses operands, none of them listed, that have a qubit in common. */
prism_status qasm_check_distinct(const parser *p, token gate, const operand *operands,
                                 size_t count);

/* How many times a statement on `p->operands` applies. */
prism_status qasm_count_repeats(const parser *p, token statement, uint32_t *repeats);

/* ---- definitions.c ---- */

prism_status qasm_define_builtins(parser *p);
prism_status qasm_add_builtin(parser *p, const char *name, gate_id gate, definition_kind kind);
prism_status qasm_include_qelib(parser *p, position at);
prism_status qasm_parse_definition(parser *p, bool opaque);

prism_status qasm_read_head(parser *p, const char *wanted, statement_head *head);

/* Reads the rest of a gate call, and checks it against the gate's definition. */
prism_status qasm_read_call(parser *p, statement_head *head, bool in_body, gate_call *call);

/* ---- expansion.c ---- */

/* Counts `repeats` times `cost` against the limits. This may set `p->only_counting`. */
prism_status qasm_charge(parser *p, token statement, expansion_cost cost, uint32_t repeats);

/* Each appends the instructions for a statement on `p->operands`. */
prism_status qasm_expand_gate(parser *p, const statement_head *head, const gate_call *call);
prism_status qasm_expand_operation(parser *p, token statement, opcode op);

#endif
