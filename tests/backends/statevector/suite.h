#ifndef TESTS_STATEVECTOR_SUITE_H
#define TESTS_STATEVECTOR_SUITE_H

#include <check.h>

/* A suite of the NULL-terminated `tests`. Each is a case of its own name, for CK_RUN_CASE. */
static inline Suite *suite_of(const char *name, const TTest *const *tests) {
    Suite *suite = suite_create(name);
    for (; *tests; tests++) {
        TCase *test_case = tcase_create((*tests)->name);
        tcase_add_test(test_case, *tests);
        suite_add_tcase(suite, test_case);
    }
    return suite;
}

#endif
