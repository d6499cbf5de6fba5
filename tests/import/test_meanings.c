/* What ONNX's own tests leave out: older opsets, rarer attributes, branches and functions. */
#include "import/running.h"

TEST(softmax_flattens_before_opset_13) {
    assert_ok(try_script("opset 11; input x f32 1 2 2; y = Softmax x; output y",
                         "f32 1x2x2 1 1 1 1", "f32 1x2x2 .25 .25 .25 .25"));
    assert_ok(try_script("opset 13; input x f32 1 2 2; y = Softmax x axis=1; output y",
                         "f32 1x2x2 1 1 1 1", "f32 1x2x2 .5 .5 .5 .5"));
}

TEST(the_likeliest_class_keeps_its_small_logarithm) {
    assert_ok(try_script("input x f32 2; weight a i64 1 0; weight k f32 scalar 1e9; e = Exp x;"
                         "s = ReduceSum e a; l = Log s; spelled = Sub x l; whole = LogSoftmax x;"
                         "y = Mul spelled k; z = Mul whole k; output y z",
                         "f32 2 0 -20", "f32 2 -2.0612 -2e10; f32 2 -2.0612 -2e10"));
}

TEST(group_norm_scales_groups_in_opset_18_and_channels_in_21) {
    assert_ok(try_script("opset 18; input x f32 1 4 1; weight s f32 2 2 3; weight b f32 2 10 20;"
                         "y = GroupNormalization x s b num_groups=2; output y",
                         "f32 1x4x1 0 2 0 2", "f32 1x4x1 8 12 17 23"));
    assert_ok(try_script("input x f32 1 4 1; weight s f32 4 1 2 3 4; weight b f32 4 9 9 9 9;"
                         "y = GroupNormalization x s b num_groups=2; output y",
                         "f32 1x4x1 0 2 0 2", "f32 1x4x1 8 11 6 13"));
}

TEST(early_opsets_have_attributes_for_inputs) {
    assert_ok(try_script("opset 9; input x f32 1 4; a = Slice x starts=[1] ends=[9] axes=[1];"
                         "b = Pad a pads=[0,1,0,0] value=7.0; c = Clip b max=2.5;"
                         "d = Squeeze c axes=[0]; e,f = Split d split=[3,1];"
                         "g = Unsqueeze e axes=[1]; y = ReduceSum g axes=[0]; output y f",
                         "f32 1x4", "f32 1x1 5.5; f32 1 2.5"));
}

TEST(an_empty_bin_has_the_phase_zero) {
    assert_ok(try_script("input x f32 1 2 1; s = DFT x; re,im = Split s axis=2 num_outputs=2;"
                         "q = Div im re; y = Atan q; output y",
                         "f32 1x2x1 3 3", "f32 1x2x1 0 0"));
}

TEST(early_resizes_are_asymmetric) {
    assert_ok(try_script("opset 9; input x f32 1 1 1 2; weight s f32 4 1 1 1 2;"
                         "y = Upsample x s mode=linear; output y",
                         "f32 1x1x1x2 0 4", "f32 1x1x1x4 0 2 4 4"));
    assert_ok(try_script("opset 10; input x f32 1 1 1 4; weight s f32 4 1 1 1 0.6;"
                         "y = Resize x s; output y",
                         "f32 1x1x1x4 1 2 3 4", "f32 1x1x1x2 1 3"));
}

TEST(a_nearest_place_that_is_whole_is_not_missed) {
    assert_ok(try_script("input x f32 1 2; weight s f32 2 1 41; weight places i64 2 40 41;"
                         "r = Resize x _ s coordinate_transformation_mode=asymmetric "
                         "nearest_mode=floor; y = Gather r places axis=1; output y",
                         "f32 1x2 3 4", "f32 1x2 3 4"));
}

TEST(any_axis_can_be_resized) {
    assert_ok(try_script("input x f32 1 2 1 2; weight s f32 4 1 2 1 1;"
                         "y = Resize x _ s mode=linear; output y",
                         "f32 1x2x1x2 0 8 4 0", "f32 1x4x1x2 0 8 1 6 3 2 4 0"));
}

TEST(a_scale_gives_the_size_that_was_meant) {
    assert_ok(try_script("input x f32 10; weight s f32 1 0.7; r = Resize x _ s; y = Shape r;"
                         "output y",
                         "f32 10", "i64 1 7"));
}

TEST(a_product_between_quantizations_rounds_once_to_even) {
    assert_ok(try_script("input x f32 6 1; weight one f32 scalar 1; weight z u8 scalar 9;"
                         "weight w i8 1x2 1 1; weight s f32 2 0.25 2;"
                         "q = QuantizeLinear x one z; a = DequantizeLinear q one z;"
                         "b = DequantizeLinear w s axis=1; c = MatMul a b;"
                         "y = QuantizeLinear c one z; output y",
                         "f32 6x1 1 -1 2 6 8 300", "u8 6x2 9 11 9 7 9 13 11 21 11 25 71 255"));
}

