/* The driver's devices, contexts, modules and memory. */
#include "standin/driver.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RESULT_INVALID_IMAGE = 200, RESULT_UNKNOWN = 999 };

standin_state standin = {
    .driver_version = 13000,
    .nvrtc_major = 13,
    .device_count = 1,
    .architecture = 90,
    .fp32_to_fp64_ratio = 2,
    .shared_bytes_per_block = 227 << 10,
    .memory_bytes = 1 << 30,
};

typedef struct allocation {
    struct allocation *next;
    char *memory;
    size_t bytes;
    bool pinned;
} allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static allocation *allocations;
static cuda_result fatal_result;
static _Thread_local int contexts_pushed;

void begin_freeing(void) {
    insist(contexts_pushed > 0, "a call was made with no current context");
    (void)pthread_mutex_lock(&lock);
}

cuda_result begin_call(void) {
    begin_freeing();
    return countdown_ends(&standin.fail_call) ? RESULT_UNKNOWN : fatal_result;
}

cuda_result end_call(cuda_result result) {
    const cuda_result outcome = fatal_result ? fatal_result : result;
    (void)pthread_mutex_unlock(&lock);
    return outcome;
}

void kill_context(cuda_result result) {
    fatal_result = result;
}

bool context_is_dead(void) {
    return fatal_result != 0;
}

/* ---- Devices and contexts ---- */

static void count(uint64_t *counter, int change) {
    (void)pthread_mutex_lock(&lock);
    *counter += (uint64_t)change;
    (void)pthread_mutex_unlock(&lock);
}

cuda_result standin_init(unsigned flags) {
    count(&standin.initialisations, 1);
    return flags ? RESULT_INVALID_VALUE : standin.init_result;
}

cuda_result standin_get_version(int *version) {
    *version = standin.driver_version;
    return 0;
}

cuda_result standin_error_text(cuda_result result, const char **text) {
    *text = result == RESULT_OUT_OF_MEMORY     ? "out of memory"
            : result == RESULT_ILLEGAL_ADDRESS ? "illegal address"
            : result == RESULT_INVALID_VALUE   ? "invalid argument"
                                               : NULL;
    return *text ? 0 : RESULT_INVALID_VALUE;
}

cuda_result standin_device_count(int *devices) {
    *devices = standin.device_count;
    return 0;
}

cuda_result standin_device_get(cuda_device *device, int ordinal) {
    *device = ordinal;
    return ordinal >= 0 && ordinal < standin.device_count ? 0 : RESULT_INVALID_VALUE;
}

cuda_result standin_device_name(char *name, int bytes, cuda_device device) {
    (void)snprintf(name, (size_t)bytes, "Stand-in GPU %d", device);
    return 0;
}

cuda_result standin_device_attribute(int *value, unsigned attribute, cuda_device device) {
    (void)device;
    switch (attribute) {
    case DEVICE_MULTIPROCESSORS:
        *value = 2;
        return 0;
    case DEVICE_MAJOR:
        *value = standin.architecture / 10;
        return 0;
    case DEVICE_MINOR:
        *value = standin.architecture % 10;
        return 0;
    case DEVICE_FP32_TO_FP64_RATIO:
        *value = standin.fp32_to_fp64_ratio;
        return 0;
    case DEVICE_SHARED_BYTES_OPT_IN:
        *value = standin.shared_bytes_per_block;
        return 0;
    default:
        return RESULT_INVALID_VALUE;
    }
}

cuda_result standin_device_memory(size_t *bytes, cuda_device device) {
    (void)device;
    *bytes = standin.memory_bytes;
    return 0;
}

cuda_result standin_context_retain(cuda_context *context, cuda_device device) {
    (void)device;
    *context = (cuda_context)&standin;
    count(&standin.live_handles, 1);
    return 0;
}

cuda_result standin_context_release(cuda_device device) {
    (void)device;
    count(&standin.live_handles, -1);
    return 0;
}

cuda_result standin_context_push(cuda_context context) {
    insist(context == (cuda_context)&standin, "an unknown context was pushed");
    insist(contexts_pushed++ == 0, "the context was left current by an earlier call");
    return 0;
}

cuda_result standin_context_pop(cuda_context *context) {
    insist(contexts_pushed-- > 0, "no context is current, so none can be popped");
    *context = (cuda_context)&standin;
    return 0;
}

/* ---- Modules ---- */

cuda_result standin_module_load(cuda_module *module, const void *image) {
    cuda_result result = begin_call();
    if (!result && strncmp(image, STANDIN_IMAGE, strlen(STANDIN_IMAGE)) != 0) {
        result = RESULT_INVALID_IMAGE;
    }
    if (!result) {
        *module = (cuda_module)strdup(image);
        standin.live_handles++;
    }
    return end_call(result);
}

