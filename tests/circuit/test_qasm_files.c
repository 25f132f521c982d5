/* Reading from files, and including them. Each test runs in a new folder. */
#include "circuit/qasm/limits.h"
#include "circuit/source.h"
#include "reading.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[64];

static void enter_folder(void) {
    (void)snprintf(folder, sizeof folder, "/tmp/prismgpu-qasm-XXXXXX");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && mkdir("lib", 0700) == 0);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    ck_assert(chdir("/") == 0 && nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    ck_assert_ptr_nonnull(file);
    (void)fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
}

static void assert_file_refused(const char *path, prism_status status, const char *message) {
    prism_circuit *circuit = NULL;
    ASSERT_FAILS(prism_circuit_read_file(path, &circuit), status, message);
    ck_assert_ptr_null(circuit);
}

START_TEST(includes_are_relative_to_the_file_that_names_them) {
    write_file("main.qasm", PRELUDE "include \"lib/outer.inc\";\nf q[1];");
    write_file("lib/outer.inc", "\xef\xbb\xbfinclude \"inner.inc\";\r\nf q[0];");
    write_file("lib/inner.inc", "include \"qelib1.inc\"; gate f a { y a; }");
    write_file("inner.inc", "gate f a { z a; }");
    prism_circuit *circuit = NULL;
    ASSERT_OK(prism_circuit_read_file("main.qasm", &circuit));
    assert_listing(circuit, "y 0; y 1; ");
    const instruction *steps = circuit->instructions.items;
    ck_assert_str_eq(instruction_source(circuit, &steps[0]), "lib/outer.inc");
    ck_assert_str_eq(instruction_source(circuit, &steps[1]), "main.qasm");
    ck_assert(steps[0].line == 2 && steps[1].line == 3);
    prism_circuit_destroy(circuit);
}
END_TEST

START_TEST(an_absolute_include_ignores_the_folder) {
    text_builder text;
    text_start(&text, PRELUDE);
    TEXT_ADD(&text, "include \"%s/flip.inc\";", folder);
    write_file("lib/main.qasm", text_finish(&text));
    free(text.text);
    write_file("flip.inc", "x q[2];");
    prism_circuit *circuit = NULL;
    ASSERT_OK(prism_circuit_read_file("lib/main.qasm", &circuit));
    assert_listing(circuit, "x 2; ");
    prism_circuit_destroy(circuit);
}
END_TEST

START_TEST(text_cannot_include_a_file_that_exists) {
    write_file("mine.inc", "qreg q[1];");
    assert_refused("include \"mine.inc\";", PRISM_ERROR_UNSUPPORTED, "not read from a file");
}
END_TEST

START_TEST(errors_name_the_file_at_fault) {
    assert_file_refused("absent.qasm", PRISM_ERROR_SYSTEM, "absent.qasm: No such file");
    assert_file_refused("lib", PRISM_ERROR_SYSTEM, "lib: Is a directory");
    write_file("main.qasm", PRELUDE "include \"lib/a.inc\";");
    assert_file_refused("main.qasm", PRISM_ERROR_SYSTEM, "main.qasm:2:9: cannot read lib/a.inc");
    write_file("lib/a.inc", "\n\nx q[7];");
    assert_file_refused("main.qasm", PRISM_ERROR_PARSE, "lib/a.inc:3:5: index 7");
    ck_assert(remove("lib/a.inc") == 0 && mkfifo("lib/a.inc", 0600) == 0);
    assert_file_refused("main.qasm", PRISM_ERROR_SYSTEM, "not a regular file");
}
END_TEST

START_TEST(includes_and_sizes_are_limited) {
    write_file("loop.qasm", "include \"loop.qasm\";");
    assert_file_refused("loop.qasm", PRISM_ERROR_UNSUPPORTED, "deeper than the limit of 16");

    text_builder text;
    text_start(&text, "");
    text_repeat(&text, "include \"blank.inc\";\n", QASM_MAX_INCLUDES + 1);
    write_file("many.qasm", text_finish(&text));
    free(text.text);
    write_file("blank.inc", "");
    assert_file_refused("many.qasm", PRISM_ERROR_UNSUPPORTED, "many.qasm:1001:9:");

    ck_assert_int_eq(truncate("blank.inc", SOURCE_MAX_BYTES + 1), 0);
    assert_file_refused("blank.inc", PRISM_ERROR_UNSUPPORTED, "limit of 2000000000 bytes");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("OpenQASM files");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    tcase_add_test(tests, includes_are_relative_to_the_file_that_names_them);
    tcase_add_test(tests, an_absolute_include_ignores_the_folder);
    tcase_add_test(tests, text_cannot_include_a_file_that_exists);
    tcase_add_test(tests, errors_name_the_file_at_fault);
    tcase_add_test(tests, includes_and_sizes_are_limited);
    suite_add_tcase(suite, tests);
    return suite;
}
