#include "support/examples.h"

static bool reference_gives(const example *worked) {
    weft_case test_case;
    weft_expected expected;
    load_example(worked, &test_case);
    if (test_case.op->compose) { /* it has no reference, and ops/test_examples.c tries it */
        weft_case_free(&test_case);
        return true;
    }
    assert_ok(weft_case_expect(NULL, &test_case, &expected));
    bool matches = matches_example(worked, &test_case.call.output, expected.values, NULL);
    weft_expected_free(&expected);
    weft_case_free(&test_case);
    return matches;
}

TEST(the_reference_gives_every_worked_example) {
    assert_int_equal(count_failing_examples(reference_gives), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_reference_gives_every_worked_example)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
