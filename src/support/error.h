/* Reporting a failure: a status for the caller, and a message kept per thread. */
#ifndef SUPPORT_ERROR_H
#define SUPPORT_ERROR_H

#include "prismgpu/base.h"

enum { ERROR_MESSAGE_BYTES = 2048 };

/* The arguments may include prism_last_error() itself, to add context to it. */
void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `return FAIL(PRISM_ERROR_ARGUMENT, "qubit %u ...", q);` A macro, so analysers see the status. */
#define FAIL(status, ...) (error_set(__VA_ARGS__), (status))

/* Returns the status of `call` unless it is PRISM_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const prism_status try_status = (call);                                                    \
        if (try_status != PRISM_OK) {                                                              \
            return try_status;                                                                     \
        }                                                                                          \
    } while (0)

/* Refuses a NULL argument of a public function, by name. */
#define REQUIRE_POINTER(pointer)                                                                   \
    do {                                                                                           \
        if ((pointer) == NULL) {                                                                   \
            return FAIL(PRISM_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);               \
        }                                                                                          \
    } while (0)

#endif
