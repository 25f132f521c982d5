#include "row_checks.h"

#include "backends/sampler/network.h"
#include "context/routing.h"
#include "kernels/bits.h"

enum { RIG_THREADS = 3, UNTOUCHED = 0xa5 };

static uint32_t below(uint64_t *seed, uint64_t end) {
    return (uint32_t)(test_random(seed) % end);
}

static bool has_bit(const uint64_t *words, uint64_t bit) {
    return bit_at(words[bit / 64], bit % 64);
}

static void set_random_bits(uint64_t *words, uint64_t bits, uint32_t count, uint64_t *seed) {
    for (; count > 0; count--) {
        const uint32_t bit = below(seed, bits);
        words[bit / 64] |= bit_mask(bit);
    }
}

/* ---- The rig ---- */

static void add_source(row_rig *rig, network *net, uint32_t count, double total, uint64_t *seed) {
    const uint32_t outputs = 64 * rig->words;
    row_source source = {.count = count};
    net_variable variables[MOST_ROW_OUTCOMES][64 * NARROW_ROW_WORDS];
    net_effect effects[MOST_ROW_OUTCOMES];
    for (uint32_t i = 0; i < count; i++) {
        source.probabilities[i] = total * 2 * (i + 1) / (count * (count + 1));
        set_random_bits(source.masks[i], outputs, 1 + below(seed, 6), seed);
        effects[i] = (net_effect){variables[i], 0};
        for (net_variable v = 0; v < outputs; v++) {
            if (has_bit(source.masks[i], outputs - 1 - v)) {
                variables[i][effects[i].count++] = v;
            }
        }
    }
    MUST(network_add_choice(net, effects, source.probabilities, count));
    MUST(ARRAY_PUSH(&rig->sources, source));
}

row_rig rig_create(row_recipe recipe, uint64_t seed) {
    static const double LIKELY[] = {0.3, 0.9, 0.09, 1, 0.12};
    row_rig rig = {.words = recipe.words, .context = test_context(NULL, 0)};
    network *net = NULL;
    net_variable first = 0;
    ASSERT_OK(network_create(&net));
    ASSERT_OK(network_add_outputs(net, 64 * rig.words, &first));
    for (uint32_t i = 0; i < recipe.rare_flips; i++) {
        add_source(&rig, net, 1, 2 * test_uniform(&seed) * recipe.faults / recipe.rare_flips,
                   &seed);
    }
    for (uint32_t i = 0; i < recipe.rare_choices; i++) {
        add_source(&rig, net, 2 + i % 2, 0.025 * test_uniform(&seed), &seed);
    }
    for (uint32_t i = 0; i < recipe.likely_sources; i++) {
        add_source(&rig, net, 1 + i % MOST_ROW_OUTCOMES, LIKELY[i % ARRAY_LENGTH(LIKELY)], &seed);
    }
    for (uint32_t i = 0; i < recipe.fair_bits; i++) {
        add_source(&rig, net, 1, 0.5, &seed);
    }
    ASSERT_OK(network_finish(net, LAYOUT_ROWS, &rig.plan));
    network_destroy(net);
    ASSERT_OK(team_create(RIG_THREADS, &rig.team));
    ASSERT_OK(cpu_engine_create(rig.plan, CPU_ISA_BASELINE, RIG_THREADS, &rig.plain));
    ASSERT_OK(cpu_engine_create(rig.plan, context_isa(rig.context), RIG_THREADS, &rig.cpu));
    if (test_on_standin() || test_on_real_gpu()) {
        ASSERT_OK(prism_context_start_gpu(rig.context));
        ASSERT_OK(gpu_stream_acquire(rig.context, &rig.stream));
        ASSERT_OK(gpu_engine_create(rig.context, rig.stream, rig.plan, &rig.gpu));
    }
    return rig;
}

void rig_destroy(row_rig *rig) {
    gpu_engine_destroy(rig->gpu);
    gpu_stream_release(rig->stream);
    cpu_engine_destroy(rig->cpu);
    cpu_engine_destroy(rig->plain);
    team_destroy(rig->team);
    plan_destroy(rig->plan);
    prism_context_release(rig->context);
    free(rig->sources.items);
}

