/* What weft_infer() says of a call: its result, or why there is none. */
#include <string.h>

#include "support/cases.h"

static weft_status infer(const char *line, weft_description *result) {
    weft_case test_case;
    assert_ok(weft_case_parse_line(line, &test_case));
    weft_description inputs[WEFT_MAX_INPUTS];
    for (int input = 0; input < test_case.input_count; input++) {
        inputs[input] = test_case.inputs[input].description;
        inputs[input].type = inputs[input].type ? inputs[input].type : WEFT_F32;
    }
    weft_result wanted = weft_case_result(&test_case);
    weft_status status = weft_infer(test_case.op->name, inputs, test_case.input_count,
                                    test_case.arguments, &wanted, result);
    weft_case_free(&test_case);
    return status;
}

static void assert_gives(const char *line, const char *expected) {
    weft_description y;
    if (infer(line, &y) != WEFT_OK)
        FAIL("%s: %s", line, weft_last_error());
    weft_text got = {0};
    weft_text_add(&got, "%s:%s:%s", weft_shape_text(&y.shape).text, weft_type_of(y.type)->name,
                  weft_layout_name(y.layout));
    if (weft_is_quantized(y.quantization))
        weft_text_add(&got, ":scale=%g:zero=%d", y.quantization.scale, y.quantization.zero_point);
    if (strcmp(got.text, expected) != 0)
        FAIL("%s gives %s, not %s", line, got.text, expected);
}

/* Also checks that a refusal starts with the op's name. */
static weft_status attempt(const char *line) {
    weft_description y;
    weft_status status = infer(line, &y);
    if (status != WEFT_OK && strncmp(weft_last_error(), line, strcspn(line, " ")) != 0)
        FAIL("%s: the op is not named in '%s'", line, weft_last_error());
    return status;
}

TEST(a_result_takes_the_layout_of_its_largest_input) {
    assert_gives("mul 2x8x1x1:nchw 2x8x5x5:nhwc", "2x8x5x5:f32:nhwc");
    assert_gives("add 2x8x5x5:nchw4c 2x8x5x5:nhwc", "2x8x5x5:f32:nchw4c");
    assert_gives("add 2x8x5x5:nchw4c 5 to=nchw16c", "2x8x5x5:f32:nchw16c");
    assert_gives("sub 3x1x5 4x1", "3x4x5:f32:nchw");
    assert_gives("sub 3x0 1", "3x0:f32:nchw");
}

TEST(a_result_takes_its_type_from_the_op) {
    assert_gives("add 2:f16 2", "2:f32:nchw");
    assert_gives("add 2:i8 2:i8", "2:i8:nchw");
    assert_gives("sigmoid 2:u8", "2:f32:nchw");
    assert_gives("sum 2:u8", "scalar:i64:nchw");
    assert_gives("argmax 2:f16", "scalar:i64:nchw");
    assert_gives("add 2:u8:scale=2:zero=3 2:i8:scale=4", "2:u8:nchw:scale=2:zero=3");
    assert_gives("dequantize 2:u8:scale=2", "2:f32:nchw");
}

TEST(shapes_follow_each_ops_rule) {
    assert_gives("pixel_shuffle 2x3x18x4x5 factor=3", "2x3x2x12x15:f32:nchw");
    assert_gives("space_to_depth 1x3x4x6:nhwc block=2", "1x12x2x3:f32:nhwc");
    assert_gives("space_to_batch_nd 2x5x7x3 block=2,3 paddings=1,0,0,2", "12x3x3x3:f32:nchw");
    assert_gives("batch_to_space_nd 12x3x3x3 block=2,3 crops=1,0,0,2 axis=2", "2x3x5x7:f32:nchw");
    assert_gives("mean 2x3x4x5 axes=-1,1 keepdims=1", "2x1x4x1:f32:nchw");
    assert_gives("adaptive_avg_pool2d 3x4x5 size=9,2", "3x9x2:f32:nchw");
    assert_gives("max_pool2d 1x1x112x112 kernel=3 stride=2 padding=1", "1x1x56x56:f32:nchw");
    assert_gives("max_pool2d 1x1x112x7 kernel=3 stride=2 ceil_mode=1", "1x1x56x3:f32:nchw");
    assert_gives("max_pool2d 9x9 kernel=3 stride=1 dilation=2,4", "5x1:f32:nchw");
    assert_gives("flatten 2x3x4x5 start=1 end=-2", "2x12x5:f32:nchw");
    assert_gives("flatten scalar", "1:f32:nchw");
    assert_gives("slice 9x9x9 starts=-99,8 stops=99,-1 steps=4", "3x0x9:f32:nchw");
    assert_gives("linear 2x3x4 5x4 5", "2x3x5:f32:nchw");
}

