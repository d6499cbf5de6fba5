#include "harness/device/execute.h"
#include "support/device.h"
#include "support/examples.h"

static bool device_gives(const example *worked) {
    weft_case test_case;
    weft_expected expected;
    weft_outcome outcome;
    load_example(worked, &test_case);
    assert_ok(weft_case_expect(NULL, &test_case, &expected));
    weft_status status = weft_execute(shared_context, &test_case, NULL, WEFT_ALLOCATED, &outcome);
    if (status != WEFT_OK)
        print_error("%s: %s\n", worked->line, weft_last_error());
    bool matches = status == WEFT_OK && matches_example(worked, &test_case.call.output,
                                                        outcome.values.data, expected.allowed);
    weft_outcome_free(&outcome);
    weft_expected_free(&expected);
    weft_case_free(&test_case);
    return matches;
}

TEST(the_device_gives_every_worked_example) {
    assert_int_equal(count_failing_examples(device_gives), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_device_gives_every_worked_example)};
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
