#include "kernels/device.cuh"
#include "kernels/fill_words.h"

KERNEL(fill_words, fill_words_arguments, FILL_WORDS_THREADS, 1) {
    const uint64_t first = (uint64_t)block_index() * FILL_WORDS_THREADS + thread_index();
    const uint64_t stride = (uint64_t)block_count() * FILL_WORDS_THREADS;
    for (uint64_t i = first; i < arguments.count; i += stride) {
        arguments.words[i] = arguments.value;
    }
}
