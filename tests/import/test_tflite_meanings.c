/* What TensorFlow Lite's ops and tensors mean, on the CPU reference. */
#include "import/format.h"
#include "import/tflite_file.h"

static void assert_gives(const tflite_tensor *tensors, const char *inputs, const char *outputs) {
    weft_model *model;
    assert_ok(tflite_parse(tensors, &model));
    assert_ok(try_model(model, inputs, outputs));
    weft_model_release(model);
}

TEST(same_padding_has_its_odd_element_at_the_end) {
    assert_gives(TENSORS({"x", "f32 1x1x4x1"}, {"w", "f32 1x1x3x1 100 10 1", STORED},
                         NODE("y", "f32 1", "CONV_2D", "x w", CONV(SAME, 2, NO_ACTIVATION))),
                 "f32 1x1x4x1 1 2 3 4", "f32 1x1x2x1 123 340");
}

TEST(a_depth_multiplier_keeps_a_channels_results_together) {
    assert_gives(TENSORS({"x", "f32 1x1x1x2"}, {"w", "f32 1x1x1x4 1 2 3 4", STORED},
                         NODE("y", "f32 1", "DEPTHWISE_CONV_2D", "x w", WEFT_LIST(2, 0, 1, 1, 2))),
                 "f32 1x1x1x2 1 10", "f32 1x1x1x4 1 2 30 40");
}

TEST(a_quantized_convolution_pads_with_the_zero_point_and_saturates) {
    assert_gives(TENSORS({"x", "i8 1x1x2x1", .scales = WEFT_LIST(1), 10},
                         {"w", "i8 2x1x2x1 1 1 -1 -1", STORED, .scales = WEFT_LIST(2, 4)},
                         NODE("y", "i8 1", "CONV_2D", "x w", CONV(SAME, 1, NO_ACTIVATION),
                              WEFT_LIST(1), -3)),
                 "i8 1x1x2x1 100 15", "i8 1x1x2x2 127 -128 7 -23");
}

TEST(a_blend_of_bytes_without_a_scale_is_rounded) {
    assert_gives(TENSORS({"x", "u8 1x1x2x1"}, {"size", "i32 2 1 4", STORED},
                         NODE("y", "u8 1", "RESIZE_BILINEAR", "x size", WEFT_LIST(15))),
                 "u8 1x1x2x1 0 1", "u8 1x1x4x1 0 1 1 1");
    assert_gives(TENSORS({"x", "u8 1x1x2x1"}, NODE("y", "u8 1", "AVERAGE_POOL_2D", "x",
                                                   WEFT_LIST(5, VALID, 1, 1, 2, 1))),
                 "u8 1x1x2x1 2 3", "u8 1x1x1x1 3");
}

TEST(casts_between_integers_wrap) {
    assert_gives(TENSORS({"x", "i64 2"}, NODE("y", "i32 1", "CAST", "x")),
                 "i64 2 4294967301 2147483648", "i32 2 5 -2147483648");
    assert_gives(TENSORS({"x", "i64 2"}, NODE("y", "u8 1", "CAST", "x")), "i64 2 4294967301 -1",
                 "u8 2 5 255");
}

TEST(an_int64_keeps_all_bits) {
    assert_gives(TENSORS({"x", "i64 1"}, {"pads", "i32 1x2 1 0", STORED},
                         {"value", "i64 scalar 9007199254740993", STORED},
                         NODE("y", "i64 1", "PADV2", "x pads value")),
                 "i64 1 7", "i64 2 9007199254740993 7");
    assert_gives(TENSORS({"x", "i64 scalar"}, {"limit", "i64 scalar 9007199254740996", STORED},
                         {"step", "i64 scalar 2", STORED},
                         NODE("y", "i64 1", "RANGE", "x limit step")),
                 "i64 scalar 9007199254740993", "i64 2 9007199254740993 9007199254740995");
}

TEST(weights_may_be_halves_bytes_sparse_or_past_the_end) {
    const tflite_tensor weights[] = {
        {"w", "f16 2x4 0 0 1 2 3 4 0 0", STORED},
        {"w", "f32 2x4 0 0 1 2 3 4 0 0", PAST_THE_END},
        {"w", "i8 2x4 0 0 2 4 12 16 0 0", STORED, .scales = WEFT_LIST(0.5, 0.25)},
        {"w", "f32 2x2 1 2 3 4", STORED, .dense_shape = WEFT_LIST(2, 4), WEFT_LIST(0, 1, 2),
         WEFT_LIST(1, 0)},
    };
    for (int index = 0; index < 4; index++)
        assert_gives(TENSORS({"x", "f32 1x4"}, weights[index],
                             NODE("r", "f32 1", index == 3 ? "DENSIFY" : "DEQUANTIZE", "w"),
                             NODE("y", "f32 1", "FULLY_CONNECTED", index == 2 ? "x w" : "x r")),
                     "f32 1x4 1 10 100 1000", "f32 1x2 2100 43");
}

