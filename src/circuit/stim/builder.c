/* Each call is written as a line of text for the reader, so that one set of rules serves both. */
#include "prismgpu/builder.h"

#include "circuit/stim/parser.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct prism_builder {
    stim_parser parser;
    text_buffer line;
    uint32_t lines_read;
    size_t bytes_read; /* the limit on a text bounds the circuit's indices, so it holds here too */
};

prism_status prism_builder_create(const char *name, prism_builder **builder) {
    REQUIRE_POINTER(builder);
    *builder = NULL;
    TRY(ALLOCATE(builder, 1));
    const prism_status status = stim_parser_start(&(*builder)->parser, name ? name : "<builder>");
    if (status != PRISM_OK) {
        prism_builder_destroy(*builder);
        *builder = NULL;
    }
    return status;
}

void prism_builder_destroy(prism_builder *builder) {
    if (builder) {
        stim_parser_free(&builder->parser);
        free(builder->line.items);
        free(builder);
    }
}

/* ---- Writing a line ---- */

static prism_status write_text(prism_builder *builder, const char *text) {
    text_buffer *line = &builder->line;
    const size_t length = strlen(text);
    TRY(source_check_size(builder->parser.in.name, builder->bytes_read + line->count + length));
    TRY(ARRAY_RESERVE(line, length + 1));
    memcpy(line->items + line->count, text, length + 1);
    line->count += length;
    return PRISM_OK;
}

static prism_status start_line(prism_builder *builder, const char *text) {
    builder->line.count = 0;
    return write_text(builder, text);
}

static prism_status write_arguments(prism_builder *builder, const double *arguments, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char number[NUMBER_TEXT_BYTES];
        TRY(number_write(&builder->parser.in.numbers, arguments[i], number));
        TRY(write_text(builder, i == 0 ? "(" : ","));
        TRY(write_text(builder, number));
    }
    return write_text(builder, count > 0 ? ")" : "");
}

static prism_status write_target(prism_builder *builder, prism_target target) {
    static const struct {
        const char *before, *after;
    } forms[] = {[PRISM_TARGET_QUBIT] = {"", ""},        [PRISM_TARGET_X] = {"X", ""},
                 [PRISM_TARGET_Y] = {"Y", ""},           [PRISM_TARGET_Z] = {"Z", ""},
                 [PRISM_TARGET_RECORD] = {"rec[-", "]"}, [PRISM_TARGET_SWEEP] = {"sweep[", "]"}};
    if ((unsigned)target.kind >= ARRAY_LENGTH(forms)) {
        return FAIL(PRISM_ERROR_ARGUMENT, "there is no kind of target number %d", (int)target.kind);
    }
    if (target.inverted && target.kind > PRISM_TARGET_Z) {
        return FAIL(PRISM_ERROR_ARGUMENT, "only a qubit or a Pauli can be an inverted target");
    }
    if (target.kind == PRISM_TARGET_COMBINER) {
        return write_text(builder, " *");
    }
    char text[32];
    (void)snprintf(text, sizeof text, " %s%s%u%s", target.inverted ? "!" : "",
                   forms[target.kind].before, target.index, forms[target.kind].after);
    return write_text(builder, text);
}

/* ---- Reading it ---- */

/* Takes out what has been added since `earlier` was copied from the circuit. */
static void rewind_circuit(prism_circuit *circuit, const prism_circuit *earlier) {
    circuit->num_qubits = earlier->num_qubits;
    circuit->num_observables = earlier->num_observables;
    circuit->num_sweep_bits = earlier->num_sweep_bits;
    circuit->max_lookback = earlier->max_lookback;
    circuit->totals = earlier->totals;
    circuit->instructions.count = earlier->instructions.count;
    circuit->targets.count = earlier->targets.count;
    circuit->terms.count = earlier->terms.count;
    circuit->arguments.count = earlier->arguments.count;
    circuit->blocks.count = earlier->blocks.count;
}

static prism_status read_line(prism_builder *builder) {
    stim_parser *p = &builder->parser;
    const prism_circuit earlier = *p->circuit;
    const size_t open_blocks = p->blocks.count;
    const uint32_t earlier_records = p->earlier_records;
    const span text = {builder->line.items, (uint32_t)builder->line.count};
    const prism_status status = stim_parser_read(p, text, builder->lines_read + 1);
    if (status == PRISM_OK) {
        builder->lines_read++;
        builder->bytes_read += text.length;
    } else {
        rewind_circuit(p->circuit, &earlier);
        p->blocks.count = open_blocks;
        p->earlier_records = earlier_records;
    }
    return status;
}

/* ---- The calls ---- */

/* Anything more than a name could be read as arguments, targets or further lines. */
static prism_status check_name(const char *name) {
    size_t length = 0;
    while (is_letter(name[length]) || is_digit(name[length])) {
        length++;
    }
    if (!is_letter(name[0]) || name[length] != 0) {
        return FAIL(PRISM_ERROR_ARGUMENT,
                    "'%.200s' is not the name of an instruction: that is a letter, and then only "
                    "letters, digits and '_'",
                    name);
    }
    if (spans_equal_in_any_case(span_of(name), span_of("REPEAT"))) {
        return FAIL(PRISM_ERROR_ARGUMENT, "a REPEAT starts with prism_builder_begin_repeat()");
    }
    return PRISM_OK;
}

prism_status prism_builder_append(prism_builder *builder, const char *name, const double *arguments,
                                  size_t num_arguments, const prism_target *targets,
                                  size_t num_targets) {
    REQUIRE_POINTER(builder);
    REQUIRE_POINTER(name);
    if (num_arguments > 0) {
        REQUIRE_POINTER(arguments);
    }
    if (num_targets > 0) {
        REQUIRE_POINTER(targets);
    }
    TRY(check_name(name));
    TRY(start_line(builder, name));
    TRY(write_arguments(builder, arguments, num_arguments));
    for (size_t i = 0; i < num_targets; i++) {
        TRY(write_target(builder, targets[i]));
    }
    return read_line(builder);
}

prism_status prism_builder_begin_repeat(prism_builder *builder, uint64_t repetitions) {
    REQUIRE_POINTER(builder);
    char text[32];
    (void)snprintf(text, sizeof text, "REPEAT %" PRIu64 " {", repetitions);
    TRY(start_line(builder, text));
    return read_line(builder);
}

prism_status prism_builder_end_repeat(prism_builder *builder) {
    REQUIRE_POINTER(builder);
    TRY(start_line(builder, "}"));
    return read_line(builder);
}

prism_status prism_builder_finish(prism_builder *builder, prism_circuit **circuit) {
    REQUIRE_POINTER(circuit);
    *circuit = NULL;
    REQUIRE_POINTER(builder);
    stim_parser fresh;
    prism_status status = stim_parser_start(&fresh, builder->parser.in.name);
    if (status == PRISM_OK) {
        status = stim_parser_finish(&builder->parser, circuit);
    }
    stim_parser_free(status == PRISM_OK ? &builder->parser : &fresh);
    if (status == PRISM_OK) {
        *builder = (prism_builder){.parser = fresh, .line = builder->line};
    }
    return status;
}
