#include "site_lists.h"

#include "backends/statevector/fit.h"

/* ---- Running ---- */

static prism_context *context;
gpu_stream *stream;
static thread_team *team;

void set_up(void) {
    context = test_context(NULL, 0);
    ASSERT_OK(team_create(3, &team));
    if (test_on_standin() || test_on_real_gpu()) {
        ASSERT_OK(prism_context_start_gpu(context));
        ASSERT_OK(gpu_stream_acquire(context, &stream));
    }
}

void tear_down(void) {
    gpu_stream_release(stream);
    stream = NULL;
    team_destroy(team);
    prism_context_release(context);
}

void *zeroed(size_t count, size_t item_bytes) {
    void *memory = calloc(count + 1, item_bytes);
    ck_assert_ptr_nonnull(memory);
    return memory;
}

gpu_buffer uploaded(const void *host, size_t bytes) {
    gpu_buffer buffer = {0};
    ASSERT_OK(gpu_buffer_reserve(stream, &buffer, bytes));
    ASSERT_OK(gpu_upload(stream, buffer.memory, host, bytes));
    return buffer;
}

void draw_into(exact_faults *faults, uint64_t seed, shot_rows rows) {
    const size_t bytes = rows.count * rows.row_words * sizeof *rows.words;
    if (!stream) {
        exact_faults_on_cpu(faults, team, seed, &rows);
        return;
    }
    gpu_buffer words = uploaded(rows.words, bytes);
    gpu_buffer offsets =
        rows.offsets ? uploaded(rows.offsets, rows.count * sizeof *rows.offsets) : (gpu_buffer){0};
    const shot_rows on_gpu = {words.memory, rows.count, rows.first_shot, offsets.memory,
                              rows.row_words};
    ASSERT_OK(exact_faults_on_gpu(faults, stream, seed, &on_gpu));
    exact_faults_on_cpu(faults, team, seed, &rows);
    uint64_t *downloaded = zeroed(bytes, 1);
    ASSERT_OK(gpu_download(stream, downloaded, words.memory, bytes));
    ck_assert(memcmp(downloaded, rows.words, bytes) == 0);
    free(downloaded);
    gpu_buffer_free(stream, &words);
    gpu_buffer_free(stream, &offsets);
}

shot_rows drawn(exact_faults *faults, uint64_t shots, uint32_t outputs) {
    shot_rows rows = {.count = shots, .row_words = outputs / 64 + 1};
    rows.words = zeroed(shots * rows.row_words, sizeof *rows.words);
    draw_into(faults, SEED, rows);
    return rows;
}

/* ---- Mixtures, in which every outcome flips a bit of its own ---- */

uint32_t outcomes_of(const site_kind *kind) {
    uint32_t count = 0;
    while (count < MOST_OUTCOMES && kind->probabilities[count] > 0) {
        count++;
    }
    return count;
}

long double probability_of(const site_kind *kind) {
    long double sum = 0;
    for (uint32_t i = 0; i < MOST_OUTCOMES; i++) {
        sum += kind->probabilities[i];
    }
    return sum > 1 - 2e-16L ? 1 : sum;
}

site_list list_of(const site_kind *kinds) {
    site_list list = {0};
    for (; kinds[list.count].sites > 0; list.count++) {
        list.sites += kinds[list.count].sites;
        list.outputs += kinds[list.count].sites * outcomes_of(&kinds[list.count]);
    }
    list.kinds = memcpy(zeroed(list.count, sizeof *kinds), kinds, list.count * sizeof *kinds);
    net_variable next = 0;
    ASSERT_OK(network_create(&list.net));
    ASSERT_OK(network_add_outputs(list.net, list.outputs, &next));
    next = list.outputs;
    bool added = true;
    for (const site_kind *kind = kinds; kind->sites > 0; kind++) {
        for (uint32_t s = 0; s < kind->sites; s++) {
            net_variable variables[MOST_OUTCOMES];
            net_effect effects[MOST_OUTCOMES];
            const uint32_t outcomes = outcomes_of(kind);
            for (uint32_t i = 0; i < outcomes; i++) {
                variables[i] = --next;
                effects[i] = (net_effect){&variables[i], 1};
            }
            added &= network_add_site(list.net, effects, kind->probabilities, outcomes) == PRISM_OK;
        }
    }
    ck_assert(added);
    return list;
}

void list_free(site_list *list) {
    network_destroy(list->net);
    free(list->kinds);
}

exact_faults *created(const network *net, uint64_t k) {
    exact_faults *faults = NULL;
    ASSERT_OK(exact_faults_create(net, k, &faults));
    return faults;
}

void assert_probability(const exact_faults *faults, long double expected, double tolerance) {
    const double found = exact_faults_totals(faults)->probability;
    ck_assert_msg(fabsl(found - expected) <= tolerance * expected + 1e-320,
                  "P(K = k) is %.17g, not %.17Lg", found, expected);
}

void assert_fits(const double *observed, const double *means, size_t size) {
    const pearson_fit fit = pearson_test(observed, means, size);
    ck_assert_msg(fit.is_plausible, "chi-squared is %g for %g", fit.statistic, fit.freedom);
}
