#include "circuit/name_table.h"

#include "support/error.h"
#include "support/memory.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

span span_of(const char *text) {
    return (span){text, (uint32_t)strlen(text)};
}

static bool spans_equal(span a, span b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

bool span_is(span name, const char *text) {
    return spans_equal(name, span_of(text));
}

bool span_starts_with(span name, const char *prefix) {
    const span start = span_of(prefix);
    return name.length >= start.length && spans_equal((span){name.text, start.length}, start);
}

bool spans_equal_in_any_case(span a, span b) {
    bool equal = a.length == b.length;
    for (uint32_t i = 0; equal && i < a.length; i++) {
        equal = upper_case(a.text[i]) == upper_case(b.text[i]);
    }
    return equal;
}

/* The slot that holds `name`, or the empty one where it belongs. The seed differs from run to run,
 * so a file cannot be written to make its names collide. */
static name_entry *slot_for(name_entry *slots, size_t capacity, span name) {
    size_t index = XXH3_64bits_withSeed(name.text, name.length, (uintptr_t)slots) & (capacity - 1);
    while (slots[index].name.text && !spans_equal(slots[index].name, name)) {
        index = (index + 1) & (capacity - 1);
    }
    return &slots[index];
}

const name_entry *name_table_find(const name_table *table, span name) {
    if (table->count == 0) {
        return NULL;
    }
    const name_entry *entry = slot_for(table->slots, table->capacity, name);
    return entry->name.text ? entry : NULL;
}

const name_entry *name_table_find_in_any_case(const name_table *table, span name) {
    const name_entry *best = NULL;
    for (size_t i = 0; i < table->capacity; i++) {
        const name_entry *entry = &table->slots[i];
        if (entry->name.text && spans_equal_in_any_case(entry->name, name) &&
            (!best || entry->value > best->value)) {
            best = entry;
        }
    }
    return best;
}

static prism_status grow(name_table *table) {
    const size_t capacity = table->capacity ? 2 * table->capacity : 16;
    name_entry *slots = NULL;
    TRY(ALLOCATE(&slots, capacity));
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].name.text) {
            *slot_for(slots, capacity, table->slots[i].name) = table->slots[i];
        }
    }
    free(table->slots);
    table->slots = slots;
    table->capacity = capacity;
    return PRISM_OK;
}

prism_status name_table_set(name_table *table, span name, uint32_t value) {
    if (2 * table->count >= table->capacity) {
        TRY(grow(table));
    }
    name_entry *entry = slot_for(table->slots, table->capacity, name);
    table->count += entry->name.text == NULL;
    *entry = (name_entry){name, value};
    return PRISM_OK;
}

void name_table_clear(name_table *table) {
    free(table->slots);
    *table = (name_table){0};
}
