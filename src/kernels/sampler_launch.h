/* The arguments of the sampler's kernels. */
#ifndef KERNELS_SAMPLER_LAUNCH_H
#define KERNELS_SAMPLER_LAUNCH_H

#include "kernels/sampler_program.h"
#include "kernels/shot_rows.h"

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

enum { ROW_MOST_WARPS = 32 };

/* A warp takes one block of shots after another. Shared memory holds each warp's rows, and then
 * perhaps the alias table and the masks. */
typedef struct row_arguments {
    sampler_program program;
    sample_request request; /* its tallies are on the device, and lack the discarded shots */
    sampler_keys keys;
    uint64_t segment_key;
    uint64_t first_block, end_block;
    uint32_t warps; /* in a thread block */
    uint32_t column_bits;
    uint32_t shared_masks; /* all of them, or 0 if the tables stay in global memory */
    bool has_events, has_other_faults;
} row_arguments;

/* A block's rows lie in planes, one for each 32 bits of a row. The gap between planes puts the
 * words of neighbouring rows into different banks. */
SHARED_INLINE uint32_t row_plane_pitch(uint32_t row_words) {
    return (1U << row_block_bits(row_words)) + 16 / row_words % 16;
}

SHARED_INLINE uint32_t row_bytes_per_warp(uint32_t row_words) {
    return row_words * row_plane_pitch(row_words) * (uint32_t)sizeof(uint64_t);
}

/* 2^lane_bits neighbouring lanes take neighbouring 32-bit words of the same rows. */
typedef struct emit_arguments {
    shot_rows rows;
    sample_request request; /* its tallies are as in sampler_arguments */
    uint32_t outputs, lane_bits;
    uint32_t tally_copies;
    uint64_t tally_words;
} emit_arguments;

typedef struct zero_rows_arguments {
    uint32_t *rows;
    uint64_t count, words, stride;
} zero_rows_arguments;

#endif
