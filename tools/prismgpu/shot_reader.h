/* Reads shots in one of Stim's formats. Every function that returns false has complained. */
#ifndef PRISMGPU_SHOT_READER_H
#define PRISMGPU_SHOT_READER_H

#include "shot_format.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct shot_reader {
    const char *name;
    FILE *stream;
    shot_format format;
    shot_shape shape; /* whose spans are in the order of the row, from its bit 0 */
    uint64_t shots;   /* read so far */
    uint64_t line;
    int next;          /* in a text format, the character that is to be looked at */
    bool after_return; /* whether that was a CR */
} shot_reader;

/* Call reader_close() whatever the answer. */
bool reader_open(shot_reader *reader, const char *path, shot_format format, shot_shape shape);
void reader_close(shot_reader *reader);

/* Fills tight rows. A file with too few is an error. ptb64 needs a multiple of 64 shots. */
bool reader_get(shot_reader *reader, uint64_t shots, uint8_t *rows);

/* Whether nothing follows, other than white space in a text format. */
bool reader_is_at_end(shot_reader *reader);

#endif