/* A bias of 0 steps would leave the ties, which round to 0 and 2. */
TEST(a_bias_between_steps_is_not_rounded) {
    assert_ok(try_script("input x u8 2 1; weight one f32 scalar 1; weight two f32 scalar 2;"
                         "weight w i8 1x1 1; weight c f32 1 0.25; a = DequantizeLinear x one;"
                         "b = DequantizeLinear w one; p = Gemm a b c;"
                         "y = QuantizeLinear p two; output y",
                         "u8 2x1 1 5", "u8 2x1 1 3"));
}

TEST(a_bias_near_an_end_of_int32_does_not_wrap) {
    assert_ok(try_script("input x u8 1 1; weight one f32 scalar 1; weight s f32 scalar 33554432;"
                         "weight z i8 scalar 0; weight w i8 1x2 127 -127;"
                         "weight c i32 2 2147480000 -2147480000; a = DequantizeLinear x one;"
                         "b = DequantizeLinear w one; d = DequantizeLinear c one; p = Gemm a b d;"
                         "y = QuantizeLinear p s z; output y",
                         "u8 1x1 255", "i8 1x2 64 -64"));
}

TEST(pools_take_any_padding) {
    assert_ok(try_script("input x f32 1 1 3; y = MaxPool x kernel_shape=[3] pads=[2,0]; output y",
                         "f32 1x1x3 -3 -1 -2", "f32 1x1x3 -3 -1 -1"));
    assert_ok(try_script("input x f32 1 1 3; y = AveragePool x kernel_shape=[3] pads=[2,0];"
                         "output y",
                         "f32 1x1x3 3 5 10", "f32 1x1x3 3 4 6"));
}

TEST(a_transposed_convolution_fills_its_output_shape_with_bias) {
    assert_ok(try_script("input x f32 1 1 2; weight w f32 1x1x1 2; weight b f32 1 1;"
                         "y = ConvTranspose x w b strides=[2] output_shape=[5]; output y",
                         "f32 1x1x2 3 4", "f32 1x1x5 7 1 9 1 1"));
}

TEST(pads_may_crop_wrap_and_reflect_many_times) {
    assert_ok(try_script("input x f32 3; weight p i64 2 -4 2; y = Pad x p; output y", "f32 3 1 2 3",
                         "f32 1 0"));
    assert_ok(try_script("input x f32 3; weight p i64 2 5 0; y = Pad x p mode=reflect; output y",
                         "f32 3", "f32 8 1 0 1 2 1 0 1 2"));
    assert_ok(try_script("input x f32 3; weight p i64 2 -1 3; y = Pad x p mode=wrap; output y",
                         "f32 3", "f32 5 1 2 1 2 1"));
}

TEST(all_but_zero_is_cast_to_true) {
    assert_ok(
        try_script("input x f32 4; input n i64 2; y = Cast x to=9; z = Cast n to=9; output y z",
                   "f32 4 0 0.5 -1 nan; i64 2 0 -256", "bool 4 0 1 1 1; bool 2 0 1"));
}

TEST(the_smallest_integer_is_found) {
    assert_ok(try_script("input x i8 3; y = ArgMin x; output y", "i8 3 5 -128 127", "i64 1 1"));
}

TEST(an_index_can_be_compared_on_the_device) {
    assert_ok(try_script("input x f32 2 2; weight one i64 scalar 1; i = ArgMax x axis=1;"
                         "j = Flatten i axis=0; y = Equal j one; output y",
                         "f32 2x2 0 1 1 0", "bool 1x2 1 0"));
}

TEST(constant_indices_are_checked) {
    assert_ok(try_script("input x f32 3 2; weight i i64 scalar -1; y = Gather x i; output y",
                         "f32 3x2", "f32 2 4 5"));
    assert_refused(
        try_script("input x f32 3 2; weight i i64 2 0 3; y = Gather x i; output y", "f32 3x2", ""),
        "the index 3 is outside");
}

TEST(einsum_sums_permutes_and_multiplies) {
    assert_ok(try_script("input x f32 2 3; y = Einsum x equation=ji; z = Einsum x equation=ij->j;"
                         "output y z",
                         "f32 2x3", "f32 3x2 0 3 1 4 2 5; f32 3 3 5 7"));
    assert_ok(try_script("input x f32 2 1 2; input w f32 2 3; y = Einsum x w equation=cbk,kb->bc;"
                         "output y",
                         "f32 2x1x2; f32 2x3", "f32 3x2 3 9 4 14 5 19"));
}

