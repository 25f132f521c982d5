/* A stand-in for the CUDA driver, NVRTC and cuRAND, in one library that is never shipped.
 *
 * It runs the real kernel sources on the CPU, so it proves their logic; races and speed need a real
 * device. Work is put off until something waits for it, so a missing wait gives wrong data. Fresh
 * memory holds NaN. A misuse that a real GPU would punish unpredictably aborts with a message. */
#ifndef TESTS_STANDIN_H
#define TESTS_STANDIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Tests reach this through test_standin(), while no other thread is using the stand-in. */
typedef struct standin_state {
    /* The machine. Set these before a context starts the GPU. */
    int driver_version; /* 13000 */
    int nvrtc_major, nvrtc_minor;
    int device_count;
    int architecture; /* 90 */
    int fp32_to_fp64_ratio;
    int shared_bytes_per_block;
    unsigned init_result;
    size_t memory_bytes; /* 1 GiB; may change at any time */

    /* Each counts down at every such call, and the call that takes it to 0 fails. */
    uint64_t fail_allocation; /* of device or pinned memory */
    uint64_t fail_launch;     /* is refused, and the context lives on */
    uint64_t crash_launch;    /* is accepted, and then kills the context with an illegal address */
    uint64_t fail_compilation;
    uint64_t fail_call; /* any driver call that needs a context, except those that free */

    /* What has happened. */
    uint64_t initialisations, compilations, launches, waits;
    uint64_t random_draws, random_settings; /* cuRAND's; the latter are of a seed or an offset */
    uint64_t live_allocations;              /* of device memory */
    size_t live_bytes, peak_bytes;
    uint64_t live_handles; /* pinned blocks, streams, events, generators, modules, contexts */
    char compiler_options[256];
} standin_state;

#endif