TEST(movement_that_does_not_divide_is_refused_with_both_numbers) {
    assert_refused(attempt("pixel_shuffle 1x35x2x2 factor=3"), "35", "9");
    assert_refused(attempt("depth_to_space 1x6x2x2 block=2"), "6", "4");
    assert_refused(attempt("pixel_unshuffle 1x1x8x7 factor=4"), "7", "4");
    assert_refused(attempt("space_to_batch_nd 1x7x1 block=3"), "7", "3");
    assert_refused(attempt("batch_to_space_nd 7x2x2 block=2,3"), "7", "6");
    assert_refused(attempt("reshape 3x4 shape=5,-1"), "12", "5");
}

TEST(other_bad_movement_is_refused) {
    assert_refused(attempt("pixel_shuffle 4x4 factor=2"), "4x4");
    assert_refused(attempt("pixel_shuffle 4x4x4 factor=0"), "factor", "0");
    assert_refused(attempt("space_to_batch_nd 1x4x4 block=2,2 paddings=1,1"), "paddings");
    assert_refused(attempt("space_to_batch_nd 1x4 block=2,2"), "1x4");
    assert_refused(attempt("space_to_batch_nd 1x3:u8 block=2 paddings=0,1 pad_value=256"), "256");
    assert_refused(attempt("batch_to_space_nd 2x2 block=2 crops=3,2"), "crop");
    assert_refused(attempt("reshape 3x4 shape=-1,-1"), "-1");
    assert_refused(attempt("permute 2x3 axes=0,0"), "0");
    assert_refused(attempt("permute 2x3x4 axes=1,0"), "2x3x4");
    assert_refused(attempt("flatten 2x3x4 start=2 end=1"), "start", "end");
    assert_refused(attempt("slice 4 steps=0"), "steps", "0");
    assert_refused(attempt("slice 4 starts=0,0"), "starts");
}

TEST(operands_that_do_not_fit_are_refused) {
    assert_refused(attempt("add 2x3 4x3"), "2x3", "4x3");
    assert_refused(attempt("linear 2x3 5x4"), "2x3", "5x4");
    assert_refused(attempt("linear 2x3 5x3 4"), "5", "4");
    assert_refused(attempt("batch_norm 1x3x2x2 3 4"), "3", "4");
    assert_refused(attempt("mean 2x3 axes=2"), "2x3", "axis 2");
    assert_refused(attempt("mean 2x3 axes=1,-1"), "twice");
    assert_refused(attempt("amax 2x0 axes=1"), "2x0");
    assert_refused(attempt("argmax 0"), "0");
}

TEST(windows_that_do_not_fit_are_refused) {
    assert_refused(attempt("adaptive_avg_pool2d 5 size=1"), "5");
    assert_refused(attempt("adaptive_avg_pool2d 5x5 size=-1,2"), "size", "-1");
    assert_refused(attempt("avg_pool2d 9x9 kernel=3 padding=2"), "padding", "2", "3");
    assert_refused(attempt("max_pool2d 4x9 kernel=5"), "4", "5");
}

TEST(types_that_do_not_go_together_are_refused) {
    assert_refused(attempt("add 2 2:i32"), "f32", "i32");
    assert_refused(attempt("add 2:u8 2:i8"), "u8", "i8");
    assert_refused(attempt("add 2:u8 2:u8:scale=2"), "u8");
    assert_refused(attempt("quantize 2"), "scale");
    assert_refused(attempt("dequantize 2:u8"), "scale");
    assert_refused(attempt("relu 2 then=add"), "add");
}

TEST(a_result_past_the_limit_is_unsupported) {
    assert_fails(attempt("add 65536x1 65536"), WEFT_UNSUPPORTED, "65536x65536");
}

TEST(bad_calls_are_refused) {
    weft_description x[] = {{WEFT_F32, WEFT_SHAPE(2), WEFT_NCHW}, {WEFT_F32, {.rank = 9}}}, y;
    assert_refused(weft_infer("rellu", x, 1, NULL, NULL, &y), "rellu");
    assert_refused(weft_infer("add", x, 1, NULL, NULL, &y), "add", "a b", "got 1");
    assert_refused(weft_infer("add", x, 2, NULL, NULL, &y), "add", "9");
    assert_refused(weft_infer("relu", x, 1, NULL, WEFT_RESULT(.layout = WEFT_STRIDED), &y),
                   "layout");
    assert_refused(weft_infer("relu", x, 1, WEFT_ARGUMENTS(WEFT_NUMBERS("slope", 1)), NULL, &y),
                   "slope");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_takes_the_layout_of_its_largest_input),
        cmocka_unit_test(a_result_takes_its_type_from_the_op),
        cmocka_unit_test(shapes_follow_each_ops_rule),
        cmocka_unit_test(movement_that_does_not_divide_is_refused_with_both_numbers),
        cmocka_unit_test(other_bad_movement_is_refused),
        cmocka_unit_test(operands_that_do_not_fit_are_refused),
        cmocka_unit_test(windows_that_do_not_fit_are_refused),
        cmocka_unit_test(types_that_do_not_go_together_are_refused),
        cmocka_unit_test(a_result_past_the_limit_is_unsupported),
        cmocka_unit_test(bad_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
