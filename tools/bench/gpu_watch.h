/* Starts prismgpu's GPU and finds the peak of its memory. A failure ends the program. */
#ifndef BENCH_GPU_WATCH_H
#define BENCH_GPU_WATCH_H

#include "prismgpu.h"

#include <pthread.h>
#include <stdatomic.h>

/* Scratch memory may come and go within a call, so a thread watches it during the warm-up. The
 * figures cover the whole GPU, other programs included. */
typedef struct gpu_watch {
    prism_context *context;
    bool started;
    pthread_t thread;
    atomic_bool watching;
    uint64_t free_at_start, least_free;
} gpu_watch;

void check(prism_status status);

/* Reports the start's times. Both do nothing if no GPU is usable. */
void gpu_watch_start(gpu_watch *watch, prism_context *context);
/* Reports the peak. */
void gpu_watch_end(gpu_watch *watch);

#endif