/* Memory on the host, with a copy on the test's device if that is a GPU. */
typedef struct mirror {
    void *host;
    size_t bytes;
    gpu_buffer device;
} mirror;

static mirror mirror_create(size_t bytes, int fill) {
    return (mirror){memset(zeroed(bytes, 1), fill, bytes), bytes, {0}};
}

static void *mirror_send(const row_rig *rig, mirror *memory) {
    if (!rig->stream) {
        return memory->host;
    }
    MUST(gpu_buffer_reserve(rig->stream, &memory->device, memory->bytes));
    MUST(gpu_upload(rig->stream, memory->device.memory, memory->host, memory->bytes));
    return memory->device.memory;
}

/* Ends the device's copy. The caller frees the result. */
static void *mirror_fetch(const row_rig *rig, mirror *memory) {
    if (memory->device.memory) {
        MUST(gpu_download(rig->stream, memory->host, memory->device.memory, memory->bytes));
        gpu_buffer_free(rig->stream, &memory->device);
    }
    return memory->host;
}

static void assert_untouched(const void *memory, size_t from, size_t bytes) {
    while (from < bytes && ((const uint8_t *)memory)[from] == UNTOUCHED) {
        from++;
    }
    ck_assert_uint_eq(from, bytes);
}

/* ---- Drawing ---- */

static void rig_run(const row_rig *rig, const sample_request *request) {
    ASSERT_OK(rig->gpu ? gpu_engine_run(rig->gpu, request)
                       : cpu_engine_run(rig->cpu, rig->team, request));
}

uint64_t *rig_draw(const row_rig *rig, uint64_t seed, uint64_t first_shot, uint64_t shots) {
    const size_t row_bytes = rig->words * sizeof(uint64_t);
    mirror rows = mirror_create((shots + 1) * row_bytes, UNTOUCHED);
    rig_run(rig, &(sample_request){seed, first_shot, shots, FORM_SHOT_MAJOR,
                                   .rows = mirror_send(rig, &rows), .stride = 2ULL * rig->words});
    assert_untouched(mirror_fetch(rig, &rows), shots * row_bytes, rows.bytes);
    return rows.host;
}

static uint64_t *draw_plainly(const row_rig *rig, uint64_t seed, uint64_t first_shot,
                              uint64_t shots) {
    const uint64_t before = first_shot % PLAN_TILE_SHOTS;
    const uint64_t all = before + shots + PLAN_TILE_SHOTS;
    uint64_t *rows = zeroed(all * rig->words, sizeof *rows);
    ASSERT_OK(
        cpu_engine_run(rig->plain, rig->team,
                       &(sample_request){seed, first_shot - before, all, FORM_SHOT_MAJOR,
                                         .rows = (uint32_t *)rows, .stride = 2ULL * rig->words}));
    return memmove(rows, rows + before * rig->words, shots * rig->words * sizeof *rows);
}

void assert_rows_drawn(const row_rig *rig, uint64_t first_shot, uint64_t shots) {
    uint64_t *expected = draw_plainly(rig, 7, first_shot, shots);
    uint64_t *rows = rig_draw(rig, 7, first_shot, shots);
    ck_assert_msg(memcmp(rows, expected, shots * rig->words * sizeof *rows) == 0,
                  "%llu rows of %u words from shot %llu differ", (unsigned long long)shots,
                  rig->words, (unsigned long long)first_shot);
    free(expected);
    free(rows);
}

/* ---- Screening ---- */

static row_screen random_screen(uint32_t words, uint64_t *seed) {
    row_screen screen = {.counts_quiet = below(seed, 4) > 0};
    const uint32_t bits = 64 * words;
    set_random_bits(screen.key, bits, below(seed, bits / 2), seed);
    set_random_bits(screen.keyed.mask, bits, below(seed, bits / 4), seed);
    memcpy(screen.keyless.mask, screen.keyed.mask, sizeof screen.keyed.mask);
    set_random_bits(screen.keyless.mask, bits, below(seed, bits / 4), seed);
    set_random_bits(screen.keyless.expected, bits, below(seed, 2) * 4, seed);
    for (uint32_t w = 0; w < words; w++) {
        screen.keyless.expected[w] &= screen.keyless.mask[w];
        screen.keyed.expected[w] = screen.keyless.expected[w] & screen.keyed.mask[w];
    }
    return screen;
}

