#include "context/module_cache.h"

#include "support/memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FORMAT_VERSION = 1, MAX_IMAGE_BYTES = 1 << 28 };

/* The image follows it in the file. */
typedef struct entry_header {
    cache_key checksum;
    char nvrtc_file[PATH_MAX];
} entry_header;

static void hash_text(XXH3_state_t *hash, const char *text) {
    (void)XXH3_128bits_update(hash, text, strlen(text) + 1);
}

static cache_key hash_result(const XXH3_state_t *hash) {
    const XXH128_hash_t digest = XXH3_128bits_digest(hash);
    return (cache_key){digest.low64, digest.high64};
}

cache_key cache_key_for(const kernel_files *files, int architecture, library_version driver,
                        const char *nvrtc_path) {
    XXH3_state_t hash = {0};
    (void)XXH3_128bits_reset(&hash);
    const int numbers[] = {FORMAT_VERSION, architecture, driver.major, driver.minor};
    (void)XXH3_128bits_update(&hash, numbers, sizeof numbers);
    const char *search_path = secure_getenv("LD_LIBRARY_PATH");
    hash_text(&hash, search_path ? search_path : "");
    hash_text(&hash, nvrtc_path);
    for (int i = 0; i < COMPILER_OPTION_COUNT; i++) {
        hash_text(&hash, COMPILER_OPTIONS[i]);
    }
    for (int i = 0; i < files->unit_count; i++) {
        hash_text(&hash, files->units[i]);
    }
    for (int i = 0; i < files->count; i++) {
        hash_text(&hash, files->names[i]);
        hash_text(&hash, files->texts[i]);
    }
    return hash_result(&hash);
}

/* Covers the key and the compiler's present size and date too, so that one comparison finds an
 * entry that is damaged, misnamed or out of date. */
static bool compute_checksum(cache_key key, const char *nvrtc_file, const module_image *image,
                             cache_key *checksum) {
    struct stat compiler;
    if (stat(nvrtc_file, &compiler) != 0) {
        return false;
    }
    const uint64_t numbers[] = {key.low, key.high, (uint64_t)compiler.st_size,
                                (uint64_t)compiler.st_mtim.tv_sec,
                                (uint64_t)compiler.st_mtim.tv_nsec};
    XXH3_state_t hash = {0};
    (void)XXH3_128bits_reset(&hash);
    (void)XXH3_128bits_update(&hash, numbers, sizeof numbers);
    (void)XXH3_128bits_update(&hash, image->data, image->bytes);
    *checksum = hash_result(&hash);
    return true;
}

static bool entry_path(const char *folder, cache_key key, const char *suffix, char path[PATH_MAX]) {
    return *folder && snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 ".module%s", folder,
                               key.high, key.low, suffix) < PATH_MAX;
}

static bool read_entry(int file, cache_key key, module_image *image) {
    /* An entry is code that we will run, so nobody else may have been able to write it. */
    struct stat about;
    if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode) || about.st_uid != geteuid() ||
        (about.st_mode & (S_IWGRP | S_IWOTH)) || about.st_size <= (off_t)sizeof(entry_header) ||
        about.st_size > MAX_IMAGE_BYTES) {
        return false;
    }
    entry_header header;
    image->bytes = (size_t)about.st_size - sizeof header;
    cache_key checksum;
    return read(file, &header, sizeof header) == sizeof header &&
           header.nvrtc_file[PATH_MAX - 1] == '\0' &&
           ALLOCATE(&image->data, image->bytes) == PRISM_OK &&
           read(file, image->data, image->bytes) == (ssize_t)image->bytes &&
           compute_checksum(key, header.nvrtc_file, image, &checksum) &&
           memcmp(&checksum, &header.checksum, sizeof checksum) == 0;
}

bool cache_read(const char *folder, cache_key key, module_image *image) {
    char path[PATH_MAX];
    const int file = entry_path(folder, key, "", path)
                         ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
                         : -1;
    if (file < 0) {
        return false;
    }
    module_image found = {0};
    const bool valid = read_entry(file, key, &found);
    (void)close(file);
    if (valid) {
        *image = found;
    } else {
        free(found.data);
    }
    return valid;
}

static void make_parent_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

void cache_write(const char *folder, cache_key key, const char *nvrtc_file,
                 const module_image *image) {
    char path[PATH_MAX];
    char draft[PATH_MAX];
    entry_header header = {0};
    (void)snprintf(header.nvrtc_file, sizeof header.nvrtc_file, "%s", nvrtc_file);
    if (!entry_path(folder, key, "", path) || !entry_path(folder, key, ".XXXXXX", draft) ||
        !compute_checksum(key, nvrtc_file, image, &header.checksum)) {
        return;
    }
    make_parent_folders(path);
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0) {
        return;
    }
    const bool written = write(file, &header, sizeof header) == sizeof header &&
                         write(file, image->data, image->bytes) == (ssize_t)image->bytes;
    if (close(file) != 0 || !written || rename(draft, path) != 0) {
        (void)unlink(draft);
    }
}
