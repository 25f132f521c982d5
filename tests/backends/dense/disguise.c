#include "disguise.h"

#include "backends/sampler/forward.h"
#include "draft.h"

#include <ctype.h>

enum { SPARE_QUBIT = 5000, MOST_SMALL_QUBITS = 6, STREWINGS = 3 };

/* Returns the next line. */
static const char *copy_line(draft *out, const char *line, uint32_t stride) {
    const bool has_qubits = strncmp(line, "REPEAT", 6) != 0 && strncmp(line, "MPAD", 4) != 0;
    const char *at = line;
    for (int depth = 0, in_targets = 0; *at != '\n';) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        in_targets |= depth == 0 && *at == ' ';
        if (has_qubits && in_targets && depth == 0 && isdigit(*at)) {
            say(out, "%lu", stride * strtoul(at, (char **)&at, 10));
        } else {
            say(out, "%c", *at++);
        }
    }
    say(out, "\n");
    return at + 1;
}

static void say_rotations(draft *out, uint32_t count) {
    if (count >= 2) {
        say(out, "REPEAT %u {\nR_X(0.1) %d\nT %d\n}\n", count / 2, SPARE_QUBIT, SPARE_QUBIT);
    }
}

char *disguised(const char *text, disguise style, uint64_t seed) {
    draft out = {0};
    if (style.blanks > 0) {
        say(&out, "REPEAT %u {\nMPAD 0\nDETECTOR rec[-1]\n}\n", style.blanks);
    }
    const uint32_t stride = style.spacing + 1;
    for (uint32_t qubit = 0; qubit < MOST_SMALL_QUBITS * stride; qubit++) {
        if (qubit % stride != 0) {
            say(&out, "RX %u\n", qubit);
        }
    }
    size_t lines = 0;
    for (const char *at = text; *at; at++) {
        lines += *at == '\n';
    }
    uint32_t left = style.rotations;
    int depth = 0;
    for (const char *line = text; *line;) {
        if (depth == 0 && draw_below(&seed, lines) < STREWINGS) {
            const uint32_t count = draw_below(&seed, left + 1);
            say_rotations(&out, count);
            left -= count;
        }
        depth += (strncmp(line, "REPEAT", 6) == 0) - (*line == '}');
        line = copy_line(&out, line, stride);
    }
    if (style.rotations > 0) {
        say_rotations(&out, left);
        say(&out, "M %d\nDETECTOR rec[-1]\n", SPARE_QUBIT);
    }
    return out.items;
}

uint64_t undisguised(const simple_circuit *small, disguise style, prism_record_kind kind,
                     const uint64_t *outputs) {
    const bool parities = kind != PRISM_SAMPLE_MEASUREMENTS;
    const bool records = kind != PRISM_SAMPLE_DETECTORS;
    const struct {
        size_t skipped, kept;
    } runs[] = {
        {parities ? style.blanks : 0, parities ? small->detectors : 0},
        {parities && style.rotations > 0, parities ? small->observables : 0},
        {records ? style.blanks : 0, records ? small->records : 0},
    };
    uint64_t bits = 0;
    for (size_t run = 0, from = 0, to = 0; run < ARRAY_LENGTH(runs); run++) {
        from += runs[run].skipped;
        for (size_t i = 0; i < runs[run].kept; i++) {
            bits |= (uint64_t)bit_of((const uint8_t *)outputs, from++) << to++;
        }
    }
    return bits;
}
