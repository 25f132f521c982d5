/* The reader of Stim's circuit format. docs/stim-format.md has the language. */
#ifndef CIRCUIT_STIM_READER_H
#define CIRCUIT_STIM_READER_H

#include "circuit/source.h"

/* `text` has been through source_prepare(). Sets `*circuit` only on success. */
prism_status stim_read(span text, const char *name, prism_circuit **circuit);

/* The instruction that a `spelling` of GATE_COUNT or more stands for. */
const char *stim_spelling_name(uint8_t spelling);

#endif
