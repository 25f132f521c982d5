/* Reading a circuit in whichever language it is written. */
#include "circuit/qasm/reader.h"
#include "circuit/source.h"
#include "circuit/stim/reader.h"

#include <math.h>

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

static prism_status read_text(span text, const char *name, qasm_options options,
                              prism_circuit **circuit) {
    for (size_t i = 0; i < options.num_inputs; i++) {
        if (!options.inputs || !options.inputs[i].name) {
            return FAIL(PRISM_ERROR_ARGUMENT, "input %zu or its name is NULL", i);
        }
        if (!isfinite(options.inputs[i].value)) {
            return FAIL(PRISM_ERROR_ARGUMENT, "input '%.200s' is not finite",
                        options.inputs[i].name);
        }
    }
    TRY(source_prepare(&text, name));
    if (!is_stim(text)) {
        return qasm_read(text, name, options, circuit);
    }
    if (options.num_inputs > 0) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%s: a Stim circuit has no input '%.200s'", name,
                    options.inputs[0].name);
    }
    return stim_read(text, name, circuit);
}

prism_status prism_circuit_parse_with_inputs(const char *text, size_t length, const char *name,
                                             const prism_input *inputs, size_t num_inputs,
                                             prism_circuit **circuit) {
    REQUIRE_POINTER(circuit);
    *circuit = NULL;
    REQUIRE_POINTER(text);
    name = name ? name : "<input>";
    TRY(source_check_size(name, length));
    return read_text((span){text, (uint32_t)length}, name,
                     (qasm_options){false, inputs, num_inputs}, circuit);
}

prism_status prism_circuit_read_file_with_inputs(const char *path, const prism_input *inputs,
                                                 size_t num_inputs, prism_circuit **circuit) {
    REQUIRE_POINTER(circuit);
    *circuit = NULL;
    REQUIRE_POINTER(path);
    text_buffer text = {0};
    prism_status status = source_read_file(path, 0, &text);
    if (status == PRISM_OK) {
        status = read_text((span){text.items, (uint32_t)text.count}, path,
                           (qasm_options){true, inputs, num_inputs}, circuit);
    }
    free(text.items);
    return status;
}

prism_status prism_circuit_parse(const char *text, size_t length, const char *name,
                                 prism_circuit **circuit) {
    return prism_circuit_parse_with_inputs(text, length, name, NULL, 0, circuit);
}

prism_status prism_circuit_read_file(const char *path, prism_circuit **circuit) {
    return prism_circuit_read_file_with_inputs(path, NULL, 0, circuit);
}
