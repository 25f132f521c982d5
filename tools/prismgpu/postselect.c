#include "postselect.h"

#include "report.h"
#include "shot_format.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Passes the blanks around it too. One that overflows is too large for any circuit. */
static bool take_index(const char **text, uint64_t *index) {
    const char *start = *text + strspn(*text, " \t");
    char *end = NULL;
    *index = strtoull(start, &end, 10);
    *text = end + strspn(end, " \t");
    return isdigit((unsigned char)*start);
}

static bool take_range(const char **text, uint64_t *first, uint64_t *last) {
    if (!take_index(text, first)) {
        return false;
    }
    *last = *first;
    if (**text != '-') {
        return true;
    }
    ++*text;
    return take_index(text, last) && *first <= *last;
}

static void set_bits(uint8_t *mask, uint64_t first, uint64_t end) {
    for (; first < end; first++) {
        set_bit(mask, first);
    }
}

static bool mark_postselected(const char *list, uint64_t detectors, uint8_t *mask) {
    if (strcasecmp(list, "all") == 0) {
        set_bits(mask, 0, detectors);
        return true;
    }
    for (const char *text = list;; text++) {
        uint64_t first = 0, last = 0;
        if (!take_range(&text, &first, &last) || (*text != ',' && *text != '\0')) {
            return complain("--postselect needs 'all' or detectors such as 0,3,5-9, not '%s'",
                            list);
        }
        if (last >= detectors) {
            return complain("--postselect names detector %" PRIu64 ", but the circuit has %" PRIu64
                            ", numbered from 0",
                            last, detectors);
        }
        set_bits(mask, first, last + 1);
        if (*text == '\0') {
            return true;
        }
    }
}

bool postselect_parse(const char *list, uint64_t detectors, uint8_t **mask) {
    *mask = calloc(bytes_for_bits(detectors) + 1, 1);
    return *mask ? mark_postselected(list, detectors, *mask)
                 : complain("out of memory for --postselect");
}
