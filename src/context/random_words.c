/* Random words from cuRAND, through a generator that each stream keeps. */
#include "context/stream.h"
#include "support/clock.h"
#include "support/error.h"

static prism_status check(cuda_result result) {
    if (!result) {
        return PRISM_OK;
    }
    return FAIL(result == RANDOM_OUT_OF_MEMORY ? PRISM_ERROR_MEMORY : PRISM_ERROR_DEVICE,
                "the GPU failed while drawing random words (cuRAND error %u)", result);
}

/* The search is made once, since callers that do without cuRAND ask again for every chunk. */
static prism_status load_curand(gpu_device *gpu) {
    prism_status status = PRISM_OK;
    (void)pthread_mutex_lock(&gpu->curand_lock);
    if (gpu->curand_missing) {
        status = FAIL(PRISM_ERROR_UNSUPPORTED, "cuRAND could not be loaded");
    } else if (!gpu->curand.version.major &&
               curand_load(gpu->curand_path, &gpu->curand) != PRISM_OK) {
        gpu->curand_missing = true;
        status = PRISM_ERROR_UNSUPPORTED;
    }
    (void)pthread_mutex_unlock(&gpu->curand_lock);
    return status;
}

static prism_status create_generator(gpu_stream *stream) {
    const curand_library *curand = &stream->gpu->curand;
    TRY(load_curand(stream->gpu));
    curand_generator generator = NULL;
    TRY(check(curand->create(&generator, RANDOM_PHILOX)));
    stream->generator = generator;
    return check(curand->set_stream(generator, stream->handle));
}

static prism_status generate(gpu_stream *stream, uint32_t *device, uint64_t seed, uint64_t offset,
                             size_t count) {
    const curand_library *curand = &stream->gpu->curand;
    const bool is_new = !stream->generator;
    if (is_new) {
        TRY(create_generator(stream));
    }
    /* Setting either makes cuRAND prepare its state again. */
    const bool other_seed = is_new || seed != stream->seed;
    if (other_seed) {
        TRY(check(curand->set_seed(stream->generator, seed)));
    }
    if (other_seed || offset != stream->offset) {
        TRY(check(curand->set_offset(stream->generator, offset)));
    }
    stream->seed = seed;
    stream->offset = offset + count;
    return check(curand->generate(stream->generator, device, count));
}

prism_status gpu_random_words(gpu_stream *stream, uint32_t *device, uint64_t seed, uint64_t offset,
                              size_t count) {
    if (count == 0) {
        return PRISM_OK;
    }
    gpu_device *gpu = stream->gpu;
    /* cuRAND loads its kernels in a generator's first draw, so all of that draw is setup. */
    const bool is_setup = !stream->generator && !gpu->curand_missing;
    const double began = is_setup ? clock_seconds() : 0;
    TRY(device_enter(gpu));
    const prism_status status = generate(stream, device, seed, offset, count);
    if (status != PRISM_OK && stream->generator) {
        /* Its position is no longer known. */
        (void)gpu->curand.destroy(stream->generator);
        stream->generator = NULL;
    }
    if (is_setup) {
        gpu->curand_nanoseconds += (uint64_t)((clock_seconds() - began) * 1e9);
    }
    return device_leave(gpu, status);
}
