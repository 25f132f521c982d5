/* The arguments of the sampler's kernels. */
#ifndef KERNELS_SAMPLER_LAUNCH_H
#define KERNELS_SAMPLER_LAUNCH_H

#include "kernels/sampler_program.h"

enum { SAMPLER_THREADS = 256, SAMPLER_BLOCKS_PER_MULTIPROCESSOR = 3 };

/* A thread block takes one tile after another. Word w of slot s is at w * pitch + s. */
typedef struct sampler_arguments {
    sampler_program program;
    sample_request request; /* its tallies are on the device, in several copies to share the load */
    sampler_keys keys;
    uint64_t first_tile, tile_count;
    uint32_t word_bits; /* a tile has 2^word_bits words of shots */
    uint32_t pitch;
    uint32_t *slots;            /* each thread block's, if they do not fit in shared memory */
    const uint32_t *fair_words; /* the stream from word `first_fair_word` on, or NULL */
    uint64_t first_fair_word;
    uint32_t tally_copies;
    uint64_t tally_words;
} sampler_arguments;

typedef struct zero_rows_arguments {
    uint32_t *rows;
    uint64_t count, words, stride;
} zero_rows_arguments;

#endif
