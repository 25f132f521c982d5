#include "golden.h"

#include "context/gpu.h"

#include <math.h>

enum { GUARD = 0xa5, MARGIN = 67 };

prism_context *plain_context(void) {
    const prism_setting settings[] = {
        {"PRISM_GPU_MODE", "off"}, {"PRISM_THREADS", "1"}, {"PRISM_CPU_ISA", "baseline"}};
    return test_context(settings, ARRAY_LENGTH(settings));
}

golden golden_create(prism_sampler *plain, prism_shots range) {
    golden self = {range, .outputs = prism_sampler_get_info(plain)->num_outputs};
    self.row_bytes = (self.outputs + 7) / 8;
    self.values = prism_sampler_get_info(plain)->num_expectations;
    const size_t row_words = range.shots * self.row_bytes / sizeof(double) + 1;
    double *memory = zeroed(row_words + range.shots * self.values, sizeof *memory);
    self.rows = (uint8_t *)memory;
    self.expectations = memory + row_words;
    ASSERT_OK(prism_sampler_sample_with_expectations(plain, &range, PRISM_SHOT_MAJOR, self.rows,
                                                     self.row_bytes, self.expectations));
    return self;
}

static const uint8_t *golden_shot(const golden *truth, uint64_t shot) {
    return truth->rows + (shot - truth->range.first_shot) * truth->row_bytes;
}

typedef struct extent {
    size_t rows, bits, bytes;
} extent;

static extent extent_of(const golden *truth, uint64_t shots, prism_bit_layout layout) {
    const size_t bits = layout == PRISM_SHOT_MAJOR ? truth->outputs : shots;
    return (extent){layout == PRISM_SHOT_MAJOR ? shots : truth->outputs, bits, (bits + 7) / 8};
}

static void compare_expectations(const golden *truth, const prism_shot_bits *got, bool skipped,
                                 const char *route) {
    const size_t count = skipped ? 0 : got->shots * truth->values;
    const double *expected =
        truth->expectations + (got->first_shot - truth->range.first_shot) * truth->values;
    if (got->shots > 0 && (count > 0) != (got->expectations != NULL)) {
        ck_abort_msg("%s: there should be %zu expectations", route, count);
    }
    for (size_t i = 0; got->expectations && i < count; i++) {
        const double actual = got->expectations[i];
        if (!(fabs(actual - expected[i]) <= truth->rounding) ||
            (truth->rounding == 0 && signbit(actual) != signbit(expected[i]))) {
            ck_abort_msg("%s: expectation %zu of shot %zu is %a, not %a", route, i % truth->values,
                         (size_t)got->first_shot + i / truth->values, actual, expected[i]);
        }
    }
}

static void compare(const golden *truth, const prism_shot_bits *got, prism_bit_layout layout,
                    bool skipped, const char *route) {
    const extent size = extent_of(truth, got->shots, layout);
    const uint8_t *first = golden_shot(truth, got->first_shot);
    uint8_t *column = zeroed(size.bytes, 1);
    for (size_t row = 0; row < size.rows; row++) {
        const uint8_t *expected = column, *actual = got->data + row * got->stride;
        if (layout == PRISM_SHOT_MAJOR) {
            expected = first + row * truth->row_bytes;
        } else {
            memset(column, 0, size.bytes);
            for (size_t shot = 0; shot < size.bits; shot++) {
                column[shot / 8] |= bit_of(first + shot * truth->row_bytes, row) << shot % 8;
            }
        }
        const bool padded = size.bits % 8 == 0 || actual[size.bytes - 1] >> size.bits % 8 == 0;
        if (!padded || memcmp(actual, expected, size.bytes) != 0) {
            ck_abort_msg("%s: row %zu differs in layout %d, for %zu outputs and %zu shots from %zu",
                         route, row, layout, truth->outputs, (size_t)got->shots,
                         (size_t)got->first_shot);
        }
    }
    free(column);
    compare_expectations(truth, got, skipped, route);
}

void assert_equal_shots(const golden *truth, const golden *other) {
    const prism_shot_bits bits = {other->rows,
                                  other->row_bytes,
                                  other->range.first_shot,
                                  other->range.shots,
                                  other->values ? other->expectations : NULL,
                                  NULL};
    compare(truth, &bits, PRISM_SHOT_MAJOR, false, "another sampler");
}

