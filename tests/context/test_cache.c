#include "context/module_cache.h"
#include "fixture.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each test runs inside a scratch folder of its own. */
static char scratch[] = "/tmp/prismgpu-cache-XXXXXX";
#define FOLDER "not/yet made"

static void set_up(void) {
    ck_assert(mkdtemp(scratch) && chdir(scratch) == 0);
    setenv("PRISM_GPU_CACHE_DIR", FOLDER, 1);
}

static int remove_one(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static void tear_down(void) {
    ck_assert_int_eq(nftw(scratch, remove_one, 8, FTW_DEPTH | FTW_PHYS), 0);
    assert_standin_holds_nothing();
}

static bool starts_from_cache(void) {
    const uint64_t compilations = test_standin()->compilations;
    prism_context *context = test_context(NULL, 0);
    ASSERT_OK(prism_context_start_gpu(context));
    const bool hit = gpu_info_of(context).module_from_cache;
    prism_context_release(context);
    ck_assert_uint_eq(test_standin()->compilations - compilations,
                      hit ? 0 : EMBEDDED_KERNELS.unit_count);
    return hit;
}

static const char *only_entry(void) {
    static char path[PATH_MAX];
    glob_t found;
    ck_assert_int_eq(glob(FOLDER "/*", 0, NULL, &found), 0);
    ck_assert_uint_eq(found.gl_pathc, 1);
    (void)snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static struct stat stat_of(const char *path) {
    struct stat about;
    ck_assert_int_eq(stat(path, &about), 0);
    return about;
}

static void write_byte(const char *path, off_t offset) {
    const int file = open(path, O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    ck_assert(pwrite(file, "~", 1, offset) == 1 && close(file) == 0);
}

START_TEST(the_second_start_compiles_nothing) {
    umask(0);
    ck_assert(!starts_from_cache());
    ck_assert(starts_from_cache());
    ck_assert_uint_eq(stat_of(FOLDER).st_mode & ACCESSPERMS, 0700);
    ck_assert_uint_eq(stat_of(only_entry()).st_mode & ACCESSPERMS, 0600);
}
END_TEST

static void change_start(const char *path) {
    for (off_t i = 0; i < 8; i++) {
        write_byte(path, i);
    }
}

static void change_end(const char *path) {
    write_byte(path, stat_of(path).st_size - 2);
}

static void lengthen(const char *path) {
    write_byte(path, stat_of(path).st_size);
}

static void shorten(const char *path) {
    ck_assert_int_eq(truncate(path, stat_of(path).st_size - 1), 0);
}

static void empty(const char *path) {
    ck_assert_int_eq(truncate(path, 0), 0);
}

static void let_others_write(const char *path) {
    ck_assert_int_eq(chmod(path, 0666), 0);
}

static void replace_with_pipe(const char *path) {
    ck_assert(unlink(path) == 0 && mkfifo(path, 0600) == 0);
}

static void (*const DAMAGE[])(const char *) = {
    change_start, change_end, lengthen, shorten, empty, let_others_write, replace_with_pipe};

START_TEST(a_damaged_entry_is_rebuilt) {
    ck_assert(!starts_from_cache());
    DAMAGE[_i](only_entry());
    ck_assert(!starts_from_cache());
    ck_assert(starts_from_cache());
}
END_TEST

START_TEST(an_entry_that_the_driver_refuses_is_rebuilt) {
    ck_assert(!starts_from_cache());
    test_standin()->fail_call = 1;
    ck_assert(!starts_from_cache());
}
END_TEST

START_TEST(an_unwritable_cache_only_costs_time) {
    write_byte("not", 0);
    ck_assert(!starts_from_cache());
    ck_assert(!starts_from_cache());
}
END_TEST

START_TEST(another_gpu_or_driver_has_its_own_entry) {
    ck_assert(!starts_from_cache());
    test_standin()->architecture = 80;
    ck_assert(!starts_from_cache());
    test_standin()->driver_version = 13010;
    ck_assert(!starts_from_cache());
    test_standin()->architecture = 90;
    test_standin()->driver_version = 13000;
    ck_assert(starts_from_cache());
}
END_TEST

START_TEST(the_key_covers_the_sources_and_the_compilers_path) {
    const char *names[] = {"a.h"};
    const char *texts[] = {"int a;"};
    const kernel_files files = {1, names, 1, names, texts};
    const library_version driver = {13, 0};
    const cache_key first = cache_key_for(&files, 90, driver, "");
    ck_assert_uint_eq(cache_key_for(&files, 90, driver, "").low, first.low);
    ck_assert_uint_ne(cache_key_for(&files, 90, driver, "other.so").low, first.low);
    texts[0] = "int b;";
    ck_assert_uint_ne(cache_key_for(&files, 90, driver, "").low, first.low);
}
END_TEST

START_TEST(an_entry_lapses_when_its_compiler_changes) {
    const cache_key key = {1, 2};
    char data[] = "binary";
    module_image found = {0};
    write_byte("compiler", 0);
    cache_write(FOLDER, key, "compiler", &(module_image){data, sizeof data});
    ck_assert(cache_read(FOLDER, key, &found));
    ck_assert_str_eq(found.data, data);
    free(found.data);
    lengthen("compiler");
    ck_assert(!cache_read(FOLDER, key, &found));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("cache");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_second_start_compiles_nothing);
    tcase_add_loop_test(tests, a_damaged_entry_is_rebuilt, 0, ARRAY_LENGTH(DAMAGE));
    tcase_add_test(tests, an_entry_that_the_driver_refuses_is_rebuilt);
    tcase_add_test(tests, an_unwritable_cache_only_costs_time);
    tcase_add_test(tests, another_gpu_or_driver_has_its_own_entry);
    tcase_add_test(tests, the_key_covers_the_sources_and_the_compilers_path);
    tcase_add_test(tests, an_entry_lapses_when_its_compiler_changes);
    Suite *suite = suite_create("cache");
    suite_add_tcase(suite, tests);
    return suite;
}
