#include "context/cuda_libraries.h"

#include "context/settings.h"
#include "support/error.h"
#include "support/memory.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_MAJOR = CUDA_API_VERSION / 1000, NEWEST_KNOWN_MAJOR = 13 };
enum { OPEN_FLAGS = RTLD_LAZY | RTLD_LOCAL };

/* A function's name, and its place in a library's struct. */
typedef struct entry_point {
    const char *symbol;
    size_t offset;
} entry_point;

#define DRIVER_ENTRY(name, symbol, ...) {#symbol, offsetof(driver_library, name)},
#define NVRTC_ENTRY(name, symbol, ...) {#symbol, offsetof(nvrtc_library, name)},
#define CURAND_ENTRY(name, symbol, ...) {#symbol, offsetof(curand_library, name)},
static const entry_point DRIVER_ENTRIES[] = {DRIVER_FUNCTIONS(DRIVER_ENTRY)};
static const entry_point NVRTC_ENTRIES[] = {NVRTC_FUNCTIONS(NVRTC_ENTRY)};
static const entry_point CURAND_ENTRIES[] = {CURAND_FUNCTIONS(CURAND_ENTRY)};

static prism_status bind_one(void *library, entry_point entry, void *address, const char *title) {
    if (!address) {
        return FAIL(PRISM_ERROR_NO_GPU, "the %s library lacks %s", title, entry.symbol);
    }
    memcpy((char *)library + entry.offset, &address, sizeof address);
    return PRISM_OK;
}

static prism_status bind_all(void *library, const entry_point *entries, size_t count, void *handle,
                             const char *title) {
    for (size_t i = 0; i < count; i++) {
        TRY(bind_one(library, entries[i], dlsym(handle, entries[i].symbol), title));
    }
    return PRISM_OK;
}

static void *open_library(const char *path, const char *soname) {
    if (*path) {
        return dlopen(path, OPEN_FLAGS);
    }
    void *handle = dlopen(soname, OPEN_FLAGS);
    /* NVIDIA's installer does not always put the toolkit on the loader's path. */
    char in_toolkit[64];
    (void)snprintf(in_toolkit, sizeof in_toolkit, "/usr/local/cuda/lib64/%s", soname);
    return handle || access(in_toolkit, F_OK) != 0 ? handle : dlopen(in_toolkit, OPEN_FLAGS);
}

static prism_status not_loaded(const char *title, setting_id path_setting) {
    return FAIL(PRISM_ERROR_NO_GPU,
                "%s could not be loaded (%s); install it, or give its path in %s", title, dlerror(),
                setting_name(path_setting));
}

prism_status driver_load(const char *path, driver_library *driver) {
    void *handle = dlopen(*path ? path : "libcuda.so.1", OPEN_FLAGS);
    if (!handle) {
        return not_loaded("the NVIDIA driver", SETTING_DRIVER_LIBRARY);
    }
    const cuda_lookup lookup = (cuda_lookup)dlsym(handle, "cuGetProcAddress_v2");
    if (!lookup) {
        return FAIL(PRISM_ERROR_NO_GPU,
                    "the NVIDIA driver is too old: CUDA 12 (driver 525) or later is needed");
    }
    for (size_t i = 0; i < ARRAY_LENGTH(DRIVER_ENTRIES); i++) {
        void *address = NULL;
        unsigned found = 0;
        const cuda_result result =
            lookup(DRIVER_ENTRIES[i].symbol, &address, CUDA_API_VERSION, 0, &found);
        if (result == RESULT_STUB_LIBRARY) {
            return FAIL(PRISM_ERROR_NO_GPU,
                        "the CUDA library that was found is the toolkit's stub, not a driver");
        }
        TRY(bind_one(driver, DRIVER_ENTRIES[i], result ? NULL : address, "NVIDIA driver"));
    }
    int version = 0;
    if (driver->get_version(&version)) {
        return FAIL(PRISM_ERROR_NO_GPU, "the NVIDIA driver does not report its version");
    }
    driver->version = (library_version){version / 1000, version % 1000 / 10};
    return PRISM_OK;
}

static void *open_nvrtc(const char *path, int newest_major) {
    void *handle = NULL;
    for (int major = newest_major; !handle && major >= OLDEST_MAJOR; major--) {
        char soname[32];
        (void)snprintf(soname, sizeof soname, "libnvrtc.so.%d", major);
        handle = open_library(path, soname);
    }
    return handle;
}

/* NVRTC opens its builtins by bare name, which fails off the loader's path unless they are loaded
 * already. If they are not beside it, compiling says so. */
static void open_builtins(const char *nvrtc_file, library_version version) {
    const char *slash = strrchr(nvrtc_file, '/');
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d",
                   slash ? (int)(slash + 1 - nvrtc_file) : 0, nvrtc_file, version.major,
                   version.minor);
    (void)dlopen(path, OPEN_FLAGS);
}

prism_status nvrtc_load(const char *path, int driver_major, nvrtc_library *nvrtc) {
    void *handle = open_nvrtc(path, driver_major ? driver_major : NEWEST_KNOWN_MAJOR);
    if (!handle) {
        return not_loaded("NVRTC, the CUDA run-time compiler,", SETTING_NVRTC_LIBRARY);
    }
    TRY(bind_all(nvrtc, NVRTC_ENTRIES, ARRAY_LENGTH(NVRTC_ENTRIES), handle, "NVRTC"));
    library_version version = {0};
    Dl_info place;
    if (nvrtc->get_version(&version.major, &version.minor) ||
        !dladdr((void *)nvrtc->get_version, &place)) {
        return FAIL(PRISM_ERROR_NO_GPU, "NVRTC does not report its version");
    }
    if (version.major < OLDEST_MAJOR) {
        return FAIL(PRISM_ERROR_NO_GPU, "NVRTC %d.%d is too old: %d.0 or later is needed",
                    version.major, version.minor, OLDEST_MAJOR);
    }
    if (driver_major && version.major > driver_major) {
        return FAIL(PRISM_ERROR_NO_GPU, "NVRTC %d.%d is too new for a CUDA %d driver",
                    version.major, version.minor, driver_major);
    }
    open_builtins(place.dli_fname, version);
    nvrtc->file = place.dli_fname;
    nvrtc->version = version;
    return PRISM_OK;
}

prism_status curand_load(const char *path, curand_library *curand) {
    void *handle = open_library(path, "libcurand.so.10");
    if (!handle) {
        return not_loaded("cuRAND", SETTING_CURAND_LIBRARY);
    }
    TRY(bind_all(curand, CURAND_ENTRIES, ARRAY_LENGTH(CURAND_ENTRIES), handle, "cuRAND"));
    int version = 0;
    if (curand->get_version(&version)) {
        return FAIL(PRISM_ERROR_NO_GPU, "cuRAND does not report its version");
    }
    curand->version = (library_version){version / 1000, version % 1000 / 100};
    return PRISM_OK;
}