void assert_sampled(const golden *truth, prism_sampler *sampler, prism_shots shots,
                    prism_bit_layout layout) {
    static const size_t GAPS[] = {0, 1, 0, 13};
    const extent size = extent_of(truth, shots.shots, layout);
    const size_t stride = size.bytes + GAPS[(shots.shots + shots.chunk_shots) % ARRAY_LENGTH(GAPS)];
    const size_t bytes = MARGIN + size.rows * stride + MARGIN;
    uint8_t *memory = memset(zeroed(bytes, 1), GUARD, bytes), *data = memory + MARGIN;
    const size_t count = shots.skip_expectations ? 0 : shots.shots * truth->values;
    double *values = count ? zeroed(count, sizeof *values) : NULL;
    ASSERT_OK(values ? prism_sampler_sample_with_expectations(sampler, &shots, layout, data, stride,
                                                              values)
                     : prism_sampler_sample(sampler, &shots, layout, data, stride));
    compare(truth, &(prism_shot_bits){data, stride, shots.first_shot, shots.shots, values, NULL},
            layout, shots.skip_expectations, "sample");
    free(values);
    for (size_t row = 0; row < size.rows; row++) {
        memset(data + row * stride, GUARD, size.bytes);
    }
    ck_assert_msg(memory[0] == GUARD && memcmp(memory, memory + 1, bytes - 1) == 0,
                  "a byte outside the rows was written");
    free(memory);
    const bool on_gpu = prism_sampler_get_report(sampler)->device == PRISM_DEVICE_GPU;
    ck_assert(on_gpu == (test_on_standin() || test_on_real_gpu()));
}

typedef struct receiver {
    const golden *truth;
    prism_bit_layout layout;
    uint64_t next, end, most;
    bool skipped;
} receiver;

static bool receive(void *user, const prism_shot_bits *chunk) {
    receiver *self = user;
    const bool in_order = chunk->first_shot == self->next && chunk->shots > 0 &&
                          chunk->shots <= self->end - self->next && chunk->shots <= self->most;
    self->next += chunk->shots;
    if (!in_order || (chunk->shots % 64 && self->most >= 64 && self->next != self->end)) {
        ck_abort_msg("a chunk of %zu shots from %zu is out of place", (size_t)chunk->shots,
                     (size_t)chunk->first_shot);
    }
    compare(self->truth, chunk, self->layout, self->skipped, "stream");
    return true;
}

void assert_streamed(const golden *truth, prism_sampler *sampler, prism_shots shots,
                     prism_bit_layout layout) {
    receiver state = {truth,
                      layout,
                      shots.first_shot,
                      shots.first_shot + shots.shots,
                      shots.chunk_shots ? shots.chunk_shots : UINT64_MAX,
                      shots.skip_expectations};
    ASSERT_OK(prism_sampler_stream(sampler, &shots, layout, receive, &state));
    ck_assert_uint_eq(state.next, state.end);
}

void assert_left_on_device(const golden *truth, prism_context *context, prism_sampler *sampler,
                           prism_shots shots, prism_bit_layout layout) {
    if (!test_on_standin() && !test_on_real_gpu()) {
        return;
    }
    prism_shot_bits bits = {0};
    ASSERT_OK(prism_sampler_sample_on_device(sampler, &shots, layout, &bits));
    const extent size = extent_of(truth, shots.shots, layout);
    ck_assert(bits.first_shot == shots.first_shot && bits.shots == shots.shots);
    ck_assert(bits.stride % 4 == 0 && bits.stride >= size.bytes);
    uint8_t *copy = zeroed(size.rows, bits.stride);
    gpu_stream *stream = NULL;
    ASSERT_OK(gpu_stream_acquire(context, &stream));
    ASSERT_OK(gpu_download(stream, copy, bits.data, size.rows * bits.stride));
    const size_t value_bytes = shots.shots * truth->values * sizeof(double);
    double *values = zeroed(value_bytes, 1);
    if (bits.expectations) {
        ASSERT_OK(gpu_download(stream, values, bits.expectations, value_bytes));
        bits.expectations = values;
    }
    gpu_stream_release(stream);
    bits.data = copy;
    compare(truth, &bits, layout, shots.skip_expectations, "on the device");
    free(values);
    free(copy);
}

