/* Each variant of the convolutions and matrix products, where its tiles and vectors end unevenly.
 */
#include <math.h>

#include "base/integers.h"
#include "harness/device/execute.h"
#include "support/device.h"

static const int channel_counts[] = {1, 3, 5, 17, 250};
enum { COUNTS = WEFT_LENGTH(channel_counts) };

/* In `pattern`, C stands for the input's channels and K for the output's. */
static weft_text with_channels(const char *pattern, int inputs, int outputs) {
    weft_text line = {0};
    for (const char *letter = pattern; *letter; letter++)
        if (*letter == 'C' || *letter == 'K')
            weft_text_add(&line, "%d", *letter == 'C' ? inputs : outputs);
        else
            weft_text_add(&line, "%c", *letter);
    return line;
}

static void assert_every_count_passes(const char *pattern, const char *variant) {
    int failures = 0;
    for (int index = 0; index < COUNTS; index++) {
        int outputs = channel_counts[(index + 3) % COUNTS];
        failures += !line_passes(
            shared_context, with_channels(pattern, channel_counts[index], outputs).text, variant);
    }
    assert_int_equal(failures, 0);
}

TEST(general_takes_any_count_of_channels) {
    assert_every_count_passes("conv2d 2xCx7x6:nchw8c KxCx3x2 K padding=1,0,2,1", "general");
    assert_every_count_passes("conv_transpose2d 1xCx5x4:nhwc CxKx3x3 K stride=2", "general");
    assert_every_count_passes("linear 7xC:nchw4c KxC K", "general");
}

TEST(tile_takes_any_count_of_channels) {
    assert_every_count_passes("conv2d 2xCx9x11:nchw8c KxCx3x2 K padding=1,0,2,1", "tile");
    assert_every_count_passes("conv_transpose2d 1xCx5x4 CxKx3x3 K stride=2 padding=1", "tile");
    assert_every_count_passes("conv2d 1xCx9x11:f16:nhwc KxCx2x3:f16 padding=1", "tile");
    assert_every_count_passes("conv2d 1xCx9x11:nchw16c KxCx1x1", "tile");
    assert_every_count_passes("matmul 2x19xC:f16 CxK:nhwc", "tile");
}

TEST(depthwise_takes_any_count_of_channels) {
    assert_every_count_passes("conv2d 2xCx9x23:nchw4c Cx1x3x3 C padding=1 groups=C", "depthwise");
}

TEST(depthwise_takes_narrow_groups) {
    static const char *const lines[] = {
        "conv2d 1x72x23x31:nhwc 72x4x3x3 72 padding=1 groups=18",
        "conv2d 2x39x9x11:nchw8c 65x3x3x3 65 padding=1 stride=2 groups=13 to=nchw4c",
        "conv2d 1x80x9x11:view 40x8x3x2:variable dilation=2 groups=10",
    };
    for (int index = 0; index < WEFT_LENGTH(lines); index++)
        assert_true(line_passes(shared_context, lines[index], "depthwise"));
}

TEST(direct_takes_any_count_of_channels) {
    assert_every_count_passes("conv2d 2xCx9x23:nhwc Cx1x3x3 C padding=1 groups=C", "direct");
    assert_every_count_passes("conv2d 2xCx9x11:nhwc KxCx2x1 K padding=1,0,2,1 to=nhwc", "direct");
}

/* The rows end in the middle of a block and of a strip, and there are several work-items. */
TEST(direct_reads_every_kind_of_window) {
    static const char *const lines[] = {
        "conv2d 1x3x37x61 70x3x3x3 70 stride=2 padding=1 to=nhwc",
        "conv2d 1x3x37x61:nhwc:f16 7x3x3x3:f16 7 padding=0,0,1,1",
        "conv2d 1x20x13x17:nhwc 530x20x3x3 530 padding=2 dilation=2 to=nhwc",
        "conv_transpose2d 2x18x7x9:nhwc 18x2x2x2 2 stride=2 padding=1",
        "conv2d 1x5x13x17:nhwc 1x5x3x3 1 padding=1 then=sigmoid to=f16",
        "conv2d 1x530x11x45:nhwc 530x1x3x3 530 padding=3 dilation=3 groups=530",
        "conv2d 2x18x31x53:nchw4c 18x1x4x5 18 stride=2 padding=2 groups=18",
    };
    for (int index = 0; index < WEFT_LENGTH(lines); index++)
        assert_true(line_passes(shared_context, lines[index], "direct"));
}

TEST(winograd_takes_any_count_of_channels) {
    assert_every_count_passes("conv2d 2xCx9x11:nhwc KxCx3x3 K padding=1,0,2,1", "winograd");
}

/* Groups that run at once must each have local memory of their own. */
TEST(winograd_is_right_over_many_groups) {
    assert_true(
        line_passes(shared_context, "conv2d 3x20x90x70:nhwc 40x20x3x3 40 padding=1", "winograd"));
}

