/* The text of the kernel files, which embed.py builds into the library. */
#ifndef KERNELS_EMBEDDED_H
#define KERNELS_EMBEDDED_H

typedef struct kernel_files {
    int unit_count;
    const char *const *units; /* each is compiled by itself, and includes files by name */
    int count;
    const char *const *names, *const *texts;
} kernel_files;

extern const kernel_files EMBEDDED_KERNELS;

#endif
