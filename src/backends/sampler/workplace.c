#include "backends/sampler/workplace.h"

#include "kernels/fill_words.h"
#include "support/error.h"
#include "support/memory.h"

prism_status work_reserve(const workplace *place, gpu_buffer *buffer, size_t bytes) {
    if (place->stream) {
        return gpu_buffer_reserve(place->stream, buffer, bytes);
    }
    if (bytes > buffer->bytes) {
        work_free(place, buffer);
        void *memory = NULL;
        TRY(memory_map(bytes, &memory));
        *buffer = (gpu_buffer){memory, bytes};
    }
    return PRISM_OK;
}

void work_free(const workplace *place, gpu_buffer *buffer) {
    if (place->stream) {
        gpu_buffer_free(place->stream, buffer);
    } else {
        memory_unmap(buffer->memory, buffer->bytes);
        *buffer = (gpu_buffer){0};
    }
}

prism_status work_zero(const workplace *place, uint64_t *words, size_t count) {
    enum { MOST_BLOCKS = 2048 };
    if (!place->stream) {
        memset(words, 0, count * sizeof *words);
        return PRISM_OK;
    }
    const size_t blocks = count / FILL_WORDS_THREADS + 1;
    return gpu_launch(
        place->stream, KERNEL_fill_words,
        (gpu_grid){blocks < MOST_BLOCKS ? (uint32_t)blocks : MOST_BLOCKS, FILL_WORDS_THREADS, 0},
        &(fill_words_arguments){words, count, 0});
}

prism_status work_read(const workplace *place, void *host, const void *memory, size_t bytes) {
    if (place->stream) {
        return gpu_download(place->stream, host, memory, bytes);
    }
    memcpy(host, memory, bytes);
    return PRISM_OK;
}

prism_status work_spare_bytes(const workplace *place, uint64_t *bytes) {
    if (place->stream) {
        TRY(gpu_available_memory(place->context, bytes));
    } else {
        *bytes = memory_available();
    }
    *bytes = *bytes / 4 * 3;
    return PRISM_OK;
}
