/* Lines and REPEAT blocks. Every target or argument that is kept takes a byte of text or more, so
 * the limit on the text keeps all indices into the pools within 32 bits. Rotations, which take
 * more, have a check of their own. */
#include "circuit/stim/parser.h"

static const uint64_t most_operations = UINT64_C(1) << 63;

static prism_status open_repeat(stim_parser *p) {
    prism_circuit *circuit = p->circuit;
    circuit_block block = {0};
    stim_skip_blanks(&p->in);
    const char *count = p->in.next;
    TRY(stim_read_block_header(&p->in, p->word, p->blocks.count, &block.repetitions));
    if (block.repetitions == 0) {
        return STIM_MALFORMED(&p->in, count, "REPEAT needs at least 1 repetition");
    }
    const open_block opened = {stim_position(&p->in, p->word.text), circuit->instructions.count,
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
        return STIM_MALFORMED(&p->in, p->in.next, "this '}' closes no REPEAT block");
    }
    p->in.next++;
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
        return UNSUPPORTED(&p->in, opened->at,
                           "this REPEAT takes the circuit past the limit of 2^63 operations");
    }
    totals_add(&circuit->totals, &block->body, block->repetitions);
    return PRISM_OK;
}

static prism_status read_instruction(stim_parser *p) {
    TRY(stim_read_name(&p->in, &p->word));
    TRY(stim_find_syntax(p));
    TRY(stim_read_tag(p));
    p->step = (instruction){.op = (uint8_t)p->syntax.op,
                            .gate = p->syntax.variant,
                            .pauli = p->syntax.pauli,
                            .line = p->in.line,
                            .first_target = (uint32_t)p->circuit->targets.count};
    TRY(stim_read_arguments(p));
    return p->syntax.shape == SHAPE_REPEAT ? open_repeat(p) : stim_read_targets(p);
}

prism_status stim_parser_start(stim_parser *p, const char *name) {
    *p = (stim_parser){0};
    TRY(ALLOCATE(&p->circuit, 1));
    p->circuit->format = PRISM_FORMAT_STIM;
    TRY(source_add(p->circuit, span_of(""), span_of(name), &p->in.name));
    return stim_define_names(&p->names);
}

prism_status stim_parser_read(stim_parser *p, span text, uint32_t first_line) {
    const number_reader numbers = p->in.numbers;
    p->in = stim_text_start(text, p->in.name);
    p->in.numbers = numbers;
    p->in.line = first_line;
    while (stim_find_instruction(&p->in)) {
        TRY(*p->in.next == '}' ? close_repeat(p) : read_instruction(p));
    }
    return PRISM_OK;
}

prism_status stim_parser_finish(stim_parser *p, prism_circuit **circuit) {
    if (p->blocks.count > 0) {
        return MALFORMED(&p->in, p->blocks.items[p->blocks.count - 1].at,
                         "this REPEAT block has no closing '}'");
    }
    *circuit = p->circuit;
    p->circuit = NULL;
    return PRISM_OK;
}

void stim_parser_free(stim_parser *p) {
    prism_circuit_destroy(p->circuit);
    name_table_clear(&p->names);
    number_reader_free(&p->in.numbers);
    free(p->blocks.items);
    free(p->term_places);
}

prism_status stim_read(span text, const char *name, prism_circuit **circuit) {
    stim_parser p;
    prism_status status = stim_parser_start(&p, name);
    if (status == PRISM_OK) {
        status = stim_parser_read(&p, text, 1);
    }
    if (status == PRISM_OK) {
        status = stim_parser_finish(&p, circuit);
    }
    stim_parser_free(&p);
    return status;
}
