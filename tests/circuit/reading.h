/* Building a circuit's text, and checking what the readers make of it. */
#ifndef TESTS_CIRCUIT_READING_H
#define TESTS_CIRCUIT_READING_H

#include "circuit/circuit.h"
#include "harness/harness.h"

#include <stdio.h>

/* Takes exactly one line. */
#define PRELUDE "OPENQASM 2.0; include \"qelib1.inc\"; qreg q[3]; qreg r[3]; creg c[3];\n"

/* By prism_pauli. */
extern const char pauli_letters[];

/* Parses a copy with no terminator, named "in.qasm", so that sanitizers see a read past the end. */
prism_status parse_bytes(const char *text, size_t length, prism_circuit **circuit);

/* The text must be valid. */
prism_circuit *parse(const char *text);

void assert_refused(const char *text, prism_status status, const char *message);

/* `expected` reads like "if:2; rz(0.5) 3; measure 0 1; ", where 2 is the length of the block. */
void assert_listing(const prism_circuit *circuit, const char *expected);

/* The same listing, and the same lines. */
void assert_same_instructions(const prism_circuit *a, const prism_circuit *b);

/* Growing text. `text` is valid after text_finish(), and the caller frees it. */
typedef struct text_builder {
    FILE *stream;
    char *text;
    size_t length;
} text_builder;

void text_start(text_builder *builder, const char *text);
#define TEXT_ADD(builder, ...) ((void)fprintf((builder)->stream, __VA_ARGS__))
void text_repeat(text_builder *builder, const char *text, int times);
char *text_finish(text_builder *builder);

#endif