TEST(an_ellipsis_in_einsum_broadcasts) {
    assert_ok(
        try_script("input x f32 2 1 2; input w f32 3 2; y = Einsum x w equation=...k,...k->...;"
                   "z = Einsum x equation=b...; output y z",
                   "f32 2x1x2; f32 3x2", "f32 2x3 1 3 5 3 13 23; f32 1x2x2 0 2 1 3"));
}

TEST(a_range_of_int64_keeps_all_bits) {
    assert_ok(try_script("input a i64; input b i64; input c i64; y = Range a b c; output y",
                         "i64 scalar 9223372036854775807; i64 scalar -9223372036854775808;"
                         "i64 scalar -9223372036854775807",
                         "i64 3 9223372036854775807 0 -9223372036854775807"));
}

TEST(a_slice_can_be_assigned_to) {
    assert_ok(try_script("input x f32 2 3; input u f32 2 1; weight i i64 2x1 -1 0;"
                         "y = ScatterElements x i u axis=1; output y",
                         "f32 2x3; f32 2x1 8 9", "f32 2x3 0 1 8 9 4 5"));
    assert_ok(try_script("input x f32 3 2; input u f32 1 2; weight i i64 1x1 -2;"
                         "y = ScatterND x i u; output y",
                         "f32 3x2; f32 1x2 8 9", "f32 3x2 0 1 8 9 4 5"));
}

TEST(halves_are_summed_as_floats) {
    assert_ok(
        try_script("input x f16 1 2; y = ReduceL2 x; output y", "f16 1x2 300 400", "f16 1x1 500"));
}

TEST(a_branch_is_chosen_by_a_shape) {
    static const char script[] =
        "input x f32 n 2; weight one i64 1 1; weight axes i64 1 0;"
        "graph thin; a = Squeeze x axes; output a; end; graph thick; b = Neg x; output b; end;"
        "n = Shape x end=1; c = Equal n one; y = If c then_branch={thin} else_branch={thick};"
        "output y";
    assert_ok(try_script(script, "f32 1x2 3 4", "f32 2 3 4"));
    assert_ok(try_script(script, "f32 2x2 1 2 3 4", "f32 2x2 -1 -2 -3 -4"));
}

TEST(functions_nest_and_pass_attributes_on) {
    assert_ok(try_script("function Leak x; y = LeakyRelu x alpha=@slope; output y; end;"
                         "function Block x top; l = local.Leak x slope=@rate;"
                         "y = Clip l _ top; output y; end;"
                         "input x f32 2; weight three f32 scalar 3;"
                         "y = local.Block x three rate=0.5; z = local.Block x; output y z",
                         "f32 2 -4 5", "f32 2 -2 3; f32 2 -0.04 5"));
}

TEST(a_vector_of_slopes_lies_along_the_last_axis) {
    assert_ok(try_script("input x f32 1 2 2; weight s f32 2 1 10; y = PRelu x s; output y",
                         "f32 1x2x2 -1 -2 -3 -4", "f32 1x2x2 -1 -20 -3 -40"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(softmax_flattens_before_opset_13),
        cmocka_unit_test(the_likeliest_class_keeps_its_small_logarithm),
        cmocka_unit_test(group_norm_scales_groups_in_opset_18_and_channels_in_21),
        cmocka_unit_test(early_opsets_have_attributes_for_inputs),
        cmocka_unit_test(an_empty_bin_has_the_phase_zero),
        cmocka_unit_test(early_resizes_are_asymmetric),
        cmocka_unit_test(a_nearest_place_that_is_whole_is_not_missed),
        cmocka_unit_test(any_axis_can_be_resized),
        cmocka_unit_test(a_scale_gives_the_size_that_was_meant),
        cmocka_unit_test(a_product_between_quantizations_rounds_once_to_even),
        cmocka_unit_test(a_bias_between_steps_is_not_rounded),
        cmocka_unit_test(a_bias_near_an_end_of_int32_does_not_wrap),
        cmocka_unit_test(pools_take_any_padding),
        cmocka_unit_test(a_transposed_convolution_fills_its_output_shape_with_bias),
        cmocka_unit_test(pads_may_crop_wrap_and_reflect_many_times),
        cmocka_unit_test(all_but_zero_is_cast_to_true),
        cmocka_unit_test(the_smallest_integer_is_found),
        cmocka_unit_test(an_index_can_be_compared_on_the_device),
        cmocka_unit_test(constant_indices_are_checked),
        cmocka_unit_test(einsum_sums_permutes_and_multiplies),
        cmocka_unit_test(an_ellipsis_in_einsum_broadcasts),
        cmocka_unit_test(a_range_of_int64_keeps_all_bits),
        cmocka_unit_test(a_slice_can_be_assigned_to),
        cmocka_unit_test(halves_are_summed_as_floats),
        cmocka_unit_test(a_branch_is_chosen_by_a_shape),
        cmocka_unit_test(functions_nest_and_pass_attributes_on),
        cmocka_unit_test(a_vector_of_slopes_lies_along_the_last_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
