/* The driver's functions, under the library's own names for them, and what they share. */
#ifndef TESTS_STANDIN_DRIVER_H
#define TESTS_STANDIN_DRIVER_H

#include "standin/internal.h"

#define DECLARE_DRIVER(name, symbol, since, parameters) cuda_result standin_##name parameters;
DRIVER_FUNCTIONS(DECLARE_DRIVER)

/* A call that needs a current context runs between begin_call() and end_call(), under one lock.
 * Both return the error that the call must give, if any. */
cuda_result begin_call(void);
cuda_result end_call(cuda_result result);
/* Freeing is never made to fail, so that tests can count leaks after any fault. */
void begin_freeing(void);

/* Every later call gives this result. */
void kill_context(cuda_result result);
bool context_is_dead(void);

/* Whether the range lies within one live allocation of that kind. */
bool is_allocated(const void *memory, size_t bytes, bool pinned);

static inline void *pointer_to(cuda_address address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): the driver's own type
}

/* Within a call: queues `function`, with a copy of its argument. */
void enqueue_function(cuda_stream stream, void (*function)(const void *), const void *argument,
                      size_t bytes);

/* Runs all that is queued on every stream. */
void finish_all_streams(void);

#endif
