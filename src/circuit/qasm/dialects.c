/* Which language a program is in, and the gates that each adds to the table's. */
#include "circuit/qasm/parser.h"
#include "circuit/qasm/reader.h"

/* The specification's U, u2 and u3 differ from the table's by phases, which show under control. */
static const char version_3_gates[] =
    "gate u2(f, l) a { u(pi / 2, f, l) a; gphase(-(f + l) / 2); }"
    "gate u3(t, f, l) a { u(t, f, l) a; gphase(-(f + l) / 2); }"
    "gate U(t, f, l) a { u(t, f, l) a; gphase(t / 2); }"
    /* Braket's */
    "gate iswap a, b { s a; s b; cz a, b; swap a, b; }"
    "gate yy(t) a, b { sdg a; sdg b; rxx(t) a, b; s a; s b; }"
    "gate xy(t) a, b { rxx(-t / 2) a, b; yy(-t / 2) a, b; }"
    "gate pswap(t) a, b { swap a, b; rzz(t) a, b; gphase(t / 2); }"
    "gate ecr a, b { s a; sx b; cx a, b; x a; gphase(-pi / 4); }"
    "gate cphaseshift00(t) a, b { x a; x b; cp(t) a, b; x a; x b; }"
    "gate cphaseshift01(t) a, b { x a; cp(t) a, b; x a; }"
    "gate cphaseshift10(t) a, b { x b; cp(t) a, b; x b; }"
    "gate prx(t, f) a { u(t, f - pi / 2, pi / 2 - f) a; }"
    "gate gpi(f) a { u(pi, f, pi - f) a; }"
    "gate gpi2(f) a { prx(pi / 2, f) a; }"
    "gate ms(f, g, t) a, b { rz(-f) a; rz(-g) b; rxx(t) a, b; rz(f) a; rz(g) b; }";

static const struct {
    const char *name;
    gate_id gate;
} version_3_aliases[] = {{"phase", GATE_P}, {"cphase", GATE_CP},    {"i", GATE_ID},
                         {"v", GATE_SX},    {"vi", GATE_SXDG},      {"si", GATE_SDG},
                         {"ti", GATE_TDG},  {"cnot", GATE_CX},      {"ccnot", GATE_CCX},
                         {"cv", GATE_CSX},  {"phaseshift", GATE_P}, {"cphaseshift", GATE_CP},
                         {"xx", GATE_RXX},  {"zz", GATE_RZZ}};

static const char hqslib_gates[] =
    "gate Rz(t) a { rz(t) a; }"
    "gate U1q(t, f) a { U(t, f - pi / 2, pi / 2 - f) a; }"
    "gate RZZ(t) a, b { rzz(t) a, b; }"
    "gate ZZ a, b { rzz(pi / 2) a, b; }"
    "gate Rxxyyzz(f, t, l) a, b { rxx(f) a, b; sdg a; sdg b; rxx(t) a, b; s a; s b; rzz(l) a, b; }"
    "gate cs a, b { cu1(pi / 2) a, b; }"
    "gate csdg a, b { cu1(-pi / 2) a, b; }";

static const char *const unsupported_words[] = {
    "def", "return", "extern", "defcal", "cal", "defcalgrammar", "array", "complex", "end", "nop"};

static bool is_among(span word, const char *const *words, size_t count, bool in_any_case) {
    for (size_t i = 0; i < count; i++) {
        if (in_any_case ? spans_equal_in_any_case(word, span_of(words[i]))
                        : span_is(word, words[i])) {
            return true;
        }
    }
    return false;
}

static bool names_file(token quoted, const char *file) {
    return quoted.kind == TOKEN_STRING &&
           span_is((span){quoted.text.text + 1, quoted.text.length - 2}, file);
}

qasm_dialect qasm_find_dialect(span text) {
    lexer in;
    lexer_start(&in, text, "", true);
    for (int last = ';'; in.current.kind != TOKEN_END;) {
        const token next = lexer_take(&in);
        if (span_is(next.text, "OPENQASM")) {
            return span_starts_with(in.current.text, "3") ? DIALECT_3 : DIALECT_2;
        }
        if (span_is(next.text, "qreg") || names_file(next, "qelib1.inc")) {
            break;
        }
        if (names_file(next, "stdgates.inc") || next.kind == TOKEN_PHYSICAL ||
            ((last == ';' || last == '}') && span_is(next.text, "qubit"))) {
            return DIALECT_3;
        }
        last = next.kind;
    }
    return DIALECT_2;
}

