#include "harness/device/execute.h"
#include "support/device.h"
#include "support/examples.h"

static bool device_gives(const example *worked) {
    weft_case trial;
    weft_expected expected;
    weft_outcome outcome;
    load_example(worked, &trial);
    assert_ok(weft_case_expect(NULL, &trial, &expected));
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

TEST(the_device_gives_every_worked_example) {
    assert_int_equal(count_failing_examples(device_gives), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_device_gives_every_worked_example)};
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
