#include "backends/run/clbits.h"

#include "support/error.h"

prism_status clbits_create(uint32_t count, clbits *bits) {
    *bits = (clbits){0};
    TRY(ALLOCATE(&bits->contents, count));
    return ALLOCATE(&bits->ones, (count + 63) / 64);
}

void clbits_free(clbits *bits) {
    free(bits->contents);
    free(bits->ones);
    free(bits->log.items);
    free(bits->fields.items);
}

static void store(clbits *bits, uint32_t clbit, uint8_t content) {
    const uint64_t mask = UINT64_C(1) << clbit % 64;
    bits->contents[clbit] = content;
    bits->ones[clbit / 64] = (bits->ones[clbit / 64] & ~mask) | (content == 1 ? mask : 0);
}

prism_status clbits_write(clbits *bits, uint32_t clbit, uint8_t content) {
    const clbit_write write = {clbit, bits->contents[clbit]};
    TRY(ARRAY_PUSH(&bits->log, write));
    store(bits, clbit, content);
    return PRISM_OK;
}

void clbits_rewind(clbits *bits, size_t log_length) {
    while (bits->log.count > log_length) {
        const clbit_write write = bits->log.items[--bits->log.count];
        store(bits, write.clbit, write.previous);
    }
}

typedef struct awaited_qubits {
    uint32_t slots[64], count;
    uint8_t position[64]; /* of a slot in `slots` */
} awaited_qubits;

/* Ordered by the highest bit that awaits each, so that ascending samples are ascending keys. */
static void find_awaited(const clbits *bits, const schedule *plan, awaited_qubits *awaited) {
    uint32_t descending[64], count = 0;
    uint64_t seen = 0;
    for (size_t i = plan->late_clbits.count; i-- > 0;) {
        const int slot = bits->contents[plan->late_clbits.items[i]] - CLBIT_AWAITS;
        if (slot >= 0 && !(seen >> slot & 1)) {
            seen |= UINT64_C(1) << slot;
            descending[count++] = (uint32_t)slot;
        }
    }
    awaited->count = count;
    for (uint32_t i = 0; i < count; i++) {
        awaited->slots[i] = descending[count - 1 - i];
        awaited->position[awaited->slots[i]] = (uint8_t)i;
    }
}

/* Neighbouring bits share a field, so a register measured in order is copied at once. */
static prism_status find_fields(clbits *bits, const schedule *plan, const awaited_qubits *awaited) {
    bits->fields.count = 0;
    for (size_t i = 0; i < plan->late_clbits.count; i++) {
        const uint32_t clbit = plan->late_clbits.items[i];
        if (bits->contents[clbit] < CLBIT_AWAITS) {
            continue;
        }
        const bit_field field = {1, clbit / 64,
                                 awaited->position[bits->contents[clbit] - CLBIT_AWAITS],
                                 (uint8_t)(clbit % 64)};
        bit_field *last = bits->fields.count ? &bits->fields.items[bits->fields.count - 1] : NULL;
        if (last && last->word == field.word &&
            field.shift - last->shift == field.first_bit - last->first_bit) {
            last->mask |= UINT64_C(1) << (field.shift - last->shift);
        } else {
            TRY(ARRAY_PUSH(&bits->fields, field));
        }
    }
    return PRISM_OK;
}

static prism_status count_samples(const clbits *bits, const prism_count *samples, size_t count,
                                  tally *counts) {
    uint64_t *row = NULL;
    TRY(tally_reserve(counts, count, &row));
    const size_t words = counts->words, num_fields = bits->fields.count;
    for (size_t i = 0; i < count; i++, row += words + 1) {
        row[0] = samples[i].count;
        for (size_t word = 0, next = 0; word < words; word++) {
            uint64_t value = bits->ones[word];
            for (; next < num_fields && bits->fields.items[next].word == word; next++) {
                const bit_field field = bits->fields.items[next];
                value |= (samples[i].outcome >> field.first_bit & field.mask) << field.shift;
            }
            row[1 + word] = value;
        }
    }
    return tally_commit(counts, count);
}

prism_status clbits_draw(clbits *bits, const schedule *plan, prism_statevector *state,
                         uint64_t shots, uint64_t seed, tally *counts) {
    awaited_qubits awaited = {.count = 0};
    find_awaited(bits, plan, &awaited);
    TRY(find_fields(bits, plan, &awaited));
    if (awaited.count == 0) {
        return count_samples(bits, &(prism_count){.count = shots}, 1, counts);
    }
    prism_count *samples = NULL;
    size_t count = 0;
    TRY(prism_statevector_sample(state, awaited.slots, awaited.count, shots, seed, &samples,
                                 &count));
    const prism_status status = count_samples(bits, samples, count, counts);
    prism_counts_free(samples);
    return status;
}
