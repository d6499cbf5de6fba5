#include "base/shape.h"
#include "support/testing.h"

TEST(counts_cover_scalars_and_empty_shapes) {
    assert_int_equal(weft_shape_count(&WEFT_SCALAR), 1);
    assert_int_equal(weft_shape_count(&WEFT_SHAPE(2, 0, 3)), 0);
    assert_int_equal(weft_shape_product(&WEFT_SHAPE(2, 3, 5, 7), 1, 3), 15);
    assert_shape(WEFT_SCALAR, "scalar");
    assert_shape(WEFT_SHAPE(2, 0, 3), "2x0x3");
}

TEST(bad_shapes_are_refused) {
    assert_ok(weft_shape_check(&WEFT_SHAPE(INT32_MAX)));
    assert_refused(weft_shape_check(&(weft_shape){.rank = 9}), "0 to 8", "9");
    assert_refused(weft_shape_check(&WEFT_SHAPE(2, -3)), "2x-3", "negative");
    assert_fails(weft_shape_check(&WEFT_SHAPE(65536, 32768)), WEFT_UNSUPPORTED, "65536x32768");
}

TEST(a_count_that_overflows_is_still_too_large) {
    const int64_t large = (int64_t)1 << 32;
    assert_fails(weft_shape_check(&WEFT_SHAPE(large, large)), WEFT_UNSUPPORTED, "limit");
    assert_fails(weft_shape_check(&WEFT_SHAPE(0, large, large)), WEFT_UNSUPPORTED, "limit");
}

TEST(indices_step_in_row_major_order) {
    weft_shape shape = WEFT_SHAPE(2, 1, 3);
    int64_t index[WEFT_MAX_RANK] = {0}, visited = 0;
    do
        assert_int_equal(index[0] * 3 + index[1] + index[2], visited++);
    while (weft_shape_next(&shape, index));
    assert_int_equal(visited, 6);
}

TEST(axes_count_from_either_end) {
    int axis = -1;
    assert_ok(weft_shape_axis(&WEFT_SHAPE(2, 3, 4), -1, &axis));
    assert_int_equal(axis, 2);
    assert_ok(weft_shape_axis(&WEFT_SCALAR, -1, &axis));
    assert_int_equal(axis, 0);
    assert_refused(weft_shape_axis(&WEFT_SHAPE(2, 3, 4), 3, &axis), "2x3x4", "-3 to 2");
    assert_refused(weft_shape_axis(&WEFT_SHAPE(2, 3, 4), -4, &axis), "axis -4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_cover_scalars_and_empty_shapes),
        cmocka_unit_test(bad_shapes_are_refused),
        cmocka_unit_test(a_count_that_overflows_is_still_too_large),
        cmocka_unit_test(indices_step_in_row_major_order),
        cmocka_unit_test(axes_count_from_either_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
