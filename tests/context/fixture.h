/* What the context's tests share. */
#ifndef TESTS_CONTEXT_FIXTURE_H
#define TESTS_CONTEXT_FIXTURE_H

#include "context/gpu.h"
#include "harness/harness.h"
#include "kernels/embedded.h"
#include "kernels/fill_words.h"
#include "support/memory.h"

#define MIB ((size_t)1 << 20)

/* CONTEXT_WITH({"PRISM_THREADS", "2"}, ...) */
#define CONTEXT_WITH(...)                                                                          \
    test_context((prism_setting[]){__VA_ARGS__},                                                   \
                 sizeof((prism_setting[]){__VA_ARGS__}) / sizeof(prism_setting))

#define ASSERT_CONTAINS(text, part)                                                                \
    ck_assert_msg(strstr((text), (part)) != NULL, "\"%s\" lacks \"%s\"", (text), (part))

static inline gpu_stream *start_with_stream(prism_context *context) {
    gpu_stream *stream = NULL;
    ASSERT_OK(prism_context_start_gpu(context));
    ASSERT_OK(gpu_stream_acquire(context, &stream));
    return stream;
}

static inline prism_status fill(gpu_stream *stream, void *words, uint64_t count, uint64_t value) {
    const fill_words_arguments arguments = {words, count, value};
    return gpu_launch(stream, KERNEL_fill_words, (gpu_grid){3, FILL_WORDS_THREADS, 0}, &arguments);
}

static inline prism_gpu_info gpu_info_of(prism_context *context) {
    prism_gpu_info info;
    ASSERT_OK(prism_context_gpu_info(context, &info));
    return info;
}

static inline void assert_standin_holds_nothing(void) {
    ck_assert_uint_eq(test_standin()->live_allocations, 0);
    ck_assert_uint_eq(test_standin()->live_handles, 0);
}

#endif
