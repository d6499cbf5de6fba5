#include "support/examples.h"

static void assert_reference_gives(const example *examples) {
    int failures = 0;
    for (const example *worked = examples; worked->line; worked++) {
        weft_case trial;
        weft_expected expected;
        load_example(worked, &trial);
        assert_ok(weft_case_expect(&trial, &expected));
        failures += !matches_example(worked, &trial.call.output, expected.values, NULL);
        weft_expected_free(&expected);
        weft_case_free(&trial);
    }
    assert_int_equal(failures, 0);
}

TEST(maps) {
    assert_reference_gives(map_examples);
}

TEST(changes_of_type_and_integers) {
    assert_reference_gives(type_examples);
}

TEST(softmax_and_norms) {
    assert_reference_gives(normalize_examples);
}

TEST(gathers) {
    assert_reference_gives(gather_examples);
}

TEST(products) {
    assert_reference_gives(product_examples);
}

TEST(reductions) {
    assert_reference_gives(reduce_examples);
}

TEST(pools) {
    assert_reference_gives(pool_examples);
}

TEST(movement) {
    assert_reference_gives(movement_examples);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps),       cmocka_unit_test(changes_of_type_and_integers),
        cmocka_unit_test(reductions), cmocka_unit_test(pools),
        cmocka_unit_test(movement),   cmocka_unit_test(softmax_and_norms),
        cmocka_unit_test(gathers),    cmocka_unit_test(products),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
