#include "ledger.h"

#include "backends/sampler/judge.h"
#include "backends/statevector/fit.h"

static bool is_within(double difference, double tolerance) {
    return fabs(difference) <= tolerance; /* and so not NaN */
}

bool values_agree(const double *a, const double *b, size_t count) {
    size_t i = 0;
    while (i < count && is_within(a[i] - b[i], SAME_VALUE)) {
        i++;
    }
    return i == count;
}

uint64_t raw_outputs(const simple_circuit *circuit, prism_record_kind kind, uint64_t records) {
    uint64_t outputs = 0;
    if (steps_outputs(circuit, kind) > 64 || circuit->records > 64) {
        ck_abort_msg("too many bits for one word");
    }
    steps_add_outputs(circuit, kind, (const uint8_t *)&records, (uint8_t *)&outputs);
    return outputs;
}

/* Takes the earliest entry that fits, so that equal values always meet. */
static ledger_entry *enter(ledger *self, uint64_t bits, const double *values, double weight) {
    MUST(ARRAY_RESERVE(&self->entries, 1));
    uint64_t seed = bits;
    uint32_t *link = &self->buckets[test_random(&seed) % LEDGER_BUCKETS];
    for (; *link; link = &self->entries.items[*link - 1].next) {
        const ledger_entry *other = &self->entries.items[*link - 1];
        if (other->bits == bits && values_agree(other->values, values, self->values)) {
            break;
        }
    }
    const bool fresh = *link == 0;
    if (fresh) {
        self->entries.items[self->entries.count++] = (ledger_entry){.bits = bits};
        *link = (uint32_t)self->entries.count;
    }
    ledger_entry *entry = &self->entries.items[*link - 1];
    for (size_t i = 0; i < self->values; i++) {
        entry->values[i] = fresh ? values[i] : entry->values[i];
        entry->drift[i] += weight * values[i];
    }
    return entry;
}

ledger ledger_expecting(const simple_circuit *circuit, const ending_list *endings,
                        prism_record_kind kind) {
    ledger self = {.values = circuit->values};
    for (size_t i = 0; i < endings->count; i++) {
        const ending *end = &endings->items[i];
        enter(&self, raw_outputs(circuit, kind, end->records), end->values, -end->probability)
            ->expected += end->probability;
    }
    return self;
}

void ledger_see(ledger *self, uint64_t bits, const double *values, double weight) {
    enter(self, bits, values, weight)->seen += weight;
}

static void reject(const ledger *self, const ledger_entry *entry, double scale, const char *label) {
    char values[16 * ORACLE_MAX_VALUES] = "";
    for (size_t i = 0, used = 0; i < self->values; i++) {
        used += (size_t)snprintf(values + used, 16, " %.8g", entry->values[i]);
    }
    ck_abort_msg("bits %#zx with values {%s } weigh %.15g, not %.15g, in\n%.3000s",
                 (size_t)entry->bits, values, entry->seen, entry->expected * scale, label);
}

void ledger_assert_exact(const ledger *self, const char *label) {
    for (size_t i = 0; i < self->entries.count; i++) {
        const ledger_entry *entry = &self->entries.items[i];
        bool exact = is_within(entry->seen - entry->expected, 1e-12);
        for (size_t j = 0; j < self->values; j++) {
            exact &= is_within(entry->drift[j], 1e-12);
        }
        if (!exact) {
            reject(self, entry, 1, label);
        }
    }
}

void ledger_assert_plausible(const ledger *self, uint64_t shots, const char *label) {
    const size_t count = self->entries.count;
    double *seen = zeroed(count, sizeof *seen), *means = zeroed(count, sizeof *means);
    for (size_t i = 0; i < count; i++) {
        const ledger_entry *entry = &self->entries.items[i];
        seen[i] = entry->seen;
        means[i] = entry->expected * (double)shots;
        if (!rate_fits(entry->seen, (double)shots, fmin(entry->expected, 1))) {
            reject(self, entry, (double)shots, label);
        }
    }
    const pearson_fit fit = pearson_test(seen, means, count);
    if (!fit.is_plausible) {
        ck_abort_msg("chi-squared is %g with %g degrees of freedom in\n%.3000s", fit.statistic,
                     fit.freedom, label);
    }
    free(seen);
    free(means);
}

void assert_noiseless_shot(const simple_circuit *circuit, prism_record_kind kind, uint64_t shot,
                           uint64_t mask, bool likelier, const char *label) {
    const ending_list endings =
        oracle_run(circuit, (oracle_options){.noiseless = true, .likelier = likelier});
    bool found = false;
    for (size_t i = 0; i < endings.count; i++) {
        found |= (raw_outputs(circuit, kind, endings.items[i].records) & mask) == shot;
    }
    if (!found) {
        ck_abort_msg("the reference %#zx is not %s noiseless shot of\n%.3000s", (size_t)shot,
                     likelier ? "the likelier" : "a", label);
    }
    free(endings.items);
}