prism_status qasm_parse_version(parser *p) {
    const token version = p->in.current;
    if (!lexer_accept(&p->in, TOKEN_REAL)) {
        TRY(lexer_expect(&p->in, TOKEN_INTEGER, "a version number"));
    }
    static const char *const known[] = {"2", "2.0", "3", "3.0", "3.1"};
    if (!is_among(version.text, known, ARRAY_LENGTH(known), false) ||
        (version.text.text[0] == '3') != (p->dialect == DIALECT_3)) {
        return UNSUPPORTED(
            &p->in, version.at,
            "OpenQASM %.*s is not supported here; this program is read as version %d",
            SPAN_ARGS(version.text), p->dialect == DIALECT_3 ? 3 : 2);
    }
    return lexer_expect(&p->in, ';', "';'");
}

/* The program may define these names again. */
static prism_status define_library(parser *p, const char *text) {
    const lexer outer = p->in;
    const size_t first = p->definitions.count;
    lexer_start(&p->in, span_of(text), outer.name, true);
    TRY(qasm_parse_statements(p));
    for (size_t i = first; i < p->definitions.count; i++) {
        p->definitions.items[i].is_replaceable = true;
    }
    p->in = outer;
    return PRISM_OK;
}

prism_status qasm_define_version_3(parser *p) {
    for (size_t i = 0; i < ARRAY_LENGTH(version_3_aliases); i++) {
        TRY(qasm_add_builtin(p, version_3_aliases[i].name, version_3_aliases[i].gate,
                             DEFINITION_ENLARGED));
    }
    return define_library(p, version_3_gates);
}

prism_status qasm_include_library(parser *p, token quoted, bool *is_library) {
    const bool is_hqslib =
        names_file(quoted, "hqslib1.inc") || names_file(quoted, "hqslib1_dev.inc");
    const bool is_stdgates = names_file(quoted, "stdgates.inc");
    *is_library = is_hqslib || is_stdgates || names_file(quoted, "qelib1.inc");
    if (p->dialect == DIALECT_3 ? is_hqslib : is_stdgates) {
        return UNSUPPORTED(&p->in, quoted.at,
                           "%.*s belongs to OpenQASM %d, which this program is not",
                           SPAN_ARGS(quoted.text), is_hqslib ? 2 : 3);
    }
    if (!*is_library || p->dialect != DIALECT_2) {
        return PRISM_OK;
    }
    TRY(qasm_include_qelib(p, quoted.at));
    if (!is_hqslib) {
        return PRISM_OK;
    }
    p->dialect = DIALECT_HQSLIB;
    p->in.extended = true;
    return define_library(p, hqslib_gates);
}

prism_status qasm_refuse_unsupported_word(const parser *p, token word) {
    if (is_among(word.text, unsupported_words, ARRAY_LENGTH(unsupported_words), false)) {
        return UNSUPPORTED(&p->in, word.at, "OpenQASM 3's '%.*s' is not supported",
                           SPAN_ARGS(word.text));
    }
    return PRISM_OK;
}

prism_status qasm_refuse_foreign_word(const parser *p, token word) {
    TRY(qasm_refuse_unsupported_word(p, word));
    if (p->dialect == DIALECT_3) {
        return PRISM_OK;
    }
    const bool assigns =
        qasm_find_symbol(p, word.text) && (p->in.current.kind == '=' || p->in.current.kind == '[');
    if (assigns || qasm_is_type(word.text) ||
        is_among(word.text, qasm_keywords, KEYWORD_NONE, false)) {
        return UNSUPPORTED(&p->in, word.at,
                           "%s'%.*s' belongs to OpenQASM 3, which this program is not",
                           assigns ? "assigning to " : "", SPAN_ARGS(word.text));
    }
    return PRISM_OK;
}

prism_status qasm_parse_pragma(parser *p) {
    const token line = lexer_take(&p->in);
    const uint32_t start = line.text.text[0] == '#' ? sizeof "#pragma" - 1 : sizeof "pragma" - 1;
    lexer words;
    lexer_start(&words, (span){line.text.text + start, line.text.length - start}, "", true);
    if (span_is(lexer_take(&words).text, "braket") &&
        span_is(lexer_take(&words).text, "verbatim") && words.current.kind == TOKEN_END) {
        return PRISM_OK;
    }
    return UNSUPPORTED(&p->in, line.at,
                       "'%.*s' is not supported; the only pragma is 'braket verbatim'",
                       SPAN_ARGS(line.text));
}

bool qasm_is_keyword(span word) {
    return qasm_is_type(word) || is_among(word, qasm_keywords, KEYWORD_NONE, true) ||
           span_is(word, "def") || span_is(word, "defcal");
}
