/* Recognising the languages that are easily taken for OpenQASM 2, to refuse them by name. */
#include "circuit/qasm/parser.h"
#include "circuit/qasm/reader.h"

#define ONLY_OPENQASM_2 "is not supported; only OpenQASM 2 with qelib1.inc is"

static const char *const openqasm3_words[] = {
    "qubit", "bit",    "int",     "uint", "float", "angle",  "bool",   "const",
    "input", "output", "let",     "def",  "for",   "while",  "switch", "else",
    "box",   "ctrl",   "negctrl", "inv",  "pow",   "gphase", "defcal"};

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

static bool is_among(span word, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (spans_equal_in_any_case(word, span_of(words[i]))) {
            return true;
        }
    }
    return false;
}

bool qasm_is_keyword(span word) {
    return is_among(word, qasm_keywords, KEYWORD_NONE) ||
           is_among(word, openqasm3_words, ARRAY_LENGTH(openqasm3_words));
}
