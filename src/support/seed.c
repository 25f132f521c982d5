#include "prismgpu/sampler.h"
#include "support/error.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

prism_status prism_random_seed(uint64_t *seed) {
    REQUIRE_POINTER(seed);
    if (getentropy(seed, sizeof *seed) != 0) {
        return FAIL(PRISM_ERROR_SYSTEM, "the system gave no entropy for a seed: %s",
                    strerror(errno));
    }
    *seed >>= 11; /* so that it survives being read as a double */
    return PRISM_OK;
}
