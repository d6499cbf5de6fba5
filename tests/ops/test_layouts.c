/* A result does not depend on any layout or type that it passes through. */
#include <stdio.h>

#include "base/integers.h"
#include "support/device.h"

static const char *const layouts[] = {"nchw", "nhwc", "nchw4c", "nchw8c", "nchw16c"};
enum { LAYOUTS = WEFT_LENGTH(layouts) };

/* Gives 1 for a failure. Each case has a new seed, and with it a new kind of destination. */
WEFT_PRINTF(1) static int failures_of(const char *format, ...) {
    static uint64_t seed;
    char line[sizeof(weft_text)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    weft_case test_case;
    fill_case(line, &test_case);
    test_case.seed = seed++;
    assert_ok(weft_case_fill(&test_case));
    bool passes = passes_check(shared_context, &test_case, NULL);
    weft_case_free(&test_case);
    return !passes;
}

TEST(convert_joins_every_pair_of_layouts) {
    int failures = 0;
    for (int from = 0; from < LAYOUTS; from++)
        for (int to = 0; to < LAYOUTS; to++)
            failures +=
                failures_of("convert 2x35x5x7:extreme:%s to=%s", layouts[from], layouts[to]);
    assert_int_equal(failures, 0);
}

/* A Latin square: any two of the three operands meet in every pair of layouts. */
TEST(binary_ops_take_every_pair_of_layouts) {
    static const char *const shapes[] = {"2x35x5x7", "2x35x1x1", "35x1x7", "2x35x5x7:view"};
    int failures = 0;
    for (int a = 0; a < LAYOUTS; a++)
        for (int b = 0; b < LAYOUTS; b++)
            failures += failures_of("sub 2x35x5x7:%s %s:%s to=%s", layouts[a],
                                    shapes[(a * LAYOUTS + b) % WEFT_LENGTH(shapes)], layouts[b],
                                    layouts[(a + b) % LAYOUTS]);
    assert_int_equal(failures, 0);
}

/* Each op reads and writes every layout, and between them the ops cover every pair. */
TEST(other_ops_read_and_write_every_layout) {
    static const struct {
        const char *start, *rest;
    } calls[] = {
        {"adaptive_avg_pool2d 2x19x17x23", "size=5,7"},
        {"pixel_shuffle 2x76x5x18", "factor=2"},
        {"space_to_batch_nd 2x19x9x33", "block=2,2 paddings=1,2,0,1 axis=2"},
        {"mean 2x19x7x33", "axes=2,3 keepdims=1"},
        {"max_pool2d 2x19x9x37", "kernel=3 stride=2 padding=1"},
        {"batch_norm 2x19x5x7", "19 19 19 19"},
    };
    int failures = 0;
    for (int call = 0; call < WEFT_LENGTH(calls); call++)
        for (int from = 0; from < LAYOUTS; from++)
            failures += failures_of("%s:%s %s to=%s", calls[call].start, layouts[from],
                                    calls[call].rest, layouts[(from + call) % LAYOUTS]);
    assert_int_equal(failures, 0);
}

/* Each call meets each layout, on both sides, and each count of channels. */
TEST(norms_and_gathers_take_channels_that_fit_no_block) {
    static const int channels[LAYOUTS] = {1, 3, 5, 17, 250};
    static const char *const calls[][2] = {
        {"softmax", "axis=1"},
        {"layer_norm", "35 35"},
        {"group_norm", "groups=1"},
        {"concat", "2x21x15x35:nhwc axis=1"},
        {"pad", "pads=0,0,0,0,2,1,3,4 mode=reflect"},
        {"resize", "size=22,50 mode=bilinear"},
        {"adaptive_avg_pool2d_backward", "input_size=22,50"},
    };
    int failures = 0;
    for (int call = 0; call < WEFT_LENGTH(calls); call++)
        for (int from = 0; from < LAYOUTS; from++)
            failures += failures_of("%s 2x%dx15x35:%s %s to=%s", calls[call][0],
                                    channels[(from + call) % LAYOUTS], layouts[from],
                                    calls[call][1], layouts[(2 * from + call) % LAYOUTS]);
    assert_int_equal(failures, 0);
}

/* A result that is one pixel wide has such rows, as a part of a channels-last concat has. */
TEST(a_processor_blends_rows_that_are_one_pixels_channels) {
    weft_context *context = open_with_profile("cpu");
    assert_true(
        line_passes(context, "resize3d 2x20x5x6x4:nhwc size=9,19,1 mode=trilinear", "rows"));
    weft_context_release(context);
}

/* An input's padding lanes hold poison, and so does the memory that the result gets. */
TEST(the_general_variant_trusts_no_padding_lane_and_zeroes_its_own) {
    assert_true(line_passes(shared_context, "exp 2x5x3x3:nchw4c", "general"));
    assert_true(line_passes(shared_context, "exp 2x5x3x3:nchw8c to=nchw16c", "general"));
}

TEST(concat_takes_as_many_inputs_as_a_call_can_have) {
    weft_text line = {0};
    weft_text_add(&line, "concat");
    for (int input = 0; input < WEFT_MAX_INPUTS; input++)
        weft_text_add(&line, " 1x%dx3:%s", input % 7, layouts[input % LAYOUTS]);
    assert_int_equal(failures_of("%s axis=1 to=nchw8c", line.text), 0);
}

/* The long tensors reach the fast variants, where each type is read once and written once. */
TEST(convert_joins_every_pair_of_types) {
    static const char *const types[] = {"f32",  "u8", "f16", "i32", "i8", "u8:scale=0.05:zero=99",
                                        "bool", "i64"};
    int failures = 0;
    for (int from = 0; from < WEFT_LENGTH(types); from++) {
        for (int to = 0; to < WEFT_LENGTH(types); to++) {
            int length = to == (from + 1) % WEFT_LENGTH(types) ? 3333 : 333;
            failures += failures_of("convert %d:extreme:%s to=%s", length, types[from], types[to]);
        }
    }
    assert_int_equal(failures, 0);
}

TEST(either_operand_may_be_the_one_that_is_broadcast) {
    static const char *const shapes[] = {"2x35x1x1", "1x1x9x64", "scalar"};
    int failures = 0;
    for (int shape = 0; shape < WEFT_LENGTH(shapes); shape++)
        for (int layout = 0; layout < LAYOUTS; layout += 2)
            failures += failures_of("sub %s 2x35x9x64:%s", shapes[shape], layouts[layout]);
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convert_joins_every_pair_of_layouts),
        cmocka_unit_test(binary_ops_take_every_pair_of_layouts),
        cmocka_unit_test(other_ops_read_and_write_every_layout),
        cmocka_unit_test(norms_and_gathers_take_channels_that_fit_no_block),
        cmocka_unit_test(a_processor_blends_rows_that_are_one_pixels_channels),
        cmocka_unit_test(the_general_variant_trusts_no_padding_lane_and_zeroes_its_own),
        cmocka_unit_test(concat_takes_as_many_inputs_as_a_call_can_have),
        cmocka_unit_test(convert_joins_every_pair_of_types),
        cmocka_unit_test(either_operand_may_be_the_one_that_is_broadcast),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
