/* Copying rows from one stride to another, on several threads. */
#ifndef BACKENDS_SAMPLER_REPACK_H
#define BACKENDS_SAMPLER_REPACK_H

#include "support/thread_team.h"

typedef struct row_copy {
    uint8_t *to;
    const uint8_t *from;
    size_t to_stride, from_stride;
    size_t rows, row_bytes;
} row_copy;

/* Writes nothing between the rows, or after the last. */
void repack_rows(thread_team *team, row_copy copy);

#endif
