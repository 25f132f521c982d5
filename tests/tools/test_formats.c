/* Every format against a slow and plain spelling of the shots that 01 gave for the same seed. */
#include "harness/harness.h"
#include "support/memory.h"
#include "tools/shell.h"

#include <stdarg.h>

enum { F_01, F_B8, F_R8, F_PTB64, F_HITS, F_DETS, NUM_FORMATS };
static const char *const formats[] = {"01", "b8", "r8", "ptb64", "hits", "dets"};

/* Widths around bytes, words, r8's longest run, the writer's blocks and its cache of labels. */
static const struct {
    size_t detectors, observables, shots;
    double probability;
} shapes[] = {
    {0, 0, 64, 0.5},     {0, 3, 64, 0.5},     {1, 0, 128, 0.5},     {7, 1, 64, 0.5},
    {8, 2, 64, 1},       {63, 66, 192, 0.3},  {128, 9, 4160, 0.5},  {255, 0, 64, 0},
    {510, 1, 64, 0.002}, {4097, 3, 640, 0.9}, {9000, 70, 64, 1e-4}, {100100, 1, 64, 0.05},
};

/* Lines of the 01 format. A shot in a file is one or two ranges of their columns. */
typedef struct table {
    char *text;
    size_t shots, width;
} table;

typedef struct range {
    size_t first, count;
    char letter;
} range;

__attribute__((format(printf, 1, 2))) static void run(const char *format, ...) {
    char line[400];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    shell_assert(line);
}

static table read_table(const char *path, size_t shots, size_t width) {
    const size_t bytes = shots * (width + 1);
    table read = {malloc(bytes + 1), shots, width};
    FILE *file = fopen(path, "r");
    ck_assert_uint_eq(fread(read.text, 1, bytes + 1, file), bytes);
    ck_assert_int_eq(fclose(file), 0);
    return read;
}

static int bit_of(const table *all, const range ranges[2], size_t shot, size_t bit) {
    const size_t column =
        bit < ranges[0].count ? ranges[0].first + bit : ranges[1].first + bit - ranges[0].count;
    return all->text[shot * (all->width + 1) + column] == '1';
}

static void spell_text(const table *all, const range ranges[2], size_t shot, int format, FILE *to) {
    const char *comma = "";
    (void)fputs(format == F_DETS ? "shot" : "", to);
    for (size_t bit = 0; bit < ranges[0].count + ranges[1].count; bit++) {
        const int value = bit_of(all, ranges, shot, bit), second = bit >= ranges[0].count;
        if (format == F_01) {
            (void)fputc('0' + value, to);
        } else if (value && format == F_HITS) {
            (void)fprintf(to, "%s%zu", comma, bit);
            comma = ",";
        } else if (value) {
            (void)fprintf(to, " %c%zu", ranges[second].letter,
                          second ? bit - ranges[0].count : bit);
        }
    }
    (void)fputc('\n', to);
}

static void spell_b8(const table *all, const range ranges[2], size_t shot, FILE *to) {
    const size_t width = ranges[0].count + ranges[1].count;
    for (size_t first = 0; first < width; first += 8) {
        int byte = 0;
        for (size_t bit = first; bit < first + 8 && bit < width; bit++) {
            byte |= bit_of(all, ranges, shot, bit) << bit % 8;
        }
        (void)fputc(byte, to);
    }
}

static void spell_r8(const table *all, const range ranges[2], size_t shot, FILE *to) {
    int zeros = 0;
    for (size_t bit = 0; bit < ranges[0].count + ranges[1].count; bit++) {
        if (bit_of(all, ranges, shot, bit) || ++zeros == 255) {
            (void)fputc(zeros, to);
            zeros = 0;
        }
    }
    (void)fputc(zeros, to);
}

static void spell_ptb64(const table *all, const range ranges[2], size_t first_shot, FILE *to) {
    for (size_t bit = 0; bit < ranges[0].count + ranges[1].count; bit++) {
        uint64_t word = 0;
        for (size_t i = 0; i < 64; i++) {
            word |= (uint64_t)bit_of(all, ranges, first_shot + i, bit) << i;
        }
        (void)fwrite(&word, sizeof word, 1, to);
    }
}

static void assert_holds(const char *path, const table *all, int format, range a, range b) {
    const range ranges[2] = {a, b};
    FILE *to = fopen("work/expected", "w");
    for (size_t shot = 0; shot < all->shots; shot += format == F_PTB64 ? 64 : 1) {
        if (format == F_B8) {
            spell_b8(all, ranges, shot, to);
        } else if (format == F_R8) {
            spell_r8(all, ranges, shot, to);
        } else if (format == F_PTB64) {
            spell_ptb64(all, ranges, shot, to);
        } else {
            spell_text(all, ranges, shot, format, to);
        }
    }
    ck_assert_int_eq(fclose(to), 0);
    run("cmp expected %s >&2 # %s", path, formats[format]);
}

