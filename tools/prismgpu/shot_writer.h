/* Writes shots in one of Stim's formats, through a buffer whose size does not follow theirs.
 * Every function that returns false has complained. */
#ifndef PRISMGPU_SHOT_WRITER_H
#define PRISMGPU_SHOT_WRITER_H

#include "output.h"
#include "shot_format.h"

#include <prismgpu.h>

typedef struct shot_writer {
    const output *file; /* NULL for a writer that was never started, which ignores every call */
    shot_format format;
    shot_shape shape;
    uint8_t *buffer;
    uint64_t *labels[SPANS_PER_SHOT]; /* the text of each index that has come up so far */
    int error;                        /* errno of the first write that failed */
} shot_writer;

/* `file` is open, and has not been written to. Call writer_free() whatever the answer. */
bool writer_start(shot_writer *writer, const output *file, shot_format format, shot_shape shape);
void writer_free(shot_writer *writer);

/* A chunk of shots that have `row_bits` bits each. Only ptb64 may be given it output-major, and
 * ptb64 needs a multiple of 64 shots. */
bool writer_put(shot_writer *writer, const prism_shot_bits *chunk, prism_bit_layout layout,
                uint64_t row_bits);

#endif
