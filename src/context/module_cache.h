/* Compiled modules on disk. The cache only saves time, so any trouble with it is just a miss.
 *
 * Loading NVRTC merely to ask its version would be most of the cost of a hit. So the key holds what
 * decides which NVRTC is found, and an entry names the file that compiled it, and counts only while
 * that file is unchanged. */
#ifndef CONTEXT_MODULE_CACHE_H
#define CONTEXT_MODULE_CACHE_H

#include "context/compiler.h"

typedef struct cache_key {
    uint64_t low, high;
} cache_key;

cache_key cache_key_for(const kernel_files *files, int architecture, library_version driver,
                        const char *nvrtc_path);

/* An empty `folder` means no cache. */
bool cache_read(const char *folder, cache_key key, module_image *image);
void cache_write(const char *folder, cache_key key, const char *nvrtc_file,
                 const module_image *image);

#endif
