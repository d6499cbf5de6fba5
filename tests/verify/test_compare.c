/* The rules for one element, and the verdict on a whole array. */
#include <math.h>

#include "support/cases.h"
#include "verify/compare.h"

static weft_verdict compare_pair(float got, float expected, float *allowed, weft_domain domain) {
    return weft_compare(&(weft_array){WEFT_F32, WEFT_SCALAR, &got},
                        &(weft_expected){&expected, allowed}, domain);
}

static bool matches(float got, float expected, float allowed) {
    return compare_pair(got, expected, &allowed, WEFT_FLOATING).wrong_elements == 0;
}

TEST(an_element_may_be_as_far_off_as_its_bound) {
    assert_true(matches(1.5f, 1, 0.5f));
    assert_false(matches(1.5f, 1, 0.25f));
    assert_true(matches(-0.0f, 0, 0));
}

TEST(nan_and_infinity_match_only_themselves) {
    assert_true(matches(NAN, -NAN, 0));
    assert_true(matches(INFINITY, INFINITY, 0));
    assert_false(matches(NAN, 1, 1e30f));
    assert_false(matches(1, NAN, 1e30f));
    assert_false(matches(INFINITY, -INFINITY, 1e30f));
    assert_true(matches(NAN, 1, INFINITY));
}

TEST(movement_must_keep_every_bit) {
    assert_int_equal(compare_pair(-0.0f, 0, NULL, WEFT_BITS).wrong_elements, 1);
    assert_int_equal(compare_pair(NAN, -NAN, NULL, WEFT_BITS).wrong_elements, 1);
    assert_int_equal(compare_pair(NAN, -NAN, NULL, WEFT_FLOATING).wrong_elements, 0);
}

static bool is_right_half(uint16_t got, uint16_t expected, bool through_image) {
    return weft_element_is_right(WEFT_F16, &got, &(weft_expected){&expected}, 0,
                                 (weft_rules){WEFT_BITS, through_image});
}

TEST(an_image_may_flush_a_denormal_half_but_no_normal_one) {
    enum { LARGEST_DENORMAL = 0x03ff, SMALLEST_NORMAL = 0x0400 };
    assert_true(is_right_half(0, LARGEST_DENORMAL, true));
    assert_false(is_right_half(0, LARGEST_DENORMAL, false));
    assert_false(is_right_half(0, SMALLEST_NORMAL, true));
}

TEST(integers_that_one_double_would_hold_still_differ) {
    weft_array got = {WEFT_I64, WEFT_SCALAR, (int64_t[]){INT64_MAX - 1}};
    weft_expected expected = {(int64_t[]){INT64_MAX}, (float[]){0}};
    assert_int_equal(weft_compare(&got, &expected, WEFT_FLOATING).wrong_elements, 1);
}

TEST(the_worst_element_is_a_wrong_one_if_any_is) {
    weft_array got = {WEFT_F32, WEFT_SHAPE(2, 2), (float[]){0, 108, 2.5f, 3}};
    weft_expected expected = {(float[]){0, 100, 2, 3}, (float[]){0, 10, 0.25f, 0}};
    weft_verdict verdict = weft_compare(&got, &expected, WEFT_FLOATING);
    weft_text text = {0};
    weft_verdict_describe(&verdict, &got.shape, &text);
    assert_string_equal(
        text.text, "1 of 4 elements wrong; worst at [1,0]: 2.5 for 2, error 0.5 of 0.25 allowed");
}

TEST(right_values_do_not_excuse_a_stray_write) {
    assert_true(weft_verdict_passes(&(weft_verdict){0}));
    assert_false(weft_verdict_passes(&(weft_verdict){.dirty_lanes = 1}));
    assert_false(weft_verdict_passes(&(weft_verdict){.touched_guards = 1}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_element_may_be_as_far_off_as_its_bound),
        cmocka_unit_test(nan_and_infinity_match_only_themselves),
        cmocka_unit_test(movement_must_keep_every_bit),
        cmocka_unit_test(an_image_may_flush_a_denormal_half_but_no_normal_one),
        cmocka_unit_test(integers_that_one_double_would_hold_still_differ),
        cmocka_unit_test(the_worst_element_is_a_wrong_one_if_any_is),
        cmocka_unit_test(right_values_do_not_excuse_a_stray_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
