#include "backends/sampler/dense/resolver.h"

#include "support/error.h"

enum {
    LEAST_SLOT_BITS = 4,
    GROWTH_BITS = 2,
    /* Asking what host memory is free costs more than using this much. */
    SMALL_BYTES = 32 << 20,
    SCOUTING_ROWS = 1 << 15,
    SAVED_SHOT_BYTES = 1 << 19, /* at most, beside the amplitudes of a shot in device memory */
    COUNT_WORDS = 16,
    LIST_BYTES_PER_ROW = sizeof(dense_run) + 2 * sizeof(uint32_t)
};

static const double SECONDS_PER_BYTE = 4e-9;

static size_t aligned_size(size_t bytes) {
    return (bytes + 63) / 64 * 64;
}

static size_t program_bytes(const dense_plan *plan) {
    size_t bytes = 0;
#define X(type, name) bytes += aligned_size(plan->name.count * sizeof(type));
    DENSE_ARRAYS(X)
#undef X
    return bytes;
}

static prism_status upload_program(dense_resolver *resolver, const dense_plan *plan,
                                   gpu_stream *stream) {
    TRY(gpu_buffer_reserve(stream, &resolver->arrays, program_bytes(plan)));
    char *next = resolver->arrays.memory;
#define X(type, name)                                                                              \
    resolver->program.name = (const type *)next;                                                   \
    TRY(plan->name.count                                                                           \
            ? gpu_upload(stream, next, plan->name.items, plan->name.count * sizeof(type))          \
            : PRISM_OK);                                                                           \
    next += aligned_size(plan->name.count * sizeof(type));
    DENSE_ARRAYS(X)
#undef X
    return PRISM_OK;
}

void resolver_free(dense_resolver *resolver, const workplace *place) {
    gpu_buffer *buffers[] = {&resolver->arrays, &resolver->entries, &resolver->lists,
                             &resolver->cells};
    for (size_t i = 0; i < ARRAY_LENGTH(buffers); i++) {
        work_free(place, buffers[i]);
    }
    *resolver = (dense_resolver){0};
}

prism_status reserve_teams(const workplace *place, gpu_buffer *cells, uint64_t bytes,
                           uint64_t *teams) {
    if (*teams * bytes > cells->bytes && (place->stream || *teams * bytes > SMALL_BYTES)) {
        uint64_t spare = 0;
        TRY(work_spare_bytes(place, &spare));
        const uint64_t fitting = (spare > cells->bytes ? spare : cells->bytes) / bytes;
        *teams = fitting < 1 ? 1 : fitting < *teams ? fitting : *teams;
    }
    return work_reserve(place, cells, *teams * bytes);
}

/* ---- The cache ---- */

/* Short entries are padded so that none straddles a line of the hardware's cache. */
static uint32_t entry_words(const dense_program *program) {
    const uint32_t words =
        ENTRY_KEY + program->key_words + program->flip_words + program->value_count;
    return words <= SHORT_ENTRY_WORDS ? SHORT_ENTRY_WORDS : words <= 8 ? 8 : words;
}

/* With few keys and a cheap program, level 0 can afford an entry for each small part of the
 * interval, and then nearly always holds the path. */
static uint32_t first_level_bits(const dense_plan *plan) {
    const double affordable = 22 - log2(1 + plan->work);
    const double bits = fmin(fmin(plan->branches + 5.0, 12), affordable) - plan->key_entropy;
    return plan->branches > 0 && bits > 0 ? (uint32_t)bits : 0;
}

uint64_t resolver_least_bytes(const dense_plan *plan, uint64_t rows) {
    return program_bytes(plan) + dense_shot_bytes(plan) + SAVED_SHOT_BYTES +
           rows * LIST_BYTES_PER_ROW +
           (sizeof(uint64_t) * entry_words(&plan->program) << LEAST_SLOT_BITS);
}

/* A cache that is half full is replaced by an empty one several times its size. On the host, that
 * waits until its misses have cost more than the new pages will. */
