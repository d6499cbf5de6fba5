#include <stdlib.h>

#include "harness/checks/composite.h"
#include "support/device.h"
#include "support/examples.h"
#include "verify/tolerance.h"

/* Only a composite's calls have bounds. The whole gets the tolerance of a peer's result. */
static bool output_matches(const example *worked, int output, const weft_array *got) {
    weft_text kind = {0}, result = {0};
    example part = example_of_output(worked, output, &kind, &result);
    float *allowed;
    assert_ok(weft_bounds_from_largest(got, weft_tolerance(got->type == WEFT_F16), 0, &allowed));
    bool matches =
        matches_example(&part, &(weft_description){got->type, got->shape}, got->data, allowed);
    free(allowed);
    return matches;
}

static bool composite_gives(const example *worked, weft_case *test_case) {
    weft_outcome outcomes[WEFT_MAX_OUTPUTS];
    weft_verdict verdict;
    weft_status status = weft_execute_composite(shared_context, test_case, outcomes, &verdict);
    bool matches = status == WEFT_OK && weft_verdict_passes(&verdict);
    if (!matches)
        print_error("%s: %s\n", worked->line, status ? weft_last_error() : "a call is wrong");
    for (int output = 0; matches && output < weft_op_output_count(test_case->op); output++)
        matches = output_matches(worked, output, &outcomes[output].values);
    weft_outcomes_free(outcomes);
    weft_case_free(test_case);
    return matches;
}

static bool device_gives(const example *worked) {
    weft_case test_case;
    weft_expected expected;
    weft_outcome outcome;
    load_example(worked, &test_case);
    if (test_case.op->compose)
        return composite_gives(worked, &test_case);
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
