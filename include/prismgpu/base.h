/* Status codes, error messages and the types that every other header uses. */
#ifndef PRISMGPU_BASE_H
#define PRISMGPU_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define PRISM_API extern "C" __attribute__((visibility("default")))
#else
#define PRISM_API __attribute__((visibility("default")))
#endif

/* Any call that returns a status other than PRISM_OK has also set prism_last_error(). */
typedef enum prism_status {
    PRISM_OK = 0,
    PRISM_ERROR_ARGUMENT = 1,    /* a bad argument or setting; nothing was changed */
    PRISM_ERROR_PARSE = 2,       /* a malformed circuit; the message has file, line and cause */
    PRISM_ERROR_UNSUPPORTED = 3, /* valid, but past a limit or not something this library runs */
    PRISM_ERROR_MEMORY = 4,      /* not enough host or device memory */
    PRISM_ERROR_NO_GPU = 5,      /* a GPU was required and none is usable */
    PRISM_ERROR_DEVICE = 6,      /* the GPU or its driver failed */
    PRISM_ERROR_CANCELLED = 7,   /* a progress callback asked to stop */
    PRISM_ERROR_BROKEN = 8,      /* an earlier failure left the object without a valid state */
    PRISM_ERROR_SYSTEM = 9       /* the operating system refused a request */
} prism_status;

/* Laid out as C's double _Complex, C++'s std::complex<double> and NumPy's complex128. */
typedef struct prism_complex {
    double re, im;
} prism_complex;

typedef enum prism_device { PRISM_DEVICE_CPU = 0, PRISM_DEVICE_GPU = 1 } prism_device;

/* Called now and then, on the calling thread, with the finished share of the work in [0, 1].
 * Returning false ends the call with PRISM_ERROR_CANCELLED. It must not use the busy object. */
typedef bool (*prism_progress_callback)(void *user, double fraction);

/* The message of this thread's latest failed call, or "". The library owns the text, which is
 * valid until this thread's next call into the library. */
PRISM_API const char *prism_last_error(void);

/* "major.minor.patch", in static storage. */
PRISM_API const char *prism_version(void);

#endif
