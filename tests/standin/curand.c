/* cuRAND's Philox generator, which interleaves 65,536 subsequences block by block. */
#include "kernels/philox.h"
#include "standin/driver.h"

CURAND_FUNCTIONS(DECLARE_EXPORTED)

enum { SUBSEQUENCES = 65536 };

struct curandGenerator_st {
    cuda_stream stream;
    uint64_t seed, offset, drawn;
};

typedef struct draw {
    unsigned *words;
    uint64_t seed, first, count;
} draw;

cuda_result curandGetVersion(int *version) {
    *version = 10400;
    return 0;
}

cuda_result curandCreateGenerator(curand_generator *generator, unsigned kind) {
    const cuda_result result = begin_call();
    insist(kind == RANDOM_PHILOX, "a generator is not Philox");
    if (!result) {
        *generator = allocate_poisoned(sizeof **generator);
        **generator = (struct curandGenerator_st){0};
        standin.live_handles++;
    }
    return end_call(result);
}

cuda_result curandDestroyGenerator(curand_generator generator) {
    begin_freeing();
    free(generator);
    standin.live_handles--;
    return end_call(0);
}

cuda_result curandSetStream(curand_generator generator, cuda_stream stream) {
    generator->stream = stream;
    return end_call(begin_call());
}

/* Either setting starts the sequence again, from the offset. */
static cuda_result set(curand_generator generator, uint64_t *field, uint64_t value) {
    const cuda_result result = begin_call();
    if (!result) {
        *field = value;
        generator->drawn = 0;
        standin.random_settings++;
    }
    return end_call(result);
}

cuda_result curandSetPseudoRandomGeneratorSeed(curand_generator generator,
                                               unsigned long long seed) {
    return set(generator, &generator->seed, seed);
}

cuda_result curandSetGeneratorOffset(curand_generator generator, unsigned long long offset) {
    return set(generator, &generator->offset, offset);
}

static void run_draw(const void *argument) {
    const draw *work = argument;
    for (uint64_t i = 0; i < work->count; i += 4) {
        const uint64_t block = (work->first + i) / 4;
        const philox_block words = philox(work->seed, block / SUBSEQUENCES, block % SUBSEQUENCES);
        memcpy(work->words + i, words.word, sizeof words.word);
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): written when the stream runs
cuda_result curandGenerate(curand_generator generator, unsigned *words, size_t count) {
    const cuda_result result = begin_call();
    insist(count % 4 == 0 && generator->offset % 4 == 0, "a draw is not of whole blocks");
    insist(is_allocated(words, count * sizeof *words, false), "a draw goes outside device memory");
    if (!result) {
        const draw work = {words, generator->seed, generator->offset + generator->drawn, count};
        enqueue_function(generator->stream, run_draw, &work, sizeof work);
        generator->drawn += count;
        standin.random_draws++;
    }
    return end_call(result);
}
