/* Host memory: checked allocation, growing arrays, and how much the machine can still give. */
#ifndef SUPPORT_MEMORY_H
#define SUPPORT_MEMORY_H

#include "prismgpu/base.h"

#include <stdlib.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* `count` zeroed items, to be freed with free(). `pointer` is the address of the pointer. */
#define ALLOCATE(pointer, count) memory_allocate((pointer), (count), sizeof **(pointer))
prism_status memory_allocate(void *pointer, size_t count, size_t item_bytes);

/* A growing array. Zeroed is empty; free(array.items) ends it. */
#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type takes none */                   \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `extra` items after the first `count`. On failure the array is unchanged. */
#define ARRAY_RESERVE(array, extra)                                                                \
    ((array)->capacity - (array)->count >= (size_t)(extra)                                         \
         ? PRISM_OK                                                                                \
         : memory_grow(&(array)->items, &(array)->capacity, (array)->count, (extra),               \
                       sizeof *(array)->items))
prism_status memory_grow(void *items, size_t *capacity, size_t count, size_t extra,
                         size_t item_bytes);

#define ARRAY_PUSH(array, item)                                                                    \
    (ARRAY_RESERVE(array, 1) == PRISM_OK ? ((array)->items[(array)->count++] = (item), PRISM_OK)   \
                                         : PRISM_ERROR_MEMORY)

/* Zeroed memory, aligned for any vector. A large array's pages cost nothing until they are touched.
 */
prism_status memory_map(size_t bytes, void **memory);
void memory_unmap(void *memory, size_t bytes);

/* What this process could still use without swapping, within its control group's limit. */
uint64_t memory_available(void);

/* A size for a message, such as "16 GiB". A double, because a need may be beyond 2^64. */
typedef struct byte_text {
    char text[32];
} byte_text;
byte_text bytes_as_text(double bytes);

#endif
