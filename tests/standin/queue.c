/* The driver's streams and events. Nothing runs until something waits for it. */
#include "standin/driver.h"

enum { MAX_BLOCKS = INT32_MAX, MAX_BLOCK_THREADS = 1024, MAX_ARGUMENT_BYTES = 32764 };
enum { RESULT_OUT_OF_RESOURCES = 701 };

/* A launch if `kernel` is set, a call if `function` is, and else a copy. */
typedef struct operation {
    struct operation *next;
    void *to;
    const void *from;
    size_t bytes;
    const kernel_entry *kernel;
    void (*function)(const void *);
    void *arguments;
    uint32_t blocks, threads, shared_bytes;
    bool crashes;
} operation;

struct CUstream_st {
    cuda_stream next;
    operation *first, *last;
    uint64_t queued, finished;
};

/* Happens when `stream` has finished that many operations. */
struct CUevent_st {
    cuda_stream stream;
    uint64_t operations;
};

static cuda_stream streams;

static void enqueue(cuda_stream stream, operation work) {
    insist(stream != NULL, "work was put on the default stream");
    operation *queued = allocate_poisoned(sizeof *queued);
    *queued = work;
    *(stream->first ? &stream->last->next : &stream->first) = queued;
    stream->last = queued;
    stream->queued++;
}

void enqueue_function(cuda_stream stream, void (*function)(const void *), const void *argument,
                      size_t bytes) {
    enqueue(stream, (operation){.function = function,
                                .arguments = memcpy(allocate_poisoned(bytes), argument, bytes)});
}

static void run(const operation *work) {
    if (work->crashes) {
        kill_context(RESULT_ILLEGAL_ADDRESS);
    } else if (work->kernel) {
        run_grid(work->kernel, work->arguments, work->blocks, work->threads, work->shared_bytes);
    } else if (work->function) {
        work->function(work->arguments);
    } else {
        memcpy(work->to, work->from, work->bytes); /* ASan refuses an overlap, as it should */
    }
}

static void finish(cuda_stream stream, uint64_t operations) {
    for (; stream->finished < operations; stream->finished++) {
        operation *work = stream->first;
        stream->first = work->next;
        if (!context_is_dead()) {
            run(work);
        }
        free(work->arguments);
        free(work);
    }
}

void finish_all_streams(void) {
    for (cuda_stream stream = streams; stream; stream = stream->next) {
        finish(stream, stream->queued);
    }
}

cuda_result standin_stream_create(cuda_stream *stream, unsigned flags) {
    const cuda_result result = begin_call();
    insist(flags == STREAM_NON_BLOCKING, "a stream would wait for the host program's work");
    if (!result) {
        *stream = allocate_poisoned(sizeof **stream);
        **stream = (struct CUstream_st){.next = streams};
        streams = *stream;
        standin.live_handles++;
    }
    return end_call(result);
}

cuda_result standin_stream_destroy(cuda_stream stream) {
    begin_freeing();
    finish(stream, stream->queued);
    cuda_stream *link = &streams;
    while (*link != stream) {
        link = &(*link)->next;
    }
    *link = stream->next;
    free(stream);
    standin.live_handles--;
    return end_call(0);
}

static cuda_result wait_for(cuda_stream stream, uint64_t operations) {
    const cuda_result result = begin_call();
    standin.waits++;
    if (!result && stream) {
        finish(stream, operations);
    }
    return end_call(result);
}

cuda_result standin_stream_wait(cuda_stream stream) {
    return wait_for(stream, stream->queued);
}

cuda_result standin_event_create(cuda_event *event, unsigned flags) {
    (void)flags;
    const cuda_result result = begin_call();
    if (!result) {
        *event = allocate_poisoned(sizeof **event);
        **event = (struct CUevent_st){0};
        standin.live_handles++;
    }
    return end_call(result);
}

cuda_result standin_event_destroy(cuda_event event) {
    begin_freeing();
    free(event);
    standin.live_handles--;
    return end_call(0);
}

cuda_result standin_event_record(cuda_event event, cuda_stream stream) {
    const cuda_result result = begin_call();
    if (!result) {
        *event = (struct CUevent_st){stream, stream->queued};
    }
    return end_call(result);
}

cuda_result standin_event_wait(cuda_event event) {
    return wait_for(event->stream, event->operations);
}

static void reach_event(const void *argument) {
    const struct CUevent_st *event = argument;
    if (event->stream) {
        finish(event->stream, event->operations);
    }
}

cuda_result standin_stream_follow(cuda_stream stream, cuda_event event, unsigned flags) {
    const cuda_result result = begin_call();
    if (!result && !flags) {
        enqueue_function(stream, reach_event, event, sizeof *event);
    }
    return end_call(flags ? RESULT_INVALID_VALUE : result);
}

static cuda_result enqueue_copy(cuda_stream stream, void *to, bool to_host, const void *from,
                                bool from_host, size_t bytes) {
    cuda_result result = begin_call();
    if (!result && !(is_allocated(to, bytes, to_host) && is_allocated(from, bytes, from_host))) {
        result = RESULT_INVALID_VALUE;
    }
    if (!result) {
        enqueue(stream, (operation){.to = to, .from = from, .bytes = bytes});
    }
    return end_call(result);
}

cuda_result standin_upload(cuda_address to, const void *from, size_t bytes, cuda_stream stream) {
    return enqueue_copy(stream, pointer_to(to), false, from, true, bytes);
}

cuda_result standin_download(void *to, cuda_address from, size_t bytes, cuda_stream stream) {
    return enqueue_copy(stream, to, true, pointer_to(from), false, bytes);
}

cuda_result standin_copy(cuda_address to, cuda_address from, size_t bytes, cuda_stream stream) {
    return enqueue_copy(stream, pointer_to(to), false, pointer_to(from), false, bytes);
}

cuda_result standin_launch(cuda_function kernel, unsigned blocks, unsigned grid_y, unsigned grid_z,
                           unsigned threads, unsigned block_y, unsigned block_z,
                           unsigned shared_bytes, cuda_stream stream, void **parameters,
                           void **extra) {
    const cuda_result result = begin_call();
    insist(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1 && !extra,
           "a launch is not one-dimensional");
    insist(kernel->argument_bytes <= MAX_ARGUMENT_BYTES,
           "a kernel's argument is larger than CUDA allows");
    if (result) {
        return end_call(result);
    }
    if (blocks == 0 || blocks > MAX_BLOCKS || threads == 0 || threads > MAX_BLOCK_THREADS ||
        threads > kernel->max_threads || shared_bytes > (unsigned)kernel->max_shared_bytes) {
        return end_call(RESULT_INVALID_VALUE);
    }
    if (countdown_ends(&standin.fail_launch)) {
        return end_call(RESULT_OUT_OF_RESOURCES);
    }
    standin.launches++;
    void *arguments = allocate_poisoned(kernel->argument_bytes);
    memcpy(arguments, parameters[0], kernel->argument_bytes);
    enqueue(stream, (operation){.kernel = kernel,
                                .arguments = arguments,
                                .blocks = blocks,
                                .threads = threads,
                                .shared_bytes = shared_bytes,
                                .crashes = countdown_ends(&standin.crash_launch)});
    return end_call(0);
}