cuda_result standin_module_unload(cuda_module module) {
    begin_freeing();
    insist(module != NULL, "no module was given to unload");
    free(module);
    standin.live_handles--;
    return end_call(0);
}

cuda_result standin_module_function(cuda_function *function, cuda_module module, const char *name) {
    const cuda_result result = begin_call();
    *function = find_kernel(name);
    const bool found = *function && strstr((const char *)module, strrchr((*function)->file, '/'));
    return end_call(result || found ? result : RESULT_NOT_FOUND);
}

cuda_result standin_function_get(int *value, unsigned attribute, cuda_function function) {
    const cuda_result result = begin_call();
    *value = 0;
    return end_call(function && attribute == FUNCTION_STATIC_SHARED_BYTES ? result
                                                                          : RESULT_INVALID_VALUE);
}

cuda_result standin_function_set(cuda_function function, unsigned attribute, int value) {
    const cuda_result result = begin_call();
    if (attribute != FUNCTION_MAX_DYNAMIC_SHARED_BYTES || value > standin.shared_bytes_per_block) {
        return end_call(RESULT_INVALID_VALUE);
    }
    function->max_shared_bytes = value;
    return end_call(result);
}

/* ---- Memory ---- */

static size_t free_memory(void) {
    return standin.memory_bytes > standin.live_bytes ? standin.memory_bytes - standin.live_bytes
                                                     : 0;
}

cuda_result standin_memory_info(size_t *free_bytes, size_t *total_bytes) {
    const cuda_result result = begin_call();
    *free_bytes = free_memory();
    *total_bytes = standin.memory_bytes;
    return end_call(result);
}

static cuda_result allocate(size_t bytes, bool pinned, void **memory) {
    const cuda_result result = begin_call();
    if (result || bytes == 0) {
        return end_call(result ? result : RESULT_INVALID_VALUE);
    }
    if (countdown_ends(&standin.fail_allocation) || (!pinned && bytes > free_memory())) {
        return end_call(RESULT_OUT_OF_MEMORY);
    }
    allocation *made = allocate_poisoned(sizeof *made);
    *made = (allocation){allocations, allocate_poisoned(bytes), bytes, pinned};
    allocations = made;
    *memory = made->memory;
    if (pinned) {
        standin.live_handles++;
    } else {
        standin.live_allocations++;
        standin.live_bytes += bytes;
        if (standin.live_bytes > standin.peak_bytes) {
            standin.peak_bytes = standin.live_bytes;
        }
    }
    return end_call(0);
}

static cuda_result release(const void *memory, bool pinned) {
    begin_freeing();
    finish_all_streams();
    allocation **link = &allocations;
    while (*link && (*link)->memory != memory) {
        link = &(*link)->next;
    }
    allocation *found = *link;
    insist(found && found->pinned == pinned, "memory was freed that is not allocated");
    *link = found->next;
    if (pinned) {
        standin.live_handles--;
    } else {
        standin.live_allocations--;
        standin.live_bytes -= found->bytes;
    }
    free(found->memory);
    free(found);
    return end_call(0);
}

bool is_allocated(const void *memory, size_t bytes, bool pinned) {
    for (const allocation *each = allocations; each; each = each->next) {
        const uintptr_t offset = (uintptr_t)memory - (uintptr_t)each->memory;
        if (offset < each->bytes) {
            return each->pinned == pinned && bytes <= each->bytes - offset;
        }
    }
    return false;
}

cuda_result standin_memory_allocate(cuda_address *address, size_t bytes) {
    void *memory = NULL;
    const cuda_result result = allocate(bytes, false, &memory);
    *address = (uintptr_t)memory;
    return result;
}

cuda_result standin_memory_free(cuda_address address) {
    return release(pointer_to(address), false);
}

cuda_result standin_pinned_allocate(void **memory, size_t bytes, unsigned flags) {
    return flags ? RESULT_INVALID_VALUE : allocate(bytes, true, memory);
}

cuda_result standin_pinned_free(void *memory) {
    return release(memory, true);
}

/* ---- The one exported function ---- */

EXPORTED cuda_result cuGetProcAddress_v2(const char *symbol, void **address, int version,
                                         unsigned long flags, unsigned *search_result);

cuda_result cuGetProcAddress_v2(const char *symbol, void **address, int version,
                                unsigned long flags, unsigned *search_result) {
#define ENTRY(name, nvidia_name, ...) {#nvidia_name, (void *)standin_##name},
    static const struct {
        const char *symbol;
        void *address;
    } entries[] = {DRIVER_FUNCTIONS(ENTRY)};
    if (version > standin.driver_version || flags) {
        return RESULT_INVALID_VALUE;
    }
    *address = NULL;
    for (size_t i = 0; i < sizeof entries / sizeof entries[0]; i++) {
        if (strcmp(symbol, entries[i].symbol) == 0) {
            *address = entries[i].address;
        }
    }
    *search_result = *address == NULL;
    return 0;
}