static int compare_numbers(const void *left, const void *right, void *bytes) {
    for (size_t i = *(const size_t *)bytes; i-- > 0;) {
        const int difference = ((const uint8_t *)left)[i] - ((const uint8_t *)right)[i];
        if (difference) {
            return difference;
        }
    }
    return 0;
}

void assert_histogram(const golden *truth, prism_sampler *sampler, prism_shots shots) {
    size_t bytes = truth->row_bytes;
    uint8_t *sorted = zeroed(shots.shots, bytes);
    memcpy(sorted, golden_shot(truth, shots.first_shot), shots.shots * bytes);
    qsort_r(sorted, shots.shots, bytes, compare_numbers, &bytes);
    prism_histogram histogram = {0};
    ASSERT_OK(prism_sampler_histogram(sampler, &shots, &histogram));
    size_t entry = 0;
    for (size_t start = 0, end = 0; start < shots.shots; start = end, entry++) {
        while (end < shots.shots && !memcmp(sorted + start * bytes, sorted + end * bytes, bytes)) {
            end++;
        }
        if (entry >= histogram.count || histogram.counts[entry] != end - start ||
            memcmp(histogram.outcomes + entry * histogram.stride, sorted + start * bytes, bytes) !=
                0) {
            ck_abort_msg("entry %zu differs, for %zu outputs and %zu shots from %zu", entry,
                         truth->outputs, (size_t)shots.shots, (size_t)shots.first_shot);
        }
    }
    ck_assert_uint_eq(histogram.count, entry);
    prism_histogram_free(&histogram);
    free(sorted);
}

/* No detector, or every one, or a few that are 0 in the first shot, so that some shots are
 * accepted. */
static uint8_t *draw_mask(const golden *truth, size_t detectors, prism_shots shots,
                          unsigned variant, uint64_t *seed) {
    if (variant % 3 == 0) {
        return NULL;
    }
    uint8_t *mask = zeroed((detectors + 7) / 8, 1);
    memset(mask, variant % 3 == 2 ? 0xff : 0, (detectors + 7) / 8);
    for (int i = 0; i < 4 && detectors > 0; i++) {
        const size_t detector = i ? draw_below(seed, detectors) : detectors - 1;
        mask[detector / 8] |= !bit_of(golden_shot(truth, shots.first_shot), detector)
                              << detector % 8;
    }
    return mask;
}

static bool is_discarded(const uint8_t *shot, const prism_sampler_info *info, const uint8_t *mask) {
    const uint8_t *always = info->always_postselected;
    for (size_t i = 0; i < info->num_detectors; i++) {
        if (bit_of(shot, i) && ((mask && bit_of(mask, i)) || (always && bit_of(always, i)))) {
            return true;
        }
    }
    return false;
}

/* `ones` has the detectors and then the observables. */
static void tally_shot(const uint8_t *shot, const prism_sampler_info *info,
                       const prism_count_options *options, prism_tally *tally, uint64_t *ones) {
    const bool discarded = is_discarded(shot, info, options->postselect);
    bool failed = false;
    for (size_t i = 0; i < info->num_detectors; i++) {
        ones[i] += bit_of(shot, i);
    }
    for (size_t i = 0; i < info->num_observables && !discarded; i++) {
        const bool flipped = bit_of(shot, info->num_detectors + i);
        ones[info->num_detectors + i] += flipped;
        failed |= flipped && (!options->one_observable || options->observable == i);
    }
    tally->shots++;
    tally->discarded += discarded;
    tally->accepted += !discarded;
    tally->logical_errors += failed;
}

