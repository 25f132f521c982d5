#include "gate_file.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_QUBITS = 63 };

static const char SPACE[] = " \t\r\n";

static const struct {
    const char *name;
    uint32_t qubits, entries;
} KINDS[GATE_KIND_COUNT] = {
    [GATE_MATRIX1] = {"matrix1", 1, 4},
    [GATE_MATRIX2] = {"matrix2", 2, 16},
    [GATE_DIAGONAL1] = {"diagonal1", 1, 2},
    [GATE_DIAGONAL2] = {"diagonal2", 2, 4},
    [GATE_CPHASE] = {"cphase", 2, 2},
    [GATE_CX] = {"cx", 2, 0},
    [GATE_CZ] = {"cz", 2, 0},
    [GATE_SWAP] = {"swap", 2, 0},
};

typedef struct reader {
    const char *path;
    size_t line;
    char *rest; /* of the line */
} reader;

static _Noreturn void refuse(const reader *in, const char *cause) {
    errx(EXIT_FAILURE, "%s:%zu: %s", in->path, in->line, cause);
}

static double read_number(reader *in) {
    char *end = NULL;
    const double value = strtod(in->rest, &end);
    if (end == in->rest || !isfinite(value)) {
        refuse(in, "expected a number");
    }
    in->rest = end;
    return value;
}

static uint32_t read_integer(reader *in, uint32_t least, uint32_t most) {
    const double value = read_number(in);
    if (value < least || value > most || value != floor(value)) {
        errx(EXIT_FAILURE, "%s:%zu: expected an integer from %u to %u", in->path, in->line, least,
             most);
    }
    return (uint32_t)value;
}

static bool accept_word(reader *in, const char *word) {
    const size_t length = strcspn(in->rest, SPACE);
    if (length != strlen(word) || strncasecmp(in->rest, word, length) != 0) {
        return false;
    }
    in->rest += length;
    return true;
}

static bool at_end_of_line(reader *in) {
    in->rest += strspn(in->rest, SPACE);
    return *in->rest == '\0';
}

static listed_gate read_gate(reader *in, uint32_t num_qubits) {
    listed_gate gate = {0};
    while (!accept_word(in, KINDS[gate.kind].name)) {
        if (++gate.kind == GATE_KIND_COUNT) {
            refuse(in, "unknown kind of gate");
        }
    }
    gate.num_qubits = KINDS[gate.kind].qubits;
    for (uint32_t i = 0; i < gate.num_qubits; i++) {
        gate.qubits[i] = read_integer(in, 0, num_qubits - 1);
    }
    for (uint32_t i = 0; i < KINDS[gate.kind].entries; i++) {
        gate.entries[i].re = read_number(in);
        gate.entries[i].im = read_number(in);
    }
    if (gate.num_qubits == 2 && gate.qubits[0] == gate.qubits[1]) {
        refuse(in, "the gate names a qubit twice");
    }
    if (gate.kind == GATE_CPHASE && (gate.entries[0].re != 1 || gate.entries[0].im != 0)) {
        refuse(in, "the first entry of cphase must be 1");
    }
    return gate;
}

static void append(gate_list *list, size_t *capacity, listed_gate gate) {
    if (list->count == *capacity) {
        *capacity = 2 * *capacity + 64;
        listed_gate *grown = reallocarray(list->gates, *capacity, sizeof gate);
        if (!grown) {
            err(EXIT_FAILURE, "reading the gates");
        }
        list->gates = grown;
    }
    list->gates[list->count++] = gate;
}

gate_list gate_file_read(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) {
        err(EXIT_FAILURE, "%s", path);
    }
    gate_list list = {0};
    reader in = {.path = path};
    char *line = NULL;
    size_t line_capacity = 0, capacity = 0;
    while (getline(&line, &line_capacity, file) >= 0) {
        in.line++;
        in.rest = line;
        if (at_end_of_line(&in)) {
            continue;
        }
        if (list.num_qubits) {
            append(&list, &capacity, read_gate(&in, list.num_qubits));
        } else if (accept_word(&in, "qubits")) {
            list.num_qubits = read_integer(&in, 1, MAX_QUBITS);
        } else {
            refuse(&in, "expected \"qubits N\"");
        }
        if (!at_end_of_line(&in)) {
            refuse(&in, "unexpected text at the end of the line");
        }
    }
    if (ferror(file)) {
        err(EXIT_FAILURE, "%s", path);
    }
    if (!list.num_qubits) {
        refuse(&in, "the file is empty");
    }
    free(line);
    (void)fclose(file);
    return list;
}
