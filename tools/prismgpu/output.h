/* Output that never damages an existing file.
 *
 * A regular file is written under a temporary name beside it, and renamed by output_commit(). A
 * pipe or device is written in place. Every function that returns false has complained. */
#ifndef PRISMGPU_OUTPUT_H
#define PRISMGPU_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct output {
    const char *name; /* for messages */
    FILE *stream;     /* between output_open() and output_close() */
    FILE *standard;   /* stdout or stderr, if the output is one of them */
    bool exists;
    struct stat status;    /* if it exists */
    char target[PATH_MAX]; /* the absolute path to replace, or "" to write in place */
    struct temporary_file *temporary;
} output;

static inline bool is_standard_stream(const char *path) {
    return !path || (path[0] == '-' && path[1] == '\0');
}

/* Finds out, before the work starts, whether `path` can be written. Leaves nothing behind. */
bool output_prepare(const char *path, output *out);

/* Whether writing to `out` would destroy what the other holds. */
bool output_is_file(const output *out, const struct stat *file);
bool outputs_collide(const output *a, const output *b);

/* Write to `out->stream` between these two; closing reports any error of those writes. */
bool output_open(output *out);
bool output_close(output *out);

bool output_commit(output *out);

/* Removes whatever was not committed. Harmless after a commit, or on a zeroed output. */
void output_discard(output *out);

bool stream_flush(FILE *stream, const char *name);

#endif
