/* A histogram on the CPU: each thread counts its share of every chunk in a table of its own. */
#include "backends/sampler/histogram.h"
#include "kernels/histogram.h"

#include <stdatomic.h>
#include <string.h>

enum { CHUNK_BYTES_PER_THREAD = 1 << 20, SHOTS_PER_ITEM = 256, SMALL_TABLE_BYTES = 16 << 20 };

static const double SECONDS_PER_SHOT = 5e-9, SECONDS_PER_WORD = 2e-9;

/* Open addressing, at most half full. */
typedef struct table {
    size_t *slots; /* a record's number, counted from 1, or 0 */
    size_t num_slots;
    record_list records; /* with room for num_slots / 2 */
} table;

typedef struct gathering {
    table *tables; /* by worker */
    unsigned threads;
    uint32_t key_words;
    size_t record_cells;
    sample_request chunk;
    atomic_bool out_of_memory;
} gathering;

static uint64_t *record_at(const gathering *all, const table *own, size_t number) {
    return own->records.cells + (number - 1) * all->record_cells;
}

/* The slot that holds the key, or the free one where it belongs. */
static size_t *find_slot(const gathering *all, const table *own, const histogram_word *key) {
    for (uint64_t place = histogram_hash(key, all->key_words);; place++) {
        size_t *slot = &own->slots[place & (own->num_slots - 1)];
        if (!*slot ||
            histogram_same_key(histogram_key(record_at(all, own, *slot)), key, all->key_words)) {
            return slot;
        }
    }
}

static bool grow(const gathering *all, table *own) {
    const size_t num_slots = own->num_slots ? 2 * own->num_slots : 2;
    const size_t bytes = num_slots / 2 * all->record_cells * sizeof(uint64_t);
    /* The system would grant more than it has, and the other threads grow at about the same time.
     */
    if (bytes > SMALL_TABLE_BYTES &&
        bytes / 2 + num_slots * sizeof(size_t) > memory_available() / all->threads) {
        return false;
    }
    size_t *slots = NULL;
    uint64_t *cells =
        ALLOCATE(&slots, num_slots) == PRISM_OK ? realloc(own->records.cells, bytes) : NULL;
    if (!cells) {
        free(slots);
        return false;
    }
    free(own->slots);
    *own = (table){slots, num_slots, {cells, own->records.count}};
    for (size_t number = 1; number <= own->records.count; number++) {
        *find_slot(all, own, histogram_key(record_at(all, own, number))) = number;
    }
    return true;
}

static bool count_shot(const gathering *all, table *own, const histogram_word *key) {
    if (own->records.count == own->num_slots / 2 && !grow(all, own)) {
        return false;
    }
    size_t *slot = find_slot(all, own, key);
    if (!*slot) {
        *slot = ++own->records.count;
        histogram_start_record(record_at(all, own, *slot), key, all->key_words);
    }
    ++*record_at(all, own, *slot);
    return true;
}

static void count_item(void *shared, uint64_t item, unsigned worker) {
    gathering *all = shared;
    table own = all->tables[worker]; /* a copy, since neighbours share a cache line */
    const uint64_t end = least_of(all->chunk.shots, (item + 1) * SHOTS_PER_ITEM);
    for (uint64_t shot = item * SHOTS_PER_ITEM; shot < end && !all->out_of_memory; shot++) {
        if (!count_shot(all, &own, all->chunk.rows + shot * all->key_words)) {
            all->out_of_memory = true;
        }
    }
    all->tables[worker] = own;
}

static prism_status count_chunks(sampler_call *call, gathering *all) {
    thread_team *team = call->sampler->team;
    const uint64_t most = call_chunk_by_size(call, (uint64_t)CHUNK_BYTES_PER_THREAD * all->threads);
    while (call->done < call->shots.shots) {
        all->chunk = call_request(call, call->done, most);
        all->chunk.form = FORM_SHOT_MAJOR;
        all->chunk.stride = all->key_words;
        const uint64_t shots = all->chunk.shots,
                       items = (shots + SHOTS_PER_ITEM - 1) / SHOTS_PER_ITEM;
        TRY(call_draw_staged(call, &all->chunk, shots));
        const double seconds =
            (double)shots * (SECONDS_PER_SHOT + SECONDS_PER_WORD * all->key_words);
        team_run(team, team_threads_for(team, items, seconds), items, count_item, all);
        if (all->out_of_memory) {
            return FAIL(PRISM_ERROR_MEMORY,
                        "out of host memory: the histogram has too many distinct outcomes");
        }
        TRY(call_advance(call, shots));
    }
    return PRISM_OK;
}

static prism_status absorb_tables(const gathering *all, thread_team *team, tally *counts) {
    record_list *lists = NULL;
    TRY(ALLOCATE(&lists, all->threads));
    for (unsigned i = 0; i < all->threads; i++) {
        lists[i] = all->tables[i].records;
    }
    const prism_status status = histogram_absorb(counts, team, lists, all->threads);
    free(lists);
    return status;
}

prism_status histogram_on_cpu(sampler_call *call, tally *counts) {
    gathering all = {.threads = context_threads(call->sampler->context),
                     .key_words = (uint32_t)words_of_bits(call->sampler->info.num_outputs),
                     .record_cells = counts->words + 1};
    TRY(ALLOCATE(&all.tables, all.threads));
    prism_status status = count_chunks(call, &all);
    if (status == PRISM_OK) {
        status = absorb_tables(&all, call->sampler->team, counts);
    }
    for (unsigned i = 0; i < all.threads; i++) {
        free(all.tables[i].slots);
        free(all.tables[i].records.cells);
    }
    free(all.tables);
    return status;
}
