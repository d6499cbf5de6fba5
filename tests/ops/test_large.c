/* The paths that only tensors larger than the cache take: streamed stores, prefetches and tall
 * tiles. The device is told that it has no cache, so that small tensors take them too. */
#include "base/integers.h"
#include "runtime/context.h"
#include "support/device.h"

static int failures_among(const char *const *lines, int count) {
    weft_context *context = open_with_profile("cpu");
    context->device.cache_bytes = 0;
    int failures = 0;
    for (int index = 0; index < count; index++)
        failures += !line_passes(context, lines[index], NULL);
    weft_context_release(context);
    return failures;
}

TEST(whole_lines_are_written_past_the_cache) {
    static const char *const lines[] = {
        "add 2x64x32x48:nhwc 2x64x32x48:nchw",
        "mul 2x61x32x48:nchw8c 2x61x1x1",
        "convert 2x64x48x64:f16:nchw to=nhwc",
        "convert 2x128x48x64:u8:nchw to=nhwc",
        "convert 2x3x256x384:u8:nchw to=nhwc",
        "pixel_shuffle 2x64x32x48:nchw16c factor=2",
        "space_to_batch_nd 2x33x33x256:u8 block=4,4 paddings=1,2,3,0 pad_value=128",
        "max_pool2d 2x64x47x49:nhwc kernel=3 stride=2 padding=1",
    };
    assert_int_equal(failures_among(lines, WEFT_LENGTH(lines)), 0);
}

TEST(long_runs_keep_their_ends_and_their_precision) {
    static const char *const lines[] = {
        "convert 2x50x37x41:nchw to=nhwc",
        "batch_to_space_nd 8x32x17x33 block=2,2 crops=1,0,0,1 axis=2",
        "adaptive_avg_pool2d 1x1x100000x16:value=0.1 size=2",
        "adaptive_avg_pool2d 2x3x50x131 size=5,3 to=nchw4c",
        "adaptive_avg_pool2d 1x1x2500x2500:value=0.1 size=2",
        "sum 3000001:value=0.1",
        "adaptive_avg_pool2d 1x700x30x31:nhwc size=4,3",
        "avg_pool2d 1x2x9x9001 kernel=4,5 stride=3 padding=2",
    };
    assert_int_equal(failures_among(lines, WEFT_LENGTH(lines)), 0);
}

TEST(tiles_follow_two_operands_that_lie_in_different_orders) {
    static const char *const lines[] = {
        "add 2x100x37x41:nchw 2x100x37x41:nhwc",
        "convert 1x290x19x16:nchw to=nhwc",
        "flatten 3x300x7x7:nhwc start=1",
    };
    assert_int_equal(failures_among(lines, WEFT_LENGTH(lines)), 0);
}

TEST(the_cores_share_the_terms_of_a_few_results) {
    static const char *const lines[] = {
        "argmax 1000003:extreme axis=0",         "argmax 400001x3:u8 axis=0",
        "mean 1x3x611x613:nhwc axes=2,3",        "amin 1x5x301x401:i64:nchw4c",
        "sum 1x6x401x401:i8 axes=2,3 to=nchw4c", "prod 500001",
    };
    assert_int_equal(failures_among(lines, WEFT_LENGTH(lines)), 0);
}

TEST(results_that_lie_innermost_take_turns) {
    static const char *const lines[] = {
        "mean 9x530x13x11:nhwc axes=2,3 to=nchw8c",
        "sum 211x4500:value=0.1 axes=0",
        "argmax 2x19x67x71:extreme axis=1",
        "amax 13x37x23x29:f16:nchw4c axes=0,2,3",
    };
    assert_int_equal(failures_among(lines, WEFT_LENGTH(lines)), 0);
}

TEST(pools_take_every_way_through_private_memory) {
    static const char *const lines[] = {
        "max_pool2d 3x37x7x7:extreme kernel=3 stride=1 padding=1",
        "avg_pool2d 9x14x11x13:nchw4c kernel=9 stride=1 padding=4 count_include_pad=0",
        "max_pool2d 1x70x21x23:nhwc:view:extreme kernel=13,9 stride=1,2 padding=6,4 to=nchw16c",
        "avg_pool2d 1x3x70x700:nhwc kernel=17 stride=1 padding=8",
        "adaptive_max_pool2d 2x9x7x9:f16 size=131,67",
        "adaptive_avg_pool2d 1x12x9x700:nhwc size=2,3 to=nchw8c",
        "max_pool3d 1x5x6x19x20:i8:nhwc:view kernel=2,8,7 stride=1 padding=1,3,3",
    };
    assert_int_equal(failures_among(lines, WEFT_LENGTH(lines)), 0);
}

TEST(a_softmax_gives_each_lane_a_short_or_blocked_group) {
    static const char *const lines[] = {
        "softmax 30001x3:extreme axis=1",
        "log_softmax 2x21x40x47:nhwc:f16 axis=1",
        "softmax 2x30x40x48:nchw4c axis=1",
        "softmax 3x37x5x35:nchw8c:view axis=1",
    };
    assert_int_equal(failures_among(lines, WEFT_LENGTH(lines)), 0);
}

TEST(resampling_ops_transpose_inputs_and_keep_blended_rows) {
    static const char *const lines[] = {
        "concat 2x3x50x50 2x17x50x50:nhwc 2x0x50x50 2x2x50x50 2x9x50x50:nchw4c axis=1 to=nchw",
        "concat 2x7x50x50 2x1x50x50 2x10x50x50:nhwc axis=1 to=nchw8c",
        "resize 2x5x23x31 size=101,131 mode=bilinear",
        "resize 1x6x23x31:f16:nchw4c size=101,331 mode=bilinear",
    };
    assert_int_equal(failures_among(lines, WEFT_LENGTH(lines)), 0);
}

TEST(a_few_cores_count_on_only_their_part_of_a_large_cache) {
    weft_device device = {.compute_units = 2, .cache_bytes = 300 << 20};
    assert_int_equal(weft_device_own_cache_bytes(&device), 32 << 20);
    device.compute_units = 56;
    assert_int_equal(weft_device_own_cache_bytes(&device), 300 << 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_lines_are_written_past_the_cache),
        cmocka_unit_test(long_runs_keep_their_ends_and_their_precision),
        cmocka_unit_test(tiles_follow_two_operands_that_lie_in_different_orders),
        cmocka_unit_test(the_cores_share_the_terms_of_a_few_results),
        cmocka_unit_test(results_that_lie_innermost_take_turns),
        cmocka_unit_test(pools_take_every_way_through_private_memory),
        cmocka_unit_test(a_softmax_gives_each_lane_a_short_or_blocked_group),
        cmocka_unit_test(resampling_ops_transpose_inputs_and_keep_blended_rows),
        cmocka_unit_test(a_few_cores_count_on_only_their_part_of_a_large_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
