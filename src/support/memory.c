#include "support/memory.h"

#include "support/error.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static prism_status out_of_memory(double bytes) {
    return FAIL(PRISM_ERROR_MEMORY, "out of host memory: could not allocate %s",
                bytes_as_text(bytes).text);
}

prism_status memory_allocate(void *pointer, size_t count, size_t item_bytes) {
    void *memory = count <= PTRDIFF_MAX / item_bytes ? calloc(count ? count : 1, item_bytes) : NULL;
    memcpy(pointer, &memory, sizeof memory);
    return memory ? PRISM_OK : out_of_memory((double)count * (double)item_bytes);
}

prism_status memory_grow(void *items, size_t *capacity, size_t count, size_t extra,
                         size_t item_bytes) {
    const size_t most = PTRDIFF_MAX / item_bytes / 2;
    if (extra > most || count > most - extra) {
        return out_of_memory(((double)count + (double)extra) * (double)item_bytes);
    }
    size_t grown = *capacity < 8 ? 16 : 2 * *capacity;
    if (grown < count + extra) {
        grown = count + extra;
    }
    void *memory = NULL;
    memcpy(&memory, items, sizeof memory);
    memory = realloc(memory, grown * item_bytes);
    if (!memory) {
        return out_of_memory((double)grown * (double)item_bytes);
    }
    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
    return PRISM_OK;
}

/* Below this the heap is quicker, since it reuses pages where a mapping must fault them in. */
enum { SMALL_MAPPING = 2 << 20, MAPPING_ALIGNMENT = 64 };

prism_status memory_map(size_t bytes, void **memory) {
    if (bytes < SMALL_MAPPING) {
        if (posix_memalign(memory, MAPPING_ALIGNMENT, bytes) != 0) {
            return out_of_memory((double)bytes);
        }
        memset(*memory, 0, bytes);
        return PRISM_OK;
    }
    void *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
        return out_of_memory((double)bytes);
    }
    /* Strided passes miss the TLB on every row with small pages. Only a hint. */
    (void)madvise(mapped, bytes, MADV_HUGEPAGE);
    *memory = mapped;
    return PRISM_OK;
}

void memory_unmap(void *memory, size_t bytes) {
    if (bytes < SMALL_MAPPING) {
        free(memory);
    } else if (memory) {
        (void)munmap(memory, bytes);
    }
}

/* The number after `label` at the start of a line of the file, or `otherwise`. */
static uint64_t read_labelled(const char *path, const char *label, uint64_t otherwise) {
    FILE *file = fopen(path, "re");
    if (!file) {
        return otherwise;
    }
    uint64_t value = otherwise;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) == 0) {
            char *end = NULL;
            const uint64_t number = strtoull(line + strlen(label), &end, 10);
            value = end == line + strlen(label) ? otherwise : number;
            break;
        }
    }
    (void)fclose(file);
    return value;
}

uint64_t memory_available(void) {
    const uint64_t physical_kib =
        (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 1024;
    const uint64_t available = read_labelled("/proc/meminfo", "MemAvailable:", physical_kib) * 1024;
    /* In a container the machine's figure is no guide: past this limit the process is killed. */
    const uint64_t limit = read_labelled("/sys/fs/cgroup/memory.max", "", UINT64_MAX);
    if (limit == UINT64_MAX) {
        return available;
    }
    const uint64_t used = read_labelled("/sys/fs/cgroup/memory.stat", "anon ", 0);
    const uint64_t allowed = limit > used ? limit - used : 0;
    return allowed < available ? allowed : available;
}

byte_text bytes_as_text(double bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (isinf(bytes)) {
        return (byte_text){"over 1e308 bytes"};
    }
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < ARRAY_LENGTH(units); unit++) {
        bytes /= 1024;
    }
    byte_text result;
    (void)snprintf(result.text, sizeof result.text, "%.4g %s", bytes, units[unit]);
    return result;
}
