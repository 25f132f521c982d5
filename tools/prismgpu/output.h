/* Output that never damages an existing file.
 *
 * A regular file is written under a temporary name beside it, and renamed by outputs_commit().
 * A pipe or device is written in place. Every function that returns false has complained. */
#ifndef PRISMGPU_OUTPUT_H
#define PRISMGPU_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct output {
    const char *name; /* for messages; NULL for an output that was not asked for */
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

/* Finds out, before the work starts, whether each of at most five paths can be written and is
 * apart from the others. NULL ones are left out. Leaves nothing behind. `outputs` starts zeroed. */
bool outputs_prepare(const char *const *paths, size_t count, output *outputs);

/* Refuses outputs that would destroy an input (NULL for the standard one), which is `what`. */
bool outputs_spare(const output *outputs, size_t count, const char *input, const char *what);

/* Write to `out->stream` between these two; closing reports any error of those writes. */
bool output_open(output *out);
bool output_close(output *out);

/* Closes those that are still open, and then replaces all of the files or none. */
bool outputs_commit(output *outputs, size_t count);

/* Removes whatever was not committed, and what a commit replaced. Always to be called. */
void outputs_discard(output *outputs, size_t count);

bool stream_flush(FILE *stream, const char *name);

/* Complains with errno. */
bool cannot_write(const char *name);

#endif
