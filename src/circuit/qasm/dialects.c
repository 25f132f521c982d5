/* Recognising the languages that are easily taken for OpenQASM 2, to refuse them by name. */
#include "circuit/qasm/parser.h"

#define ONLY_OPENQASM_2 "is not supported; only OpenQASM 2 with qelib1.inc is"

prism_status qasm_parse_version(parser *p) {
    const token version = p->in.current;
    if (!lexer_accept(&p->in, TOKEN_REAL)) {
        TRY(lexer_expect(&p->in, TOKEN_INTEGER, "a version number"));
    }
    if (!span_is(version.text, "2.0") && !span_is(version.text, "2")) {
        return UNSUPPORTED(&p->in, version.at, "OpenQASM %.*s " ONLY_OPENQASM_2,
                           SPAN_ARGS(version.text));
    }
    return lexer_expect(&p->in, ';', "';'");
}

prism_status qasm_refuse_foreign_include(const parser *p, span file, position at) {
    if (span_is(file, "stdgates.inc")) {
        return UNSUPPORTED(&p->in, at,
                           "stdgates.inc belongs to OpenQASM 3, which " ONLY_OPENQASM_2);
    }
    if (span_is(file, "hqslib1.inc") || span_is(file, "hqslib1_dev.inc")) {
        return UNSUPPORTED(&p->in, at, "Quantinuum's dialect (%.*s) " ONLY_OPENQASM_2,
                           SPAN_ARGS(file));
    }
    return PRISM_OK;
}

prism_status qasm_refuse_foreign_word(const parser *p, token word) {
    static const char *const openqasm3_words[] = {
        "qubit", "bit",    "int",     "uint", "float", "angle",  "bool",   "const",
        "input", "output", "let",     "def",  "for",   "while",  "switch", "else",
        "box",   "ctrl",   "negctrl", "inv",  "pow",   "gphase", "defcal"};
    for (size_t i = 0; i < ARRAY_LENGTH(openqasm3_words); i++) {
        if (span_is(word.text, openqasm3_words[i])) {
            return UNSUPPORTED(&p->in, word.at,
                               "'%s' belongs to OpenQASM 3, which " ONLY_OPENQASM_2,
                               openqasm3_words[i]);
        }
    }
    if (name_table_find(&p->classical_registers, word.text) &&
        (p->in.current.kind == '=' || p->in.current.kind == '[')) {
        return UNSUPPORTED(&p->in, word.at,
                           "assigning to '%.*s' belongs to OpenQASM 3, which " ONLY_OPENQASM_2,
                           SPAN_ARGS(word.text));
    }
    return PRISM_OK;
}

static bool is_hash(token next) {
    return next.kind == TOKEN_INVALID && next.text.text[0] == '#';
}

static bool has_lower_case(span name) {
    for (uint32_t i = 0; i < name.length; i++) {
        if (name.text[i] >= 'a' && name.text[i] <= 'z') {
            return true;
        }
    }
    return false;
}

/* A program opens with a keyword. Stim's first line, after its # comments, has no semicolon, and
 * has a name in capitals or ends with a qubit's number. */
prism_status qasm_refuse_stim(const parser *p) {
    lexer ahead = p->in;
    while (is_hash(ahead.current)) {
        const uint32_t line = ahead.current.at.line;
        while (ahead.current.kind != TOKEN_END && ahead.current.at.line == line) {
            (void)lexer_take(&ahead);
        }
    }
    const token first = lexer_take(&ahead);
    const name_entry *known = name_table_find_in_any_case(&p->statements, first.text);
    if (first.kind != TOKEN_NAME || (known && known->value < KEYWORD_NONE)) {
        return PRISM_OK;
    }
    int last = first.kind;
    while (last != ';' && ahead.current.kind != TOKEN_END && !is_hash(ahead.current) &&
           ahead.current.at.line == first.at.line) {
        last = lexer_take(&ahead).kind;
    }
    if (last == TOKEN_INTEGER || (last != ';' && !has_lower_case(first.text))) {
        return UNSUPPORTED(&p->in, first.at,
                           "this looks like a Stim circuit, which " ONLY_OPENQASM_2);
    }
    return PRISM_OK;
}
