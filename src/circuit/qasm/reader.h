/* The reader of OpenQASM 2 and 3. docs/openqasm.md has the language. */
#ifndef CIRCUIT_QASM_READER_H
#define CIRCUIT_QASM_READER_H

#include "circuit/source.h"

typedef struct qasm_options {
    bool reads_files;
    const prism_input *inputs; /* with names, and finite values */
    size_t num_inputs;
} qasm_options;

/* `text` has been through source_prepare(). Sets `*circuit` only on success. */
prism_status qasm_read(span text, const char *name, qasm_options options, prism_circuit **circuit);

/* Whether `word`, in any letter case, starts a statement of OpenQASM 2 or 3 and is no gate. */
bool qasm_is_keyword(span word);

#endif
