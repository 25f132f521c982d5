/* Random programs over the whole interface give the textbook's record and bytes. */
#include "moves.h"

static uint32_t scaled(uint32_t steps) {
    return test_on_standin() ? steps / 10 : steps;
}

static void run_short_programs(twin *self) {
    for (uint32_t program = 0; program < scaled(60); program++) {
        run_random_program(self, 40, program % 2 ? 4 : 40);
        twin_assert_equal(self);
        run_random_program(self, 3, 100); /* left in the queue */
        twin_clear(self);
    }
}

START_TEST(on_a_few_qubits) {
    static const uint32_t SIZES[] = {0, 1, 2, 3, 5, 9};
    for_each_size(SIZES, ARRAY_LENGTH(SIZES), 9, run_short_programs);
}
END_TEST

static void run_from_sparse_and_dense(twin *self) {
    const uint32_t steps = scaled(self->n < 500 ? 600 : 250);
    run_random_program(self, steps, 30);
    twin_assert_equal(self);
    twin_layers(self, layers_to_scramble(self->n));
    run_random_program(self, steps, 5);
}

START_TEST(around_the_ends_of_words_and_slabs) {
    static const uint32_t SIZES[] = {63, 64, 65, 127, 500, 513};
    for_each_size(SIZES, ARRAY_LENGTH(SIZES), 500, run_from_sparse_and_dense);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("stabilizer programs",
                    (const TTest *[]){on_a_few_qubits, around_the_ends_of_words_and_slabs, NULL});
}
