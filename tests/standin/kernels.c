/* The real kernel sources, compiled as C. */
#include "standin/device.h"
#include "standin/internal.h"

#include "kernels/kernel_table.h"
#include "kernels/module.cu.h"

#define RUNNER(name, argument_type)                                                                \
    static void run_##name(const void *arguments) {                                                \
        name(*(const argument_type *)arguments);                                                   \
    }
KERNEL_TABLE(RUNNER)

#define ENTRY(name, argument_type)                                                                 \
    {#name, run_##name, sizeof(argument_type), MAX_THREADS_OF_##name, 48 << 10, FILE_OF_##name},
static kernel_entry entries[] = {KERNEL_TABLE(ENTRY)};

kernel_entry *find_kernel(const char *name) {
    for (size_t i = 0; i < sizeof entries / sizeof entries[0]; i++) {
        if (strcmp(entries[i].name, name) == 0) {
            return &entries[i];
        }
    }
    return NULL;
}