static prism_status prepare_cache(dense_resolver *resolver, const dense_plan *plan,
                                  const workplace *place, uint64_t rows) {
    path_cache *cache = &resolver->cache;
    const double useful_bits = (double)plan->key_bits + plan->branches + 8;
    uint32_t bits = (uint32_t)fmin(highest_bit(rows) + 1, useful_bits);
    const double held_seconds =
        place->stream ? 0 : (double)resolver->entries.bytes * SECONDS_PER_BYTE;
    if (cache->entries && 2 * resolver->claims > bit_mask(cache->slot_bits) &&
        (double)resolver->runs * dense_run_seconds(plan) >= ldexp(held_seconds, GROWTH_BITS)) {
        bits = bits > cache->slot_bits + GROWTH_BITS ? bits : cache->slot_bits + GROWTH_BITS;
    }
    if (resolver->cache_is_full || (cache->entries && bits < cache->slot_bits + GROWTH_BITS)) {
        return PRISM_OK;
    }
    const uint64_t entry_bytes = sizeof(uint64_t) * entry_words(&plan->program);
    uint64_t spare = UINT64_MAX;
    work_free(place, &resolver->entries);
    TRY(place->stream || entry_bytes << bits > SMALL_BYTES ? work_spare_bytes(place, &spare)
                                                           : PRISM_OK);
    const uint64_t most_bytes =
        spare / 4 < PATH_CACHE_MOST_BYTES ? spare / 4 : PATH_CACHE_MOST_BYTES;
    const uint32_t most_bits = highest_bit(most_bytes / entry_bytes | 1);
    resolver->cache_is_full = bits >= most_bits;
    bits = bits < most_bits ? bits : most_bits;
    bits = bits > LEAST_SLOT_BITS ? bits : LEAST_SLOT_BITS;
    TRY(work_reserve(place, &resolver->entries, entry_bytes << bits));
    *cache = (path_cache){resolver->entries.memory, entry_words(&plan->program), bits,
                          first_level_bits(plan)};
    resolver->claims = resolver->runs = 0;
    return work_zero(place, cache->entries, (size_t)cache->entry_words << bits);
}

/* ---- Rounds ---- */

/* Each round settles every claim, so a deferred row goes at least a level further in the next. */
static prism_status finish_in_rounds(dense_resolver *resolver, const dense_plan *plan,
                                     const workplace *place, dense_batch *batch, uint64_t *runs) {
    const dense_device *device = place->stream ? &DENSE_ON_GPU : &DENSE_ON_CPU;
    const uint64_t rows = batch->rows.count;
    batch->pending = NULL;
    for (uint32_t round = 0; batch->pending_count > 0; round++) {
        uint32_t *deferred = (uint32_t *)(batch->runs + rows) + round % 2 * rows;
        uint32_t counts[BATCH_COUNTS];
        batch->deferred =
            batch->pending_count > device->runs_at_once(plan, place) ? deferred : NULL;
        TRY(work_zero(place, resolver->lists.memory, COUNT_WORDS / 2));
        TRY(device->look_up(place, batch));
        TRY(work_read(place, counts, batch->counts, sizeof counts));
        batch->run_count = counts[COUNT_RUNS];
        TRY(batch->run_count ? device->run(plan, place, batch, &resolver->cells) : PRISM_OK);
        *runs += counts[COUNT_RUNS];
        resolver->runs += counts[COUNT_RUNS];
        resolver->claims += counts[COUNT_CLAIMS];
        batch->pending = deferred;
        batch->pending_count = counts[COUNT_DEFERRED];
    }
    return PRISM_OK;
}

static prism_status finish_batch(dense_resolver *resolver, const dense_plan *plan,
                                 const workplace *place, dense_batch *batch, uint64_t *runs) {
    const uint32_t rows = (uint32_t)batch->rows.count;
    if (!resolver->program.branching) {
        resolver->program = plan->program;
        TRY(place->stream ? upload_program(resolver, plan, place->stream) : PRISM_OK);
    }
    TRY(work_reserve(place, &resolver->lists,
                     COUNT_WORDS * sizeof(uint32_t) + (size_t)rows * LIST_BYTES_PER_ROW));
    TRY(prepare_cache(resolver, plan, place, rows));
    batch->program = resolver->program;
    batch->cache = resolver->cache;
    batch->counts = resolver->lists.memory;
    batch->runs = (dense_run *)(batch->counts + COUNT_WORDS);
    /* A few rows fill in the commonest paths first, or all would contend for those entries. */
    if (resolver->claims == 0 && rows > SCOUTING_ROWS) {
        batch->pending_count = SCOUTING_ROWS;
        TRY(finish_in_rounds(resolver, plan, place, batch, runs));
        batch->first_row = SCOUTING_ROWS;
    }
    batch->pending_count = rows - batch->first_row;
    return finish_in_rounds(resolver, plan, place, batch, runs);
}

prism_status resolver_finish_rows(dense_resolver *resolver, const dense_plan *plan,
                                  const workplace *place, uint64_t seed, dense_batch batch,
                                  uint64_t *runs) {
    batch.random_key = random_key(seed, 0x44454e5345);
    const prism_status status = finish_batch(resolver, plan, place, &batch, runs);
    if (status != PRISM_OK) { /* claims that were never settled would hold rows up for ever */
        resolver_free(resolver, place);
    }
    return status;
}
