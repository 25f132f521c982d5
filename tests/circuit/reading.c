#include "reading.h"

#include <string.h>

const char pauli_letters[] = "IXZY";

prism_status parse_bytes(const char *text, size_t length, prism_circuit **circuit) {
    char *copy = NULL;
    ASSERT_OK(ALLOCATE(&copy, length));
    memcpy(copy, text, length);
    const prism_status status = prism_circuit_parse(copy, length, "in.qasm", circuit);
    free(copy);
    return status;
}

prism_circuit *parse(const char *text) {
    prism_circuit *circuit = NULL;
    ASSERT_OK(parse_bytes(text, strlen(text), &circuit));
    return circuit;
}

void assert_refused(const char *text, prism_status status, const char *message) {
    prism_circuit *circuit = NULL;
    ASSERT_FAILS(parse_bytes(text, strlen(text), &circuit), status, message);
    ck_assert_ptr_null(circuit);
}

static void list_opcode(text_builder *listing, const prism_circuit *circuit,
                        const instruction *step) {
    static const char *const names[] = {[OP_RESET] = "reset",
                                        [OP_MEASURE] = "measure",
                                        [OP_IF] = "if",
                                        [OP_ASSIGN] = "assign",
                                        [OP_JUMP] = "jump",
                                        [OP_REPEAT] = "repeat",
                                        [OP_RECORD] = "record",
                                        [OP_RECORD_RESET] = "record_reset",
                                        [OP_RECORD_PRODUCT] = "product",
                                        [OP_PRODUCT_PHASE] = "phase",
                                        [OP_ROTATION] = "rotation",
                                        [OP_EXPECTATION] = "expectation",
                                        [OP_FEEDBACK] = "feedback",
                                        [OP_SWEEP] = "sweep",
                                        [OP_NOISE] = "noise",
                                        [OP_ERROR] = "error",
                                        [OP_ELSE_ERROR] = "else",
                                        [OP_DETECTOR] = "detector",
                                        [OP_OBSERVABLE] = "observable",
                                        [OP_OBSERVABLE_PAULI] = "observable_pauli"};
    TEXT_ADD(listing, "%s%s", step->inverted ? "!" : "",
             step->op == OP_GATE ? gate_table[step->gate].name : names[step->op]);
    if (step->op == OP_IF || step->op == OP_REPEAT) {
        TEXT_ADD(listing, ":%u", instruction_block(circuit, step)->length);
    } else if (step->op == OP_OBSERVABLE || step->op == OP_OBSERVABLE_PAULI) {
        TEXT_ADD(listing, ":%u", step->observable);
    } else if (step->op == OP_DETECTOR && step->discards) {
        TEXT_ADD(listing, ":discards");
    } else if (step->pauli && circuit->format == PRISM_FORMAT_STIM) {
        TEXT_ADD(listing, ":%c", pauli_letters[step->pauli]);
    }
}

static void list_instruction(text_builder *listing, const prism_circuit *circuit,
                             const instruction *step) {
    list_opcode(listing, circuit, step);
    for (uint32_t i = 0; i < step->num_arguments; i++) {
        TEXT_ADD(listing, "%s%g%s", i ? "" : "(", instruction_arguments(circuit, step)[i],
                 i + 1 < step->num_arguments ? "," : ")");
    }
    for (uint32_t i = 0; i < step->num_targets; i++) {
        if (opcode_has_terms(step->op)) {
            const prism_pauli_term term = instruction_terms(circuit, step)[i];
            TEXT_ADD(listing, " %c%u", pauli_letters[term.pauli], term.qubit);
        } else {
            TEXT_ADD(listing, " %u", instruction_targets(circuit, step)[i]);
        }
    }
    TEXT_ADD(listing, "; ");
}

/* The caller frees it. */
static char *listing_of(const prism_circuit *circuit) {
    text_builder listing;
    text_start(&listing, "");
    for (size_t i = 0; i < circuit->instructions.count; i++) {
        list_instruction(&listing, circuit, &circuit->instructions.items[i]);
    }
    return text_finish(&listing);
}

void assert_listing(const prism_circuit *circuit, const char *expected) {
    char *listing = listing_of(circuit);
    ck_assert_str_eq(listing, expected);
    free(listing);
}

void assert_same_instructions(const prism_circuit *a, const prism_circuit *b) {
    char *listing = listing_of(b);
    assert_listing(a, listing);
    free(listing);
    for (size_t i = 0; i < a->instructions.count; i++) {
        ck_assert_uint_eq(a->instructions.items[i].line, b->instructions.items[i].line);
    }
}

void text_start(text_builder *builder, const char *text) {
    builder->stream = open_memstream(&builder->text, &builder->length);
    ck_assert_ptr_nonnull(builder->stream);
    text_repeat(builder, text, 1);
}

void text_repeat(text_builder *builder, const char *text, int times) {
    for (int i = 0; i < times; i++) {
        (void)fputs(text, builder->stream);
    }
}

char *text_finish(text_builder *builder) {
    ck_assert_int_eq(fclose(builder->stream), 0);
    return builder->text;
}