/* The bytes 33 and -29 hold the int4s 1, 2, 3 and -2. The file has twice the bytes that it needs.
 */
TEST(weights_may_be_int4_or_have_a_zero_point_for_each_channel) {
    enum { INT4 = 17 };
    const tflite_tensor weights[] = {
        {"w", "i8 2x4 3 3 4 5 5 -5 -1 -1", STORED, .scales = WEFT_LIST(1, 0.5),
         .zero_points = WEFT_LIST(3, -1)},
        {"w", "i8 2x4 0 33 -29 0 0 0 0 0", STORED, .scales = WEFT_LIST(1), .type_code = INT4},
        {"w", "i8 2x2 33 -29 0 0", STORED, .scales = WEFT_LIST(1), .type_code = INT4,
         .dense_shape = WEFT_LIST(2, 4), WEFT_LIST(0, 1, 2), WEFT_LIST(1, 0)},
    };
    for (int index = 0; index < 3; index++)
        assert_gives(
            TENSORS({"x", "f32 1x4"}, weights[index], NODE("y", "f32 1", "FULLY_CONNECTED", "x w")),
            "f32 1x4 1 10 100 1000", "f32 1x2 2100 -17");
}

/* The pool leaves the picture as a convolution would. */
static void assert_follows_pool(const char *argument, tflite_tensor node, const char *output) {
    assert_gives(TENSORS({"x", "f32 1x2x2x2"}, {"a", argument, STORED},
                         NODE("p", "f32 1", "MAX_POOL_2D", "x", WEFT_LIST(5, VALID, 1, 1, 1, 1)),
                         node),
                 "f32 1x2x2x2 0 1 3 2 4 5 7 6", output);
}

#define RESULT(...) (tflite_tensor) NODE("y", __VA_ARGS__)

TEST(axes_are_the_models_in_whichever_order_they_are_held) {
    assert_follows_pool("f32 2 10 20", RESULT("f32 1", "ADD", "p a"),
                        "f32 1x2x2x2 10 21 13 22 14 25 17 26");
    assert_follows_pool("i32 1 1", RESULT("f32 1", "SUM", "p a"), "f32 1x2x2 4 6 10 8");
    assert_follows_pool("i32 1 -1", RESULT("i32 1", "ARG_MAX", "p a"), "i32 1x2x2 1 0 1 0");
    assert_follows_pool("i32 1 8", RESULT("f32 1", "RESHAPE", "p a"), "f32 8 0 1 3 2 4 5 7 6");
    assert_follows_pool("i32 4 2 3 0 1", RESULT("f32 1", "TRANSPOSE", "p a"),
                        "f32 2x2x1x2 0 4 1 5 3 7 2 6");
    assert_follows_pool("f32 1x2x1x2 8 8 9 9",
                        RESULT("f32 1", "CONCATENATION", "p a", WEFT_LIST(10, 2)),
                        "f32 1x2x3x2 0 1 3 2 8 8 4 5 7 6 9 9");
    assert_follows_pool("i32 4x2 0 0 0 0 0 0 1 0", RESULT("f32 1", "PAD", "p a"),
                        "f32 1x2x2x3 0 0 1 0 3 2 0 4 5 0 7 6");
}

TEST(a_long_concatenation_rounds_each_input_once) {
    assert_gives(
        TENSORS({"a", "u8 1x1", .scales = WEFT_LIST(0.01)}, {"b", "u8 1x1", .scales = WEFT_LIST(1)},
                NODE("y", "u8 1", "CONCATENATION", "a b b b b b", WEFT_LIST(10, 1), WEFT_LIST(1))),
        "u8 1x1 200; u8 1x1 200", "u8 1x6 2 200 200 200 200 200");
}

/* x[1, newaxis, ..., ::-2] */
TEST(a_strided_slice_heeds_every_mask) {
    assert_gives(TENSORS({"x", "f32 2x2x3"}, {"begin", "i32 4 1 0 0 0", STORED},
                         {"steps", "i32 4 1 1 1 -2", STORED},
                         NODE("y", "f32 1", "STRIDED_SLICE", "x begin begin steps",
                              WEFT_LIST(32, 8, 8, 4, 2, 1))),
                 "f32 2x2x3", "f32 1x2x2 8 6 11 9");
}

TEST(gather_nd_takes_a_row_for_each_tuple) {
    assert_gives(TENSORS({"x", "f32 2x3x2"}, {"tuples", "i32 2x2"},
                         NODE("y", "f32 1", "GATHER_ND", "x tuples")),
                 "f32 2x3x2; i32 2x2 1 2 0 1", "f32 2x2 10 11 2 3");
}

TEST(nearest_rounds_a_half_up_between_aligned_corners) {
    assert_gives(TENSORS({"x", "f32 1x1x2x1"}, {"size", "i32 2 1 5", STORED},
                         NODE("y", "f32 1", "RESIZE_NEAREST_NEIGHBOR", "x size", WEFT_LIST(74, 1))),
                 "f32 1x1x2x1 7 9", "f32 1x1x5x1 7 7 9 9 9");
}

