#ifndef KERNELS_FILL_WORDS_H
#define KERNELS_FILL_WORDS_H

#include "kernels/portable.h"

enum { FILL_WORDS_THREADS = 256 };

/* Sets `count` words to `value`. Any number of blocks will do. */
typedef struct fill_words_arguments {
    uint64_t *words;
    uint64_t count, value;
} fill_words_arguments;

#endif
