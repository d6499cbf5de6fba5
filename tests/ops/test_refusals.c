/* Calls of the products, the norms and the gather family that make no sense, and what is said of
 * each. */
#include "support/cases.h"

TEST(a_convolution_needs_weights_that_fit) {
    assert_refused(try_line("conv2d 1x6x8x8 4x5x3x3"), "conv2d", "6 channels", "takes 5");
    assert_refused(try_line("conv2d 1x6x8x8 4x2x3x3 groups=3"), "groups=3", "the 4");
    assert_refused(try_line("conv2d 1x6x8x8 4x6x3x3 6"), "bias is 6", "4 outputs");
    assert_refused(try_line("conv2d 8x8 4x1x3x3"), "8x8", "N,C,H,W");
    assert_refused(try_line("conv2d 1x6x8x8 4x6x3"), "4x6x3", "outputs x inputs/groups");
    assert_refused(try_line("conv2d 1x6x8x8:i32 4x6x3x3:i32"), "i32");
    assert_refused(try_line("conv_transpose2d 1x6x8x8 4x6x3x3"), "6 channels", "axis 0");
}

TEST(a_convolution_needs_a_window_that_fits) {
    assert_refused(try_line("conv2d 1x1x8x4 1x1x3x3 dilation=2"), "width, 5", "input's, 4");
    assert_refused(try_line("conv2d 1x1x8x8 1x1x3x3 stride=0"), "stride", "0");
    assert_refused(try_line("conv2d 1x1x8x8 1x1x3x3 padding=1,1,1"), "padding");
    assert_refused(try_line("conv_transpose2d 1x1x2x2 1x1x2x2 padding=2"), "takes 4", "of 3");
    assert_refused(try_line("conv_transpose2d 1x1x2x2 1x1x2x2 stride=2 output_padding=2"),
                   "output_padding=2", "stride");
}

TEST(matrices_must_meet) {
    assert_refused(try_line("matmul 2x3 4x5"), "matmul", "2x3", "4x5");
    assert_refused(try_line("matmul 2x3x4 5x4x6"), "2 and 5", "broadcast");
    assert_refused(try_line("matmul scalar 3"), "scalar");
}

TEST(blocks_need_their_format_and_a_gate_its_two_halves) {
    assert_refused(try_line("pack_blocks 4x40:u8 4x2 bits=3"), "bits=3", "2, 4 or 8");
    assert_refused(try_line("pack_blocks 4x40:u8 4x1"), "scales are 4x1", "must be 4x2");
    assert_refused(try_line("pack_blocks 4x40 4x2"), "q is f32");
    assert_refused(try_line("pack_blocks 4x40:u8 4x2 4x2:u8"), "no room for zero points");
    assert_refused(try_line("pack_blocks 4x40:u8 4x2 header=f16_pair"), "would round f32 scales");
    assert_refused(try_line("pack_blocks 4x40:i8 4x2 4x2 header=f32_pair"), "zero points are f32");
    assert_refused(try_line("unpack_blocks 4x10:i32 length=65"), "65 weights has 15 words");
    assert_refused(try_line("block_linear 40 4x10:i32 bits=8"), "w is 4x10", "18 words");
    assert_refused(try_line("block_linear 40 4x10"), "w is f32", "pack_blocks");
    assert_refused(try_line("fused_linear 8 5x8 gate=silu"), "5 rows", "even");
    assert_refused(try_line("fused_linear 8 4x8 2 gate=silu"), "bias is 2", "4 outputs");
    assert_refused(try_line("fused_linear 8 4x8 4 4"), "norm_weight is 4", "8 inputs");
}

TEST(a_norm_needs_weights_and_groups_that_fit) {
    assert_refused(try_line("softmax 2x3 axis=2"), "softmax", "2x3", "axis 2");
    assert_refused(try_line("layer_norm 2x3x4 3x4"), "layer_norm", "weight is 3x4", "must be 4",
                   "axis=-2");
    assert_refused(try_line("layer_norm 2x3x4 3x4 4 axis=1"), "bias is 4", "must be 3x4");
    assert_refused(try_line("add_rms_norm 2x3 3x3"), "residual is 3x3", "x, which is 2x3");
    assert_refused(try_line("add_layer_norm 2x3 2x3 2"), "weight is 2", "must be 3");
    assert_refused(try_line("rotary_embedding 2x4 2x4 2x4"), "rotates 8", "give width=4");
    assert_refused(try_line("rotary_embedding 2x4 9x2 9x2"), "cos is 9x2", "give positions");
    assert_refused(try_line("rotary_embedding 2x4 9x2 9x2 3:i32"), "positions are 3", "2x4");
    assert_refused(try_line("layer_norm 2x3 eps=-1"), "eps", "-1");
    assert_refused(try_line("layer_norm 2x3:i32"), "layer_norm", "i32");
    assert_refused(try_line("group_norm 2x6x4 groups=4"), "group_norm", "groups=4", "6 channels");
    assert_refused(try_line("group_norm 2x6x4 3 groups=3"), "weight is 3", "must be 6");
    assert_refused(try_line("group_norm 6 groups=3"), "N,C", "is 6");
}

TEST(concat_needs_inputs_that_agree_off_its_axis) {
    assert_refused(try_line("concat 2x3 2x3 4x5 axis=1"), "concat", "2x3", "input 3 is 4x5");
    assert_refused(try_line("concat 2x3 2x3x1"), "2x3", "2x3x1");
    assert_refused(try_line("concat 2x3 2x3 axis=-3"), "2x3", "axis -3");
    assert_refused(try_line("concat scalar scalar"), "scalar", "reshape");
    assert_refused(try_line("concat 2 2:i32"), "f32", "i32");
    assert_fails(try_line("concat 2000000000 2000000000"), WEFT_UNSUPPORTED, "4000000000");
}