TEST(shapes_follow_a_free_batch_and_not_what_is_declared) {
    assert_gives(
        TENSORS({"x", "f32 1x1x2", .signature = WEFT_LIST(-1, 1, 2)}, {"zero", "i32 1 0", STORED},
                {"one", "i32 1 1", STORED}, {"rest", "i32 scalar -1", STORED},
                NODE("s", "i32 3", "SHAPE", "x"),
                NODE("n", "i32 1", "STRIDED_SLICE", "s zero one one", WEFT_LIST(32, 0, 0, 0, 0, 1)),
                NODE("p", "i32 2", "PACK", "n rest", WEFT_LIST(59, 2, 0)),
                NODE("y", "f32 1x1", "RESHAPE", "x p")),
        "f32 3x1x2", "f32 3x2");
}

static weft_status record(weft_model *model, weft_quantization given, weft_quantization *made) {
    weft_net *net;
    assert_ok(weft_net_create(&net));
    assert_ok(weft_net_input(net, &(weft_description){WEFT_I8, WEFT_SHAPE(1, 13, 11, 5), 0, given},
                             &(weft_value *){NULL}));
    weft_status status = weft_model_record(model, net);
    if (!status)
        *made = net->outputs[0]->description.quantization;
    weft_net_release(net);
    return status;
}

TEST(a_quantized_input_is_plain_or_has_its_ports_scale_and_an_output_has_its_own) {
    weft_model *model = tflite_atrous_block(false);
    weft_quantization taken = weft_model_input(model, 0)->quantization, made = {0};
    assert_true(taken.scale == 0.02F && taken.zero_point == -64);
    assert_ok(record(model, (weft_quantization){0}, &made));
    assert_ok(record(model, taken, &made));
    assert_true(made.scale == 0.04F && made.zero_point == -6);
    assert_refused(record(model, (weft_quantization){0.5F, 1}, &made), "has scale=0.5:zero=1",
                   "zero=-64, or plain bytes");
    weft_model_release(model);
}

TEST(a_vector_of_slopes_lies_along_the_last_axis) {
    assert_gives(TENSORS({"x", "f32 1x2x1x2"}, {"s", "f32 2 1 10", STORED},
                         NODE("y", "f32 1", "PRELU", "x s")),
                 "f32 1x2x1x2 -1 -2 -3 -4", "f32 1x2x1x2 -1 -20 -3 -40");
}

/* Each step adds its x to twice the last one's result. */
#define DOUBLING(name)                                                                             \
    NODE(name, "f32 1", "UNIDIRECTIONAL_SEQUENCE_RNN", "x w r b h", WEFT_LIST(31))

TEST(a_variable_starts_at_zero_and_holds_what_its_last_op_left) {
    assert_gives(TENSORS({"x", "f32 1x3x1"}, {"w", "f32 1x1 1", STORED}, {"r", "f32 1x1 2", STORED},
                         {"b", "f32 1 0", STORED}, {"h", "f32 1x1", .is_variable = true},
                         DOUBLING("first"), DOUBLING("second"), OUTPUTS("first second h")),
                 "f32 1x3x1 1 0 1", "f32 1x3x1 1 2 5; f32 1x3x1 11 22 45; f32 1x1 45");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(same_padding_has_its_odd_element_at_the_end),
        cmocka_unit_test(a_depth_multiplier_keeps_a_channels_results_together),
        cmocka_unit_test(a_quantized_convolution_pads_with_the_zero_point_and_saturates),
        cmocka_unit_test(a_blend_of_bytes_without_a_scale_is_rounded),
        cmocka_unit_test(casts_between_integers_wrap),
        cmocka_unit_test(a_variable_starts_at_zero_and_holds_what_its_last_op_left),
        cmocka_unit_test(an_int64_keeps_all_bits),
        cmocka_unit_test(weights_may_be_halves_bytes_sparse_or_past_the_end),
        cmocka_unit_test(weights_may_be_int4_or_have_a_zero_point_for_each_channel),
        cmocka_unit_test(axes_are_the_models_in_whichever_order_they_are_held),
        cmocka_unit_test(a_long_concatenation_rounds_each_input_once),
        cmocka_unit_test(a_strided_slice_heeds_every_mask),
        cmocka_unit_test(gather_nd_takes_a_row_for_each_tuple),
        cmocka_unit_test(nearest_rounds_a_half_up_between_aligned_corners),
        cmocka_unit_test(shapes_follow_a_free_batch_and_not_what_is_declared),
        cmocka_unit_test(
            a_quantized_input_is_plain_or_has_its_ports_scale_and_an_output_has_its_own),
        cmocka_unit_test(a_vector_of_slopes_lies_along_the_last_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
