/* --exp_out: a NumPy array with a row of expectations for each shot that is kept.
 * Every function that returns false has complained, and all ignore a file that was not asked for.
 */
#ifndef PRISMGPU_EXP_OUT_H
#define PRISMGPU_EXP_OUT_H

#include "sampling.h"

typedef struct exp_writer {
    output *file;
    uint64_t columns;
    uint64_t announced, rows; /* in the header, and after it */
} exp_writer;

/* Opens the file. Its header has the number of rows, so if that is unknown and the file is written
 * in place, this counts the accepted shots first. */
bool exp_writer_start(exp_writer *writer, output *file, sampling *source);
bool exp_writer_put(exp_writer *writer, const prism_shot_bits *chunk);
bool exp_writer_finish(exp_writer *writer);

#endif
