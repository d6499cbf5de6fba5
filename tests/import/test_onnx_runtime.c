/* Where the standard is silent or ONNX Runtime departs from its text, and ONNX's own tests don't
 * decide. Weft follows ONNX Runtime 1.32. */
#include "import/running.h"

TEST(the_largest_end_takes_a_backward_slice_to_the_start) {
    static const char script[] = "input x f32 3; input end i64 1; weight back i64 1 -1;"
                                 "y = Slice x back end _ back; output y";
    assert_ok(try_script(script, "f32 3; i64 1 9223372036854775807", "f32 3 2 1 0"));
    assert_ok(try_script(script, "f32 3; i64 1 2147483647", "f32 3 2 1 0"));
    assert_ok(try_script(script, "f32 3; i64 1 2147483648", "f32 0"));
}

TEST(an_input_that_adds_nothing_to_a_concat_may_have_other_sizes) {
    static const char script[] =
        "input p f32 a b; input x f32 c d; y = Concat p x axis=-1; output y";
    assert_ok(try_script(script, "f32 1x0; f32 2x2", "f32 2x2"));
    assert_ok(try_script(script, "f32 2x2; f32 0x0", "f32 2x2"));
    assert_refused(try_script(script, "f32 1x1; f32 2x2", ""), "the same sizes");
}

TEST(a_valid_pool_may_round_up) {
    assert_ok(try_script("input x f32 1 1 4;"
                         "y = MaxPool x kernel_shape=[3] strides=[2] auto_pad=VALID ceil_mode=1;"
                         "output y",
                         "f32 1x1x4", "f32 1x1x2 2 3"));
}

TEST(a_window_may_be_larger_than_its_input) {
    static const char script[] = "input x f32 1 1 n; m = MaxPool x kernel_shape=[5] strides=[2];"
                                 "a = AveragePool x kernel_shape=[5] strides=[2];"
                                 "l = LpPool x kernel_shape=[5] strides=[2] p=1; output m a l";
    assert_ok(
        try_script(script, "f32 1x1x4 -4 -1 -2 -3", "f32 1x1x1 -1; f32 1x1x1 -2.5; f32 1x1x1 10"));
    assert_ok(try_script(script, "f32 1x1x3", "f32 1x1x0; f32 1x1x0; f32 1x1x0"));
    assert_refused(try_script(script, "f32 1x1x1", ""), "larger than the padded input");
}

TEST(an_overhang_counts_as_padding_before_opset_19) {
#define POOL                                                                                       \
    "input x f32 1 1 2 2; y = AveragePool x kernel_shape=[3,2] strides=[2,2] count_include_pad=1;" \
    "output y"
    assert_ok(try_script("opset 17;" POOL, "f32 1x1x2x2", "f32 1x1x1x1 1"));
    assert_ok(try_script("opset 19;" POOL, "f32 1x1x2x2", "f32 1x1x1x1 1.5"));
}

TEST(same_padding_may_be_negative_where_windows_lie_apart) {
    assert_ok(try_script("input x f32 1 1 6;"
                         "y = AveragePool x kernel_shape=[1] strides=[3] auto_pad=SAME_UPPER;"
                         "output y",
                         "f32 1x1x6", "f32 1x1x2 1 4"));
    assert_ok(try_script("input x f32 1 1 2; weight w f32 1x1x1 2;"
                         "y = ConvTranspose x w strides=[2] auto_pad=SAME_UPPER; output y",
                         "f32 1x1x2 3 4", "f32 1x1x3 6 0 8"));
}

TEST(a_scale_that_leaves_the_shape_is_ignored) {
    static const char script[] = "input x f32 1 3; input s f32 2; y = Resize x _ s mode=linear;"
                                 "z = Resize x _ s mode=linear antialias=1; output y z";
    assert_ok(try_script(script, "f32 1x3; f32 2 1 1.25", "f32 1x3; f32 1x3"));
    assert_ok(try_script(script, "f32 1x3; f32 2 2 1.25",
                         "f32 2x3 0 0.7 1.5 0 0.7 1.5; f32 2x3 0 1 2 0 1 2"));
}

TEST(a_region_may_be_doubles) {
    assert_ok(try_script("input x f32 2; weight roi f64 0; weight s f32 1 2; y = Resize x roi s;"
                         "output y",
                         "f32 2", "f32 4 0 0 1 1"));
    /* These are the bits of 0.5 and of 1. The result is the standard's, since ONNX Runtime has
     * none. */
    assert_ok(try_script("input x f32 5; weight roi f64 2 4602678819172646912 4607182418800017408;"
                         "weight n i64 1 3; y = Resize x roi _ n mode=linear "
                         "coordinate_transformation_mode=tf_crop_and_resize; output y",
                         "f32 5", "f32 3 2 3 4"));
    assert_fails(try_script("input x f32 2; weight roi f64 0; weight s f32 1 2;"
                            "y = Resize x roi s; output y roi",
                            "f32 2", ""),
                 WEFT_UNSUPPORTED, "the type double");
}

TEST(interpolated_bytes_are_truncated) {
    assert_ok(try_script("input x u8 1 2; weight s f32 2 1 2; y = Resize x _ s mode=linear;"
                         "output y",
                         "u8 1x2 0 255", "u8 1x4 0 63 191 255"));
}

TEST(a_range_of_floats_is_counted_in_double) {
    assert_ok(try_script("weight a f32 scalar -0.3; weight b f32 scalar 0; weight c f32 scalar 0.1;"
                         "r = Range a b c; y = Shape r; output y",
                         "", "i64 1 4"));
}

TEST(empty_tensors_have_a_mean_and_a_hardmax) {
    assert_ok(try_script("input x f32 0 2; weight a i64 1 0; y = ReduceMean x a;"
                         "z = Hardmax x axis=0; output y z",
                         "f32 0x2", "f32 1x2 0 0; f32 0x2"));
}

TEST(an_integer_has_a_power_that_is_a_whole_float) {
    assert_ok(try_script("input x i32 2; weight p f32 scalar 3; y = Pow x p; output y",
                         "i32 2 -5 1001", "i32 2 -125 1003003001"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_largest_end_takes_a_backward_slice_to_the_start),
        cmocka_unit_test(an_input_that_adds_nothing_to_a_concat_may_have_other_sizes),
        cmocka_unit_test(a_valid_pool_may_round_up),
        cmocka_unit_test(a_window_may_be_larger_than_its_input),
        cmocka_unit_test(an_overhang_counts_as_padding_before_opset_19),
        cmocka_unit_test(same_padding_may_be_negative_where_windows_lie_apart),
        cmocka_unit_test(a_scale_that_leaves_the_shape_is_ignored),
        cmocka_unit_test(a_region_may_be_doubles),
        cmocka_unit_test(interpolated_bytes_are_truncated),
        cmocka_unit_test(a_range_of_floats_is_counted_in_double),
        cmocka_unit_test(empty_tensors_have_a_mean_and_a_hardmax),
        cmocka_unit_test(an_integer_has_a_power_that_is_a_whole_float),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