TEST(concat_has_a_limit_to_its_inputs) {
    weft_description inputs[WEFT_MAX_INPUTS + 1], y;
    for (int input = 0; input <= WEFT_MAX_INPUTS; input++)
        inputs[input] = (weft_description){WEFT_F32, WEFT_SHAPE(2)};
    assert_ok(weft_infer("concat", inputs, WEFT_MAX_INPUTS, NULL, NULL, &y));
    assert_shape(y.shape, "128");
    assert_refused(weft_infer("concat", inputs, WEFT_MAX_INPUTS + 1, NULL, NULL, &y), "1 to 64",
                   "got 65");
}

TEST(a_pad_must_have_something_to_take) {
    assert_refused(try_line("pad 4x4 pads=1,1,1"), "pad", "3 numbers", "4x4");
    assert_refused(try_line("pad 4 pads=1,1,1,1"), "4 numbers");
    assert_refused(try_line("pad 1x3x8x8 pads=1,2,3,4"), "needs 8", "pads=0,0,0,0,3,4,1,2",
                   "pads=1,2,3,4,0,0,0,0");
    assert_refused(try_line("pad 4 pads=-3,-2"), "-3", "-2", "the 4");
    assert_refused(try_line("pad 4 pads=0,4 mode=reflect"), "less than the 4", "replicate");
    assert_refused(try_line("pad 0 pads=1,0 mode=replicate"), "empty", "constant");
    assert_refused(try_line("pad 4 pads=1,1 mode=reflect value=2"), "drop value=");
    assert_refused(try_line("pad 4:u8 pads=1,1 value=256"), "256", "u8");
    assert_refused(try_line("pad 4 pads=1,1 mode=wrap"), "wrap", "reflect");
    assert_fails(try_line("pad 4 pads=1e18,1e18"), WEFT_UNSUPPORTED, "axis 0", "limit");
}

TEST(the_choices_of_resize_must_go_together) {
    assert_refused(try_line("resize 4 size=8"), "resize", "height", "is 4");
    assert_refused(try_line("resize 0x4 size=8"), "0x4");
    assert_refused(try_line("resize 4x4 size=0,8"), "size", "0");
    assert_refused(try_line("resize 4x4 size=8 align_corners=1"), "mode=bilinear");
    assert_refused(try_line("resize 4x4 size=8 mode=bilinear rounding=ceil"), "drop rounding=");
    assert_refused(
        try_line("resize 4x4 size=8 mode=bilinear align_corners=1 coordinates=asymmetric"),
        "asymmetric", "disagree");
    assert_refused(try_line("resize 4x4:bool size=8 mode=bilinear"), "bool");
    assert_fails(try_line("resize 1x4 size=1,2000000"), WEFT_UNSUPPORTED, "2000000", "1048576");
}

TEST(a_gradient_must_fit_what_it_is_of) {
    assert_refused(try_line("adaptive_avg_pool2d_backward 4 input_size=8"), "height", "is 4");
    assert_refused(try_line("adaptive_avg_pool2d_backward 4x4"), "input_size=");
    assert_refused(try_line("sum_to_shape 2x6 shape=3"), "sum_to_shape", "3 does not", "2x6");
    assert_refused(try_line("sum_to_shape 6 shape=1,6"), "2 axes", "only 1");
}

TEST(a_vector_of_slopes_must_fit_the_channels) {
    assert_refused(try_line("prelu 1x3x4x5 5"), "5 values", "3 channels", "1x5");
    assert_refused(try_line("prelu 4x1 5"), "1 channels");
}

TEST(a_warp_needs_positions_that_fit) {
    assert_refused(try_line("grid_sample 2x3x4x4 1x5x5x2"), "1x5x5x2", "the same N");
    assert_refused(try_line("grid_sample 1x3x4x4x4 1x5x5x5x2"), "N,D,H,W,3");
    assert_refused(try_line("grid_sample 1x3x4x4 1x5x5x2:i32"), "the grid", "i32");
    assert_refused(try_line("grid_sample 1x3x0x4 1x5x5x2"), "nothing to read");
    assert_refused(try_line("roi_align 1x3x4x4 2x5 2:i32 size=2"), "Kx4", "2x5");
    assert_refused(try_line("roi_align 1x3x4x4 2x4 3:i32 size=2"), "2 boxes");
    assert_refused(try_line("deform_conv2d 1x4x5x5 1x54x3x3 2x4x3x3"), "1,G*18,3,3", "4 channels");
    assert_refused(try_line("deform_sample 1x4x5x5 1x18x3x3 1x8x3x3 kernel=3"), "mask", "1x9x3x3");
    assert_refused(try_line("col2im 1x8x5 size=3,3 kernel=2"), "4 windows of 4");
    assert_refused(try_line("max_pool_indices 1x1x4x4 kernel=2,2,2"), "kernel=", "2 axes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_convolution_needs_weights_that_fit),
        cmocka_unit_test(a_convolution_needs_a_window_that_fits),
        cmocka_unit_test(matrices_must_meet),
        cmocka_unit_test(blocks_need_their_format_and_a_gate_its_two_halves),
        cmocka_unit_test(a_norm_needs_weights_and_groups_that_fit),
        cmocka_unit_test(concat_needs_inputs_that_agree_off_its_axis),
        cmocka_unit_test(concat_has_a_limit_to_its_inputs),
        cmocka_unit_test(a_pad_must_have_something_to_take),
        cmocka_unit_test(the_choices_of_resize_must_go_together),
        cmocka_unit_test(a_gradient_must_fit_what_it_is_of),
        cmocka_unit_test(a_vector_of_slopes_must_fit_the_channels),
        cmocka_unit_test(a_warp_needs_positions_that_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