/* Both have an independent coin for each detector and then for each observable. */
static void write_inputs(size_t shape) {
    const size_t detectors = shapes[shape].detectors;
    const double p = shapes[shape].probability;
    run("true");
    FILE *circuit = fopen("work/c.stim", "w"), *model = fopen("work/m.dem", "w");
    if (detectors > 0) {
        (void)fprintf(circuit, "REPEAT %zu {\nM(%g) 0\nDETECTOR rec[-1]\n}\n", detectors, p);
        (void)fprintf(model, "repeat %zu {\nerror(%g) D0\nshift_detectors 1\n}\n", detectors, p);
    }
    for (size_t i = 0; i < shapes[shape].observables; i++) {
        (void)fprintf(circuit, "M(0.5) 0\nOBSERVABLE_INCLUDE(%zu) rec[-1]\n", i);
        (void)fprintf(model, "error(0.5) L%zu\n", i);
    }
    ck_assert_int_eq(fclose(circuit), 0);
    ck_assert_int_eq(fclose(model), 0);
}

START_TEST(circuits_are_written_in_every_format) {
    write_inputs((size_t)_i);
    const size_t shots = shapes[_i].shots;
    const range none = {0}, detectors = {0, shapes[_i].detectors, 'D'};
    const range observables = {detectors.count, shapes[_i].observables, 'L'};
    const range record = {0, detectors.count + observables.count, 'M'};
    char common[80];
    (void)snprintf(common, sizeof common, "--in c.stim --seed 5 --shots %zu", shots);
    run("prismgpu sample %s > m; prismgpu detect %s --append_observables > d", common, common);
    const table measured = read_table("work/m", shots, record.count);
    const table detected = read_table("work/d", shots, record.count);
    for (int format = 0; format < NUM_FORMATS; format++) {
        const char *name = formats[format];
        run("prismgpu sample %s --out_format %s > a", common, name);
        assert_holds("a", &measured, format, record, none);
        run("prismgpu detect %s --out_format %s --append_observables > a", common, name);
        assert_holds("a", &detected, format, detectors, observables);
        run("prismgpu detect %s --out_format %s %s --chunk_shots 50 > a", common, name,
            format == F_DETS ? "" : "--prepend_observables");
        assert_holds("a", &detected, format, observables, detectors);
        const int other = format == F_DETS ? F_PTB64 : format;
        run("prismgpu detect %s --out_format %s --obs_out b --obs_out_format %s > a", common,
            formats[other], name);
        assert_holds("a", &detected, other, detectors, none);
        assert_holds("b", &detected, format, observables, none);
    }
    free(measured.text);
    free(detected.text);
}
END_TEST

START_TEST(errors_are_written_and_replayed_in_every_format) {
    write_inputs((size_t)_i);
    const size_t shots = shapes[_i].shots;
    const range none = {0}, detectors = {0, shapes[_i].detectors, 'D'};
    const range observables = {detectors.count, shapes[_i].observables, 'L'};
    const range errors = {0, detectors.count + observables.count, 'M'};
    run("prismgpu sample_dem --in m.dem --seed 5 --shots %zu --err_out e > a", shots);
    const table happened = read_table("work/e", shots, errors.count);
    for (int format = 0; format < NUM_FORMATS; format++) {
        const char *name = formats[format];
        for (int replays = 0; replays < 2; replays++) {
            run("prismgpu sample_dem --in m.dem --shots %zu --out_format %s --obs_out b"
                "  --obs_out_format %s --err_out c --err_out_format %s --replay_err_in_format %s"
                "  %s > a && cp c e",
                shots, name, name, name, name, replays ? "--replay_err_in e" : "--seed 5");
            assert_holds("a", &happened, format, detectors, none);
            assert_holds("b", &happened, format, observables, none);
            assert_holds("c", &happened, format, errors, none);
        }
    }
    free(happened.text);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("formats");
    tcase_add_checked_fixture(tests, shell_enter, shell_leave);
    tcase_add_loop_test(tests, circuits_are_written_in_every_format, 0, ARRAY_LENGTH(shapes));
    tcase_add_loop_test(tests, errors_are_written_and_replayed_in_every_format, 0,
                        ARRAY_LENGTH(shapes));
    Suite *suite = suite_create("formats");
    suite_add_tcase(suite, tests);
    return suite;
}
