/* Data on which the textbook formulas overflow or cancel. Along its last axis an input takes two
 * values in turn, so the results follow from arithmetic alone. */
#include <inttypes.h>
#include <math.h>

#include "base/integers.h"
#include "harness/device/execute.h"
#include "reference/estimate.h"
#include "support/device.h"

typedef struct {
    double even, odd;
} pair;

/* One work-item for each normalization group, several for each, and vectors. */
static const struct {
    const char *profile, *variant;
} ways[] = {{"cpu", "general"}, {"generic", "general"}, {"cpu", "rows"}};
static weft_context *contexts[WEFT_LENGTH(ways)];

static void assert_alternates(const weft_outcome *outcome, pair wanted, const char *line, int way) {
    const weft_array *y = &outcome->values;
    for (int64_t at = 0; at < weft_shape_count(&y->shape); at++) {
        double got = weft_element_load(y->type, y->data, at);
        double value = at % 2 ? wanted.odd : wanted.even;
        double allowed = isfinite(value) ? 1e-5 * fabs(value) : 0;
        if (weft_distance(got, value) > allowed)
            FAIL("%s, %s under %s: element %" PRId64 " is %.9g, not %.9g", line, ways[way].variant,
                 ways[way].profile, at, got, value);
    }
}

static void assert_turns(const char *line, pair given, pair wanted) {
    weft_case test_case;
    fill_case(line, &test_case);
    weft_array *x = &test_case.inputs[0].array;
    for (int64_t at = 0; at < weft_shape_count(&x->shape); at++)
        weft_element_store(x->type, x->data, at, at % 2 ? given.odd : given.even);
    for (int way = 0; way < WEFT_LENGTH(ways); way++) {
        weft_outcome outcome;
        assert_ok(
            weft_execute(contexts[way], &test_case, ways[way].variant, WEFT_ALLOCATED, &outcome));
        assert_alternates(&outcome, wanted, line, way);
        weft_outcome_free(&outcome);
    }
    weft_case_free(&test_case);
}

TEST(softmax_sees_only_the_differences_of_its_logits) {
    double smaller = 1 / (500 * (1 + M_E));
    assert_turns("softmax 3x1000", (pair){1e6, 1e6 + 1}, (pair){smaller, smaller * M_E});
    assert_turns("softmax 3x1000", (pair){-1e6, -1e6 + 1}, (pair){smaller, smaller * M_E});
    assert_turns("softmax 3x1000", (pair){-3e38, 3e38}, (pair){0, 1.0 / 500});
}

TEST(a_masked_logit_gets_nothing_unless_all_are_masked) {
    assert_turns("softmax 3x1000", (pair){-INFINITY, 5}, (pair){0, 1.0 / 500});
    assert_turns("softmax 3x1000", (pair){-INFINITY, -INFINITY}, (pair){NAN, NAN});
    assert_turns("softmax 3x1000", (pair){5, INFINITY}, (pair){NAN, NAN});
    assert_turns("softmax 3x1000", (pair){NAN, 5}, (pair){NAN, NAN});
}

TEST(log_softmax_does_not_underflow) {
    assert_turns("log_softmax 3x1000", (pair){1e6, 1e6 + 900}, (pair){-900 - log(500), -log(500)});
    assert_turns("log_softmax 3x1000", (pair){-INFINITY, 5}, (pair){-INFINITY, -log(500)});
}

TEST(a_long_sum_does_not_drift) {
    double smaller = 1 / (500000 * (1 + M_E));
    assert_turns("softmax 1x1000000", (pair){0, 1}, (pair){smaller, smaller * M_E});
    assert_turns("layer_norm 1x1000000 eps=0", (pair){0.1, 0.7}, (pair){-1, 1});
}

/* The two values are neighbouring floats, so that not even their mean is one. */
TEST(a_large_mean_does_not_hide_a_small_variance) {
    pair neighbours = {1e6, 1e6 + 0.0625};
    assert_turns("layer_norm 3x1000 eps=0", neighbours, (pair){-1, 1});
    assert_turns("layer_norm 35x40 eps=0", neighbours, (pair){-1, 1});
    assert_turns("group_norm 2x6x9x10:nhwc groups=2 eps=0", neighbours, (pair){-1, 1});
    assert_turns("layer_norm 3x1000", (pair){1e30, 1e30}, (pair){0, 0});
}

TEST(halves_are_summed_as_floats) {
    assert_turns("layer_norm 3x1000:f16", (pair){-60000, 60000}, (pair){-1, 1});
}

static int open_contexts(void **state) {
    (void)state;
    for (int way = 0; way < WEFT_LENGTH(ways); way++)
        contexts[way] = open_with_profile(ways[way].profile);
    return 0;
}

static int close_contexts(void **state) {
    (void)state;
    for (int way = 0; way < WEFT_LENGTH(ways); way++)
        weft_context_release(contexts[way]);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(softmax_sees_only_the_differences_of_its_logits),
        cmocka_unit_test(a_masked_logit_gets_nothing_unless_all_are_masked),
        cmocka_unit_test(log_softmax_does_not_underflow),
        cmocka_unit_test(a_long_sum_does_not_drift),
        cmocka_unit_test(a_large_mean_does_not_hide_a_small_variance),
        cmocka_unit_test(halves_are_summed_as_floats),
    };
    return cmocka_run_group_tests(tests, open_contexts, close_contexts);
}
