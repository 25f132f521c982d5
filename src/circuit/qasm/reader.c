/* Reading a whole program, from text or from files. */
#include "circuit/qasm/reader.h"

#include "circuit/qasm/parser.h"

#include <string.h>
#include <sys/stat.h>

/* The parser keeps the text. */
static prism_status load_include(parser *p, const char *path, span *loaded) {
    /* A pipe or a terminal would keep the reader waiting. */
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) {
        return FAIL(PRISM_ERROR_SYSTEM, "cannot include %.1000s: not a regular file", path);
    }
    TRY(ARRAY_RESERVE(&p->included_texts, 1));
    text_buffer text = {0};
    const prism_status status = source_read_file(path, p->text_bytes, &text);
    p->included_texts.items[p->included_texts.count++] = text.items;
    p->text_bytes += text.count;
    *loaded = (span){text.items, (uint32_t)text.count};
    return status;
}

static prism_status check_include_allowed(const parser *p, span file, position at) {
    if (!p->reads_files) {
        return UNSUPPORTED(&p->in, at,
                           "cannot include \"%.*s\": a circuit that is not read from a file can "
                           "include only \"qelib1.inc\", \"stdgates.inc\" and \"hqslib1.inc\"",
                           SPAN_ARGS(file));
    }
    if (p->include_depth == QASM_MAX_INCLUDE_DEPTH) {
        return UNSUPPORTED(
            &p->in, at, "includes nest deeper than the limit of %d; does \"%.*s\" include itself?",
            QASM_MAX_INCLUDE_DEPTH, SPAN_ARGS(file));
    }
    if (p->included_texts.count == QASM_MAX_INCLUDES) {
        return UNSUPPORTED(&p->in, at, "\"%.*s\" is past the limit of %d includes", SPAN_ARGS(file),
                           QASM_MAX_INCLUDES);
    }
    return PRISM_OK;
}

static prism_status include_file(parser *p, span file, position at) {
    TRY(check_include_allowed(p, file, at));
    const lexer outer = p->in;
    const uint16_t outer_source = p->source;
    const char *slash = file.text[0] == '/' ? NULL : strrchr(outer.name, '/');
    const span folder = {outer.name, slash ? (uint32_t)(slash - outer.name) + 1 : 0};
    const char *path = NULL;
    TRY(source_add(p->circuit, folder, file, &path));
    span text = {0};
    const prism_status status = load_include(p, path, &text);
    if (status != PRISM_OK) {
        source_locate_error(outer.name, at);
        return status;
    }
    p->source = (uint16_t)(p->circuit->sources.count - 1);
    p->include_depth++;
    TRY(source_prepare(&text, path));
    lexer_start(&p->in, text, path, outer.extended);
    TRY(qasm_parse_statements(p));
    p->include_depth--;
    p->source = outer_source;
    p->in = outer;
    p->in.extended = p->dialect != DIALECT_2;
    return PRISM_OK;
}

prism_status qasm_parse_include(parser *p) {
    token quoted;
    TRY(lexer_read(&p->in, TOKEN_STRING, "a file name in quotes", &quoted));
    TRY(lexer_expect(&p->in, ';', "';'"));
    const span file = {quoted.text.text + 1, quoted.text.length - 2};
    bool is_library = false;
    TRY(qasm_include_library(p, quoted, &is_library));
    return is_library ? PRISM_OK : include_file(p, file, quoted.at);
}

static prism_status name_inputs(parser *p, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const span name = span_of(p->inputs[i].name);
        if (name_table_find(&p->input_names, name)) {
            return FAIL(PRISM_ERROR_ARGUMENT, "input '%.*s' is given twice", SPAN_ARGS(name));
        }
        TRY(name_table_set(&p->input_names, name, (uint32_t)i));
    }
    return PRISM_OK;
}

static prism_status check_inputs_declared(const parser *p) {
    for (size_t i = 0; i < p->input_names.count; i++) {
        const span name = span_of(p->inputs[i].name);
        if (!name_table_find(&p->declared_inputs, name)) {
            return FAIL(PRISM_ERROR_ARGUMENT, "%s: the circuit has no input '%.*s'", p->in.name,
                        SPAN_ARGS(name));
        }
    }
    return PRISM_OK;
}

static prism_status parse_program(parser *p, span text, const char *name, size_t num_inputs) {
    TRY(name_inputs(p, num_inputs));
    TRY(ALLOCATE(&p->circuit, 1));
    TRY(source_add(p->circuit, span_of(""), span_of(name), &name));
    TRY(expression_pool_init(&p->expressions, p->dialect == DIALECT_3));
    p->text_bytes = text.length;
    lexer_start(&p->in, text, name, p->dialect == DIALECT_3);
    TRY(qasm_define_builtins(p));
    if (p->in.current.kind == TOKEN_END) {
        return MALFORMED(&p->in, p->in.previous_end, "the circuit is empty: it has no statements");
    }
    TRY(qasm_parse_statements(p));
    qasm_place_hidden(p->circuit);
    return check_inputs_declared(p);
}

/* Frees all but the circuit. */
static void free_parser(parser *p) {
    for (size_t i = 0; i < p->included_texts.count; i++) {
        free(p->included_texts.items[i]);
    }
    free((void *)p->included_texts.items);
    name_table_clear(&p->statements);
    name_table_clear(&p->input_names);
    name_table_clear(&p->declared_inputs);
    name_table_clear(&p->symbol_names);
    free(p->symbols.items);
    free(p->listed_bits.items);
    free(p->loop_values.items);
    free(p->digits.items);
    free(p->picked.items);
    free(p->controls.items);
    name_table_clear(&p->gate_parameters);
    name_table_clear(&p->gate_qubits);
    free(p->definitions.items);
    free(p->calls.items);
    free(p->call_qubits.items);
    expression_pool_free(&p->expressions);
    free(p->operands.items);
    free(p->value_stack.items);
    free(p->qubit_stack.items);
}

/* Judges by a typical instruction, with two qubits and one angle. */
static prism_status check_memory(const char *name, double instructions) {
    const double need =
        instructions * (sizeof(instruction) + 2 * sizeof(uint32_t) + sizeof(double));
    const double available = (double)memory_available();
    if (need > available) {
        return FAIL(PRISM_ERROR_MEMORY,
                    "%s: the circuit expands to %.0f instructions, which need about %s of memory; "
                    "%s is available",
                    name, instructions, bytes_as_text(need).text, bytes_as_text(available).text);
    }
    return PRISM_OK;
}

prism_status qasm_read(span text, const char *name, qasm_options options, prism_circuit **circuit) {
    const qasm_dialect dialect = qasm_find_dialect(text);
    /* At most twice: once the cost is approved, the reader never falls back to counting. */
    for (bool cost_approved = false;; cost_approved = true) {
        parser p = {.dialect = dialect,
                    .inputs = options.inputs,
                    .era = 1,
                    .reads_files = options.reads_files,
                    .cost_approved = cost_approved};
        const prism_status status = parse_program(&p, text, name, options.num_inputs);
        free_parser(&p);
        if (status == PRISM_OK && !p.only_counting) {
            *circuit = p.circuit;
            return PRISM_OK;
        }
        prism_circuit_destroy(p.circuit);
        TRY(status);
        TRY(check_memory(name, p.spent.instructions));
    }
}