/* Tiles of mixed magnitudes are summed directly. */
TEST(winograd_sums_over_the_planes_of_a_volume) {
    assert_true(line_passes(
        shared_context,
        "conv3d 2x20x7x9x11:nhwc 40x20x4x3x3 40 stride=2,1,1 dilation=2,1,2 padding=3,1,2,0,1,1",
        "winograd"));
    assert_true(line_passes(shared_context,
                            "conv3d 2x20x3x9x11:nhwc:mixed 40x20x3x3x3 40 padding=1", "winograd"));
}

/* Equal terms all round the same way. */
TEST(a_long_sum_keeps_its_precision) {
    assert_true(
        line_passes(shared_context, "linear 1x4000000:value=1 2x4000000:value=0.1", "tile"));
    assert_true(
        line_passes(shared_context, "linear 1x4000000:value=1 2x4000000:value=0.1", "general"));
    assert_true(line_passes(shared_context, "matmul 3x140000 140000x2", "tile"));
    assert_true(line_passes(shared_context, "matmul 3x140000:value=inf 140000x2:value=1", "tile"));
}

static const char *variant_chosen(const char *avoided) {
    weft_options options = test_options();
    options.profile = "cpu";
    options.avoided_variants = avoided;
    weft_context *context = open_context(options);
    weft_case test_case;
    weft_outcome outcome;
    fill_case("conv2d 1x64x24x24:nhwc 64x64x3x3", &test_case);
    assert_ok(weft_execute(context, &test_case, NULL, WEFT_ALLOCATED, &outcome));
    const char *variant = outcome.variant;
    weft_outcome_free(&outcome);
    weft_case_free(&test_case);
    weft_context_release(context);
    return variant;
}

TEST(a_context_can_do_without_winograd) {
    assert_string_equal(variant_chosen(""), "winograd");
    assert_string_equal(variant_chosen("winograd"), "tile");
    assert_string_equal(variant_chosen("clblast, Tile,winograd"), "general");
    weft_options options = test_options();
    weft_context *context;
    options.avoided_variants = "tile,wino";
    assert_refused(weft_context_create(&options, &context), "'wino'", "winograd");
}

static int64_t count_not_finite(const weft_array *array) {
    int64_t count = 0;
    for (int64_t at = 0; at < weft_shape_count(&array->shape); at++)
        count += !isfinite(weft_element_load(array->type, array->data, at));
    return count;
}

TEST(winograd_spreads_a_nan_no_further_than_the_window) {
    weft_case test_case;
    weft_outcome outcome;
    fill_case("conv2d 1x5x12x12:nhwc 7x5x3x3 7 padding=1", &test_case);
    weft_element_store(WEFT_F32, test_case.inputs[0].array.data, 5 * 12 + 6, NAN);
    assert_ok(weft_execute(shared_context, &test_case, "winograd", WEFT_ALLOCATED, &outcome));
    assert_int_equal(count_not_finite(&outcome.values), 7 * 3 * 3);
    assert_true(passes_check(shared_context, &test_case, "winograd"));
    weft_outcome_free(&outcome);
    weft_case_free(&test_case);
}

/* The first would need 49 times its image for im2col. The others' weights would grow 16 times when
 * they are packed into vectors of output channels. */
TEST(scratch_memory_stays_under_the_operands) {
    assert_true(scratch_share(shared_context, "conv2d 1x8x64x64 8x8x7x7 padding=3", "tile") <= 1);
    assert_true(scratch_share(shared_context, "linear 1x4096 1x4096", "tile") <= 1);
    assert_true(scratch_share(shared_context, "conv2d 1x1x15x15 1x1x15x15", "depthwise") <= 1);
}

TEST(sigmoid_and_silu_share_the_program_of_the_usual_activations) {
    assert_true(line_passes(shared_context, "conv2d 1x16x12x12:nhwc 32x16x1x1 then=relu", "tile"));
    uint64_t compilations = statistics_of(shared_context).compilations;
    assert_true(line_passes(shared_context, "conv2d 1x16x12x12:nhwc 32x16x1x1 then=silu", "tile"));
    assert_true(
        line_passes(shared_context, "conv2d 1x16x12x12:nhwc 32x16x1x1 then=sigmoid", "tile"));
    assert_int_equal(statistics_of(shared_context).compilations, compilations);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(general_takes_any_count_of_channels),
        cmocka_unit_test(tile_takes_any_count_of_channels),
        cmocka_unit_test(depthwise_takes_any_count_of_channels),
        cmocka_unit_test(depthwise_takes_narrow_groups),
        cmocka_unit_test(direct_takes_any_count_of_channels),
        cmocka_unit_test(direct_reads_every_kind_of_window),
        cmocka_unit_test(winograd_takes_any_count_of_channels),
        cmocka_unit_test(winograd_is_right_over_many_groups),
        cmocka_unit_test(winograd_sums_over_the_planes_of_a_volume),
        cmocka_unit_test(winograd_spreads_a_nan_no_further_than_the_window),
        cmocka_unit_test(a_long_sum_keeps_its_precision),
        cmocka_unit_test(a_context_can_do_without_winograd),
        cmocka_unit_test(scratch_memory_stays_under_the_operands),
        cmocka_unit_test(sigmoid_and_silu_share_the_program_of_the_usual_activations),
    };
    return cmocka_run_group_tests(tests, open_shared_cpu_context, close_shared_context);
}
