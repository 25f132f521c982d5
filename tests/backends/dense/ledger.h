/* The outcomes of a shot of at most 64 bits: how likely each should be, and how often it came. */
#ifndef TESTS_DENSE_LEDGER_H
#define TESTS_DENSE_LEDGER_H

#include "oracle.h"

/* Expectations that differ by less belong to one outcome. */
#define SAME_VALUE 1e-9

typedef struct ledger_entry {
    uint64_t bits;
    double values[ORACLE_MAX_VALUES];
    double expected, seen;
    double drift[ORACLE_MAX_VALUES]; /* the sum of weight x value, seen less expected */
    uint32_t next;                   /* in its bucket, counted from 1 */
} ledger_entry;

enum { LEDGER_BUCKETS = 1024 };

typedef struct ledger {
    size_t values;
    ARRAY_OF(ledger_entry) entries;
    uint32_t buckets[LEDGER_BUCKETS];
} ledger;

/* Expects raw outputs. The caller frees entries.items. */
ledger ledger_expecting(const simple_circuit *circuit, const ending_list *endings,
                        prism_record_kind kind);

void ledger_see(ledger *self, uint64_t bits, const double *values, double weight);

/* `label` goes into a failure's message. The first takes the weights as probabilities, to 1e-12.
 * The second takes them as counts, and fails a right sampler with a probability of about 1e-9. */
void ledger_assert_exact(const ledger *self, const char *label);
void ledger_assert_plausible(const ledger *self, uint64_t shots, const char *label);

bool values_agree(const double *a, const double *b, size_t count);
uint64_t raw_outputs(const simple_circuit *circuit, prism_record_kind kind, uint64_t records);

/* `shot` is the raw outputs of a noiseless shot that can happen, as far as `mask` shows. If
 * `likelier`, it is that of the likelier outcomes. */
void assert_noiseless_shot(const simple_circuit *circuit, prism_record_kind kind, uint64_t shot,
                           uint64_t mask, bool likelier, const char *label);

#endif
