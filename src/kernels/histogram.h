/* A hash table of shots. A key is a shot's words. A record is a 64-bit count and then a key, padded
 * with zeros to whole 64-bit cells. */
#ifndef KERNELS_HISTOGRAM_H
#define KERNELS_HISTOGRAM_H

#include "kernels/portable.h"

enum { HISTOGRAM_THREADS = 1024, HISTOGRAM_CACHED_SLOTS = 2048 };

/* The host also reads a record's key as 64-bit cells. */
#ifdef __CUDACC_RTC__
typedef uint32_t histogram_word;
#else
typedef uint32_t __attribute__((may_alias)) histogram_word;
#endif

typedef struct histogram_slot {
    uint64_t owner; /* 0, or the first shot that had this key, counted from 1, under a tag */
    uint64_t count, record;
} histogram_slot;

/* The host sees to it that there is room for every record, and that half the slots stay free. */
typedef struct histogram_table {
    histogram_slot *slots;
    uint64_t num_slots; /* a power of two */
    uint64_t *records, *num_records;
    uint32_t key_words;
} histogram_table;

/* A block's own counts for the slots that it met first, so that a frequent outcome costs one atomic
 * operation in global memory for each block instead of each shot. */
typedef struct histogram_cache {
    uint64_t slots[HISTOGRAM_CACHED_SLOTS]; /* counted from 1, or 0 */
    uint32_t counts[HISTOGRAM_CACHED_SLOTS];
} histogram_cache;

/* Fewer than 2^32 shots, in rows of `key_words`. Each launch numbers them after the last one's. */
typedef struct histogram_arguments {
    histogram_table table;
    const uint32_t *rows;
    uint64_t first_shot, shots;
} histogram_arguments;

SHARED_INLINE uint64_t histogram_hash(const histogram_word *key, uint32_t words) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < words; i++) {
        hash = (hash + key[i] + 1) * 0x9e3779b97f4a7c15ULL;
        hash ^= hash >> 29;
    }
    hash *= 0xbf58476d1ce4e5b9ULL;
    return hash ^ hash >> 32;
}

SHARED_INLINE bool histogram_same_key(const histogram_word *a, const histogram_word *b,
                                      uint32_t words) {
    uint32_t difference = 0;
    for (uint32_t i = 0; i < words; i++) {
        difference |= a[i] ^ b[i];
    }
    return difference == 0;
}

SHARED_INLINE histogram_word *histogram_key(uint64_t *record) {
    return (histogram_word *)(record + 1);
}

SHARED_INLINE void histogram_start_record(uint64_t *record, const histogram_word *key,
                                          uint32_t words) {
    record[0] = 0;
    for (uint32_t i = 0; i < words + words % 2; i++) {
        histogram_key(record)[i] = i < words ? key[i] : 0;
    }
}

#endif
