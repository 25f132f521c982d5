/* Reading a whole program, from text or from files. */
#include "circuit/qasm/parser.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef ARRAY_OF(char) text_buffer;

static prism_status check_text_size(const char *name, size_t bytes) {
    if (bytes > QASM_MAX_TEXT_BYTES) {
        return FAIL(PRISM_ERROR_UNSUPPORTED, "%s: the text is past the limit of %d bytes", name,
                    QASM_MAX_TEXT_BYTES);
    }
    return PRISM_OK;
}

static prism_status cannot_read(const char *path) {
    return FAIL(PRISM_ERROR_SYSTEM, "cannot read %.1000s: %m", path);
}

static prism_status read_stream(FILE *file, const char *path, size_t bytes_before,
                                text_buffer *text) {
    enum { CHUNK_BYTES = 1 << 16 };
    struct stat facts;
    if (fstat(fileno(file), &facts) == 0) {
        TRY(check_text_size(path, bytes_before + (size_t)facts.st_size));
    }
    for (;;) {
        TRY(ARRAY_RESERVE(text, CHUNK_BYTES));
        char *chunk = text->items + text->count;
        const size_t bytes = fread(chunk, 1, CHUNK_BYTES, file);
        if (ferror(file)) {
            return cannot_read(path);
        }
        text->count += bytes;
        TRY(check_text_size(path, bytes_before + text->count));
        /* The lexer will refuse a NUL, so the rest of a binary file is not worth reading. */
        if (bytes < CHUNK_BYTES || memchr(chunk, 0, bytes)) {
            return PRISM_OK;
        }
    }
}

/* The caller frees `text`, also on failure. */
static prism_status read_file(const char *path, size_t bytes_before, text_buffer *text) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return cannot_read(path);
    }
    const prism_status status = read_stream(file, path, bytes_before, text);
    (void)fclose(file);
    return status;
}

/* Adds `folder` + `name` to the circuit's sources. */
static prism_status add_source(prism_circuit *circuit, span folder, span name, const char **added) {
    TRY(ARRAY_RESERVE(&circuit->sources, 1));
    char *path = NULL;
    TRY(ALLOCATE(&path, (size_t)folder.length + name.length + 1));
    memcpy(path, folder.text, folder.length);
    memcpy(path + folder.length, name.text, name.length);
    circuit->sources.items[circuit->sources.count++] = path;
    *added = path;
    return PRISM_OK;
}

/* The parser keeps the text. */
static prism_status load_include(parser *p, const char *path, span *loaded) {
    /* A pipe or a terminal would keep the reader waiting. */
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) {
        return FAIL(PRISM_ERROR_SYSTEM, "cannot include %.1000s: not a regular file", path);
    }
    TRY(ARRAY_RESERVE(&p->included_texts, 1));
    text_buffer text = {0};
    const prism_status status = read_file(path, p->text_bytes, &text);
    p->included_texts.items[p->included_texts.count++] = text.items;
    p->text_bytes += text.count;
    *loaded = (span){text.items, (uint32_t)text.count};
    return status;
}

static prism_status check_include_allowed(const parser *p, span file, position at) {
    TRY(qasm_refuse_foreign_include(p, file, at));
    if (!p->reads_files) {
        return UNSUPPORTED(&p->in, at,
                           "cannot include \"%.*s\": a circuit that is not read from a file can "
                           "include only \"qelib1.inc\"",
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
    TRY(add_source(p->circuit, folder, file, &path));
    span text = {0};
    const prism_status status = load_include(p, path, &text);
    if (status != PRISM_OK) {
        lexer_locate_error(&outer, at);
        return status;
    }
    p->source = (uint16_t)(p->circuit->sources.count - 1);
    p->include_depth++;
    TRY(lexer_start(&p->in, text, path));
    TRY(qasm_parse_statements(p));
    p->include_depth--;
    p->source = outer_source;
    p->in = outer;
    return PRISM_OK;
}

prism_status qasm_parse_include(parser *p) {
    token quoted;
    TRY(lexer_read(&p->in, TOKEN_STRING, "a file name in quotes", &quoted));
    TRY(lexer_expect(&p->in, ';', "';'"));
    const span file = {quoted.text.text + 1, quoted.text.length - 2};
    return span_is(file, "qelib1.inc") ? qasm_include_qelib(p, quoted.at)
                                       : include_file(p, file, quoted.at);
}

static prism_status parse_program(parser *p, span text, const char *name) {
    TRY(ALLOCATE(&p->circuit, 1));
    TRY(add_source(p->circuit, span_of(""), span_of(name), &name));
    TRY(expression_pool_init(&p->expressions));
    TRY(qasm_define_builtins(p));
    p->text_bytes = text.length;
    TRY(lexer_start(&p->in, text, name));
    if (p->in.current.kind == TOKEN_END) {
        return MALFORMED(&p->in, p->in.previous_end, "the circuit is empty: it has no statements");
    }
    TRY(qasm_refuse_stim(p));
    return qasm_parse_statements(p);
}

/* Frees all but the circuit. */
static void free_parser(parser *p) {
    for (size_t i = 0; i < p->included_texts.count; i++) {
        free(p->included_texts.items[i]);
    }
    free((void *)p->included_texts.items);
    name_table_clear(&p->statements);
    name_table_clear(&p->quantum_registers);
    name_table_clear(&p->classical_registers);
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

static prism_status read_program(span text, const char *name, bool reads_files,
                                 prism_circuit **circuit) {
    /* At most twice: once the cost is approved, the reader never falls back to counting. */
    for (bool cost_approved = false;; cost_approved = true) {
        parser p = {.reads_files = reads_files, .cost_approved = cost_approved};
        const prism_status status = parse_program(&p, text, name);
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

prism_status prism_circuit_parse(const char *text, size_t length, const char *name,
                                 prism_circuit **circuit) {
    REQUIRE_POINTER(circuit);
    *circuit = NULL;
    REQUIRE_POINTER(text);
    name = name ? name : "<input>";
    TRY(check_text_size(name, length));
    return read_program((span){text, (uint32_t)length}, name, false, circuit);
}

prism_status prism_circuit_read_file(const char *path, prism_circuit **circuit) {
    REQUIRE_POINTER(circuit);
    *circuit = NULL;
    REQUIRE_POINTER(path);
    text_buffer text = {0};
    prism_status status = read_file(path, 0, &text);
    if (status == PRISM_OK) {
        status = read_program((span){text.items, (uint32_t)text.count}, path, true, circuit);
    }
    free(text.items);
    return status;
}
