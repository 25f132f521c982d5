/* Lines and REPEAT blocks. Every target or argument that is kept takes a byte of text or more, so
 * the limit on the text keeps all indices into the pools within 32 bits. */
#include "circuit/stim/parser.h"

static const uint64_t repetition_limit = UINT64_C(1) << 63;
static const uint64_t most_operations = UINT64_C(1) << 63;

static prism_status read_repeat_header(stim_parser *p, uint64_t *repetitions) {
    stim_skip_blanks(p);
    const char *count = p->next;
    TRY(stim_read_integer(p, "a number of repetitions", repetition_limit, repetitions));
    if (*repetitions == 0) {
        return STIM_MALFORMED(p, count, "REPEAT needs at least 1 repetition");
    }
    stim_skip_blanks(p);
    if (!stim_accept(p, '{')) {
        return STIM_UNEXPECTED(p, "'{'");
    }
    if (p->blocks.count == CIRCUIT_MAX_REPEAT_DEPTH) {
        return STIM_UNSUPPORTED(p, p->word.text, "REPEAT blocks nest deeper than the limit of %d",
                                CIRCUIT_MAX_REPEAT_DEPTH);
    }
    return PRISM_OK;
}

static prism_status open_repeat(stim_parser *p) {
    prism_circuit *circuit = p->circuit;
    circuit_block block = {0};
    TRY(read_repeat_header(p, &block.repetitions));
    const open_block opened = {stim_position(p, p->word.text), circuit->instructions.count,
                               circuit->totals, p->earlier_records};
    p->step.block = (uint32_t)circuit->blocks.count;
    TRY(ARRAY_PUSH(&p->blocks, opened));
    TRY(ARRAY_PUSH(&circuit->blocks, block));
    TRY(ARRAY_PUSH(&circuit->instructions, p->step));
    const uint64_t records = p->earlier_records + circuit->totals.measurements;
    p->earlier_records = records < STIM_INDEX_LIMIT ? (uint32_t)records : STIM_INDEX_LIMIT;
    circuit->totals = (circuit_totals){0};
    return PRISM_OK;
}

static prism_status close_repeat(stim_parser *p) {
    if (p->blocks.count == 0) {
        return STIM_MALFORMED(p, p->next, "this '}' closes no REPEAT block");
    }
    p->next++;
    prism_circuit *circuit = p->circuit;
    const open_block *opened = &p->blocks.items[--p->blocks.count];
    circuit_block *block =
        &circuit->blocks.items[circuit->instructions.items[opened->opener].block];
    block->length = (uint32_t)(circuit->instructions.count - opened->opener - 1);
    block->body = circuit->totals;
    circuit->totals = opened->outer;
    p->earlier_records = opened->outer_earlier_records;
    if (block->length == 0) {
        circuit->instructions.count--;
        circuit->blocks.count--;
        return PRISM_OK;
    }
    const uint64_t before = ++circuit->totals.operations;
    if (before > most_operations ||
        block->body.operations > (most_operations - before) / block->repetitions) {
        return UNSUPPORTED(p, opened->at,
                           "this REPEAT takes the circuit past the limit of 2^63 operations");
    }
    totals_add(&circuit->totals, &block->body, block->repetitions);
    return PRISM_OK;
}

static prism_status read_instruction(stim_parser *p) {
    const char *start = p->next;
    if (!is_letter(*start)) {
        return STIM_UNEXPECTED(p, "the name of an instruction");
    }
    while (is_letter(stim_peek(p)) || is_digit(stim_peek(p))) {
        p->next++;
    }
    p->word = (span){start, (uint32_t)(p->next - start)};
    TRY(stim_find_syntax(p));
    p->step = (instruction){.op = (uint8_t)p->syntax.op,
                            .gate = p->syntax.variant,
                            .pauli = p->syntax.pauli,
                            .line = p->line,
                            .first_target = (uint32_t)p->circuit->targets.count};
    TRY(stim_read_tag(p));
    TRY(stim_read_arguments(p));
    return p->syntax.shape == SHAPE_REPEAT ? open_repeat(p) : stim_read_targets(p);
}

static void skip_space_and_comments(stim_parser *p) {
    for (bool in_comment = false; p->next < p->end; p->next++) {
        if (ends_line(p->next, p->end)) {
            in_comment = false;
            p->line++;
            p->line_start = p->next + 1;
        } else if (*p->next == '#') {
            in_comment = true;
        } else if (!in_comment && !is_space(*p->next)) {
            return;
        }
    }
}

static prism_status read_circuit(stim_parser *p) {
    TRY(ALLOCATE(&p->circuit, 1));
    p->circuit->format = PRISM_FORMAT_STIM;
    TRY(source_add(p->circuit, span_of(""), span_of(p->name), &p->name));
    TRY(stim_define_names(&p->names));
    for (skip_space_and_comments(p); p->next < p->end; skip_space_and_comments(p)) {
        TRY(*p->next == '}' ? close_repeat(p) : read_instruction(p));
    }
    if (p->blocks.count > 0) {
        return MALFORMED(p, p->blocks.items[p->blocks.count - 1].at,
                         "this REPEAT block has no closing '}'");
    }
    return PRISM_OK;
}

prism_status stim_read(span text, const char *name, prism_circuit **circuit) {
    stim_parser p = {.name = name,
                     .next = text.text,
                     .end = text.text + text.length,
                     .line_start = text.text,
                     .line = 1};
    const prism_status status = read_circuit(&p);
    name_table_clear(&p.names);
    number_reader_free(&p.numbers);
    free(p.blocks.items);
    free(p.term_places);
    if (status == PRISM_OK) {
        *circuit = p.circuit;
    } else {
        prism_circuit_destroy(p.circuit);
    }
    return status;
}
