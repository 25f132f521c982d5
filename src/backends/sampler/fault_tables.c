#include "backends/sampler/fault_tables.h"

#include "support/error.h"

uint64_t bound_for(long double probability) {
    const long double scaled = ceill(probability * 0x1p64L);
    return scaled >= 0x1p64L ? UINT64_MAX : (uint64_t)scaled - 1;
}

/* ---- The number of events ---- */

/* Stores P(more than k events), out of 2^64, for each k from `least_events` until that is 0. */
static prism_status add_tails(sampling_plan *plan, long double mean, program_segment *segment) {
    /* Terms are relative to the mode's. Those below this change no 64-bit number. */
    const long double negligible = 0x1p-80L;
    const uint32_t mode = (uint32_t)mean;
    uint32_t lowest = mode;
    long double total = 1;
    for (long double term = 1; lowest > 0 && term > negligible; lowest--) {
        term *= lowest / mean;
        total += term;
    }
    uint32_t highest = mode;
    long double term = 1;
    while (term > negligible) {
        term *= mean / ++highest;
        total += term;
    }

    const size_t count = highest - lowest + 1;
    TRY(ARRAY_RESERVE(&plan->tails, count));
    uint64_t *tails = plan->tails.items + plan->tails.count;
    long double beyond = 0;
    for (uint32_t k = highest + 1; k-- > lowest;) {
        tails[k - lowest] = beyond < 1 ? (uint64_t)(beyond * 0x1p64L) : UINT64_MAX;
        beyond += term / total;
        term *= k / mean;
    }
    segment->least_events = lowest;
    segment->first_tail = (uint32_t)plan->tails.count;
    plan->tails.count += count;

    uint32_t surely = 0;
    for (uint64_t top = 1 << GUIDE_BITS; top-- > 0;) {
        while (top << (64 - GUIDE_BITS) < tails[surely]) {
            surely++;
        }
        segment->guide[top] = surely;
    }
    while (tails[segment->guide[1 << GUIDE_BITS]] == UINT64_MAX) { /* all but certain */
        segment->guide[1 << GUIDE_BITS]++;
    }
    return PRISM_OK;
}

/* ---- The alias table ---- */

typedef struct alias_columns {
    alias_entry *entries;
    uint64_t *threshold_ends;
    rated_effect *events; /* whose rates are now shares of one column */
    size_t event_count, count;
} alias_columns;

static double column_share(const alias_columns *table, size_t column) {
    return column < table->event_count ? table->events[column].rate : 0;
}

static void fill_column(const alias_columns *table, size_t column, size_t donor) {
    const double share = column_share(table, column);
    const uint64_t threshold = share < 1 ? (uint64_t)(share * 0x1p64) : UINT64_MAX;
    const slot_effect own = table->events[column < table->event_count ? column : donor].effect;
    table->entries[column] = (alias_entry){
        {own | threshold >> 56 << 56, table->events[donor].effect | threshold >> 48 << 56}};
    table->threshold_ends[column] = threshold & low_mask(48);
}

static size_t next_donor(const alias_columns *table, size_t column) {
    while (column < table->event_count && column_share(table, column) < 1) {
        column++;
    }
    return column;
}

/* Walker's table by two sweeps: short columns in order, and donors in order. A donor that becomes
 * short behind the first sweep is filled at once. Rounding leaves the last ones a hair short. */
static void fill_columns(const alias_columns *table) {
    size_t donor = next_donor(table, 0);
    size_t spare_donor = donor < table->event_count ? donor : 0;
    for (size_t column = 0; column < table->count; column++) {
        fill_column(table, column, column < table->event_count ? column : spare_donor);
    }
    for (size_t swept = 0; swept < table->count && donor < table->event_count; swept++) {
        size_t column = swept;
        while (column <= swept && column_share(table, column) < 1 && donor < table->event_count) {
            fill_column(table, column, donor);
            table->events[donor].rate -= 1 - column_share(table, column);
            if (column_share(table, donor) >= 1) {
                break;
            }
            column = donor;
            donor = next_donor(table, donor);
        }
    }
}