static int verdict_on(const row_screen *screen, const uint64_t *row, uint32_t words) {
    const row_check *check = &screen->keyless;
    int verdict = screen->counts_quiet ? SCREEN_QUIET : SCREEN_KEPT;
    for (uint32_t w = 0; w < words; w++) {
        check = row[w] & screen->key[w] ? &screen->keyed : check;
        verdict = row[w] ? SCREEN_KEPT : verdict;
    }
    for (uint32_t w = 0; w < words; w++) {
        verdict = (row[w] & check->mask[w]) == check->expected[w] ? verdict : SCREEN_DISCARDED;
    }
    return verdict;
}

void assert_rows_screened(const row_rig *rig, uint64_t first_shot, uint64_t shots,
                          uint64_t capacity, uint64_t *seed, uint64_t tallies[SCREEN_TALLIES]) {
    const size_t words = rig->words, row_bytes = words * sizeof(uint64_t);
    mirror kept_rows = mirror_create((capacity + 1) * row_bytes, UNTOUCHED);
    mirror kept_offsets = mirror_create((capacity + 1) * sizeof(uint32_t), UNTOUCHED);
    const sample_request request = {test_random(seed),
                                    first_shot,
                                    shots,
                                    FORM_SCREENED,
                                    .rows = mirror_send(rig, &kept_rows),
                                    .stride = 2 * words,
                                    .screen = random_screen(rig->words, seed),
                                    .offsets = mirror_send(rig, &kept_offsets),
                                    .capacity = capacity,
                                    .tallies = tallies};
    uint64_t *all = draw_plainly(rig, request.seed, first_shot, shots);
    uint64_t expected[SCREEN_TALLIES];
    memcpy(expected, tallies, sizeof expected);
    for (uint64_t shot = 0; shot < shots; shot++) {
        expected[verdict_on(&request.screen, all + shot * words, rig->words)]++;
    }
    const uint64_t kept = expected[SCREEN_KEPT] - tallies[SCREEN_KEPT];
    rig_run(rig, &request);
    ck_assert_mem_eq(tallies, expected, sizeof expected);

    uint64_t *rows = mirror_fetch(rig, &kept_rows);
    uint32_t *offsets = mirror_fetch(rig, &kept_offsets);
    bool *seen = zeroed(shots + 1, sizeof *seen);
    const uint64_t stored = kept < capacity ? kept : capacity;
    uint64_t right = 0;
    for (const uint64_t *row = rows; right < stored; seen[offsets[right++]] = true, row += words) {
        const uint32_t shot = offsets[right];
        if (shot >= shots || seen[shot] || memcmp(row, all + shot * words, row_bytes) != 0 ||
            verdict_on(&request.screen, row, rig->words) != SCREEN_KEPT) {
            break;
        }
    }
    ck_assert_uint_eq(right, stored);
    assert_untouched(rows, stored * row_bytes, kept_rows.bytes);
    assert_untouched(offsets, stored * sizeof *offsets, kept_offsets.bytes);
    free(all);
    free(rows);
    free(offsets);
    free(seen);
}

/* ---- Emitting ---- */

static bool mask_has(const uint32_t *mask, uint32_t output) {
    return mask && bit_at(mask[output / 32], output % 32);
}

static void tally_plainly(const uint64_t *row, uint32_t outputs, const sample_request *request) {
    bool discarded = false, failed = false;
    for (uint32_t output = 0; output < outputs; output++) {
        const bool detector = output < request->first_observable;
        if (has_bit(row, output) == mask_has(request->reference, output) ||
            (discarded && !detector)) {
            continue;
        }
        discarded |= detector && mask_has(request->postselect, output);
        failed |= output >= request->first_error && output < request->end_error;
        if (output >= request->first_counted) {
            request->tallies[TALLY_ONES + output - request->first_counted]++;
        }
    }
    request->tallies[TALLY_DISCARDED] += discarded;
    request->tallies[TALLY_ERRORS] += failed;
}

