#include "input.h"

#include "output.h"
#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_INPUT_BYTES ((size_t)1 << 31)

bool cannot_read(const char *name) {
    return complain("cannot read %s: %s", name, strerror(errno));
}

typedef struct text {
    const char *name;
    char *bytes;
    size_t length;
} text;

static bool read_stream(FILE *stream, const char *name, const char *kind, text *read) {
    for (size_t capacity = 1 << 16; capacity <= MAX_INPUT_BYTES; capacity *= 2) {
        char *grown = realloc(read->bytes, capacity);
        if (!grown) {
            return complain("out of memory while reading %s", name);
        }
        read->bytes = grown;
        read->length += fread(grown + read->length, 1, capacity - read->length, stream);
        if (read->length < capacity) {
            grown[read->length] = '\0';
            return !ferror(stream) || cannot_read(name);
        }
    }
    return complain("%s holds 2 GiB or more, which is too long for a %s", name, kind);
}

/* The caller frees the bytes in any case. */
static bool read_text(const char *path, const char *kind, text *read) {
    if (is_standard_stream(path)) {
        if (isatty(STDIN_FILENO)) {
            (void)fprintf(stderr, "Type a %s and end it with Ctrl-D, or name a file with --in.\n",
                          kind);
        }
        read->name = "<stdin>";
        return read_stream(stdin, "standard input", kind, read);
    }
    read->name = path;
    FILE *file = fopen(path, "r");
    if (!file) {
        return cannot_read(path);
    }
    const bool ok = read_stream(file, path, kind, read);
    (void)fclose(file);
    return ok;
}

static bool is_regular_file(const char *path) {
    struct stat status;
    return !is_standard_stream(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* The library cannot tell a blank text's language. A comment makes it an empty Stim circuit. */
static bool parse_circuit(const flags *given, const text *read, bool may_be_blank,
                          prism_circuit **circuit) {
    const size_t mark = strncmp(read->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (may_be_blank && mark + strspn(read->bytes + mark, " \t\r\n") == read->length) {
        return succeeded(prism_circuit_parse("#", 1, read->name, circuit));
    }
    /* Only a circuit that the library reads itself can include files. */
    if (is_regular_file(given->in)) {
        return succeeded(prism_circuit_read_file_with_inputs(given->in, given->inputs,
                                                             given->num_inputs, circuit));
    }
    return succeeded(prism_circuit_parse_with_inputs(read->bytes, read->length, read->name,
                                                     given->inputs, given->num_inputs, circuit));
}

bool input_read_circuit(const flags *given, bool may_be_blank, prism_circuit **circuit,
                        double *seconds) {
    const double start = seconds_now();
    text read = {0};
    const bool ok = may_be_blank || is_standard_stream(given->in)
                        ? read_text(given->in, "circuit", &read) &&
                              parse_circuit(given, &read, may_be_blank, circuit)
                        : succeeded(prism_circuit_read_file_with_inputs(
                              given->in, given->inputs, given->num_inputs, circuit));
    free(read.bytes);
    *seconds = seconds_now() - start;
    return ok;
}

bool input_read_model(const char *path, prism_error_model **model, double *seconds) {
    const double start = seconds_now();
    text read = {0};
    const bool ok =
        is_standard_stream(path)
            ? read_text(path, "model", &read) &&
                  succeeded(prism_error_model_parse(read.bytes, read.length, read.name, model))
            : succeeded(prism_error_model_read_file(path, model));
    free(read.bytes);
    *seconds = seconds_now() - start;
    return ok;
}
