/* What the stand-in's files share. */
#ifndef TESTS_STANDIN_INTERNAL_H
#define TESTS_STANDIN_INTERNAL_H

#include "context/cuda_api.h"
#include "standin/standin.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define DECLARE_EXPORTED(name, symbol, result, parameters) EXPORTED result symbol parameters;

enum { RESULT_INVALID_VALUE = 1 };

EXPORTED extern standin_state standin;

/* What the stand-in compiler makes, and the stand-in driver loads: this, and then the unit's text.
 */
#define STANDIN_IMAGE "the stand-in's module"

/* Counts down, and says whether this is the call that should fail. */
static inline bool countdown_ends(uint64_t *countdown) {
    return *countdown > 0 && --*countdown == 0;
}

/* Aborts with the message unless the condition holds. */
static inline void insist(bool condition, const char *message) {
    if (!condition) {
        (void)fprintf(stderr, "stand-in GPU: %s\n", message);
        abort();
    }
}

typedef struct CUfunc_st {
    const char *name;
    void (*run)(const void *arguments);
    size_t argument_bytes;
    unsigned max_threads;
    int max_shared_bytes;
    const char *file;
} kernel_entry;

/* NULL if there is none. */
kernel_entry *find_kernel(const char *name);

/* Runs one launch at a time, to its end. */
void run_grid(const kernel_entry *kernel, const void *arguments, uint32_t blocks,
              uint32_t threads_per_block, size_t shared_bytes);

/* All ones: NaN as a double, and far out of range as an index. */
enum { POISON = 0xff };

static inline void *allocate_poisoned(size_t bytes) {
    void *memory = memalign(256, bytes);
    insist(memory != NULL, "the host is out of memory");
    return memset(memory, POISON, bytes);
}

#endif
