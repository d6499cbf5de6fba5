/* The allowed errors: wide enough for float arithmetic, and no wider than is documented. */
#include <float.h>
#include <math.h>

#include "support/examples.h"

/* Of the first element; -1 where every bit must match. */
static double allowed_for(const char *line, const char *a, const char *b) {
    weft_case test_case;
    weft_expected expected;
    load_example(&(example){line, {a, b}}, &test_case);
    assert_ok(weft_case_expect(NULL, &test_case, &expected));
    double allowed = expected.allowed ? expected.allowed[0] : -1;
    weft_expected_free(&expected);
    weft_case_free(&test_case);
    return allowed;
}

static bool is_about(double allowed, double ulps, double magnitude) {
    return fabs(allowed / (FLT_EPSILON * magnitude) - ulps) <= 1;
}

TEST(movement_and_integers_must_match_bit_for_bit) {
    assert_true(allowed_for("pixel_shuffle 4x1x1:f16 factor=2", NULL, NULL) == -1);
    assert_true(allowed_for("mul 2:i32 2:i32", NULL, NULL) == -1);
    assert_true(allowed_for("convert 2 to=f16", NULL, NULL) == -1);
    assert_true(allowed_for("max_pool2d 2x2 kernel=2", NULL, NULL) == 0);
}

TEST(a_sum_that_cancels_is_held_to_its_terms) {
    assert_true(is_about(allowed_for("sum 2", "1000 -1000", NULL), 5, 2000));
    assert_true(is_about(allowed_for("linear 2 1x2", "8 8", "2 -2"), 5, 32));
}

TEST(only_a_plain_sum_grows_with_its_length) {
    assert_true(is_about(allowed_for("mean 4097", NULL, NULL), 36, 2048));
    assert_true(is_about(allowed_for("adaptive_avg_pool2d 1x129 size=1", NULL, NULL), 68.5, 64));
    assert_true(allowed_for("adaptive_avg_pool2d 1x65537 size=1", NULL, NULL) <= 1e-4 * 32768);
}

TEST(a_step_is_allowed_only_near_a_tie) {
    assert_true(allowed_for("quantize 1 to=u8:scale=0.1", "0.25", NULL) == 1);
    assert_true(allowed_for("quantize 1 to=u8:scale=0.1", "0.2501", NULL) == 0);
    assert_true(allowed_for("div 1 1 to=i32", "6", "3") == 1);
    assert_true(allowed_for("div 1 1 to=i32", "7", "3") == 0);
    assert_true(allowed_for("mul 1:f16 1:f16", "683", "3") == 2);
    assert_true(allowed_for("mul 1:f16 1:f16", "684", "3") == 0);
}

TEST(an_activation_passes_on_the_error) {
    assert_true(allowed_for("sub 1 1 then=relu", "1", "2") == 0);
    assert_true(is_about(allowed_for("mul 1 1 then=exp", "4", "4"), 16 + 3, exp(16)));
    assert_true(isinf(allowed_for("sum 2 then=log", "1 -1", NULL)));
}

TEST(a_product_is_undetermined_if_some_order_leaves_the_range) {
    assert_true(isinf(allowed_for("prod 3", "inf 1e-30 1e-30", NULL)));
    assert_true(isinf(allowed_for("prod 3", "0 1e30 1e30", NULL)));
    assert_true(allowed_for("prod 3", "inf 0.5 3", NULL) == 0);
}

TEST(denormals_may_be_flushed) {
    assert_true(allowed_for("mul 1 1", "0x1p-70", "0x1p-70") >= 0x1p-140);
    assert_true(allowed_for("mul 1 1", "0x1p-130", "0x1p100") >= 0x1p-30);
}

/* `terms` is the least that a value counts as, for an op whose terms cancel. */
static void assert_bounds_are_tight(const char *line, double terms) {
    weft_case test_case;
    weft_expected expected;
    fill_case(line, &test_case);
    assert_ok(weft_case_expect(NULL, &test_case, &expected));
    for (int64_t at = 0; at < weft_shape_count(&test_case.call.output.shape); at++) {
        double value = weft_element_load(test_case.call.output.type, expected.values, at);
        double share = test_case.call.output.type == WEFT_F16 ? 4e-3 : 1e-4;
        if (isfinite(value) && !(expected.allowed[at] <= share * fmax(fabs(value), terms)))
            FAIL("%s: %g is allowed for %g", line, expected.allowed[at], value);
    }
    weft_expected_free(&expected);
    weft_case_free(&test_case);
}

TEST(no_elementwise_bound_is_looser_than_promised) {
    for (int index = 0; index < weft_op_count(); index++) {
        if (!weft_op_at(index)->is_activation)
            continue;
        weft_text single = {0}, half = {0};
        weft_text_add(&single, "%s 5000", weft_op_at(index)->name);
        weft_text_add(&half, "%s:f16", single.text);
        assert_bounds_are_tight(single.text, 1);
        assert_bounds_are_tight(half.text, 1);
    }
    assert_bounds_are_tight("pow 5000 5000", 0);
    assert_bounds_are_tight("div 5000 5000", 0);
    assert_bounds_are_tight("batch_norm 9x500 500 500 500 500", 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(movement_and_integers_must_match_bit_for_bit),
        cmocka_unit_test(a_sum_that_cancels_is_held_to_its_terms),
        cmocka_unit_test(only_a_plain_sum_grows_with_its_length),
        cmocka_unit_test(a_step_is_allowed_only_near_a_tie),
        cmocka_unit_test(an_activation_passes_on_the_error),
        cmocka_unit_test(a_product_is_undetermined_if_some_order_leaves_the_range),
        cmocka_unit_test(denormals_may_be_flushed),
        cmocka_unit_test(no_elementwise_bound_is_looser_than_promised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