void assert_counted(const golden *truth, prism_sampler *sampler, prism_shots shots,
                    unsigned variant) {
    const prism_sampler_info *info = prism_sampler_get_info(sampler);
    const size_t detectors = info->num_detectors, bytes = truth->outputs * sizeof(uint64_t);
    uint64_t *ones = memset(zeroed(bytes, 1), GUARD, bytes), *expected_ones = zeroed(bytes, 1);

    uint64_t seed = shots.shots + variant;
    uint8_t *mask = draw_mask(truth, detectors, shots, variant, &seed);
    const prism_count_options options = {
        .postselect = mask,
        .one_observable = variant % 2 && info->num_observables > 0,
        .observable = draw_below(&seed, info->num_observables),
        .detector_ones = variant < 3 ? ones : NULL,
        .observable_ones = variant < 5 ? ones + detectors : NULL,
    };
    prism_tally tally, expected = {0};
    ASSERT_OK(prism_sampler_count(sampler, &shots, &options, &tally));
    for (uint64_t i = 0; i < shots.shots; i++) {
        tally_shot(golden_shot(truth, shots.first_shot + i), info, &options, &expected,
                   expected_ones);
    }
    ck_assert_uint_eq(tally.shots, expected.shots);
    ck_assert_uint_eq(tally.discarded, expected.discarded);
    ck_assert_uint_eq(tally.accepted, expected.accepted);
    ck_assert_uint_eq(tally.logical_errors, expected.logical_errors);
    for (size_t i = 0; i < detectors + info->num_observables; i++) {
        const bool wanted = i < detectors ? options.detector_ones : options.observable_ones;
        if (wanted && ones[i] != expected_ones[i]) {
            ck_abort_msg("output %zu of %zu has %zu ones, not %zu", i, truth->outputs,
                         (size_t)ones[i], (size_t)expected_ones[i]);
        }
    }
    free(mask);
    free(ones);
    free(expected_ones);
}

typedef struct sieve {
    const golden *truth;
    const prism_sampler_info *info;
    const uint8_t *mask;
    uint64_t next, end;
    bool skipped;
} sieve;

static void pass_discarded(sieve *self) {
    while (self->next < self->end &&
           is_discarded(golden_shot(self->truth, self->next), self->info, self->mask)) {
        self->next++;
    }
}

static bool receive_accepted(void *user, const prism_shot_bits *chunk) {
    sieve *self = user;
    for (size_t i = 0; i < chunk->shots; i++, self->next++) {
        pass_discarded(self);
        if (self->next == self->end || chunk->shot_numbers[i] != self->next) {
            ck_abort_msg("shot %zu is accepted where %zu is next", (size_t)chunk->shot_numbers[i],
                         (size_t)self->next);
        }
        prism_shot_bits one = {chunk->data + i * chunk->stride, chunk->stride, self->next,
                               .shots = 1};
        one.expectations =
            chunk->expectations ? chunk->expectations + i * self->truth->values : NULL;
        compare(self->truth, &one, PRISM_SHOT_MAJOR, self->skipped, "accepted");
    }
    return true;
}

void assert_accepted(const golden *truth, prism_sampler *sampler, prism_shots shots,
                     unsigned variant) {
    const prism_sampler_info *info = prism_sampler_get_info(sampler);
    uint64_t seed = shots.shots + variant;
    uint8_t *mask = draw_mask(truth, info->num_detectors, shots, variant, &seed);
    sieve state = {truth,
                   info,
                   mask,
                   shots.first_shot,
                   shots.first_shot + shots.shots,
                   shots.skip_expectations};
    ASSERT_OK(prism_sampler_stream_accepted(sampler, &shots, mask, receive_accepted, &state));
    pass_discarded(&state);
    ck_assert_uint_eq(state.next, state.end);
    free(mask);
}

prism_shots draw_part(const golden *truth, uint64_t *seed, unsigned attempt) {
    static const uint64_t CHUNKS[] = {0, 0, 1, 63, 64, 100, 1000, 4096, 5000};
    prism_shots part = truth->range;
    if (attempt > 0) {
        const uint64_t skipped = draw_below(seed, part.shots);
        part.first_shot += skipped;
        part.shots = 1 + draw_below(seed, part.shots - skipped);
        part.chunk_shots = CHUNKS[draw_below(seed, ARRAY_LENGTH(CHUNKS))];
    }
    /* Each chunk costs whole tiles. */
    const uint64_t most = part.chunk_shots * (test_on_standin() ? 2 : 4) + 1;
    part.shots = part.chunk_shots && part.shots > most ? most : part.shots;
    return part;
}

void check_every_route(const golden *truth, prism_context *context, prism_sampler *sampler,
                       prism_shots part, unsigned attempt) {
    const prism_bit_layout layout = attempt % 2, other = 1 - attempt % 2;
    assert_sampled(truth, sampler, part, layout);
    assert_streamed(truth, sampler, part, other);
    assert_left_on_device(truth, context, sampler, part, layout);
    assert_counted(truth, sampler, part, attempt % COUNT_VARIANTS);
    assert_histogram(truth, sampler, part);
}
