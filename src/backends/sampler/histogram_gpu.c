/* A histogram on the GPU. Before a chunk could overfill the device's table, the table is emptied
 * into the host's tally, and grows if there is room. */
#include "backends/sampler/histogram.h"
#include "kernels/bits.h"
#include "kernels/fill_words.h"
#include "kernels/histogram.h"

enum {
    /* A chunk is read back from the second-level cache. */
    CHUNK_BYTES = 16 << 20,
    MOST_CHUNK_SHOTS = 1 << 21,
    BLOCKS_PER_MULTIPROCESSOR = 2,
    GROWTH = 4,
    /* A table that grew past this is not kept for the next call. */
    MOST_KEPT_BYTES = 512 << 20
};

typedef struct gathering {
    sampler_call *call;
    sampler_on_gpu *gpu;
    tally *counts;
    histogram_table table;
    uint64_t room, used; /* in records */
} gathering;

static gpu_grid grid_for(const gathering *all, uint64_t items, uint32_t threads,
                         uint32_t shared_bytes) {
    const uint64_t most = (uint64_t)BLOCKS_PER_MULTIPROCESSOR *
                          gpu_get_properties(all->call->sampler->context)->multiprocessors;
    return (gpu_grid){(uint32_t)least_of(most, (items + threads - 1) / threads), threads,
                      shared_bytes};
}

static uint64_t slots_for(uint64_t room) {
    return bit_mask(highest_bit(2 * room - 1) + 1);
}

static size_t record_bytes(const gathering *all) {
    return (all->counts->words + 1) * sizeof(uint64_t);
}

/* The number of records follows the slots, so that one launch clears both. */
static prism_status clear_table(gathering *all, uint64_t room) {
    sampler_on_gpu *gpu = all->gpu;
    const uint64_t slots = slots_for(room);
    const uint64_t words = slots * (sizeof(histogram_slot) / sizeof(uint64_t)) + 1;
    TRY(gpu_buffer_reserve(gpu->stream, &gpu->slots, words * sizeof(uint64_t)));
    TRY(gpu_buffer_reserve(gpu->stream, &gpu->records, room * record_bytes(all)));
    all->table.slots = gpu->slots.memory;
    all->table.num_slots = slots;
    all->table.records = gpu->records.memory;
    all->table.num_records = (uint64_t *)gpu->slots.memory + words - 1;
    all->room = room;
    all->used = 0;
    const fill_words_arguments zeros = {gpu->slots.memory, words, 0};
    return gpu_launch(gpu->stream, KERNEL_fill_words, grid_for(all, words, FILL_WORDS_THREADS, 0),
                      &zeros);
}

static prism_status move_to_host(gathering *all, uint64_t *cells, record_list *lists,
                                 unsigned num_lists) {
    gpu_stream *stream = all->gpu->stream;
    TRY(gpu_launch(stream, KERNEL_histogram_collect,
                   grid_for(all, all->table.num_slots, HISTOGRAM_THREADS, 0), &all->table));
    TRY(gpu_download(stream, cells, all->table.records, all->used * record_bytes(all)));
    for (unsigned i = 0; i < num_lists; i++) {
        const uint64_t first = all->used * i / num_lists, end = all->used * (i + 1) / num_lists;
        lists[i] = (record_list){cells + first * (all->counts->words + 1), end - first};
    }
    return histogram_absorb(all->counts, all->call->sampler->team, lists, num_lists);
}

static prism_status spill(gathering *all) {
    const unsigned threads = context_threads(all->call->sampler->context);
    uint64_t *cells = NULL;
    record_list *lists = NULL;
    TRY(ALLOCATE(&cells, all->used * (all->counts->words + 1)));
    prism_status status = ALLOCATE(&lists, threads);
    if (status == PRISM_OK) {
        status = move_to_host(all, cells, lists, threads);
    }
    free(cells);
    free(lists);
    return status;
}

static prism_status make_room(gathering *all) {
    TRY(spill(all));
    const uint64_t left = all->call->shots.shots - all->call->done;
    const uint64_t wanted = most_of(all->room, least_of(GROWTH * all->room, left));
    uint64_t available = 0;
    TRY(gpu_available_memory(all->call->sampler->context, &available));
    /* Half is left to others, and the host must hold a spill twice over. */
    const uint64_t bytes = wanted * record_bytes(all) + slots_for(wanted) * sizeof(histogram_slot);
    const bool may_grow = bytes <= available / 2 && bytes <= memory_available() / 4;
    return clear_table(all, may_grow ? wanted : all->room);
}

static prism_status count_chunk(gathering *all, sample_request *chunk) {
    gpu_stream *stream = all->gpu->stream;
    chunk->form = FORM_SHOT_MAJOR;
    chunk->rows = all->gpu->chunk.memory;
    chunk->stride = all->table.key_words;
    TRY(call_draw(all->call, chunk));
    const histogram_arguments arguments = {all->table, chunk->rows, all->call->done, chunk->shots};
    TRY(gpu_launch(stream, KERNEL_histogram_count,
                   grid_for(all, chunk->shots, HISTOGRAM_THREADS, sizeof(histogram_cache)),
                   &arguments));
    return gpu_download(stream, &all->used, all->table.num_records, sizeof all->used);
}

static prism_status count_chunks(gathering *all) {
    sampler_call *call = all->call;
    const uint64_t shots = call->shots.shots;
    const uint64_t most =
        least_of(least_of(shots, MOST_CHUNK_SHOTS), call_chunk_by_size(call, CHUNK_BYTES));
    const uint64_t outcomes = bit_mask((uint32_t)least_of(call->sampler->info.num_outputs, 63));
    TRY(gpu_buffer_reserve(all->gpu->stream, &all->gpu->chunk,
                           most_of(1, most * all->table.key_words) * sizeof(uint32_t)));
    TRY(clear_table(all, least_of(least_of(shots, 2 * most), outcomes)));
    while (call->done < shots) {
        sample_request chunk = call_request(call, call->done, most);
        if (least_of(all->used + chunk.shots, outcomes) > all->room) {
            TRY(make_room(all));
        }
        TRY(count_chunk(all, &chunk));
        TRY(call_advance(call, chunk.shots));
    }
    return spill(all);
}

prism_status histogram_on_gpu(sampler_call *call, tally *counts) {
    sampler_on_gpu *gpu = &call->sampler->gpu;
    gathering all = {.call = call,
                     .gpu = gpu,
                     .counts = counts,
                     .table.key_words = (uint32_t)words_of_bits(call->sampler->info.num_outputs)};
    const prism_status status = count_chunks(&all);
    if (gpu->slots.bytes + gpu->records.bytes > MOST_KEPT_BYTES) {
        gpu_buffer_free(gpu->stream, &gpu->slots);
        gpu_buffer_free(gpu->stream, &gpu->records);
    }
    return status;
}