static prism_status shorten_entries(sampling_plan *plan) {
    TRY(ARRAY_RESERVE(&plan->row_entries, plan->entries.count));
    for (size_t i = 0; i < plan->entries.count; i++) {
        const alias_entry entry = plan->entries.items[i];
        plan->row_entries.items[plan->row_entries.count++] =
            (uint32_t)entry.effects[0] | (row_entry)(uint32_t)entry.effects[1] << ROW_EFFECT_BITS |
            (row_entry)entry_threshold(entry) << 48;
    }
    plan->entries.count = 0;
    return PRISM_OK;
}

prism_status add_event_tables(sampling_plan *plan, rated_effect *events, size_t count,
                              program_segment *segment) {
    if (count == 0) {
        return PRISM_OK;
    }
    long double rate = 0;
    for (size_t i = 0; i < count; i++) {
        rate += events[i].rate;
    }
    segment->has_events = true;
    segment->column_bits = count > 1 ? highest_bit(count - 1) + 1 : 0;
    segment->first_entry = (uint32_t)plan->entries.count;
    const size_t columns = bit_mask(segment->column_bits);
    for (size_t i = 0; i < count; i++) {
        events[i].rate = (double)(events[i].rate / rate * columns);
    }
    TRY(ARRAY_RESERVE(&plan->entries, columns));
    TRY(ARRAY_RESERVE(&plan->threshold_ends, columns));
    fill_columns(&(alias_columns){plan->entries.items + segment->first_entry,
                                  plan->threshold_ends.items + segment->first_entry, events, count,
                                  columns});
    plan->entries.count = plan->threshold_ends.count += columns;
    if (plan_get_layout(plan) == LAYOUT_ROWS) {
        TRY(shorten_entries(plan));
    }
    return add_tails(plan, rate * bit_mask(plan->program.block_bits), segment);
}

/* ---- Skipping ---- */

static int likelier_first(const void *left, const void *right) {
    const rare_site *a = left;
    const rare_site *b = right;
    if (a->probability != b->probability) {
        return a->probability > b->probability ? -1 : 1;
    }
    return a->outcomes.first < b->outcomes.first ? -1 : 1;
}

/* The walk stops with the first site's probability, and the other sites let some stops pass. */
static prism_status add_skip_group(sampling_plan *plan, const rare_site *sites, size_t count,
                                   const double *cumulative, size_t first_outcome) {
    /* A task's last draw finds nothing, so it should expect several faults. */
    enum { FAULTS_PER_TASK = 8, LONGEST_TASK = 1 << 20 };
    const double probability = sites->probability;
    skip_task task = {.inverse_log = 1 / log1p(-probability),
                      .first_site = (uint32_t)plan->sites.count};
    for (size_t s = 0; s < count; s++) {
        const index_range outcomes = sites[s].outcomes;
        TRY(ARRAY_PUSH(&plan->sites, outcomes));
        for (uint32_t i = outcomes.first; i < outcomes.first + outcomes.count; i++) {
            plan->outcomes.items[i].bound =
                bound_for((long double)cumulative[i - first_outcome] / probability);
        }
    }
    const uint64_t length = (uint64_t)fmin(FAULTS_PER_TASK / probability, LONGEST_TASK);
    for (uint64_t left = (uint64_t)count << plan->program.block_bits; left > 0;
         left -= task.length) {
        task.first_place += task.length;
        task.length = (uint32_t)(left < length ? left : length);
        TRY(ARRAY_PUSH(&plan->skips, task));
    }
    return PRISM_OK;
}

prism_status add_skip_tasks(sampling_plan *plan, rare_site *sites, size_t count,
                            const double *cumulative, size_t first_outcome,
                            program_segment *segment) {
    segment->skips.first = (uint32_t)plan->skips.count;
    if (count > 0) {
        qsort(sites, count, sizeof *sites, likelier_first);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sites[end].probability >= 0.75 * sites[first].probability) {
            end++;
        }
        TRY(add_skip_group(plan, sites + first, end - first, cumulative, first_outcome));
    }
    segment->skips.count = (uint32_t)plan->skips.count - segment->skips.first;
    return PRISM_OK;
}
