/* Every kernel in few launches, so that compute-sanitizer finishes in seconds. */
#include "moves.h"
#include "patterns.h"

static void visit_every_kernel(twin *self) {
    measure_ghz_groups(self, 50);
    twin_layers(self, 3);
    move_chain(self);
    move_collapse_many(self);
    move_multiply_rows(self);
    run_random_program(self, 20, 10);
}

START_TEST(tour) {
    /* The larger has two chunks, which the stand-in takes too long over. */
    static const uint32_t SIZES[] = {130, 2049};
    for_each_size(SIZES, ARRAY_LENGTH(SIZES), 130, visit_every_kernel);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("stabilizer tour", (const TTest *[]){tour, NULL});
}
