#include "harness/execute.h"
#include "support/device.h"
#include "support/examples.h"

static bool device_gives(const example *worked) {
    weft_case trial;
    weft_expected expected;
    weft_outcome outcome;
    load_example(worked, &trial);
    assert_ok(weft_case_expect(&trial, &expected));
    weft_status status = weft_execute(shared_context, &trial, NULL, WEFT_ALLOCATED, &outcome);
    if (status != WEFT_OK)
        print_error("%s: %s\n", worked->line, weft_last_error());
    bool matches = status == WEFT_OK && matches_example(worked, &trial.call.output,
                                                        outcome.values.data, expected.allowed);
    weft_outcome_free(&outcome);
    weft_expected_free(&expected);
    weft_case_free(&trial);
    return matches;
}

static void assert_device_gives(const example *examples) {
    int failures = 0;
    for (const example *worked = examples; worked->line; worked++)
        failures += !device_gives(worked);
    assert_int_equal(failures, 0);
}

TEST(maps) {
    assert_device_gives(map_examples);
}

TEST(changes_of_type_and_integers) {
    assert_device_gives(type_examples);
}

TEST(softmax_and_norms) {
    assert_device_gives(normalize_examples);
}

TEST(gathers) {
    assert_device_gives(gather_examples);
}

TEST(products) {
    assert_device_gives(product_examples);
}

TEST(reductions) {
    assert_device_gives(reduce_examples);
}

TEST(pools) {
    assert_device_gives(pool_examples);
}

TEST(movement) {
    assert_device_gives(movement_examples);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps),       cmocka_unit_test(changes_of_type_and_integers),
        cmocka_unit_test(reductions), cmocka_unit_test(pools),
        cmocka_unit_test(movement),   cmocka_unit_test(softmax_and_norms),
        cmocka_unit_test(gathers),    cmocka_unit_test(products),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
