/* Counting shots in a hash table, with no locks and no waiting.
 *
 * A slot is claimed by one atomic write of its owner, and never changes hands. Until the launch
 * ends, its key is read from the owner's own row, so nobody needs the record that is being written.
 */
#include "kernels/histogram.h"
#include "kernels/warp.cuh"

/* Above a shot's number, the top of its hash tells most other keys apart without reading them. */
enum { OWNER_SHOT_BITS = 54 };

SHARED_INLINE uint64_t *histogram_record(const histogram_table *table, uint64_t index) {
    return table->records + index * (1 + (table->key_words + 1) / 2);
}

/* The value of a word that is written once, which is `claim` if it was 0. */
SHARED_INLINE uint64_t histogram_claim(uint64_t *word, uint64_t claim) {
    uint64_t owner = *word;
    if (!owner) {
        owner = *(volatile uint64_t *)word; /* a cache may hold a stale 0 */
    }
    if (!owner) {
        owner = atomic_swap_if64(word, 0, claim);
    }
    return owner ? owner : claim;
}

SHARED_INLINE uint64_t histogram_find(const histogram_arguments *chunk, uint64_t row) {
    const histogram_table *table = &chunk->table;
    const uint32_t words = table->key_words;
    const uint32_t *key = chunk->rows + row * words;
    const uint64_t hash = histogram_hash(key, words);
    const uint64_t claim = (hash & ~low_mask(OWNER_SHOT_BITS)) | (chunk->first_shot + row + 1);
    for (uint64_t place = hash;; place++) {
        place &= table->num_slots - 1;
        histogram_slot *slot = &table->slots[place];
        const uint64_t owner = histogram_claim(&slot->owner, claim);
        if (owner == claim) {
            slot->record = atomic_add64(table->num_records, 1);
            histogram_start_record(histogram_record(table, slot->record), key, words);
            return place;
        }
        if ((owner ^ claim) >> OWNER_SHOT_BITS == 0) {
            const uint64_t shot = (owner & low_mask(OWNER_SHOT_BITS)) - 1;
            const histogram_word *known =
                shot >= chunk->first_shot ? chunk->rows + (shot - chunk->first_shot) * words
                                          : histogram_key(histogram_record(table, slot->record));
            if (histogram_same_key(known, key, words)) {
                return place;
            }
        }
    }
}

KERNEL(histogram_count, histogram_arguments, HISTOGRAM_THREADS, 1) {
    histogram_cache *cache = (histogram_cache *)shared_memory();
    histogram_slot *slots = arguments.table.slots;
    for (uint32_t i = thread_index(); i < HISTOGRAM_CACHED_SLOTS; i += HISTOGRAM_THREADS) {
        cache->slots[i] = 0;
        cache->counts[i] = 0;
    }
    block_barrier();
    const uint64_t stride = (uint64_t)block_count() * HISTOGRAM_THREADS;
    for (uint64_t row = grid_thread(HISTOGRAM_THREADS); row < arguments.shots; row += stride) {
        const uint64_t place = histogram_find(&arguments, row);
        const uint32_t line = place % HISTOGRAM_CACHED_SLOTS;
        if (histogram_claim(&cache->slots[line], place + 1) == place + 1) {
            atomic_add32(&cache->counts[line], 1);
        } else {
            atomic_add64(&slots[place].count, 1);
        }
    }
    block_barrier();
    for (uint32_t i = thread_index(); i < HISTOGRAM_CACHED_SLOTS; i += HISTOGRAM_THREADS) {
        if (cache->slots[i]) {
            atomic_add64(&slots[cache->slots[i] - 1].count, cache->counts[i]);
        }
    }
}

/* Copies each slot's count into its record. */
KERNEL(histogram_collect, histogram_table, HISTOGRAM_THREADS, 1) {
    const uint64_t stride = (uint64_t)block_count() * HISTOGRAM_THREADS;
    for (uint64_t i = grid_thread(HISTOGRAM_THREADS); i < arguments.num_slots; i += stride) {
        if (arguments.slots[i].owner) {
            *histogram_record(&arguments, arguments.slots[i].record) = arguments.slots[i].count;
        }
    }
}
