/* A hash table from names to numbers. It points at the names' text, and does not copy it. */
#ifndef CIRCUIT_NAME_TABLE_H
#define CIRCUIT_NAME_TABLE_H

#include "prismgpu/base.h"

/* Text with no terminator. */
typedef struct span {
    const char *text;
    uint32_t length;
} span;

span span_of(const char *text);
bool span_is(span name, const char *text);
bool span_starts_with(span name, const char *prefix);
bool spans_equal_in_any_case(span a, span b);

/* Not <ctype.h>, whose answers depend on the host program's locale. */
static inline char upper_case(char c) {
    return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

/* For "%.*s". Clipped, so that a long name cannot crowd the cause out of a message. */
#define SPAN_ARGS(name) (int)((name).length < 200 ? (name).length : 200), (name).text

typedef struct name_entry {
    span name;
    uint32_t value;
} name_entry;

/* Zeroed is empty. */
typedef struct name_table {
    name_entry *slots;
    size_t count, capacity;
} name_table;

/* NULL if the name is absent. The entry is valid until the table changes. */
const name_entry *name_table_find(const name_table *table, span name);

/* For messages only, as it reads the whole table. Of several matches, gives the highest value. */
const name_entry *name_table_find_in_any_case(const name_table *table, span name);

/* Adds the name, or replaces its value. */
prism_status name_table_set(name_table *table, span name, uint32_t value);

/* Frees the table's memory, and leaves it empty. */
void name_table_clear(name_table *table);

#endif
