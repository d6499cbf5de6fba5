/* Turns the outcome of running a case into a verdict: whether its values are within the reference's
 * bounds, its padding lanes are zero, and the guards around it are untouched. */
#include "harness/checks/judge.h"

#include <math.h>

#include "layouts/image.h"

/* Whether the call has a float result, and an operand that may be an image. An image may flush
 * denormal halves to zero. */
static bool goes_through_image(const weft_call *call) {
    bool has_image = weft_may_be_image(&call->output);
    for (int input = 0; input < call->input_count; input++)
        has_image |= weft_may_be_image(&call->inputs[input]);
    return has_image && weft_type_of(call->output.type)->is_float;
}

weft_rules weft_rules_of(const weft_call *call) {
    return (weft_rules){call->domain, goes_through_image(call)};
}

weft_verdict weft_judge(const weft_case *test_case, const weft_outcome *outcome,
                        const weft_expected *expected) {
    weft_verdict verdict =
        weft_compare_by(&outcome->values, expected, weft_rules_of(&test_case->call));
    verdict.dirty_lanes = outcome->dirty_lanes;
    verdict.touched_guards = outcome->touched_guards;
    return verdict;
}

/* An empty input does not count as finite, since its mean is NaN by definition. */
static bool is_all_finite(const weft_array *array) {
    int64_t count = weft_shape_count(&array->shape);
    for (int64_t index = 0; index < count; index++)
        if (!isfinite(weft_element_load(array->type, array->data, index)))
            return false;
    return count > 0;
}

void weft_verdict_require_finite(weft_verdict *verdict, const weft_case *test_case) {
    bool shows_nothing = verdict->lacks_finite && weft_verdict_passes(verdict);
    for (int input = 0; shows_nothing && input < test_case->input_count; input++)
        shows_nothing = is_all_finite(&test_case->inputs[input].array);
    verdict->is_inconclusive = shows_nothing;
}

weft_status weft_judge_by_reference(const weft_context *context, const weft_case *test_case,
                                    const weft_outcome *outcome, weft_verdict *verdict) {
    weft_expected expected;
    WEFT_TRY(weft_case_expect(context, test_case, &expected));
    *verdict = weft_judge(test_case, outcome, &expected);
    weft_verdict_require_finite(verdict, test_case);
    weft_expected_free(&expected);
    return WEFT_OK;
}