static void write_plainly(const uint64_t *row, uint64_t shot, uint32_t outputs,
                          const sample_request *request) {
    const bool by_shot = request->form == FORM_SHOT_MAJOR;
    for (uint32_t output = 0; output < outputs; output++) {
        const uint64_t column = by_shot ? output : shot;
        uint32_t *word = request->rows + (by_shot ? shot : output) * request->stride + column / 32;
        *word = (column % 32 ? *word : 0) |
                (uint32_t)(has_bit(row, output) != mask_has(request->reference, output))
                    << column % 32;
    }
}

static mirror random_mirror(size_t words, uint64_t *seed) {
    const mirror memory = mirror_create(words * sizeof(uint64_t), 0);
    for (size_t i = 0; i < words; i++) {
        ((uint64_t *)memory.host)[i] = test_random(seed);
    }
    return memory;
}

void assert_rows_emitted(const row_rig *rig, sample_form form, uint32_t outputs, uint64_t count,
                         uint64_t *seed) {
    const uint64_t skipped = 64ULL * below(seed, 3);
    shot_rows rows = {.count = count,
                      .first_shot = 1001 + skipped,
                      .row_words = outputs / 64 + 1 + below(seed, 2)};
    sample_request request = {.first_shot = 1001, .shots = skipped + count, .form = form};
    request.stride =
        ((form == FORM_SHOT_MAJOR ? outputs : request.shots) + 31) / 32 + below(seed, 2);
    request.first_observable = outputs - below(seed, (below(seed, 2) ? outputs : outputs % 7) + 1);
    request.first_error =
        request.first_observable + below(seed, (outputs - request.first_observable) / 2 + 1);
    request.end_error = request.first_error + below(seed, (outputs - request.first_error) % 5 + 1);
    request.first_counted = below(seed, 2) * request.first_observable;

    mirror words = random_mirror((count + 1) * rows.row_words, seed);
    mirror reference = random_mirror(outputs / 64 + 1, seed);
    mirror postselect = mirror_create((request.first_observable / 64 + 1) * sizeof(uint64_t), 0);
    if (request.first_observable > 0) {
        set_random_bits(postselect.host, request.first_observable, 1 + below(seed, 3), seed);
    }
    const size_t bytes =
        (1 + (form == FORM_SHOT_MAJOR ? request.shots : outputs) * request.stride) *
        sizeof(uint32_t);
    mirror written = mirror_create(bytes, UNTOUCHED);
    const mirror tallies = mirror_create((TALLY_ONES + outputs) * sizeof(uint64_t), 1);

    sample_request plain = request;
    plain.reference = below(seed, 4) ? reference.host : NULL;
    plain.postselect = below(seed, 4) ? postselect.host : NULL;
    plain.rows = mirror_create(bytes, UNTOUCHED).host;
    plain.tallies = mirror_create(tallies.bytes, 1).host;
    for (uint64_t row = 0; row < count; row++) {
        const uint64_t *own = (const uint64_t *)words.host + row * rows.row_words;
        if (form == FORM_TALLY) {
            tally_plainly(own, outputs, &plain);
        } else {
            write_plainly(own, skipped + row, outputs, &plain);
        }
    }

    rows.words = mirror_send(rig, &words);
    request.reference = plain.reference ? mirror_send(rig, &reference) : NULL;
    request.postselect = plain.postselect ? mirror_send(rig, &postselect) : NULL;
    request.rows = mirror_send(rig, &written);
    request.tallies = tallies.host;
    ASSERT_OK(rig->gpu
                  ? gpu_emit_rows(rig->gpu, &rows, outputs, &request)
                  : cpu_emit_rows(rig->team, context_isa(rig->context), &rows, outputs, &request));
    ck_assert_msg(memcmp(mirror_fetch(rig, &written), plain.rows, bytes) == 0 &&
                      memcmp(tallies.host, plain.tallies, tallies.bytes) == 0,
                  "form %d differs for %llu rows of %u outputs", form, (unsigned long long)count,
                  outputs);
    void *held[] = {mirror_fetch(rig, &words),
                    mirror_fetch(rig, &reference),
                    mirror_fetch(rig, &postselect),
                    written.host,
                    tallies.host,
                    plain.rows,
                    plain.tallies};
    for (size_t i = 0; i < ARRAY_LENGTH(held); i++) {
        free(held[i]);
    }
}
