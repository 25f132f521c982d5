/* Reading a circuit in whichever language it is written. */
#include "circuit/qasm/reader.h"
#include "circuit/source.h"
#include "circuit/stim/reader.h"

static const char *skip_line(const char *at, const char *end) {
    while (at < end && !is_line_end(*at)) {
        at++;
    }
    return at;
}

/* `at` is just past a line's first word. Stim has a semicolon only in a tag or a comment, and
 * OpenQASM has no number after a name. */
static bool continues_as_openqasm(const char *at, const char *end) {
    end = skip_line(at, end);
    if (at < end && *at == '[') {
        while (at < end && *at != ']') {
            at++;
        }
    }
    while (at < end && is_space(*at)) {
        at++;
    }
    if (at < end && is_digit(*at)) {
        return false;
    }
    while (at < end && *at != ';' && *at != '#') {
        at++;
    }
    return at < end && *at == ';';
}

/* Goes by the first statement, past comments of either kind, so that a file with a mistake in it
 * still reaches the reader that can explain the mistake. */
static bool is_stim(span text) {
    const char *at = text.text;
    const char *end = at + text.length;
    bool has_stim_comment = false;
    while (at < end) {
        if (*at == '#' || (*at == '/' && at + 1 < end && at[1] == '/')) {
            has_stim_comment = has_stim_comment || *at == '#';
            at = skip_line(at, end);
        } else if (is_space(*at)) {
            at++;
        } else {
            break;
        }
    }
    if (at == end || !is_letter(*at)) {
        return has_stim_comment;
    }
    const char *word = at;
    while (at < end && (is_letter(*at) || is_digit(*at))) {
        at++;
    }
    return !qasm_is_keyword((span){word, (uint32_t)(at - word)}) && !continues_as_openqasm(at, end);
}

static prism_status read_text(span text, const char *name, bool reads_files,
                              prism_circuit **circuit) {
    TRY(source_prepare(&text, name));
    return is_stim(text) ? stim_read(text, name, circuit)
                         : qasm_read(text, name, reads_files, circuit);
}

prism_status prism_circuit_parse(const char *text, size_t length, const char *name,
                                 prism_circuit **circuit) {
    REQUIRE_POINTER(circuit);
    *circuit = NULL;
    REQUIRE_POINTER(text);
    name = name ? name : "<input>";
    TRY(source_check_size(name, length));
    return read_text((span){text, (uint32_t)length}, name, false, circuit);
}

prism_status prism_circuit_read_file(const char *path, prism_circuit **circuit) {
    REQUIRE_POINTER(circuit);
    *circuit = NULL;
    REQUIRE_POINTER(path);
    text_buffer text = {0};
    prism_status status = source_read_file(path, 0, &text);
    if (status == PRISM_OK) {
        status = read_text((span){text.items, (uint32_t)text.count}, path, true, circuit);
    }
    free(text.items);
    return status;
}
